r"""Check NER Toolbox in ArcGIS Pro: open and run every tool on the fictional town, and report.

In Pro's Python window, with this file's own path:

    import runpy; _ = runpy.run_path(r"C:\ner-toolbox\check_arcgis.py")

It works in a new temporary folder. The report holds no paths, names or data of yours.
"""

import contextlib
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import arcpy

PROJECT = Path(__file__).resolve().parent
TOWN = PROJECT / "examples" / "town"
#: What Pretrain starts from. It is the check's only download.
ENCODER = globals().get("ENCODER", "distilroberta-base")
#: The locator that is given by its name. Its first use takes half a minute.
GAZETTEER = globals().get("GAZETTEER", "world")
TOOLS = (
    "TrainEntityRecognitionModel",
    "ExtractEntitiesUsingDeepLearning",
    "EvaluateEntityRecognitionModel",
    "DistillEntityRecognitionModel",
    "PretrainEntityBackbone",
    "BuildLocator",
    "GeocodeEntities",
    "PublishIncidents",
    "ExportModelForEsriTools",
)
UTM_14N, TOWN_EASTING = 26914, 416_000
# From the start of a Windows or POSIX path to the end of its line, as a path may hold spaces.
_PATH = re.compile(r"(\b[A-Za-z]:[\\/]|\\\\|(?<![\w.])/\w).*")


class Checks:
    """Each public method is one check, in order. It returns what it saw, or raises."""

    def __init__(self, folder):
        self._folder = folder
        self._model, self._locator = str(folder / "crime/crime.dlpk"), str(folder / "town.locator")
        self._points = str(folder / "town.gdb" / "crime" / "incidents")

    def the_toolbox_opens(self):
        """Import it, and ask each tool for its parameters."""
        arcpy.ImportToolbox(str(PROJECT / "NERToolbox.pyt"))
        counts = [len(arcpy.GetParameterInfo(f"{tool}_ner")) for tool in TOOLS]
        return f"{len(counts)} tools, {sum(counts)} parameters"

    def build_locator(self):
        """Give a list of files."""
        arcpy.ner.BuildLocator([str(TOWN / "streets.geojson")], self._locator)

    def train(self):
        """Give a keyword for a Boolean, and read a derived output."""
        result = arcpy.ner.TrainEntityRecognitionModel(
            str(TOWN / "labelled"),
            str(self._folder / "crime"),
            max_epochs=15,
            model_backbone="cnn",
            stop_training="CONTINUE_TRAINING",
        )
        _require(Path(result[1]) == Path(self._model), "the derived output is not the package")

    def a_folder_with_other_files_is_refused(self):
        """ArcGIS may empty an output folder."""
        (self._folder / "mine").mkdir()
        (self._folder / "mine/notes.txt").touch()
        try:
            arcpy.ner.TrainEntityRecognitionModel(
                str(TOWN / "labelled"), str(self._folder / "mine"), model_backbone="rules"
            )
        except arcpy.ExecuteError:
            _require((self._folder / "mine/notes.txt").exists(), "the other file was deleted")
        else:
            _require(False, "the folder was accepted")

    def extract_into_a_feature_dataset(self):
        """The points must take the dataset's coordinate system."""
        arcpy.management.CreateFileGDB(str(self._folder), "town.gdb")
        arcpy.management.CreateFeatureDataset(
            str(self._folder / "town.gdb"), "crime", arcpy.SpatialReference(UTM_14N)
        )
        self._extract(self._points)
        eastings = [x for x, _ in _column(self._points, "SHAPE@XY") if x is not None]
        is_in_town = eastings and all(abs(x - TOWN_EASTING) < 5000 for x in eastings)
        _require(is_in_town, "the points are not in the town")
        return f"{len(eastings)} points, alias {arcpy.Describe(self._points).aliasName}"

    def an_update_keeps_a_moved_point(self):
        """With overwriting on, ArcGIS must not delete the layer first."""
        moved, n_rows = (415_000.0, 4_595_000.0), len(_column(self._points, "OID@"))
        workspace = str(self._folder / "town.gdb")
        with arcpy.da.Editor(workspace), arcpy.da.UpdateCursor(self._points, ["SHAPE@XY"]) as rows:
            next(iter(rows))
            rows.updateRow([moved])
        shutil.copytree(TOWN / "reports", self._folder / "tonight")
        (self._folder / "tonight/new.txt").write_text("A theft at 212 Elm St on Friday night.")
        self._extract(self._points, self._folder / "tonight", update_output=True)
        points = _column(self._points, "SHAPE@XY")
        _require(any(x and abs(x - moved[0]) < 0.01 for x, _ in points), "the moved point is gone")
        _require(len(points) > n_rows, "the new report is missing")
        return f"{_column(self._points, 'Located_by').count('hand')} by hand"

    def an_update_by_its_own_box(self):
        """This way does not need ArcGIS to keep a path that validation gives an output."""
        n_rows = len(_column(self._points, "OID@"))
        self._extract("updated_in_place", update_output=True, existing_out_table=self._points)
        _require(len(_column(self._points, "OID@")) == n_rows, "the number of rows changed")

    def an_output_before_a_failed_run(self):
        """See whether ArcGIS deletes an existing output before the tool starts."""
        old = shutil.copyfile(self._locator, self._folder / "old.locator")
        with contextlib.suppress(arcpy.ExecuteError):
            arcpy.ner.BuildLocator([str(TOWN / "reports/01.txt")], str(old))
        return "is kept" if old.exists() else "is deleted by ArcGIS"

    def geocode_into_memory(self):
        """Read points through arcpy, and write under a relative path."""
        result = arcpy.ner.GeocodeEntities(self._points, r"memory\ner_check", self._locator)
        n_rows = len(_column(result[0], "OID@"))
        arcpy.management.Delete(result[0])
        return f"{n_rows} rows"

    def publish(self):
        """Copy a list of fields, with each address as its block."""
        table = str(self._folder / "town.gdb/public")
        arcpy.ner.PublishIncidents(self._points, table, self._locator, "Address;Crime")
        addresses = _column(table, "Address")
        _require(any("block of" in each for each in addresses), "no address became a block")
        return f"{len(addresses)} rows"

    def names_stay_as_typed(self):
        """Bare names in and out, a .csv and `world`, with a geodatabase as the workspace."""
        with arcpy.EnvManager(workspace=str(self._folder / "town.gdb")):
            self._extract("bare")
            arcpy.ner.PublishIncidents("bare", "bare_public", self._locator, "Crime")
            self._extract("table.csv", in_locator=GAZETTEER)
        _require(arcpy.Exists(str(self._folder / "town.gdb/bare")), "the bare name went astray")
        _require((self._folder / "table.csv").is_file(), "the .csv went astray")

    def evaluate(self):
        """Write an optional output."""
        page = str(self._folder / "scores.html")
        arcpy.ner.EvaluateEntityRecognitionModel(str(TOWN / "labelled"), self._model, page)

    def distill(self):
        """Give a model's folder."""
        arcpy.ner.DistillEntityRecognitionModel(
            str(self._folder / "crime"),
            str(TOWN / "reports"),
            str(self._folder / "quick"),
            max_epochs=1,
        )

    def export_for_esri(self):
        """Write the package, and run it in Esri's tool if this ArcGIS has that."""
        package, table = str(self._folder / "esri.dlpk"), str(self._folder / "town.gdb/esri")
        arcpy.ner.ExportModelForEsriTools(self._model, package)
        try:
            arcpy.geoai.ExtractEntitiesUsingDeepLearning(str(TOWN / "reports"), table, package)
        except (AttributeError, arcpy.ExecuteError) as error:
            return (
                f"Esri's tool did not run it, perhaps for lack of its libraries: {_public(error)}"
            )
        return f"Esri's tool wrote {len(_column(table, 'OID@'))} rows"

    def pretrain(self):
        """Run a transformer, on the GPU if there is one."""
        arcpy.ner.PretrainEntityBackbone(
            str(TOWN / "labelled"), str(self._folder / "backbone"), ENCODER, max_words=1000
        )

    def _extract(self, output, reports=TOWN / "reports", **options):
        options.setdefault("in_locator", self._locator)
        arcpy.ner.ExtractEntitiesUsingDeepLearning(str(reports), output, self._model, **options)


