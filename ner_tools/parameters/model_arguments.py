"""The rows of the Model Arguments table, and the kinds of backbone that take each."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ..core.backbones import Family
from ..core.choices import from_environment
from ..core.errors import ParameterError
from .declaration import Kind, Parameter, Values
from .values import convert

_NAME = "model_arguments"
_COMPACT, _LANGUAGE_MODEL = (Family.COMPACT,), (Family.LANGUAGE_MODEL,)


def _argument(
    kind: Kind, families: Sequence[Family], text: str, *, shapes: bool = False, **rules: Any
) -> Any:
    """Declare an argument. One that `shapes` a new network means nothing to a trained one."""
    declared = Parameter(_NAME, "", kind, text, **rules)
    metadata = {"declared": declared, "families": families, "shapes": shapes}
    return field(default=None, repr=False, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class ModelArguments:
    """The arguments that were given. The others are None."""

    sequence_length: int | None = _argument(
        Kind.INTEGER,
        tuple(Family),
        "The number of tokens read at once. Longer texts are read in overlapping windows.",
        limits=(16, 100_000),
    )
    width: int | None = _argument(
        Kind.INTEGER, _COMPACT, "The size of each layer.", shapes=True, limits=(8, 2048)
    )
    depth: int | None = _argument(
        Kind.INTEGER, _COMPACT, "The number of layers.", shapes=True, limits=(1, 16)
    )
    characters: bool | None = _argument(
        Kind.BOOLEAN, _COMPACT, "Whether it also reads each word's characters.", shapes=True
    )
    output: str | None = _argument(
        Kind.TEXT,
        _COMPACT,
        "crf learns whole sequences of tags; softmax learns each word's tag by itself.",
        shapes=True,
        choices=("crf", "softmax"),
    )
    vectors: str | None = _argument(
        Kind.TEXT,
        _COMPACT,
        "Pretrained word vectors: a text encoder's id or folder, a fastText or word2vec file, or "
        "none. When empty, none, except that Distill takes its teacher's.",
        shapes=True,
    )
    server: str | None = _argument(
        Kind.TEXT,
        _LANGUAGE_MODEL,
        "The URL of an OpenAI-compatible server, which is sent the text.",
    )
    api_key: str | None = _argument(
        Kind.TEXT, _LANGUAGE_MODEL, "The server's key. env:NAME reads an environment variable."
    )
    concurrent_requests: int | None = _argument(
        Kind.INTEGER, _LANGUAGE_MODEL, "The most requests at once; 4 when empty.", limits=(1, 256)
    )
    context_length: int | None = _argument(
        Kind.INTEGER,
        _LANGUAGE_MODEL,
        "The most tokens of prompt and answer together. For a server, 4,096 when empty.",
        limits=(256, 10_000_000),
    )
    language_model: str | None = _argument(
        Kind.TEXT,
        _LANGUAGE_MODEL,
        "The model to run instead of the package's own: a hub id, a folder, or its name on the "
        "server.",
    )
    spacy_pipeline: str | None = _argument(
        Kind.TEXT,
        tuple(Family),
        "The spaCy pipeline, by name or folder, for patterns on part of speech or lemma.",
    )

    def for_running(self) -> "ModelArguments":
        """Return those that a trained model takes."""
        return replace(
            self, **{each.name: None for each in fields(self) if each.metadata["shapes"]}
        )

    def for_shaping(self) -> "ModelArguments":
        """Return those that shape a new network."""
        names = (each.name for each in fields(self) if each.metadata["shapes"])
        return ModelArguments(**{name: getattr(self, name) for name in names})

    def check(self, family: Family, *, is_training: bool) -> None:
        """Refuse an argument that would have no effect."""
        for each in fields(self):
            if getattr(self, each.name) is None:
                continue
            if family not in each.metadata["families"]:
                noun = family.traits.noun
                raise ParameterError(_NAME, f"a {noun} takes no {each.name}. Leave it out.")
            if each.metadata["shapes"] and not is_training:
                raise ParameterError(_NAME, f"{each.name} is chosen in training. Leave it out.")


#: Each argument's declaration, and the kinds of backbone that take it.
ARGUMENTS: dict[str, tuple[Parameter, Sequence[Family]]] = {
    each.name: (each.metadata["declared"], each.metadata["families"])
    for each in fields(ModelArguments)
}
MODEL_ARGUMENTS = Parameter(
    _NAME,
    "Model Arguments",
    Kind.PAIRS,
    "Settings of the model, such as sequence_length (or seq_len), the number of tokens that it "
    "reads at once. Each kind of backbone has its own.",
    choices=("sequence_length", "seq_len", *list(ARGUMENTS)[1:]),
)


def parse_arguments(pairs: Iterable[tuple[str, str]] | None) -> ModelArguments:
    """Type the rows of a Model Arguments table."""
    arguments = ModelArguments()
    for given, value in pairs or ():
        name = "sequence_length" if given == "seq_len" else given
        try:
            typed = convert(ARGUMENTS[name][0], value)
        except ParameterError as error:
            raise ParameterError(_NAME, f"{name} {error.problem}") from error
        arguments = replace(arguments, **{name: typed})
    if arguments.server and not arguments.server.lower().startswith(("http://", "https://")):
        raise ParameterError(_NAME, "server must be a URL, such as http://localhost:11434/v1.")
    return arguments


def server_key(arguments: ModelArguments) -> str | None:
    """Return the key to send to a server."""
    return arguments.api_key and from_environment(_NAME, arguments.api_key)


def argument_problems(values: Values) -> list[ParameterError]:
    """Check the values of a tool's model arguments."""
    try:
        parse_arguments(values[_NAME])
    except ParameterError as problem:
        return [problem]
    return []
