"""The layout of src/ that docs/source.md describes."""

import re
from collections import Counter

from harness import ROOT

SOURCE = ROOT / "src"
LAYERS = "base platform io model names symbols read select analysis engine output record".split()
FRONT_ENDS = ["tui", "mcp", "cli"]
SOURCES_IN_A_FOLDER_MAX = 22


def folder_of(path):
    return path.split("/")[0]


def includes():
    """Each (file, header), with paths from src/. A bare name is a header beside the file."""
    pairs = []
    for file in sorted(SOURCE.rglob("*.[ch]")):
        for name in re.findall(r'^\s*#\s*include\s*"(.+?)"', file.read_text(), re.M):
            header = file.parent / name if (file.parent / name).exists() else SOURCE / name
            pairs.append((str(file.relative_to(SOURCE)), str(header.resolve().relative_to(SOURCE))))
    assert len(pairs) > 100
    return pairs


def allowed_in(folder):
    if folder in LAYERS:
        return LAYERS[: LAYERS.index(folder) + 1]
    return LAYERS + (FRONT_ENDS if folder == "cli" else [folder])


def test_every_folder_has_its_place_in_the_order():
    assert {path.name for path in SOURCE.iterdir()} - {*LAYERS, *FRONT_ENDS} == set()


def test_a_folder_includes_only_those_before_it():
    upwards = [
        (file, header)
        for file, header in includes()
        if folder_of(header) not in allowed_in(folder_of(file))
    ]
    assert upwards == []


def test_no_folder_is_crowded():
    counts = Counter(str(path.parent.relative_to(SOURCE)) for path in SOURCE.rglob("*.c"))
    assert {name: count for name, count in counts.items() if count > SOURCES_IN_A_FOLDER_MAX} == {}


def test_readers_reach_symbols_through_one_header():
    reached = {
        header
        for file, header in includes()
        if (folder_of(file), folder_of(header)) == ("read", "symbols")
    }
    assert reached == {"symbols/for_readers.h"}


def test_writers_run_no_reader():
    pairs = [(folder_of(file), header) for file, header in includes()]
    assert [
        header for folder, header in pairs if (folder, folder_of(header)) == ("output", "read")
    ] == []
