"""A Dask cluster of real processes on loopback."""

import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import distributed
import psutil


@contextmanager
def loopback_cluster(count, a_core_each=False):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        shared = [
            "--scheduler-file",
            str(card := Path(folder, "scheduler.json")),
            "--host",
            "127.0.0.1",
            "--no-dashboard",
        ]
        shared += ["--dashboard-address", "127.0.0.1:0"]

        def start(*words):
            process = psutil.Popen([sys.executable, "-m", "dask", *words, *shared], stderr=subprocess.DEVNULL)
            stack.callback(lambda: process.poll() is None and (process.kill(), process.wait()))
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", folder) for _ in range(count)]
        for worker, core in zip(workers, psutil.Process().cpu_affinity() if a_core_each else (), strict=False):
            worker.cpu_affinity([core])
        with distributed.Client(scheduler_file=card, timeout=60) as client:
            client.wait_for_workers(count, 120)
        yield json.loads(card.read_text())["address"], workers
