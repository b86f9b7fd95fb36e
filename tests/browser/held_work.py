"""The app, with its work made to last as long as a test wants, and with a record of how each piece fares."""

import sys
import time
from pathlib import Path


class HeldWork:
    def __init__(self, folder):
        self.folder, self._record, self._flag = folder, folder / "events", folder / "held"
        self.command = [sys.executable, "-m", __spec__.name, str(folder)]

    def hold(self):
        self._record.write_text("")
        self._flag.touch()

    def release(self):
        self._flag.unlink(missing_ok=True)

    @property
    def events(self):
        return self._record.read_text().split()

    def _note(self, event):
        with self._record.open("a") as record:
            print(event, file=record)

    def serve(self, options):
        from em_explorer.server.internals import streamlit_run
        from em_explorer.workspace.work import _Job

        run, watch = _Job.run, _Job.watch

        def held(work, report):
            if self._flag.exists():
                self._note("began")
            try:
                while self._flag.exists():
                    report(0.5, "held")
                    time.sleep(0.02)
            except BaseException:
                self._note("stopped")
                raise
            return work(report)

        _Job.run = lambda job, work, bar: run(job, lambda report: held(work, report), bar)
        _Job.watch = lambda job, bar: self._note("watched") or watch(job, bar)
        streamlit_run(Path("app.py"), options)


if __name__ == "__main__":
    HeldWork(Path(sys.argv[1])).serve(sys.argv[2:])
