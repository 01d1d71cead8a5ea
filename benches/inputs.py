"""Makes the benchmarks' inputs, each once, under target/bench. All data are made up."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

FOLDER = Path("target/bench")
START_MS = 1_772_409_600_000
ISO = "%Y-%m-%dT%H:%M:%S%.3fZ"


def made(name: str, write: Callable[[Path], object]) -> Path:
    path = FOLDER / name
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        write(unfinished := path.with_name(f"unfinished-{name}"))
        unfinished.rename(path)
    return path


def labels(prefix: str, codes: np.ndarray) -> pl.Series:
    return prefix + pl.Series(codes).cast(pl.String)


def skewed(random: np.random.Generator, values: int, rows: int) -> np.ndarray:
    weights = np.arange(1, values + 1) ** -0.8
    return random.choice(values, rows, p=weights / weights.sum())


def requests(rows: int) -> pl.DataFrame:
    """A day of requests in nine columns. One route is four times slower on one host from 14:00."""
    random = np.random.default_rng(1)
    millis = np.sort(random.integers(0, 86_400_000, rows))
    route, host = skewed(random, 40, rows), random.integers(0, 24, rows)
    slowed = (route == 6) & (host == 7) & (millis > 14 * 3_600_000)
    names = np.array([f"/api/{noun}/{verb}" for noun in "cart items users feed ads stock login shop".split() for verb in "get list put sum find".split()])
    return pl.DataFrame(
        {
            "time": pl.Series(START_MS + millis).cast(pl.Datetime("ms")),
            "route": pl.Series(names).gather(route),
            "method": pl.Series(["GET", "POST", "PUT"]).gather(random.choice(3, rows, p=[0.8, 0.15, 0.05])),
            "status": random.choice([200, 304, 404, 500], rows, p=[0.9, 0.05, 0.04, 0.01]),
            "host": labels("web-", host),
            "region": labels("region-", host % 6),
            "user": labels("u", skewed(random, 50_000, rows)),
            "bytes": random.exponential(8000, rows).astype(int),
            "duration_ms": (random.lognormal(3 + route % 7 * 0.3, 0.6) * np.where(slowed, 4, 1)).round(1),
        }
    )


def metrics(series: int, samples: int) -> pl.DataFrame:
    """Noisy series a minute apart, in groups of ten that share a wandering level."""
    random = np.random.default_rng(1)
    phase = np.linspace(0, 2 * np.pi, samples)
    levels = [sum(np.sin(random.uniform(4, 70) * phase + random.uniform(0, 7)) for _ in range(3)) for _ in range(series // 10 + 1)]
    columns = {f"metric{i}": (50 + 6 * levels[i // 10] + random.normal(0, 15, samples)).round(4) for i in range(series)}
    return pl.DataFrame({"time": pl.Series(START_MS + 60_000 * np.arange(samples)).cast(pl.Datetime("ms"))} | columns)


def table(name: str, build: Callable[[], pl.DataFrame], **options: object) -> Path:
    return made(name, lambda path: build().write_csv(path, datetime_format=ISO, **options))


def request_file(rows: int) -> Path:
    return table(f"requests-{rows}.csv", lambda: requests(rows))


def few_users_file() -> Path:
    folded = "u" + (pl.col("user").str.slice(1).cast(pl.Int32) % 300).cast(pl.String)
    return table("few-users.csv", lambda: requests(1_000_000).with_columns(user=folded))


def metric_file(series: int, samples: int) -> Path:
    return table(f"metrics-{series}x{samples}.csv", lambda: metrics(series, samples))


def nginx_file(rows: int) -> Path:
    agent = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
    user = pl.col("user").str.slice(1).cast(pl.Int32)
    line = pl.format(
        f'10.0.{{}}.{{}} - - [{{}} +0000] "{{}} {{}} HTTP/1.1" {{}} {{}} "-" "{agent}" rt={{}} host={{}}',
        user // 256, user % 256, pl.col("time").dt.strftime("%d/%b/%Y:%H:%M:%S"),
        "method", "route", "status", "bytes", (pl.col("duration_ms") / 1000).round(3), "host",
    )  # fmt: skip
    return table(f"nginx-{rows}.log", lambda: requests(rows).select(line), include_header=False, quote_style="never")


def shapes(rows: int = 1_000_000) -> dict[str, Path]:
    random = np.random.default_rng(2)

    def changed(name: str, columns: Callable[[], dict[str, object]]) -> Path:
        return table(f"{name}.csv", lambda: requests(rows).with_columns(**columns()))

    def long_urls() -> dict[str, object]:
        ids = labels("/", random.integers(0, 10**9, rows))
        return {"route": "https://shop.example.com" + pl.col("route") + ids + "?from=" + "campaign-" * 12 + ids}

    def many_columns() -> dict[str, object]:
        sizes = [2, 3, 5, 8, 20, 100, 1000] * 4 + [10**9] * 3
        return {f"field{i}": labels("v", random.integers(0, size, rows)) for i, size in enumerate(sizes)}

    return {
        "10,000 requests": request_file(10_000),
        "1M requests": request_file(rows),
        "the same, quoted": table("quoted.csv", lambda: requests(rows), quote_style="always"),
        "the same, unsorted": table("unsorted.csv", lambda: requests(rows).sample(fraction=1, shuffle=True, seed=1)),
        "the same, long unique URLs": changed("urls", long_urls),
        "the same, 1M distinct users": changed("users", lambda: {"user": labels("u", random.permutation(rows))}),
        "the same, 40 columns": changed("wide", many_columns),
        "20 series × 2,016": metric_file(20, 2016),
        "5,000 series × 200": metric_file(5000, 200),
        "1 series × 5M": metric_file(1, 5_000_000),
    }
