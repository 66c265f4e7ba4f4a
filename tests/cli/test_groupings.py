"""The groupings that go by a sample's tags or process."""

import pytest
from fixtures import firefox
from fixtures.pprof import Pprof
from harness import USAGE, as_bytes, codes, on, refusal, run_json, top, warning, weights


def shop(orders=600):
    profile = Pprof("samples/count")
    profile.sample("main;price", orders, labels=[("route", "/orders"), ("user", "ann")])
    profile.sample("main;price", 300, labels=[("route", "/cart")])
    profile.sample("main;log", 50, labels=[("user", "bo"), ("route", "/cart")])
    profile.sample("main;log", 7, labels=[("route", "/a"), ("route", "/b")])
    return profile.sample("gc", 20).bytes()


def test_a_group_is_a_tags_value_and_the_groups_add_up():
    result = top(shop(), "--by", "tag:route")
    assert weights(result) == {"/orders": 600, "/cart": 350, "/a, /b": 7, "[none]": 20}
    assert weights(result, "total") == weights(result) and codes(result) == []


def test_filters_apply_before_grouping_by_tag():
    assert weights(top(shop(), "--by", "tag:route", "--focus", "log", "--tag", "user=bo")) == {
        "/cart": 50
    }


def test_an_unknown_key_is_warned_of_with_those_that_exist():
    result = top(shop(), "--by", "tag:rout")
    assert weights(result) == {"[none]": 977}
    assert "route, user" in warning(result, "no-match")


@pytest.mark.parametrize("spelled", ["tag", "tag:"])
def test_a_tag_grouping_needs_its_key(spelled):
    assert "tag:KEY" in refusal(shop(), "--by", spelled, status=USAGE)


def test_diff_by_tag_names_the_value_that_grew(tmp_path):
    (tmp_path / "a").write_bytes(shop())
    (tmp_path / "b").write_bytes(shop(orders=1200))
    changes = run_json("diff", tmp_path / "a", tmp_path / "b", "--by", "tag:route")["changes"]
    assert [(row["name"], row["delta"]) for row in changes if row["verdict"] != "same"] == [
        ("/orders", 600)
    ]


def servers(first_pid, busy=3):
    def thread(process, pid, tid, count):
        return firefox.Thread([["main"]] * count, process=process, pid=str(pid), tid=str(tid))

    return firefox.profile(
        [
            thread("web", first_pid, first_pid, busy),
            thread("web", first_pid, first_pid + 1, 4),
            thread("web", first_pid + 5, first_pid + 5, 2),
            thread("db", first_pid + 9, first_pid + 9, 1),
        ]
    )


def test_a_process_adds_up_its_threads():
    assert weights(top(servers(10), "--by", "process")) == {
        "web (10)": 7,
        "web (15)": 2,
        "db (19)": 1,
    }


def test_processes_of_one_name_are_one_across_files_and_in_a_diff(tmp_path):
    a, b = tmp_path / "a", tmp_path / "b"
    a.write_bytes(as_bytes(servers(10)))
    b.write_bytes(as_bytes(servers(40, busy=5)))
    assert weights(run_json("top", a, b, "--by", "process")) == {"web": 20, "db": 2}
    changes = run_json("diff", a, b, "--by", "process")["changes"]
    assert {row["name"]: row["delta"] for row in changes} == {"web": 2, "db": 0}


def test_a_process_takes_the_name_of_its_first_thread():
    text = "".join(
        f"{name} 10/{tid} 1.00000{tid - 10}: 1 cycles: 10 work (/opt/app)\n"
        for name, tid in [("worker", 11), ("app", 10)]
    )
    assert weights(top(text, "--by", "process")) == {"app (10)": 2}


def test_a_file_without_processes_says_so():
    assert "which process" in warning(top("main;work 3\n", "--by", "process"), "no-match")


def test_package_is_another_word_for_crate():
    stacks = "std::a::f;app::g 3\nstd::a::f 2\n"
    assert weights(top(stacks, "--by", "package")) == {"app": 3, "std": 2}


def test_activity_follows_every_filter():
    thread = firefox.Thread([["early"]] * 12 + [["late"]] * 13)
    activity = on("info", firefox.profile([thread]), "--focus", "late")["threads"][0]["activity"]
    assert sum(activity[:11]) == 0 and sum(activity) == pytest.approx(13, abs=0.2)


def test_the_group_without_the_tag_can_be_selected():
    assert weights(top(shop(), "--tag", "route=[none]")) == {"gc": 20}
