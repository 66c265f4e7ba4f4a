"""The layout of src/ that docs/source.md describes."""

import re
from collections import Counter

from harness import ROOT

SOURCE = ROOT / "src"
LAYERS = "base platform io model names symbols read select analysis engine output record".split()
FRONT_ENDS = ["tui", "mcp", "cli"]
SOURCES_IN_A_FOLDER_MAX = 22


def folder_of(path):
    return path.split("/")[0]


def includes():
    """Each (file, header), with paths from src/. A bare name is a header beside the file."""
    pairs = []
    for file in sorted(SOURCE.rglob("*.[ch]")):
        for name in re.findall(r'^\s*#\s*include\s*"(.+?)"', file.read_text(), re.M):
            header = file.parent / name if (file.parent / name).exists() else SOURCE / name
            pairs.append((str(file.relative_to(SOURCE)), str(header.resolve().relative_to(SOURCE))))
    assert len(pairs) > 100
    return pairs


def allowed_in(folder):
    if folder in LAYERS:
        return LAYERS[: LAYERS.index(folder) + 1]
    return LAYERS + (FRONT_ENDS if folder == "cli" else [folder])


def test_every_folder_has_its_place_in_the_order():
    assert {path.name for path in SOURCE.iterdir()} - {*LAYERS, *FRONT_ENDS} == set()


def test_a_folder_includes_only_those_before_it():
    upwards = [
        (file, header)
        for file, header in includes()
        if folder_of(header) not in allowed_in(folder_of(file))
    ]
    assert upwards == []


def test_no_folder_is_crowded():
    counts = Counter(str(path.parent.relative_to(SOURCE)) for path in SOURCE.rglob("*.c"))
    assert {name: count for name, count in counts.items() if count > SOURCES_IN_A_FOLDER_MAX} == {}


def test_readers_reach_symbols_through_one_header():
    reached = {
        header
        for file, header in includes()
        if (folder_of(file), folder_of(header)) == ("read", "symbols")
    }
    assert reached == {"symbols/for_readers.h"}


def test_writers_run_no_reader():
    pairs = [(folder_of(file), header) for file, header in includes()]
    assert [
        header for folder, header in pairs if (folder, folder_of(header)) == ("output", "read")
    ] == []


LINUX_HEADERS = "linux/.* asm/.* elf link malloc endian byteswap error features sys/auxv sys/epoll"
LINUX_HEADERS += " sys/eventfd sys/inotify sys/prctl sys/ptrace sys/sendfile sys/signalfd"
LINUX_HEADERS += " sys/syscall sys/sysinfo sys/timerfd semaphore"
LINUX_CALLS = "accept4 asprintf clone dup3 exp10 fallocate get_nprocs getauxval getrandom gettid"
LINUX_CALLS += " mallopt malloc_trim malloc_usable_size memalign memfd_create mempcpy memrchr"
LINUX_CALLS += " mremap pipe2 posix_fadvise ppoll prctl pthread_\\w+_np ptrace qsort_r rawmemchr"
LINUX_CALLS += " readahead sched_[gs]etaffinity secure_getenv sigtimedwait sincos splice statx"
LINUX_CALLS += " strchrnul syscall TEMP_FAILURE_RETRY"
LINUX_NAMES = "__linux__ __APPLE__ __GLIBC__ environ st_[acm]tim O_TMPFILE O_PATH GLOB_ONLYDIR"
LINUX_NAMES += " MADV_HUGEPAGE MAP_POPULATE F_SETPIPE_SZ"


def ties_to_linux(source):
    """A message may still speak of a path, since a profile comes from another machine."""
    code = re.sub(r"//.*|'(?:\\.|[^'])'|(\"(?:\\.|[^\"\\\n])*\")", lambda m: m[1] or "", source)
    bare = re.sub(r'"(?:\\.|[^"\\\n])*"', '""', code)
    own = set(re.findall(r"^static .*?(\w+)\(", bare, re.M))
    found = re.findall(r'"/(?:proc|sys)[/"]', code)
    found += re.findall(rf"<(?:{'|'.join(LINUX_HEADERS.split())})\.h>", bare)
    found += re.findall(rf"(?<![\w.>])(?:{'|'.join(LINUX_CALLS.split())})(?=\()", bare)
    found += re.findall(rf"\b(?:{'|'.join(LINUX_NAMES.split())})\b", bare)
    return sorted(set(found) - own)


def test_only_platform_is_tied_to_linux():
    ties = {
        str(file.relative_to(SOURCE)): ties_to_linux(file.read_text())
        for file in SOURCE.rglob("*.[ch]")
    }
    assert {'"/proc/', "<sys/prctl.h>", "environ", "ppoll"} <= {*ties["platform/linux/launch.c"]}
    elsewhere = {file: found for file, found in ties.items() if folder_of(file) != "platform"}
    assert {file: found for file, found in elsewhere.items() if found} == {}


def test_only_its_own_folder_includes_a_header_of_one_system():
    assert [
        (file, header)
        for file, header in includes()
        if re.match("platform/.+/", header) and not file.startswith(header.rpartition("/")[0])
    ] == []
