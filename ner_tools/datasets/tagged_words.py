"""Labels as a tag for each word: CoNLL columns, tokens beside tags, and spaCy's files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.fields import cell_text
from ..core.tags import OUTSIDE, has_role, tags_to_spans
from ..core.words import is_unspaced
from ..gis.tables import Row, Table
from .json_spans import read_label
from .records import LabelAudit, Record, Span, Unit

_Line = tuple[int, list[str]]
_LINE_END = re.compile(r"\r\n|\r|\n")
_COLUMN_GAP = re.compile(r"[ \t]+")
_LABEL_STUDIO_COLUMNS = ["-X-", "_"]
_WORD_ROW_FIELDS = (
    ("sentence #", "sentence id", "sentence idx", "sent id", "sentence", "doc id"),
    ("word", "words", "token", "tokens"),
    ("tag", "tags", "ner tag", "ner", "label", "labels"),
)
_PIPED_WORD = re.compile(r"\S+\|(O|[BILUES]-\S+)")


def tagged_record(
    tokens: Sequence[str], tags: Sequence[str], origin: str, raw: str | None = None
) -> Record:
    """Make a record. Without the `raw` text, tokens are joined as their script is written."""
    # Some corpora respell tokens, such as quotation marks; the raw text is then of no use.
    raw = raw if raw and "".join(raw.split()) == "".join("".join(tokens).split()) else None
    text, bounds = raw or "", []
    position = 0
    for token in tokens:
        if raw:
            start = raw.index(token := token.strip(), position)
        else:
            spaced = text and token and not (is_unspaced(text[-1]) or is_unspaced(token[0]))
            text += f" {token}" if spaced else token
            start = len(text) - len(token)
        position = start + len(token)
        bounds.append((start, position))
    spans = [Span(bounds[a][0], bounds[b - 1][1], label) for a, b, label in tags_to_spans(tags)]
    return Record(text, spans, origin, unit=Unit.SENTENCE, is_plain=True, is_exact=True)


def spacy_paragraph(paragraph: Mapping[str, Any], origin: str) -> Record:
    """Read a paragraph of spaCy 2's JSON."""
    raw = paragraph.get("raw")
    if raw and paragraph.get("entities"):
        labels = (label for each in paragraph["entities"] for label in read_label(each))
        return Record(raw, [each for each in labels if isinstance(each, Span)], origin)
    tokens = [token for sentence in paragraph["sentences"] for token in sentence["tokens"]]
    tags = ["O" if token.get("ner") in (None, "", "-") else token["ner"] for token in tokens]
    return tagged_record([token["orth"] for token in tokens], tags, origin, raw)


def read_spacy_binary(content: bytes, name: str, audit: LabelAudit) -> list[Record]:
    """Read a spaCy 3 `.spacy` file."""
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    try:
        documents = list(DocBin().from_bytes(content).get_docs(Vocab()))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{name} is not a spaCy DocBin file. Export it again.") from error
    groups = (group for document in documents for group in document.spans.values())
    audit.left_out["spans in spaCy's span groups, which are not its entities"] += sum(
        map(len, groups)
    )
    return [
        Record(
            document.text,
            [Span(span.start_char, span.end_char, span.label_) for span in document.ents],
            f"{name} record {number}",
            is_exact=True,
        )
        for number, document in enumerate(documents, start=1)
    ]


def _is_tag(cell: str) -> bool:
    return cell in (OUTSIDE, "o") or has_role(cell)


def read_columns(content: str, name: str) -> list[Record] | None:
    """Read a file of one word a line, with its tag first or last. Return None if it is not one."""
    if content.startswith("#FORMAT=WebAnno"):
        raise InputError(f"{name} is in WebAnno's TSV format. Export it as CoNLL 2002.")
    sentences = list(_sentences(content))
    rows = [cells for sentence in sentences for _, cells in sentence]
    if not rows:
        return None
    _join_spaced_labels(rows)
    width = Counter(map(len, rows)).most_common(1)[0][0]
    usual = [cells for cells in rows if len(cells) == width]
    tagged = [i for i in range(width) if sum(_is_tag(r[i]) for r in usual) > 0.6 * len(usual)]
    others = [i for i in range(width) if i not in tagged]
    if not tagged or not others:
        return None
    numbered = len(others) > 1 and all(cells[others[0]].isdecimal() for cells in usual)
    word = others[numbered]
    # GermEval has an outer and then an inner tag; CoNLL-2003 a phrase chunk and then the entity.
    tag = tagged[0] if numbered and tagged[0] == word + 1 else tagged[-1]
    has_roles = all(_is_tag(cells[tag]) for cells in usual) or any(has_role(r[tag]) for r in usual)

    records = []
    for sentence in sentences:
        for line, cells in sentence:
            if len(cells) != width or (has_roles and not _is_tag(cells[tag])):
                raise InputError(
                    f"{name}, line {line}, has {' '.join(cells)[:60]!r}, where the other lines "
                    f"have {width} columns with a tag such as O or B-Address. Mend that line."
                )
        tokens, tags = ([cells[column] for _, cells in sentence] for column in (word, tag))
        record = tagged_record(tokens, tags, f"{name} line {sentence[0][0]}")
        is_task = sentence[0][1][1:3] == _LABEL_STUDIO_COLUMNS
        records.append(replace(record, unit=Unit.ANNOTATION) if is_task else record)
    return records


