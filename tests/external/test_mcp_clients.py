"""The protocol's official clients, old and new, get the command line's figures from each tool.

Needs Node, and `npm install` in this folder.
"""

import json
import subprocess
from pathlib import Path

import pytest
from harness import PROFQ, ROOT, run
from mcp_client import VERSION, command_line, texts

EXAMPLE = str(ROOT / "examples" / "logdigest.json.gz")
ARGUMENTS = {
    "summary": {},
    "info": {},
    "top": {"mine": True, "sort": "total"},
    "tree": {"min-pct": 2.5},
    "calls": {"function": "same_path"},
    "stacks": {"focus": ["find_page"], "top": 3},
    "timeline": {},
    "annotate": {"function": "find_page"},
    "diff": {"profiles": [EXAMPLE, EXAMPLE]},
}


@pytest.mark.parametrize(
    ("package", "mode", "version"),
    [
        ("sdk", "legacy", None),
        ("client", "legacy", "2025-11-25"),
        ("client", "auto", VERSION),
        ("client", VERSION, VERSION),
    ],
)
def test_official_client(package, mode, version):
    calls = [
        {"name": tool, "arguments": {"profiles": [EXAMPLE], "format": "json"} | more}
        for tool, more in ARGUMENTS.items()
    ]
    failing = {"name": "top", "arguments": {"profiles": ["missing"]}}
    script = Path(__file__).with_name("mcp_client.mjs")
    words = ["node", script, package, mode, PROFQ, json.dumps([failing, *calls])]
    found = json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)
    assert (found["version"], found["tools"]) == (version, list(ARGUMENTS))
    failure, *results = found["results"]
    assert failure["isError"] and "cannot open" in texts(failure)[0]
    printed = [run(*command_line(call["name"], call["arguments"])).stdout for call in calls]
    assert [texts(result)[0] for result in results] == printed
