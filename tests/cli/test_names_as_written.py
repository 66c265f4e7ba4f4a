"""Names as people write them, rows that never print alike, and typing back what was printed."""

import random
import re

import pytest
from fixtures.firefox import Frame, Thread, library, profile
from harness import USAGE, as_bytes, codes, on, run, run_json, stacks, top, warning, weights

STRING = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char> >"
STRINGS = f"std::vector<{STRING}, std::allocator<{STRING} > >"


def of_frames(*frames, libs=()):
    """The first frame is the heaviest."""
    samples = [[frame] for at, frame in enumerate(frames) for _ in range(len(frames) - at)]
    return as_bytes(profile([Thread(samples)], libs))


def column(text, title):
    lines = text.splitlines()
    at = next(at for at, line in enumerate(lines) if re.search(rf"  {title}\b", line))
    cells = [line[lines[at].index(f"  {title}") + 2 :] for line in lines[at + 1 :]]
    return [cell.split("  ")[0] for cell in cells]


def printed(document, *args, title="Function", width=200):
    shown = run("top", "-", "--top", 0, *args, stdin=document, env={"COLUMNS": str(width)}).stdout
    assert max(map(len, shown.splitlines())) <= width
    return column(shown, title)


WRITTEN = {
    f"{STRING}::compare({STRING} const&) const": "std::string::compare",
    f"{STRING}::~basic_string()": "std::string::~string",
    "std::__1::basic_string<wchar_t, std::__1::char_traits<wchar_t>, "
    "std::__1::allocator<wchar_t>>::size[abi:ne180100]() const": "std::wstring::size",
    "std::basic_ostream<char, std::char_traits<char> >::flush()": "std::ostream::flush",
    "std::basic_string<Glyph, Traits>::clear()": "std::basic_string::clear",
    "std::ostream& std::operator<< <std::char_traits<char> >(std::ostream&, char const*)": (
        "std::operator<<"
    ),
    "app::title[abi:cxx11](int)": "app::title",
    "a.Shop$$Lambda$92+0x00007fbbd0009a20.296347592.apply": "a.Shop$$Lambda$92.apply",
    "a/Cart$$Lambda/0x000072a5c4003418.run": "a/Cart$$Lambda.run",
    "a.Till$$Lambda$7/1175962212.get": "a.Till$$Lambda$7.get",
    "java.lang.invoke.LambdaForm$MH.0x0000000800c01000.exec": "java.lang.invoke.LambdaForm$MH.exec",
    "JS:*hash /srv/app/text.js:3:18": "JS:*hash text.js:3:18",
}


def test_text_has_names_as_written_and_json_as_recorded():
    document = of_frames(*WRITTEN)
    assert printed(document) == list(WRITTEN.values())
    assert (
        printed(document, "--full-names", width=300)
        == list(weights(top(document)))
        == list(WRITTEN)
    )


def test_overloads_keep_their_arguments_without_the_default_ones():
    pairs = {
        f"join({STRINGS} const&)": "join(std::vector<std::string> const&)",
        "join(std::map<int, long, std::less<int>, std::allocator<std::pair<int const, long> > >)": (
            "join(std::map<int, long>)"
        ),
        "join(std::set<int, std::less<int>, Pool>)": "join(std::set<int, std::less<int>, Pool>)",
        "join(std::function<void (int, std::less<int> const&)>)": (
            "join(std::function<void (int, std::less<int> const&)>)"
        ),
        "bool less<int>(int)": "less<int>(int)",
        "bool less<int>(int, int)": "less<int>(int, int)",
        "join(Heap<int, std::less<int> >)": "join(Heap<int, std::less<int>>)",
    }
    assert printed(of_frames(*pairs)) == list(pairs.values())


def test_lambdas_that_differ_only_in_their_address_keep_it():
    names = [f"Shop$$Lambda/0x00007f000000{number}000.run" for number in (1, 2)]
    assert printed(of_frames(*names)) == names


