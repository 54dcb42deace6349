import os
import shutil

from .data import Exists, Field
from .stand_in import ExecuteError, Table, key, session

_FIELD_TYPES = {
    "TEXT": "String",
    "LONG": "Integer",
    "DOUBLE": "Double",
    "DATE": "Date",
    "BLOB": "Blob",
}


def CreateFileGDB(out_folder_path, out_name):
    """[Create File Geodatabase]. One that ArcGIS has open holds lock files [assumption]."""
    folder = os.path.join(out_folder_path, out_name)
    os.mkdir(folder)
    open(os.path.join(folder, "_gdb.pc.1.sr.lock"), "x").close()


def CreateFeatureDataset(out_dataset_path, out_name, spatial_reference):
    """[Create Feature Dataset]."""
    session.datasets[key(f"{out_dataset_path}/{out_name}")] = spatial_reference


def _create(out_path, out_name, alias, system):
    path = key(f"{out_path}/{out_name}")
    if path in session.tables:
        raise ExecuteError("ERROR 000258: Output already exists")
    if out_path != "memory" and not Exists(out_path):
        raise ExecuteError("ERROR 000732: Does not exist")
    session.tables[path] = Table([], [], system, aliasName=alias or out_name)


def CreateTable(out_path, out_name, *, out_alias=None):
    """[Create Table]. A feature dataset is a collection of feature classes, not of tables.

    See [Create Feature Dataset].
    """
    if key(out_path) in session.datasets:
        raise ExecuteError("ERROR 000837: The workspace is not the correct workspace type")
    _create(out_path, out_name, out_alias, None)


def CreateFeatureclass(out_path, out_name, geometry_type, *, spatial_reference, out_alias=None):
    """[Create Feature Class].

    A feature dataset's classes share one coordinate system [Create Feature Dataset]. Another that
    is asked for is ignored without an error [worst case].
    """
    assert geometry_type in ("POINT", "MULTIPOINT", "POLYGON", "POLYLINE")
    _create(out_path, out_name, out_alias, session.datasets.get(key(out_path), spatial_reference))


def _schema(table):
    """A schema cannot change during an edit session [worst case]."""
    if session.is_editing:
        raise ExecuteError("ERROR 000496: Table is being edited")
    return session.tables[key(table)]


def AddField(in_table, field_name, field_type, *, field_length=None):
    """[Add Field]."""
    fields = _schema(in_table).fields
    if field_name.upper() in ("OBJECTID", *(field.name.upper() for field in fields)):
        raise ExecuteError("ERROR 000012: The field already exists")
    fields.append(Field(field_name, _FIELD_TYPES[field_type], field_length or 255))


def AlterField(in_table, field, *, field_length):
    """Once a table has rows, a field can only grow [Alter Field]."""
    (altered,) = (each for each in _schema(in_table).fields if each.name == field)
    assert field_length >= altered.length
    altered.length = field_length


def DeleteField(in_table, drop_field):
    """[Delete Field]."""
    table = _schema(in_table)
    table.fields = [each for each in table.fields if each.name not in drop_field]


def Delete(in_data):
    """A folder goes with all that it holds [Delete]."""
    if key(in_data) in session.tables:
        del session.tables[key(in_data)]
    elif os.path.isdir(in_data):
        shutil.rmtree(in_data)
    elif os.path.isfile(in_data):
        os.remove(in_data)
    else:
        import fiona

        container, name = os.path.split(in_data)
        fiona.remove(container, layer=name)


def Rename(in_data, out_data):
    """The new name must be free [Rename]. It does not work in memory [worst case].

    It keeps the alias [worst case], although [Rename] says that the alias is renamed too.
    """
    if key(in_data).startswith("memory") or key(out_data) in session.tables:
        raise ExecuteError("ERROR 000979: Cannot rename")
    session.tables[key(out_data)] = session.tables.pop(key(in_data))
