"""Results in a notebook: tables, figures and the player."""

import json
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import nbclient
import nbformat
import numpy as np
import pytest

import em_core as em
import em_explorer
from em_core.data import sample
from tests.engine.test_contract import CASES

ROOT = Path(__file__).parents[2]
FAITHFUL = sample("faithful").data
MARKUP = "</table><img src=x> $a$"
KINDS = {name: case for name, case in CASES.items() if not re.match("[EV][EVI]{2} |[EV][EI]", name)}


def staged(document):
    return json.loads(re.search('id="envelope">(.*?)</script>', document.html)[1])["data"]


def test_the_example_notebook_runs_and_shows_tables_figures_and_the_player(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbclient.execute(nbformat.read(ROOT / "examples" / "tour.ipynb", 4), cwd=tmp_path)
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("<table" in data.get("text/html", "") for data in shown) == 3
    assert sum(data.get("text/html", "").startswith("<iframe") for data in shown) == 1
    assert sum("application/vnd.plotly.v1+json" in data for data in shown) == 4
    assert {path.name for path in tmp_path.iterdir()} == {"faithful.html", "penguins-report.html"}


def test_none_of_it_imports_streamlit():
    code = "import sys; from em_explorer import play; sys.exit('streamlit' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_model_has_a_table_a_figure_and_a_player(name):
    model, data, options = KINDS[name]
    result = em.run(model, data, max_iter=2, **options)
    rows = {key: options[key] for key in ("weights", "sequences") if key in options}
    assert staged(em_explorer.play(result, data, **rows))["timeline"]["last"] == result.n_iter
    assert len(em_explorer.fit_figure(result, data, options.get("weights")).data) >= model.k
    assert {float(entry.values) for entry in result.params.entries()} == set(result.to_frame().to_numpy().ravel())


def test_a_search_plays_the_whole_climb_to_its_answer():
    choice = em.select(FAITHFUL, k=[2], covariance="full")
    whole = em.run(choice.best.model, FAITHFUL, choice.best.optima[0].start)
    assert whole.log_likelihood == pytest.approx(choice.best.log_likelihood, abs=0.01)
    assert staged(em_explorer.play(choice, FAITHFUL)) == staged(em_explorer.play(whole, FAITHFUL))


def test_the_notebook_table_holds_the_parameters():
    result = em.fit(em.Mixture(2), FAITHFUL)
    row = ElementTree.fromstring(result._repr_html_()).find(".//tr[th='Mean (waiting)']")
    np.testing.assert_allclose([float(cell.text) for cell in row.iter("td")], result.params.means[:, 1], rtol=1e-6)


def test_answers_are_one_short_line_and_users_text_stays_text():
    data = FAITHFUL.rename(columns={"waiting": MARKUP})
    choice, found = em.select(data, k=[1, 2]), em.find_segments(data)
    named = em.segment(choice.best, [MARKUP, "b"])
    for answer in choice, choice.best, choice.best.at(0), named, found, em.profile(named):
        assert len(repr(answer)) < 250
        assert "\n" not in repr(answer)
        assert "<img" not in answer._repr_html_()
    figures = em_explorer.fit_figure(choice, data), em_explorer.fit_figure(found), em_explorer.profile_figure(named)
    for figure in figures:
        assert "img src" in str(figure.to_dict())
        assert "<img" not in str(figure.to_dict())
    assert staged(em_explorer.play(found))["timeline"]["last"] > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((), "Give the data"), ((FAITHFUL[["waiting"]],), "no column “eruptions”"), ((FAITHFUL, [1]), "one weight")],
)
def test_the_wrong_data_is_named(arguments, message):
    with pytest.raises(em.InputError, match=message):
        em_explorer.play(em.run(em.Mixture(2), FAITHFUL), *arguments)
