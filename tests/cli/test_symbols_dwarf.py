"""Inline chains, files and lines from real compilers, held against llvm-symbolizer."""

import os
import random
import re
import shutil
from collections import Counter

import pytest
from fixtures import native
from fixtures.native import C_FILES, addresses_of, build, chains, pprof_of, tool
from harness import codes, on, run, stacks, top, warning, weights

OWN_FUNCTIONS = "^(main|work|process|other|tiny|give_up)"
DISCARDING = "-DDEAD_CODE -ffunction-sections -Wl,--gc-sections"
BARE_32_BIT = "-m32 -nostdlib -static -Wl,-e,main"
C_FLAGS = ["-gdwarf-4", "-gdwarf-5", "-g -no-pie", "-g -shared -fPIC", "-g -fuse-ld=lld"]
C_FLAGS += [f"-g {DISCARDING}", f"-gdwarf-4 {DISCARDING} -fuse-ld=lld", f"-g {BARE_32_BIT}"]
C_FLAGS += ["-gdwarf-4 -gsplit-dwarf", "-gdwarf-5 -gsplit-dwarf", "-g -gz", "-gdwarf-5 -gdwarf64"]
C_BUILDS = [f"{compiler} -O2 {flags}" for compiler in ("gcc", "clang") for flags in C_FLAGS]
C_BUILDS += ["gcc -O2 -g -flto", "clang -O2 -g -flto -fuse-ld=lld", "gcc -O0 -gdwarf-2"]
C_BUILDS += ["gcc -O2 -g -Wl,--compress-debug-sections=zlib-gnu"]
C_BUILDS += ["clang -O2 -g --target=powerpc64-linux -nostdlib -static -fuse-ld=lld -mabi=elfv2"]


def assert_agrees_with_llvm(binary, pattern, oracle=None):
    addresses = addresses_of(binary, pattern)
    expected = native.llvm_frames(oracle or binary, addresses)
    names = native.readable_names({frame[0] for frames in expected.values() for frame in frames})
    assert max(map(len, expected.values())) >= 3
    profile = pprof_of(binary, addresses)
    found = chains(stacks(profile))
    assert found == {at: [names[frame[0]] for frame in expected[at]] for at in addresses}

    own, total = Counter(), Counter()
    for address, frames in expected.items():
        places = [(os.path.normpath(file), line) for _, file, line in frames]
        own[places[-1]] += native.weight_of(address)
        total.update(dict.fromkeys(places, native.weight_of(address)))
    rows = [row for row in top(profile, "--by", "line")["groups"] if row["file"] and row["line"]]
    lines = {(row["file"], row["line"]): (row["self"], row["total"]) for row in rows}
    assert lines == {place: (own[place], total[place]) for place in total if place[1]}


def is_beyond_llvm(command):
    return "-gsplit-dwarf" in command or "-DDEAD_CODE" in command


@pytest.mark.parametrize(
    "command",
    [pytest.param(c, marks=pytest.mark.elfutils) if is_beyond_llvm(c) else c for c in C_BUILDS],
)
def test_c(tmp_path, command):
    # llvm-symbolizer 14 loses inlined calls in clang's split units, and under a discarded function
    # that seems to start at address 0. There it is shown the same code without either.
    plain = command.replace("-DDEAD_CODE", "")
    plain = plain.replace("-gsplit-dwarf", "") if command.startswith("clang") else plain
    oracle = build(tmp_path, f"{plain} {C_FILES}", "plain") if plain != command else None
    assert_agrees_with_llvm(build(tmp_path, f"{command} {C_FILES}"), OWN_FUNCTIONS, oracle)


@pytest.mark.parametrize("command", ["g++ -g", "g++ -g -flto", "clang++ -g", "clang++ -gdwarf-4"])
def test_cpp(tmp_path, command):
    assert_agrees_with_llvm(build(tmp_path, f"{command} -O2 shapes.cpp"), "^(_Z|main)")


@pytest.mark.parametrize("flags", ["", "-C symbol-mangling-version=v0", "-C lto"])
def test_rust(tmp_path, flags):
    binary = build(tmp_path, f"rustc -O -g {flags} sum.rs")
    assert_agrees_with_llvm(binary, "3sum(4main|8checksum)")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return build(tmp_path_factory.mktemp("app"))


def profile_of(binary):
    return pprof_of(binary, addresses_of(binary, OWN_FUNCTIONS))