def long_names(rng, count):
    """They differ only in the middle, in several places."""

    def middle():
        return ", ".join(rng.choice(["shapes::Circle", "shapes::Carré"]) for _ in range(6))

    start, end = "core::iter::adapters::filter::fold::<", ">" + "::{closure#0}" * 4
    return sorted({start + middle() + end for _ in range(count)})


@pytest.mark.parametrize("width, count", [(40, 6), (60, 2), (80, 12), (120, 6)])
def test_clipped_names_differ_and_can_be_typed_back(width, count):
    names = long_names(random.Random(width), count)
    document = of_frames(*names)
    shown = printed(document, width=width)
    assert len(set(shown)) == len(names) and all("…" in name for name in shown)
    for name, typed in zip(names, shown):
        assert list(weights(top(document, "--focus", typed))) == [name]
        assert on(["calls", typed], document)["function"]["name"] == name


def test_a_clipped_name_shows_where_it_differs():
    names = [f"{'outer::' * 9}area<{kind}>{'::inner' * 9}" for kind in ("Circle", "Square")]
    first, second = printed(of_frames(*names), width=70)
    assert "…Circle>" in first and "…Square>" in second


def test_the_rows_of_a_comparison_differ(tmp_path):
    names = long_names(random.Random(1), 2)
    for side, counts in (("before", (9000, 1000)), ("after", (1000, 9000))):
        (tmp_path / side).write_text("".join(f"{n} {c}\n" for n, c in zip(names, counts)))
    shown = run("diff", "before", "after", cwd=tmp_path).stdout
    rows = re.findall(r"(?:slower|faster) +(core::.*)", shown)
    assert len(set(rows)) == 2
    focused = [run_json("diff", "before", "after", "--focus", row, cwd=tmp_path) for row in rows]
    assert {row["name"] for each in focused for row in each["changes"]} == set(names)
    assert [len(each["changes"]) for each in focused] == [1, 1]


def test_a_file_that_every_package_has_gets_its_package():
    files = {
        "/rustc/abc/library/core/src/ptr/mod.rs": "core/ptr/mod.rs",
        "/home/u/.cargo/registry/src/x/utf8-ranges-1.0.5/src/lib.rs": "utf8-ranges/lib.rs",
        "/usr/lib/python3.11/json/__init__.py": "json/__init__.py",
        "/app/src/parse.rs": "parse.rs",
    }
    document = of_frames(*(Frame(f"f{at}", file=file, line=7) for at, file in enumerate(files)))
    places = [f"{brief}:7" for brief in files.values()]
    assert printed(document, title="Source") == places
    assert printed(document, "--by", "line", title="Line") == places
    assert weights(top(document, "--only-file", "core/ptr/mod.rs")) == {"f0": 4, "[other]": 6}


def test_lines_of_files_with_one_name_differ():
    files = ["/p/a/util.c", "/p/b/util.c", "/p/v1/x/io.c", "/p/v2/x/io.c", "/p/main.c"]
    document = of_frames(*(Frame("f", file=file, line=7) for file in files))
    assert printed(document, "--by", "line", title="Line") == [f"{f[3:]}:7" for f in files]


AWKWARD = [
    "std::map<int, int>::operator[](int&&)",
    f"{STRING}::compare(char const*) const",
    "main::{lambda(int)#1}::operator()(int) const",
    "net/http.(*conn).serve",
    "App\\Models\\User::find",
    "<alloc::vec::Vec<T,A> as core::ops::Drop>::drop",
    "Shop$$Lambda$92+0x00007fbbd0009a20.296347592.apply",
    Frame("process", file="a/encoder.py"),
    Frame("process", file="a/decoder.py"),
    Frame("", file="lib/index.js", start_line=3),
    Frame("operator new(unsigned long)", 1, 1),
    Frame("start", 0, 1),
]


@pytest.mark.parametrize("option", ["--focus", "--root", "--ignore", "--hide", "--budget"])
def test_a_name_as_shown_is_a_pattern(option):
    document = of_frames(*AWKWARD, libs=[library("/no/app"), library("/no/libstdc++.so.6")])
    total = top(document)["total"]
    for weight, name in zip(range(len(AWKWARD), 0, -1), printed(document), strict=True):
        result = top(document, option, f"{name}=100" if option == "--budget" else name)
        found = {
            "--ignore": lambda: total - result["total"],
            "--hide": lambda: weights(result)["[other]"],
            "--budget": lambda: result["budgets"][0]["total"],
        }.get(option, lambda: result["total"])()
        assert found == weight and "no-match" not in codes(result), name


