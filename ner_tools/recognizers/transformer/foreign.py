"""Convert a token classifier from the hub, a folder or an Esri package into one of our models."""

from itertools import islice
from pathlib import Path

from ...core.backbones import public_name
from ...core.progress import Reporter
from ...core.words import split_words
from ...packages.definition import Definition, write_definition
from ...packages.layout import WEIGHTS_FILE
from ...packages.references import EsriModel, ForeignModel
from ..cpu.conversion import convert_for_cpu
from ..cpu.sample_texts import sample_texts
from ..decoding import mostly_opens_inside
from ..lattice import Lattice
from ..networks import TorchRunner, torch_threads
from ..tagger import score_words
from .esri import load_esri_network
from .network import load_network
from .subwords import SubwordEncoder


def convert_foreign(
    model: ForeignModel | EsriModel, folder: Path, n_threads: int, reporter: Reporter
) -> None:
    """Fill a folder with what an unpacked package holds."""
    reporter.message(f"Preparing {model.source}. This happens once, and may download files.")
    if isinstance(model, EsriModel):
        network, backbone = load_esri_network(model, folder), model.definition.backbone
        length = min(model.definition.sequence_length, network.longest_sequence)
    else:
        network, backbone = load_network(model.source, reporter, trained=True), model.source
        length = network.default_length
    encoder = SubwordEncoder(network.tokenizer, length, network.tokenization)
    network.save(folder)
    with torch_threads(n_threads):
        samples = [split_words(text) for text in islice(sample_texts(), 8)]
        logits = score_words(encoder, TorchRunner(network, 1), samples)
        # Only Train makes an inner head. Its loss ignores illegal tags, so they may score high.
        opens_inside = not network.inner_head and mostly_opens_inside(network.tags, logits)
        lattice = Lattice(network.tags, opens_inside=opens_inside)
        int8 = convert_for_cpu(network, encoder, lattice, folder, (), n_threads, reporter)
    definition = Definition(
        backbone=public_name(backbone),
        tags=network.tags,
        sequence_length=length,
        longest_sequence=network.longest_sequence,
        opens_inside=opens_inside,
        spaced_tokens=True,
        tokenization=network.tokenization,
        # Esri's tool may have trained it on reports in capitals, as they were.
        recases=not isinstance(model, EsriModel),
        int8=int8,
        model_file=WEIGHTS_FILE,
    )
    write_definition(definition, folder / "model.emd")
