"""One HTML file that needs no server or network."""

import html
import os
from dataclasses import dataclass

from em_core.writing import write_file


@dataclass(frozen=True, repr=False)
class Document:
    """A notebook shows it in a frame of this `height`, which keeps its styles and scripts from the notebook's."""

    html: str
    height: int = 720

    def save(self, path: str | os.PathLike[str]) -> None:
        write_file(path, self.html.encode())

    def _repr_html_(self) -> str:
        look = f"width: 100%; height: {self.height}px; border: 0"
        return f'<iframe srcdoc="{html.escape(self.html)}" style="{look}"></iframe>'

    def __repr__(self) -> str:
        return f"<HTML file of {len(self.html) / 1e6:.1f} MB. Write it with .save(path).>"