def test_a_pattern_that_no_full_name_holds_is_sought_in_the_short_ones():
    document = of_frames(f"{STRING}::size() const", f"{STRING}::clear()", "other")
    assert top(document, "--focus", "^std::string::")["total"] == 5


def test_a_bad_pattern_that_is_no_name_is_refused():
    refused = run("top", "-", "--focus", "x.(*y).z", stdin=b"main 1\n", status=USAGE)
    assert "bad regular expression" in refused.stderr


@pytest.mark.parametrize(
    "function, closure",
    [
        ("app::score", "app::score::{{closure}}"),
        ("app::score(int)", "app::score(int)::{lambda()#1}::operator()() const"),
        ("main.score", "main.score.func1"),
        ("com.acme.Rank.score", "com.acme.Rank.lambda$score$0"),
        ("JS:*score /app/a.js:1:1", "JS:*scoreAll /app/a.js:9:1"),
    ],
)
def test_the_last_part_of_a_name_does_not_mean_its_closures(function, closure):
    document = of_frames(closure, "app::high_score", function)
    assert on("annotate score", document)["function"]["name"] == function


def test_a_last_part_that_two_names_share_is_ambiguous():
    folded = b"a::score 2\nb::score 1\na::score::{{closure}} 1\n"
    assert "matches 2 functions" in run("calls", "score", "-", stdin=folded, status=USAGE).stderr


SHOP = b"""com.acme.Shop.main;org.tiny.Json.write;com.acme.Item.name 5
com.acme.Shop.main;com.acmecorp.Sdk.send;com.google.mine.Cache.get 3
com/acme/Till.run;java.util.HashMap.get 2
org.tiny.Pool.run 1
"""


def test_mine_with_a_prefix_says_what_is_yours():
    own = {"com.acme.Item.name": 5, "com.acme.Shop.main": 3, "com/acme/Till.run": 2, "[other]": 1}
    result = top(SHOP, "--mine=com.acme")
    assert weights(result) == own and result["filters"] == "--mine=com.acme"
    assert "com.google.mine.Cache.get" in weights(top(SHOP, "--mine=org", "--mine=com.google.mine"))
    assert "--mine=com.acne matches no" in warning(top(SHOP, "--mine=com.acne"), "no-match")
    run("top", "-", "--mine=", stdin=SHOP, status=USAGE)


def test_plain_mine_leaves_the_next_word_alone():
    for words in (["--mine", "top", "-"], ["top", "--mine", "-"]):
        assert "org.tiny.Pool.run" in weights(run_json(*words, stdin=SHOP))


def test_what_is_yours_reaches_the_search_for_sources(tmp_path):
    """Only for your own code is the end of a path enough."""
    (tmp_path / "pack.c").write_text("ours\n")
    document = of_frames(Frame("pack", file="/app/vendor/ours/pack.c", line=1))
    assert on("annotate pack", document, cwd=tmp_path)["lines"][0]["text"] is None
    claimed = on("annotate pack", document, "--mine=vendor/ours", cwd=tmp_path)
    assert claimed["lines"][0]["text"] == "ours"


@pytest.mark.parametrize(
    "prefix, own",
    [
        ("acme::db", ["<acme::db::Row as core::fmt::Debug>::fmt", "int acme::db::get<int>(int)"]),
        ("app", ["handle"]),
        ("vendor/ours", ["pack"]),
        ("left-pad", ["pad"]),
    ],
)
def test_a_prefix_is_a_namespace_a_folder_or_a_package(prefix, own):
    document = of_frames(
        "<acme::db::Row as core::fmt::Debug>::fmt",
        "int acme::db::get<int>(int)",
        "core::ptr::drop_in_place<acme::db::Row>",
        Frame("handle", file="/app/server.js"),
        Frame("pad", file="/app/node_modules/left-pad/index.js"),
        Frame("pack", file="/app/vendor/ours/pack.c"),
    )
    assert set(weights(top(document, f"--mine={prefix}"))) == {*own, "[other]"}


