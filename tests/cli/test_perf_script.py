"""The text of perf script, in the variants that -F gives."""

import pytest
from fixtures.perf_script import CHAINS, FLAT, HYBRID
from harness import USAGE, codes, refusal, run, stacks, top, warning, weights

HEADER = "app 11 5.000000: 1 cycles:\n"
CHAIN = "\t            1280 leaf+0x8 (/opt/demo/app)\n\t            1100 main+0x2 (/opt/demo/app)\n"


def test_chains_are_leaf_first_and_the_last_needs_no_blank_line():
    assert stacks(CHAINS) == {
        "main;outer;inner;do_read": 1000,
        "main;La/B;::f;Lc/D;::g": 3000,
        "0x0;demo::work(int)": 5000,
    }
    assert "skipped-lines" not in codes(top(CHAINS))


@pytest.mark.parametrize(
    "weight, unit, total",
    [("period", "nanoseconds", 9000), ("cpu", "nanoseconds", 9000), ("samples", "samples", 3)],
)
def test_weights(weight, unit, total):
    result = top(CHAINS, "--weight", weight)
    assert (result["unit"], result["total"]) == (unit, total)


def test_threads_times_and_categories():
    assert top(CHAINS, "--thread", "my app 2")["total"] == 4000
    assert top(CHAINS, "--pid", 10)["total"] == 9000
    assert top(CHAINS, "--time", "1s..3s")["total"] == 5000
    assert weights(top(CHAINS, "--by", "category")) == {"Kernel": 1000, "JIT": 3000, "User": 5000}


def test_inlined_frames_belong_to_their_host():
    assert set(stacks(CHAINS, "--no-inline")) >= {"main;outer;do_read", "main;La/B;::f"}
    assert {row["name"]: row["library"] for row in top(CHAINS)["functions"]}["inner"] == "app"


def test_a_function_that_perf_only_calls_inlined_is_not_folded_into_its_caller():
    text = HEADER + "\t           f79cd __GI_read+0xd (inlined)\n" + CHAIN
    assert stacks(text, "--no-inline") == {"main;leaf;__GI_read": 1}


def test_source_lines():
    text = HEADER + (
        "\t            113c f+0x13\n  a.c:1 (inlined)\n"
        "\t            113c main+0x13 (/opt/demo/app)\n  a.c:2\n"
        "\t            1060 _start+0x20 (/opt/demo/app)\n  ??:0\n"
        "\t            2060 boot+0x20 (/opt/demo/app)\n  app[2060]\n"
    )
    assert stacks(text) == {"boot;_start;main;f": 1}
    assert weights(top(text, "--no-inline")) == {"main": 1}
    assert ["a.c:1" in name for name in weights(top(text, "--by", "line"))] == [True]
    assert "skipped-lines" not in codes(top(text))


@pytest.mark.parametrize(
    "header, total",
    [
        ("dd 29776 666709.771979:        700 cpu-clock: ", 700),
        ("iperf 27409/28744 [000] 441995.133575: cpu-clock: ", 1),
        ("java 19983 cycles:", 1),
        ("worker 2 19983 cycles:", 1),
        ("tmux: server 19983        700 cycles:u: ", 700),
        ("Gecko\t25122 [007] 115539.936601:\t\t700 task-clock:u:", 700),
        ("sh 7 [001] K      1.000000001:        700 cpu_core/cycles/P: ", 700),
        ("sleep 7 [001]  1.5: sched:sched_switch: prev_comm=a 2.5: b ==> next_pid=3", 1),
        (":-1    -1 [001]  1.5:        700 cycles: ", 700),
        ("19129/19129  1178.794953: ", 1),
        (" 1178.794953: cpu-clock: ", 1),
        ("  10101010 cpu-clock: ", 10101010),
        ("sh 19129        700 ", 700),
        ("sh 19129 ", 1),
        ("abcdef012 cycles: ", 1),
        ("sh ", 1),
        ("", 1),
    ],
)
def test_headers(header, total):
    text = f"{header}\n{CHAIN}\n" * 2
    for saved in (text, text.replace("\n", "\r\n"), text.replace("\n\t", "\n        ")):
        assert stacks(saved) == {"main;leaf": 2 * total}
        assert "skipped-lines" not in codes(top(saved))


