"""What samply writes that is easy to misread, and the same in raw Gecko profiles."""

import pytest
from fixtures import gecko, native, sidecar
from fixtures.firefox import Frame, Thread, bursts, from_samply, jslb, library
from fixtures.pprof import Pprof
from harness import USAGE, as_bytes, codes, on, refusal, run, stacks, top, warning, weights

MS = 1_000_000
WALL = ("--weight", "wall")
IMPORTED = "app on box (perf version 6.1)"


def in_ms(*args):
    return {name: weight / MS for name, weight in weights(top(*args)).items()}


def gecko_with_cpu(*samples, **meta):
    return gecko.process(gecko.thread(samples), sampleUnits={"threadCPUDelta": "µs"}, **meta)


def test_sleep_without_samples_is_waiting():
    document = from_samply([bursts()])
    assert in_ms(document, *WALL) == {"wake_up": 3, "crunch": 27, "[waiting]": 980}
    assert in_ms(document, *WALL, "--on-cpu") == {"wake_up": 3, "crunch": 27}
    assert in_ms(document, *WALL, "--time", "100ms..300ms") == {"[waiting]": 200}
    assert in_ms(document, *WALL, "--by", "library")["[waiting]"] == 980
    assert in_ms(from_samply([bursts()], interval=None), *WALL)["[waiting]"] == 980
    assert weights(top(document)) == {"wake_up": 3, "crunch": 27}
    assert weights(top(document, *WALL), "count") == {"main": 30, "wake_up": 3, "crunch": 27}


def test_waiting_is_not_code():
    main = Frame("main", lib=0, address=16)
    thread = bursts()
    thread.stacks = [[main, stack[1]] for stack in thread.stacks]
    document = from_samply([thread], [library("/nowhere/app")])
    summary = on("summary", document, *WALL)
    assert codes(summary) == ["off-cpu", "few-samples"]
    assert "waiting" not in str(summary["next"]) + str(summary["own_code"])
    assert "[waiting]" not in weights(top(document, *WALL, "--mine"))


@pytest.mark.parametrize(
    "meta, waiting",
    [({}, 1), ({"usesOnlyOneStackType": False}, 1), ({"oscpu": "macOS 14.4"}, None)],
)
def test_a_short_sleep_is_told_from_a_late_sample_by_the_system(meta, waiting):
    thread = Thread([["a"]] * 3, columns={"time": [0, 1.1, 3.1], "threadCPUDelta": [1000] * 3})
    assert in_ms(from_samply([thread], **meta), *WALL).get("[waiting]") == waiting


def test_a_sampled_sleep_keeps_its_stack():
    columns = {"time": [0, 1, 500, 501], "weight": [1, 1, 499, 1]}
    thread = Thread([["run"], ["nap"], ["nap"], ["run"]], columns=columns)
    thread.columns["threadCPUDelta"] = [1000, 300, 0, 1000]
    assert in_ms(from_samply([thread]), *WALL) == {"run": 2, "nap": 500}


def test_gecko_charges_no_sleep_to_what_ran_next():
    document = gecko_with_cpu((["a"], 0, 0), (["b"], 500, 2000), (["nap"], 900, 0))
    assert in_ms(document, *WALL) == {"a": 1, "b": 2, "[waiting]": 498, "nap": 400}


@pytest.mark.parametrize("pack", [as_bytes, jslb])
def test_imported_cycles_are_not_cpu_time(pack):
    """The first thread has too little to show it, and the second more than is looked at."""
    lone = Thread([["lone"]], columns={"threadCPUDelta": [3000]})
    data = pack(from_samply([lone, bursts(30, delta=3000, tid="11")], version=71))
    assert in_ms(data, "--weight", "cpu") == {"lone": 1, "wake_up": 30, "crunch": 270}
    assert [thread["cpu"] for thread in on("info", data)["threads"]] == [300 * MS, MS]
    assert in_ms(data, *WALL)["[waiting]"] == 29 * 490
    assert "estimated-cpu" in codes(top(data))


def test_long_deltas_that_fit_their_gaps_are_cpu_time():
    columns = {"time": list(range(0, 900, 3)), "threadCPUDelta": [3000] * 300}
    result = top(from_samply([Thread([["a"]] * 300, columns=columns)]), "--weight", "cpu")
    assert (result["total"], codes(result)) == (900 * MS, [])


def test_an_import_without_periods_is_not_asleep():
    document = from_samply([bursts(delta=0)], product=IMPORTED)
    assert top(document, "--on-cpu")["total"] == 30
    assert "off-cpu" not in codes(top(document))
    assert "samples, wall" in refusal(document, "--weight", "cpu", status=USAGE)


def test_cpu_time_from_before_attaching_is_left_out():
    thread = Thread([["a"], ["b"]], columns={"threadCPUDelta": [90_000_000, 1000]})
    document = from_samply([thread], oscpu="macOS 14.4")
    assert in_ms(document, "--weight", "cpu") == {"a": 1, "b": 1}
    assert "before-recording" in codes(top(document, "--weight", "cpu"))


def test_a_traced_stack_lasts_until_the_next_event():
    events = [(["run"], 0), (["run", "slow"], 1), (["run"], 91), (["(root)"], 93)]
    document = gecko.process(gecko.thread(events), configuration={"features": ["js", "tracing"]})
    assert in_ms(document, *WALL) == {"run": 3, "slow": 90}
    assert "--weight wall" in warning(top(document), "traced-calls")


