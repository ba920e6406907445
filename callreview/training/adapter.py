"""Training an adapter for the shared text encoder, whose own weights stay as they are."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import torch
from torch import nn
from transformers import AutoModel, logging

from callreview.engines.text import Adapter, load_tokenizer, token_ids
from callreview.training.fitting import descend
from callreview.training.heads import Example
from callreview.training.task import Task
from callreview.weights.catalog import ADAPTED_LAYERS, TEXT_MODEL

_RANK, _BATCH, _SEEN = 32, 32, 4


def fit_adapter(examples: Sequence[Example], classes: int, task: Task, most_steps: int) -> Adapter:
    """On each example's first text."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    store = task.engines.store
    tokenizer = load_tokenizer(store.folder(TEXT_MODEL))
    encoder = AutoModel.from_pretrained(
        store.download(TEXT_MODEL, task.progress), dtype=torch.bfloat16, add_pooling_layer=False
    )
    encoder.requires_grad_(False).eval()
    width = encoder.config.hidden_size
    torch.manual_seed(0)
    network = nn.ModuleDict({"out": nn.Linear(width, classes)})
    down = nn.Parameter(torch.randn(ADAPTED_LAYERS, width, _RANK) * width**-0.5)
    up = nn.Parameter(torch.zeros(ADAPTED_LAYERS, _RANK, width))
    network.register_parameter("down", down)
    network.register_parameter("up", up)

    def adapt(index: int, _layer: nn.Module, _inputs: object, hidden: torch.Tensor) -> torch.Tensor:
        narrow = nn.functional.dropout(torch.relu(hidden.float() @ down[index]), 0.1)
        return hidden + (narrow @ up[index]).to(hidden.dtype)

    for index, layer in enumerate(encoder.encoder.layer[-ADAPTED_LAYERS:]):
        layer.output.register_forward_hook(partial(adapt, index))

    texts = [torch.tensor(token_ids(tokenizer, example.texts[0])) for example in examples]
    steps = min(most_steps, 1 + _SEEN * len(examples) // _BATCH)
    drawn = torch.multinomial(torch.tensor([example.weight for example in examples]), steps * _BATCH, True).tolist()
    # Texts of like length share a batch, so little is spent on padding.
    batches = np.reshape(sorted(drawn, key=lambda index: len(texts[index])), (steps, _BATCH))[
        torch.randperm(steps).numpy()
    ]

    def loss(step: int) -> torch.Tensor:
        ids = nn.utils.rnn.pad_sequence([texts[index] for index in batches[step]], batch_first=True)
        real = ids != 0
        hidden = encoder(input_ids=ids, attention_mask=real).last_hidden_state.float()
        pooled = (hidden * real[..., None]).sum(dim=1) / real.sum(dim=1, keepdim=True)
        labels = torch.tensor([examples[index].label for index in batches[step]])
        return nn.functional.cross_entropy(
            network["out"](nn.functional.dropout(pooled, 0.1)), labels, label_smoothing=0.03
        )

    weights = descend(network, loss, steps, 2e-3, 0.05, task.progress)
    return Adapter(weights["down"], weights["up"])
