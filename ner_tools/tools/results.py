"""What Extract and Geocode Entities return."""

from dataclasses import dataclass
from pathlib import Path

from ..pipeline.outputs import Outputs
from ..pipeline.placing import Tally


@dataclass(frozen=True)
class TableResult:
    """A written table. Pass it as it is wherever a table is wanted.

    Attributes:
        n_documents: The number of documents read.
        statuses: How many of them have each Status on their primary row. Without a locator, only
            those that failed have one.
    """

    out_table: Path
    out_mentions: Path | None
    out_map: Path | None
    out_review: Path | None
    n_documents: int
    statuses: dict[str, int]

    @classmethod
    def of(cls, outputs: Outputs, tally: Tally, n_documents: int) -> "TableResult":
        """Describe a finished run."""
        mentions = Path(str(outputs.mentions.path)) if outputs.mentions else None
        statuses: dict[str, int] = {status: n for status, n in tally.documents.items() if n}
        review = outputs.review.file if outputs.review else None
        return cls(
            Path(str(outputs.table.path)), mentions, outputs.map, review, n_documents, statuses
        )

    def __fspath__(self) -> str:
        return str(self.out_table)
