"""Trace events: spans, embedded CPU profiles and Hermes samples."""

import json
import random
import subprocess
from collections import Counter

import pytest
from fixtures.chrome import (
    async_pair,
    chunk,
    clang_trace,
    devtools_trace,
    event,
    hermes_trace,
    profile_start,
    small_cpuprofile,
    span,
    span_trace,
)
from harness import as_bytes, codes, on, refusal, run, stacks, top, warning, weights
from tools import need

US = 1000


def microseconds(trace, *args):
    return {path: weight / US for path, weight in stacks(trace, *args).items() if weight}


def test_spans_nest_by_time_and_by_thread():
    assert microseconds(span_trace()) == {"outer": 6.5, "outer;inner": 3.5, "other": 2}
    assert microseconds(span_trace(), "--thread", "worker") == {"other": 2}
    assert weights(top(span_trace(), "--by", "category"))["io"] == 3500


@pytest.mark.parametrize(
    "events, expected",
    [
        ([span("b", 0, 1), span("a", 0, 3)], {"a": 2, "a;b": 1}),
        ([span("b", 2, 1), span("a", 0, 3), span("c", 3, 1)], {"a": 2, "a;b": 1, "c": 1}),
        ([event("B", "b", 0), event("E", "b", 1), span("a", 0, 3)], {"a": 2, "a;b": 1}),
        ([span("b", 0, 1), event("B", "a", 0), event("E", "a", 3)], {"a": 2, "a;b": 1}),
        ([span("a", 0, 2), event("E", "b", 1), event("B", "b", 1)], {"a": 2}),
        (
            [event("B", "a", 0), event("B", "b", 1), event("E", "a", 1), event("E", "b", 3)],
            {"a": 1, "b": 2},
        ),
        ([event("X", "a", 0, tdur=4)], {"a": 4}),
        ([span("a", 1.7e15, 1), span("b", 1.7e15 + 0.25, 0.5)], {"a": 0.5, "a;b": 0.5}),
    ],
)
def test_ties_and_odd_times(events, expected):
    assert microseconds(events) == expected
    assert not [code for code in codes(top(events)) if code.endswith(("-events", "-frames"))]


@pytest.mark.parametrize(
    "events, expected, code",
    [
        ([span("a", 0, 4), span("b", 1, 5)], {"a": 1, "a;b": 3, "b": 2}, "misnested-events"),
        ([span("a", 0, 4), event("E", None, 1)], {"a": 4}, "unopened-frames"),
        ([event("B", "a", 0), span("b", 1, 2)], {"a": 1, "a;b": 2}, "unclosed-frames"),
        ([span("a", 0, 4), event("X", "b", 1)], {"a": 4}, "skipped-events"),
    ],
)
def test_bad_spans_are_mended(events, expected, code):
    assert microseconds(events) == expected
    assert code in codes(top(events))


def test_shuffled_spans_match_their_tree():
    chance = random.Random(2)
    events, expected = [], Counter()
    pending = [([], 0, 10_000)]
    while pending:
        path, start, end = pending.pop()
        cuts = sorted(chance.sample(range(start + 1, end), 4)) if end - start > 8 else []
        expected[";".join(path)] += end - start
        for begin, finish in zip(cuts[::2], cuts[1::2]):
            name = chance.choice("abc")
            pair = [event("B", name, begin), event("E", name, finish)]
            events += chance.choice([pair, [span(name, begin, finish - begin)]])
            expected[";".join(path)] -= finish - begin
            pending.append((path + [name], begin, finish))
    del expected[""]
    chance.shuffle(events)
    assert microseconds(events) == expected


def test_py_spy_names_its_files():
    arguments = {"filename": "app.py", "line": 3}
    trace = [span("a", 0, 2, cat="py-spy", args=arguments), span("b", 2, 1, args=arguments)]
    assert [row["file"] or None for row in top(trace)["functions"]] == ["app.py", None]


@pytest.mark.parametrize("ending", [b"", b",", b",\n", b",]"])
def test_an_unterminated_array_is_valid(ending):
    assert top(as_bytes(span_trace())[:-1] + ending) == top(span_trace())


def test_the_first_event_may_be_empty():
    assert top([{}, *span_trace()]) == top(span_trace())


