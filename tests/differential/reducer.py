"""Shrinks a failing case. Each step tries many variants in one DEX file and one run of ART."""

import re
import time
from dataclasses import dataclass, replace
from typing import Iterator, Sequence

from judge import Failure, Judge
from program import OUTSIDE, Case, Code, Guarded, Part, Statement, code_of, statements_in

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
            if isinstance(part, (Guarded, Code)):
                result.append(replace(part, parts=self.apply(part.parts)))
            elif not isinstance(part, Statement):
                result.append(part)
            elif part in self.dropped:
                continue
            elif part in self.unwrapped:
                result += self.apply(tuple(statements_in(part.parts)))
            else:
                result.append(replace(part, parts=self.apply(part.parts)))
        return tuple(result)


def _edits(case: Case) -> Iterator[_Edit]:
    """Yields the edits to try, large ones first, and uses before their definitions."""
    outermost = [each for owner in case.classes for each in statements_in(owner.parts)]
    # A program's members come last: few can go before their uses have, and those go with them.
    members = [each for each in outermost if str(each.parts[:1]).startswith((
        "('.method", "('.field", "('.implements"))]
    level = [inner for each in outermost
             for inner in (statements_in(each.parts) if each in members else [each])][::-1]
    size = len(level) // 2
    while size >= 4:
        yield from (_Edit(frozenset(level[at:at + size])) for at in range(0, len(level), size))
        size //= 4
    while level:
        yield from (_Edit(frozenset([statement])) for statement in level)
        yield from (_Edit(unwrapped=frozenset([statement])) for statement in level
                    if any(statements_in(statement.parts)))
        level = [inner for statement in level for inner in statements_in(statement.parts)]
    yield from (_Edit(frozenset([member])) for member in members)


def _pruned(case: Case) -> Case:
    """Drops the classes and members that nothing names, apart from what is dropped."""
    def is_needed(part: Part) -> bool:
        return not isinstance(part, Statement) or not part.defines or part.defines in named

    named = {case.classes[0].name, *(each.name for each in case.classes if each.place == OUTSIDE)}
    waiting = [(each.name, part) for each in case.classes for part in each.parts]
    while ready := [part for owner, part in waiting if owner in named and is_needed(part)]:
        waiting = [(owner, part) for owner, part in waiting
                   if not (owner in named and is_needed(part))]
        text = "\n".join(code_of(tuple(ready)))
        named.update(re.findall(r"Lt/[^;]+;", text), re.findall(r"->([^\s,]+)", text))
        # In a call site, a parenthesis follows the handle.
        named.update(re.findall(r"->(\S+)\)@", text))
    return replace(case, classes=tuple(replace(each, parts=tuple(filter(is_needed, each.parts)))
                                       for each in case.classes if each.name in named))


def _assembles(case: Case) -> bool:
    """One undefined label would make smali refuse the whole batch."""
    return all(set(re.findall(r":l\d+", code)) <= set(re.findall(r"^:l\d+", code, re.M))
               for each in case.classes for code in each.text().split(".end method"))


class Reducer:
    def __init__(self, judge: Judge, case: Case, failure: Failure, seconds: float) -> None:
        self.case = case
        self.failure = failure
        self._judge = judge.only(failure.mode)
        self._deadline = time.monotonic() + seconds
        self._prunes = False

    def reduce(self) -> None:
        """Leaves the smallest case found, which fails in the same way, in `case`."""
        calls = self.case.calls
        shorter = [*(calls[:count] for count in range(len(calls), 1, -1)),
                   *((call,) for call in calls)]
        self._prunes = self._take_last([replace(each, calls=some) for each in (
            self.case, _pruned(self.case)) for some in shorter]) >= len(shorter)
        while self._remove_statements():
            pass

    def _remove_statements(self) -> bool:
        start, edits = self.case, list(_edits(self.case))
        start_size = start.size()
        step = max(8, min(_MOST_VARIANTS, _LINES_PER_STEP // start_size))

        def edited(edit: _Edit) -> Case:
            case = replace(start, classes=tuple(replace(each, parts=edit.apply(each.parts))
                                                for each in start.classes))
            return _pruned(case) if self._prunes else case

        taken = _Edit()
        for at in range(0, len(edits), step):
            size = self.case.size()
            if 3 * size < 2 * start_size or time.monotonic() > self._deadline:
                break  # Most of the remaining edits are to code that is gone.
            batch = [(edit, case) for edit in edits[at:at + step]
                     if (case := edited(taken | edit)).size() < size]
            harmless = [batch[n][0] for n in self._failing([case for _, case in batch])]
            # Edits that are harmless alone mostly are together: take as many in a row as possible.
            while harmless:
                sums = [taken | harmless[0]]
                for edit in harmless[1:]:
                    sums.append(sums[-1] | edit)
                last = self._take_last([edited(total) for total in sums])
                if last >= 0:
                    taken = sums[last]
                harmless = harmless[last + 2:]
        return self.case is not start and time.monotonic() < self._deadline

    def _take_last(self, variants: Sequence[Case]) -> int:
        """Continues with the last variant that still fails, and returns its index or -1."""
        failing = self._failing(variants)
        last = max(failing, default=-1)
        if failing:
            self.case, self.failure = variants[last], failing[last]
        return last

    def _failing(self, variants: Sequence[Case]) -> dict[int, Failure]:
        # Last first: of the variants that make dexmill itself fail, only the first is found.
        letter = self.case.name[0]
        cases = [replace(variant, name=f"{letter}{at}") for at, variant in enumerate(variants)
                 if _assembles(variant)][::-1]
        if not cases or time.monotonic() > self._deadline:
            return {}
        failures = self._judge.check(cases, drop_invalid=True).failures
        return {at: failure for at in range(len(variants))
                if (failure := failures.get(f"{letter}{at}"))
                and failure.kind == self.failure.kind}
