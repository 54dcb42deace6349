"""Open any model for prediction."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..core.cache import cache_folder, state_of
from ..core.documents import Entity, Failed
from ..core.progress import Reporter, counted, first_few
from ..packages.cache import cached_model
from ..packages.definition import FORMAT_VERSION
from ..packages.layout import CONFIG_FILE
from ..packages.references import Package, find_model
from . import families
from .calibration import calibrate
from .recognizer import Recognizer, RunSettings
from .rules.loading import Rules, open_rules

_DEFAULT_ADDRESS_LABELS = ("address", "loc", "location", "gpe")
_CHARACTERS_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Model:
    """A model that is ready to find entities.

    Attributes:
        runs_on: Its processor and precision, in words.
        rules: Terms and patterns that run beside a trained backbone.
    """

    package: Package
    runs_on: str
    recognizer: Recognizer
    rules: Rules | None
    _reporter: Reporter

    @property
    def labels(self) -> list[str]:
        """The labels that it finds."""
        return self.package.definition.labels

    @property
    def address_entity(self) -> str | None:
        """The label whose values are places, if it has one."""
        return self.package.definition.address_entity

    def predict(self, texts: Iterable[str]) -> list[list[Entity]]:
        """Return each text's entities, in order. Every text is read to its end.

        A text that a language model fails on gets a warning and an empty `Failed` list.
        """
        if isinstance(texts, str):
            raise TypeError("predict takes a list of texts. Put a single text in a list.")
        found = self.find(texts)
        self.warn_of_failures(found)
        return found

    def find(self, texts: Iterable[str]) -> list[list[Entity]]:
        """Predict, and leave it to the caller to account for failures."""
        return [
            entities
            for batch in _batches(texts)
            for entities in self.postprocess(batch, self.recognizer.predict(batch))
        ]

    def postprocess(self, texts: Sequence[str], found: list[list[Entity]]) -> list[list[Entity]]:
        """Calibrate the recognizer's own answers in place, and add those of the rules."""
        calibrate(self.package.definition.calibration, found)
        return self.rules.over(texts, found) if self.rules else found

    def warn_of_failures(self, found: Sequence[Sequence[Entity]]) -> None:
        """Say which texts got no answer."""
        failures = [
            f"text {n}: {e.reason}" for n, e in enumerate(found, 1) if isinstance(e, Failed)
        ]
        if failures:
            self._reporter.warning(
                f"{counted(len(failures), 'text')} failed: {first_few(failures)}"
            )

    def report_rejections(self) -> None:
        """Say how many of a language model's values were left out."""
        if n_rejected := getattr(self.recognizer, "n_rejected", 0):
            self._reporter.message(
                f"Rejected {counted(n_rejected, 'value')} of the language model: the text does not "
                "hold them, or their label was not asked for."
            )


def _batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1
        if size >= _CHARACTERS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def open_model(reference: str, settings: RunSettings) -> Model:
    """Find a model, and load it."""
    return load_package(open_package(reference, settings.n_threads, settings.reporter), settings)


def load_package(package: Package, settings: RunSettings) -> Model:
    """Load a model whose files are at hand."""
    definition = package.definition
    settings.arguments.check(definition.family, is_training=False)
    recognizer, runs_on = families.load(package, settings)
    has_added_rules = definition.rule_labels and definition.family.traits.has_backbone
    rules = open_rules(package, settings) if has_added_rules else None
    return Model(package, runs_on, recognizer, rules, settings.reporter)


def open_package(reference: str, n_threads: int, reporter: Reporter) -> Package:
    """Find a model's files. A transformer in another format is converted once, into the cache."""
    found = find_model(reference)
    if isinstance(found, Package):
        package, address = found, found.definition.address_entity
        if not package.definition.is_esris:
            return package
    else:
        foreign, address = found, found.address_entity

        def convert(folder: Path) -> None:
            from .transformer.foreign import convert_foreign

            convert_foreign(foreign, folder, n_threads, reporter)

        identity = ascii((FORMAT_VERSION, foreign, state_of(Path(foreign.source))))
        key = hashlib.sha256(identity.encode()).hexdigest()[:24]
        if not Path(foreign.source).exists():
            key = _with_revision(key, foreign.source)
        converted = find_model(str(cached_model("converted", key, convert)))
        assert isinstance(converted, Package)
        package = converted
    labels = package.definition.labels
    address = address if address in labels else default_address_label(labels)
    return replace(package, definition=replace(package.definition, address_entity=address))


def _with_revision(key: str, hub_id: str) -> str:
    """Add to a cache key the revision that the hub's own cache holds, without going online."""
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(try_to_load_from_cache(hub_id, CONFIG_FILE), str):
        # The converted model outlives the files that it was made from.
        if earlier := sorted(cache_folder("converted").glob(f"{key}-*"), key=os.path.getmtime):
            return earlier[-1].name
        from .transformer.hub import fetch_config

        fetch_config(hub_id)
    return f"{key}-{Path(str(try_to_load_from_cache(hub_id, CONFIG_FILE))).parent.name[:12]}"


def default_address_label(labels: Iterable[str]) -> str | None:
    """Return the label whose name says that it marks places."""
    by_name = {label.casefold(): label for label in labels}
    return next((by_name[name] for name in _DEFAULT_ADDRESS_LABELS if name in by_name), None)
