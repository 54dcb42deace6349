"""NER Toolbox for ArcGIS Pro. The tools run in their own Python; see docs/desktop.md."""

import importlib
import importlib.util
import sys
from pathlib import Path


def _load_tools():
    """Import the desktop code by its path, so that nothing is added to ArcGIS's own."""
    here = Path(__file__).resolve().parent
    start = next(here.glob("toolbox_code/__init__.py"), here / "ner_tools" / "__init__.py")
    name = f"_ner_toolbox_{abs(hash(start))}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, start)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return importlib.import_module(f"{name}.desktop.arcgis.toolbox")


_tools = _load_tools()
globals().update({tool.__name__: tool for tool in _tools.TOOL_CLASSES})


class Toolbox:
    """The toolbox that ArcGIS opens."""

    def __init__(self):
        self.label = _tools.TOOLBOX_LABEL
        self.alias = _tools.TOOLBOX_ALIAS
        self.tools = list(_tools.TOOL_CLASSES)
