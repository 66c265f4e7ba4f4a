"""A heaptrack log of Python parsing its own library, with every object made by malloc."""

import sys
from pathlib import Path

from .inputs import CACHE, cached, digest
from .timing import execute

SCRIPT = """
import ast, pathlib, sysconfig
for path in sorted(pathlib.Path(sysconfig.get_path("stdlib")).glob("*.py")):
    ast.dump(ast.parse(path.read_bytes()))
"""


def record(folder: Path) -> None:
    folder.mkdir()
    (folder / "parse.py").write_text(SCRIPT)
    program = [sys.executable, str(folder / "parse.py")]
    execute(["env", "PYTHONMALLOC=malloc", "heaptrack", "-o", folder / "python", *program])


def recorded() -> Path:
    """heaptrack chooses the packing, and heaptrack_print goes by its extension."""
    folder = cached(CACHE / f"heaptrack-{digest([SCRIPT, sys.version])}", record)
    return next(folder.glob("python.*"))
