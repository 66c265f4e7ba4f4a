"""A build without elfutils says what it cannot do. `./dev test no-elfutils` runs these."""

import os
import shutil

import pytest
from fixtures import perf_data as perf
from fixtures.native import C_FILES, addresses_of, build, pprof_of, tool
from harness import HAS_ELFUTILS, codes, run, stacks, top, warning, weights
from test_perf_leaves import X86_64, App, in_both_formats
from test_perf_stack_dumps import LEAF, STACK, START, link, recording_of, words, x86_64

pytestmark = pytest.mark.skipif(HAS_ELFUTILS, reason="this build has elfutils")


def top_of(binary, pattern, **how):
    return top(pprof_of(binary, addresses_of(binary, pattern)), **how)


def test_stack_dumps_are_walked_by_frame_pointers(tmp_path):
    recording = recording_of(link(tmp_path, "x86_64"))
    recording.sample(address=LEAF, registers=x86_64(LEAF, STACK + 8), stack=words(0, 0, START))
    assert stacks(recording.file()) == {"_start;leaf": 1}
    assert "1 of 1 stacks" in warning(top(recording.file()), "no-elfutils")


def test_a_skipped_caller_stays_missing(tmp_path):
    app = App(tmp_path, "x86_64", X86_64)
    for profile in in_both_formats(app, "mix", app.start_sign):
        assert stacks(profile) == {"_start;mix": 1}
        assert "cannot restore the caller" in warning(top(profile), "no-elfutils")


def test_nothing_is_lost_where_there_is_no_binary():
    recording = perf.Recording(perf.Event()).mmap("/no/such/app", 0x1000).sample(0x1010, 0x1020)
    assert "no-elfutils" not in codes(top(recording.file()))


def test_a_recording_says_so(tmp_path):
    loop = "i=0; while [ $i -lt 20000 ]; do i=$((i + 1)); done"
    file = tmp_path / "out.json"
    run("record", "-o", file, "--", "sh", "-c", loop)
    assert "frame pointers" in warning(top(file), "no-elfutils")


def test_without_llvm_symbolizer_names_remain(tmp_path):
    result = top_of(build(tmp_path), "^work$", env={"PATH": str(tmp_path)})
    assert set(weights(result)) == {"work"}
    said = warning(result, "no-debug-info")
    assert said.endswith("llvm-symbolizer: it is not installed (the package llvm has it)")


def test_dwarf_that_dwz_shared(tmp_path):
    shutil.copy(build(tmp_path), tmp_path / "sibling")
    tool("dwz -m shared.debug app sibling", cwd=tmp_path)
    result = top_of(tmp_path / "app", "^work$")
    assert set(weights(result)) == {"work"}
    said = warning(result, "no-debug-info")
    assert "dwz moved part of its DWARF" in said and "intact copy" not in said


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_split_dwarf_gives_lines_and_is_never_opened(tmp_path, compiler):
    binary = build(tmp_path, f"{compiler} -O2 -g -gsplit-dwarf {C_FILES}")
    assert list(tmp_path.glob("*.dwo"))
    for file in tmp_path.glob("*.dwo"):
        file.unlink()
        os.mkfifo(file)
    result = top_of(binary, "^work$")
    assert set(weights(result)) == {"work"}
    assert "reads no split DWARF" in warning(result, "partial-debug-info")


def test_a_discarded_function_lends_no_name(tmp_path):
    flags = "-DDEAD_CODE -ffunction-sections -Wl,--gc-sections"
    result = top_of(build(tmp_path, f"gcc -O2 -g {flags} {C_FILES}"), "^(work|other)$")
    assert "work" in weights(result) and "never_called" not in weights(result, "total")
    assert "partial-debug-info" in codes(result)
