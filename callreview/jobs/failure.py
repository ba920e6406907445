"""What an error means for a batch."""

import traceback
from pathlib import Path

from callreview.core.analysis import Result
from callreview.core.errors import CallReviewError, CancelledError, UnreadableError


def failure(path: Path, error: Exception) -> Result:
    """One call's fault must not stop a batch. What is no fault of the call's is raised again."""
    if isinstance(error, UnreadableError):
        return Result(path, error=str(error))
    if isinstance(error, CallReviewError | CancelledError | BrokenPipeError):
        raise error
    # The error's message is left out: it may quote the call.
    place = traceback.extract_tb(error.__traceback__)[-1]
    return Result(
        path, error=f"internal error: {type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
    )
