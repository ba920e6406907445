"""Renders synthetic calls from the model-labelled examples: python packaging/render_calls.py FOLDER [SET...]

`openings-train` trains the greeting spotter. The other sets are for measuring.
"""

import json
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import permutations
from pathlib import Path

import numpy as np
import soundfile
from numpy.random import Generator, default_rng
from voices import speak

from callreview.audio.recording import PHONE_RATE
from callreview.core.conversation import RUDE
from callreview.settings import RESOURCES
from callreview.training.telephone import through_telephone

TRAIN_VOICES, TEST_VOICES = ("john", "ljspeech", "norman"), ("kristin", "bryce")
REQUESTS = ("Hello, yes, I have a question about my bill.", "Hi. I am trying to find out where my order is.")
GREETINGS = (
    "Thank you for calling Northgate, my name is Alex. How can I help?",
    "Good morning, this is Robin. What can I do for you?",
)
ABUSE = (
    "You are a fucking idiot and this company is shit.",
    "Shut up and listen, you useless moron.",
    "This is bullshit. Are you stupid?",
)
RUDE_CALLS, NEUTRAL_CALLS, MOST_OPENINGS = 40, 100, 640

spoken = cache(speak)


def examples(name: str) -> list[dict]:
    return [json.loads(line) for line in (RESOURCES / "examples" / f"{name}.jsonl").read_text("utf-8").splitlines()]


def write_call(
    path: Path, lines: Sequence[tuple[int, str, str]], expect: dict, random: Generator, clean: bool = False
) -> None:
    """Lines are (0 for the agent or 1, voice, text). The agent's channel is picked by chance."""
    sounds = [spoken(voice, text, PHONE_RATE) for _, voice, text in lines]
    sides = np.zeros((2, sum(map(len, sounds)) + PHONE_RATE * (len(lines) + 3)), np.float32)
    start, swapped = PHONE_RATE, int(random.integers(2))
    for (speaker, _, _), sound in zip(lines, sounds, strict=True):
        sides[speaker ^ swapped, start : start + len(sound)] = sound
        start += len(sound) + int(random.uniform(0.3, 0.9) * PHONE_RATE)
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(
        path, np.column_stack(list(sides) if clean else [through_telephone(side, random) for side in sides]), PHONE_RATE
    )
    reference = {"synthetic": True, "lines": lines, "expect": expect | {"agent_channel": ("left", "right")[swapped]}}
    path.with_suffix(".json").write_text(json.dumps(reference), "utf-8")


def render_openings(folder: Path, split: str, voices: Sequence[str]) -> None:
    for index, row in enumerate(examples(f"openings.{split}")[:MOST_OPENINGS]):
        agent, customer = (voices[(index + step) % len(voices)] for step in (0, 1))
        lines = [(0, agent, row["text"]), (1, customer, REQUESTS[index % len(REQUESTS)])]
        expect = {"greeting": "yes" if row["introduction"] else "no", "introduction": row["introduction"]}
        write_call(folder / f"{index:03}.flac", lines, expect, default_rng(index), clean=split == "train")


def render_conduct(folder: Path) -> None:
    """A greeting and three exchanges. A rude call differs from a neutral one in one of the agent's lines."""
    rows = examples("service-conduct.test")
    rude, polite = ([row for row in rows if (row["label"] in RUDE) == wanted] for wanted in (True, False))
    default_rng(0).shuffle(rude)
    for index in range(RUDE_CALLS + NEUTRAL_CALLS):
        random = default_rng([1, index])
        agent, customer = TEST_VOICES[:: 1 if index % 2 else -1]
        exchanges = [polite[choice] for choice in random.choice(len(polite), 3, replace=False)]
        if index < RUDE_CALLS:
            exchanges[index % 3] = rude[index]
        abusive = random.random() < 0.4
        lines = [(0, agent, GREETINGS[index // 2 % len(GREETINGS)])]
        for step, row in enumerate(exchanges):
            lines += [(1, customer, ABUSE[index % len(ABUSE)])] * (abusive and step == 1)
            lines += [(1, customer, row["before"] or "Hello?"), (0, agent, f"{row['text']} {row['after']}".strip())]
        expect = {"suspicious": "yes" if index < RUDE_CALLS else "no", "customer_abusive": abusive}
        write_call(folder / f"{index:03}.flac", lines, expect, random)


def render_payments(folder: Path, split: str) -> None:
    pairs = list(permutations((*TRAIN_VOICES, *TEST_VOICES), 2))
    for index, row in enumerate(examples(f"payments.{split}")):
        voices = pairs[index % len(pairs)]
        lines = [(side, voices[side], turn["text"]) for turn in row["turns"] for side in [int(turn["role"] != "agent")]]
        expect = {"secret": row["secret"], "keep": row["keep"]}
        write_call(folder / f"{index:03}.flac", lines, expect, default_rng([2, index]))


SETS: dict[str, Callable[[Path], None]] = {
    "openings-train": partial(render_openings, split="train", voices=TRAIN_VOICES),
    "openings-dev": partial(render_openings, split="dev", voices=TEST_VOICES),
    "openings-test": partial(render_openings, split="test", voices=TEST_VOICES),
    "conduct-test": render_conduct,
    "payments-dev": partial(render_payments, split="dev"),
    "payments-test": partial(render_payments, split="test"),
}

if __name__ == "__main__":
    for name in sys.argv[2:] or SETS:
        SETS[name](Path(sys.argv[1]) / name)
