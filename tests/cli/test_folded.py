"""Folded stacks, and the chunked reading that text formats share."""

import gzip
import random
from collections import Counter

import pytest
from fixtures.folded import DIFF, PY_SPY, austin
from harness import USAGE, codes, on, refusal, run, stacks, top, warning, weights


def places(result):
    return {(row["name"], row["file"]): row["self"] for row in result["functions"] if row["self"]}


def test_the_count_follows_the_last_space():
    text = "a b;c d 2\na b;c d 0.5\nworker 2 17\nbig 5000000000\nless -3\nexp 1e3\n"
    expected = {"a b;c d": 2.5, "worker 2": 17, "big": 5000000000, "less": -3, "exp": 1000}
    assert stacks(text) == expected


@pytest.mark.parametrize(
    "saved",
    [
        b"a;b 1\r\na 2\r\n",
        b"a;b 1\ra 2\r",
        b"a;b 1\na 2",
        b"\n\na;b 1 \t\n\n# note 3\na\t2\n",
        b"a;b   1\n  a 2\n",
        "a;b 1\na 2\n".encode("utf-8-sig"),
        "a;b 1\r\na 2\r\n".encode("utf-16"),
    ],
)
def test_files_as_people_save_them(saved):
    assert stacks(saved) == {"a;b": 1, "a": 2}
    assert "skipped-lines" not in codes(top(saved))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_pairs_and_half_pairs(encoding):
    """The lines are of an odd length, so that some read ends inside a pair."""
    text = "\ufeff" + "é🙂€🙂🙂 1\n" * 40_000 + "a\ud83db\ude42\ud83d🙂 2\n"
    saved = text.encode(encoding, "surrogatepass")
    assert stacks(saved) == {"é🙂€🙂🙂": 40_000, "a\ufffdb\ufffd\ufffd🙂": 2}


def test_recursion_counts_once():
    assert weights(top("a;b;a 3\n"), "total") == {"a": 3, "b": 3}


def test_marks_are_not_part_of_the_name():
    text = "m;f 1\nm;f_[j] 2\nm;f_[i] 4\nm;f_[k] 8\nm;f_[0] 16\nm;f_[1] 32\nm;f_[w] 64\n"
    assert weights(top(text)) == {"f": 127}
    assert weights(top(text, "--no-inline")) == {"f": 123, "m": 4}
    categories = weights(top(text, "--by", "category"))
    assert (categories["Kernel"], categories["JIT"]) == (8, 34)


def test_brackets_in_names_are_kept():
    names = ["net/http.(*conn).serve", "(anonymous namespace)::f", "f (int)", "#secret", "a - b"]
    assert weights(top("".join(f"{name};{name} 1\n" for name in names))) == dict.fromkeys(names, 1)


@pytest.mark.parametrize("root", ["[[vdso]]", "[unknown]", "{main}", "[main tid=7]"])
def test_a_first_frame_in_brackets_is_not_json(root):
    assert stacks(f"{root};f 2\n") == {f"{root};f": 2}


def test_native_names_are_demangled():
    text = "m;_ZN4demo4workEi 1\nm;demo::run::h0123456789abcdef 2\n"
    assert weights(top(text)) == {"demo::work(int)": 1, "demo::run": 2}


def test_addresses_stay_apart_except_in_the_kernel():
    text = "m;0x10 1\nm;0x20 2\nm;0xffffffff81000010 4\nm;0xffffffff81000020 8\nm;0xyz 16\n"
    assert weights(top(text)) == {"0x10": 1, "0x20": 2, "[kernel]": 12, "0xyz": 16}


def test_py_spy():
    assert places(top(PY_SPY)) == {("work", "app.py"): 6, ("work", "lib.py"): 1}
    assert weights(top(PY_SPY), "total")["thread (8): MainThread"] == 6
    assert top(PY_SPY, "--thread", "MainThread")["total"] == 6
    assert top(PY_SPY, "--pid", 7)["total"] == 7


def test_rbspy():
    text = "<main> - a.rb:9;block in run - /x/a.rb:3 2\n<main> - a.rb:9;block in run - /x/a.rb:4 1"
    assert places(top(text)) == {("block in run", "/x/a.rb"): 3}


def test_a_count_alone_is_a_sample_without_a_stack():
    assert stacks("a;b 1\n 5\n") == {"a;b": 1}


