"""The `em-explorer` command. Its options go to `streamlit run`, which reads the settings beside app.py."""

import sys
from pathlib import Path

from streamlit.web import cli

PACKAGE = Path(__file__).parents[1]
# A wheel carries app.py and its pages inside the package. A checkout has them beside it.
APP = PACKAGE / "app.py" if (PACKAGE / "app.py").exists() else PACKAGE.parent / "app.py"


def main() -> None:
    cli.main(["run", str(APP), *sys.argv[1:]], prog_name="streamlit")