def test_a_function_is_its_name_and_defining_file(app):
    rows = [(row["name"], row["file"], row["line"]) for row in top(profile_of(app))["functions"]]
    assert sorted(row for row in rows if row[0] in ("mix", "process")) == [
        ("mix", f"{app.parent}/include/mix.h", 2),
        ("process", f"{app.parent}/lib/other.c", 2),
        ("process", f"{app.parent}/main.c", 3),
    ]


@pytest.mark.parametrize(
    ("command", "name", "lines"),
    [
        ("rustc -O -g closures.rs", "closures::main::{{closure}}", [4, 5]),
        pytest.param("g++ -O2 -g lambdas.cpp", "operator()", [7, 8], marks=pytest.mark.elfutils),
        ("g++ -O2 -g lambdas.cpp", "run", [3, 4]),
    ],
)
def test_anonymous_functions_stay_apart(tmp_path, command, name, lines):
    binary = build(tmp_path, command)
    profile = pprof_of(binary, addresses_of(binary, "^main$|8closures4main"))
    rows = [row for row in top(profile)["functions"] if row["name"] == name]
    assert sorted(row["line"] for row in rows) == lines
    for row in rows:
        label = f"{name} ({command.split()[-1]}:{row['line']})"
        assert on(["calls", label], profile)["function"]["total"] == row["total"]


def test_a_static_function_is_one_row_with_its_inlined_copies(tmp_path):
    (tmp_path / "fib.cpp").write_text(
        "static long fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
        "int main(int count, char **) { return fib(count); }\n"
    )
    binary = build(tmp_path, "g++ -O2 -g fib.cpp")
    profile = pprof_of(binary, addresses_of(binary, "fib"))
    assert any(";fib;fib" in stack for stack in stacks(profile))
    assert list(weights(top(profile))) == ["fib"]


def test_inlined_static_overloads_stay_apart(tmp_path):
    (tmp_path / "add.cpp").write_text(
        "volatile long sum;\n"
        "static void add(int n) { sum += n; }\n"
        "static void add(double n) { sum -= n; }\n"
        "int main(int count, char **) { add(count); add(count * 0.5); }\n"
    )
    binary = build(tmp_path, "g++ -O2 -g add.cpp")
    rows = top(pprof_of(binary, addresses_of(binary, "^main$")))["functions"]
    assert sorted(row["line"] for row in rows if row["name"] == "add") == [2, 3]


def test_cloned_static_overloads_stay_apart(tmp_path):
    (tmp_path / "sum.cpp").write_text(
        "#define SUM(T) __attribute__((noinline)) static T sum(T *p, int n) { return *p * n; }\n"
        "SUM(int)\nSUM(long)\n"
        "int main(int a, char **) { long b = a; return sum(&a, 7) + sum(&b, 9); }\n"
    )
    binary = build(tmp_path, "g++ -O2 -g sum.cpp")
    assert addresses_of(binary, r"sum.*\.(isra|constprop)")
    names = weights(top(pprof_of(binary, addresses_of(binary, "sum"))))
    assert set(names) == {"sum(int*, int)", "sum(long*, int)"}


def test_no_inline_gives_symbols_and_the_outermost_lines(app):
    names = {symbol for symbol, _, _ in native.functions(app)}
    found = chains(stacks(profile_of(app), "--no-inline"))
    assert all(len(chain) == 1 and chain[0] in names for chain in found.values())
    assert ["process.cold"] in found.values()
    files = weights(top(profile_of(app), "--no-inline", "--by", "file"))
    assert set(files) == {f"{app.parent}/main.c", f"{app.parent}/lib/other.c"}


def test_no_inline_keeps_static_namesakes_apart(app):
    rows = top(profile_of(app), "--no-inline")["functions"]
    files = sorted(row["file"] for row in rows if row["name"] == "process")
    assert files == [f"{app.parent}/lib/other.c", f"{app.parent}/main.c"]


def test_no_inline_falls_back_on_dwarf_where_symbols_were_stripped(app, tmp_path):
    tool("objcopy -N work", app, tmp_path / "app")
    profile = pprof_of(app, addresses_of(app, "^work$"), path=tmp_path / "app")
    assert set(weights(top(profile, "--no-inline"))) == {"work"}


