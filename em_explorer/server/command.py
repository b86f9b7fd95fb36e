"""The `em-explorer` command. Its options go to `streamlit run`, which reads the settings beside app.py."""

import os
import sys
from pathlib import Path

from em_core.limits import MAX_FILE_BYTES
from em_explorer.server.internals import streamlit_run

PACKAGE = Path(__file__).parents[1]
# A wheel carries app.py and its pages inside the package. A checkout has them beside it.
APP = PACKAGE / "app.py" if (PACKAGE / "app.py").exists() else PACKAGE.parent / "app.py"


def main() -> None:
    # Or the server would take in a file of any size before the reader refused it.
    os.environ.setdefault("STREAMLIT_SERVER_MAX_UPLOAD_SIZE", str(MAX_FILE_BYTES // 2**20))
    streamlit_run(APP, sys.argv[1:])
