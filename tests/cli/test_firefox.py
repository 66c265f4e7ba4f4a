"""The processed Firefox format: every layout, every weight, and its traps."""

import gzip
import json
import struct

import pytest
from fixtures.firefox import Frame, Thread, container, jslb, library, profile, rich
from harness import as_bytes, USAGE, codes, on, refusal, stacks, top, warning, weights

RICH_STACKS = {
    "main;work": 3,
    "main;work;mix": 2,
    "main;0x94cee": 1,
    "main;work;work": 1,
    "main;do_syscall": 4,
}


def reverse_keys(value):
    if isinstance(value, dict):
        return {key: reverse_keys(value[key]) for key in reversed(value)}
    return [reverse_keys(item) for item in value] if isinstance(value, list) else value


@pytest.mark.parametrize("version", [24, 38, 40, 41, 49, 55, 56, 58, 60, 65, 66, 70, 71, 75])
def test_every_layout_gives_the_same_stacks_in_any_key_order(version):
    assert stacks(rich(version)) == stacks(reverse_keys(rich(version))) == RICH_STACKS
    rows = {row["name"]: row for row in top(rich(version))["functions"]}
    assert [rows["work"][key] for key in ("library", "file", "line")] == ["app", "src/app.c", 20]
    assert rows["0x94cee"]["library"] == "libc.so.6"


@pytest.mark.parametrize("version", [65, 66, 70, 71, 75])
def test_jslb_equals_json(version):
    assert stacks(gzip.compress(jslb(rich(version)))) == RICH_STACKS
    assert top(jslb(rich(version)), "--weight", "wall")["total"] == 7e6


@pytest.mark.parametrize("version", [40, 70, 71])
def test_no_inline_drops_inlined_rows(version):
    assert weights(top(rich(version), "--no-inline"))["work"] == 6


def test_weights_are_summed_and_a_null_stack_is_not_row_zero():
    result = top(rich(49))
    assert (result["unit"], result["total"]) == ("samples", 11)
    assert "8.3%" in warning(result, "no-stack")
    assert "main" not in weights(result)


def test_cpu_is_the_delta_alone_and_sleep_is_warned_of():
    assert weights(top(rich(49), "--weight", "cpu"))["work"] == 3_500_000
    assert "36.4%" in warning(top(rich(49)), "off-cpu")
    assert "off-cpu" not in codes(top(rich(49), "--weight", "cpu"))
    assert top(rich(49), "--on-cpu")["total"] == 7


@pytest.mark.parametrize(
    "unit, name, total",
    [("ns", "cpu", 7), ("µs", "cpu", 7000), ("variable CPU cycles", "cycles", 7)],
)
def test_cpu_units(unit, name, total):
    thread = Thread([["a"], ["a"]], columns={"threadCPUDelta": [None, 7]})
    document = profile([thread], sampleUnits={"threadCPUDelta": unit})
    assert top(document, "--weight", name)["total"] == total


@pytest.mark.parametrize(
    "times", [{"time": [1e9, 1e9 + 2.5, 1e9 + 3]}, {"timeDeltas": [1e9, 2.5, 0.5]}]
)
def test_wall_is_the_gap_and_never_the_first_absolute_time(times):
    thread = Thread([["a"], ["b"], ["c"]], columns=times | {"weight": [2, 1, 1]})
    document = profile([thread], version=55, interval=0.25)
    assert weights(top(document, "--weight", "wall")) == {"a": 5e5, "b": 25e5, "c": 5e5}
    assert weights(top(document, "--time", "1ms..3ms")) == {"b": 1}


def test_time_counts_from_the_earliest_sample_of_any_thread():
    late = Thread([["late"]], columns={"time": [5000]})
    early = Thread([["early"], ["middle"]], tid="2", columns={"time": [1000, 2000]})
    assert weights(top(profile([late, early]), "--time", "500ms..")) == {"late": 1, "middle": 1}
    assert weights(top(profile([late, early]), "--time", "..2s")) == {"early": 1, "middle": 1}


