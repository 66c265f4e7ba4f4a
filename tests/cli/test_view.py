"""`view` in tmux: keys go in, and screens are compared with their spaces squeezed."""

import json
import os
import random
import select
import signal

import pytest

from fixtures import firefox
from fixtures.firefox import Thread
from fixtures.pprof import Pprof
from harness import BAD_INPUT, NO_RESOURCE, SANITIZED, USAGE, as_bytes, run
from terminal import PATIENCE_SECONDS, PROMPT, Terminal

STACKS = """\
main (app.py:9);parse (app.py:2);read (app.py:13) 300
main (app.py:9);parse (app.py:3) 100
main (app.py:10);draw (app.py:6) 450
main (app.py:10);draw (app.py:6);read (app.py:13) 150
"""

SOURCE = """\
def parse():
    text = read()
    return text.split()

def draw():
    paint(read())

def main():
    parse()
    draw()

def read():
    return input()
"""

BODY = slice(2, -3)  # between the two rows above, and the details, command and hints below
TABS = "1 Top 2 Tree 3 Inverted 4 Calls 5 Flame 6 Source 7 Warnings 8 Time ? keys"

TOP = """
    Self Self% Total Total% Function 1 of 4, by self
    › 450 45.0% 600 60.0% draw app.py:6
    450 45.0% 450 45.0% read app.py:13
    100 10.0% 400 40.0% parse app.py:3
    1,000 100.0% main app.py
"""


@pytest.fixture
def terminal(tmp_path):
    (tmp_path / "app.folded").write_text(STACKS)
    (tmp_path / "app.py").write_text(SOURCE)
    with Terminal(tmp_path) as opened:
        yield opened


@pytest.fixture
def view(terminal):
    terminal.view("app.folded")
    return terminal


def view_of(terminal, content, *args, **how):
    (terminal.folder / "profile").write_bytes(as_bytes(content))
    terminal.view("profile", *args, **how)
    return terminal


def result_of_command(view):
    """Quits, and runs the command that is printed."""
    return json.loads(view.shell(f"{view.quit()} --json"))


def self_weights(result):
    return {row["name"]: row["self"] for row in result["functions"] if row["self"]}


def test_first_screen(view):
    view.expect(
        f"""{TABS}
        1,000 samples · app.folded
        {TOP}
        draw app.py:6
        $ profq top app.folded
        Enter calls s sort b group / search f focus x hide u undo q quit a source
        """
    )
    assert view.quit() == "profq top app.folded"


@pytest.mark.parametrize(
    "down, up, last, first",
    [("j", "k", "G", "g"), ("Down", "Up", "End", "Home"), ("C-n", "C-p", "NPage", "PPage")],
)
def test_arrow_and_vi_keys(view, down, up, last, first):
    for key, row in [(down, 2), (last, 4), (up, 3), (first, 1)]:
        view.keys(key)
        view.wait(f"{row} of 4, by self")
    view.expect(TOP, BODY)


def test_sorting_and_grouping(view):
    view.keys("s", "b")
    view.expect(
        """
        Self Self% Total Total% Line 1 of 6, by total
        › 600 60.0% app.py:10 main
        450 45.0% 600 60.0% app.py:6 draw
        450 45.0% 450 45.0% app.py:13 read
        400 40.0% app.py:9 main
        300 30.0% app.py:2 parse
        100 10.0% 100 10.0% app.py:3 parse
        """,
        BODY,
    )
    assert view.quit() == "profq top app.folded --by line --sort total"


def test_tree(view):
    view.keys("2")
    view.expect(
        """
        Total Total% Self Self% Function, then its callees
        › 1,000 100.0% ▾ main
        600 60.0% 450 45.0% │ ▾ draw
        150 15.0% 150 15.0% │ ↳· read
        400 40.0% 100 10.0% │ ▾ parse
        300 30.0% 300 30.0% │ ↳· read
        """,
        BODY,
    )
    view.keys("j", "h")
    view.wait("› 600 60.0% 450 45.0% │ ▸ draw", without="15.0%")
    view.keys("Right", "Right")
    view.wait("› 150 15.0%")
    assert view.quit() == "profq tree app.folded"


def test_inverted_tree(view):
    view.keys("3", "j", "l")
    view.expect(
        """
        Total Total% Function, then its callers
        450 45.0% ▸ draw
        › 450 45.0% ▾ read
        300 30.0% │ ▸ parse
        150 15.0% │ ▸ draw
        100 10.0% ▸ parse
        """,
        BODY,
    )
    assert "parse" in view.shell(command := view.quit())
    assert command == "profq tree app.folded --invert"


