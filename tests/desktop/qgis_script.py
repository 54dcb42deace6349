"""Runs in QGIS's own Python. Each scene prints what it saw as JSON."""

import gc
import json
import sys
from unittest import mock

from qgis import core, gui, utils
from qgis.PyQt import QtWidgets, sip
from qgis.PyQt.QtCore import QByteArray, QEventLoop, QVariant

scene, plugins, *arguments = sys.argv[1:]
application = core.QgsApplication([], True)
application.initQgis()
sys.path += [plugins, f"{application.pkgDataPath()}/python/plugins"]
utils.iface = None

import ner_toolbox  # noqa: E402
import processing  # noqa: E402

plugin = ner_toolbox.classFactory(None)
plugin.initProcessing()
project = core.QgsProject.instance()


def selection(table, model, locator, output):
    """A selection and a virtual field in, a loaded layer out, and a cancelled run."""
    layer = project.addMapLayer(core.QgsVectorLayer(table, "calls", "ogr"))
    layer.addExpressionField('"Story"', core.QgsField("Told", QVariant.String))
    layer.selectByIds([2])
    values = {
        "in_folder_layer": core.QgsProcessingFeatureSourceDefinition(layer.id(), True),
        "text_field": "Told",
        "in_model_definition_file": model,
        "in_locator": locator,
        "out_table": f"ogr:dbname='{output}' table=\"hits\" (geom)",
    }
    feedback, progress = core.QgsProcessingFeedback(), []
    feedback.progressChanged.connect(progress.append)
    processing.runAndLoadResults("ner:extract", values, feedback=feedback)
    (loaded,) = (each for each in project.mapLayers().values() if each is not layer)
    processing.run(
        "ner:extract", {**values, "in_folder_layer": layer, "out_table": f"{output}.geojson"}
    )

    cancelling = core.QgsProcessingFeedback()
    cancelling.cancel()
    processing.run("ner:extract", {**values, "out_table": f"{output}.csv"}, feedback=cancelling)
    shown = [[feature["Source_ID"], feature["Address"]] for feature in loaded.getFeatures()]

    stored = core.QgsVectorLayer(table, "stored", "ogr")
    by_key = {"in_folder_layer": stored, "text_field": "Story", "id_field": "fid"}
    processing.run("ner:extract", {**values, **by_key, "out_table": f"{output}.fid.csv"})
    refusal = None
    loaded.selectAll()
    selected = core.QgsProcessingFeatureSourceDefinition(loaded.id(), True)
    try:
        over_itself = {"out_table": values["out_table"], "overwrite_output": True}
        processing.run("ner:publish", {"in_table": selected, "in_locator": locator, **over_itself})
    except core.QgsProcessingException as error:
        refusal = str(error)
    return {"shown": shown, "progress": max(progress), "refusal": refusal}


def dialog_of(algorithm, values):
    from processing.gui.AlgorithmDialog import AlgorithmDialog

    window = QtWidgets.QMainWindow()
    iface = mock.Mock(
        mainWindow=lambda: window,
        mapCanvas=gui.QgsMapCanvas,
        messageBar=gui.QgsMessageBar,
        browserModel=gui.QgsBrowserGuiModel,
        activeLayer=lambda: None,
    )
    utils.iface = iface
    for name, module in list(sys.modules.items()):
        if name.startswith("processing") and hasattr(module, "iface"):
            module.iface = iface
    dialog = AlgorithmDialog(application.processingRegistry().createAlgorithmById(algorithm))
    dialog.setParameters(values)
    dialogs.append(dialog)
    return dialog.mainWidget().wrappers


