"""The command line: deals out batches, reports failures and saves reduced cases."""

import argparse
import multiprocessing
import os
import re
import shlex
import shutil
import signal
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import batches
from batches import Batch
from judge import SHARED_CLASSES, Failure, Verdict
from program import Case
from reducer import Reducer
from tools import CannotCheck, Tools, assemble, has_art

_HERE = Path(__file__).resolve().parent
_ROOT = _HERE.parent.parent
_QUICK = {"T": 2000, "P": 150}
_MOST_SHOWN = 10
_MOST_REDUCED = 3


def _check(batch: Batch) -> tuple[Batch, Verdict]:
    return batch, batch.judge.check(batch.cases())


def _name(text: str) -> str:
    if not re.fullmatch(r"[TP]\d+", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not the name of a case, such as T12 or P3")
    return text


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/differential/run",
        description="Checks that generated programs behave the same on ART after dexmill.")
    parser.add_argument("--quick", action="store_true",
                        help=f"check {_QUICK['T']} methods and {_QUICK['P']} programs (default)")
    parser.add_argument("--methods", type=_count, metavar="N", help="check N single methods")
    parser.add_argument("--programs", type=_count, metavar="N", help="check N whole programs")
    parser.add_argument("--case", type=_name, metavar="NAME", help="check one, such as T12 or P3")
    parser.add_argument("--batch", type=_name, metavar="NAME", help="check the batch that holds it")
    parser.add_argument("--world", choices=batches.WORLDS, action="append",
                        help="optimize in this world (default: a seeded choice)")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--dexmill", type=Path, default=_ROOT / "build/dexmill", metavar="PATH",
                        help="default: build/dexmill")
    parser.add_argument("--shared", type=Path, default=_ROOT.parent / "shared", metavar="DIR",
                        help="the folder that holds the ART kit, art/ (default: ../shared)")
    parser.add_argument("--failures", type=Path, default=_ROOT / "build/differential",
                        metavar="DIR", help="where to save cases (default: build/differential)")
    parser.add_argument("--jobs", type=_count, default=len(os.sched_getaffinity(0)), metavar="N",
                        help="batches to check at once (default: one for each core)")
    parser.add_argument("--reduce-for", type=int, default=120, metavar="SECONDS",
                        help="how long to reduce each failing case (default: 120)")
    parser.add_argument("--stop-at-first", action="store_true",
                        help="stop after the first batch that has a failure")
    return parser.parse_args()


def _smallest(options: argparse.Namespace, batch: Batch, name: str,
              failure: Failure) -> tuple[list[Case], Failure]:
    """Returns the least that still fails. Outlining, for one, may need the case in company."""
    everything, judge = batch.cases(), batch.judge.only(failure.mode)
    # A fault in the shared classes goes with any case, or else needs the whole batch.
    case = next((each for each in everything if each.name == name), everything[0])
    reducer = Reducer(judge, case, failure, options.reduce_for * (name != SHARED_CLASSES))
    reducer.reduce()
    for each in dict.fromkeys((reducer.case, case)):
        for cases in [each], [replace(each, name=f"{each.name[0]}{at}") for at in range(8)]:
            for found in judge.check(cases, drop_invalid=True).failures.values():
                if found.kind == failure.kind:
                    return cases, found
    return everything, failure


def _report(options: argparse.Namespace, batch: Batch, name: str, failure: Failure,
            save: bool) -> None:
    print(f"FAILED {name} (min SDK {batch.judge.min_sdk}, {failure.mode}): {failure.kind}\n"
          f"{failure.detail}", flush=True)
    repeat = shlex.join(map(str, [
        _HERE / "run", "--seed", batch.seed, "--batch", f"{batch.letter}{batch.numbers.start}",
        "--world", failure.mode.world, "--dexmill", batch.tools.dexmill,
        "--shared", batch.tools.art.parent]))
    print(f"repeat: {repeat}", flush=True)
    if not save:
        return
    cases, failure = _smallest(options, batch, name, failure)
    folder = options.failures / f"seed{batch.seed}-{name}"
    shutil.rmtree(folder, ignore_errors=True)
    commands = batch.judge.only(failure.mode).save(cases, folder)
    (folder / "repeat.sh").write_text("\n".join([*commands, ""]))
    (folder / "failure.txt").write_text(f"{failure.kind}\n{failure.detail}\n\n{repeat}\n")
    print(f"saved:  {folder} ({sum(case.size() for case in cases)} lines)", flush=True)


def _start_worker() -> None:
    # As an exception, the signal also ends the program that the worker is waiting for.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))


def _batches(options: argparse.Namespace, tools: Tools) -> list[Batch]:
    counts = {"P": options.programs or 0, "T": options.methods or 0}
    if name := options.case or options.batch:
        number = int(name[1:])
        spans = [(name[0], range(number, number + 1) if options.case
                  else batches.span_around(name[0], number))]
    else:
        spans = [(letter, span) for letter, count in (counts if any(counts.values())
                                                      else _QUICK).items()
                 for span in batches.spans(letter, count)]
    return [Batch(tools, options.seed, letter, span, tuple(options.world or ()))
            for letter, span in spans]


def _summarize(totals: Counter[tuple[str, str]]) -> None:
    for world in batches.WORLDS:
        if methods := totals[world, "total"]:
            print(f"{world}: rewrote {totals[world, 'rewritten'] / methods:.1%} of {methods} "
                  f"methods, to {totals[world, 'after'] / totals[world, 'before']:.1%} of the DEX")
    if single := totals["shrink", "single"]:
        print(f"shrink: {totals['shrink', 'shorter'] / single:.1%} of {single} single methods"
              " became shorter")


def _run(options: argparse.Namespace, tools: Tools) -> int:
    work, results = _batches(options, tools), []
    with multiprocessing.Pool(min(options.jobs, len(work)), _start_worker) as pool:
        for batch, verdict in pool.imap(_check, work):
            results.append((batch, verdict))
            if verdict.failures and options.stop_at_first:
                break

    failures = [(batch, *item) for batch, verdict in results for item in verdict.failures.items()]
    for at, (batch, name, failure) in enumerate(failures[:_MOST_SHOWN]):
        _report(options, batch, name, failure, at < (1 if options.stop_at_first else _MOST_REDUCED))
    _summarize(sum((verdict.totals for _, verdict in results), Counter()))
    passed = sum(len(verdict.passed) for _, verdict in results)
    unreached = (sum(len(batch.numbers) for batch in work) - passed
                 - sum(name != SHARED_CLASSES for _, name, _ in failures))
    if unreached:
        print(f"{unreached} cases were not reached")
    print(f"{passed} passed, {len(failures)} failed")
    return 1 if failures else 0


def main() -> int:
    options = _parse_arguments()
    art = options.shared.resolve() / "art"
    if not has_art(art):
        print(f"skipped: no ART kit is set up in {art} (see --shared)")
        return 0
    # These runs of smali are short: the optimizing compiler and parallel GC only cost time.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
    try:
        if not shutil.which("smali") or not shutil.which("dexdump"):
            raise CannotCheck("install Debian's libsmali-java and dexdump")
        if not shutil.which(options.dexmill.resolve()):
            raise CannotCheck(f"{options.dexmill} is missing: ./run build, or give --dexmill")
        with tempfile.TemporaryDirectory(prefix="dexmill-differential-") as folder:
            harness = assemble(_HERE / "harness", Path(folder, "harness.dex"),
                               min(batches.MIN_SDKS))
            return _run(options, Tools(options.dexmill.resolve(), art, harness))
    except CannotCheck as error:
        print(f"could not check: {error}", file=sys.stderr)
        return 2
