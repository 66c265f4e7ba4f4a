"""What a row found, and the Markdown that says so."""

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

MB = 1_000_000
HEADINGS = ("Job", "Beside", "profq", "Peer", "Time", "Memory", "Peer's", "Ratio", "Note")
WIDTHS = (44, 26, 8, 8, 14, 8, 8, 6, 15)


@dataclass
class Result:
    job: str
    beside: str = ""
    seconds: float | None = None
    peer_seconds: float | None = None
    time_ratio: float | None = None  # profq's time over the peer's
    peak_bytes: int | None = None
    peer_peak_bytes: int | None = None
    note: str = ""
    skipped: str = ""  # why, and what to do about it


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def size(count: int | None) -> str:
    if count is None:
        return ""
    return f"{count / MB:.3g} MB" if count < 999.5 * MB else f"{count / MB / 1000:.3g} GB"


def line(cells: tuple[str, ...]) -> str:
    return "| " + " | ".join(cell.ljust(width) for cell, width in zip(cells, WIDTHS)) + " |"


def heading() -> str:
    return line(HEADINGS) + "\n" + line(tuple("-" * width for width in WIDTHS))


def pace(ratio: float | None) -> str:
    if ratio is None:
        return ""
    return f"{1 / ratio:.1f}× faster" if ratio < 0.5 else f"{ratio:.2f}× its time"


def row(result: Result) -> str:
    times = duration(result.seconds), duration(result.peer_seconds), pace(result.time_ratio)
    ours, theirs = result.peak_bytes, result.peer_peak_bytes
    memory = size(ours), size(theirs), f"{ours / theirs:.2f}×" if ours and theirs else ""
    note = "skipped" if result.skipped else result.note
    return line((result.job, result.beside, *times, *memory, note))


def hardware() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()}, "
        f"{size(memory)} of memory, Linux {platform.release()}"
    )
