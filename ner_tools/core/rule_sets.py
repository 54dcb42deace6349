"""Dictionaries and patterns, as they are read and as they are stored."""

from dataclasses import dataclass, field
from typing import Any

from .words import split_words


@dataclass
class RuleSet:
    """Rules. A term is stored as its words, joined by single spaces.

    Attributes:
        terms: The label of each term that matches in any letter case, in lower case.
        exact_terms: The label of each term that matches only as written.
        token_patterns: Each label with a pattern for spaCy's Matcher.
        expressions: Each label with a regular expression.
    """

    terms: dict[str, str] = field(default_factory=dict)
    exact_terms: dict[str, str] = field(default_factory=dict)
    token_patterns: list[tuple[str, list[dict[str, Any]]]] = field(default_factory=list)
    expressions: list[tuple[str, str]] = field(default_factory=list)

    def __len__(self) -> int:
        return sum(map(len, (self.terms, self.exact_terms, self.token_patterns, self.expressions)))

    def __add__(self, later: "RuleSet") -> "RuleSet":
        """Join two sets. Where they disagree, this one wins."""
        return RuleSet(
            later.terms | self.terms,
            later.exact_terms | self.exact_terms,
            self.token_patterns + later.token_patterns,
            self.expressions + later.expressions,
        )

    @property
    def labels(self) -> list[str]:
        """The labels that the rules give."""
        patterned = (label for label, _ in (*self.token_patterns, *self.expressions))
        return sorted({*self.terms.values(), *self.exact_terms.values(), *patterned})

    def add_term(self, term: str, label: str, *, exact: bool = False) -> None:
        """Add a term, unless it is there. A short one in capitals, such as US, keeps its case."""
        key = " ".join(split_words(term).strings())
        if exact or (key.isupper() and len(key) <= 3):
            self.exact_terms.setdefault(key, label)
        else:
            self.terms.setdefault(key.casefold(), label)
