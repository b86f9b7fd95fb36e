import numpy as np
import openpyxl
import pandas as pd
import pytest

import em_core as em
import em_explorer
from em_core.progress import silent
from em_core.writing import sizes_in_words, state_memo

LABELS = np.arange(120) % 4 // 3
TABLE = pd.DataFrame(np.random.default_rng(0).normal(9 * LABELS[:, None], size=(120, 2)), columns=["=1+1", "All"])


@pytest.fixture(scope="module")
def found():
    return em.segment(em.find_segments(TABLE), ["=cmd()", "All"])


def test_a_workbook_has_the_summary_the_profiles_and_the_fits_after_the_rows(found, tmp_path):
    em.export(found, TABLE, path := tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(path)
    assert book.sheetnames == ["Rows", "Summary", "Profiles", "Columns", "Fits"]
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert book["Summary"]["B2"].value == "Two separate groups."
    heads, shares, first, _ = book["Profiles"].values
    assert heads[3:] == ("=cmd()", "All", "All")
    assert shares[3:] == pytest.approx([0.75, 0.25, 1], abs=1e-3)
    assert first[3:] == pytest.approx([*TABLE["=1+1"].groupby(LABELS).mean(), TABLE["=1+1"].mean()], abs=0.02)
    assert book["Fits"].max_row == 1 + len(found.choice.table)


@pytest.mark.parametrize(
    ("weights", "sizes"),
    [
        (1 + 6 * LABELS, ["210 rows, 70%", "90 rows, 30%"]),
        (0.5 + 3 * LABELS, ["30 rows, 70% by weight", "90 rows, 30% by weight"]),
    ],
)
def test_frequencies_count_as_rows_and_sampling_weights_only_in_the_share(weights, sizes):
    weighted = em.find_segments(TABLE, weights=weights)
    assert sizes_in_words(weighted, weighted.score(TABLE)) in (sizes, sizes[::-1])


def test_the_states_of_shuffled_steps_are_described_as_those_of_the_series():
    chain, shuffled = em.fit(em.HiddenMarkov(2), TABLE), TABLE.sample(frac=1, random_state=0)
    memo = state_memo(chain, shuffled, silent, None, np.argsort(shuffled.index), 0)
    assert "changes state 59 times" in memo.lead
    by_state = TABLE["All"].groupby(LABELS)
    np.testing.assert_allclose(memo.profiles.values[2], by_state.mean(), atol=1e-6)
    np.testing.assert_allclose(memo.profiles.high[2] - by_state.mean(), 1.96 * by_state.sem(ddof=0), rtol=0.01)


def test_a_report_refuses_another_table_or_a_plain_mixture(found):
    with pytest.raises(em.InputError, match="table of 120 rows"):
        em_explorer.report(found, TABLE.head(50))
    with pytest.raises(em.InputError, match="find_segments"):
        em_explorer.report(found.choice.best, TABLE)