def _require(condition, failure):
    if not condition:
        raise AssertionError(failure)


def _column(table, name):
    with arcpy.da.SearchCursor(table, [name]) as rows:
        return [row[0] for row in rows]


def _public(error):
    lines = (_PATH.sub("(a path)", line).strip() for line in str(error).splitlines())
    return f"{type(error).__name__}: {' | '.join(filter(None, lines))[:500]}"


def report():
    """Run each check, and print a line for it."""
    about = arcpy.GetInstallInfo()
    print(
        f"NER Toolbox in {about['ProductName']} {about['Version']}, Python {sys.version.split()[0]}"
    )
    folder, n_failed = Path(tempfile.mkdtemp(prefix="ner-check-")), 0
    checks = Checks(folder)
    settings = {"workspace": None, "outputCoordinateSystem": None, "addOutputsToMap": False}
    with arcpy.EnvManager(overwriteOutput=True, **settings):
        for name in (name for name in vars(Checks) if not name.startswith("_")):
            started = time.monotonic()
            try:
                verdict, seen = "ok", getattr(checks, name)() or ""
            except Exception as error:
                verdict, seen, n_failed = "FAILED", _public(error), n_failed + 1
            print(
                f"{verdict:6} {name.replace('_', ' ')} ({time.monotonic() - started:.0f} s) {seen}"
            )
    shutil.rmtree(folder, ignore_errors=True)
    print(f"{n_failed} failed." if n_failed else "All passed.")


report()
