"""The `em-explorer` command. Its options go to `streamlit run`, which reads the settings beside app.py."""

import os
import sys
from itertools import pairwise
from pathlib import Path

from em_core.data import mapped_file
from em_core.errors import InputError
from em_core.limits import MAX_FILE_BYTES
from em_explorer.server.internals import streamlit_run
from em_explorer.server.segment_command import segment

PACKAGE = Path(__file__).parents[1]
# A wheel carries app.py and its pages inside the package. A checkout has them beside it.
APP = PACKAGE / "app.py" if (PACKAGE / "app.py").exists() else PACKAGE.parent / "app.py"
OPENING_FILE = "EM_OPENING_FILE"
USAGE = """\
em-explorer [FILE] [OPTIONS]        Open the app, on a file if one is given.
em-explorer segment FILE [OPTIONS]  Write a table's segments and a report, with no browser.

The app's options are those of `streamlit run --help`, such as --server.port 8600.
For the others, see `em-explorer segment --help`."""


def main() -> None:
    try:
        match sys.argv[1:]:
            case ["segment", *arguments]:
                segment(arguments)
            case ["--help" | "-h"]:
                print(USAGE)
            case arguments:
                _open_app(arguments)
    except InputError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _open_app(arguments: list[str]) -> None:
    options, files = list[str](), list[str]()
    for before, argument in pairwise(["", *arguments]):
        is_a_value = before.startswith("--") and "=" not in before
        (options if is_a_value or argument.startswith("-") else files).append(argument)
    if len(files) > 1:
        raise InputError(f"Give one file at most.\n\n{USAGE}")
    for file in files:
        mapped_file(file)  # so that one that cannot be opened is named here, and not in the browser
        os.environ[OPENING_FILE] = os.path.abspath(file)
    # Or the server would take in a file of any size before the reader refused it.
    os.environ.setdefault("STREAMLIT_SERVER_MAX_UPLOAD_SIZE", str(MAX_FILE_BYTES // 2**20))
    streamlit_run(APP, options)
