"""Runs the outside programs: smali, ART and dexmill."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable, Sequence

from program import Case

# ART 11's default interpreter throws an ArrayStoreException from an earlier instruction's pc, and
# so with the wrong line and handlers. Counting calls makes ART use another; -Xint does not.
ART_OPTIONS = ("--counts", "/dev/null")
_MOST_RESTARTS = 3


class CannotCheck(Exception):
    """The fault is in the generator or the tools, so nothing is known about dexmill."""


def _run(*command: object) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=600,
                              check=False)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(words, 1, "", f"{words[0]} did not end in 10 minutes")


def has_art(art: Path) -> bool:
    """Whether the kit's commands are there and have been set up."""
    return (art / "art-run").exists() and "No ART kit" not in _run(art / "art-run").stderr


def write_sources(folder: Path, sources: Iterable[str]) -> Path:
    """Writes a file for each class, named after it."""
    folder.mkdir(parents=True)
    for source in sources:
        name = source[:source.index(";")].rsplit("/", 1)[1]
        (folder / f"{name}.smali").write_text(source)
    return folder


def assemble(sources: Path, dex: Path, min_sdk: int) -> Path:
    done = _run("smali", "assemble", "--jobs", 1, "--api", min_sdk, "-o", dex, sources)
    if done.returncode or not dex.exists():  # smali exits with 0 after a syntax error.
        raise CannotCheck(f"smali refused {sources}:\n{done.stderr[:2000]}")
    return dex


def generated_code_sizes(dex: Path) -> dict[str, int]:
    """Returns the length of each case's generated method. Only those take several ints."""
    pattern = r"\(in Lt/(T\d+);\)\n.*\n +type +: '\(II.*\n(?:.*\n){5} +insns size +: (\d+)"
    return {name: int(size) for name, size in re.findall(pattern, _run("dexdump", dex).stdout)}


@dataclass(frozen=True)
class Tools:
    dexmill: Path
    art: Path  # The folder of art-run and art-verify.
    harness: Path  # The assembled harness.

    def optimize(self, dex: Path, output: Path, min_sdk: int) -> str:
        """Returns what went wrong, or nothing."""
        done = _run(self.dexmill, "optimize", dex, "-o", output, "--preset", "shrink",
                    "--min-sdk", min_sdk)
        return f"exit status {done.returncode}\n{done.stderr[-2000:]}" if done.returncode else ""

    def verify(self, dex: Path, baseline: Path | None = None) -> list[str]:
        """Returns the findings that `baseline` lacks or, without one, the hard failures."""
        done = _run(self.art / "art-verify", *(("--baseline", baseline) if baseline else ()),
                    "--no-framework", "--lib", self.harness, dex)
        if done.returncode == 0:
            return []
        findings = re.findall("^(?:HARD|SOFT) .*" if baseline else "^HARD .*", done.stdout, re.M)
        if not findings:
            raise CannotCheck(f"art-verify failed on {dex}:\n{done.stdout}{done.stderr[-2000:]}")
        return findings

    def execute(self, dex: Path, cases: Sequence[Case]) -> dict[str, list[str] | None]:
        """Returns each case's output, a line for each call, or None if it hung or crashed ART.

        After a few of those, the remaining cases are left out.
        """
        outputs: dict[str, list[str] | None] = {}
        script = dex.with_suffix(".script")
        for _ in range(_MOST_RESTARTS):
            script.write_text("".join(case.script() for case in cases[len(outputs):]))
            done = _run(self.art / "art-run", *ART_OPTIONS, "-cp", f"{self.harness}:{dex}",
                        "h.Main", script)
            for name, text in re.findall(r"^case (\w+)\n(.*?)^end$", done.stdout, re.M | re.S):
                outputs[name] = text.splitlines()
            if len(outputs) < len(cases):
                outputs[cases[len(outputs)].name] = None
            if len(outputs) == len(cases):
                break
        return outputs
