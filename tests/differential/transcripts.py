"""Reads what the harness printed, and compares two runs of a case."""

import re
from itertools import zip_longest
from typing import Iterator

from program import Case

_FRAME = re.compile(r"\tat (\S+)\((.*?)(?::(-?\d+))?\)")
# A null check may be made by another method of the library, or by none.
_NOT_COMPARED = re.compile(r"\tat (?:javax?|sun|libcore|dalvik|kotlin)\.")
_FAILED_INITIALIZATION = ("java.lang.ExceptionInInitializerError", "java.lang.NoClassDefFoundError")


def cases_in(printed: str) -> dict[str, str]:
    return dict(re.findall(r"^case (\w+)\n--\n(.*?)^end$", printed, re.M | re.S))


def _compared(call: str) -> Iterator[str]:
    """When a static call initializes its class, the interpreter shows a frame for the callee,
    which has not begun. No other trigger does, so the frames around that place are left out.
    """
    skipping = False
    for line in call.split("\n"):
        if not line.startswith("\tat "):
            skipping = line.endswith(_FAILED_INITIALIZATION)
            yield line
        elif not skipping and not _NOT_COMPARED.match(line):
            skipping = ".<clinit>(" in line
            yield line


def _is_same(wanted: str | None, got: str | None, min_sdk: int) -> bool:
    if wanted == got:
        return True
    left, right = _FRAME.fullmatch(wanted or ""), _FRAME.fullmatch(got or "")
    # Without debug info ART gives no file, and the pc as the line. R8 relies on that from API 26.
    # A retracer prints line 0 as no line.
    return bool(left and right and left[1] == right[1] and left[2] == "Unknown Source"
                and (min_sdk < 26 or left[3] == (right[3] or "0")))


def difference(case: Case, wanted: str, got: str, min_sdk: int) -> tuple[str, str] | None:
    """Returns the kind of the first difference, and the lines around it. Values come first."""
    if wanted == got:
        return None
    for kind in ("output", "stack trace"):
        for call, *outputs in zip_longest(case.calls, wanted.split("\n--\n"), got.split("\n--\n")):
            left, right = ([line for line in _compared(output or "")
                            if kind != "output" or not line.startswith("\tat ")]
                           for output in outputs)
            for at, pair in enumerate(zip_longest(left, right)):
                if not _is_same(pair[0], pair[1], min_sdk):
                    before, after = ("\n".join(line[-400:] for line in lines[max(at - 2, 0):at + 4])
                                     for lines in (left, right))
                    return kind, (f"call: {call or 'finalizers'}\nbefore:\n{before}\n"
                                  f"after:\n{after}")
    return None
