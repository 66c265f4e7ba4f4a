"""The packages of `./dev dist` must install offline, and work away from the checkout."""

import base64
import csv
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import zipfile

import pytest
from harness import PROFQ, ROOT, USAGE, codes, environment, run, weights
from test_install import SHARED_FILES, tool

DIST = ROOT / "build-dist"
MACHINES = ["x86_64", "aarch64"]
EXAMPLE = "logdigest.json.gz"


def glibc(machine):
    return DIST / f"work/glibc/{machine}-conda-linux-gnu/sysroot"


def package(pattern):
    (path,) = DIST.glob(f"profq-*{pattern}")
    return path


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    """Maps each machine to the prefix that its tarball was unpacked into."""
    # The workers of one run take turns, and only the first builds.
    once = 'test -e "$0" || { ./dev dist && touch "$0"; }'
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    tool("flock", shared / "lock", "sh", "-c", once, shared / "built", cwd=ROOT)
    prefixes = {machine: tmp_path_factory.mktemp(machine) for machine in MACHINES}
    for machine, prefix in prefixes.items():
        tool("tar", "-xf", package(f"{machine}.tar.gz"), "-C", prefix, "--strip-components=1")
    return prefixes


@pytest.fixture
def elsewhere(unpacked, tmp_path):
    return shutil.copytree(ROOT / "examples", tmp_path / "else where")


def check_program(start, itself, folder):
    """`start` is the words that run profq, and `itself` its path as it would see it."""
    assert "same_path" in tool(*start, EXAMPLE, cwd=folder)
    (folder / "wide.txt").write_bytes("main;_ZN2ns1fEi 1\nmain;é 2\n".encode("utf-16"))
    (folder / "busy.txt").write_text("".join(f"a;f{n % 999};g{n} 1\n" for n in range(300_000)))
    assert "ns::f" in tool(*start, "top", "wide.txt", cwd=folder)
    tool(*start, "record", "-o", "recorded", "--", itself, "top", "busy.txt", cwd=folder)
    result = json.loads(tool(*start, "top", "recorded", "--by", "library", "--json", cwd=folder))
    assert weights(result, "total")["profq"] > 20


def test_a_chroot_with_only_glibc(unpacked, elsewhere):
    if os.geteuid() != 0:
        pytest.skip("needs root")
    (elsewhere / "lib64").mkdir()
    for name in "ld-linux-x86-64.so.2 libc.so.6 libm.so.6 libdl.so.2 libpthread.so.0".split():
        shutil.copy(glibc("x86_64") / "lib64" / name, elsewhere / "lib64")
    shutil.copy(unpacked["x86_64"] / "bin/profq", elsewhere)
    start = ["chroot", elsewhere, "/profq"]
    check_program(start, "/profq", elsewhere)
    recorded = tool(*start, "record", "--json", "--", "/profq", "top", "busy.txt", "-o", "top.txt")
    assert "no-wait-stacks" in codes(json.loads(recorded))


def test_the_wheel(unpacked, elsewhere, tmp_path):
    venv = tmp_path / "venv"
    tool(sys.executable, "-m", "venv", venv)
    tool(venv / "bin/pip", "install", "--no-index", "--find-links", DIST, "profq")
    program = venv / "bin/profq"
    assert program.read_bytes() == (unpacked["x86_64"] / "bin/profq").read_bytes()
    assert all((venv / "share" / name).is_file() for name in SHARED_FILES)
    check_program([program], program, elsewhere)
    tool(venv / "bin/pip", "uninstall", "--yes", "profq")
    assert not [path for path in venv.rglob("*profq*") if path.is_file()]


@pytest.mark.parametrize("machine", MACHINES)
def test_a_wheels_record_is_right(unpacked, machine):
    with zipfile.ZipFile(package(f"manylinux_2_28_{machine}.whl")) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    (record,) = (name for name in files if name.endswith(".dist-info/RECORD"))
    rows = {name: rest for name, *rest in csv.reader(files.pop(record).decode().splitlines())}
    assert rows.pop(record) == ["", ""] and rows.keys() == files.keys()
    for name, (digest, size) in rows.items():
        stated = base64.urlsafe_b64decode(digest.removeprefix("sha256=") + "=")
        assert (stated, int(size)) == (hashlib.sha256(files[name]).digest(), len(files[name]))
    assert (unpacked[machine] / "bin/profq").read_bytes() in files.values()


