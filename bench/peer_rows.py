"""The rows in which profq does the job of another tool. Each may write in `scratch`."""

import json
import os
import shutil
from pathlib import Path

from . import dwarf_recording, heap_recording
from .inputs import Inputs, generated
from .race import Peer, builds, program, race, script
from .table import Result
from .timing import PROFQ, Command, Failure, execute

PERF_SOURCE = "it is in Debian's linux-perf"


def require_symbols(binary: Path, arguments: Command) -> None:
    """Without its binary profq only warns, and would be timed doing less than its peer."""
    for build in builds():
        libraries = json.loads(execute([build, "info", "--json", *arguments]).stdout)["libraries"]
        sources = [each["symbols_path"] for each in libraries if each["name"] == binary.name]
        if str(binary) not in sources:
            raise Failure(f"{build} did not take its symbols from {binary}")


def report(inputs: Inputs, scratch: Path) -> list[Result]:
    name, path = "samply_report.py", inputs.packed_samply()
    require_symbols(inputs.binary(), [path])
    peer = script(name, inputs.script(name), [inputs.samply()], rounds=2)
    return race(f"`report {path.name}`", ["report", path], peer)


def samply(inputs: Inputs, scratch: Path) -> list[Result]:
    path = inputs.packed_samply()
    require_symbols(inputs.binary(), [path])
    peer = program("`igzip -dc`", ["igzip", "-dc", path], 21, "it is in Debian's isal")
    return [
        result
        for command, *options in (["summary"], ["report"], ["top", "--no-symbols"])
        for result in race(
            "`" + " ".join([command, path.name, *options]) + "`", [command, path, *options], peer
        )
    ]


def beside_line_count(path: Path) -> list[Result]:
    peer = Peer("`wc -l`", ["wc", "-l", path], rounds=21)
    return race(f"`top {path.name}`", ["top", path], peer)


def perf_script(inputs: Inputs, scratch: Path) -> list[Result]:
    return beside_line_count(inputs.perf_script())


def folded(inputs: Inputs, scratch: Path) -> list[Result]:
    return beside_line_count(inputs.folded())


def trace(inputs: Inputs, scratch: Path) -> list[Result]:
    """500 MB of Chrome's trace events. The corpus has none of that size."""
    return beside_line_count(generated("chrome.json", "trace", samples=570_000, threads=24))


def perf_data(inputs: Inputs, scratch: Path) -> list[Result]:
    path = inputs.perf_data()
    arguments: Command = [path, "--no-inline", "--symbol-path", inputs.binary().parent]
    require_symbols(inputs.binary(), arguments)
    command: Command = ["perf", "report", "--stdio", "--no-inline", "-g", "none", "--sort", "sym"]
    command += ["-i", path, "--symfs", inputs.perf_root()]
    peer = program("`perf report`", command, 9, PERF_SOURCE)
    return race(f"`top {path.name} --no-inline`", ["top", *arguments], peer)


def pprof(inputs: Inputs, scratch: Path) -> list[Result]:
    path = inputs.pprof()
    # Go builds pprof at its first use, and conda-forge's would ask for a C compiler of its own.
    os.environ["CGO_ENABLED"] = "0"
    command: Command = ["go", "tool", "pprof", "-top", "-symbolize=none", path]
    peer = program("`go tool pprof -top`", command, 5, "Go is on conda-forge, as `go`")
    return race(f"`top {path.name}`", ["top", path], peer)


def cpuprofile(inputs: Inputs, scratch: Path) -> list[Result]:
    path = inputs.cpuprofile()
    peer = program("profiler-md", ["profiler-md", path], 5, "run `npm install -g profiler-md`")
    return race(f"`top {path.name}`", ["top", path], peer)


def heaptrack(inputs: Inputs, scratch: Path) -> list[Result]:
    job, beside = "`top` on a heaptrack log of Python", "`heaptrack_print`"
    if not shutil.which("heaptrack"):
        return [
            Result(job, beside, skipped="`heaptrack` is not on PATH; it is in Debian's heaptrack")
        ]
    path = heap_recording.recorded()
    return race(job, ["top", path], Peer(beside, ["heaptrack_print", path], rounds=5))


def match(inputs: Inputs, scratch: Path) -> list[Result]:
    name, path = "speedscope_match.py", inputs.speedscope()
    peer = script(name, inputs.script(name), [path, "."], rounds=3)
    return race(f"`match {path.name} .`", ["match", path, "."], peer)


def start(inputs: Inputs, scratch: Path) -> list[Result]:
    path = scratch / "small.folded"
    path.write_text("".join(f"main;serve;step_{n % 8};work_{n:02} {n + 10}\n" for n in range(36)))
    peer = Peer("`/bin/true`", ["/bin/true"], rounds=301)
    return race("`top` on 1 KB of folded stacks", ["top", path], peer)


def tables(inputs: Inputs, scratch: Path) -> list[Result]:
    name, path, sidecar = "samply_tables.py", inputs.packed_samply(), inputs.sidecar()
    arguments: Command = ["--profile", path, "--out-dir", scratch, "--label", "run"]
    arguments += ["--syms", sidecar] if sidecar else []
    peer = script(name, inputs.script(name), arguments, rounds=2)
    return race(f"`tables --profile {path.name}`", ["tables", *arguments], peer)


def analyze(inputs: Inputs, scratch: Path) -> list[Result]:
    name, path = "samply_analyze.py", inputs.samply()
    peer = script(name, inputs.script(name), [path], rounds=1)
    return race(f"`analyze {path.name}`", ["analyze", path], peer)


def jitmap(inputs: Inputs, scratch: Path) -> list[Result]:
    name, path = "jit_map.py", inputs.folded()
    arguments: Command = [inputs.jit_map(), path, "-o", scratch / "mapped.folded"]
    peer = script(name, inputs.script(name), arguments, rounds=3)
    return race(f"`jitmap MAP {path.name}`", ["jitmap", *arguments], peer)


def unwind(inputs: Inputs, scratch: Path) -> list[Result]:
    job, beside = "`top` on a fresh `--call-graph dwarf`", "`perf script`"
    if not shutil.which("perf"):
        return [Result(job, beside, skipped=f"`perf` is not on PATH; {PERF_SOURCE}")]
    if not dwarf_recording.is_permitted(scratch):
        reason = "`perf record` is refused here; see kernel.perf_event_paranoid"
        return [Result(job, beside, skipped=reason)]
    path = dwarf_recording.record(scratch)
    require_symbols(scratch / "workload", [path])
    counted = json.loads(execute([PROFQ, "top", path, "--weight", "samples", "--json"]).stdout)
    if counted["total"] < dwarf_recording.SAMPLES_MIN:
        raise Failure(f"perf recorded only {counted['total']} samples")
    peer = Peer(beside, ["perf", "script", "--inline", "-i", path], rounds=2)
    return race(job, ["top", path], peer)


ROWS = [report, samply, perf_script, folded, perf_data, pprof, cpuprofile, match, start]
ROWS += [tables, analyze, jitmap, unwind, heaptrack, trace]
