"""What the tools of `profq mcp` answer, and the processes that answer for it."""

import json
import os
import re
import shutil
import signal
import time
from pathlib import Path

import pytest
from fixtures import all_samples
from generator import generate
from harness import ROOT, SANITIZED, run, weights
from mcp_client import Server, command_line, texts

EXAMPLE = ROOT / "examples" / "logdigest.json.gz"
SIDECAR = ROOT / "examples" / "logdigest.json.syms.json"


@pytest.fixture
def server(tmp_path):
    with Server(cwd=tmp_path) as started:
        yield started


def assert_as_command(server, tool, arguments, cwd=None):
    result = server.call(tool, arguments)
    done = run(*command_line(tool, arguments), status=None, cwd=cwd)
    assert texts(result) == [text for text in (done.stdout, done.stderr) if text], (tool, arguments)
    assert result["isError"] == (done.returncode != 0)
    return result


def refusal(server, tool, arguments):
    result = server.call(tool, arguments)
    assert result["isError"]
    return texts(result)[-1]


def top(server, *profiles):
    result = server.call("top", {"profiles": profiles, "format": "json"})
    return weights(json.loads(texts(result)[0]))


def children(pid):
    listings = Path(f"/proc/{pid}/task").glob("*/children")
    return {int(word) for listing in listings for word in listing.read_text().split()}


def workers(server):
    return children(server.process.pid)


def bytes_read(server):
    """The only worker, and how much it has read."""
    (worker,) = workers(server)
    return worker, int(Path(f"/proc/{worker}/io").read_text().split()[1])


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def settle():
    """A file that is read within a clock tick of its last change is read again next time."""
    time.sleep(0.03)


def folded(folder, *names):
    for name in names:
        (folder / name).write_text("main;work 3\n")
    settle()


def test_every_tool_prints_what_its_command_does(server):
    for tool, arguments in [
        ("top", {}),
        ("summary", {}),
        ("summary", {"format": "json"}),
        ("summary", {"full-names": True}),
        ("summary", {"mine": True, "top": 3}),
        ("summary", {}),
        ("top", {"by": "line", "format": "csv"}),
        ("top", {"weight": "cpu", "sort": "count", "format": "json"}),
        ("top", {"weight": "wall", "format": "json"}),
        ("top", {"budget": ["same_path=1"]}),
        ("top", {"no-inline": True, "hide": ["same_path", "find_page"]}),
        ("top", {"mine": ["logdigest.c"]}),
        ("top", {"focus": ["("]}),
        ("top", {"thread": ["nobody"]}),
        *[("tree", {"time": f"..{end}0ms", "min-pct": 2.5}) for end in (*range(1, 9), 1)],
        ("info", {}),
        ("stacks", {"format": "markdown", "depth": 0}),
        ("calls", {"function": "same_path"}),
        ("calls", {"function": "no_such_function"}),
        ("annotate", {"function": "find_page", "source-path": [ROOT / "examples"]}),
        ("timeline", {"by": "thread"}),
        ("diff", {"before-time": "..100ms", "after-time": "100ms..200ms"}),
        ("diff", {"before-time": "..1s", "after-time": "1s..", "by": "file", "format": "json"}),
    ]:
        assert_as_command(server, tool, {"profiles": [EXAMPLE]} | arguments)
    assert_as_command(server, "diff", {"before": [EXAMPLE], "after": [EXAMPLE], "fail-above": 2})
    assert_as_command(server, "summary", {"profiles": [EXAMPLE, EXAMPLE]})


