import os
import re
from dataclasses import dataclass
from types import SimpleNamespace

from .stand_in import key, session


@dataclass(slots=True)
class Field:
    name: str = ""
    type: str = "String"
    length: int = 255


@dataclass
class SpatialReference:
    factoryCode: int


@dataclass
class Point:
    X: float
    Y: float


@dataclass
class PointGeometry:
    firstPoint: Point
    spatialReference: SpatialReference

    def projectAs(self, target):
        from fiona.transform import transform

        systems = (f"EPSG:{each.factoryCode}" for each in (self.spatialReference, target))
        (x,), (y,) = transform(*systems, [self.firstPoint.X], [self.firstPoint.Y])
        return PointGeometry(Point(x, y), target)


def Exists(path):
    return key(path) in session.tables or os.path.exists(path)


def Describe(path):
    if table := session.tables.get(key(path)):
        kind = "Table" if table.selection is None else "TableView"
        return SimpleNamespace(dataType=kind, catalogPath=table.catalogPath or path)
    if not os.path.exists(path):
        raise OSError(f'"{path}" does not exist')
    return SimpleNamespace(dataType="Folder" if os.path.isdir(path) else "File", catalogPath=path)


def ListFields(path):
    return [Field("OBJECTID", "OID"), *session.tables[key(path)].fields]


def TestSchemaLock(path):
    return Exists(path)


def ValidateFieldName(name, workspace=None):
    return re.sub(r"\W", "_", name)
