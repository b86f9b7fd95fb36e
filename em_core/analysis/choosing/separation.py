"""What a distance between two groups, in standard deviations, comes to in words."""

from em_core.families.spurious import TOLD_APART

APART = 4.0  # the halves of one hump never lie farther apart than a uniform's, which is √12 ≈ 3.5
SURE = 0.977  # the share of rows placed rightly between two equal Gaussians that are APART
FEW_ROWS = 8
WORDS = (
    (6.0, "are well separated"),
    (APART, "are separate"),
    (3.0, "overlap a little"),
    (TOLD_APART, "overlap"),
    (0.0, "overlap heavily"),
)


def kind_of(separation: float | None, certainty: float | None) -> str:
    """It goes by the distance as it is printed, or by the certainty where there is no distance."""
    if certainty is None:
        return "one group"
    return "separate" if (certainty >= SURE if separation is None else round(separation, 1) >= APART) else "overlapping"


def how_separated(nouns: str, separation: float | None, certainty: float) -> str:
    """The words go by the distance as it is printed."""
    share = "over 99%" if certainty > 0.99 else f"about {certainty:.0%}"
    placing = f"he fit expects to place {share} of the rows in the right one."
    if separation is None:
        return f"T{placing}"
    words = next(words for least, words in WORDS if round(separation, 1) >= least)
    return f"The nearest two {nouns} {words}: they lie {separation:,.1f} standard deviations apart. T{placing}"
