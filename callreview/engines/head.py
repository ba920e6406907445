"""A small classifier on the shared text encoder's vectors."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from callreview.audio.recording import Floats

HEAD_FILE = "head.safetensors"


class Head:
    """One hidden layer. The vectors' standardisation is folded into it."""

    def __init__(self, folder: Path) -> None:
        self._weights = {name: tensor.astype(np.float32) for name, tensor in load_file(folder / HEAD_FILE).items()}

    def probabilities(self, vectors: Floats) -> Floats:
        weights = self._weights
        hidden = np.maximum(0, vectors @ weights["hidden.weight"].T + weights["hidden.bias"])
        logits = hidden @ weights["out.weight"].T + weights["out.bias"]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)
