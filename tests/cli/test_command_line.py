"""Options, usage errors, several inputs and filters that match nothing."""

import gzip

import pytest
from fixtures.firefox import Frame, Thread, library, profile, rich
from harness import (
    BAD_INPUT,
    USAGE,
    as_bytes,
    codes,
    on,
    refusal,
    run,
    run_json,
    top,
    warning,
    weights,
)

FOLDED = b"main;parse 60\nmain;render 40\n"


@pytest.fixture
def folded(tmp_path):
    path = tmp_path / "a.folded"
    path.write_bytes(FOLDED)
    return path


def test_options_stand_anywhere_and_summary_is_the_default(folded):
    expected = run("top", folded, "--top", 1).stdout
    assert run("--top", 1, "top", folded).stdout == expected
    assert run("top", "--top=1", "--", folded).stdout == expected
    assert run(folded).stdout == run("summary", folded).stdout


@pytest.mark.parametrize(
    "args, message",
    [
        (["--treads", "x"], "unknown option '--treads'; did you mean '--thread'?"),
        (["-thread", "x"], "did you mean '--thread'?"),
        (["--invert"], "belongs to 'profq tree'"),
        (["--by", "crat"], "did you mean 'crate'?"),
        (["--top"], "needs a value"),
        (["--top", "-1"], "not a whole number"),
        (["--on-cpu=yes"], "takes no value"),
        (["--focus", "a("], "bad regular expression 'a(' at character 2"),
        (["--time", "3s"], "not a range"),
        (["--time", "3s..1s"], "does not end after"),
        (["--time", "1s..2s"], "has no sample times"),
        (["--tag", "x"], "KEY=VALUE"),
        (["--pid", "x"], "not a number"),
        (["--weight", "sample"], "it has: samples; did you mean 'samples'?"),
        (["--input-format", "foldd"], "did you mean 'folded'?"),
        (["--max-memory", "lots"], "not a size"),
        (["--budget", "parse"], "not RE=PCT"),
    ],
)
def test_wrong_usage_is_explained(folded, args, message):
    assert message in refusal(folded, *args, status=USAGE)


def test_a_misspelled_command_and_missing_operands(folded):
    assert "did you mean 'tree'?" in run("tre", folded, status=USAGE).stderr
    assert "FUNCTION PROFILE" in run("calls", folded, status=USAGE).stderr
    assert "usage" in run(status=USAGE).stderr


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "empty"),
        (b"just some words\nand more of them\n", "not a profile"),
        (b'{"name": "package"}', "none of the keys"),
        (b"\x7fELF\2\1\1" + bytes(60), "ELF file"),
        (b'{"snapshot": {}, "nodes": [1, 2], "edges": []}', "heap snapshot"),
        (b'{"string_table": ["UNKNOWN"], "data": []}', "sidecar"),
    ],
)
def test_a_wrong_file_is_named_for_what_it_is(tmp_path, content, message):
    path = tmp_path / "wrong"
    path.write_bytes(content)
    said = refusal(path)
    assert message in said and f"{path}: byte 0" in said


def test_a_missing_file_and_a_folder(tmp_path):
    assert "No such file" in refusal(tmp_path / "absent.json")
    assert "folder" in refusal(tmp_path)


def test_files_add_up_unless_their_units_differ(tmp_path, folded):
    packed = tmp_path / "b"
    packed.write_bytes(gzip.compress(b"main;parse 5\n"))
    assert weights(run_json("top", folded, packed, "-", stdin=b"x 1\n"))["parse"] == 65
    sized = profile([Thread([["a"]], columns={"weightType": "bytes"})])
    done = run("top", folded, "-", stdin=as_bytes(sized), status=BAD_INPUT)
    assert "is in bytes" in done.stderr


