"""A call's audio as a WAV or FLAC file, with card data muted."""

from pathlib import Path
from typing import BinaryIO

import numpy as np
import soundfile

from callreview.analysis.masking.muting import muted_spans
from callreview.audio.recording import Recording
from callreview.core.conversation import Conversation
from callreview.core.errors import CallReviewError
from callreview.core.files import replacing

FORMATS = (".flac", ".wav")


def write_audio(recording: Recording, conversation: Conversation, path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise CallReviewError(f"the name must end in {' or '.join(FORMATS)}")
    try:
        with replacing(path) as unfinished:
            write_muted(recording, conversation, unfinished, path.suffix[1:])
    except soundfile.LibsndfileError as error:
        raise CallReviewError(f"{path} cannot be written: {error.error_string}") from error


def write_muted(recording: Recording, conversation: Conversation, target: Path | BinaryIO, kind: str) -> None:
    muted, sides = muted_spans(conversation), range(len(recording.channels))
    with soundfile.SoundFile(target, "w", recording.rate, len(sides), "PCM_16", format=kind) as file:
        for block in recording.blocks(30):
            file.write(np.column_stack([recording.muted(side, block, muted) for side in sides]))
