"""`callreview train` and `callreview evaluate`"""

import json
from argparse import Namespace
from importlib import import_module

from callreview.cli.engines import ready_engines
from callreview.cli.progress import ProgressLine
from callreview.core.errors import CallReviewError
from callreview.training.task import Report, Task


def train(arguments: Namespace) -> int:
    with ProgressLine() as progress:
        task = _task(arguments, progress)
        with task.engines.trained.new_version(arguments.model) as folder:
            import_module(f"callreview.training.{arguments.model}").train(task, folder)
    print(f"The library now uses {task.engines.trained.folder(arguments.model)}. Delete that folder to go back.")
    return 0


def evaluate(arguments: Namespace) -> int:
    module = "tone_evaluation" if arguments.model == "tone" else arguments.model
    with ProgressLine() as progress:
        report: Report = import_module(f"callreview.training.{module}").evaluate(_task(arguments, progress))
    if not report:
        raise CallReviewError("the given paths hold nothing to measure on")
    if arguments.json:
        print(json.dumps({"model": arguments.model, "variant": arguments.variant, "results": report}))
        return 0
    for subject, figures in report.items():
        print(subject)
        for name, value in figures.items():
            print(f"  {name.replace('_', ' '):<32}{f'{value:.3f}' if isinstance(value, float) else value}")
    return 0


def _task(arguments: Namespace, progress: ProgressLine) -> Task:
    for path in arguments.paths:
        if not path.exists():
            raise CallReviewError(f"{path} does not exist")
    return Task(arguments.paths, ready_engines(arguments.library), progress)
