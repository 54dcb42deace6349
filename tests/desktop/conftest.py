import contextvars
import json
import queue
from types import SimpleNamespace

import pytest

from ner_tools.core.errors import NerToolsError
from ner_tools.hosts.worker import _serve


class WorkerInThisProcess:
    """Serves a request at once, which spares each tool a start of Python and of torch."""

    process_id = 0

    def __init__(self, _python):
        self.messages = queue.Queue()

    def send(self, request):
        channel = SimpleNamespace(received=queue.Queue(), send=self._reply, geocode=None)
        channel.received.put(json.loads(json.dumps(request, default=str)))
        try:
            self._reply(result=contextvars.copy_context().run(_serve, channel))
        except NerToolsError as error:
            self._reply(error=str(error))

    def _reply(self, **message):
        self.messages.put(json.loads(json.dumps(message)))

    def stop(self):
        return True


@pytest.fixture
def engine_in_this_process(tools, monkeypatch):
    # The toolbox imports the package under a name of its own.
    package = tools["BuildLocator"].execute.__module__.partition(".")[0]
    monkeypatch.setattr(f"{package}.desktop.client._Worker", WorkerInThisProcess)
    # No Python, so that a real worker would fail.
    monkeypatch.setenv("NER_TOOLS_PYTHON", __file__)
