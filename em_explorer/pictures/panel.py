"""Panels and their layout."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count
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


def panels_of(layout: Layout) -> list[Panel]:
    return [layout] if isinstance(layout, Panel) else [panel for part in layout.parts for panel in panels_of(part)]


def staged(key: str, layout: Layout) -> dict[str, Any]:
    """What browser/player/stage.js lays out."""
    places = count()

    def arranged(part: Layout) -> Any:
        if isinstance(part, Panel):
            return next(places)
        return {"direction": part.direction, "sizes": part.sizes, "parts": list(map(arranged, part.parts))}

    panels = [{"kind": panel.kind, "title": panel.title, "packed": panel.packed} for panel in panels_of(layout)]
    return {"key": key, "layout": arranged(layout), "panels": panels}


def timeline(layout: Layout, run: str, autoplay: bool = True, begin_at: int = 0, split: bool = False) -> dict[str, Any]:
    """What browser/player/clock.js plays."""
    last = max(panel.last for panel in panels_of(layout))
    return {"run": run, "last": last, "autoplay": autoplay, "beginAt": begin_at, "split": split}
