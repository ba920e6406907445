"""`callreview import`"""

from argparse import Namespace

from callreview.core.errors import UnreadableError
from callreview.core.files import make_private
from callreview.origin.directory import Directory
from callreview.settings import load_settings


def import_table(arguments: Namespace) -> int:
    make_private(arguments.library)
    directory = Directory(arguments.library, load_settings(arguments.library).numbers)
    try:
        print(directory.import_table(arguments.table, arguments.path, arguments.dates))
    except UnreadableError as error:
        hint = " with --dates" if "say which" in str(error) else ""
        raise UnreadableError(f"{arguments.path}: {error}{hint}") from error
    return 0
