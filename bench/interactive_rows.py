"""The rows that time the flame graph page in a browser, and the explorer on a terminal."""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

from .inputs import Inputs
from .race import OTHER_BUILD, builds, time_builds
from .table import Result, size
from .timing import BUILD, PROFQ, ROOT, Command, Runs, execute

ROUNDS_BESIDE_OTHER_BUILD = 3

Report = dict[str, Any]


def reports(commands: list[Command]) -> list[list[Report]]:
    """Runs each build's command in turns, and gives the JSON of each build's runs."""
    count = ROUNDS_BESIDE_OTHER_BUILD if len(commands) > 1 else 1
    rounds = [[json.loads(execute(each).stdout) for each in commands] for _ in range(count)]
    return [list(runs) for runs in zip(*rounds)]


def waited(job: str, milliseconds: list[list[float]], note: str = "") -> Result:
    """Takes the runs of each build."""
    ours, *others = (statistics.median(runs) / 1000 for runs in milliseconds)
    result = Result(job, seconds=ours, note=note)
    for theirs in others:
        result.beside, result.peer_seconds, result.time_ratio = OTHER_BUILD, theirs, ours / theirs
    return result


def slowest(kinds: Report, key: str) -> tuple[float, str]:
    return max((figures[key], kind.replace("_", " ")) for kind, figures in kinds.items())


def flame(inputs: Inputs, scratch: Path) -> list[Result]:
    path, page = inputs.packed_samply(), scratch / "flame.html"
    job = f"`flame {path.name} -o {page.name}`"
    written = time_builds(job, Runs([PROFQ, "flame", path, "-o", page]), rounds=9)
    pages = [scratch / f"{number}.html" for number in range(len(builds()))]
    for build, page in zip(builds(), pages):
        execute([build, "flame", path, "-o", page])
    written.note = " beside ".join(size(page.stat().st_size) for page in pages)
    found = reports([["node", ROOT / "bench" / "page.mjs", page] for page in pages])
    drawn = [[run["draw"]["ms"] for run in runs] for runs in found]
    slowest_ms = [[slowest(run["interactions"], "ms")[0] for run in runs] for runs in found]
    kind = slowest(found[0][0]["interactions"], "ms")[1]
    return [
        written,
        waited("That page: until it is drawn", drawn),
        waited("That page: the slowest interaction", slowest_ms, kind),
    ]


def view(inputs: Inputs, scratch: Path) -> list[Result]:
    path, keys = inputs.packed_samply(), ROOT / "bench" / "keys.py"
    # The launcher's peak covers the explorer, which keys.py waits for.
    peaks = [scratch / f"{number}.peak" for number in range(len(builds()))]
    found = reports(
        [
            [BUILD / "profq_measure", peak, sys.executable, keys, build, path]
            for peak, build in zip(peaks, builds())
        ]
    )

    def result(job: str, key: str) -> Result:
        milliseconds = [[slowest(run, key)[0] for run in runs] for runs in found]
        return waited(job, milliseconds, slowest(found[0][0], key)[1])

    answer = result(f"`view {path.name}`: the slowest answer", "worst_answer_ms")
    answer.peak_bytes, *others = (1024 * int(peak.read_text().split()[1]) for peak in peaks)
    answer.peer_peak_bytes = others[0] if others else None
    # A key that changes the figures first answers by saying what is being done.
    return [answer, result("The same: the slowest finished screen", "worst_ms")]


ROWS = [flame, view]
