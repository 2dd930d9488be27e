"""Statements aimed at constant folding, algebraic rewrites and range analysis."""

from typing import Callable

from generator import control, values
from generator.builder import Builder, Var
from generator.control import RELATIONS
from generator.kinds import NAMES, NUMBERS
from generator.numbers import MAX, MIN, SHARP, bits_of, corner, wrap
from generator.values import SHIFTS, mark, observe, operators_of, variable


def _apply(b: Builder, operator: str, left: Var, right: int) -> Var:
    """Emits `left OPERATOR constant`."""
    target = b.temporary(left.kind)
    if left.kind == "I":
        return values.with_literal(b, operator, target, left, wrap(right))
    constant = b.constant("I", wrap(right)) if operator in SHIFTS else b.constant(left.kind, right)
    b.binary(f"{operator}-{NAMES[left.kind]}", target, left, constant)
    return target


def _convert(b: Builder, value: Var) -> Var:
    """Emits a conversion, negation or complement."""
    kind = value.kind
    to = b.dice.pick((*NUMBERS, "B", "C", "S") if kind == "I" else NUMBERS)
    if to != kind:
        return b.make(f"{NAMES[kind]}-to-{NAMES[to]}", to, value)
    operator = b.dice.pick(("neg", "not")) if kind in "IJ" else "neg"
    return b.make(f"{operator}-{NAMES[kind]}", kind, value)


def fold(b: Builder) -> None:
    """Operations whose operands are all constants."""
    dice = b.dice
    for _ in range(dice.between(2, 5)):
        with b.statement():
            kind, roll = dice.pick(NUMBERS), dice.below(10)
            left, right = corner(dice, kind), corner(dice, kind)
            operator = dice.pick(operators_of(kind))
            if operator in ("div", "rem") and kind in "IJ":
                left, right = (min(SHARP[kind]), -1) if dice.chance(0.3) else (left, right or 7)
            value = b.constant(kind, left)
            if roll < 5:
                value = _apply(b, operator, value, right)
            elif roll < 8 or kind == "I":
                value = _convert(b, value)
            else:
                value = values.compare(b, b.temporary("I"), value, b.constant(kind, right))
            observe(b, value)


def _identity_constant(b: Builder, kind: str) -> int:
    if kind in "FD":
        return bits_of(kind, b.dice.pick((0.0, 0.0, -0.0, 1.0, -1.0, 2.0, 3.0, 0.1)))
    if b.dice.chance(0.3):
        return corner(b.dice, kind)
    return b.dice.pick((0, 1, -1, -1, 2, 4, 8, 16, 24, 31, 32, 63, 64, 255, 65535, -128, -32768))


def algebra(b: Builder) -> None:
    """Short chains on an unknown value, which look like identities and often are not."""
    dice = b.dice
    for _ in range(dice.between(1, 3)):
        with b.statement():
            value = start = variable(b, dice.pick([k for k in b.theme.kinds if k in NUMBERS]))
            operator, constant = "", 0
            for _ in range(dice.between(1, 3)):
                kind, roll = value.kind, dice.below(12)
                if operator not in operators_of(kind) or dice.chance(0.6):
                    operator = dice.pick(operators_of(kind))
                if kind != start.kind or not constant or dice.chance(0.7):
                    constant = _identity_constant(b, kind)
                opcode = f"{operator}-{NAMES[kind]}"
                if roll < 3:
                    value, constant = _convert(b, value), 0
                elif roll < 8 or (operator in SHIFTS and kind == "J"):
                    value = _apply(b, operator, value, constant)
                elif roll < 10:
                    value = b.make(opcode, kind, b.constant(kind, constant), value)
                elif roll == 11 and kind != "I":
                    value, constant = values.compare(b, b.temporary("I"), value, value), 0
                else:
                    value = b.make(opcode, kind, value, start if start.kind == kind else value)
            observe(b, value)


def commuted(b: Builder) -> None:
    """Two operations that differ only in the order of the operands, or in the NaN bias."""
    kind = b.dice.pick([kind for kind in b.theme.kinds if kind in NUMBERS])
    left, right = variable(b, kind), variable(b, kind)
    operator = b.dice.pick(operators_of(kind)[:8 if kind == "J" else None])
    compares = kind != "I" and b.dice.chance(0.4)
    for pair in ((left, right), b.dice.pick(((right, left), (right, left), (left, right)))):
        observe(b, values.compare(b, b.temporary("I"), *pair) if compares
                else b.make(f"{operator}-{NAMES[kind]}", kind, *pair))


