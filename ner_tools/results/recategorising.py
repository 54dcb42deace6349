"""Let the entities that the user corrected decide a report's categories."""

from collections.abc import Mapping
from dataclasses import replace

from ..core.fields import CATEGORY, VALUE_SEPARATOR
from .categories import Categories
from .record import Result
from .schema.stored import entities_in, split_values


def recategorised(
    result: Result, categories: Categories, labels: Mapping[str, str], *, are_new: bool = False
) -> Result:
    """Renew the categories, unless these were corrected too.

    Args:
        labels: The name of each label's field.
        are_new: The categories may differ from those that the stored rows were given.
    """
    rows = [each.earlier for each in result.locations if each.earlier]
    edited = {name: row.values[name] for row in rows for name in row.edited & row.values.keys()}
    corrected = {label for label, name in labels.items() if name in edited}
    if not (corrected or are_new) or CATEGORY.name in edited:
        return result
    text = result.document.text
    known = {**rows[0].values, **edited} if result.document.stored else edited
    values = {label: split_values(known[name]) for label, name in labels.items() if name in known}
    found = [each for each in result.entities if each.label not in corrected]
    names = categories.of(text, [*found, *entities_in(text, values)])
    cell = {CATEGORY.name: VALUE_SEPARATOR.join(names) or None}
    locations = [
        each._replace(earlier=row._replace(values={**row.values, **cell}))
        if (row := each.earlier)
        else each
        for each in result.locations
    ]
    return replace(result, categories=names, locations=locations)
