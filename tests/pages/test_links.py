import json
import tracemalloc
from contextlib import suppress
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as some

import em_core as em
from em_core.data.dataset import Dataset
from em_core.data.generators import Component
from em_core.data.presets import PRESETS, preset
from em_core.data.samples import SAMPLES, sample
from em_explorer.views.starts.plan import LINK_ENTRIES, Lane, Plan
from em_explorer.workspace.links import DATA_KEYS, MOST_CHARACTERS, SETTINGS_KEYS, Link, read_link, write_link
from em_explorer.workspace.settings import Settings

# Links as format 1 wrote them. People keep these, so neither they nor what they open may ever change.
TYPED = (
    "sample=faithful&columns=eruptions,waiting&k=2&covariance=diag&start=%7B%22means%22:%5B%5B2.0,80.0%5D,%5B5.0,55.0"
    "%5D%5D,%22covariances%22:%5B%5B1.0,100.0%5D,%5B1.0,100.0%5D%5D%7D&eps1=0.001&max_iter=50&prior=true&v=1"
)
RACE = (
    "preset=four_blobs&data_seed=7&columns=x,y&k=4&view=race&lanes=%5B%5B%22kmeans%22,1%5D,%5B%22kmeans%2B%2B%22,2%5D,"
    "%5B%22random_points%22,3%5D,%5B%22random_responsibilities%22,4%5D%5D&v=1"
)
MANY = "sample=galaxies&columns=velocity&k=3&view=many&count=50&chosen=6&v=1"
MAP = "sample=galaxies&columns=velocity&k=3&view=map&base=%5B%22random_points%22,2%5D&swept=1&size=40&cell=99&v=1"
FAIL = "view=fail&failure=plateau&v=1"
# And as format 2 did.
FAMILIES = (
    "sample=faithful&columns=eruptions,waiting&data=%7B%22families%22:%7B%22waiting%22:%7B%22family%22:%22von_mises%22,"
    "%22period%22:120.0,%22lowest%22:0.0%7D%7D%7D&k=2&tails=student&v=2"
)
FROZEN = (TYPED, RACE, MANY, MAP, FAIL, FAMILIES)
SPECIES = em.Ordinal(["Adelie", "Chinstrap", "Gentoo"])


def opened(query):
    entries = dict(parse_qsl(query, keep_blank_values=True)) if isinstance(query, str) else query
    link = read_link(entries, LINK_ENTRIES)
    return link, link and Plan.from_link(link)


def test_frozen_links_open_the_same_runs():
    link, _ = opened(TYPED)
    start = {"means": [[2, 80], [5, 55]], "covariances": [[1, 100], [1, 100]]}
    assert link.dataset.digest == sample("faithful").digest
    assert link.settings == Settings(2, "diag", start, 0, 0.001, 1e-6, 50, prior=True)

    link, plan = opened(RACE)
    begun = [lane.under(link.settings).run(link.dataset).trace.log_likelihood[0] for lane in plan.lanes]
    assert begun == pytest.approx([-1973.554, -1981.806, -3254.508, -2783.144], abs=1e-3)

    methods = ("kmeans", "kmeans++", "random_points", "random_responsibilities")
    assert opened(MANY)[1] == Plan("many", count=50, methods=methods, first_seed=0, chosen=6)
    assert opened(MAP)[1] == Plan("map", base=Lane("random_points", 2), swept=1, size=40, cell=99)
    assert opened(FAIL)[1] == Plan("fail", failure="plateau")


def test_a_frozen_link_carries_the_tails_and_a_familys_settings():
    link, _ = opened(FAMILIES)
    assert link.settings.model(link.dataset) == em.Mixture(2, families={"waiting": em.VonMises(120)}, tails="student")


def test_what_a_link_means_by_leaving_a_setting_out_never_changes():
    released = {"covariance": "full", "start": "kmeans++", "seed": 0, "eps1": 1e-4, "eps2": 1e-6, "max_iter": 1000}
    released |= {"prior": False, "accelerate": False, "noise": False, "fixed": {}, "tails": "gaussian"}
    assert released.items() <= opened("sample=iris&v=1")[0].settings.to_json().items()


@pytest.mark.parametrize("query", FROZEN)
def test_what_a_link_opens_is_written_as_that_link(query):
    link, plan = opened(query)
    assert write_link(Link(link.dataset, link.settings, plan.entries() if link.extras else {})) == query


@pytest.mark.parametrize(
    "dataset",
    [
        *(preset(key, seed=3) for key in PRESETS),
        *(sample(key) for key in SAMPLES),
        preset(components=[Component(30, (0.1, 1e-7, 3), (1, 2, 1 / 3), -0.25)] * 2),
        sample("penguins").choose(["body_mass_g", "species"]).with_log("body_mass_g"),
        sample("penguins").choose(
            ["body_mass_g", "bill_depth_mm", "species"],
            families={"body_mass_g": em.BoxCox(0.5), "bill_depth_mm": "gamma", "species": SPECIES},
        ),
    ],
    ids=lambda dataset: dataset.name,
)
def test_a_link_reopens_the_same_data_and_start_to_the_last_digit(dataset):
    start = Settings(start="random_points", max_iter=1).run(dataset).params
    held = {"means" if dataset.covariates else "weights": True}
    for settings in Settings(start=start, eps2=0, accelerate=True), Settings(3, seed=9, fixed=held):
        link = read_link(dict(parse_qsl(write_link(Link(dataset, settings)))))
        assert (link.dataset.digest, link.settings) == (dataset.digest, settings)


