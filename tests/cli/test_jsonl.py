"""JSON Lines, written and read. tests/external/test_sql.py gives them to DuckDB and Spark."""

import gzip
import json

import pytest
from fixtures import all_samples, firefox, native
from fixtures.jsonl import frame, lines, namesakes, record
from fixtures.pprof import Pprof, cpu_profile, heap_profile
from generator import sampling
from harness import BAD_INPUT, SANITIZED, USAGE, as_bytes, codes, refusal, run, stacks, top
from harness import warning, weights
from test_many_files import peak_kib, recordings

from bench.opens import count_opens

SAMPLES = all_samples()
BURSTS = firefox.from_samply([firefox.bursts()])


def converted(profile, *args):
    return run("convert", "-", "--to", "jsonl", *args, stdin=as_bytes(profile)).stdout


def parsed(text):
    return [json.loads(line) for line in text.split("\n")[:-1]]


def shape(value):
    if isinstance(value, dict):
        return tuple((key, shape(each)) for key, each in value.items())
    return frozenset(map(shape, value)) if isinstance(value, list) else type(value)


def figures(result):
    keys = ("name", "library", "file", "line", "self", "total", "count")
    rows = [[row[key] for key in keys] for row in result["functions"]]
    rows = [[round(x, 6) if isinstance(x, float) else x for x in row] for row in rows]
    return result["unit"], result["weight"], sorted(rows, key=str)


def write_files(folder, **contents):
    for name, content in contents.items():
        (folder / name).write_bytes(as_bytes(content))
    return [folder / name for name in contents]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_one_schema_and_reads_back(name):
    done = run("convert", "-", "--to", "jsonl", stdin=SAMPLES[name])
    assert {shape(each) for each in parsed(done.stdout)} == {shape(record(["f"]))}
    before, after = top(SAMPLES[name]), top(done.stdout)
    if "holds only estimated stacks" in done.stderr:
        assert weights(after) == pytest.approx(weights(before))
    else:
        assert figures(after) == figures(before)


def test_every_member_is_read_and_written_again():
    original = parsed(SAMPLES["timed.jsonl"].decode())
    expected = [each | {"source": "standard input"} for each in original]
    assert parsed(converted(SAMPLES["timed.jsonl"])) == expected


def test_a_timed_file_gives_a_record_for_each_sample():
    text = converted(BURSTS)
    times = [(500 * burst + step) * 10**6 for burst in range(3) for step in range(10)]
    assert [each["time"] for each in parsed(text) if each["timed"]] == times
    assert stacks(text, "--time", "1ms..502ms") == {"main;crunch": 10, "main;wake_up": 1}
    late = converted(BURSTS, "--time", "1s..", "--focus", "crunch")
    assert [each["time"] for each in parsed(late)] == [step * 10**6 for step in range(1, 10)]
    assert stacks(late, "--time", "..3ms") == {"main;crunch": 2}


def test_the_weight_is_the_chosen_one():
    profile = heap_profile().bytes()
    text = converted(profile, "--weight", "alloc_objects")
    assert figures(top(text)) == figures(top(profile, "--weight", "alloc_objects"))
    assert figures(top(text)) != figures(top(profile))


def test_counts_and_cpu_time_can_be_the_weight_of_the_copy():
    text = SAMPLES["timed.jsonl"]
    assert weights(top(text, "--weight", "cpu")) == {"mix": 1e6, "hot": 2e6}
    assert weights(top(text, "--weight", "samples")) == {"mix": 1, "hot": 1, "sys_read": 1}
    assert "empty-weight" not in codes(top(text, "--weight", "cpu"))
    text += lines(record(["a"], source="other", weight_name="delay", unit="nanoseconds"))
    assert "1 of its sources" in warning(top(text, "--weight", "cpu"), "empty-weight")
    assert "record 4 has the weight 'delay', not 'wall'" in refusal(text, "--weight", "wall")


def test_cpu_time_is_offered_even_if_the_first_record_has_none():
    first, later = record(["a"], 2.0), record(["b"], cpu=5e6)
    assert "Weights: samples (samples; shown)\n" in run("info", "-", stdin=lines(first)).stdout
    for text in (lines(later, first), lines(first, later)):
        assert "samples (samples; shown), cpu (nanoseconds)" in run("info", "-", stdin=text).stdout
        # This keeps every weight at once.
        copy = run("convert", "-", "--to", "firefox", stdin=text).stdout
        assert figures(top(copy, "--weight", "cpu")) == figures(top(text, "--weight", "cpu"))


def test_samples_before_the_first_cpu_time_keep_their_times():
    text = lines(
        *(record(["a"], time=n * 10**6, timed=True, cpu=1e6 * (n > 4)) for n in range(10))
    )
    copy = run("convert", "-", "--to", "firefox", stdin=text).stdout
    for span in ("0s..", "..7ms"):
        asked = ["--weight", "cpu", "--time", span]
        assert (
            top(copy, *asked)["functions"][0]["count"] == top(text, *asked)["functions"][0]["count"]
        )


def test_huge_numbers_odd_tags_and_odd_names_keep_the_schema():
    labels = [("Key", "a"), ("key", "b"), ("key", "c"), ("a.b", 2**60 + 1)]
    profile = Pprof("space/bytes").sample('m;"\n\u2028', 2**62, labels=labels)
    (written,) = parsed(converted(profile.bytes()))
    assert shape(written) == shape(record(["f"])) and written["weight"] == 2**62
    assert [(x["key"], x["value"]) for x in written["tags"]] == [(k, str(v)) for k, v in labels]
    assert written["stack"][-1]["name"] == '"\n\u2028'


