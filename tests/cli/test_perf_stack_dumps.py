"""Unwinding the stack dumps of `perf record --call-graph dwarf`."""

import gzip
import platform
import struct
import subprocess

import pytest
from fixtures import perf_data as perf
from harness import codes, stacks, top, warning
from tools import need

EVENT = perf.Event(fields=perf.USUAL | perf.REGS | perf.STACK)
BASE, STACK = 0x400000, 0x7000_0000
BUILD_ID = bytes(range(1, 17))

# Each function is 0x100 bytes after the one before. `bare` has no unwind table.
X86_64 = """
FUNCTION leaf
    sub $24, %rsp; .cfi_adjust_cfa_offset 24
    .fill 32, 1, 0x90; .cfi_endproc
FUNCTION middle
    push %rbx; .cfi_adjust_cfa_offset 8; .cfi_offset %rbx, -16
    .fill 32, 1, 0x90; .cfi_endproc
FUNCTION realigned
    .cfi_escape 0x0f, 5, 0x73, 0, 0x06, 0x38, 0x22 # the frame is at *rbx + 8
    .fill 32, 1, 0x90; .cfi_endproc
FUNCTION _start
    .cfi_undefined %rip
    .fill 32, 1, 0x90; .cfi_endproc
"""
AARCH64 = """
FUNCTION leaf
    .fill 8, 4, 0xd503201f; .cfi_endproc
FUNCTION middle
    .cfi_negate_ra_state
    stp x29, x30, [sp, -32]!; .cfi_def_cfa_offset 32; .cfi_offset x29, -32; .cfi_offset x30, -24
    .fill 8, 4, 0xd503201f; .cfi_endproc
FUNCTION realigned
    .fill 8, 4, 0xd503201f; .cfi_endproc
FUNCTION _start
    .cfi_undefined x30
    .fill 8, 4, 0xd503201f; .cfi_endproc
"""
LEAF, MIDDLE, REALIGNED, START, BARE = (BASE + 0x1010 + 0x100 * n for n in range(5))


def link(folder, machine, section=".eh_frame"):
    head = f".cfi_sections {section}\n.macro LABEL name\n.balign 0x100\n.globl \\name\n"
    head += ".type \\name, %function\n.size \\name, 0x100\n\\name:\n.endm\n"
    head += ".macro FUNCTION name\nLABEL \\name\n.cfi_startproc\n.endm\n"
    code = X86_64 if machine == "x86_64" else AARCH64
    (folder / "app.s").write_text(head + code + "LABEL bare\n.fill 0x100\n")
    flags = f"-Wl,-Ttext={BASE + 0x1000:#x},-z,max-page-size=4096,--build-id=0x{BUILD_ID.hex()}"
    need("clang", "lld")
    command = ["clang", f"--target={machine}-linux-gnu", "-nostdlib", "-static", "-fuse-ld=lld"]
    subprocess.run([*command, flags, "app.s", "-o", "app"], cwd=folder, check=True)
    return folder / "app"


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def x86_64(pc, rbp=0, rbx=0, rsp=STACK):
    return [0, rbx, 0, 0, 0, 0, rbp, rsp, pc] + [0] * 11


def recording_of(path, machine="x86_64", build_id=BUILD_ID):
    recording = perf.Recording(EVENT, machine=machine).comm("app", is_exec=True)
    recording.build_id(str(path), build_id, sized=False)
    return recording.mmap(str(path), BASE + 0x1000, offset=0x1000)


# leaf's 24 bytes and return address; the rbx that middle saved and its return address; the word
# that rbx points at, which leads to realigned's return address.
DEEP = words(0, 0, 0, MIDDLE, STACK + 48, REALIGNED, STACK + 56, START)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return link(tmp_path_factory.mktemp("app"), "x86_64")


def unwinding_codes(profile):
    return [code for code in codes(top(profile)) if code.startswith("unwind")]


@pytest.mark.parametrize("section", [".eh_frame", ".debug_frame"])
@pytest.mark.elfutils
def test_tables_restore_registers_and_run_expressions(tmp_path, section):
    recording = recording_of(link(tmp_path, "x86_64", section))
    recording.sample(perf.KERNEL, perf.TEXT, registers=x86_64(LEAF), stack=DEEP)
    for content in (recording.file(), recording.pipe(), recording.file(finished=False)):
        assert stacks(content) == {"_start;realigned;middle;leaf;[kernel]": 1}
    assert unwinding_codes(recording.file()) == []


@pytest.mark.elfutils
def test_frame_pointers_bridge_code_without_tables(app):
    stack = words(0, 0, 0, BARE, 0, 0, START)
    recording = recording_of(app).sample(
        address=LEAF, registers=x86_64(LEAF, STACK + 40), stack=stack
    )
    assert stacks(recording.file()) == {"_start;bare;leaf": 1}


@pytest.mark.elfutils
def test_arm_link_register_and_signed_return_address(tmp_path):
    recording = recording_of(link(tmp_path, "aarch64"), "aarch64")
    registers = [0] * 30 + [MIDDLE, STACK, LEAF]
    recording.sample(address=LEAF, registers=registers, stack=words(0, START | 0x2A << 48, 0, 0))
    assert stacks(recording.file()) == {"_start;middle;leaf": 1}


@pytest.mark.elfutils
def test_a_dump_that_is_too_small_is_reported(app):
    recording = recording_of(app).sample(address=LEAF, registers=x86_64(LEAF), stack=DEEP)
    recording.sample(address=LEAF, registers=x86_64(LEAF), stack=DEEP[:40])
    assert stacks(recording.file())["middle;leaf"] == 1
    message = warning(top(recording.file()), "unwind-dump-too-small")
    assert "50.0%" in message and "--call-graph dwarf,160" in message


