import gzip
import json
import os
import pty
import subprocess

import pytest
from fixtures import all_samples
from fixtures.pprof import Pprof, cpu_profile
from harness import PROFQ, USAGE, as_bytes, run, stacks, top, weights

TARGETS = ["folded", "pprof", "speedscope", "firefox", "jsonl"]
SAMPLES = all_samples()
UNITS = {
    "folded": {"samples"},
    "pprof": {"samples", "nanoseconds", "bytes", "count"},
    "speedscope": {"samples", "nanoseconds", "bytes"},
    "firefox": {"samples", "nanoseconds", "bytes", "count"},
}


@pytest.fixture
def convert(tmp_path):
    """Returns the path of the output, and the warnings as text."""

    def convert(profile, target, *args):
        out = tmp_path / f"out{len(list(tmp_path.iterdir()))}"
        done = run("convert", "-", "--to", target, "-o", out, *args, stdin=as_bytes(profile))
        return out, done.stderr

    return convert


def folded(profile, *args):
    return run("convert", "-", "--to", "folded", *args, stdin=as_bytes(profile))


def named(*names):
    profile = Pprof("samples/count")
    for name in names:
        profile.sample([profile.location((profile.function(name), 0))], 1)
    return profile.bytes()


def rows(result, *keys):
    return sorted((tuple(row[key] for key in keys) for row in result["functions"]), key=str)


@pytest.mark.parametrize("target", UNITS)
@pytest.mark.parametrize("name", SAMPLES)
def test_reading_back_keeps_the_total_and_self_weights(convert, name, target):
    before = top(SAMPLES[name])
    out, warnings = convert(SAMPLES[name], target)
    after = top(out)
    unit_fits = before["unit"] in UNITS[target]
    assert after["unit"] == (before["unit"] if unit_fits else "samples")
    assert ("will be read as samples" in warnings) != unit_fits
    expected = weights(before)
    if target == "folded" and any(";" in each for each in expected):
        assert "will not read back" in warnings
        expected = {each.replace(";", ":"): weight for each, weight in expected.items()}
    rounded = "were rounded" in warnings
    assert after["total"] == pytest.approx(before["total"], abs=0.5 if rounded else 1e-9)
    for each, weight in (dict.fromkeys(weights(after), 0) | expected).items():
        assert weights(after).get(each, 0) == pytest.approx(weight, abs=1 if rounded else 1e-9)


@pytest.mark.parametrize("target", TARGETS)
def test_stacks_files_and_lines_are_kept(convert, target):
    profile = cpu_profile().bytes()
    out, _ = convert(profile, target)
    assert stacks(out) == stacks(profile)
    assert rows(top(out), "name", "file") == rows(top(profile), "name", "file")
    assert weights(top(out, "--by", "line")) == weights(top(profile, "--by", "line"))


@pytest.mark.parametrize("target", ["pprof", "speedscope", "firefox"])
def test_threads_are_kept(convert, target):
    out, _ = convert(cpu_profile().bytes(), target)
    assert weights(top(out, "--thread", "worker")) == {"work": 3 * 10**7}


@pytest.mark.parametrize("target", ["pprof", "firefox"])
def test_libraries_and_inline_marks_are_kept(convert, target):
    profile = cpu_profile().bytes()
    out, _ = convert(profile, target)
    assert rows(top(out), "name", "library") == rows(top(profile), "name", "library")
    assert "main (main.go:6);work (work.go:12)_[i] " in folded(out.read_bytes()).stdout


def test_pprof_keeps_sample_counts_and_cpu_time(convert):
    profile = cpu_profile().bytes()
    assert rows(top(convert(profile, "pprof")[0]), "count") == rows(top(profile), "count")
    out, _ = convert(profile, "pprof", "--weight", "samples")
    assert top(out)["total"] == 6 and top(out, "--weight", "cpu")["total"] == 6 * 10**7


@pytest.mark.parametrize("target", ["pprof", "firefox"])
def test_tags_are_kept_of_one_file_and_not_of_several(convert, tmp_path, target):
    profile = Pprof("samples/count")
    profile.sample("m;f", 1, labels=[("route", "/a"), ("thread", "t")])
    profile.sample("m;f", 2, labels=[("route", "/b")]).sample("m;f", 4)
    out, _ = convert(profile.bytes(), target)
    assert weights(top(out, "--by", "tag:route")) == {"/a": 1, "/b": 2, "[none]": 4}
    run("convert", out, out, "--to", target, "-o", tmp_path / "merged")
    assert weights(top(tmp_path / "merged", "--by", "tag:route")) == {"[none]": 14}


@pytest.mark.parametrize("target", TARGETS)
def test_functions_of_one_name_stay_apart(convert, target):
    profile = Pprof("samples/count")
    for weight, file, library in (1, "a.zig", ""), (2, "b.zig", ""), (4, "", "x.so"), (8, "", "y"):
        line = (profile.function("init", file), 0)
        profile.sample([profile.location(line, mapping=profile.mapping(library))], weight)
    assert rows(top(convert(profile.bytes(), target)[0]), "self") == [(1,), (2,), (4,), (8,)]


@pytest.mark.parametrize("target", TARGETS)
def test_anonymous_functions_stay_apart(convert, target):
    profile = Pprof("samples/count")
    for start in 3, 5:
        profile.sample([profile.location((profile.function("", "a.js", start), 9))], start)
    assert rows(top(convert(profile.bytes(), target)[0]), "self") == [(3,), (5,)]


