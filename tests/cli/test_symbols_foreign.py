"""Mach-O and PE files, which are read through llvm-symbolizer."""

import re
import shutil
import struct
from pathlib import Path

import pytest
from fixtures.native import SOURCES, build, chains, gecko_of, tool
from harness import codes, stacks, top, warning, weights
from tools import need

TEXT_BASE = 0x100000000


def llvm_tool(name):
    """Debian leaves some of them off the PATH."""
    return shutil.which(name) or Path(shutil.which("llvm-symbolizer")).resolve().with_name(name)


def build_mach_o(folder, architecture):
    need("clang", "lld", "llvm")
    for source in ("main.c", "lib/other.c"):
        command = f"clang --target={architecture}-apple-macos11 -O2 -g -c {source}"
        build(folder, command, f"{Path(source).stem}.o")
    version = "-platform_version macos 11.0 11.0"
    binary = build(folder, f"{llvm_tool('ld64.lld')} -arch {architecture} {version} main.o other.o")
    tool("dsymutil", binary)
    return binary


def mach_o_profile(binary, path, function="work"):
    listing = [line.split() for line in tool("llvm-nm -n --defined-only", binary).splitlines()]
    at = [row[2] for row in listing].index(f"_{function}")
    start, end = (int(row[0], 16) - TEXT_BASE for row in listing[at : at + 2])
    uuid = tool("llvm-dwarfdump --uuid", binary).split()[1].replace("-", "")
    return gecko_of(path, range(start, end, 4), uuid + "0", codeId=uuid)


@pytest.fixture(scope="module")
def mac_app(tmp_path_factory):
    return build_mach_o(tmp_path_factory.mktemp("mac"), "arm64")


def test_mach_o_with_its_dsym(mac_app):
    profile = mach_o_profile(mac_app, "/Users/me/app")
    found = chains(stacks(profile, "--symbol-path", mac_app.parent))
    assert set(map(tuple, found.values())) == {("work",), ("work", "mix")}
    lines = weights(top(profile, "--symbol-path", mac_app.parent, "--by", "line"))
    assert any(name.endswith("mix.h:3") for name in lines)


def test_mach_o_alone_and_stripped(mac_app, tmp_path):
    copy = shutil.copy(mac_app, tmp_path / "a b; $(c)")
    result = top(mach_o_profile(mac_app, copy))
    assert set(weights(result)) == {"work"} and "no-debug-info" in codes(result)
    tool("llvm-objcopy --strip-debug --discard-all", copy)
    (name,) = weights(top(mach_o_profile(mac_app, copy, "process")))
    assert name.startswith("fun_1000")


def test_the_uuid_chooses_among_architectures(mac_app, tmp_path):
    intel = build_mach_o(tmp_path / "intel", "x86_64")
    assert "rebuilt-binary" in codes(top(mach_o_profile(mac_app, intel)))
    tool(f"{llvm_tool('llvm-lipo')} -create", intel, mac_app, "-output", tmp_path / "app")
    for binary in (intel, mac_app):
        assert set(weights(top(mach_o_profile(binary, tmp_path / "app")))) == {"work"}


def test_without_llvm_symbolizer(mac_app, tmp_path):
    result = top(mach_o_profile(mac_app, mac_app), env={"PATH": str(tmp_path)})
    said = warning(result, "unresolved")
    assert said.endswith("llvm-symbolizer: it is not installed (the package llvm has it)")


def test_the_child_is_not_told_of_debuginfod_servers(mac_app, tmp_path):
    spy = tmp_path / "llvm-symbolizer"
    spy.write_text(f'#!/bin/sh\necho "[$DEBUGINFOD_URLS]" > {tmp_path}/seen\necho nonsense\n')
    spy.chmod(0o755)
    settings = {"PATH": str(tmp_path), "DEBUGINFOD_URLS": tmp_path.as_uri()}
    assert "unresolved" in codes(top(mach_o_profile(mac_app, mac_app), env=settings))
    assert (tmp_path / "seen").read_text() == "[]\n"


def test_pe_with_its_pdb(tmp_path):
    need("clang", "lld", "llvm")
    for source in [name for name in SOURCES if name.endswith(".c")]:
        command = f"clang --target=x86_64-pc-windows-msvc -O2 -g -gcodeview -c {source}"
        build(tmp_path, command, f"{Path(source).stem}.obj")
    flags = "/debug /entry:main /nodefaultlib /map:app.map /export:work /out:app.exe"
    tool(f"lld-link {flags} main.obj other.obj", cwd=tmp_path)
    content = (tmp_path / "app.exe").read_bytes()
    header = content.index(b"PE\0\0")
    code_id = "%08X%x" % struct.unpack_from("<I68xI", content, header + 8)
    guid = struct.unpack_from("<IHH8sI", content, content.index(b"RSDS") + 4)
    breakpad = "%08X%04X%04X%s%X" % (*guid[:3], guid[3].hex().upper(), guid[4])
    start = (
        int(re.search(r" other +(\w+)", (tmp_path / "app.map").read_text())[1], 16) - 0x140000000
    )

    def names(**ids):
        profile = gecko_of(r"C:\build\app.exe", range(start, start + 96), **ids)
        return set(weights(top(profile, "--symbol-path", tmp_path), "total"))

    assert {"other", "stir"} <= names(codeId=code_id) == names(breakpad=breakpad)
    assert "other" not in names(codeId="1234567" + code_id)
    (tmp_path / "app.pdb").unlink()
    assert not {"other", "work"} & names(codeId=code_id)
