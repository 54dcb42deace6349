"""Train and score a network in memory, where making a package would be most of the cost."""

from ner_tools.core.progress import SILENT
from ner_tools.core.scores import score
from ner_tools.core.tags import tags_for
from ner_tools.packages.definition import Tokenization
from ner_tools.recognizers.lattice import Lattice
from ner_tools.recognizers.networks import TorchRunner, seeded_torch
from ner_tools.recognizers.tagger import Tagger
from ner_tools.recognizers.training.examples import Corpus
from ner_tools.recognizers.training.job import TrainingJob, TrainingSettings
from ner_tools.recognizers.training.loop import Trainer
from ner_tools.recognizers.transformer.network import load_network
from ner_tools.recognizers.transformer.subwords import SubwordEncoder


def fine_tune(
    backbone, training, validation=(), tokenization=Tokenization.TEXT_WITH_INNER_HEAD, **options
):
    """Follow Train's recipe for a text encoder, on one thread, and return a tagger."""
    settings = TrainingSettings(backbone=backbone, **options)
    job = TrainingJob(
        training=training,
        validation=validation,
        settings=settings,
        folder=None,
        device="cpu",
        n_threads=1,
        reporter=SILENT,
    )
    tags = tags_for(job.labels)
    with seeded_torch(settings.seed, 1):
        network = load_network(backbone, trained=False)
        encoder = SubwordEncoder(network.tokenizer, network.default_length, tokenization)
        corpus = Corpus(training, encoder, tags)
        network.set_tags(tags, corpus.tag_frequencies(), keep_known=False)
        network.freeze_lower_layers()
        if tokenization is not Tokenization.TEXT_WITH_INNER_HEAD:
            network.inner_head = None
        Trainer(network, Lattice(tags), corpus, Corpus(validation, encoder, tags), job).fit()
    return Tagger(encoder, TorchRunner(network, 8), Lattice(tags))


def counts(tagger, documents):
    found = tagger.predict([document.text for document in documents])
    return score((document.entities for document in documents), found).overall
