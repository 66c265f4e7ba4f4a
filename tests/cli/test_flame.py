"""flame: the SVG, and what can be said of the page without a browser (see tests/browser)."""

import html
import json
import random
from collections import Counter
from xml.etree import ElementTree

import pytest
from fixtures import all_samples, speedscope
from flame_page import unpack
from harness import BAD_INPUT, NO_RESOURCE, ROOT, USAGE, as_bytes, on, run, stacks, top

SVG = "{http://www.w3.org/2000/svg}"
EVERYTHING = ("--min-pct", 0, "--depth", 0, "--width", 100000)
PROGRAM = """\
main (app.py:1);parse (parser.py:5);read_[k] 30
main (app.py:1);parse (parser.py:6);parse (parser.py:7);token_[i] 20
main (app.py:2);render (view.py:9);dumps (/usr/lib/python3.11/json/__init__.py:3) 40
main (app.py:3) 10
"""
HOSTILE = [
    b"</script><script>alert(1)</script>",
    b"]]><!--",
    b"\"double\" & 'single' &amp",
    b"{{script}}",
    b"bell\x07 escape\x1b[31m",
    b"bad\xff\xc3 bytes",
    "\uffff \u202eback 関数".encode(),
]
SHOWN = [
    *(name.decode() for name in HOSTILE[:4]),
    r"bell\x07 escape\x1b[31m",
    r"bad\xff\xc3 bytes",
    r"\uffff \u202eback 関数",
]


class Frame:
    def __init__(self, group, above):
        box = group.find(f"{SVG}rect")
        self.x, self.width = float(box.get("x")), float(box.get("width"))
        self.depth = int(box.get("y")) // int(box.get("height"))
        self.fill = box.get("fill")
        self.marks = [each.get("fill") for each in group.findall(f"{SVG}rect")[1:]]
        self.inlined = group.get("class") == "inlined"
        self.label = group.findtext(f"{SVG}text")
        self.name, *self.facts = group.findtext(f"{SVG}title").split("\n")
        self.parent = above.get(self.depth - 1)

    @property
    def path(self):
        return f"{self.parent.path};{self.name}" if self.depth > 1 else self.name


class Picture:
    """Parsing checks that it is well-formed."""

    def __init__(self, text):
        self.root = ElementTree.fromstring(text)
        above, frames = {}, []
        for group in self.root.find(f"{SVG}g[@id='frames']"):
            frames.append(Frame(group, above))
            above[frames[-1].depth] = frames[-1]
        self.all, *self.frames = frames
        heading = self.root.find(f"{SVG}g[@id='heading']")
        self.heading = "".join(each.text for each in heading.findall(f"{SVG}text"))
        keys = heading.find(f"{SVG}g[@id='legend']")
        self.legend = {key.findtext(f"{SVG}text"): key[0].get("fill") for key in keys}

    def __getitem__(self, path):
        [frame] = [frame for frame in self.frames if frame.path == path]
        return frame

    def shares(self):
        found = Counter()
        for frame in self.frames:
            found[frame.path] += frame.width / self.all.width
        return found


def draw(profile, *args):
    return Picture(run("flame", "-", "--to", "svg", *args, stdin=as_bytes(profile)).stdout)


def page(profile, *args):
    text = run("flame", "-", "--to", "html", *args, stdin=as_bytes(profile)).stdout
    return text, json.loads(unpack(text, "data"))


def assert_draws_the_stacks(profile, *args, invert=False):
    listed = on("stacks", profile, *args)["stacks"]
    whole = sum(abs(stack["weight"]) for stack in listed)
    expected = Counter()
    for stack in listed:
        names = stack["frames"][:: -1 if invert else 1]
        for depth in range(len(names)):
            expected[";".join(names[: depth + 1])] += abs(stack["weight"]) / whole
    picture = draw(profile, *EVERYTHING, *args, *["--invert"] * invert)
    assert picture.shares() == pytest.approx(expected, abs=1e-6)

    ends = {}
    for frame in picture.frames:
        assert frame.x == pytest.approx(ends.get(frame.parent, frame.parent.x), abs=0.02)
        ends[frame.parent] = frame.x + frame.width
        assert ends[frame.parent] <= frame.parent.x + frame.parent.width + 0.02


