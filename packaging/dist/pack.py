"""Packs the builds of `./dev dist` as tarballs, wheels and an npm tarball, and prints their paths.

usage: pack.py WORK_FOLDER OUTPUT_FOLDER
"""

import base64
import hashlib
import io
import json
import re
import stat
import subprocess
import sys
import tarfile
import tempfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

NPM_CPUS = {"x86_64": "x64", "aarch64": "arm64"}
GLIBC = (2, 28)
GLIBC_LIBRARY = re.compile(r"libc\.so\.6|libm\.so\.6|libdl\.so\.2|libpthread\.so\.0|ld-linux-.*")
DOCS = "share/doc/profq/"
NOW = int(time.time())


@dataclass(frozen=True)
class File:
    data: bytes
    mode: int = 0o644


Tree = dict[str, File]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def read_tree(folder: Path) -> Tree:
    return {
        str(path.relative_to(folder)): File(
            path.read_bytes(), 0o755 if path.stat().st_mode & stat.S_IXUSR else 0o644
        )
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }


def under(prefix: str, tree: Tree) -> Tree:
    return {f"{prefix}/{name}": file for name, file in tree.items()}


def tar(tree: Tree, compression: str) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}") as archive:
        for name, file in tree.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.mtime = len(file.data), file.mode, NOW
            archive.addfile(member, io.BytesIO(file.data))
    return packed.getvalue()


def is_old_glibc(version: str) -> bool:
    number = re.fullmatch(r"GLIBC_(\d+)\.(\d+)(\.\d+)?", version)
    return number is not None and (int(number[1]), int(number[2])) <= GLIBC


def needs_beyond_glibc(program: Path) -> list[str]:
    """The libraries and symbol versions that `program` needs and that glibc 2.28 lacks."""
    headers = run("env", "LC_ALL=C", "objdump", "--private-headers", program)
    libraries = re.findall(r"^ +NEEDED +(\S+)$", headers, re.MULTILINE)
    versions = re.findall(r"^ +0x\w+ 0x\w+ \d+ (\S+)$", headers, re.MULTILINE)
    if not libraries or not versions:
        sys.exit(f"dev: objdump shows no libraries or no versions for {program}")
    return [name for name in libraries if not GLIBC_LIBRARY.fullmatch(name)] + [
        name for name in versions if not is_old_glibc(name)
    ]


def install(build: Path, *options: str) -> Tree:
    with tempfile.TemporaryDirectory() as prefix:
        run("cmake", "--install", build, "--prefix", prefix, *options)
        return read_tree(Path(prefix))


def installed_tree(build: Path) -> Tree:
    if needs := needs_beyond_glibc(build / "profq"):
        sys.exit(f"dev: {build}/profq needs more than glibc 2.28: {', '.join(needs)}")
    relink = tar(under("relink", install(build, "--component", "relink")), "xz")
    return install(build, "--strip") | {DOCS + "relink.tar.xz": File(relink)}


def cached_setting(build: Path, name: str) -> str:
    lines = (build / "CMakeCache.txt").read_text().splitlines()
    return next(line.partition("=")[2] for line in lines if line.startswith(f"{name}:"))


def record_line(name: str, file: File) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.data).digest()).decode().rstrip("=")
    return f"{name},sha256={digest},{len(file.data)}\n"


def wheel(tree: Tree, version: str, summary: str, tag: str) -> bytes:
    """Installers copy what is in scripts/ to bin/ as it is, so no Python starts before profq."""
    data, info = f"profq-{version}.data", f"profq-{version}.dist-info"
    files = under(f"{data}/data", tree)
    files[f"{data}/scripts/profq"] = files.pop(f"{data}/data/bin/profq")
    metadata = (
        f"Metadata-Version: 2.1\nName: profq\nVersion: {version}\nSummary: {summary}\n"
        f"License: MIT, with libraries under the LGPL and others; see {DOCS}NOTICE\n"
    )
    layout = f"Wheel-Version: 1.0\nGenerator: profq\nRoot-Is-Purelib: false\nTag: {tag}\n"
    files |= under(info, {"METADATA": File(metadata.encode()), "WHEEL": File(layout.encode())})
    record = "".join(record_line(*item) for item in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = File(record.encode())
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, file in files.items():
            member = zipfile.ZipInfo(name, time.gmtime(NOW)[:6])
            member.external_attr = (stat.S_IFREG | file.mode) << 16
            archive.writestr(member, file.data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def npm_tarball(trees: dict[str, Tree], version: str, summary: str) -> bytes:
    """It holds every machine's program, so that installing fetches nothing and runs no script."""
    manifest = {
        "name": "profq",
        "version": version,
        "description": summary,
        "license": f"SEE LICENSE IN x86_64/{DOCS}NOTICE",
        "bin": {"profq": "bin/profq"},
        "os": ["linux"],
        "cpu": list(NPM_CPUS.values()),
        "libc": ["glibc"],
    }
    files = {
        "package.json": File(json.dumps(manifest, indent=2).encode() + b"\n"),
        "bin/profq": File(Path(__file__).with_name("launcher.sh").read_bytes(), 0o755),
    }
    for machine, tree in trees.items():
        files |= under(machine, tree)
    return tar(under("package", files), "gz")


def main(work: Path, output: Path) -> None:
    version = cached_setting(work / "x86_64", "CMAKE_PROJECT_VERSION")
    summary = cached_setting(work / "x86_64", "CMAKE_PROJECT_DESCRIPTION")
    trees = {machine: installed_tree(work / machine) for machine in NPM_CPUS}
    packages: dict[str, bytes] = {}
    sources: Tree = {}
    for machine, tree in trees.items():
        name = f"profq-{version}-linux-{machine}"
        packages[f"{name}.tar.gz"] = tar(under(name, tree), "gz")
        tag = f"py3-none-manylinux_{GLIBC[0]}_{GLIBC[1]}_{machine}"
        packages[f"profq-{version}-{tag}.whl"] = wheel(tree, version, summary, tag)
        sources |= read_tree(work / f"libraries-{machine}" / "sources")
    packages[f"profq-{version}.tgz"] = npm_tarball(trees, version, summary)
    name = f"profq-{version}-library-sources"
    packages[f"{name}.tar"] = tar(under(name, sources), "")
    for earlier in output.glob("profq-*"):
        earlier.unlink()
    for name, data in packages.items():
        (output / name).write_bytes(data)
        print(output / name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
