"""Commands and filters against a naive walk over random profiles with recursion and inlining."""

import itertools
import json
import random
import re
from collections import Counter
from dataclasses import dataclass

import pytest
from fixtures import firefox
from harness import on, stacks, top, weights

NAMES = [f"f{number}" for number in range(9)]
LIBRARIES = ["app", "libx.so"]


@dataclass(frozen=True)
class Call:
    name: str
    library: str
    inlined: bool

    @property
    def file(self):
        return f"{self.name}.c"


def random_chains(rng):
    """Each address stands for a function and those inlined into it, outermost first."""
    chains = {}
    for address in range(0x100, 0x100 + 24):
        lib = address % 2
        names = rng.choices(NAMES[:6] if lib == 0 else NAMES[6:], k=rng.choice([1, 1, 2, 3]))
        chains[address] = [Call(name, LIBRARIES[lib], at > 0) for at, name in enumerate(names)]
    return chains


def sidecar_of(chains):
    strings = ["UNKNOWN", *NAMES, *(f"{name}.c" for name in NAMES)]

    def answer(calls):
        frames = [{"function": strings.index(c.name), "file": strings.index(c.file)} for c in calls]
        return {"rva": 0, "symbol": frames[0]["function"], "frames": frames[::-1]}

    def library(name):
        own = {address: calls for address, calls in chains.items() if calls[0].library == name}
        known = [[address, at] for at, address in enumerate(own)]
        table = [answer(calls) for calls in own.values()]
        return {"debug_name": name, "symbol_table": table, "known_addresses": known}

    return {"string_table": strings, "data": [library(name) for name in LIBRARIES]}


def write_profile(folder, rng):
    """Returns the arguments that name it, and its samples as (thread, calls, weight)."""
    chains = random_chains(rng)
    named_in_file = rng.random() < 0.3

    def frames(address):
        if not named_in_file:
            return [firefox.Frame(lib=address % 2, address=address)]
        return [
            firefox.Frame(call.name, address % 2, address, call.file, inlined=call.inlined)
            for call in chains[address]
        ]

    threads, samples = [], []
    for name in ("alpha", "beta"):
        paths = [[]]
        for _ in range(40):
            paths.append(rng.choice(paths)[:7] + rng.choices(list(chains), k=rng.randint(1, 2)))
        paths = rng.choices(paths[1:], k=60)
        amounts = rng.choices([1, 1, 2, 5], k=len(paths))
        rows = [[frame for address in path for frame in frames(address)] for path in paths]
        threads.append(firefox.Thread(rows, name=name, tid=name, columns={"weight": amounts}))
        calls = [[call for address in path for call in chains[address]] for path in paths]
        samples += [(name, each, amount) for each, amount in zip(calls, amounts)]
    libs = [firefox.library(f"/nowhere/{name}") for name in LIBRARIES]
    path = folder / "random.json"
    path.write_text(json.dumps(firefox.profile(threads, libs, rng.choice([49, 60, 75]))))
    (folder / "random.syms.json").write_text(json.dumps(sidecar_of(chains)))
    return path, samples


def random_filters(rng):
    def pattern():
        return "|".join(rng.sample(NAMES, rng.randint(1, 2)))

    choices = {
        "--thread": "alp",
        "--no-inline": None,
        "--focus": pattern(),
        "--ignore": rng.choice(NAMES),
        "--root": pattern(),
        "--hide": pattern(),
        "--only-lib": rng.choice(LIBRARIES),
        "--only-file": f"f[{rng.randint(0, 3)}-7]",
        "--collapse-recursion": None,
    }
    return {flag: value for flag, value in choices.items() if rng.random() < 0.25}


def filter_naively(thread, calls, filters):
    """The stack's names, or None if the sample is dropped."""

    def matches(flag, text):
        return flag in filters and re.search(filters[flag], text)

    calls = [call for call in calls if not (call.inlined and "--no-inline" in filters)]
    for flag, texts in (("--thread", [thread]), ("--focus", [call.name for call in calls])):
        if flag in filters and not any(matches(flag, text) for text in texts):
            return None
    if any(matches("--ignore", call.name) for call in calls):
        return None
    if "--root" in filters:
        calls = list(itertools.dropwhile(lambda call: not matches("--root", call.name), calls))
        if not calls:
            return None
    calls = [call for call in calls if not matches("--hide", call.name)]
    calls = [call for call in calls if filters.get("--only-lib", "") in call.library]
    calls = [call for call in calls if re.search(filters.get("--only-file", ""), call.file)]
    names = [call.name for call in calls] or ["[other]"]
    if "--collapse-recursion" in filters:
        unfolded, names = names, []
        for name in unfolded:
            names = (names[: names.index(name)] if name in names else names) + [name]
    return tuple(names)


