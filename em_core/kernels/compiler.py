"""How kernels are compiled, and where the machine code is kept. The only file that reaches into numba's internals."""

import gc
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_name
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary, get_host_cpu_features
from numba.core.compiler import Compiler
from numba.np.arrayobj import populate_array
from platformdirs import user_cache_path


def _cache_folder() -> Path | None:
    """None if it cannot be written. Numba misses edits to what a kernel calls, so the name is a digest of it all."""
    core = Path(__file__).parents[1]
    sources = [
        path.read_bytes() for part in ("kernels", "families", "latent") for path in sorted(core.glob(f"{part}/*.py"))
    ]
    compiled = b"".join(
        source for source in sources if b"kernels.compiler import" in source or b"import numba" in source
    )
    identity = f"{__file__} {numba.__version__} {get_host_cpu_name()} {get_host_cpu_features()}".encode() + compiled
    with suppress(OSError, RuntimeError):  # the second is for a user with no home at all
        home = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("em-explorer")
        (folder := Path(home, sha256(identity).hexdigest()[:16])).mkdir(parents=True, exist_ok=True)
        return folder if os.access(folder, os.W_OK) else None
    return None


CACHE_FOLDER = _cache_folder()
DECLARED: set[Callable[..., Any]] = set()  # every kernel and routine

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"reassoc", "contract"}, "no_cfunc_wrapper": True}


class _KernelCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        """Compiling makes millions of objects, and searching them for cycles would take an eighth of its time."""
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class _Instructions(JITCodeLibrary):
    """A routine's, without machine code: the kernel that takes them in optimises and assembles them, once."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _RoutineCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Instructions(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.no_compile = True
        compiled = super().compile_extra(function)
        key = bytearray().clear  # numba knows a function by a built-in method of its own
        compiled.target_context.insert_user_function(key, compiled.fndesc, [compiled.library])
        return compiled._replace(entry_point=key)


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls. It releases the GIL, and its machine code is kept on disk."""
    DECLARED.add(function)
    others_folder = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = str(CACHE_FOLDER)  # type: ignore[attr-defined]
    try:
        return numba.njit(function, nogil=True, cache=bool(CACHE_FOLDER), pipeline_class=_KernelCompiler, **_OPTIONS)
    finally:
        numba.config.CACHE_DIR = others_folder  # type: ignore[attr-defined]


def routine(function: Callable[..., Any], allocates: bool = False, inline: bool = False) -> Callable[..., Any]:
    """Compile a function into the kernels that call it. One that allocates nothing need not count references."""
    DECLARED.add(function)
    options = {"_nrt": allocates, "forceinline": inline, "pipeline_class": _RoutineCompiler}
    return numba.extending.register_jitable(**options, **_OPTIONS)(function)


allocating_routine = partial(routine, allocates=True)
inline_routine = partial(routine, inline=True)  # for one whose many arguments cost as much to pass as its own work


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Define a function by the instructions it emits. Kernels call it without its first argument."""
    return numba.extending.intrinsic(function)


def emit_address(context: Any, builder: Any, array_type: Any, array: Any, indices: Any) -> Any:
    """The address of one entry, with no test for a negative index."""
    array = context.make_array(array_type)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, array_type, array, indices, wraparound=False)


def emit_view(context: Any, builder: Any, row_type: Any, row: Any, offset: Any, sizes: list[Any]) -> Any:
    """row[offset:] seen with the given sizes. It borrows the memory without counting a reference."""
    source = context.make_array(row_type)(context, builder, row)
    strides = [source.itemsize]
    for size in reversed(sizes[1:]):
        strides.insert(0, builder.mul(strides[0], size))
    array = context.make_array(numba.types.Array(row_type.dtype, len(sizes), "C"))(context, builder)
    data = builder.gep(source.data, [offset])
    populate_array(array, data=data, shape=sizes, strides=strides, itemsize=source.itemsize, meminfo=None)
    return array._getvalue()
