"""The state of the pretend ArcGIS session."""

from contextlib import contextmanager
from dataclasses import dataclass, field


class ExecuteError(Exception):
    """What a failed tool raises [Script tool messages]."""


@dataclass(slots=True)
class _Environment:
    """[env], [Processor Type], [Parallel Processing Factor]. `gpuId` is an [assumption]."""

    workspace: str | None = None
    overwriteOutput: bool = False
    addOutputsToMap: bool = True
    outputCoordinateSystem: object = None
    processorType: str | None = None
    gpuId: object = None
    parallelProcessingFactor: str | None = None
    autoCancelling: bool = True

    @property
    def isCancelled(self):
        """[Understanding cancellation behavior in script tools]."""
        cancelled = session.cancel_when()
        assert not (cancelled and self.autoCancelling), "ArcGIS would have ended the script."
        return cancelled


@dataclass
class Table:
    """Rows are dictionaries, with the object id under `OID@` and a point under `SHAPE@XY`.

    A layer is a table with a `selection` of object ids.
    """

    fields: list
    rows: list
    spatialReference: object = None
    selection: set | None = None
    catalogPath: str = ""
    aliasName: str = ""

    def __post_init__(self):
        self.rows, given, self.last_id = [], self.rows, 0
        for row in given:
            self.append(row)

    def append(self, row):
        self.last_id += 1
        self.rows.append({**row, "OID@": self.last_id})


@dataclass
class _Session:
    """What tests set up and look at.

    Attributes:
        rows_until_refusal: After these, a cursor fails as on a full disk.
        deletes_outputs: With overwriting on, whether an existing output goes before the tool
            starts. No source tells this or the next two, so tests try each value.
        keeps_changed_outputs: Whether a path that `updateParameters` gives an output stays.
        composite_type: Which of an output's data types reads its path: the `first`, the one
            `fitting` the path, or `none`.
    """

    tables: dict = field(default_factory=dict)
    datasets: dict = field(default_factory=dict)
    locators: dict = field(default_factory=dict)
    tools: dict = field(default_factory=dict)
    messages: list = field(default_factory=list)
    positions: list = field(default_factory=list)
    parameters: list = field(default_factory=list)
    cancel_when: object = bool
    rows_until_refusal: int | None = None
    is_editing: bool = False
    deletes_outputs: bool = True
    keeps_changed_outputs: bool = True
    composite_type: str = "first"


env, session = _Environment(), _Session()


@contextmanager
def EnvManager(**settings):
    """[EnvManager]."""
    before = {name: getattr(env, name) for name in settings}
    try:
        for name, value in settings.items():
            setattr(env, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(env, name, value)


def reset():
    env.__init__()
    session.__init__()


def key(path):
    """A bare name is in the workspace [Current Workspace], unless a layer has it [assumption]."""
    name = str(path)
    if name.isidentifier() and name not in session.tables and env.workspace:
        name = f"{env.workspace}/{name}"
    return name.replace("\\", "/")
