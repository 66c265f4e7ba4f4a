"""When the machine fails profq, it ends with the right status and leaves earlier output alone."""

import gzip
import os
import resource
import signal
import subprocess

import pytest
from fixtures import all_samples, native, perf_data
from fixtures.extreme import deep
from fixtures.jit import ASM_DUMP, PERF_MAP
from fuzz.seeds import zstd
from harness import BAD_INPUT, NO_RESOURCE, PROFQ, ROOT, SANITIZED, environment, on

SAMPLES = all_samples()

# Each replaces a file in the folder `out`.
WRITERS = {
    "top": "top profile -o out/earlier",
    "summary": "summary profile --json -o out/earlier",
    "annotate": "annotate work profile --json -o out/earlier",
    "diff": "diff profile profile -o out/earlier",
    "flame": "flame profile -o out/earlier.svg",
    "convert": "convert profile --to pprof -o out/earlier",
    "tables": "tables --profile profile --out-dir out --label earlier",
    "jitmap": "jitmap out/earlier.map profile --asm -o out/earlier",
}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Scene:
    def __init__(self, folder):
        self.folder, self.out = folder, folder / "out"
        self.out.mkdir()
        (folder / "profile").write_bytes(SAMPLES["py-spy.folded"].replace(b"lib.py", b"app.py:1"))
        (self.out / "earlier.map").write_text(PERF_MAP)
        (self.out / "earlier.map.asm").write_text(ASM_DUMP)

    def run(self, command, before=(), env=None, **how):
        how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120} | how
        words = [*before, PROFQ, *command.split(), "--quiet"]
        return subprocess.run(words, cwd=self.folder, env=environment(**env or {}), **how)

    def fail(self, command, status, cause=b"", mode=0o755, **how):
        """Runs the command soundly, marks what it wrote, and then runs it with the fault."""
        assert self.run(command).returncode == 0
        for path in self.out.iterdir():
            path.write_bytes(path.read_bytes() + b"\n")
        earlier = contents(self.out)
        self.out.chmod(mode)
        done = self.run(command, **how)
        self.out.chmod(0o755)
        assert done.returncode == status and cause in done.stderr, done.stderr
        assert done.stderr.count(b"\n") == bool(cause) and contents(self.out) == earlier


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    """Makes the variables for a fault of tests/fixtures/faults.c."""
    if SANITIZED:
        pytest.skip("a sanitizer replaces the same functions")
    library = tmp_path_factory.mktemp("faults") / "faults.so"
    native.tool("gcc -shared -fPIC -o", library, ROOT / "tests/fixtures/faults.c")
    return lambda **what: {"LD_PRELOAD": str(library)} | {k: str(v) for k, v in what.items()}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_disk_that_fills_up(scene, writer):
    def leave_ten_bytes():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    scene.fail(WRITERS[writer], NO_RESOURCE, b"cannot write", preexec_fn=leave_ten_bytes)


@pytest.mark.parametrize("command", ["top profile", "convert profile --to folded", "top --help"])
def test_standard_output_on_a_full_disk(scene, command):
    with open("/dev/full", "wb") as full:
        scene.fail(command, NO_RESOURCE, b"standard output: cannot write: No space", stdout=full)


@pytest.mark.parametrize("writer", WRITERS)
def test_an_unwritable_folder(scene, writer):
    unprivileged = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    before = unprivileged if os.geteuid() == 0 else []
    scene.fail(WRITERS[writer], NO_RESOURCE, b"Permission denied", mode=0o555, before=before)


@pytest.mark.parametrize("path", ["absent/out", "profile/out", "out", "x" * 5000])
def test_an_output_path_that_cannot_be_a_file(scene, path):
    done = scene.run(f"top profile -o {path}")
    assert done.returncode == NO_RESOURCE and path[:99].encode() in done.stderr


@pytest.mark.parametrize("command", ["summary profile", "convert profile --to firefox"])
def test_a_closed_pipe(scene, command):
    reading, writing = os.pipe()
    os.close(reading)
    scene.fail(command, -signal.SIGPIPE, stdout=writing)
    # Python ignores the signal, and this way its children do too.
    scene.fail(command, NO_RESOURCE, b"Broken pipe", stdout=writing, restore_signals=False)
    os.close(writing)


