"""A test calls `need` before it uses a package of tools.txt, or uses a helper that does."""

import os
import shutil
from pathlib import Path

import pytest

LINES = Path(__file__).with_name("tools.txt").read_text().splitlines()
PACKAGES = {words[0]: words[1:] for words in map(str.split, LINES) if words and words[0] != "#"}
SKIP_PREFIX = "left to ./dev test all: "

# Set by --light. It skips even where the package is installed, so all machines run the same tests.
is_light = False


def is_present(part):
    return os.path.exists(part) if os.path.isabs(part) else shutil.which(part)


def need(*packages):
    """Skips the test in a light run. In any other, a missing package fails it."""
    missing = [part for package in packages for part in PACKAGES[package] if not is_present(part)]
    if packages and is_light:
        pytest.skip(SKIP_PREFIX + " ".join(packages))
    if missing:
        pytest.fail(f"missing: {', '.join(missing)}; ./dev test all installs it", pytrace=False)


def need_for(words):
    """The same for the packages that a command line uses."""
    used = {words[0], "ld.lld"} if "-fuse-ld=lld" in words else {words[0]}
    need(*(package for package, parts in PACKAGES.items() if used & set(parts)))
