"""Points typed in brackets, such as (1, 2), (3, 4), as rows of cells."""

import re

_POINT = r"[(\[] *([-+−\d.eE]+(?: *[,;] *[-+−\d.eE]+)+) *[)\]]"
_NAMES = r"[(\[]?([^\W\d][^\r\n()\[\]]*[,;][^\r\n()\[\]]+)[)\]]?[\r\n]"
_BEGINNING = re.compile(rf"\s*(?:{_NAMES})?\s*[(\[{{]?\s*(?={_POINT})")
_BETWEEN = "[](){},; \t\r\n"
_DEBT = r"\d{1,3}(?:,\d{3})+(?:\.\d+)?"


def points_as_rows(content: memoryview, head: str) -> tuple[bytes, str] | None:
    """The rows and their separator, if the text is nothing but points, perhaps under a line of names."""
    if not (beginning := _BEGINNING.match(head)):
        return None
    pieces = re.split(_POINT, str(content, "utf-8")[beginning.end() :])
    points = pieces[1::2]
    # In accounts, (1,234) is −1234.
    if "".join(pieces[::2]).strip(_BETWEEN) or all(re.fullmatch(_DEBT, point) for point in points):
        return None
    return "\n".join(filter(None, [beginning[1], *points])).encode(), ";" if ";" in points[0] else ","
