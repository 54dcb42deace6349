import pytest

from ner_tools.core.progress import Reporter
from ner_tools.geocoding.matches import Match
from ner_tools.results.record import Location, Result, SourceDocument
from ner_tools.run.summary import Summary


@pytest.mark.parametrize(
    ("street", "matched", "warns"),
    [("Oak Ave", "Town Hall", True), ("Oak Ave", None, True), ("North St", "North St", False)],
)
def test_only_unrelated_addresses_at_one_point_are_a_false_hot_spot(street, matched, warns):
    match = Match("M", "", -100.0, 41.0, 100.0, matched, "block")
    summary, events = Summary(is_located=True), []
    summary.add(
        [
            Result(SourceDocument(n, "", ""), (), [Location(f"Cafe, {n} {street}", match)])
            for n in range(1, 13)
        ]
    )
    summary.report(Reporter(events.append))
    assert any("false hot spot" in event.text for event in events) == warns
