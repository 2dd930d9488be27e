"""Puts a case together: its theme, its method's frame and statements, and the calls to make."""

from typing import Callable, Sequence

from generator import arithmetic, control, heap, initializers, references, twins, values, world
from generator.builder import Builder, Theme, Var
from generator.dice import Dice, weighted
from generator.kinds import (ARRAYS, BASE, CALLS, NAMES, NUMBERS, OBJECT, OBJECTS, STRING, held_as,
                             is_reference, width)
from generator.numbers import corner, wrap
from program import NAME, Case, Class, Code

_Emit = Callable[[Builder], None]
_SELF = f"Lt/{NAME};"
_CALLS_PER_CASE = 10

_PLAIN: list[_Emit] = weighted(
    (6, heap.assign), (2, heap.show), (2, heap.show_expression), (2, heap.discard),
    (2, heap.store_field), (1, heap.store_element), (1, heap.call))
SIMPLE: list[_Emit] = weighted(
    (2, arithmetic.fold), (4, arithmetic.algebra), (4, arithmetic.ranges), (1, arithmetic.commuted),
    (1, arithmetic.equal_reals), (5, heap.same_place), (2, heap.repeated_call), (2, heap.discard),
    (2, heap.call), (2, heap.long_call), (1, heap.bulk_array), (1, heap.subclass_alias),
    (1, heap.missing_class), (2, heap.string_builder), (3, references.null_checks),
    (3, references.casts), (1, references.proved_null), (1, references.untyped_constant),
    (1, references.false_interface), (1, references.interface_arrays),
    (1, references.late_constructor), (2, twins.twin_types), (2, control.leave),
    (1, control.rotate))
_NESTING: list[_Emit] = weighted(
    (3, control.conditional), (2, control.flag), (4, control.loop), (2, control.switch),
    (3, control.try_catch), (3, control.staged_try), (2, control.synchronized), (2, heap.repeated),
    (4, twins.twin_blocks), (1, references.certain_failure), (1, references.narrowing))


def _theme(dice: Dice, min_sdk: int, result: bool, extra: Sequence[_Emit]) -> Theme:
    """Each method gets a few kinds of statement, many times, rather than a little of everything."""
    fields = dice.some(world.FIELDS, 2)
    fields.append(dice.pick([field for field in world.FIELDS if field.name in ("i", "static_i")]))
    arrays = dice.some(("[I", *ARRAYS), dice.between(1, 2))
    kinds = ["I", BASE, *dice.some((*NUMBERS[1:], *NUMBERS[1:], OBJECT, OBJECT, STRING), 2),
             *arrays, held_as(fields[0].kind)]
    simple = dice.some(_PLAIN, 6) + [*dice.some(SIMPLE, dice.between(1, 4)), *extra] * 3
    return Theme(
        min_sdk=min_sdk, kinds=kinds, fields=fields, arrays=arrays,
        ints=[corner(dice, "I"), dice.between(-3, 10), dice.between(0, 3)],
        statements=simple + dice.some(_NESTING, dice.between(1, 4)) * 4, simple_statements=simple,
        result=dice.pick((*kinds, "V")) if result else "V",
        line_rate=dice.pick((0, 0, 0.001, 0.2, 0.2, 1, 1)))


def _argument(b: Builder, kinds: list[str], at: int) -> str:
    """Returns a word that harness/Arguments.smali understands."""
    dice, kind = b.dice, kinds[at]
    earlier = [other for other in range(at) if kinds[other] == kind
               or (kind == OBJECT and is_reference(kinds[other]))]
    if earlier and dice.chance(0.45 if is_reference(kind) else 0.15):
        return f"={dice.pick(earlier)}"
    if kind == "I" and b.telling_ints and dice.chance(0.5):
        return f"I{dice.pick(b.telling_ints)}"
    if kind == "I" and dice.chance(0.3):
        return f"I{wrap(dice.pick(b.theme.ints) + dice.between(-1, 1))}"
    if kind in NUMBERS:
        return f"{kind}{values.number(b, kind)}"
    if dice.chance(0.12):
        return "N"
    if kind == OBJECT:
        kind = dice.pick((BASE, BASE, STRING, OBJECTS, "[I", "Lw/Lone;"))
    if kind == STRING:
        return "S" + dice.pick(("", "a", "abc", "12", "-7"))
    if kind == OBJECTS:
        kind = "[" + dice.pick((OBJECT, OBJECT, BASE, STRING, "Lw/Sub;", "Lw/Shape;"))
    if kind.startswith("["):
        return dice.pick("44444510") + kind.replace("/", ".")
    return "O" + (dice.pick(("w.Base", "w.Sub", "w.Sub", "w.Sub", "w.Other", "h.Foreign"))
                  if kind == BASE else "w.Lone")


def _set_variables(b: Builder, parameter_count: int, first_parameter: int) -> None:
    with b.statement():
        b.load(b.checksum, 0)
    at = first_parameter
    for target in b.variables[:parameter_count]:
        with b.statement():
            suffix = "-object" if is_reference(target.kind) else "-wide" * (width(target.kind) - 1)
            b.emit(f"move{suffix}/16 v{target.register}, p{at}")
        at += width(target.kind)
    # Most are neither constants nor copies, so they need registers of their own.
    for serial, target in enumerate(b.variables[parameter_count:]):
        with b.statement():
            if target.kind not in NUMBERS or b.dice.chance(0.15):
                values.simple_value(b, target)
                continue
            value = b.make("xor-int/lit16", "I", b.variables[0], tail=serial + 1)
            if target.kind == "I":
                b.move(target, value)
            else:
                b.op(f"int-to-{NAMES[target.kind]}", target, value)