def with_source(kind, path):
    """Has one sample in line 2 of `leaf`, called by `main`."""
    if kind == "firefox":
        frames = [Frame("main", file="/w/main.rs"), Frame("leaf", file=path, line=2)]
        return from_samply([Thread([frames])])
    if kind == "gecko":
        stack = ["main (in app) (/w/main.rs:1)", f"leaf (in app) ({path}:2)"]
        return gecko.process(gecko.thread([(stack, 0)]))
    built = Pprof("samples/count")
    lines = [(built.function("main", "/w/main.rs"), 1), (built.function("leaf", path), 2)]
    return built.sample([built.location(line) for line in lines], 1).bytes()


@pytest.mark.parametrize("kind", ["firefox", "gecko", "pprof"])
@pytest.mark.parametrize(
    "spelled, plain, owner",
    [
        ("git:github.com/rust-lang/rust:library/a.rs:ab12", "/rustc/ab12/library/a.rs", "main"),
        (
            "cargo:reg-19:kiln-1.2:src/a.rs",
            "~/.cargo/registry/src/reg-19/kiln-1.2/src/a.rs",
            "main",
        ),
        ("git:git.test/me/app:src/a.rs:ab12", "git.test/me/app/src/a.rs", "leaf"),
        ("hg:hg.test/app:third_party/a.c:ab12", "hg.test/app/third_party/a.c", "main"),
        ("s3:generated:ab12/ipc/a.cpp:", "generated/ipc/a.cpp", "leaf"),
        ("git://git.test:80/a.rs", "git://git.test:80/a.rs", "leaf"),
    ],
)
def test_special_source_paths_become_plain(kind, spelled, plain, owner):
    document = with_source(kind, spelled)
    assert top(document)["functions"][0]["file"] == plain
    assert weights(top(document, "--mine")) == {owner: 1}


@pytest.mark.parametrize(
    "spelled, place, variable",
    [
        ("git:git.test/me/app:src/a.rs:ab12", "src/a.rs", None),
        ("cargo:reg:kiln-1.2:src/a.rs", ".cargo/registry/src/reg/kiln-1.2/src/a.rs", "HOME"),
        ("cargo:reg:kiln-1.2:src/a.rs", "registry/src/reg/kiln-1.2/src/a.rs", "CARGO_HOME"),
    ],
)
def test_annotate_finds_special_paths(tmp_path, monkeypatch, spelled, place, variable):
    monkeypatch.delenv("CARGO_HOME", raising=False)
    (tmp_path / place).parent.mkdir(parents=True)
    (tmp_path / place).write_text("fn leaf() {\n    the_hot_line();\n}\n")
    how = {"env": {variable: str(tmp_path)}} if variable else {"cwd": tmp_path}
    data = as_bytes(with_source("firefox", spelled))
    assert "the_hot_line" in run("annotate", "leaf", "-", stdin=data, **how).stdout


def test_a_sidecars_special_paths_become_plain(tmp_path):
    symbols = sidecar.entry_per_answer()
    special = {"mix.h": "hg:hg.test/app:mix.h:ab12"}
    symbols["string_table"] = [special.get(text, text) for text in sidecar.STRINGS]
    (tmp_path / "p.syms.json").write_bytes(as_bytes(symbols))
    document = native.gecko_of("/no/such/app", [0x1010], sidecar.BREAKPAD_ID)
    result = top(document, "--syms", tmp_path / "p.syms.json")
    assert result["functions"][0]["file"] == "hg.test/app/mix.h"


@pytest.mark.parametrize("name", ["[kernel.kallsyms]", "net.ko"])
def test_a_sidecar_names_kernel_addresses(tmp_path, name):
    libs = [library(name, breakpad_id=sidecar.BREAKPAD_ID)]
    thread = Thread([[Frame(lib=0, address=0x1010, category=2)]])
    (tmp_path / "p.json").write_bytes(as_bytes(from_samply([thread], libs)))
    (tmp_path / "p.syms.json").write_bytes(as_bytes(sidecar.entry_per_symbol()))
    assert stacks(tmp_path / "p.json") == {"work": 1}


MODULE = """volatile long n;
__attribute__((section(".init.text"))) void a_setup(void) { n++; n++; n++; n++; n++; n++; n++; }
void poll_ring(void) { n ^= 1; }
void send_packet(void) { n ^= 2; }
"""


@pytest.mark.parametrize("name", ["[net]", "net.ko"])
def test_a_modules_addresses_are_in_its_text_section(tmp_path, name):
    (tmp_path / "net.c").write_text(MODULE)
    native.tool("gcc -O1 -g -c net.c -o net.ko", cwd=tmp_path)
    starts = {symbol: start for symbol, start, _ in native.functions(tmp_path / "net.ko")}
    assert starts["a_setup"] == starts["poll_ring"] == 0
    frames = [[Frame(lib=0, address=starts[each] + 1)] for each in ("poll_ring", "send_packet")]
    document = from_samply([Thread(frames)], [library(tmp_path / "net.ko") | {"name": name}])
    assert weights(top(document)) == {"poll_ring": 1, "send_packet": 1}
    assert weights(top(document, "--mine")) == {"[other]": 2}


def test_gecko_knows_kernel_frames():
    stack = ["main (in app)", "copy_page (in net.ko)"]
    assert weights(top(gecko.process(gecko.thread([(stack, 0)])), "--mine")) == {"main": 1}
