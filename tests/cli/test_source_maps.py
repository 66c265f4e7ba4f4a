"""Source maps for V8 profiles, and the threads that Node's file names tell."""

import gzip
import json
from urllib.parse import quote

import pytest
from fixtures.chrome import chunk, heapprofile, profile_start, small_cpuprofile
from fixtures.source_maps import SHOP, Bundle, index_map, shop
from harness import BAD_INPUT, as_bytes, codes, on, run, run_json, top, warning, weights

ORIGINAL = {"(anonymous)": 4, "checkout": 2, "price": 4, "pad": 5}
MINIFIED = {"(anonymous)": 4, "a": 2, "b": 4, "c": 5}
FAR = "https://shop.test/assets/app.js?v=2"


def counted(profile, *args, **how):
    return top(profile, "--weight", "samples", *args, **how)


def places(result):
    return {(row["name"], row["file"], row["line"]) for row in result["functions"]}


def map_codes(result):
    return [code for code in codes(result) if code != "few-samples"]


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


@pytest.fixture
def app(tmp_path):
    shop().write(tmp_path / "dist" / "app.js")
    return tmp_path / "dist" / "app.js"


def test_functions_get_their_names_files_and_lines(app, tmp_path):
    result = counted(shop().profile(app.as_uri()))
    source = f"{tmp_path}/src/shop.ts"
    assert places(result) == {
        ("(anonymous)", str(app), 1),
        ("checkout", source, 1),
        ("(anonymous)", source, 2),
        ("price", source, 4),
        ("pad", f"{tmp_path}/node_modules/pad/index.js", 2),
    }
    assert weights(result) == ORIGINAL and map_codes(result) == []


def test_a_dependency_inside_the_bundle_is_not_mine(app):
    assert weights(counted(shop().profile(app), "--mine"))["price"] == 9


def test_no_symbols_turns_maps_off(app):
    assert weights(counted(shop().profile(app), "--no-symbols")) == MINIFIED


def test_heap_profiles_and_traces_are_mapped(app):
    nodes = shop().nodes(app)
    heap = heapprofile()
    heap["head"]["children"][1]["callFrame"] = nodes[-1]["callFrame"]
    assert weights(top(heap))["pad"] == 32
    piece = chunk(200, [], [3, 6, 6], [10, 10, 10])
    piece["args"]["data"]["cpuProfile"]["nodes"] = nodes
    assert weights(counted([profile_start(100), piece])) == {"checkout": 1, "pad": 2}


@pytest.mark.parametrize(
    "comment",
    [
        shop().inline_comment(),
        f"//# sourceMappingURL=data:application/json,{quote(json.dumps(shop().map))}",
        "/*# sourceMappingURL=maps/my%20app.map?v=1 */\r\n//# debugId=1\r\n\r\n",
    ],
    ids=["base64", "percent", "elsewhere"],
)
def test_the_comment_leads_to_the_map(app, comment):
    shop().write(app, comment)
    (app.parent / "maps").mkdir()
    app.with_name("app.js.map").rename(app.parent / "maps" / "my app.map")
    assert weights(counted(shop().profile(app))) == ORIGINAL


def test_an_inline_map_of_any_length_is_found(app):
    bundle = shop()
    bundle.map["padding"] = "x" * 20000
    bundle.write(app, bundle.inline_comment())
    app.with_name("app.js.map").unlink()
    assert weights(counted(bundle.profile(app))) == ORIGINAL


def test_a_map_beside_its_script_needs_no_comment(app):
    shop().write(app, "")
    save(app.with_name("app.js.map"), gzip.compress(b")]}'\n" + as_bytes(shop().map)))
    assert weights(counted(shop().profile(app))) == ORIGINAL


def test_an_index_map_shifts_only_the_first_line_of_a_section(tmp_path):
    first = Bundle("function «one|one»a‹a›(){}", {"one.js": "function one() {}"})
    sources = {"two.js": "\nfunction two() {}\nfunction three() {}"}
    second = Bundle("function «two|two»b‹b›(){}\nfunction «three|three»c‹c›(){}", sources)
    whole = Bundle("\nfunction a‹a›(){};function b‹b›(){}\nfunction c‹c›(){}", {})
    rooted = index_map((0, 0, second.map | {"sourceRoot": "lib"}))
    whole.map = index_map((1, 0, first.map), (1, len(first.script) + 1, rooted))
    whole.write(tmp_path / "app.js")
    assert places(counted(whole.profile(tmp_path / "app.js"))) == {
        ("one", f"{tmp_path}/one.js", 1),
        ("two", f"{tmp_path}/lib/two.js", 2),
        ("three", f"{tmp_path}/lib/two.js", 3),
    }


