"""The example recording must read the same on every machine."""

import gzip
import json

import pytest
from harness import ROOT, on, run, top

EXAMPLES = ROOT / "examples"
PROFILE = EXAMPLES / "logdigest.json.gz"


def test_inlined_functions_and_their_lines_are_named_without_a_warning():
    result = top(PROFILE)
    assert result["warnings"] == [] and on("summary", PROFILE)["warnings"] == []
    hottest = result["functions"][0]
    assert hottest["name"] == "same_path" and hottest["file"].endswith("logdigest.c")


def test_the_source_is_the_one_that_was_recorded():
    lines = on("annotate same_path", PROFILE)["lines"]
    assert "*a" in max(lines, key=lambda line: line["self"])["text"]


@pytest.mark.elfutils  # llvm-symbolizer may give another of an address's names in glibc
def test_another_c_library_changes_nothing(tmp_path):
    profile = json.loads(gzip.decompress(PROFILE.read_bytes()))
    sidecar = json.loads((EXAMPLES / "logdigest.json.syms.json").read_text())
    libc = next(library for library in profile["libs"] if library["name"] == "libc.so.6")
    libc |= {"codeId": "11" * 20, "breakpadId": "11" * 16 + "0"}
    sidecar["data"][0] |= {"code_id": "11" * 20, "debug_id": "11111111-1111-1111-1111-" + "11" * 6}
    (tmp_path / PROFILE.name).write_text(json.dumps(profile))
    (tmp_path / "logdigest.json.syms.json").write_text(json.dumps(sidecar))
    elsewhere = run(PROFILE.name, cwd=tmp_path)
    assert (elsewhere.stdout, elsewhere.stderr) == (run(PROFILE.name, cwd=EXAMPLES).stdout, "")
