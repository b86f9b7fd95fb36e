import numpy as np
import pandas as pd
import pytest

from em_core.data import own_dataset, read_file
from em_core.progress import silent
from em_explorer.workspace import dataset
from em_explorer.workspace.project import DESCRIPTION, Project, read_project
from em_explorer.workspace.uploads import Opened, Upload


def test_tables_are_weighed_as_expanded_and_together(monkeypatch):
    content = pd.DataFrame({"x": np.arange(2**19) % 3 / 2, "note": "word"}).to_parquet()
    opened = Opened(Upload("small.parquet", content), read_file(content))
    table = dataset.Table(own_dataset("small", opened.contents), opened)
    project = Project([table], {})
    parts = {DESCRIPTION: project.description(), **project.files()}
    monkeypatch.setattr(dataset, "MAX_BYTES_IN_TABLES", 28 * 2**20)
    assert len(content) < 2**19
    assert len(read_project(parts, silent).tables) == 1
    with pytest.raises(dataset.NoRoom, match="28 MB together"):
        read_project(parts, silent, [table])