@pytest.mark.parametrize(
    ("url", "root", "source", "file"),
    [
        (FAR, "", "../src/a.ts", "https://shop.test/src/a.ts"),
        (FAR, "/code/", "a.ts", "https://shop.test/code/a.ts"),
        ("/srv/dist/app.js", "", "file:///my%20code/a.ts", "/my code/a.ts"),
        ("/srv/dist/app.js", "", "webpack://shop/./src/a.ts", "src/a.ts"),
        ("/node_modules/p/app.js", "", "webpack:///./a.ts", "/node_modules/p/a.ts"),
        ("dist/app.js", "", "../../.././a.ts", "../../a.ts"),
    ],
)
def test_a_source_is_named_from_where_the_script_ran(tmp_path, url, root, source, file):
    bundle = Bundle("function «work|work»a‹a›(){}", {source: "function work() {}"})
    save(tmp_path / "app.js.map", bundle.map | {"sourceRoot": root})
    result = counted(bundle.profile(url), "--source-path", tmp_path)
    assert places(result) == {("work", file, 1)}


# Each is a source, the texts in it that bundlers map a function to, and its name.
HEADS = [
    ("export default async function* walk<T extends A<B>>(x: T) {}", "export;walk;(x;x:", "walk"),
    ("export default function (x) {}", "function;(x", "default"),
    ("const run: Task<A, B> = async <T,>(x): Promise<T> => {}", "async;(x;x)", "run"),
    ("let run: (a: A) => void = x => {}", "x =", "run"),
    ("const outer = (done = () => {}) => {}", "(done;done", "outer"),
    ("const curry = a => b => 1", "b =", "(anonymous)"),
    ("const list = items.map(x => x)", "x =", "(anonymous)"),
    ("const either = ok ? none : () => 1", "()", "(anonymous)"),
    ("function make() { return (x): T => x }", "(x", "(anonymous)"),
    ("const table = { a: 1, 'on-click': function (x) {} }", "function;'on", "on-click"),
    ("Parser.prototype.next = function (x) {}", "function;Parser", "Parser.next"),
    ("class Cart<T> extends Base<T> { a() {} constructor(x) {} }", "constructor;(x;class", "Cart"),
    ("const Cart = class extends Base { constructor(x) {} }", "(x", "Cart"),
    ("class A { static get size(): number {} }", "static;()", "get size"),
    ("class A { size = 1\n private onClick = (x) => {} }", "(x", "onClick"),
    ("class A { return(x): T {} }", "(x", "return"),
    ("class A { *[Symbol.iterator](x) {} }", "*;(x", "[Symbol.iterator]"),
    ("/['`(]/.test('/*'); `${{ a: `}` }}`; const /* b */ late = /* 😀 */ (x) => 1", "(x", "late"),
    ("const a = <p>don't</p>;\nconst View = (x) => <b/>", "(x", "View"),
]


def test_a_function_is_named_as_its_source_declares_it(tmp_path):
    cases = [(text, at, name) for text, marks, name in HEADS for at in marks.split(";")]
    parts = [Bundle(f"«{at}»", {f"{i}.ts": f"\n{text}"}) for i, (text, at, _) in enumerate(cases)]
    whole = Bundle("‹x›()=>{}\n" * len(cases), {})
    whole.map = index_map(*((i, 0, part.map) for i, part in enumerate(parts)))
    whole.write(tmp_path / "app.js")
    found = {file: name for name, file, _ in places(counted(whole.profile(tmp_path / "app.js")))}
    assert [(*case[:2], found[f"{tmp_path}/{i}.ts"]) for i, case in enumerate(cases)] == cases


def test_a_wrapper_is_not_the_first_function_of_its_module(tmp_path):
    template = "w(‹›«function»()=>{function «first|first»a‹a›(){}});var h=‹h›()=>1"
    bundle = Bundle(template, {"m.js": "function first() {}"})
    bundle.write(tmp_path / "app.js")
    result = counted(bundle.profile(tmp_path / "app.js"))
    assert weights(result) == {"(anonymous)": 1, "first": 2, "h": 3}


def test_without_sources_names_come_from_the_list_and_not_from_a_parameter(app):
    members = "var «Cart|Cart»k=class{«constructor»constructor‹k›(){}};«Cart.|Cart»k.prototype.add="
    source = {"k.js": "class Cart { constructor() {} }\nCart.prototype.add = function () {}"}
    classes = Bundle(members + "«function»function‹k.add›(){}", source)
    for bundle, expected in [(shop(), ORIGINAL), (classes, {"Cart": 1, "Cart.add": 2})]:
        del bundle.map["sourcesContent"]
        bundle.write(app)
        assert weights(counted(bundle.profile(app))) == expected