def add_up(paths, keys_of):
    sums = Counter()
    for path, weight in paths.items():
        for key in set(keys_of(path)):
            sums[key] += weight
    return dict(sums)


def tree_paths(result):
    paths, totals, selves = {None: ()}, {}, {}
    for node in result["nodes"]:
        paths[node["id"]] = path = paths[node["parent"]] + (node["name"],)
        totals[path] = node["total"]
        if node["self"]:
            selves[path] = node["self"]
    return totals, selves


def prefixes(path):
    return [path[:end] for end in range(1, len(path) + 1)]


@pytest.mark.parametrize("seed", range(40))
def test_commands_agree_with_a_naive_walk(tmp_path, seed):
    rng = random.Random(seed)
    path, samples = write_profile(tmp_path, rng)
    filters = random_filters(rng) if seed % 8 else {}
    args = [word for pair in filters.items() for word in pair if word is not None]
    paths = Counter()
    for thread, calls, weight in samples:
        paths[filter_naively(thread, calls, filters)] += weight
    del paths[None]

    result = top(path, *args)
    assert result["total"] == sum(paths.values())
    assert result["unfiltered_total"] == sum(weight for *_, weight in samples)
    assert weights(result) == add_up(paths, lambda names: names[-1:])
    assert weights(result, "total") == weights(result, "count") == add_up(paths, tuple)
    assert stacks(path, *args) == {";".join(names): weight for names, weight in paths.items()}

    totals, selves = tree_paths(on("tree", path, "--min-pct", 0, *args))
    assert (totals, selves) == (add_up(paths, prefixes), dict(paths))
    totals, _ = tree_paths(on("tree", path, "--min-pct", 0, "--invert", *args))
    assert totals == add_up(paths, lambda names: prefixes(names[::-1]))

    edges = add_up(paths, itertools.pairwise)
    for name in sorted(weights(result, "total"))[:2]:
        found = on(["calls", name], path, *args)
        assert found["function"]["total"] == weights(result, "total")[name]
        assert found["function"]["self"] == weights(result).get(name, 0)
        callers = {caller: weight for (caller, callee), weight in edges.items() if callee == name}
        callees = {callee: weight for (caller, callee), weight in edges.items() if caller == name}
        assert {row["name"]: row["weight"] for row in found["callers"]} == callers
        assert {row["name"]: row["weight"] for row in found["callees"]} == callees


@pytest.mark.parametrize("seed", range(6))
def test_groups_count_a_sample_once(tmp_path, seed):
    path, samples = write_profile(tmp_path, random.Random(seed))
    for by, keys_of in {
        "library": lambda thread, calls: [call.library for call in calls],
        "file": lambda thread, calls: [call.file for call in calls],
        "thread": lambda thread, calls: [f"{thread} ({thread})"],
    }.items():
        keyed = Counter()
        for thread, calls, weight in samples:
            keyed[tuple(keys_of(thread, calls))] += weight
        result = top(path, "--by", by)
        assert weights(result) == add_up(keyed, lambda keys: keys[-1:])
        assert weights(result, "total") == add_up(keyed, tuple)


@pytest.mark.parametrize("limit", [("--min-pct", 4), ("--depth", 2), ("--top", 1)])
def test_pruned_children_are_summed(tmp_path, limit):
    path, _ = write_profile(tmp_path, random.Random(1))
    result = on("tree", path, "--min-pct", 0, *limit)
    below = Counter()
    for node in result["nodes"]:
        below[node["parent"]] += node["total"]
    assert any(node["pruned"] for node in result["nodes"])
    assert below[None] == result["total"]
    for node in result["nodes"]:
        assert node["pruned"] or node["total"] == node["self"] + below[node["id"]]


def test_a_tree_keeps_branches_whose_weights_cancel_out():
    folded = "main;allocate 5\nmain;release -5\nidle 2\n"
    totals, _ = tree_paths(on("tree", folded))
    assert totals[("main", "allocate")] == 5 and totals[("main", "release")] == -5