def in_modeler_and_batch(name, package):
    """Return each dialog's list of date labels."""
    from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
    from processing.modeler.ModelerParametersDialog import ModelerParametersDialog

    create = application.processingRegistry().createAlgorithmById
    model, source = core.QgsProcessingModelAlgorithm(), core.QgsProcessingModelChildParameterSource
    model.addModelParameter(
        core.QgsProcessingParameterFile("package", "Package", defaultValue=package),
        core.QgsProcessingModelParameter("package"),
    )
    step, batch = ModelerParametersDialog(create(name), model), BatchAlgorithmDialog(create(name))
    dialogs.extend([model, step, batch])
    boxes = step.findChildren(gui.QgsProcessingModelerParameterWidget)
    boxes = {each.parameterDefinition().name(): each for each in boxes}
    boxes["in_model_definition_file"].setWidgetValue(source.fromModelParameter("package"))
    row = {box.parameterDefinition().name(): box for box in batch.mainWidget().wrappers[0] if box}
    row["in_model_definition_file"].setParameterValue(package, core.QgsProcessingContext())
    dates = boxes["date_entity"], row["date_entity"].wrappedWidget()
    combos = (each.findChildren(QtWidgets.QComboBox) for each in dates)
    return [items(next(one for one in each if one.isEditable())) for each in combos]


def menu_of(wrapper):
    menu = wrapper.wrappedWidget().findChild(QtWidgets.QMenu)
    menu.aboutToShow.emit()
    return {each.text(): each for each in menu.actions()}


def items(combo):
    combo.showPopup()
    combo.hidePopup()
    return [combo.itemText(row) for row in range(combo.count())]


def named_key(table, model, output):
    """A layer whose key is the user's own field, whole and as a selection."""
    layer = project.addMapLayer(core.QgsVectorLayer(table, "calls", "ogr"))
    layer.selectByIds([2])
    selected = core.QgsProcessingFeatureSourceDefinition(layer.id(), True)
    for name, source in {"whole": layer, "selected": selected}.items():
        values = {"in_folder_layer": source, "in_model_definition_file": model}
        processing.run("ner:extract", {**values, "out_table": f"{output}/{name}.csv"})
    return {}


def pick_lists(model, streets):
    """What the boxes offer, and what picking gives."""
    boxes = dialog_of("ner:extract", {"in_model_definition_file": model})
    labels = boxes["address_entity"].wrappedWidget().findChild(QtWidgets.QComboBox)
    for label in ("Address", "Crime"):
        offered = items(labels)
        labels.textActivated.emit(label)
    seen = {
        "labels": offered,
        "picked": boxes["address_entity"].parameterValue(),
        "levels": items(boxes["min_match_level"].wrappedWidget()),
    }
    menu_of(boxes["in_model_definition_file"])["street-addresses"].trigger()
    seen["model"] = boxes["in_model_definition_file"].parameterValue()
    layer = project.addMapLayer(core.QgsVectorLayer(streets, "streets", "ogr"))
    values = {"in_reference": [layer.id()], "field_map": "street 'Full Name';stret x;alias y"}
    field_map = dialog_of("ner:build_locator", values)["field_map"]
    fields = {each.text(): each for each in menu_of(field_map)["alias"].menu().actions()}
    fields["left_from"].trigger()
    seen["field_map"] = field_map.parameterValue()
    seen["modeler"], seen["batch"] = in_modeler_and_batch("ner:extract", model)
    # Closing the dialogs and reloading the plugin must not crash QGIS.
    for dialog in reversed(dialogs):
        sip.delete(dialog)
    gc.collect()
    plugin.unload()
    plugin.initGui()
    assert "date_entity" in dialog_of("ner:extract", {})
    return seen


