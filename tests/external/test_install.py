"""profq must work once it is installed, away from its checkout.

Each test builds the last commit from a clone. The package's test installs profq on this machine and
removes it again, so it runs only as root, and only where no profq package is installed.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT, environment

SHARED_FILES = [
    "bash-completion/completions/profq",
    "fish/vendor_completions.d/profq.fish",
    "doc/profq/install.md",
    "profq/skills/profq/SKILL.md",
    "profq/spark_merge.py",
]


def tool(*command, cwd=None, **variables):
    env = environment(**variables)
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=env, cwd=cwd)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def package_is_known():
    return subprocess.run(["dpkg-query", "--show", "profq"], capture_output=True).returncode == 0


@pytest.fixture
def clone(tmp_path):
    tool("git", "clone", "--quiet", ROOT.as_uri(), tmp_path / "clone")
    shutil.copytree(tmp_path / "clone" / "examples", tmp_path / "elsewhere")
    return tmp_path / "clone"


def check_installation(prefix, clone):
    shutil.rmtree(clone)
    summary = tool(prefix / "bin/profq", "logdigest.json.gz", cwd=clone.parent / "elsewhere")
    assert "Top functions" in summary and "same_path" in summary
    assert "profq annotate" in tool("man", "profq", MANPATH=str(prefix / "share/man"))
    assert all((prefix / "share" / name).is_file() for name in SHARED_FILES)


def test_cmake_installs_into_a_prefix(clone, tmp_path):
    prefix = tmp_path / "my prefix"
    tool("cmake", "-B", "build", cwd=clone)
    tool("cmake", "--build", "build", "--parallel", os.cpu_count(), cwd=clone)
    tool("cmake", "--install", "build", "--prefix", prefix, cwd=clone)
    check_installation(prefix, clone)
    assert (prefix / "share/zsh/site-functions/_profq").is_file()
    assert "libiberty" in (prefix / "share/doc/profq/NOTICE").read_text()


def test_the_package_installs_and_leaves_nothing_behind(clone):
    if os.geteuid() != 0 or not shutil.which("dpkg") or package_is_known():
        pytest.skip("needs root, dpkg, and no installed profq package")
    usr = Path("/usr")
    package = tool("./dev", "package", cwd=clone).strip()
    depends = tool("dpkg-deb", "--field", package, "Depends")
    assert all(
        name in depends for name in "libdw1 libexpat1 libisal2 libpcre2-8-0 libzstd1".split()
    )
    assert "capstone" not in depends and "debuginfod" not in depends
    try:
        tool("dpkg", "--install", package)
        files = [path for path in tool("dpkg", "--listfiles", "profq").split() if "profq" in path]
        check_installation(usr, clone)
        assert tool("dpkg", "--verify", "profq") == ""
        assert tool("zsh", "-fc", "print -l $^fpath/_profq(N)").strip() in files
        notices = (usr / "share/doc/profq/copyright").read_text()
        assert all(words in notices for words in ("MIT License", "libiberty", "LGPL"))
    finally:
        tool("dpkg", "--purge", "profq")
    assert not any(map(os.path.exists, files))
