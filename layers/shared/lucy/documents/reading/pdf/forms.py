"""What was filled in or typed on a page, each in its place and with its label."""

import math
from dataclasses import replace

from lucy.documents.reading.pdf.annotations import Annotations, Field
from lucy.documents.reading.pdf.geometry import Box, View
from lucy.documents.reading.pdf.phrases import Phrase

_SIZE = 10
"""A usual font size, in points."""


def filled_in(printed: list[Phrase], annotations: Annotations, view: View) -> list[Phrase]:
    boxes = [view.box(field.box) for field in annotations.fields]
    added, labels = [], set()
    for field, box in zip(annotations.fields, boxes, strict=True):
        level = _level_with(box, printed)
        others = [x for x in boxes if x.top < (box.top + box.bottom) / 2 < x.bottom]
        before = _before(box, level, others)
        label = _box_label(box, level, None if before in labels else before)
        if field.is_box and label:
            labels.add(label)
            group = f" [in the group {field.hint or field.name}]" if field.choice else ""
            text = f"{label.text.rstrip(':')}: {field.value}{group}"
            added.append(replace(label, text=text, left=min(box.left, label.left), words=()))
        else:
            is_cell = len(others) > 1 and any(_is_above(other, box) for other in boxes)
            caption = "" if before or is_cell else _caption(box, printed) or field.name
            text = _labelled(field, before, caption)
            added.append(_placed(text, box, before or next(iter(level), None)))
    for place, text in annotations.typed:
        box = view.box(place)
        added.append(_placed(f"[note: {text}]", box, _before(box, _level_with(box, printed), [])))
    return [phrase for phrase in printed if phrase not in labels] + added


def _labelled(field: Field, before: Phrase | None, caption: str) -> str:
    """A label that is printed on the field's own line is not said again."""
    if not field.value:
        return "[empty]"
    label = field.hint or caption
    if before and label.casefold().rstrip(":") in before.text.casefold():
        label = ""
    label = ", ".join(filter(None, (label, field.choice)))
    return f"{label}: {field.value}" if label else field.value


def _placed(text: str, box: Box, beside: Phrase | None) -> Phrase:
    if beside:
        return Phrase(text, box.left, box.right, beside.baseline, beside.size, beside.order)
    baseline = box.top + min(box.height / 2 + 0.3 * _SIZE, 1.5 * _SIZE)
    return Phrase(text, box.left, box.right, baseline, _SIZE, -1)


def _level_with(box: Box, printed: list[Phrase]) -> list[Phrase]:
    return [x for x in printed if box.top - 0.2 * x.size < x.middle < box.bottom + 0.2 * x.size]


def _before(box: Box, level: list[Phrase], fields: list[Box]) -> Phrase | None:
    """The nearest text to the left, unless another field is nearer."""
    start = max((other.left for other in fields if other.left < box.left - 1), default=-math.inf)
    left = [x for x in level if start < x.left < box.left - 1 and x.right < box.left + 2 * x.size]
    return max(left, key=lambda phrase: phrase.right, default=None)


def _box_label(box: Box, level: list[Phrase], before: Phrase | None) -> Phrase | None:
    """It mostly follows the box, unless what comes before is closer."""
    gap = box.left - before.right if before else math.inf
    reach = min(gap, 2 * _SIZE) if before else 3 * _SIZE
    after = [phrase for phrase in level if -box.width / 2 < phrase.left - box.right <= reach]
    return min(after, key=lambda phrase: phrase.left, default=before if gap < 2 * _SIZE else None)


def _caption(box: Box, printed: list[Phrase]) -> str:
    """What is printed just above a field, or else just below it."""
    over = [x for x in printed if x.left < box.right and box.left < x.right]
    above = [x for x in over if -x.size < box.top - x.baseline < 1.5 * x.size]
    below = [x for x in over if 0 < x.baseline - box.bottom < 1.5 * x.size]
    nearest = min(above or below, key=lambda x: abs(x.baseline - box.top), default=None)
    return nearest.text.rstrip(":") if nearest else ""


def _is_above(other: Box, box: Box) -> bool:
    """With no room for a caption between them, as in a table of fields."""
    return abs(other.left - box.left) < 2 and -2 < box.top - other.bottom < 0.7 * _SIZE
