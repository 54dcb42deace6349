"""Find terms as whole words, in a time that does not depend on how many terms there are."""

from collections import defaultdict
from collections.abc import Iterator

from ...core.documents import Entity
from ...core.rule_sets import RuleSet
from ...core.words import Words


class Dictionary:
    """Walks from each word for as long as some term starts with the words so far."""

    def __init__(self, rules: RuleSet) -> None:
        self._terms, self._exact_terms = rules.terms, rules.exact_terms
        self._beginnings: set[str] = set()
        #: For each first word, the second words. A term of one word has an empty one.
        self._openings: dict[str, set[str]] = defaultdict(set)
        for term in (*rules.terms, *map(str.casefold, rules.exact_terms)):
            first, second, *_ = (*term.split(" ", 2), "")
            self._openings[first].add(second)
            while term and term not in self._beginnings:
                self._beginnings.add(term)
                term = term.rpartition(" ")[0]

    def matches(self, words: Words) -> Iterator[Entity]:
        """Yield every match, overlapping ones too."""
        strings, beginnings = words.strings(), self._beginnings
        folded = list(map(str.casefold, strings))
        folded.append(" ")
        firsts = [
            index
            for index, seconds in enumerate(map(self._openings.get, folded))
            if seconds and (folded[index + 1] in seconds or "" in seconds)
        ]
        for first in firsts:
            key, last = folded[first], first
            while key in beginnings:
                written = self._exact_terms and " ".join(strings[first : last + 1])
                if label := self._exact_terms.get(written or "") or self._terms.get(key):
                    start, end = int(words.starts[first]), int(words.ends[last])
                    yield Entity(start, end, label, words.text[start:end])
                last += 1
                key = f"{key} {folded[last]}"
