"""What the manual promises of every command: inputs stay whole, and labels and advice are true."""

import shutil
import subprocess
from pathlib import Path

import pytest
from fixtures.firefox import Frame, Thread, profile
from harness import PROFQ, ROOT, USAGE, as_bytes, environment, run, run_json, top


@pytest.fixture
def example(tmp_path):
    for name in ("logdigest.json.gz", "logdigest.json.syms.json", "logdigest.c"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "words, victim",
    [
        (["top"], "logdigest.json.syms.json"),
        (["convert", "--to", "folded"], "logdigest.json.syms.json"),
        (["flame"], "link.svg"),
        (["annotate", "find_page", "--source-path", "."], "logdigest.c"),
    ],
)
def test_no_file_that_was_read_is_replaced(example, words, victim):
    (example / "link.svg").symlink_to("logdigest.json.syms.json")
    before = {path.name: path.read_bytes() for path in example.iterdir()}
    done = run(*words, "logdigest.json.gz", "-o", victim, cwd=example, status=USAGE)
    assert f"{victim}: is also an input" in done.stderr
    assert {path.name: path.read_bytes() for path in example.iterdir()} == before


def test_a_line_is_labelled_with_the_function_that_holds_most_of_it():
    rare, common = (Frame(name, file="a.h", line=7) for name in ("a_rare", "common"))
    data = as_bytes(profile([Thread([["main", rare]] * 2 + [["main", common]] * 98)]))
    rows = run("top", "-", "--by", "line", stdin=data).stdout.splitlines()
    assert next(row for row in rows if "a.h:7" in row).endswith("common and 1 more")


def suggested(*args, cwd):
    return [each["command"] for each in run_json("summary", *args, cwd=cwd)["next"]]


def shell(command, cwd):
    path = f"{Path(PROFQ).parent}:{environment()['PATH']}"
    done = subprocess.run(
        command, shell=True, cwd=cwd, env=environment(PATH=path), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_suggested_commands_run_whatever_the_name_and_keep_the_limits(tmp_path):
    (tmp_path / "a.folded").write_text("main;-[Oven heat:] 300\n")
    commands = suggested("a.folded", "--limit", "name-length=9M", cwd=tmp_path)
    assert any("Oven" in command for command in commands)
    for command in commands:
        assert "--limit name-length=9M" in command and "Oven" in shell(command, tmp_path)


@pytest.mark.parametrize("pattern", ["my runs/run-{}.folded", "{0}/cpu/{0}.folded"])
def test_many_files_are_suggested_as_a_pattern(tmp_path, pattern):
    names = [pattern.format(number) for number in range(300)]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("main;work 2\n")
    assert len(run(*names, cwd=tmp_path).stdout.splitlines()) <= 50
    for command in suggested(*names, cwd=tmp_path):
        assert len(command) < 80 and "600" in shell(command, tmp_path)
    # The pattern would now take in a file that was not asked for.
    lines = run(*names[:-1], cwd=tmp_path).stdout.splitlines()
    assert len(lines) <= 50 and "PROFILE..." in lines[-1] and "*" not in lines[-1]


@pytest.mark.parametrize("pipe", ["-", "/dev/stdin"])
def test_a_pipe_that_is_gone_is_not_suggested(pipe):
    text = run(pipe, stdin=b"main;work 300\n").stdout
    assert "once the profile is saved as a file" in text
    commands = [line.split() for line in text.splitlines() if line.startswith("  profq ")]
    assert commands and all("PROFILE" in words and pipe not in words for words in commands)


@pytest.mark.parametrize("target", ["folded", "pprof", "speedscope", "firefox"])
def test_convert_says_when_it_merges_functions(tmp_path, target):
    (tmp_path / "jit.map").write_text("1000 10 shade\n2000 10 shade\n3000 10 blend\n")
    (tmp_path / "a.folded").write_text("0x1004 5\n0x2004 7\n0x3004 1\n")
    reading = [tmp_path / "a.folded", "--jit-map", tmp_path / "jit.map"]
    saving = ["--to", target, "-o", tmp_path / "out"]
    assert len(top(*reading)["functions"]) == 3
    warned = "2 functions, such as 'shade'" in run("convert", *reading, *saving).stderr
    assert warned == (len(top(tmp_path / "out")["functions"]) == 2)
    assert "such as" not in run("convert", *reading, *saving, "--focus", "blend").stderr
