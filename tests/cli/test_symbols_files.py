"""Finding the right files of a library, and what is left to go on when they are stripped."""

import contextlib
import ctypes
import os
import re
import shutil
import socket
import struct
import subprocess
import time
import urllib.request

import pytest
from fixtures import native
from fixtures.native import C_FILES, addresses_of, build, build_id, chains, pprof_of, tool
from harness import (
    USAGE,
    as_bytes,
    codes,
    environment,
    refusal,
    run,
    run_json,
    stacks,
    top,
    warning,
    weights,
)
from tools import need

GONE = "/no/such/folder/app"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return build(tmp_path_factory.mktemp("app"))


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    return build(tmp_path_factory.mktemp("rebuilt"), f"gcc -O1 -g {C_FILES}")


def work_profile(binary, path=GONE, **how):
    return pprof_of(binary, addresses_of(binary, "^work$"), path, **how)


def names(*args, **how):
    return set(weights(top(*args, **how)))


def place(source, target, *objcopy_flags):
    target.parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", *objcopy_flags, source, target)
    return target


def by_id(binary):
    return f".build-id/{build_id(binary)[:2]}/{build_id(binary)[2:]}"


@pytest.mark.parametrize("where", ["app", GONE[1:], "{}", "app.debug", "{}.debug"])
def test_places_under_a_symbol_path(app, tmp_path, where):
    flags = ["--only-keep-debug"] if where.endswith(".debug") else []
    place(app, tmp_path / where.format(by_id(app)), *flags)
    assert names(work_profile(app), "--symbol-path", tmp_path) == {"work", "mix"}


def test_beside_the_profile(app, tmp_path):
    shutil.copy(app, tmp_path)
    (tmp_path / "cpu.pprof").write_bytes(work_profile(app))
    assert names(tmp_path / "cpu.pprof") == {"work", "mix"}


def test_the_binary_option_matches_by_build_id(app, tmp_path):
    assert names(work_profile(app), "--binary", place(app, tmp_path / "renamed")) == {"work", "mix"}


def test_perfs_cache_and_its_padded_build_ids(tmp_path):
    binary = build(tmp_path, f"gcc -O2 -g -Wl,--build-id=0x0123456789abcdef {C_FILES}")
    place(binary, tmp_path / ".debug" / by_id(binary) / "elf")
    profile = work_profile(binary, identifier="0123456789abcdef".ljust(40, "0"))
    assert names(profile, env={"HOME": str(tmp_path)}) == {"work", "mix"}


def test_a_missing_binary_says_where_it_was_looked_for(app, tmp_path):
    message = warning(top(work_profile(app), "--symbol-path", tmp_path), "unresolved")
    assert str(tmp_path) in message and GONE in message


@pytest.mark.parametrize("flag", ["--symbol-path", "--syms"])
def test_a_path_that_is_given_must_exist(app, flag):
    assert GONE in refusal(work_profile(app), flag, GONE)


def test_a_rebuilt_binary_is_passed_over(app, rebuilt):
    result = top(work_profile(app, rebuilt))
    assert all(name.startswith("0x") for name in weights(result))
    message = warning(result, "rebuilt-binary")
    assert build_id(app) in message and build_id(rebuilt) in message
    result = top(work_profile(app), "--symbol-path", rebuilt.parent, "--symbol-path", app.parent)
    assert set(weights(result)) == {"work", "mix"} and "rebuilt-binary" not in codes(result)


def test_a_file_without_an_id_is_doubted_beside_another_build(app, rebuilt, tmp_path):
    shutil.copy(rebuilt, tmp_path / "app")
    shutil.copy(app, tmp_path / "libwork.so")
    addresses = addresses_of(app, "^work$")
    (tmp_path / "a").write_bytes(pprof_of(app, addresses, tmp_path / "app"))
    (tmp_path / "b").write_bytes(pprof_of(app, addresses, tmp_path / "libwork.so", identifier=""))
    assert "unverified-binary" not in codes(top(tmp_path / "b"))
    message = warning(top(tmp_path / "a", tmp_path / "b"), "unverified-binary")
    assert message.startswith("50.0% of self weight is in libwork.so") and "app beside" in message


def test_a_breakpad_id_alone_tells_builds_apart(app, rebuilt):
    addresses, breakpad = addresses_of(app, "^work$"), native.breakpad_id(build_id(app))
    assert names(native.gecko_of(app, addresses, breakpad)) == {"work", "mix"}
    assert "rebuilt-binary" in codes(top(native.gecko_of(rebuilt, addresses, breakpad)))


