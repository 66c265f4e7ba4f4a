"""heaptrack, DHAT, gperftools and jemalloc."""

import gzip
import math
import random
from collections import Counter

import pytest
from fixtures import heaps, native
from fixtures.heaps import Heaptrack
from harness import (
    USAGE,
    as_bytes,
    codes,
    on,
    refusal,
    run,
    run_json,
    stacks,
    top,
    warning,
    weights,
)

WEIGHTS = ["alloc_space", "alloc_objects", "inuse_space", "inuse_objects", "peak_space"]


def totals(profile, names=WEIGHTS):
    return [top(profile, "--weight", name)["total"] for name in names]


@pytest.mark.parametrize("version", [2, 3])
def test_heaptrack(version):
    log = heaps.heaptrack(version=version)
    assert stacks(log) == {"main;keep;grab": 96, "main;spike": 1000, "main;0x7f10": 7}
    assert totals(log) == [1103, 6, 103, 4, 1064]
    assert weights(top(log, "--weight", "peak_space")) == {"grab": 64, "spike": 1000}
    assert weights(top(log, "--no-inline"))["keep"] == 96
    grab = next(row for row in top(log)["functions"] if row["name"] == "grab")
    assert (grab["library"], grab["file"]) == ("app", "/src/my app.cpp")


@pytest.mark.parametrize("seed", range(4))
def test_heaptrack_against_a_plain_replay(seed):
    chance, log = random.Random(seed), Heaptrack()
    live, made, held, at_peak = [], Counter(), Counter(), Counter()
    for _ in range(600):
        if live and chance.random() < 0.49:
            size, name = live.pop(chance.randrange(len(live)))
            log.release(size, "main", name)
            held[name] -= size
        else:
            size, name = chance.choice([0, 8, 24, 100]), f"f{chance.randrange(9)}"
            live.append((size, name))
            log.allocate(size, "main", name)
            made[name] += size
            held[name] += size
        at_peak = +held if held.total() > at_peak.total() else at_peak
    for weight, expected in {"alloc": made, "inuse": held, "peak": at_peak}.items():
        assert weights(top(log.text(), "--weight", f"{weight}_space")) == +expected


def test_heaptrack_numbers_of_every_length():
    sizes = [0xFEDCBA9876543 >> shift for shift in range(0, 52, 4)] + [0x1A2B3C0, 0xF09]
    log = Heaptrack()
    for size in sizes:
        log.allocate(size, f"f{size}")
    assert stacks(log.text()) == {f"f{size}": size for size in sizes}


def test_heaptrack_has_times_and_counters():
    log = heaps.heaptrack()
    assert weights(top(log, "--time", "10ms..20ms")) == {"spike": 1000}
    assert top(log, "--time", "20ms..", "--weight", "alloc_objects")["total"] == 2
    counters = {row["name"]: row for row in on("timeline", log)["counters"]}
    assert (counters["heap"]["max"], counters["heap"]["last"]) == (1064, 103)
    assert counters["resident memory"]["max"] == 32 * 4096
    assert "time" in refusal(log, "--time", "10ms..", "--weight", "inuse_space", status=USAGE)


def test_heaptrack_with_line_breaks_in_its_command():
    log = heaps.heaptrack(command="python3 -c import json\ns = 1\n  a = 2\nv\n+ 1")
    assert stacks(log) == stacks(heaps.heaptrack())


def test_a_heaptrack_log_that_is_cut_loses_its_unfinished_line():
    log = Heaptrack()
    for size in range(1, 18):
        log.allocate(size, "main")
    text = log.text()
    result = top(text[: text.index("+ 10") + len("+ 1")])
    assert result["total"] == sum(range(1, 17)) and "leaked" in warning(result, "cut-short")
    assert not codes(top(text))


@pytest.mark.parametrize(
    "line, cause",
    [
        ("+ 9", "kind of allocation is used but not defined"),
        ("- 0", "not allocated"),
        ("+ 20 1 7f00", "one number"),
        ("+ p", "one number"),
        ("a 1g 1", "expected"),
        ("t 1 9", "not defined"),
        ("a 8 9", "not defined"),
        ("i 10 1 99", "string is used but not defined"),
        ("x 3 app", "--raw"),
        ("v 10400 3", "second recording"),
        ("Segmentation fault", "not a line"),
    ],
)
def test_damaged_heaptrack(line, cause):
    log = Heaptrack().allocate(8, "main").release(8, "main")
    log.lines.append(line)
    message = refusal(log.text())
    assert cause in message and f"line {len(log.lines)}:" in message


