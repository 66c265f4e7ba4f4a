"""How often `compare` finds a small slowdown beside a busy neighbour, or one that is not there.

Run as `python3 -m bench.compare_trials`. It takes half an hour, and needs cc and hyperfine.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import table
from .timing import PROFQ, ROOT

# Walks through more memory than the caches hold, in bursts of changing length.
NEIGHBOUR = """
import random, time
block = bytearray(64 << 20)
while True:
    end = time.monotonic() + random.uniform(0.1, 3)
    while time.monotonic() < end:
        block.reverse()
    time.sleep(random.uniform(0, 0.5))
"""
Z_99 = 2.576  # compare's intervals for whole runs are at this level


@dataclass(frozen=True)
class Case:
    extra: int  # percent more work in `checksum`, which is a fifth of the run
    seconds: int
    tries: int
    how: str  # "together", "in turn" or "hyperfine"
    rounds: int = 2000  # of the program's work in a run, which then takes a second

    def __str__(self) -> str:
        return f"EXTRA={self.extra}, {self.seconds} s, {self.how}"


CASES = [
    Case(10, 30, 10, "together"),
    Case(5, 60, 10, "together"),
    Case(0, 12, 20, "together", 500),
    Case(0, 12, 20, "in turn", 500),
    Case(10, 30, 3, "hyperfine"),
    Case(5, 60, 3, "hyperfine"),
]


@dataclass
class Outcome:
    hit: bool  # the slowdown was found; or, where there is none, anything at all was
    pairs: int
    low: float  # the interval of the whole run's time, in percent
    high: float
    found: str = ""


def with_profq(profq: Path, case: Case, old: str, new: str) -> Outcome:
    words = [str(profq), "compare", old, new, f"--max-time={case.seconds}s", "--json", "--top=0"]
    together = ["--together"] * (case.how == "together")
    result = json.loads(subprocess.run(words + together, stdout=subprocess.PIPE, check=True).stdout)
    rows = {row["name"]: row for row in result["changes"]} | result["run"]
    rows |= {f"{row['name']} and callees": row for row in result["callers"]}
    rows["whole"] = result["whole"]
    found = {name: row["verdict"] for name, row in rows.items() if row["verdict"] != "same"}
    figure = result["run"]["cpu" if together else "wall"]
    low, high = (100 * figure[end] / figure["before"] for end in ("low", "high"))
    hit = found.get("checksum") == "slower" if case.extra else bool(found)
    return Outcome(hit, result["pairs"], low, high, ", ".join(map(" ".join, found.items())))


def with_hyperfine(case: Case, old: str, new: str, folder: Path) -> Outcome:
    """Its interval is too narrow if anything, since it takes the normal quantile."""
    began = time.monotonic()
    subprocess.run(old.split(), stdout=subprocess.DEVNULL, check=True)
    runs = max(3, int(case.seconds / (time.monotonic() - began) / 2) - 1)
    export = folder / "hyperfine.json"
    words = ["hyperfine", "-N", "--warmup=1", f"--runs={runs}", f"--export-json={export}", old, new]
    subprocess.run(words, capture_output=True, check=True)
    before, after = json.loads(export.read_text())["results"]
    margin = Z_99 * math.sqrt((before["stddev"] ** 2 + after["stddev"] ** 2) / runs)
    delta = after["mean"] - before["mean"]
    low, high = (100 * (delta + side * margin) / before["mean"] for side in (-1, 1))
    return Outcome(low > 0, runs, low, high)


@contextmanager
def neighbours(count: int) -> Iterator[None]:
    running = [subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) for _ in range(count)]
    try:
        yield
    finally:
        for process in running:
            process.kill()
            process.wait()


def in_mixed_order(cases: list[Case]) -> list[Case]:
    """So that every case meets the same hours of the machine."""
    places = [((at + 0.5) / case.tries, case) for case in cases for at in range(case.tries)]
    return [case for _, case in sorted(places, key=lambda place: place[0])]


def print_summary(outcomes: dict[Case, list[Outcome]]) -> None:
    print("\n| Case | Found | Pairs | Half of the interval |\n|---|---|---|---|")
    for case in filter(outcomes.__contains__, CASES):
        tries = outcomes[case]
        pairs = statistics.median(each.pairs for each in tries)
        half = statistics.median((each.high - each.low) / 2 for each in tries)
        hits = sum(each.hit for each in tries)
        print(f"| {case} | {hits} of {len(tries)} | {pairs:g} | {half:.2f}% |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", metavar="DIR")
    parser.add_argument("--profq", type=Path, default=PROFQ)
    parser.add_argument("--neighbours", type=int, default=1, help="busy processes to start")
    parser.add_argument("--only", default="", help="the cases whose names hold this")
    arguments = parser.parse_args()
    source = arguments.shared / "corpus/repeated/ledger.c"
    outcomes: dict[Case, list[Outcome]] = defaultdict(list)
    print(table.hardware(), flush=True)
    with tempfile.TemporaryDirectory() as name, neighbours(arguments.neighbours):
        folder = Path(name)
        for extra in {case.extra for case in CASES}:
            build = ["cc", "-O2", "-g", f"-DEXTRA={extra}", str(source), "-o", f"{name}/{extra:02}"]
            subprocess.run(build, check=True)
        for case in in_mixed_order([case for case in CASES if arguments.only in str(case)]):
            old, new = (f"{name}/{extra:02} {case.rounds}" for extra in (0, case.extra))
            began = time.monotonic()
            outcome = (
                with_hyperfine(case, old, new, folder)
                if case.how == "hyperfine"
                else with_profq(arguments.profq, case, old, new)
            )
            outcomes[case].append(outcome)
            print(
                f"{case}: {'FOUND' if outcome.hit else 'nothing'}; {outcome.pairs} pairs in "
                f"{time.monotonic() - began:.0f} s; "
                f"{outcome.low:+.2f}% to {outcome.high:+.2f}%; load {os.getloadavg()[0]:.1f}; "
                f"{outcome.found}",
                flush=True,
            )
    print_summary(outcomes)


if __name__ == "__main__":
    main()