def test_calls_under_mine_has_your_callers_of_a_library_function():
    folded = b"""app::run;app::load;std::vector::grow;malloc;_int_malloc 5
app::run;std::string::append;malloc 2
app::run;app::try_malloc 1
"""
    result = on("calls malloc", folded, "--mine")
    callers = {row["name"]: row["weight"] for row in result["callers"]}
    assert callers == {"app::load": 5, "app::run": 2}
    assert (result["function"]["self"], result["callees"], result["filters"]) == (7, [], "--mine")
    assert on("calls grow", folded, "--mine")["callers"][0]["name"] == "app::load"
    assert on("calls mall", folded, "--mine")["function"]["name"] == "app::try_malloc"


def test_tiers_are_merged_when_asked(tmp_path):
    names = ["JS:~fib /a.js:2:1", "JS:*fib /a.js:2:1", "JS:*fib /b.js:2:1", "Shop.run", "Shop.run"]
    lines = [f"{0x1000 * at:x} 10 {name}\n" for at, name in enumerate(names, 1)]
    (tmp_path / "map").write_text("".join(lines))
    folded = b"0x1001;0x2001 1\n0x2001 2\n0x3001 4\n0x4001;0x5001 8\nFunction::call 16\n"
    assert len(top(folded, "--jit-map", tmp_path / "map")["functions"]) == 6
    rows = top(folded, "--jit-map", tmp_path / "map", "--merge-tiers")["functions"]
    assert [(row["name"], row["self"], row["total"]) for row in rows] == [
        ("Function::call", 16, 16),
        ("Shop.run", 8, 8),
        ("JS:fib /b.js:2:1", 4, 4),
        ("JS:fib /a.js:2:1", 3, 3),
    ]


@pytest.mark.parametrize(
    "stack, folded",
    [
        ("main;expr;term;expr;term;number", "main;expr;term;number"),
        ("main;std::join;std::call;std::join;std::steal;std::join;work", "main;std::join;work"),
        ("main;walk;std::for_each;visit;walk;leaf", "main;walk;leaf"),
        ("std::call;main;std::call;work", None),
    ],
)
def test_indirect_recursion_is_folded_but_not_a_trampoline(stack, folded):
    document = f"{stack} 1\n".encode()
    assert stacks(document, "--collapse-recursion") == {folded or stack: 1}
    path = on("summary", document)["hot_path"]
    assert ";".join(step["name"] for step in path) == (folded or stack)


def test_the_hot_path_adds_up_all_depths_of_a_recursion():
    folded = b"m;f;x 4\nm;f;g;f;y 3\nm;f;g;f;g;f;y 3\nm;f;g;f 1\nm;f;g 1\n"
    path = on("summary", folded)["hot_path"]
    steps = [(step["name"], step["total"], step["self"]) for step in path]
    assert steps == [("m", 12, 0), ("f", 12, 1), ("y", 6, 6)]


@pytest.mark.parametrize("root", ["src/main/java", "billing/src/main/java", "src/test/java"])
@pytest.mark.parametrize("file", [None, "Shop.java"])
def test_java_sources_are_found_in_a_project(tmp_path, root, file):
    project = tmp_path / "shop[1]"
    for package, text in (("com/acme", "ours"), ("org/other", "theirs")):
        (project / root / package).mkdir(parents=True)
        (project / root / package / "Shop.java").write_text(f"\n{text}\n")
    document = of_frames(Frame("com.acme.Shop$Till.add", file=file, line=2))
    here = on("annotate add", document, "--context", 0, cwd=project)
    given = on("annotate add", document, "--context", 0, "--source-path", project)
    assert [row["text"] for row in here["lines"] + given["lines"]] == ["ours", "ours"]
    assert here["sources"][0]["path"] == f"{root}/com/acme/Shop.java"
