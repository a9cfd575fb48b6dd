"""HTML in which users' text stays text, with some of it marked."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from html import escape
from itertools import pairwise

from markupsafe import Markup

Span = tuple[int, int]

_WORD = re.compile(r"\d+(?:[.,/]\d+)*|\w+|\S")
_MARK, _GONE = "<mark>{}</mark>", "<del>{}</del> "
_SLIP, _STEP = '<u class="slip">{}</u>', '<span class="wrong-step">{}</span>'
_LEAST_ALIKE, _FEWEST_WORDS_OF_A_PROBLEM = 0.25, 12  # In a translation, marks would cover everything.
_MOST_WORDS = 2000  # Comparing words takes quadratic time at worst.


def marked(text: str, spans: Iterable[Span], slip: Span | None = None, step: Span | None = None) -> Markup:
    """The text with these spans marked, the `slip` underlined and the `step` shaded. They may overlap."""
    styles = [(span, _MARK) for span in spans]
    if slip:
        styles.append((slip, _SLIP))
    if step:
        styles.append((step, _STEP))
    edges = sorted({0, len(text), *(min(max(edge, 0), len(text)) for span, _ in styles for edge in span)})
    pieces = []
    for start, end in pairwise(edges):
        piece = escape(text[start:end])
        for (first, last), style in styles:
            if first <= start and end <= last:
                piece = style.format(piece)
        pieces.append(piece)
    return _block("".join(pieces))


def changes(seed: str, variant: str) -> Markup:
    """The variant with its new words marked, and the seed's words that it only drops struck out."""
    old, new = list(_WORD.finditer(seed)), list(_WORD.finditer(variant))
    if max(len(old), len(new)) > _MOST_WORDS:
        return marked(variant, [])
    before = [word.group().casefold() for word in old]
    after = [word.group().casefold() for word in new]
    if before == after:
        return marked(variant, [])
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    if len(after) >= _FEWEST_WORDS_OF_A_PROBLEM and matcher.ratio() < _LEAST_ALIKE:
        return marked(variant, [])
    pieces = []
    at = 0  # How much of the variant is in the pieces.
    for change, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        start = new[new_start].start() if new_start < len(new) else len(variant)
        if change == "delete":
            pieces += [
                escape(variant[at:start]),
                _GONE.format(escape(seed[old[old_start].start() : old[old_end - 1].end()])),
            ]
            at = start
        elif change != "equal":
            end = new[new_end - 1].end()
            pieces += [escape(variant[at:start]), _MARK.format(escape(variant[start:end]))]
            at = end
    return _block("".join(pieces) + escape(variant[at:]))


def _block(content: str) -> Markup:
    # Line breaks become entities, since st.html takes the common indentation off its lines.
    lines = content.replace("\n", "&#10;")
    return Markup(f'<div class="typed">{lines}</div>')
