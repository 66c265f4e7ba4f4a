import gzip
import random
from collections import Counter

import pytest
from fixtures.pprof import Pprof, cpu_profile, field, heap_profile, message, repeated
from harness import USAGE, codes, refusal, run, stacks, top, warning, weights


def heap():
    return Pprof("objects/count", "space/bytes", "age/count").sample("main", 1, 20, 300)


def total(profile, *args):
    result = top(profile.bytes(), *args)
    return result["total"], result["unit"]


def test_the_last_type_is_the_default():
    assert total(heap()) == (300, "count")


def test_default_type_is_a_string_and_not_a_position():
    assert total(heap().set(14, "space")) == (20, "bytes")
    assert total(heap().set(14, "unmatched")) == (300, "count")


def test_every_type_is_a_weight():
    assert total(heap(), "--weight", "objects") == (1, "count")
    message = refusal(heap().bytes(), "--weight", "cpu", status=USAGE)
    assert "objects, space, age, samples" in message


def test_samples_weight_is_the_column_or_one_each():
    assert total(heap().sample("main", 5, 5, 5), "--weight", "samples") == (2, "samples")
    node = Pprof("sample/count", "wall/nanoseconds").sample("main", 7, 70)
    assert total(node, "--weight", "samples") == (7, "samples")


@pytest.mark.parametrize(
    "unit, expected",
    [
        ("microseconds", (3000, "nanoseconds")),
        ("ms", (3 * 10**6, "nanoseconds")),
        ("Seconds", (3 * 10**9, "nanoseconds")),
        ("kilobytes", (3072, "bytes")),
        ("widgets", (3, "count")),
    ],
)
def test_units_are_converted(unit, expected):
    assert total(Pprof(f"cost/{unit}").sample("main", 3)) == expected


def test_count_is_cpu_time_over_the_period_which_never_scales_values():
    profile = Pprof("cpu/milliseconds").period("cpu/milliseconds", 10).sample("main", 50)
    (row,) = top(profile.bytes())["functions"]
    assert (row["self"], row["count"]) == (50 * 10**6, 5)


def test_inlined_lines_are_reversed_like_locations():
    profile = Pprof("samples/count").sample("main+outer;real+middle+inner", 2).bytes()
    assert stacks(profile) == {"main;outer;real;middle;inner": 2}
    assert weights(top(profile)) == {"inner": 2}


def test_packed_and_single_numbers_mix():
    profile = Pprof("a/count", "b/count")
    root, middle, leaf = map(profile.frame, ("root", "middle", "leaf"))
    locations = repeated(1, [leaf], packed=False) + repeated(1, [middle, root])
    profile.set(2, repeated(2, [1]) + locations + repeated(2, [9], packed=False))
    assert stacks(profile.bytes()) == {"root;middle;leaf": 9}


@pytest.mark.parametrize("first_id, id_step", [(2**63, 2**50), (90, -7), (5000, -900)])
def test_ids_are_not_indexes(first_id, id_step):
    profile = Pprof("samples/count", first_id=first_id, id_step=id_step).sample("a;b;c", 4)
    assert stacks(profile.bytes()) == {"a;b;c": 4}


def test_field_order_and_unknown_fields_do_not_matter():
    profile = cpu_profile()
    expected = top(profile.bytes())
    types, rest = profile.fields[:2], profile.fields[2:]
    profile.fields = []
    unknown = field(99, b"later") + b"\xa5\x06" + bytes(4) + b"\xa1\x06" + bytes(8)
    reordered = unknown + profile.bytes() + b"".join(rest[::-1] + types)
    assert top(reordered)["functions"] == expected["functions"]


def test_a_long_string_table_may_come_first():
    profile = Pprof("samples/count").sample("x" * 100_000, 1)
    fields, profile.fields = profile.fields, []
    assert top(profile.bytes() + b"".join(fields))["total"] == 1


@pytest.mark.parametrize("start", ["\n", "2", '"', "*", "H", "Z", "\n\n\n", "2\t"])
def test_text_is_never_taken_for_pprof(start):
    assert "pprof file" not in refusal((start + "plain words\n") * 3)


def test_functions_are_told_apart_by_name_and_file_not_by_id():
    profile = Pprof("samples/count")
    for file, weight in ("a.c", 1), ("a.c", 2), ("b.c", 4):
        profile.sample([profile.location((profile.function("init", file), 1))], weight)
    rows = top(profile.bytes())["functions"]
    assert {row["file"]: row["self"] for row in rows} == {"a.c": 3, "b.c": 4}


