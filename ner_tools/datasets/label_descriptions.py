"""Read a table of labels with a description each, from which a language model needs no example."""

from itertools import islice
from pathlib import Path

from ..core.errors import InputError
from ..core.fields import TEXT
from ..gis.reading import is_table, open_table

_LABEL_FIELDS, _DESCRIPTION_FIELDS = ("Label",), ("Description", "Definition", "Meaning")
_MAX_LABELS = 200


def read_descriptions(source: str, encoding: str | None) -> dict[str, str]:
    """Return each label's description. Empty if the source is not such a table."""
    if not is_table(source) and Path(source).is_dir():
        files = list(islice(Path(source).iterdir(), 2))
        source = str(files[0]) if len(files) == 1 else source
    if not is_table(source):
        return {}
    table = open_table(source, expected=(*_LABEL_FIELDS, *_DESCRIPTION_FIELDS), encoding=encoding)
    label_column, description_column = table.find(_LABEL_FIELDS), table.find(_DESCRIPTION_FIELDS)
    if label_column is None or description_column is None or table.find([TEXT.name]) is not None:
        return {}
    descriptions: dict[str, str] = {}
    for row in table.rows():
        cells = (row.values[column] for column in (label_column, description_column))
        label, description = ("" if cell is None else " ".join(str(cell).split()) for cell in cells)
        place = f"{source}, row {row.number},"
        if not label and not description:
            continue
        if not label or not description:
            raise InputError(f"{place} needs both a label and a description. Fill it in.")
        if label.casefold() in map(str.casefold, descriptions):
            raise InputError(
                f"{place} repeats a label. Describe each label once or, if these are labelled "
                "texts, name their field in text_field."
            )
        if len(descriptions) == _MAX_LABELS:
            raise InputError(f"{source} has over {_MAX_LABELS} labels, the limit. Use fewer.")
        descriptions[label] = description
    return descriptions
