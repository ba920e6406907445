"""How long work reports on itself."""

from collections.abc import Callable

# Called with what is being done and how much of it is (0 to 1). It may raise CancelledError.
Progress = Callable[[str, float], None]


def quiet(stage: str, done: float) -> None:
    """Progress that nobody watches."""
