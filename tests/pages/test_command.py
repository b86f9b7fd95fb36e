"""The `em-explorer` command, where it needs no browser."""

import os
import sys

import pandas as pd
import pytest

import em_core as em
from em_core.data import sample
from em_explorer.server import command

PENGUINS = sample("penguins").values


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", dict(os.environ))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["em-explorer", *arguments])
        command.main()

    return run


def test_segment_writes_every_row_and_a_report_and_prints_the_finding(run, capsys, tmp_path):
    PENGUINS.to_csv("my birds.csv", sep=";", decimal=",", index=False)
    run("segment", "my birds.csv", "--leave-out", "species", "--k", "3")
    printed, found = capsys.readouterr(), em.find_segments(PENGUINS.drop(columns="species"), k=3)
    rows = em.read_table("my birds-segments.csv")
    pd.testing.assert_frame_equal(rows[PENGUINS.columns], em.read_table("my birds.csv"))
    assert rows["segment"].tolist() == found.score(PENGUINS).to_frame()["segment"].tolist()
    assert found.verdict.headline in printed.out
    assert found.verdict.headline in (tmp_path / "my birds-report.html").read_text(encoding="utf-8")
    assert "%" in printed.err


def test_a_workbook_gives_a_workbook_in_the_folder_asked_for(run, tmp_path):
    sample("faithful").data.to_excel("geyser.xlsx", index=False)
    (tmp_path / "out").mkdir()
    run("segment", "geyser.xlsx", "--out", "out")
    sheets = pd.read_excel("out/geyser-segments.xlsx", sheet_name=None, engine="calamine")
    assert len(next(iter(sheets.values()))) == 272
    assert len(sheets) > 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "“absent.csv” cannot be opened"),
        (["segment", "absent.csv"], "“absent.csv” cannot be opened"),
        (["segment", "empty.csv"], "The file is empty"),
        (["segment", "one_row.csv"], "no column to find segments in"),
        (["segment", "dates.csv"], "Add --day-first true .Day first. or --day-first false"),
        (["segment", "dates.csv", "--day-first", "true", "--leave-out", "z"], "no column “z”"),
        (["segment", "dates.csv", "--out", "nowhere"], "no folder “nowhere”"),
        (["dates.csv", "empty.csv"], "Give one file"),
    ],
)
def test_bad_input_ends_with_its_message_and_writes_nothing(run, tmp_path, arguments, message):
    (tmp_path / "empty.csv").touch()
    (tmp_path / "one_row.csv").write_text("a,b\n1,2\n")
    (tmp_path / "dates.csv").write_text("day,x\n01/02/2024,1.5\n07/03/2024,2.5\n03/11/2024,3.1\n09/01/2024,0.2\n")
    with pytest.raises(SystemExit, match=message):
        run(*arguments)
    assert len(list(tmp_path.iterdir())) == 3


def test_streamlits_options_pass_through_on_either_side_of_the_file(run, tmp_path, monkeypatch):
    (tmp_path / "a.csv").touch()
    monkeypatch.setattr(command, "streamlit_run", lambda app, options: passed.extend(options))
    passed = []
    run("--server.port", "8600", "--theme.base=dark", "a.csv", "--server.headless", "true")
    assert passed == ["--server.port", "8600", "--theme.base=dark", "--server.headless", "true"]
    assert os.environ[command.OPENING_FILE] == str(tmp_path / "a.csv")