def test_a_source_on_disk_names_functions_until_it_is_edited(tmp_path):
    source = "function inlined(goods) {}"
    bundle = Bundle("!«function»function‹›(«goods|goods»a){}()", {"a.js": f"\n{source}"})
    del bundle.map["sourcesContent"]
    bundle.write(tmp_path / "app.js")
    for text, name in [(source, "inlined"), ("function other(goods) {}", "(anonymous)")]:
        save(tmp_path / "a.js", f"\n{text}")
        assert weights(counted(bundle.profile(tmp_path / "app.js"))) == {name: 1}


def test_a_moved_script_is_found_beside_the_profile_or_by_source_path(app, tmp_path):
    profile = shop().profile("file:///srv/shop/dist/app.js")
    assert weights(counted(profile)) == MINIFIED
    assert weights(counted(save(tmp_path / "run.cpuprofile", profile))) == ORIGINAL
    moved = ["--source-path", f"/srv/shop={tmp_path}"]
    assert weights(counted(profile, *moved)) == ORIGINAL
    assert (
        "checkout" in run("convert", "-", "--to", "folded", *moved, stdin=as_bytes(profile)).stdout
    )


def test_a_given_map_needs_no_script(tmp_path):
    profile = shop().profile(FAR)
    named = save(tmp_path / "app.js.map", shop().map)
    telling = save(tmp_path / "telling.json", shop().map | {"file": "out/app.js"})
    other = save(tmp_path / "other.map", shop().map)
    for option in (named, telling, f"assets/app.js={other}"):
        assert weights(counted(profile, "--source-map", option)) == ORIGINAL
    for option in (other, f"pp.js={other}"):
        assert "matches no script" in warning(counted(profile, "--source-map", option), "no-match")


def test_two_builds_at_one_path_match_in_a_diff(tmp_path):
    recorded = tmp_path / "after" / "app.js"
    for side, bundle in {"before": shop(), "after": shop("c", "aa", "b")}.items():
        bundle.write(tmp_path / side / "app.js")
        save(tmp_path / side / "run.cpuprofile", bundle.profile(recorded))
    runs = [tmp_path / side / "run.cpuprofile" for side in ("before", "after")]
    result = run_json("diff", *runs, "--weight", "samples", "--top", 0)
    rows = sorted((row["name"], row["before"], row["after"]) for row in result["changes"])
    named = [("checkout", 2, 2), ("pad", 5, 5), ("price", 4, 4)]
    assert rows == [("(anonymous)", 1, 1), ("(anonymous)", 3, 3), *named]
    assert "source-map-mismatch" not in codes(result)


def test_a_map_of_another_build_is_not_used(app):
    save(app.with_name("app.js.map"), shop("longer").map)
    result = counted(shop().profile(app))
    assert f"does not fit {app}" in warning(result, "source-map-mismatch")
    assert weights(result) == MINIFIED


@pytest.mark.parametrize("names", [("longer", "b", "c"), ("c", "b", "a")])
@pytest.mark.parametrize("given", [False, True])
def test_a_script_that_was_built_again_is_not_used(app, names, given):
    shop(*names).write(app)
    result = counted(shop().profile(app), *["--source-map", f"{app}.map"] * given)
    assert "is not the build that ran" in warning(result, "source-map-mismatch")
    assert weights(result) == MINIFIED


def test_without_the_script_a_map_must_lead_to_functions(tmp_path):
    stale = save(tmp_path / "app.js.map", shop("a_much_longer_name").map)
    result = counted(shop().profile(FAR), "--source-map", stale)
    assert "is of another build" in warning(result, "source-map-mismatch")
    assert weights(result) == MINIFIED


def test_a_missing_map_is_reported_unless_it_is_a_dependency_s(tmp_path):
    for folder, expected in [("dist", ["missing-source-map"]), ("node_modules", [])]:
        script = tmp_path / folder / "app.js"
        shop().write(script)
        script.with_name("app.js.map").unlink()
        assert map_codes(counted(shop().profile(script))) == expected


def test_another_build_without_its_map_does_not_end_the_search(app, tmp_path):
    shop("longer").write(app)
    app.with_name("app.js.map").unlink()
    assert map_codes(counted(shop().profile(app))) == ["source-map-mismatch"]
    shop().write(tmp_path / "kept" / "app.js")
    result = counted(save(tmp_path / "kept" / "run.cpuprofile", shop().profile(app)))
    assert weights(result) == ORIGINAL and map_codes(result) == []


