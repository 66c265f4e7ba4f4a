"""The queries of docs/sql.md and the Spark job must give profq's own figures.

Needs duckdb, spark-submit and java on PATH. They are in FOLDER/bin after
`micromamba create -p FOLDER -c conda-forge duckdb-cli pyspark openjdk=17`.
CONSUMER_PROFILES may name more profiles, separated as in PATH.
"""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from fixtures import all_samples, firefox, native
from fixtures.jsonl import namesakes
from fixtures.pprof import Pprof
from generator import generate, sampling
from harness import BAD_INPUT, PROFQ, ROOT, as_bytes, environment, run, stacks, top, weights

SAMPLES = all_samples()
EXTRA = [Path(each) for each in os.environ.get("CONSUMER_PROFILES", "").split(os.pathsep) if each]
TOP_QUERY, COPY_QUERY = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/sql.md").read_text(), re.S)
EXPORT = "samples.jsonl.zst"


def duckdb(query, folder):
    command = ["duckdb", "-no-init", "-json", "-bail"]
    done = subprocess.run(command, input=query, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "[]")


def table(rows, columns=("self", "total")):
    """Namesakes stay separate rows. Sums of fractions may differ in their last digits."""
    found = [
        (row["name"], row["library"] or "", row["file"] or "")
        + tuple(float(f"{row[column]:.12g}") for column in columns)
        for row in rows
    ]
    return sorted(row for row in found if any(row[3:]))


def assert_query_gives_top(folder, *arguments):
    said = run("convert", *arguments, "-o", folder / EXPORT).stderr
    columns = ("self",) if "holds only estimated stacks" in said else ("self", "total")
    expected = table(top(*arguments)["functions"], columns)
    assert expected and table(duckdb(TOP_QUERY, folder), columns) == expected


def write_files(folder, *contents):
    paths = [folder / f"profile {number}" for number in range(len(contents))]
    for path, content in zip(paths, contents):
        path.write_bytes(as_bytes(content))
    return paths


@pytest.mark.parametrize("profile", [*SAMPLES, *EXTRA], ids=lambda each: Path(each).name)
def test_the_documented_query_gives_top(profile, tmp_path):
    path = profile if isinstance(profile, Path) else write_files(tmp_path, SAMPLES[profile])[0]
    assert_query_gives_top(tmp_path, path)


def test_the_query_adds_up_files_with_namesakes_and_recursion(tmp_path):
    timed = firefox.from_samply([firefox.bursts()])
    paths = write_files(tmp_path, namesakes(13, 40), "main;a;b;a;a 3\n", timed, namesakes(40))
    assert_query_gives_top(tmp_path, *paths)
    assert_query_gives_top(tmp_path, *paths, "--hide", "main")


@pytest.fixture
def exports(tmp_path):
    """`late` has tags, times and fractions only after more records than DuckDB looks at."""
    plain = "".join(f"main;f{number} 1\n" for number in range(30_000))
    labels = [("phase", "load"), ("Phase", "x"), ("a.b", 2**60)]
    tagged = Pprof("samples/count").sample("main;tagged", 2**55, labels=labels).bytes()
    timed = firefox.from_samply([firefox.bursts()])
    paths = write_files(tmp_path, plain, tagged, timed, b"main;caf\xe9 0.5\n")
    run("convert", *paths, "-o", tmp_path / "late.jsonl.gz")
    run("convert", paths[3], "--focus", "absent", "-o", tmp_path / "empty.jsonl.gz")
    run("convert", "-", "-o", tmp_path / "rich.jsonl.gz", stdin=SAMPLES["timed.jsonl"])
    return [tmp_path / f"{name}.jsonl.gz" for name in ("late", "empty", "rich")]


