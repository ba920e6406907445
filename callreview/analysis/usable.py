"""Whether there is a conversation to judge."""

from callreview.analysis.roles import Cast
from callreview.core.conversation import Conversation
from callreview.core.spans import total
from callreview.core.text import Tokens
from callreview.engines.recorded import VOICEMAIL
from callreview.settings import Usable

_FEWEST_WORDS = 3
_HUNG_UP_WITHIN = 15.0
_FEWEST_SECONDS = 1.0


def too_noisy(conversation: Conversation, cast: Cast, settings: Usable) -> str | None:
    for speaker, role in zip(conversation.speakers, cast.roles, strict=True):
        drowned = speaker.above_noise is not None and speaker.above_noise < settings.above_noise
        if drowned and (role != "other" and (total(speaker.speech) >= _FEWEST_SECONDS or not speaker.speech)):
            return "too noisy to trust" + (f" on the {role}'s side" if conversation.layout == "stereo" else "")
    return None


def no_conversation(conversation: Conversation, cast: Cast, settings: Usable) -> str | None:
    if conversation.layout == "chat":
        return None if conversation.turns else "the chat has no text"
    if not conversation.duration:
        return "the file holds no audio"
    if not conversation.turns:
        return "no speech"
    words = dict.fromkeys(("agent", "customer", "other"), 0)
    for turn in conversation.turns:
        words[cast.roles[turn.speaker]] += len(turn.words)
    if not (words["agent"] and words["customer"]):
        recorded = " ".join(turn.text for turn in conversation.turns if turn.speaker in cast.recorded)
        if Tokens(recorded.split()).has(VOICEMAIL):
            return "voicemail"
        if not words["agent"] and recorded:
            return "only recorded messages: no agent came on"
    brief = conversation.duration < _HUNG_UP_WITHIN and words["customer"] < _FEWEST_WORDS
    if conversation.duration < settings.shortest_call or (brief and words["agent"]):
        return "too short to be a conversation: the customer hung up at once"
    if not words["customer"] or not words["agent"]:
        return f"one-sided: the {'agent' if words['customer'] else 'customer'} never spoke"
    return None