@pytest.mark.parametrize(
    "command", ["gcc -no-pie", "clang -fuse-ld=lld", "gcc -fuse-ld=lld -no-pie"]
)
def test_every_kind_of_address(tmp_path, command):
    binary = build(tmp_path, f"{command} -O2 -g -Wl,--build-id {C_FILES}")
    addresses = addresses_of(binary, "^work$")
    by_offset = chains(stacks(pprof_of(binary, addresses)))
    assert {chain[0] for chain in by_offset.values()} == {"work"}
    assert chains(stacks(pprof_of(binary, addresses, kind="virtual"))) == by_offset
    base = native.segments(binary)[0][1]
    breakpad = native.breakpad_id(native.build_id(binary))
    relative = chains(stacks(native.gecko_of(binary, [at - base for at in addresses], breakpad)))
    assert {at + base: chain for at, chain in relative.items()} == by_offset


def test_jobs_make_no_difference(tmp_path):
    binary = build(tmp_path, "rustc -O -g sum.rs")
    profile = pprof_of(binary, addresses_of(binary)[::97])
    words = ["top", "-", "--json", "--top", 0, "--jobs"]
    outputs = {run(*words, jobs, stdin=profile).stdout for jobs in (1, 2, 7)}
    assert len(outputs) == 1 and "core::fmt::write" in outputs.pop()


# A unit with one entry and 9 MB of noise, so that the others are read while it is being unpacked.
LARGE_UNIT = """.section .debug_abbrev
0: .byte 1, 0x11, 0, 0, 0, 0
.section .debug_info
.long 2f - 1f
1: .short 4
.long 0b
.byte 8, 1
.incbin "noise"
2:
.section .note.GNU-stack
"""


