"""A call chain that has come before is not worked out again, in either of perf's formats."""

import random
from collections import Counter

import pytest
from fixtures.jit import Jitdump
from fixtures.perf_data import PID, Recording, simple
from harness import run, stacks, top, warning

HEADER = "app 11 5.000000: 1 cycles:\n"
JOBS = pytest.mark.parametrize("jobs", [1, 3])


def frame(name):
    return f"\t            1280 {name}+0x8 (/missing/{'long/' * 12}app)\n"


def saved(folder, content, name="profile"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@JOBS
def test_jobs_tell_apart_text_chains_that_differ_in_one_byte(tmp_path, jobs):
    chance = random.Random(1)
    chains = [chance.choices("ab", k=chance.randint(1, 7)) for _ in range(15000)]
    text = "".join(HEADER + "".join(map(frame, chain)) + "\n" for chain in chains)
    expected = Counter(";".join(reversed(chain)) for chain in chains)
    assert stacks(saved(tmp_path, text), "--jobs", jobs) == expected


def test_lines_that_differ_only_in_their_middles_stay_apart(tmp_path):
    names = [f"com.example.Class{number:05}.run" for number in range(3000)]
    text = "".join(HEADER + frame(name) + "\n" for name in names * 2)
    assert stacks(saved(tmp_path, text)) == dict.fromkeys(names, 2)


@JOBS
def test_jobs_count_the_lines_that_they_pass_over(tmp_path, jobs):
    sound = (HEADER + frame("a") + frame("b") + "\n") * 20000
    damaged = (HEADER + frame("a") + "\tnonsense\n" + frame("b") + "\n") * 20000
    result = top(saved(tmp_path, sound + damaged), "--jobs", jobs)
    assert result["total"] == 40000
    assert "20000 " in warning(result, "skipped-lines")
    assert "80003" in warning(result, "skipped-lines")


@JOBS
@pytest.mark.parametrize("between", ["", "  \n"])
def test_jobs_find_two_samples_in_one_paragraph(tmp_path, jobs, between):
    text = (HEADER + frame("a") + between + HEADER + frame("b") + "\n") * 15000
    assert stacks(saved(tmp_path, text), "--jobs", jobs) == {"a": 15000, "b": 15000}


def test_jobs_follow_what_is_mapped_under_a_repeated_chain(tmp_path):
    dump = Jitdump(PID).load(1, 0x8000, "first").load(10**8, 0x8000, "second", index=1)
    recording = simple().mmap(str(saved(tmp_path, bytes(dump), f"jit-{PID}.dump")), 0x9000)
    recording.mmap("//anon", 0x8000)
    for time, count in [(10**7, 15000), (10**9, 2000)]:  # seven batches make a chain known
        pair = Recording().sample(0x8010, 0x1021, time=time).sample(0x1010, 0x1021, time=time)
        recording.data += pair.data * count
    recording.mmap("/missing/app", 0x1000, offset=0x6000, time=2 * 10**9)
    recording.sample(0x1010, 0x1021, time=3 * 10**9)
    path = saved(tmp_path, recording.file())
    for jobs in (1, 3):
        assert stacks(path, "--jobs", jobs) == {
            "0x5020;0x5010": 17000,
            "0x5020;first": 15000,
            "0x5020;second": 2000,
            "0x6020;0x6010": 1,
        }


def test_jobs_give_stacks_the_same_ids(tmp_path):
    chance = random.Random(1)
    chains = [chance.choices(range(0x1010, 0x1070, 16), k=7) for _ in range(4000)]
    samples = [Recording().sample(*chain, time=1000).data for chain in chains]
    recording = simple()
    for known in range(500, 4001, 500):
        recording.data += b"".join(chance.choices(samples[:known], k=4000))
    path = saved(tmp_path, recording.file())
    words = ["convert", path, "--to", "firefox", "--jobs"]
    copies = {hash(run(*words, jobs).stdout) for jobs in (1, 3)}
    assert len(copies) == 1
