import shlex
from dataclasses import dataclass, field

_FILTERS = {
    "GPString": "ValueList",
    "GPLong": "ValueList",
    "GPDouble": "ValueList",
    "GPBoolean": "ValueList",
    "DEFile": "File",
    "Field": "Field",
}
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
_WRITABLE = {*_FIXED, "enabled", "value", "values", "columns"}


@dataclass(slots=True)
class Filter:
    type: str
    list: list = field(default_factory=list)


@dataclass(slots=True)
class Schema:
    featureTypeRule: str = "AsFirstDependency"
    featureType: str = "Simple"
    geometryTypeRule: str = "Unknown"
    geometryType: str = ""
    fieldsRule: str = "None"
    additionalFields: list = field(default_factory=list)


class Parameter:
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
        filters = [Filter(_FILTERS[each]) if each in _FILTERS else None for each in types]
        has_schema = direction == "Output" and {"DETable", "DEFeatureClass"} & set(types)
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
            filters=filters,
            filter=filters[0],
            schema=Schema() if has_schema else None,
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
        return {"GPLong": int, "GPDouble": float, "GPBoolean": bool}.get(str(self.datatype), str)(
            value
        )

    @property
    def values(self):
        return self.value

    @property
    def valueAsText(self):
        if self.value is None:
            return None
        if self.datatype == "GPValueTable":
            return ";".join(map(shlex.join, self.value))
        if self.multiValue:
            return ";".join(f"'{each}'" if " " in each else each for each in self.value)
        if self.datatype == "GPDouble":
            return str(self.value).replace(".", ",")  # As in many locales.
        return str(self.value).lower() if self.datatype == "GPBoolean" else str(self.value)

    def isInputValueDerived(self):
        return self._is_derived

    def hasError(self):
        return bool(self.message)

    def setErrorMessage(self, message):
        vars(self)["message"] = message
