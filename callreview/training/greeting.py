"""Training the acoustic greeting spotter, and measuring the whole greeting check."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soxr
from numpy.random import Generator, default_rng
from rapidfuzz import fuzz
from safetensors.numpy import save_file

from callreview.analysis.chunks import plan_chunks
from callreview.analysis.judge import judge
from callreview.analysis.listening import channel_words, listen, voice_track
from callreview.analysis.pipeline import observe_recording
from callreview.analysis.regions import find_speech
from callreview.audio.recording import PHONE_RATE, Floats, Recording
from callreview.core.conversation import Word
from callreview.core.errors import CallReviewError
from callreview.core.spans import Span
from callreview.core.text import Tokens
from callreview.engines.odds import log_odds
from callreview.engines.spotter import SPOTTER_FILE, IntroductionSpotter, opening_windows, window_frames
from callreview.settings import Settings
from callreview.training.hearing import each
from callreview.training.scripted import Scripted, find_scripted
from callreview.training.task import Report, Task
from callreview.training.telephone import through_telephone

_FOLD = 6
_NARROW, _DETECTORS, _RUN = 48, 64, 9
_STEPS, _BATCH = 900, 48
_DEV_EVERY = 5
_FALSE_GREETINGS = 0.02
_UNHEARD_VOICES = 5.0  # log-odds: the further margin that other voices needed, on `openings-dev`

# One hearing of one opening: its windows' frames, and which of them lie on the introduction.
_Opening = tuple[Floats, np.ndarray]


def train(task: Task, folder: Path) -> None:
    calls = [call for call in find_scripted(task.paths) if call.expect.introduction or call.expect.greeting == "no"]
    if len({call.expect.greeting for call in calls}) < 2 or len(calls) < 2 * _DEV_EVERY:
        raise CallReviewError(
            "training needs ten or more recordings, with and without an introduction; see docs/training.md"
        )
    _ = task.engines.recogniser, task.engines.mel, task.engines.detector
    heard = list(
        each(
            task,
            "Encoding openings",
            _FOLD * len(calls),
            lambda index: _hear(task, calls[index // _FOLD], default_rng([6, index])),
        )
    )
    held_out = [index // _FOLD % _DEV_EVERY == 0 for index in range(len(heard))]
    weights = _fit([opening for opening, dev in zip(heard, held_out, strict=True) if opening and not dev], task)
    save_file(weights, folder / SPOTTER_FILE)

    # The transcript finds most greetings, so the spotter is set to add next to no false ones.
    spotter, whole = IntroductionSpotter(folder), [Span(0, 0)]
    without = [
        opening[0] for opening, dev in zip(heard, held_out, strict=True) if opening and dev and not opening[1].any()
    ]
    peaks = [
        max(spotter.spot(window @ weights["narrow"], whole).probabilities[0] for window in windows)
        for windows in without
    ]
    shift = max(0.0, float(log_odds(np.quantile(peaks, 1 - _FALSE_GREETINGS)))) if peaks else 0.0
    shift += _UNHEARD_VOICES
    save_file(weights | {"out.bias": weights["out.bias"] - np.float32(shift)}, folder / SPOTTER_FILE)


def evaluate(task: Task) -> Report:
    calls = [call for call in find_scripted(task.paths) if call.expect.greeting]
    task.engines.load()
    settings = task.engines.settings
    no_spotter = Settings(words=settings.words, greeting=type(settings.greeting)(settings.greeting.within, spotter=2.0))

    def one(index: int) -> list[bool | None]:
        call = calls[index]
        conversation = observe_recording(call.recording(), task.engines)
        analysis = judge(conversation, settings)
        spotted = [
            window.score
            for each, role in zip(conversation.speakers, analysis.roles, strict=True)
            if role == "agent"
            for window in each.opening
        ]
        return [
            analysis.greeting.found,
            judge(conversation, no_spotter).greeting.found,
            max(spotted, default=0) >= settings.greeting.spotter,
        ]

    found = list(each(task, "Analysing openings", len(calls), one))
    truth = [call.expect.greeting == "yes" for call in calls]
    return {
        name: {
            "calls": len(calls),
            "right": float(np.mean([row[column] == true for row, true in zip(found, truth, strict=True)])),
            "wrongly_missing": sum(true and row[column] is False for row, true in zip(found, truth, strict=True)),
            "wrongly_found": sum(not true and row[column] is True for row, true in zip(found, truth, strict=True)),
            "cannot_tell": sum(row[column] is None for row in found),
        }
        for column, name in enumerate(("transcript and spotter", "transcript alone", "spotter alone") if calls else ())
    }


def _hear(task: Task, call: Scripted, random: Generator) -> _Opening | None:
    """The agent's opening at another pitch, volume and noise."""
    engines, whole = task.engines, call.recording()
    channel = int(call.expect.agent_channel == "right" and len(whole.channels) == 2)
    samples = soxr.resample(
        whole.samples(channel, Span(0, 20), PHONE_RATE), PHONE_RATE * random.uniform(0.85, 1.15), PHONE_RATE
    )
    recording = Recording.from_floats(through_telephone(samples, random), rate=PHONE_RATE)
    chunks = plan_chunks(find_speech(recording, engines.detector, engines.pool))
    heard = list(
        listen(
            recording, chunks, engines.mel, engines.recogniser, {"final": lambda encoding: encoding.final}, engines.pool
        )
    )
    if not (words := channel_words(heard, 0)):
        return None
    start, track = words[0].start, voice_track(heard, 0, recording, "final")
    windows = opening_windows(
        start - random.uniform(0, 0.3), min(engines.settings.greeting.within, words[-1].end - start)
    )
    said = _where(call.expect.introduction, words) if call.expect.introduction else Span(-2, -1)
    inside = np.array([window.start < said.end and said.start < window.end for window in windows])
    return np.stack([window_frames(track, window) for window in windows]), inside


