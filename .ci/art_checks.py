"""Runs the checks on real apps and on the Android Runtime. .ci/art starts this."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from app_checks import check_closed_world, check_default, check_none, check_shrink
from dex_files import apps_in
from judging import ART, CORPUS, DEXMILL, ROOT, Failure
from program_checks import check_after_r8, check_program
from trace_check import check_traces

SKIPS = ROOT / ".ci/suite-skips.txt"
MOST_SKIPS = 25


def check_each(check: Callable[[Path, Path], str], inputs: list[Path]) -> bool:
    def attempt(path: Path) -> bool:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                print(f"ok   {path.name}: {check(path, Path(scratch))}", flush=True)
                return True
            except (Failure, ChildProcessError) as failure:
                print(f"FAIL {path.name}: {failure}", flush=True)
                return False

    if not inputs:
        print("skipped, since no input matches")
    # The largest first, so that both cores are busy to the end.
    with ThreadPoolExecutor(2) as pool:
        return all(list(pool.map(attempt, sorted(inputs, key=os.path.getsize, reverse=True))))


def check_suite(preset: str, *options: str | Path) -> bool:
    return subprocess.call([ART / "art-suite", "run", "--verify", *options, "--", DEXMILL,
                            "optimize", f"--preset={preset}", "{in}", "-o", "{out}"]) == 0


def check_default_suite() -> bool:
    skips = [line.split() for line in SKIPS.read_text().splitlines() if not line.startswith("#")]
    if len(skips) > MOST_SKIPS or any(len(words) < 2 for words in skips):
        print(f"FAIL {SKIPS.name} may name {MOST_SKIPS} tests, each with its reason")
        return False
    return check_suite("default", "--skip", SKIPS)


def check_generated() -> bool:
    return subprocess.call([ROOT / "tests/differential/run", "--quick", "--dexmill", DEXMILL,
                            "--shared", ART.parent]) == 0


def parts_for(only: str) -> dict[str, Callable[[], bool]]:
    apps = [app for app in apps_in(CORPUS / "apps") if only in app.name]
    programs = [main.with_suffix(".jar") for main in (CORPUS / "programs").glob("*.main")
                if only in main.stem]
    # R8 breaks the others, whose tests look at what it changes.
    minifiable = [program for program in programs if program.stem in ("kotlin", "rhino")]
    return {
        "apps": partial(check_each, check_shrink, apps),
        "none": partial(check_each, check_none, apps),
        "open": partial(check_each, check_default, apps),
        "closed": partial(check_each, check_closed_world, apps),
        "programs": partial(check_each, check_program, programs),
        "r8": partial(check_each, check_after_r8, minifiable),
        "traces": partial(check_each, check_traces, [ROOT / ".ci/trace"]),
        "suite": partial(check_suite, "shrink"),
        "suite-default": check_default_suite,
        "differential": check_generated,
    }


def main() -> int:
    known = ", ".join(parts_for(""))
    parser = argparse.ArgumentParser(prog=".ci/art")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {known}")
    parser.add_argument("--only", default="", metavar="TEXT",
                        help="only the apps and programs with this in their name")
    arguments = parser.parse_intermixed_args()
    parts = parts_for(arguments.only)
    if not set(arguments.parts) <= parts.keys():
        parser.error(f"the parts are {known}")
    failed = []
    for name in arguments.parts or parts:
        print(f"== {name}", flush=True)
        start = time.monotonic()
        if not parts[name]():
            failed.append(name)
        print(f"({name} took {time.monotonic() - start:.0f} s)", flush=True)
    if failed:
        print(f"Failed: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
