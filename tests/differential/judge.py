"""Sends a batch of cases through dexmill, and says which of them it got wrong."""

import json
import re
import tempfile
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Sequence

from generator import world
from program import Case
from tools import CannotCheck, Tools, assemble, generated_code_sizes, write_sources

SHARED_CLASSES = "shared"  # Stands in for a case's name when a finding belongs to no case.


@dataclass(frozen=True)
class Failure:
    kind: str  # "dexmill failed", "passed through", "verification", "no result" or "output".
    detail: str


@dataclass
class Verdict:
    """Cases that are neither passed nor failed were not reached, or were invalid."""

    passed: int = 0
    failures: dict[str, Failure] = field(default_factory=dict)
    methods: int = 0
    rewritten: int = 0
    shrunk: int = 0  # Of the generated methods alone, without the small ones that they call.


@dataclass(frozen=True)
class Judge:
    tools: Tools
    min_sdk: int

    def check(self, cases: Sequence[Case], drop_invalid: bool = False) -> Verdict:
        """An invalid case is the generator's fault, unless the reducer made it."""
        with tempfile.TemporaryDirectory(dir=self.tools.harness.parent) as folder:
            before = self._assemble(cases, Path(folder))
            if drop_invalid:
                invalid = {_case_named_in(finding) for finding in self.tools.verify(before)}
                if invalid:
                    cases = [case for case in cases if case.name not in invalid]
                    before = self._assemble(cases, Path(folder, "valid"))
            return self._compare(cases, before, drop_invalid)

    def save(self, case: Case, folder: Path) -> None:
        """Leaves the case's sources and DEX files in `folder`."""
        before = self._assemble([case], folder)
        self.tools.optimize(before, folder / "after.dex", self.min_sdk)

    def _assemble(self, cases: Sequence[Case], folder: Path) -> Path:
        sources = [*world.sources(), *(source for case in cases for source in case.sources())]
        return assemble(write_sources(folder / "smali", sources), folder / "before.dex",
                        self.min_sdk)

    def _compare(self, cases: Sequence[Case], before: Path, drop_invalid: bool) -> Verdict:
        after = before.with_name("after.dex")
        if error := self.tools.optimize(before, after, self.min_sdk):
            return self._find_fatal_case(cases, error)
        report = json.loads(Path(f"{after}.report.json").read_text())
        verdict = Verdict(methods=report["methods"]["total"],
                          rewritten=report["methods"]["rewritten"])
        sizes = generated_code_sizes(before)
        verdict.shrunk = sum(size < sizes[name]
                             for name, size in generated_code_sizes(after).items())
        blame = verdict.failures.setdefault
        passed_through = [json.dumps(entry) for entry in report["passed_through"]]
        if report["methods"]["passed_through"] > len(passed_through):
            passed_through.append("The report counts more methods than it lists.")
        for entry in passed_through:
            blame(_case_named_in(entry), Failure("passed through", entry))
        for finding in self.tools.verify(after, before):
            blame(_case_named_in(finding), Failure("verification", finding))

        expected, actual = (self.tools.execute(dex, cases) for dex in (before, after))
        for case in cases:
            wanted = expected.get(case.name)
            if wanted is None or re.search("UNUSABLE|VerifyError", str(wanted)):
                if not drop_invalid:
                    raise CannotCheck("\n".join([f"{case.name} does not run as generated",
                                                 *self.tools.verify(before), *(wanted or [])[:1]]))
                verdict.failures.pop(case.name, None)
            elif case.name in actual and case.name not in verdict.failures:
                if (got := actual[case.name]) == wanted:
                    verdict.passed += 1
                else:
                    blame(case.name, _difference(case, wanted, got))
        return verdict

    def _find_fatal_case(self, cases: Sequence[Case], error: str) -> Verdict:
        """Bisects for the first case that makes dexmill fail."""
        good, bad = -1, len(cases)  # Lengths of prefixes.
        while bad - good > 1:
            middle = (good + bad) // 2
            with tempfile.TemporaryDirectory(dir=self.tools.harness.parent) as folder:
                dex = self._assemble(cases[max(good, 0):middle], Path(folder))
                if problem := self.tools.optimize(dex, dex.with_name("after.dex"), self.min_sdk):
                    bad, error = middle, problem
                else:
                    good = middle
        name = cases[bad - 1].name if bad else SHARED_CLASSES
        return Verdict(failures={name: Failure("dexmill failed", error)})


def _case_named_in(text: str) -> str:
    found = re.search(r"\bL?t[/.](T\d+)", text)
    return found[1] if found else SHARED_CLASSES


def _difference(case: Case, wanted: list[str], got: list[str] | None) -> Failure:
    if got is None:
        return Failure("no result", "The optimized code hung, or crashed ART.")
    call, left, right = next(row for row in zip_longest(case.calls, wanted, got)
                             if row[1] != row[2])
    return Failure("output", f"call:   {call or 'finalizers'}\nbefore: {left}\nafter:  {right}")
