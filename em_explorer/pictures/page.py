"""The player as one HTML file, with its modules, its styles and plotly.js inside."""

import gzip
import json
import posixpath
import re
from base64 import b64encode
from functools import cache
from pathlib import Path
from string import Template

from plotly.offline import get_plotlyjs

from em_explorer.pictures.document import Document
from em_explorer.pictures.palette import COLOURS, NEUTRAL
from em_explorer.pictures.panel import Layout, staged, timeline

BROWSER = Path(__file__).parents[1] / "browser"
HEIGHT_IN_A_NOTEBOOK = 580
_RELATIVE_PATH = re.compile(r"""(?<=["`])(?:\.\.?/)+""")


def player_page(layout: Layout, key: str = "run", split: bool = False) -> Document:
    """`split` opens with E and M apart."""
    envelope = {
        "module": "player/stage.js",
        "colours": COLOURS,
        "neutral": NEUTRAL,
        "height": "max(100vh - 48px, 440px)",
        "data": staged(key, layout) | {"clock": key, "timeline": timeline(layout, key, split=split)},
        "plotly": packed_plotly(),
    }
    page = Template((BROWSER / "page.html").read_text(encoding="utf-8"))
    # Without a "<", no text can end the script element.
    html = page.substitute(modules=_import_map(), envelope=json.dumps(envelope).replace("<", r"\u003c"))
    return Document(html, HEIGHT_IN_A_NOTEBOOK)


@cache
def _import_map() -> str:
    """A module at a data: address has no folder, so each relative path in it becomes a name in the map."""
    imports = {}
    for path in sorted([*BROWSER.rglob("*.js"), *BROWSER.glob("player/*.css")]):
        name = f"em/{path.relative_to(BROWSER).as_posix()}"
        source = _with_names(path.read_text(encoding="utf-8"), posixpath.dirname(name))
        imports[name] = _address("text/css" if path.suffix == ".css" else "text/javascript", source.encode())
    return json.dumps({"imports": imports})


def _with_names(source: str, folder: str) -> str:
    return _RELATIVE_PATH.sub(lambda steps: posixpath.normpath(f"{folder}/{steps[0]}") + "/", source)


@cache
def packed_plotly() -> str:
    return _address("application/gzip", gzip.compress(get_plotlyjs().encode(), 6, mtime=0))


def _address(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{b64encode(content).decode()}"
