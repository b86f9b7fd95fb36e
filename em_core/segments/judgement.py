"""What the chosen segments come to, in words."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from em_core.analysis.choosing.separation import FEW_ROWS, how_separated, kind_of
from em_core.analysis.choosing.verdict import Verdict, in_words
from em_core.engine.result import Result
from em_core.findings import Finding
from em_core.segments.derived import Summary
from em_core.segments.partitions import agreements
from em_core.segments.preparation import Prepared
from em_core.segments.search import Ranked
from em_core.wording import counted, percent, quoted

# Steinley's (2004) steps for the adjusted Rand index.
FIRMNESS = ((0.8, "firm"), (0.65, "fairly firm"), (-np.inf, "loose"))
THE_SAME = 0.9
MUCH_NOISE = 0.25


def firmness_in_words(firmness: float) -> str:
    return next(words for least, words in FIRMNESS if round(firmness, 2) >= least)


def verdict_on(chosen: Ranked, ranked: list[Ranked], result: Result, has_groups: bool, best_k: int) -> Verdict:
    k, sizes = chosen.k, np.array(result.sizes[: chosen.k])
    rival = next((one for one in ranked if one.k not in (1, k)), None)
    separation = float(chosen.partition.separations.min()) if len(chosen.partition.sizes) > 1 else None
    kind = kind_of(separation, chosen.fit.certainty if has_groups else None)
    doubts = [
        f"Segment {at + 1} rests on only {counted(round(size), 'row')}."
        for at, size in enumerate(sizes)
        if size < FEW_ROWS and k > 1
    ]
    if k != best_k and has_groups:
        doubts.append(f"The data is better described by {counted(best_k, 'segment')}.")
    why = "Apart from the shapes of single columns and their correlations, nothing in the rows points to groups."
    if k > 1:
        words = firmness_in_words(chosen.firmness)
        why = (
            f"The segments are {words}. Their agreement with other ways of dividing the rows in {k} is "
            f"{chosen.firmness:.2f}, on a scale from 0 (chance) to 1."
        )
    if k == 1:
        headline = "One segment, as asked." if has_groups else "No evidence of more than one group."
    else:
        headline = {
            "one group": f"{in_words(k)} slices of what looks like one group.",
            "overlapping": f"{in_words(k)} overlapping types.",
            "separate": f"{in_words(k)} separate groups.",
        }[kind]
    return Verdict(
        kind=kind,
        groups=tuple((component,) for component in range(k)),
        shares=tuple((sizes / result.n_rows).tolist()),
        runner_up=(rival.k, rival.fit.cell.structure.code) if rival else None,
        lead=None,
        firmness=float(chosen.firmness) if k > 1 else None,
        certainty=chosen.fit.certainty if k > 1 else None,
        separation=separation,
        headline=headline,
        why_this_fit=why if k > 1 or not has_groups else "The rows are described as a whole.",
        why_joined=(),
        how_separated=(how_separated("segments", separation, chosen.fit.certainty),) if k > 1 else (),
        doubts=tuple(doubts),
    )


def findings_on(prepared: Prepared, chosen: Ranked, result: Result) -> Iterator[Finding]:
    coded = (one.column for one in prepared.modelled if one.nominal or one.how in ("rating", "count"))
    categories = [name for name in coded if name in chosen.view.sources]
    for name in categories if chosen.k > 1 and len(prepared.modelled) > 1 else ():
        codes = pd.factorize(prepared.sample[name])[0]
        if name in prepared.values and agreements(np.array([codes, chosen.fit.labels])[:, codes >= 0])[0, 1] > THE_SAME:
            message = (
                f"The segments nearly repeat column {quoted(name)}. To see what else divides the rows, use that "
                "column only to describe."
            )
            yield Finding("repeats_category", message, name)
    for recipe in (recipe for recipe in chosen.view.derived if isinstance(recipe, Summary)):
        components = counted(len(recipe.names), "principal component")
        message = f"The {len(recipe.sources):,} columns are modelled through their leading {components}."
        yield Finding("summarised", message)
    if result.model.tails == "student":
        yield Finding("heavy_tails", "Some rows lie far from their segment's centre, so each segment is a Student's t.")
    if result.model.noise and result.params.noise > MUCH_NOISE:
        message = f"Noise takes {percent(result.params.noise)} of the rows, which is too many to be outliers."
        yield Finding("much_noise", f"{message} Try more segments, or no noise.")
