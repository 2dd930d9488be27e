"""Sends a batch of cases through dexmill, and says which of them it got wrong."""

import json
import re
import shlex
import shutil
import tempfile
import zipfile
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Iterator, Sequence

from generator import support, world
from modes import Mode
from program import NAME, OUTSIDE, Case, Class
from tools import CannotCheck, Tools, assemble, core_library, generated_code_sizes
from transcripts import difference

SHARED_CLASSES = "shared"  # Stands in for a case's name when a finding belongs to no case.

_SHARED = [Class.of(text) for text in (*world.sources(), *support.sources())]


@dataclass(frozen=True)
class Failure:
    kind: str  # See docs/differential-testing.md.
    detail: str
    mode: Mode


@dataclass
class Verdict:
    """Cases that are neither passed nor failed were not reached, or were invalid."""

    passed: set[str] = field(default_factory=set)
    failures: dict[str, Failure] = field(default_factory=dict)
    totals: Counter[tuple[str, str]] = field(default_factory=Counter)  # By world and measure.


@dataclass(frozen=True)
class Judge:
    tools: Tools
    min_sdk: int
    modes: tuple[Mode, ...]

    def only(self, mode: Mode) -> "Judge":
        return replace(self, modes=(mode,))

    def check(self, cases: Sequence[Case], drop_invalid: bool = False) -> Verdict:
        """An invalid case is the generator's fault, unless the reducer made it."""
        with self._folder() as folder:
            outside = self._assemble(cases, folder)
            if invalid := self._invalid([folder / "before.zip", *outside]):
                if not drop_invalid:
                    raise CannotCheck("\n".join(["invalid as generated:", *invalid[:10]]))
                names = set(map(_case_named_in, invalid))
                cases = [case for case in cases if case.name not in names]
                outside = self._assemble(cases, folder)
            expected = {}
            for name, text in self.tools.execute([folder / "before.zip", *outside], cases).items():
                if text is not None and not re.search("UNUSABLE|VerifyError|StackOverflow", text):
                    expected[name] = text
                elif not drop_invalid:
                    raise CannotCheck(f"{name} does not run as generated:\n{(text or '')[:1000]}")
            cases = [case for case in cases if case.name in expected or not drop_invalid]
            verdict = Verdict(passed=set(expected))
            for mode in self.modes:
                self._compare(cases, mode, folder, outside, expected, verdict)
            return verdict

    def save(self, cases: Sequence[Case], folder: Path) -> list[str]:
        """Leaves the cases' files in `folder`, and returns the commands that repeat the check."""
        folder.mkdir(parents=True)
        outside = [each.name for each in self._assemble(cases, folder)]
        options = self._prepare(cases, self.modes[0], folder)
        self.tools.optimize(folder, options)
        shutil.copy(self.tools.harness, folder)
        (folder / "calls.txt").write_text("".join(case.script() for case in cases))
        before, after = (
            shlex.join(self.tools.run_command(["harness.dex", f"{app}.zip", *outside], "calls.txt"))
            for app in ("before", "after"))
        retrace = shlex.join([str(self.tools.dexmill), "retrace", "after.zip.mapping.txt"])
        return [shlex.join(self.tools.optimize_command(options)), f"{before} >before.txt",
                f"{after} | {retrace} >after.txt"]

    @contextmanager
    def _folder(self) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(dir=self.tools.harness.parent) as folder:
            yield Path(folder)

    def _prepare(self, cases: Sequence[Case], mode: Mode, folder: Path) -> list[str]:
        return ["--min-sdk", str(self.min_sdk),
                *mode.prepare(cases, _SHARED, folder, core_library())]

    def _assemble(self, cases: Sequence[Case], folder: Path) -> list[Path]:
        """Makes before.zip, and returns the DEX file of the classes outside it, if any."""
        shutil.rmtree(folder / "smali", ignore_errors=True)
        places: dict[int, Path] = {}
        for name, classes in (("", _SHARED), *((case.name, case.classes) for case in cases)):
            for each in classes:
                if each.place not in places:
                    places[each.place] = folder / "smali" / (
                        "outside" if each.place == OUTSIDE else f"dex{each.place + 1}")
                    places[each.place].mkdir(parents=True)
                file = each.name[1:-1].replace(NAME, name).replace("/", ".") + ".smali"
                (places[each.place] / file).write_text(each.text().replace(NAME, name))
        with zipfile.ZipFile(folder / "before.zip", "w") as app:
            for number, place in enumerate(sorted(places.keys() - {OUTSIDE}), 1):
                app.write(assemble(places[place], places[place].with_suffix(".dex"), self.min_sdk),
                          f"classes{number if number > 1 else ''}.dex")
        return [assemble(places[OUTSIDE], folder / "outside.dex", self.min_sdk)
                ] if OUTSIDE in places else []

    def _invalid(self, apps: Sequence[Path]) -> list[str]:
        """Only the shared classes' absent members, and illegal accesses, are there on purpose."""
        return [finding for finding in self.tools.verify(apps) if re.match(
            r"HARD|SOFT (?:unlinked|incompatible|missing-\w+) Lt/P\d", finding)
            and not re.search("w[./]Missing|absent", finding)]

    def _compare(self, cases: Sequence[Case], mode: Mode, folder: Path, outside: list[Path],
                 expected: dict[str, str], verdict: Verdict) -> None:
        def blame(name: str, kind: str, detail: str) -> None:
            verdict.passed.discard(name)
            verdict.failures.setdefault(name, Failure(kind, detail, mode))

        before, after = folder / "before.zip", folder / "after.zip"
        if error := self.tools.optimize(folder, self._prepare(cases, mode, folder)):
            verdict.passed.clear()
            name, error = self._find_fatal_case(cases, mode, error)
            blame(name, "dexmill failed", error)
            return
        report = json.loads(Path(f"{after}.report.json").read_text())
        for group, measure in (("methods", "total"), ("methods", "rewritten"),
                               ("dex_bytes", "before"), ("dex_bytes", "after")):
            verdict.totals[mode.world, measure] += report[group][measure]
        if mode.world == "shrink" and not outside:
            sizes = generated_code_sizes(before)
            verdict.totals["shrink", "single"] += len(sizes)
            verdict.totals["shrink", "shorter"] += sum(
                size < sizes[name] for name, size in generated_code_sizes(after).items())
        passed_through = [json.dumps(entry) for entry in report["passed_through"]]
        if report["methods"]["passed_through"] > len(passed_through):
            passed_through.append("The report counts more methods than it lists.")
        for entry in passed_through:
            blame(_case_named_in(entry), "passed through", entry)
        for finding in self.tools.verify([after], before):
            blame(_case_named_in(finding), "verification", finding)

        actual = self.tools.execute([after, *outside], cases,
                                    None if mode.keeps_lines else Path(f"{after}.mapping.txt"))
        verdict.passed &= actual.keys()
        for case in cases:
            if (got := actual.get(case.name, "")) is None:
                blame(case.name, "no result", "The optimized code hung, or crashed ART.")
            elif got and (found := difference(case, expected[case.name], got, self.min_sdk)):
                blame(case.name, *found)

    def _find_fatal_case(self, cases: Sequence[Case], mode: Mode, error: str) -> tuple[str, str]:
        """Bisects for the first case that makes dexmill fail."""
        good, bad = -1, len(cases)  # Lengths of prefixes.
        while bad - good > 1:
            middle = (good + bad) // 2
            with self._folder() as folder:
                self._assemble(part := cases[max(good, 0):middle], folder)
                if problem := self.tools.optimize(folder, self._prepare(part, mode, folder)):
                    bad, error = middle, problem
                else:
                    good = middle
        return cases[bad - 1].name if bad else SHARED_CLASSES, error


def _case_named_in(text: str) -> str:
    found = re.search(r"\bL?t[/.]([TP]\d+)", text)
    return found[1] if found else SHARED_CLASSES
