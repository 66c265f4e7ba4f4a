"""The rows for `profq record`, on a C++ program without frame pointers. They need g++."""

import json
import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from . import dwarf_recording
from .inputs import Inputs
from .table import Result, size
from .timing import PROFQ, Command, Failure, Runs, execute

ROUNDS, PAIRS = 1000, 21  # about a second for each run
TURN_ROUNDS, TURNS = 30, 50  # about a second for each side
LONG_SECONDS = 300
SAMPLES_MIN = 200


@dataclass
class Run:
    seconds: float  # by the program's own clock
    delay: float  # from its end until its launcher had ended too


def timed(launcher: Command, workload: Path) -> Run:
    done = execute([*launcher, workload, str(ROUNDS)])
    ended = time.monotonic()
    start, end = map(float, done.stderr.split()[:2])
    return Run(end - start, ended - end)


def take_turn(program: subprocess.Popen[bytes]) -> float:
    """Seconds that the program took for the turn that it has been given."""
    assert program.stderr
    start, end = float(program.stderr.readline()), float(program.stderr.readline())
    return end - start


def in_short_turns(command: Command, workload: Path) -> tuple[float, float]:
    """Seconds of work alone and sampled. Turns of 20 ms meet the same speed of the machine."""
    work: Command = [workload, str(TURN_ROUNDS), "turns"]
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with (
        subprocess.Popen(work, stdin=pipe, stderr=pipe) as alone,
        subprocess.Popen([*command, *work], stdin=pipe, stdout=nowhere, stderr=pipe) as sampled,
    ):
        sides = [alone, sampled]
        for side in sides:
            take_turn(side)  # the first is not asked for, so the two overlap
        seconds = dict.fromkeys(sides, 0.0)
        for turn in range(TURNS):
            for side in sides[:: 1 if turn % 2 else -1]:
                assert side.stdin
                os.write(side.stdin.fileno(), b".")
                seconds[side] += take_turn(side)
        for side in sides:
            side.communicate()
    return seconds[alone], seconds[sampled]


def slowdown(job: str, pairs: list[tuple[float, float]]) -> Result:
    ratios = [sampled / alone for alone, sampled in pairs]
    low, middle, high = (100 * (ratio - 1) for ratio in statistics.quantiles(ratios))
    result = Result(job, "the program alone")
    result.peer_seconds = statistics.median(alone for alone, _ in pairs)
    result.seconds = statistics.median(sampled for _, sampled in pairs)
    result.note = f"{middle:+.1f}% (quartiles {low:+.1f}, {high:+.1f})"
    return result


def recorder(scratch: Path) -> tuple[Command, Path, str]:
    """How to record, the file that it writes, and the sampler that this machine allows."""
    file = scratch / "profq.json.gz"
    command: Command = [PROFQ, "record", "-o", file]
    return command, file, json.loads(execute([*command, "--json", "true"]).stdout)["sampler"]


def require_samples(file: Path, least: float) -> None:
    total = json.loads(execute([PROFQ, "top", file, "--json"]).stdout)["total"]
    if total < least:
        raise Failure(f"profq recorded only {total} samples")


def size_beside_perf(file: Path, workload: Path, scratch: Path) -> Result:
    result = Result("The size of its file", "`perf record --call-graph dwarf`")
    if not shutil.which("perf") or not dwarf_recording.is_permitted(scratch):
        result.skipped = "`perf record` is missing or refused"
        return result
    data = scratch / "perf.data"
    timed([*dwarf_recording.RECORD, "-o", data, "-F", "1000", "--call-graph=dwarf"], workload)
    ours, theirs = file.stat().st_size, data.stat().st_size
    result.note = f"{size(ours)} beside {size(theirs)}: {theirs / ours:.0f}× smaller"
    return result


def record(inputs: Inputs, scratch: Path) -> list[Result]:
    workload = dwarf_recording.build(scratch)
    command, file, sampler = recorder(scratch)
    alone: list[Run] = []
    sampled: list[Run] = []
    for pair in range(PAIRS):
        turns: list[tuple[list[Run], Command]] = [(alone, []), (sampled, command)]
        for runs, launcher in turns[:: 1 if pair % 2 else -1]:
            runs.append(timed(launcher, workload))
    require_samples(file, SAMPLES_MIN)
    whole = [(bare.seconds, ours.seconds) for bare, ours in zip(alone, sampled)]
    delay = statistics.median(run.delay for run in sampled)
    file_size = size_beside_perf(file, workload, scratch)
    turns_taken = [in_short_turns(command, workload) for _ in range(PAIRS)]
    return [
        slowdown(f"A program under `record` ({sampler}), in short turns", turns_taken),
        slowdown("The same, as whole runs", whole),
        Result("From its exit to the end of the summary", seconds=delay),
        file_size,
    ]


def record_long(inputs: Inputs, scratch: Path) -> list[Result]:
    workload = dwarf_recording.build(scratch)
    command, file, _ = recorder(scratch)
    runs = Runs([*command, "--duration", str(LONG_SECONDS), workload, str(10**9)])
    runs.repeat(1)
    require_samples(file, 100 * LONG_SECONDS)
    note = f"a file of {size(file.stat().st_size)}"
    return [Result("`record` for five minutes", peak_bytes=runs.peak_bytes, note=note)]


ROWS = [record, record_long]
