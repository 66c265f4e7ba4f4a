"""Merging many recordings of one program, in one process and in shards."""

import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from fixtures import native
from fixtures import perf_data as perf
from generator import generate, sampling
from harness import PROFQ, ROOT, SANITIZED, codes, environment, run, run_json, stacks, top, weights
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
    assert peak_kib(tmp_path, "top", *paths) < 1.5 * peak_kib(tmp_path, "top", *paths[:10])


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
