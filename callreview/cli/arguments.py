"""The command line's grammar."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from callreview import __version__
from callreview.core.conversation import AgentChoice
from callreview.weights.trained import TRAINED


def parse(words: Sequence[str]) -> argparse.Namespace:
    """Anything that does not start with a command is for the window."""
    parser = argparse.ArgumentParser(
        prog="callreview",
        description="Audit call-centre recordings, offline.",
        usage="callreview [PATH ...] | COMMAND ...",
        epilog="Without a command, the window opens on the given files and folders.",
    )
    parser.add_argument("--version", action="version", version=f"callreview {__version__}")
    commands = parser.add_subparsers(dest="command", title="commands", prog="callreview", metavar="")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.add_argument(
            "--library", type=Path, metavar="DIR", help="the library's folder, with its settings and models"
        )
        return added

    command("window", "open the window").add_argument("paths", nargs="*", type=Path, metavar="PATH")
    command("demo", "open a synthetic call in the window; without a display, print its review")

    analyze = command("analyze", "print the review of recordings, folders or chats; stores nothing")
    analyze.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    analyze.add_argument("--json", action="store_true", help="one JSON object a line")
    analyze.add_argument(
        "--agent", choices=get_args(AgentChoice), help="who the agent is, by channel or by who speaks first"
    )

    models = command("models", "fetch, list or move the large models")
    models.add_argument("action", choices=("fetch", "list", "export", "import", "rollback"))
    models.add_argument(
        "target", nargs="?", metavar="DIR|MODEL", help="a folder to export to or import from, or a model to roll back"
    )

    table = command("import", "read a call log or the roster into the library, from CSV or Excel")
    table.add_argument("table", choices=("log", "roster"))
    table.add_argument("path", type=Path, metavar="FILE")
    table.add_argument("--dates", choices=("day-first", "month-first"), help="where the file does not show which")

    train = command("train", "train a model, which the library then uses; without FILE, from reviewers' verdicts")
    evaluate = command("evaluate", "measure the model in use")
    for learning in (train, evaluate):
        learning.add_argument("model", choices=TRAINED, metavar="MODEL", help=", ".join(TRAINED))
        learning.add_argument("paths", nargs="*" if learning is train else "+", type=Path, metavar="FILE")
        learning.add_argument(
            "--variant", choices=("default", "classic"), default="default", help="classic: the baseline for tone"
        )
    evaluate.add_argument("--json", action="store_true", help="one JSON object")

    if not words or words[0] not in {*commands.choices, "-h", "--help", "--version"}:
        # A mistyped command must not open a window on a file that is not there.
        if words and words[0].isalpha() and not Path(words[0]).exists():
            parser.error(f"{words[0]} is neither a command nor a file")
        words = ["window", *words]
    arguments = parser.parse_args(words)
    if arguments.command == "models":
        if (arguments.target is None) != (arguments.action in ("fetch", "list")):
            models.error("export and import take a folder and rollback a model; fetch and list take nothing")
        if arguments.action == "rollback" and arguments.target not in TRAINED:
            models.error(f"the models are {', '.join(TRAINED)}")
    if arguments.command in ("train", "evaluate"):
        if arguments.variant == "classic" and (arguments.model != "tone" or not arguments.paths):
            parser.error("the classic variant is a tone model, and needs FILE")
        if not arguments.paths and arguments.model not in ("tone", "conduct", "greeting"):
            train.error("only tone, conduct and greeting learn from verdicts; the others need FILE")
    if arguments.library and arguments.command in ("analyze", "evaluate") and not arguments.library.is_dir():
        parser.error(f"there is no library at {arguments.library}")
    return arguments
