import os
import shlex
from dataclasses import dataclass, field

from .stand_in import env, session

# Strings, numbers, files and fields have a filter [Filter], and so do Booleans [assumption].
# Feature classes have one too, which is left out here.
_FILTERS = {
    "GPString": "ValueList",
    "GPLong": "ValueList",
    "GPDouble": "ValueList",
    "GPBoolean": "ValueList",
    "DEFile": "File",
    "Field": "Field",
}
# [Parameter data types in a Python toolbox]
_DATATYPES = {
    *_FILTERS,
    "DEFolder",
    "DETable",
    "DEFeatureClass",
    "GPFeatureLayer",
    "GPTableView",
    "DEAddressLocator",
    "GPValueTable",
}
# These cannot change during validation. [Parameter] names five of them; category, displayOrder,
# multiValue and parameterDependencies are the [worst case].
_FIXED = {
    "category",
    "datatype",
    "direction",
    "displayName",
    "displayOrder",
    "multiValue",
    "name",
    "parameterDependencies",
    "parameterType",
}
_SCHEMAS = {"DETable": "Table", "DEFeatureClass": "Feature"}
_WRITABLE = {*_FIXED, "enabled", "value", "values", "columns"}


@dataclass(slots=True)
class Filter:
    type: str
    list: list = field(default_factory=list)


@dataclass(slots=True)
class Schema:
    """[Updating schema in a Python toolbox]. Only a feature class has geometry [worst case]."""

    type: str
    featureTypeRule: str = "AsFirstDependency"
    featureType: str = "Simple"
    geometryTypeRule: str = "Unknown"
    geometryType: str = ""
    fieldsRule: str = "None"
    additionalFields: list = field(default_factory=list)

    def __setattr__(self, name, value):
        if name.startswith(("feature", "geometry")) and hasattr(self, name):
            assert self.type == "Feature"
        object.__setattr__(self, name, value)


class Parameter:
    """[Parameter]. A list of types is a composite [Parameter data types in a Python toolbox].

    A composite's first type reads a path, and decides whether it has a schema [worst case];
    but see `session.composite_type`.
    It has no filters here, although [Filter] says that code can give it some.
    """

    def __init__(
        self,
        name,
        displayName,
        direction="Input",
        datatype="GPString",
        parameterType="Required",
        enabled=True,
        category=None,
        symbology=None,
        multiValue=False,
    ):
        types = [datatype] if isinstance(datatype, str) else datatype
        assert set(types) <= _DATATYPES
        assert direction in ("Input", "Output")
        assert parameterType in ("Required", "Optional") or (parameterType, direction) == (
            "Derived",
            "Output",
        )
        kind = _FILTERS.get(datatype) if isinstance(datatype, str) else None
        described = types if session.composite_type == "fitting" else types[:1]
        schemas = (_SCHEMAS[each] for each in described if each in _SCHEMAS)
        schema = direction == "Output" and next(schemas, None)
        vars(self).update(
            name=name,
            displayName=displayName,
            direction=direction,
            datatype=datatype,
            parameterType=parameterType,
            enabled=enabled,
            category=category,
            multiValue=multiValue,
            parameterDependencies=[],
            filter=Filter(kind) if kind else None,
            schema=Schema(schema) if schema else None,
            value=None,
            altered=False,
            message="",
            _is_open=False,
            _is_derived=False,
        )

    def __setattr__(self, name, value):
        if name not in _WRITABLE or (self._is_open and name in _FIXED):
            raise AttributeError(f"{name} cannot be set now")
        if name == "columns":
            # A value table has a filter for each column [WQ].
            vars(self)["filters"] = [Filter(_FILTERS[datatype]) for datatype, _ in value]
        if name in ("value", "values"):
            name, value = "value", self._typed(value)
        vars(self)[name] = value

    def _typed(self, value):
        if value is None or value in ("", "#"):
            return None
        if self.datatype == "GPValueTable":
            return (
                [shlex.split(row) for row in value.split(";")] if isinstance(value, str) else value
            )
        if self.multiValue:
            return value.split(";") if isinstance(value, str) else list(map(str, value))
        if self.datatype == "GPBoolean" and isinstance(value, str):
            return self.filter.list.index(value) == 0
        if isinstance(self.datatype, list):
            return _as_path(str(value), self.reading_type(str(value)))
        return {"GPLong": int, "GPDouble": float, "GPBoolean": bool}.get(str(self.datatype), str)(
            value
        )

    def reading_type(self, text):
        """Not in arcpy: the data type by which a composite reads a path."""
        if self.direction == "Input" or session.composite_type == "first":
            return self.datatype[0]
        if session.composite_type == "none":
            return None
        return "DEFile" if os.path.splitext(text)[1] else "DEFeatureClass"

    @property
    def values(self):
        return self.value

    @property
    def valueAsText(self):
        """Several values are joined by semicolons, and quoted if they hold a space [LNAT]."""
        if self.value is None:
            return None
        if self.datatype == "GPValueTable":
            return ";".join(map(shlex.join, self.value))
        if self.multiValue:
            return ";".join(f"'{each}'" if " " in each else each for each in self.value)
        if self.datatype == "GPDouble":
            return str(self.value).replace(".", ",")  # As in many locales [worst case].
        return str(self.value).lower() if self.datatype == "GPBoolean" else str(self.value)

    def isInputValueDerived(self):
        return self._is_derived

    def hasError(self):
        return bool(self.message)

    def setErrorMessage(self, message):
        vars(self)["message"] = message

    def clearMessage(self):
        """It also clears an error from ArcGIS's own validation [assumption].

        [Updating schema in a Python toolbox] says only that such messages can be modified.
        """
        self.setErrorMessage("")


def _as_path(text, datatype):
    """A relative file lands in the workspace's folder, and a feature class in one is a .shp.

    Both are the [worst case]. A bare name is in the workspace [Current Workspace].
    """
    if datatype == "DEFile" and env.workspace:
        is_database = env.workspace.endswith((".gdb", ".sde"))
        folder = os.path.dirname(env.workspace) if is_database else env.workspace
        return os.path.join(folder, text) if os.path.isabs(folder) else text
    if datatype == "DEFeatureClass" and os.path.splitext(text)[1]:
        return os.path.splitext(text)[0] + ".shp"
    if datatype == "DEFeatureClass" and text.isidentifier() and env.workspace:
        return os.path.join(env.workspace, text)
    return text
