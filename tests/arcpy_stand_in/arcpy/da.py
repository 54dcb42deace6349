import copy
from contextlib import contextmanager, nullcontext
from datetime import datetime
from types import SimpleNamespace

from .stand_in import key, session

_VALUE_TYPES = {
    "String": str,
    "Integer": int,
    "Double": int | float,
    "Date": datetime,
    "Blob": bytes,
}


def _cells(row, field_names):
    """A missing point reads as a pair of None [assumption]."""
    missing = {"SHAPE@XY": (None, None)}
    return [missing.get(name) if row.get(name) is None else row[name] for name in field_names]


def _checked(table, field_names, values):
    """Cursors raise RuntimeError, and may quote the value [worst case]."""
    if session.rows_until_refusal is not None:
        session.rows_until_refusal -= 1
        if session.rows_until_refusal == -1:
            raise RuntimeError(f"The row cannot be stored. Value: {values}")
    row = dict(zip(field_names, values, strict=True))
    fields = {field.name: field for field in table.fields}
    assert "SHAPE@XY" not in row or table.spatialReference
    for name, value in row.items():
        if value is None or "@" in name:
            continue
        if not fields[name].editable or not isinstance(value, _VALUE_TYPES[fields[name].type]):
            raise RuntimeError(f"The value type is incompatible with the field type. [{name}]")
        if isinstance(value, str) and len(value) > fields[name].length:
            raise RuntimeError(f"Field length exceeded. Field: {name}. Value: {value}")
    return row


def SearchCursor(in_table, field_names):
    """Honours a layer's selection [Data access using cursors]."""
    table = session.tables[key(in_table)]
    chosen = [row for row in table.rows if not table.selection or row["OID@"] in table.selection]
    return nullcontext(tuple(_cells(row, field_names)) for row in chosen)


def InsertCursor(in_table, field_names):
    """[InsertCursor]. `SHAPE@XY` is taken to be in the table's coordinate system [assumption]."""
    table = session.tables[key(in_table)]
    empty = {field.name: None for field in table.fields}

    def insertRow(values):
        table.append(empty | _checked(table, field_names, values))

    return nullcontext(SimpleNamespace(insertRow=insertRow))


class UpdateCursor(nullcontext):
    """Updates and deletes rows [Data access using cursors]."""

    def __init__(self, in_table, field_names):
        super().__init__(self)
        self._table, self._names = session.tables[key(in_table)], field_names

    def __iter__(self):
        for row in list(self._table.rows):
            self._row = row
            yield _cells(self._row, self._names)

    def updateRow(self, values):
        self._row.update(_checked(self._table, self._names, values))

    def deleteRow(self):
        _checked(self._table, (), ())
        self._table.rows.remove(self._row)


@contextmanager
def Editor(workspace, multiuser_mode=True):
    """An exception closes the session without saving [Editor].

    It opens on a geodatabase, not on a feature dataset or `memory` [worst case].
    It takes `multiuser_mode`, which follows the table's `isVersioned` [assumption].
    """
    if not workspace.endswith((".gdb", ".sde")):
        raise RuntimeError("cannot open workspace")
    tables = [each for path, each in session.tables.items() if path.startswith(key(workspace))]
    before, session.is_editing = [copy.deepcopy(each.rows) for each in tables], True
    try:
        yield
    except Exception:
        for table, rows in zip(tables, before, strict=True):
            table.rows = rows
        raise
    finally:
        session.is_editing = False
