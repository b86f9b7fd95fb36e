"""The visitor's tables, and the one in use, which every page shares."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, count

import streamlit as st

from em_core.data import DEFAULT_PRESET, PRESETS, SAMPLES, Dataset, preset, sample
from em_core.errors import InputError
from em_core.limits import MAX_BYTES_IN_TABLES
from em_explorer.server.memory import bytes_held
from em_explorer.workspace.uploads import Opened

TYPED_NAME = "Your points"


@dataclass(frozen=True)
class Table:
    """`opened` is the file or the pasted cells that the data set was read from."""

    dataset: Dataset
    opened: Opened | None = None


def tables() -> dict[str, Table]:
    """Every source that the visitor has chosen, as they left it, by `source_key`. The last is the one in use."""
    return st.session_state.setdefault("tables", {})


class NoRoom(InputError):
    """The visitor's tables would take more memory than one visitor may."""


def check_room(opened: Iterable[Opened | None]) -> None:
    """Small files can expand to large tables, so it is their cells that are weighed."""
    if bytes_held(list(opened), set()) > MAX_BYTES_IN_TABLES:
        raise NoRoom(
            f"Once expanded, your tables may take {MAX_BYTES_IN_TABLES // 2**20:,} MB together. "
            "Remove one under “Project”, or use a smaller file."
        )


def current_table() -> Table:
    return next(reversed(tables().values()), None) or Table(_example(st.session_state.get("example", DEFAULT_PRESET)))


def current_dataset() -> Dataset:
    """The data that every page works on."""
    return current_table().dataset


def open_on(key: str = DEFAULT_PRESET) -> None:
    """Until the visitor chooses data, this page shows this preset. Other pages keep their own opening examples."""
    st.session_state["example"] = key


@cache
def _example(key: str) -> Dataset:
    return preset(key)


def set_dataset(dataset: Dataset, opened: Opened | None = None) -> None:
    """Make `dataset` the data that every page works on, in place of any table of its name."""
    held, key = tables(), source_key(dataset)
    earlier = held.pop(key, None)
    held[key] = Table(dataset, opened or (earlier.opened if earlier else None))


def switch_source(key: str) -> None:
    set_dataset(tables()[key].dataset if key in tables() else as_bundled(key))


def as_bundled(key: str) -> Dataset:
    return preset(key) if key in PRESETS else sample(key)


def own_datasets() -> dict[str, Dataset]:
    """What the visitor brought, made or edited, by name."""
    own = {key: table.dataset for key, table in tables().items() if key not in PRESETS and key not in SAMPLES}
    return dict(sorted(own.items()))


def table_from(identity: str) -> Table | None:
    """The table that was read from the upload with this identity."""
    return next((each for each in tables().values() if each.opened and each.opened.upload.identity == identity), None)


def source_key(dataset: Dataset) -> str:
    """A key of `PRESETS` or `SAMPLES`, or of `own_datasets`. It stays when the seed or the columns change."""
    recipe = dataset.recipe or {}
    return ("components" not in recipe and (recipe.get("preset") or recipe.get("sample"))) or own_key(dataset.name)


def own_key(name: str) -> str:
    return f"own:{name}"


def named_apart(dataset: Dataset) -> Dataset:
    """Numbered if need be, so that it takes the place of no table with other cells."""
    if source_key(dataset) != own_key(dataset.name):
        return dataset
    cells = {own.name: own.contents.digest for own in own_datasets().values()}
    names = chain([dataset.name], (f"{dataset.name} ({number})" for number in count(2)))
    name = next(name for name in names if cells.get(name) in (None, dataset.contents.digest))
    return dataset if name == dataset.name else replace(dataset, name=name)
