"""An output's fields for the labels and for the input, named so that none clashes with ours."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..core.documents import Entity
from ..core.fields import CARRIED_PREFIX, OWN_FIELDS, VALUE_SEPARATOR, Field
from ..core.progress import Reporter
from ..gis.formats import unique_names


def label_fields(labels: Sequence[str], reporter: Reporter) -> list[Field]:
    """Return a field for each label. One that is named like a field of ours gets a number."""
    names = unique_names([*(field.name for field in OWN_FIELDS), *labels])[len(OWN_FIELDS) :]
    _report(labels, names, reporter)
    return [Field(name) for name in names]


def label_values(labels: Sequence[str], entities: Iterable[Entity]) -> dict[str, dict[str, None]]:
    """Gather each label's distinct values, in order."""
    values: dict[str, dict[str, None]] = {label: {} for label in labels}
    for entity in entities:
        values[entity.label][entity.text] = None
    return values


def cell(values: Iterable[str]) -> str | None:
    """Join a label's values."""
    return VALUE_SEPARATOR.join(values) or None


def carried_fields(
    fields: Sequence[Field], taken: Sequence[Field], reporter: Reporter
) -> list[Field]:
    """Return the input's fields, with USER_ before a name that is taken."""
    names = [field.name for field in taken]
    folded = {name.casefold() for name in names}
    wanted = [CARRIED_PREFIX * (field.name.casefold() in folded) + field.name for field in fields]
    names = unique_names([*names, *wanted])[len(taken) :]
    _report([field.name for field in fields], names, reporter)
    return [replace(field, name=name) for field, name in zip(fields, names, strict=True)]


def _report(old_names: Sequence[str], new_names: Sequence[str], reporter: Reporter) -> None:
    pairs = zip(old_names, new_names, strict=True)
    if renamed := [f"{old} is {new}" for old, new in pairs if old != new]:
        reporter.message(f"Fields renamed because their names are taken: {', '.join(renamed)}.")