@pytest.mark.parametrize("target", TARGETS)
def test_merging_merged_files_gives_the_same_totals(tmp_path, target):
    paths = [tmp_path / name for name in "abcd"]
    for number, path in enumerate(paths):
        path.write_text(f"main;shared {number + 1}\nmain;only_{path.name} 10\n")
    run("convert", *paths[:2], "--to", target, "-o", tmp_path / "left")
    run("convert", *paths[2:], "--to", target, "-o", tmp_path / "right")
    run("convert", tmp_path / "left", tmp_path / "right", "--to", target, "-o", tmp_path / "all")
    expected = {"main;shared": 10} | {f"main;only_{name}": 10 for name in "abcd"}
    assert stacks(tmp_path / "all") == expected


@pytest.mark.parametrize("target", TARGETS)
def test_filtered_names_are_not_in_the_output(convert, target):
    out, _ = convert("a;hidden;b 1\na;secret 2\n", target, "--hide", "hidden", "--ignore", "secret")
    data = gzip.decompress(out.read_bytes()) if target == "pprof" else out.read_bytes()
    assert stacks(out) == {"a;b": 1} and b"hidden" not in data and b"secret" not in data


@pytest.mark.parametrize("target", TARGETS)
def test_an_empty_selection_is_a_valid_file(convert, target):
    out, _ = convert(cpu_profile().bytes(), target, "--focus", "absent")
    assert out.read_bytes() == b"" if target == "folded" else top(out)["total"] == 0


@pytest.mark.parametrize("target", TARGETS)
def test_a_stack_of_100000_inlined_frames(convert, target):
    out, _ = convert("main" + ";f_[i]" * 100_000 + " 3\n", target)
    assert stacks(out) == {"main" + ";f" * 100_000: 3}


@pytest.mark.parametrize("target", TARGETS)
def test_long_times_keep_every_nanosecond(convert, target):
    profile = Pprof("delay/nanoseconds").sample("m;a", 2_005_143_021_214_011).sample("m;b", 7)
    assert weights(top(convert(profile.bytes(), target)[0])) == {"a": 2_005_143_021_214_011, "b": 7}


def test_folded_is_sorted_and_merged():
    done = folded("b;x 1\na;z 2\na;y_[k] 0.5\na 4\na;z 1\nc 0\n")
    assert done.stdout == "a 4\na;y_[k] 0.5\na;z 3\nb;x 1\n"


def test_merge_lines_leaves_one_frame_for_a_function():
    text = "m;f (a.py:1) 1\nm;f (a.py:2)_[i] 2\n"
    assert folded(text).stdout == text
    assert folded(text, "--merge-lines").stdout == "m;f (a.py) 3\n"


@pytest.mark.parametrize("name", ["[u8; 4]", "two\nlines", "f_[k]", "f (a.py:1)", " pad", "0X1F "])
def test_names_that_folded_cannot_hold_are_warned_about(name):
    done = folded(named(name, "plain"))
    assert "1 of the names" in done.stderr and done.stdout.count("\n") == 2
    assert top(done.stdout)["total"] == 2


def test_folded_lines_never_pass_for_comments_or_two_counts():
    done = folded(named("# x", "worker 2", "plain", "other"))
    assert set(weights(top(done.stdout))) == {"# x", "worker 2", "plain", "other"}
    assert "folded" not in done.stderr and "second count" in folded(named("worker 2")).stderr


def test_pprof_rounds_fractions_but_keeps_their_sum(convert):
    out, warnings = convert("".join(f"main;f{i} 0.4\n" for i in range(10)), "pprof")
    assert top(out)["total"] == 4 and "10 of the weights were rounded" in warnings


def test_speedscope_is_known_to_refuse_negative_weights(convert):
    out, warnings = convert("a;b 5\na;c -2\n", "speedscope")
    assert top(out)["total"] == 3 and "speedscope will refuse" in warnings


def test_the_output_name_gives_the_format_and_packing(tmp_path):
    def written(name):
        run("convert", "-", "-o", tmp_path / name, stdin=b"a;b 1\n")
        return (tmp_path / name).read_bytes()

    assert written("x.folded") == gzip.decompress(written("x.folded.gz")) == b"a;b 1\n"
    assert written("x.pprof") == written("x.pb.gz") and written("x.pprof")[:2] == b"\x1f\x8b"
    assert "profiles" in json.loads(written("x.speedscope.json"))
    assert "threads" in json.loads(gzip.decompress(written("x.json.gz")))
    assert "--to" in run("convert", "-", "-o", tmp_path / "x.out", status=USAGE).stderr


def test_pprof_is_not_written_to_a_terminal():
    controller, terminal = pty.openpty()
    command = [PROFQ, "convert", "-", "--to", "pprof"]
    done = subprocess.run(command, input=b"a;b 1\n", stdout=terminal, stderr=subprocess.PIPE)
    os.close(controller)
    os.close(terminal)
    assert done.returncode == USAGE and b"-o FILE" in done.stderr


def test_inputs_and_earlier_output_survive(tmp_path):
    profile, link, earlier = tmp_path / "in.folded", tmp_path / "link.folded", tmp_path / "o.pprof"
    profile.write_text("b 1\na;b 1\n")
    link.symlink_to(profile)
    earlier.write_text("earlier")
    for out in profile, link:
        assert "also an input" in run("convert", profile, "-o", out, status=USAGE).stderr
    run("convert", profile, tmp_path / "absent", "-o", earlier, status=3)
    assert (profile.read_text(), earlier.read_text()) == ("b 1\na;b 1\n", "earlier")
    assert len(list(tmp_path.iterdir())) == 3
