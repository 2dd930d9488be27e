"""Runs the outside programs: smali, ART and dexmill."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from program import Case
from transcripts import cases_in

# ART 11's default interpreter throws an ArrayStoreException from an earlier instruction's pc, and
# so with the wrong line and handlers. Counting calls makes ART use another; -Xint does not.
_ART_OPTIONS = ("--counts", "/dev/null")
_MOST_RESTARTS = 3


class CannotCheck(Exception):
    """The fault is in the generator or the tools, so nothing is known about dexmill."""


def _run(*command: object, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, capture_output=True, text=True, errors="replace", timeout=600,
                              check=False, cwd=folder)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(words, 1, "", f"{words[0]} did not end in 10 minutes")


def has_art(art: Path) -> bool:
    """Whether the kit's commands are there and have been set up."""
    return (art / "art-run").exists() and "No ART kit" not in _run(art / "art-run").stderr


def core_library() -> Path:
    """Where the kit's setup leaves ART's core classes."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("DEXMILL_ART_HOME") or cache / "dexmill/art",
                "framework/core-classes.jar")


def assemble(sources: Path, dex: Path, min_sdk: int) -> Path:
    done = _run("smali", "assemble", "--jobs", 1, "--api", min_sdk, "-o", dex, sources)
    if done.returncode or not dex.exists():  # smali exits with 0 after a syntax error.
        raise CannotCheck(f"smali refused {sources}:\n{done.stderr[:2000]}")
    return dex


def generated_code_sizes(app: Path) -> dict[str, int]:
    """Returns the length of each single method. Only those take several ints."""
    pattern = r"\(in Lt/(T\d+);\)\n.*\n +type +: '\(II.*\n(?:.*\n){5} +insns size +: (\d+)"
    return {name: int(size) for name, size in re.findall(pattern, _run("dexdump", app).stdout)}


@dataclass(frozen=True)
class Tools:
    dexmill: Path
    art: Path  # The folder of art-run and art-verify.
    harness: Path  # The assembled harness.

    def optimize_command(self, options: Sequence[str]) -> list[str]:
        return [str(self.dexmill), "optimize", "before.zip", "-o", "after.zip", *options]

    def optimize(self, folder: Path, options: Sequence[str]) -> str:
        """Makes after.zip from before.zip. Returns what went wrong, or nothing."""
        done = _run(*self.optimize_command(options), folder=folder)
        return f"exit status {done.returncode}\n{done.stderr[-2000:]}" if done.returncode else ""

    def verify(self, apps: Sequence[Path], baseline: Path | None = None) -> list[str]:
        """Returns the findings that `baseline` lacks or, without one, all of them."""
        done = _run(self.art / "art-verify", *(("--baseline", baseline) if baseline else
                                               ("--verbose",)),
                    "--no-framework", "--lib", self.harness, *apps)
        findings = re.findall("^(?:HARD|SOFT) .*", done.stdout, re.M)
        if done.returncode and not findings:
            raise CannotCheck(f"art-verify failed on {apps}:\n{done.stdout}{done.stderr[-2000:]}")
        return findings

    def run_command(self, class_path: Sequence[object], script: object) -> list[str]:
        return [str(self.art / "art-run"), *_ART_OPTIONS, "-cp", ":".join(map(str, class_path)),
                "h.Main", str(script)]

    def execute(self, apps: Sequence[Path], cases: Sequence[Case],
                mapping: Path | None = None) -> dict[str, str | None]:
        """Returns each case's output, retraced if there is a mapping, or None if it hung or crashed
        ART. After a few of those, the remaining cases are left out.
        """
        outputs: dict[str, str | None] = {}
        script, raw = apps[0].with_suffix(".script"), apps[0].with_suffix(".out")
        for _ in range(_MOST_RESTARTS):
            script.write_text("".join(case.script() for case in cases[len(outputs):]))
            printed = _run(*self.run_command([self.harness, *apps], script)).stdout
            raw.write_text(printed)
            if mapping:
                done = _run(self.dexmill, "retrace", mapping, raw)
                if done.returncode:
                    raise CannotCheck(f"dexmill retrace failed:\n{done.stderr[-2000:]}")
                printed = done.stdout
            outputs.update(cases_in(printed))
            if len(outputs) < len(cases):
                outputs[cases[len(outputs)].name] = None
            if len(outputs) == len(cases):
                break
        return outputs