@pytest.mark.parametrize("ending", ["", "%00.map"])
def test_a_file_that_is_no_map_by_its_name_is_not_quoted(tmp_path, ending):
    private = save(tmp_path / "notes.txt", "hunter2")
    script = save(tmp_path / "app.js", f"{shop().script}\n//# sourceMappingURL={private}{ending}\n")
    result = counted(shop().profile(script))
    assert map_codes(result) == ["missing-source-map"] and "hunter2" not in str(result)


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (as_bytes(shop().map)[:-9], "byte "),
        (shop().map | {"version": 2}, "must be 3"),
        (shop().map | {"mappings": ";AA"}, "damaged segment for line 2"),
        (shop().map | {"mappings": "AAAD"}, "damaged segment"),
        (shop().map | {"mappings": "gggggggggggggggB"}, "damaged segment"),
        (shop().map | {"mappings": "AEAA"}, "source that is not listed"),
        (shop().map | {"names": []}, "name that is not listed"),
        ({"version": 3}, "either 'mappings' or 'sections'"),
        ({"sections": [{"url": "a.map"}]}, "'url'"),
        (index_map((-1, 0, shop().map)), "out of range"),
        ('{"sections":[{"map":' * 20, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_damaged_map_is_a_warning_and_if_given_an_error(app, damaged, cause):
    path = save(app.with_name("app.js.map"), damaged)
    profile = as_bytes(shop().profile(app))
    result = counted(profile)
    assert cause in warning(result, "bad-source-map") and weights(result) == MINIFIED
    error = run("top", "-", "--source-map", path, stdin=profile, status=BAD_INPUT).stderr
    assert f"{path}: byte " in error and cause in error


def annotated(name, profile):
    result = on(f"annotate {name}", profile, "--weight", "samples")
    return result, [
        (row["line"], row["self"], row["text"]) for row in result["lines"] if row["self"]
    ]


def test_ticks_go_to_original_lines(tmp_path):
    template = (
        "\n\nvar price = ‹price›«(goods:»(goods) => {\n  «const label»f();\n  «return pad»g();\n}"
    )
    bundle = Bundle(template, SHOP)
    bundle.write(tmp_path / "dist" / "app.js")
    profile = bundle.profile(tmp_path / "dist" / "app.js", {3: 1, 4: 2, 5: 3})
    profile |= {"samples": [2] * 6, "timeDeltas": [1] * 6}
    result, lines = annotated("price", profile)
    text = SHOP["../src/shop.ts"].splitlines()
    assert lines == [(4, 1, text[3]), (5, 2, text[4]), (6, 3, text[5])]
    assert map_codes(result) == []


def test_annotate_shows_the_text_that_was_built(app, tmp_path):
    source = tmp_path / "node_modules" / "pad" / "index.js"
    built = SHOP["../node_modules/pad/index.js"]
    for on_disk, used in [(None, f"{app}.map"), ("edited\n" * 9, f"{app}.map"), (built, source)]:
        if on_disk:
            save(source, on_disk)
        result, lines = annotated("pad", shop().profile(app, {1: 5}))
        assert lines == [(2, 5, "export function pad(text) {")]
        assert result["sources"] == [{"file": str(source), "path": str(used)}]
        assert map_codes(result) == ["minified-lines"]


@pytest.mark.parametrize("command", ["report", "analyze"])
def test_a_drop_in_uses_only_what_is_in_the_profile(app, tmp_path, command):
    named = save(tmp_path / "CPU.20260101.120000.77.1.002.cpuprofile", shop().profile(app))
    shown = run(command, named).stdout
    assert shown and "checkout" not in shown and "worker 1" not in shown
    assert "checkout" in run(command, named, "--source-map", f"{app}.map").stdout


def test_node_s_workers_are_threads(tmp_path):
    names = [f"CPU.20260101.120000.77.{thread}.00{thread + 1}.cpuprofile" for thread in (0, 1, 2)]
    names.append("CPU.20260101.130000.99.1.002.cpuprofile")
    files = [save(tmp_path / name, small_cpuprofile()) for name in names]
    by_thread = weights(counted(files[0], *files[1:], "--by", "thread"))
    assert by_thread == {"main": 5, "worker 1": 10, "worker 2": 5}
    assert counted(files[0], *files[1:], "--thread", "2")["total"] == 5
    assert counted(files[0], *files[1:], "--pid", "77")["total"] == 15
    heap = save(tmp_path / "Heap.20260101.120000.77.3.001.heapprofile", heapprofile())
    assert top(heap, "--thread", "worker 3")["total"] == 4192
