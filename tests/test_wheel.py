import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def files_under(folder):
    return {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def test_the_wheel_holds_every_file_of_the_engine_and_the_pages_and_nothing_else(tmp_path):
    # Through a source distribution, so that it is complete too.
    command = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(command, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    app = {"app.py", ".streamlit/config.toml", *files_under("pages")}
    assert held == files_under("em_core") | files_under("em_explorer") | {f"em_explorer/{name}" for name in app}
    assert {Path(name).suffix for name in held} >= {".js", ".css", ".md", ".svg", ".csv"}
