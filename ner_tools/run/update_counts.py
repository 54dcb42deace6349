"""What became of the reports in an update."""

from dataclasses import dataclass, field

from ..core.progress import Reporter, counted, first_few


@dataclass
class UpdateCounts:
    """Each number counts reports.

    Attributes:
        stored: Those that the output had before.
        read_again: Those that had not changed, but met a new model, locator or setting.
        not_read: Those that should have been read again, and could only be rematched.
        outages: Those whose rematching a service failed.
        flagged: The ids of those that changed after they were edited.
        emptied: The ids of those whose text has gone from the input.
        denying: The ids of those not read again whose text denied a category.
    """

    stored: int
    added: int = 0
    changed: int = 0
    read_again: int = 0
    not_read: int = 0
    outages: int = 0
    flagged: list[str] = field(default_factory=list)
    emptied: list[str] = field(default_factory=list)
    denying: list[str] = field(default_factory=list)

    def report(self, reporter: Reporter) -> None:
        """Give the summary, and warn of the reports that need a look."""
        again = f" ({self.read_again:,} of them read again)" if self.read_again else ""
        reporter.message(
            f"Reports: {self.added:,} added, {self.changed:,} changed, "
            f"{self.stored - self.changed:,} kept{again}, {len(self.flagged):,} flagged."
        )
        if self.flagged:
            reporter.warning(
                f"{counted(len(self.flagged), 'report')} changed after being edited by hand. The "
                f"edits are kept, and Message flags their rows. Their ids: "
                f"{first_few(self.flagged)}"
            )
        if self.emptied:
            reporter.warning(
                f"The input no longer has the text of {counted(len(self.emptied), 'report')}, so "
                f"what was found in it is gone. Check the export: {first_few(self.emptied)}"
            )
        if self.not_read:
            reporter.warning(
                f"The entities of {counted(self.not_read, 'report')} stay as they were, as they "
                "are from version 0.1, or neither the input nor the output has the whole text."
            )
        if self.denying:
            reporter.warning(
                f"The text of {counted(len(self.denying), 'report')} denied something and could "
                "not be read again, so they gain no category. Check their Category: "
                f"{first_few(self.denying)}"
            )
        if self.outages:
            reporter.warning(
                f"The service failed for {counted(self.outages, 'kept report')}. The next update "
                "tries again."
            )
