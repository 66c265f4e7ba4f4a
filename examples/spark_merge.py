"""Adds up any number of profiles on a Spark cluster, and writes one pprof file.

    spark-submit spark_merge.py -o all.pprof @profiles.txt -- --weight cpu

The executors run profq, so they need it, the profiles and their binaries. Each symbolizes a group
of profiles into one shard, and the shards are merged as a tree. Options after `--` go to the first
step. docs/sql.md has the details.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Iterable, NamedTuple, Sequence

from pyspark import SparkConf, SparkContext

# The exit codes with which profq blames a file. Any other failure is left to Spark to retry.
USAGE, BAD_INPUT = 2, 3
WARNINGS_KEPT = 50


class Refusal(Exception):
    """profq's message about input that it does not accept."""


class Shard(NamedTuple):
    """The sum of some profiles. It is small, and needs no binary."""

    pprof: bytes  # empty if no file was good
    file_count: int
    first_path: str  # stands for the shard in messages
    bad_files: list[str]  # a message for each, never shortened
    warnings: list[str]  # at most WARNINGS_KEPT
    warning_count: int


def convert(profq: str, options: Sequence[str], paths: Sequence[str]) -> tuple[bytes, list[str]]:
    """The sum of the files as pprof, and the warnings. No shell sees the paths."""
    command = [profq, "convert", "--to", "pprof", "--jobs", "1", *options, "--", *paths]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
    said = done.stderr.decode(errors="replace").strip()
    if done.returncode in (USAGE, BAD_INPUT):
        raise Refusal(said)
    if done.returncode:
        raise RuntimeError(f"profq ended with {done.returncode} on {paths[0]} or after: {said}")
    return done.stdout, said.splitlines()


def symbolize(profq: str, options: Sequence[str], paths: Sequence[str]) -> Shard:
    """One run reads each binary once. Only if that fails are the files tried one by one."""
    try:
        pprof, warnings = convert(profq, options, paths)
    except Refusal as refusal:
        if len(paths) > 1:
            return merge(profq, [symbolize(profq, options, [path]) for path in paths])
        said = str(refusal)
        return Shard(b"", 0, paths[0], [said if paths[0] in said else f"{paths[0]}: {said}"], [], 0)
    return Shard(pprof, len(paths), paths[0], [], warnings[:WARNINGS_KEPT], len(warnings))


def add_up(profq: str, shards: Sequence[Shard]) -> tuple[bytes, list[str]]:
    """Shards in different units fail the job, since neither is more wrong than the other."""
    with tempfile.TemporaryDirectory() as folder:
        names = {os.path.join(folder, f"{at}.pprof"): shard for at, shard in enumerate(shards)}

        def with_first_paths(message: str) -> str:
            for name, shard in names.items():
                message = message.replace(name, f"the shard of {shard.first_path}")
            return message

        for name, shard in names.items():
            Path(name).write_bytes(shard.pprof)
        try:
            pprof, warnings = convert(profq, [], list(names))
        except Refusal as refusal:
            raise RuntimeError(with_first_paths(str(refusal))) from None
        return pprof, [with_first_paths(warning) for warning in warnings]


def merge(profq: str, shards: Sequence[Shard]) -> Shard:
    good = [shard for shard in shards if shard.file_count]
    pprof, added = add_up(profq, good) if good else (b"", [])
    warnings = added + [warning for shard in shards for warning in shard.warnings]
    return Shard(
        pprof,
        sum(shard.file_count for shard in shards),
        (good or shards)[0].first_path,
        [message for shard in shards for message in shard.bad_files],
        warnings[:WARNINGS_KEPT],
        len(added) + sum(shard.warning_count for shard in shards),
    )


def merge_in_order(profq: str, numbered: Iterable[tuple[int, Shard]]) -> Shard:
    """A shuffle has no order, and the same input should give the same file."""
    return merge(profq, [shard for _, shard in sorted(numbered, key=lambda each: each[0])])


def run_job(spark: SparkContext, settings: argparse.Namespace, options: Sequence[str]) -> Shard:
    paths = [os.path.abspath(path) for path in settings.profiles if path]
    size, fan_in = settings.shard_size, settings.fan_in
    groups = [paths[at : at + size] for at in range(0, len(paths), size)]
    count = len(groups)
    level = spark.parallelize(list(enumerate(groups)), count)
    level = level.mapValues(partial(symbolize, settings.profq, options))
    while count > 1:
        count = (count + fan_in - 1) // fan_in
        level = level.keyBy(lambda numbered: numbered[0] // fan_in).groupByKey(count)
        level = level.mapValues(partial(merge_in_order, settings.profq))
    root: Shard = level.values().collect()[0]
    return root


def parse_arguments(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        fromfile_prefix_chars="@",
    )
    add = parser.add_argument
    add("profiles", nargs="+", help="paths on the executors; @FILE lists one on each line")
    add("-o", "--output", type=Path, required=True, help="the pprof file, on the driver")
    add("--profq", default="profq", help="the program on the executors")
    add("--shard-size", type=int, default=100, help="profiles in one run of profq")
    add("--fan-in", type=int, default=16, help="shards in one merge")
    add("--skip-bad", action="store_true", help="name bad files, and write the sum of the others")
    end = words.index("--") if "--" in words else len(words)
    settings = parser.parse_args(words[:end])
    if settings.shard_size < 1 or settings.fan_in < 2:
        parser.error("--shard-size must be at least 1, and --fan-in at least 2")
    if not any(settings.profiles):
        parser.error("no profile is named")
    if os.path.realpath(settings.output) in map(os.path.realpath, settings.profiles):
        parser.error(f"{settings.output} is also an input")
    return settings, words[end + 1 :]


def main() -> int:
    settings, options = parse_arguments(sys.argv[1:])
    with SparkContext(conf=SparkConf().setAppName("profq merge")) as spark:
        root = run_job(spark, settings, options)
    report = partial(print, file=sys.stderr)
    for warning in root.warnings:
        report(warning)
    if root.warning_count > len(root.warnings):
        report(f"and {root.warning_count - len(root.warnings)} more warnings")
    for message in root.bad_files:
        report(f"bad file: {message}")
    if root.bad_files and not (settings.skip_bad and root.file_count):
        report(f"nothing was written; bad files: {len(root.bad_files)}")
        return BAD_INPUT
    settings.output.write_bytes(root.pprof)
    report(f"{settings.output}: the sum of {root.file_count} files; bad: {len(root.bad_files)}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