@pytest.mark.parametrize("name", all_samples())
def test_widths_are_the_weights_of_every_format(name):
    assert_draws_the_stacks(all_samples()[name])


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_widths_are_the_weights_of_random_stacks(seed, invert):
    pick = random.Random(seed)
    frames = [f"{name} (a.py:{line})" for name in "abcd" for line in (1, 2)]
    lines = [";".join(pick.choices(frames, k=pick.randint(1, 7))) for _ in range(200)]
    profile = "".join(f"{line} {pick.randint(1, 400) / 4}\n" for line in lines)
    assert_draws_the_stacks(profile, invert=invert)


@pytest.mark.parametrize(
    "option",
    [
        "--focus parse",
        "--ignore render",
        "--hide parse",
        "--root parse",
        "--only-file view",
        "--mine",
        "--collapse-recursion",
        "--no-inline",
    ],
)
def test_filters_of_stacks(option):
    assert stacks(PROGRAM, *option.split()) != stacks(PROGRAM)
    assert_draws_the_stacks(PROGRAM, *option.split())
    assert_draws_the_stacks(PROGRAM, *option.split(), invert=True)


@pytest.mark.parametrize(
    "name, option",
    [
        ("firefox-v49.json", "--thread sleepy"),
        ("firefox-v49.json", "--on-cpu"),
        ("firefox-v49.json", "--only-lib app"),
        ("firefox-v49.json", "--weight cpu"),
        ("small.gecko.json", "--pid 20"),
        ("chains.script.txt", "--binary libdemo.so"),
        ("small.cpuprofile", "--time 20us..40us"),
        ("cpu.pprof", "--tag phase=load"),
    ],
)
def test_filters_of_samples(name, option):
    profile = all_samples()[name]
    assert {} != stacks(profile, *option.split()) != stacks(profile)
    assert_draws_the_stacks(profile, *option.split())


def test_tooltips_give_figures_and_origin():
    picture = draw(PROGRAM)
    assert picture.all.facts == ["This path: 100 samples (100.0%)"]
    facts = ["This path: 100 samples (100.0%)", "Self: 10 samples (10.0%)", "app.py:1"]
    assert picture["main"].facts == facts
    assert picture["main;parse"].facts[0] == "This path: 50 samples (50.0%)"


def test_negative_weights_take_room_and_keep_their_sign():
    picture = draw("main;freed -30\nmain;kept 70\n")
    assert picture.shares() == pytest.approx({"main": 1, "main;freed": 0.3, "main;kept": 0.7})
    assert picture["main;freed"].facts[0] == "This path: -30 samples (-30.0%)"
    assert picture["main"].facts[0] == "This path: 40 samples (40.0%)"


def test_kernel_and_inlined_frames_are_marked():
    picture = draw(PROGRAM)
    assert [frame.name for frame in picture.frames if frame.marks] == ["read"]
    assert [frame.name for frame in picture.frames if frame.inlined] == ["token"]
    assert {"kernel", "inlined (paler)"} <= picture.legend.keys()
    assert not draw("main 1\n").legend


def test_a_crate_has_one_colour_in_every_graph():
    first = draw("app::main;serde::parse;serde::next 1\n")
    second = draw("tool::run;regex::find 9\ntool::run;serde::write 1\n")
    colors = [frame.fill for frame in first.frames]
    assert colors == [first.legend["app"], *[first.legend["serde"]] * 2]
    assert colors[0] != colors[1] == second["tool::run;serde::write"].fill


def test_labels_lose_their_qualifiers_before_their_ends():
    names = ["app::parser::Reader::read_all", "app::a_function_with_a_long_name", "app::rare"]
    picture = draw(
        "".join(f"{name} {weight}\n" for name, weight in zip(names, (10, 8, 1))) + "x 81"
    )
    assert [picture[name].label for name in names] == ["Reader::read_all", "a_function_w…", None]


def test_the_heading_has_title_filters_and_warnings():
    done = run("flame", "-", "--to=svg", "--title=A <b>", "--focus=absent", stdin=PROGRAM.encode())
    picture = Picture(done.stdout)
    assert picture.root.findtext(f"{SVG}title") == "A <b>" and not picture.frames
    message = top(PROGRAM, "--focus=absent")["warnings"][0]["message"]
    assert "Filters: --focus absent" in picture.heading
    assert message in picture.heading and message in done.stderr


def test_it_says_what_it_leaves_out():
    assert "not drawn" not in draw(PROGRAM).heading
    narrow, shallow = draw(PROGRAM, "--min-pct", 45), draw(PROGRAM, "--depth", 1)
    assert list(narrow.shares()) == ["main", "main;parse"] and list(shallow.shares()) == ["main"]
    rest = [each.attrib for each in narrow.root.find(f"{SVG}g[@id='narrow']")]
    spans = [float(each[key]) / narrow.all.width for each in rest for key in ("x", "width")]
    assert spans == pytest.approx([0.5, 0.4, 0, 0.5])  # render, then the callees of parse
    assert "under 45% are not drawn" in narrow.heading
    assert "deeper than 1 are not drawn" in shallow.heading


