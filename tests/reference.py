"""The development data, and scoring against its human transcripts."""

import json
import os
import re
from pathlib import Path

import jiwer
from num2words import num2words

DATA = Path(os.environ.get("CALLREVIEW_DATA") or Path(__file__).resolve().parents[2] / "shared" / "data")
HARPER = DATA / "calls" / "harper-valley"

_SAME = {
    "alright": "all right",
    "ok": "okay",
    "a m": "am",
    "p m": "pm",
    "a hundred": "one hundred",
    "hundred and": "hundred",
}
_FILLERS = {"uh", "um"}


def harper_calls():
    """Each call's stereo file, its mix, and its reference turns."""
    return [
        (path.with_suffix(".wav"), path.with_suffix(".mono.wav"), json.loads(path.read_text())["turns"])
        for path in sorted(HARPER.glob("*.json"))
    ]


def normalised(text):
    """Spelling that says nothing about what was heard is made the same, and hesitations are dropped."""
    text = re.sub(r"\$(\d+)", r"\1 dollars", text.lower())
    text = re.sub(r"(?<=\d)[:.]00\b", "", text)
    text = re.sub(r"\d+", lambda match: f" {num2words(int(match[0]))} ", text)
    text = " ".join(re.sub(r"[^a-z' ]", " ", text).split())
    for spelling, same in _SAME.items():
        text = re.sub(rf"\b{spelling}\b", same, text)
    return " ".join(word for word in text.split() if word not in _FILLERS)


def word_error_rate(references, transcripts):
    return jiwer.wer([normalised(text) for text in references], [normalised(text) for text in transcripts])


def words_with_right_role(analysis, reference):
    """How many words have the role of a reference turn at their time, and how many there are.

    A word outside every reference turn is judged by the nearest one.
    """
    right = count = 0
    for turn in analysis.conversation.turns:
        for word in turn.words:
            away = [max(0, known["start"] - word.span.middle, word.span.middle - known["end"]) for known in reference]
            roles = {known["role"] for known, distance in zip(reference, away, strict=True) if distance == min(away)}
            right += analysis.roles[turn.speaker] in roles
            count += 1
    return right, count