@pytest.mark.one_thread
def test_an_answer_does_not_depend_on_what_was_kept(server, tmp_path):
    # More events with tags than are listed, each of which might turn out to be a counter.
    spans = [
        {"args": {"n": n // 30}, "name": "f", "ph": "X", "ts": n, "dur": 1} for n in range(2100)
    ]
    samples = all_samples() | {"tags.trace.json": json.dumps(spans).encode()}
    for name, content in samples.items():
        (tmp_path / name).write_bytes(content)
    settle()
    for name in samples:
        for tool in ("top", "summary", "info"):
            assert_as_command(server, tool, {"profiles": [name], "format": "json"}, cwd=tmp_path)


def test_a_thread_that_has_only_markers_is_known_only_where_they_are(server, tmp_path):
    events = [
        *[
            {"name": "thread_name", "ph": "M", "pid": 1, "tid": tid, "args": {"name": name}}
            for tid, name in enumerate(("works", "marks"), 1)
        ],
        {"name": "f", "ph": "X", "ts": 0, "dur": 10, "pid": 1, "tid": 1},
        {"name": "tick", "ph": "i", "ts": 5, "pid": 1, "tid": 2},
    ]
    (tmp_path / "trace.json").write_text(json.dumps(events))
    settle()
    for tool, known in (("timeline", "works, marks"), ("top", "works"), ("summary", "works")):
        asked = {"profiles": ["trace.json"]}
        result = assert_as_command(server, tool, asked | {"thread": ["nobody"]}, cwd=tmp_path)
        assert f"(there are: {known})" in "".join(texts(result))
        assert_as_command(server, tool, asked | {"thread": ["marks"]}, cwd=tmp_path)


def test_a_profile_is_read_once_for_the_usual_questions(server):
    top(server, EXAMPLE)
    worker, before = bytes_read(server)
    for tool in ("summary", "tree", "stacks", "info", "timeline", "top"):
        for more in ({}, {"mine": True}, {"time": "..1s"}):
            assert not server.call(tool, {"profiles": [EXAMPLE]} | more)["isError"]
    same, after = bytes_read(server)
    assert same == worker and (SANITIZED or after - before < EXAMPLE.stat().st_size)


def long_recording(folder):
    path = folder / "long.json"
    generate(path, "samply", samples=300_000, stacks=200)
    assert json.loads(run("timeline", path, "--json").stdout)["thinned"]
    settle()
    return path


@pytest.mark.parametrize("waits", [False, True])
def test_exact_times_are_loaded_once_and_unasked_if_the_server_is_idle(server, tmp_path, waits):
    path = long_recording(tmp_path)
    size, asked = path.stat().st_size, {"profiles": [path], "format": "json"}
    assert_as_command(server, "summary", asked)
    worker, _ = bytes_read(server)
    if waits:
        eventually(lambda: bytes_read(server)[1] > 2 * size)
    for more in ({"time": "1s..3s"}, {}, {"focus": ["1"]}):
        for tool in ("timeline", "info", "summary", "top"):
            assert_as_command(server, tool, asked | more)
    same, read = bytes_read(server)
    assert same == worker and (SANITIZED or read < 3 * size)


def test_a_changed_file_is_read_again(server, tmp_path):
    path = tmp_path / "a.folded"
    for count in range(1, 5):
        path.write_text(f"main {count}\n")
        os.utime(path, (1, 1))
        if count > 2:
            settle()
        assert top(server, path) == {"main": count}
    path.unlink()
    assert "cannot open" in refusal(server, "top", {"profiles": [path]})


def test_a_sidecar_that_appears_or_changes_is_noticed(server, tmp_path):
    profile, sidecar = shutil.copy(EXAMPLE, tmp_path), tmp_path / SIDECAR.name
    settle()
    assert "same_path" not in top(server, profile)
    for name in ("same_path", "SAME_PATH"):
        sidecar.write_text(SIDECAR.read_text().replace("same_path", name))
        settle()
        assert name in top(server, profile)


def test_values_stay_values(server, tmp_path):
    folded(tmp_path, "-", "--help", "-o")
    assert top(server, "-", "--help", "-o") == {"work": 9}
    arguments = {"before": ["-"], "after": ["-o", "--help"], "hide": "--output=x"}
    assert not server.call("diff", arguments)["isError"]
    assert "'--json'" in refusal(server, "calls", {"profiles": ["-o"], "function": "--json"})
    os.mkfifo(tmp_path / "pipe")
    for path in ("/dev/stdin", "pipe", "."):
        assert "not a regular file" in refusal(server, "top", {"profiles": [path]})
        assert "not a regular file" in refusal(server, "top", {"profiles": ["-o"], "syms": [path]})


def test_other_spellings_of_an_argument_will_do(server):
    loose = {"profiles": EXAMPLE, "top": 3.0, "min_pct": "5", "root": None, "on-cpu": False}
    strict = {"profiles": [EXAMPLE], "top": 3, "min-pct": 5}
    assert server.call("tree", loose) == assert_as_command(server, "tree", strict)


def test_empty_text_is_no_argument_and_a_boolean_may_be_quoted(server):
    loose = {"ignore": "", "time": "", "output": "", "mine": "true", "no-inline": "false"}
    strict = assert_as_command(server, "top", {"profiles": [EXAMPLE], "mine": True})
    assert server.call("top", {"profiles": [EXAMPLE]} | loose) == strict
    assert "--mine=true" in texts(server.call("top", {"profiles": [EXAMPLE], "mine": ["true"]}))[0]


def test_a_path_that_fails_is_explained(server, tmp_path):
    folded(tmp_path, "a")
    for path, ending in [
        ("b", f"the server's folder, {tmp_path.resolve()}"),
        ("*.folded", "list each path in full"),
        ("~/a", "list each path in full"),
        (".", "list the profiles in it"),
        (tmp_path / "b", "No such file or directory"),
    ]:
        assert refusal(server, "top", {"profiles": ["a", path]}).endswith(ending + "\n")


def test_a_bad_argument_is_an_error_that_the_model_sees(server):
    for arguments, message in [
        ({"focuss": "a"}, "unknown argument 'focuss'; did you mean 'focus'"),
        ({"top": [1]}, "'top' must be of the type integer"),
        ({"top": -1}, "'-1' is not a whole number"),
        ({"on-cpu": "yes"}, "boolean"),
        ({"focus": [{}]}, "array, of strings"),
        ({"root": "a\0b"}, "'root' must be"),
        ({"on-cpu": True, "on_cpu": True}, "given twice"),
        ({"profiles": []}, "'profiles' is missing"),
        ({"max-memory": "9G"}, "where 'profq mcp' is started"),
        ({"offset": "x"}, "whole number"),
        ({"offset": 10**9}, "the output has only"),
    ]:
        assert message in refusal(server, "top", {"profiles": [EXAMPLE]} | arguments)


def test_nothing_runs_or_is_written_without_allow_run(server, tmp_path):
    for more in ({"output": "out.txt"}, {"debuginfod": True}):
        assert "--allow-run" in refusal(server, "top", {"profiles": [EXAMPLE]} | more)
    for tool in ("record", "compare"):
        response = server.ask("tools/call", name=tool, arguments={"command": ["touch", "x"]})
        assert "--allow-run" in response["error"]["message"]
    assert list(tmp_path.iterdir()) == []


def test_long_output_comes_in_pages(tmp_path):
    path = tmp_path / "a.folded"
    path.write_text("".join(f"{'é' * 7 * n}{n} {n}\n" for n in range(1, 100, 7)))
    arguments, pages = {"profiles": [path], "top": 0, "format": "json"}, []
    with Server("--max-reply", "1K") as server:
        page, *notice = texts(server.call("top", arguments))
        while notice:
            pages.append(page)
            offset = int(re.search(r'"offset": (\d+)', notice[0])[1])
            page, *notice = texts(server.call("top", arguments | {"offset": offset}))
    assert "".join(pages) + page == run(*command_line("top", arguments)).stdout
    assert len(pages) > 5 and all(len(each.encode()) <= 1024 for each in pages)


def test_a_cut_tree_names_an_argument_that_shortens_it(tmp_path):
    (tmp_path / "a").write_text("".join(f"main;function{n} 10\n" for n in range(80)))
    with Server("--max-reply", "1K", cwd=tmp_path) as server:
        assert "a larger 'min-pct'" in texts(server.call("tree", {"profiles": ["a"]}))[1]
        assert len(texts(server.call("tree", {"profiles": ["a"], "min-pct": 5}))) == 1


def test_the_profile_used_longest_ago_goes_first(server, tmp_path):
    folded(tmp_path, *"abc")
    top(server, "a")
    (worker,) = workers(server)
    size = int(Path(f"/proc/{worker}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    with Server("--max-cache", size * 5 // 2, cwd=tmp_path) as small:
        top(small, "a")
        of_a = workers(small)
        top(small, "b")
        of_b = workers(small) - of_a
        top(small, "a")
        top(small, "c")
        assert of_b and of_a < workers(small) and not of_b & workers(small)
    with Server("--max-cache", "1K", cwd=tmp_path) as tiny:
        assert top(tiny, "a") == {"work": 3} and not workers(tiny)


def test_a_bad_file_or_a_lack_of_memory_fails_one_call(tmp_path):
    (tmp_path / "huge").write_text("x" * 3_000_000 + " 1\n" + "y" * 3_000_000 + " 1\n")
    (tmp_path / "cut").write_bytes(EXAMPLE.read_bytes()[:500])
    folded(tmp_path, "a")
    with Server("--max-memory", "6M", cwd=tmp_path) as server:
        top(server, "a")
        kept = workers(server)
        assert "memory limit" in refusal(server, "top", {"profiles": ["huge"]})
        assert_as_command(server, "top", {"profiles": ["cut"]}, cwd=tmp_path)
        assert top(server, "a") == {"work": 3} and workers(server) == kept


def stalled_call(server, folder):
    """Gives the id of a call that cannot end, and its process."""
    folded(folder, "a", "b")
    top(server, "a")
    (worker,) = workers(server)
    os.kill(worker, signal.SIGSTOP)
    number = server.start("tools/call", name="top", arguments={"profiles": ["a"]})
    assert top(server, "b") == {"work": 3}
    return number, worker


def test_a_crash_fails_one_call(server, tmp_path):
    number, worker = stalled_call(server, tmp_path)
    os.kill(worker, signal.SIGKILL)
    response = server.receive()
    assert response["id"] == number and response["result"]["isError"]
    assert "signal 9" in texts(response["result"])[0]
    assert top(server, "a") == {"work": 3}


def cancel(server, number):
    params = {"requestId": number}
    server.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params})


def start_sleeper(server, folder):
    """Gives the id of a call that records a long sleep, and the processes at work on it."""
    command = ["sh", "-c", "echo $$ > pid; exec sleep 100"]
    number = server.start("tools/call", name="record", arguments={"command": command})
    pid = eventually(lambda: (folder / "pid").exists() and (folder / "pid").read_text())
    return number, {int(pid), *workers(server)}


def test_a_cancelled_call_stops_and_gets_no_answer(tmp_path):
    folded(tmp_path, "a")
    with Server("--allow-run", cwd=tmp_path) as server:
        running, processes = start_sleeper(server, tmp_path)
        waiting = server.start("tools/call", name="record", arguments={"command": ["touch", "x"]})
        cancel(server, str(running))
        assert top(server, "a") == {"work": 3} and all(map(is_alive, processes))
        cancel(server, waiting)
        cancel(server, running)
        assert top(server, "a") == {"work": 3}
        eventually(lambda: not any(map(is_alive, processes)))
    assert not (tmp_path / "x").exists()


def test_no_process_outlives_a_killed_server(tmp_path):
    server = Server("--allow-run", cwd=tmp_path)
    top(server, EXAMPLE)
    _, processes = start_sleeper(server, tmp_path)
    assert len(processes) == 3
    server.process.kill()
    server.process.communicate()
    eventually(lambda: not any(map(is_alive, processes)))


def test_allow_run_records_compares_and_writes(tmp_path):
    with Server("--allow-run", cwd=tmp_path) as server:
        command = ["sh", "-c", "cat; seq 100000"]
        result = server.call("record", {"command": command, "output": "run.json.gz"})
        summary, printed = texts(result)
        assert summary.startswith("run.json.gz") and not result["isError"]
        assert printed.endswith("100000\n") and len(printed) < 9000
        result = server.call("top", {"profiles": ["run.json.gz"], "output": "top.txt"})
        assert texts(result)[-1].endswith("the output is in top.txt\n")
        assert (tmp_path / "top.txt").read_text() == run("top", tmp_path / "run.json.gz").stdout
        arguments = {"commands": ["seq 3000"] * 2, "runs": 3, "warmup": 0, "format": "json"}
        assert json.loads(texts(server.call("compare", arguments))[0])["pairs"] == 3


@pytest.mark.parametrize("kind", ["samply", "trace", "too varied to unpack"])
def test_ranges_of_a_long_log_are_found_by_its_index(server, tmp_path, kind):
    path = tmp_path / "profile"
    if kind in ("samply", "trace"):
        generate(path, kind, samples=9000, stacks=200)
    else:
        spans = [{"name": f"f{n % 7}", "ph": "X", "ts": n * n, "dur": n} for n in range(20_000)]
        path.write_text(json.dumps(spans))
    length = json.loads(run("timeline", path, "--json").stdout)["duration"] / 1e9
    for start, end in ((0, 0.1), (0.3, 0.55), (0.9, 2), (3, 4)):
        arguments = {"profiles": [str(path)], "time": f"{start * length:f}s..{end * length:f}s"}
        assert_as_command(server, "top", arguments | {"format": "json"})
        assert_as_command(server, "timeline", arguments)
