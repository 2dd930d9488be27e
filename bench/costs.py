"""Measures a command, or a job that a server runs."""

import os
import re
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


def measure_client(command: list[str], server: Server) -> Cost:
    """The CPU time is the client's and the server's; the memory is the server's."""
    cpu_clock = ~server.pid << 3 | 2  # As clock_getcpuclockid gives it, which Python lacks.
    before = time.clock_gettime(cpu_clock)
    client = measure(command)
    cpu = client.cpu + time.clock_gettime(cpu_clock) - before
    peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.pid}/status").read_text())[0]
    return Cost(cpu, client.wall, int(peak_kb) / 1024)


def gzip_seconds(app: Path) -> float:
    with tempfile.NamedTemporaryFile() as joined:
        joined.writelines(dex_files(app))
        joined.flush()
        return min(measure(["gzip", "-6", "-c", joined.name]).cpu for _ in range(3))
