"""A model as plain lists and dicts, and back again with every entry checked."""

import json
from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from em_core import checks, limits
from em_core.errors import InputError
from em_core.families.binomial import Binomial
from em_core.families.box_cox import BoxCox
from em_core.families.covariates import Covariates
from em_core.families.gaussian import Gaussian
from em_core.families.known import Known
from em_core.families.params import Params
from em_core.families.prior import Prior, Variational
from em_core.families.schema import Schema
from em_core.families.screening import TAILS
from em_core.family_names import described, family_from, family_titles
from em_core.latent.hidden_markov import HiddenMarkov
from em_core.latent.mixture import Mixture
from em_core.latent.model import Model
from em_core.models.fitted import Fitted
from em_core.segments.derived import Recipe
from em_core.segments.segmentation import Segmentation, segment
from em_core.wording import quoted

KINDS: dict[str, Any] = {"mixture": Mixture, "hidden_markov": HiddenMarkov}

Number = Annotated[int | float, Field(gt=-1e300, lt=1e300)]
Array = Number | list[Number] | list[list[Number]] | list[list[list[Number]]]


class _Record(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class _Family(_Record):
    """The other entries are the family's own fields."""

    model_config = ConfigDict(extra="allow")
    family: str

    def built(self, **given: Any) -> Any:
        return family_from({"family": self.family} | given | (self.model_extra or {}))


class _Column(_Family):
    name: str
    log_of: str | None
    missing_codes: Annotated[list[Number], Field(max_length=100)]
    range: tuple[Number, Number]
    centre: Number | None = None
    transform: BoxCox | None = None


class _Prior(_Record):
    concentration: Number
    shrinkage: Number
    dof: Number | None
    scale: Array
    mean: Array | None
    variational: bool = False


class _Model(_Record):
    kind: Literal["mixture", "hidden_markov"]
    k: int
    covariance: str
    noise: bool
    families: list[tuple[str | int | float, str | int | _Family]] | None
    prior: _Prior | None
    restore_codes: list[str]
    tails: str = "gaussian"
    covariates: list[str] = []


class _Segment(_Record):
    name: str
    components: list[int]


class _Table(_Record):
    columns: Annotated[list[str], Field(max_length=limits.MAX_COLUMNS)]
    named: bool


class _Document(_Record):
    model: _Model
    segments: Annotated[list[_Segment], Field(max_length=limits.MAX_K)]
    table: _Table
    columns: Annotated[list[_Column], Field(min_length=1, max_length=limits.MAX_COLUMNS)]
    parameters: dict[str, Array | dict[str, Array]]
    covariates: Covariates | None = None
    known: Known | None = None
    derived: list[Annotated[Recipe, Field(discriminator="kind")]] = []
    table_columns: tuple[str, ...] = ()
    source_codes: dict[str, Annotated[tuple[Number, ...], Field(max_length=100)]] = {}


def to_document(saved: Segmentation) -> dict[str, Any]:
    model, schema = saved.model, saved.schema
    details = {family.column: described(family) for family in schema.univariate}
    if measurements := schema.measurements:
        for name, centre, transform in zip(
            measurements.names, measurements.centres, measurements.transforms, strict=True
        ):
            details[name] = {"family": Gaussian.name, "centre": centre} | (
                {"transform": asdict(transform)} if transform else {}
            )
    chosen = None if model.families is None else model.families.items()
    document = {
        "model": {
            "kind": next(kind for kind, known in KINDS.items() if isinstance(model, known)),
            "k": model.k,
            "covariance": model.covariance,
            "noise": model.noise,
            "families": None if chosen is None else [[key, described(each or Gaussian.name)] for key, each in chosen],
            "prior": model.prior and asdict(model.prior) | {"variational": isinstance(model.prior, Variational)},
            "restore_codes": model.restore_codes,
            "tails": model.tails,
            "covariates": model.covariates,
        },
        "segments": [
            {"name": name, "components": group} for name, group in zip(saved.names, saved.groups, strict=True)
        ],
        "table": {"columns": schema.passed, "named": schema.named},
        "columns": [
            {
                "name": name,
                **details[name],
                "log_of": saved.logged.get(name),
                "missing_codes": schema.codes.get(name, ()),
                "range": schema.bounds[name],
            }
            for name in schema.columns
        ],
        "parameters": saved.params.as_dict(),
        "covariates": schema.covariates and asdict(schema.covariates),
        "known": asdict(schema.known) if schema.known and schema.known.column in schema.passed else None,
        "derived": [asdict(recipe) for recipe in saved.derived],
        "table_columns": saved.table_columns,
        "source_codes": saved.source_codes,
    }
    return json.loads(json.dumps(document, default=lambda value: np.asarray(value).tolist()))


def from_document(entries: dict[str, Any]) -> Segmentation:
    try:
        document = _Document.model_validate_json(json.dumps(entries, allow_nan=False))
        model = _model(document.model)
        schema = _schema(document.table, document.columns, model.tails)
        schema = _conditioned(schema, model, document)
    except ValidationError as error:
        raise _wrong(".".join(map(str, error.errors()[0]["loc"][:3])) or error.title) from None
    fitted = Fitted(model, schema, _params(model, schema, document.parameters))
    problem, vector = fitted.on({name: [np.nan] for name in schema.needed})  # the engine's own checks
    for (parameter, checked), (_, given) in zip(problem.read(vector).items(), fitted.params.items(), strict=True):
        if parameter.domain.high == 1 and not np.allclose(checked, given, rtol=0, atol=1e-6):
            raise InputError("Some of its probabilities do not sum to 1.")
    logged = {column.name: column.log_of for column in document.columns if column.log_of is not None}
    names, groups = [each.name for each in document.segments], [each.components for each in document.segments]
    saved = segment(fitted, names, groups, logged)
    return replace(
        saved, derived=tuple(document.derived), source_codes=document.source_codes, table_columns=document.table_columns
    )


def _model(entry: _Model) -> Model:
    def family(given: str | int | _Family) -> Any:
        if isinstance(given, str) and given not in family_titles():
            raise _wrong("families")
        return given.built() if isinstance(given, _Family) else Binomial(given) if isinstance(given, int) else given

    families = None if entry.families is None else {key: family(given) for key, given in entry.families}
    given = dict(entry.prior or {})
    prior = entry.prior and (Variational if given.pop("variational") else Prior)(**given)
    return KINDS[entry.kind](
        entry.k, entry.covariance, families, prior, entry.noise, entry.restore_codes, entry.tails, entry.covariates
    )


def _schema(table: _Table, columns: list[_Column], tails: str) -> Schema:
    bounds = {column.name: column.range for column in columns}
    if len(set(table.columns)) < len(table.columns) or [c.name for c in columns] != [
        c for c in table.columns if c in bounds
    ]:
        raise _wrong("columns")
    measured, univariate = [], []
    for column in columns:
        low, high = column.range
        if column.family == Gaussian.name:
            measured.append((column.name, column.centre, column.transform))
            fits = column.centre is not None and low <= column.centre <= high and low < high and not column.model_extra
        else:
            univariate.append(family := column.built(column=column.name))
            fits = (low < high or (low == high and family.discrete)) and not family.excludes(
                np.array([low, high], float)
            ).any()
        if not fits:
            raise _wrong(column.name)
    measurements = TAILS[tails](*zip(*measured, strict=True)) if measured else None
    codes = {column.name: tuple(column.missing_codes) for column in columns if column.missing_codes}
    return Schema(tuple(table.columns), table.named, measurements, tuple(univariate), codes, bounds)


def _conditioned(schema: Schema, model: Model, document: _Document) -> Schema:
    schema = replace(schema, covariates=document.covariates, known=document.known)
    given = {*schema.inputs, *([schema.known.column] if schema.known else [])}
    if not given <= set(schema.passed) - set(schema.columns) or (schema.covariates and not model.covariates):
        raise _wrong("covariates")
    return schema


def _params(model: Model, schema: Schema, entries: dict[str, Any]) -> Params:
    declared = [*model.parameters, *(each for factor in schema.estimated for each in factor.parameters)]
    given = {
        (name, column): value
        for name, entry in entries.items()
        for column, value in (entry.items() if isinstance(entry, dict) else [(None, entry)])
    }
    if odd := given.keys() ^ {(each.name, each.column) for each in declared}:
        raise _wrong(min(name for name, _ in odd))
    return Params(
        (each, checks.finite_array(each.name, given[each.name, each.column], each.shape(model.k))) for each in declared
    )


def _wrong(name: str) -> InputError:
    return InputError(f"Its entry for {quoted(name)} is missing or wrong.")
