"""The visitors of a class: in Chromium, or replaying what one in Chromium sent."""

import tempfile
from itertools import cycle
from pathlib import Path
from time import monotonic, sleep

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, WebSocket
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from benchmarks.driver import Visitor, settle
from benchmarks.measure import groups
from benchmarks.responses import STOPS, milliseconds_to_answer, start_timing

Recording = list[list[bytes]]
"""What a browser sent to open a page, and then at each turn."""


class Pupil:
    """A light user, who changes a control. Everything that the server sends them is searched for others' marks."""

    def __init__(self, browser: Browser, address: str, number: int, page_name: str = "Fit") -> None:
        self.mark, self.stop = f"pupil{number:03}mark", STOPS[page_name]
        self.times: list[float] = []
        self.received: list[bytes] = []
        self.sent: Recording = [[]]
        self.turns = 0
        self.is_waiting = False
        self.visitor = Visitor(browser, address, reduced_motion="reduce")
        self.visitor.page.on("websocket", self._listen)
        self.page = self.visitor.open(self.stop.path)
        self.page.wait_for_selector(self.stop.drawn)

    def _listen(self, socket: WebSocket) -> None:
        socket.on(
            "framereceived", lambda frame: self.received.append(frame.encode() if isinstance(frame, str) else frame)
        )
        socket.on("framesent", self._record)

    def _record(self, frame: bytes | str) -> None:
        if isinstance(frame, bytes) and BackMsg.FromString(frame).HasField("rerun_script"):
            self.sent[-1].append(frame)

    def act(self) -> None:
        """Returns without waiting for the answer, so that a slow one does not hold up the rest of the class."""
        self.collect()
        self.sent.append([])
        start_timing(self.page, self.stop.plays)
        self.change()
        self.turns, self.is_waiting = self.turns + 1, True

    def change(self) -> None:
        self.stop.change(self.page, self.turns)

    def collect(self) -> None:
        if self.is_waiting:
            self.times.append(milliseconds_to_answer(self.page))
        self.is_waiting = False

    def has_seen(self, other: "Pupil") -> bool:
        return any(other.mark.encode() in frame for frame in self.received)


class Uploader(Pupil):
    """Finds a new table's segments at every turn. All have the same name and numbers, under their owner's mark."""

    def __init__(self, browser: Browser, address: str, number: int, folder: Path) -> None:
        super().__init__(browser, address, number, "Segments")
        self.folder = folder
        self.page.get_by_role("button", name="Upload, columns").click()
        settle(self.page)

    def give(self, rows: np.ndarray) -> None:
        # Chromium ignores a path that the box already holds.
        path = Path(tempfile.mkdtemp(dir=self.folder)) / "table.csv"
        pd.DataFrame(rows.round(5)).add_prefix(self.mark).to_csv(path, index=False)
        self.page.locator("input[type=file]").set_input_files(path)

    def change(self) -> None:
        self.give(groups(1_000, 4, 3, apart=6, seed=self.turns))


class Analyst(Uploader):
    """Gives another large table at each turn, once the last one's segments are found."""

    def begin(self) -> None:
        self.act()
        settle(self.page)

    def act(self) -> None:
        if not self.is_working():
            self.turns += 1
            self.give(groups(100_000, 10, 8, seed=self.turns))

    def is_working(self) -> bool:
        return self.page.get_by_role("button", name="Cancel").count() > 0


def replay(address: str, recording: Recording, moments: list[float]) -> list[float]:
    """A session with no browser, which acts at these `monotonic` moments. Gives the server's times to answer, in ms."""
    times = []
    with connect(f"{address.replace('http', 'ws')}/_stcore/stream", max_size=None, proxy=None) as socket:
        _ask(socket, recording[0])
        for moment, messages in zip(moments, cycle(recording[1:]), strict=False):
            sleep(max(moment - monotonic(), 0))
            began = monotonic()
            _ask(socket, messages)
            times.append(1000 * (monotonic() - began))
    return times


def _ask(socket: ClientConnection, messages: list[bytes]) -> None:
    for message in messages:
        socket.send(message)
        while not (answer := ForwardMsg.FromString(bytes(socket.recv(decode=False)))).HasField("script_finished"):
            if answer.delta.new_element.HasField("exception"):
                raise RuntimeError(answer.delta.new_element.exception.message)
