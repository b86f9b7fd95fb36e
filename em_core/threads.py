"""Sharing a kernel's work between the processor's cores."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from itertools import pairwise
from typing import Any

from em_core.progress import pulse

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MOST_THREADS = int(os.environ.get("EM_THREADS", CORES))
LEAST_SECONDS_A_THREAD = 1.2e-4  # waking a thread for less work than this does not pay
SECONDS_A_STRETCH = 2e-3
SECONDS_A_WAVE = 0.15  # of a thread's work between chances to cancel

threads_allowed: ContextVar[int] = ContextVar("threads_allowed", default=MOST_THREADS)
"""Set it lower to leave cores to others. It holds for the thread that sets it, even in the middle of a call."""

_pool = ThreadPoolExecutor(max(MOST_THREADS - 1, 1), thread_name_prefix="em")


def parallel_for(kernel: Callable[..., Any], tasks: int, seconds_a_task: float, *arguments: Any) -> None:
    """Call `kernel(first, end, *arguments)` on stretches of range(tasks). Tasks must not depend on each other."""
    if tasks * seconds_a_task < 2 * LEAST_SECONDS_A_THREAD:
        kernel(0, tasks, *arguments)
        return
    first = 0
    while first < tasks:
        pulse()
        count = min(threads_allowed.get() * max(1, int(SECONDS_A_WAVE / seconds_a_task)), tasks - first)
        threads = max(1, min(threads_allowed.get(), count, int(count * seconds_a_task / LEAST_SECONDS_A_THREAD)))
        # Several stretches a thread, so that one whose core is taken by another program does not hold up the rest.
        parts = min(count, threads * max(1, min(4, int(count * seconds_a_task / (threads * SECONDS_A_STRETCH)))))
        stretches = iter(list(pairwise(first + count * index // parts for index in range(parts + 1))))
        helpers = [_pool.submit(_work_through, stretches, kernel, arguments) for _ in range(threads - 1)]
        _work_through(stretches, kernel, arguments)
        for helper in helpers:
            if not helper.cancel():  # the pool may be busy with someone else's work, so do not queue behind it
                helper.result()
        first += count


def _work_through(stretches: Iterator[tuple[int, int]], kernel: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    for stretch in stretches:
        kernel(*stretch, *arguments)