def test_walking_among_callers_and_callees(view):
    view.keys("Enter")
    view.expect(
        """
        Weight Weight% Of total Function 1 caller, 1 callee
        caller 600 60.0% 100.0% ↓ main
        ›total 600 60.0% 100.0% draw
        self 450 45.0% 75.0% draw
        callee 150 15.0% 25.0% ↳ read
        """,
        BODY,
    )
    view.keys("G", "l")
    view.wait("caller 150 15.0% 33.3% ↓ draw\ncaller 300 30.0% 66.7% ↓ parse", "calls read")
    view.keys("h")
    view.wait("›callee 150")
    result = result_of_command(view)
    assert (result["function"]["total"], result["callees"][0]["weight"]) == (600, 150)


def boxes(view, row):
    """The (column, name) of each box in a row of the flame graph."""
    line = view.screen().splitlines()[3 + row]
    return [(at, line[at + 1 :].split()[0]) for at, mark in enumerate(line) if mark in "▏›"]


def test_flame_graph_is_to_scale_and_zooms(view):
    view.keys("5", "j", "j", "l")
    view.wait("Total 400 (40.0%) Self 100 (10.0%) depth 2", "q quit e hot path")
    assert boxes(view, 2) == [(0, "draw"), (54, "parse")]
    assert boxes(view, 3) == [(0, "read"), (54, "read")]
    view.keys("Enter")
    zoomed = "▏all 100.0%\n▏main 100.0%\n›parse 40.0%\n▏read 30.0%"
    view.expect(zoomed, slice(3, -3))
    view.keys("Escape")
    view.wait("▏draw 60.0% ›parse 40.0%", without="zoomed")
    view.shell(view.quit())
    assert "parse" in (view.folder / "flame.svg").read_text()


def test_a_narrow_box_keeps_the_end_of_its_name(terminal):
    names = ["libc.so.6!0x1f00", "a::<b::c>::run::{f}", "java.util.Set.add"]
    view = view_of(
        terminal, "".join(f"{name} {110 - at}\n" for at, name in enumerate(names)) + "z 600\n"
    )
    view.keys("5")
    view.wait("▏0x1f00 ▏run::{f} ▏Set.add")


def test_source(view):
    view.keys("j", "j", "a")
    view.wait(
        "Self% Total% Line parse\napp.py\n1 │ def parse():\n"
        "› 30.0% 2 │ text = read()\n10.0% 10.0% 3 │ return text.split()\n"
    )
    lines = result_of_command(view)["lines"]
    assert {row["line"]: row["total"] for row in lines if row["total"]} == {2: 300, 3: 100}


def test_missing_source_is_explained(view):
    (view.folder / "app.py").unlink()
    view.keys("a")
    view.wait("app.py was not found", "› 45.0% 60.0% 6 │")


def test_warnings(terminal):
    view_of(terminal, "main 3\n").keys("7")
    terminal.wait("7 Warnings (1)", "few-samples\nonly 3 samples", "$ profq summary profile")


def test_help_lists_keys_and_closes(view):
    view.keys("?")
    view.wait("Screens Filter", "1 top f focus on the function", "↑ k up")
    view.keys("G")
    view.wait("q quit, and print the command")
    view.keys("q")
    view.expect(TOP, BODY)


def test_search(view):
    view.keys("/", "p", "a")
    view.wait("Search: pa", "› 100 10.0%")
    view.keys("x")
    view.wait("No match for 'pax'")
    view.keys("Escape")
    view.wait("1 of 4", "Enter calls")
    view.keys("2", "0", "/")
    view.type("rea")
    view.wait("› 150 15.0%", "→ expand")
    view.keys("n")
    view.wait("› 300 30.0%")
    view.keys("N")
    view.wait("› 150 15.0%")


def test_filters_stack_up_and_are_undone(view):
    view.keys("j", "f")
    view.wait("450 samples · filtered to 45.0% of 1,000", "--focus '^read$'")
    view.keys("x")
    view.wait("300 66.7% 300 66.7% parse", "--focus '^read$' --hide '^read$'")
    view.keys("u")
    view.wait("› 450 100.0% 450 100.0% read", without="--hide")
    view.keys("u", "g")
    view.expect(TOP, BODY)
    view.keys("u")
    view.wait("Nothing to undo")


@pytest.mark.parametrize(
    "keys, shown, weights",
    [
        ("j x", "600 60.0% 600 60.0% draw", {"draw": 600, "parse": 400}),
        ("i", "300 75.0% 300 75.0% read", {"read": 300, "parse": 100}),
        ("r", "450 75.0% 600 100.0% draw", {"draw": 450, "read": 150}),
        ("F ^pa Enter", "100 25.0% 400 100.0% parse", {"read": 300, "parse": 100}),
        ("X . Enter", "1,000 100.0% 1,000 100.0% [other]", {"[other]": 1000}),
    ],
)
def test_the_command_gives_the_figures_of_the_screen(view, keys, shown, weights):
    view.keys(*keys.split())
    view.wait(shown)
    assert self_weights(result_of_command(view)) == weights


