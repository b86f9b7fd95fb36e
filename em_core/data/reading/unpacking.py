"""Opening a packed file in a process of its own, which is stopped if it grows too large.

A few kilobytes of a workbook, or of a Parquet or SPSS file, can stand for gigabytes, and the libraries expand them
before they say how large they are.
"""

import contextlib
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import psutil

from em_core.data.reading.grid import megabytes, room_to_expand
from em_core.errors import InputError

_UNPACKER = Path(__file__).with_name("unpacker.py")
_SECONDS_BETWEEN_LOOKS = 0.01
_LIBRARY_BYTES = 150 * 2**20


def unpack(function: str, content: bytes, *arguments: Any, damaged: str) -> Any:
    """What that function of `unpacker` returns. `damaged` is the message if it fails."""
    room = room_to_expand(len(content))
    command, pipe = [sys.executable, "-P", str(_UNPACKER)], subprocess.PIPE
    with ThreadPoolExecutor(1) as pool:
        child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        answer = pool.submit(_exchange, child, (function, content, *arguments))
        try:
            while not wait([answer], _SECONDS_BETWEEN_LOOKS).done:
                if _memory(child.pid) > room + _LIBRARY_BYTES:
                    raise InputError(
                        f"Once expanded, the file takes more than the {megabytes(room)} that one of its size may. "
                        "Save it with fewer rows or columns, or without long text that repeats."
                    )
            return answer.result()
        except (EOFError, OSError, pickle.UnpicklingError):
            raise InputError(damaged) from None
        finally:
            child.kill()
            child.wait()


def _exchange(child: subprocess.Popen[bytes], request: tuple[Any, ...]) -> Any:
    assert child.stdin and child.stdout  # noqa: PT018
    with child.stdout:
        with child.stdin:
            pickle.dump(request, child.stdin, pickle.HIGHEST_PROTOCOL)
        return pickle.load(child.stdout)


def _memory(pid: int) -> int:
    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        # On Windows, an environment's Python starts the real one as its child.
        return sum(one.memory_info().rss for one in [process, *(process.children() if psutil.WINDOWS else [])])
    return 0
