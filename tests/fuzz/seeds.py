"""The inputs that fuzzing starts from, and the program that replays inputs through a target."""

import gzip
import shutil
import subprocess
from pathlib import Path

from fixtures import all_companions, all_samples
from fixtures.mcp import messages
from fixtures.native import C_FILES, build, tool
from harness import PROFQ, environment
from tools import need

FINDINGS = Path(__file__).with_name("findings")
REPLAY = Path(PROFQ).with_name("fuzz_replay")

BINARY_TARGETS = ("binary", "dwarf")

SMALL = "-O2 -nostdlib -shared -fPIC -Wl,-z,noseparate-code,-z,max-page-size=16,-z,norelro"
BINARIES = {
    "symbols.so": f"gcc {SMALL} {C_FILES}",
    "stripped.so": f"gcc {SMALL} -s -fno-omit-frame-pointer {C_FILES}",
    "arm64.so": f"clang --target=aarch64-linux -fuse-ld=lld {SMALL} {C_FILES}",
    "dwarf5.so": f"gcc {SMALL} -gdwarf-5 lib/other.c",
    "dwarf2.so": f"gcc {SMALL} -gdwarf-2 lib/other.c",
    "packed.so": f"gcc {SMALL} -gdwarf-4 -gz lib/other.c",
    "clang.so": f"clang {SMALL} -gdwarf-5 -ffunction-sections {C_FILES}",
    "dwarf32bit.so": f"clang --target=powerpc-linux -fuse-ld=lld {SMALL} -gdwarf-4 lib/other.c",
    "mach-o": "clang --target=arm64-apple-macos11 -fuse-ld=lld -O2 -nostdlib "
    f"-Wl,-platform_version,macos,11.0,11.0 -mlinker-version=520 {C_FILES}",
    "pe.exe": "clang --target=x86_64-windows-msvc -fuse-ld=lld -O2 -nostdlib "
    f"-Wl,/entry:main,/debug {C_FILES}",
}


def replay(*args):
    """The lines that fuzz_replay prints."""
    done = subprocess.run([REPLAY, *args], capture_output=True, text=True, env=environment())
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def zstd(content):
    need("zstd")
    return subprocess.run(["zstd", "-c"], input=content, capture_output=True, check=True).stdout


def layered_samples():
    text = b"main;work 3\nmain;caf\xc3\xa9 \xf0\x9f\x94\xa5 2\n"
    wide = text.decode().encode("utf-16")
    return {
        "members.gz": gzip.compress(text[:9], mtime=0) + gzip.compress(text[9:], mtime=0),
        "frames.zst": zstd(text[:9]) + zstd(text[9:]),
        "wide.txt": wide,
        "wide-big-endian.txt": text.decode().encode("utf-16-be"),
        "layers.gz": gzip.compress(zstd(wide), mtime=0),
    }


def write_binaries(folder):
    sources = folder / "sources"
    for name, command in BINARIES.items():
        shutil.move(build(sources, command, name), folder / name)
    tool("xz -k symbols.so", cwd=folder)
    tool("objcopy --add-section .gnu_debugdata=symbols.so.xz stripped.so mini.so", cwd=folder)
    (folder / "symbols.so.xz").unlink()
    shutil.rmtree(sources)


def write_seeds(folder):
    """Maps each target to the files that it accepts."""
    for name, content in (
        all_samples() | all_companions() | layered_samples() | messages()
    ).items():
        (folder / name).write_bytes(content)
    files = sorted(folder.iterdir())
    write_binaries(folder)
    binaries = sorted(set(folder.iterdir()) - set(files))
    offered = {target: binaries if target in BINARY_TARGETS else files for target in replay()}
    return {name: list(map(Path, replay("whole", name, *offered[name]))) for name in offered}
