"""Files of profilers that profq does not read are named, and other text is claimed by no reader."""

import gzip

import pytest
from harness import refusal, top


def message(number, *parts):
    """A field of a protocol buffer."""
    body, size, length = b"".join(parts), sum(map(len, parts)), b""
    while size > 127:
        length, size = length + bytes([size & 127 | 128]), size >> 7
    return bytes([number << 3 | 2]) + length + bytes([size]) + body


def otlp(samples):
    profile = message(2, message(1, b"\x08\x01"), message(2, b"\x08\x01") * samples)
    return message(1, message(1), message(2, message(1), profile)) + message(2, message(5))


GHC_ROWS = "".join(
    f" {name:14}{'Main':20}{532:20}{0:20}    0.0  0.0\n" for name in ["CAF", "f"] * 9
)

# The word that names each, and a part of its advice.
FILES = [
    ("GHC", "ghcprof", "\tSun Time and Allocation Profiling Report\n\ttotal time = 1\n" + GHC_ROWS),
    ("GHC", "+RTS -p", {"program": "a", "arguments": [], "rts_arguments": ["-pj"]}),
    ("stackprof", "--stackcollapse", {"version": 1.2, "samples": 9, "gc_samples": 0}),
    ("stackprof", "raw: true", b"\4\b{\x10:\x0cversionf\x081.2:\x0fgc_samplesi\0"),
    ("pyinstrument", "-r speedscope", {"start_time": 1.5, "root_frame": {"function": "f"}}),
    ("pyinstrument", "--load", {"duration": 1, "start_call_stack": [], "frame_records": []}),
    ("Scalene", "py-spy", {"files": {"a.py": {}}, "max_footprint_mb": 0, "samples": []}),
    ("memray", "transform", b"memray\0\x0b\0\0\0"),
    ("memray", "transform", b'\4"M\x18@@\xc0\x9e\x17\0\0\xf1\0memray\0\x0b'),
    ("lz4", "lz4 -dc", b'\4"M\x18@@\xc0\x9e\x17\0\0\xf1\0main;f 1'),
    ("rbspy", "rbspy report", gzip.compress(b'rbspy02\n{"sample_rate":99}\n')),
    ("Austin", "mojo2austin", b"MOJ\3\1austin\x003.7.0\0"),
    ("--prof", "--cpu-prof", "v8-version,11,3,244,8,-node.38,0\n"),
    ("--prof", "--cpu-prof", "Statistical profiling result from v8.log, (6 ticks, 0 excluded).\n"),
    ("--prof", "--cpu-prof", {"code": [], "functions": [], "ticks": [{"tm": 1, "vm": 0}]}),
    ("trace of Go", "go tool trace", b"go 1.26 trace\0\0\0\1\1"),
    ("trace of Go", "go tool trace", b"go 1.9 trace\0\0\0\0\1\1"),
    ("OTLP", "pprof", otlp(2)),
    ("OTLP", "pprof", otlp(50_000)),
    ("OTLP", "pprof", {"dictionary": {}, "resourceProfiles": []}),
    ("Perfetto", "traceconv", message(1, message(6, b"\x10\x06"), b"\x18\x07\x50\x01") * 20_000),
    ("VTune", "collapse-vtune", "war:Filter is ON.\nFunction Stack,CPU Time:Self,Module\n"),
    ("massif", "dhat", "desc: (none)\ncmd: ./app\ntime_unit: i\n#-----------\nsnapshot=0\n"),
    ("gprof", "profq record", "Flat profile:\n\n  %   cumulative   self\n"),
    (
        "gprof",
        "profq record",
        "\t\t\tCall graph\n\ngranularity: each sample hit covers 2 byte(s)\n",
    ),
    ("gprof", "profq record", b"gmon\1\0\0\0"),
    ("gprof", "profq record", "call graph profile:\n  The sum of self and descendents is\n"),
    ("gprof", "profq record", "index  % time    self  children called     name\n"),
    ("Java heap", "pprof -proto", "--- heapz 1 ---\nformat = java\n 8 1 @ 0x3\n"),
    ("Java CPU", "pprof -proto", b"".join(n.to_bytes(4, "little") for n in (0, 3, 1, 100, 0))),
    ("Java CPU", "pprof -proto", b"".join(n.to_bytes(8, "little") for n in (0, 3, 1, 100, 0))),
    ("memleak", "heaptrack", "[10:00:00] Top 1 stacks with outstanding allocations:\n"),
    ("callgrind_annotate", "itself", "--\nProfile data file 'a'\n--\nEvents recorded:  Ir\n"),
    ("heaptrack_print", "own", 'reading file "a"\nfinished reading file, now analyzing data:\n'),
    ("perf report", "perf.data", "# Total Lost Samples: 0\n#\n# Samples: 1K of event 'cycles'\n"),
    ("offwaketime", "-f", "    waker:           a 1\n    f\n    target:          b 2\n        9\n"),
    (
        "bpftrace",
        "-f json",
        '{"type": "attached_probes", "data": {"probes": 1}}\n{"type": "map"}\n',
    ),
    ("dump_to_file", "Thread.print", '7\n\n#3 "main" WAITING\n    at java.base/T.f(T.java:1)\n'),
    ("dump_to_file", "Thread.print", {"threadDump": {"processId": "1", "threadContainers": []}}),
]


@pytest.mark.parametrize("name, advice, content", FILES, ids=[name for name, _, _ in FILES])
def test_another_profilers_file_is_named_with_advice(name, advice, content):
    said = refusal(content)
    assert "byte 0: this is " in said and name in said and advice in said


TABLES = {
    "rows of GHC": GHC_ROWS,
    "limits": "Max processes             63704                63704                processes\n" * 5,
    "sections": "  [ 1] .interp           0000000000000318          A\n" * 5,
    "a log": "started 1\n" + "served request number 12\n" * 50,
    "a call tree": f"{'':14}0x7f0010\n     0.5%  python  [unknown]  0000000000000000\n" * 5,
}


@pytest.mark.parametrize("kind", TABLES)
def test_other_text_with_numbers_is_no_profile(kind):
    assert "not a profile that profq reads" in refusal(TABLES[kind])


@pytest.mark.parametrize("name", ["memray", "MOJO", "go 1.2 trace", "\n\nmain"])
def test_a_folded_stack_may_start_like_one_of_them(name):
    assert top(f"{name};work 3\n")["total"] == 3
