"""How a reviewer's playback choices and an analysis make a mix."""

from callreview.analysis.masking.muting import muted_spans
from callreview.audio.mix import Mix
from callreview.audio.recording import Recording
from callreview.core.analysis import Analysis
from callreview.core.conversation import Role
from callreview.core.spans import gaps, merge

_KEPT_AROUND_SPEECH = 0.4
_AROUND_SOLO = 0.1


def build_mix(
    recording: Recording, analysis: Analysis | None, speed: float, skip_silences: bool, solo: Role | None
) -> Mix:
    if analysis is None:
        return Mix(speed)
    speakers = analysis.conversation.speakers
    heard = [index for index, role in enumerate(analysis.roles) if solo in (None, role)]
    speech = [span for index in heard for span in speakers[index].speech]
    card_data = muted_spans(analysis.conversation)
    muted = dict.fromkeys(range(len(recording.channels)), card_data)
    if solo and len(recording.channels) == 1:
        muted[0] = merge([*card_data, *gaps((span.padded(_AROUND_SOLO) for span in speech), recording.span)])
    elif solo:
        muted |= {
            channel: [recording.span] for channel in muted if all(speakers[each].channel != channel for each in heard)
        }
    skipped = (
        gaps((span.padded(_KEPT_AROUND_SPEECH) for span in speech), recording.span) if skip_silences and speech else []
    )
    return Mix(speed, skipped, muted)
