"""The rules of docs/architecture.md on who may import what."""

import ast
import re
import subprocess
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
LAYERS = ["kernels", "data", "families", "latent", "models", "engine", "analysis", "lessons", "segments", "writing"]
LAYERS += ["sklearn"]
APP_LAYERS = ["pictures", "server", "workspace", "widgets", "views"]
APP = ("em_explorer/**/*.py", "pages/*.py", "app.py")


def imports_under(*patterns):
    """Each file's path from the root, with each full name that it imports."""
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path.relative_to(ROOT), (prefix + alias.name).split(".")) for alias in node.names)


def test_the_core_knows_nothing_of_the_app():
    imported = {name[0] for _, name in imports_under("em_core/**/*.py")}
    assert "numpy" in imported
    assert not imported & {"streamlit", "plotly", "em_explorer", "pages", "app", "benchmarks", "tests"}


def test_imports_within_the_core_point_one_way():
    def height(part):
        if part == "__init__.py":
            return len(LAYERS)
        is_a_loose_module = (ROOT / "em_core" / part).with_suffix(".py").is_file()
        return -1 if is_a_loose_module else LAYERS.index(part)

    inner = [(path, name) for path, name in imports_under("em_core/**/*.py") if name[0] == "em_core"]
    assert inner
    assert [(path, name) for path, name in inner if height(name[1]) > height(path.parts[1])] == []


def test_imports_within_the_app_point_one_way():
    def height(part):
        return APP_LAYERS.index(part) if part in APP_LAYERS else -1

    inner = [(path, name) for path, name in imports_under("em_explorer/**/*.py") if name[0] == "em_explorer"]
    assert inner
    assert [(path, name) for path, name in inner if height(name[1]) > height(path.parts[1])] == []


def test_the_app_uses_the_core_through_its_faces_alone():
    faces = {"data", "analysis", "segments", "writing", *(path.stem for path in ROOT.glob("em_core/*.py"))}

    def is_open(name):
        inner = name[1:-1]
        return not inner or inner[0] == "lessons" or (len(inner) == 1 and inner[0] in faces)

    used = [(path, name) for path, name in imports_under(*APP) if name[0] == "em_core"]
    assert used
    assert [(path, name) for path, name in used if not is_open(name)] == []


def test_pictures_are_made_without_streamlit():
    modules = ", ".join(f"em_explorer.pictures.{path.stem}" for path in ROOT.glob("em_explorer/pictures/[a-z]*.py"))
    code = f"import sys, {modules}; sys.exit('streamlit' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_the_requirements_are_exactly_what_is_imported():
    imported = {name[0] for path, name in imports_under("em_core/**/*.py", *APP) if "sklearn" not in path.parts}
    outside = imported - sys.stdlib_module_names - {"em_core", "em_explorer"}
    distributions = packages_distributions()
    needed = {distributions[name][0].lower().replace("_", "-") for name in outside}
    assert needed == set(re.findall(r"^[\w-]+", (ROOT / "requirements.txt").read_text(), re.MULTILINE))


def test_reading_and_describing_data_needs_no_compiled_code():
    assert [path for path, name in imports_under("em_core/data/**/*.py") if name[:2] == ["em_core", "kernels"]] == []
