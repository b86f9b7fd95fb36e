"""The sheets that follow the rows in a workbook of found segments."""

import pandas as pd

from em_core.segments.finding import FoundSegments
from em_core.segments.profiles import profile
from em_core.segments.sentences import describe
from em_core.writing.memo import doubts_about
from em_core.writing.methods import segment_methods


def summary_sheets(found: FoundSegments) -> dict[str, pd.DataFrame]:
    """They describe the table that the segments were found in."""
    profiles, verdict, treatments = profile(found), found.verdict, found.treatments.values()
    lines = [
        ("Finding", verdict.headline),
        *zip(found.names, describe(profiles), strict=True),
        ("How firm", " ".join(verdict.reasons)),
        *(("Doubt", doubt) for doubt in doubts_about(found)),
        ("Methods", segment_methods(found)),
    ]
    measures = pd.DataFrame(profiles.measures, dtype=object)[["column", "kind", "level"]]
    # Segments may have any names, so the headings are set last.
    figures = pd.concat([measures, pd.DataFrame(profiles.values), pd.Series(profiles.overall)], axis=1)
    columns = [(one.column, found.ranked_columns.get(one.column), one.how, one.why) for one in treatments]
    return {
        "Summary": pd.DataFrame(lines, columns=["About", "Summary"]),
        "Profiles": figures.set_axis(["Column", "Measure", "Level", *found.names, "All"], axis=1),
        "Columns": pd.DataFrame(columns, columns=["Column", "Separates", "Treated as", "Why"]),
        "Fits": found.choice.table,
    }
