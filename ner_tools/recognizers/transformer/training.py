"""Fine-tune a transformer, and write what its package holds."""

from collections.abc import Sequence
from pathlib import Path

import torch

from ...core.documents import Document
from ...core.errors import ParameterError
from ...core.history import History
from ...core.progress import Reporter
from ...core.tags import tags_for
from ...packages.definition import Definition
from ...packages.references import Package
from ...parameters.train import DEFAULT_BACKBONE
from ..cpu.conversion import convert_for_cpu
from ..devices import CPU, describe_device
from ..lattice import Lattice
from ..networks import TorchRunner, torch_threads
from ..tagger import Tagger
from ..training.examples import Corpus
from ..training.loop import Trainer
from ..training.rehearsal import with_old_labels
from ..training.settings import TrainingSettings
from .foreign import public_name
from .loading import checked_length
from .network import FrozenBackbone, load_network
from .subwords import SubwordEncoder


def train_transformer(
    training: Sequence[Document],
    validation: Sequence[Document],
    settings: TrainingSettings,
    earlier: Package | None,
    folder: Path,
    *,
    device: str,
    n_threads: int,
    reporter: Reporter,
) -> tuple[Definition, History]:
    """Train from a backbone or from an earlier model, and fill `folder` with the result."""
    source = settings.backbone or DEFAULT_BACKBONE
    backbone = _same_backbone(earlier, settings.backbone) if earlier else public_name(source)
    reporter.message(f"Training {backbone} on {describe_device(device, n_threads)}.")
    with torch_threads(n_threads), torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        network = load_network(earlier.folder() if earlier else source, trained=bool(earlier))
        usual_length = earlier.definition.sequence_length if earlier else network.usual_sequence
        length = checked_length(settings.sequence_length, usual_length, network.longest_sequence)
        encoder = SubwordEncoder(network.tokenizer, length)

        labels = sorted({entity.label for each in training for entity in each.entities})
        old_labels = earlier.definition.labels if earlier else []
        if earlier and (unused := [label for label in old_labels if label not in labels]):
            reporter.message(f"Keeping labels that the new data lacks: {', '.join(unused)}.")
            old_lattice = Lattice(network.tags, opens_inside=earlier.definition.opens_inside)
            teacher = Tagger(encoder, TorchRunner(network.to(device), 8), old_lattice)
            training = with_old_labels(training, teacher, unused)
            validation = with_old_labels(validation, teacher, unused)
        tags = tags_for(dict.fromkeys([*old_labels, *labels]))
        corpus, lattice = Corpus(training, encoder, tags), Lattice(tags)
        network.to(CPU).set_tags(tags, corpus.tag_frequencies(), keep_known=bool(earlier))
        learner = network if settings.train_backbone else FrozenBackbone(network)
        held_out = Corpus(validation, encoder, tags)
        history = Trainer(learner, lattice, corpus, held_out, settings, device, reporter).fit()

        network.to(CPU).save(folder)
        texts = (document.text for document in (*validation, *training))
        int8 = convert_for_cpu(network, encoder, lattice, folder, texts, n_threads, reporter)
    definition = Definition(
        backbone=backbone,
        tags=tags,
        sequence_length=length,
        longest_sequence=network.longest_sequence,
        int8=int8,
        learning_rate=history.learning_rate,
    )
    return definition, history


def _same_backbone(earlier: Package, asked: str | None) -> str:
    own = earlier.definition.backbone
    # The hub knows many models both with and without their owner's name.
    if asked and public_name(asked).rpartition("/")[2].lower() != own.rpartition("/")[2].lower():
        raise ParameterError(
            "model_backbone",
            f"the pretrained model has the backbone {own}, not {asked}. Leave model_backbone "
            "empty to train it further, or leave out the pretrained model.",
        )
    return own
