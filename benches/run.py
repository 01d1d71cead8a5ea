"""Times undertone through the page and the command line, and prints Markdown tables.

    make bench                     everything
    make bench ONLY="peers scale"  some of: peers, searches, scale, shapes, commands, interactions, soak, formats
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import inputs
import peers
from formats import files as format_files
from peers import in_node, seconds

Rows = Iterator[tuple[str, ...]]


def command(*arguments: object, rounds: int = 3) -> float:
    call = ["target/release/undertone", *map(str, arguments), "--json"]
    return seconds(lambda: subprocess.run(call, capture_output=True, check=True), rounds)


def best(script: str, file: Path, rounds: int = 3) -> dict[str, float]:
    runs = [in_node(script, file) for _ in range(rounds)]
    return {key: min(run[key] for run in runs) for key in runs[0]}


def said(time: float) -> str:
    return f"{time:.3g} s" if time >= 1 else f"{1000 * time:.3g} ms"


HEADINGS = "Work", "undertone", "Peer", "Peer's time", "Ratio"


def row(work: str, ours: float, peer: str, theirs: float) -> tuple[str, ...]:
    return work, said(ours), peer, said(theirs), f"{theirs / ours:.3g}×"


def against_peers() -> Rows:
    yield HEADINGS
    requests, wide = inputs.request_file(2_000_000), inputs.metric_file(1000, 10_080)
    page, duck = best("page.js", requests), best("duckdb-wasm.js", requests)
    yield row("page: start", page["start"], "DuckDB-Wasm's start", duck["start"])
    yield row("page: read 2M requests", page["read"], "DuckDB-Wasm's load", duck["load"])
    yield row("page: read and analyse them", page["ready"], "its load and five group-bys", duck["load"] + duck["group"])
    page, duck = best("page.js", wide), best("duckdb-wasm.js", wide)
    yield row("page: read 1,000 series × 10,080", page["read"], "DuckDB-Wasm's load", duck["load"])
    yield row("page: read and analyse them", page["ready"], "its load", duck["load"])
    yield row("`read`, 2M requests", command("read", requests), "the faster of DuckDB and polars", peers.native_read(requests))
    log, million = inputs.nginx_file(1_000_000), inputs.request_file(1_000_000)
    yield row("`analyze`, 1M nginx lines", command("analyze", log), "GoAccess", peers.goaccess(log))
    yield row("`modes`, 1M requests", command("modes", million), "scikit-learn, BIC over 1 to 8", peers.gaussian_mixture(million))


def searches() -> Rows:
    yield HEADINGS
    # The peer's time grows with the number of values, and would be many minutes with all the users.
    few_users, narrow = inputs.few_users_file(), inputs.metric_file(200, 10_080)
    yield row("`correlate`, 200 series × 10,080", command("correlate", narrow), "pandas, Spearman", peers.spearman_matrix(narrow))
    yield row("`subsets`, 1M requests of 300 users", command("subsets", few_users), "pysubgroup, beam, depth 3", peers.beam_search(few_users))


def scale() -> Rows:
    yield "Requests", "File", "Page: read", "Page: all", "Peak wasm memory a row", "`analyze`"
    for rows in (200_000, 2_000_000, 20_000_000):
        file = inputs.request_file(rows)
        page, size = best("page.js", file, 2), f"{file.stat().st_size / 1e6:,.0f} MB"
        yield f"{rows:,}", size, said(page["read"]), said(page["ready"]), f"{page['memory'] / rows:.0f} B", said(command("analyze", file))


def shapes() -> Rows:
    yield "Input", "Page: read", "Page: all", "Peak wasm memory", "`read`", "`analyze`"
    for name, file in inputs.shapes().items():
        page = best("page.js", file, 2)
        times = (said(command(job, file)) for job in ("read", "analyze"))
        yield name, said(page["read"]), said(page["ready"]), f"{page['memory'] / 1e6:.0f} MB", *times


def commands() -> Rows:
    yield "Command", "Small", "Large"
    logs = [inputs.request_file(rows) for rows in (10_000, 2_000_000)]
    series = [inputs.metric_file(20, 2016), inputs.metric_file(1000, 10_080)]
    on_logs = ["modes", "modes --method paper", "subsets", "subsets --method paper", "compare --at 2026-03-02T14:00:00Z"]
    on_logs += ["analyze", "analyze --report target/bench/report.html", "summarize --output target/bench/summary.csv"]
    on_series = ["correlate", "correlate --index cohiva", "incidents", "acf --series metric0", "forecast --series metric0"]
    for calls, files in ((on_logs, logs), (on_series, series)):
        for call in calls:
            name, *flags = call.split()
            yield f"`{call.split(' target')[0]}`", *(said(command(name, file, *flags)) for file in files)


def interactions() -> Rows:
    yield "In the page", "10,000 requests", "2M requests", "Share of the first analysis"
    small, large = ([in_node("interactions.js", inputs.request_file(rows)) for _ in range(5)] for rows in (10_000, 2_000_000))
    for action in large[0]:
        share = median(run[action] / run["first analysis, from the drop"] for run in large)
        yield action, *(said(median(run[action] for run in runs)) for runs in (small, large)), f"{share:.2f}"


def soak() -> Rows:
    yield "Loads in one page", "Median read", "Slowest read", "Workers left"
    found = in_node("soak.js", inputs.request_file(200_000), 300)
    yield str(found["loads"]), said(found["median"]), said(found["slowest"]), str(found["workers"])


def formats() -> Rows:
    yield "Format", "Page, MB/s", "Command line, MB/s"
    files = format_files()
    for name, file in files.items():
        megabytes = files["CSV" if name.startswith("CSV") else name].stat().st_size / 1e6
        yield name, f"{megabytes / in_node('page.js', file)['read']:.0f}", f"{megabytes / command('read', file, rounds=9):.0f}"


TABLES = {"peers": against_peers} | {table.__name__: table for table in (searches, scale, shapes, commands, interactions, soak, formats)}

for name in sys.argv[1:] or TABLES:
    print(f"\n## {name}\n")
    for index, cells in enumerate(TABLES[name]()):
        print("|", " | ".join(cells), "|" + ("\n" + "|---" * len(cells) + "|" if index == 0 else ""), flush=True)
