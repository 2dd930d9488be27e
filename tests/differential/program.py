"""A test case as a tree of statements, and its text as smali."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator, Union

# Stands for the case's name in class names, so that variants of one case can share a DEX file.
NAME = "@NAME@"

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


@dataclass(frozen=True, eq=False)
class Statement:
    """The unit that the reducer removes. Statements compare by identity."""

    parts: tuple[Part, ...]


Part = Union[str, Payload, Guarded, Statement]


@dataclass(frozen=True)
class Case:
    """One generated method, the classes that only it uses, and the calls to make."""

    name: str
    head: str  # The class's text up to the method's first instruction.
    body: tuple[Part, ...]
    classes: tuple[str, ...]
    options: str  # For the harness: see harness/Main.smali.
    calls: tuple[str, ...]

    def sources(self) -> list[str]:
        """Returns the smali text of each class."""
        texts = [self.head + "\n".join(code_of(self.body)) + "\n.end method\n", *self.classes]
        return [text.replace(NAME, self.name) for text in texts]

    def script(self) -> str:
        """Returns the line that tells the harness how to run this case."""
        return ",".join([self.name, self.options, *self.calls]) + "\n"


def statements_in(parts: tuple[Part, ...]) -> Iterator[Statement]:
    """Yields the outermost statements of `parts`."""
    for part in parts:
        if isinstance(part, Statement):
            yield part
        elif isinstance(part, Guarded):
            yield from statements_in(part.parts)


def code_of(body: tuple[Part, ...]) -> list[str]:
    """Returns the lines of a method's body."""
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
