import ast

import numpy as np
import pandas as pd
import pytest

import em_core as em
from em_core.data.own import own_dataset
from em_core.data.reading.options import ReadOptions
from em_core.data.reading.reader import read_file
from em_core.data.samples import sample
from em_core.writing.export import exported, plain_csv
from em_core.writing.script import DATA_FILE, script
from em_explorer.views.fit.current_run import Run
from em_explorer.views.segments.model import run_arguments
from em_explorer.workspace.choice import select_on
from em_explorer.workspace.settings import Settings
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


def check_reproduces(dataset, model, verb, arguments, folder):
    code = script(dataset, model, verb, arguments, "out")
    assert not [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Raise)]
    exec(code, {})
    again = em.load_model(folder / "out-model.json")
    assert (again.names, again.groups, again.logged) == (model.names, model.groups, model.logged)
    ours = em.read_table(exported(dataset.contents, model.score(dataset.contents.values), "csv"))
    pd.testing.assert_frame_equal(em.read_table(folder / "out-segments.csv"), ours, atol=1e-7)


def test_the_script_repeats_a_selection_with_every_choice_and_keeps_text_as_text(dataset, tmp_path):
    arguments = {"k": range(3, 4), "covariance": ["EEE", "VVI"], "prior": em.Prior(), "noise": True, "seed": 3}
    best = select_on(dataset, arguments, None).best
    model = em.segment(best, [HOSTILE, "line\nbreak"], [[0, 2], [1]], dataset.log_sources)
    check_reproduces(dataset, model, "select", arguments, tmp_path)


@pytest.mark.parametrize(
    "changes", [{}, {"max_iter": 3, "covariance": "tied", "prior": True, "fixed": {"means": True}}]
)
def test_the_script_repeats_a_run_on_data_that_came_from_no_file(changes, tmp_path):
    dataset, settings = sample("penguins"), Settings(k=3, start="random_points", seed=4, **changes)
    run = Run(dataset, settings, settings.run(dataset))
    (tmp_path / DATA_FILE).write_bytes(plain_csv(dataset.contents.values))
    check_reproduces(dataset, em.segment(run.result), "run", run_arguments(run), tmp_path)
