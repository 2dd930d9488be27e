"""Gives each method a body, from one instruction to dozens of statements."""

from contextlib import nullcontext
from dataclasses import replace

from generator import control, values
from generator.builder import Theme, Var
from generator.dice import Dice, weighted
from generator.kinds import OBJECT, held_as, move_suffix, width
from generator.programs import statements
from generator.programs.body import (Body, access, arguments, constant, construct, invoke, show,
                                     static_methods, store, value)
from generator.programs.model import Method, Program
from generator.programs.statements import finish, give_back
from program import Code, Part

_SHAPES = weighted((3, "result"), (3, "field"), (3, "forward"), (12, "small"), (4, "large"))
_TINY = ("result", "field", "forward", "throw")


def _take_parameters(b: Body) -> tuple[Var | None, list[Var | None]]:
    """Returns the receiver, and each parameter that the method uses."""
    signature, plain = b.method.signature, iter(b.variables)
    taken: list[Var | None] = []
    receiver = None if b.method.static else b.temporary(b.host.name)
    if receiver:
        b.emit(f"move-object/from16 v{receiver.register}, p0")
    at = int(not b.method.static)
    for kind, used in zip(signature.parameters, _used(b.method)):
        target = None
        if used:
            target = b.temporary(kind) if b.program.is_object(kind) else next(plain)
            b.emit(f"move{move_suffix(kind)}/from16 v{target.register}, p{at}")
            b.objects += [target] * b.program.is_object(kind)
        taken.append(target)
        at += width(kind)
    if signature.parameters[:1] == ("I",) and taken[0] and signature.name != "<init>":
        b.countdown = b.copy(taken[0])
    for serial, target in enumerate(plain):
        if target.kind == "I" and b.countdown:
            b.op("xor-int/lit8", target, b.countdown, tail=serial + 1)
        elif target.kind == "I" and b.dice.chance(0.6):
            b.op("sget", target, tail="Lw/Base;->static_i:I")
        else:
            values.simple_value(b, target)
    return receiver, taken


def _used(method: Method) -> list[bool]:
    """One override in a few uses what the others do not."""
    dice = Dice(method.owner.name + method.text)
    return [habit != "unused" or dice.chance(0.1) for habit in method.signature.habits[:-1]]


def _forward(b: Body, taken: list[Var | None]) -> bool:
    """Calls one method and returns its result, as bridges, accessors and factories do."""
    target, wanted = b.method.target, b.method.signature.result
    if not target:
        choices = [(holder, method, b.receiver) for holder, method
                   in (statements.instance_methods(b, b.receiver) if b.receiver else [])]
        choices += [(holder, method, None) for holder, method in static_methods(b)]
        choices = [each for each in choices
                   if wanted == "V" or b.program.fits(each[1].signature.result, wanted)]
        if choices:
            give_back(b, invoke(b, *b.dice.pick(choices), use=wanted != "V"))
        return bool(choices)
    if target.signature.name == "<init>":
        give_back(b, construct(b, target))
        return True
    given = [each for each in taken if each]
    receiver = None if target.static else b.receiver or given.pop(0)
    for at, kind in enumerate(target.signature.parameters):
        if given[at].kind == OBJECT != kind:
            given[at] = (b.cast(given[at], kind) if b.host.may_name(b.program.types[kind])
                         else value(b, kind))
    give_back(b, invoke(b, b.host, target, receiver, given=given))
    return True


def _getter_or_setter(b: Body) -> bool:
    wanted = b.method.signature.result
    fields = [field for field in b.host.fields.values() if (field.static or b.receiver) and (
        "final" not in field.flags and field.habit != "unwritten" if wanted == "V"
        else field.habit != "unread" and b.program.fits(field.kind, wanted))]
    if not fields:
        return False
    field = b.dice.pick(fields)
    receiver = None if field.static else b.receiver
    if wanted == "V":
        store(b, b.host, field, receiver)
    give_back(b, None if wanted == "V" else access(b, b.host, field, receiver))
    return True


def _initialize_fields(b: Body, receiver: Var | None, rate: float) -> None:
    for field in b.host.fields.values():
        if field.static == (not receiver) and field.habit != "unwritten" and b.dice.chance(rate):
            with b.statement():
                store(b, b.host, field, receiver)