def test_hostile_names_stay_text():
    profile = b"".join(b"main;%s 1\n" % name for name in HOSTILE)
    picture = draw(profile, *EVERYTHING, "--full-names", "--title", "</title>\x01")
    assert sorted(frame.name for frame in picture.frames[1:]) == sorted(SHOWN)
    assert all(frame.label == frame.name for frame in picture.frames)
    tags = {each.tag.removeprefix(SVG) for each in picture.root.iter()}
    assert tags == {"svg", "title", "style", "pattern", "rect", "g", "text"}
    for width in range(300, 1000, 90):
        draw(profile, "--width", width)  # a cut must not split a character or an entity

    text, data = page(profile, "--title", "</title><script>{{data}}")
    assert {each["name"] for each in data["functions"]} == {"all", "main", *SHOWN}
    assert text.count("<script") == text.count("</script") == 1


@pytest.mark.parametrize("invert", [[], ["--invert"]])
def test_a_stack_of_100000_frames(invert):
    profile = ";".join(f"f{depth % 7}" for depth in range(100000)) + " 1\n"
    assert len(draw(profile, *invert).frames) == 300
    whole = run("flame", "-", "--to=svg", "--depth=0", *invert, stdin=profile.encode()).stdout
    assert whole.count("<g><title>f") == 100000
    assert page(profile, *invert)[1]["nodeCount"] == 100001


def test_a_page_is_ascii_whatever_its_names_and_title():
    # One other character makes a browser widen all the text around it.
    title, profile = "größe <関数> 🔥", "main;größe 1\n".encode()
    text = run("flame", "--to=html", "--title", title, "-", stdin=profile).stdout
    assert text.isascii()
    assert f"<title>{title}</title>" in html.unescape(text)
    assert "größe" in unpack(text, "data").decode()


def test_what_a_filter_removes_is_not_in_the_page():
    threads = [speedscope.sampled([[0, 1]], name="open"), speedscope.sampled([[2]], name="secret")]
    profile = speedscope.document(["main", "secret_callee", "secret_root"], *threads)
    assert "secret" in json.dumps(page(profile)[1])
    assert "secret" not in json.dumps(page(profile, "--thread=open", "--hide=callee")[1])


def test_source_is_in_the_page_only_when_asked_for(tmp_path):
    (tmp_path / "app.py").write_text("private = 1\n" * 3)
    assert "private" not in json.dumps(page(PROGRAM, "--source-path", tmp_path)[1])
    assert "private" in json.dumps(page(PROGRAM, "--source-path", tmp_path, "--with-source")[1])
    assert "SVG" in run("flame", "-", "--to=svg", "--with-source", status=USAGE).stderr


@pytest.mark.parametrize("name", all_samples())
def test_a_page_has_the_findings_and_times_of_every_format(name):
    profile = all_samples()[name]
    data = page(profile)[1]
    told = [each["message"] for each in on("summary", profile)["findings"]]
    assert [each["message"] for each in data["findings"]] == told
    assert data["weights"][0]["sliced"] == ("activity" in data["weights"][0])


def test_only_a_large_page_is_pruned():
    assert page(PROGRAM, "--max-frames", 7)[1]["pruning"] is None
    pruning = page(PROGRAM, "--max-frames", 6)[1]["pruning"]
    assert (pruning["limit"], pruning["frames"], pruning["width"]) == (20, 2, 20)


@pytest.mark.parametrize("name", ["out.svg", "out.HTML"])
def test_the_ending_decides_and_the_bytes_repeat(tmp_path, name):
    source, out = tmp_path / "in.folded", tmp_path / name
    source.write_text(PROGRAM)
    assert run("flame", source, "-o", out, "--jobs", 4).stdout == ""
    again = run("flame", source, "--to", out.suffix[1:].lower(), "--jobs", 1).stdout
    assert out.read_text() == again
    assert again.startswith("<?xml" if name == "out.svg" else "<!doctype html>")


def test_the_picture_in_the_readme_is_current():
    arguments = ["flame", "examples/logdigest.json.gz"]
    drawn = Picture(run(*arguments, "--to=svg", cwd=ROOT).stdout)
    shown = Picture((ROOT / "docs" / "flame.svg").read_text())
    assert drawn.legend == shown.legend, f"run: profq {' '.join(arguments)} -o docs/flame.svg"
    assert sorted(drawn.shares().values()) == sorted(shown.shares().values())