def test_other_versions_are_refused():
    assert "versions 1 to 3" in refusal(heaps.heaptrack(version=4))
    assert "version 2" in refusal(heaps.dhat(dhatFileVersion=3))
    assert "heapprofile" in refusal(heaps.gperftools_heap(kind="heap_v9/1"))


def test_a_loop_of_allocations_is_no_bomb():
    head = "\n".join(Heaptrack().allocate(8, "main").lines).encode() + b"\n"
    megabyte = gzip.compress(b"+ 0000\n- 0000\n" * 75_000)
    assert len(megabyte) * 500 < 1_050_000
    assert top(gzip.compress(head) + megabyte * 66)["total"] == 8 * (1 + 66 * 75_000)


def test_inlined_functions_cannot_multiply_without_limit():
    log = Heaptrack().allocate(8, ">".join(["f"] * 1000))
    log.lines += ["t 1 0"] * 300
    assert "--limit stack-depth" in refusal(log.text(), "--limit", "stack-depth=1000")


def test_dhat():
    walk = "Tree::walk(int (*)(int)) const"
    assert weights(top(heaps.dhat())) == {"grab": 96, walk: 1000, "0x4900010": 7}
    assert totals(heaps.dhat()) == [1103, 6, 103, 4, 1064]
    physical = stacks(heaps.dhat(), "--no-inline")
    assert {stack.count(";"): size for stack, size in physical.items() if size > 7} == {
        1: 96,
        2: 1000,
    }
    assert physical["main;keep"] == 96
    assert "'ftbl'" in refusal(heaps.dhat(ftbl=heaps.DHAT_FRAMES[:-1]))


def test_dhat_of_rust_and_in_other_modes():
    frames = ["[root]", "0x10: <fn(u8) as app::Job>::run (src/job.rs:7:21)", "0x20: ??? (???:0:0)"]
    points = [{"tb": 40, "tbk": 2, "fs": [1, 2]}]
    rust = heaps.dhat(mode="rust-heap", ftbl=frames, pps=points)
    row = top(rust)["functions"][0]
    assert (row["name"], row["file"], row["self"]) == (
        "<fn(u8) as app::Job>::run",
        "src/job.rs",
        40,
    )
    assert list(weights(top(rust, "--by", "line")))[0].endswith("job.rs:7")
    assert totals(rust | {"mode": "copy"}, ["bytes", "copies"]) == [40, 2]
    assert totals(rust | {"mode": "rust-ad-hoc"}, ["units", "events"]) == [40, 2]


def test_only_names_without_a_scope_are_split_by_file():
    places = [f"{name} ({file}.rs:1)" for name in ("new", "app::run") for file in "ab"]
    frames = ["[root]", *(f"0x{at + 1}0: {place}" for at, place in enumerate(places))]
    points = [{"tb": 1 << at, "tbk": 1, "fs": [at + 1]} for at in range(4)]
    rows = top(heaps.dhat(ftbl=frames, pps=points))["functions"]
    assert [(row["name"], row["self"]) for row in rows] == [
        ("app::run", 12),
        ("new", 2),
        ("new", 1),
    ]


def test_stacks_at_the_profilers_limit():
    def cases(short):
        yield Heaptrack().allocate(8, *["f"] * (62 - short)).text()
        yield heaps.dhat(pps=[{"tb": 8, "tbk": 1, "fs": [1, *[5] * 10, 4 if short else 5]}])
        yield heaps.gperftools_heap([((1, 8, 1, 8), [0x400011] * (32 - short))])
        yield heaps.jemalloc([((1, 8, 1, 8), [0x400011] * (126 - short))])

    assert all("100.0%" in warning(top(profile), "truncated-stacks") for profile in cases(0))
    assert not any("truncated-stacks" in codes(top(profile)) for profile in cases(1))


