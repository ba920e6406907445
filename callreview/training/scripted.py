"""Recordings that come with a `.json` of the same name saying what is expected of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec

from callreview.audio.decode import decode_file
from callreview.audio.recording import Recording
from callreview.core.errors import CallReviewError
from callreview.core.walk import find_sources


class Expect(msgspec.Struct):
    agent_channel: str = "left"
    greeting: str | None = None  # "yes" or "no"
    suspicious: str | None = None
    introduction: str | None = None  # the words of the greeting
    customer_abusive: bool = False


class _Reference(msgspec.Struct):
    expect: Expect | None = None


class Scripted(NamedTuple):
    path: Path
    expect: Expect

    def recording(self) -> Recording:
        return decode_file(self.path)


def find_scripted(paths: Iterable[Path]) -> list[Scripted]:
    found = []
    for source in find_sources(paths):
        if (reference := source.path.with_suffix(".json")).is_file():
            try:
                expect = msgspec.json.decode(reference.read_bytes(), type=_Reference).expect
            except msgspec.MsgspecError as error:
                raise CallReviewError(f"{reference}: {error}") from error
            found += [Scripted(source.path, expect)] if expect else []
    return found
