"""Which functions of two builds diff takes for the same."""

import pytest
from fixtures import chrome, firefox
from fixtures.firefox import Frame, Thread
from fixtures.native import C_FILES, addresses_of, build, pprof_of
from fixtures.runs import changed, diff, rows, write_runs
from harness import codes, run, top, weights


def pairs(result):
    return sorted((row["before"], row["after"]) for row in result["changes"])


def recorded(counts, *libraries, **meta):
    """Maps leaf frames to their counts."""
    thread = Thread([[frame] for frame in counts], columns={"weight": list(counts.values())})
    return firefox.profile([thread], libraries, **meta)


@pytest.mark.parametrize(
    "old, new, shown",
    [
        ("app::run::h0123456789abcdef", "app::run::hfedcba9876543210", "app::run"),
        ("app[1a2b3c4d5e6f7a8b]::run", "app[99aa3c4d5e6f7a8b]::run", "app::run"),
        ("work.llvm.123", "work.constprop.0.isra.0", "work"),
        ("work", "work.cold", "work"),
        ("ns::f(int)", "ns::f(long) const", "ns::f"),
        ("unsigned int ns::f<a>(void (*)(int))", "ns::f<a>", "ns::f<a>"),
        ("puts@@GLIBC_2.2.5", "puts", "puts"),
        ("T::operator()(int)", "T::operator()", "T::operator()"),
        ("thread (12): pool", "thread (0x7F34): pool", "thread: pool"),
        ('process 12:"python a"', 'process 345:"python a"', 'process:"python a"'),
        ("f(int) [clone .part.1]", "f(int)", "f(int)"),
        ("A$$Lambda$12/0x0000000800c01234.run", "A$$Lambda/0x00007f01.run", "A$$Lambda.run"),
        ("A$$Lambda$3.1831932724.run", "A$$Lambda$4.99.run", "A$$Lambda.run"),
        ("JS:~tick /one/app.js:12:3", "JS:*tick /two/app.js:14:3", "JS:tick app.js"),
        ("py::step:/one/app.py", "py::step:/two/app.py", "py::step:app.py"),
        ("step (/one/app.py:10)", "step (/two/app.py:99)", "step"),
        ("0x7f0000001234", "0x7f9900005678", "[unnamed]"),
        ("work.isra.0", "work.isra.0", "work.isra.0"),
    ],
)
def test_what_differs_between_builds_is_not_part_of_a_name(tmp_path, old, new, shown):
    assert rows(diff(tmp_path, [{f"main;{old}": 500}], [{f"main;{new}": 510}])) == {
        shown: (500, 510)
    }


@pytest.mark.parametrize(
    "one, other",
    [
        ("f<0x10>", "f<0x20>"),
        ("main.func1", "main.func2"),
        ("Url.part", "Url"),
        ("f<int>(int)", "f<long>(long)"),
        ("T::operator()", "T::operator"),
        ("GET /api/users", "GET /admin/users"),
    ],
)
def test_different_functions_stay_apart(tmp_path, one, other):
    result = diff(tmp_path, [{f"main;{one}": 5}], [{f"main;{other}": 6}])
    assert rows(result) == {one: (5, 0), other: (0, 6)}


def test_namesakes_are_told_apart_by_as_little_of_their_paths_as_it_takes(tmp_path):
    def side(root, *counts):
        files = ["enc.py", "dec.py", "a/mod.py", "b/mod.py", "mod.py"]
        return [{f"run ({root}/{file}:1)": count for file, count in zip(files, counts)}]

    sides = side("/ci/1", 100, 200, 300, 400, 500), side("/home/x/2", 101, 202, 303, 404, 905)
    expected = [(100, 101), (200, 202), (300, 303), (400, 404), (500, 905)]
    for by in "function", "file", "line":
        assert pairs(diff(tmp_path, *sides, "--by", by)) == expected
    assert diff(tmp_path, *sides)["changes"][0]["file"] == "/home/x/2/mod.py"
    assert "run (dec.py)" in run("diff", *write_runs(tmp_path, *sides)).stdout
    assert pairs(diff(tmp_path, sides[0], [{"run": 1500}])) == [(1500, 1500)]


def test_overloads_stay_apart_unless_a_side_has_no_signatures(tmp_path):
    before = [{"f(int)": 10, "f(long)": 20, "f(char)": 30}]
    after = [{"f(int)": 11, "f(long)": 22, "f(char, bool)": 33}]
    expected = {"f(int)": (10, 11), "f(long)": (20, 22), "f": (30, 33)}
    assert rows(diff(tmp_path, before, after)) == expected
    assert rows(diff(tmp_path, before, [{"f": 66}])) == {"f": (60, 66)}


