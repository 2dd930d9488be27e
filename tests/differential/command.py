"""The command line: deals out batches, reports failures and saves reduced cases."""

import argparse
import multiprocessing
import os
import shlex
import shutil
import signal
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from generator.cases import generate
from judge import SHARED_CLASSES, Failure, Judge, Verdict
from program import code_of
from reducer import Reducer
from tools import ART_OPTIONS, CannotCheck, Tools, assemble, has_art

_HERE = Path(__file__).resolve().parent
_ROOT = _HERE.parent.parent
_MIN_SDKS = (26, 21, 30, 15, 23)
_BATCH = 800
_QUICK_METHODS = 2 * _BATCH * len(_MIN_SDKS)
_MOST_SHOWN = 10
_MOST_REDUCED = 3
_SECONDS_TO_REDUCE = 120


@dataclass(frozen=True)
class Batch:
    tools: Tools
    seed: int
    numbers: range

    @property
    def judge(self) -> Judge:
        return Judge(self.tools, _MIN_SDKS[self.numbers.start // _BATCH % len(_MIN_SDKS)])


def _check(batch: Batch) -> tuple[Batch, Verdict]:
    judge = batch.judge
    return batch, judge.check([generate(batch.seed, n, judge.min_sdk) for n in batch.numbers])


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/differential/run",
        description="Checks that generated methods behave the same on ART after dexmill.")
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--quick", action="store_true",
                      help=f"check {_QUICK_METHODS} methods (the default)")
    size.add_argument("--methods", type=_count, default=_QUICK_METHODS, metavar="N",
                      help="check N methods")
    size.add_argument("--case", type=int, metavar="N", help="check only the case TN")
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--dexmill", type=Path, default=_ROOT / "build/dexmill", metavar="PATH",
                        help="default: build/dexmill")
    parser.add_argument("--shared", type=Path, default=_ROOT.parent / "shared", metavar="DIR",
                        help="the folder that holds the ART kit, art/ (default: ../shared)")
    parser.add_argument("--failures", type=Path, default=_ROOT / "build/differential",
                        metavar="DIR", help="where to save cases (default: build/differential)")
    parser.add_argument("--jobs", type=_count, default=len(os.sched_getaffinity(0)), metavar="N",
                        help="batches to check at once (default: one for each core)")
    parser.add_argument("--no-reduce", action="store_true", help="save failing cases as they are")
    parser.add_argument("--stop-at-first", action="store_true",
                        help="stop after the first batch that has a failure")
    return parser.parse_args()


def _report(options: argparse.Namespace, batch: Batch, name: str, failure: Failure,
            save: bool) -> None:
    judge = batch.judge
    print(f"FAILED {name} (min SDK {judge.min_sdk}): {failure.kind}\n{failure.detail}", flush=True)
    # A fault in the shared classes goes with any case; one in the file may need the whole batch.
    number = batch.numbers.start if name == SHARED_CLASSES else int(name[1:])
    scope = ("--methods", batch.numbers.stop) if name == SHARED_CLASSES else ("--case", number)
    repeat = shlex.join(map(str, [
        _HERE / "run", "--seed", batch.seed, *scope, "--dexmill", batch.tools.dexmill,
        "--shared", batch.tools.art.parent]))
    print(f"repeat: {repeat}", flush=True)
    if not save:
        return
    reducer = Reducer(judge, generate(batch.seed, number, judge.min_sdk), failure,
                      _SECONDS_TO_REDUCE)
    if not options.no_reduce and name != SHARED_CLASSES:
        reducer.reduce()
    folder = options.failures / f"seed{batch.seed}-{name}"
    shutil.rmtree(folder, ignore_errors=True)
    judge.save(reducer.case, folder)
    shutil.copy(batch.tools.harness, folder)
    (folder / "calls.txt").write_text(reducer.case.script())
    art_run = shlex.join([str(batch.tools.art / "art-run"), *ART_OPTIONS])
    (folder / "failure.txt").write_text(
        f"{reducer.failure.kind}\n{reducer.failure.detail}\n\nFrom the seed:\n  {repeat}\n"
        f"In this folder:\n  {shlex.quote(str(batch.tools.dexmill))} optimize before.dex"
        f" -o after.dex --preset shrink --min-sdk {judge.min_sdk}\n"
        + "".join(f"  {art_run} -cp harness.dex:{dex}.dex h.Main calls.txt\n"
                  for dex in ("before", "after")))
    print(f"saved:  {folder} ({len(code_of(reducer.case.body))} lines)", flush=True)


def _start_worker() -> None:
    # As an exception, the signal also ends the program that the worker is waiting for.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))


def _run(options: argparse.Namespace, tools: Tools) -> int:
    if options.case is None:
        spans = [range(start, min(start + _BATCH, options.methods))
                 for start in range(0, options.methods, _BATCH)]
    else:
        spans = [range(options.case, options.case + 1)]
    results = []
    with multiprocessing.Pool(min(options.jobs, len(spans)), _start_worker) as pool:
        for batch, verdict in pool.imap(_check, [Batch(tools, options.seed, s) for s in spans]):
            results.append((batch, verdict))
            if verdict.failures and options.stop_at_first:
                break

    failures = [(batch, *item) for batch, verdict in results for item in verdict.failures.items()]
    for at, (batch, name, failure) in enumerate(failures[:1 if options.stop_at_first
                                                         else _MOST_SHOWN]):
        _report(options, batch, name, failure, at < _MOST_REDUCED)
    passed = sum(verdict.passed for _, verdict in results)
    methods = sum(verdict.methods for _, verdict in results)
    rewritten = sum(verdict.rewritten for _, verdict in results)
    shrunk = sum(verdict.shrunk for _, verdict in results)
    generated = sum(len(batch.numbers) for batch, _ in results)
    print(f"rewritten: {shrunk} of {generated} generated methods ({shrunk / generated:.1%}); with"
          f" their callees, {rewritten} of {methods} ({rewritten / max(methods, 1):.1%})")
    unreached = (sum(map(len, spans)) - passed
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
            harness = assemble(_HERE / "harness", Path(folder, "harness.dex"), min(_MIN_SDKS))
            return _run(options, Tools(options.dexmill.resolve(), art, harness))
    except CannotCheck as error:
        print(f"could not check: {error}", file=sys.stderr)
        return 2
