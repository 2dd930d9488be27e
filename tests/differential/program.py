"""A test case as a tree of statements, and its text as smali."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator, Union

# Stands for the case's name in class names, so that variants of one case can share a DEX file.
NAME = "@NAME@"

OUTSIDE = -1  # The place of a class that dexmill does not see.

# An exception type (empty for a catch-all) and the label of its handler.
Handler = tuple[str, str]


@dataclass(frozen=True)
class Payload:
    """A switch or array table, which goes after the method's code."""

    text: str


@dataclass(frozen=True)
class Guarded:
    """Code inside a try. The handlers of enclosing tries apply after these."""

    handlers: tuple[Handler, ...]
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Code:
    """A method's body."""

    parts: tuple[Part, ...]


@dataclass(frozen=True, eq=False)
class Statement:
    """The unit that the reducer removes: code, or a member. Statements compare by identity."""

    parts: tuple[Part, ...]
    defines: str = ""  # For a member that only code uses: what follows `->` in a reference to it.


Part = Union[str, Payload, Guarded, Code, Statement]


@dataclass(frozen=True)
class Class:
    name: str
    place: int  # The index of its DEX file, or OUTSIDE.
    parts: tuple[Part, ...]

    @staticmethod
    def of(text: str) -> Class:
        return Class(text[:text.index(";") + 1].rpartition(" ")[2], 0, (text,))

    def text(self) -> str:
        return "\n".join(code_of(self.parts)) + "\n"


@dataclass(frozen=True)
class Case:
    """One generated method or program, and the calls to make."""

    name: str  # T or P, and a number.
    classes: tuple[Class, ...]  # The harness calls the first.
    options: str  # For the harness: see harness/Main.smali.
    calls: tuple[str, ...]
    rules: tuple[str, ...]

    def script(self) -> str:
        """Returns the line that tells the harness how to run this case."""
        return ",".join([self.name, self.options, *self.calls]) + "\n"

    def size(self) -> int:
        return sum(each.text().count("\n") for each in self.classes)


def statements_in(parts: tuple[Part, ...]) -> Iterator[Statement]:
    """Yields the outermost statements of `parts`."""
    for part in parts:
        if isinstance(part, Statement):
            yield part
        elif isinstance(part, (Guarded, Code)):
            yield from statements_in(part.parts)


def code_of(body: tuple[Part, ...]) -> list[str]:
    """Returns the lines of `body`."""
    writer = _Writer()
    writer.write(body, ())
    writer.cover(())
    return writer.lines + writer.payloads


class _Writer:
    """Flattens nested tries into disjoint ranges, since smali refuses overlapping catch-alls."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.payloads: list[str] = []
        self._open: tuple[Handler, ...] = ()
        self._ranges = 0

    def write(self, parts: tuple[Part, ...], handlers: tuple[Handler, ...]) -> None:
        for part in parts:
            if isinstance(part, str):
                if handlers != self._open and part[0] not in ".:":
                    self.cover(handlers)
                self.lines.append(part)
            elif isinstance(part, Statement):
                self.write(part.parts, handlers)
            elif isinstance(part, Guarded):
                self.write(part.parts, _reachable(part.handlers + handlers))
            elif isinstance(part, Code):
                self.lines += code_of(part.parts)
            else:
                self.payloads.append(part.text)

    def cover(self, handlers: tuple[Handler, ...]) -> None:
        """Ends the current try range, and starts one for `handlers` if there are any."""
        if self._open:
            span = f"{{:try{self._ranges} .. :end{self._ranges}}}"
            self.lines.append(f":end{self._ranges}")
            for caught, label in self._open:
                directive = f".catch {caught}" if caught else ".catchall"
                self.lines.append(f"{directive} {span} {label}")
        if handlers:
            self._ranges += 1
            self.lines.append(f":try{self._ranges}")
        self._open = handlers


def _reachable(handlers: tuple[Handler, ...]) -> tuple[Handler, ...]:
    first: dict[str, str] = {}
    for caught, label in handlers:
        first.setdefault(caught, label)
        if not caught:
            break
    return tuple(first.items())