def test_without_a_build_id_the_breakpad_id_is_a_hash_of_the_code(tmp_path):
    binary = build(tmp_path, f"gcc -O2 -g -Wl,--build-id=none {C_FILES}")
    code = place(binary, tmp_path / "code", "-Obinary", "-j.text").read_bytes()[:4096]
    folded = bytearray(16)
    for at, byte in enumerate(code):
        folded[at % 16] ^= byte
    profile = native.gecko_of(
        binary, addresses_of(binary, "^work$"), native.breakpad_id(folded.hex())
    )
    assert names(profile) == {"work", "mix"}


@pytest.mark.parametrize("style", ["sha1", "none"])
def test_a_debug_link_is_checked(rebuilt, tmp_path, style):
    binary = build(tmp_path, f"gcc -O2 -g -Wl,--build-id={style} {C_FILES}")
    debug = place(binary, tmp_path / "bin/.debug/symbols", "--only-keep-debug")
    stripped = place(binary, tmp_path / "bin/app", "-g", f"--add-gnu-debuglink={debug}")
    assert names(work_profile(binary, stripped)) == {"work", "mix"}
    place(rebuilt, debug, "--only-keep-debug")
    result = top(work_profile(binary, stripped))
    assert set(weights(result)) == {"work"} and "no-debug-info" in codes(result)


def test_mini_debug_info(app, tmp_path):
    symbols = place(app, tmp_path / "symbols", "--only-keep-debug")
    tool("strip -S", symbols)
    tool("xz", symbols)
    stripped = place(app, tmp_path / "app", "-S", f"--add-section=.gnu_debugdata={symbols}.xz")
    assert names(work_profile(app, stripped)) == {"work"}


def test_a_hidden_function_never_borrows_an_exported_name(tmp_path):
    library = build(tmp_path, "gcc -O2 -g -shared -fPIC lib/other.c", "libother.so")
    addresses = addresses_of(library, "^(process|other)$")
    profile = pprof_of(
        library, [*addresses, 0x10], place(library, tmp_path / "bare.so", "-S"), kind="virtual"
    )
    result = top(profile)
    start = addresses_of(library, "^process$")[0]
    assert set(weights(result)) == {"other", f"fun_{start:x}", "0x10"}
    assert "unresolved" in codes(result)
    (tmp_path / "profile").write_bytes(as_bytes(profile))
    run("convert", tmp_path / "profile", "-o", tmp_path / "saved.json")
    saved = [each["message"] for each in run_json("top", tmp_path / "saved.json")["warnings"]]
    assert any("had no name when the profile was saved" in message for message in saved)


def test_aliases_versions_and_nested_symbols(tmp_path):
    def function(name, size, binding="globl"):
        return f".{binding} {name}\n.type {name}, %function\n.size {name}, {size}\n{name}:\n"

    aliases = (
        function("__libc_grab", 16) + function("grab", 16, "weak") + function("g", 16, "local")
    )
    nested = ".zero 4\n" + function("inner", 4) + ".zero 20\n"
    versioned = function("_old", 8, "local") + ".zero 8\n"
    versioned += function("__new", 8) + ".symver __new, fresh@@V1\n.zero 8\n"
    (tmp_path / "a.s").write_text(".text\n" + aliases + nested + versioned)
    (tmp_path / "versions").write_text("V1 { global: *; };")
    library = build(tmp_path, "gcc -shared -nostdlib -Wl,--version-script=versions a.s")
    start = addresses_of(library, "^grab$")[0]
    found = chains(stacks(pprof_of(library, range(start, start + 40, 4), kind="virtual")))
    gap = [hex(start + 16), hex(start + 20)]
    expected = ["grab", "inner", "grab", "grab", *gap, "_old", "_old", "fresh", "fresh"]
    assert [found[at][0] for at in sorted(found)] == expected


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="only x86-64 stubs are decoded")
@pytest.mark.parametrize("flags", ["", "-fuse-ld=lld", "-fcf-protection -Wl,-z,ibtplt"])
def test_plt_stubs(tmp_path, flags):
    library = build(tmp_path, f"gcc -O2 -shared -fPIC {flags} main.c")
    stubs = re.findall(r"^(\w+) <(\w+@plt)>:", tool("objdump -d", library), re.M)
    expected = {int(start, 16) + 2: [name] for start, name in stubs}
    assert ["other@plt"] in expected.values()
    assert chains(stacks(pprof_of(library, expected))) == expected


