"""A client of `profq mcp`, which shows the protocol as it is."""

import itertools
import json
import subprocess

from harness import PROFQ, environment

VERSION = "2026-07-28"
METADATA = {
    "io.modelcontextprotocol/protocolVersion": VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
}


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


def command_line(tool, arguments):
    """The words that a call stands for."""
    words, operands = [tool], []
    for name, value in arguments.items():
        values = value if isinstance(value, list) else [value]
        if name in ("function", "profiles"):
            operands = values + operands if name == "function" else operands + values
        else:
            words += [f"--{name}" if each is True else f"--{name}={each}" for each in values]
    return [*words, "--", *map(str, operands)]


def texts(result):
    return [part["text"] for part in result["content"]]


class Server:
    def __init__(self, *options, cwd=None):
        self.process = subprocess.Popen(
            [PROFQ, "mcp", *map(str, options)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(),
            cwd=cwd,
        )
        self.numbers = itertools.count(1)

    def __enter__(self):
        return self

    def __exit__(self, kind, *_):
        if kind:
            self.process.kill()
        rest, _ = self.process.communicate(timeout=60)
        assert kind or (self.process.returncode, rest) == (0, b"")

    def send(self, message):
        line = message if isinstance(message, bytes) else json.dumps(message, default=str).encode()
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def exchange(self, message):
        self.send(message)
        return self.receive()

    def start(self, method, **params):
        number = next(self.numbers)
        self.send(request(number, method, **{"_meta": METADATA} | params))
        return number

    def ask(self, method, **params):
        number = self.start(method, **params)
        response = self.receive()
        assert response["id"] == number
        return response

    def call(self, tool, arguments):
        return self.ask("tools/call", name=tool, arguments=arguments)["result"]
