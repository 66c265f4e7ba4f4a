"""Merging many recordings of one program, in one process and in shards."""

import gzip
import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from fixtures import firefox, native
from fixtures import perf_data as perf
from generator import generate, sampling
from harness import (
    BAD_INPUT,
    PROFQ,
    ROOT,
    SANITIZED,
    codes,
    environment,
    run,
    run_json,
    stacks,
    top,
    weights,
)
from test_perf_data import in_kernel

from bench.opens import count_opens
from tools import need

KINDS = ["samply", "perf-data"]


def recordings(folder, kind, count, **options):
    folder.mkdir()
    paths = [folder / f"run {number}" for number in range(count)]
    for number, path in enumerate(paths):
        generate(path, kind, run=number, **options)
    return paths


def test_every_open_is_counted(tmp_path):
    path = tmp_path / "file"
    path.touch()
    assert count_opens(path, lambda: [path.read_bytes() for _ in range(3)]) == 3


@pytest.mark.parametrize("kind", KINDS + ["pprof"])
@pytest.mark.parametrize("watched", ["app", "app.debug"])
def test_debug_info_is_read_once(tmp_path, kind, watched):
    binary = native.build(tmp_path)
    program = sampling(binary, tmp_path)
    native.tool("objcopy --only-keep-debug app app.debug", cwd=tmp_path)
    native.tool("objcopy --strip-all --add-gnu-debuglink=app.debug app", cwd=tmp_path)
    paths = recordings(tmp_path / "runs", kind, 12, samples=50, stacks=20, **program)
    # A binary is opened anew for each part that is read, so the count for one profile is not 1.
    for_one = count_opens(tmp_path / watched, lambda: run("top", paths[0]))
    # Two threads that open it at the same moment may be counted as one.
    assert 0 < count_opens(tmp_path / watched, lambda: run("top", *paths)) < 2 * for_one
    assert "stir" in weights(top(*paths), "total")  # inlined, so only the debug info has it


def test_kernel_symbols_are_read_once_and_fitted_to_each_boot(tmp_path):
    kallsyms = tmp_path / "kallsyms"
    kallsyms.write_text(perf.KALLSYMS)
    paths = [tmp_path / f"{number}.data" for number in range(4)]
    for path, shift in zip(paths, (0, 0x200, 0, -0x200000)):
        path.write_bytes(in_kernel(shift).file())
    arguments = [*paths, "--kallsyms", kallsyms]
    assert stacks(*arguments) == {"0x5010;do_syscall;read_file": 4, "play": 8, "[kernel]": 16}
    assert count_opens(kallsyms, lambda: run("top", *arguments)) == 1


def peak_kib(tmp_path, *arguments):
    report = tmp_path / "measured"
    command = [Path(PROFQ).with_name("profq_measure"), report, PROFQ, *arguments]
    subprocess.run(command, env=environment(), capture_output=True, check=True)
    return int(report.read_text().split()[1])


@pytest.mark.skipif(SANITIZED, reason="a sanitizer holds on to freed memory")
@pytest.mark.parametrize("kind", KINDS)
def test_memory_does_not_follow_the_number_of_files(tmp_path, kind):
    program = sampling(native.build(tmp_path), tmp_path)
    paths = recordings(tmp_path / "runs", kind, 100, samples=3000, stacks=2000, **program)
    alone = peak_kib(tmp_path, "top", "--jobs=1", *paths)
    assert alone < 1.5 * peak_kib(tmp_path, "top", "--jobs=1", *paths[:10])
    # Another job holds a few files that are yet to come, and ten files may not fill its queue.
    together = peak_kib(tmp_path, "top", "--jobs=2", *paths)
    assert together < alone + 16 * 1024
    assert peak_kib(tmp_path, "top", "--jobs=2", *paths * 5) < 2 * together


@pytest.mark.parametrize("kind", KINDS)
def test_the_documented_recipe_gives_what_one_merge_does(tmp_path, kind):
    need("parallel")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/many-files.md").read_text(), re.DOTALL)
    (recipe,) = [block for block in blocks if "parallel" in block]
    binary = native.build(tmp_path)
    program = sampling(binary, tmp_path)
    paths = recordings(tmp_path / "profiles", kind, 3, samples=40, stacks=30, **program)
    expected = Counter()
    for path in paths:
        expected.update({stack: 70 * weight for stack, weight in stacks(path).items()})
        for copy in range(69):
            os.link(path, f"{path} copy {copy}")
    search_path = f"{Path(PROFQ).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", recipe],
        cwd=tmp_path,
        env=environment(PATH=search_path, HOME=str(tmp_path)),
        check=True,
    )
    binary.unlink()
    assert len(list((tmp_path / "shards").iterdir())) == 3
    assert stacks(tmp_path / "all.pprof") == expected


def test_warnings_come_in_the_order_of_their_files(tmp_path):
    paths = [tmp_path / "two-columns", tmp_path / "damaged"]
    paths[0].write_text("main;a 1000 2000\nmain;b 3000 4000\n")
    paths[1].write_text("main;a 1000\n" * 50 + "no count here\n")
    assert codes(run_json("top", *paths)) == ["two-columns", "skipped-lines"]


