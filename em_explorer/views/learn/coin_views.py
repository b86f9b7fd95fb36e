"""The sentence and the panels of Three coins."""

import numpy as np

import em_core as em
from em_core.analysis import SAME_OBJECTIVE
from em_core.lessons.coins import Rounds, Survey, chance_of_heads, coins_of, surface
from em_explorer import pictures
from em_explorer.pictures.palette import colour
from em_explorer.text import number
from em_explorer.views.learn.formulas import Notation

COINS = Notation(
    row="Round",
    names=("B", "C"),
    noun="Coin",
    density="Probability",
    legend=r"For coin B, the weight $w$ is $\pi$ and $b$ is $p$. For coin C, they are $1 - \pi$ and $q$. "
    "A round's number of heads is $y$.",
    symbols={("weights", 0): r"\pi", ("weights", 1): r"1 - \pi", ("probabilities", 0): "p", ("probabilities", 1): "q"},
)


def coin_sentence(rounds: Rounds, results: list[em.Result], survey: Survey) -> str:
    ends = [", ".join(f"{value:.4f}" for value in coins_of(result.params)) for result in results]
    first, second = (number(result.log_likelihood, 6) for result in results)
    heights = f"Both have L = {first}." if first == second else f"They have L = {first} and {second}."
    share = f"{rounds.share_of_heads:.4g}"
    maxima = {
        "surface": f"Neither is worse: every point with πp + (1 − π)q = {share} is a global maximum.",
        "curve": "Two tosses leave a whole curve of maxima, and its mirror image.",
        "points": "The maximum is now one point and its mirror image (1 − π, q, p), where B and C swap names.",
        "one_coin": "Two coins fit these counts no better than one, so the data cannot decide π.",
    }[survey.shape]
    short = [
        f"Start {at} falls short" + (", since coins that start alike stay alike." if _alike(result) else ".")
        for at, result in enumerate(results, 1)
        if result.log_likelihood < survey.log_likelihood - SAME_OBJECTIVE
    ]
    return " ".join([f"**Start 1 ends at ({ends[0]}), and start 2 at ({ends[1]}).**", heights, maxima, *short])


def _alike(result: em.Result) -> bool:
    _, p, q = coins_of(result.trace.params[0])
    return bool(p == q)


def coin_panels(rounds: Rounds, results: list[em.Result], survey: Survey) -> pictures.Layout:
    last = max(len(survey.paths) - 1, *(result.n_iter for result in results))
    # A run that has stopped stands still while the others go on.
    reached = [np.minimum(np.arange(last + 1), result.n_iter) for result in results]
    chosen = np.stack([coins_of(result.trace.params)[at] for result, at in zip(results, reached, strict=True)], axis=1)
    equation = f"πp + (1 − π)q = {rounds.share_of_heads:.4g}"
    legend = f"Green: the maxima, {equation}." if survey.shape == "surface" else f"Green: the maxima. Grey: {equation}."
    data = {
        "surface": surface(rounds.share_of_heads),
        "strong": survey.shape == "surface",
        "maxima": list(survey.maxima),
        "many": pictures.track(survey.paths),
        "chosen": pictures.track(chosen),
        "note": f"{legend} Drag to turn the cube.",
    }
    title = f"Your two starts and {survey.paths.shape[1]} others"
    cube = pictures.Panel.of("cube", data, last=last, title=title)
    rows = [*zip("πpq", np.moveaxis(chosen, -1, 0), strict=True), ("πp + (1 − π)q", chance_of_heads(chosen))]
    lines = [
        pictures.Line(result.trace.log_likelihood[reached[at]], f"Start {at + 1}", colour(at), ("solid", "dash")[at])
        for at, result in enumerate(results)
    ]
    curves = pictures.curve_panel(lines, "Log-likelihood", "L", decimals=6)
    aside = pictures.above(pictures.table_panel(rows, "Parameters", "Start"), curves, sizes=(2, 3))
    return pictures.beside(cube, aside, sizes=(3, 2))