def equal_reals(b: Builder) -> None:
    """Uses a value where a comparison says something about it: -0.0 is 0.0, NaN is unordered."""
    kind, skip = b.dice.pick([k for k in b.theme.kinds if k in ("F", "D")] or "F"), b.label()
    value, other = variable(b, kind), b.constant(kind, b.dice.pick(SHARP[kind][:3]))
    b.op(f"if-{b.dice.pick(('ne', 'ne', *RELATIONS))}z", None,
         values.compare(b, b.temporary("I"), value, other), tail=skip)
    observe(b, value)
    b.op(f"if-{b.dice.pick(RELATIONS)}z", None,
         values.compare(b, b.temporary("I"), *b.dice.some((value, other), 2)), tail=skip)
    mark(b)
    b.emit(skip)


def _quotient(left: int, right: int) -> int:
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1) if right else 0


_MEANINGS: dict[str, Callable[[int, int], int]] = {
    "add": lambda x, k: x + k,
    "sub": lambda x, k: x - k,
    "rsub": lambda x, k: k - x,
    "mul": lambda x, k: x * k,
    "div": _quotient,
    "rem": lambda x, k: x - _quotient(x, k) * k,
    "and": lambda x, k: x & k,
    "or": lambda x, k: x | k,
    "xor": lambda x, k: x ^ k,
    "shl": lambda x, k: x << (k & 31),
    "shr": lambda x, k: x >> (k & 31),
    "ushr": lambda x, k: (x & 0xFFFFFFFF) >> (k & 31),
}
_UNARY_MEANINGS: dict[str, Callable[[int], int]] = {
    "neg-int": lambda x: -x,
    "not-int": lambda x: ~x,
    "int-to-byte": lambda x: wrap(x, 8),
    "int-to-short": lambda x: wrap(x, 16),
    "int-to-char": lambda x: x & 0xFFFF,
}


def _test(b: Builder, value: Var, bound: int, label: str) -> None:
    """Jumps on some relation of `value` to `bound`, in one of the ways to write that."""
    relation, roll = b.dice.pick(RELATIONS), b.dice.below(10)
    if roll == 0:
        wide = b.make("int-to-long", "J", value)
        order = values.compare(b, b.temporary("I"), wide, b.constant("J", bound))
        b.op(f"if-{relation}z", None, order, tail=label)
    elif bound == 0 and roll < 8:
        b.op(f"if-{relation}z", None, value, tail=label)
    else:
        b.op(f"if-{relation}", None, *b.dice.some((value, b.constant("I", bound)), 2), tail=label)


def probe(b: Builder, value: Var, bounds: list[int]) -> None:
    """Shows how `value` compares with constants at and beside `bounds`."""
    for _ in range(b.dice.between(2, 4)):
        with b.statement():
            skip = b.label()
            _test(b, value, wrap(b.dice.pick(bounds) + b.dice.pick((0, 0, 0, 1, -1))), skip)
            mark(b)
            b.emit(skip)


def ranges(b: Builder) -> None:
    """Bounds a value by branches, computes with it, and tests the result at its extremes."""
    dice, skip = b.dice, b.label()
    value = b.copy(variable(b, "I"))
    extremes = [MIN, MAX]
    for _ in range(dice.below(3)):
        bound = dice.pick((0, *b.theme.ints))
        extremes += [bound, bound, wrap(bound + 1), wrap(bound - 1)]
        _test(b, value, bound, skip)
    b.telling_ints += dice.some(extremes, 4)
    for _ in range(dice.pick((0, 1, 1, 1, 2))):
        if dice.chance(0.25):
            opcode = dice.pick(list(_UNARY_MEANINGS))
            value = b.make(opcode, "I", value)
            extremes = [wrap(_UNARY_MEANINGS[opcode](x)) for x in extremes]
        else:
            operator = dice.pick(("add", "add", *_MEANINGS))
            literal = dice.pick((1, -1, 2, values.number(b, "I"), values.number(b, "I")))
            value = _apply(b, operator, value, literal)
            extremes = [wrap(_MEANINGS[operator](x, literal)) for x in extremes]
    if dice.chance(0.15):
        joined, other = b.copy(value), values.number(b, "I")
        with control.sometimes(b):
            b.load(joined, other)
        value, extremes = joined, [*extremes, other]
    if dice.chance(0.15):
        with control.catching(b):
            b.make(dice.pick(("div-int", "rem-int")), "I", value, value)
    probe(b, value, [0, *extremes])
    b.emit(skip)
