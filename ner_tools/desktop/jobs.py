"""One run of a tool from a desktop, with the tables that only the desktop can reach."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..core.exchange import EXCHANGE_SUFFIX, ExchangeRow, Header, write_exchange
from ..core.progress import Event
from ..parameters.declaration import Tool
from .client import EngineError, Host, call_engine


class Job:
    """Hands tables to and from the engine through a private folder."""

    def __init__(self, tool: Tool, python: Path, folder: Path) -> None:
        self._tool, self._python, self._folder = tool, python, folder
        self._names: dict[str, str] = {}

    def exchange_file(self, name: str) -> Path:
        """Return a new file to stand for a table. Messages show the table's name instead."""
        file = self._folder / f"table{len(self._names)}{EXCHANGE_SUFFIX}"
        self._names[str(file)] = name
        return file

    def hand_over(self, header: Header, rows: Iterable[ExchangeRow]) -> str:
        """Write an input table for the engine, and return its path."""
        file = self.exchange_file(header.name)
        write_exchange(file, header, rows)
        return str(file)

    def run(
        self, values: Mapping[str, Any], settings: Mapping[str, Any], host: Host
    ) -> dict[str, str]:
        """Run the tool, and return the path of each output."""

        def relay(event: Event) -> None:
            host.listener(replace(event, text=self._with_names(event.text)))

        request = {"tool": self._tool.name, "arguments": values, "settings": settings}
        outputs = [values[each.name] for each in self._tool.outputs if values.get(each.name)]
        places = [*outputs, *(str(Path(output, "inside")) for output in outputs)]
        try:
            return dict(call_engine(self._python, request, replace(host, listener=relay), places))
        except EngineError as error:
            raise EngineError(self._with_names(str(error))) from None

    def _with_names(self, text: str) -> str:
        for file, name in self._names.items():
            text = text.replace(file, name).replace(Path(file).name, name)
        return text


@contextmanager
def new_job(tool: Tool, python: Path) -> Iterator[Job]:
    """Yield a job, and remove its copies of the user's text afterwards."""
    with tempfile.TemporaryDirectory(prefix="ner-tools-", ignore_cleanup_errors=True) as folder:
        yield Job(tool, python, Path(folder))
