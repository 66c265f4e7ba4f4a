"""Runs the chosen rows, and prints a Markdown table as they finish."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from . import (
    call_graph_rows,
    interactive_rows,
    mcp_rows,
    peer_rows,
    race,
    record_rows,
    scale_rows,
    symbol_rows,
    table,
)
from .inputs import CACHE, Corpus, Generated, Inputs
from .timing import PROFQ, ROOT, Failure, execute

ROWS = {
    row.__name__.replace("_", "-"): row
    for row in peer_rows.ROWS
    + symbol_rows.ROWS
    + call_graph_rows.ROWS
    + interactive_rows.ROWS
    + mcp_rows.ROWS
    + scale_rows.ROWS
    + record_rows.ROWS
}
DEFAULT_SHARED = ROOT.parent / "shared"


def parse_arguments() -> tuple[list[str], Inputs]:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description="Times profq beside its peers. Only a command that fails makes the run fail. "
        f"Inputs, up to 10 GB, are kept in {CACHE.name}/.",
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"by default all: {', '.join(ROWS)}")
    parser.add_argument(
        "--against",
        type=Path,
        metavar="OTHER_PROFQ",
        help="run that build in turns with build/profq, in place of each peer",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--shared", type=Path, metavar="DIR", help="holds corpus/ and reference/ (../shared)"
    )
    source.add_argument("--generated", action="store_true", help="do without the corpus")
    arguments = parser.parse_args()
    names = arguments.rows
    for unknown in sorted(set(names) - set(ROWS)):
        parser.error(f"no row '{unknown}'; there are: {', '.join(ROWS)}")
    if arguments.against:
        if not (arguments.against.is_file() and os.access(arguments.against, os.X_OK)):
            parser.error(f"{arguments.against} is not a program")
        race.other_build = arguments.against.resolve()
    corpus = Corpus((arguments.shared or DEFAULT_SHARED).resolve())
    if arguments.shared and not corpus.large.is_dir():
        parser.error(f"{corpus.large} is not a folder")
    use_corpus = corpus.large.is_dir() and not arguments.generated
    return names or list(ROWS), corpus if use_corpus else Generated()


def run_row(name: str, inputs: Inputs) -> list[table.Result]:
    CACHE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=CACHE) as scratch:
        return ROWS[name](inputs, Path(scratch))


def main() -> int:
    names, inputs = parse_arguments()
    version = execute([PROFQ, "--version"]).stdout.decode().strip()
    print(f"{version} on {inputs.description}; {table.hardware()}.")
    if race.other_build:
        print(f"The other build is {race.other_build}.")
    print(f"Median wall times and peak memory. Load at the start: {os.getloadavg()[0]:.1f}.\n")
    print(table.heading(), flush=True)
    notes, failed = [], False
    for name in names:
        try:
            results = run_row(name, inputs)
        except (Failure, OSError) as failure:
            print(f"bench: {name} FAILED: {failure}", file=sys.stderr)
            results, failed = [table.Result(name, note="**FAILED**")], True
        for result in results:
            print(table.row(result), flush=True)
        notes += sorted({f"- Skipped {name}: {each.skipped}." for each in results if each.skipped})
    if notes:
        print("", *notes, sep="\n")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
