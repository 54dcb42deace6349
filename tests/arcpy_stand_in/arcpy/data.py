import os
import re
from dataclasses import dataclass
from types import SimpleNamespace

from .stand_in import key, session


@dataclass(slots=True)
class Field:
    """[Field]."""

    name: str = ""
    type: str = "String"
    length: int = 255
    editable: bool = True


@dataclass
class SpatialReference:
    """[stubs].

    The name "Unknown", and the settings that follow the WKT, are each an [assumption].
    """

    factoryCode: int = 0

    @property
    def name(self):
        return f"System_{self.factoryCode}" if self.factoryCode else "Unknown"

    def exportToString(self):
        from fiona.crs import CRS

        authority = "ESRI" if self.factoryCode > 32767 else "EPSG"
        wkt = CRS.from_user_input(f"{authority}:{self.factoryCode}").to_wkt(version="WKT1_ESRI")
        return f"{wkt};-400 -400 1000000000;-100000 10000;-100000 10000;0.001;0.001;IsHighPrecision"


@dataclass
class Point:
    """[stubs]."""

    X: float
    Y: float


@dataclass
class PointGeometry:
    """[stubs], as `Geometry`."""

    firstPoint: Point
    spatialReference: SpatialReference
    extent: object = None

    def projectAs(self, target, transformation_name=None):
        from fiona.transform import transform

        systems = (
            each.exportToString().partition(";")[0] for each in (self.spatialReference, target)
        )
        (x,), (y,) = transform(*systems, [self.firstPoint.X], [self.firstPoint.Y])
        return PointGeometry(Point(x, y), target)


def ListTransformations(from_sr, to_sr, extent=None):
    """The first is usually the best [ListTransformations].

    The list is empty where none is needed [assumption].
    """
    return []


def GetInstallInfo():
    """[stubs]. Its keys are an [assumption]."""
    return {"ProductName": "StandIn", "Version": "0"}


def Exists(path):
    """[stubs]. It also sees the layers of a container on disk [assumption]."""
    if key(path) in session.tables or key(path) in session.datasets or os.path.exists(path):
        return True
    return bool(_stored_layer(path))


def _stored_layer(path):
    container, name = os.path.split(key(path))
    if not (container.endswith((".gdb", ".gpkg")) and os.path.exists(container)):
        return None
    if os.path.isdir(container) and "gdb" not in os.listdir(container):
        return None
    import fiona

    return (container, name) if name in fiona.listlayers(container) else None


def Describe(path):
    """A property that the data lacks raises an error, as here, or is empty [Describe].

    The values of `dataType` are an [assumption].
    """
    if table := session.tables.get(key(path)):
        kinds = (
            ("FeatureClass", "FeatureLayer") if table.spatialReference else ("Table", "TableView")
        )
        described = SimpleNamespace(
            dataType=kinds[table.selection is not None],
            catalogPath=table.catalogPath or path,
            aliasName=table.aliasName,
            isVersioned=False,
        )
        if table.spatialReference:
            vars(described).update(shapeType="Point", spatialReference=table.spatialReference)
        return described
    if system := session.datasets.get(key(path)):
        return SimpleNamespace(dataType="FeatureDataset", spatialReference=system, catalogPath=path)
    if not Exists(path):
        raise OSError(f'"{path}" does not exist')
    described = SimpleNamespace(
        dataType="Folder" if os.path.isdir(path) else "File", catalogPath=path
    )
    if layer := _stored_layer(path):
        import fiona

        with fiona.open(layer[0], layer=layer[1]) as opened:
            described.dataType = "FeatureClass" if opened.crs else "Table"
            if opened.crs:
                described.shapeType = "Point"
    return described


def ListFields(path):
    """[stubs], [Field]."""
    return [Field("OBJECTID", "OID", editable=False), *session.tables[key(path)].fields]


def TestSchemaLock(path):
    """[TestSchemaLock]."""
    return Exists(path)


def ValidateFieldName(name, workspace=None):
    """[stubs]. Which characters it replaces is an [assumption]."""
    return re.sub(r"\W", "_", name)