def test_a_bad_pattern_changes_nothing(view):
    view.keys("F", "(", "Enter")
    view.wait("missing closing parenthesis")
    view.keys("X", "zzz", "Enter")
    view.wait("No function matches 'zzz'")
    view.expect(TOP, BODY)


def test_every_screen_bears_having_no_samples(view):
    view.keys("G", "i")
    for key in "23456":
        view.keys(key, "j", "l", "Enter", "e", "n", "f")
        view.wait("No samples are left")
    view.keys("u", "1", "g")
    view.expect(TOP, BODY)


def test_choosing_threads(terminal):
    counts = {"paint": 500, "sort": 300, "load": 200}
    threads = [Thread([[name]] * count, name, tid=str(count)) for name, count in counts.items()]
    view = view_of(terminal, firefox.profile(threads))
    view.keys("t")
    view.wait("› 1,000 100.0% ✓ All threads", "500 50.0% paint (500)")
    view.keys("j", "Space", "G", "Space")
    view.wait("Showing 2 of 3 threads", "✓ paint", "✓ load")
    view.keys("Escape")
    view.wait("500 71.4% 500 71.4% paint")
    assert self_weights(result_of_command(view)) == {"paint": 500, "load": 200}


def two_weights():
    profile = Pprof("objects/count", "space/bytes")
    return profile.sample("main;small", 900, 1024).sample("main;large", 100, 3072).bytes()


def test_switching_weight(terminal):
    view = view_of(terminal, two_weights())
    view.keys("w")
    view.wait("objects (count)\n› ✓ space (bytes)")
    view.keys("k", "Enter")
    view.wait("900 90.0% 900 90.0% small", "--weight objects")
    view.keys("u")
    view.wait("3.00 KiB 75.0%", without="--weight")
    view.keys("w", "k", "Enter", "x", "u", "u")  # the second undo selects anew
    view.wait("Undone", "3.00 KiB 75.0%", without="--weight")
    view.keys("w", "k", "Enter")
    assert self_weights(result_of_command(view)) == {"small": 900, "large": 100}


def test_sorting_another_weight_by_count(terminal):
    profile = Pprof("samples/count", "cpu/nanoseconds")
    profile.sample("main;rare", 1, 9000).sample("main;often", 2, 1000)
    view = view_of(terminal, profile.bytes(), "--weight", "cpu")
    view.keys("s", "s")
    view.wait("by count", " 3 main", " 2 often", " 1 rare")


def test_switching_weight_does_not_read_the_file_again(terminal):
    view = view_of(terminal, two_weights())
    (view.folder / "profile").unlink()
    view.keys("w", "k", "Enter")
    view.wait("900 90.0% 900 90.0% small")
    assert view.quit() == "profq top profile --weight objects"


def test_switching_weight_in_a_profile_from_a_pipe(terminal):
    (terminal.folder / "profile").write_bytes(two_weights())
    terminal.view("-", before="cat profile |")
    terminal.keys("w", "k", "Enter")
    terminal.wait("900 90.0% 900 90.0% small", "--weight objects")
    terminal.keys("u")
    terminal.wait("3.00 KiB 75.0%", without="--weight")
    terminal.keys("x")
    assert terminal.quit() == "profq top PROFILE --hide '^large$'"


def test_resizing(view):
    view.resize(40, 8)
    view.expect(
        """
        1 Top 2 3 4 5 6 7 8 ? keys
        Self% Total% Function
        › 45.0% 60.0% draw app.py:6
        45.0% 45.0% read app.py:13
        10.0% 40.0% parse app.py:3
        100.0% main app.py
        $ profq top app.folded
        Enter calls s sort b group / search
        """
    )
    view.resize(1, 1)
    view.keys(*"234567?qtqwq1")
    view.resize(120, 30)
    view.wait("› 450 45.0% ━━━━╸ 600 60.0% draw")


def test_wide_characters_keep_their_columns(terminal):
    view = view_of(terminal, f"計算 (a.py:1) 600\n{'長' * 60} (a.py:2) 400\n")
    view.wait("計算 a.py:1", "長…長", "q quit")
    wide, clipped = view.screen().splitlines()[3:5]
    assert len(wide) + 2 == 89 and len(clipped) + clipped.count("長") in (89, 90)
    view.keys("/")
    view.type("長")
    view.wait("2 of 2")


def test_a_locale_without_unicode(terminal):
    view = view_of(terminal, "main;größe 100\n", before="LC_ALL=C")
    view.keys("f", "2")
    assert view.wait("gr\\u00f6\\u00dfe", "then its callees").isascii()
    view.keys("1")
    assert self_weights(result_of_command(view)) == {"größe": 100}


