"""The same analysis on a Dask cluster. Workers get the audio and the team's models, and return masked results."""

import time
import uuid
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from threading import Event

from callreview import __version__
from callreview.audio.decode import read_contents
from callreview.core.errors import CallReviewError, CancelledError, UnreadableError
from callreview.core.source import Source
from callreview.jobs import remote
from callreview.jobs.runner import HUNG_AFTER, LocalRunner, Message, Runner
from callreview.library.library import Library
from callreview.weights.trained import TrainedModels

try:
    import distributed
except ImportError as error:
    raise CallReviewError("a cluster needs Dask: install callreview[cluster]") from error

_CONNECTS_WITHIN = 15.0
_LOOKS_EVERY = 0.25
_SLOWEST_PACE = 2000  # bytes a second: GSM in real time
_QUEUED_FOR_EACH = 2  # so that a worker's next call arrives while it is busy


@contextmanager
def cluster_runners(library: Library, address: str) -> Iterator[list[Runner]]:
    try:
        client = distributed.Client(address, timeout=_CONNECTS_WITHIN, set_as_default=False)
    except Exception as error:  # from a wrong address to a wrong certificate
        raise CallReviewError(f"the scheduler at {address} cannot be reached: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, _CONNECTS_WITHIN)
            versions = set(client.run(remote.version).values())
        except Exception as error:
            raise CallReviewError(f"the cluster has no worker with callreview installed: {error}") from error
        if versions != {__version__}:
            raise CallReviewError(f"the workers run callreview {', '.join(versions)}, and this is {__version__}")
        team = remote.Team(library.settings, library.directory.roster.people, TrainedModels(library.folder).files())
        # As a task's result, it goes to each worker once, and is made again if that worker dies.
        shared = client.submit(remote.Team._make, tuple(team), key=f"team-{team.fingerprint()}")
        count = _QUEUED_FOR_EACH * sum(client.nthreads().values())
        yield [_ClusterRunner(library, client, shared, team.fingerprint()) for _ in range(count)]


class _ClusterRunner(Runner):
    def __init__(
        self, library: Library, client: distributed.Client, team: distributed.Future, fingerprint: str
    ) -> None:
        self._library, self._client, self._team, self._fingerprint = library, client, team, fingerprint
        self._cancelled = Event()
        self._here = LocalRunner(library)

    def run(self, source: Source, identity: str, watched: bool) -> Generator[Message, None, None]:
        if source.is_chat or source.is_vcon:  # these hold unmasked text, and names
            yield from self._here.run(source, identity, watched)
            return
        contents = read_contents(source)
        deadline = time.monotonic() + HUNG_AFTER + sum(len(content) for _, content in contents) / _SLOWEST_PACE
        key = f"call-{uuid.uuid4().hex}"
        future = None
        try:
            future = self._client.submit(remote.observe_contents, self._team, self._fingerprint, contents, key=key)
            while not future.done():
                if self._cancelled.is_set():
                    raise CancelledError
                if time.monotonic() > deadline:
                    raise UnreadableError("the cluster gave no answer")
                with suppress(TimeoutError):
                    future.exception(_LOOKS_EVERY)
            result = future.result()
        except distributed.KilledWorker as error:
            raise UnreadableError("several workers died on this call") from error
        except (CallReviewError, CancelledError):
            raise
        except Exception as error:  # Dask has many for a scheduler that has gone
            raise CallReviewError(f"the cluster failed: {type(error).__name__}") from error
        finally:
            if future:
                future.release()
        observed = result.observed and replace(result.observed, metadata=self._library.directory.beside(source))
        yield replace(result, path=source.path, identity=identity if observed else None, observed=observed)

    def cancel(self, cancelled: bool = True) -> None:
        (self._cancelled.set if cancelled else self._cancelled.clear)()
        self._here.cancel(cancelled)

    def rest(self) -> None:
        self._here.rest()

    def close(self) -> None:
        self._cancelled.set()
        self._here.close()
