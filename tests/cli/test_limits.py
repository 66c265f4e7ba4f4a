"""What a small file can make profq do is bounded, and a refusal says how to go further."""

import gzip
import json
import os
import random
import resource
import subprocess
from collections import Counter

import pytest
from fixtures import all_samples, firefox, native, perf_data, sidecar
from fixtures.extreme import DEEP, bomb, deep, ladder
from fuzz.seeds import zstd
from harness import BAD_INPUT, NO_RESOURCE, PROFQ, SANITIZED, USAGE
from harness import as_bytes, environment, on, refusal, run, run_json, top, weights
from tools import need

SAMPLES = all_samples()
JSON_FILES = [name for name in SAMPLES if name.endswith(("json", "profile"))]
DEPTH = 100_000


def confined(*args, stdin=b"", cwd=None):
    """In 1 GB of memory, and with a stack that is too small to recurse on."""

    def confine():
        resource.setrlimit(resource.RLIMIT_STACK, (1 << 20, 1 << 20))
        if not SANITIZED:  # which reserves terabytes
            resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))

    how = {"capture_output": True, "env": environment(), "preexec_fn": confine, "timeout": 120}
    done = subprocess.run([PROFQ, *map(str, args)], input=stdin, cwd=cwd, **how)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def check_limit(name, profile, too_low, enough, *args):
    message = refusal(profile, *args, "--limit", f"{name}={too_low}")
    assert f"the limit is {too_low}; raise it with --limit {name}=N" in message
    assert top(profile, *args, "--limit", f"{name}={enough}") == top(profile, *args)


@pytest.mark.parametrize("kind", DEEP)
def test_stack_depth(kind):
    check_limit("stack-depth", deep(kind, 50), 49, 50)


@pytest.mark.parametrize("kind", DEEP)
def test_name_length(kind):
    check_limit("name-length", as_bytes(DEEP[kind](["main", "n" * 998])), 900, 1000)


@pytest.mark.parametrize("kind", sorted(set(DEEP) - {"jslb", "pprof", "jfr"}))
def test_line_length(kind):
    check_limit("line-length", as_bytes(DEEP[kind](["n" * 3_000_000, "main"])), 1000, 3_000_100)


@pytest.mark.parametrize("name", JSON_FILES)
def test_json_depth(name):
    check_limit("json-depth", SAMPLES[name], 2, 20)


def test_regex_steps():
    profile = "main;" + "a" * 14 + "!b 1\n"
    check_limit("regex-steps", profile, 100, 10**6, "--hide", "^(a+)+b")
    assert "--limit regex-steps=N" in refusal("a" * 60 + "!b 1\n", "--focus", "^(a+)+b")


@pytest.mark.parametrize("name", SAMPLES)
def test_input_size(name, tmp_path):
    content = gzip.decompress(SAMPLES[name]) if name.endswith(".gz") else SAMPLES[name]
    (tmp_path / name).write_bytes(content)
    for profile in (tmp_path / name, content, gzip.compress(content)):
        message = refusal(profile, "--max-input", len(content) - 1)
        assert f"input limit of {len(content) - 1} bytes" in message and "--max-input" in message
    assert top(tmp_path / name, "--max-input", "10K")["total"] == top(content)["total"]


def test_memory():
    profile = deep("folded", DEPTH)
    message = refusal(profile, "--max-memory", "4M", status=NO_RESOURCE)
    assert "memory limit of 4.00 MiB; raise it with --max-memory" in message
    assert run_json("top", "-", "--max-memory", "200M", stdin=profile)["total"] == 1


@pytest.mark.parametrize("spelled", ["depth=5", "json-depth", "json-depth=-1", "json-depth=many"])
def test_a_limit_that_is_misspelled(spelled):
    assert "json-depth, stack-depth" in refusal("a 1\n", "--limit", spelled, status=USAGE)


# The other two formats have this test among their own.
@pytest.mark.parametrize("kind", sorted(set(DEEP) - {"pprof", "jfr"}))
def test_a_deep_stack_in_every_format(kind):
    status, out, error = confined("stacks", "-", "--json", stdin=deep(kind, DEPTH))
    assert status == 0, error
    (row,) = json.loads(out)["stacks"]
    assert row["frames"] == [f"f{n}" for n in range(DEPTH)]


def test_a_sample_at_every_level_of_a_recursion(tmp_path):
    """Work that grew with the square of this depth would outlast the harness's timeout."""
    path = tmp_path / "ladder.cpuprofile"
    path.write_bytes(as_bytes(ladder("fg" * 100_000)))
    tree = run("tree", path, "--invert", "--weight", "samples").stdout
    assert "100,000" in tree and "folded frames" in tree
    hottest = run_json("stacks", path, "--top", 3)
    assert ["".join(row["frames"]) for row in hottest["stacks"]] == ["f", "fg", "fgf"]
    assert hottest["omitted"] == 200_000 - 3


