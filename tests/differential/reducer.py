"""Shrinks a failing case. Each step tries many variants in one DEX file and one run of ART."""

import re
import time
from dataclasses import dataclass, replace
from typing import Iterator, Sequence

from judge import Failure, Judge
from program import NAME, Case, Guarded, Part, Statement, code_of, statements_in

_LINES_PER_STEP = 150_000
_MOST_VARIANTS = 200


@dataclass(frozen=True)
class _Edit:
    dropped: frozenset[Statement] = frozenset()
    unwrapped: frozenset[Statement] = frozenset()  # Replaced by the statements inside them.

    def __or__(self, other: "_Edit") -> "_Edit":
        return _Edit(self.dropped | other.dropped, self.unwrapped | other.unwrapped)

    def apply(self, parts: tuple[Part, ...]) -> tuple[Part, ...]:
        result: list[Part] = []
        for part in parts:
            if not isinstance(part, (Statement, Guarded)):
                result.append(part)
            elif isinstance(part, Guarded):
                result.append(Guarded(part.handlers, self.apply(part.parts)))
            elif part in self.dropped:
                continue
            elif part in self.unwrapped:
                result += self.apply(tuple(statements_in(part.parts)))
            else:
                result.append(Statement(self.apply(part.parts)))
        return tuple(result)


def _edits(parts: tuple[Part, ...]) -> Iterator[_Edit]:
    """Yields the edits to try, large ones first, and uses before their definitions."""
    level = list(statements_in(parts))[::-1]
    size = len(level) // 4
    while size >= 4:
        yield from (_Edit(frozenset(level[at:at + size])) for at in range(0, len(level), size))
        size //= 4
    while level:
        yield from (_Edit(frozenset([statement])) for statement in level)
        yield from (_Edit(unwrapped=frozenset([statement])) for statement in level
                    if any(statements_in(statement.parts)))
        level = [inner for statement in level for inner in statements_in(statement.parts)]


def _assembles(case: Case) -> bool:
    """One undefined label would make smali refuse the whole batch."""
    code = "\n".join(code_of(case.body))
    return set(re.findall(r":l\d+", code)) <= set(re.findall(r"^:l\d+", code, re.M))


class Reducer:
    def __init__(self, judge: Judge, case: Case, failure: Failure, seconds: float) -> None:
        self.case = case
        self.failure = failure
        self._judge = judge
        self._deadline = time.monotonic() + seconds

    def reduce(self) -> None:
        """Leaves the smallest case found, which fails in the same way, in `case`."""
        self._take_last([replace(self.case, calls=self.case.calls[:count])
                         for count in range(len(self.case.calls), 0, -1)])
        self._take_last([replace(self.case, calls=self.case.calls[-1:])])
        while self._remove_statements():
            pass
        if self.case.classes and NAME + "$" not in self.case.head + str(code_of(self.case.body)):
            self._take_last([replace(self.case, classes=())])

    def _remove_statements(self) -> bool:
        start, edits = self.case, list(_edits(self.case.body))
        step = max(8, min(_MOST_VARIANTS, _LINES_PER_STEP // len(code_of(start.body))))

        def edited(edit: _Edit) -> Case:
            return replace(start, body=edit.apply(start.body))

        taken = _Edit()
        for at in range(0, len(edits), step):
            size = len(code_of(self.case.body))
            batch = [edit for edit in edits[at:at + step]
                     if len(code_of(edited(taken | edit).body)) < size]
            harmless = [batch[n] for n in self._failing([edited(taken | edit) for edit in batch])]
            # Edits that are harmless alone mostly are together: take as many in a row as possible.
            while harmless:
                sums = [taken | harmless[0]]
                for edit in harmless[1:]:
                    sums.append(sums[-1] | edit)
                last = self._take_last([edited(total) for total in sums])
                if last >= 0:
                    taken = sums[last]
                harmless = harmless[last + 2:]
        return self.case is not start

    def _take_last(self, variants: Sequence[Case]) -> int:
        """Continues with the last variant that still fails, and returns its index or -1."""
        failing = self._failing(variants)
        last = max(failing, default=-1)
        if failing:
            self.case, self.failure = variants[last], failing[last]
        return last

    def _failing(self, variants: Sequence[Case]) -> dict[int, Failure]:
        # Last first: of the variants that make dexmill itself fail, only the first is found.
        cases = [replace(variant, name=f"T{at}") for at, variant in enumerate(variants)
                 if _assembles(variant)][::-1]
        if not cases or time.monotonic() > self._deadline:
            return {}
        failures = self._judge.check(cases, drop_invalid=True).failures
        return {at: failure for at in range(len(variants))
                if (failure := failures.get(f"T{at}")) and failure.kind == self.failure.kind}