def test_austin_counts_are_in_the_unit_of_its_mode():
    wall = top(austin("wall", 100, 200, 400))
    assert (wall["unit"], wall["total"]) == ("nanoseconds", 700000)
    assert places(wall)["work", "<frozen importlib._bootstrap>"] == 100000
    assert {"name": "<module>", "file": r"C:\app\main.py"}.items() <= next(
        row for row in wall["functions"] if row["name"] == "<module>"
    ).items()
    assert top(austin("cpu", 100, 200, 400), "--weight", "samples")["total"] == 3
    memory = top(austin("memory", 64, -16, 0))
    assert (memory["unit"], memory["total"]) == ("bytes", 48)


@pytest.mark.parametrize("weight, total", [("wall", 700000), ("cpu", 500000), ("memory", 72)])
def test_austin_full_mode(weight, total):
    text = austin("full", "100,0,64", "200,1,0", "400,0,8")
    assert top(text, "--weight", weight)["total"] == total


def test_two_columns():
    assert weights(top(DIFF)) == {"kept": 3, "new": 4}
    assert "--weight before" in warning(top(DIFF), "two-columns")
    assert weights(top(DIFF, "--weight", "before")) == {"old": 5, "kept": 2}
    assert "after, before" in refusal(DIFF, "--weight", "cpu", status=USAGE)


def test_one_late_line_shows_that_numbers_are_part_of_names():
    assert weights(top("m;worker 2 1\n" * 50000 + "m;idle 3\n")) == {"worker 2": 50000, "idle": 3}


def test_unreadable_lines_are_counted():
    result = top("Profiling...\na;b 1\na;b\na;b 1,5\na;b nan\n")
    assert result["total"] == 1
    assert "4 unreadable lines, the first at line 1" in warning(result, "skipped-lines")


def test_a_file_with_no_readable_line_is_refused():
    assert "no line is readable" in refusal("a;b\n", "--input-format", "folded")


@pytest.mark.parametrize(
    "text",
    [
        "Dear all,\nthe meeting is in room 12\nand starts at noon.\n",
        "The answer is 42\n",
        "name,size\nfoo,1\nbar,2\n",
        "name, size\nfoo, 1\nbar, 2\n",
        "name\tkind\tsize\nfoo\tfile\t1\nbar\tfile\t2\n",
        "#include <stdio.h>\n#define N 10\nint main(void) {\n    return 0;\n}\n",
        "x = 1\ny = 2\n",
        "def f():\n    return 1\n",
    ],
)
def test_other_text_is_not_taken_for_stacks(text):
    assert "not a profile" in refusal(text)


def test_a_first_line_longer_than_the_head():
    assert weights(top("frame_with_a_long_name;" * 400000 + "leaf 2\n")) == {"leaf": 2}


def test_limits_name_the_line(tmp_path):
    path = tmp_path / "long.folded"
    path.write_text("a;b 1\n" * 100000 + "a;" * 400000 + "b 1\n")
    for profile in (path, path.read_bytes()):
        assert "line 100001: too long" in refusal(profile, "--limit", "line-length=1000")
        assert "line 100001: the stack is too deep" in refusal(profile, "--limit", "stack-depth=9")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_many_chunks_add_up_alike_in_every_way_of_reading(tmp_path, ending):
    chance = random.Random(1)
    names = ["a", "ab", "abc", "a b", "long_name_" * 9]
    lines = [";".join(chance.choices(names, k=chance.randint(1, 5))) for _ in range(20000)]
    lines[5000:9000] = sorted(lines[5000:9000])
    lines[12000] = "x" * 700000
    text = ending.join([f"{line} 1" for line in lines] + ["junk", "a 0.1"]).encode()
    plain, packed = tmp_path / "plain", tmp_path / "packed"
    plain.write_bytes(text)
    packed.write_bytes(gzip.compress(text, 1))
    expected = Counter(lines) + Counter(a=0.1)
    for path in (plain, packed):
        assert stacks(path, "--jobs", 3) == pytest.approx(dict(expected))
        assert "at line 20001" in warning(top(path), "skipped-lines")
        assert len({run("top", path, "--json", "--jobs", jobs).stdout for jobs in (1, 8)}) == 1


def test_a_crlf_may_straddle_two_chunks(tmp_path):
    path = tmp_path / "crlf.folded"
    for shift in range(7):
        path.write_bytes(b"\n" * shift + b"a;b 1\r\n" * 80000 + b"junk\r\n")
        result = top(path)
        assert result["total"] == 80000
        assert f"at line {80001 + shift}" in warning(result, "skipped-lines")


