"""A report as one HTML file that loads nothing and runs nothing."""

from pathlib import Path

from jinja2 import Environment

from callreview.export.report import report
from callreview.export.selection import Selection
from callreview.export.text import printable
from callreview.settings import RESOURCES


def write(selection: Selection, path: Path) -> None:
    environment = Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, finalize=lambda value: printable(str(value))
    )
    template = environment.from_string((RESOURCES / "report.html").read_text(encoding="utf-8"))
    blocks = [(type(block).__name__, block) for block in report(selection)]
    path.write_text(template.render(blocks=blocks), encoding="utf-8")
