"""Mounting our JavaScript modules, which are served with plotly.js from the app's own address."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import plotly
from streamlit.components.v1 import declare_component
from streamlit.components.v2 import component

from em_explorer.pictures.palette import COLOURS, NEUTRAL

MODULES = Path(__file__).parents[1] / "browser"

# Only the browser knows the app's address, since a proxy may strip a path from it. Streamlit's own scripts, too, are
# found beside the address that the tab opened, which the address bar may since have left.
_LOADER = """
export default function (component) {
  const opened = performance.getEntriesByType("navigation")[0].name;
  const address = new URL(`component/${component.data.modules}/mount.js`, opened);
  ((window.emMounts ??= {})[address] ??= import(address)).then((module) => module.mount(component));
}
"""


def mount(module: str, data: Any, *, key: str, height: int | str, **on_change: Callable[[], None]) -> Any:
    """Draw `browser/<module>` with `data`, and return its state.

    The module's default export is called on every change of `data` with
    `{root, data, Plotly, setStateValue, setTriggerValue}`. `root` is the same element each time, so state can be
    kept on it. For each value `x` that the module sends back, pass `on_x_change`. `height` is in pixels, or a CSS
    length.
    """
    render, addresses = _registered()
    envelope = {**addresses, "module": module, "colours": COLOURS, "neutral": NEUTRAL, "height": height, "data": data}
    return render(key=key, data=envelope, height=height if isinstance(height, int) else "content", **on_change)


def run_script(name: str, data: Any, *, key: str, **on_change: Callable[[], None]) -> None:
    """Call the default export of `browser/<name>`, which draws nothing, imports nothing and waits for nothing."""
    _script(name)(key=key, data=data, **on_change)


@cache
def _script(name: str) -> Any:
    return component(f"em_{Path(name).stem}", js=(MODULES / name).read_text(encoding="utf-8"), isolate_styles=False)


@cache
def _registered() -> tuple[Any, dict[str, str]]:
    # Browsers may cache these files for good, so the addresses change with the content.
    sources = b"".join(path.read_bytes() for path in sorted(MODULES.rglob("*.*")))
    modules = _serve(f"modules-{hashlib.sha256(sources).hexdigest()[:12]}", MODULES)
    library = _serve(f"plotly-{plotly.__version__}", Path(plotly.__file__).parent / "package_data")
    render = component("em_explorer", js=_LOADER, isolate_styles=False)
    return render, {"modules": modules, "plotly": f"../{library}/plotly.min.js"}


def _serve(name: str, folder: Path) -> str:
    """Serve the folder under `component/`, and return its name there."""
    return declare_component(name, path=folder).name
