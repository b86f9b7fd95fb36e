"""Packing a panel's data for the browser, where browser/player/track.js unpacks it."""

import json
from base64 import b64encode
from collections.abc import Callable
from typing import Any

import numpy as np

from em_core.progress import Progress, silent

TRACK_BYTES = 2_000_000
MOST_SAMPLED_FRAMES = 120
FEWEST_FRAMES = 8


def pack(data: Any) -> str:
    return json.dumps(data, default=_plain, allow_nan=False, separators=(",", ":"))


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    array = np.ascontiguousarray(value, np.uint8 if value.dtype in (np.uint8, bool) else "<f8")
    return {"$array": array.dtype.name, "shape": array.shape, "bytes": b64encode(array.tobytes()).decode()}


def kept_iterations(last: int, most: int) -> np.ndarray:
    """At most `most` of the iterations 0 … last: each early one, where most happens, then ever fewer."""
    most = max(most, FEWEST_FRAMES)
    if last < most:
        return np.arange(last + 1)
    early = most // 3
    return np.unique(np.concatenate([np.arange(early), np.geomspace(early, last, most - early).round().astype(int)]))


def track(values: np.ndarray) -> dict[str, Any]:
    """What changes with the iteration, which is the first axis of `values`."""
    iterations = kept_iterations(len(values) - 1, TRACK_BYTES // (8 * max(values[0].size, 1)))
    return _track(iterations, values[iterations])


def sampled_track(
    last: int,
    at: Callable[[int], np.ndarray],
    *,
    shares: bool = False,
    most: int = MOST_SAMPLED_FRAMES,
    progress: Progress = silent,
) -> dict[str, Any]:
    """A track of `at(iteration)`, called only for the iterations kept. `shares` lie in [0, 1] and go as 8 bits."""

    def frame(iteration: int) -> np.ndarray:
        values = np.asarray(at(iteration), float)
        return np.rint(255 * np.nan_to_num(values)).astype(np.uint8) if shares else values

    frames = [frame(0)]
    iterations = kept_iterations(last, min(TRACK_BYTES // max(frames[0].nbytes, 1), most))
    for iteration in iterations[1:]:
        progress(len(frames) / len(iterations), "")
        frames.append(frame(int(iteration)))
    return _track(iterations, np.stack(frames), unit=1 / 255 if shares else 1)


def _track(iterations: np.ndarray, values: np.ndarray, unit: float = 1) -> dict[str, Any]:
    return {"$track": True, "iterations": iterations.tolist(), "values": values, "unit": unit}
