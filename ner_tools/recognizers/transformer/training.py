"""Fine-tune a transformer, and write what its package holds."""

from ...core.backbones import public_name
from ...core.history import History
from ...core.staging import require_room
from ...packages.definition import Definition, Tokenization
from ..cpu.conversion import convert_for_cpu
from ..devices import CPU
from ..lattice import Lattice
from ..networks import seeded_torch
from ..training.examples import Corpus
from ..training.job import TrainingJob
from ..training.loop import Trainer
from ..training.room import reserved_room
from .loading import checked_length
from .network import FrozenBackbone, load_network
from .subwords import SubwordEncoder

# The weights in float32 and int8, and then their package.
_DISK_MULTIPLE = 2.5


def train(job: TrainingJob) -> tuple[Definition, History]:
    """Train from a backbone or from an earlier model."""
    settings, earlier, tags = job.settings, job.earlier, job.tags
    with seeded_torch(settings.seed, job.n_threads):
        network = load_network(
            earlier.folder() if earlier else settings.backbone, job.reporter, trained=bool(earlier)
        )
        require_room(job.folder, int(_DISK_MULTIPLE * network.n_bytes))
        default_length = earlier.definition.sequence_length if earlier else network.default_length
        length = checked_length(
            settings.arguments.sequence_length, default_length, network.longest_sequence
        )
        tokenization, lattice = Tokenization.TEXT_WITH_INNER_HEAD, Lattice(tags)
        # An earlier model that read texts as written may have learnt from reports in capitals.
        recases = earlier.definition.recases if earlier else True
        encoder = SubwordEncoder(network.tokenizer, length, tokenization, recases=recases)
        corpus = Corpus(job.training, encoder, tags)
        network.set_tags(tags, corpus.tag_frequencies(), keep_known=bool(earlier))
        network.freeze_lower_layers()
        learner = network if settings.train_backbone else FrozenBackbone(network)
        held_out = Corpus(job.validation, encoder, tags)
        with reserved_room(job.folder, network.n_bytes):
            history = Trainer(learner, lattice, corpus, held_out, job).fit()

        network.to(CPU).save(job.folder)
        texts = (document.text for document in (*job.validation, *job.training))
        int8 = convert_for_cpu(
            network, encoder, lattice, job.folder, texts, job.n_threads, job.reporter
        )
    definition = Definition(
        backbone=earlier.definition.backbone if earlier else public_name(settings.backbone),
        tags=tags,
        sequence_length=length,
        longest_sequence=network.longest_sequence,
        tokenization=tokenization,
        recases=recases,
        int8=int8,
        learning_rate=history.learning_rate,
    )
    return definition, history