HOSTILE = [
    b"\x1b]2;owned\x07\x1b[2J",
    b"'$(touch owned)`%s%n\"",
    b"--top",
    b"bad\xff\xfe.*",
    b"a\tb",
]


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_is_only_text(terminal, name):
    title = terminal.ask("#{pane_title}")
    view = view_of(terminal, b"main;" + name + b" 700\nmain 300\n")
    view.keys(*"2356741f")
    view.wait(TABS, "700 samples · filtered to 70.0%")
    view.keys("4")
    view.wait("1 caller, 0 callees")
    command = view.quit().replace("profq calls", "profq calls --json")
    assert json.loads(view.shell(command))["function"]["total"] == 700
    assert view.ask("#{pane_title}") == title and not (view.folder / "owned").exists()


def test_a_very_deep_stack(terminal):
    view = view_of(terminal, ";".join(f"f{i % 1000}" for i in range(99_999)) + ";leaf 100\n")
    view.keys("2", "G")
    view.wait("› 100 100.0% 100 100.0% ↳· leaf")
    view.keys("3", "e")
    view.wait("› 100 100.0% ↳· f0")
    view.keys("5", "e", "Enter")
    view.wait("depth 100000", "›leaf")
    view.keys("x", "u")
    view.wait("Undone", "depth 100000")
    view.quit()


@pytest.mark.parametrize("seed", range(3))
def test_any_keys_leave_it_sound(terminal, seed):
    chance = random.Random(seed)
    profile = Pprof("objects/count", "space/bytes")
    for _ in range(60):
        stack = ";".join(chance.choices("abcdefgh", k=chance.randint(1, 12)))
        profile.sample(stack, chance.randint(1, 99), chance.randint(-20, 99))
    view = view_of(terminal, profile.bytes())
    keys = [*"1234567jjkhlgGfxirFXmtwuuu/nNsbe0?ac", "Enter", "Enter", "Space", "Tab", "BSpace"]
    for _ in range(8):
        view.resize(chance.randint(1, 130), chance.randint(1, 40))
        view.keys(*chance.choices(keys, k=150))
    view.resize(90, 24)
    view.keys("Enter", "7")
    view.wait("$ profq summary")
    assert view.quit().startswith("profq summary profile")


ENDINGS = ["SIGHUP", "SIGTERM", "SIGQUIT", "SIGUSR1", "SIGABRT"] + (
    [] if SANITIZED else ["SIGSEGV"]
)


@pytest.mark.parametrize("ending", ["q", "C-c", *ENDINGS])
def test_the_terminal_is_restored(terminal, ending):
    before = terminal.modes()
    terminal.view("app.folded")
    assert terminal.modes() != before
    if ending in ENDINGS:
        os.kill(terminal.pid(), signal.Signals[ending])
    else:
        terminal.keys(ending)
    expected = {"q": 0, "C-c": 128 + signal.SIGINT}
    assert terminal.status() == (
        128 + signal.Signals[ending] if ending in ENDINGS else expected[ending]
    )
    assert terminal.modes() == before and "? keys" not in terminal.screen()


def test_the_terminal_is_restored_when_memory_runs_out(terminal):
    before = terminal.modes()
    view = view_of(terminal, "f;" * 200_000 + "f 1\n", "--max-memory", "24M", "--jobs", "1")
    view.keys("2")  # the tree of so deep a stack is far larger than the profile
    view.wait("needs more than the memory limit")
    assert view.status() == NO_RESOURCE and view.modes() == before


def test_suspending(terminal):
    before = terminal.modes()
    terminal.view("app.folded")
    terminal.keys("C-z")
    terminal.wait("Stopped", PROMPT)
    assert terminal.modes() == before
    terminal.type("fg")
    terminal.expect(TOP, BODY)
    terminal.keys("j")
    terminal.wait("2 of 4")


def test_it_ends_when_the_terminal_closes(tmp_path):
    (tmp_path / "app.folded").write_text(STACKS)
    with Terminal(tmp_path) as terminal:
        terminal.view("app.folded", before="trap '' HUP;")
        ended = os.pidfd_open(terminal.pid())
    assert select.select([ended], [], [], PATIENCE_SECONDS)[0]
    os.close(ended)


def test_without_a_terminal():
    done = run("view", "-", stdin=STACKS.encode(), status=USAGE)
    assert done.stdout == "" and "needs a terminal" in done.stderr
    assert "'profq top'" in done.stderr


@pytest.mark.parametrize(
    "command, message, status",
    [
        ("TERM=dumb profq view app.folded", "TERM names none", USAGE),
        ("profq view missing", "missing: cannot open", BAD_INPUT),
    ],
)
def test_refusals_leave_the_screen_alone(terminal, command, message, status):
    terminal.type(command)
    terminal.wait(message)
    assert terminal.status() == status
