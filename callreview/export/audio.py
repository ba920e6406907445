"""A call's audio as a WAV or FLAC file, with card data muted."""

from pathlib import Path

import numpy as np
import soundfile

from callreview.analysis.masking.muting import muted_spans
from callreview.audio.recording import Recording
from callreview.core.conversation import Conversation
from callreview.core.errors import CallReviewError

FORMATS = (".flac", ".wav")


def write_audio(recording: Recording, conversation: Conversation, path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise CallReviewError(f"the name must end in {' or '.join(FORMATS)}")
    muted, sides = muted_spans(conversation), range(len(recording.channels))
    unfinished = path.with_name(f"{path.name}.part")
    try:
        with soundfile.SoundFile(unfinished, "w", recording.rate, len(sides), "PCM_16", format=path.suffix[1:]) as file:
            for block in recording.blocks(30):
                file.write(np.column_stack([recording.muted(side, block, muted) for side in sides]))
        unfinished.replace(path)
    except soundfile.LibsndfileError as error:
        raise CallReviewError(f"{path} cannot be written: {error.error_string}") from error
    finally:
        unfinished.unlink(missing_ok=True)
