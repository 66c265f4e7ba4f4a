"""The summary's findings, and the kinds of cost behind --by cost and --cost."""

import shlex

import pytest
from fixtures import firefox, jfr
from fixtures.schedules import SERVING, program, staged, stalling
from harness import USAGE, as_bytes, on, refusal, run, run_json, top, weights


def folded(stacks):
    return "".join(f"{stack} {count}\n" for stack, count in stacks.items()).encode()


def findings(profile, *args):
    found = on("summary", profile, *args)["findings"]
    return [(each["code"], each["name"], round(each["share"], 2)) for each in found]


KINDS = {
    "main;malloc": "allocation",
    "_int_free": "allocation",
    "main;__GI___libc_free": "allocation",
    "main;malloc;sysmalloc;mmap;entry_SYSCALL_64_after_hwframe": "allocation",
    "main;je_arena_malloc_hard": "allocation",
    "main;tc_newarray": "allocation",
    "main;mi_malloc_small": "allocation",
    "main;operator new(unsigned long)": "allocation",
    "app::run;alloc::alloc::alloc": "allocation",
    "main.run;runtime.mallocgcSmallNoscan": "allocation",
    "main;_PyObject_Malloc": "allocation",
    "main;__memmove_avx_unaligned_erms": "copying",
    "main;ns::Row<int>::Row(ns::Row<int> const&)": "copying",
    "app::run;<app::Row as core::clone::Clone>::clone::h0123456789abcdef": "copying",
    "run (app.py:1);deepcopy (/usr/lib/python3.11/copy.py:146)": "copying",
    "App.run;java/util/Arrays.copyOfRange": "copying",
    "main;___pthread_mutex_lock;entry_SYSCALL_64": "locking",
    "main.run;sync.(*Mutex).lockSlow": "locking",
    "app::run;std::sync::Mutex<T>::lock": "locking",
    "main.run;runtime.mallocgc;runtime.gcAssistAlloc": "gc",
    "(garbage collector)": "gc",
    "Thread::call_run;G1ParScanThreadState::steal_and_trim_queue": "gc",
    "JavaThread::run;CompileBroker::compiler_thread_loop;malloc": "compiling",
    "main;memset;asm_exc_page_fault;clear_page_erms": "page-faults",
    "main;__GI___libc_write": "system-calls",
    "main;do_syscall_64;memcpy": "system-calls",
    "main;ns::Row::Row(ns::Other const&)": "other",
    "main;ns::Row::Row(ns::RowKey const&)": "other",
    "__clone3;start_thread;work": "other",
    "read (app.py:3)": "other",
    "read (/usr/lib/python3.11/gzip.py:3)": "other",
    "main;free_list_length": "other",
}


@pytest.mark.parametrize("kind", sorted(set(KINDS.values())))
def test_each_stack_has_one_kind(kind):
    profile = folded({stack: 1 << i for i, stack in enumerate(KINDS)})
    expected = sum(1 << i for i, each in enumerate(KINDS.values()) if each == kind)
    assert weights(top(profile, "--by", "cost"))[kind] == expected
    assert top(profile, "--cost", kind)["total"] == expected


ALLOCATING = folded({"main;parse;malloc": 300, "main;log;free": 50, "main;solve": 650})


def test_hiding_frames_changes_no_kind():
    assert weights(top(ALLOCATING, "--by", "cost", "--mine")) == {"other": 650, "allocation": 350}
    assert weights(top(ALLOCATING, "--cost", "allocation", "--mine")) == {"parse": 300, "log": 50}


def test_diff_and_timeline_group_by_cost(tmp_path):
    (tmp_path / "a").write_bytes(folded({"main;parse;malloc": 30, "main;solve": 650}))
    (tmp_path / "b").write_bytes(ALLOCATING)
    changes = run_json("diff", tmp_path / "a", tmp_path / "b", "--by", "cost")["changes"]
    assert (changes[0]["name"], changes[0]["delta"]) == ("allocation", 320)
    rows = on("timeline", program([(100, ["a;malloc"]), (101, ["b"])]), "--by", "cost")["rows"]
    assert {row["name"]: sum(row["weights"]) for row in rows} == {"allocation": 100, "other": 101}


def test_a_wrong_kind_is_refused():
    assert "'allocation'" in refusal(ALLOCATING, "--cost", "alocation", status=USAGE)


def test_a_finding_leads_and_its_command_shows_the_evidence(tmp_path):
    path = tmp_path / "app.folded"
    path.write_bytes(ALLOCATING)
    assert findings(ALLOCATING) == [("allocation", "parse", 0.35)]
    shown = run(path).stdout
    assert shown.split("\n\n")[1].startswith("Findings\n35% of the samples is allocation, mostly")
    command = run_json(path)["findings"][0]["command"]
    assert run_json(*shlex.split(command)[1:])["total"] == 350


@pytest.mark.parametrize(
    "helper", ["Row::Row(Row const&)", "Row::~Row()", "xmalloc", "<app::Row as Clone>::clone"]
)
def test_the_caller_answers_for_a_helper(helper):
    assert findings(folded({f"main;sort;{helper};malloc": 100})) == [("allocation", "sort", 1)]


@pytest.mark.parametrize(
    "profile",
    [
        folded({"main;solve": 1000}),
        folded({"main;write(Report const&)": 99, "main;send;encode": 99, "tc_newton_step": 99}),
        folded({"main;solve": 910, "main;malloc": 90}),
        folded({"main;solve": 10, "main;malloc": 9}),
        folded({"main;solve": -100, "main;malloc": 300}),
        program([(2000, SERVING)], [(2000, SERVING)]),
        program([(2000, SERVING)], [(2000, ["tick;wait"])]),
        program([(2000, SERVING)], [(2000, ["count", "fetch;wait", "fetch;wait"])]),
    ],
    ids="plain namesakes light few differences steady timer consumer".split(),
)
def test_nothing_is_said_beyond_the_evidence(profile):
    assert findings(profile) == [] and "Findings" not in run("-", stdin=as_bytes(profile)).stdout


