"""Pretrained word vectors, from a fastText or word2vec file or an encoder's sub-word table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from ...core.backbones import Family
from ...core.errors import InputError, ModelError, first_line
from ...core.progress import Reporter
from ...packages.layout import WEIGHTS_FILE
from ...packages.references import Package
from .features import form_hash, word_features
from .loading import VECTOR_HASHES, stored_tokenizer
from .network import SUBWORD_STEPS

_NONE = "none"
_HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_VECTOR_LENGTH = 3
_MAX_WORDS = 100_000
_MAX_WIDTH = 100
_MIN_SUBWORD_WIDTH, _MAX_SUBWORD_WIDTH = 64, 256
_MAX_TABLE_BYTES = 16_000_000
_FILE_SUFFIXES = (".vec", ".txt", ".bin", ".gz", ".bz2")
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


@dataclass(frozen=True, kw_only=True)
class Pretrained:
    """The frozen table of a compact network: vectors of words or of sub-words, or neither.

    Attributes:
        hashes: The sorted hashes of the words that have `vectors`.
        tokenizer: Splits words into the `subwords`.
    """

    hashes: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    vectors: NDArray[np.float32] = field(default_factory=lambda: np.empty((0, 0), np.float32))
    tokenizer: Tokenizer | None = None
    subwords: NDArray[np.int8] = field(default_factory=lambda: np.empty((0, 0), np.int8))

    def features(self, words: list[str]) -> NDArray[np.int32]:
        """Return a network's input for these words."""
        return word_features(words, self.hashes, self.tokenizer)


def read_pretrained(source: str | None, reporter: Reporter) -> Pretrained:
    """Read what the model argument `vectors` names."""
    if not source or source.lower() == _NONE:
        return Pretrained()
    path = Path(source)
    if path.is_file() or (not path.is_dir() and path.suffix.lower() in _FILE_SUFFIXES):
        return _read_vectors(path)
    try:
        return _read_subwords(source, reporter)
    except ModelError as error:
        is_id = _HUB_ID.fullmatch(source)
        problem = error if path.exists() or is_id else f"There is no file or folder {source}."
        raise ModelError(
            "vectors takes a fastText or word2vec file, a text encoder's id or folder, or none. "
            f"{problem}",
        ) from error


def pretrained_of(package: Package, reporter: Reporter) -> Pretrained:
    """Return a text encoder's sub-words, or the table that a compact network holds."""
    if package.definition.family is Family.TRANSFORMER:
        return _read_subwords(str(package.folder()), reporter)
    if package.definition.family is not Family.COMPACT:
        return Pretrained()
    return stored_pretrained(package, load_file(package.folder() / WEIGHTS_FILE))


def stored_pretrained(package: Package, weights: Mapping[str, NDArray[Any]]) -> Pretrained:
    """Return the table among a compact network's weights."""
    # A stored table's first row stands for nothing.
    tables = {
        name: weights[f"embedding.{name}"][1:]
        for name in ("vectors", "subwords")
        if f"embedding.{name}" in weights
    }
    return Pretrained(hashes=weights[VECTOR_HASHES], tokenizer=stored_tokenizer(package), **tables)


def _read_subwords(source: str, reporter: Reporter) -> Pretrained:
    """Take an encoder's tokenizer, and the principal components of its input embeddings."""
    from ..transformer.network import load_network

    network = load_network(source, reporter, trained=False)
    tokenizer = network.tokenizer
    tokenizer.no_truncation()
    tokenizer.no_padding()
    table = network.model.get_input_embeddings().weight.detach().numpy()
    table = _unit_length(table - table.mean(axis=0))
    width = np.clip(_MAX_TABLE_BYTES // len(table), _MIN_SUBWORD_WIDTH, _MAX_SUBWORD_WIDTH)
    table = _principal_components(table, int(width))
    # Whitening in full would magnify the noise in the last components.
    table /= (table.std(axis=0) + 1e-9) ** 0.25
    steps = (table * (SUBWORD_STEPS / table.std())).round().clip(-127, 127)
    return Pretrained(tokenizer=tokenizer, subwords=steps.astype(np.int8))


def _read_vectors(file: Path) -> Pretrained:
    """Take the vectors of the file's commonest words, all at one length."""
    try:
        from gensim.models import KeyedVectors
        from gensim.models.fasttext import load_facebook_vectors
        from gensim.utils import open as open_compressed
    except ImportError as error:
        raise ModelError(
            'Word vectors need gensim. In the project\'s folder, run: pip install ".[vectors]"'
        ) from error
    if not file.is_file():
        raise InputError(f"The word vectors {file} do not exist. Check the path.")
    try:
        with open_compressed(str(file), "rb") as stream:
            first = stream.readline(1 << 16)
        if first.startswith(_FASTTEXT_MAGIC):
            loaded = load_facebook_vectors(str(file))
        else:
            loaded = KeyedVectors.load_word2vec_format(
                str(file),
                binary=".bin" in file.suffixes,
                no_header=len(first.split()) != 2,
                limit=_MAX_WORDS,
                unicode_errors="replace",
            )
        words = [word for word in loaded.index_to_key[:_MAX_WORDS] if word is not None]
        hashes, firsts = np.unique([form_hash(word) for word in words], return_index=True)
        vectors = np.asarray_chkfinite(loaded.vectors[firsts])
    except (ValueError, TypeError, IndexError, EOFError, OSError) as error:
        raise InputError(
            f"{file} is not a whole file of word vectors ({first_line(error)}). Give vectors a "
            "fastText or word2vec file (.vec, .txt or .bin), or a text encoder's id or folder."
        ) from error
    if vectors.shape[1] > _MAX_WIDTH:
        vectors = _principal_components(vectors, _MAX_WIDTH)
    return Pretrained(
        hashes=hashes.astype(np.int64), vectors=_VECTOR_LENGTH * _unit_length(vectors)
    )


def _principal_components(rows: NDArray[np.float32], width: int) -> NDArray[np.float32]:
    centred = rows - rows.mean(axis=0)
    components: NDArray[np.float32] = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -width:]
    return components


def _unit_length(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths = np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    return np.asarray(rows / lengths, dtype=np.float32)
