"""The tools. One that is listed here appears in every interface."""

from .extract import EXTRACT
from .locating import BUILD_LOCATOR, GEOCODE
from .train import TRAIN

TOOLBOX_LABEL = "NER Toolbox"
TOOLBOX_ALIAS = "ner"
TOOLS = (TRAIN, EXTRACT, BUILD_LOCATOR, GEOCODE)