@pytest.mark.parametrize(
    "header",
    [
        "              dd 19129  1178.794953:          1 cycles: ",
        "              dd 19129  1178.794953: sched:sched_switch: prev_pid=1 ==> next_prio=120",
        "                 19129  1178.794953:          1 cycles: ",
        "                 19129 [001] U  1178.794953:          1 cycles: ",
        "              dd 19129 cycles: ",
        "                 19129 cycles: ",
        "                   19129 [001]          1 cycles: ",
        "                 19129          1 ",
        "                 19129 ",
        "                 ",
        "       abcdef012  1178.794953: ",
        "      1/1                1 cycles: ",
        "              dd 19129 ",
        "19129          1 ",
        "",
    ],
)
def test_samples_without_call_chains(header):
    lines = [" ffffffff8167cdd1 fault ([kernel.kallsyms])", "     55af50e49280 main (/opt/app)"]
    assert stacks("".join(f"{header}{line}\n" for line in lines)) == {"fault": 1, "main": 1}


@pytest.mark.parametrize(
    "frame, name, library",
    [
        ("1280 a::f(int (*)(char)) const+0x8 (/opt/x (1)/app)", "a::f(int (*)(char)) const", "app"),
        ("1280 f+0xffff018fd5dce000 (/opt/demo/app (deleted))", "f", "app"),
        ("1280 f@plt (/opt/demo/app+0x1280)", "f@plt", "app"),
        ("1280 std::function<void (int)>::call", "std::function<void (int)>::call", None),
        ("1280 f(int)", "f(int)", None),
        ("1280 P::operator->+0x1 (/opt/demo/app)", "P::operator->", "app"),
        ("1280 demo::run::h0123456789abcdef+0x1 (/opt/demo/app)", "demo::run", "app"),
        ("1280 LazyCompile: a.js:1 (/tmp/perf-4194400.map)", "LazyCompile: a.js:1", "[jit]"),
        ("1280 RegExp:a->b (/tmp/jitted-4194400-3.so)", "RegExp:a->b", "[jit]"),
        ("7f0000001280 [unknown] (/opt/demo/libdemo.so)", "0x7f0000001280", "libdemo.so"),
        ("1280 (/opt/demo/app)", "0x1280", "app"),
        ("1280", "0x1280", None),
        ("ffffffff81000010 [unknown] ([unknown])", "[kernel]", None),
    ],
)
def test_frames(frame, name, library):
    (row,) = top(f"{HEADER}\t{frame}\n")["functions"]
    assert (row["name"], row["library"] or None) == (name, library)


def test_frames_need_no_indent():
    text = "java 19983 cycles:\nffffffff8103d0ca msr ([kernel.kallsyms])\nd70 _start (/lib/ld.so)\n"
    assert stacks(text) == {"_start;msr": 1}


def test_a_colon_in_a_command_is_no_event_where_none_are_printed():
    assert stacks(f"sh 19129 \n{CHAIN}\ntmux: server 19983 \n{CHAIN}\n") == {"main;leaf": 2}


def test_waits_are_time_but_not_cpu_time():
    text = f"app 11 18446744069.414584:   25000000 offcpu-time: \n{CHAIN}"
    assert (top(text)["unit"], top(text)["total"]) == ("nanoseconds", 25_000_000)
    assert top(text, "--on-cpu")["total"] == 0
    assert "no weight 'cpu'" in refusal(text, "--weight", "cpu", status=USAGE)


def test_events_are_not_added_together():
    result = top(FLAT)
    assert (result["unit"], weights(result)) == ("count", {"read": 1, "copy": 900})
    assert "page-faults (1 sample)" in warning(result, "other-events")
    assert weights(top(FLAT, "--weight", "page-faults")) == {"fill": 7}
    assert top(FLAT, "--weight", "samples")["total"] == 2
    known = "period, samples, cycles:u, page-faults"
    assert known in refusal(FLAT, "--weight", "cpu", status=USAGE)


def test_other_records_are_not_samples():
    record = "app 11 4.000000: PERF_RECORD_COMM exec: app:11/11\n"
    result = top(record + HEADER + CHAIN + "\n" + record)
    assert result["total"] == 1 and not {"skipped-lines", "other-events"} & set(codes(result))


def test_messages_and_frames_without_a_header_are_skipped():
    text = CHAIN + "\nWarning:\n" + HEADER + CHAIN + "\nProcessed 9 events and lost 1 chunks!\n"
    assert stacks(text) == {"main;leaf": 1}
    assert "4 unreadable lines, the first at line 1" in warning(top(text), "skipped-lines")


def test_a_sample_that_is_cut_off_inside_a_frame_is_left_out():
    result = top(HEADER + CHAIN + "\n" + HEADER + CHAIN[:-22])
    assert result["total"] == 1 and "line 5" in warning(result, "cut-short")


def test_a_header_that_is_cut_off_is_not_taken_for_foreign_text():
    result = top(HEADER + CHAIN + "\n" + HEADER[: HEADER.index(":") + 2])
    assert result["total"] == 1 and "line 5" in warning(result, "cut-short")
    assert "skipped-lines" not in codes(result)


