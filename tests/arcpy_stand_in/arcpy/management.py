from .data import Field
from .stand_in import ExecuteError, Table, key, session

_FIELD_TYPES = {"TEXT": "String", "LONG": "Integer", "DOUBLE": "Double", "DATE": "Date"}


def CreateTable(out_path, out_name):
    path = key(f"{out_path}/{out_name}")
    if path in session.tables:
        raise ExecuteError("ERROR 000258: Output already exists")
    session.tables[path] = Table([], [])


def CreateFeatureclass(out_path, out_name, geometry_type, *, spatial_reference):
    assert geometry_type in ("POINT", "MULTIPOINT", "POLYGON", "POLYLINE")
    CreateTable(out_path, out_name)
    session.tables[key(f"{out_path}/{out_name}")].spatialReference = spatial_reference


def AddField(in_table, field_name, field_type, *, field_length=None):
    fields = session.tables[key(in_table)].fields
    if field_name.upper() in ("OBJECTID", *(field.name.upper() for field in fields)):
        raise ExecuteError("ERROR 000012: The field already exists")
    fields.append(Field(field_name, _FIELD_TYPES[field_type], field_length or 255))


def Delete(in_data):
    del session.tables[key(in_data)]


def Rename(in_data, out_data):
    if key(in_data).startswith("memory") or key(out_data) in session.tables:
        raise ExecuteError("ERROR 000979: Cannot rename")
    session.tables[key(out_data)] = session.tables.pop(key(in_data))
