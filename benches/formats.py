"""About 40 MB in each format that is read."""

import gzip
import json
import tarfile
import zipfile
from functools import partial
from pathlib import Path

import metric_formats
import zstandard
from inputs import made, metric_file, request_file, requests

SAMPLES = Path("tests/samples/logs")
FORMAT_BYTES = 40_000_000


def grown_json(value: object, times: int) -> object:
    """The document with its largest list repeated."""
    if isinstance(value, list):
        return value * times
    largest = max(value, key=lambda key: len(json.dumps(value[key])))
    return value | {largest: grown_json(value[largest], times)}


def grow(sample: Path, path: Path) -> None:
    text = sample.read_bytes()
    times = FORMAT_BYTES // len(text)
    try:
        path.write_text(json.dumps(grown_json(json.loads(text), times), indent=1))
    except ValueError:
        path.write_bytes(text * times)


def write_metrics(name: str, path: Path) -> None:
    path.write_bytes(metric_formats.text(name, FORMAT_BYTES).encode())


def files() -> dict[str, Path]:
    """CSV in each wrapper, the tests' sample of each log repeated, and each format of metrics."""
    rows = 500_000
    plain = request_file(rows)

    def zipped(path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(plain, plain.name)

    def tarred(path: Path) -> None:
        with tarfile.open(path, "w") as archive:
            archive.add(plain, plain.name)

    samples = sorted(path for path in SAMPLES.iterdir() if path.suffix != ".md")
    logs = {sample.name: made(f"grown-{sample.name}", partial(grow, sample)) for sample in samples}
    metrics = {name: made(f"metrics-{name}", partial(write_metrics, name)) for name in metric_formats.WRITERS}
    return {
        "CSV": plain,
        "CSV in gzip": made("requests.csv.gz", lambda path: path.write_bytes(gzip.compress(plain.read_bytes(), 6))),
        "CSV in zstd": made("requests.csv.zst", lambda path: path.write_bytes(zstandard.compress(plain.read_bytes()))),
        "CSV in zip": made("requests.zip", zipped),
        "CSV in tar": made("requests.tar", tarred),
        "xlsx": made("requests.xlsx", lambda path: requests(100_000).write_excel(path)),
        **logs,
        "wide.csv": metric_file(200, 25_000),
        **metrics,
    }
