"""The row that times questions to `profq mcp` about a profile that it has loaded."""

import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from .inputs import Inputs
from .table import Result
from .timing import PROFQ

ROUNDS = 3
TURN_SECONDS = 2  # that an agent takes over an answer
METADATA = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}

Arguments = dict[str, Any]


class Server:
    def __init__(self, profile: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([PROFQ, "mcp"], stdin=pipe, stdout=pipe, text=True)
        self.profile = profile

    def ask(self, tool: str, arguments: Arguments) -> str:
        assert self.process.stdin and self.process.stdout
        arguments = {"profiles": [str(self.profile)]} | arguments
        params = {"_meta": METADATA, "name": tool, "arguments": arguments}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        print(json.dumps(message), file=self.process.stdin, flush=True)
        result = json.loads(self.process.stdout.readline())["result"]
        if result["isError"]:
            raise RuntimeError(result["content"][-1]["text"])
        return str(result["content"][0]["text"])

    def cpu_seconds(self) -> float:
        """Of all threads of the worker, from its process's own clock."""
        pid = self.process.pid
        workers = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        return sum(time.clock_gettime(~int(worker) << 3 | 2) for worker in workers)

    def time(self, tool: str, arguments: Arguments) -> tuple[float, float]:
        """Wall and CPU seconds."""
        cpu, start = self.cpu_seconds(), time.perf_counter()
        self.ask(tool, arguments)
        return time.perf_counter() - start, self.cpu_seconds() - cpu


def one_round(path: Path) -> dict[str, tuple[float, float]]:
    server = Server(path)
    found = {f"`mcp`: a first `summary` of {path.name}": server.time("summary", {})}
    own_code = json.loads(server.ask("top", {"format": "json", "mine": True}))["functions"]
    function = next(each["name"] for each in own_code if each["name"] != "[other]")
    tools: dict[str, Arguments] = {
        "summary": {},
        "top": {},
        "tree": {},
        "calls": {"function": function},
        "stacks": {},
        "annotate": {"function": function},
        "info": {},
        "timeline": {},
    }
    for tool, arguments in tools.items():
        found[f"Then `{tool}`"] = server.time(tool, arguments)
    time.sleep(TURN_SECONDS)
    # A value of its own for each tool, so that none finds the subset of another.
    for number, (tool, arguments) in enumerate(tools.items()):
        filters: Arguments = {
            "focus": [f"alloc|{tool}$"],
            "hide": [f"^core::|{tool}$"],
            "thread": ["parse"] * (number + 1),
            "mine": True,
            "time": f"{10 + number}s..{30 + number}s",
        }
        for option, value in filters.items():
            unique = {"hide": ["^malloc$"] * (number + 1)} if option == "mine" else {}
            job = f"`{tool}` with a new `{option}`"
            found[job] = server.time(tool, arguments | {option: value} | unique)
    server.process.communicate()
    server = Server(path)
    server.ask("top", {})
    found["`summary` after a first `top`"] = server.time("summary", {})
    found["The first `time`, without a pause"] = server.time("top", {"time": "10s..30s"})
    server.process.communicate()
    return found


def mcp(inputs: Inputs, scratch: Path) -> list[Result]:
    rounds = [one_round(inputs.packed_samply()) for _ in range(ROUNDS)]
    results = []
    for job in rounds[0]:
        wall, cpu = (statistics.median(each[job][part] for each in rounds) for part in (0, 1))
        results.append(Result(job, seconds=wall, note=f"{cpu * 1000:.0f} ms of CPU"))
    return results


ROWS = [mcp]
