"""Panels and their layout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from em_explorer.pictures.packing import pack


@dataclass(frozen=True)
class Panel:
    """What `browser/panels/<kind>.js` draws, up to iteration `last`. `on_event` hears what that module sends."""

    kind: str
    packed: str
    last: int
    title: str = ""
    on_event: Callable[[Any], None] | None = None

    @classmethod
    def of(
        cls, kind: str, data: Any, *, last: int, title: str = "", on_event: Callable[[Any], None] | None = None
    ) -> "Panel":
        return cls(kind, pack(data), int(last), title, on_event)


@dataclass(frozen=True)
class Group:
    direction: str
    parts: tuple["Panel | Group", ...]
    sizes: tuple[float, ...]


Layout = Panel | Group


def beside(*parts: Layout, sizes: Sequence[float] = ()) -> Group:
    """Parts from left to right, with widths in proportion to `sizes`."""
    return Group("beside", parts, tuple(sizes) or (1,) * len(parts))


def above(*parts: Layout, sizes: Sequence[float] = ()) -> Group:
    """Parts from top to bottom, with heights in proportion to `sizes`."""
    return Group("above", parts, tuple(sizes) or (1,) * len(parts))


def arranged(layout: Layout, panels: list[Panel]) -> Any:
    """The layout with each panel replaced by its place in `panels`, to which it is added."""
    if isinstance(layout, Panel):
        panels.append(layout)
        return len(panels) - 1
    parts = [arranged(part, panels) for part in layout.parts]
    return {"direction": layout.direction, "sizes": layout.sizes, "parts": parts}
