"""Scores as probabilities and as log-odds."""

from typing import Any, NamedTuple

import numpy as np

from callreview.audio.recording import Floats

USUAL_CHANCES = 20  # phrases, or sentences, by one speaker in a short call


class Scores(NamedTuple):
    """A model's answer for several items. 0.5 is its threshold, as fixed on its dev split."""

    probabilities: Floats
    features: Floats  # a row an item: what retraining from reviewers' verdicts builds on


def probability(log_odds: Any) -> Floats:
    return 1 / (1 + np.exp(-np.clip(log_odds, -30, 30)))


def log_odds(probability: Any) -> Floats:
    clipped = np.clip(probability, 1e-9, 1 - 1e-9, dtype=np.float64)
    return np.log(clipped / (1 - clipped))


def length_penalty(chances: int) -> float:
    """A long call has more chances of an odd moment but is no likelier to be rude, so each must be clearer."""
    return float(np.log(max(1.0, chances / USUAL_CHANCES)))
