"""Open a packaged transformer for prediction."""

from pathlib import Path

from ...core.errors import ParameterError
from ...packages.references import Package
from ..cpu.probe import open_runner
from ..devices import CPU, describe_device
from ..lattice import Lattice
from ..recognizer import RunSettings
from ..tagger import Runner, Tagger
from .subwords import SubwordEncoder, read_tokenizer

_GPU_BATCH_SIZE = 64


def load(package: Package, settings: RunSettings) -> tuple[Tagger, str]:
    """Return the tagger, and its processor and precision in words."""
    folder, definition = package.folder(), package.definition
    device, n_threads, batch_size = settings.device, settings.n_threads, settings.batch_size
    tokenizer, tokenization = read_tokenizer(folder), definition.tokenization
    length = checked_length(
        settings.arguments.sequence_length, definition.sequence_length, definition.longest_sequence
    )
    runner: Runner
    if device == CPU:
        default_encoder = SubwordEncoder(tokenizer, definition.sequence_length, tokenization)
        runner, precision = open_runner(
            folder, default_encoder, definition.int8, n_threads, batch_size
        )
    else:
        runner, precision = half_precision_runner(folder, device, batch_size), "float16"
    lattice = Lattice(definition.tags, opens_inside=definition.opens_inside)
    runs_on = f"{describe_device(device, n_threads)} in {precision}"
    encoder = SubwordEncoder(tokenizer, length, tokenization, recases=definition.recases)
    return Tagger(encoder, runner, lattice, definition.spaced_tokens), runs_on


def half_precision_runner(folder: Path, device: str, batch_size: int | None) -> Runner:
    """Load the weights into torch, for a GPU."""
    from ..networks import TorchRunner
    from .network import load_network

    network = load_network(folder, trained=True)
    return TorchRunner(network.half().to(device), batch_size or _GPU_BATCH_SIZE)


def checked_length(asked: int | None, default: int, longest: int) -> int:
    """Return the sequence length to use."""
    if asked and asked > longest:
        raise ParameterError(
            "model_arguments",
            f"sequence_length {asked} is more than the {longest} tokens that this model reads at "
            "once. Lower it: longer texts are read in windows, to their end.",
        )
    return asked or default