@pytest.mark.parametrize("opening", [b"[", b'{"traceEvents":['])
def test_a_cut_trace_is_read_as_far_as_it_goes(opening):
    whole = as_bytes(span("a", 0, 2))
    result = top(opening + whole + b"," + as_bytes(span("b", 5, 25))[:-2])
    assert weights(result) == {"a": 2 * US}
    assert "cut-short" in codes(result)
    assert "expected" in refusal(opening + whole + b",oops," + whole)


def test_chunks_join_in_time_order_on_the_profiled_thread():
    expected = {"main": 60, "main;work": 30}
    assert microseconds(devtools_trace(), "--thread", "CrRendererMain") == expected


def test_spans_are_never_added_to_samples():
    assert "--weight spans" in warning(top(devtools_trace()), "spans-left-out")
    assert weights(top(devtools_trace(), "--weight", "samples"), "total") == {"main": 3, "work": 1}
    assert microseconds(devtools_trace(), "--weight", "spans") == {"RunTask": 500}


def test_an_id_repeats_across_processes():
    events = []
    for pid, name in ((1, "a"), (2, "b")):
        nodes = [(1, "(root)", None), (2, name, 1)]
        events += [profile_start(0, pid), chunk(5, nodes, [2] * pid, [1] * pid, pid)]
    assert stacks(events, "--weight", "samples") == {"a": 1, "b": 2}


def test_a_whole_profile_in_one_event():
    data = {"data": {"cpuProfile": small_cpuprofile()}}
    assert stacks([event("I", "CpuProfile", 0, args=data)]) == stacks(small_cpuprofile())


def test_a_trimmed_profile_may_lack_children():
    profile = small_cpuprofile()
    profile["nodes"][0]["children"].append(426)
    result = top([event("I", "CpuProfile", 0, args={"data": {"cpuProfile": profile}})])
    assert result["total"] == 150 * US
    assert "missing-nodes" in codes(result)


def test_a_chunk_with_a_clock_of_its_own():
    data = {"data": {"cpuProfile": small_cpuprofile()}}
    trace = [profile_start(0), event("P", "ProfileChunk", 1, id="0x1", args=data)]
    assert stacks(trace) == stacks(small_cpuprofile())


def test_samples_without_times_are_counted():
    result = top([profile_start(0), chunk(1, [(1, "a", None)], [1, 1], [])])
    assert (result["unit"], result["total"]) == ("samples", 2)
    assert "missing-times" in codes(result)


def test_hermes_samples():
    assert microseconds(hermes_trace(), "--thread", "js") == {"[root];work": 30}
    assert stacks(hermes_trace(), "--weight", "samples") == {"[root];work": 2, "[root]": 1}


def test_cyclic_stack_frames_are_refused():
    trace = hermes_trace()
    trace["stackFrames"]["1"]["parent"] = 2
    assert "cycle" in refusal(trace)


def by_tag(trace, key, *args):
    grouped = weights(top(trace, "--by", f"tag:{key}", *args))
    return {value: weight / US for value, weight in grouped.items()}


def test_clang_has_one_thread_and_no_summaries():
    result = top(clang_trace())
    assert (result["total"], codes(result)) == (100 * US, [])
    assert weights(result, "total")["Source"] == 60 * US
    assert len(top(clang_trace(), "--by", "thread")["groups"]) == 1
    assert by_tag(clang_trace(), "detail") == {
        "inner.h": 20,
        "a.h": 20,
        "b.h": 20,
        "f": 10,
        "[none]": 30,
    }


def test_a_span_called_total_is_no_summary():
    assert microseconds([span("Total price", 0, 4, args={"count": 1})]) == {"Total price": 4}


def test_other_spans_show_which_of_two_equal_ones_is_the_parent():
    assert microseconds(clang_trace())["ExecuteCompiler;Backend;OptFunction"] == 10
    as_they_start = [span("all", 0, 9), span("a", 1, 2), span("b", 1, 2)]
    assert microseconds(as_they_start) == {"all": 7, "all;a;b": 2}


def test_a_real_compilation(tmp_path):
    need("clang")
    (tmp_path / "a.c").write_text("#include <stdio.h>\nint main(void) { return puts(0); }\n")
    command = ["clang", "-ftime-trace", "-ftime-trace-granularity=0", "-c", "a.c"]
    subprocess.run(command, cwd=tmp_path, check=True)
    events = json.loads((tmp_path / "a.json").read_text())["traceEvents"]
    sums = {each["name"]: each.get("dur") for each in events}
    assert top(tmp_path / "a.json")["total"] == pytest.approx(
        sums["Total ExecuteCompiler"] * US, abs=2 * US
    )
    assert any(path.endswith("/stdio.h") for path in by_tag(tmp_path / "a.json", "detail"))


