"""How kernels are compiled, and where the machine code is kept."""

from collections.abc import Callable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from platformdirs import user_cache_path

# Numba notices edits to a kernel's own file but not to the files it calls, so the folder is named for all of them.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_IDENTITY = f"{__file__} {numba.__version__}".encode() + _SOURCES
CACHE_FOLDER = user_cache_path("em-explorer") / sha256(_IDENTITY).hexdigest()[:16]

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_compile: Any = partial(numba.njit, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function that Python calls. It releases the GIL, and its machine code is kept on disk."""
    others_folder = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = str(CACHE_FOLDER)  # type: ignore[attr-defined]
    try:
        return _compile(function, cache=True, no_cfunc_wrapper=True, **options)
    finally:
        numba.config.CACHE_DIR = others_folder  # type: ignore[attr-defined]


def routine(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function that only kernels call. It allocates nothing, so it need not count references."""
    return _compile(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, **options)


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Define a function by the instructions it emits. Kernels call it without its first argument."""
    return numba.extending.intrinsic(function)
