"""The plugin, and its Processing provider."""

from typing import Any

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import QgsApplication, QgsProcessingProvider
from qgis.gui import QgsGui

from ...parameters.catalogue import TOOLBOX_ALIAS, TOOLBOX_LABEL, TOOLS
from .algorithm import Algorithm
from .pick_lists import PickLists
from .settings import ENGINE_SETTING


class Provider(QgsProcessingProvider):
    """Offers every declared tool."""

    def id(self) -> str:
        """Return the prefix of the algorithms' ids."""
        return TOOLBOX_ALIAS

    def name(self) -> str:
        """Return the title in the toolbox."""
        return TOOLBOX_LABEL

    def load(self) -> bool:
        """Register the setting and the algorithms."""
        title = "Engine's Python (empty: the one that wrote this plugin)"
        ProcessingConfig.settingIcons[TOOLBOX_LABEL] = self.icon()
        ProcessingConfig.addSetting(
            Setting(TOOLBOX_LABEL, ENGINE_SETTING, title, "", valuetype=Setting.FILE)
        )
        ProcessingConfig.readSettings()
        self.refreshAlgorithms()
        return True

    def unload(self) -> None:
        """Remove the setting."""
        ProcessingConfig.removeSetting(ENGINE_SETTING)

    def loadAlgorithms(self) -> None:
        """Add an algorithm for each tool."""
        for tool in TOOLS:
            self.addAlgorithm(Algorithm(tool))

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        """List the formats that the engine writes."""
        return ["gpkg", "geojson", "shp", "csv", "xlsx", "kml"]

    def supportsNonFileBasedOutput(self) -> bool:
        """Make a temporary output a GeoPackage, as the engine cannot reach a memory layer."""
        return False

    def isSupportedOutputValue(self, *_arguments: Any) -> tuple[bool, str]:
        """Leave the check to the engine, which also takes `x.gdb/name` and `x.gpkg/name`."""
        return True, ""


class Plugin:
    """What QGIS loads."""

    def __init__(self) -> None:
        self._provider: Provider | None = None
        self._pick_lists: PickLists | None = None

    def initProcessing(self) -> None:
        """Register the provider. qgis_process calls this."""
        if self._provider is None:
            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)
        if self._pick_lists is None and QgsApplication.platform() not in ("qgis_process", "server"):
            self._pick_lists = PickLists()
            QgsGui.processingGuiRegistry().addParameterWidgetFactory(self._pick_lists)

    def initGui(self) -> None:
        """Register the provider. The desktop calls this."""
        self.initProcessing()

    def unload(self) -> None:
        """Remove the provider and its boxes."""
        QgsApplication.processingRegistry().removeProvider(self._provider)
        if self._pick_lists is not None:
            QgsGui.processingGuiRegistry().removeParameterWidgetFactory(self._pick_lists)
        self._provider = self._pick_lists = None
