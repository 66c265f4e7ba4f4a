"""`annotate --asm`, against objdump where there is a binary."""

import csv
import platform
import re

import pytest

from fixtures import firefox, native
from fixtures.firefox import Frame, Thread
from fixtures.jit import ASM_DUMP, PERF_MAP, Jitdump
from harness import BAD_INPUT, USAGE, as_bytes, codes, on, run, warning

CROSS = "clang -O2 -g -nostdlib -static -fuse-ld=lld -Wl,-e,main,--build-id --target="

# push %rbp; call 0x1020; call 0x1020; pop %rbp; ret
CODE = bytes.fromhex("55 e81a000000 e815000000 5d c3")


def annotate(function, profile, *args, **how):
    return on(["annotate", function], profile, "--asm", *args, **how)


def weighed(result):
    rows = result["instructions"]
    return {r["address"]: (r["self"], r["total"]) for r in rows if r["self"] or r["total"]}


def disassembly(command, binary):
    """Maps each address to its instruction, without comments and names."""
    listing = native.tool(f"{command} -d --no-show-raw-insn", binary)
    rows = re.findall(r"^ *([0-9a-f]+):\s+(.*?)(?:\s*(?:# |<|//).*)?$", listing, re.M)
    return {int(address, 16): " ".join(text.split()) for address, text in rows}


def spelling(text):
    """Versions of objdump differ in how they spell padding and a shift by one."""
    text = re.sub(r"^(s[ah][lr]) \$(0x)?1,", r"\1 ", text.split(" <")[0])
    return "nop" if "nop" in text or text == "xchg %ax,%ax" else text


def mnemonic(text):
    """Capstone 4 does not use the alias."""
    return text.split()[0].replace("movz", "mov")


def sampled(binary, listing, symbols):
    """The instructions of those symbols, and a profile with a sample at each."""
    addresses = [at for at in native.addresses_of(binary, symbols) if at in listing]
    return addresses, native.pprof_of(binary, addresses)


@pytest.fixture(scope="module")
def x86(tmp_path_factory):
    folder = tmp_path_factory.mktemp("x86")
    return native.build(folder, f"{CROSS}x86_64-linux-gnu {native.C_FILES}")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="objdump reads only its own machine")
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O3 -march=haswell"])
@pytest.mark.parametrize("function", ["work", "other"])
def test_x86_instructions_are_objdumps(tmp_path, flags, function):
    binary = native.build(tmp_path, f"{CROSS}x86_64-linux-gnu {flags} {native.C_FILES}")
    listing = disassembly("objdump", binary)
    addresses, profile = sampled(binary, listing, f"^{function}$")
    result = annotate(function, profile)
    rows = result["instructions"]
    assert [(int(row["address"], 16), spelling(row["text"]), row["total"]) for row in rows] == [
        (at, spelling(listing[at]), native.weight_of(at)) for at in addresses
    ]
    for column in ("self", "total"):
        assert sum(row[column] for row in rows) == result["function"][column] > 0


def test_aarch64(tmp_path):
    binary = native.build(tmp_path, f"{CROSS}aarch64-linux-gnu {native.C_FILES}")
    listing = disassembly("llvm-objdump", binary)
    addresses, profile = sampled(binary, listing, "^work$")
    rows = annotate("work", profile)["instructions"]
    assert [(int(row["address"], 16), mnemonic(row["text"]), row["total"]) for row in rows] == [
        (at, mnemonic(listing[at]), native.weight_of(at)) for at in addresses
    ]
    assert any(re.fullmatch(r"bl [0-9a-f]+ <other>", row["text"]) for row in rows)


@pytest.mark.parametrize("function", ["work", "mix"])
def test_instructions_have_the_line_of_the_function_that_was_asked_for(x86, function):
    addresses, profile = sampled(x86, disassembly("llvm-objdump", x86), "^(work|other)$")
    expected = {
        address: (line or None, frames[level + 1][0] if frames[level + 1 :] else None)
        for address, frames in native.llvm_frames(x86, addresses).items()
        for level, (name, _, line) in enumerate(frames)
        if name == function
    }
    rows = annotate(function, profile)["instructions"]
    assert {int(row["address"], 16): (row["line"], row["inlined"]) for row in rows} == expected
    assert all((row["self"] == 0) == bool(row["inlined"]) for row in rows)


def test_every_format_has_the_instructions(x86):
    listing = disassembly("llvm-objdump", x86)
    call = next(at for at in native.addresses_of(x86, "^work$") if "call" in listing.get(at, ""))
    profile = native.pprof_of(x86, [call])
    weight = native.weight_of(call)

    def rendered(kind):
        return run("annotate", "work", "-", "--asm", "--format", kind, stdin=profile).stdout

    row = f"> +{weight:,} +{weight:,} +100.0% +{call:x} +call"
    hottest = rf"main\.c:9  return process\(n\).*\n(.*\n)*{row}"
    assert re.search(hottest, rendered("text")) and re.search(hottest, rendered("markdown"))
    assert "instructions without samples" in rendered("text")
    rows = list(csv.DictReader(rendered("csv").splitlines()))
    assert [(r["address"], r["line"], r["self"]) for r in rows if r["self"] != "0"] == [
        (hex(call), "9", str(weight))
    ]


