"""Choose which of a JSON record's fields is the text that its labels are on."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core.errors import InputError
from ..gis.cells import flattened
from .json_spans import key_of
from .markup import field_text
from .offsets import from_utf16, n_fitting_edges
from .records import Record, Span, Value, located

TEXT_KEYS = (
    "text data content fulltext rawtext textcontent sentence document doc body narrative tweet "
    "tweettext message description report passage input"
).split()

_RECORDS_TO_CHOOSE_BY = 50


@dataclass(frozen=True)
class Entry:
    """A record whose text is not yet chosen among its fields.

    Attributes:
        view: Label Studio's name for the text that the labels are on.
        counting: How the record says that its offsets count.
        read_keys: The reduced keys of the fields that are known to hold no further labels.
    """

    fields: Mapping[str, Any]
    labels: Sequence[Span | Value]
    record: Record
    view: str = ""
    counting: str = ""
    read_keys: frozenset[str] = frozenset()


class TextChooser:
    """Chooses by `text_field`, by the usual names, or by where the labels fit.

    Attributes:
        has_used_text_field: Whether some record had the field that `text_field` names.
    """

    def __init__(self, text_field: str | None) -> None:
        self._text_key = key_of(text_field or "")
        self.has_used_text_field = False

    def texts(self, entries: Sequence[Entry]) -> list[str]:
        """Choose the text's field once for each kind of record, and return each entry's text."""
        strings = [_strings(entry.fields) for entry in entries]
        kinds: dict[tuple[str, frozenset[str]], list[int]] = defaultdict(list)
        for number, entry in enumerate(entries):
            kinds[entry.view, frozenset(strings[number])].append(number)

        def lacks_labels(numbers: Sequence[int]) -> bool:
            return not any(entries[number].labels for number in numbers)

        texts = [""] * len(entries)
        chosen: list[str] = []
        # Records without labels follow those with them.
        for numbers in sorted(kinds.values(), key=lacks_labels):
            sample = [(entries[n], strings[n]) for n in numbers if entries[n].labels]
            key = self._text_key_of(strings[numbers[0]], sample[:_RECORDS_TO_CHOOSE_BY], chosen)
            if key is None:
                raise unknown_format(entries[numbers[0]].record.origin)
            if key not in chosen:
                chosen.append(key)
            for number in numbers:
                texts[number] = strings[number][key]
        return texts

    def _text_key_of(
        self,
        fields: Mapping[str, str],
        sample: Sequence[tuple[Entry, Mapping[str, str]]],
        chosen: Sequence[str],
    ) -> str | None:
        for key in (self._text_key, self._text_key.removeprefix("data")):
            if key and key in fields:
                self.has_used_text_field = True
                return key
        preferred = [key for key in (*chosen, *TEXT_KEYS) if key in fields]
        # Bare offsets can fit another field by chance, so a usual name that can hold them stays.
        if len(fields) == 1 or not sample or (preferred and _may_hold(preferred[0], sample)):
            return next(
                iter(preferred), max(fields, key=lambda key: len(fields[key]), default=None)
            )
        fits = {key: sum(_fit(entry, own[key]) for entry, own in sample) for key in fields}
        best = [key for key, fit in fits.items() if fit == max(fits.values())]
        if usual := next((key for key in preferred if key in best), None):
            return usual
        if len({tuple(own[key] for _, own in sample) for key in best}) > 1:
            raise InputError(
                f"{sample[0][0].record.origin} has several fields that its labels could be on: "
                f"{', '.join(best)}. Set text_field to the right one."
            )
        return next(iter(best), None)


def unknown_format(origin: str) -> InputError:
    """Return the error for a record whose text or labels cannot be found."""
    return InputError(
        f"{origin} is not in a known label format. Each record needs a text and its labels, as in "
        '{"text": "Fire in Dover", "labels": [[8, 13, "Address"]]}.'
    )


def _strings(fields: Mapping[str, Any]) -> dict[str, str]:
    """Return the fields that could be the text, under reduced keys."""
    pairs = ((key_of(name), value) for name, value in flattened(fields))
    return {
        key: value or ""
        for key, value in pairs
        if isinstance(value, str) or (value is None and key in TEXT_KEYS)
    }


def _may_hold(key: str, sample: Sequence[tuple[Entry, Mapping[str, str]]]) -> bool:
    verdicts = [
        isinstance(label, Span) and label.surface is None and label.start < len(fields[key])
        for entry, fields in sample
        for label in entry.labels
    ]
    return sum(verdicts) >= 0.9 * len(verdicts)


def _fit(entry: Entry, text: str) -> int:
    record = as_record(entry, text)
    n_stated = sum(bool(span.surface and span.surface in text) for span in record.spans)
    n_within = sum(span.end <= len(text) for span in record.spans)
    return n_fitting_edges(record) + n_stated + n_within


def as_record(entry: Entry, text: str) -> Record:
    """Put an entry's labels on a text."""
    spans = [each for each in entry.labels if isinstance(each, Span)]
    values = [each for each in entry.labels if isinstance(each, Value)]
    # Our own review files say how they count, and hold the text as Extract read it.
    is_ours = entry.counting in ("code points", "utf-16")
    if is_rendered := bool(values and not spans):
        text = field_text(text)
    record = replace(
        entry.record, text=text, spans=spans, is_plain=is_ours or is_rendered, is_exact=is_ours
    )
    if entry.counting == "utf-16":
        record = from_utf16(record)
    if not values:
        return record
    found, missing = located(text, list(dict.fromkeys(values)))
    return replace(record, spans=[*record.spans, *found], missing=missing, is_exact=is_rendered)