def _where(text: str, words: Sequence[Word]) -> Span:
    heard = Tokens([word.text for word in words]).plain
    match = fuzz.partial_ratio_alignment(" ".join(Tokens(text.split()).plain), " ".join(heard))
    assert match
    first, last = (" ".join(heard)[:place].count(" ") for place in (match.dest_start + 1, match.dest_end - 1))
    return Span(words[first].start, words[last].end)


def _fit(openings: Sequence[_Opening], task: Task) -> dict[str, Floats]:
    """At least one window on an introduction should fire, and none elsewhere."""
    import torch
    from torch import nn

    from callreview.training.fitting import descend

    scale = np.sqrt(np.mean(np.concatenate([windows[0] for windows, _ in openings]) ** 2, axis=0))
    windows = [torch.from_numpy(frames / scale) for frames, _ in openings]
    torch.manual_seed(0)
    network = nn.ModuleDict(
        {
            "narrow": nn.Linear(len(scale), _NARROW, bias=False),
            "detect": nn.Conv1d(_NARROW, _DETECTORS, _RUN),
            "out": nn.Linear(_DETECTORS, 1),
        }
    )

    def loss(_: int) -> torch.Tensor:
        batch = torch.randint(len(openings), [_BATCH]).tolist()
        frames = torch.cat([windows[index] for index in batch])
        frames = frames * nn.functional.dropout(torch.ones(len(frames), 1, len(scale)), 0.3)
        detected = network["detect"](network["narrow"](frames).transpose(1, 2)).amax(dim=2).relu()
        scores = network["out"](nn.functional.dropout(detected, 0.3))[:, 0].split(
            [len(windows[index]) for index in batch]
        )
        on_it = [torch.from_numpy(openings[index][1]) for index in batch]
        hits = torch.stack(
            [own[inside].logsumexp(0) for own, inside in zip(scores, on_it, strict=True) if inside.any()]
        )
        others = torch.cat(scores)[~torch.cat(on_it)]
        return (nn.functional.softplus(-hits).sum() + nn.functional.softplus(others).sum()) / _BATCH

    weights = descend(network, loss, _STEPS, 2e-3, 0.3, task.progress)
    return {"narrow": np.ascontiguousarray((weights.pop("narrow.weight") / scale).T)} | weights
