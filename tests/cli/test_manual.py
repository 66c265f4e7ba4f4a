"""--help, the man page and the completions, each in the program that shows it."""

import os
import pty
import re
import shlex
import subprocess
from functools import cache
from pathlib import Path

import pytest
from harness import BAD_INPUT, PROFQ, ROOT, SANITIZED, USAGE, environment, run
from tools import need

MANUAL = Path(PROFQ).parent / "manual"
needs_manual = pytest.mark.skipif(SANITIZED, reason="sanitized builds write no manual")

# In both shells, Meta-* then puts every completion on the line.
SETUP = {
    "bash": f"source {shlex.quote(str(MANUAL / 'profq'))}",
    "zsh": f"""
        fpath=({shlex.quote(str(MANUAL))} $fpath); autoload -U compinit; compinit -u -D
        zle -C every complete-word _generic; bindkey -e; bindkey '\\e*' every
        zstyle ':completion:every:*' completer _all_matches _complete
        zstyle ':completion:every:*' insert true""",
}


@cache
def commands():
    return re.findall(r"^  ([a-z]+) +[A-Z]", run("--help").stdout.split("\nFormats")[0], re.M)


def options_in_help(command):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(command, "--help").stdout, re.M))


def examples_in_help(*command):
    return re.findall(
        r"^  (\S.*)", run(*command, "--help").stdout.split("Examples:")[1].split("\n\n")[0], re.M
    )


def type_into(shell, lines, folder):
    """The arguments that profq would get from each line, with every completion put in."""
    setup, seen = folder.parent / "setup", folder.parent / "seen"
    setup.write_text(SETUP[shell] + '\nprofq() { echo "$*" >>../seen; }\n')
    keyboard, terminal = pty.openpty()
    child = subprocess.Popen(
        [shell, "--norc" if shell == "bash" else "--no-rcs", "-i"],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        cwd=folder,
        env=environment(TERM="xterm", HOME=str(folder.parent), INPUTRC="/dev/null"),
        start_new_session=True,
    )
    os.close(terminal)
    keys = "".join(f"{line}\x1b*\n" for line in lines)
    os.write(keyboard, f"source ../setup\n{keys}exit\n".encode())
    with open(keyboard, "rb", buffering=0) as screen, pytest.raises(OSError):
        while screen.read(4096):  # ends with an error when the shell has gone
            pass
    child.wait()
    return [line.split() for line in seen.read_text().splitlines()]


def complete(shell, lines, folder):
    """For each line, the words that the shell offers for its last, unfinished one."""
    if shell != "bash":
        need(shell)
    if shell == "fish":
        script = (
            'source $argv[1]; for line in $argv[2..]; echo (complete -C "$line" | cut -f 1); end'
        )
        command = ["fish", "--no-config", "-c", script, MANUAL / "profq.fish", *lines]
        shown = subprocess.check_output(
            command, cwd=folder, text=True, env=environment(HOME=str(folder.parent))
        )
        offers = [line.split() for line in shown.splitlines()]
    else:
        typed = type_into(shell, lines, folder)
        offers = [words[line.count(" ") - 1 :] for line, words in zip(lines, typed)]
    return [{word.split("=")[-1].rstrip("/") or word[:-1] for word in words} for words in offers]


@pytest.fixture
def folder(tmp_path):
    """Holds a profile, and a folder that starts with the same letter."""
    (tmp_path / "here" / "target").mkdir(parents=True)
    (tmp_path / "here" / "trace.json").touch()
    return tmp_path / "here"


@needs_manual
@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_a_shell_completes_commands_options_and_values(shell, folder):
    expected = {
        "profq tr": {"tree", "trace.json"},
        "profq --vers": {"--version"},
        "profq trace.json --coll": {"--collapse-recursion"},
        "profq top --by li": {"line", "library"},
        "profq top --by=fu": {"function"},
        "profq diff --by p": {"process", "package"},
        "profq top --by ta": {"tag:"},
        "profq top --input-format ppr": {"pprof"},
        "profq top --symbol-path t": {"target"},
        "profq top -o tr": {"trace.json"},
        "profq top --mine tr": {"trace.json"},
        "profq match trace.json x -s se": {"self"},
    }
    expected |= {f"profq {name} --": options_in_help(name) | {"--help"} for name in commands()}
    assert dict(zip(expected, complete(shell, list(expected), folder))) == expected


@needs_manual
def test_the_man_page_has_every_command_option_and_example():
    need("man-db")
    command = ["man", "--warnings=w", "--local-file", MANUAL / "profq.1"]
    env = environment(MANWIDTH="200", LC_ALL="C.UTF-8")
    shown = subprocess.run(command, capture_output=True, text=True, env=env, check=True)
    assert shown.stderr == "" and run("--version").stdout.strip() in shown.stdout
    words = set(re.findall(r"--[\w-]+", shown.stdout))
    for name in commands():
        assert re.search(rf"\n   profq {name}\s", shown.stdout) and options_in_help(name) <= words
        assert all(example in shown.stdout for example in examples_in_help(name))


def test_the_version_is_the_project_s():
    version = re.search(r"profq VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert run("--version").stdout == f"profq {version}\n"


def test_every_example_in_help_is_right_usage(folder):
    """Its files are missing, which is found only after the command line has been accepted."""
    assert {"summary", "top", "jitmap"} <= set(commands())
    for command in [[], *([name] for name in commands())]:
        examples = examples_in_help(*command)
        assert examples, command
        for example in examples:
            words = shlex.split(example[example.index("profq ") :].split(" | ")[0].split(" > ")[0])
            if "--attach" in words:  # that id may be any process's
                continue
            statuses = {"view": USAGE, "record": 5, "compare": 5, "mcp": 0, "guide": 0}
            status = statuses.get(words[1], BAD_INPUT)
            done = run(*words[1:], status=status, cwd=folder)
            assert ("needs a terminal" in done.stderr) == (status == USAGE), (example, done.stderr)


def test_help_fits_100_columns():
    for command in [[], *([name] for name in commands())]:
        shown = run(*command, "--help").stdout
        assert max(map(len, shown.splitlines())) <= 100 and "...." not in shown, command
