import json
from pathlib import Path

import pytest

from em_core.errors import InputError
from em_core.progress import silent
from em_explorer.views.project import read_declared
from em_explorer.workspace.project import DESCRIPTION, StoredTable, unzipped, zipped

FROZEN = sorted((Path(__file__).parents[1] / "data" / "projects").glob("*.emproject"))
PARTS = unzipped(FROZEN[0].read_bytes(), 2**20)


def holds_all_of(later, earlier):
    """A later release may add fields."""
    if isinstance(earlier, dict):
        return all(key in later and holds_all_of(later[key], value) for key, value in earlier.items())
    if isinstance(earlier, list):
        return len(later) == len(earlier) and all(map(holds_all_of, later, earlier))
    return later == earlier


def opened_with(change):
    change(description := json.loads(PARTS[DESCRIPTION]))
    return read_declared(PARTS | {DESCRIPTION: json.dumps(description).encode()}, silent)


@pytest.mark.parametrize("path", FROZEN, ids=lambda path: path.stem)
def test_a_project_of_any_version_opens_and_is_saved_again_whole(path):
    parts = unzipped(path.read_bytes(), 2**20)
    project, saved = read_declared(parts, silent), json.loads(parts.pop(DESCRIPTION))
    again = json.loads(project.description())
    assert holds_all_of(again["tables"], saved["tables"])
    assert holds_all_of(again["entries"], saved["entries"])
    assert project.files() == parts


def test_tables_come_back_from_a_recipe_a_paste_clicks_and_a_file():
    edited, pasted, clicked, shops = (table.dataset.data for table in read_declared(PARTS, silent).tables)
    assert (edited.shape, shops.shape) == ((2000, 3), (80, 3))
    assert pasted.to_dict("list") == {"u": [1, 3, 4], "v": [2, 5, 4.5]}
    assert clicked.to_numpy().tolist() == [[10, 5]]


def test_an_unknown_entry_is_passed_over_and_a_missing_file_is_awaited():
    assert "later" not in opened_with(lambda project: project["entries"].update(later=1)).entries
    assert isinstance(read_declared({DESCRIPTION: PARTS[DESCRIPTION]}, silent).tables[-1], StoredTable)


DAMAGE = {
    "not a project": lambda project: project.update(format="other"),
    "newer EM Explorer": lambda project: project.update(version=2),
    "its description": lambda project: project["tables"][2].update(points=[["a", 1]]),
    "entry “habits”": lambda project: project["entries"]["habits"]["fit"].update(eps1=-1),
    "entry “sequences-draws”": lambda project: project["entries"]["sequences-draws"]["chain"].update(steps=10**12),
    "table “shops.csv”": lambda project: project["tables"][3]["choices"].update(columns=["absent"]),
    "table “Clicked points”": lambda project: project["tables"][2].update(points=None),
    "table “Three clusters, edited”": lambda project: project["tables"][0]["recipe"].update(components=[[1]]),
}


@pytest.mark.parametrize("words", DAMAGE)
def test_a_damaged_project_is_refused_with_the_place_named(words):
    with pytest.raises(InputError, match=words):
        opened_with(DAMAGE[words])


def test_a_small_file_that_expands_past_the_limit_is_refused():
    with pytest.raises(InputError, match="more than the 1 MB"):
        unzipped(zipped({"zeros": bytes(2**21)}), 2**20)
