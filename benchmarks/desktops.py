"""What a desktop adds to a small Extract run. Needs QGIS, and a quiet machine."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import timeit
from pathlib import Path

from .common import NER_TOOLS, run_parts

ROOT = Path(__file__).parents[1]
REPEATS = 5
IN_QGIS = """
import json, os, sys, timeit
from qgis import core
application = core.QgsApplication([], False)
application.initQgis()
sys.path += [sys.argv[1], application.pkgDataPath() + "/python/plugins"]
import ner_toolbox, processing
plugin = ner_toolbox.classFactory(None)
plugin.initProcessing()
run = lambda: processing.run("ner:extract", json.loads(sys.argv[2]))
print(json.dumps(timeit.repeat(run, number=1, repeat=int(sys.argv[3]))), flush=True)
os._exit(0)
"""


def overhead(_data, work):
    sys.path.append(str(ROOT / "tests/arcpy_stand_in"))
    import arcpy

    text, table = work / "one.txt", work / "one.csv"
    text.write_text("Ann Lee of Harrow Mills reported a fire in Dover on Monday.")
    values = {
        "in_folder": str(text),
        "out_table": str(table),
        "in_model_definition_file": "english-places",
    }

    def median(function):
        return statistics.median(timeit.repeat(function, number=1, repeat=REPEATS))

    command = [*NER_TOOLS, "extract", *values.values(), "--overwrite-output", "--quiet"]
    print(f"Command line: {median(lambda: subprocess.run(command, check=True)):.2f} s")
    print(
        "--help: "
        f"{median(lambda: subprocess.run([*NER_TOOLS, '--help'], capture_output=True)):.2f} s"
    )

    opening = timeit.timeit(lambda: arcpy.ImportToolbox(ROOT / "NERToolbox.pyt"), number=1)
    arcpy.env.overwriteOutput = True
    seconds = median(lambda: arcpy.ner.ExtractEntitiesUsingDeepLearning(*values.values()))
    print(f".pyt on the stand-in for arcpy: opens in {opening:.2f} s, runs in {seconds:.2f} s")

    subprocess.run(
        [*NER_TOOLS, "qgis-plugin", work / "plugin.zip", "--overwrite-output"], check=True
    )
    shutil.unpack_archive(work / "plugin.zip", work / "plugins")
    arguments = [work / "plugins", json.dumps({**values, "overwrite_output": True}), str(REPEATS)]
    environment = {
        "PATH": "/usr/bin:/bin",
        "HOME": os.environ["HOME"],
        "QT_QPA_PLATFORM": "offscreen",
    }
    done = subprocess.run(
        ["/usr/bin/python3", "-c", IN_QGIS, *arguments], env=environment, capture_output=True
    )
    print(f"QGIS: {statistics.median(json.loads(done.stdout)):.2f} s")


if __name__ == "__main__":
    run_parts(__doc__, overhead)