def test_async_spans_that_nest_count_in_any_order():
    events = [event("B", "task", 0), event("E", "task", 10)]
    events += async_pair("load", 1, 9) + async_pair("load", 2, 4, 2)
    for trace in (events, events[::-1], sorted(events, key=lambda each: each["ts"])):
        assert microseconds(trace) == {"task": 2, "task;load": 6, "task;load;load": 2}
        assert not codes(top(trace))


@pytest.mark.parametrize(
    "events, left_out",
    [
        (async_pair("fetch", 5, 15), 1),
        (async_pair("fetch", -5, 5), 1),
        (
            async_pair("fetch", 1, 5) + async_pair("fetch", 3, 7, 2) + async_pair("fetch", 8, 9, 3),
            3,
        ),
        ([event("b", "fetch", 1, id=1), event("e", "fetch", 2, tid=2, id=1)], 1),
        ([event("b", "fetch", 1, id2={"local": 1}), event("e", "fetch", 2, id2={"local": 2})], 1),
    ],
)
def test_other_async_spans_are_left_out(events, left_out):
    trace = [span("task", 0, 10), *events]
    assert microseconds(trace) == {"task": 10}
    assert f": {left_out};" in warning(top(trace), "async-spans")


def test_an_async_end_without_a_beginning_is_reported():
    result = top([span("task", 0, 10), event("e", "fetch", 2, id=1)])
    assert "never began: 1;" in warning(result, "async-spans")


def long_trace():
    """Over three chunks, with what could pass for events inside events."""
    decoys = [span("decoy", 0, 5)] * 3
    odd = [{}, {"list": decoys}, {"text": json.dumps(decoys)}, {"data": {"startTime": 1}}]
    events = []
    for at in range(6000):
        events.append(span("inner", 10 * at + 1, 2.5, tid=at % 3, args=odd[at % 4]))
        events.append(span("outer" if at % 7 else 'out"er', 10 * at, 5, tid=at % 3))
    events.insert(7000, event("I", "long", 0, args={"list": decoys * 3000}))
    return {"traceEvents": events, "others": decoys * 3000}