def heed_ctrl_c():
    """A shell has its background jobs ignore it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing(scene, faults, writer, number):
    scene.fail(WRITERS[writer], -number, env=faults(SIGNAL=int(number)), preexec_fn=heed_ctrl_c)


def save_profile_to_unwind(scene):
    (scene.folder / "app.s").write_text(
        "_start: .cfi_startproc; .cfi_def_cfa_offset 16; .fill 64, 1, 0x90; .cfi_endproc\n"
    )
    link = "clang --target=x86_64-linux -nostdlib -static -fuse-ld=lld app.s -o app"
    native.tool(link, "-Wl,-Ttext=0x401000,-z,max-page-size=4096", cwd=scene.folder)
    fields = perf_data.USUAL | perf_data.REGS | perf_data.STACK
    recording = perf_data.Recording(perf_data.Event(fields=fields)).comm("app")
    recording.mmap(str(scene.folder / "app"), 0x401000, offset=0x1000)
    registers = [0] * 7 + [0x7000, 0x401010] + [0] * 11
    recording.sample(address=0x401010, registers=registers, stack=recording.words(0, 0x401021))
    (scene.folder / "profile").write_bytes(recording.file())


def write_no_core():
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGABRT])
def test_a_crash_is_not_blamed_on_memory_by_a_stale_errno(scene, faults, number):
    save_profile_to_unwind(scene)  # so that libdw has run, on this thread
    command = WRITERS["top"] + " --jobs 1"
    scene.fail(command, -number, env=faults(CRASH=int(number)), preexec_fn=write_no_core)


def test_ctrl_c_while_reading(scene):
    (scene.out / "earlier").write_text("earlier")
    earlier = contents(scene.out)
    command = [PROFQ, "top", "-", "-o", scene.out / "earlier"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=heed_ctrl_c) as child:
        child.stdin.write(b"a;b 1\n" * 200_000)  # more than a pipe holds, so profq has begun
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        assert child.wait(timeout=120) == -signal.SIGINT
    assert contents(scene.out) == earlier


def fail_each_allocation(scene, faults, command):
    """A run ends with status 4 or does without the memory. It never gives another result."""
    expected, marker = scene.run(command), scene.folder / "failed"
    written = contents(scene.out)
    assert expected.returncode == 0, expected.stderr
    for number in range(1, 10_000):
        done = scene.run(command, env=faults(FAIL_ALLOCATION=number))
        if done.returncode == NO_RESOURCE:
            assert b"memory" in done.stderr, number
        else:
            assert (done.returncode, done.stdout) == (0, expected.stdout), (number, done.stderr)
        assert contents(scene.out) == written, number
        if not marker.exists():
            break
        marker.unlink()
    assert 10 < number < 9_999


@pytest.mark.parametrize(
    "pack, name, command",
    [
        (zstd, "firefox-v75.json", "top profile --hide mix|work -o out/earlier"),
        (bytes, "perf-compressed.data", "convert profile --to pprof -o out/earlier"),
        (gzip.compress, "heap.pprof", "flame profile -o out/earlier.svg"),
    ],
    ids=["top", "convert", "flame"],
)
def test_any_allocation_may_fail(scene, faults, pack, name, command):
    (scene.folder / "profile").write_bytes(pack(SAMPLES[name]))
    fail_each_allocation(scene, faults, command)


@pytest.mark.elfutils
def test_any_allocation_may_fail_while_reading_symbols(scene, faults):
    binary = native.build(scene.folder, f"gcc -O2 -g -gz {native.C_FILES}")
    profile = native.pprof_of(binary, native.addresses_of(binary, "main|work")[::8])
    (scene.folder / "profile").write_bytes(profile)
    fail_each_allocation(scene, faults, "top profile --json")


@pytest.mark.elfutils
def test_any_allocation_may_fail_while_unwinding(scene, faults):
    save_profile_to_unwind(scene)
    assert len(on("stacks", scene.folder / "profile")["stacks"][0]["frames"]) == 2
    fail_each_allocation(scene, faults, "stacks profile --json")


def long_recording():
    recording = perf_data.simple()
    recording.data += perf_data.Recording().sample(0x1010).data * 40_000
    return recording.file()


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"a;b 1\n" * 400_000,
        lambda: gzip.compress(b"a;b 1\n" * 400_000, 0),
        lambda: SAMPLES["chains.script.txt"] * 4000,
        lambda: SAMPLES["jdk.jfr"] * 1000,
        lambda: deep("trace-event", 20_000),
        lambda: deep("jslb", 20_000),
        lambda: SAMPLES["cpu.pprof"] + (b"\x32\x64" + b"x" * 100) * 10_000,
        long_recording,
    ],
    ids="folded gzip perf-script jfr trace-event jslb pprof perf-data".split(),
)
def test_a_file_that_shrinks_while_it_is_read(scene, faults, make):
    (scene.folder / "profile").write_bytes(make())
    scene.fail(WRITERS["top"], BAD_INPUT, b"shrank", env=faults(SHRINK="profile"))
