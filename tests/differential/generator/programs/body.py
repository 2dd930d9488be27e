"""The builder of a program's method, and the expressions that use the program's declarations."""

from __future__ import annotations

from dataclasses import replace
from typing import Callable, Sequence

from generator import values
from generator.builder import Builder, Theme, Var
from generator.dice import Dice
from generator.kinds import NAMES, NARROW, NUMBERS, STRING, access_suffix, held_as
from generator.programs.model import Field, Method, Program, Signature, Type

_NARROW_CONSTANTS = {"Z": (0, 1), "B": (0, -128, 7), "C": (0, 65535, 97), "S": (0, -1, 300)}


class Body(Builder):
    """Numbers and strings are the builder's variables. The program's objects are kept apart."""

    def __init__(self, dice: Dice, theme: Theme, kinds: Sequence[str], program: Program,
                 method: Method) -> None:
        super().__init__(dice, replace(theme, result=method.signature.result), kinds)
        self.may_return = False  # The statements for single methods cannot make our results.
        self.program = program
        self.method = method
        self.host = method.owner
        self.level = method.signature.level
        self.objects: list[Var] = []
        self.locals: list[Var] = []  # Those of `objects` that may be written.
        self.receiver: Var | None = None  # Set once it is initialized.
        self.countdown: Var | None = None  # An int parameter, which bounds recursion.
        self.calls_left = 5
        self.nesting = 0  # Of expressions.

    @property
    def outside(self) -> bool:
        return self.host.origin == "outside"

    def may_call(self, method: Method, receiver: Type | None = None) -> bool:
        return method.signature.level < self.level and self.host.may_use(method, receiver)

    def pick_callee(self, choices: list[tuple[Type, Method]]) -> tuple[Type, Method]:
        """Prefers what nothing calls yet, so that most of a program runs."""
        fresh = [each for each in choices if each[1].text not in self.program.reached]
        return self.dice.pick(fresh if self.dice.chance(0.7) and fresh else choices)

    def nameable(self) -> list[Type]:
        return [each for each in self.program.own if self.host.may_name(each)]


def own(statement: Callable[[Body], None]) -> Callable[[Builder], None]:
    """Lets a theme list a statement that only programs can have."""
    def emit(b: Builder) -> None:
        assert isinstance(b, Body)
        statement(b)
    return emit


def constant(b: Body, kind: str, seed: int) -> Var:
    """The same value under the same seed or, for an object, one of the same class."""
    dice = Dice(seed)
    if kind in NARROW:
        return b.constant(kind, dice.pick(_NARROW_CONSTANTS[kind]))
    if kind in NUMBERS:
        with b.replaying(seed):
            bits = values.number(b, kind)
        return b.constant(kind, bits)
    if kind == STRING and dice.chance(0.8):
        return b.make("const-string", kind, tail=dice.pick(values.STRINGS))
    if dice.chance(0.5) and (choices := _constructors(b, kind)):
        return construct(b, dice.pick(choices))
    return b.constant(kind, 0)


def value(b: Body, kind: str, habit: str = "free", seed: int = 0) -> Var:
    """A value that must not be written. One place in a few breaks a habit."""
    if habit == "constant" and b.dice.chance(0.3 if b.outside else 0.93):
        return constant(b, kind, seed)
    if b.program.is_object(kind):
        return (b.dice.chance(0.97) and instance(b, kind)) or b.constant(kind, 0)
    if kind == "Z":
        skip, flag = b.label(), b.constant("I", 0)
        b.op("if-lez", None, values.variable(b, "I"), tail=skip)
        b.load(flag, 1)
        b.emit(skip)
        return flag
    plain = (values.operand if b.dice.chance(0.3) else values.variable)(b, held_as(kind))
    return b.make("int-to-" + NAMES[kind], "I", plain) if kind in NARROW else plain


def arguments(b: Body, signature: Signature) -> list[Var]:
    b.nesting += 1
    result = [value(b, kind, signature.habits[at], signature.seed + at)
              for at, kind in enumerate(signature.parameters)]
    b.nesting -= 1
    return result


