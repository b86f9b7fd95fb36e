"""EM Explorer's app, and the pictures that it draws."""

from importlib import import_module
from typing import Any

# Imported when first used, so that the command starts before NumPy and the kernels load.
_MODULES = {
    "report": "em_explorer.pictures.report",
    **dict.fromkeys(["play", "fit_figure", "criteria_figure", "profile_figure"], "em_explorer.pictures.notebook"),
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'em_explorer' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
