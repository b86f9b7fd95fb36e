"""Today's engine beside release 0.1.0's, each in a process of its own. It needs the repository's history."""

import io
import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import compare

RELEASE = "b189d14"
ROOT = Path(__file__).parents[1]
TURNS = 3
FIRST_RUN = "the first run, with nothing compiled"
TARGETS = {FIRST_RUN: 2.0, "Starts' answer to a new K, 10,000 × 4": 2.0}
NO_SLOWER = 0.9


def timings(source: Path, cache: Path) -> dict[str, float]:
    environment = os.environ | {"PYTHONPATH": str(source), "XDG_CACHE_HOME": str(cache), "NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-P", str(ROOT / "benchmarks" / "release_jobs.py")]
    return json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)


def extract_release(folder: Path) -> None:
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")


def main() -> None:
    print("Beside release 0.1.0, the best of three turns each")
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        extract_release(folder / "release")
        sides = [(ROOT, folder / "our-cache"), (folder / "release", folder / "their-cache")]
        turns = [[timings(*side) for side in sides] for _ in range(TURNS)]
    for job in turns[0][0]:
        counted = turns[:1] if job == FIRST_RUN else turns  # later turns find the kernels compiled
        ours, theirs = (min(turn[side][job] for turn in counted) for side in (0, 1))
        compare(job, ours, theirs, TARGETS.get(job, NO_SLOWER))


if __name__ == "__main__":
    main()