def test_stacks_of_an_event_that_is_not_shown_are_not_reported(app):
    event = perf.Event(fields=EVENT.fields | perf.ID)
    recording = perf.Recording(event, event).mmap(str(app), BASE + 0x1000, offset=0x1000)
    recording.sample(address=LEAF, registers=x86_64(LEAF), stack=DEEP[:40], event=1)
    recording.sample(address=LEAF, registers=x86_64(LEAF), stack=DEEP)
    assert unwinding_codes(recording.file()) == []


@pytest.mark.elfutils
def test_another_build_is_not_used_even_when_its_id_comes_last(app):
    recording = recording_of(app, build_id=b"\x42" * 20)
    content = recording.sample(address=LEAF, registers=x86_64(LEAF), stack=DEEP).file()
    assert stacks(gzip.compress(content)) == {"0x1010": 1}
    message = warning(top(content), "unwind-no-binary")
    assert str(app) in message and "100.0%" in message and "--symbol-path" in message


@pytest.mark.elfutils
def test_a_build_id_in_the_mapping_finds_a_moved_binary(app):
    recording = perf.Recording(EVENT)
    recording.mmap("/missing/app", BASE + 0x1000, offset=0x1000, build_id=BUILD_ID)
    content = recording.sample(address=LEAF, registers=x86_64(LEAF), stack=DEEP).file()
    assert stacks(content, "--symbol-path", app.parent) == {"_start;realigned;middle;leaf": 1}


@pytest.mark.elfutils
def test_a_loop_of_frame_pointers_ends(app):
    registers = x86_64(BARE, rbp=STACK)
    content = recording_of(app).sample(address=BARE, registers=registers, stack=words(STACK, BARE))
    assert stacks(content.file()) == {"bare;bare": 1}
    assert unwinding_codes(content.file()) == ["unwind-stopped"]


def test_32_bit_code_keeps_its_address(app):
    recording = recording_of(app).sample(address=LEAF, registers=x86_64(LEAF), stack=DEEP, abi=1)
    assert stacks(recording.file()) == {"leaf": 1}
    assert unwinding_codes(recording.file()) == ["unwind-unsupported"]


# Prints its registers, its stack and its mappings from inside a signal handler.
SELF_PORTRAIT = r"""
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>
static char *stack_top, maps[65536];
static ucontext_t context;
static void handler(int number) {
    getcontext(&context);
    greg_t *r = context.uc_mcontext.gregs;
    long head[] = {r[REG_RIP], r[REG_RBP], r[REG_RBX], r[REG_RSP], stack_top - (char *)r[REG_RSP]};
    write(1, head, sizeof head);
    write(1, (char *)r[REG_RSP], head[4]);
    for (long fd = open("/proc/self/maps", O_RDONLY), got; (got = read(fd, maps, sizeof maps)) > 0;)
        write(1, maps, got);
    _exit(0);
}
// The fault is at its first byte, so the byte before belongs to another function.
__attribute__((noipa)) void faulting(void) { __builtin_trap(); }
__attribute__((noipa)) int calling(int n) {
    volatile char room[n];
    room[0] = 1;
    faulting();
    return room[0];
}
int main(int count, char **arguments) {
    stack_top = (char *)arguments;
    signal(SIGILL, handler);
    return calling(count * 100) + 1;
}
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the program names x86-64 registers")
@pytest.mark.elfutils
def test_a_real_stack_through_a_signal_handler(tmp_path):
    (tmp_path / "self.c").write_text(SELF_PORTRAIT)
    subprocess.run(["gcc", "-O2", "-w", "self.c", "-o", "self"], cwd=tmp_path, check=True)
    output = subprocess.run([tmp_path / "self"], capture_output=True, check=True).stdout
    *registers, size = struct.unpack_from("<5Q", output)
    recording = perf.Recording(EVENT)
    for line in output[40 + size :].decode().splitlines():
        span, access, offset, *rest = line.split(maxsplit=5)
        start, end = (int(address, 16) for address in span.split("-"))
        if "x" in access:
            recording.mmap(rest[-1], start, end - start, int(offset, 16))
    stack = output[40 : 40 + size]
    recording.sample(address=registers[0], registers=x86_64(*registers), stack=stack)
    [names] = (stack.split(";") for stack in stacks(recording.file()))
    assert names[0] == "_start" and names[-5:-2] == ["main", "calling", "faulting"]
    assert names[-1] == "handler" and unwinding_codes(recording.file()) == []


@pytest.mark.parametrize("asked_by", [0, 1])
@pytest.mark.elfutils
def test_branch_counters_of_a_group_come_before_the_dump(app, asked_by):
    fields = EVENT.fields | perf.BRANCHES | perf.ID
    events = [perf.Event(fields=fields, branch_fields=(n == asked_by) << 19) for n in range(2)]
    recording = perf.Recording(*events).mmap(str(app), BASE + 0x1000, offset=0x1000)
    recording.sample(
        address=LEAF, registers=x86_64(LEAF), stack=DEEP, calls=[1, 2], branch_counters=[5, 5]
    )
    group = recording.pack("I", 1) + recording.string("{anon}") + recording.pack("II", 0, 2)
    assert stacks(recording.file(more_features={17: group})) == {"_start;realigned;middle;leaf": 1}
