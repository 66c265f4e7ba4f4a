"""The manual's commands run, and what it shows is what profq prints."""

import os
import re
import shlex
import subprocess

import pytest
from harness import PROFQ, ROOT, environment, run

README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md")), ROOT / "examples" / "README.md"]


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```$", page.read_text(), re.S | re.M)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def profq_arguments(words):
    return words[2:] if words[:2] == ["./dev", "run"] else words[1:]


@pytest.fixture
def checkout(tmp_path):
    """Commands may write files, so they run beside a link to the examples."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    return tmp_path


def test_every_command_of_the_readme_runs(checkout):
    # ./dev test is what runs this.
    shown = [words for words in commands(README) if words[:2] != ["./dev", "test"]]
    assert len(shown) > 3
    for words in shown:
        assert words[0] == "profq" or words[:2] == ["./dev", "run"]
        run(*profq_arguments(words), cwd=checkout)


@pytest.mark.skipif(PROFQ != str(ROOT / "build" / "profq"), reason="./dev run uses that build")
def test_dev_run_passes_its_arguments_on():
    words = commands(README)[0]
    done = subprocess.run(words, cwd=ROOT, env=environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout == run(*profq_arguments(words), cwd=ROOT).stdout


def test_the_readme_shows_real_output(checkout):
    printed = run(*profq_arguments(commands(README)[0]), cwd=checkout).stdout
    for part in blocks(README, "text")[0].split("...\n"):
        assert part in printed


def test_every_page_can_run_its_commands_on_the_example(checkout):
    on_example = [
        words
        for page in PAGES[1:]
        for words in commands(page)
        if words[0] in ("profq", "./dev") and words[1] != "view"
        if any(word.startswith("examples/") for word in words)
    ]
    assert len(on_example) > 5
    for words in on_example:
        run(*profq_arguments(words), cwd=checkout)


def test_links_lead_somewhere_and_every_page_is_linked():
    linked = {
        os.path.normpath(page.parent / target)
        for page in PAGES
        for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())
    }
    assert [path for path in linked if not os.path.exists(path)] == []
    assert [page for page in PAGES[1:] if str(page) not in linked] == []


def test_every_warning_code_is_described():
    source = "".join(path.read_text() for path in (ROOT / "src").rglob("*.c"))
    codes = set(re.findall(r'(?:warnings_add|builder_warn\w*)\((?:[^,"]+,)+\s*"([a-z-]+)"', source))
    manual = "".join(page.read_text() for page in PAGES)
    assert len(codes) > 40
    assert sorted(code for code in codes if f"`{code}`" not in manual) == []
