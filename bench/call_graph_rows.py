"""The rows for call graphs. They record their inputs: Python, importing its own library."""

import shutil
import sys
from pathlib import Path

from .inputs import CACHE, Inputs, cached
from .race import Peer, race
from .table import Result
from .timing import Command, execute

# Few modules suffice under valgrind, whose file grows with the machine code that runs.
WORKLOAD = """
import ast, contextlib, dis, importlib, inspect, io, pkgutil, pydoc, sys
names = sorted(sys.stdlib_module_names - {"antigravity", "idlelib", "this", "turtledemo"})
for name in names[:: int(sys.argv[1])]:
    with contextlib.suppress(Exception):
        package = importlib.import_module(name)
        for inner in pkgutil.iter_modules(getattr(package, "__path__", []), name + "."):
            with contextlib.suppress(Exception):
                inner.name.endswith("__main__") or importlib.import_module(inner.name)
module = importlib.import_module("textwrap")
pydoc.render_doc(module)
dis.dis(ast.unparse(ast.parse(inspect.getsource(module))), file=io.StringIO())
"""
PRINT_STATS = "import pstats, sys; pstats.Stats(sys.argv[1]).sort_stats('tottime').print_stats(20)"


def workload(scratch: Path, module_step: int) -> Command:
    (scratch / "workload.py").write_text(WORKLOAD)
    return [scratch / "workload.py", str(module_step)]


def callgrind(inputs: Inputs, scratch: Path) -> list[Result]:
    job, beside = "`top python.callgrind`", "`callgrind_annotate`"
    if not shutil.which("callgrind_annotate"):
        return [Result(job, beside, skipped=f"{beside} is not on PATH; it is in Debian's valgrind")]

    def record(path: Path) -> None:
        command: Command = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={path}"]
        command += ["--dump-instr=yes", "--separate-callers=1"]
        execute([*command, sys.executable, *workload(scratch, 30)])

    path = cached(CACHE / "call-graphs" / "python.callgrind", record)
    return race(job, ["top", path], Peer(beside, ["callgrind_annotate", "--auto=no", path], 3))


def pstats(inputs: Inputs, scratch: Path) -> list[Result]:
    def record(path: Path) -> None:
        execute([sys.executable, "-m", "cProfile", "-o", path, *workload(scratch, 1)])

    path = cached(CACHE / "call-graphs" / "library.pstats", record)
    peer = Peer("Python's `pstats`", [sys.executable, "-c", PRINT_STATS, path], rounds=21)
    return race(f"`top {path.name}`", ["top", path], peer)


ROWS = [callgrind, pstats]
