"""The inside of a Dask worker. Audio stays in memory, and never comes with its file's name."""

import tempfile
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from callreview import __version__
from callreview.audio.decode import Contents, decode_contents
from callreview.core.analysis import Result
from callreview.core.source import content_identity
from callreview.jobs.failure import failure
from callreview.settings import Settings

if TYPE_CHECKING:
    from callreview.engines.loaded import Engines

_loaded: dict[str, tuple["Engines", tempfile.TemporaryDirectory]] = {}
_loading = Lock()


class Team(NamedTuple):
    settings: Settings
    people: tuple[str, ...]  # whose names the recogniser favours
    models: dict[str, bytes]  # by path in the library

    def fingerprint(self) -> str:
        return content_identity(msgspec.msgpack.encode(self))


def version() -> str:
    return __version__


def observe_contents(team: Team, fingerprint: str, contents: Contents) -> Result:
    # Imported here: the scanning machine imports this module only to name this function.
    from callreview.analysis.pipeline import observe_recording

    engines = _engines(team, fingerprint)
    try:
        return Result(Path(), observed=observe_recording(decode_contents(contents), engines))
    except Exception as error:
        return failure(Path(), error)


def _engines(team: Team, fingerprint: str) -> "Engines":
    """Loaded once, and again only for another team or other settings."""
    from callreview.engines.loaded import Engines

    with _loading:
        if fingerprint not in _loaded:
            _loaded.clear()
            folder = tempfile.TemporaryDirectory(prefix="callreview-")
            for name, content in team.models.items():
                (path := Path(folder.name, name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            words = msgspec.structs.replace(
                team.settings.words, vocabulary=(*team.settings.words.vocabulary, *team.people)
            )
            engines = Engines(msgspec.structs.replace(team.settings, words=words), Path(folder.name))
            engines.set_up(lambda *_: None)
            engines.load()
            _loaded[fingerprint] = engines, folder
        return _loaded[fingerprint][0]
