"""Statements aimed at nullness, casts and the types that ART's verifier infers."""

from generator import control, values, world
from generator.builder import Builder, Var
from generator.kinds import (BASE, CALLS, LONE, OBJECT, OBJECTS, OTHER, SHAPE, STRING, SUB,
                             access_suffix)
from generator.values import log, mark, observe, operand, variable

_CHECKS = (
    ("virtual", f"{OBJECT}->getClass()Ljava/lang/Class;"),
    ("virtual", f"{OBJECT}->getClass()Ljava/lang/Class;"),
    ("static", f"Ljava/util/Objects;->requireNonNull({OBJECT}){OBJECT}"),
    ("static", f"{world.INTRINSICS}->checkNotNull({OBJECT})V"),
    ("static", f"{world.INTRINSICS}->checkNotNullParameter({OBJECT}{STRING})V"),
    ("static", f"{world.INTRINSICS}->checkNotNullExpressionValue({OBJECT}{STRING})V"),
    ("static", f"{CALLS}->checkSecond({OBJECT}{OBJECT})V"),
    ("static", f"{CALLS}->checkAndTick({OBJECT})V"),
    ("static", f"{CALLS}->tickIfNull({OBJECT})V"),
    ("static", f"{CALLS}->checkNull({OBJECT})V"),
    ("virtual", f"{BASE}->nothing()V"),
    ("virtual", f"{BASE}->three()I"),
)


def _opaque(b: Builder, value: Var) -> Var:
    """Returns the same object, of which the verifier knows only that it is an Object."""
    return b.result("static", f"{CALLS}->same({OBJECT}){OBJECT}", value)


def _test_for_null(b: Builder, value: Var) -> None:
    skip = b.label()
    b.op(b.dice.pick(("if-eqz", "if-nez")), None, value, tail=skip)
    mark(b)
    b.emit(skip)


def _use(b: Builder, value: Var) -> None:
    """Emits something that checks `value` for null, or looks as if it did."""
    roll = b.dice.below(10)
    if roll < 6:
        style, method = b.dice.pick(_CHECKS)
        more = ([b.make("const-string", STRING, tail='"name"')] if STRING in method else
                [variable(b, BASE)] if "Second" in method else [])
        b.call(style, method, value, *more)
    elif roll == 6:
        observe(b, b.make("iget", "I", value, tail=f"{BASE}->i:I"))
    elif roll == 7:
        b.op("iput", None, variable(b, "I"), value, tail=f"{BASE}->i:I")
    elif roll == 8:
        observe(b, b.make("instance-of", "I", b.cast(value, BASE), tail=BASE))
    else:
        _test_for_null(b, value)


def null_checks(b: Builder) -> None:
    """Checks one value several times: in a row, on one path only, or in a try."""
    dice = b.dice
    value = b.copy(b.result("static", f"{CALLS}->baseOrNull(I){BASE}", variable(b, "I"))
                   if dice.chance(0.4) else operand(b, BASE))
    if dice.chance(0.2):
        control.choose(b, lambda at: b.load(value, 0) if at else values.simple_value(b, value))
    for _ in range(dice.between(2, 4)):
        with b.statement():
            shape = dice.below(8)
            if shape < 2:
                with control.catching(b):
                    _use(b, value)
            elif shape == 2:
                with control.sometimes(b):
                    _use(b, value)
            elif shape == 3:
                b.call("static", f"{CALLS}->tickIndirectly()V")
                _use(b, value)
            else:
                _use(b, value)
    with b.statement():
        _test_for_null(b, value)


def certain_failure(b: Builder) -> None:
    """An instruction that always throws, with effects before it and dead code after it."""
    dice = b.dice
    with control.catching(b, [*control.caught_types(b)[:1] * dice.below(2), ""]):
        b.block(0, 1)
        roll, array = dice.below(8), dice.pick(b.theme.arrays)
        suffix, zero = access_suffix(array[1:]), b.constant("I", 0)
        if roll == 0:
            observe(b, b.make(dice.pick(("div-int", "rem-int")), "I", operand(b, "I"), zero))
        elif roll == 1:
            observe(b, b.make("aget" + suffix, array[1:], b.constant(array, 0), values.index(b)))
        elif roll == 2:
            b.op("aput" + suffix, None, b.constant(array[1:], 0), b.constant(array, 0), zero)
        elif roll == 3:
            log(b, b.make("new-array", array, b.constant("I", -1), tail=array))
        elif roll == 4:
            b.make("aget" + suffix, array[1:], operand(b, array), b.constant("I", -1))
        elif roll == 5:
            log(b, b.cast(b.new(BASE), dice.pick((SUB, SHAPE, STRING))))
        else:
            _use(b, b.constant(BASE, 0))
        b.block(0, 1)


def proved_null(b: Builder) -> None:
    """Uses an array on the path where it is null, so that propagating null loses its type."""
    array, skip = b.dice.pick(b.theme.arrays), b.label()
    value = variable(b, array)
    b.op("if-nez", None, value, tail=skip)
    with control.catching(b):
        kind, place = array[1:], (value, values.index(b))
        if b.dice.chance(0.5):
            observe(b, b.make("aget" + access_suffix(kind), kind, *place))
        else:
            b.op("aput" + access_suffix(kind), None, values.storable(b, kind), *place)
    b.emit(skip)


