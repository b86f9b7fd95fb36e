"""Giving each column its family, and setting aside the columns that cannot be modelled."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from em_core.data.codes import missing_codes, without_codes
from em_core.data.columns import Column, checked_numbers, numbers_and_words, position_name
from em_core.data.dependence import dependent_columns
from em_core.data.facts import Facts, column_facts
from em_core.errors import InputError
from em_core.families.box_cox import BoxCox
from em_core.families.categorical import Categorical
from em_core.families.conditioning import condition, given_columns
from em_core.families.design import Input
from em_core.families.gaussian import Gaussian
from em_core.families.known import Known
from em_core.families.schema import Schema
from em_core.families.student import Student
from em_core.families.univariate import Univariate
from em_core.family_names import FAMILIES, FOR_LABELS, FOR_NUMBERS, family_titles
from em_core.findings import Finding
from em_core.limits import MAX_COLUMNS
from em_core.progress import pulse

TAILS = {"gaussian": Gaussian, "student": Student}


@dataclass(frozen=True, eq=False)
class Screened:
    schema: Schema
    values: dict[str, np.ndarray]
    facts: dict[str, Facts]
    findings: tuple[Finding, ...]


def screen(
    columns: dict[str, Column],
    named: bool,
    weights: np.ndarray | None,
    families: Mapping[Any, Any],
    tails: str,
    restore_codes: Collection[str],
    drop_dependent: bool,
    covariates: Sequence[str] = (),
) -> Screened:
    """Read the columns as a model will. No row may have a weight of 0."""
    if len(columns) > MAX_COLUMNS:
        raise InputError(
            f"The data has {len(columns):,} columns, and at most {MAX_COLUMNS} can be modelled. "
            "Choose fewer, or find segments, which summarises a wide table first."
        )
    chosen = {key if named or isinstance(key, str) else position_name(key): family for key, family in families.items()}
    chosen = {str(key): family for key, family in chosen.items()}
    given = given_columns(chosen, covariates)
    if unknown := [name for name in (*chosen, *given, *restore_codes) if name not in columns]:
        raise InputError(f"The model names a column “{unknown[0]}”, which the data does not have.")

    values, facts, univariate, transforms, codes = {}, {}, {}, {}, {}
    findings: list[Finding] = []
    for name, column in columns.items():
        pulse()
        family = _checked_family(name, chosen.get(name) or (FOR_NUMBERS if _holds_numbers(column) else FOR_LABELS))
        if not isinstance(family, Univariate) or family.reads_numbers(column):
            column = _numbers(name, column, findings)
            if name not in restore_codes and (found := missing_codes(column, weights)):
                codes[name], column = found, _blanked(name, column, found, findings)
        if isinstance(family, Univariate):
            encoded = (family := family.for_column(name, column)).encode(name, column)
        else:
            encoded = family.forward(name, np.asarray(column, float)) if family else np.asarray(column)
        fact = column_facts(name, encoded, weights)
        if fact is None or (fact.low == fact.high and not (name in chosen and getattr(family, "discrete", False))):
            kind, why = ("constant_column", "never varies") if fact else ("empty_column", "is empty")
            findings.append(Finding(kind, f"Column “{name}” {why}, so it was left out.", name))
            continue
        if not (family or chosen.get(name)) and len(fact.grid) == 2:
            encoded = (family := Categorical().for_column(name, column)).encode(name, column)
            fact = column_facts(name, encoded, weights) or fact
        values[name], facts[name] = encoded, fact
        if isinstance(family, Univariate):
            univariate[name] = family
        else:
            transforms[name] = family

    known = next((family for family in univariate.values() if isinstance(family, Known)), None)
    inputs = {
        name: Input.of(name, values[name], getattr(univariate.get(name), "levels", ()), codes.pop(name, ()), weights)
        for name in given
        if name in values
    }
    for name in [*inputs, *([known.column] if known else [])]:
        del (univariate if name in univariate else transforms)[name], facts[name]
    if not facts:
        raise InputError(" ".join(["No column varies, so there is nothing to fit.", *map(str, findings[-1:])]))
    weighting = condition(univariate, covariates, inputs, values, facts, weights, findings)

    gaussian = {name: values[name] for name in transforms}
    for name, sources in dependent_columns(gaussian, facts).items() if drop_dependent else ():
        listed = ", ".join(f"“{source}”" for source in sources)
        message = f"Column “{name}” follows exactly from {listed}, so it adds nothing and was left out."
        findings.append(Finding("dependent_column", message, name))
        del transforms[name], values[name], facts[name]
    centres = tuple(facts[name].centre for name in transforms)
    schema = Schema(
        passed=tuple(columns),
        named=named,
        measurements=TAILS[tails](tuple(transforms), centres, tuple(transforms.values())) if transforms else None,
        univariate=tuple(univariate.values()),
        codes={name: found for name, found in codes.items() if name in values},
        bounds={name: (fact.low, fact.high) for name, fact in facts.items()},
        covariates=weighting,
        known=known,
    )
    return Screened(schema, values, facts, tuple(findings))


def _holds_numbers(column: Column) -> bool:
    """Whether it is numbers, perhaps made text by stray words. Text that is all digits was kept as text on purpose."""
    if isinstance(column, np.ndarray):
        return True
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b":
        return False
    numbers, words = numbers_and_words(column)
    if not len(words):
        return pd.api.types.infer_dtype(column) not in ("string", "boolean")
    observed = numbers[~np.isnan(numbers)]
    # Among a few repeated numbers, a common word such as "5+" is one more category.
    return words.sum() <= len(observed) * (0.25 if len(pd.unique(observed)) > 12 else 0.02)


def _numbers(name: str, column: Column, findings: list[Finding]) -> np.ndarray:
    numbers, words = numbers_and_words(column)
    checked_numbers(name, numbers, words)
    if len(words):
        listed = ", ".join(f"“{word[:30]}”" for word in words.index[:3])
        message = f"Column “{name}” has text among its numbers ({listed}), read as gaps: {words.sum():,} in all."
        findings.append(Finding("stray_words", message, name))
    return numbers


def _blanked(name: str, values: np.ndarray, codes: tuple[float, ...], findings: list[Finding]) -> np.ndarray:
    blanked = without_codes(values, codes)
    listed = " and ".join(f"{code:.7g}" if code % 1 else f"{code:.0f}" for code in codes).replace("-", "−")
    cells = np.isnan(blanked).sum() - np.isnan(values).sum()
    message = (
        f"Column “{name}” has {listed} far from its other values, which looks like a code for “missing”. "
        f"Those cells were read as gaps: {cells:,} in all. If they are real, restore them."
    )
    findings.append(Finding("missing_code", message, name))
    return blanked


def _checked_family(name: str, family: Any) -> Univariate | BoxCox | None:
    """A measurement has a transform, or None."""
    if isinstance(family, Univariate | BoxCox):
        return family
    if isinstance(family, str) and family in family_titles():
        return None if family == Gaussian.name else FAMILIES[family]()
    raise InputError(
        f"The family of column “{name}” must be {', '.join(family_titles())}, or one such as Binomial(trials)."
    )
