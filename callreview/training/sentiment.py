"""Training and measuring the sentiment head."""

import random
from pathlib import Path

import msgspec
from safetensors.numpy import save_file
from sklearn.metrics import accuracy_score, f1_score

from callreview.core.conversation import Polarity
from callreview.core.text import Tokens, phrases
from callreview.engines.head import HEAD_FILE
from callreview.engines.sentiment import POLARITIES
from callreview.training.heads import Example, as_heard, embed_all, fit_head
from callreview.training.tables import Message, corpus_name, read_rows, test_files, training_files
from callreview.training.task import Report, Task

_ROUTINE_TURNS = 3000
_FULL_SIZE, _MOST_WEIGHT = 12_000, 15.0
# A service dialogue's turn is taken for neutral unless it has a word like these.
_FEELING = phrases(
    r"(?:frustrat|annoy|disappoint|irritat|worr|appreciat|amaz|excit|horribl|terribl|ridicul|unaccept|complain)\w*",
    r"angry|upset|mad|unhappy|awful|worst|hate|bad|poor|rude|ugh|sucks|stupid|forever|still|again|never|why|unfair",
    r"love|lovely|awesome|wonderful|fantastic|excellent|perfect|great|glad|good|nice|best|helpful|so much|cool|yay",
)


class _Row(msgspec.Struct):
    """A labelled text, or a service dialogue without sentiment labels."""

    text: str = ""
    label: Polarity | None = None
    emotions: list[str] = []
    turns: list[Message] = []


def train(task: Task, folder: Path) -> None:
    examples = []
    for file in training_files(task.paths):
        rows = read_rows(file, _Row)
        # Plain thanks are positive in a forum and mere routine on a call.
        labelled = [(row.text, row.label) for row in rows if row.label and row.emotions != ["gratitude"]]
        # A small corpus, such as a team's own, must not drown in a large one.
        weight = min(_MOST_WEIGHT, (_FULL_SIZE / max(1, len(labelled))) ** 0.75)
        examples += [Example((as_heard(text),), POLARITIES.index(label), weight) for text, label in labelled]
        examples += [Example((text,), POLARITIES.index("neutral"), 0.7) for text in _routine(rows)]
    save_file(fit_head(examples, len(POLARITIES), task), folder / HEAD_FILE)


def evaluate(task: Task) -> Report:
    report: Report = {}
    for file in test_files(task.paths):
        if rows := [row for row in read_rows(file, _Row) if row.label]:
            vectors = embed_all([[as_heard(row.text)] for row in rows], task)
            found = [sentiment.label for sentiment in task.engines.sentiment.classify(vectors)]
            truth = [row.label for row in rows]
            report[corpus_name(file)] = {
                "texts": len(rows),
                "accuracy": accuracy_score(truth, found),
                "macro_f1": f1_score(truth, found, average="macro"),
            }
    return report


def _routine(rows: list[_Row]) -> list[str]:
    texts = sorted({as_heard(turn.text) for row in rows for turn in row.turns})
    calm = [text for text in texts if not Tokens(text.split()).has(_FEELING)]
    return random.Random(0).sample(calm, min(len(calm), _ROUTINE_TURNS))
