"""The number of jobs changes no byte of the output, on inputs that are worth splitting."""

import gzip
import json
import re

import pytest
from fixtures import all_samples
from generator import FORMATS, generate, sampling
from harness import PROFQ, run

# Text is cut every 256 KiB, and stacks are handed on in batches of 256, later 4,096.
SPLIT_BYTES = 4 * 256 * 1024
SIZES = {
    "samply": {"samples": 30000, "stacks": 10000},
    "folded": {"samples": 6000, "stacks": 2500},
    "perf-script": {"samples": 9000, "stacks": 40, "functions": 40},
    "perf-data": {"samples": 14000, "stacks": 4000},
    "speedscope": {"samples": 14000, "stacks": 2000},
    "cpuprofile": {"samples": 14000, "stacks": 3000},
    "pprof": {"samples": 50000, "stacks": 14000},
}
# The pprof and Firefox writers number things in the order of reading, so any change in it shows.
COMMANDS = ["top --json --top 0", "convert --to firefox"]


def assert_same_for_any_jobs(*paths, commands=COMMANDS):
    for command in commands:
        one, eight = (run(*command.split(), *paths, "--jobs", jobs) for jobs in (1, 8))
        same = (one.stdout, one.stderr) == (eight.stdout, eight.stderr)
        assert one.stdout and same, command  # a diff of megabytes would take minutes


def packed(path):
    copy = path.with_name(path.name + ".gz")
    copy.write_bytes(gzip.compress(path.read_bytes(), 1))
    return copy


@pytest.mark.parametrize("kind", FORMATS)
def test_large_files(tmp_path, kind):
    path = tmp_path / "profile"
    generate(path, kind, **SIZES[kind])
    assert path.stat().st_size > SPLIT_BYTES
    assert_same_for_any_jobs(path)
    assert_same_for_any_jobs(packed(path), commands=COMMANDS[:1])


def test_jobs_sum_parts_of_a_large_tree(tmp_path):
    """A part starts in mid-stack, and must not count again what the callers hold."""
    depth, lines = 40, []
    for number in range(2000):
        calls = [f"f{(number * step * step + step) % 23}" for step in range(depth)]
        lines.append(f"main;walk;at{number};{';'.join(calls)};walk {number % 5}\n")
    path = tmp_path / "profile"
    path.write_text("".join(lines))
    assert_same_for_any_jobs(path, commands=["summary --json", "stacks", "tree --hide ^at"])
    for filters in ([], ["--hide", "^f1$"], ["--focus", "^main$"]):
        result = json.loads(run("top", path, "--json", "--top", 0, "--jobs", 7, *filters).stdout)
        totals = {each["name"]: each["total"] for each in result["functions"]}
        for name in ("main", "walk", "f7"):
            holding = [line for line in lines if f";{name};" in f";{line}"]
            assert totals[name] == sum(int(line.split()[1]) for line in holding)


def test_fractions_add_up_in_the_same_order(tmp_path):
    path = tmp_path / "profile"
    generate(path, "folded", samples=300, stacks=100, functions=20)
    lines = re.sub(r" (\d+)\n", lambda count: f" {int(count[1]) / 7}\n", path.read_text())
    path.write_text(lines * (2 * SPLIT_BYTES // len(lines)))
    assert_same_for_any_jobs(path)


@pytest.mark.parametrize("kind", ["samply", "perf-data"])
def test_symbols_of_a_large_program(tmp_path, kind):
    paths = [tmp_path / "first", tmp_path / "second"]
    program = sampling(PROFQ, tmp_path)
    for number, path in enumerate(paths):
        generate(path, kind, samples=6000, stacks=3000, run=number, **program)
    assert run("top", *paths, "--top", 0).stdout.count(".c:") > 100
    assert_same_for_any_jobs(*paths)


# The formats that the generator lacks are read by one thread, beside another that unpacks.
@pytest.mark.parametrize("name", all_samples())
def test_packed_files_of_every_format(tmp_path, name):
    path = tmp_path / "profile"
    path.write_bytes(all_samples()[name])
    assert_same_for_any_jobs(packed(path), commands=COMMANDS[:1])
