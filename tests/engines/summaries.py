"""Runs the summary query on real engines, and checks that each summary gives the rows' findings.

    make test-engines
"""

import csv
import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb
import pytest

ROWS = 3_000_000
SAMPLES = 1_000_000
TABLE = "the table"
# Names that only correct quoting survives.
REQUESTS = f"""
SELECT make_timestamp((1772409600000000 + i * (86400000000 // {ROWS}))::BIGINT) AS "time", route,
  'web-' || host AS "host name", 'u' || floor(random() * 500)::INT AS "user`s ""id""\",
  CASE WHEN random() < (CASE WHEN host = 5 THEN 0.05
    WHEN route = '/api/b' AND i > {ROWS} * 0.75 THEN 0.05 ELSE 0.003 END) THEN 'timeout' END AS error,
  round(usual * exp(0.5 * sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random()))
    * CASE WHEN route = '/api/d' AND host = 3 AND i > {ROWS} * 0.6 THEN 6 ELSE 1 END, 2) AS duration_ms
FROM (
  SELECT i, host, CASE WHEN kind < 0 THEN '/api/rare' ELSE '/api/' || chr(97 + kind) END AS route,
    CASE WHEN kind < 0 THEN 90000 ELSE 40 + 9 * kind END AS usual
  FROM (SELECT i, floor(random() * 8)::INT AS host,
    CASE WHEN random() < 0.0001 THEN -1 ELSE floor(random() * 12)::INT END AS kind FROM range({ROWS}) t(i))
)"""
METRICS = f"""
SELECT make_timestamp((1772409600000000 + i * 1000000)::BIGINT) AS "time",
  round(50 + 20 * sin(i / 9000) + 9 * sin(i / 2300) + 30 * random(), 2) AS "cpu load",
  round(300 + 80 * sin(i / 9000) + 40 * sin(i / 2300) + 90 * random(), 2) AS "queue",
  round(100 * random(), 2) AS "noise",
  (100 * (i % 400000))::BIGINT AS "requests_total", 'only' AS "host"
FROM range({SAMPLES}) t(i)"""


def undertone(*arguments: object) -> dict:
    call = ["target/release/undertone", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(call, capture_output=True, check=True).stdout)


def on_duckdb(table: Path, query: str, summary: Path) -> None:
    engine = duckdb.connect(config={"autoinstall_known_extensions": False})
    # A summary's times must not depend on the zone of the session.
    engine.sql("SET TimeZone = 'America/New_York'")
    engine.read_parquet(str(table)).to_view(TABLE)
    engine.sql(query).to_csv(str(summary))


def on_spark(table: Path, query: str, summary: Path) -> None:
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    spark = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false").getOrCreate()
    spark.read.parquet(str(table)).createOrReplaceTempView(f"`{TABLE}`")
    result = spark.sql(query)
    with summary.open("w", newline="") as file:
        csv.writer(file).writerows([result.columns, *result.collect()])


def on_clickhouse(table: Path, query: str, summary: Path) -> None:
    from chdb.session import Session

    with tempfile.TemporaryDirectory() as folder:
        session = Session(folder)
        session.query(f"CREATE VIEW `{TABLE}` AS SELECT * FROM file('{table}', Parquet)")
        summary.write_bytes(session.query(query, "CSVWithNames").bytes())
        session.close()


ENGINES: dict[str, Callable[[Path, str, Path], None]] = {
    "duckdb": on_duckdb,
    "spark": on_spark,
    "clickhouse": on_clickhouse,
}


def made_table(folder: Path, select: str, sampled: str = "true") -> Path:
    engine = duckdb.connect(config={"threads": 1})
    engine.sql("SELECT setseed(0.5)").fetchall()
    engine.sql(f"CREATE TABLE made AS {select}")
    engine.table("made").to_parquet(str(folder / "table.parquet"))
    engine.table("made").to_csv(str(folder / "rows.csv"))
    engine.table("made").filter(sampled).limit(20_000).to_csv(str(folder / "sample.csv"))
    return folder


@pytest.fixture(scope="module")
def requests(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return made_table(tmp_path_factory.mktemp("requests"), REQUESTS, sampled="error IS NULL")


@pytest.fixture(scope="module")
def metrics(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return made_table(tmp_path_factory.mktemp("metrics"), METRICS)


def summary_of(folder: Path, engine: str) -> Path:
    query = undertone("sql", folder / "sample.csv", "--engine", engine, "--table", TABLE)["query"]
    ENGINES[engine](folder / "table.parquet", query, folder / f"{engine}.csv")
    return folder / f"{engine}.csv"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_summary_of_requests_gives_the_findings_of_the_rows(requests: Path, engine: str) -> None:
    files = (requests / "rows.csv", summary_of(requests, engine))
    whole, summary = (undertone("read", file)["tables"][0] for file in files)
    assert summary["rows"] < 310_000
    assert summary["duration"]["count"] == pytest.approx(ROWS, rel=0.01)
    assert summary["duration"]["sum_ms"] == pytest.approx(whole["duration"]["sum_ms"], rel=0.01)

    for found in (undertone("subsets", file) for file in files):
        slow = [subset for subset in found["subsets"] if subset["direction"] == "high"]
        assert [subset["where"] for subset in slow] == [{"route": "/api/d", "host name": "web-3"}, {"route": "/api/rare"}]
        assert slow[0]["onset"].startswith("2026-03-02T14:2")
        assert slow[0]["rows"] == pytest.approx(ROWS * 0.4 / 96, rel=0.1)
        # No row of the sample has an error, so its column must be kept although it is empty there.
        assert [failure["where"] for failure in found["failures"]] == [{"host name": "web-5"}, {"route": "/api/b"}]
        assert "2026-03-02T17:57" < found["failures"][1]["onset"] < "2026-03-02T18:03"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_summary_of_metrics_gives_the_relations_of_the_rows(metrics: Path, engine: str) -> None:
    summary = summary_of(metrics, engine)
    table = undertone("read", summary)["tables"][0]
    assert table["rows"] <= 300_000
    assert table["first_time"] == "2026-03-02T00:00:00Z"
    assert "host" in [column["name"] for column in table["columns"]]
    rate = undertone("forecast", summary, "--series", "requests_total", "--steps", 1)["value"][0]
    assert rate == pytest.approx(100)
    for file in (metrics / "rows.csv", summary):
        related = [{pair["a"], pair["b"]} for pair in undertone("correlate", file)["pairs"] if pair["related"]]
        assert related == [{"cpu load", "queue"}]


@pytest.mark.parametrize("engine", ENGINES)
def test_times_that_the_engine_cannot_read_stop_the_query(tmp_path: Path, engine: str) -> None:
    made_table(tmp_path, """SELECT strftime(make_timestamp(i * 1000000), '%Y-%m-%d %H:%M:%S') AS "time", i % 7 AS cpu FROM range(99) t(i)""")
    duckdb.sql("""SELECT 'at dawn' AS "time", 1 AS cpu""").to_parquet(str(tmp_path / "table.parquet"))
    with pytest.raises(Exception, match="no time could be read"):
        summary_of(tmp_path, engine)