def test_a_visitors_own_data_has_no_link():
    own = Dataset.from_frame("secret", pd.DataFrame({"salary": [1.0, 2.0, 4.0]}))
    with pytest.raises(em.InputError, match="never holds uploaded"):
        write_link(Link(own, Settings()))


def test_a_start_too_long_for_an_address_has_no_link():
    start = {"covariances": np.random.default_rng(0).random((50, 5, 5))}
    with pytest.raises(em.InputError, match="too many typed numbers"):
        write_link(Link(preset(), Settings(50, start=start)))


def test_entries_that_are_not_ours_are_passed_over():
    assert opened("utm_source=mail") == (None, None)
    assert opened(f"{MANY}&fbclid=abc")[1] == opened(MANY)[1]


@pytest.mark.parametrize("query", FROZEN)
def test_a_link_cut_short_anywhere_never_opens_as_another_run(query):
    for length in range(query.index("="), len(query)):
        with pytest.raises(em.InputError):
            opened(query[:length])


@pytest.mark.parametrize(
    ("query", "change", "message"),
    [
        (TYPED, "v=3", "format 1 or 2"),
        (FAMILIES, "tails=cauchy", "tails must be"),
        (FAMILIES, 'data={"families":{"waiting":"weibull"}}', "no family “weibull”"),
        (FAMILIES, 'data={"families":{"waiting":{"family":"weibull"}}}', "no family “weibull”"),
        (FAMILIES, 'data={"families":{"waiting":{"family":"von_mises","period":"day"}}}', "damaged"),
        (TYPED, "k=51", "K must be"),
        (TYPED, "k=3", "must be 3 × 2"),
        (TYPED, "eps1=NaN", "ε₁ must be"),
        (TYPED, "sample=../x", "no such sample"),
        (TYPED, "columns=height", "no column"),
        (TYPED, "start=best", "start must be"),
        (TYPED, "start=" + "[" * 9000, "damaged"),
        (TYPED, "start=" + "x" * MOST_CHARACTERS, "longer than"),
        (RACE, "data_seed=-1", "seed must be"),
        (RACE, 'data={"components":[[1000001,[0],[1],0]]}', "size"),
        (RACE, 'lanes=[["kmeans",0]]', "2 to 4"),
        (RACE, 'lanes=[["kmeans",0],[{"means":[1]},0]]', "must be 4 × 2"),
        (MANY, "count=1001", "1 to 1,000"),
        (MANY, "chosen=50", "0 to 49"),
        (MAP, "cell=1600", "0 to 1,599"),
        (MAP, "swept=3", "0 to 2"),
        (MAP, "size=4000", "size of the grid"),
        (FAIL, "failure=none", "way to fail"),
    ],
    ids=lambda value: value[:20],
)
def test_a_value_out_of_range_is_named(query, change, message):
    with pytest.raises(em.InputError, match=message):
        opened(f"{query}&{change}")


PARAMETERS = ["means", "weights", "covariances", "rates"]
DATA_CHOICES = ["components", "hidden", "logged", "families", "weight_column", "restore_codes", "sample"]
WORDS = some.sampled_from([*PARAMETERS, *DATA_CHOICES, "waiting", "x", "kmeans", "poisson", "map"])
VALUES = some.recursive(
    some.none()
    | some.booleans()
    | some.integers(-2, 60)
    | some.integers()
    | some.floats()
    | WORDS
    | some.text(max_size=4),
    lambda inner: some.lists(inner, max_size=4) | some.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)


@given(
    some.sampled_from(FROZEN),
    some.dictionaries(
        some.sampled_from([*DATA_KEYS, *SETTINGS_KEYS, *LINK_ENTRIES]),
        VALUES.map(json.dumps) | WORDS,
        min_size=1,
        max_size=2,
    ),
)
def test_any_values_open_or_get_a_message(query, changes):
    with suppress(em.InputError):
        assert isinstance(opened(dict(parse_qsl(query)) | changes)[1], Plan)


def test_garbled_links_open_or_get_a_message_in_little_memory():
    random, outcomes = np.random.default_rng(0), set()
    queries = [*FROZEN, write_link(Link(preset(components=[Component(30, (0, 1), (1, 2))] * 2), Settings()))]
    for query in queries:
        opened(query)
    tracemalloc.start()
    for _ in range(200):
        letters = list(queries[random.integers(len(queries))])
        for at in random.integers(len(letters), size=random.integers(1, 4)):
            letters[at] = random.choice([*'0199-.e,:"[]{}%&=', "", "null", "1e999", "9" * 30, "\x00", "%FF"])
        try:
            opened("".join(letters))
            outcomes.add("opened")
        except em.InputError:
            outcomes.add("refused")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outcomes == {"opened", "refused"}
    assert peak < 50 * 2**20