def test_listing_every_level_of_a_recursion():
    """The same for the tips of all stacks."""
    data = as_bytes(ladder("m" + "f" * 150_000))
    listed = run("stacks", "-", "--top", 0, "--depth", 1, stdin=data).stdout
    assert listed.count("… 1 more") == 150_000 and "f (150000 deep)" in listed


def test_a_deep_inverted_tree_has_every_path_with_its_weight():
    """Deep and repetitive enough for the walk to bundle stacks, with several ways out."""
    rng = random.Random(1)
    ladders = ["m" + "f" * 700, "ma" + "f" * 300 + "g" + "f" * 400, "b" + "fg" * 400, "f" * 600]
    lines = [(names[: n + 1], rng.randint(1, 9)) for names in ladders for n in range(len(names))]
    totals, selves = Counter(), Counter()
    for names, weight in lines:
        outwards = names[::-1]
        selves[outwards] += weight
        for length in range(1, len(names) + 1):
            totals[outwards[:length]] += weight
    folded = "".join(f"{';'.join(names)} {weight}\n" for names, weight in lines)
    least = sum(selves.values()) / 1000
    paths, found = {None: ""}, {}
    for node in on("tree", folded, "--invert", "--min-pct", 0.1)["nodes"]:
        if not node["pruned"]:
            path = paths[node["id"]] = paths[node["parent"]] + node["name"]
            found[path] = (node["total"], node["self"])
    assert found == {path: (n, selves[path]) for path, n in totals.items() if n >= least}


@pytest.fixture(scope="module")
def deep_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deep")
    callers = "".join(f"f{n % 5000} (a.c:1);" for n in range(DEPTH - 1))
    (folder / "deep").write_text(callers + "leaf (b.c:2) 500\n")
    (folder / "other").write_text(callers + "leaf (b.c:2) 900\nmain 900\n")
    (folder / "map").write_text("1000 10 shade\n")
    return folder


# `view` has the same test among its own.
@pytest.mark.parametrize(
    "command",
    [
        "summary deep",
        "info deep --focus leaf",
        "top deep --collapse-recursion --mine --hide f7 --root f1",
        "tree deep --depth 0",
        "tree deep --depth 0 --invert --json",
        "calls leaf deep",
        "stacks deep",
        "annotate leaf deep --json",
        "diff deep other",
        "flame deep -o out.svg",
        "flame deep -o out.html",
        *(f"convert deep --to {to} -o out" for to in ("folded", "pprof", "speedscope", "firefox")),
        "report deep",
        "tables --profile deep --out-dir . --label out",
        "analyze deep --tree --callers leaf",
        "analyze deep --diff other",
        "match deep b.c",
        "jitmap map deep -o out",
    ],
)
def test_a_deep_stack_in_every_command(deep_folder, command):
    status, out, error = confined(*command.split(), cwd=deep_folder)
    assert status == 0, error
    for path in deep_folder.glob("out*"):
        content = path.read_bytes()
        out += (gzip.decompress(content) if "pprof" in command else content).decode("latin-1")
        path.unlink()
    assert {"info": "500", "flame": "f0"}.get(command.split()[0], "leaf") in out


def up_to(name, marker):
    return SAMPLES[name][: SAMPLES[name].index(marker) + len(marker)]


BOMBS = {
    "no format": (b"{", b" "),
    "folded": (b"", b"a;b 1\n"),
    "perf-script": (SAMPLES["chains.script.txt"], b" "),
    "firefox": (up_to("firefox-v49.json", b'"stack":['), b"0,"),
    "jslb": (SAMPLES["firefox-v71.jslb"], b"\0"),
    "gecko": (up_to("small.gecko.json", b'"data":['), b"[0,1],"),
    "speedscope": (up_to("sampled.speedscope.json", b'"samples":['), b"[0],"),
    "cpuprofile": (up_to("small.cpuprofile", b'"samples":['), b"1,"),
    "heapprofile": (up_to("small.heapprofile", b'"functionName":"'), b"a"),
    "xctrace": (up_to("xctrace.xml", b"</row>"), b" "),
    "trace-event": (b'{"traceEvents":[', b"{},"),
    "pprof": (SAMPLES["cpu.pprof"] + b"\x32\xff\xff\xff\xff\x0f", b"a"),
    "jfr": (SAMPLES["jdk.jfr"][:8] + (2**60).to_bytes(8, "big") + SAMPLES["jdk.jfr"][16:], b"\0"),
    "perf-data": (SAMPLES["perf-pipe.data"], perf_data.Recording().end_round().data),
}


