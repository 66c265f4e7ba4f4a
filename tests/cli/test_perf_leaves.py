"""The innermost frames of perf's call chains: skipped callers, precise events, injected code."""

import struct
import subprocess

import pytest
from fixtures import perf_data as perf
from fixtures.perf_data import KERNEL, TEXT, USER, Event
from harness import codes, stacks, top, warning, weights
from tools import need

BASE = 0x400000

MACROS = r"""
.macro FUNCTION name
.balign 0x40; .globl \name; .type \name, %function; .size \name, 0x40
\name: .cfi_startproc
.endm
.macro END
.balign 0x40; .cfi_endproc
.endm
"""
# A label `a_b` is where b returns to in a.
X86_64 = """
.macro ENTER
push %rbp; .cfi_def_cfa_offset 16; .cfi_offset %rbp, -16; mov %rsp, %rbp; .cfi_def_cfa_register %rbp
.endm
FUNCTION _start; ENTER
    call sign; start_sign: call verify; start_verify: call *%rax; start_pointer:
    call forward; start_forward: call stranger; start_stranger:
    call hop; start_hop: END
FUNCTION sign; ENTER; sign_body: call mix; sign_mix: call verify; sign_verify: END
FUNCTION verify; ENTER; verify_body: call mix; call mix; END
FUNCTION hop; .byte 0xeb, verify - . - 1; END
FUNCTION forward; .byte 0xe9; .long verify - . - 4; END
FUNCTION stranger; ENTER; stranger_body: call *%rax; END
FUNCTION mix; nop; ret; END
"""
AARCH64 = """
FUNCTION _start; bl sign; start_sign: nop; END
FUNCTION sign
    stp x29, x30, [sp, -16]!; .cfi_def_cfa_offset 16; .cfi_offset x29, -16; .cfi_offset x30, -8
    mov x29, sp; bl mix; sign_mix: nop; sign_body: nop; END
FUNCTION mix; ret; END
"""


class App:
    """A linked program, whose attributes are the addresses of its labels."""

    def __init__(self, folder, machine, code):
        need("clang", "lld", "llvm")
        self.path, self.machine = folder / "app", machine
        (folder / "app.s").write_text((MACROS + code).replace(";", "\n"))
        command = ["clang", f"--target={machine}-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld"]
        flags = f"-Wl,-Ttext={BASE + 0x1000:#x},-z,max-page-size=4096"
        subprocess.run([*command, flags, "app.s", "-o", "app"], cwd=folder, check=True)
        for line in subprocess.check_output(["llvm-nm", self.path], text=True).splitlines():
            setattr(self, line.split()[2], int(line.split()[0], 16))

    def recording(self, event):
        recording = perf.Recording(event, machine=self.machine).comm("app", is_exec=True)
        return recording.mmap(str(self.path), BASE + 0x1000, offset=0x1000)

    def text(self, *frames):
        lines = [f"\t{address - BASE:16x} {name} ({self.path})\n" for address, name in frames]
        return "app 7 1.0: 1 cpu-clock:\n" + "".join(lines) + "\n"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return App(tmp_path_factory.mktemp("x86"), "x86_64", X86_64)


def in_both_formats(app, leaf, return_address):
    yield app.recording(Event()).sample(getattr(app, leaf), return_address).file()
    yield app.text((getattr(app, leaf), leaf), (return_address, "_start"))


@pytest.mark.parametrize(
    "call, caller",
    [
        ("start_sign", "sign"),
        ("start_verify", "verify"),
        ("start_forward", "verify"),
        ("start_hop", "verify"),
    ],
)
@pytest.mark.elfutils
def test_the_caller_of_a_frameless_leaf_is_restored(app, call, caller):
    for profile in in_both_formats(app, "mix", getattr(app, call)):
        assert stacks(profile) == {f"_start;{caller};mix": 1}
        assert "missing-callers" not in codes(top(profile))


@pytest.mark.parametrize(
    "leaf, call", [("mix", "start_pointer"), ("mix", "start_stranger"), ("verify", "start_sign")]
)
@pytest.mark.elfutils
def test_a_caller_that_is_not_restored_is_reported(app, leaf, call):
    for profile in in_both_formats(app, leaf, getattr(app, call)):
        assert stacks(profile) == {f"_start;{leaf}": 1}
        assert "100.0% of stacks" in warning(top(profile), "missing-callers")


def test_a_leaf_with_a_frame_is_left_alone(app):
    content = app.recording(Event()).sample(app.sign_body, app.start_pointer).file()
    assert stacks(content) == {"_start;sign": 1} and "missing-callers" not in codes(top(content))


@pytest.mark.elfutils
def test_a_caller_is_restored_below_the_kernel(app):
    recording = app.recording(Event()).sample(KERNEL, TEXT, USER, app.mix, app.start_sign)
    assert stacks(recording.file()) == {"_start;sign;mix;[kernel]": 1}


def test_text_that_perf_unwound_by_tables_is_left_alone(app):
    text = app.text((app.mix, "mix"), (app.sign_mix - 1, "sign"), (app.start_sign - 1, "_start"))
    assert stacks(text) == {"_start;sign;mix": 1} and "missing-callers" not in codes(top(text))


@pytest.mark.elfutils
def test_a_restored_caller_has_the_name_that_the_text_gives_it(app):
    start = (app.start_sign, "_start")
    text = app.text((app.mix, "mix"), start) + app.text((app.sign_body, "alias"), start)
    assert stacks(text) == {"_start;alias;mix": 1, "_start;alias": 1}


