"""Runs the profq under test, which the PROFQ variable names."""

import json
import os
import subprocess
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PROFQ = str(Path(os.environ.get("PROFQ", ROOT / "build" / "profq")).resolve())
SANITIZED = any(marker in Path(PROFQ).read_bytes() for marker in (b"__asan_init", b"__tsan_init"))
HAS_ELFUTILS = b"dwarf_begin_elf" in Path(PROFQ).read_bytes()
USAGE, BAD_INPUT, NO_RESOURCE = 2, 3, 4


def environment(**extra):
    """The user's settings must not reach a test."""
    unwanted = ("DEBUGINFOD_URLS", "NO_COLOR", "COLUMNS")
    kept = {key: value for key, value in os.environ.items() if key not in unwanted}
    # A sanitizer's own exit code, 1, would pass for a failed gate.
    reports = {f"{kind}SAN_OPTIONS": "exitcode=99" for kind in ("A", "UB", "T")}
    return kept | reports | extra


def run(*args, status=0, stdin=b"", env=None, cwd=None):
    """Checks the exit status unless it is None. Output must be valid UTF-8, and is decoded."""
    done = subprocess.run(
        [PROFQ, *map(str, args)],
        input=stdin,
        capture_output=True,
        env=environment(**(env or {})),
        cwd=cwd,
        timeout=120,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
    return done


def run_json(*args, **how):
    return json.loads(run(*args, "--json", **how).stdout)


def as_bytes(content):
    if isinstance(content, (dict, list)):
        content = json.dumps(content, separators=(",", ":"))
    return content.encode() if isinstance(content, str) else content


def on(command, profile, *args, **how):
    """A command's JSON for a path, or for content (bytes, text, or a JSON value) sent as a pipe."""
    words = command.split() if isinstance(command, str) else command
    if isinstance(profile, Path):
        return run_json(*words, profile, "--top", 0, *args, **how)
    return run_json(*words, "-", "--top", 0, *args, stdin=as_bytes(profile), **how)


def top(profile, *args, **how):
    return on("top", profile, *args, **how)


def weights(result, column="self"):
    """Maps each name of a `top` result to its weight, leaving out zeros."""
    sums = Counter()
    for row in result.get("functions", result.get("groups")):
        sums[row["name"]] += row[column]
    return {name: weight for name, weight in sums.items() if weight}


def stacks(profile, *args, **how):
    """Maps "root;caller;leaf" to its weight."""
    sums = Counter()
    for row in on("stacks", profile, *args, **how)["stacks"]:
        sums[";".join(row["frames"])] += row["weight"]
    return dict(sums)


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def warning(result, code):
    """The message of a warning that must be there."""
    assert code in codes(result), result["warnings"]
    return " ".join(each["message"] for each in result["warnings"] if each["code"] == code)


def refusal(profile, *args, status=BAD_INPUT):
    """The one line of error that `top` gives."""
    piped = not isinstance(profile, Path)
    stdin = as_bytes(profile) if piped else b""
    done = run("top", "-" if piped else profile, *args, stdin=stdin, status=status)
    assert done.stdout == "" and done.stderr.count("\n") == 1, done.stderr
    return done.stderr
