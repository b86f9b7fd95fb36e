"""Choosing a family: by its name, by an object with settings, or in what is stored by a description of either."""

import json
from dataclasses import MISSING, asdict, fields
from typing import Any

from pydantic import TypeAdapter

from em_core.errors import InputError
from em_core.wording import quoted

FAMILIES: dict[str, Any] = {}
"""Each family's class by its name. Defining a subclass of `Family` with a `name` adds it."""

FOR_NUMBERS, FOR_LABELS = "gaussian", "categorical"
"""What a column gets unless another family is chosen."""


def family_titles() -> dict[str, str]:
    """The families that a name alone chooses, with what a menu calls each."""
    return {
        name: kind.title
        for name, kind in FAMILIES.items()
        if name == FOR_NUMBERS or (not kind.is_measurement and all(f.default is not MISSING for f in fields(kind)))
    }


def family_class(family: Any) -> Any:
    """Of a name or an object."""
    if family in family_titles() if isinstance(family, str) else type(family) in FAMILIES.values():
        return FAMILIES[family] if isinstance(family, str) else type(family)
    known = ", ".join(family_titles())
    raise InputError(f"There is no family {quoted(family)} here. Choose {known}, or one such as Binomial(trials).")


def described(family: Any) -> Any:
    """A name, or the name and the settings of an object, fit for JSON."""
    if isinstance(family, str):
        return family
    unset = [each.name for each in fields(family) if not each.repr and getattr(family, each.name) == each.default]
    own = {name: setting for name, setting in asdict(family).items() if name not in ("column", *unset)}
    return json.loads(json.dumps({"family": family.name, **own}))


def family_from(description: Any) -> Any:
    """What was `described`. Settings of the wrong type raise pydantic's `ValidationError`."""
    if not isinstance(description, dict):
        family_class(description)
        return description
    settings = dict(description)
    name = str(settings.pop("family", ""))
    kind = FAMILIES.get(name) or family_class(name)
    return TypeAdapter(kind).validate_json(json.dumps(settings), strict=True, extra="forbid")
