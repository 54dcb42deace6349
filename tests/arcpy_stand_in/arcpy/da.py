from contextlib import nullcontext
from datetime import datetime
from types import SimpleNamespace

from .stand_in import key, session

_VALUE_TYPES = {"String": str, "Integer": int, "Double": int | float, "Date": datetime}


def SearchCursor(in_table, field_names, where_clause=None, spatial_reference=None):
    table = session.tables[key(in_table)]
    rows = [{**row, "OID@": number} for number, row in enumerate(table.rows, start=1)]
    chosen = [row for row in rows if not table.selection or row["OID@"] in table.selection]
    return nullcontext(tuple(row[name] for name in field_names) for row in chosen)


def InsertCursor(in_table, field_names):
    table = session.tables[key(in_table)]

    def insertRow(values):
        row = dict(zip(field_names, values, strict=True))
        assert ("SHAPE@XY" in row) == bool(table.spatialReference)
        for field in table.fields:
            value = row[field.name]
            if value is not None and not isinstance(value, _VALUE_TYPES[field.type]):
                raise RuntimeError(
                    f"The value type is incompatible with the field type. [{field.name}]"
                )
            if isinstance(value, str) and len(value) > field.length:
                raise RuntimeError(f"The row contains a bad value. [{field.name}]")
        table.rows.append(row)

    return nullcontext(SimpleNamespace(insertRow=insertRow))
