"""Parakeet's speech encoder: on ONNX Runtime for processors, through transformers for CUDA cards."""

from concurrent.futures import Executor
from pathlib import Path
from threading import Lock
from typing import NamedTuple, Protocol

import numpy as np

from callreview.audio.recording import Floats
from callreview.engines.runtime import open_int8_session
from callreview.weights.catalog import BLOCKS_PER_STAGE, EARLY_STAGES, stage_name

ENCODER_FRAME_RATE = 12.5

_SUBSAMPLING, _TILE = 8, 384  # mel frames


class Encoding(NamedTuple):
    final: Floats  # (frames, joint width)
    early: Floats  # (frames, the first blocks' outputs side by side)

    def highest(self, width: int) -> Floats:
        """The last of the early layers: the first ones know little about a voice."""
        return self.early[:, -width:]


class SpeechEncoder(Protocol):
    def encode(self, mel: Floats) -> Encoding: ...


class EarlyLayers:
    """The encoder's first stages alone, which are all that training on voices needs."""

    def __init__(self, folder: Path) -> None:
        self._subsampling = open_int8_session(folder / "subsampling.onnx")
        self._stages = [open_int8_session(folder / stage_name(stage)) for stage in range(EARLY_STAGES)]

    def run(self, mel: Floats) -> tuple[Floats, Floats]:
        """The next stage's input, and the early layers."""
        hidden, early = self._subsampled(mel), []
        for stage in self._stages:
            hidden, blocks = stage.run(["hidden", "early"], {"frames": hidden})
            early.append(blocks)
        return hidden, np.hstack(early)

    def _subsampled(self, mel: Floats) -> Floats:
        """In tiles: for a whole chunk, the first convolution alone would fill 100 MB. Each looks one frame back."""
        tiles = []
        for start in range(0, len(mel), _TILE):
            (frames,) = self._subsampling.run(None, {"mel": mel[max(0, start - _SUBSAMPLING) : start + _TILE]})
            tiles.append(frames[bool(start) :])
        return np.concatenate(tiles)


class OnnxEncoder:
    def __init__(self, folder: Path, pool: Executor) -> None:
        first = pool.submit(EarlyLayers, folder)
        self._later = list(pool.map(open_int8_session, sorted(folder.glob("encoder-*.onnx"))[EARLY_STAGES:]))
        self._first = first.result()

    def encode(self, mel: Floats) -> Encoding:
        hidden, early = self._first.run(mel)
        for stage in self._later:
            (hidden,) = stage.run(["hidden"], {"frames": hidden})
        return Encoding(hidden, early)


class TorchEncoder:
    def __init__(self, checkpoint: Path, device: str) -> None:
        from transformers import ParakeetForTDT

        self._model = ParakeetForTDT.from_pretrained(checkpoint, local_files_only=True).to(device).eval()
        self._one_at_a_time = Lock()

    def encode(self, mel: Floats) -> Encoding:
        import torch

        batch = torch.from_numpy(mel)[None].to(self._model.device)
        with self._one_at_a_time, torch.inference_mode():
            output = self._model.encoder(input_features=batch, output_hidden_states=True)
            final = self._model.encoder_projector(output.last_hidden_state)
            early = torch.cat(output.hidden_states[1 : 1 + EARLY_STAGES * BLOCKS_PER_STAGE], dim=-1)
        return Encoding(final[0].cpu().numpy(), early[0].cpu().numpy())
