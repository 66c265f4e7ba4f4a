"""`profq mcp` as a peer in the protocol: versions, errors, and the list of tools."""

import json
import re

import pytest
from harness import ROOT, USAGE, run, run_json
from mcp_client import METADATA, VERSION, Server, request, texts

EXAMPLE = str(ROOT / "examples" / "logdigest.json.gz")
OLD_VERSIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"]
QUESTIONS = "summary info top tree calls stacks timeline annotate diff".split()
PARSE_ERROR, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602

# None of these writes a file, runs a program or uses the network. Before you add one that does,
# forbid it in src/cli/tools.c.
HARMLESS = """profiles function offset input-format weight symbol-path syms jit-map kallsyms
no-inline merge-tiers no-symbols source-path source-map thread pid binary time during on-cpu no-idle
cost tag focus ignore hide root only-lib only-file mine collapse-recursion format top full-names
max-input limit by sort budget invert depth min-pct no-fold slices asm asm-dump context before after
before-time after-time spans paired metric normalize fail-above undecided""".split()


@pytest.fixture
def server():
    with Server() as started:
        yield started


def initialize(server, version):
    hello = request(0, "initialize", protocolVersion=version, capabilities={}, clientInfo={})
    result = server.exchange(hello)["result"]
    server.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
    return result


def tools_of(server):
    return {tool["name"]: tool for tool in server.ask("tools/list")["result"]["tools"]}


def test_discovery(server):
    result = server.ask("server/discover")["result"]
    assert result["supportedVersions"] == [VERSION, *OLD_VERSIONS]
    assert (result["resultType"], result["capabilities"]) == ("complete", {"tools": {}})
    about = result["_meta"]["io.modelcontextprotocol/serverInfo"]
    assert f"{about['name']} {about['version']}\n" == run("--version").stdout
    for each in (result, server.ask("tools/list")["result"]):
        assert each["ttlMs"] > 0 and each["cacheScope"] == "private"


def test_a_request_says_its_version_and_capabilities(server):
    later = METADATA | {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
    error = server.ask("tools/list", _meta=later)["error"]
    assert error["code"] == -32022
    assert error["data"] == {"supported": [VERSION, *OLD_VERSIONS], "requested": "2099-01-01"}
    for key, value in METADATA.items():
        assert server.ask("tools/list", _meta={key: value})["error"]["code"] == INVALID_PARAMS
    assert server.ask("ping")["error"]["code"] == NO_METHOD


@pytest.mark.parametrize("asked", [*OLD_VERSIONS, VERSION, "1999-01-01"])
def test_an_older_client_shakes_hands(server, asked):
    assert server.exchange(request(1, "ping"))["result"] == {}
    result = initialize(server, asked)
    assert result["protocolVersion"] == (asked if asked in OLD_VERSIONS else OLD_VERSIONS[0])
    assert (result["serverInfo"]["name"], result["capabilities"]) == ("profq", {"tools": {}})
    assert list(server.exchange(request(2, "tools/list"))["result"]) == ["tools"]
    assert server.ask("tools/list")["result"]["resultType"] == "complete"


def test_one_revision_has_batches(server):
    call = request(1, "tools/call", name="top", arguments={"profiles": [EXAMPLE]})
    batch = [call, {"jsonrpc": "2.0", "method": "notifications/initialized"}, request(2, "ping"), 7]
    assert server.exchange(batch)["error"]["code"] == INVALID_REQUEST
    initialize(server, "2025-03-26")
    responses = {each.get("id"): each for each in server.exchange(batch)}
    assert texts(responses[1]["result"]) == [run("top", EXAMPLE).stdout]
    assert (responses[2]["result"], responses[None]["error"]["code"]) == ({}, INVALID_REQUEST)
    assert server.exchange([])["error"]["code"] == INVALID_REQUEST


def test_an_id_comes_back_as_it_was(server):
    for number in (0, -3, 10**30, "", "7", 'a"\n\0é'):
        assert server.exchange(request(number, "ping"))["id"] == number


def test_malformed_messages_get_errors_and_the_server_goes_on(server):
    for message, code in [
        (b"{", PARSE_ERROR),
        (b'{"jsonrpc":"2.0","id":1,"method":"ping"} 1', PARSE_ERROR),
        (b"\x1f\x8b\x08\xff", PARSE_ERROR),
        (b'{"a":' + b"[" * 100_000, PARSE_ERROR),
        (b'"' + b"x" * (5 << 20) + b'"', INVALID_REQUEST),
        (b"3", INVALID_REQUEST),
        (request(None, "ping"), INVALID_REQUEST),
        (request(1.5, "ping"), INVALID_REQUEST),
        (request(1, "ping\0"), INVALID_REQUEST),
        (request(1, "ping") | {"jsonrpc": "1.0"}, INVALID_REQUEST),
        (request(1, "ping") | {"params": []}, INVALID_PARAMS),
        (request(1, "initialize"), INVALID_PARAMS),
        (request(1, "tools/list", _meta=METADATA, cursor="x"), INVALID_PARAMS),
        (request(1, "tools/call", _meta=METADATA, name="flame"), INVALID_PARAMS),
        (request(1, "tools/call", _meta=METADATA, name="top", arguments=[]), INVALID_PARAMS),
        (request(1, "prompts/list", _meta=METADATA), NO_METHOD),
    ]:
        assert server.exchange(message)["error"]["code"] == code, str(message)[:100]


def test_notifications_responses_and_empty_lines_get_no_answer(server):
    for params in ({"requestId": 99}, {"requestId": {}}, []):
        server.send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params})
    server.send({"jsonrpc": "2.0", "method": "tools/call", "params": {"name": "top"}})
    server.send({"jsonrpc": "2.0", "id": 1, "result": {}})
    server.send(b" \r")
    assert server.exchange(request(5, "ping"))["id"] == 5


def test_calls_are_answered_after_the_input_ends():
    arguments = {"profiles": [EXAMPLE], "format": "json"}
    call = request(1, "tools/call", _meta=METADATA, name="top", arguments=arguments)
    result = json.loads(run("mcp", stdin=json.dumps(call).encode()).stdout)["result"]
    assert json.loads(texts(result)[0]) == run_json("top", EXAMPLE)


def test_the_tools_are_commands_with_their_options(server):
    tools = tools_of(server)
    assert list(tools) == QUESTIONS
    assert len(json.dumps(tools, separators=(",", ":"))) < 17_000
    for name, tool in tools.items():
        options = set(re.findall(r"^  (?:-\w, )?--([a-z-]+)", run(name, "--help").stdout, re.M))
        listed = set(tool["inputSchema"]["properties"])
        assert listed - options - {"function"} == {"profiles", "offset"}
        assert listed <= set(HARMLESS) and tool["annotations"]["readOnlyHint"]
    assert tools["calls"]["inputSchema"]["required"] == ["function", "profiles"]
    assert "total" in tools["top"]["inputSchema"]["properties"]["sort"]["enum"]


def test_allow_run_adds_two_tools_within_ten():
    with Server("--allow-run") as server:
        tools = tools_of(server)
    assert set(tools) == {*QUESTIONS, "record", "compare"} - {"info"}
    assert not any("annotations" in tool for tool in tools.values())


def test_a_reply_has_a_least_size():
    assert "--max-reply" in run("mcp", "--max-reply", "10", status=USAGE).stderr
