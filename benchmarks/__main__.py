"""Run every benchmark, or those named: `python -m benchmarks iterations search`."""

import sys
from importlib import import_module

import em_core as em

BENCHMARKS = (
    "iterations",
    "families",
    "release",
    "search",
    "selection",
    "chains",
    "conditional",
    "variational",
    "growth",
    "starts",
    "verdicts",
    "finding",
    "reading",
    "segments",
    "browser",
    "classroom",
)

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"There is no benchmark {unknown.pop()}. Choose from {', '.join(BENCHMARKS)}.")
em.warm_up()
for name in sys.argv[1:] or BENCHMARKS:
    import_module(f"benchmarks.{name}").main()
    print(flush=True)
