"""From labels as a file gives them to entities that a model can learn, accounting for each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import PurePosixPath

from ..core.documents import Document, Entity
from ..core.progress import first_few
from ..core.tags import usual_spellings
from ..core.words import split_words
from .copies import Copy, settle_copies
from .markup import Range, field_text_with_ranges
from .records import LabelAudit, Record, Span, same_words


def _with_one_spelling(records: Sequence[Record], audit: LabelAudit) -> Sequence[Record]:
    """Take labels that differ only in letter case as one."""
    usual = usual_spellings(span.label for record in records for span in record.spans)
    if not (changes := [f"{old} as {new}" for old, new in usual.items() if old != new]):
        return records
    audit.notes.append(
        f"Labels that differ only in letter case are one: read {first_few(changes)}."
    )
    return [
        replace(record, spans=[span._replace(label=usual[span.label]) for span in record.spans])
        for record in records
    ]


def to_documents(records: Sequence[Record], audit: LabelAudit) -> list[Document]:
    """Fit spans to whole words. Of overlapping ones the longest is kept, then the first."""
    records = _with_one_spelling(records, audit)
    records = _with_unknown_labels(records, audit)
    copies = [Copy(record, _document(_without_markup(record), audit)) for record in records]
    return settle_copies(copies, audit)


def _with_unknown_labels(records: Sequence[Record], audit: LabelAudit) -> list[Record]:
    """A file that never uses a label says nothing about it, even if it has a field for it."""
    labels = {span.label for record in records for span in record.spans}
    spelling = {label.casefold(): label for label in labels}

    def respelt(names: Iterable[str]) -> set[str]:
        return {spelling.get(name.casefold(), name) for name in names}

    n_texts = Counter(file for file, _ in {(record.file, record.text) for record in records})

    def batch_of(record: Record) -> str:
        """One text cannot show which labels were looked for, so such files count together."""
        path = PurePosixPath(record.file)
        is_alone = n_texts[record.file] == 1 and record.fields is None
        return str(path.parent / f"*{path.suffix}") if is_alone else record.file

    last_of_file = {record.file: record for record in records}
    batches = {file: batch_of(record) for file, record in last_of_file.items()}
    used: dict[str, set[str]] = defaultdict(set)
    for record in records:
        used[batches[record.file]].update(
            (span.label for span in record.spans),
            (value.label for value in record.missing),
        )
    # A table with every label's field empty is one of texts without entities.
    for file, record in last_of_file.items():
        used[batches[file]] = used[batches[file]] or set(record.fields or ())
    unused = {batch: frozenset(labels - respelt(names)) for batch, names in used.items()}
    if lacking := [f"{batch} ({', '.join(sorted(v))})" for batch, v in unused.items() if v]:
        audit.notes.append(
            "A label that a file never uses is unknown in its texts, not absent: "
            f"{first_few(lacking)}."
        )

    def unknown_in(record: Record) -> frozenset[str]:
        own = (*record.unknown, *(value.label for value in record.missing))
        return unused[batches[record.file]] | respelt(own)

    return [replace(record, unknown=unknown_in(record)) for record in records]


def _without_markup(record: Record) -> Record:
    """Read a text's HTML as Extract does, and move its labels along."""
    if record.is_plain:
        return record
    source = record.text

    def is_sound(span: Span) -> bool:
        stated = span.surface is None or same_words(span.surface, source[span.start : span.end])
        return stated and 0 <= span.start <= span.end <= len(source)

    sound = list(filter(is_sound, record.spans))
    text, ranges = field_text_with_ranges(source, [Range(s.start, s.end) for s in sound])
    if text == source:
        return record
    moved = [Span(*where, span.label) for span, where in zip(sound, ranges, strict=True)]
    return replace(record, text=text, spans=[*moved, *filterfalse(is_sound, record.spans)])


def _document(record: Record, audit: LabelAudit) -> Document:
    text, words = record.text, split_words(record.text)
    unknown = set(record.unknown)
    for label, value in record.missing:
        audit.rejected["not found in the text"].append(f"{record.origin}, {label} {value!r}")

    def place(span: Span) -> str:
        return f"{record.origin}, {span.label} {text[span.start : span.end][:60]!r}"

    taken = bytearray(len(words))
    entities = []
    for span in sorted(record.spans, key=lambda span: (span.start - span.end, span.start)):
        value = text[span.start : span.end]
        first, last = words.covering(span.start, span.end)
        if not 0 <= span.start <= span.end <= len(text):
            audit.rejected["offsets outside the text"].append(
                f"{record.origin}, {span.label} [{span.start}, {span.end}]"
            )
            unknown.add(span.label)
        elif first >= last or not value:
            audit.rejected["empty"].append(place(span))
        elif span.surface is not None and not same_words(span.surface, value):
            audit.rejected["offsets do not give the stated text"].append(place(span))
            unknown.add(span.label)
        elif any(taken[first:last]):
            audit.rejected["overlaps a longer or earlier label"].append(place(span))
        else:
            taken[first:last] = b"\1" * (last - first)
            start, end = int(words.starts[first]), int(words.ends[last - 1])
            if start < span.start or end > span.end:
                audit.repaired["widened to whole words"].append(place(span))
            elif (start, end) != (span.start, span.end):
                audit.repaired["white space trimmed"].append(place(span))
            entities.append(Entity(start, end, span.label, text[start:end]))
    audit.n_used += len(entities)
    entities.sort(key=lambda entity: entity.start)
    return Document(text, tuple(entities), record.origin, frozenset(unknown))
