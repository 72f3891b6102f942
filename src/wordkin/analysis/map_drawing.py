"""Drawing a map of words as SVG, with no word on top of another."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from wordkin.io.markup import xml_text

_INK, _HEAD, _LINK = "#22252b", "#0f6b6b", "#d4d2ca"
_SENSES = ("#1f63b5", "#b4500f", "#277a3c", "#9340a8", "#b22f52", "#756400")
_LONGEST = 24  # characters of a word that are drawn
_MARGIN = 8
_FILLED = 0.27  # the share of the drawing that words take, where its height is left open


def drawing(
    words: Sequence[str],
    points: np.ndarray,
    links: Sequence[tuple[int, int]],
    senses: Sequence[int | None],
    width: int,
    height: int | None,
) -> str:
    """The first word is the head. A later word is drawn smaller, unless colours tell the senses."""
    labels = [word if len(word) <= _LONGEST else f"{word[: _LONGEST - 1]}…" for word in words]
    largest, smallest = (15, 15) if any(senses) else (17, 13)
    sizes = np.append(23, np.linspace(largest, smallest, len(words) - 1))
    boxes = np.column_stack([sizes * [_ems(label) for label in labels] + 8, sizes * 1.3])
    height = height or int(max(min(width / 2, 380), boxes.prod(1).sum() / _FILLED / width))
    places = _placed(points, boxes, np.array([width, height]))
    lines = (
        '<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>'.format(*places[i], *places[j])
        for i, j in links
    )

    def text(n: int) -> str:
        sense, (x, y) = senses[n], places[n]
        look = f'class="head" fill="{_HEAD}" font-weight="700"' if n == 0 else f'fill="{_INK}"'
        if sense is not None:
            look = f'data-sense="{sense}" fill="{_SENSES[(sense - 1) % len(_SENSES)]}"'
        place = f'x="{x:.1f}" y="{y + sizes[n] * 0.32:.1f}" font-size="{sizes[n]:.1f}"'
        return f"<text {place} {look}>{_legible(labels[n])}</text>"

    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="Helvetica, Arial, sans-serif">',
            f"<title>The neighbourhood of {_legible(words[0])}</title>",
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            f'<g class="links" stroke="{_LINK}" stroke-width="1.2">{"".join(lines)}</g>',
            '<g class="words" text-anchor="middle" stroke="#fff" stroke-width="5" stroke-linejoin="round" '
            'paint-order="stroke">',
            *map(text, range(len(words))),
            "</g></svg>\n",
        ]
    )


def _legible(word: str) -> str:
    return xml_text(word) or "".join(xml_text(character) or "\ufffd" for character in word)


def _ems(label: str) -> float:
    """A generous guess at a word's width, as the font is the viewer's choice."""

    def em(character: str) -> float:
        if unicodedata.category(character) == "Mn":
            return 0
        if unicodedata.east_asian_width(character) in "WF" or character in "mwMW…":
            return 1
        return 0.34 if character in "ijlft.,' " else 0.74 if character.isupper() else 0.6

    return sum(map(em, label))


def _placed(points: np.ndarray, boxes: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """Stretch the points over the frame, then give each word in turn the nearest spot that is still free."""
    if frame[1] > frame[0]:
        points = points[:, ::-1]
    low = np.minimum(boxes / 2 + _MARGIN, frame / 2)
    spread = np.ptp(points, axis=0)
    shares = np.divide(points - points.min(0), spread, out=np.full(points.shape, 0.5), where=spread > 0.05)
    places = low + shares * (frame - 2 * low)
    # Spots on a sunflower's spiral, nearest first. Most words need only the first few.
    steps = np.arange(4000)
    spiral = np.sqrt(steps)[:, None] * np.column_stack([np.cos(steps * 2.39996), np.sin(steps * 2.39996)])
    for n in range(1, len(places)):
        reach = (boxes[:n] + boxes[n]) / 2
        for offsets in (spiral[:120] * 4, spiral * frame.max() / 64):
            spots = (places[n] + offsets).clip(low[n], frame - low[n])
            across, down = (abs(spots[:, i, None] - places[:n, i]) < reach[:, i] for i in (0, 1))
            taken = (across & down).any(1)
            if not taken.all():
                places[n] = spots[taken.argmin()]
                break
    return places
