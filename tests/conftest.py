"""The light run, which leaves out the tests that need a package of tools.txt, and its remainder."""

import signal
from pathlib import Path

import pytest
import tools
from harness import HAS_ELFUTILS, PROFQ

SKIPPED_LIST = Path(PROFQ).with_name("skipped-tests.txt")


def pytest_addoption(parser):
    parser.addoption("--light", action="store_true", help="skip the tests that need more tools")
    parser.addoption("--skipped", action="store_true", help="run what the last --light skipped")


def pytest_configure(config):
    # A shell starts a background job with Ctrl-C ignored, and every child would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    tools.is_light = config.getoption("light")
    if config.getoption("skipped") and not SKIPPED_LIST.exists():
        raise pytest.UsageError("--skipped needs an earlier ./dev test")


def pytest_collection_modifyitems(config, items):
    if config.getoption("skipped"):
        wanted = set(SKIPPED_LIST.read_text().splitlines())
        items[:] = [item for item in items if item.nodeid in wanted]


def pytest_runtest_setup(item):
    if not HAS_ELFUTILS and item.get_closest_marker("elfutils"):
        pytest.skip("this build has no elfutils")


def pytest_terminal_summary(terminalreporter, config):
    if not tools.is_light or hasattr(config, "workerinput"):
        return
    reports = terminalreporter.stats.get("skipped", [])
    reasons = {each.nodeid: each.longrepr[2].partition(tools.SKIP_PREFIX)[2] for each in reports}
    packages = {word for reason in reasons.values() for word in reason.split()}
    if skipped := [test for test, reason in reasons.items() if reason]:
        names = ", ".join(sorted(packages))
        terminalreporter.line(f"Skipped {len(skipped)} tests that need one of: {names}")
    SKIPPED_LIST.write_text("".join(f"{test}\n" for test in skipped))
