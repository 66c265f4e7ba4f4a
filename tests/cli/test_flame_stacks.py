"""The stacks in flame's page, read as page_encoding.h defines them, against the command line's."""

import base64
import json
import math
import random
import shlex
import struct
from collections import Counter

import pytest
from fixtures import all_samples, firefox, speedscope
from flame_page import unpack
from harness import run, stacks


def varints(data):
    at = 0

    def take(is_number=False, factor=1):
        nonlocal at
        value = shift = 0
        while True:
            value |= (data[at] & 127) << shift
            at, shift = at + 1, shift + 7
            if data[at - 1] < 128:
                break
        if not is_number:
            return value
        if value != 1:
            return value // 2 * factor
        at += 8
        return struct.unpack_from("<d", data, at - 8)[0]

    return take


def runs(take, count):
    """Of values that say whether another of the same run follows: (run, value)."""
    at = 0
    for _ in range(count):
        value, more = divmod(take(), 2)
        yield at, value
        at += not more


class Page:
    def __init__(self, *args):
        text = run("flame", "--to=html", *args).stdout
        data, bulk = unpack(text, "data"), unpack(text, "stacks")
        self.size = len(text.encode())
        self.data, take = json.loads(data), varints(bulk)
        assert self.data["stackBytes"] == len(bulk)
        self.edges = self.data.get("strip", {}).get("edges", [])
        leaves = self.read_leaves(take)
        self.rows = [leaves[leaf] for leaf, _ in runs(take, self.data["rowCount"])]
        self.cells = []
        for row, gap in runs(take, self.data["cellCount"]):
            goes_on = self.cells and self.cells[-1][0] == row
            self.cells.append((row, gap + (self.cells[-1][1] if goes_on else 0)))
        self.columns = [self.read_column(take, weight) for weight in self.data["weights"]]

    def read_leaves(self, take):
        shapes = [take() for _ in range(self.data["nodeCount"])]
        callees, path, leaves = {}, [0], [""] * bool(shapes[0] & 4)
        for shape in shapes[1:]:
            del path[len(path) - (shape >> 3) :]
            known = callees.setdefault(path[-1], [])
            if not (place := take()):
                known.append(take())
            path.append(known[place - 1])
            if shape & 4:
                leaves.append(";".join(self.data["functions"][at]["name"] for at in path[1:]))
        return leaves

    def read_column(self, take, weight):
        count = len(self.cells if weight["sliced"] else self.rows)
        values = [take(True, weight["factor"]) for _ in range(count)]
        longs = [[take(), *(take(True) for _ in range(5))] for _ in range(weight["longSamples"])]
        return values, longs

    def stacks(self, column, first=-1, end=256):
        """In the slices from `first` up to `end`. Slice -1 is in no range of time."""
        values, longs = self.columns[column]
        is_sliced = self.data["weights"][column]["sliced"]
        cells = self.cells if is_sliced else [(row, 0) for row in range(len(values))]
        sums = Counter()
        for (row, slot), value in zip(cells, values):
            sums[self.rows[row]] += value if first < slot <= end else 0
        low = self.edges[first] if first >= 0 else -math.inf
        high = self.edges[end] if end < len(self.edges) else math.inf
        for row, start, stop, kept, weight, duration in longs:
            part = weight * (max(min(stop, high) - max(start, low), 0) / duration)
            is_whole = low <= start and stop <= high
            sums[self.rows[row]] += kept if is_whole else math.floor(part + 0.5)
        return weighed(sums)


def weighed(sums):
    return {stack: weight for stack, weight in sums.items() if weight}


def assert_page_has_the_stacks(first, *rest):
    page = Page(first, *rest)
    for column, weight in enumerate(page.data["weights"]):
        args = [*rest, *shlex.split(weight["option"])]
        assert page.stacks(column) == pytest.approx(weighed(stacks(first, *args)), rel=1e-9)
        if weight["sliced"] and len(page.edges) > 3 and "--time" not in rest:
            low, high = len(page.edges) // 4, len(page.edges) * 3 // 4
            time = f"{page.edges[low]}ns..{page.edges[high]}ns"
            expected = weighed(stacks(first, *args, "--time", time))
            assert page.stacks(column, low, high) == pytest.approx(expected, rel=1e-9)
    return page


@pytest.mark.parametrize("name", all_samples())
def test_each_weight_and_a_range_of_every_format(tmp_path, name):
    (tmp_path / "in").write_bytes(all_samples()[name])
    assert_page_has_the_stacks(tmp_path / "in")


def test_samples_without_a_time_are_in_the_whole(tmp_path):
    def sample(head, name):
        return f"app 7 {head} 1000 cpu-clock:\n\t1000 {name} (/bin/app)\n\n"

    timed = [sample(f"{5 + tenth / 10:.6f}:", "timed") for tenth in range(10)]
    (tmp_path / "in").write_text("".join(timed) + sample("18446744073.709551:", "untimed"))
    page = assert_page_has_the_stacks(tmp_path / "in")
    assert page.edges and page.stacks(0)["untimed"] == 1000


