"""Random weeks of edits, exports, new models and rematching lose no work done by hand."""

import itertools
import os
import random

import pytest

import ner_tools

from ..helpers import ONE_CORE, make_rules, read_rows, write_csv
from .editing import edited_copy, move, place_of

IN_TEXTS = ["212 Elm St", "305 Main St", "468 Harbor Ave", "7 Nowhere Ln", "Corner Bank"]
BY_HAND = [f"{number} Quarry Rd" for number in range(301, 399)]
N_WEEKS = int(os.environ.get("NER_TOOLS_TEST_WEEKS", "6"))


@pytest.fixture(scope="module")
def models(rules, tmp_path_factory):
    cut_short = r"\d+ (Elm|Main|Harbor) (St|Ave)|Nowhere Ln"
    return [rules, make_rules(tmp_path_factory.mktemp("other"), Address=cut_short, Person="man")]


class Week:
    """An export and a layer. Every edit leaves a value or a point that no run could make."""

    def __init__(self, seed, folder, models, locator):
        self.rng, self.folder, self.models, self.locator = (
            random.Random(seed),
            folder,
            models,
            locator,
        )
        self.suffix, self.serial = (".csv", ".gpkg", ".csv")[seed % 3], itertools.count()
        self.address_field = "Place" if seed % 2 else None
        self.model, self.layer = models[0], self.new_file()
        self.reports = {f"A{number}": self.new_report() for number in range(4)}
        self.corrections = iter(BY_HAND)

    def new_file(self):
        return self.folder / f"layer{next(self.serial)}{self.suffix}"

    def new_report(self):
        places = " and ".join(self.rng.sample(IN_TEXTS, self.rng.randrange(4)))
        text = f"A {self.rng.choice(['theft', 'fraud'])} by a man with a bat at {places}."
        return [text, self.rng.choice(["", *IN_TEXTS])]

    def update(self, cases):
        rows = ([case, *self.reports[case]] for case in cases)
        export = write_csv(self.folder / "export.csv", ["Case", "Text", "Place"], *rows)
        ner_tools.extract_entities_using_deep_learning(
            export,
            self.layer,
            self.model,
            in_locator=self.locator,
            id_field="Case",
            address_field=self.address_field,
            update_output=True,
            env=ONE_CORE,
        )

    def run_a_tool(self):
        step = self.rng.choice(["export", "export", "model", "in place", "to a copy"])
        if step == "model":
            self.model = self.models[self.model is self.models[0]]
        if step == "export":
            self.reports[f"A{self.rng.randrange(5)}"] = self.new_report()
        if step in ("export", "model"):
            self.update([case for case in self.reports if self.rng.random() < 0.8])
            return
        source, is_in_place = self.layer, step == "in place"
        self.layer = source if is_in_place else self.new_file()
        ner_tools.geocode_entities(
            source, self.layer, self.locator, update_output=is_in_place, env=ONE_CORE
        )

    def edit(self, rows):
        for _ in range(self.rng.randrange(3)):
            row, number = self.rng.choice(rows), next(self.serial)
            kind = self.rng.choice(["move", "value", "note", "address", "choose", "delete"])
            if self.rng.random() < 0.2 and kind != "delete":
                rows.append(copy := dict(row))
                row = self.rng.choice([row, copy])
            elif self.rng.random() < 0.1 and kind in ("move", "address"):
                rows.append(row := dict.fromkeys(row) | {"Source_ID": row["Source_ID"]})
            if kind == "move":
                move(row, -101.0, 42 + number / 1000)
            elif kind in ("value", "note"):
                row["Weapon" if kind == "value" else "Note"] = f"hand {number}"
            elif kind == "address":
                row["Address"] = next(self.corrections)
            elif kind == "choose" and not int(row["Is_primary"] or 0):
                for other in rows:
                    if other["Source_ID"] == row["Source_ID"]:
                        other["Is_primary"] = 0
                row |= {"Is_primary": 1, "Note": f"hand chosen {number}"}
            elif kind == "delete" and len(rows) > 2:
                rows.remove(row)
        self.rng.shuffle(rows)


def point_of(row):
    return row["point"] if "point" in row else place_of(row)


def work_by_hand(rows):
    work = set()
    for row in rows:
        marks = [row[name] for name in ("Weapon", "Note") if "hand" in (row[name] or "")]
        marks += [row["Address"]] * (row["Address"] in BY_HAND)
        if (point := point_of(row)) and point[0] == pytest.approx(-101):
            marks.append(round(point[1], 5))
        work.update((row["Source_ID"], mark) for mark in marks)
    return work


def chosen(rows):
    """Map each report whose primary row was chosen to that row's note."""
    primaries = [row for row in rows if int(row["Is_primary"] or 0)]
    return {
        (row["Source_ID"], row["Note"])
        for row in primaries
        if "chosen" in (row["Note"] or "")
        if sum(other["Source_ID"] == row["Source_ID"] for other in primaries) == 1
    }


@pytest.mark.parametrize("seed", range(N_WEEKS))
def test_no_week_loses_work_done_by_hand(seed, tmp_path, models, locator):
    week = Week(seed, tmp_path, models, locator)
    week.update(week.reports)
    week.layer = edited_copy(week.layer, week.new_file(), list, added=["Note"])
    for _ in range(7):
        week.layer = edited_copy(week.layer, week.new_file(), week.edit)
        before = read_rows(week.layer)
        week.run_a_tool()
        rows = read_rows(week.layer)
        assert work_by_hand(rows) == work_by_hand(before)
        assert chosen(rows) >= chosen(before)
        primaries = [row["Source_ID"] for row in rows if int(row["Is_primary"])]
        assert set(primaries) >= {row["Source_ID"] for row in before}
        for row in rows:
            is_pinned = bool(point_of(row)) and point_of(row)[0] == pytest.approx(-101)
            assert (row["Located_by"] == "hand") == (is_pinned or row["Address"] in BY_HAND)
            assert is_pinned or row["Address"] not in BY_HAND or row["Match_addr"] == row["Address"]
            assert place_of(row) == (point_of(row) and pytest.approx(point_of(row)))
    week.model = models[week.model is models[0]]
    week.update(week.reports)
    rows = read_rows(week.layer)
    assert sorted(row["Source_ID"] for row in rows if int(row["Is_primary"])) == sorted(
        week.reports
    )
    week.update(week.reports)
    assert read_rows(week.layer) == rows
