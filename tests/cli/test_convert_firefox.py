"""What a Firefox file keeps beyond stacks: times, weights, waits and addresses."""

import json

import pytest

from fixtures import all_samples, firefox, native
from fixtures.firefox import Thread
from harness import USAGE, as_bytes, codes, on, refusal, run, top, warning, weights

SAMPLES = all_samples()
MS = 10**6


def converted(profile, *args):
    return json.loads(run("convert", "-", "--to", "firefox", *args, stdin=as_bytes(profile)).stdout)


def figures(profile, *args):
    result = top(profile, *args)
    columns = ("self", "total", "count")
    return result["unit"], result["weight"], [weights(result, column) for column in columns]


def recording():
    """As `record` saves it: `a` runs, `read` blocks for 40 ms, and `b` runs."""
    stacks = [["main", "a"], ["main", "a"], ["main", "read"], ["main", "b"]]
    columns = {"timeDeltas": [0, 1.000001, 0.5, 41], "weight": [1, 1, 0, 1]}
    columns["threadCPUDelta"] = [MS, MS, 0, MS]
    times = {"cpu": [MS, MS, None, MS], "wait": [None, None, 40 * MS, None]}
    times["wall"] = [MS, MS + 7, 40 * MS, MS]
    columns["profq"] = {"state": [1, 1, 2, 1], "duration": [None, None, 40 * MS, None]}
    columns["profq"]["weights"] = [{}, *({"weight": cells} for cells in times.values())]
    described = [{"name": "samples", "unit": "samples", "cpu": True}]
    described += [{"name": name, "unit": "nanoseconds", "cpu": name != "wait"} for name in times]
    extension = {"times": True, "interval": MS, "weights": described}
    extension["warnings"] = [["lost-samples", "3 samples were lost"]]
    meta = {"importedFrom": "profq record", "sampleUnits": {"threadCPUDelta": "ns"}}
    return firefox.profile([Thread(stacks, columns=columns)], version=60, profq=extension, **meta)


@pytest.mark.parametrize("name", SAMPLES)
def test_each_weight_and_span_of_time_reads_back(name):
    copy = converted(SAMPLES[name])
    extension = copy["meta"]["profq"]
    assert figures(copy) == figures(SAMPLES[name])
    for weight in extension["weights"][1:]:
        chosen = ("--weight", weight["name"])
        assert figures(copy, *chosen) == figures(SAMPLES[name], *chosen)
    span = ("--time", "500us..15ms")
    if extension["times"]:
        assert figures(copy, *span) == figures(SAMPLES[name], *span)
    else:
        assert "has no sample times" in refusal(copy, *span, status=USAGE)
        original = run("top", "-", *span, stdin=SAMPLES[name], status=None)
        assert "has no sample times" in original.stderr


@pytest.mark.parametrize("copies", [0, 1, 2])
def test_a_recording_keeps_its_four_weights(copies):
    profile = recording()
    for _ in range(copies):
        profile = converted(profile)
    assert [each["name"] for each in on("info", profile)["weights"]] == [
        "samples",
        "cpu",
        "wait",
        "wall",
    ]
    assert weights(top(profile)) == {"a": 2, "b": 1}
    assert "off-cpu" not in codes(top(profile))
    assert warning(top(profile), "lost-samples").endswith("input: 3 samples were lost")
    assert weights(top(profile, "--weight", "cpu")) == {"a": 2 * MS, "b": MS}
    assert weights(top(profile, "--weight", "wait")) == {"read": 40 * MS}
    assert weights(top(profile, "--weight", "wall", "--on-cpu")) == {"a": 2 * MS + 7, "b": MS}
    cut = top(profile, "--weight", "wall", "--time", "11500001ns..21500001ns")
    assert weights(cut) == {"read": 10 * MS}


