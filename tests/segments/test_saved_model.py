import io
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core import limits
from tests.made_up import CODES, FURTHER_FAMILIES, further_table, groups, mixed_table, with_gaps

FROZEN = Path(__file__).parents[1] / "data" / "saved_models"
FAMILIES = {"visits": "poisson", "heads": em.Binomial(5)}


def coded_table():
    table = with_gaps(mixed_table(), 0.05)
    table.loc[::40, "a"] = 9999
    return table.assign(member=np.arange(300) % 3 == 0, total=table["b"] * 2, same=1.0)


def cases():
    rows, table = groups(d=3)[0], coded_table()
    prior = em.Prior(concentration=2, scale=np.eye(3).tolist(), mean=[0, 1, 2], dof=7)
    yield from ((em.Mixture(3, code), rows) for code in CODES)
    yield em.Mixture(2, "V"), rows[:, 0]
    yield em.Mixture(1), rows
    yield em.Mixture(2, prior=prior), rows
    yield em.Mixture(2, families=FAMILIES, noise=True), table
    yield em.Mixture(2, families=FAMILIES, restore_codes=["a"]), table
    yield em.Mixture(2, families={0: "poisson"}), table[["visits"]].to_numpy()
    yield em.Mixture(2, families={}), table[["colour", "member"]]
    yield em.HiddenMarkov(2, "diag", FAMILIES, em.Prior()), table
    yield em.Mixture(2, families=FURTHER_FAMILIES, tails="student"), with_gaps(further_table())
    yield em.HiddenMarkov(2, families=FURTHER_FAMILIES), further_table()
    yield em.HiddenMarkov(2), table[["colour"]]


@pytest.mark.parametrize(("model", "data"), list(cases()), ids=lambda value: getattr(value, "covariance", ""))
def test_every_model_comes_back_exactly(model, data):
    result = em.run(model, data, max_iter=5)
    loaded = em.load_model(content := em.save_model(result))
    assert (loaded.model, loaded.schema) == (result.model, result.schema)
    np.testing.assert_equal(loaded.params.as_dict(), result.params.as_dict())
    np.testing.assert_array_equal(loaded.predict_proba(data), result.predict_proba(data))
    np.testing.assert_array_equal(loaded.log_density(data), result.log_density(data))
    pd.testing.assert_frame_equal(loaded.sample(20), result.sample(20))
    assert em.save_model(loaded) == content


def test_names_groups_and_logarithms_come_back_through_a_file(tmp_path):
    table = pd.DataFrame(np.exp(groups(d=2)[0]), columns=["dépense", '"x"\n'])
    result = em.run(em.Mixture(3), table.assign(**{"log(dépense)": np.log(table["dépense"])}).iloc[:, 1:])
    saved = em.segment(result, ["=1+1", "名前"], [[0, 2], [1]], {"log(dépense)": "dépense"})
    em.save_model(saved, tmp_path / "model.json")
    loaded = em.load_model(tmp_path / "model.json")
    assert (loaded.names, loaded.groups, loaded.logged) == (saved.names, saved.groups, saved.logged)
    np.testing.assert_array_equal(loaded.predict(table), result.predict(loaded.score(table).cells.data))


every_frozen_file = pytest.mark.parametrize("name", sorted(path.stem for path in FROZEN.glob("*.json")))


@every_frozen_file
def test_a_frozen_file_still_gives_the_answers_it_gave(name):
    expected = pd.read_csv(FROZEN / f"{name}.csv")
    scores = em.load_model(FROZEN / f"{name}.json").score(expected).to_frame()
    assert scores.iloc[:, 0].tolist() == expected[scores.columns[0]].tolist()
    np.testing.assert_allclose(scores.iloc[:, 1:-1], expected[scores.columns[1:-1]], rtol=1e-9, atol=1e-12)


@pytest.fixture(scope="module")
def content():
    return em.save_model(em.load_model(FROZEN / "version_1_mixture.json"))


def test_a_file_that_an_editor_saved_again_still_opens(content):
    for encoding in ("utf-8-sig", "utf-16"):
        text = json.dumps(json.loads(content), indent=4, sort_keys=True).replace("\n", "\r\n")
        assert em.save_model(em.load_model(io.BytesIO(text.encode(encoding)))) == content


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: content[:-40], "cut short"),
        (lambda content: content.replace(b'"version": 2', b'"version": 3'), "newer"),
        (lambda content: content.replace(b'"means": [[', b'"means": [[1e-9,'), "changed since"),
        (lambda content: b"a,b\n1,2\n", "not a model"),
        (lambda content: b"", "not a model"),
        (lambda content: b"\x80\x04\x95 pickled", "not a model"),
        (lambda content: b"[" * 100_000, "not a model"),
        (lambda content: b"[" + b"[]," * 2_000_000 + b"0]", "not a model"),
        (lambda content: content + b" " * limits.MAX_MODEL_BYTES, "at most 64 MB"),
    ],
)
def test_a_wrong_file_gets_a_message_that_names_the_cause(content, change, message):
    with pytest.raises(em.InputError, match=message):
        em.load_model(change(content))


def test_the_size_limit_holds_from_both_sides_for_saving_too(content, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MODEL_BYTES", len(content))
    model = em.load_model(content)
    monkeypatch.setattr(limits, "MAX_MODEL_BYTES", len(content) - 1)
    with pytest.raises(em.InputError, match="at most"):
        em.save_model(model)


def test_damaged_bytes_are_refused_unless_they_change_nothing(content):
    chance = random.Random(0)
    for _ in range(1500):
        at = chance.randrange(len(content))
        put = chance.choice([b"", bytes([chance.randrange(256)]), b"7", b"-", b"e9", content[at : at + 9] * 2])
        try:
            loaded = em.load_model(content[:at] + put + content[at + chance.choice([0, 1, 1, 20]) :])
        except em.InputError:
            continue
        assert em.save_model(loaded) == content


ODD = [None, True, 0, -1, 2, 0.5, 10**400, 1e308, 1e299, -1e200, 1e-320, float("nan"), float("inf"), "", "x", "0.5"]
ODD += ["\ud800", "gaussian", "poisson", "hidden_markov", "E", [], [[]], [1, [2]], [0, 0], ["a"], {}, {"a": 1}]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.filterwarnings("error")
@every_frozen_file
def test_an_edited_file_without_its_checksum_is_refused_clearly_or_works(name):
    chance, table, opened = random.Random(1), pd.read_csv(FROZEN / f"{name}.csv"), 0
    for _ in range(1500):
        document = json.loads((FROZEN / f"{name}.json").read_bytes())
        del document["checksum"]
        holder, key = chance.choice(list(places(document)))
        if chance.random() < 0.15:
            del holder[key]
        else:
            holder[key] = chance.choice(ODD)
        try:
            loaded = em.load_model(json.dumps(document).encode())
            scores = loaded.score(table)
        except em.InputError as error:
            str(error).encode()
            continue
        opened += 1
        np.testing.assert_allclose(scores.probabilities[scores.placed].sum(axis=1), 1, err_msg=str(document))
        em.save_model(loaded)
    assert opened > 20
