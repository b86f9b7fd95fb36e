"""The segments of the table in use: the one model that Segments, Choose K and Fit all show."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import em_core as em
from em_core.caching import cached_property
from em_core.data import Contents, Dataset
from em_core.progress import Progress
from em_core.segments import treatments_chosen
from em_explorer.workspace.dataset import current_dataset
from em_explorer.workspace.overrides import overrides
from em_explorer.workspace.work import compute


@dataclass(frozen=True, eq=False)
class Found:
    """`em.find_segments(…, **arguments)` gave `segments`. `identity` tells them from others, for `compute`."""

    identity: str
    dataset: Dataset
    arguments: dict[str, Any]
    segments: em.FoundSegments

    @cached_property
    def modelled(self) -> Dataset:
        """The columns as the model has them. Where they are the data set's own, it is the data set."""
        dataset, segments = self.dataset, self.segments
        data, families, weights = segments.data, dict(segments.model.families or {}), segments.weights
        is_plain = all(family == "gaussian" for family in families.values()) and not any(dataset.modelling.values())
        if is_plain and weights is None and segments.columns == dataset.columns and not segments.schema.codes:
            return dataset
        weight_column = None if weights is None else max(segments.columns, key=len) + " (row weights)"
        frame = data if weight_column is None else data.assign(**{weight_column: weights})
        made_from = (dataset.digest, self.arguments | {"k": None}, list(data), segments.derived)
        digest = hashlib.sha256(repr(made_from).encode()).hexdigest()
        details: dict[str, Any] = {"restore_codes": segments.columns, "k": dataset.k, "groups": dataset.groups}
        contents = Contents(frame, frame, file_digest=digest)
        return Dataset(
            f"{dataset.name}, as modelled", contents, tuple(data.columns), families, weight_column, **details
        )


def current_found() -> Found | None:
    """Computed if need be. None once an error or a cancellation has been shown."""
    dataset, wanted = current_dataset(), overrides()
    table = dataset.contents.values
    treated = {name: how for name, how in wanted.treat.items() if name in table and name != dataset.weight_column}
    settings = {"covariance": wanted.covariance, "noise": wanted.noise, "seed": wanted.seed}
    settings["labels"] = wanted.labels if wanted.labels in table and wanted.labels != dataset.weight_column else None
    identity = hashlib.sha256(repr((dataset.digest, treated, settings)).encode()).hexdigest()[:16]

    def search(progress: Progress) -> Found:
        restored = [dataset.log_sources.get(name, name) for name in dataset.restore_codes]
        given = {"treat": treatments_chosen(dataset) | treated, "restore_codes": restored, **settings}
        arguments: dict[str, Any] = {name: value for name, value in given.items() if value}
        columns = table.drop(columns=dataset.weight_column or [])
        segments = em.find_segments(columns, weights=dataset.weights, progress=progress, **arguments)
        return Found(identity, dataset, arguments, segments)

    found = compute("found", identity, search, "Finding segments")
    if found is None or wanted.k in (None, found.segments.best_k):
        return found

    def recut(progress: Progress) -> Found:
        segments, arguments = found.segments.with_k(wanted.k, progress), {"k": wanted.k, **found.arguments}
        return replace(found, identity=f"{identity}-{wanted.k}", arguments=arguments, segments=segments)

    return compute("found-with-k", (identity, wanted.k), recut, "Finding segments")
