"""Training and measuring the built-in diarizer's projection, on assembled mono calls."""

from pathlib import Path

import numpy as np
from numpy.random import Generator, default_rng
from safetensors.numpy import save_file
from scipy import linalg

from callreview.audio.decode import decode_file
from callreview.audio.recording import Floats
from callreview.core.spans import Span, intersect
from callreview.engines.encoder import ENCODER_FRAME_RATE
from callreview.engines.voices import SPEAKERS_FILE, Said
from callreview.training.assembly import AssembledCall, assemble, choose_clips, random_call, take_turns
from callreview.training.diarization_score import read_rttm, score_diarization
from callreview.training.hearing import Hearing, each
from callreview.training.task import Report, Task
from callreview.training.voices import Voice, load_voices

_CALLS_A_VOICE = 6
_DEV_CALLS, _TEST_CALLS = 50, 25
_PIECE_FRAMES, _FEWEST_PIECES = 6, 5
_LAYER_WIDTH, _DIMENSIONS = 5120, 16  # blocks 4 to 8
_SHRINKAGE = 1.5
_CLOSEST_PAIRS, _CLOSE_PAIRS = 3, 15  # percentiles


def train(task: Task, folder: Path) -> None:
    """Linear discriminants: what differs between a call's two speakers, over what varies within each."""
    voices = load_voices(task.paths, {"train"}, task.engines.pool)
    hearing = Hearing(task)

    def pieces(index: int) -> list[Floats]:
        call = random_call(voices, True, default_rng([0, index]), training=True)
        return [
            _pieces(track, intersect(call.spans(speaker), activity.regions))
            for activity, track in hearing.tracks(call.recording, lambda encoding: encoding.highest(_LAYER_WIDTH))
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
    save_file({"projection": projection, "thresholds": _thresholds(task, projection)}, folder / SPEAKERS_FILE)


def evaluate(task: Task) -> Report:
    voices = load_voices(task.paths, {"test"}, task.engines.pool)
    task.engines.load()
    cases = {
        "two voices, mono": lambda random: random_call(voices, True, random, training=False),
        "two voices, stereo": lambda random: random_call(voices, False, random, training=False),
        "one voice, mono": lambda random: _alone(voices, random),
        "a transfer, mono": lambda random: _transfer(voices, (0, 0, 0), random),
        "a transfer, stereo": lambda random: _transfer(voices, (0, 1, 0), random),
    }
    report: Report = {}
    for seed, (name, make) in enumerate(cases.items()):
        if "transfer" in name and len(voices) < 3:
            continue
        calls = [make(default_rng([2, seed, index])) for index in range(_TEST_CALLS * (1 if seed else 2))]
        references = [[(line.span, str(line.speaker)) for line in call.lines] for call in calls]
        report[name] = score_diarization(task, [call.recording for call in calls], references)
    if annotated := [rttm for path in task.paths for rttm in sorted(path.rglob("*.rttm"))]:
        recordings = [
            decode_file(next(path for path in rttm.parent.glob(f"{rttm.stem}.*") if path != rttm)) for rttm in annotated
        ]
        report["real recordings with RTTM"] = score_diarization(
            task, recordings, [read_rttm(rttm) for rttm in annotated]
        )
    return report


def _alone(voices: list[Voice], random: Generator) -> AssembledCall:
    voice = voices[random.integers(len(voices))]
    return assemble(
        [voice], take_turns([choose_clips(voice, 10, int(random.integers(3)), random)], random), [0], random
    )


def _transfer(voices: list[Voice], channels: tuple[int, ...], random: Generator) -> AssembledCall:
    first, customer, second = cast = [voices[index] for index in random.choice(len(voices), 3, replace=False)]
    cues = [
        cue
        for agent, speaker in ((first, 0), (second, 2))
        for cue in take_turns([choose_clips(voice, 5, 0, random) for voice in (agent, customer)], random, (speaker, 1))
    ]
    return assemble(cast, cues, channels, random)


def _pieces(track: Floats, speech: list[Span]) -> Floats:
    """Mean frames of about half a second each."""
    frames = np.concatenate([track[:0], *(track[span.indices(ENCODER_FRAME_RATE)] for span in speech)])
    whole = frames[: len(frames) // _PIECE_FRAMES * _PIECE_FRAMES]
    return whole.reshape(-1, _PIECE_FRAMES, track.shape[1]).mean(axis=1, dtype=np.float32)


def _thresholds(task: Task, projection: Floats) -> Floats:
    """From the dev split: how close two voices in a mix come, and how far one voice strays in the course of a call."""
    voices, hearing = load_voices(task.paths, {"dev"}, task.engines.pool), Hearing(task, with_words=True)

    def split(index: int) -> tuple[bool, float]:
        random, two = default_rng([1, index]), index < _DEV_CALLS
        recording = (random_call(voices, True, random, training=False) if two else _alone(voices, random)).recording
        words, track = hearing.words(recording, lambda encoding: encoding.highest(_LAYER_WIDTH) @ projection)
        if not words:
            return two, 0.0
        said = Said(track, words)
        labels = said.split(np.zeros(len(words), int), 0)
        return two, said.distance(labels, 0, 1) if len(set(labels)) == 2 else 0.0

    two, distances = np.array(list(each(task, "Calibrating", 2 * _DEV_CALLS, split))).T
    closest, close = np.percentile(distances[(two == 1) & (distances > 0)], [_CLOSEST_PAIRS, _CLOSE_PAIRS])
    furthest = np.percentile(distances[two == 0], 100 - _CLOSEST_PAIRS)
    # Calling two voices one loses a whole call. A third voice is rare, so it must be clearly new.
    return np.array([min(closest, (closest + furthest) / 2), max(close, furthest)])
