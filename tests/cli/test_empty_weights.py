"""A weight may be empty in a file that has samples. Every format must say which is the case."""

import pytest
from fixtures import gecko
from fixtures.firefox import Thread, profile
from fixtures.jfr import Chunk
from fixtures.pprof import Pprof
from harness import BAD_INPUT, as_bytes, codes, run, top, warning


def locks():
    types = "cpu/nanoseconds", "alloc/bytes", "lock_time/nanoseconds"
    return Pprof(*types).sample("main", 5, 0, 0).sample("", 0, 7, 0).bytes()


def speedscope(*profiles):
    sampled = [
        {"type": "sampled", "unit": unit, "samples": [[0]] * len(weights), "weights": weights}
        for unit, weights in profiles
    ]
    return {"shared": {"frames": [{"name": "a"}]}, "profiles": sampled}


def idle_gecko():
    thread = gecko.thread([(["a"], 0, 0), (["a"], 1, 0)])
    return gecko.process(thread, sampleUnits={"threadCPUDelta": "µs"})


def only_allocations():
    table = {"stack": [["a"]], "time": [1], "weight": [64]}
    return profile([Thread([], allocations={"jsAllocations": table})])


def stackless_execution():
    chunk = Chunk().sample("A.run", stackTrace=0)
    return chunk.sample("A.new", "jdk.ObjectAllocationOutsideTLAB", allocationSize=64).bytes()


INSTANT = {
    "nodes": [
        {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
        {"id": 2, "callFrame": {"functionName": "a"}},
    ],
    "startTime": 5,
    "endTime": 5,
    "samples": [2],
    "timeDeltas": [0],
}
CPU = ["--weight", "cpu"]
CASES = {
    "pprof": (locks(), [], "cpu, samples"),
    "firefox": (profile([Thread([["a"]], columns={"threadCPUDelta": [0]})]), CPU, "samples, wall"),
    "firefox allocations": (only_allocations(), [], "js-allocated"),
    "gecko": (idle_gecko(), CPU, "samples, wall"),
    "jfr": (stackless_execution(), [], "alloc, jdk.ObjectAllocationOutsideTLAB"),
    "speedscope": (speedscope(("seconds", [0, 0])), [], "samples"),
    "speedscope units": (speedscope(("seconds", []), ("bytes", [8])), [], "bytes"),
    "chrome": (INSTANT, [], "samples"),
    "folded": ("main;a 5 0\nmain;b 7 0\n", [], "before"),
    "perf script": ("app 7 1.5: 0 cycles:\n\t  10 a (/bin/app)\n\n", [], "samples"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_weights_with_data_are_named(case):
    content, args, names = CASES[case]
    result = top(content, *args)
    assert result["total"] == 0 and "no-samples" not in codes(result)
    assert warning(result, "empty-weight").endswith(f"has data: {names}")
    for name in names.split(", "):
        assert top(content, "--weight", name)["total"] > 0


@pytest.mark.parametrize(
    "content, cause",
    [
        (profile([Thread([None, None])]), "has no stack"),
        (Chunk().sample("A.fail", "jdk.JavaExceptionThrow").bytes(), "jdk.JavaExceptionThrow"),
    ],
)
def test_samples_that_no_weight_holds(content, cause):
    result = top(content)
    assert cause in warning(result, "empty-weight") and "no-samples" not in codes(result)


@pytest.mark.parametrize(
    "content", [profile([Thread([])]), Pprof("a/count", "b/count").bytes(), Chunk().bytes()]
)
def test_a_file_without_samples(content):
    assert codes(top(content)) == ["no-samples"]


@pytest.mark.parametrize("case", ["pprof", "speedscope"])
def test_a_gate_does_not_pass_on_an_empty_weight(tmp_path, case):
    (tmp_path / "run").write_bytes(as_bytes(CASES[case][0]))
    done = run("diff", tmp_path / "run", tmp_path / "run", "--fail-above", 2, status=BAD_INPUT)
    assert "weight is empty" in done.stderr
