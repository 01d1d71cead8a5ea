"""Times the other tools. Each function gives the seconds of the work alone, without start-up."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pysubgroup
from sklearn.mixture import GaussianMixture


def seconds(work: Callable[[], object], rounds: int = 3) -> float:
    """The best of a few rounds, or the one round of something slow."""
    times: list[float] = []
    while len(times) < rounds and sum(times) < 10:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def in_node(script: str, *arguments: object) -> dict[str, float]:
    call = ["node", f"benches/{script}", *map(str, arguments)]
    return json.loads(subprocess.run(call, stdout=subprocess.PIPE, check=True, timeout=1800).stdout)


def native_read(file: Path) -> float:
    """The faster of DuckDB and polars, on all cores."""
    by_duckdb = seconds(lambda: duckdb.connect().execute("CREATE TABLE t AS FROM read_csv(?)", [str(file)]))
    return min(by_duckdb, seconds(lambda: pl.read_csv(file, try_parse_dates=True)))


def goaccess(file: Path) -> float:
    layout = '%h %^[%d:%t %^] "%r" %s %b "%R" "%u" rt=%T host=%v'
    call = ["goaccess", file, f"--log-format={layout}", "--date-format=%d/%b/%Y", "--time-format=%T", "--output=json"]
    return seconds(lambda: subprocess.run(call, capture_output=True, check=True))


def gaussian_mixture(file: Path) -> float:
    values = np.log(pl.read_csv(file)["duration_ms"].to_numpy() + 0.05)[:, None]
    return seconds(lambda: min(GaussianMixture(count, random_state=0).fit(values).bic(values) for count in range(1, 9)))


def beam_search(file: Path) -> float:
    rows = pd.read_csv(file).drop(columns=["time", "bytes"])
    target = np.log(rows.pop("duration_ms") + 0.05)
    # Values with under 30 rows are merged, as undertone merges them, to spare the peer hopeless subsets.
    common = rows.apply(lambda column: column.astype(str).where(column.map(column.value_counts()) >= 30, "other"))
    coded = common.apply(lambda column: pd.factorize(column)[0]).assign(target=target)
    selectors = [pysubgroup.EqualitySelector(name, code) for name in rows for code in coded[name].unique()]
    quality = pysubgroup.StandardQFNumeric(0.5)
    task = pysubgroup.SubgroupDiscoveryTask(coded, pysubgroup.NumericTarget("target"), selectors, quality, depth=3)
    return seconds(lambda: pysubgroup.BeamSearch(20).execute(task))


def spearman_matrix(file: Path) -> float:
    values = pd.read_csv(file).drop(columns="time")
    return seconds(lambda: values.corr("spearman"))