def test_without_capstone(x86, tmp_path):
    for version in (4, 5):  # stand-ins that have none of its functions
        native.tool(f"gcc -shared -x c /dev/null -o libcapstone.so.{version}", cwd=tmp_path)
    profile = native.pprof_of(x86, native.addresses_of(x86, "^work$"))
    how = {"stdin": profile, "env": {"LD_LIBRARY_PATH": str(tmp_path)}}
    done = run("annotate", "work", "-", "--asm", status=USAGE, **how)
    assert done.stdout == "" and "install the package libcapstone" in done.stderr
    assert "return process(n)" in run("annotate", "work", "-", **how).stdout


def test_another_machine_gives_lines_and_a_warning(tmp_path):
    binary = native.build(tmp_path, f"{CROSS}i386-linux-gnu {native.C_FILES}")
    result = annotate("work", native.pprof_of(binary, native.addresses_of(binary, "^work$")))
    assert "neither x86-64 nor AArch64" in warning(result, "no-code")
    assert result["lines"] and not result["instructions"]


def test_a_profile_without_addresses():
    assert "does not say where" in warning(annotate("f", "f (a.c:1) 100\n"), "no-code")


@pytest.fixture
def jitdump(tmp_path):
    (tmp_path / "a.js").write_text("function hot() {\n  leaf();\n}\n")
    dump = Jitdump(7).load(1, 0x1020, "leaf", 1, bytes(24))
    dump.lines(0x1000, (0x1000, 1, b"a.js"), (0x1001, 2, b"a.js"), (0x100B, 3, b"a.js"))
    (tmp_path / "jit-7.dump").write_bytes(bytes(dump.load(2, 0x1000, "hot", 2, CODE)))
    return tmp_path / "jit-7.dump"


def test_jitdump_code_and_return_addresses(jitdump):
    profile = "0x1000 10\n0x1006;0x1020 20\n0x1006 40\n0x100b;0x1006;0x1020 80\n"
    result = annotate("hot", profile, "--jit-map", jitdump, cwd=jitdump.parent)
    assert [(r["text"], r["self"], r["total"], r["source"]) for r in result["instructions"]] == [
        ("push %rbp", 10, 10, "function hot() {"),
        ("call 1020", 0, 100, "  leaf();"),
        ("call 1020", 40, 120, "  leaf();"),
        ("pop %rbp", 0, 0, "}"),
        ("ret", 0, 0, "}"),
    ]
    assert result["function"]["total"] == 150


def test_top_keeps_the_heaviest_instructions_and_counts_the_others(tmp_path):
    binary = native.build(tmp_path, f"{CROSS}x86_64-linux-gnu -O0 {native.C_FILES}")
    addresses, profile = sampled(binary, disassembly("llvm-objdump", binary), "^work$")
    words = ["annotate", "work", "-", "--asm", "--top", 1, "--context", 0]
    shown = run(*words, stdin=profile).stdout
    listed = [int(at, 16) for at in re.findall(r"% +([0-9a-f]+) ", shown)]
    assert max(addresses, key=native.weight_of) in listed and len(listed) < len(addresses) - 7
    assert f"{len(addresses) - len(listed)} more instructions" in shown
    assert "instructions with less weight" in shown


def test_recursion_through_one_call_counts_once(jitdump):
    result = annotate("hot", "0x1006;" * 50 + "0x100c 100\n", "--jit-map", jitdump)
    assert weighed(result) == {"0x1001": (0, 100), "0x100c": (100, 100)}


def test_jitdump_code_in_a_samply_profile(jitdump):
    """Its addresses count the code of the file as if it were packed: `leaf` takes the first 24."""
    threads = [Thread([[Frame("hot", lib=0, address=24 + 11)]] * 100)]
    profile = firefox.profile(threads, [firefox.library("/gone/jit-7.dump")])
    profile["threads"][0]["frameTable"]["nativeSymbol"] = [0]
    profile["threads"][0]["nativeSymbols"] = firefox.table(
        {"address": [24], "libIndex": [0], "name": [0]}
    )
    assert "--jit-map" in warning(annotate("hot", profile), "no-code")
    assert weighed(annotate("hot", profile, "--jit-map", jitdump)) == {"0x100b": (100, 100)}


@pytest.fixture
def llvmpipe(tmp_path):
    (tmp_path / "jit.map").write_text(PERF_MAP)
    (tmp_path / "jit.map.asm").write_text(ASM_DUMP)
    return tmp_path


SHADED = "0x1000 100\n0x1010;0x1080 50\n0x1010 25\n"


@pytest.mark.parametrize("args", ["--asm-dump jit.map.asm", "--jit-map jit.map"])
def test_an_assembly_dump_and_its_map_find_each_other(llvmpipe, args):
    result = annotate("shade (0x1000)", SHADED, *args.split(), cwd=llvmpipe)
    assert [(r["address"], r["text"], r["self"], r["total"]) for r in result["instructions"]] == [
        ("0x1000", "pushq %rbp", 100, 100),
        ("0x1001", "callq 58", 0, 50),
        ("0x1010", "retq", 25, 25),
    ]
    assert not codes(result)


def test_a_dump_that_lacks_the_function_or_is_missing(llvmpipe):
    (llvmpipe / "jit.map.asm").write_text("shade 1080:\n 0:\tretq\n")
    result = annotate("shade (0x1000)", SHADED, "--asm-dump", llvmpipe / "jit.map.asm")
    assert "lacks it" in warning(result, "no-code")
    words = ["annotate", "shade (0x1000)", "-", "--jit-map", "jit.map", "--asm-dump", "gone.asm"]
    assert "gone.asm" in run(*words, stdin=as_bytes(SHADED), cwd=llvmpipe, status=BAD_INPUT).stderr
