"""Emits the instructions of one method, wastefully, so that an optimizer can always shrink it.

Registers v0-v5 are scratch for operands that do not fit an encoding. Variables keep one kind for
the whole method and are set at its start, so any statement can go anywhere. Temporaries live
until the end of their statement.
"""

from __future__ import annotations

from contextlib import contextmanager
from dataclasses import dataclass
from typing import Callable, Iterator, NamedTuple, Sequence

from generator.dice import Dice
from generator.kinds import held_as, move_suffix, result_of, width
from generator.numbers import wrap
from program import Guarded, Handler, Part, Statement

SCRATCH = 6


class Var(NamedTuple):
    kind: str
    register: int


class Field(NamedTuple):
    name: str
    kind: str
    static: bool


@dataclass(frozen=True)
class Theme:
    """What one method is about. Few fields and constants make its statements interact."""

    min_sdk: int
    kinds: Sequence[str]
    fields: Sequence[Field]
    arrays: Sequence[str]
    ints: Sequence[int]
    statements: Sequence[Callable[[Builder], None]]
    simple_statements: Sequence[Callable[[Builder], None]]  # Those that nest no others.
    result: str
    line_rate: float  # The share of instructions that start a new line.

    @property
    def art_only(self) -> bool:
        """Whether the code may use what ART's verifier allows and Dalvik's does not."""
        return self.min_sdk >= 21


