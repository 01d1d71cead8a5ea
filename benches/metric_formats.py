"""Each format of metrics as its tool lays it out, with made-up values and rising times.

A writer takes a number of samples and yields the file's text.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from random import Random

Text = Iterator[str]

START = datetime(2026, 3, 16, tzinfo=UTC)
BANNER = f"Linux 6.1.0-18-amd64 (web-1) \t{START:%m/%d/%Y} \t_x86_64_\t(16 CPU)\n"
CPUS = ["all", *map(str, range(16))]
DISKS = ["nvme0n1", "nvme1n1", "sda", "sdb", "dm-0", "dm-1", "dm-2", "md0"]
CPU_NAMES = "%usr %nice %sys %iowait %irq %soft %steal %guest %gnice %idle".split()
DISK_NAMES = "r/s rkB/s rrqm/s %rrqm r_await rareq-sz w/s wkB/s wrqm/s %wrqm w_await wareq-sz f/s f_await aqu-sz %util".split()
MEMORY_NAMES = "kbmemfree kbavail kbmemused kbbuffers kbcached kbcommit kbactive kbinact kbdirty".split()
# Each table of sar: the name of its key, the key's values, its columns, their size and their decimals.
SAR_TABLES = [
    ("CPU", CPUS, CPU_NAMES, 100, 2),
    ("", [""], ["proc/s", "cswch/s"], 20_000, 2),
    ("", [""], MEMORY_NAMES, 16_000_000, 0),
    ("DEV", DISKS, "tps rkB/s wkB/s dkB/s areq-sz aqu-sz await %util".split(), 1000, 2),
    ("IFACE", ["lo", "eth0", "eth1"], "rxpck/s txpck/s rxkB/s txkB/s rxcmp/s txcmp/s rxmcst/s %ifutil".split(), 5000, 2),
]
HOSTS = [f"web-{number}" for number in range(20)]
GAUGES = "cpu_user cpu_system load1 memory_used disk_busy net_in net_out queue_length threads open_files".split()
SERIES = [(host, gauge) for host in HOSTS for gauge in GAUGES]

random = Random(1)


def times(samples: int, step: int) -> list[datetime]:
    return [START + timedelta(seconds=step * sample) for sample in range(samples)]


def epochs(samples: int, step: int) -> range:
    return range(int(START.timestamp()), int(START.timestamp()) + samples * step, step)


def iso(samples: int, step: int) -> list[str]:
    return [f"{time:%FT%TZ}" for time in times(samples, step)]


def value(size: float = 100, decimals: int = 3) -> float:
    return round(size * random.random() ** 2, decimals)


def figures(count: int, size: float, decimals: int) -> list[str]:
    return [f"{size * random.random() ** 2:.{decimals}f}" for _ in range(count)]


def padded(cells: Iterable[str], width: int) -> str:
    return "".join(f" {cell:>{width - 1}}" for cell in cells if cell)


def sar(samples: int) -> Text:
    yield BANNER
    clocks = [f"{time:%r}" for time in times(samples + 1, 10)]
    for key, values, names, size, decimals in SAR_TABLES:
        yield f"\n{clocks[0]}{padded([key, *names], 10)}\n"
        for clock in clocks[1:]:
            yield from (f"{clock}{padded([each, *figures(len(names), size, decimals)], 10)}\n" for each in values)


def sadf(samples: int) -> Text:
    stamps = [f"web-1;10;{time:%F %T} UTC" for time in times(samples, 10)]
    for key, values, names, size, decimals in SAR_TABLES:
        yield ";".join(filter(None, ["# hostname;interval;timestamp", key, *names])) + "\n"
        for stamp in stamps:
            for each in values:
                yield ";".join(filter(None, [stamp, each.replace("all", "-1"), *figures(len(names), size, decimals)])) + "\n"


def mpstat(samples: int) -> Text:
    yield BANNER
    for time in times(samples, 1):
        yield f"\n{time:%T}{padded(['CPU', *CPU_NAMES], 8)}\n"
        yield from (f"{time:%T}{padded([cpu, *figures(10, 100, 2)], 8)}\n" for cpu in CPUS)


def pidstat(samples: int) -> Text:
    yield BANNER
    for time in times(samples, 1):
        yield f"\n{time:%T}      UID       PID    %usr %system  %guest   %wait    %CPU   CPU  Command\n"
        for process in sorted(random.sample(range(30), 20)):
            yield f"{time:%T}     1000 {900 + process:9}{padded(figures(5, 100, 2), 8)} {process % 16:5}  worker-{process % 7}\n"


def iostat(samples: int) -> Text:
    yield BANNER
    for time in times(samples, 5):
        yield f"\n{time:%m/%d/%Y %r}\navg-cpu:  %user   %nice %system %iowait  %steal   %idle\n       {padded(figures(6, 100, 2), 8)}\n"
        yield f"\nDevice       {padded(DISK_NAMES, 9)}\n"
        yield from (f"{disk:13}{padded(figures(16, 1000, 2), 9)}\n" for disk in DISKS)


def vmstat(samples: int) -> Text:
    for sample, time in enumerate(times(samples, 1)):
        if sample % 21 == 0:
            yield "procs -----------memory---------- ---swap-- -----io---- -system-- ------cpu----- -----timestamp-----\n"
            yield " r  b   swpd   free   buff  cache   si   so    bi    bo   in   cs us sy id wa st                 UTC\n"
        groups = (2, 9, 3), (4, 999_999, 7), (2, 9, 5), (2, 9999, 6), (2, 9999, 5), (5, 99, 3)
        yield "".join(padded(figures(count, size, 0), width) for count, size, width in groups)[1:] + f" {time:%F %T}\n"


def dstat_screen(samples: int) -> Text:
    for sample, time in enumerate(times(samples, 1)):
        if sample % 40 == 0:
            yield "----system---- --total-cpu-usage-- -dsk/total- -net/total- ---paging-- ---system--\n"
            yield "     time     |usr sys idl wai stl| read  writ| recv  send|  in   out | int   csw \n"
        sizes = (" ".join(f"{figure:>4}{random.choice('Bk')}" for figure in figures(2, 999, 0)) for _ in range(3))
        yield f"{time:%d-%m %T}|{padded(figures(5, 99, 0), 4)[1:]}|{'|'.join(sizes)}|{padded(figures(2, 9999, 0), 6)[1:]}\n"


def dstat_csv(samples: int) -> Text:
    yield f'"Dstat 0.7.4 CSV output"\n"Cmdline:","dstat -tcdn --output dstat.csv",,,,"Date:","{START:%d %b %Y %T} UTC"\n\n'
    yield '"system","total cpu usage",,,,,"dsk/total",,"net/total",\n"time","usr","sys","idl","wai","stl","read","writ","recv","send"\n'
    for time in times(samples, 1):
        yield ",".join([f"{time:%d-%m %T}", *figures(5, 100, 3), *figures(4, 999_999, 1)]) + "\n"


def nmon(samples: int) -> Text:
    sections = {f"CPU{cpu:03}": "User% Sys% Wait% Idle% Steal%".split() for cpu in range(1, 17)}
    sections |= {"MEM": MEMORY_NAMES} | {f"DISK{kind}": DISKS for kind in ("BUSY", "READ", "WRITE", "XFER", "BSIZE")}
    yield "AAA,progname,nmon\nAAA,host,web-1\n"
    yield from (f"{section},{section} web-1,{','.join(names)}\n" for section, names in sections.items())
    for sample, time in enumerate(times(samples, 10), 1):
        yield f"ZZZZ,T{sample:04},{time:%T,%d-%b-%Y}\n".upper()
        yield from (f"{section},T{sample:04},{','.join(figures(len(names), 100, 1))}\n" for section, names in sections.items())


def nvidia_smi(samples: int) -> Text:
    yield "timestamp, index, name, utilization.gpu [%], utilization.memory [%], memory.used [MiB], power.draw [W], temperature.gpu\n"
    for time in times(samples, 1):
        for card in range(8):
            cells = f"{value():.0f} %, {value():.0f} %, {value(80_000):.0f} MiB, {value(400):.2f} W, {30 + value(50):.0f}"
            yield f"{time:%Y/%m/%d %T}.{100 + 2 * card}, {card}, NVIDIA A100-SXM4-80GB, {cells}\n"


def perfmon(samples: int) -> Text:
    yield '"(PDH-CSV 4.0) (Coordinated Universal Time)(0)",' + ",".join(rf'"\\WEB\Processor({cpu})\% User Time"' for cpu in range(40)) + "\r\n"
    yield from ('"' + '","'.join([f"{time:%m/%d/%Y %T}.000", *figures(40, 100, 15)]) + '"\r\n' for time in times(samples, 15))


def grafana(samples: int) -> Text:
    yield '"Time",' + ",".join(f'"{host} {gauge}"' for host in HOSTS[:10] for gauge in ("cpu", "heap", "latency")) + "\n"
    for time in times(samples, 15):
        yield f"{time:%F %T}" + "".join(f",{value():.1f}%,{value(999):.0f} MiB,{value():.1f} ms" for _ in range(10)) + "\n"


def long_csv(samples: int) -> Text:
    yield "time,host,metric,value\n"
    yield from (f"{time},{host},{gauge},{value()}\n" for time in iso(samples, 60) for host, gauge in SERIES)


def across(samples: int) -> Text:
    yield f"host,metric,{','.join(iso(samples, 60))}\n"
    yield from (f"{host}{copy},{gauge},{','.join(figures(samples, 100, 3))}\n" for copy in "abcde" for host, gauge in SERIES)


def influx_csv(samples: int) -> Text:
    yield "#group,false,false,true,true,false,false,true,true,true\n"
    yield "#datatype,string,long,dateTime:RFC3339,dateTime:RFC3339,dateTime:RFC3339,double,string,string,string\n"
    yield "#default,_result,,,,,,,,\n,result,table,_start,_stop,_time,_value,_field,_measurement,host\n"
    stamps = iso(samples, 10)
    for table, (host, gauge) in enumerate(SERIES):
        yield from (f",,{table},{stamps[0]},{stamps[-1]},{time},{value()},{gauge},system,{host}\n" for time in stamps)


def influx_lines(samples: int) -> Text:
    for epoch in epochs(samples, 10):
        for host in HOSTS:
            yield f"system,host={host},region=eu-west {','.join(f'{gauge}={value()}' for gauge in GAUGES)} {epoch}000000000\n"


def graphite_text(samples: int) -> Text:
    yield from (f"servers.{host}.{gauge} {value()} {epoch}\n" for epoch in epochs(samples, 60) for host, gauge in SERIES)


def prometheus_text(samples: int) -> Text:
    for epoch in epochs(samples, 15):
        for gauge in GAUGES:
            yield f"# TYPE node_{gauge} gauge\n"
            yield from (f'node_{gauge}{{instance="{host}:9100",job="node"}} {value()} {epoch}000\n' for host in HOSTS)


def meminfo(samples: int) -> Text:
    names = "MemTotal MemFree MemAvailable Buffers Cached Active Inactive SwapFree Dirty Writeback Mapped Shmem Slab".split()
    for stamp in (f"{time:%F %T}" for time in times(samples, 1)):
        yield from (f"{stamp} {name + ':':15} {value(16_000_000):8.0f} kB\n" for name in names)


def labels(host: str, gauge: str) -> dict[str, str]:
    return {"__name__": f"node_{gauge}", "instance": f"{host}:9100", "job": "node"}


def compact(document: object) -> str:
    return json.dumps(document, separators=(",", ":")) + "\n"


def prometheus_json(samples: int) -> Text:
    result = [{"metric": labels(*series), "values": [[epoch, str(value())] for epoch in epochs(samples, 15)]} for series in SERIES]
    yield compact({"status": "success", "data": {"resultType": "matrix", "result": result}})


def victoriametrics(samples: int) -> Text:
    stamps = [1000 * epoch for epoch in epochs(samples, 15)]
    yield from (compact({"metric": labels(*series), "values": [value() for _ in stamps], "timestamps": stamps}) for series in SERIES)


def cloudwatch(samples: int) -> Text:
    stamps = iso(samples, 60)[::-1]
    results = [{"Id": f"m{at}", "Label": " ".join(series), "Timestamps": stamps, "Values": [value() for _ in stamps]} for at, series in enumerate(SERIES)]
    yield json.dumps({"MetricDataResults": results}, indent=4)


def datadog(samples: int) -> Text:
    stamps = [1000.0 * epoch for epoch in epochs(samples, 60)]
    yield compact({"series": [{"metric": gauge, "scope": f"host:{host}", "pointlist": [[time, value()] for time in stamps]} for host, gauge in SERIES]})


def graphite_json(samples: int) -> Text:
    yield json.dumps([{"target": ".".join(series), "datapoints": [[value(), epoch] for epoch in epochs(samples, 60)]} for series in SERIES])


def influx_json(samples: int) -> Text:
    def series(host: str) -> object:
        rows = [[time, *(value() for _ in GAUGES)] for time in iso(samples, 10)]
        return {"name": "system", "tags": {"host": host}, "columns": ["time", *GAUGES], "values": rows}

    yield compact({"results": [{"statement_id": 0, "series": [series(host) for host in HOSTS]}]})


def netdata(samples: int) -> Text:
    yield json.dumps({"labels": ["time", *GAUGES], "data": [[epoch, *(value() for _ in GAUGES)] for epoch in epochs(samples, 1)[::-1]]})


def iostat_json(samples: int) -> Text:
    def sample(time: str) -> object:
        disks = [{"disk_device": disk} | {name: value(1000, 2) for name in DISK_NAMES} for disk in DISKS]
        return {"timestamp": time, "avg-cpu": {name[1:]: value(100, 2) for name in CPU_NAMES}, "disk": disks}

    yield json.dumps({"sysstat": {"hosts": [{"nodename": "web-1", "statistics": [sample(time) for time in iso(samples, 5)]}]}})


def uptime_line(time: datetime) -> str:
    return f"{time:%T} up 41 days,  2:01,  3 users,  load average: {', '.join(f'{value(9):.2f}' for _ in range(3))}\n"


def uptime(samples: int) -> Text:
    yield from (f" {uptime_line(time)}" for time in times(samples, 5))


def top(samples: int) -> Text:
    def summary(label: str, names: str, size: float, form: str) -> str:
        return f"{label}:{','.join(f' {value(size):{form}} {name}' for name in names.split())}\n"

    for time in times(samples, 5):
        yield f"top - {uptime_line(time)}" + summary("Tasks", "total running sleeping stopped zombie", 300, "3.0f")
        yield summary("%Cpu(s)", "us sy ni id wa hi si st", 99, "4.1f") + summary("MiB Mem ", "total free used buff/cache", 8000, "8.1f")
        yield summary("MiB Swap", "total free used", 2000, "8.1f")
        yield "\n    PID USER      PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND\n"
        for process in range(20):
            yield f"{812 + process:7} shop      20   0 2124700 {value(900_000):6.0f} 234136 S {value():5.1f} {value():5.1f}   0:14.78 java\n"


def free(samples: int) -> Text:
    def sizes(count: int) -> str:
        return "".join(f"{value(16_000_000):12.0f}" for _ in range(count))

    header = "".join(f"{name:>12}" for name in "total used free shared buff/cache available".split())
    yield from (f"{time:%a %b %d %T UTC %Y}\n{'':8}{header}\nMem:    {sizes(6)}\nSwap:   {sizes(3)}\n" for time in times(samples, 5))


def rrdtool(samples: int) -> Text:
    yield f"{'':11}{''.join(f'{name:>20}' for name in GAUGES)}\n\n"
    yield from (f"{epoch}: {' '.join(f'{value():.10e}' for _ in GAUGES)}\n" for epoch in epochs(samples, 60))


def azure(samples: int) -> Text:
    def metric(name: str) -> dict[str, object]:
        points = [{"timeStamp": time, "average": value()} for time in iso(samples, 60)]
        return {"name": {"value": name}, "unit": "Percent", "timeseries": [{"metadatavalues": [], "data": points}]}

    yield compact({"interval": "PT1M", "value": [metric(gauge) for gauge in GAUGES]})


WRITERS: dict[str, Callable[[int], Text]] = {
    "long.csv": long_csv,
    "across.csv": across,
    "dstat.csv": dstat_csv,
    "dstat.txt": dstat_screen,
    "free.txt": free,
    "grafana.csv": grafana,
    "graphite.txt": graphite_text,
    "influx.csv": influx_csv,
    "influx.txt": influx_lines,
    "iostat.txt": iostat,
    "meminfo.txt": meminfo,
    "mpstat.txt": mpstat,
    "nmon.txt": nmon,
    "nvidia-smi.csv": nvidia_smi,
    "perfmon.csv": perfmon,
    "pidstat.txt": pidstat,
    "prometheus.txt": prometheus_text,
    "rrdtool.txt": rrdtool,
    "sadf.csv": sadf,
    "sar.txt": sar,
    "top.txt": top,
    "uptime.txt": uptime,
    "vmstat.txt": vmstat,
    "azure.json": azure,
    "cloudwatch.json": cloudwatch,
    "datadog.json": datadog,
    "graphite.json": graphite_json,
    "influx.json": influx_json,
    "iostat.json": iostat_json,
    "netdata.json": netdata,
    "prometheus.json": prometheus_json,
    "victoriametrics.jsonl": victoriametrics,
}


def text(name: str, size: int) -> str:
    """About `size` bytes in one of the formats."""
    trial = 200
    samples = size * trial // sum(map(len, WRITERS[name](trial)))
    random.seed(1)
    return "".join(WRITERS[name](samples))
