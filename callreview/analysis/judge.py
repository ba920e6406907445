"""From what the models observed to the review. Cheap and free of models, so it reruns on any change."""

from collections.abc import Iterator, Sequence

from callreview.analysis.conduct import find_conduct, suspicion
from callreview.analysis.greeting import find_greeting
from callreview.analysis.roles import assign_roles
from callreview.analysis.timing import Timing
from callreview.core.analysis import Analysis, Finding, Greeting
from callreview.core.conversation import MASK, AgentChoice, Conversation, Role, Sentiment, Turn
from callreview.settings import Settings, Usable

RULES_VERSION = 1  # raised whenever the same conversation would be judged otherwise

_POLAR_WEIGHT = 3  # most of a call is neutral, and would drown the rest
_POLAR_FROM = 0.35


def judge(conversation: Conversation, settings: Settings, agent: AgentChoice | None = None) -> Analysis:
    roles = assign_roles(conversation, agent)
    conduct = find_conduct(conversation, roles, settings.conduct)
    suspected = suspicion(conversation, roles, conduct)
    timing = Timing(conversation, roles, settings.timing)
    findings = [*timing.findings(), *_card_data(conversation, roles)]

    # An agent who swears and hangs up has not made the call unusable. In noise, nothing heard is to be trusted.
    unusable = _too_noisy(conversation, settings.usable) or (
        None if suspected.suspicious else _no_conversation(conversation, settings.usable)
    )
    if unusable:
        return Analysis(conversation, "unusable", unusable, roles, _in_order(findings))

    by_role = {role: [turn for turn in conversation.turns if roles[turn.speaker] == role] for role in set(roles)}
    agent_turns = by_role.get("agent", [])
    greeting = find_greeting(agent_turns, settings.greeting) if conversation.english else Greeting()
    if greeting.found is False:
        first = agent_turns[0]
        late = (
            f"no introduction in the agent's first {f'{settings.greeting.within:g} s' if first.words else 'messages'}"
        )
        findings.append(Finding("no_greeting", "agent", first.start, first.end, late))
    return Analysis(
        conversation,
        "ok",
        roles=roles,
        findings=_in_order([*findings, *(finding for finding, _ in conduct)]),
        metrics=timing.metrics(),
        greeting=greeting,
        suspicion=suspected,
        sentiment={role: overall for role, turns in by_role.items() if (overall := _overall_sentiment(turns))},
    )


def _no_conversation(conversation: Conversation, settings: Usable) -> str | None:
    if conversation.layout == "chat":
        return None if conversation.turns else "the chat has no text"
    if not conversation.duration:
        return "the file holds no audio"
    if not conversation.turns:
        return "no speech"
    if conversation.duration < settings.shortest_call:
        return "too short to be a conversation"
    if len({turn.speaker for turn in conversation.turns}) < 2:
        return "only one side speaks"
    return None


def _too_noisy(conversation: Conversation, settings: Usable) -> str | None:
    margins = (speaker.above_noise for speaker in conversation.speakers if speaker.above_noise is not None)
    return "too noisy to trust" if any(margin < settings.above_noise for margin in margins) else None


def _card_data(conversation: Conversation, roles: Sequence[Role]) -> Iterator[Finding]:
    for turn in conversation.turns:
        for index, token in enumerate(turn.text.split()):
            if token == MASK:
                yield Finding("card_data", roles[turn.speaker], *turn.times(index, index), "masked")


def _overall_sentiment(turns: Sequence[Turn]) -> Sentiment | None:
    sentiments = [turn.sentiment for turn in turns if turn.sentiment]
    weights = [1 if sentiment.label == "neutral" else _POLAR_WEIGHT for sentiment in sentiments]
    if not sentiments:
        return None
    score = sum(weight * sentiment.score for weight, sentiment in zip(weights, sentiments, strict=True)) / sum(weights)
    return Sentiment("positive" if score >= _POLAR_FROM else "negative" if score <= -_POLAR_FROM else "neutral", score)


def _in_order(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.start or 0.0))