def test_libraries_match_without_versions_and_the_main_binary_by_its_role(tmp_path):
    def side(program, library, count):
        libraries = firefox.library(f"/bin/{program}"), firefox.library(f"/lib/{library}")
        return [recorded({Frame("copy", 0, 16): 300, Frame("copy", 1, 16): count}, *libraries)]

    sides = side("old", "libz.so.1.2", 500), side("new", "libz.so.1.3", 900)
    for by in "function", "library", "crate":
        assert pairs(diff(tmp_path, *sides, "--by", by)) == [(300, 300), (500, 900)]
    assert "slower  libz.so.1.3!copy" in run("diff", *write_runs(tmp_path, *sides)).stdout


def test_addresses_match_only_within_one_build(tmp_path):
    def side(build_id, first, second):
        counts = {Frame(None, 0, 0x10): first, Frame(None, 0, 0x20): second}
        return [recorded(counts, firefox.library("/no/such/app", build_id))]

    before = side("aa" * 20, 900, 100)
    assert pairs(diff(tmp_path, before, side("aa" * 20, 100, 900))) == [(100, 900), (900, 100)]
    assert rows(diff(tmp_path, before, side("bb" * 20, 100, 900))) == {"[unnamed]": (1000, 1000)}


def test_anonymous_functions_share_a_row_once_they_have_moved(tmp_path):
    def side(*places):
        frames = [chrome.call_frame("", f"file:///{file}", line, 4) for file, line in places]
        nodes = [chrome.node(2 + at, frame) for at, frame in enumerate(frames)]
        root = chrome.node(1, "(root)", [node["id"] for node in nodes])
        return [chrome.cpuprofile([root, *nodes], [2] * 10 + [3] * 200 + [4] * 30)]

    before = side(("a.js", 10), ("a.js", 20), ("b.js", 10))
    same = diff(tmp_path, before, before, "--weight", "samples")
    assert pairs(same) == [(10, 10), (30, 30), (200, 200)]
    after = side(("a.js", 20), ("a.js", 30), ("b.js", 10))
    assert pairs(diff(tmp_path, before, after, "--weight", "samples")) == [(30, 30), (210, 210)]


def test_anonymous_functions_stay_apart_when_small_ones_go_unsampled(tmp_path):
    def side(rare_line):
        lines = [*range(10, 30), rare_line]
        frames = [chrome.call_frame("", "file:///a.js", line, 4) for line in lines]
        nodes = [chrome.node(2 + at, frame) for at, frame in enumerate(frames)]
        root = chrome.node(1, "(root)", [node["id"] for node in nodes])
        return [chrome.cpuprofile([root, *nodes], [*range(2, 22)] * 30 + [22])]

    result = diff(tmp_path, side(40), side(50), "--weight", "samples")
    assert pairs(result) == [(0, 1), (1, 0)] + [(30, 30)] * 20


def test_threads_match_by_name(tmp_path):
    def side(first_id):
        names = ["pool", "pool", f"Thread {first_id + 2}"]
        threads = [Thread([["f"]] * 5, name, tid=str(first_id + i)) for i, name in enumerate(names)]
        return [firefox.profile(threads)]

    result = diff(tmp_path, side(100), side(200), "--by", "thread")
    assert rows(result) == {"pool": (10, 10), "Thread N": (5, 5)}


def test_each_side_finds_its_own_build(tmp_path):
    sides, search, expected = [], [], []
    for name, flags in ("old", "-O1"), ("new", "-O2"):
        binary = build(tmp_path / name, f"gcc {flags} -g {C_FILES}")
        profile = pprof_of(binary, addresses_of(binary, "^(work|process)"), "/no/such/app")
        sides.append([profile])
        search += ["--symbol-path", binary.parent]
        expected.append(weights(top(profile, *search[-2:])))
    result = diff(tmp_path, *sides, *search)
    assert codes(result) == ["one-run"] and changed(result)
    namesakes = [row for row in result["changes"] if row["name"] == "process"]
    assert sorted(row["file"].split("/")[-1] for row in namesakes) == ["main.c", "other.c"]
    assert {row["presence"] for row in namesakes} == {"both"}
    for side, own in zip(("before", "after"), expected):
        assert weights({"functions": result["changes"]}, side) == own


def test_inlined_frames_on_one_side_only_are_pointed_out(tmp_path):
    sides = [{"main;work;mix_[i]": 900}], [{"main;work": 900}]
    assert "inlining-differs" in codes(diff(tmp_path, *sides))
    assert rows(diff(tmp_path, *sides, "--no-inline")) == {"work": (900, 900)}