def test_a_binary_that_is_cut_short_or_no_binary_at_all(app, tmp_path):
    for content, cause in [(app.read_bytes()[:9000], "cut short"), (b"#!/bin/sh\n", "not an ELF")]:
        (tmp_path / "app").write_bytes(content)
        assert cause in warning(top(work_profile(app, tmp_path / "app")), "unresolved")


def test_a_pipe_is_never_opened(app, tmp_path):
    os.mkfifo(tmp_path / "app")
    assert "unresolved" in codes(top(work_profile(app, tmp_path / "app")))


def test_runs_of_two_builds_each_get_their_own(app, rebuilt, tmp_path):
    for name, binary in [("a", app), ("b", rebuilt)]:
        (tmp_path / name).write_bytes(work_profile(binary))
    folders = ["--symbol-path", app.parent, "--symbol-path", rebuilt.parent]
    assert names(tmp_path / "a", tmp_path / "b", *folders) == {"work", "mix"}


def test_the_vdso_is_this_machines_only_if_its_build_id_matches(tmp_path):
    span = re.search(r"(\w+)-(\w+) .*\[vdso\]", open("/proc/self/maps").read())
    if not span:
        pytest.skip("this kernel has no vDSO")
    start, end = (int(digits, 16) for digits in span.groups())
    copy = tmp_path / "copy"
    copy.write_bytes(ctypes.string_at(start, end - start))
    address = int(re.search(r"^(\w+) . \w*clock_getres", tool("nm -D", copy), re.M)[1], 16)
    assert "clock_getres" in names(pprof_of(copy, [address], "[vdso]")).pop()
    for other in ("", "ab" * 20):
        assert names(pprof_of(copy, [address], "[vdso]", other)) == {hex(address)}


@pytest.fixture
def server(app, tmp_path):
    """Debian's debuginfod, serving `app`. Gives its URL."""
    need("debuginfod")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", tmp_path / "server.log"
    words = ["debuginfod", "-F", "-d", ":memory:", "-p", str(port), app.parent]
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with log.open("wb") as out, subprocess.Popen(
        words, stdout=out, stderr=out, env=environment()
    ) as process:
        try:
            for _ in range(600):
                with contextlib.suppress(OSError):
                    direct.open(f"{url}/buildid/{build_id(app)}/executable").close()
                    break
                time.sleep(0.05)
            yield url
        finally:
            process.kill()


def client_settings(url, tmp_path):
    return {
        "DEBUGINFOD_URLS": url,
        "DEBUGINFOD_CACHE_PATH": str(tmp_path / "cache"),
        "no_proxy": "*",
    }


def test_debuginfod(app, rebuilt, server, tmp_path):
    settings = client_settings(server, tmp_path)
    assert names(work_profile(app), "--debuginfod", env=settings) == {"work", "mix"}
    unknown = top(work_profile(rebuilt), "--debuginfod", env=settings)
    assert "debuginfod" in warning(unknown, "unresolved")


def test_no_server_is_asked_without_the_flag(app, tmp_path):
    stripped = place(app, tmp_path / "app", "-g")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        settings = client_settings(f"http://127.0.0.1:{listener.getsockname()[1]}", tmp_path)
        assert "unresolved" in codes(top(work_profile(app), env=settings))
        assert names(work_profile(app, stripped), env=settings) == {"work"}
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_debuginfod_needs_a_server(app):
    assert "DEBUGINFOD_URLS" in refusal(work_profile(app), "--debuginfod", status=USAGE)


def test_counts_that_are_kept_in_the_first_section_header(app, tmp_path):
    content = bytearray(app.read_bytes())
    [sections_at] = struct.unpack_from("<Q", content, 0x28)
    segments, size, sections, names = struct.unpack_from("<4H", content, 0x38)
    struct.pack_into("<4H", content, 0x38, 0xFFFF, size, 0, 0xFFFF)
    struct.pack_into("<QII", content, sections_at + 0x20, sections, names, segments)
    (tmp_path / "app").write_bytes(content)
    addresses = addresses_of(app, "^work$")
    found = stacks(pprof_of(app, addresses, path=tmp_path / "app"))
    assert found == stacks(pprof_of(app, addresses)) and any(";work;" in stack for stack in found)