@pytest.mark.elfutils
def test_the_link_register_counts_only_while_it_holds_the_caller(tmp_path):
    arm = App(tmp_path, "aarch64", AARCH64)
    recording = arm.recording(Event(fields=perf.USUAL | perf.REGS, registers=1 << 30))
    recording.sample(arm.mix, arm.start_sign, registers=[arm.sign_mix | 0x2A << 48], period=1)
    recording.sample(arm.mix, arm.sign_mix, arm.start_sign, registers=[arm.sign_mix], period=2)
    recording.sample(arm.sign_body, arm.start_sign, registers=[arm.sign_mix], period=4)
    for content in (recording.file(), recording.file(finished=False)):
        assert stacks(content) == {"_start;sign;mix": 3, "_start;sign": 4}
    without = arm.recording(Event()).sample(arm.mix, arm.start_sign).file()
    assert "missing-callers" in codes(top(without))


@pytest.mark.parametrize(
    "sampled, chain, stack",
    [
        ("sign_body", ["sign_mix", "start_sign"], "_start;sign"),
        ("sign_body", ["verify_body", "sign_verify", "start_sign"], "_start;sign"),
        ("mix", ["sign_mix", "start_sign"], "_start;sign;mix"),
        ("mix", ["stranger_body", "sign_verify", "start_sign"], "_start;sign;mix"),
    ],
    ids=["ran on", "called", "returned", "returned and called"],
)
@pytest.mark.elfutils
def test_a_precise_sample_starts_at_its_own_address(app, sampled, chain, stack):
    address, chain = getattr(app, sampled), [getattr(app, label) for label in chain]
    recording = app.recording(Event(precise=True)).sample(*chain, address=address)
    recording.sample(KERNEL, TEXT, USER, *chain, address=address, mode=2)
    assert stacks(recording.file()) == {stack: 2}


def test_the_sampled_address_leads_without_a_binary():
    precise = perf.simple(Event(precise=True)).sample(0x1010, 0x1021, address=0x1008, period=1)
    precise.sample(0x1010, 0x1021, address=TEXT, mode=1, period=2)
    precise.sample(0x1010, 0x1021, address=0, period=4)
    expected = {"0x5020;0x5008": 1, "0x5020;0x5010;[kernel]": 2, "0x5020;0x5010": 4}
    assert stacks(precise.file()) == expected
    # Nothing skids here, so the chain has merely left the address out.
    plain = perf.simple().sample(0x1020, address=0x1008)
    assert stacks(plain.file()) == {"0x5020;0x5008": 1}


def injected_object(has_segment):
    """As `perf inject --jit` writes it: a unit with no ranges, and files defined as lines go by."""

    def sized(data):
        return struct.pack("<I", len(data)) + data

    header = bytes([1, 1, 251, 242, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0])
    program = b"\0\x09\x02" + struct.pack("<Q", 0x80)
    for number, name in enumerate([b"/src/a.txt", b"/src/b.txt"], 1):
        program += (
            bytes([0, len(name) + 5, 3]) + name + bytes([0, 0, 0, 0, 4, number, 3, 10, 1, 2, 8])
        )
    symbols = bytes(24) + struct.pack("<IBBHQQ", 1, 2, 0, 1, 0x80, 16)
    sections = {
        ".text": (1, 6, bytes(16)),
        ".strtab": (3, 0, b"\0spin\0"),
        ".symtab": (2, 0, symbols),
        ".debug_line": (1, 0, sized(b"\2\0" + sized(header) + program + b"\0\1\1")),
        ".debug_info": (1, 0, sized(b"\2\0\0\0\0\0\x08\1\0\0\0\0")),
        ".debug_abbrev": (1, 0, b"\1\x11\1\x10\x06\0\0\0"),
    }
    names = "".join(f"\0{name}" for name in [*sections, ".shstrtab", ""]).encode()
    body, table = b"", bytes(64)
    for name, (kind, flags, data) in (sections | {".shstrtab": (3, 0, names)}).items():
        place = (0x80 * bool(flags), 0x80 + len(body), len(data))
        link, entry = (2, 24) if kind == 2 else (0, 0)
        table += struct.pack(
            "<II4QIIQQ", names.index(name.encode()), kind, flags, *place, link, 0, 1, entry
        )
        body += data + bytes(-len(data) % 8)
    head = b"\x7fELF\2\1\1".ljust(16, b"\0")
    head += struct.pack("<HHI3QI", 3, 62, 1, 0x80, 64 * has_segment, 0x80 + len(body), 0)
    head += struct.pack("<6H", 64, 56, has_segment, 64, 8, 7)
    head += struct.pack("<II6Q", 1, 5, 0x80, 0x80, 0x80, 16, 16, 8)
    return head.ljust(0x80, b"\0") + body + table


@pytest.mark.parametrize("has_segment", [True, False])
@pytest.mark.elfutils
def test_objects_of_perf_inject_have_names_and_lines(tmp_path, has_segment):
    path = tmp_path / f"jitted-{perf.PID}-1.so"
    path.write_bytes(injected_object(has_segment))
    recording = perf.simple().mmap(str(path), 0x8000, size=16, offset=0x80)
    content = recording.sample(0x8002, period=1).sample(0x800A, period=2).file()
    assert stacks(content) == {"spin": 3}
    assert weights(top(content, "--by", "line")) == {"/src/a.txt:11": 1, "/src/b.txt:21": 2}
    assert weights(top(content, "--by", "category")) == {"JIT": 3}
