"""A table of terms and categories, applied to a document's entities."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ...core.choices import choose
from ...core.documents import Entity, longest_first, without_overlaps
from ...core.errors import InputError, ParameterError
from ...core.fields import VALUE_SEPARATOR
from ...core.progress import Reporter, counted
from ...core.rule_sets import RuleSet
from ...core.words import split_words
from ...gis.reading import open_table
from ...recognizers.rules.dictionary import Dictionary
from .negation import is_negated

_FIELDS = ("Term", "Category", "Label")
_VALUES_SHOWN = 10
_MOST_VALUES_COUNTED = 100_000
# A label such as a date's is hit only by accident, and its values are no news.
_LEAST_SHARE_CATEGORISED = 0.1


class Rule(NamedTuple):
    """One row of the table. Without a `category`, it only hides the shorter terms inside it."""

    term: str
    category: str
    label: str


class Categories:
    """Sorts entities into categories, and counts the values that fall in none.

    Attributes:
        names: The categories, in the table's order.
    """

    def __init__(self, rules: Sequence[Rule], address_labels: Sequence[str]) -> None:
        self.rules, self._address_labels = rules, address_labels
        self.names = list(dict.fromkeys(rule.category for rule in rules if rule.category))
        terms = RuleSet()
        self._rules_of: dict[str, list[Rule]] = defaultdict(list)
        for rule in rules:
            terms.add_term(rule.term, _key(rule.term))
            self._rules_of[_key(rule.term)].append(rule)
        self._dictionary = Dictionary(terms)
        self._hits = lru_cache(_MOST_VALUES_COUNTED)(self._find_hits)
        self._n_values: Counter[str] = Counter()
        self._n_categorised: Counter[str] = Counter()
        self._missed: Counter[tuple[str, str]] = Counter()

    def __reduce__(self) -> tuple[type["Categories"], tuple[Sequence[Rule], Sequence[str]]]:
        return Categories, (self.rules, self._address_labels)

    @classmethod
    def read(
        cls, source: str, encoding: str | None, labels: Sequence[str], address_labels: Sequence[str]
    ) -> "Categories":
        """Read a table with the fields Term and Category, and optionally Label."""
        table = open_table(source, expected=_FIELDS, encoding=encoding)
        columns = [table.find([name]) for name in _FIELDS]
        if None in columns[:2]:
            raise InputError(
                f"{table.name} needs the fields Term and Category, and has "
                f"{', '.join(table.field_names)}. Rename them."
            )
        rules = []
        spellings: dict[str, str] = {}
        for row in table.rows():
            cells = (None if column is None else row.values[column] for column in columns)
            term, category, label = ("" if c is None else " ".join(str(c).split()) for c in cells)
            place = f"{table.name}, row {row.number}"
            if not term:
                raise InputError(f"{place}, has no term. Fill it in, or delete the row.")
            if VALUE_SEPARATOR.strip() in category:
                raise InputError(f"{place}, names several categories. Give each a row of its own.")
            try:
                label = label and choose("categories", label, labels, "a label of the model")
            except ParameterError as error:
                raise InputError(f"{place}: {error.problem}") from error
            rules.append(Rule(term, spellings.setdefault(category.casefold(), category), label))
        if not any(rule.category for rule in rules):
            raise InputError(f"{table.name} names no category. Check that it is the right file.")
        return cls(rules, address_labels)

    def of(self, text: str, entities: Sequence[Entity]) -> list[str]:
        """Return the categories of a document's entities, except those that its text denies."""
        found: set[str] = set()
        for entity in entities:
            hits = self._hits(entity.label, entity.text)
            self._count(entity, is_categorised=bool(hits))
            for start, end, categories in hits:
                # A corrected value need not be in the text.
                around, at = (text, entity.start) if entity.end else (entity.text, 0)
                if categories - found and not is_negated(around, at + start, at + end, entities):
                    found |= categories
        return [name for name in self.names if name in found]

    def denied(self, entities: Sequence[Entity], found: Sequence[str]) -> list[str]:
        """Return the categories of some entities that `of` has not `found`."""
        hits = (hit for each in entities for hit in self._hits(each.label, each.text))
        return sorted({name for _, _, names in hits for name in names}.difference(found))

    def report(self, reporter: Reporter) -> None:
        """Show the commonest values that fell in no category."""
        labels = {rule.label for rule in self.rules} | {
            label
            for label, count in self._n_values.items()
            if self._n_categorised[label] >= _LEAST_SHARE_CATEGORISED * count
        }
        labels = labels - {""} or set(self._n_values).difference(self._address_labels)
        missed = Counter({key: count for key, count in self._missed.items() if key[0] in labels})
        if missed:
            common = (f"{value} ({n:,})" for (_, value), n in missed.most_common(_VALUES_SHOWN))
            reporter.message(
                f"{counted(missed.total(), 'value')} of {', '.join(sorted(labels))} fell in no "
                f"category. The commonest: {', '.join(common)}."
            )

    def _count(self, entity: Entity, *, is_categorised: bool) -> None:
        self._n_values[entity.label] += 1
        self._n_categorised[entity.label] += is_categorised
        if not is_categorised:
            key = entity.label, " ".join(entity.text.casefold().split())[:60]
            if key in self._missed or len(self._missed) < _MOST_VALUES_COUNTED:
                self._missed[key] += 1

    def _find_hits(self, label: str, value: str) -> list[tuple[int, int, set[str]]]:
        """Return the span of each term in a value, with its categories. The longest term wins."""
        matches = [
            match
            for match in self._dictionary.matches(split_words(value))
            if self._applying(match, label, value)
        ]
        return [
            (each.start, each.end, {r.category for r in self._applying(each, label, value)} - {""})
            for each in without_overlaps(longest_first(matches), len(value))
        ]

    def _applying(self, match: Entity, label: str, value: str) -> list[Rule]:
        # Battery St is no battery.
        is_in_a_name = (
            label in self._address_labels and " " not in match.label and match.text != value
        )
        return [
            rule
            for rule in self._rules_of[match.label]
            if rule.label == label or not (rule.label or is_in_a_name)
        ]


def _key(term: str) -> str:
    return " ".join(split_words(term).strings()).casefold()
