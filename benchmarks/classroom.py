"""A class on one server: `python -m benchmarks.classroom [visitors] [rounds]`. It fails on a crash or a leak.

Pupils bring their own computers, and here their browsers take the server's cores. So the lesson is held twice: with
everyone in Chromium, and with most light users replaying what Chromium sent, which loads only the server.
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic, sleep

import numpy as np
import psutil
from playwright.sync_api import Browser

from benchmarks.driver import chromium, cpu_seconds, serve, server_at, settle
from benchmarks.pupils import Analyst, Pupil, Recording, Uploader, replay

SECONDS_BETWEEN_ACTIONS = 10
TARGET = 5
SECONDS_TO_RECONNECT = 8
LESSON = ("Fit", "Fit", "Three coins", "Fit", "Starts", "Fit", "k-means and EM")


@dataclass
class Alone:
    """The same mix of pages, one visitor at a time: responses in the browser and from the server, in ms."""

    in_browser: list[float] = field(default_factory=list)
    from_server: list[float] = field(default_factory=list)
    recordings: dict[str, Recording] = field(default_factory=dict)


def visit_alone(browser: Browser, address: str, names: list[str], folder: Path) -> Alone:
    # An upload comes first, so that the server has loaded its code.
    first, alone = Uploader(browser, address, 0, folder), Alone()
    first.act()
    first.collect()
    first.visitor.leave()
    for name in dict.fromkeys(names):
        pupil, turns = Pupil(browser, address, 0, name), 2 * names.count(name)
        for _ in range(1 + turns):
            pupil.act()
            pupil.collect()
            settle(pupil.page)
        pupil.visitor.leave()
        alone.in_browser += pupil.times[1:]
        alone.recordings[name] = pupil.sent[:3]
        alone.from_server += replay(address, pupil.sent[:3], [monotonic() + 0.5 + turn / 4 for turn in range(turns)])
    return alone


def hold_lesson(pupils: list[Pupil], moments: np.ndarray, server: psutil.Process) -> int:
    """Each acts at their own `moments`, (pupils, rounds). Returns the server's peak memory."""
    peak, wait = 0, pupils[0].page.wait_for_timeout
    for due, index in sorted((due, index) for index, own in enumerate(moments) for due in own):
        wait(1000 * max(due - monotonic(), 0))
        pupils[index].act()
        peak = max(peak, server.memory_info().rss)
    for pupil in pupils:
        pupil.collect()
    return peak


def seconds_until_idle(server: psutil.Process) -> float:
    began = monotonic()
    while True:
        checked, used = monotonic(), cpu_seconds(server)
        sleep(0.3)
        if cpu_seconds(server) - used < 0.03:
            return checked - began


def faults_of(pupils: list[Pupil], log: Path) -> list[str]:
    faults = [fault for pupil in pupils for fault in pupil.visitor.faults]
    owners = [pupil for pupil in pupils if isinstance(pupil, Uploader)]
    faults += [f"{a.mark} was sent {b.mark}" for a in pupils for b in owners if a is not b and a.has_seen(b)]
    faults += [f"{owner.mark} was not sent their own data" for owner in owners if not owner.has_seen(owner)]
    return faults + ([log.read_text()] if "Traceback" in log.read_text() else [])


def _spread(times: list[float]) -> str:
    return f"median {np.median(times):.0f} ms, 95th percentile {np.percentile(times, 95):.0f} ms, of {len(times)}"


def _report(what: str, together: list[float], alone: list[float]) -> None:
    ratio = np.percentile(together, 95) / np.percentile(alone, 95)
    print(f"  {what}, alone: {_spread(alone)}\n    in the class: {_spread(together)}")
    print(f"    95th percentiles: {ratio:.1f}×  target within {TARGET}×: {'met' if ratio <= TARGET else 'NOT MET'}")


def teach(
    browser: Browser,
    address: str,
    folder: Path,
    names: list[str],
    shown: int,
    uploading: int,
    rounds: int,
    alone: Alone,
) -> list[str]:
    """A lesson in which the first `shown` light users have a browser. Prints its figures and returns its faults."""
    server = server_at(address)
    before = server.memory_info().rss
    light = [Pupil(browser, address, number, name) for number, name in enumerate(names[:shown])]
    uploaders = [Uploader(browser, address, shown + number, folder) for number in range(uploading)]
    analyst = Analyst(browser, address, shown + uploading, folder)
    analyst.begin()
    pupils = [*light, *uploaders, analyst]

    began, used, machine = monotonic() + 3, cpu_seconds(server), psutil.cpu_times()
    offsets = np.random.default_rng(0).random((len(names) + uploading + 1, 1))
    moments = began + SECONDS_BETWEEN_ACTIONS * (offsets + np.arange(rounds))
    with ThreadPoolExecutor(len(names)) as pool:
        replays = [
            pool.submit(replay, address, alone.recordings[name], own.tolist())
            for name, own in zip(names[shown:], moments[len(pupils) :], strict=True)
        ]
        peak = hold_lesson(pupils, moments[: len(pupils)], server)
        replayed = [time for session in replays for time in session.result()]
    seconds, used = monotonic() - began, cpu_seconds(server) - used
    others = sum(psutil.cpu_times()[:3]) - sum(machine[:3]) - used
    state, faults = "still running" if analyst.is_working() else "done", faults_of(pupils, folder / "log.txt")
    analyst.visitor.leave()
    stopping = seconds_until_idle(server)
    for pupil in pupils[:-1]:
        pupil.visitor.leave()
    sleep(SECONDS_TO_RECONNECT + 2)

    print(f"With {len(pupils)} in Chromium and {len(replays)} replayed")
    _report("A light user in Chromium", [time for pupil in light for time in pupil.times], alone.in_browser)
    if replayed:
        _report("The server's answer to a replayed one", replayed, alone.from_server)
    print(f"  From an upload to its segments: {_spread([time for pupil in uploaders for time in pupil.times])}")
    print(
        f"  {rounds} rounds took {seconds:.0f} s of the {rounds * SECONDS_BETWEEN_ACTIONS} s planned. "
        f"The server used {used / seconds:.1f} cores, and the browsers {others / seconds:.1f}"
    )
    print(f"  The long search was {state} when its tab closed, and the server was idle {stopping:.1f} s later")
    print(
        f"  The server's memory: {before / 2**20:.0f} MB before, {peak / 2**20:.0f} MB during, "
        f"{server.memory_info().rss / 2**20:.0f} MB after all have left (with {SECONDS_TO_RECONNECT} s to reconnect)",
        flush=True,
    )
    return faults


def main(visitors: int = 30, rounds: int = 6) -> None:
    uploading = max(visitors // 6, 1)
    names = [LESSON[index % len(LESSON)] for index in range(visitors - uploading - 1)]
    print(
        f"A class of {visitors} on {psutil.cpu_count()} cores: {len(names)} change a control and {uploading} find the "
        f"segments of 1,000 × 4, each every {SECONDS_BETWEEN_ACTIONS} s, while one does so on 100,000 × 10.\n"
        "In Chromium, a response runs from the key, click or file to the frame that shows the answer.",
        flush=True,
    )
    settings, faults = [f"--server.disconnectedSessionTTL={SECONDS_TO_RECONNECT}"], []
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        with serve(folder / "log.txt", settings=settings) as address:
            alone = visit_alone(browser, address, names, folder)
            for shown in sorted({min(len(LESSON), len(names)), len(names)}):
                faults += teach(browser, address, folder, names, shown, uploading, rounds, alone)
    if faults:
        sys.exit("\n".join(faults))
    print("Nothing crashed, and no one in Chromium was sent another's data or results")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
