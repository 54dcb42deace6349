"""An OpenAI-compatible server on loopback, whose answers a test scripts."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import ner_tools

from .helpers import TOWN


class ChatServer(ThreadingHTTPServer):
    """`reply` maps a question to the answer's text, or to an HTTP status."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.reply = [], self.known_values
        documents = ner_tools.read_labelled(TOWN / "labelled")
        self._values = {entity.text: entity.label for each in documents for entity in each.entities}
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def known_values(self, question):
        answer = {label: [] for label in self._values.values()}
        for value, label in self._values.items():
            if value in question:
                answer[label].append(value)
        return json.dumps(answer)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(
            {**body, "path": self.path, "key": self.headers["Authorization"]}
        )
        reply = self.server.reply(body["messages"][-1]["content"])
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        choice = {"message": {"content": reply}, "finish_reason": "stop"}
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *_):
        pass