@pytest.mark.parametrize("kind", BOMBS)
def test_a_gzip_bomb(kind, tmp_path):
    # What follows would bring the whole file's ratio down to that of a real profile.
    (tmp_path / "bomb").write_bytes(bomb(*BOMBS[kind]) + random.Random(1).randbytes(20 << 20))
    status, _, error = confined("top", tmp_path / "bomb")
    assert status == BAD_INPUT and "500 times its size" in error and "--max-input" in error


def test_bombs_of_zstd_and_of_several_layers():
    for content in (zstd(b" " * (4 << 20)) * 1000, gzip.compress(bomb(b"", b" "))):
        assert "--max-input" in refusal(content, "--input-format", "gecko")


def test_a_small_zstd_file_cannot_ask_for_a_huge_window(tmp_path):
    need("zstd")
    path = tmp_path / "long.zst"
    path.write_bytes(subprocess.check_output(["zstd", "--long=30"], input=b"a;b 1\n"))
    assert "window past the input limit; raise it with --max-input" in refusal(path)
    assert top(path, "--max-input", "1G")["total"] == 1


def test_max_input_lifts_the_rule_for_bombs():
    content = bomb(SAMPLES["small.cpuprofile"], b" ", megabytes=80)
    assert "--max-input" in refusal(content)
    assert top(content, "--max-input", "1G")["total"] == 150_000


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under the system's limit")
def test_the_systems_memory_limit_is_named():
    content = bomb(SAMPLES["cpu.pprof"] + b"\x32\xff\xff\xff\xff\x0f", b"a")
    status, _, error = confined("top", "-", "--max-input", "9G", stdin=content)
    assert status == NO_RESOURCE and "ulimit -v" in error


def nested_in_each_object(document, nest):
    """The document once for each kind of object in it, with an unknown member there."""
    seen, pending = set(), [document]
    while pending:
        value = pending.pop()
        if isinstance(value, dict) and tuple(value) not in seen:
            seen.add(tuple(value))
            value["nest"] = "<here>"
            yield as_bytes(document).replace(b'"<here>"', nest)
            del value["nest"]
        if isinstance(value, (dict, list)):
            pending += value.values() if isinstance(value, dict) else value


@pytest.mark.one_thread
@pytest.mark.parametrize("name", JSON_FILES)
def test_a_million_brackets_in_any_object(name):
    for content in nested_in_each_object(
        json.loads(SAMPLES[name]), b"[" * 10**6 + b"]" * 10**6
    ):
        status, _, error = confined("top", "-", stdin=content)
        assert status == BAD_INPUT and ("json-depth" in error or "expected" in error), error


@pytest.mark.one_thread
@pytest.mark.parametrize("opening", [b"[", b'{"a":', b'[{"a":'])
def test_a_million_brackets_alone(opening, tmp_path):
    nest = opening * 10**6
    (tmp_path / "syms").write_bytes(b'{"nest":' + nest)
    bare = native.gecko_of("/no/such/app", sidecar.ADDRESSES, sidecar.BREAKPAD_ID)
    assert "json-depth" in refusal(bare, "--syms", tmp_path / "syms")
    assert "json-depth" in refusal(firefox.container([(10, b'{"nest":' + nest)], 0))
    assert "json-depth" in refusal(nest)
    assert "cut off" in refusal(nest, "--limit", "json-depth=3000000")


@pytest.mark.parametrize("version, column", [(49, "prefix"), (75, "prefixOffset")])
def test_stacks_that_form_a_cycle(version, column):
    document = firefox.profile([firefox.Thread([["a", "b"]])], version=version)
    tables = document.get("shared", document["threads"][0])
    tables["stackTable"][column] = {"prefix": [1, 0], "prefixOffset": [-1, 1]}[column]
    assert f"stackTable.{column}[0]" in refusal(document)


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda path: os.symlink("/dev/zero", path)])
def test_only_regular_files_are_opened_for_a_profile(make, tmp_path):
    for name in ("app", "main.c", "profile.syms.json", "profile.json.syms.json"):
        make(tmp_path / name)
    named = firefox.Frame("main", lib=0, address=0x10, file=str(tmp_path / "main.c"), line=1)
    thread = firefox.Thread([[named], [firefox.Frame(lib=0, address=0x20)]])
    path = tmp_path / "profile.json"
    path.write_bytes(as_bytes(firefox.profile([thread], [firefox.library(tmp_path / "app")])))
    assert weights(top(path)) == {"main": 1, "0x20": 1}
    (line,) = run_json("annotate", "main", path)["lines"]
    assert line["self"] == 1 and not line["text"]
    assert not run_json("annotate", "main", path, "--asm")["instructions"]
