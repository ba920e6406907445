"""What every trainer and evaluator is handed, and what an evaluator hands back."""

from dataclasses import dataclass
from pathlib import Path

from callreview.core.progress import Progress
from callreview.engines.loaded import Engines

Figures = dict[str, float | int | None]
Report = dict[str, Figures]  # by what was measured on


@dataclass(frozen=True, slots=True)
class Task:
    paths: list[Path]
    engines: Engines
    progress: Progress
    variant: str = "default"
