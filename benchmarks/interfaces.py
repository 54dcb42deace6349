"""Every tool through every interface. Needs QGIS, and a quiet machine."""

import json
import os
import shutil
import subprocess
import sys
import timeit
from pathlib import Path

from ner_tools.hosts.command_line import option_name
from ner_tools.parameters.catalogue import TOOLS

from .common import NER_TOOLS, run_parts, run_watched
from .untuned import large_jobs, small_jobs

ROOT = Path(__file__).parents[1]
IN_PYTHON = """
import json, sys, timeit, ner_tools
env = ner_tools.Environment(overwrite_output=True)
run = lambda: getattr(ner_tools, sys.argv[1])(**json.loads(sys.argv[2]), env=env)
print(timeit.timeit(run, "import gc; gc.enable()", number=1))
"""
IN_QGIS = """
import json, os, sys, timeit
from qgis import core
application = core.QgsApplication([], False)
application.initQgis()
sys.path += [sys.argv[1], application.pkgDataPath() + "/python/plugins"]
import ner_toolbox, processing
plugin = ner_toolbox.classFactory(None)
plugin.initProcessing()
run = lambda: processing.run(sys.argv[2], json.loads(sys.argv[3]))
print(timeit.timeit(run, number=1), flush=True)
os._exit(0)
"""


def seconds(function, *arguments, **options):
    return timeit.timeit(lambda: function(*arguments, **options), number=1)


def output_of(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, **options).stdout


def in_python(tool, values):
    """Time the first call in a new interpreter, which does the importing."""
    return float(output_of(sys.executable, "-c", IN_PYTHON, tool.function, json.dumps(values)))


def on_the_command_line(tool, values):
    words = [
        values[each.name] if each.required else f"{option_name(each)}={values[each.name]}"
        for each in tool.parameters
        if each.name in values
    ]
    return seconds(output_of, *NER_TOOLS, tool.command, *words, "--overwrite-output")


def in_qgis(tool, values, plugins):
    environment = {
        "PATH": "/usr/bin:/bin",
        "HOME": os.environ["HOME"],
        "QT_QPA_PLATFORM": "offscreen",
        "NER_TOOLS_CACHE": os.environ.get("NER_TOOLS_CACHE", ""),
    }
    name = f"ner:{tool.command.replace('-', '_')}"
    arguments = [plugins, name, json.dumps({**values, "overwrite_output": True})]
    return float(output_of("/usr/bin/python3", "-c", IN_QGIS, *arguments, env=environment))


def small(data, work):
    sys.path.append(str(ROOT / "tests/arcpy_stand_in"))
    import arcpy

    print(f"--help: {seconds(output_of, *NER_TOOLS, '--help'):.2f} s")
    print(f"The .pyt opens in {seconds(arcpy.ImportToolbox, ROOT / 'NERToolbox.pyt'):.2f} s")
    arcpy.env.overwriteOutput = True
    output_of(*NER_TOOLS, "qgis-plugin", work / "plugin.zip", "--overwrite-output")
    shutil.unpack_archive(work / "plugin.zip", work / "plugins")
    print("| Seconds | Python | Command line | `.pyt` | QGIS |")
    for command, given in small_jobs(data, work):
        tool = next(each for each in TOOLS if each.command == command)
        values = {name: str(value) for name, value in given.items()}
        on_the_command_line(tool, values)  # Fills the caches.
        times = (
            in_python(tool, values),
            on_the_command_line(tool, values),
            seconds(getattr(arcpy.ner, tool.name), **values),
            in_qgis(tool, values, work / "plugins"),
        )
        print(f"| {command} | {' | '.join(f'{each:.1f}' for each in times)} |", flush=True)


def large(data, work):
    for description, command in large_jobs(data, work):
        elapsed, megabytes = run_watched(*command)
        print(f"| {description} | {elapsed:.1f} | {megabytes:,.0f} |", flush=True)


if __name__ == "__main__":
    run_parts(__doc__, small, large)
