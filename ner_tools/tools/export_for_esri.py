"""Export Model For Esri Tools."""

from dataclasses import dataclass
from pathlib import Path

from ..core.backbones import Family
from ..core.errors import ModelError, ParameterError
from ..core.progress import Listener
from ..core.staging import check_file, whole_file
from ..packages.for_esri import write_for_esri
from ..parameters.environment import Environment
from ..parameters.exporting import EXPORT_FOR_ESRI
from ..parameters.values import PathLike
from ..recognizers.model import open_package
from .calls import Call

_EXPORTED = (Family.TRANSFORMER, Family.COMPACT)


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    """Export's checked parameters."""

    in_model_definition_file: str
    out_model_file: str


@dataclass(frozen=True)
class ExportResult:
    """The package for Esri's tool."""

    out_model_file: Path

    def __fspath__(self) -> str:
        return str(self.out_model_file)


def export_model_for_esri_tools(
    in_model_definition_file: PathLike,
    out_model_file: PathLike,
    *,
    env: Environment | None = None,
    progress: Listener | None = None,
) -> ExportResult:
    """Write a model as a third-party package for Esri's tool. See docs/parameters.md.

    Raises:
        NerToolsError: The model is of a kind that Esri's libraries cannot run, or the output's
            place is at fault.
    """
    call = Call(EXPORT_FOR_ESRI, env, progress)
    options = call.options(
        ExportOptions,
        in_model_definition_file=in_model_definition_file,
        out_model_file=out_model_file,
    )
    file = Path(options.out_model_file)
    check_file(file, overwrite=call.env.overwrite_output)
    package = open_package(options.in_model_definition_file, call.env.n_threads, call.reporter)
    definition = package.definition
    if file.resolve() in (
        package.location.resolve(),
        Path(options.in_model_definition_file).resolve(),
    ):
        raise ParameterError(
            "out_model_file", "it is the model, which would be lost. Name another."
        )
    if definition.family not in _EXPORTED:
        raise ModelError(
            f"{options.in_model_definition_file} is a {definition.family.traits.noun}, and only "
            "transformers and compact networks can be exported. Distill it into a compact network."
        )
    if definition.rule_labels and definition.spacy_pipeline:
        raise ModelError(
            f"The patterns of {options.in_model_definition_file} need the spaCy pipeline "
            f"{definition.spacy_pipeline}, which ArcGIS Pro lacks. Train the model without them."
        )
    with whole_file(file, overwrite=call.env.overwrite_output) as staged:
        write_for_esri(package, staged)
    if not definition.address_entity:
        call.reporter.warning("The model has no address label, so Esri's tool will make no points.")
    call.reporter.message(
        f"Saved {file}. Give it to Esri's Extract Entities Using Deep Learning, in ArcGIS Pro 3.4 "
        "or later with the deep learning libraries."
    )
    return ExportResult(file)
