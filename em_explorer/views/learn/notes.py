"""What the Glossary adds to the definitions: EM's uses, strengths and weaknesses."""

import re

from em_explorer.widgets.terms import Term

NOTES = {
    "What EM is used for": {
        "clustering": Term(
            "Clustering",
            "The hidden variable is each row's group. A mixture gives every row a probability for each group, and "
            "lets groups differ in size and shape.",
        ),
        "gaps": Term(
            "Filling gaps",
            "The hidden variables are the empty cells, so incomplete rows still count. This is sound if which "
            "cells are empty depends at most on values that were seen, and not on the missing ones.",
        ),
        "sequences": Term(
            "Hidden Markov models",
            "The hidden variable is a state that changes over time, such as a calm or a busy spell. The E-step is a "
            "pass forward through the sequence and a pass back.",
        ),
        "recovering": Term(
            "Recovering latent values",
            "After the fit, one more E-step gives the posterior of what was hidden: which coin was tossed, or which "
            "source a reading came from.",
        ),
    },
    "Strengths": {
        "never_falls": Term(
            "It never goes downhill",
            "No iteration lowers L (with a prior, L plus the log-prior), and there is no step size to tune.",
        ),
        "simple": Term(
            "Its steps are simple",
            "The M-step is often a weighted average, which keeps weights and variances from turning negative.",
        ),
        "soft": Term("It says how sure it is", "Each row gets probabilities, which are as good as the model is."),
    },
    "Weaknesses": {
        "local": Term("The start decides", "EM climbs from its start to a stationary point, not always the best."),
        "slow": Term(
            "It can be slow",
            "Near the end, each step is a fixed share of the one before. The more the groups overlap, the nearer "
            "that share is to 1.",
        ),
        "collapse": Term(
            "A component can collapse",
            "A Gaussian that shrinks onto one row sends L to infinity and means nothing. "
            "A prior on the variances prevents it.",
        ),
        "outliers": Term(
            "Outliers drag Gaussians",
            "A few far rows can pull a Gaussian off its group. Student's t tails or a noise component prevent it.",
        ),
        "wrong_model": Term(
            "It believes the model",
            "EM fits the K components that it is given, whether or not the data has such groups. By itself it gives "
            "neither K nor standard errors.",
        ),
    },
}


def mentions(term: Term, words: str) -> bool:
    """Whatever the case, hyphens and order of the words, and with “maximization” for “maximisation”."""

    def plain(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold()).replace("iz", "is")

    text = plain(f"{term.name} {term.meaning}")
    return all(plain(word) in text for word in re.sub(r"(?<=\b\w) ", "-", words).split())