def test_bytes_that_are_not_utf8_get_a_warning():
    done = run("convert", "-", "--to", "jsonl", stdin=b"main;caf\xe9 2\n")
    assert stacks(done.stdout) == {"main;caf\ufffd": 2} and "became U+FFFD" in done.stderr


def test_a_function_is_the_same_in_a_file_that_lacks_its_namesake(tmp_path):
    paths = write_files(tmp_path, a=namesakes(13, 40), b=namesakes(40), c=namesakes(13))
    text = run("convert", *paths, "--to", "jsonl").stdout
    assert [each["stack"][-1]["variant"] for each in parsed(text)] == ["13", "40", "40", "13"]
    assert figures(top(text)) == figures(top(*paths))


def test_each_of_many_files_keeps_its_source_times_and_tags(tmp_path):
    tagged = Pprof("samples/count").sample("main;x", 4, labels=[("k", "v")]).bytes()
    paths = write_files(tmp_path, a=BURSTS, b=tagged, c=BURSTS)
    text = run("convert", *paths, "--to", "jsonl").stdout
    found = [(x["source"], x["timed"], x["tags"][0]["value"]) for x in parsed(text)]
    a, b, c = map(str, paths)
    assert found == [(a, True, "")] * 30 + [(b, False, "v")] + [(c, True, "")] * 30
    assert stacks(text) == stacks(*paths)
    done = run("convert", *paths, "--to", "jsonl", "--focus", "^x$")
    assert len(parsed(done.stdout)) == 1
    assert f"{a}: --focus" in done.stderr and f"{b}: --focus" not in done.stderr


@pytest.mark.parametrize("other", ["not a profile", cpu_profile().bytes()])
def test_a_bad_file_or_another_unit_leaves_no_output(tmp_path, other):
    paths = write_files(tmp_path, a="main 1\n", b=other)
    done = run("convert", *paths, "-o", tmp_path / "out.jsonl", status=BAD_INPUT)
    assert done.stderr.startswith(f"profq: {paths[1]}: ") and sorted(tmp_path.iterdir()) == paths


def test_differently_named_weights_are_warned_of_both_ways(tmp_path):
    wall = Pprof("wall/nanoseconds").sample("m", 5).bytes()
    done = run("convert", *write_files(tmp_path, a=cpu_profile().bytes(), b=wall), "--to", "jsonl")
    assert "its weight is 'wall'" in done.stderr and "mixed-weights" in codes(top(done.stdout))


def test_the_name_gives_the_format_and_packing(tmp_path):
    profile = "".join(f"main;f{number * 7919 % 10007} 1\n" for number in range(2000)).encode()
    for name in ("x.jsonl", "x.jsonl.gz", "x.jsonl.zst"):
        run("convert", "-", "-o", tmp_path / name, stdin=profile)
    assert (
        gzip.decompress((tmp_path / "x.jsonl.gz").read_bytes())
        == (tmp_path / "x.jsonl").read_bytes()
        == converted(profile).encode()
    )
    assert (tmp_path / "x.jsonl.zst").read_bytes().startswith(b"\x28\xb5\x2f\xfd")
    result = top(tmp_path / "x.jsonl.zst")
    assert weights(result) == weights(top(profile)) and "cut-short" not in codes(result)


@pytest.mark.elfutils
def test_many_files_are_streamed_and_share_their_binary(tmp_path):
    binary = native.build(tmp_path)
    program = sampling(binary, tmp_path)
    paths = recordings(tmp_path / "runs", "samply", 60, samples=300, stacks=300, **program)
    words = ["convert", "--to", "jsonl", "-o", "/dev/null"]
    for_one = count_opens(binary, lambda: run(*words, paths[0]))
    assert 0 < count_opens(binary, lambda: run(*words, *paths[:12])) < 2 * for_one
    if not SANITIZED:  # which holds on to freed memory
        assert peak_kib(tmp_path, *words, *paths) < 1.2 * peak_kib(tmp_path, *words, *paths[:6])


def test_a_query_may_drop_reorder_add_and_null_keys():
    bare = {"stack": [{"name": "m"}, {"other": [1], "name": "a"}], "rank": 1, "weight": 2}
    nulls = dict.fromkeys(record([])) | {"weight": "3.5"}
    nulls["stack"] = [dict.fromkeys(frame("")) | {"name": "m"}]
    assert stacks(lines(bare, nulls)) == {"m;a": 2, "m": 3.5}


@pytest.mark.parametrize("second", [record(["b"]), record(["b"], time=5, source="other")])
def test_times_need_one_clock(second):
    text = lines(record(["a"], time=0), record(["a"], time=10**9), second)
    assert "has no sample times" in refusal(text, "--time", "..1s", status=USAGE)
    assert top(text)["elapsed"] is None


@pytest.mark.parametrize(
    "rest, cause",
    [
        (lines(record(["a"], unit="bytes")), "record 2 is in bytes, but the first is in samples"),
        (lines(record(["a"], unit="joules")), "unknown word 'joules'"),
        (lines(record(["a"], weight=None)), "record 2 has no 'weight'"),
        (lines({"weight": 1}), "record 2 has no 'stack'"),
        (lines(record([{"function": "a"}])), "a frame has no 'name'"),
        (lines(record([frame("a", variant="1:x")])), "the variant '1:x'"),
        (lines(record(["a"]))[:-9], "byte "),
        (b"done\n", "expected the end of the file"),
    ],
)
def test_bad_records_are_refused(rest, cause):
    assert cause in refusal(lines(record(["a"])) + rest)