def test_the_npm_tarball(unpacked, elsewhere, tmp_path):
    prefix = tmp_path / "my prefix"
    options = ["--global", "--offline", "--prefix", prefix, "--cache", tmp_path / "cache"]
    tool("npm", "install", *options, package(".tgz"))
    for machine in MACHINES:
        installed = prefix / "lib/node_modules/profq" / machine / "bin/profq"
        assert installed.read_bytes() == (unpacked[machine] / "bin/profq").read_bytes()
        assert os.access(installed, os.X_OK)
    program = prefix / "bin/profq"
    check_program([program], program, elsewhere)
    assert subprocess.run([program, "--no-such"], capture_output=True).returncode == USAGE
    pipes = {"stdin": subprocess.PIPE, "env": environment()}
    with subprocess.Popen([program, "top", "-"], **pipes) as reading:
        reading.stdin.write(b"a 1\n" * 1_000_000)  # more than a pipe holds, so profq has begun
        reading.terminate()
        assert reading.wait() == -signal.SIGTERM


@pytest.mark.parametrize("command", ["summary", "top", "tree", "timeline"])
def test_both_programs_answer_as_the_ordinary_build(unpacked, elsewhere, command):
    root = glibc("aarch64")
    emulator = ["qemu-aarch64", "-L", root, "-E", f"LD_LIBRARY_PATH={root}/lib64"]
    words = [command, EXAMPLE, "--json"]
    expected = run(*words, cwd=elsewhere).stdout
    assert tool(unpacked["x86_64"] / "bin/profq", *words, cwd=elsewhere) == expected
    assert tool(*emulator, unpacked["aarch64"] / "bin/profq", *words, cwd=elsewhere) == expected


def test_the_features_that_rest_on_a_library(unpacked):
    subjects = "annotate_asm flame_svg names saved_files symbols_dwarf symbols_files view"
    files = [f"tests/cli/test_{subject}.py" for subject in subjects.split()]
    words = [sys.executable, "-m", "pytest", *files, "-k", "not without_capstone"]
    tool(*words, cwd=ROOT, PROFQ=str(unpacked["x86_64"] / "bin/profq"))


def test_relinking_takes_a_changed_library(unpacked, elsewhere):
    tool("tar", "-xf", unpacked["x86_64"] / "share/doc/profq/relink.tar.xz", cwd=elsewhere)
    library = elsewhere / "relink/libiberty.a"
    library.write_bytes(library.read_bytes().replace(b"vtable for ", b"VTABLE for "))
    tool(elsewhere / "relink/relink.sh")
    program = elsewhere / "relink/profq"
    check_program([program], program, elsewhere)
    (elsewhere / "table.txt").write_text("_ZTV3Box 1\n")
    assert "VTABLE for Box" in tool(program, "top", "table.txt", cwd=elsewhere)


@pytest.mark.parametrize("machine", MACHINES)
def test_the_notices_name_the_sources_that_are_offered(unpacked, machine):
    licences = unpacked[machine] / "share/doc/profq/licences"
    lines = (licences / "VERSIONS").read_text().splitlines()
    names = [line.partition("=")[0] for line in lines if "=" in line]
    assert {"elfutils", "libiberty", "libisal", "capstone", "zlib"} <= set(names)
    assert all("opyright" in (licences / f"{name}.copyright").read_text() for name in names)
    assert "LESSER GENERAL PUBLIC" in (licences / "LGPL-3").read_text()
    with tarfile.open(package("library-sources.tar")) as sources:
        offered = {
            f"{hashlib.sha256(sources.extractfile(member).read()).hexdigest()}  "
            + os.path.basename(member.name)
            for member in sources
        }
    assert offered == {line for line in lines if "  " in line}
    assert any("elfutils" in line and ".orig." in line for line in offered)


def test_a_program_that_needs_more_is_not_packed(unpacked, tmp_path):
    (tmp_path / "x86_64").mkdir()
    shutil.copy(DIST / "work/x86_64/CMakeCache.txt", tmp_path / "x86_64")
    shutil.copy(PROFQ, tmp_path / "x86_64/profq")
    words = [sys.executable, ROOT / "packaging/dist/pack.py", tmp_path, tmp_path]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 1 and "libdw.so.1" in done.stderr and "GLIBC_2.34" in done.stderr
    assert not list(tmp_path.glob("profq-*"))