def test_duckdb_finds_one_schema_and_hands_records_back(exports, tmp_path):
    describe = "SELECT column_name, column_type FROM (DESCRIBE FROM read_json('{}'))"
    schemas = [duckdb(describe.format(path.name), tmp_path) for path in exports]
    assert schemas[0] == schemas[1] == schemas[2]
    types = {column["column_name"]: column["column_type"] for column in schemas[0]}
    assert (types["time"], types["weight"], types["pid"]) == ("BIGINT", "DOUBLE", "VARCHAR")
    assert not any("JSON" in each for each in types.values())
    duckdb(COPY_QUERY.replace(EXPORT, exports[0].name), tmp_path)
    expected = {"main;tagged": 2**55, "main;wake_up": 1, "main;crunch": 9}
    assert stacks(tmp_path / "chosen.jsonl") == expected


def spark_submit(script, *arguments, cwd, status=0):
    settings = ["--master", "local[2]", "--conf", "spark.ui.enabled=false"]
    command = ["spark-submit", *settings, script, *map(str, arguments)]
    env = environment(SPARK_LOCAL_IP="127.0.0.1")
    # Spark sends what the script writes to either stream to its own standard output.
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


READ_WITH_SPARK = """
import sys
from pyspark.sql import SparkSession

read = SparkSession.builder.getOrCreate().read
tables = [read.json(path) for path in sys.argv[1:]]
for table in tables:
    print(table.schema.simpleString())
tables[0].where("timed or exists(tags, tag -> tag.key = 'a.b')").write.json("chosen")
"""


def test_spark_finds_one_schema_and_hands_records_back(exports, tmp_path):
    (tmp_path / "read.py").write_text(READ_WITH_SPARK)
    schemas = re.findall("^struct<.*", spark_submit("read.py", *exports, cwd=tmp_path), re.M)
    assert len(schemas) == 3 and len(set(schemas)) == 1
    for column in ("time:bigint", "weight:double", "tags:array<struct<key:string,value:string>>"):
        assert column in schemas[0]
    expected = {"main;tagged": 2**55, "main;wake_up": 3, "main;crunch": 27}
    assert stacks(*(tmp_path / "chosen").glob("part-*")) == expected


def spark_merge(folder, *arguments, **how):
    job = ROOT / "examples" / "spark_merge.py"
    return spark_submit(job, "--profq", PROFQ, "-o", "all.pprof", *arguments, cwd=folder, **how)


def test_the_spark_job_gives_what_reading_200_files_at_once_does(tmp_path):
    binary = native.build(tmp_path)
    program = sampling(binary, tmp_path)
    paths = [tmp_path / f"-run {number} '$(touch shell)';" for number in range(200)]
    for number, path in enumerate(paths):
        generate(path, "perf-data", run=number, seed=number, samples=200, stacks=50, **program)
    (tmp_path / "list").write_text("".join(f"{path}\n" for path in paths))
    expected, expected_stacks = top(*paths), stacks(*paths)
    assert "stir" in weights(expected, "total")  # inlined, so only the debug info has it
    said = spark_merge(tmp_path, "@list", "--shard-size", 30, "--fan-in", 3)
    assert "the sum of 200 files; bad: 0" in said and not (tmp_path / "shell").exists()
    binary.unlink()
    columns = ("self", "total", "count")
    merged = top(tmp_path / "all.pprof")
    assert table(merged["functions"], columns) == table(expected["functions"], columns)
    assert stacks(tmp_path / "all.pprof") == expected_stacks


def test_the_spark_job_names_every_bad_file(tmp_path):
    paths = write_files(tmp_path, "a;b 1\n", "\0\1", "a;b 2\na;c 4\n", "a;b 8\n")
    paths.append(tmp_path / "missing")
    said = spark_merge(tmp_path, *paths, "--shard-size", 2, status=BAD_INPUT)
    assert re.findall("^bad file: profq: (.*?): ", said, re.M) == [str(paths[1]), str(paths[4])]
    assert not (tmp_path / "all.pprof").exists()
    said = spark_merge(tmp_path, *paths, "--shard-size", 2, "--skip-bad", "--", "--ignore", "^c$")
    assert said.count("bad file: ") == 2 and stacks(tmp_path / "all.pprof") == {"a;b": 11}
