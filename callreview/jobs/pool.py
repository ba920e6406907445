"""A worker for the length of a scan, on this machine or on a cluster."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from callreview.jobs.runner import local_runners
from callreview.jobs.worker import Worker
from callreview.library.library import Library


@contextmanager
def scan_worker(library: Library, scheduler: str | None) -> Iterator[Worker]:
    if not scheduler:
        with closing(Worker(library, local_runners(library))) as worker:
            yield worker
        return
    from callreview.jobs.cluster import cluster_runners

    with cluster_runners(library, scheduler) as runners, closing(Worker(library, runners)) as worker:
        yield worker