def test_a_large_page_is_the_same_for_any_jobs(tmp_path):
    chance = random.Random(1)
    samples = [[chance.randrange(40) for _ in range(30)] for _ in range(2000)]
    thread = speedscope.sampled(samples, unit="milliseconds")
    document = speedscope.document([f"f{at}" for at in range(40)], thread)
    (tmp_path / "in").write_text(json.dumps(document))
    one, many = (run("flame", tmp_path / "in", "--to=html", "--jobs", n).stdout for n in (1, 7))
    assert one == many
    assert assert_page_has_the_stacks(tmp_path / "in").data["nodeCount"] > 50000


def test_times_give_way_to_size_and_the_rest_stays_exact(tmp_path):
    chance = random.Random(1)

    def sleepy_thread(tid):
        gaps = [chance.choice([1, 1, 1, chance.uniform(1, 900)]) for _ in range(300)]
        columns = {"timeDeltas": gaps, "threadCPUDelta": [chance.randint(1, 999) for _ in gaps]}
        samples = [["main", f"f{chance.randrange(9)}"] for _ in gaps]
        return firefox.Thread(samples, tid=str(tid), columns=columns)

    threads, details = [sleepy_thread(tid) for tid in range(30)], []
    while not details or details[-1][0]:
        (tmp_path / "in").write_text(json.dumps(firefox.profile(threads)))
        page = assert_page_has_the_stacks(tmp_path / "in", "--weight", "wall")
        assert page.size < 5_000_000
        step = page.data.get("strip", {}).get("step", 0)
        details.append((step, sum(weight["sliced"] for weight in page.data["weights"])))
        # Names that cannot be packed use up the room that is left.
        room = max(4_955_000 - page.size, 3000)
        names = [base64.b32encode(chance.randbytes(600)).decode() for _ in range(room // 900)]
        threads.append(firefox.Thread([[name] for name in names], tid="99"))
    assert list(dict.fromkeys(details)) == [(5e8, 3), (5e8, 1), (1e9, 1), (5e9, 1), (0, 0)]


def long_thread(chance, count, tid):
    """It is thinned, and has the samples that cannot be: sleeps, heavy ones and stackless ones."""
    columns = {
        "timeDeltas": [chance.choice([1] * 50 + [1.125, 40]) for _ in range(count)],
        "threadCPUDelta": [chance.choice([0, 700, 950] + [1000] * 9) for _ in range(count)],
        "weight": [chance.choice([1] * 99 + [3]) for _ in range(count)],
    }
    kinds = [["main", f"f{at}", f"g{at % 7}"] for at in range(50)]
    samples = [chance.choice(kinds) if at % 997 else None for at in range(1, count + 1)]
    return firefox.Thread(samples, name=f"worker {tid}", tid=str(tid), columns=columns)


@pytest.fixture(scope="module")
def long_threads(tmp_path_factory):
    chance = random.Random(1)
    threads = [
        long_thread(chance, count, tid) for tid, count in enumerate([300, 33000, 200, 40000])
    ]
    path = tmp_path_factory.mktemp("long") / "in"
    path.write_text(json.dumps(firefox.profile(threads)))
    return path


@pytest.mark.parametrize(
    "args", ["", "--weight cpu", "--weight wall", "--thread 3", "--hide g3", "--on-cpu"]
)
def test_ranges_of_thinned_threads_are_exact(long_threads, args):
    assert json.loads(run("timeline", long_threads, "--json").stdout)["thinned"]
    page = assert_page_has_the_stacks(long_threads, *args.split())
    assert [weight["sliced"] for weight in page.data["weights"]] == [True] * 3


def test_the_activity_of_thinned_threads_is_close_to_that_of_all_samples(long_threads):
    thinned, exact = (Page(long_threads, *args).data for args in ([], ["--max-frames=0"]))
    for column in (0, 2):  # samples and wall
        lanes = [each["weights"][column]["activity"]["lanes"] for each in (thinned, exact)]
        assert len(lanes[0]) == 4
        for ours, theirs in zip(*lanes):
            assert ours["levels"] == pytest.approx(theirs["levels"], abs=20)


def test_a_very_long_recording_has_ranges_of_the_first_weight_alone(tmp_path):
    thread = long_thread(random.Random(1), 401_000, 1)
    (tmp_path / "in").write_text(json.dumps(firefox.profile([thread])))
    page = assert_page_has_the_stacks(tmp_path / "in")
    assert [weight["sliced"] for weight in page.data["weights"]] == [True, False, False]
    whole = Page(tmp_path / "in", "--max-frames", 0)
    assert [weight["sliced"] for weight in whole.data["weights"]] == [True] * 3
