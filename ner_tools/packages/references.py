"""From whatever a user calls a model to its definition and files."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..core.errors import ModelError
from .archive import read_packed_definition, unpack
from .definition import Definition, parse_definition
from .layout import CONFIG_FILE, WEIGHTS_FILE

_HUB_ID = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")
_PACKAGE = Path(__file__).parents[1]
# A wheel holds the ready-made definitions inside the package; a checkout, beside it.
_READY_MADE_FOLDERS = (_PACKAGE / "models", _PACKAGE.parent / "models")


@dataclass(frozen=True)
class Package:
    """A model of ours: a .dlpk, or a folder of its files."""

    definition: Definition
    location: Path

    def folder(self) -> Path:
        """Return a folder that holds the model's files."""
        return self.location if self.location.is_dir() else unpack(self.location)


@dataclass(frozen=True)
class ForeignModel:
    """A token classifier in the transformers format, by hub id or folder."""

    source: str
    address_entity: str | None = None


def find_model(reference: str) -> Package | ForeignModel:
    """Tell what a .dlpk, an .emd, a folder, a ready-made name or a hub id stands for."""
    path = Path(reference)
    if path.is_dir():
        return _from_folder(path)
    if path.is_file():
        return _from_file(path)
    if _HUB_ID.fullmatch(reference) and path.suffix.lower() not in (".dlpk", ".emd"):
        for folder in _READY_MADE_FOLDERS:
            if (ready_made := folder / f"{reference}.emd").is_file():
                return _from_file(ready_made)
        if "/" in reference:
            return ForeignModel(reference)
    raise ModelError(
        f"The model {reference} was not found. Give a .dlpk, an .emd, a model folder, a Hugging "
        "Face id such as dslim/bert-base-NER, or english-places."
    )


def _from_folder(folder: Path) -> Package | ForeignModel:
    for pattern in ("*.emd", "*.dlpk"):
        files = sorted(folder.glob(pattern))
        if len(files) > 1:
            raise ModelError(f"{folder} holds several models. Name one, such as {files[0]}.")
        if files:
            return _from_file(files[0])
    if (folder / CONFIG_FILE).is_file():
        return ForeignModel(str(folder.resolve()))
    raise ModelError(f"{folder} holds no .dlpk, .emd or {CONFIG_FILE}. Give the folder of a model.")


def _from_file(file: Path) -> Package | ForeignModel:
    if file.suffix.lower() == ".dlpk":
        return Package(read_packed_definition(file), file)
    if file.suffix.lower() != ".emd":
        raise ModelError(f"{file} is not a model. Give a .dlpk or an .emd file.")
    definition = parse_definition(file.read_bytes(), file)
    if not definition.model_file:
        return ForeignModel(definition.backbone, definition.address_entity)
    weights = file.with_name(Path(definition.model_file).name)
    if not weights.is_file():
        raise ModelError(
            f"{file} needs {weights.name} beside it. Put that back, or name the .dlpk."
        )
    if weights.name == WEIGHTS_FILE:
        return Package(definition, file.parent)
    return Package(read_packed_definition(weights), weights)
