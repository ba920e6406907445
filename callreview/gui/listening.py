"""How a reviewer's playback choices and an analysis make a mix."""

from callreview.audio.mix import Mix
from callreview.audio.recording import Recording
from callreview.core.analysis import Analysis
from callreview.core.conversation import Role
from callreview.core.spans import Span, gaps, merge

_KEPT_AROUND_SPEECH = 0.4
_AROUND_CARD_DATA = 0.3
_AROUND_SOLO = 0.1


def build_mix(
    recording: Recording, analysis: Analysis | None, speed: float, skip_silences: bool, solo: Role | None
) -> Mix:
    if analysis is None:
        return Mix(speed)
    speakers = analysis.conversation.speakers
    heard = [index for index, role in enumerate(analysis.roles) if solo in (None, role)]
    speech = [span for index in heard for span in speakers[index].speech]
    card_data = [
        Span(finding.start, finding.end).padded(_AROUND_CARD_DATA)
        for finding in analysis.findings
        if finding.kind == "card_data" and finding.start is not None and finding.end is not None
    ]
    muted = {channel: merge(card_data) for channel in range(len(recording.channels))}
    if solo and len(recording.channels) == 1:
        muted[0] = merge([*card_data, *gaps((span.padded(_AROUND_SOLO) for span in speech), recording.span)])
    elif solo:
        muted |= {channel: [recording.span] for channel in muted if channel not in heard}
    skipped = (
        gaps((span.padded(_KEPT_AROUND_SPEECH) for span in speech), recording.span) if skip_silences and speech else []
    )
    return Mix(speed, skipped, muted)
