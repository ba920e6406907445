"""A model as published: its configuration and its tensors."""

import json
from pathlib import Path

from safetensors import safe_open

from callreview.weights.graph import Array


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self._weights = folder / "model.safetensors"
        self.config = json.loads((folder / "config.json").read_text(encoding="utf-8"))

    def tensor(self, name: str) -> Array:
        # Opened for each tensor: the pages of a mapping that stayed open would add up to the whole file.
        with safe_open(self._weights, "np") as weights:
            return weights.get_tensor(name)

    def affine(self, name: str) -> tuple[Array, Array]:
        return self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
