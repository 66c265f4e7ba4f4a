"""A recording with far more samples than stacks takes the memory of its stacks."""

import json
import resource
import subprocess

import pytest
from generator import generate
from harness import NO_RESOURCE, PROFQ, environment, refusal, run

SAMPLES = 600_000
# The stack, time and CPU columns take 12 bytes a sample, which is more than this.
LITTLE_MEMORY = ["--max-memory", "5M", "--jobs", "1"]
WALL = ["--weight", "wall", "--json", "--top", "0"]


@pytest.fixture(scope="module")
def samply(tmp_path_factory):
    path = tmp_path_factory.mktemp("long") / "profile.json"
    generate(path, "samply", samples=SAMPLES, stacks=500, functions=100, threads=1)
    return path


@pytest.fixture(scope="module")
def expected(samply):
    return run("top", samply, *WALL).stdout


def test_sample_columns_wait_on_disk(samply, expected, tmp_path):
    done = run("top", samply, *WALL, *LITTLE_MEMORY, env={"TMPDIR": str(tmp_path)})
    assert done.stdout == expected and not list(tmp_path.iterdir())


def test_without_a_temporary_folder_they_stay_in_memory(samply, expected, tmp_path):
    nowhere = {"TMPDIR": str(tmp_path / "absent")}
    run("top", samply, *WALL, *LITTLE_MEMORY, env=nowhere, status=NO_RESOURCE)
    assert run("top", samply, *WALL, "--max-memory", "16M", env=nowhere).stdout == expected


def test_what_the_disk_has_no_room_for_stays_in_memory(samply, expected):
    done = subprocess.run(
        [PROFQ, "top", samply, *WALL, "--max-memory", "16M"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
        env=environment(),
        stdout=subprocess.PIPE,
        check=True,
    )
    assert done.stdout.decode() == expected


def test_a_bad_index_on_disk_is_named(samply):
    profile = json.loads(samply.read_bytes())
    profile["threads"][0]["samples"]["stack"][-1] = 54321
    assert f"samples.stack[{SAMPLES - 1}] is 54321" in refusal(profile, *LITTLE_MEMORY)


@pytest.mark.parametrize("copies", [1, 2])
def test_stacks_that_are_huge_beside_the_limit_give_the_same_answers(tmp_path, copies):
    path = tmp_path / "profile.json"
    generate(path, "samply", samples=300_000, stacks=300_000, functions=100, threads=1)
    limit = 42 << 20
    profile = json.loads(path.read_bytes())
    assert profile["threads"][0]["stackTable"]["length"] * 4 > limit // 32
    # A small thread follows, and is parsed while the huge one is added.
    generate(path, "samply", samples=500, stacks=100, functions=100, threads=1)
    profile["threads"].append(json.loads(path.read_bytes())["threads"][0] | {"tid": "7"})
    path.write_text(json.dumps(profile))
    for question in (["summary"], ["tree", "--weight", "cpu"], ["top", "--by", "thread"]):
        words = [*question, *[path] * copies, "--json", "--jobs=2"]
        assert run(*words, "--max-memory", str(limit)).stdout == run(*words).stdout


@pytest.mark.parametrize("kind, samples", [("perf-data", 100_000), ("perf-script", 10_000)])
def test_streamed_formats_keep_no_samples(tmp_path, kind, samples):
    path = tmp_path / "profile"
    generate(path, kind, samples=samples, stacks=500, functions=100)
    assert path.stat().st_size > 3 * 5 * 2**20
    result = json.loads(run("top", path, "--weight", "samples", "--json", *LITTLE_MEMORY).stdout)
    assert result["total"] == samples