@pytest.mark.parametrize("make", [heaps.gperftools_heap, heaps.jemalloc])
def test_exact_dumps(make):
    assert stacks(make()) == {"0x1100;0x1010": 96}
    assert stacks(make(), "--weight", "alloc_space")["0x1100;0x1020"] == 1000
    assert totals(make(), WEIGHTS[:4]) == [1096, 5, 96, 3]
    result = top(make().replace("\nMAPPED", "\nKilled\nMAPPED"))
    assert result["total"] == 96 and "1 unreadable line" in warning(result, "skipped-lines")
    assert "memory map" in warning(top(make().partition("MAPPED")[0]), "cut-short")
    assert "--limit stack-depth" in refusal(make(), "--limit", "stack-depth=1")


def test_sampled_dumps_are_scaled_record_by_record():
    records = [((2, 64, 0, 0), [0x400011]), ((1, 4096, 0, 0), [0x400011]), ((0, 0, 0, 0), [1])]
    small, large = (1 - math.exp(-size / 1024) for size in (32, 4096))
    expected = [round(64 / small) + round(4096 / large), round(2 / small) + round(1 / large)]
    for dump in (heaps.jemalloc(records, 1024), heaps.gperftools_heap(records, "heap_v2/1024")):
        assert totals(dump, ["inuse_space", "inuse_objects"]) == expected
    unaccumulated = top(heaps.jemalloc(records, 1024), "--weight", "alloc_space")
    assert "inuse_space" in warning(unaccumulated, "empty-weight")


def test_go():
    assert stacks(heaps.go_heap(), "--weight", "alloc_space") == {
        "main.main;main.keep[...];main.grab": 96,
        "main.main;0x7f10": 1000,
    }
    result = top(heaps.go_heap(2048))
    assert result["total"] == int(96 / (1 - math.exp(-32 / 1024))) and not codes(result)
    assert result["functions"][0]["file"] == "/src/my app/main.go"


@pytest.mark.parametrize("word", ["<Q", "<I", ">Q", ">I"])
def test_gperftools_cpu(word):
    profile = heaps.gperftools_cpu(word=word)
    assert stacks(profile) == {"0x1100;0x1010": 9, "0x1100;0x1020": 2}
    assert top(profile, "--weight", "cpu")["total"] == 44_000_000
    cut = top(heaps.gperftools_cpu(word=word, maps="")[:-25])
    assert cut["total"] == 7 and "memory map" in warning(cut, "cut-short")


def test_addresses_are_named_and_a_linked_allocator_is_left_out(tmp_path):
    names = ["sample", "je_malloc_default", "work", "main"]
    (tmp_path / "app.c").write_text(
        "".join(f"int {name}(void) {{ return 0; }}\n" for name in names)
    )
    native.tool("gcc -g app.c -o app", cwd=tmp_path)
    ends = {name: start + size for name, start, size in native.functions(tmp_path / "app")}
    base = native.LOAD_ADDRESS
    maps = "".join(
        f"{base + address:x}-{base + address + size:x} r-xp {offset:08x} 08:01 7 {tmp_path}/app\n"
        for offset, address, size in native.segments(tmp_path / "app")
    )
    returns = [base + ends[name] for name in names]  # each is the first byte of another function
    dump = heaps.jemalloc([((1, 64, 1, 64), returns)], maps=maps, own=())
    assert stacks(dump) == {"main;work": 64}
    cpu = heaps.gperftools_cpu([(3, [returns[1], returns[3]])], maps=maps)
    assert stacks(cpu) == {"main;work": 3}


def test_a_diff_of_two_dumps_finds_the_leak(tmp_path):
    def verdicts(make, before, after):
        for name, objects in {"old": before, "new": after}.items():
            leak = ((objects, objects * 64, 0, 0), [0x400031])
            (tmp_path / name).write_bytes(as_bytes(make([*heaps.RECORDS, leak])))
        return run_json("diff", tmp_path / "old", tmp_path / "new")["whole"]["verdict"]

    def sampled(records):
        return heaps.jemalloc(records, rate=1 << 19)

    assert verdicts(heaps.gperftools_heap, 100, 110) == "slower"
    pair = [tmp_path / "old", tmp_path / "new"]
    assert "one-run" not in codes(run_json("diff", *pair))
    for form in "text", "markdown":
        text = run("diff", *pair, "--format", form).stdout
        assert "1 larger, 0 smaller" in text and "Result: larger" in text and "slower" not in text
    assert (verdicts(sampled, 100, 110), verdicts(sampled, 100, 300)) == ("same", "slower")
    assert "busier" not in warning(run_json("diff", *pair), "one-run")