def _constructors(b: Body, kind: str) -> list[Method]:
    if b.nesting > 2:
        return []
    return [method for each in b.nameable() if each.made and kind in each.kinds
            for method in each.constructors if b.may_call(method)]


def construct(b: Body, constructor: Method, given: Sequence[Var] | None = None) -> Var:
    kind = constructor.owner.name
    b.calls_left -= constructor.signature.level > 0
    b.program.reached.add(constructor.text)
    if given is None and b.dice.chance(0.5):
        given = arguments(b, constructor.signature)
    made = b.make("new-instance", kind, tail=kind)
    b.call("direct", f"{kind}->{constructor.text}", made,
           *(arguments(b, constructor.signature) if given is None else given))
    return made


def static_methods(b: Body) -> list[tuple[Type, Method]]:
    """Each with a class to name it through."""
    if b.calls_left <= 0:
        return []
    return [(each, method) for each in b.nameable()
            for method in (each.visible_methods() if b.dice.chance(0.2) else each.methods.values())
            if method.static and b.may_call(method)]


def static_fields(b: Body) -> list[tuple[Type, Field]]:
    return [(each, field) for each in b.nameable()
            for above in (each.supertypes if b.dice.chance(0.2) else (each,))
            for field in above.fields.values() if field.static and b.host.may_use(field)]


def instance(b: Body, kind: str) -> Var | None:
    """An object of this type, or at times null; nothing if there is no way to get one."""
    dice, fits = b.dice, b.program.fits
    held = [each for each in b.objects if fits(each.kind, kind)]
    roll = dice.below(20)
    if held and (roll < 11 or b.calls_left <= 0):
        return dice.pick(held)
    if roll % 10 < 2 and b.nesting < 2 and (calls := [
            each for each in static_methods(b) if fits(each[1].signature.result, kind)]):
        return invoke(b, *dice.pick(calls))
    if roll == 12 and (fields := [each for each in static_fields(b)
                                  if fits(each[1].kind, kind) and each[1].habit != "unread"]):
        return access(b, *dice.pick(fields))
    if choices := _constructors(b, kind):
        return construct(b, dice.pick(choices))
    return dice.pick(held) if held else None


def invoke(b: Body, holder: Type, method: Method, receiver: Var | None = None, *,
           given: Sequence[Var] | None = None, style: str = "", use: bool = True) -> Var | None:
    b.calls_left -= 1
    if b.method.text in b.program.reached or b.method.shape == "driver":
        b.program.reached.add(method.text)
    style = style or ("static" if method.static else "direct" if method.access == "private" else
                      "interface" if holder.interface else "virtual")
    if given is None:
        given = arguments(b, method.signature)
    result = b.temporary(method.signature.result) if use and method.text[-1] != "V" else None
    b.call(style, f"{holder.name}->{method.text}", *([receiver] if receiver else []), *given,
           into=result)
    return result


def access(b: Body, holder: Type, field: Field, receiver: Var | None = None,
           stored: Var | None = None) -> Var:
    """Reads the field, or writes `stored` to it."""
    opcode = "is"[field.static] + ("put" if stored else "get") + access_suffix(field.kind)
    result = stored or b.temporary(field.kind)
    values.access(b, opcode, result, *([receiver] if receiver else []),
                  tail=f"{holder.name}->{field.text}")
    return result


def store(b: Body, holder: Type, field: Field, receiver: Var | None = None) -> None:
    access(b, holder, field, receiver, value(b, field.kind, field.habit, field.seed))


def show(b: Body, shown: Var | None) -> None:
    """Makes a value visible, at times without letting an object escape."""
    if not shown:
        return
    if not b.program.is_object(shown.kind) or b.dice.chance(0.4):
        values.observe(b, shown)
    elif b.dice.chance(0.5):
        b.op("if-eqz", None, shown, tail=(skip := b.label()))
        values.mark(b)
        b.emit(skip)
    else:
        values.observe(b, test(b, shown, b.dice.pick(b.nameable())))


def test(b: Body, subject: Var, tested: Type) -> Var:
    result = b.make("instance-of", "I", subject, tail=tested.name)
    b.emit("nop")  # Keeps a following branch from narrowing the operand to an unrelated type.
    return result
