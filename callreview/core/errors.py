"""Failures that are told to the user in one line, without a traceback."""


class CallReviewError(Exception):
    """The message is written for the user and holds no call content."""


class UnreadableError(CallReviewError):
    """An input that cannot be read."""


class ModelError(CallReviewError):
    """A model that is missing, damaged or cannot be fetched."""


class CancelledError(Exception):
    """Raised by a progress callback to stop the work that called it."""