def test_the_unfinished_line_of_cut_packing_is_not_counted():
    packed = gzip.compress(b"a;b 1\na;c 123456\n", 0)
    result = top(packed[: packed.index(b"456")])
    assert weights(result) == {"b": 1} and "cut-short" in codes(result)


def test_a_lone_stack_may_end_in_a_short_template_argument():
    assert stacks(b"main;ns::f<a, b> 510\n") == {"main;ns::f<a, b>": 510}


def frames_of(text, *args):
    return {tuple(row["frames"]): row["weight"] for row in on("stacks", text, *args)["stacks"]}


def test_a_trailing_semicolon_is_no_frame():
    assert stacks("main;churn(); 20\nmain; 3\nmain;churn() 1\n") == {"main;churn()": 21, "main": 3}
    assert stacks("a;b; 1 2\na; 3 4\n", "--weight", "before") == {"a;b": 1, "a": 3}


@pytest.mark.parametrize(
    "frames",
    [
        ("Lshop/Till;::run", "Lshop/Cart;::total"),
        ("LMain;::main", "Lshop/Cart$$Lambda$1.0x0000000800c01;::run", "Lshop/Cart;.total"),
        ("Cart.add(Ljava/lang/String;I[Lshop/Item;)V", "Cart.name()Ljava/lang/String;"),
        ("Cart.name()Ljava/lang/String;", "Lookup"),
        ("drop<[[u8; 4]; 32]>", "next"),
        ("Loop", "Lookup", "L12", ".plt"),
        ("main", "::operator new", "operator[]", "f(Long"),
    ],
)
def test_semicolons_within_names(frames):
    text = f"java;{';'.join(frames)} 5\njava;{frames[0]} 2\njava;{';'.join(frames)};leaf 1\n"
    expected = {("java", *frames): 5, ("java", frames[0]): 2, ("java", *frames, "leaf"): 1}
    assert frames_of(text) == expected


@pytest.mark.parametrize("owner", ["P21;T7f0a", "Thread 7f0a", "Process 21;Thread 7f0a"])
def test_austin_line_markers(owner):
    lines = [" 5", ";main (a.py);L4;knead (b.py);L12 60", ";main (a.py);L4;knead (b.py);L14 30"]
    text = "".join(f"{owner}{line}\n" for line in lines)
    result = top(text, "--thread", "7f0a")
    assert (result["unit"], weights(result)["knead"]) == ("nanoseconds", 90_000)
    by_line = weights(top(text, "--by", "line"), "total")
    assert [by_line[at] for at in ("a.py:4", "b.py:12", "b.py:14")] == [90_000, 60_000, 30_000]


def test_austin_line_markers_in_other_modes():
    full = "P1;T2;f (a.py);L4 60 128 0\nP1;T2;f (a.py);L5 30 0 -32\n"
    assert weights(top(full)) == {"f": 90_000}
    assert weights(top(full, "--weight", "memory")) == {"f": 96}
    memory = top("P1;T2;f (a.py);L4 128\nP1;T2;f (a.py);L5 -32\n")
    assert (memory["unit"], weights(memory)) == ("bytes", {"f": 96})
    assert weights(top("# austin: 3.0.0\n# mode: cpu\nP1;T2;a.py:f;L4 7\n")) == {"f": 7000}


def test_mine_with_short_python_paths():
    importing = "_find_and_load (<frozen importlib._bootstrap>:9)"
    by_name = f"import_module (importlib/__init__.py:9);{importing}"
    lines = [
        "page (shop/views.py:6);highlight (pygments/lexer.py:1);parse (re/_parser.py:2) 8",
        "page (shop/views.py:6);render (jinja2/environment.py:1);root (<template>:1) 4",
        f"{importing};<module> (jinja2/__init__.py:1);{importing};<module> (rare/__init__.py:1) 2",
        "page (shop/views.py:6);escape (rare/text.py:1) 16",
        f"setup (django/apps.py:1);{by_name};<module> (billing/models.py:1) 32",
        "get (django/core.py:1);draw (rich.py:1) 64",
    ]
    text = "".join(f"<module> (manage.py:3);{line}\n" for line in lines)
    own = {"shop/views.py": 28, "manage.py": 2, "billing/models.py": 32, "rich.py": 64}
    assert weights(top(text, "--mine", "--by", "file")) == own
    command = "<module> (<string>:1);f (<string>:2);loads (json/__init__.py:3) 1\n"
    assert weights(top(command, "--mine")) == {"f": 1}
