"""Small tables as HTML, which takes segments' colours and is copied into a spreadsheet whole."""

import html
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

import em_core as em
from em_core.segments import DESCRIBE_ONLY, Profiles, outside_columns, written
from em_core.wording import capitalised, percent
from em_explorer.pictures.palette import NEUTRAL, colour

ABOVE, BELOW = "#D6604D", "#8073AC"
FULL_SHADE_AT = 1.5  # standard deviations
LONGEST_CELL = 80
MOST_COLUMNS, MOST_MEASURES, MOST_LEVELS = 40, 40, 10

Row = tuple[str, Iterable[str]]
"""A heading and its `cell`s."""


def segment_colours(segmentation: em.Segmentation) -> list[str]:
    """For each label."""
    return [colour(position) for position in range(len(segmentation.names))] + [NEUTRAL] * segmentation.model.noise


def text(value: object) -> str:
    whole = str(value)
    return html.escape(whole if len(whole) <= LONGEST_CELL else f"{whole[: LONGEST_CELL - 1]}…")


def swatch(shade: str) -> str:
    return f'<span class="em-swatch" style="background:{shade}"></span>'


def labels(segmentation: em.Segmentation) -> list[str]:
    """Each label's colour and name."""
    named = zip(segment_colours(segmentation), segmentation.label_names, strict=True)
    return [swatch(shade) + text(name) for shade, name in named]


def cell(markup: str, shade: str = NEUTRAL, strength: float = 0.0) -> str:
    tint = f' style="background:{shade}{round(110 * min(strength, 1)):02X}"' if strength > 0.04 else ""
    return f"<td{tint}>{markup}</td>"


def table(name: str, heads: Sequence[str], rows: Iterable[Row]) -> str:
    """Everything is markup already."""
    top = "".join(f"<th>{head}</th>" for head in heads)
    body = "".join(f'<tr><th scope="row">{heading}</th>{"".join(cells)}</tr>' for heading, cells in rows)
    whole = f"<table><thead><tr>{top}</tr></thead><tbody>{body}</tbody></table>"
    return f'<div class="em-table" data-table="{name}" tabindex="0">{whole}</div>'


def profile_table(profiles: Profiles, segments: slice = slice(None)) -> str:
    heads = labels(profiles.segmentation)[: len(profiles.segmentation.names)][segments]
    return table("profiles", ["", *heads, "All"], _profile_rows(profiles, segments))


def _profile_rows(profiles: Profiles, segments: slice) -> Iterator[Row]:
    for at in chain([0], *_tabled(profiles)):
        kind, column, level = profiles.measures[at]
        heading = {"share": "Estimated share", "mean": text(column), "category": f"{text(column)}: {text(level)}"}
        cells = []
        for position, offset in enumerate(profiles.offsets[at]):
            markup = written(profiles, at, profiles.values[at, position])
            if profiles.low is not None and profiles.high is not None and np.isfinite(profiles.low[at, position]):
                low, high = (written(profiles, at, end[at, position]) for end in (profiles.low, profiles.high))
                markup += f" <small>{low} to {high}</small>"
            cells.append(cell(markup, ABOVE if offset > 0 else BELOW, abs(offset) / FULL_SHADE_AT))
        overall = cell(written(profiles, at, profiles.overall[at]))
        yield heading.get(kind, f"{text(column)} <small>{kind}</small>"), [*cells[segments], overall]


def telling_measures(profiles: Profiles) -> dict[str, list[int]]:
    """Each column's measures, commonest level first. The columns that tell the segments apart best come first."""
    segmentation, by_column = profiles.segmentation, dict[str, list[int]]()
    for at in np.argsort(-profiles.overall[1:], kind="stable") + 1:
        by_column.setdefault(profiles.measures[at].column, []).append(int(at))
    ranked = list(segmentation.ranked_columns.index) if isinstance(segmentation, em.FoundSegments) else []
    order = dict.fromkeys([*ranked, *(measure.column for measure in profiles.measures[1:])])
    return {name: by_column[name] for name in order if name in by_column}


def _tabled(profiles: Profiles) -> list[list[int]]:
    """The measures of as many columns as there is room for. The first of two levels only mirrors the second."""
    columns = [sorted(each[:MOST_LEVELS])[len(each) == 2 :] for each in telling_measures(profiles).values()]
    return columns[: np.searchsorted(np.cumsum(list(map(len, columns))), MOST_MEASURES, "right")]


def about_profiles(profiles: Profiles) -> str:
    noun, columns, shown = profiles.segmentation.noun, telling_measures(profiles), len(_tabled(profiles))
    found = profiles.segmentation
    is_corrected = isinstance(found, em.FoundSegments) and len(found.names) > 1 and bool(outside_columns(found))
    notes = [
        f"Means and shares, in which a doubtful row counts partly in each {noun}.",
        is_corrected and "Columns that only describe are corrected for the rows that are misplaced.",
        len(profiles.segmentation.names) > 1 and "Red is above the whole, and purple below.",
        shown < len(columns) and f"These are the first {shown} of {len(columns):,} columns.",
        max(map(len, columns.values())) > MOST_LEVELS and f"A column shows its {MOST_LEVELS} commonest categories.",
        profiles.low is not None and "The small figures are 95% intervals: where the true value is likely to lie.",
        profiles.failed and f"In {profiles.failed} resamples a {noun} collapsed, so they are, if anything, too narrow.",
    ]
    return " ".join(note for note in notes if note)


def columns_table(found: em.FoundSegments, most: int = 5 * MOST_COLUMNS) -> str:
    """What was done to each column, and how much of its variation lies between the segments, highest first."""
    shares, parted = found.ranked_columns, len(found.names) > 1

    def row(name: str) -> Row:
        treatment, bar = found.treatments[name], ""
        if name in shares:
            shade = colour(0, 0.75) if treatment.modelled else NEUTRAL
            filled = f'<span style="width:{shares[name]:.0%};background:{shade}"></span>'
            bar = f'<span class="em-bar">{filled}</span>{percent(shares[name])}'
        cells = [*[bar] * parted, capitalised(treatment.how), html.escape(treatment.why)]
        return text(name), map(cell, cells)

    names = list(dict.fromkeys([*shares.index, *found.treatments]))
    rows = [*map(row, names[:most]), *[(f"and {len(names) - most:,} more", ())] * (len(names) > most)]
    return table("columns", ["Column", *["Separates"] * parted, "Treated as", "Why"], rows)


def about_columns(found: em.FoundSegments) -> str:
    separates = "“Separates” is the share of a column's variation that lies between the segments. "
    describes = any(treatment.how == DESCRIBE_ONLY for treatment in found.treatments.values())
    return separates * (len(found.names) > 1) + "A “describe only” column had no say in the segments." * describes
