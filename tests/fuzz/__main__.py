"""Fuzzes each target for some CPU seconds, then prints its runs and coverage. See ./dev fuzz."""

import argparse
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzz.seeds import FINDINGS, REPLAY, replay, write_seeds
from harness import ROOT, environment

WORK = ROOT / "build-fuzz"
LIMITS = ["-timeout=20", "-malloc_limit_mb=512", "-rss_limit_mb=2048"]

# The files that a target is judged by, under src/. A reader's are in the folder of its name.
SOURCES = {
    "jslb": "read/firefox/*",
    "firefox": "read/firefox/[!s]* read/firefox/s[at]*",
    "cpuprofile": "read/chrome/cpu_* read/chrome/node_* read/chrome/line_*",
    "heapprofile": "read/chrome/heap_* read/chrome/node_*",
    "trace-event": "read/chrome/trace* read/call_events.c",
    "flame-svg": "read/flame_svg/* io/xml.c",
    "macos-sample": "read/apple/sample.c read/apple/frame.c",
    "xctrace": "read/apple/xctrace.c read/apple/frame.c",
    "dtrace": "read/stack_text/[dst]*",
    "bpftrace": "read/stack_text/bpf* read/stack_text/[st]*",
    "bcc": "read/stack_text/bcc* read/stack_text/[st]*",
    "go-text": "read/stack_text/go_[ft]* read/stack_text/scan.c",
    "go-dump": "read/stack_text/go_[df]* read/stack_text/scan.c",
    "jvm-dump": "read/stack_text/[js]*",
    "callgrind": "read/call_graph/[!p]*",
    "pstats": "read/call_graph/[!c]* read/call_graph/cycles.c",
    "source-map": "symbols/source_map/*",
    "heaptrack": "read/heaps/heaptrack.c read/heaps/replay.c read/heaps/heap.c",
    "dhat": "read/heaps/dhat.c read/heaps/heap.c",
    "gperftools-cpu": "read/heaps/gperftools_cpu.c read/heaps/dump.c",
    "gperftools-heap": "read/heaps/heap_text.c read/heaps/dump.c",
    "jemalloc": "read/heaps/heap_text.c read/heaps/dump.c",
    "detection": "read/detect.c read/lookalikes.c io/stream.c io/stream_[guz]*",
    "sidecar": "symbols/sidecar.c",
    "perf-map": "symbols/jit/perf_map.c symbols/jit/code_map.c",
    "jitdump": "symbols/jit/jitdump.c symbols/jit/code_map.c",
    "asm-dump": "symbols/disasm/asm_dump.c",
    "kallsyms": "symbols/kernel/kallsyms.c",
    "binary": "symbols/elf/* symbols/mach_pe/*",
    "dwarf": "symbols/dwarf/*",
    "request": "mcp/message.c mcp/tool.c cli/tools.c",
}


def sources_of(target):
    patterns = SOURCES.get(target, f"read/{target.replace('-', '_')}/*").split()
    return [path for each in patterns for path in ROOT.glob(f"src/{each}") if path.suffix == ".c"]


def write_dictionary(target):
    """The words that a parser looks for are the short string literals of its source."""
    sources = sources_of(target) + list(ROOT.glob("src/names/[ops]*.c"))
    code = "".join(re.sub(r"#include.*", "", path.read_text()) for path in sources)
    words = set(re.findall(r'"[^"\\\s%]{1,30}"', code))
    words |= {
        f'"{number}"' for number in ("null", "-1", "1e308", "1e-320", 2**32 - 1, 2**64 - 1)
    }
    path = WORK / f"{target}.dict"
    path.write_text("".join(f"{word}\n" for word in sorted(words) if word.isascii()))
    return path


def wait_for(pid, seconds):
    """Ends the fuzzer once it has had that much CPU time, and returns what it had."""
    while not (ended := os.wait4(pid, os.WNOHANG))[0]:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        if (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK") >= seconds:
            os.kill(pid, signal.SIGUSR1)
        time.sleep(0.5)
    return ended[2].ru_utime + ended[2].ru_stime


def fuzz(fuzzer, target, seeds, seconds):
    """Goes on after a finding, to use all of its time. Returns runs and CPU seconds."""
    corpus, found = WORK / "corpus" / target, WORK / "found" / target
    for folder in (corpus, found):
        folder.mkdir(parents=True, exist_ok=True)
    for seed in [*seeds, *FINDINGS.glob(f"{target}/*")]:
        shutil.copy(seed, corpus)
    command = [fuzzer, corpus, f"-dict={write_dictionary(target)}", *LIMITS]
    command += [f"-artifact_prefix={found}/", "-print_final_stats=1"]
    log, variables, cpu = WORK / f"{target}.log", environment(FUZZ_TARGET=target), 0
    with log.open("w") as output:
        while cpu < seconds:
            with subprocess.Popen(command, stderr=output, env=variables) as child:
                cpu += wait_for(child.pid, seconds - cpu)
    return sum(map(int, re.findall(rb"number_of_executed_units: (\d+)", log.read_bytes()))), cpu


def line_coverage(replayer, target):
    raw, merged = WORK / f"{target}.profraw", WORK / f"{target}.profdata"
    command = [replayer, "whole", target, *(WORK / "corpus" / target).iterdir()]
    subprocess.run(command, env=environment(LLVM_PROFILE_FILE=str(raw)), capture_output=True)
    subprocess.run(["llvm-profdata", "merge", raw, "-o", merged], check=True)
    sources = {path.relative_to(ROOT).as_posix() for path in sources_of(target)}
    export = ["llvm-cov", "export", "-summary-only", f"-instr-profile={merged}", replayer]
    files = json.loads(subprocess.check_output(export))["data"][0]["files"]
    own = [f["summary"]["lines"] for f in files if f["filename"].endswith(tuple(sources))]
    return sum(lines["covered"] for lines in own) / max(sum(lines["count"] for lines in own), 1)


def parse_arguments():
    known = replay()
    parser = argparse.ArgumentParser(prog="./dev fuzz", epilog=f"targets: {' '.join(known)}")
    parser.add_argument("words", nargs="*", metavar="TARGET|SECONDS", help="all, for 300 s each")
    parser.add_argument("--jobs", type=int, default=1, help="how many targets run at once")
    options = parser.parse_intermixed_args()
    options.seconds = next((int(word) for word in options.words if word.isdigit()), 300)
    options.targets = [word for word in options.words if not word.isdigit()] or known
    if unknown := set(options.targets) - set(known):
        parser.error(f"no target {min(unknown)}; the {parser.epilog}")
    return options


def main(scratch):
    os.environ["LLVM_PROFILE_FILE"] = os.devnull
    options = parse_arguments()
    # Copies, so that a finding can be mended and built while the other targets run.
    fuzzer, replayer = (shutil.copy(path, scratch) for path in (WORK / "fuzzer", REPLAY))
    (scratch / "seeds").mkdir()
    seeds = write_seeds(scratch / "seeds")

    def measure(target):
        runs, cpu = fuzz(fuzzer, target, seeds[target], options.seconds)
        covered = line_coverage(replayer, target)
        found = len(list((WORK / "found" / target).iterdir()))
        row = f"{target:16} {cpu:7.0f} {runs:10} {covered:6.1%} {found:8}"
        print(row, flush=True)
        return found

    print("target           seconds       runs  lines findings", flush=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        if sum(pool.map(measure, options.targets)):
            sys.exit(
                f"The inputs are in {WORK / 'found'}, and the reports in {WORK}/TARGET.log.\n"
                f"Once one is mended, move it to {FINDINGS}/TARGET."
            )


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
