"""A fresh `perf record --call-graph dwarf`. Needs perf, g++ and the right to record."""

from pathlib import Path

from .timing import Command, Failure, execute

SAMPLES_MIN = 20_000
RECORD: Command = ["perf", "record", "-q", "-N", "-e", "cpu-clock"]


def is_permitted(folder: Path) -> bool:
    try:
        execute([*RECORD, "-o", folder / "trial.data", "true"])
    except Failure:
        return False
    return True


def build(folder: Path) -> Path:
    source, workload = Path(__file__).with_name("dwarf_workload.cpp"), folder / "workload"
    execute(["g++", "-O2", "-g", "-fomit-frame-pointer", "-pthread", source, "-o", workload])
    return workload


def record(folder: Path) -> Path:
    workload, recording = build(folder), folder / "perf.data"
    execute([*RECORD, "-o", recording, "-F", "4000", "-m", "16M", "--call-graph=dwarf", workload])
    return recording
