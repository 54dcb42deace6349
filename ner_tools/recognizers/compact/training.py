"""Train a compact network, and write what its package holds."""

from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from ...core.backbones import Family
from ...core.errors import ParameterError
from ...core.history import History
from ...packages.definition import Definition
from ...packages.layout import FLOAT_GRAPH_FILE, TOKENIZER_FILE, WEIGHTS_FILE, WORDS_GRAPH_FILE
from ...packages.references import Package
from ..cpu.export import export_graph
from ..devices import CPU
from ..lattice import Lattice
from ..networks import head_for, seeded_torch
from ..training.examples import Corpus
from ..training.job import TrainingJob, TrainingSettings
from ..training.loop import Trainer
from ..training.room import reserved_room
from .encoder import WordEncoder
from .loading import VECTOR_HASHES
from .network import CompactNetwork, Shape
from .vectors import Pretrained, stored_pretrained

_DEFAULT_LENGTH = 400
_DEFAULT_SIZES = {"cnn": (80, 4), "bilstm": (96, 1)}
# A teacher's probabilities take longer to learn than labels, and are harder to learn by heart.
_STUDENT_STEPS = 4500
# With pretrained vectors too, it learns them in fewer steps, and gains little from more.
_STUDENT_STEPS_IF_PRETRAINED = 3000
_PRETRAINED_WIDTH = 256


def train(job: TrainingJob) -> tuple[Definition, History]:
    """Train from nothing, or from an earlier model."""
    settings, earlier, tags = job.settings, job.earlier, job.tags
    default_length = earlier.definition.sequence_length if earlier else _DEFAULT_LENGTH
    length = settings.arguments.sequence_length or default_length
    with seeded_torch(settings.seed, job.n_threads):
        if earlier:
            network, pretrained = _earlier(earlier, settings)
        else:
            pretrained = job.pretrained or Pretrained()
            network = _new(settings, pretrained)
        shape = network.shape
        encoder = WordEncoder(pretrained.features, length, shape.marks_infixes)
        corpus = Corpus(job.training, encoder, tags, job.teacher_logits)
        old_tags = earlier.definition.tags if earlier else []
        if not settings.train_backbone:
            if not earlier:
                raise ParameterError(
                    "make_trainable",
                    f"a new {shape.backbone} has learnt nothing to keep. Turn it on.",
                )
            network.requires_grad_(False)
        network.context.head = head_for(
            tags, corpus.tag_frequencies(), network.context.head, old_tags
        )
        transitions, n_old = torch.zeros(len(tags), len(tags)), len(old_tags)
        transitions[:n_old, :n_old] = network.transitions.detach()[:n_old, :n_old]
        network.transitions = torch.nn.Parameter(transitions)
        if job.teacher_logits and shape.pretrained_width:
            network.default_steps = _STUDENT_STEPS_IF_PRETRAINED
        elif job.teacher_labels:
            network.default_steps = max(network.default_steps, _STUDENT_STEPS)
        # A student of probabilities gains nothing from this.
        if shape.pretrained_width and shape.backbone == "cnn" and not job.teacher_logits:
            network.regularise()
        held_out = Corpus(job.validation, encoder, tags)
        with reserved_room(job.folder, network.n_bytes):
            history = Trainer(network, Lattice(tags), corpus, held_out, job).fit()
        _save(network, pretrained, job.folder)
    definition = Definition(
        backbone=shape.backbone,
        family=Family.COMPACT,
        tags=tags,
        sequence_length=length,
        network=asdict(shape),
        learning_rate=history.learning_rate,
    )
    return definition, history


def _new(settings: TrainingSettings, pretrained: Pretrained) -> CompactNetwork:
    arguments, backbone = settings.arguments, settings.backbone.lower()
    vectors, subwords = pretrained.vectors, pretrained.subwords
    width, depth = _DEFAULT_SIZES[backbone]
    shape = Shape(
        backbone=backbone,
        width=arguments.width or width,
        depth=arguments.depth or depth,
        characters=arguments.characters is not False,
        output=arguments.output or "crf",
        n_vectors=len(vectors),
        vector_width=vectors.shape[1],
        n_subwords=len(subwords),
        subword_width=subwords.shape[1],
        pretrained_width=_PRETRAINED_WIDTH if len(vectors) or len(subwords) else 0,
        marks_infixes=bool(len(subwords)),
    )
    network = CompactNetwork(shape, 1)
    if len(vectors):
        network.embedding.vectors[1:] = torch.from_numpy(vectors)
    if len(subwords):
        network.embedding.subwords[1:] = torch.from_numpy(subwords)
    return network


def _earlier(earlier: Package, settings: TrainingSettings) -> tuple[CompactNetwork, Pretrained]:
    for name in ("width", "depth", "characters", "output", "vectors"):
        if getattr(settings.arguments, name) not in (None, earlier.definition.network.get(name)):
            raise ParameterError(
                "model_arguments", f"further training cannot change {name}. Leave that out."
            )
    shape = Shape(**earlier.definition.network)
    weights = load_file(earlier.folder() / WEIGHTS_FILE)
    pretrained = stored_pretrained(earlier, {name: each.numpy() for name, each in weights.items()})
    del weights[VECTOR_HASHES]
    network = CompactNetwork(shape, len(earlier.definition.tags))
    network.load_state_dict(weights)
    return network, pretrained


def _save(network: CompactNetwork, pretrained: Pretrained, folder: Path) -> None:
    network.to(CPU).eval()
    if pretrained.tokenizer:
        pretrained.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)
    weights = {name: each.contiguous() for name, each in network.state_dict().items()}
    weights[VECTOR_HASHES] = torch.tensor(pretrained.hashes)
    save_file(weights, folder / WEIGHTS_FILE)
    features = pretrained.features(["Fire", "in", "Dover"])
    export_graph(network.embedding, features, folder / WORDS_GRAPH_FILE, "embedding.")
    vectors = network.embedding(torch.from_numpy(features[None]))[0].detach().numpy()
    export_graph(network.context, vectors, folder / FLOAT_GRAPH_FILE, "context.")