def test_a_file_with_no_sample_is_refused():
    assert "no line is readable" in refusal("some words.\n", "--input-format", "perf-script")


def test_a_stack_that_is_too_deep_names_its_line():
    text = HEADER + CHAIN + "\n" + HEADER + CHAIN * 9
    assert "line 5: the stack is too deep" in refusal(text, "--limit", "stack-depth=9")


def test_samples_may_straddle_chunks(tmp_path):
    path = tmp_path / "long.txt"
    path.write_text((CHAINS + "\n") * 3000 + HEADER.replace("cycles", "cpu-clock") + CHAIN * 50000)
    assert weights(top(path, "--weight", "samples")) == {
        "do_read": 3000,
        "Lc/D;::g": 3000,
        "demo::work(int)": 3000,
        "leaf": 1,
    }
    assert len({run("top", path, "--json", "--jobs", jobs).stdout for jobs in (1, 8)}) == 1


def test_an_event_may_be_named_without_its_modifiers():
    text = "app 1 1.0: 5 faults:u:\n\t10 f (/app)\n\napp 1 2.0: 7 cycles:Pu:\n\t20 g (/app)\n\n"
    assert weights(top(text, "--weight", "cycles")) == {"g": 7}


def test_an_events_own_name_wins_over_an_abbreviation():
    text = "".join(
        f"dd 21 1.{time:06}: {period} {event}: 10 {name} (/opt/dd)\n"
        for time, period, event, name in [(1, 5, "cycles:u", "user"), (2, 7, "cycles", "any")]
    )
    assert weights(top(text, "--weight", "cycles")) == {"any": 7}
    assert weights(top(text, "--weight", "cycles:u")) == {"user": 5}


def test_a_thread_without_a_name_keeps_its_samples_where_no_time_is_printed():
    text = "".join(
        f"{comm:>16} {tid:7} {period:10} cycles:  {0x401000:16x} {name} (/opt/app)\n"
        for comm, tid, period, name in [("app", 7, 1, "f"), ("", 8, 20, "g"), ("", 9, 300, "h")]
    )
    assert stacks(text) == {"f": 1, "g": 20, "h": 300}
    assert sorted(weights(top(text, "--by", "thread")).values()) == [1, 20, 300]


def test_names_that_look_like_other_fields_where_no_ids_are_printed():
    text = "".join(f"{comm} cycles: \n{CHAIN}\n" for comm in ("app", "123", "tmux: server"))
    assert stacks(text) == {"main;leaf": 3}


def test_kinds_of_core_are_one_event():
    for args in ([], ["--weight", "cycles"], ["--weight", "cycles:P"]):
        assert stacks(HYBRID, *args) == {"rare": 5, "busy": 995}
    totals = {"samples": 2, "instructions": 34, "cpu_atom/cycles/P": 5, "cpu_core/cycles/P": 995}
    assert {name: top(HYBRID, "--weight", name)["total"] for name in totals} == totals
    left_out = warning(top(HYBRID), "other-events").split(", not ")[1]
    assert "instructions" in left_out and "cycles" not in left_out


def test_chains_of_precise_events_lack_the_sampled_address():
    for event in ("cycles:Pu", "cpu_core/cycles/P", "cpu/mem-loads,ldlat=30/pp"):
        assert "perf.data" in warning(
            top(HEADER.replace("cycles", event) + CHAIN), "inexact-leaves"
        )
    for event in ("cycles:u", "cpu-clock:pppH", "cpu/period=9/u", "sched:sched_wakeup"):
        assert "inexact-leaves" not in codes(top(HEADER.replace("cycles", event) + CHAIN))
    assert "inexact-leaves" not in codes(top(HYBRID))


def test_chains_that_stop_at_the_limit_are_counted_without_inlined_frames():
    call = "\t            1280 inner+0x8 (inlined)\n\t            1280 down+0x8 (/opt/demo/app)\n"
    message = warning(top(HEADER + call * 127), "truncated-stacks")
    assert "127 frames" in message and "kernel.perf_event_max_stack" in message
    for depth in (64, 126, 200):
        assert "truncated-stacks" not in codes(top(HEADER + call * depth))


@pytest.mark.parametrize(
    "sample, extra",
    [
        (HEADER + CHAIN, "       1a2b3c4d0\n"),  # phys_addr
        (HEADER + CHAIN, "\napp 11 5.000000: \tmetric:    0.50  insn per cycle\n"),
        (HEADER[:-1] + "      1280 leaf (/app)\n", "\t0000000000401000\tinsn: 90\n"),  # brstackinsn
    ],
)
def test_further_fields_are_neither_frames_nor_samples(sample, extra):
    assert stacks(sample + extra) == stacks(sample)
    assert "other-events" not in codes(top(sample + extra))
