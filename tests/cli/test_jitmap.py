"""The jitmap drop-in."""

import gzip

import pytest
from fixtures.jit import ASM_DUMP, PERF_MAP
from harness import BAD_INPUT, USAGE, run

STACKS = b"""\
m;0x1001;0x1040 2
m;f_[k]; odd \xff(a.py:1);0x00FF;0xzz 1
m;0x1010;0x1010 3
m;0x1000;0x1041 4
m;0x1080 5
"""

MAPPED = b"""\
m;lp`shade@1000;lp`JS:*two words app.js:1:2@1040 6
m;f_[k]; odd \xff(a.py:1);0x00FF;0xzz 1
m;lp`shade@1000;lp`shade@1000 3
m;lp`shade@1080 5
"""

LISTING = """\
shade: ;1000
\tpushq\t%rbp ;s 4
\tcallq\t58 ;s 2
\tretq ;s 6

JS:*two words app.js:1:2: ;1040
\tinvalid ;s 2

shade: ;1080
\tretq ;s 5

"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lp.map").write_text(PERF_MAP)
    (tmp_path / "lp.map.asm").write_text(ASM_DUMP)
    (tmp_path / "run.1.txt").write_bytes(STACKS)
    return tmp_path


def jitmap(folder, *args, **how):
    return run("jitmap", "lp.map", *args, cwd=folder, **how)


def test_default_outputs(folder):
    done = jitmap(folder, "run.1.txt", "-a")
    assert done.stdout == done.stderr == ""
    assert (folder / "run.1_mapped.txt").read_bytes() == MAPPED
    assert (folder / "lp.map_annotated.asm").read_text() == LISTING


def test_named_outputs(folder):
    (folder / "lp.map.asm").rename(folder / "dump")
    jitmap(folder, "run.1.txt", "--asm", "dump", "--out", "named")
    assert (folder / "named").read_bytes() == MAPPED
    assert (folder / "dump_annotated").read_text() == LISTING


def test_there_is_no_listing_unless_asked(folder):
    jitmap(folder, "run.1.txt")
    assert not list(folder.glob("*_annotated*"))


def test_only_a_dump_that_was_named_must_exist(folder):
    (folder / "lp.map.asm").unlink()
    assert "no listing" in jitmap(folder, "run.1.txt", "-a").stderr
    assert "cannot open" in jitmap(folder, "run.1.txt", "-a", "gone", status=BAD_INPUT).stderr


@pytest.mark.parametrize("name", ["lp.map", "lp.map.asm", "run.1.txt"])
def test_an_input_is_never_overwritten(folder, name):
    before = (folder / name).read_bytes()
    assert "an input" in jitmap(folder, "run.1.txt", "-a", "-o", name, status=USAGE).stderr
    assert (folder / name).read_bytes() == before


def test_packed_and_untidy_input(folder):
    (folder / "x.folded.gz").write_bytes(gzip.compress(b"m;0x1000 1.5\r\njunk\r\nm;0x1001 1"))
    assert "first at line 2" in jitmap(folder, "x.folded.gz").stderr
    assert (folder / "x_mapped.folded").read_text() == "m;lp`shade@1000 2.5\n"


def test_filters_apply(folder):
    done = jitmap(folder, "-", "--focus", "kept", stdin=b"kept;0x1000 1\nother;0x1000 2\n")
    assert done.stdout == "kept;lp`shade@1000 1\n"


def test_other_formats_are_folded_first(folder):
    (folder / "perf.txt").write_text(
        "gl 7 1.000000: cycles:\n\t1010 [unknown] ([unknown])\n\t2000 f<[u8; 2]> (/opt/gl)\n"
    )
    jitmap(folder, "perf.txt", "-a")
    assert (folder / "perf_mapped.folded").read_text() == "f<[u8: 2]>;lp`shade@1000 1\n"
    assert "\tretq ;s 1\n" in (folder / "lp.map_annotated.asm").read_text()


def test_warnings_about_the_weight_and_the_filters_are_passed_on(folder):
    events = b"gl 7 1.000000: cycles:\n\t1010 f (/gl)\n\ngl 7 1.100000: faults:\n\t1010 f (/gl)\n"
    assert "only the event cycles was counted" in jitmap(folder, "-", stdin=events).stderr
    assert "--on-cpu kept them all" in jitmap(folder, "-", "--on-cpu", stdin=b"a;b 1\n").stderr
