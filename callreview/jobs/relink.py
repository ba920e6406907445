"""Telling the library where a call's recording is now."""

from callreview.audio.decode import decode
from callreview.core.errors import CallReviewError
from callreview.core.source import Source
from callreview.library.entry import Entry
from callreview.library.files import SAME_LENGTH
from callreview.library.library import Library


def relink(library: Library, entry: Entry, source: Source) -> Entry:
    """The same file, or the same call in another format. Findings must never be shown against other audio."""
    identity = source.identity()
    if identity != entry.call_id:
        if library.search(f"id:{identity}").count():
            raise CallReviewError("That recording is another call's.")
        if abs(decode(source).duration - (entry.duration or 0)) > SAME_LENGTH:
            raise CallReviewError("That is another recording: its length differs.")
    library.add([source])
    library.files.tie(source, entry.line)
    return library.files.entry(source)