def read_word_rows(table: Table) -> list[Record] | None:
    """Read a table with a row for each word. Return None if it is not one."""
    sentence, word, tag = map(table.find, _WORD_ROW_FIELDS)
    if sentence is None or word is None or tag is None:
        return None
    sentences: list[list[Row]] = []
    current = ""
    for row in table.rows():
        if not _is_tag(cell_text(row.values[tag]).strip()):
            return None
        # The sentence may be named in its first row only.
        if (named := cell_text(row.values[sentence]).strip()) not in ("", current) or not sentences:
            current = named
            sentences.append([])
        sentences[-1].append(row)
    return [
        tagged_record(
            [cell_text(row.values[word]).strip() for row in rows],
            [row.values[tag].strip() for row in rows],
            f"{Path(table.name).name} row {rows[0].number}",
        )
        for rows in sentences
    ]


def _join_spaced_labels(rows: Sequence[list[str]]) -> None:
    """Put `B-Street Address` back into one cell. A stray word does not recur, and stays apart."""
    widths = Counter(len(cells) for cells in rows if cells[-1] == OUTSIDE)
    last = max(widths, key=widths.__getitem__, default=0) - 1
    longer = [cells for cells in rows if 0 < last < len(cells) - 1 and has_role(cells[last])]
    labels = Counter(" ".join(cells[last:])[2:] for cells in longer)
    for cells in longer:
        tag = " ".join(cells[last:])
        if labels[tag[2:]] > 1 or cells[1:3] == _LABEL_STUDIO_COLUMNS:
            cells[last:] = [tag]


def _sentences(content: str) -> Iterator[list[_Line]]:
    sentence: list[_Line] = []
    for number, line in enumerate([*_LINE_END.split(content), ""], start=1):
        cells = _COLUMN_GAP.split(line.strip(" \t"))
        if "\t" in line.strip(" \t"):
            cells = [cell.strip(" ") for cell in line.split("\t") if cell.strip(" ")]
        is_comment = not sentence and cells[0] == "#" and not any(map(_is_tag, cells))
        if all(map(_PIPED_WORD.fullmatch, cells)):
            yield [(number, [cell.split("|")[0] or "|", cell.rpartition("|")[2]]) for cell in cells]
        elif not line.strip() or cells[0] == "-DOCSTART-" or line.startswith("###"):
            if len(cells) > 1 and line.startswith("###") and _is_tag(cells[-1]):
                sentence.append((number, cells))
            elif sentence:
                yield sentence
                sentence = []
        elif not is_comment:
            sentence.append((number, cells))


def read_parallel(tokens: tuple[str, str], tags: tuple[str, str]) -> list[Record]:
    """Read one sentence a row from two files, each given as its name and its content."""
    (token_file, token_content), (tag_file, tag_content) = tokens, tags
    separator = max(",;\t ", key=tag_content.count)
    token_rows, tag_rows = (_rows(content, separator) for content in (token_content, tag_content))
    n_headers = next((i for i, (_, cells) in enumerate(tag_rows) if any(map(_is_tag, cells))), 0)
    # Both files have the same rows above the data, or only the tags have any.
    n_token_headers = len(token_rows) - len(tag_rows) + n_headers
    token_rows = token_rows[n_token_headers if n_token_headers in (0, 1) else n_headers :]
    tag_rows = tag_rows[n_headers:]
    # pandas writes a column of row numbers unless it is told not to.
    skip = int(all(cells[0].isdecimal() for _, cells in tag_rows))

    records = []
    for token_row, tag_row in zip_longest(token_rows, tag_rows):
        if token_row is None or tag_row is None:
            raise InputError(
                f"{token_file} has {len(token_rows)} sentences, but {tag_file} has "
                f"{len(tag_rows)}. They need one row each for every sentence."
            )
        (line, words), (_, word_tags) = token_row, tag_row
        if len(words) != len(word_tags):
            raise InputError(
                f"{token_file}, row {line}, has {len(words) - skip} tokens, but {tag_file} has "
                f"{len(word_tags) - skip} tags for it. Give each token one tag."
            )
        word_tags = [tag.strip() for tag in word_tags[skip:]]
        records.append(tagged_record(words[skip:], word_tags, f"{token_file} row {line}"))
    return records


def _rows(content: str, separator: str) -> list[_Line]:
    quoting: Any = csv.QUOTE_NONE if separator == " " else csv.QUOTE_MINIMAL
    reader = csv.reader(io.StringIO(content, newline=""), delimiter=separator, quoting=quoting)
    rows = ([cell for cell in record if cell.strip(" ")] for record in reader)
    return [(number, cells) for number, cells in enumerate(rows, start=1) if cells]