def _constructor(b: Body, receiver: Var) -> None:
    """Other code may see the fields before they are written, from a super constructor too."""
    dice, host = b.dice, b.host
    assert host.parent
    earlier = host.constructors[:host.constructors.index(b.method)]
    if delegates := bool(earlier) and dice.chance(0.5):
        target = dice.pick(earlier)
    else:
        target = dice.pick([each for each in host.parent.constructors if host.may_use(each, host)])
        _initialize_fields(b, receiver, 0.1)
    b.call("direct", f"{target.owner.name}->{target.text}", receiver,
           *arguments(b, target.signature))
    b.receiver = receiver
    b.objects += [receiver] * 2
    if not (quiet := dice.chance(0.5)):
        b.block(0, 1)
    _initialize_fields(b, receiver, 0.1 if delegates else 0.85)
    if not quiet:
        b.block(0, 1)
    finish(b, not quiet)


def _class_initializer(b: Body) -> None:
    if b.dice.chance(0.35):
        b.level = 0
        for field in b.host.fields.values():
            if field.static and field.habit != "unwritten":
                with b.statement():
                    access(b, b.host, field, None, constant(b, field.kind, field.seed))
        finish(b, shown=False)
        return
    # Only a class without instances may fail: ART's interpreter lets a second new-instance of a
    # failed class succeed.
    may_fail = not b.host.constructors and not b.host.interface and b.dice.chance(0.3)
    with nullcontext() if may_fail else control.catching(b):
        b.block(0, 1)
        _initialize_fields(b, None, 0.85)
        b.block(0, 1)
        if may_fail:
            with b.statement():
                statements.maybe_throw(b)
    finish(b)


def _root(b: Body) -> None:
    """Runs one statement after another, whatever they throw."""
    for root in b.program.roots * (b.method.shape == "driver"):
        b.calls_left = 4
        with b.statement(), control.catching(b):
            invoke(b, root.owner, root)
    for _ in range(b.dice.between(4, 9) if b.method.shape == "root" else b.dice.pick((0, 0, 2, 5))):
        b.calls_left, b.budget = 5, 2
        with b.statement(), control.catching(b):
            if b.dice.chance(0.3):
                b.block(1, 1)
            else:
                b.dice.pick((statements.exercise, statements.call_static))(b)


def _declare_locals(b: Body, count: int) -> None:
    for _ in range(count):
        made = [each for each in b.program.own if each.made and each.origin == "app"]
        if not made:
            return
        kinds = [each.name for each in b.dice.pick(made).supertypes if each.origin == "app"]
        local = b.constant(b.dice.pick(kinds), 0)
        with b.statement(), control.catching(b) if b.level > 5 else nullcontext():
            b.move(local, value(b, local.kind))
        b.locals.append(local)
        b.objects.append(local)


def _ordinary(b: Body, shape: str) -> None:
    b.budget = 5 if shape == "large" else b.dice.pick((0, 2, 3))
    _declare_locals(b, {"small": 0, "large": b.dice.below(2)}.get(shape, 2))
    if shape in ("root", "driver"):
        _root(b)
    elif "declared-synchronized" in b.method.flags:
        with b.statement(), control.locked(b, statements.lock_of(b)):
            b.block(1, 2)
    else:
        b.block(*((2, 4) if shape == "large" else (1, 2)))
    for shown in (*b.variables, *b.objects):
        if b.dice.chance(0.4):
            with b.statement():
                show(b, shown)
    finish(b)


def define(dice: Dice, theme: Theme, program: Program, method: Method,
           has_lines: bool) -> tuple[Part, ...]:
    head = " ".join(filter(None, (".method", method.access, *method.flags, method.text)))
    if method.abstract:
        return head, ".end method"
    shape = method.shape or ("small" if method.flags[-1:] in (
        ("constructor",), ("declared-synchronized",)) else "throw" if dice.chance(0.02) else
        dice.pick(_SHAPES))
    kinds = [held_as(kind) for kind, used in zip(method.signature.parameters, _used(method))
             if used and not program.is_object(kind)]
    if shape not in _TINY:
        kinds += ["I"] * (kinds.count("I") < 2) + dice.some(theme.kinds, 2 * (shape == "large"))
    b = Body(dice, theme if has_lines else replace(theme, line_rate=0), kinds, program, method)
    b.start_line()
    receiver, taken = _take_parameters(b)
    if shape not in _TINY:
        b.load(b.checksum, 0)
    if method.signature.name == "<clinit>":
        _class_initializer(b)
    elif receiver and method.signature.name == "<init>":
        _constructor(b, receiver)
    else:
        b.receiver = receiver
        b.objects += [receiver] * 2 if receiver else []
        if shape not in _TINY:
            _ordinary(b, shape)
        elif shape == "throw":
            statements.throw(b)
        elif not (shape == "forward" and _forward(b, taken)
                  or shape == "field" and _getter_or_setter(b)):
            finish(b, shown=False)
    return head, f".locals {b.registers}", Code(tuple(b.parts)), ".end method"