def test_other_weight_types():
    traced = Thread([["a"]], columns={"weight": [1.5], "weightType": "tracing-ms"})
    sampled = Thread([["b"]], tid="2")
    result = top(profile([traced, sampled]))
    assert (result["unit"], weights(result)) == ("nanoseconds", {"a": 1.5e6})
    assert "1 threads" in warning(result, "mixed-units")
    sized = Thread([["a"], ["b"]], columns={"weight": [2**40, -3], "weightType": "bytes"})
    assert weights(top(profile([sized]))) == {"a": 2**40, "b": -3}


def test_long_columns_of_every_width():
    values = (
        [7] * 3000
        + [*range(200)] * 15
        + [*range(0, 60000, 20)]
        + [*range(0, 9**9, 9**9 // 3000)]
    )
    values += [0.5, None, 2**40] * 1000
    thread = Thread([["a"]] * len(values), columns={"weight": values})
    assert top(profile([thread]))["total"] == sum(1 if v is None else v for v in values)


def test_one_address_in_two_libraries_is_two_functions():
    frames = [[Frame(lib=0, address=0x1234)], [Frame(lib=1, address=0x1234)]]
    result = top(profile([Thread(frames)], [library("/no/a.so"), library("/no/b.so")]))
    assert [(row["name"], row["library"]) for row in result["functions"]] == [
        ("0x1234", "a.so"),
        ("0x1234", "b.so"),
    ]


@pytest.mark.parametrize("version, caller", [(37, "0xff"), (38, "0x100")])
def test_only_old_versions_hold_return_addresses(version, caller):
    outer, inner = Frame(lib=0, address=0x100), Frame(lib=0, address=0x200)
    document = profile([Thread([[outer, inner], [outer]])], [library("/no/app")], version)
    assert stacks(document) == {f"{caller};0x200": 1, "0x100": 1}


def test_unnamed_kernel_addresses_share_a_row():
    frames = [[Frame(lib=0, address=1)], [Frame(lib=0, address=2)], [Frame(address=0xFFFF << 48)]]
    assert weights(top(profile([Thread(frames)], [library("[kernel.kallsyms]")]))) == {
        "[kernel]": 3
    }


def test_categories_are_inherited():
    user, kernel = Frame("u", category=1), Frame("k", category=2)
    thread = Thread([[user, "x"], [user, kernel, "x"], ["x"]])
    result = top(profile([thread]), "--by", "category")
    assert weights(result) == {"User": 1, "Kernel": 1, "Other": 1}


def test_per_cpu_threads_are_not_counted_again():
    copy = Thread([["a"]], name="CPU 0", process="CPU", pid="0")
    result = top(profile([Thread([["a"]]), copy]))
    assert result["total"] == 1 and "per-cpu-threads" in codes(result)


def test_allocations():
    native = {
        "stack": [["a"], ["b"], ["free"]],
        "weight": [100, 40, -100],
        "memoryAddress": [8, 16, 8],
    }
    tables = {"nativeAllocations": native, "jsAllocations": {"stack": [["js"]], "weight": [9]}}
    document = profile([Thread([["a"]], allocations=tables)], version=70)
    expected = {
        "native-allocated": {"a": 100, "b": 40},
        "native-freed": {"free": 100},
        "native-retained": {"b": 40},
        "js-allocated": {"js": 9},
    }
    for name, wanted in expected.items():
        result = top(document, "--weight", name)
        assert (result["unit"], weights(result)) == ("bytes", wanted)
    assert "js-allocated" in refusal(document, "--weight", "period", status=USAGE)


def test_old_versions_call_the_weight_duration():
    allocations = {"jsAllocations": {"stack": [["js"]], "duration": [9]}}
    thread = Thread([["a"], ["b"]], columns={"duration": [3, -1]}, allocations=allocations)
    document = profile([thread], version=28)
    assert weights(top(document)) == {"a": 3, "b": -1}
    assert weights(top(document, "--weight", "js-allocated")) == {"js": 9}


def test_a_newer_version_is_tried_with_a_warning():
    result = top(rich(76))
    assert result["total"] == 11 and "76" in warning(result, "unknown-version")


@pytest.mark.parametrize(
    "table, column, value",
    [
        ("samples", "stack", 99),
        ("samples", "stack", 0.5),
        ("stackTable", "frame", 99),
        ("stackTable", "prefix", 1),
        ("frameTable", "func", None),
        ("frameTable", "category", 99),
        ("funcTable", "name", -2),
        ("funcTable", "resource", 99),
        ("resourceTable", "lib", 99),
    ],
)
def test_an_index_out_of_range_is_named(table, column, value):
    document = rich(49)
    document["threads"][0][table][column][1] = value
    message = refusal(document)
    assert f"{table}.{column}[1]" in message and "standard input: byte" in message


def test_lengths_must_agree():
    document = rich(49)
    document["threads"][0]["samples"]["length"] = 2**60
    assert "samples.length" in refusal(document)
    document = rich(49)
    document["threads"][0]["samples"]["weight"].pop()
    assert "samples.weight has 3 entries" in refusal(document)


def test_a_cut_off_or_damaged_file_is_refused():
    text = json.dumps(rich(49)).encode()
    assert "cut off" in refusal(text[:-40])
    assert "cut off" in refusal(gzip.compress(text)[:-40])
    assert "expected" in refusal(text.replace(b'"tid": "11"', b'"tid": "11", "x": [1,,2]'))
    packed = bytearray(gzip.compress(text))
    packed[-6] ^= 1
    assert "checksum" in refusal(bytes(packed))


@pytest.mark.parametrize("jobs", [1, 2])
def test_damaged_packing_is_named_beside_the_error_that_it_causes(tmp_path, jobs):
    text = json.dumps(rich(49)).encode() + b" " * 3_000_000
    path = tmp_path / "in.gz"
    for content, is_damaged in [
        (gzip.compress(text, 0).replace(b'"tid": "11"', b'"tid"; "11"'), True),
        (gzip.compress(text.replace(b'"tid": "11"', b'"tid"; "11"'), 0), False),
    ]:
        path.write_bytes(content)
        message = refusal(path, "--jobs", jobs)
        assert "expected ':'" in message and ("wrong checksum" in message) == is_damaged


def test_jslb_references_cannot_loop_or_dangle():
    assert "twice" in refusal(container([(10, b'{"threads":{"$s":0}}')], 0))
    assert "out of range" in refusal(container([(10, b'{"threads":{"$s":7}}')], 0))
    lying = container([], 0)[:12] + struct.pack("<II", 2**32 - 1, 0)
    assert "cut off" in refusal(lying)


def test_info_describes_the_file():
    info = on("info", rich(49))
    assert (info["format"], info["version"], info["interval"]) == ("firefox", "49", 1e6)
    assert [weight["name"] for weight in info["weights"]] == ["samples", "cpu", "wall"]
    threads = [(t["name"], t["weight"], t["cpu"]) for t in info["threads"]]
    assert threads == [("main", 6, 6e6), ("sleepy", 5, 5e5)]
    assert sum(info["threads"][0]["activity"]) == pytest.approx(6, abs=0.1)
    sources = {row["name"]: (row["symbols"], row["problem"]) for row in info["libraries"]}
    assert sources["app"] == ("profile", None) and sources["libc.so.6"] == ("none", "not-found")


@pytest.mark.parametrize("jobs", [1, 4])
def test_the_first_fault_is_reported_though_the_next_thread_is_being_read(jobs):
    long = [[Frame("main", 0, 1)]] * 12_000
    document = profile([Thread(long), Thread(long, tid="2")], [library("app")])
    document["threads"][0]["samples"]["stack"][-1] = 77
    assert "samples.stack[11999] is 77" in refusal(as_bytes(document)[:-5000], "--jobs", jobs)


def test_a_cpu_delta_that_wrapped_around_is_unknown():
    thread = Thread([["a"]] * 3, columns={"threadCPUDelta": [5, 18446744073682847, 7]})
    result = top(profile([thread]), "--weight", "cpu")
    assert result["total"] == 12_000 and "cpu-clock-wrapped" in codes(result)


def test_sums_by_stack_hold_large_odd_and_missing_cpu_deltas():
    deltas = [2**30] * 9 + [2**31, 2**40, 0.5, 0, None, 7]
    document = profile([Thread([[Frame("main", 0, 1)]] * len(deltas))], [library("app")])
    document["threads"][0]["samples"]["threadCPUDelta"] = deltas
    assert top(document)["total"] == len(deltas)
    assert top(document, "--weight", "cpu")["total"] == 1000 * sum(filter(None, deltas))
    assert top(document, "--on-cpu")["total"] == len(deltas) - 1