def test_anonymous_functions_are_told_apart_by_their_start():
    profile = Pprof("samples/count")
    for start in 3, 30:
        profile.sample([profile.location((profile.function("", "a.js", start), 1))], start)
    assert [row["self"] for row in top(profile.bytes())["functions"]] == [30, 3]


def test_only_native_names_are_demangled():
    profile = Pprof("samples/count").sample("org.llvm.Tool.run", 2)
    profile.sample([profile.location((profile.function("", system_name="_ZN1a1bEv"), 1))], 1)
    assert weights(top(profile.bytes())) == {"org.llvm.Tool.run": 2, "a::b()": 1}


def test_negative_values_and_samples_without_locations():
    profile = Pprof("space/bytes").sample("a", 2**40).sample("b", -5).sample("", 2**40)
    result = top(profile.bytes())
    assert (result["total"], weights(result)) == (2**40 - 5, {"a": 2**40, "b": -5})


def test_drop_frames_cuts_below_the_first_match_unless_kept():
    expected = {"main;parse": 4096, "main;arena_stats": 2**33, "main;free": -64}
    assert stacks(heap_profile().bytes()) == expected


def test_drop_frames_matches_whole_bare_names_and_spares_the_root():
    profile = Pprof("samples/count").set(7, r"malloc|\(anonymous namespace\)::f|x::operator\(\)")
    profile.sample("malloc;a;.malloc(long);b", 1).sample("b;malloc2", 2).sample("malloc", 4)
    profile.sample("c;(anonymous namespace)::f(int)", 8).sample("c;x::operator()(int)", 16)
    assert stacks(profile.bytes()) == {"malloc;a": 1, "b;malloc2": 2, "malloc": 4, "c": 24}


def test_labels_are_tags():
    profile = Pprof("samples/count").sample("a", 1, labels=[("user", "ann"), ("user", "bo")])
    data = profile.sample("b", 2, labels=[("bytes", -64)]).sample("c", 4).bytes()
    assert weights(top(data, "--tag", "user=bo")) == {"a": 1}
    assert weights(top(data, "--tag", "bytes=-64")) == {"b": 2}


def test_labels_are_threads():
    assert weights(top(cpu_profile().bytes(), "--thread", "worker")) == {"work": 3 * 10**7}


def test_cpu_profiles_are_known_to_be_on_the_cpu():
    assert "no-cpu-state" not in codes(top(cpu_profile().bytes(), "--on-cpu"))
    assert "no-cpu-state" in codes(top(heap().bytes(), "--on-cpu"))


def test_unnamed_locations_are_offsets_into_their_library():
    profile = cpu_profile()
    placeholder = profile.mapping("/no/such/static", 0, 2**64 - 1)
    profile.sample([profile.location(mapping=placeholder, address=0x401000)], 1, 1)
    rows = {row["name"]: row["library"] for row in top(profile.bytes())["functions"]}
    assert rows["0x1234"] == rows["work"] == "app"
    assert rows["0x401000"] == "static" and "[kernel]" in rows


def test_a_stack_of_100000_frames():
    profile = Pprof("samples/count")
    profile.sample([profile.frame("f")] * 100_000, 1)
    assert weights(top(profile.bytes()), "total") == {"f": 1}


def test_inlined_lines_cannot_multiply_without_bound():
    profile = Pprof("samples/count")
    profile.sample([profile.location(*[(profile.function("f"), 1)] * 5000)] * 5000, 1)
    assert "stack-depth" in refusal(profile.bytes())


@pytest.mark.parametrize("build", [cpu_profile, heap])
def test_concatenated_profiles_are_refused(build):
    assert "concatenated" in refusal(gzip.compress(build().bytes()) * 2)


@pytest.mark.parametrize(
    "data, cause",
    [
        (heap().sample([77], 1, 1, 1).bytes(), "location 77"),
        (heap().sample("main", 1).bytes(), "1 values for 3"),
        (heap().set(4, message(9, 0, 0, message(55))).sample([9], 1, 1, 1).bytes(), "function 55"),
        (heap().set(14, 500).bytes(), "string 500"),
        (heap().set(7, "(").bytes(), "drop_frames"),
        (heap().set(2, field(1, b"\x80")).bytes(), "malformed sample"),
        (heap().set(4, b"").set(4, b"").bytes(), "no id"),
        (heap().bytes()[:-2], "cut short"),
        (b"".join(heap().fields), "without its strings"),
    ],
)
def test_damage_is_refused(data, cause):
    assert cause in refusal(data)


