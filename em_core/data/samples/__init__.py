"""Real data sets that come with the package, each with its credit."""

from dataclasses import dataclass
from importlib.resources import files

import pandas as pd

from em_core.data.dataset import Dataset, Truth
from em_core.errors import InputError


@dataclass(frozen=True)
class Sample:
    """`groups` names a column of known groups. An `ordered` sample is a series in time."""

    name: str
    about: str
    credit: str
    columns: tuple[str, ...]
    k: int
    groups: str | None = None
    ordered: bool = False
    families: tuple[tuple[str, str], ...] = ()


SAMPLES = {
    "faithful": Sample(
        "Old Faithful",
        "272 eruptions of a geyser: how long each lasted and the wait until the next, in minutes.",
        "Azzalini and Bowman (1990) and Härdle (1991), from R's datasets package (GPL-2 or GPL-3).",
        ("eruptions", "waiting"),
        k=2,
    ),
    "iris": Sample(
        "Iris",
        "Four measurements, in centimetres, of 150 flowers from three species.",
        "Anderson (1935) and Fisher (1936), from R's datasets package (GPL-2 or GPL-3).",
        ("sepal_length", "sepal_width", "petal_length", "petal_width"),
        k=3,
        groups="species",
    ),
    "penguins": Sample(
        "Penguins",
        "Bills, flippers and body mass of 344 penguins from three species, with a few gaps.",
        "Horst, Hill and Gorman (2020) and Palmer Station LTER, from R's palmerpenguins package (CC0).",
        ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"),
        k=3,
        groups="species",
    ),
    "galaxies": Sample(
        "Galaxies",
        "The velocities of 82 galaxies, in thousands of kilometres a second. 26.69 is a known misprint for 26.96.",
        "Postman, Huchra and Geller (1986) and Roeder (1990), from R's MASS package (GPL-2 or GPL-3).",
        ("velocity",),
        k=3,
    ),
    "geyser": Sample(
        "Geyser waiting times",
        "299 successive eruptions of Old Faithful: the wait before each and its duration, in minutes.",
        "Azzalini and Bowman (1990), from R's MASS package (GPL-2 or GPL-3).",
        ("waiting",),
        k=2,
        ordered=True,
    ),
    "earthquakes": Sample(
        "Earthquakes a year",
        "Earthquakes of magnitude 7 and over in each year from 1900 to 2006.",
        "Zucchini, MacDonald and Langrock (2016), from US Geological Survey records.",
        ("count",),
        k=3,
        ordered=True,
        families=(("count", "poisson"),),
    ),
}


def sample(key: str) -> Dataset:
    """Load a sample of `SAMPLES`."""
    if key not in SAMPLES:
        raise InputError(f"There is no such sample. The samples are {', '.join(SAMPLES)}.")
    chosen = SAMPLES[key]
    with (files(__name__) / f"{key}.csv").open("rb") as file:
        frame = pd.read_csv(file)
    return Dataset.from_frame(
        chosen.name,
        frame,
        chosen.columns,
        families=dict(chosen.families),
        k=chosen.k,
        credit=chosen.credit,
        groups=Truth(pd.factorize(frame[chosen.groups])[0]) if chosen.groups else None,
        recipe={"sample": key},
    )
