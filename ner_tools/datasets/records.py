"""Labels as a file gives them, and the account of what became of each."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from ..core.occurrences import find_values
from ..core.progress import Reporter, counted, first_few
from ..core.words import split_words

#: Sorts after every ISO 8601 time.
GROUND_TRUTH = "ground truth"
UNNAMED = "no label is named"


class Span(NamedTuple):
    """A label as it was read. `surface` is its text, where the export states that too."""

    start: int
    end: int
    label: str
    surface: str | None = None


class Value(NamedTuple):
    """A label that gives its words, but not their position."""

    label: str
    text: str


class LeftOut(NamedTuple):
    """An entry in a list of labels that is not to be learnt. `kind` names it in the summary."""

    kind: str


class Unit(Enum):
    """What a record is, which tells whether another with the same text is a copy of it."""

    TEXT = auto()
    ANNOTATION = auto()
    SENTENCE = auto()


@dataclass(frozen=True, slots=True)
class Record:
    """A labelled text as it was read.

    Attributes:
        origin: Its file and place, for messages.
        missing: The values that the text lacks.
        fields: If it is a table's row, the only labels that it could have been given.
        unknown: Labels that it has at a position which cannot be used.
        precedence: GROUND_TRUTH, or when the labelling page saved it. Of copies, the highest wins.
        is_plain: Whether the text is final, so that nothing in it is HTML.
        is_exact: Whether its offsets are known to count code points.
        file: The name of its file within the input.
    """

    text: str
    spans: Sequence[Span]
    origin: str
    missing: Sequence[Value] = ()
    fields: frozenset[str] | None = None
    unknown: frozenset[str] = frozenset()
    unit: Unit = Unit.TEXT
    precedence: str = ""
    is_plain: bool = False
    is_exact: bool = False
    file: str = ""


@dataclass
class LabelAudit:
    """What became of the labels: those read are those used plus those rejected.

    Attributes:
        repaired: For each reason, the labels that it applies to, each with its place.
        rejected: Likewise.
        left_out: How many things of each kind the files hold besides usable labels.
    """

    n_used: int = 0
    repaired: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    rejected: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    unread_tables: list[str] = field(default_factory=list)

    @property
    def n_rejected(self) -> int:
        """The number of labels that are not used."""
        return sum(map(len, self.rejected.values()))

    @property
    def all_notes(self) -> list[str]:
        """The notes, and a sentence on what was left out."""
        kinds = "; ".join(f"{count:,} ({kind})" for kind, count in self.left_out.items() if count)
        return [*self.notes, f"Left out {kinds}."] if kinds else self.notes

    def report(self, n_documents: int, reporter: Reporter) -> None:
        """Give the one summary."""
        for note in self.all_notes:
            reporter.message(note)
        if self.unread_tables:
            reporter.warning(
                f"No labels were found in {first_few(self.unread_tables)}. If there are some, set "
                "text_field to the field that has the text."
            )
        reporter.message(
            f"Read {counted(self.n_used + self.n_rejected, 'label')} in "
            f"{counted(n_documents, 'text')}: {self.n_used:,} used, {self.n_rejected:,} rejected."
        )
        for reason, places in self.repaired.items():
            reporter.message(f"Repaired {len(places):,} ({reason}): {first_few(places)}")
        for reason, places in self.rejected.items():
            reporter.warning(f"Rejected {len(places):,} ({reason}): {first_few(places)}")


def located(text: str, values: Sequence[Value]) -> tuple[list[Span], list[Value]]:
    """Return a span for every whole-word occurrence of the values, and those that never occur."""
    if not values:
        return [], []
    occurrences = find_values(split_words(text), [value.text for value in values])
    pairs = list(zip(values, occurrences, strict=True))
    spans = [Span(start, end, value.label) for value, found in pairs for start, end in found]
    return spans, [value for value, found in pairs if not found]


def same_words(one: str, other: str) -> bool:
    """Compare without white space. Label Studio writes a line break as a backslash and an n."""
    one, other = ("".join(text.replace("\\n", "").split()) for text in (one, other))
    return one == other
