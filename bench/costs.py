"""Measures a command, or a job that a server runs."""

import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from dex_files import dex_files
from jobs import Server


@dataclass
class Cost:
    cpu: float
    wall: float
    peak_mb: float


def median_of(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.cpu for cost in costs),
                statistics.median(cost.wall for cost in costs),
                statistics.median(cost.peak_mb for cost in costs))


def measure(command: list[str]) -> Cost:
    # GNU time is between, because a child of this process would inherit its peak memory.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(["time", "-f", "%M", "-o", peak.name, *command],
                                 stdout=subprocess.DEVNULL, stderr=errors)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        if child.returncode != 0:
            errors.seek(0)
            raise ChildProcessError(errors.read().strip())
        return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read()) / 1024)


def cpu_seconds(server: Server) -> float:
    cpu_clock = ~server.pid << 3 | 2  # As clock_getcpuclockid gives it, which Python lacks.
    return time.clock_gettime(cpu_clock)


def memory_mb(server: Server, field: str) -> float:
    """VmRSS is what it holds now, and VmHWM the most that it has held."""
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) / 1024


def measure_client(command: list[str], server: Server) -> Cost:
    """The CPU time is the client's and the server's; the memory is the server's."""
    before = cpu_seconds(server)
    client = measure(command)
    return Cost(client.cpu + cpu_seconds(server) - before, client.wall, memory_mb(server, "VmHWM"))


def gzip_seconds(app: Path) -> float:
    with tempfile.NamedTemporaryFile() as joined:
        joined.writelines(dex_files(app))
        joined.flush()
        return min(measure(["gzip", "-6", "-c", joined.name]).cpu for _ in range(3))
