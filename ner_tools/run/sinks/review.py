"""The texts to label next: for the labelling page, a spreadsheet, doccano or Label Studio."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from ...core.errors import ParameterError
from ...core.fields import SOURCE_ID, TEXT, cell_text
from ...core.progress import SILENT, Reporter, counted
from ...core.staging import whole_file
from ...gis.creating import Contents
from ...gis.destinations import Destination
from ...gis.formats import storable
from ...results.record import Result
from ...results.review_sample import Candidate, ReviewSample
from ...results.schema import label_cells, label_fields

# The page keeps its work in the browser's storage, which holds about 5 MB.
_MOST_TEXTS_ON_A_PAGE = 5000


class ReviewSink:
    """Chooses texts during the run, and writes them with the model's answers.

    Args:
        seen: Fingerprints of the texts that the model was trained on.
    """

    def __init__(
        self,
        file: Path,
        count: int,
        labels: Sequence[str],
        seen: Collection[str],
        reporter: Reporter,
    ) -> None:
        self._file, self._labels, self._reporter = file, labels, reporter
        self._suffix = file.suffix.lower()
        if self._suffix == ".html" and count > _MOST_TEXTS_ON_A_PAGE:
            raise ParameterError(
                "review_count",
                f"a labelling page holds at most {_MOST_TEXTS_ON_A_PAGE:,} texts. Ask for fewer.",
            )
        self._sample = ReviewSample(count, seen)

    def add(self, results: Sequence[Result]) -> None:
        """Take the next results."""
        for each in results:
            if not each.failure:
                self._sample.add(cell_text(each.document.id), each.document.text, each.all_entities)

    def publish(self) -> None:
        """Write the file, with the text that is most worth labelling first."""
        texts = self._sample.chosen()
        if self._suffix == ".csv":
            self._write_spreadsheet(texts)
        else:
            with whole_file(self._file) as staged:
                self._write(staged, texts)
        message = f"Saved {counted(len(texts), 'text')} to review in {self._file}."
        if n_seen := self._sample.n_seen:
            message += f" Left out {n_seen:,} that the model was trained on."
        self._reporter.message(message)

    def _write(self, file: Path, texts: Sequence[Candidate]) -> None:
        if self._suffix == ".html":
            from ...reports.labelling import write_labelling_page

            write_labelling_page(file, texts, self._labels)
        elif self._suffix == ".json":
            file.write_text(json.dumps(list(map(_label_studio_task, texts)), indent=1), "ascii")
        else:
            lines = (json.dumps(_doccano_record(each)) + "\n" for each in texts)
            file.write_text("".join(lines), "ascii")

    def _write_spreadsheet(self, texts: Sequence[Candidate]) -> None:
        fields = [SOURCE_ID, TEXT, *label_fields(self._labels)]
        rows = [
            list(map(storable, [name, text, *map(label_cells(entities).get, self._labels)]))
            for name, text, entities in texts
        ]
        table = Destination(str(self._file), overwrite=True, has_points=False)
        table.write(Contents(fields, lambda: iter(rows)), SILENT)


def _doccano_record(candidate: Candidate) -> dict[str, Any]:
    """Count offsets in UTF-16 units, as doccano does. It keeps `offsets` for Train to read."""
    name, text, entities = candidate

    def units(offset: int) -> int:
        return len(text[:offset].encode("utf-16-le", "surrogatepass")) // 2

    labels = [[units(each.start), units(each.end), each.label] for each in entities]
    return {"text": text, "label": labels, SOURCE_ID.name: name, "offsets": "utf-16"}


def _label_studio_task(candidate: Candidate) -> dict[str, Any]:
    """Count offsets in code points, as Label Studio does."""
    name, text, entities = candidate
    results = [
        {
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "score": each.confidence,
            "value": {
                "start": each.start,
                "end": each.end,
                "text": each.text,
                "labels": [each.label],
            },
        }
        for each in entities
    ]
    return {"data": {"text": text, SOURCE_ID.name: name}, "predictions": [{"result": results}]}
