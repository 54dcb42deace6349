"""A strict stand-in for arcpy, written from its documentation. It is not ArcGIS.

It follows a Python toolbox's life cycle, and refuses the names and values that the documentation
does not list. `stand_in` holds what tests set up and look at.
"""

from . import da, geocoding, management, stand_in
from .data import (
    Describe,
    Exists,
    Field,
    ListFields,
    Point,
    PointGeometry,
    SpatialReference,
    TestSchemaLock,
    ValidateFieldName,
)
from .parameters import Parameter
from .stand_in import ExecuteError, env
from .toolboxes import (
    AddError,
    AddMessage,
    AddWarning,
    Dialog,
    ImportToolbox,
    ResetProgressor,
    SetParameterAsText,
    SetProgressor,
    SetProgressorLabel,
    SetProgressorPosition,
)
