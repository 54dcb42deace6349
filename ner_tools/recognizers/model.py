"""Open any model for prediction."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.cache import cached
from ..core.documents import Entity
from ..core.progress import Reporter
from ..packages.definition import FORMAT_VERSION
from ..packages.references import ForeignModel, Package, find_model
from ..parameters.environment import Environment
from .devices import choose_device, describe_device
from .tagger import Tagger
from .transformer.loading import load_tagger

_USUAL_ADDRESS_LABELS = ("address", "loc", "location", "gpe")


@dataclass(frozen=True)
class Model:
    """A model that is ready to find entities.

    Attributes:
        labels: The labels that it finds.
        address_entity: The label whose values are places, if it has one.
        runs_on: Its processor and precision, in words.
    """

    labels: list[str]
    address_entity: str | None
    runs_on: str
    _tagger: Tagger

    def predict(self, texts: Iterable[str]) -> list[list[Entity]]:
        """Return each text's entities, in order. Every text is read to its end."""
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts. Put a single text in a list.")
        return self._tagger.predict(list(texts))


def open_model(
    reference: str,
    env: Environment,
    reporter: Reporter,
    *,
    sequence_length: int | None = None,
    batch_size: int | None = None,
) -> Model:
    """Load a model on the environment's processor."""
    device = choose_device(env)
    package = open_package(reference, env.n_threads, reporter)
    definition = package.definition
    tagger, precision = load_tagger(
        package.folder(), definition, device, env.n_threads, sequence_length, batch_size
    )
    runs_on = f"{describe_device(device, env.n_threads)} in {precision}"
    return Model(definition.labels, definition.address_entity, runs_on, tagger)


def open_package(reference: str, n_threads: int, reporter: Reporter) -> Package:
    """Find a model's files. One in the transformers format is converted once, into the cache."""
    found = find_model(reference)
    if isinstance(found, Package):
        return found
    source = found.source

    def convert(folder: Path) -> None:
        from .transformer.foreign import convert_foreign

        convert_foreign(source, folder, n_threads, reporter)

    package = find_model(str(cached("converted", _cache_key(found), convert)))
    assert isinstance(package, Package)
    address = found.address_entity or usual_address_label(package.definition.labels)
    return replace(package, definition=replace(package.definition, address_entity=address))


def usual_address_label(labels: Iterable[str]) -> str | None:
    """Return the label whose name says that it marks places."""
    by_name = {label.casefold(): label for label in labels}
    return next((by_name[name] for name in _USUAL_ADDRESS_LABELS if name in by_name), None)


def _cache_key(model: ForeignModel) -> str:
    folder = Path(model.source)
    files = sorted(file for file in folder.iterdir() if file.is_file()) if folder.is_dir() else []
    state = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(repr((FORMAT_VERSION, model.source, state)).encode()).hexdigest()[:24]
