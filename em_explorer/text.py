"""Users' text stays text. Column names and cell values pass through here on their way to a label or a chart."""

import html
import re

import em_core as em

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Links, :shortcodes: and arrows are recognised after escapes are resolved, so only an invisible joiner stops them.
_INSIDE_A_PATTERN = re.compile(r"(?<=:)(?=\S)|(?<=\S)(?=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)
_JOINER = "\u2060"


def markdown_text(text: object) -> str:
    """Make text safe wherever Streamlit renders Markdown: labels, options, alerts, captions, tabs and tables."""
    one_line = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\g<0>", _INSIDE_A_PATTERN.sub(_JOINER, one_line))


def plotly_text(text: object) -> str:
    """Make text safe in Plotly's titles, names, tick labels, hover text and hover templates."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def number(value: float, decimals: int = 3) -> str:
    """Write a number with a true minus sign, in scientific form where fixed decimals would hide it."""
    fixed = value == 0 or 10.0**-decimals <= abs(value) < 1e12
    return (f"{value:.{decimals}f}" if fixed else f"{value:.2e}").replace("-", "−")


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else f"{value:.{2 + (value < 0.1)}f}" if value <= 1 else "–"


def scientific(value: float) -> str:
    """Write a threshold as one would type it: 0.01, 1e-4."""
    if value == 0 or value >= 1e-3:
        return f"{value:.12g}"
    digits, exponent = f"{value:.11e}".split("e")
    return f"{float(digits):.12g}e{int(exponent)}"


def climbed(prior: em.Prior | None) -> str:
    """The symbol of what EM climbs, with or without a prior."""
    return "ELBO" if isinstance(prior, em.Variational) else "L + log-prior" if prior else "L"
