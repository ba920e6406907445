"""Who is the agent: from what is said and how the call opens, never from the channel."""

from callreview.core.conversation import AgentChoice, Conversation, Role
from callreview.core.text import Tokens, phrases

_AGENT_OPENS = phrases(
    r"(?:thanks?|thank you)(?: \S+){0,2} for (?:calling|contacting|holding|choosing)",
    r"welcome to|you(?:'ve| have) reached",
    r"calling (?:from|on behalf of)|(?:may|can|could) i (?:speak|talk) (?:to|with) (?:mr|mrs|ms|miss|mister)",
    r"call (?:may be|is being|is|will be) (?:recorded|monitored)|am i (?:speaking|talking) (?:to|with)",
)
_OPENING_TURNS = 2
# Log-odds, added to the evidence from the words.
_FOR_OPENING, _FOR_SPEAKING_FIRST = 5.0, 1.0


def assign_roles(conversation: Conversation, choice: AgentChoice | None = None) -> tuple[Role, ...]:
    stated = [speaker.stated_role for speaker in conversation.speakers]
    if not conversation.turns:
        return tuple("other" for _ in stated)
    chosen = chosen_speaker(conversation, choice)
    if chosen is not None:
        return tuple(
            "agent" if index == chosen else "other" if role == "other" else "customer"
            for index, role in enumerate(stated)
        )
    unknown = [index for index, role in enumerate(stated) if role is None]
    agent = None
    if "agent" not in stated and unknown:
        agent = max(unknown, key=lambda index: _evidence(conversation, index))
        if len(stated) == 1 and _evidence(conversation, agent) < 0:
            agent = None
    return tuple(role or ("agent" if index == agent else "customer") for index, role in enumerate(stated))


def chosen_speaker(conversation: Conversation, choice: AgentChoice | None) -> int | None:
    """None where the choice does not apply: a mix or a chat has no left or right."""
    if choice is None or not conversation.turns:
        return None
    if choice in ("left", "right"):
        return int(choice == "right") if conversation.layout == "stereo" else None
    order = list(dict.fromkeys([*(turn.speaker for turn in conversation.turns), *range(len(conversation.speakers))]))
    return order[0] if choice == "first" else order[1] if len(order) > 1 else None


def other_choice(conversation: Conversation, roles: tuple[Role, ...]) -> AgentChoice:
    """The choice that swaps these roles."""
    if conversation.layout == "stereo":
        return "right" if roles[0] == "agent" else "left"
    return "second" if roles[conversation.turns[0].speaker] == "agent" else "first"


def _evidence(conversation: Conversation, speaker: int) -> float:
    opening = [turn.text for turn in conversation.turns if turn.speaker == speaker][:_OPENING_TURNS]
    opens_as_agent = Tokens(" ".join(opening).split()).has(_AGENT_OPENS)
    first = conversation.turns[0].speaker == speaker
    return conversation.speakers[speaker].agent_evidence + _FOR_OPENING * opens_as_agent + _FOR_SPEAKING_FIRST * first