def _own_members(b: Builder) -> None:
    """Uses the receiver's private method, its superclass's methods and its own fields."""
    if not b.this:
        return
    roll = b.dice.below(4)
    if roll == 0:
        b.call("direct", f"{_SELF}->add(I)I", b.this, values.operand(b, "I"))
    elif roll == 1:
        name = b.dice.pick(("overridden", "quiet"))
        values.observe(b, b.result(b.dice.pick(("super", "virtual")), f"{BASE}->{name}()I", b.this))
    elif roll == 2:
        b.op("iput", None, values.operand(b, "I"), b.this, tail=f"{_SELF}->own:I")
    else:
        values.observe(b, b.make("iget", "I", b.this, tail=f"{_SELF}->own:I"))


def _call_super_constructor(b: Builder, this: Var) -> None:
    """Writes a final field around the super call, which may be made on two paths."""
    final = f"{_SELF}->ownFinal:I"
    with b.statement():
        b.op("iput", None, values.operand(b, "I"), this, tail=f"{_SELF}->own:I")
    b.may_return = False
    b.block(0, 2)
    b.may_return = True
    with b.statement():
        if b.dice.chance(0.5):
            b.call("direct", f"{BASE}-><init>()V", this)
        else:
            control.choose(b, lambda _: b.call("direct", f"{BASE}-><init>(I)V", this,
                                               values.operand(b, "I")))
    with b.statement():
        values.observe(b, b.make("iget", "I", this, tail=final))
        b.op("iput", None, values.operand(b, "I"), this, tail=final)
        values.observe(b, b.make("iget", "I", this, tail=final))


def _head(b: Builder, form: str, parameters: list[str], parent: str) -> str:
    members = []
    if form != "static":
        members += [
            ".field private own:I", ".field private final ownFinal:I",
            world.method("private add(I)I", f"iget v0, p0, {_SELF}->own:I", "add-int/2addr v0, p1",
                         f"iput v0, p0, {_SELF}->own:I", "return v0"),
            world.method("public overridden()I", f"invoke-static {{}}, {CALLS}->tick()I",
                         "move-result v0", "return v0")]
    if form != "constructor":
        members.append(world.constructor(parent))
    name = {"static": "static run", "instance": "run", "constructor": "constructor <init>"}[form]
    return world.class_of(
        _SELF, parent, *members, f".method public {name}({''.join(parameters)}){b.theme.result}",
        f".locals {b.registers}\n")


def generate(seed: int, number: int, min_sdk: int) -> Case:
    """Returns the same case whenever it is given the same arguments."""
    dice = Dice(f"{seed}:{number}")
    form = dice.pick(("static", "static", "static", "instance", "instance", "constructor"))
    has_family, finalizes = dice.chance(0.15), dice.chance(0.004)
    theme = _theme(dice, min_sdk, form != "constructor",
                   [initializers.initialize] * (3 * has_family) + [heap.finalizable] * finalizes
                   + [_own_members] * (form != "static" and dice.chance(0.4)))
    parameters = ["I", "I", *theme.kinds, BASE, theme.arrays[0], *dice.some(theme.kinds, 2)]
    crowd = dice.pick(weighted((70, 0), (12, 4), (12, 12), (4, 30), (1, 120), (1, 230)))
    b = Builder(dice, theme, parameters + [dice.pick(("I", "I", "J", "D", *theme.kinds))
                                           for _ in range(crowd)])
    classes = initializers.family(b) if has_family else []
    parent = initializers.PARENT if has_family and form == "static" and dice.chance(0.2) else BASE

    this = None
    if form != "static":
        this = b.temporary(BASE)
        b.emit(f"move-object/16 v{this.register}, p0")
    _set_variables(b, len(parameters), int(form != "static"))
    b.budget = dice.pick((2, 4, 6, 8, 14))
    if this and form == "constructor":
        _call_super_constructor(b, this)
    b.this = this
    if dice.chance(0.01):
        with b.statement():
            heap.handshake(b)
    for _ in range(dice.between(1, 4)):
        # Without these tries, the first exception would hide the rest of the method too often.
        with b.statement(), control.catching(b, ("",) * dice.chance(0.55)):
            b.block(1, 2)
    shown = dice.pick((0.9, 0.9, 0.5, 0.1))
    for variable in b.variables:
        if dice.chance(shown):
            with b.statement():
                values.observe(b, variable)
    control.finish(b)

    calls = [" ".join([str(min_sdk + dice.pick((0, 0, 1, 50))),
                       *(_argument(b, parameters, at) for at in range(len(parameters)))])
             for _ in range(_CALLS_PER_CASE)]
    main = Class(_SELF, 0,
                 (_head(b, form, parameters, parent), Code(tuple(b.parts)), ".end method"))
    return Case(f"T{number}", (main, *map(Class.of, classes)), "-" + "G" * finalizes, tuple(calls),
                (f"-keep class t.{NAME} {{ <init>(...); *** run(...); }}",))
