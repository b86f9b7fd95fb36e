"""Six ways in which EM fails, each beside the run that does not."""

from dataclasses import dataclass, replace
from typing import Any

from em_core.caching import cached_property
from em_core.data import Dataset, from_origin
from em_explorer.workspace.settings import Settings


@dataclass(frozen=True)
class Failure:
    """`cure` is what changes from the `failing` run to the cured one, and `names` are those two runs'.

    `as_gap` draws the curves as their distance below the top, on a log scale.
    """

    title: str
    hint: str
    explanation: str
    origin: dict[str, Any]
    failing: Settings
    cure: dict[str, Any]
    names: tuple[str, str]
    as_gap: bool = False

    @cached_property
    def dataset(self) -> Dataset:
        return from_origin(self.origin)

    @property
    def cured(self) -> Settings:
        return replace(self.failing, **self.cure)


def _start(means: list[Any], variances: Any) -> dict[str, Any]:
    return {"means": means, "covariances": variances}


def _bumps(seed: int, *bumps: tuple[int, float, float]) -> dict[str, Any]:
    components = [[size, [mean], [spread], 0.0] for size, mean, spread in bumps]
    return {"preset": "two_bumps", "seed": seed, "components": components}


_FAITHFUL_VARIANCES = [[1, 100], [1, 100]]

FAILURES = {
    "local": Failure(
        "A local optimum",
        "A top, but not the highest",
        "Two components share the lowest blob, so one has to cover the top two, and no small step improves on that. "
        "EM only ever climbs, so more iterations cannot help: the cure is another start.",
        {"preset": "four_blobs"},
        Settings(k=4, start=_start([(-1, 0), (1, 1), (2, 3), (3, 7)], 1)),
        {"start": _start([(-1, 0), (1, 8), (2, 3), (3, 7)], 1)},
        ("Two means start in one blob", "Mean 2 starts higher up"),
    ),
    "identical": Failure(
        "Identical starts",
        "Twins never separate",
        "Components that start alike take the same share of every row, so they get the same update and stay one "
        "Gaussian for ever. Any difference breaks the tie: here one mean moves by a tenth of a minute.",
        {"sample": "faithful"},
        Settings(k=2, start=_start([(2.5, 85), (2.5, 85)], _FAITHFUL_VARIANCES)),
        {"start": _start([(2.5, 85), (2.6, 85)], _FAITHFUL_VARIANCES)},
        ("Identical", "Moved apart by 0.1"),
    ),
    "collapse": Failure(
        "A collapse",
        "Onto one point; MAP cures it",
        "Component 2 closes in on a single point, so its variance heads to 0 and L to infinity, which is no fit at "
        "all. From the same start, MAP's prior keeps the variance away from 0, and the component finds the real group.",
        _bumps(123, (6, 2.0, 1.0), (14, -1.0, 0.8)),
        Settings(k=2, start=_start([[0], [4]], [2, 0.3])),
        {"prior": True},
        ("Maximum likelihood", "MAP"),
    ),
    "slow": Failure(
        "Slow convergence",
        "Heavy overlap; acceleration cures it",
        "When groups overlap heavily, most rows could belong to either, and each iteration closes only a sliver of "
        "the gap to the top. Acceleration leaps ahead along EM's path, at the cost of three EM steps a leap, and "
        "reaches the same top in a fraction of the work.",
        _bumps(0, (800, 0.0, 1.0), (1200, 2.0, 1.0)),
        Settings(k=2, start=_start([[-2], [0]], 1)),
        {"accelerate": True},
        ("Plain EM", "Accelerated"),
        as_gap=True,
    ),
    "plateau": Failure(
        "Stopping on a plateau",
        "A loose ε mistakes it for the top",
        "On a plateau the steps are as small as at the top, so a loose ε₁ ends the run there and calls it converged. "
        "With a tighter ε₁ the same start creeps across, then climbs far higher.",
        {"sample": "faithful"},
        Settings(k=2, start=_start([(2, 80), (5, 55)], _FAITHFUL_VARIANCES), eps1=0.02),
        {"eps1": 1e-4},
        ("ε₁ = 0.02", "ε₁ = 0.0001"),
    ),
    "cure": Failure(
        "A cure that does worse",
        "Annealing forgets a good start",
        "Annealing blurs the components, so that the start matters less, and that holds for a good start too. "
        "Here k-means had nearly found the three species, which plain EM keeps and annealing loses.",
        {"sample": "iris"},
        Settings(k=3, start="kmeans", variant="annealed"),
        {"variant": "plain"},
        ("Annealed EM", "Plain EM"),
    ),
}
