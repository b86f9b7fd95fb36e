"""The copy of the workspace in the visitor's own browser, which lasts as long as the tab. The server stores none.

Each part of the project is zipped by itself, so that a file crosses the network once. browser/copy.js is the other end.
"""

from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st

from em_explorer.server.component import run_script
from em_explorer.workspace.project import DESCRIPTION, Parts, unzipped, zipped
from em_explorer.workspace.whole import as_project

MOST_CHARACTERS = 4_500_000  # of the five million or so that browsers give a tab
LARGEST_FILE_TRIED = 2**24


@dataclass
class BrowserCopy:
    """`found` is what the browser held when the session began. Nothing is written over it until `is_open`."""

    found: dict[str, str] | None = None
    is_return: bool = False
    is_open: bool = False
    _packed: dict[str, str | None] = field(default_factory=dict)
    _delivered: set[str] = field(default_factory=set)
    _sent: set[str] = field(default_factory=set)
    _messages: list[Any] = field(default_factory=list)
    _place: Any = None

    def begin_page(self) -> None:
        self._place, self._messages = st.container(key="browser-copy-place").empty(), []
        self._delivered, self._sent = self._delivered | self._sent, set()
        if self.found is None:
            self._send({"question": uuid4().hex})  # anew each time, since another rerun can overtake the reply

    def found_parts(self, limit: int) -> Parts:
        packed = (self.found or {}).values()
        return {name: part for text in packed for name, part in unzipped(b64decode(text), limit).items()}

    def open(self) -> None:
        self._packed, self._delivered = dict(self.found or {}), set(self.found or ())
        self.found, self.is_open = {}, True

    def holds(self, sha256: str) -> bool:
        return sha256 in self._fitting(as_project().files())

    def update(self) -> None:
        if not self.is_open:
            return
        project = as_project()
        files = self._fitting(project.files())
        self._delivered &= files.keys()
        new = {name: text for name, text in files.items() if name not in self._delivered}
        self._send(
            {"names": [DESCRIPTION, *files], "parts": {DESCRIPTION: _pack(DESCRIPTION, project.description()), **new}}
        )
        self._sent = set(new)

    def _fitting(self, files: Parts) -> dict[str, str]:
        """The files that there is room for, packed. The most recently used come first."""
        known, room, fitting = self._packed, MOST_CHARACTERS, {}
        self._packed = {name: known[name] if name in known else _pack(name, part) for name, part in files.items()}
        for name, text in reversed(self._packed.items()):
            if text and len(text) <= room:
                fitting[name], room = text, room - len(text)
        return fitting

    def _send(self, message: Any) -> None:
        if self._messages[-1:] != [message]:
            key = f"browser-copy-{len(self._messages)}"
            self._messages.append(message)
            with self._place:
                run_script("copy.js", message, key=key, on_reply_change=lambda: self._hear(st.session_state[key].reply))

    def _hear(self, reply: dict[str, Any] | None) -> None:
        reply = reply or {}
        if self.found is None and "parts" in reply:
            self.found, self.is_return = reply["parts"], reply["isReturn"]
        self._packed |= dict.fromkeys(reply.get("refused", ()))
        for known in (self._delivered, self._sent):
            known -= set(reply.get("lacking", ()))


def browser_copy() -> BrowserCopy:
    return st.session_state.setdefault("browser-copy", BrowserCopy())


def _pack(name: str, part: bytes) -> str | None:
    return b64encode(zipped({name: part})).decode() if len(part) <= LARGEST_FILE_TRIED else None