def unusual_values(table, locator, folder):
    """Values that QGIS by itself would drop, or stumble over."""

    def refusal(name, **values):
        algorithm = application.processingRegistry().createAlgorithmById(name)
        feedback = core.QgsProcessingFeedback()
        # As a model runs a step: without a check of the values.
        _, has_worked = algorithm.run(values, in_project(), feedback)
        return None if has_worked else feedback.textLog()

    areas = core.QgsVectorLayer(
        "Polygon?crs=EPSG:4326&field=Address:string&field=Photo:binary", "areas", "memory"
    )
    bow_tie = core.QgsFeature(areas.fields())
    bow_tie.setAttributes(["305 Main St", QByteArray(b"\xff\0")])
    bow_tie.setGeometry(core.QgsGeometry.fromWkt("POLYGON((0 0, 1 1, 1 0, 0 1, 0 0))"))
    areas.dataProvider().addFeature(bow_tie)
    values = {"in_table": areas, "in_locator": locator, "out_table": "memory:"}
    result = processing.run("ner:geocode", values)["out_table"]
    text = core.QgsVectorLayer(f"file://{table}?type=csv&geomType=none", "text", "delimitedtext")
    over_itself = {"in_table": text, "out_table": table, "overwrite_output": True}
    return {
        "rows": [
            [each["Status"], each["Photo"].data().hex()]
            for each in core.QgsVectorLayer(result).getFeatures()
        ],
        "nameless": refusal("ner:geocode", **values, locator_arguments=[["", "64"]]),
        "over itself": refusal("ner:geocode", **values | over_itself),
        "missing": refusal(
            "ner:build_locator", in_reference=[table, "gone.shp"], out_locator=f"{folder}/a.locator"
        ),
    }


def points(layer):
    subset = layer.subsetString()
    layer.setSubsetString("")
    rows = {
        f"{each['Source_ID']} {each['Address']}": [each["Located_by"], each["Seen"] or None]
        + ([round(each.geometry().asPoint().x())] if each.hasGeometry() else [])
        for each in layer.getFeatures()
    }
    layer.setSubsetString(subset)
    return rows


def update(first, second, model, locator, folder):
    """Move a point and fill a field of one's own, in each kind of layer. Then update the layer."""
    values = {
        "id_field": "Case",
        "in_model_definition_file": model,
        "in_locator": locator,
        "output_coordinate_system": "26914",
    }
    output = f"{folder}/hits.gpkg"
    processing.run("ner:extract", {**values, "in_folder": first, "out_table": output})
    stored = core.QgsVectorLayer(output, "stored", "ogr")
    stored.dataProvider().addAttributes([core.QgsField("Seen", QVariant.String)])
    stored.updateFields()
    stored.dataProvider().changeAttributeValues({1: {stored.fields().lookupField("Seen"): "yes"}})
    moved = core.QgsGeometry.fromPointXY(core.QgsPointXY(415_000, 4_595_000))
    stored.dataProvider().changeGeometryValues({1: moved})
    scratch = stored.materialize(core.QgsFeatureRequest())
    scratch.setSubsetString('"Is_primary" = 1')
    project.addMapLayers([stored, scratch])
    values |= {"in_folder": second, "out_table": "TEMPORARY_OUTPUT"}

    stored.startEditing()
    stored.deleteFeature(1)
    try:
        processing.run(
            "ner:extract",
            {**values, "out_table": output, "update_output": True},
            context=in_project(),
        )
    except core.QgsProcessingException as error:
        refusal = str(error)
    stored.rollBack()
    processing.runAndLoadResults("ner:extract", {**values, "out_table_layer": stored.id()})
    run_in_background("ner:extract", {**values, "out_table_layer": scratch.id()})
    return {
        "layers": [points(stored), points(scratch)],
        "refusal": refusal,
        "n_layers": project.count(),
    }


def run_in_background(name, values):
    """As the dialog does."""
    context, feedback, waiting = in_project(), core.QgsProcessingFeedback(), QEventLoop()
    algorithm = application.processingRegistry().algorithmById(name)
    task = core.QgsProcessingAlgRunnerTask(algorithm, values, context, feedback)
    task.executed.connect(lambda has_worked, _results: waiting.exit(not has_worked))
    application.taskManager().addTask(task)
    assert not waiting.exec(), feedback.textLog()


def in_project():
    context = core.QgsProcessingContext()
    context.setProject(project)
    return context


dialogs = []
print(json.dumps(globals()[scene](*arguments)), flush=True)
