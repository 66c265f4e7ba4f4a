"""The tools that `convert` writes for must open its output and find the same weights.

Needs go, Node 24 and chromium on PATH, and `npm install` in this folder. Run it with
`pytest tests/external`. CONSUMER_PROFILES may name more profiles, separated as in PATH.
"""

import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest
from fixtures import all_samples
from harness import environment, run, top, weights

HERE = Path(__file__).resolve().parent
EXTRA = filter(None, os.environ.get("CONSUMER_PROFILES", "").split(os.pathsep))
FIXTURES = ("cpu.pprof", "heap.pprof", "jdk.jfr")
STARTUP_SECONDS = 60


def tool(*command, check=True, **variables):
    env = environment(**variables)
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


@pytest.fixture(params=[*FIXTURES, *map(Path, EXTRA)], ids=lambda each: Path(each).name)
def profile(request, tmp_path):
    if isinstance(request.param, Path):
        return request.param
    path = tmp_path / request.param
    path.write_bytes(all_samples()[request.param])
    return path


def assert_same(found, profile):
    """`found` maps names to self weights."""
    result = top(profile)
    assert sum(found.values()) == pytest.approx(result["total"], rel=1e-12)
    assert {name: each for name, each in found.items() if each} == pytest.approx(weights(result))


def test_go_tool_pprof(profile, tmp_path):
    out = tmp_path / "out.pprof"
    run("convert", profile, "-o", out)
    unit = {"nanoseconds": "ns", "bytes": "B"}.get(top(profile)["unit"], "count")
    flags = ["-top", "-symbolize=none", "-nodefraction=0", "-nodecount=0", f"-unit={unit}"]
    table = tool("go", "tool", "pprof", *flags, out, CGO_ENABLED="0").stdout
    found = Counter()
    for flat, name in re.findall(r"^ *(-?\d+)\S* +\S+% +\S+% +\S+ +\S+%  (.*)$", table, re.M):
        found[re.sub(r" \((partial-)?inline\)$", "", name)] += int(flat)
    assert_same(found, profile)


@contextmanager
def firefox_profiler(path):
    """Gives a function that asks the viewer about that file."""
    variables = {"PROFILER_CLI_NO_SYMBOLICATE": "1", "PROFILER_CLI_SESSION_DIR": str(path.parent)}

    def cli(*args, check=True):
        program = HERE / "node_modules" / ".bin" / "profiler-cli"
        return tool(program, *args, "--session", "test", check=check, **variables)

    try:
        # On a busy machine `load` stops waiting for its daemon, which starts all the same.
        loaded = cli("load", path, check=False)
        assert not loaded.returncode or "did not become ready" in loaded.stderr, loaded.stderr
        deadline = time.monotonic() + STARTUP_SECONDS
        while cli("status", check=time.monotonic() > deadline).returncode:
            time.sleep(0.5)
        yield lambda *args: json.loads(cli(*args, "--json").stdout)
    finally:
        cli("stop", check=False)


def test_firefox_profiler(profile, tmp_path):
    out = tmp_path / "out.json.gz"
    run("convert", profile, "-o", out)
    scale = 10**6 if top(profile)["unit"] == "nanoseconds" else 1
    found = Counter()
    with firefox_profiler(out) as ask:
        for thread in ask("thread", "list")["threads"]:
            query = ["thread", "functions", "--thread", thread["threadHandle"], "--include-idle"]
            for row in ask(*query, "--limit", 10**6)["functions"]:
                found[row["name"]] += row["selfSamples"] * scale
    assert_same(found, profile)


def test_firefox_profiler_shows_a_recorded_wait(tmp_path):
    out = tmp_path / "out.json.gz"
    run("record", "-o", out, "--", "sleep", "0.3")
    with firefox_profiler(out) as ask:
        (waits,) = ask("thread", "markers", "--thread", "t-0")["byType"]
    assert waits["markerName"] == "Waiting" and waits["durationStats"]["max"] > 299


def test_speedscope(profile, tmp_path):
    out, exported = tmp_path / "out.speedscope.json", tmp_path / "exported.json"
    if "speedscope will refuse" in run("convert", profile, "-o", out).stderr:
        pytest.skip("speedscope has no negative weights")
    tool("node", HERE / "speedscope_export.mjs", shutil.which("chromium"), out, exported)
    document = json.loads(exported.read_text())
    found = Counter()
    for thread in document["profiles"]:
        stack, previous = [], 0
        for event in thread["events"]:
            if stack:
                found[stack[-1]] += event["at"] - previous
            previous = event["at"]
            if event["type"] == "O":
                stack.append(document["shared"]["frames"][event["frame"]]["name"])
            else:
                stack.pop()
    assert_same(found, profile)