@pytest.mark.parametrize("jobs", [1, 8])
def test_many_samples_in_no_order(jobs):
    profile, expected, chance = Pprof("samples/count"), Counter(), random.Random(1)
    for weight in range(1, 10_000):
        stack = ";".join(chance.choices(["a", "b", "c+d"], k=chance.randint(1, 7)))
        profile.sample(stack, weight)
        expected[stack.replace("+", ";")] += weight
    assert stacks(profile.bytes(), "--jobs", jobs) == expected


def test_shares_of_a_diff_are_of_its_base():
    profile = Pprof("cpu/ms").sample("parse", 600).sample("emit", 410).sample("new", 1500)
    for name in ("parse", "emit"):
        profile.sample(name, -500, labels=[("pprof::base", "true")])
    result = top(profile.bytes())
    rows = [line.split() for line in run("top", "-", stdin=profile.bytes()).stdout.splitlines()]
    shares = {row[-3]: row[2] for row in rows[-3:]}  # each ends in "line 1"
    assert shares == {"parse": "10.0%", "emit": "-9.0%", "new": "150.0%"}
    assert result["base"] == 1e9
    assert "1.00 s" in warning(result, "diff-base")


@pytest.mark.parametrize(
    "spellings, size, unit",
    [
        ("ns nanos nsec Nanoseconds", 1, "nanoseconds"),
        ("us \u00b5s \u03bcs \u03bcsec usecs micros MICROSECONDS", 1e3, "nanoseconds"),
        ("ms msec millis", 1e6, "nanoseconds"),
        ("s secs Second", 1e9, "nanoseconds"),
        ("mins", 60e9, "nanoseconds"),
        ("B Bytes", 1, "bytes"),
        ("kB KiB kbytes kilobytes", 2**10, "bytes"),
        ("MB MiB", 2**20, "bytes"),
        ("m objects mss", 1, "count"),
    ],
)
def test_units_in_any_spelling(spellings, size, unit):
    for spelled in spellings.split():
        assert total(Pprof(f"cost/{spelled}").sample("main", 3)) == (3 * size, unit), spelled


def bent(function_ids, location_ids, referred_to=None):
    """`run` calls `mix`. An id of 0 is left out."""
    profile = Pprof("samples/count")
    for name, function_id in zip(["run", "mix", "mix"], function_ids):
        profile.set(5, message(function_id, profile.string(name)))
    for location_id, function_id in zip(location_ids, referred_to or function_ids):
        profile.set(4, message(location_id) + field(4, message(function_id, 1)))
    return profile.sample(location_ids if any(location_ids) else [1, 2], 6)


def with_empty_string_second():
    profile = Pprof()
    profile.strings = {"samples": 0, "": 1}
    return profile.set(1, profile.value_type("samples/count")).sample("run;mix", 6)


@pytest.mark.parametrize(
    "profile",
    [
        bent([0, 0], [1, 2], referred_to=[1, 2]),
        bent([0, 0], [9, 4], referred_to=[9, 4]),
        bent([1, 2], [0, 0]),
        bent([0, 1], [0, 1]),
        bent([1, 2, 2], [1, 2]),
        with_empty_string_second(),
    ],
)
def test_a_bent_file_is_read_where_its_meaning_is_clear(profile):
    assert stacks(profile.bytes()) == {"run;mix": 6}
    assert "bent-format" in codes(top(profile.bytes()))


def test_two_meanings_for_one_id_are_refused():
    assert "defined twice" in refusal(bent([1, 1], [1, 2]).bytes())


@pytest.mark.parametrize("depth, is_cut", [(63, False), (64, True), (65, False)])
def test_stacks_at_gos_limit_were_cut(depth, is_cut):
    profile = Pprof("cpu/ms")
    walk = profile.location((profile.function("main.walk", "main.go"), 1))
    result = top(profile.sample([walk] * depth, 1).sample([walk], 3).bytes())
    assert ("truncated-stacks" in codes(result)) == is_cut
    assert not is_cut or "25.0%" in warning(result, "truncated-stacks")
