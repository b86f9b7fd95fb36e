"""A short program that fits, exports and saves the same segments again."""

import textwrap
from collections.abc import Mapping
from typing import Any

from em_core.data.dataset import Dataset
from em_core.families.box_cox import BoxCox
from em_core.families.prior import Prior
from em_core.families.univariate import Univariate
from em_core.segments.segmentation import Segmentation

DATA_FILE = "data.csv"
"""What the script calls data that came from no file."""
LINE = 100


def script(dataset: Dataset, segmentation: Segmentation, verb: str, arguments: Mapping[str, Any], stem: str) -> str:
    """`verb` is "select" or "run", and `arguments` are those of its keywords that do not come from the data set.

    Users' text enters only as Python literals.
    """
    source, options = [repr(dataset.file_name or DATA_FILE)], dataset.read_options if dataset.file_name else {}
    logs, model = dataset.log_sources, segmentation.model
    described = {"families": dataset.families, "restore_codes": list(dataset.restore_codes)}
    described = {name: value for name, value in described.items() if value}
    weights = [f"weights=table[{dataset.weight_column!r}]"] if dataset.weight_column else []
    if verb == "select":
        fit = [
            _call("choice = em.select", ["data", *weights], {**described, **arguments}),
            "print(choice.verdict)",
            "result = choice.best",
        ]
    else:
        own = {"k": model.k, "covariance": model.covariance, "prior": model.prior, "noise": model.noise}
        own |= {} if model.tails == "gaussian" else {"tails": model.tails}
        own["covariates"] = list(model.covariates)
        fit = [
            _call("model = em.Mixture", [], {name: value for name, value in own.items() if value} | described),
            _call("result = em.run", ["model", "data", *weights], arguments),
        ]
    naming: dict[str, Any] = {"names": list(segmentation.names)}
    if len(segmentation.groups) < model.k:
        naming["groups"] = [list(group) for group in segmentation.groups]
    lines = [
        *(["import numpy as np"] if logs else []),
        "import em_core as em",
        "",
        _call("table = em.read_table", source, options),
        *(_logarithm(name, column, dataset.codes_past_log(column)) for name, column in logs.items()),
        _wrapped("data = table[[", list(map(repr, dataset.columns)), "]]"),
        "",
        *fit,
        _call("segments = em.segment", ["result"], naming | ({"logged": logs} if logs else {})),
        "print(em.profile(segments).to_frame().to_string())",
        "",
        _call("em.export", ["segments", *source, repr(f"{stem}-segments.csv")], options),
        _call("em.save_model", ["segments", repr(f"{stem}-model.json")], {}),
    ]
    return "\n".join(lines) + "\n"


def _logarithm(name: str, column: str, codes: tuple[float, ...]) -> str:
    source = f"table[{column!r}]"
    if not codes:
        return f"table[{name!r}] = np.log({source})"
    return f"coded = {source}.isin({list(codes)})\ntable[{name!r}] = np.log({source}.mask(coded)).mask(coded, {source})"


def _call(function: str, positional: list[str], keywords: Mapping[str, Any]) -> str:
    return _wrapped(f"{function}(", [*positional, *(f"{name}={_literal(v)}" for name, v in keywords.items())], ")")


def _literal(value: Any) -> str:
    if isinstance(value, Prior):
        changed = {name: given for name, given in vars(value).items() if given != getattr(Prior, name)}
        return _call("em.Prior", [], changed)
    if isinstance(value, BoxCox | Univariate):
        return f"em.{value!r}"
    if isinstance(value, dict):
        return _wrapped("{", [f"{key!r}: {_literal(entry)}" for key, entry in value.items()], "}")
    return repr(value)


def _wrapped(opening: str, parts: list[str], closing: str) -> str:
    if len(line := opening + ", ".join(parts) + closing) <= LINE:
        return line
    return "\n".join([opening, *(textwrap.indent(f"{part},", "    ") for part in parts), closing])
