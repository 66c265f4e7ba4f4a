"""Times profq beside a peer, or beside another build of itself."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .table import Result
from .timing import PROFQ, Command, Runs, alternate, execute

RUNS_MIN = 9  # of profq, however few the peer gets
WARM_UP_ROUNDS_MIN = 3  # a peer with fewer rounds is too slow to be run for nothing
OTHER_BUILD = "the other build"

# Set by --against. It takes the place of every row's peer.
other_build: Path | None = None


def builds() -> list[Path]:
    return [PROFQ, other_build] if other_build else [PROFQ]


@dataclass
class Peer:
    name: str
    command: Command
    rounds: int
    missing: str = ""  # how to get it, if it is not here


def program(name: str, command: Command, rounds: int, source: str) -> Peer:
    missing = "" if shutil.which(command[0]) else f"`{command[0]}` is not on PATH; {source}"
    return Peer(name, command, rounds, missing)


def script(name: str, path: Path | None, arguments: Command, rounds: int) -> Peer:
    missing = "" if path else f"`{name}` comes with the corpus; name its folder with --shared"
    return Peer(f"`{name}`", [sys.executable, path or name, *arguments], rounds, missing)


def measured(job: str, ours: Runs) -> Result:
    return Result(job, seconds=ours.seconds, peak_bytes=ours.peak_bytes)


def compared(job: str, ours: Runs, beside: str, theirs: Runs, time_ratio: float) -> Result:
    result = measured(job, ours)
    result.beside, result.time_ratio = beside, time_ratio
    result.peer_seconds, result.peer_peak_bytes = theirs.seconds, theirs.peak_bytes
    return result


def time_builds(job: str, ours: Runs, rounds: int) -> Result:
    """Times a command of profq, in turns with the other build if there is one."""
    if not other_build:
        ours.repeat(rounds)
        return measured(job, ours)
    # Both write to a file, or neither does.
    output = ours.output.with_suffix(".other") if ours.output != Runs.output else ours.output
    theirs = Runs([other_build, *ours.command[1:]], output)
    for runs in (ours, theirs):
        execute(runs.command, runs.output)  # or the first would pay for the page cache
    return compared(job, ours, OTHER_BUILD, theirs, 1 / alternate(ours, theirs, rounds))


def race(job: str, arguments: Command, peer: Peer) -> list[Result]:
    ours, theirs = Runs([PROFQ, *arguments]), Runs(peer.command)
    if other_build:
        return [time_builds(job, ours, max(peer.rounds, RUNS_MIN))]
    execute(ours.command)  # brings the input into the page cache
    if peer.missing:
        result = time_builds(job, ours, RUNS_MIN)
        result.beside, result.skipped = peer.name, peer.missing
        return [result]
    if peer.rounds >= WARM_UP_ROUNDS_MIN:
        execute(theirs.command, theirs.output)
    speedup = alternate(ours, theirs, peer.rounds, -(-RUNS_MIN // peer.rounds))
    return [compared(job, ours, peer.name, theirs, 1 / speedup)]