def test_builds_of_one_program_merge_by_name(tmp_path):
    for build in ("aa", "bb"):
        document = profile([Thread([[Frame("f", 0, 1)]])], [library(f"/{build}/app", build)])
        (tmp_path / build).write_bytes(as_bytes(document))
    rows = run_json("top", tmp_path / "aa", tmp_path / "bb")["functions"]
    assert [(row["name"], row["self"]) for row in rows] == [("f", 2)]


def test_output_goes_to_a_file_but_never_over_an_input(tmp_path, folded):
    assert run("top", folded, "-o", tmp_path / "out").stdout == ""
    assert (tmp_path / "out").read_text() == run("top", folded).stdout
    assert "also an input" in run("top", folded, "-o", folded, status=USAGE).stderr
    assert folded.read_bytes() == FOLDED


@pytest.mark.parametrize(
    "args, advice",
    [
        (["--focus", "wrok"], "did you mean 'work'?"),
        (["--hide", "wrok"], "did you mean 'work'?"),
        (["--root", "zzzzzz"], "matches no function"),
        (["--thread", "slepy"], "(there are: main, sleepy); did you mean 'sleepy'?"),
        (["--pid", "77"], "there are: 10"),
        (["--only-lib", "libk"], "did you mean 'libc.so.6'?"),
        (["--only-file", "apq.c"], "did you mean 'src/app.c'?"),
        (["--binary", "apq"], "did you mean 'app'?"),
        (["--tag", "a=b"], "has no tags"),
        (["--time", "9s.."], "lasts 3.00 ms"),
        (["--focus", "mix", "--ignore", "work"], "together"),
    ],
)
def test_a_filter_that_matches_nothing_says_so(args, advice):
    assert advice in warning(top(rich(49), *args), "no-match")


def test_output_says_what_the_filters_left(folded):
    line = "Filters: --focus 'pars.*' (60.0% of the profile's 100 samples is left)"
    for command in ("top", "tree", "stacks", "summary", "info"):
        assert line in run(command, folded, "--focus", "pars.*").stdout
    assert line in run("top", folded, "--focus", "pars.*", "--format", "csv").stderr


def test_threads_are_chosen_by_name_id_process_or_binary():
    shell = Thread([[Frame("sh_main", 1, 1)]], name="sh", pid="7", tid="7")
    app = Thread([[Frame("main", 0, 1), "helper"]], name="Worker", pid="8.1", tid="81")
    document = profile([shell, app], [library("/no/app"), library("/no/sh")])
    for args in (["--thread", "work"], ["--thread", 81], ["--pid", 8], ["--binary", "build/app"]):
        assert weights(top(document, *args)) == {"helper": 1}
    assert top(document, "--thread", "sh", "--thread", "worker")["total"] == 2


def test_warnings_go_to_standard_error_unless_quiet():
    assert "only 1 sample" in run("top", "-", stdin=b"a 1\n").stderr
    assert run("top", "-", "--quiet", stdin=b"a 1\n").stderr == ""
    assert "few-samples" not in codes(top(FOLDED))


def test_sorting_breaks_ties_by_name():
    def order(*args):
        return [row["name"] for row in top(b"z;b 2\nz;a 2\ny 3\n", *args)["functions"]]

    assert order() == ["y", "a", "b", "z"]
    assert order("--sort", "total") == order("--sort", "count") == ["z", "y", "a", "b"]
    assert order("--sort", "name") == ["a", "b", "y", "z"]
    assert order("--top", 2) == ["y", "a"]


def test_budgets_count_a_sample_once_and_gate():
    nested = b"main;alloc;alloc_slow 30\nmain;work 70\n"
    assert on("top", nested, "--budget", "alloc=30")["budgets"][0]["percent"] == 30
    done = run("top", "-", "--budget", "alloc=29.5%", "--budget", "work=80", stdin=nested, status=1)
    assert "'alloc' has 30.00%" in done.stderr and "'work'" not in done.stderr
    assert "over" in done.stdout and "within" in done.stdout
    assert "did you mean 'alloc'" in warning(on("top", nested, "--budget", "aloc=1"), "no-match")
