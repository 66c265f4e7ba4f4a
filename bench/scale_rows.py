"""The rows that hold profq against itself, on generated inputs of growing size."""

import gzip
import json
import shutil
from pathlib import Path

from . import race
from .inputs import Inputs, cached, digest, generate, generated, generated_folder, sampling
from .opens import count_opens
from .table import MB, Result, size
from .timing import PROFQ, Failure, Runs, alternate, execute

FEW, MANY = 10, 1000
SAMPLES_PER_FILE, STACKS_OF_FILES = 3000, 50_000


def long_recording(samples: int, functions: int = 4000) -> Path:
    """A longer recording keeps finding new stacks.

    Thinning out a real one of 2.5 million samples shows that its distinct stacks grow as the
    samples to the power of 0.8. This carries that on, with more stack nodes than the real one has.
    """
    stacks = round(400_000 * (samples / 2_500_000) ** 0.8)
    return generated(
        f"{samples}.json", "samply", samples=samples, stacks=stacks, functions=functions
    )


def counting(paths: list[Path], output: Path) -> Runs:
    return Runs([PROFQ, "top", "--json", "--weight", "samples", *paths], output)


def require_total(runs: Runs, samples: int) -> None:
    total = json.loads(runs.output.read_bytes())["total"]
    if total != samples:
        raise Failure(f"profq counted {total} of {samples} samples")


def huge(inputs: Inputs, scratch: Path) -> list[Result]:
    samples, least_bytes = 160_000_000, 5000 * MB
    path = long_recording(samples, functions=40_000)
    if path.stat().st_size < least_bytes:
        raise Failure(f"{path} is smaller than {size(least_bytes)}")
    # It holds more than `top` does: CPU time by stack, and a call tree.
    runs = Runs([PROFQ, "summary", "--json", path], scratch / "summary.json")
    job = f"`summary` of {size(path.stat().st_size)} from samply"
    result = race.time_builds(job, runs, rounds=5 if race.other_build else 1)
    require_total(runs, samples)
    if race.other_build:
        return [result]
    course = Runs([PROFQ, "timeline", "--json", path], scratch / "timeline.json")
    over_time = race.time_builds("`timeline` of the same", course, 1)
    require_total(course, samples)
    return [result, over_time]


def growth(job: str, large: Runs, beside: str, small: Runs, rounds: int) -> Result:
    """The large run beside the small one, or beside the other build's large run."""
    if race.other_build:
        return race.time_builds(job, large, rounds)
    for runs in (small, large):
        execute(runs.command)
    return race.compared(job, large, beside, small, alternate(small, large, rounds, quick_runs=3))


def tenfold(inputs: Inputs, scratch: Path) -> list[Result]:
    samples = 2_500_000
    short = counting([long_recording(samples)], scratch / "short.json")
    long = counting([long_recording(10 * samples)], scratch / "long.json")
    result = growth("`top` on 25 million samples", long, "2.5 million", short, rounds=5)
    require_total(long, 10 * samples)
    if short.times:
        require_total(short, samples)
    return [result]


def timeline(inputs: Inputs, scratch: Path) -> list[Result]:
    if race.other_build:  # which may be older than the command
        return []
    path = inputs.packed_samply()
    ranked = Runs([PROFQ, "top", "--json", path], scratch / "top.json")
    course = Runs([PROFQ, "timeline", "--json", path], scratch / "timeline.json")
    result = growth(f"`timeline {path.name}`", course, "`top`", ranked, rounds=9)
    shown = json.loads(course.output.read_bytes())
    if round(sum(each["weight"] for each in shown["slices"])) != shown["total"]:
        raise Failure("the timeline's slices do not add up to its total")
    return [result]


def recordings(binary: Path, kind: str) -> list[Path]:
    """Runs of one program, each with its own samples, process id and load address."""
    options = sampling(binary) | {"samples": SAMPLES_PER_FILE, "stacks": STACKS_OF_FILES}

    def fill(folder: Path) -> None:
        folder.mkdir()
        for run in range(MANY):
            generate(folder / f"{run:04}", kind, run=run, **options)

    return sorted(cached(generated_folder() / digest(options) / kind, fill).iterdir())


def merge(binary: Path, kind: str, scratch: Path) -> Result:
    paths = recordings(binary, kind)
    few = counting(paths[:FEW], scratch / "few.json")
    many = counting(paths, scratch / "many.json")
    # A binary is opened anew for each part that is read, so one profile sets the measure.
    for_one = count_opens(binary, lambda: execute([PROFQ, "top", paths[0]]))
    # Rounded, since two threads that open it at the same moment may be counted as one.
    loads = round(count_opens(binary, lambda: execute(many.command)) / for_one)
    result = growth(f"`top` on {MANY:,} {kind} files", many, f"{FEW} files", few, rounds=3)
    require_total(many, MANY * SAMPLES_PER_FILE)
    result.note = f"binary opened {loads}× as often as for one file"
    return result


def many_files(inputs: Inputs, scratch: Path) -> list[Result]:
    # A copy that nothing else opens.
    original = inputs.binary()
    binary = generated_folder() / "merged" / original.name
    cached(binary, lambda path: shutil.copyfile(original, path))
    return [merge(binary, kind, scratch) for kind in ("samply", "perf-data")]


def small_files(inputs: Inputs, scratch: Path) -> list[Result]:
    """Packed, as samply leaves them."""
    paths = [scratch / f"{run:03}.json.gz" for run in range(300)]
    for path, plain in zip(paths, recordings(inputs.binary(), "samply")):
        path.write_bytes(gzip.compress(plain.read_bytes()))
    one, two = (Runs([PROFQ, "top", "--jobs", jobs, *paths]) for jobs in "12")
    job = f"`top --jobs 2` on {len(paths)} small samply files"
    return [growth(job, two, "`--jobs 1`", one, rounds=9)]


def unlike_runs(inputs: Inputs, scratch: Path) -> list[Result]:
    """No two runs share a function, so a table of every run and row would be nearly empty."""
    functions = 200
    paths = [scratch / f"{run:04}.folded" for run in range(MANY)]
    for run, path in enumerate(paths):
        lines = (f"main;run{run}_function{at} {1 + at % 50}\n" for at in range(functions))
        path.write_text("".join(lines))
    sides: list[str | Path] = ["--before", *paths[::2], "--after", *paths[1::2]]
    comparing = Runs([PROFQ, "diff", "--json", *sides], scratch / "diff.json")
    adding = counting(paths, scratch / "top.json")
    job = f"`diff` of {MANY:,} runs, each with {functions} functions of its own"
    return [growth(job, comparing, "`top`", adding, rounds=3)]


ROWS = [timeline, tenfold, many_files, small_files, unlike_runs, huge]
