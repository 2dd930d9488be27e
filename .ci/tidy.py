"""Runs clang-tidy on the C++ files that have not passed it as they are now. .ci/lint starts this.

A pass is remembered as an empty file in build/tidy, named by a digest of all that decides it: the
tool's version, the checks, the compiler's arguments, and the content of every file that is read.
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

# Older releases also match inside system headers, which takes longer than all the rest.
TIDY = "clang-tidy-22"
SCAN_DEPS = "clang-scan-deps-22"
ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
PASSED = BUILD / "tidy"
FINDING_START = re.compile(r"^(?=\S+:\d+:\d+: (?:error|warning): )", re.M)
LAYER_LINK = re.compile(rf"(?:{re.escape(str(BUILD))}/)?include/(\w+)/(?=\1/)")
TALLY = re.compile(r"^\d+ warnings? (?:generated\.|treated as errors?)\n", re.M)

Command = dict[str, str]  # An entry of compile_commands.json.


@cache
def digest_of(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


def files_read(commands: list[Command]) -> dict[str, list[str]]:
    """By source file. One that cannot be preprocessed is absent, and clang-tidy will say why."""
    with tempfile.NamedTemporaryFile("w", suffix=".json") as database:
        json.dump(commands, database)
        database.flush()
        scan = subprocess.run([SCAN_DEPS, "-compilation-database", database.name,
                               "-format", "experimental-full"], capture_output=True)
    return {command["input-file"]: command["file-deps"]
            for unit in json.loads(scan.stdout)["translation-units"]
            for command in unit["commands"]}


def stamps_of(commands: list[Command]) -> dict[str, Path]:
    tool = subprocess.check_output([TIDY, "--version"]) + (ROOT / ".clang-tidy").read_bytes()
    read = files_read(commands)
    stamps = {}
    for command in commands:
        if paths := read.get(command["file"]):
            state = b"".join([tool, command["command"].encode(), *map(digest_of, sorted(paths))])
            stamps[command["file"]] = PASSED / hashlib.sha256(state).hexdigest()
    return stamps


def findings_in(source: str, stamp: Path | None) -> list[str]:
    done = subprocess.run([TIDY, "-p", BUILD, "--quiet", source], text=True, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        said = LAYER_LINK.sub("", TALLY.sub("", done.stdout)).replace(f"{ROOT}/", "")
        return list(filter(None, FINDING_START.split(said))) or [f"{TIDY} failed on {source}\n"]
    if stamp:
        stamp.touch()
    return []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path)
    sources = [str(source.resolve()) for source in parser.parse_args().sources]
    database = json.loads((BUILD / "compile_commands.json").read_text())
    stamps = stamps_of([command for command in database if command["file"] in sources])
    stale = [source for source in sources if not (source in stamps and stamps[source].exists())]
    print(f"clang-tidy: {len(stale)} of {len(sources)} files to check", flush=True)

    PASSED.mkdir(exist_ok=True)
    shown = set()  # A header's finding comes from every file that includes it.
    with ThreadPoolExecutor(int(os.environ.get("LINT_JOBS") or os.cpu_count() or 1)) as pool:
        for findings in pool.map(findings_in, stale, map(stamps.get, stale)):
            for finding in findings:
                if (headline := finding.splitlines()[0]) not in shown:
                    shown.add(headline)
                    print(finding, end="", flush=True)
    return 1 if shown else 0


if __name__ == "__main__":
    sys.exit(main())
