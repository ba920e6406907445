"""Training and measuring the built-in diarizer's projection, on assembled mono calls."""

from pathlib import Path

import numpy as np
from numpy.random import default_rng
from safetensors.numpy import save_file
from scipy import linalg

from callreview.analysis.chunks import plan_chunks
from callreview.analysis.listening import channel_words, listen, voice_track
from callreview.analysis.pipeline import observe_recording
from callreview.analysis.regions import find_speech
from callreview.audio.recording import Floats
from callreview.core.spans import Span, intersect, merge, touching
from callreview.engines.diarizer import SPEAKERS_FILE, split_voices
from callreview.engines.encoder import ENCODER_FRAME_RATE
from callreview.training.assembly import assemble, choose_clips, random_call
from callreview.training.hearing import Hearing, each
from callreview.training.task import Report, Task
from callreview.training.voices import Voice, load_voices

_CALLS_A_VOICE = 7
_DEV_CALLS, _TEST_CALLS = 60, 100
_PIECE_FRAMES, _FEWEST_PIECES = 6, 5
_DIMENSIONS = 16
_SHRINKAGE = 1.5
_TWO_VOICES_MARGIN = 0.8  # calling two voices one loses a whole call, so stay well below the closest pair


def train(task: Task, folder: Path) -> None:
    """Linear discriminants: what differs between a call's two speakers, over what varies within each."""
    voices = load_voices(task.paths, {"train"}, task.engines.pool)
    hearing = Hearing(task)

    def pieces(index: int) -> list[Floats]:
        call = random_call(voices, True, default_rng([0, index]), vary_pitch=True)
        return [
            _pieces(track, intersect(call.spans(speaker), activity.regions))
            for activity, track in hearing.tracks(call.recording, lambda early: early)
            for speaker in (0, 1)
        ]

    pairs = each(task, "Encoding assembled calls", _CALLS_A_VOICE * len(voices), pieces)
    usable = [pair for pair in pairs if pair and min(map(len, pair)) >= _FEWEST_PIECES]
    within = np.concatenate([side - side.mean(axis=0) for pair in usable for side in pair])
    scale = within.std(axis=0)
    within /= scale
    between = np.stack([first.mean(axis=0) - second.mean(axis=0) for first, second in usable]) / scale
    task.progress("Training", 0)
    scatter = within.T @ within / len(within) + _SHRINKAGE * np.eye(len(scale), dtype=np.float32)
    top = [len(scale) - _DIMENSIONS, len(scale) - 1]
    directions = linalg.eigh(between.T @ between / len(between), scatter, subset_by_index=top)[1]
    projection = np.ascontiguousarray(directions / scale[:, None], np.float32)
    closest = np.percentile(_separations(task, load_voices(task.paths, {"dev"}, task.engines.pool), projection), 3)
    save_file(
        {"projection": projection, "two_voices": np.array([_TWO_VOICES_MARGIN * closest])}, folder / SPEAKERS_FILE
    )


def evaluate(task: Task) -> Report:
    voices = load_voices(task.paths, {"test"}, task.engines.pool)
    task.engines.load()

    def words_right(index: int) -> tuple[int, int, bool]:
        call = random_call(voices, True, default_rng([2, index]), vary_pitch=False)
        turns = observe_recording(call.recording, task.engines).turns
        first = merge(call.spans(0))
        agree = [bool(touching(first, word.span)) == (turn.speaker == 0) for turn in turns for word in turn.words]
        return max(sum(agree), len(agree) - sum(agree)), len(agree), len({turn.speaker for turn in turns}) == 2

    def heard_as_one(index: int) -> bool:
        random, voice = default_rng([3, index]), voices[index]
        call = assemble([voice], [choose_clips(voice, 10, 0, random)], True, random)
        return len({turn.speaker for turn in observe_recording(call.recording, task.engines).turns}) == 1

    right, words, two = np.sum(list(each(task, "Analysing assembled calls", _TEST_CALLS, words_right)), axis=0).tolist()
    alone = list(each(task, "Analysing single voices", len(voices), heard_as_one))
    return {
        "two voices": {
            "calls": _TEST_CALLS,
            "words_to_right_speaker": right / words,
            "heard_as_two": two / _TEST_CALLS,
        },
        "one voice": {"calls": len(alone), "heard_as_one": float(np.mean(alone))},
    }


def _pieces(track: Floats, speech: list[Span]) -> Floats:
    """Mean frames of about half a second each."""
    frames = np.concatenate([track[:0], *(track[span.indices(ENCODER_FRAME_RATE)] for span in speech)])
    whole = frames[: len(frames) // _PIECE_FRAMES * _PIECE_FRAMES]
    return whole.reshape(-1, _PIECE_FRAMES, track.shape[1]).mean(axis=1, dtype=np.float32)


def _separations(task: Task, voices: list[Voice], projection: Floats) -> list[float]:
    engines = task.engines
    recogniser = engines.recogniser

    def separation(index: int) -> float:
        recording = random_call(voices, True, default_rng([1, index]), vary_pitch=False).recording
        chunks = plan_chunks(find_speech(recording, engines.detector, engines.pool))
        heard = list(
            listen(recording, chunks, engines.mel, recogniser, [lambda early: early @ projection], engines.pool)
        )
        words = channel_words(heard, 0)
        return split_voices(voice_track(heard, 0, 0, recording), words)[1] if words else 0.0

    return [value for value in each(task, "Calibrating", _DEV_CALLS, separation) if value]
