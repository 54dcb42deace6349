"""The state of the pretend ArcGIS session."""

from dataclasses import dataclass, field


class ExecuteError(Exception):
    pass


@dataclass(slots=True)
class _Environment:
    workspace: str | None = None
    overwriteOutput: bool = False
    outputCoordinateSystem: object = None
    processorType: str | None = None
    gpuId: object = None
    parallelProcessingFactor: str | None = None
    autoCancelling: bool = True

    @property
    def isCancelled(self):
        cancelled = session.cancel_when()
        assert not (cancelled and self.autoCancelling), "ArcGIS would have ended the script."
        return cancelled


@dataclass
class Table:
    """Rows are dictionaries. A layer is a table with a `selection` of object ids."""

    fields: list
    rows: list
    spatialReference: object = None
    selection: set | None = None
    catalogPath: str = ""


@dataclass
class _Session:
    tables: dict = field(default_factory=dict)
    locators: dict = field(default_factory=dict)
    messages: list = field(default_factory=list)
    positions: list = field(default_factory=list)
    parameters: list = field(default_factory=list)
    cancel_when: object = bool


env, session = _Environment(), _Session()


def reset():
    env.__init__()
    session.__init__()


def key(path):
    return str(path).replace("\\", "/")
