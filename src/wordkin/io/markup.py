"""Words inside XML."""

import re
from xml.sax.saxutils import escape

NOT_IN_XML = "with a control character that XML cannot hold"

_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ENTITIES = {'"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def xml_text(word: str) -> str | None:
    """A word as an element's text or an attribute's value."""
    return None if _FORBIDDEN.search(word) else escape(word, _ENTITIES)
