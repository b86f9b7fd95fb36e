"""The format of share links: the query of an address, described in docs/starts.md."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, urlencode

from em_core.data import Dataset, from_origin
from em_core.errors import InputError
from em_explorer.workspace.settings import Settings

MOST_CHARACTERS = 16_000
VERSIONS = ("1", "2")
# An older release passes over entries that it does not know, so a link with any other setting is of format 2.
FORMAT_1 = ("k", "covariance", "start", "seed", "eps1", "eps2", "max_iter", "prior", "accelerate", "noise", "fixed")
OMITTED = {name: default for name, default in Settings().to_json().items() if name != "k"}
DATA_KEYS = ("preset", "sample", "data_seed", "columns", "data")
SETTINGS_KEYS = ("k", *OMITTED)


@dataclass(frozen=True)
class Link:
    """`extras` are a page's own entries. A link to an example that brings its own data holds nothing else."""

    dataset: Dataset | None = None
    settings: Settings | None = None
    extras: dict[str, Any] = field(default_factory=dict)


def write_link(link: Link) -> str:
    """The query, without its question mark. Raises `InputError` for a run that no link can hold."""
    entries = {} if link.dataset is None else _data_entries(link.dataset)
    if link.settings is not None:
        entries |= {name: value for name, value in link.settings.to_json().items() if value != OMITTED.get(name)}
    # The version goes last, so that a link which was cut short cannot pass for another run.
    is_newer = any(name in OMITTED and name not in FORMAT_1 for name in entries)
    is_newer |= bool(link.dataset and (link.dataset.covariates or link.dataset.pins))
    entries |= link.extras | {"v": VERSIONS[is_newer]}
    query = urlencode({name: _written(value) for name, value in entries.items()}, quote_via=quote, safe=",:")
    if len(query) > MOST_CHARACTERS:
        raise InputError("This run has too many typed numbers to fit in a link. Choose a start by a method and seed.")
    return query


def read_link(query: Mapping[str, str], extras: Collection[str] = ()) -> Link | None:
    """None if the query holds no link. Anything but a whole link that can be run raises `InputError`.

    Entries that are not ours, such as those that mail programs add, are passed over.
    """
    ours = {name: query[name] for name in (*DATA_KEYS, *SETTINGS_KEYS, *extras, "v") if name in query}
    if not ours:
        return None
    if sum(map(len, ours.values())) > MOST_CHARACTERS:
        raise InputError("It is longer than any link that this app writes.")
    if "v" not in ours:
        raise InputError("Its end is missing, so it was probably cut short when it was copied.")
    # A link at the end of a sentence, or in brackets, is often copied with the punctuation after it.
    if re.sub(r"(?<=\d)[\W_]+\Z", "", ours["v"]) not in VERSIONS:
        raise InputError(f"This release reads links of format {' or '.join(VERSIONS)}. This one may be newer.")
    dataset = _dataset(ours) if ours.keys() & {*DATA_KEYS, *SETTINGS_KEYS} else None
    settings = _settings(ours, dataset) if dataset else None
    return Link(dataset, settings, {name: _read(ours[name]) for name in extras if name in ours})


def check_runs(settings: Settings, dataset: Dataset) -> None:
    """Raise `InputError` unless these settings can start a run on this data."""
    replace(settings, max_iter=0).run(dataset)


def _data_entries(dataset: Dataset) -> dict[str, Any]:
    if dataset.origin is None:
        raise InputError(
            "A link never holds uploaded, pasted or clicked data, nor a start, whose numbers come from it. So this run "
            "has no link. Choose a preset or a sample to get one."
        )
    rest = dict(dataset.origin)
    entries = {
        "preset": rest.pop("preset", None),
        "sample": rest.pop("sample", None),
        "data_seed": rest.pop("seed", None),
        "columns": ",".join(rest.pop("columns")),
        "data": rest,
    }
    return {name: value for name, value in entries.items() if value}


def _dataset(entries: Mapping[str, str]) -> Dataset:
    origin = _read(entries.get("data", "{}"))
    if not isinstance(origin, dict) or not entries.keys() & {"preset", "sample"}:
        raise InputError("The description of the data is damaged.")
    origin |= {name: entries[name] for name in ("preset", "sample") if name in entries}
    if "data_seed" in entries:
        origin["seed"] = _read(entries["data_seed"])
    if "columns" in entries:
        origin["columns"] = entries["columns"].split(",")
    return from_origin(origin)


def _settings(entries: Mapping[str, str], dataset: Dataset) -> Settings:
    given = {name: _read(entries[name]) for name in SETTINGS_KEYS if name in entries}
    settings = Settings.from_json({"k": dataset.k} | OMITTED | given)
    check_runs(settings, dataset)
    return settings


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _read(text: str) -> Any:
    """JSON, or else a name."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        if text.startswith(("{", "[")):
            raise InputError("A list of numbers in it is damaged.") from None
        return text