def untyped_constant(b: Builder) -> None:
    """One constant used as int and float, and zero also as null; and an int that is only zero."""
    dice = b.dice
    bits = dice.pick((0, 0, 0, 1, 0x3F800000))
    constant = b.constant("I", bits)
    for kind in dice.some(("I", "F", BASE)[:2 if bits else 3], 3):
        with b.statement():
            target, seen = variable(b, kind), Var(kind, constant.register)
            with control.sometimes(b):
                b.move(target, seen)
            observe(b, dice.pick((target, seen)))
    with b.statement():
        kind, skip = dice.pick(("I", BASE)), b.label()
        b.op("if-nez", None, variable(b, kind), tail=skip)
        for kind in dice.some(("I", "F", BASE), 2):
            log(b, b.load(variable(b, kind), 0))
        b.emit(skip)
    with b.statement():
        wide = b.constant("J", dice.pick((0, 1 << 62)))
        log(b, wide)
        log(b, Var("D", wide.register))


def _use_as(b: Builder, value: Var, kind: str) -> None:
    """Emits code that verifies only if `value` has the type `kind`."""
    if kind in (BASE, SUB, OTHER):
        if b.dice.chance(0.5):
            observe(b, b.make("iget", "I", value, tail=f"{kind}->hidden:I"))
        else:
            observe(b, b.result("virtual", f"{kind}->getI()I", value))
    elif kind == STRING:
        observe(b, b.result("virtual", f"{STRING}->length()I", value))
    elif kind == SHAPE:
        observe(b, b.result("interface", f"{SHAPE}->area()I", value))
    elif kind.startswith("["):
        observe(b, b.make("array-length", "I", value))


def casts(b: Builder) -> None:
    """Tests and casts one value several times, with uses that need the casts."""
    dice, skip = b.dice, b.label()
    value = operand(b, OBJECT)
    if dice.chance(0.3):
        value = b.temporary(OBJECT)
        control.choose(b, lambda _: b.move(value, operand(b, OBJECT)))
    if dice.chance(0.3):
        value = _opaque(b, value)
    kinds = dice.some(values.TESTED_TYPES, 2)
    for _ in range(dice.between(2, 4)):
        with b.statement():
            kind, roll = dice.pick(kinds), dice.below(6)
            if roll < 3:
                test = b.make("instance-of", "I", value, tail=kind)
                b.emit("nop")
                if roll == 0:
                    observe(b, test)
                    continue
                b.op(dice.pick(("if-eqz", "if-eqz", "if-nez")), None, test, tail=skip)
            with control.catching(b, dice.pick(((), ("",)))):
                cast = b.cast(value, kind)
                if dice.chance(0.7):
                    _use_as(b, cast, kind)
    b.emit(skip)


def narrowing(b: Builder) -> None:
    """Uses a value as the type that instance-of found, with no cast."""
    if not b.theme.art_only:
        return
    dice, skip = b.dice, b.label()
    kind = dice.pick((BASE, SUB, SUB, OTHER, STRING, "[I"))
    source = _opaque(b, operand(b, OBJECT))
    if dice.chance(0.3):  # An earlier equal test, which must not replace the one that narrows.
        observe(b, b.make("instance-of", "I", source, tail=kind))
    tested = b.move(Var(OBJECT, 2), source)
    b.emit(f"instance-of v0, v2, {kind}")
    b.emit(f"if-eqz v0, {skip}")
    value = source if dice.chance(0.5) else b.copy(tested)
    b.block(0, 1)
    _use_as(b, value, kind)
    b.emit(skip)


def false_interface(b: Builder) -> None:
    """A value declared as Shape, which need not be one."""
    shape = b.result("static", f"{CALLS}->asShape({OBJECT}){SHAPE}", operand(b, BASE))
    for roll in b.dice.some(range(4), 2):
        with b.statement(), control.catching(b):
            if roll == 0:
                observe(b, b.make("instance-of", "I", shape, tail=SHAPE))
            elif roll == 1:
                b.cast(shape, SHAPE)
            elif roll == 2:
                shapes = b.make("new-array", OBJECTS, b.constant("I", 1), tail="[" + SHAPE)
                b.op("aput-object", None, shape, shapes, b.constant("I", 0))
            else:
                _use_as(b, b.cast(shape, SHAPE), SHAPE)


def interface_arrays(b: Builder) -> None:
    """Joins Sub[] and Lone[]. Only the casts keep the result a Shape[]."""
    shapes = b.temporary(OBJECTS)

    def arm(at: int) -> None:
        array = b.make("new-array", OBJECTS, b.constant("I", 2), tail="[" + (SUB, LONE)[at])
        b.move(shapes, b.cast(array, "[" + SHAPE))

    control.choose(b, arm)
    observe(b, b.result("static", f"{CALLS}->countShapes([{SHAPE})I", shapes))
    with b.statement(), control.catching(b):
        zero = b.constant("I", 0)
        b.op("aput-object", None, b.new(b.dice.pick((SUB, LONE))), shapes, zero)
        _use_as(b, b.make("aget-object", SHAPE, shapes, zero), SHAPE)


def late_constructor(b: Builder) -> None:
    """Keeps an uninitialized object, and a copy of it, across other code."""
    made = b.make("new-instance", BASE, tail=BASE)
    alias = b.copy(made)
    argument = b.temporary("I")
    control.choose(b, lambda _: values.compute(b, argument))
    b.call("direct", f"{BASE}-><init>(I)V", b.dice.pick((made, alias)), argument)
    observe(b, b.make("iget", "I", made, tail=f"{BASE}->fixed:I"))
    b.move(variable(b, BASE), alias)
