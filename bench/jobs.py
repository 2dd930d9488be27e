"""Ways to run dexmill that the benchmark and the checks on ART share."""

import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Server:
    url: str
    pid: int


def rules_of(app: Path) -> Path:
    return app.with_suffix(".pro")


def closed_world(app: Path) -> list[str]:
    """The options of "the closed-world default", but for the library."""
    return ["--closed-world", "--mapping=none", "--renumber-lines", f"--keep={rules_of(app)}"]


def started(dexmill: Path, data: Path, *options: str) -> subprocess.Popen[bytes]:
    command = [str(dexmill), "serve", "--data", str(data), "--listen", "127.0.0.1:0", *options]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


@contextmanager
def serving(dexmill: Path, data: Path, *options: str, killed: bool = False) -> Iterator[Server]:
    """The server must end cleanly, or by the caller's SIGKILL if it is to be `killed`."""
    with started(dexmill, data, *options) as server:
        try:
            assert server.stdout
            greeting = server.stdout.readline().decode()
            if not greeting:
                raise ChildProcessError("the server did not start")
            yield Server(greeting.split()[-1], server.pid)
        finally:
            server.terminate()
    if server.returncode != (-signal.SIGKILL if killed else 0):
        raise ChildProcessError(f"the server exited with {server.returncode}")
