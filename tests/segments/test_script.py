import ast

import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core.data.own import own_dataset
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.reader import read_file
from em_core.data.samples import sample
from em_core.segments import treatments_chosen
from em_core.writing.export import exported, plain_csv
from em_core.writing.script import DATA_FILE, script
from tests.made_up import mixed_table, with_gaps

HOSTILE = 'a\'); raise SystemExit #""" {x} \\'


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def dataset(tmp_path):
    table = with_gaps(mixed_table(), 0.05).rename(columns={"a": HOSTILE})
    table = table.assign(b=np.exp(table["b"]).mask(table.index % 50 == 1, -999), times=np.arange(300) % 3)
    (path := tmp_path / 'it\'s; a "file".csv').write_text(table.to_csv(sep=";", decimal=",", index=False))
    contents = read_file(path.read_bytes(), ReadOptions(decimal=",")).contents
    own = own_dataset(path.name, contents, path.name, {"decimal": ","}).with_log("b")
    return own.choose(families={"visits": "poisson"}, weight_column="times", restore_codes=("heads",))


def check_reproduces(dataset, arguments, names, folder):
    table = dataset.contents.values.drop(columns=dataset.weight_column or [])
    model = em.segment(em.find_segments(table, weights=dataset.weights, **arguments), names)
    code = script(dataset, model.names, arguments, "out")
    assert not [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Raise)]
    exec(code, {})
    assert em.load_model(folder / "out-model.json").names == model.names
    ours = em.read_table(exported(dataset.contents, model.score(dataset.contents.values), "csv"))
    pd.testing.assert_frame_equal(em.read_table(folder / "out-segments.csv"), ours, atol=1e-7)


def test_the_script_repeats_every_choice_and_keeps_text_as_text(dataset, tmp_path):
    treat = treatments_chosen(dataset.choose([name for name in dataset.columns if name != HOSTILE]))
    assert treat == {HOSTILE: "describe only", "b": "skewed", "visits": "count"}
    arguments = {"k": 2, "treat": treat, "restore_codes": ["heads"], "covariance": "EEE", "noise": True, "seed": 3}
    check_reproduces(dataset, arguments, [HOSTILE, "line\nbreak"], tmp_path)


def test_the_script_works_on_data_that_came_from_no_file(tmp_path):
    dataset = sample("penguins")
    (tmp_path / DATA_FILE).write_bytes(plain_csv(dataset.contents.values))
    check_reproduces(dataset, {"treat": treatments_chosen(dataset)}, None, tmp_path)
