"""Where the machine code is kept, as a new process finds it."""

import os
import subprocess
import sys
from pathlib import Path

import em_core as em

NO_HOME = "import pwd; pwd.getpwuid = {}.__getitem__"
ANOTHER_PROCESSOR = "import llvmlite.binding; llvmlite.binding.get_host_cpu_name = lambda: 'generic'"
FOLDER = "from em_core.kernels.compiler import CACHE_FOLDER; print(CACHE_FOLDER)"
IS_COMPILED = "import em_core as em; print(em.is_compiled())"


def printed(*lines, **variables):
    """A variable given as None is unset."""
    environment = {name: str(value) for name, value in (os.environ | variables).items() if value is not None}
    command = [sys.executable, "-W", "error", "-c", "\n".join(lines)]
    return subprocess.check_output(command, cwd=Path(__file__).parents[2], env=environment, text=True).split()


def test_with_an_unwritable_home_everything_compiles_in_memory(tmp_path):
    (home := tmp_path / "a-file").touch()  # which not even root can make a folder in
    lines = FOLDER, IS_COMPILED, "em.warm_up()", IS_COMPILED
    assert printed(*lines, HOME=home, XDG_CACHE_HOME=None, NUMBA_CACHE_DIR=None) == ["None", "False", "True"]


def test_a_user_with_no_home_can_import_it_and_name_a_folder(tmp_path):
    homeless = {"HOME": None, "XDG_CACHE_HOME": None}
    assert printed(NO_HOME, FOLDER, **homeless, NUMBA_CACHE_DIR=None) == ["None"]
    assert Path(*printed(NO_HOME, FOLDER, **homeless, NUMBA_CACHE_DIR=tmp_path)).parent == tmp_path


def test_another_processors_code_does_not_count_as_compiled():
    em.warm_up()
    assert printed(IS_COMPILED) == ["True"]
    assert printed(ANOTHER_PROCESSOR, IS_COMPILED) == ["False"]