@pytest.mark.elfutils
@pytest.mark.parametrize("flags", ["", "-flto"])  # with LTO, units refer to later ones
def test_jobs_read_units_while_others_are_unpacked(tmp_path, flags):
    noise = random.Random(1).randbytes(1 << 20)
    (tmp_path / "noise").write_bytes(noise + bytes(8 << 20))
    (tmp_path / "large.s").write_text(LARGE_UNIT)
    binary = build(tmp_path, f"gcc -O2 -g -gz {flags} main.c large.s lib/other.c")
    profile = profile_of(binary)
    expected = stacks(profile, "--jobs", 1)
    assert any(";mix" in stack for stack in expected)
    assert stacks(profile, "--jobs", 2) == stacks(profile, "--jobs", 7) == expected

    content = bytearray(binary.read_bytes())
    content[len(content) * 3 // 4] ^= 1  # in the noise, where only the checksum shows it
    binary.write_bytes(content)
    result = top(profile, "--jobs", 2)
    assert ".debug_info is damaged" in warning(result, "no-debug-info")
    assert result == top(profile, "--jobs", 1) and "mix" not in weights(result)


def test_zstd_sections(app, tmp_path):
    tool("objcopy --compress-debug-sections=zstd", app, tmp_path / "app")
    assert_agrees_with_llvm(tmp_path / "app", OWN_FUNCTIONS, oracle=app)


@pytest.mark.parametrize("flags", ["", "--dwarf-5"])
@pytest.mark.elfutils
def test_entries_that_dwz_moved_to_a_shared_file(tmp_path, flags):
    binary = build(tmp_path, "g++ -O2 -g shapes.cpp")
    shutil.copy(binary, tmp_path / "whole")
    build(tmp_path, "g++ -O1 -g shapes.cpp", "sibling")
    tool(f"dwz {flags} -m shared.debug app sibling", cwd=tmp_path)
    assert_agrees_with_llvm(binary, "^(_Z|main)", oracle=tmp_path / "whole")

    (tmp_path / "shared.debug").unlink()
    result = top(pprof_of(binary, addresses_of(binary, "^main$")))
    assert set(weights(result)) == {"main"}
    assert "shared.debug" in warning(result, "no-debug-info")


@pytest.fixture
def split(tmp_path):
    return build(tmp_path / "built", f"gcc -O2 -g -gsplit-dwarf {C_FILES}")


@pytest.mark.elfutils
def test_split_dwarf_that_moved_with_its_binary(split, tmp_path):
    profile = profile_of(split)
    split.parent.rename(tmp_path / "moved")
    assert "mix" in weights(top(profile, "--symbol-path", tmp_path / "moved"))


@pytest.mark.elfutils
def test_split_dwarf_with_a_section_for_each_type(tmp_path):
    plain = build(tmp_path, "g++ -O2 -gdwarf-5 shapes.cpp", "plain")
    binary = build(tmp_path, "g++ -O2 -gdwarf-5 -gsplit-dwarf -fdebug-types-section shapes.cpp")
    assert_agrees_with_llvm(binary, "^(_Z|main)", oracle=plain)


@pytest.mark.elfutils
def test_split_dwarf_whose_ranges_are_in_the_binary_as_before_gcc_11(tmp_path):
    plain = build(tmp_path, f"gcc -O2 -gdwarf-5 {C_FILES}", "plain")
    for name, source in [("main.s", "main.c"), ("other.s", "lib/other.c")]:
        path = build(tmp_path, f"gcc -O2 -gdwarf-5 -gsplit-dwarf -dA -S {source}", name)
        text = path.read_text().replace('.debug_rnglists.dwo,"e"', '.debug_rnglists,""')
        # The skeleton says where they are in place of where its lines are, which keeps its size.
        text = re.sub(r"0x10\s.*DW_AT_stmt_list\)", "0x74", text, count=1)
        text = re.sub(r"\.Ldebug_line0\s.*DW_AT_stmt_list", ".Lbase", text)
        path.write_text(
            re.sub(r"(?s)\.debug_rnglists,.*?Count\n", r"\g<0>.Lbase:\n", text, count=1)
        )
        tool("gcc -gsplit-dwarf -c", name, cwd=tmp_path)
    binary = build(tmp_path, "gcc main.o other.o")
    assert stacks(profile_of(binary)) == stacks(profile_of(plain))


@pytest.mark.elfutils
def test_split_dwarf_that_is_packaged_or_a_pipe_falls_back_and_says_why(split):
    for file in split.parent.glob("*.dwo"):
        file.unlink()
        os.mkfifo(file)
    split.with_suffix(".dwp").write_bytes(b"")
    result = top(profile_of(split))
    assert "work" in weights(result) and "mix" not in weights(result)
    assert ".dwp packages are not supported" in warning(result, "partial-debug-info")


@pytest.mark.elfutils
def test_one_missing_split_unit_is_given_its_share(tmp_path):
    binary = build(tmp_path, f"gcc -O2 -g -gsplit-dwarf {C_FILES}")
    assert "partial-debug-info" not in codes(top(profile_of(binary)))
    next(tmp_path.glob("*other.dwo")).unlink()
    profile = pprof_of(binary, addresses_of(binary, "^(main|work|other)$"))
    result = top(profile)
    share = 100 * weights(result)["other"] / result["total"]
    message = warning(result, "partial-debug-info")
    assert message.startswith(f"{share:.1f}% of self weight") and "other.dwo" in message
    assert "partial-debug-info" not in codes(top(profile, "--ignore", "^other$"))


def test_code_without_debug_info_beside_code_with_it(tmp_path):
    build(tmp_path, "gcc -O2 -c lib/other.c", "other.o")
    binary = build(tmp_path, "gcc -O2 -g main.c other.o")
    profile = pprof_of(binary, addresses_of(binary, "^(work|other)$"))
    result = top(profile)
    share = 100 * weights(result)["other"] / result["total"]
    message = warning(result, "partial-debug-info")
    assert message.startswith(f"{share:.1f}% of self weight") and "with -g" in message
    assert "partial-debug-info" not in codes(top(profile, "--no-inline"))


def test_damage_anywhere_in_a_binary_is_survived(app, tmp_path):
    profile = pprof_of(app, addresses_of(app, OWN_FUNCTIONS)[::9], tmp_path / "app", identifier="")
    expected = top(profile)["total"]
    content = app.read_bytes()
    for at in range(16, len(content), len(content) // 60):
        (tmp_path / "app").write_bytes(content[:at] + b"\xff\x80\x7f" * 9 + content[at + 27 :])
        assert top(profile)["total"] == expected


def test_a_damaged_section_falls_back_on_symbols_and_says_why(app, tmp_path):
    tool("objcopy --compress-debug-sections", app, tmp_path / "app")
    assert "no-debug-info" not in codes(top(profile_of(tmp_path / "app")))
    content = (tmp_path / "app").read_bytes()
    (tmp_path / "app").write_bytes(content.replace(b"\0\0\0\0\x78\x9c", b"\0\0\0\0\x00\x9c"))
    result = top(profile_of(tmp_path / "app"))
    assert "work" in weights(result)
    assert ".debug_info is damaged" in warning(result, "no-debug-info")


def test_a_relative_build_folder_is_in_a_path_once(tmp_path):
    binary = build(tmp_path, f"gcc -O2 -gdwarf-5 -ffile-prefix-map={tmp_path}=./sub {C_FILES}")
    rows = top(pprof_of(binary, addresses_of(binary, "^work$")))["functions"]
    assert {row["file"] for row in rows if row["name"] == "work"} == {"sub/main.c"}
