"""The guide for coding agents: one text, and true of this program."""

import re
import shlex
import shutil

from harness import ROOT, USAGE, run

GUIDE = (ROOT / "docs" / "agents.md").read_text()


def test_it_prints_the_page_which_is_a_skill_file():
    assert run("guide").stdout == GUIDE
    assert re.match(r"---\nname: profq\ndescription: [^\n:]{1,1024}\n---\n", GUIDE)
    assert GUIDE.count("\n") < 80 and "](" not in GUIDE  # a link would lead nowhere


def test_its_questions_can_be_asked(tmp_path):
    for ending in ("gz", "syms.json"):
        example = ROOT / "examples" / f"logdigest.json.{ending}"
        shutil.copy(example, tmp_path / f"profq.json.{ending}")
    lines = re.findall(r"^ +profq (.*profq\.json\.gz.*)$", GUIDE, re.M)
    assert len(lines) > 5
    for line in lines:
        assert "warning" not in run(*shlex.split(line), cwd=tmp_path).stdout


def test_its_options_exist():
    helps = "".join(run(command, "--help").stdout for command in ("diff", "compare", "mcp"))
    options = set(re.findall(r"--[a-z][a-z-]+", GUIDE)) - {"--help"}
    assert options - set(re.findall(r"--[a-z-]+", helps)) == set()


def test_it_takes_no_operand():
    assert run("guide", "x", status=USAGE).stderr.endswith("'x'; usage: profq guide\n")