def packed_runs(folder, count):
    paths = [folder / f"{number}.gz" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_bytes(gzip.compress(f"main;run{number} {number + 1}\n".encode() * 50))
    return paths


@pytest.mark.parametrize("jobs", [2, 9])
def test_files_that_other_jobs_unpack_are_read_whole_and_in_order(tmp_path, jobs):
    paths = packed_runs(tmp_path, 30)
    paths[3].write_text("main;plain 7\n")
    paths[5].write_bytes(gzip.compress(b"main;long 1\n" * 300_000))
    paths[9].write_bytes(paths[9].read_bytes()[:-6])
    words = ["top", "--top", 0, "--json", *paths[:20], "-", *paths[20:]]
    alone, shared = (run(*words, "--jobs", each, stdin=b"main;piped 3\n") for each in (1, jobs))
    assert shared.stdout == alone.stdout
    answer = json.loads(shared.stdout)
    assert answer["total"] == 50 * (sum(range(1, 31)) - 4 - 6) + 7 + 300_000 + 3
    assert "cut-short" in codes(answer)


@pytest.mark.parametrize("jobs", [1, 9])
def test_the_first_fault_is_told_whatever_the_jobs_have_met_ahead(tmp_path, jobs):
    paths = packed_runs(tmp_path, 30)
    whole = paths[4].read_bytes()
    paths[4].write_bytes(whole[:-8] + bytes(4) + whole[-4:])
    paths[6].unlink()
    errors = run("top", "--jobs", jobs, *paths, status=BAD_INPUT).stderr
    assert "4.gz" in errors and "checksum" in errors and "6.gz" not in errors


def samply_runs(folder):
    """Every layout, packed and plain, in an order that lets other jobs parse each kind ahead."""
    documents = [firefox.rich(version) for version in (30, 49, 58, 75)]
    documents.append(dict(reversed(firefox.rich(58).items())))
    documents.append(firefox.from_samply([firefox.bursts(2, delta=3000)]))
    texts = [json.dumps(each, indent=at % 2 or None).encode() for at, each in enumerate(documents)]
    paths = []
    for content in [*texts, *map(gzip.compress, texts)] * 5:
        paths.append(folder / f"{len(paths)}.json")
        paths[-1].write_bytes(content)
    return paths


@pytest.mark.parametrize(
    "words",
    ["stacks", "stacks --weight wall", "top --time 1ms..", "summary", "convert --to firefox"],
)
def test_threads_that_other_jobs_parse_give_the_same(tmp_path, words):
    paths = samply_runs(tmp_path)
    alone, shared = (run(*words.split(), *paths, "--jobs", each) for each in (1, 4))
    assert "main" in alone.stdout
    assert (shared.stdout, shared.stderr) == (alone.stdout, alone.stderr)


@pytest.mark.parametrize(
    "old, new", [('"tid": "11"', '"tid"; "11"'), ('"stack": [', '"stack": [9'), ("}]}", "}]]")]
)
def test_a_fault_in_threads_that_other_jobs_parse_is_told_alike(tmp_path, old, new):
    paths = samply_runs(tmp_path)
    paths[40].write_text(new.join(json.dumps(firefox.rich(49)).rsplit(old, 1)))
    alone, shared = (run("top", *paths, "--jobs", each, status=BAD_INPUT) for each in (1, 4))
    assert "40.json: byte" in alone.stderr and shared.stderr == alone.stderr


@pytest.mark.parametrize("limit, threads", [("--max-memory=4M", 1), ("--max-memory=260M", 20_000)])
def test_files_that_fit_in_turn_fit_with_any_jobs(tmp_path, limit, threads):
    document = firefox.rich(58)
    document["threads"] += [{"samples": {"stack": [], "length": 0}}] * threads
    (tmp_path / "in").write_text(json.dumps(document).ljust(1_000_000))
    assert top(*[tmp_path / "in"] * 20, limit, "--jobs=4")["total"] == 20 * 11


def with_descriptors(count, command):
    limited = ["sh", "-c", f'ulimit -n {count} && exec "$@"', "sh", *command]
    return subprocess.run(limited, env=environment(), capture_output=True, check=True)


def test_files_that_wait_for_their_turn_leave_enough_descriptors(tmp_path):
    (tmp_path / "in").write_bytes(
        gzip.compress(json.dumps(firefox.rich(58)).ljust(4 << 20).encode())
    )
    command = [PROFQ, "top", *[tmp_path / "in"] * 40, "--jobs=4", "--json"]
    assert json.loads(with_descriptors(6, command).stdout)["total"] == 40 * 11


@pytest.mark.skipif(SANITIZED, reason="a sanitizer needs descriptors of its own")
def test_a_binary_that_gets_no_descriptor_is_named_with_that_cause(tmp_path):
    program = sampling(native.build(tmp_path), tmp_path)
    generate(tmp_path / "in", "perf-data", samples=5000, stacks=20, **program)
    done = with_descriptors(4, [PROFQ, "top", tmp_path / "in", "--jobs=1"])
    assert b"app: Too many open files" in done.stderr


def test_a_long_line_is_refused_with_any_jobs(tmp_path):
    paths = samply_runs(tmp_path)
    paths[40].write_text(json.dumps(firefox.rich(49) | {"note": "x" * 900_000}))
    for jobs in (1, 4):
        done = run("top", *paths, "--limit=line-length=100000", "--jobs", jobs, status=BAD_INPUT)
        assert "40.json" in done.stderr


def test_large_threads_that_keep_stacks_of_their_own_count_as_merged_ones_do(tmp_path):
    path = tmp_path / "threads.json"
    generate(path, "samply", samples=60_000, stacks=30_000, threads=3)
    tables = [thread["stackTable"]["length"] for thread in json.loads(path.read_text())["threads"]]
    assert sorted(tables)[1] > 20_000
    # The tables of several files are always merged.
    once, twice = (weights(top(*paths), "total") for paths in ([path], [path, path]))
    assert twice == {name: 2 * total for name, total in once.items()}