def test_failures_leave_files_alone(tmp_path):
    source, out = tmp_path / "in.svg", tmp_path / "out.svg"
    source.write_text(PROGRAM)
    out.write_text("earlier")
    assert "-o FILE.svg" in run("flame", source, status=USAGE).stderr
    run("flame", source, "-o", tmp_path / "out.png", status=USAGE)
    run("flame", source, "-o", out, "--width", 10, status=USAGE)
    run("flame", source, "-o", source, status=USAGE)
    run("flame", tmp_path / "absent", "-o", out, status=BAD_INPUT)
    run("flame", source, "-o", tmp_path / "absent" / "out.svg", status=NO_RESOURCE)
    left = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert left == {"in.svg": PROGRAM, "out.svg": "earlier"}


BEFORE = """\
main;load;parse_xml;read 900
main;load;parse_xml 1400
main;index;hash 1500
main;index;sort 800
main;save;hash 300
main;check;hash 100
"""
AFTER = """\
main;load;parse_json;read 910
main;load;parse_json 500
main;index;hash 2300
main;index;sort 820
main;save;hash 400
main;check;hash 90
"""


def compare(tmp_path, before, after, *args, status=0):
    words = []
    for side, runs in (("before", before), ("after", after)):
        words.append(f"--{side}")
        for number, content in enumerate(runs):
            words.append(tmp_path / f"{side}{number}.folded")
            words[-1].write_text(content)
    run("diff", *words, "-o", tmp_path / "diff.svg", *args, status=status)
    return Picture((tmp_path / "diff.svg").read_text())


def colored(picture):
    meanings = {fill: name for name, fill in reversed(picture.legend.items())}
    found = {frame.path: meanings[frame.fill] for frame in picture.frames}
    return {path: meaning for path, meaning in found.items() if meaning != "no significant change"}


def test_a_diff_colours_only_significant_changes(tmp_path):
    picture = compare(tmp_path, [BEFORE], [AFTER])
    assert colored(picture) == {
        "main;index;hash": "slower",
        "main;save;hash": "slower, mostly elsewhere",
        "main;load;parse_json": "slower",
        "main;load;parse_xml": "faster",
    }
    assert picture["main;index;hash"].facts == [
        "This path: before 1,500, after 2,300, change +800",
        "Function's self weight: before 1,900, after 2,790, change +890; slower",
    ]
    assert picture.heading.startswith("Result: only parts changed beyond noise; +0.4% in all")
    assert "2 functions are slower and 1 faster" in picture.heading
    assert not colored(compare(tmp_path, [BEFORE], [BEFORE.replace("1500", "1530")]))


def test_vanished_code_keeps_its_width_and_is_hatched(tmp_path):
    picture = compare(tmp_path, [BEFORE], [AFTER])
    assert picture.shares()["main;load;parse_xml"] == pytest.approx(2300 / 10020, abs=1e-4)
    hatched = [frame.path for frame in picture.frames if frame.marks]
    assert hatched == ["main;load;parse_xml", "main;load;parse_xml;read"]


def test_a_diff_by_total_or_inverted(tmp_path):
    by_total = colored(compare(tmp_path, [BEFORE], [AFTER], "--metric", "total"))
    assert (by_total["main;index"], by_total["main;load"]) == ("slower", "faster")
    inverted = colored(compare(tmp_path, [BEFORE], [AFTER], "--invert"))
    assert inverted == {"hash": "slower", "parse_json": "slower", "parse_xml": "faster"}


def test_a_diff_draws_means_or_shares(tmp_path):
    before, after = ["main;a 100\nmain;b 300\n"], [
        "main;a 300\nmain;b 800\n",
        "main;b 900\nmain;a 400",
    ]
    means = compare(tmp_path, before, after)
    assert means["main;a"].facts[0] == "This path: before 100, after 350, change +250"
    assert means.shares()["main;a"] == pytest.approx(450 / 1600, abs=1e-4)
    shares = compare(tmp_path, before, after, "--normalize")
    assert shares["main;a"].facts[0] == "This path: before 25.00%, after 29.17%, change +4.17%"


def test_a_failed_gate_still_draws(tmp_path):
    assert colored(compare(tmp_path, [BEFORE], [AFTER], "--fail-above", 5, status=1))
    for option in ("--by=file", "--json"):
        compare(tmp_path, [BEFORE], [AFTER], option, status=USAGE)