class Builder:
    def __init__(self, dice: Dice, theme: Theme, variable_kinds: Sequence[str]) -> None:
        self.dice = dice
        self.theme = theme
        self.parts: list[Part] = []
        self.line = dice.pick((1, 10, 500, 65000))
        self.budget = 0  # Statements that may still nest others.
        self.depth = 0
        self.locks: list[Var] = []
        self.exits: list[str] = []  # Labels that the current statement may jump to.
        self.this: Var | None = None  # Set once the receiver is initialized.
        self.may_return = True  # False in a constructor until it has called its superclass's.
        self.triggers: list[tuple[str, str]] = []  # Opcodes and members of the case's own classes.
        self.telling_ints: list[int] = []  # Inputs at which the code changes its behaviour.
        self._habits = dice.seed()
        # Encodings have their own dice, so that a repeated statement may be encoded differently.
        self._encoding = Dice(dice.seed())
        self._labels = 0

        self._first_variable = self.registers = dice.pick((SCRATCH, SCRATCH, 10, 16))
        self.variables: list[Var] = []
        for kind in ("I", *variable_kinds):
            self.variables.append(Var(kind, self.registers))
            self.registers += width(kind)
        self.checksum = self.variables.pop(0)
        self._after_variables = self.registers
        self._next_temporary = SCRATCH
        self.pool: dict[str, list[Var]] = {}
        for variable in self.variables:
            self.pool.setdefault(variable.kind, []).append(variable)

    # Structure

    @contextmanager
    def statement(self) -> Iterator[None]:
        outer, self.parts, temporaries = self.parts, [], self._next_temporary
        self.start_line()
        yield
        outer.append(Statement(tuple(self.parts)))
        self.parts, self._next_temporary = outer, temporaries

    @contextmanager
    def guarded(self, *handlers: Handler) -> Iterator[None]:
        outer, self.parts = self.parts, []
        yield
        outer.append(Guarded(handlers, tuple(self.parts)))
        self.parts = outer

    @contextmanager
    def replaying(self, seed: int, slip: int = 0) -> Iterator[None]:
        """Code that is generated twice under the same seed comes out the same."""
        outer, self.dice = self.dice, Dice(seed, slip)
        yield
        self.dice = outer

    def habit(self) -> int:
        """Returns one of a few seeds, so that the same code turns up in several places."""
        return self._habits + self.dice.below(3)

    def block(self, least: int = 1, most: int = 3) -> None:
        """Emits some random statements."""
        self.depth += 1
        for _ in range(self.dice.between(least, most)):
            self.budget -= 1
            nest = self.budget > 0 and self.depth < 5
            with self.statement():
                self.dice.pick(self.theme.statements if nest
                               else self.theme.simple_statements)(self)
        self.depth -= 1

    def label(self) -> str:
        self._labels += 1
        return f":l{self._labels}"

    def emit(self, part: Part) -> None:
        self.parts.append(part)

    def goto(self, label: str) -> None:
        self.emit(f"goto{self._encoding.pick(('/16', '/32'))} {label}")

    def start_line(self) -> None:
        if self.theme.line_rate:
            self.line = max(1, self.line + self.dice.pick((1, 1, 1, 1, 2, 3, 11, -5, 40, -17)))
            self.emit(f".line {self.line}")

    # Registers

    def temporary(self, kind: str, words: int = 0) -> Var:
        words = words or width(kind)
        start = self._next_temporary
        if start < self._after_variables and start + words > self._first_variable:
            start = self._after_variables
        self._next_temporary = start + words
        self.registers = max(self.registers, self._next_temporary)
        return Var(held_as(kind), start)

    def move(self, target: Var, source: Var) -> Var:
        form = ("/16" if target.register > 255 else
                "/from16" if max(target.register, source.register) > 15 else
                self._encoding.pick(("", "", "/from16", "/16")))
        self.emit(f"move{move_suffix(source.kind)}{form} v{target.register}, v{source.register}")
        return target

    def copy(self, source: Var) -> Var:
        return self.move(self.temporary(source.kind), source)

    def _within(self, limit: int, source: Var, scratch: int) -> Var:
        if source.register + width(source.kind) <= limit:
            return source
        return self.move(Var(source.kind, scratch), source)

    # Instructions

    def op(self, opcode: str, target: Var | None, *sources: Var, tail: object = None) -> None:
        """Emits `opcode target, sources..., tail`, through scratch registers where needed."""
        if self.dice.chance(self.theme.line_rate):
            self.start_line()
        limit = 16 if _has_four_bit_registers(opcode) else 256
        operands = [self._within(limit, source, 2 * at) for at, source in enumerate(sources)]
        written = target
        if target:
            if target.register >= limit:
                # An odd register makes a wide result overlap half of an operand.
                written = Var(target.kind, self._encoding.below(SCRATCH - 1))
            operands.insert(0, written or target)
        words = [f"v{operand.register}" for operand in operands]
        self.emit(f"{opcode} {', '.join(words if tail is None else [*words, str(tail)])}")
        if target and written and written != target:
            self.move(target, written)

    def make(self, opcode: str, kind: str, *sources: Var, tail: object = None) -> Var:
        """As `op`, into a new temporary."""
        target = self.temporary(kind)
        self.op(opcode, target, *sources, tail=tail)
        return target

    def binary(self, opcode: str, target: Var, left: Var, right: Var) -> None:
        if self._encoding.chance(0.8):
            self.op(opcode, target, left, right)
            return
        in_place = target == left and left.register < 15
        result = left if in_place else self.move(Var(left.kind, 0), left)
        self.op(opcode + "/2addr", None, result, right)
        if not in_place:
            self.move(target, result)

    def cast(self, value: Var, kind: str) -> Var:
        """Casts a copy, which leaves the type of `value` as it is."""
        result = self.temporary(kind)
        checked = self.move(result if result.register < 256 else Var(kind, 0), value)
        self.op("check-cast", None, checked, tail=kind)
        return result if checked == result else self.move(result, checked)

    def load(self, target: Var, bits: int) -> Var:
        if width(target.kind) == 2:
            short = bits == wrap(bits) and self._encoding.chance(0.5)
            self.op("const-wide/32" if short else "const-wide", target,
                    tail=bits if short else f"{bits}L")
        else:
            short = bits == wrap(bits, 16) and self._encoding.chance(0.5)
            self.op("const/16" if short else "const", target, tail=bits)
        return target

    def constant(self, kind: str, bits: int) -> Var:
        return self.load(self.temporary(kind), bits)

    def call(self, style: str, method: str, *arguments: Var, into: Var | None = None) -> None:
        self.with_arguments(f"invoke-{style}", method, arguments, into)

    def result(self, style: str, method: str, *arguments: Var) -> Var:
        """As `call`, into a new temporary."""
        target = self.temporary(result_of(method))
        self.call(style, method, *arguments, into=target)
        return target

    def new(self, kind: str, signature: str = "", *arguments: Var) -> Var:
        made = self.make("new-instance", kind, tail=kind)
        self.call("direct", f"{kind}-><init>({signature})V", made, *arguments)
        return made

    def with_arguments(self, opcode: str, reference: str, arguments: Sequence[Var],
                       into: Var | None) -> None:
        """Emits an invoke or a filled-new-array, and its move-result."""
        if self.dice.chance(self.theme.line_rate):
            self.start_line()
        count = sum(width(argument.kind) for argument in arguments)
        if count > 5:
            start = at = self.temporary("I", count).register
            for argument in arguments:
                self.move(Var(argument.kind, at), argument)
                at += width(argument.kind)
            self.emit(f"{opcode}/range {{v{start} .. v{at - 1}}}, {reference}")
        elif len(arguments) == 1 and arguments[0].register + count > 16:
            start = arguments[0].register
            self.emit(f"{opcode}/range {{v{start} .. v{start + count - 1}}}, {reference}")
        else:
            words: list[str] = []
            for argument in arguments:
                start = self._within(16, argument, len(words)).register
                words += [f"v{start + half}" for half in range(width(argument.kind))]
            self.emit(f"{opcode} {{{', '.join(words)}}}, {reference}")
        if into:
            self.receive("move-result" + move_suffix(into.kind), into)

    def receive(self, opcode: str, target: Var) -> Var:
        """Emits a move-result or move-exception."""
        written = target if target.register < 256 else Var(target.kind, 0)
        self.emit(f"{opcode} v{written.register}")
        return target if written == target else self.move(target, written)


def _has_four_bit_registers(opcode: str) -> bool:
    return (opcode.startswith(("iget", "iput", "instance-of", "new-array", "array-length",
                               "neg-", "not-"))
            or opcode.endswith(("/2addr", "/lit16")) or "-to-" in opcode or opcode == "rsub-int"
            or (opcode.startswith("if-") and not opcode.endswith("z")))