def test_the_viewer_gets_times_cpu_deltas_and_a_marker_for_each_wait():
    copy = converted(recording())
    samples, markers = (copy["threads"][0][key] for key in ("samples", "markers"))
    assert samples["timeDeltas"] == [0, 1.000001, 0.5, 41]
    assert (samples["weight"], samples["threadCPUDelta"]) == ([1, 1, 0, 1], [MS, MS, 0, MS])
    assert (markers["startTime"], markers["endTime"]) == ([1.5], [41.5])
    assert copy["shared"]["stringArray"][markers["name"][0]] == "Waiting"
    assert markers["data"][0]["cause"]["stack"] == samples["stack"][2]


def test_the_chosen_weight_is_the_default_and_filters_apply_to_all():
    copy = converted(recording(), "--weight", "wall", "--hide", "read", "--ignore", "^b$")
    assert weights(top(copy)) == {"a": 2 * MS + 7, "main": 40 * MS}
    assert weights(top(copy, "--weight", "wait")) == {"main": 40 * MS}
    assert weights(top(copy, "--weight", "tracing")) == weights(top(copy))
    assert top(copy, "--weight", "samples")["total"] == 2
    assert copy["threads"][0]["samples"]["stack"][-1] is None  # where the last wait ends


def test_merged_files_have_one_sample_for_each_stack(tmp_path):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(recording()))
    merged = json.loads(run("convert", *[path] * 50, "--to", "firefox").stdout)
    assert merged["threads"][0]["samples"]["weight"] == [100, 50]
    assert weights(top(merged, "--weight", "cpu")) == {"a": 100 * MS, "b": 50 * MS}
    assert "has no sample times" in refusal(merged, "--time", "0..1s", status=USAGE)


def test_the_made_up_times_of_older_copies_are_not_used():
    thread = Thread([["a"], ["b"]], columns={"timeDeltas": [3, 5], "weight": [3, 5]})
    older = firefox.profile([thread], version=60, importedFrom="profq")
    assert weights(top(older)) == {"a": 3, "b": 5}
    assert "has no sample times" in refusal(older, "--time", "0..4ms", status=USAGE)
    assert "no weight 'wall'" in refusal(older, "--weight", "wall", status=USAGE)


def test_samples_that_a_viewer_cut_are_read_like_any_others():
    copy = converted(recording())
    del copy["threads"][0]["samples"]["profq"]
    assert weights(top(copy, "--time", "1ms..")) == {"a": 1, "b": 1}


@pytest.mark.parametrize(
    "key, cells, complaint",
    [
        ("state", [1, 1, 3, 1], "samples.profq.state[2] is 3"),
        ("tags", [None, 0, None, None], "samples.profq.tags[1] is 0"),
        ("duration", [-1, 0, 0, 0], "samples.profq.duration[0] is -1"),
        ("state", [1], "has 1 entries, but samples.stack has 4"),
        ("weights", [{}] * 6, "more than 5 weights"),
    ],
)
def test_damaged_columns_are_refused(key, cells, complaint):
    profile = recording()
    profile["threads"][0]["samples"]["profq"][key] = cells
    assert complaint in refusal(profile)


# With lld, an offset into the file differs from a relative address.
@pytest.mark.parametrize("linker", ["-no-pie", "-fuse-ld=lld"])
def test_addresses_outlive_the_conversion_and_names_the_binary(tmp_path, linker):
    binary = native.build(tmp_path, f"clang -O2 -g {linker} {native.C_FILES}")
    profile = native.pprof_of(binary, native.addresses_of(binary, "^work$"))
    copy, unnamed = converted(profile), converted(profile, "--no-symbols")
    listing = on(["annotate", "work"], profile, "--asm")["instructions"]
    assert any(row["self"] for row in listing)
    assert on(["annotate", "work"], copy, "--asm")["instructions"] == listing
    expected = weights(top(profile))
    assert weights(top(unnamed)) == expected
    binary.unlink()
    assert weights(top(copy)) == expected