def test_the_few_whole_stacks_still_name_the_caller():
    profile = folded({"malloc": 460, "main;parse;malloc": 40, "main;solve": 500})
    message = on("summary", profile)["findings"][0]["message"]
    assert message.endswith("the 8% of it whose stacks reach your code is mostly from parse")


def test_there_are_at_most_five_and_the_heaviest_is_first():
    leaves = ["malloc", "memcpy", "pthread_mutex_lock", "write", "page_fault", "runtime.gcDrain"]
    found = findings(folded({f"main;{leaf}": 100 + 10 * i for i, leaf in enumerate(leaves)}))
    assert [code for code, _, _ in found] == "gc page-faults system-calls locking copying".split()


def test_a_collector_is_laid_to_whoever_allocates():
    stacks = {"runtime.gcBgMarkWorker": 400, "main.main;main.grow;runtime.mallocgc": 50}
    assert findings(folded({**stacks, "main.main": 550})) == [("gc", "main.grow", 0.4)]


def test_or_else_to_whoever_it_interrupts():
    names = ["(root)", "(garbage collector)", "build", "sum"]
    frames = [{"functionName": name, "url": "a.js" * name.isalpha()} for name in names]
    nodes = [{"id": i, "callFrame": frame} for i, frame in enumerate(frames, 1)]
    nodes[0]["children"] = [2, 3, 4]
    times = {"startTime": 0, "endTime": 500000, "timeDeltas": [0] + [1000] * 499}
    profile = {"nodes": nodes, "samples": [4, 4, 4, 3, 2] * 100, **times}
    assert findings(profile) == [("gc", "build", 0.2)]


@pytest.mark.parametrize("rounds, named", [(100, "build"), (20000, None)])
def test_thinned_samples_do_not_tell_whom_it_interrupts(rounds, named):
    one_round = [["sum"]] * 7 + [["build"]] + [["(garbage collector)"]] * 2
    profile = as_bytes(firefox.profile([firefox.Thread(one_round * rounds)]))
    assert findings(profile) == [("gc", named, 0.2)]


def test_a_spike_and_a_serial_stretch():
    assert findings(stalling()) == [("spike", "rebuild", 0.05)]
    assert findings(staged())[-1:] == [("serial", "merge", 0.2)]
    assert "--time 1.2s..1.3s" in on("summary", stalling())["findings"][0]["command"]


def test_frequent_spikes_are_a_finding_only_if_they_are_long():
    def repeating(length):
        return program([(6 * length, SERVING), (length, ["rebuild;hash"])] * 5 + [(600, SERVING)])

    assert [each[:2] for each in findings(repeating(120))] == [("spike", "rebuild")]
    assert not findings(repeating(80))


def test_waiting_that_holds_work_up():
    schedule = [(10, ["solve"]), (30, ["fetch;wait"])] * 50
    assert findings(program(schedule)) == [("waiting", "fetch", 0.75)]


def test_a_jvm_s_monitor_shows_without_a_flag():
    chunk = jfr.Chunk().setting("jdk.ExecutionSample", "period", "100 ms").sample("app/Shop.price")
    profile = chunk.sample(
        "app/Shop.inventory", "jdk.JavaMonitorEnter", duration=18 * 10**8
    ).bytes()
    assert findings(profile) == [("locking", "app.Shop.inventory", 0.9)]
    assert top(profile, "--weight", "wait", "--cost", "locking")["total"] == 900e6
    assert findings(profile, "--focus", "inventory") == [("locking", "app.Shop.inventory", 1)]


def test_a_close_second_is_named_too():
    result = on("summary", folded({"main;a;malloc": 51, "main;b;malloc": 49}))
    assert result["findings"][0]["message"].endswith("51% of it from a, and 49% from b")


def test_a_stall_among_changing_phases_is_a_spike():
    steps = [(500, "a"), (500, "b"), (200, "refresh"), (500, "a"), (800, "c")]
    profile = program([(length, [name]) for length, name in steps])
    assert findings(profile) == [("spike", "refresh", 0.08)]
    steps[3] = (500, "d")
    assert findings(program([(length, [name]) for length, name in steps])) == []


def test_a_jvm_s_pauses_are_laid_to_whoever_allocates():
    chunk = jfr.Chunk(types={"jdk.GCPhasePause": "startTime:long duration:long name:String"})
    chunk.sample("app/Shop.price")
    for _ in range(3):
        chunk.sample("app/Shop.render", "jdk.ObjectAllocationSample", weight=4096)
    profile = chunk.add("jdk.GCPhasePause", startTime=1000, duration=4 * 10**8, name="GC").bytes()
    assert findings(profile) == [("gc", "app.Shop.render", 0.2)]
    assert findings(profile, "--focus", "price") == []


@pytest.mark.parametrize(
    "foreign",
    ["strdup (string/./string/strdup.c:3)", "0x486e368", "write@plt", "PhaseCFG::schedule"],
)
def test_what_only_looks_like_own_code(foreign):
    own = "keep (m.c:1)" if ".c:" in foreign else "keep"
    profile = folded({f"{own};{foreign}": 9, "JavaThread::run": 1})
    assert weights(top(profile, "--mine")) == {"keep": 9, "[other]": 1}