@pytest.mark.parametrize("indent", [None, 0])
def test_jobs_read_a_long_trace_alike(tmp_path, indent):
    path = tmp_path / "trace.json"
    text = json.dumps(long_trace(), indent=indent)
    path.write_text(text)
    outer = {"outer": 5142 * 2.5, 'out"er': 858 * 2.5}
    expected = outer | {f"{name};inner": weight for name, weight in outer.items()}
    for jobs in (1, 3):
        assert microseconds(path, "--jobs", jobs) == expected
    place = text.index('"dur": 2.5', len(text) * 2 // 3) + len('"dur": ')
    path.write_text(text[:place] + "?" + text[place:])
    for jobs in (1, 3):
        assert f"byte {place}:" in run("top", path, "--jobs", jobs, status=3).stderr


def test_args_are_tags_that_inner_spans_inherit():
    inner = {"n": 2, "data": {"url": "u", "deep": {"x": 1}}, "list": [1], "path": None, "ok": True}
    trace = [
        span("own", 6, 1, args={"path": "b", "name": "x", "line": 7}),
        span("inner", 1, 2, args=inner),
        event("E", "outer", 10, args={"n": 9}),
        event("B", "outer", 0, args={"path": "a", "n": 1}),
        event("i", "mark", 11, args={"path": "c"}),
        span("after", 10, 5),
    ]
    assert by_tag(trace, "path") == {"a": 9, "b": 1, "[none]": 5}
    assert by_tag(trace, "n") == {"9": 8, "2": 2, "[none]": 5}
    assert by_tag(trace, "data.url") == {"u": 2, "[none]": 13}
    assert microseconds(trace, "--tag", "path=a", "--tag", "ok=true") == {"outer;inner": 2}
    assert microseconds(trace, "--tag", "name=x", "--tag", "line=7") == {"outer;own": 1}
    assert "path=a" in on("info", trace)["tags"]


def test_tags_are_read_to_the_end_of_a_long_trace():
    trace = [span("a", at, 1, args={"late": at >= 2500}) for at in range(3000)]
    assert by_tag(trace, "late") == {"false": 2500, "true": 500}


def test_a_huge_argument_does_not_refuse_a_trace():
    trace = [span("a", 0, 1, args={"page": "x" * 5000})]
    assert list(by_tag(trace, "page", "--limit", "name-length=400")) == ["x" * 100]


@pytest.mark.parametrize(
    "spelling", ["176000000000000{}.{}", '"176000000000000{}.{}"', "1.76000000000000{}{}e+15"]
)
def test_epoch_times_keep_their_nanoseconds(spelling):
    spans = [("all", 0, "079", 9), ("a", 1, "682", 2.838), ("b", 4, "569", 1.826)]
    events = [
        f'{{"name":"{name}","ph":"X","ts":{spelling.format(whole, part)},"dur":{length}}}'
        for name, whole, part, length in spans
    ]
    on_another_clock = as_bytes(span("other", 0, 1)).decode()
    trace = f"[{on_another_clock},{','.join(events)}]"
    assert stacks(trace) == {"all": 4336, "all;a": 2838, "all;b": 1826, "other": 1000}


def test_epoch_times_of_samples():
    trace = hermes_trace()
    for sample in trace["samples"]:
        sample["ts"] = f"1760000000000000.{sample['ts']}"
    assert stacks(trace) == {"[root];work": 30}


def test_threads_share_one_time_axis():
    trace = [span("late", 1000, 10), span("early", 0, 10, tid=2)]
    assert microseconds(trace, "--time", "0..500us") == {"early": 10}


@pytest.mark.parametrize("word", ["NaN", "Infinity", "-Infinity", "nan", "-nan", "inf"])
def test_a_bare_nan(word):
    arguments = {"loss": "?", "all": [1, "?", {"x": "?"}], "line": "?"}
    trace = [span("a", 0, 4, args=arguments), event("C", "n", 1, args={"n": "?"}, tts="?")]
    text = json.dumps([*trace, span("b", 1, "?"), span("c", "?", 1)]).replace('"?"', word)
    assert microseconds(text) == {"a": 4}
    assert ": 2;" in warning(top(text), "skipped-events")
    assert by_tag(text, "loss") == {word: 4}


def spinning(number, start, count, tid=1):
    """A profile with a sample every 10 microseconds, the last of which takes no time."""
    nodes = [(1, "(root)", None), (2, f"spin{number}", 1)]
    deltas = [0] + [10] * (count - 1)
    return [
        profile_start(start, tid=tid, number=number),
        chunk(start + 1, nodes, [2] * count, deltas, number=number),
    ]


def test_profiles_of_one_thread_count_their_shared_time_once():
    trace = spinning(1, 25, 6) + spinning(2, 0, 5) + spinning(3, 5, 3)
    assert microseconds(trace) == {"spin2": 40, "spin1": 35}
    assert stacks(trace, "--weight", "samples") == {"spin2": 5, "spin1": 5}
    assert "overlapping-profiles" in codes(top(trace))


@pytest.mark.parametrize("second", [spinning(2, 40, 5), spinning(2, 0, 5, tid=2)])
def test_profiles_of_other_times_or_threads_add_up(second):
    result = top(spinning(1, 0, 5) + second)
    assert result["total"] == 80 * US
    assert "overlapping-profiles" not in codes(result)


def test_a_missing_node_costs_only_its_samples():
    nodes = [(1, "(root)", None), (2, "a", 1), (3, "orphan", 8)]
    trace = [profile_start(0), chunk(1, nodes, [2, 9, 3, 2], [0, 10, 20, 30])]
    assert microseconds(trace) == {"a": 10, "orphan": 30}
    assert "1 of 4" in warning(top(trace), "missing-nodes")
    trace = hermes_trace()
    trace["samples"][0]["sf"] = 77
    assert microseconds(trace) == {"[root];work": 20}
    assert "1 of 3" in warning(top(trace), "missing-nodes")


@pytest.mark.parametrize(
    "extra, has_calls",
    [
        ({"cat": "app"}, True),
        ({"cat": "py-spy"}, False),
        ({"cat": "sampleEvent"}, False),
        ({"args": {"funcLine": "3"}}, False),
    ],
)
def test_events_made_from_samples_are_not_calls(extra, has_calls):
    trace = as_bytes([event("B", "a", 0, **extra), event("E", "a", 5, **extra)])
    assert ("Calls" in run("top", "-", stdin=trace).stdout) == has_calls
    assert microseconds(trace) == {"a": 5}
