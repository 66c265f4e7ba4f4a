"""Runs the CI recipe of docs/diff.md for its full time, on two real builds."""

from fixtures.native import tool
from fixtures.runs import run_recipe

PROGRAM = """
#define STAGE(name) __attribute__((noipa)) unsigned long name(unsigned long x, long n) \\
    { while (n--) x = (x ^ x >> 29) * 0x9e3779b97f4a7c15u + __LINE__; return x; }
STAGE(parse)
STAGE(transform)
int main(void) { return transform(parse(1, 40000000), ROUNDS) == 0; }
"""


def test_a_slower_build_fails_the_job(tmp_path):
    (tmp_path / "main.c").write_text(PROGRAM)
    for name, rounds in ("old", 40_000_000), ("new", 160_000_000):
        tool(f"gcc -O1 -g -DROUNDS={rounds} main.c -o {name}", cwd=tmp_path)
    done, comment = run_recipe(tmp_path, "./old", "./new")
    assert done.returncode == 1, done.stderr
    assert "Gate failed" in comment and "| **slower** | `transform` |" in comment
