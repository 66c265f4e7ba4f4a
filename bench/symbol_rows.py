"""Naming addresses of a large C++ program that a distribution built."""

import json
import random
import shutil
import uuid
from pathlib import Path

from .inputs import CACHE, Inputs, cached
from .race import builds, program, race
from .table import Result
from .timing import Command, Failure, execute

PACKAGES = ["ceph-mon", "ceph-mon-dbg"]
ADDRESSES = 10_000
LOAD_ADDRESS = 1 << 32


def unpack_packages(folder: Path) -> None:
    folder.mkdir()
    execute(["env", "-C", folder, "apt-get", "download", *PACKAGES])
    for package in folder.glob("*.deb"):
        execute(["dpkg", "-x", package, folder])
        package.unlink()


def random_addresses(binary: Path) -> list[int]:
    sections = execute(["readelf", "-SW", binary]).stdout.decode()
    fields = sections.partition(" .text ")[2].split()
    start, size = int(fields[1], 16), int(fields[3], 16)
    return random.Random(1).sample(range(start, start + size), ADDRESSES)


def build_id(binary: Path) -> str:
    notes = execute(["readelf", "-n", binary]).stdout.decode()
    return notes.partition("Build ID: ")[2].split()[0]


def breakpad_id(binary: Path) -> str:
    return uuid.UUID(bytes_le=bytes.fromhex(build_id(binary))[:16]).hex.upper() + "0"


def profile_of(binary: Path, addresses: list[int]) -> object:
    """In Gecko's format, with one sample at each address."""
    rows = range(len(addresses))
    library = {"name": binary.name, "debugName": binary.name, "path": str(binary), "offset": 0}
    library |= {"start": LOAD_ADDRESS, "end": 2 * LOAD_ADDRESS, "breakpadId": breakpad_id(binary)}
    thread = {
        "name": "main",
        "stringTable": [hex(LOAD_ADDRESS + address) for address in addresses],
        "frameTable": {"schema": {"location": 0}, "data": [[row] for row in rows]},
        "stackTable": {"schema": {"prefix": 0, "frame": 1}, "data": [[None, row] for row in rows]},
        "samples": {"schema": {"stack": 0, "time": 1}, "data": [[row, row] for row in rows]},
    }
    meta = {"version": 27, "interval": 1, "startTime": 0}
    return {"meta": meta, "libs": [library], "threads": [thread]}


def require_debug_info(arguments: Command, debug_file: Path) -> None:
    """With the symbol table alone profq would be timed doing far less than its peer."""
    for build in builds():
        (library,) = json.loads(execute([build, "info", "--json", *arguments]).stdout)["libraries"]
        result = json.loads(execute([build, "top", "--json", "--top", "0", *arguments]).stdout)
        placed = sum(row["self"] for row in result["functions"] if row["file"])
        if library["symbols_path"] != str(debug_file) or placed < 0.9 * result["total"]:
            raise Failure(f"{build} did not name the addresses from {debug_file}")


def ceph(inputs: Inputs, scratch: Path) -> list[Result]:
    job, beside = f"`top` on {ADDRESSES:,} addresses of `ceph-mon`", "`llvm-symbolizer`"
    if not shutil.which("apt-get"):
        return [Result(job, beside, skipped="`apt-get` is not on PATH; the program is Debian's")]
    try:
        root = cached(CACHE / "ceph-mon", unpack_packages)
    except Failure:
        return [Result(job, beside, skipped=f"`apt-get download {' '.join(PACKAGES)}` failed")]
    binary, debug_folder = root / "usr/bin/ceph-mon", root / "usr/lib/debug"
    identifier, addresses = build_id(binary), random_addresses(binary)
    debug_file = debug_folder / ".build-id" / identifier[:2] / f"{identifier[2:]}.debug"
    path = scratch / "ceph-mon.json"
    path.write_text(json.dumps(profile_of(binary, addresses)))
    arguments: Command = [path, "--symbol-path", binary.parent, "--symbol-path", debug_folder]
    require_debug_info(arguments, debug_file)
    command: Command = ["llvm-symbolizer", "--inlines", f"--obj={debug_file}", *map(hex, addresses)]
    return race(job, ["top", *arguments], program(beside, command, 9, "it is in Debian's llvm"))


ROWS = [ceph]
