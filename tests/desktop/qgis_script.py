"""Runs in QGIS's own Python: a selection in, a loaded layer out, and a cancelled run."""

import json
import sys

from qgis import core

application = core.QgsApplication([], False)
application.initQgis()
plugins, table, model, locator, output = sys.argv[1:]
sys.path += [plugins, f"{application.pkgDataPath()}/python/plugins"]

import ner_toolbox  # noqa: E402
import processing  # noqa: E402

plugin = ner_toolbox.classFactory(None)
plugin.initProcessing()
project = core.QgsProject.instance()
layer = project.addMapLayer(core.QgsVectorLayer(table, "calls", "ogr"))
layer.selectByIds([2])
values = {
    "in_folder_layer": core.QgsProcessingFeatureSourceDefinition(layer.id(), True),
    "text_field": "Story",
    "in_model_definition_file": model,
    "in_locator": locator,
    "out_table": f"ogr:dbname='{output}' table=\"hits\" (geom)",
}
feedback, progress = core.QgsProcessingFeedback(), []
feedback.progressChanged.connect(progress.append)
processing.runAndLoadResults("ner:extract", values, feedback=feedback)
(loaded,) = (each for each in project.mapLayers().values() if each is not layer)

cancelling = core.QgsProcessingFeedback()
cancelling.cancel()
processing.run("ner:extract", {**values, "out_table": f"{output}.csv"}, feedback=cancelling)
shown = [[feature["Source_ID"], feature["Address"]] for feature in loaded.getFeatures()]
print(json.dumps({"shown": shown, "progress": max(progress)}), flush=True)
