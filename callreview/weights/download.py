"""Downloads from the model hub that carry on where they stopped. The product's only use of the network."""

import hashlib
import io
from collections.abc import Callable
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_url, snapshot_download
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, disable_progress_bars

from callreview.core.errors import CancelledError, ModelError
from callreview.weights.catalog import HubFile, HubModel

# Beside a transformers model's safetensors. A pyannote pipeline's own checkpoints are in folders, and do not match.
_OTHER_FORMATS = ["*.h5", "*.msgpack", "*.fp32*", "pytorch_model*"]


class _ReportingFile(io.BufferedWriter):
    def __init__(self, path: Path, report: Callable[[int], None]) -> None:
        super().__init__(io.FileIO(path, "ab"))
        self._report = report

    def write(self, data: Any, /) -> int:
        written = super().write(data)
        self._report(self.tell())
        return written


def download(model: HubModel, file: HubFile, folder: Path, report: Callable[[int], None]) -> None:
    """Fetch one file into the folder, reporting its bytes so far.

    hf_hub_download starts again from nothing in each new process, so its transfer function is called directly.
    """
    target, unfinished = folder / file.name, folder / f"{file.name}.part"
    if target.exists():
        return
    disable_progress_bars()
    try:
        with _ReportingFile(unfinished, report) as output:
            url = hf_hub_url(model.repository, file.name, revision=model.revision)
            http_get(url, output, resume_size=output.tell(), expected_size=file.size, headers=build_hf_headers())
    except CancelledError:
        raise
    except Exception as error:  # the hub client's HTTP library, and so its error types, vary with its version
        advice = "`callreview models fetch` carries on from here; without a network, use `callreview models import`"
        raise _failure(model.repository, error, advice) from error
    with unfinished.open("rb") as written:
        intact = hashlib.file_digest(written, "sha256").hexdigest() == file.sha256
    if not intact:
        unfinished.unlink()
        raise ModelError(f"{file.name} of {model.repository} arrived damaged; run `callreview models fetch` again")
    unfinished.replace(target)


def download_named(repository: str, folder: Path) -> None:
    unfinished = folder.with_name(f"{folder.name}.part")
    advice = "If it is gated, accept its terms and set HF_TOKEN; without a network, use `callreview models import`"
    disable_progress_bars()
    try:
        snapshot_download(repository, local_dir=unfinished, ignore_patterns=_OTHER_FORMATS)
    except Exception as error:
        raise _failure(repository, error, advice) from error
    unfinished.rename(folder)


def _failure(repository: str, error: Exception, advice: str) -> ModelError:
    cause = str(error).partition("\n")[0]
    return ModelError(f"could not download {repository} ({type(error).__name__}: {cause}). {advice}")
