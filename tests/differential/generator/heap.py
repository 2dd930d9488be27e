"""Statements that assign, store and call, and repeat or discard what they compute."""

from generator import arithmetic, control, values, world
from generator.builder import Builder, Field, Var
from generator.kinds import (BASE, BUILDER, CALLS, MISSING, NARROW, OBJECT, OBJECTS, STRING, SUB,
                             access_suffix, held_as, width)
from generator.numbers import corner, wrap
from generator.values import compute, log, observe, operand, storable, variable
from program import Payload

_ELEMENT_BYTES = {"Z": 1, "B": 1, "C": 2, "S": 2, "I": 4, "F": 4, "J": 8, "D": 8}
_NARROW_BOUNDS = {"Z": [0, 1], "B": [-128, 0, 127], "C": [0, 32767, 65535], "S": [-32768, 0, 32767]}


def assign(b: Builder) -> None:
    compute(b, b.dice.pick(b.variables))


def show(b: Builder) -> None:
    observe(b, b.dice.pick(b.variables))


def show_expression(b: Builder) -> None:
    with b.replaying(b.habit() if b.dice.chance(0.5) else b.dice.seed()):
        value = compute(b, b.temporary(b.dice.pick(b.theme.kinds)))
    observe(b, value)


def discard(b: Builder) -> None:
    """Computes a value that nothing uses. It may still throw."""
    roll = b.dice.below(12)
    if roll == 0:
        kind = b.dice.pick("IJ")
        b.make(b.dice.pick(("div-", "rem-")) + ("int" if kind == "I" else "long"), kind,
               operand(b, kind), operand(b, kind))
    elif roll == 1:
        b.cast(operand(b, OBJECT), b.dice.pick(values.TESTED_TYPES))
    elif roll == 2:
        b.make("new-array", "[I", b.make("rem-int/lit8", "I", operand(b, "I"), tail=3), tail="[I")
    elif roll == 3:
        b.make("array-length", "I", operand(b, b.dice.pick(b.theme.arrays)))
    elif roll == 4:
        b.new(b.dice.pick((BASE, world.NOISY)), "I", operand(b, "I"))
    elif roll < 8:
        _load(b)
    else:
        compute(b, b.temporary(b.dice.pick(b.theme.kinds)))


def _load(b: Builder) -> Var:
    if b.dice.chance(0.6):
        field = b.dice.pick(b.theme.fields)
        values.access_field(b, "get", field, value := b.temporary(field.kind))
    else:
        array = b.dice.pick(b.theme.arrays)
        values.access_element(b, "get", array, value := b.temporary(array[1:]))
    return value


def store_field(b: Builder) -> None:
    field = b.dice.pick(b.theme.fields)
    values.access_field(b, "put", field, storable(b, field.kind))


def store_element(b: Builder) -> None:
    array = b.dice.pick(b.theme.arrays)
    values.access_element(b, "put", array, storable(b, array[1:]))


def call(b: Builder) -> None:
    values.call(b, b.dice.pick(values.CALLEES), None)


def long_call(b: Builder) -> None:
    target = variable(b, "I") if b.dice.chance(0.5) else b.temporary("I")
    values.call(b, ("static", f"{CALLS}->{b.dice.pick(world.MIXERS)}"), target)
    observe(b, target)


def _fill(b: Builder, array: Var) -> None:
    kind, table = array.kind[1:], b.label()
    size = _ELEMENT_BYTES[kind]
    elements = [b.dice.below(2) if kind == "Z" else wrap(corner(b.dice, held_as(kind)), 8 * size)
                for _ in range(b.dice.pick((1, 2, 3, 4, 4, 5)))]
    rows = [f"{element}{'L' * (width(kind) - 1)}" for element in elements]
    b.op("fill-array-data", None, array, tail=table)
    b.emit(Payload("\n".join([table, f".array-data {size}", *rows, ".end array-data"])))


def _overwrite(b: Builder, array: str) -> None:
    """Changes an array's elements by other means than aput."""
    target = operand(b, array)
    if array != OBJECTS and b.dice.chance(0.7):
        _fill(b, target)
    else:
        b.call("static", f"Ljava/lang/System;->arraycopy({OBJECT}I{OBJECT}II)V", operand(b, array),
               b.constant("I", 1), target, b.constant("I", 0), b.constant("I", 2))


def bulk_array(b: Builder) -> None:
    if b.dice.chance(0.5):
        _overwrite(b, b.dice.pick(b.theme.arrays))
        return
    kind = b.dice.pick(("I", "I", STRING))
    elements = [operand(b, kind) for _ in range(b.dice.pick((0, 1, 2, 4, 5, 6, 12)))]
    array = variable(b, "[I") if kind == "I" else b.temporary(OBJECTS)
    b.with_arguments("filled-new-array", "[" + kind, elements, array)
    if b.dice.chance(0.5):
        observe(b, b.make("array-length", "I", array))
    observe(b, b.make("aget" + access_suffix(kind), kind, array, values.index(b)))


def repeated(b: Builder) -> None:
    """Computes one expression twice, around something that may change its value."""
    seed, kind = b.dice.seed(), b.dice.pick(("I", *b.theme.kinds))
    results = []
    for second in (False, True):
        with b.replaying(seed, b.dice.pick((0, 0, 0, 1, 2, 3)) * second):
            results.append(compute(b, b.temporary(kind)))
        if not second:
            b.block(0, 2)
    for result in results:
        observe(b, result)


def repeated_call(b: Builder) -> None:
    """Makes one call twice. Few callees give the same result again and have no effect."""
    seed = b.dice.seed()
    callee = b.dice.pick([callee for callee in values.CALLEES if not callee[1].endswith("V")])
    results = [b.temporary(callee[1].split(")")[1]) for _ in range(2)]
    with b.replaying(seed):
        values.call(b, callee, results[0])
    if b.dice.chance(0.6):
        with b.statement():
            kind = b.dice.pick(("[I", "i", "static_i"))
            _disturb(b, kind, next((field for field in world.FIELDS if field.name == kind), None))
    with b.replaying(seed):
        values.call(b, callee, results[1])
    for result in results:
        observe(b, result)


def _disturb(b: Builder, array: str, field: Field | None) -> None:
    """Emits something that may read or write the field, or else the array, under another name."""
    roll = b.dice.below(12)
    kind = field.kind if field else array[1:]
    if roll < 7:
        verb, value = ("put", storable(b, kind)) if roll < 5 else ("get", b.temporary(kind))
        if field:
            values.access_field(b, verb, field, value)
        else:
            values.access_element(b, verb, array, value)
        if verb == "get":
            observe(b, value)
    elif roll == 7:
        control.may_throw(b, b.temporary("I"))
    elif roll < 10 and not field:
        _overwrite(b, array)
    elif roll < 10:
        b.call("virtual", f"{BASE}->scramble(I)V", operand(b, BASE), variable(b, "I"))
        b.call("static", f"{BASE}->reset(I)V", variable(b, "I"))
    else:
        values.call(b, b.dice.pick(values.APP_CALLEES), None)


def same_place(b: Builder) -> None:
    """Loads and stores one field or element several times, with possible aliases in between."""
    dice, array = b.dice, b.dice.pick(b.theme.arrays)
    field = dice.pick(b.theme.fields) if dice.chance(0.6) else None
    kind = field.kind if field else array[1:]
    name = f"{BASE}->{field.name}:{kind}" if field else None
    prefix = "a" if not field else "s" if field.static else "i"
    place = [b.copy(operand(b, array)), values.index(b)] if not field else (
        [] if field.static else [b.copy(operand(b, BASE))])
    value, loaded = None, []
    for _ in range(dice.between(2, 4)):
        if dice.chance(0.55):
            values.access(b, f"{prefix}get{access_suffix(kind)}", value := b.temporary(kind),
                          *place, tail=name)
            loaded.append(value)
        else:
            if not value or dice.chance(0.5):
                value = b.constant(kind, 0) if dice.chance(0.2) else b.copy(storable(b, kind))
            values.access(b, f"{prefix}put{access_suffix(kind)}", value, *place, tail=name)
        shape = dice.below(10)
        with b.statement():
            if shape < 5:
                _disturb(b, array, field)
            elif shape == 5:
                with control.sometimes(b):
                    _disturb(b, array, field)
            elif shape == 6:
                with control.catching(b):
                    _disturb(b, array, field)
                    control.may_throw(b, b.temporary("I"))
            elif shape == 7:
                _read_in_loop(b, prefix, kind, place, name, array, field)
    for value in loaded:
        if kind in NARROW and dice.chance(0.3):
            arithmetic.probe(b, value, _NARROW_BOUNDS[kind])
        observe(b, value)


def _read_in_loop(b: Builder, prefix: str, kind: str, place: list[Var], name: str | None,
                  array: str, field: Field | None) -> None:
    """Loads at the head of a loop whose end may store."""
    rounds, head = b.constant("I", 2), b.label()
    b.emit(head)
    observe(b, b.make(f"{prefix}get{access_suffix(kind)}", kind, *place, tail=name))
    _disturb(b, array, field)
    b.op("add-int/lit8", rounds, rounds, tail=-1)
    b.op("if-nez", None, rounds, tail=head)


def subclass_alias(b: Builder) -> None:
    """One object's field, named through its class and through its superclass."""
    subject = b.new(SUB)
    name = b.dice.pick(("i", "i", "hidden"))
    if b.dice.chance(0.5):
        subject = b.cast(b.result("static", f"{CALLS}->same({OBJECT}){OBJECT}", subject), SUB)
    for last in (False, False, False, True):
        member = f"{b.dice.pick((BASE, SUB))}->{name}:I"
        if last or b.dice.chance(0.4):
            observe(b, b.make("iget", "I", subject, tail=member))
        else:
            b.op("iput", None, operand(b, "I"), subject, tail=member)


def handshake(b: Builder) -> None:
    """Reads a field before and after synchronizing with the thread that writes it."""
    b.call("static", "Lh/Partner;->begin()V")
    lock = b.make("const-class", OBJECT, tail=BASE)
    early = b.make("sget", "I", tail=f"{BASE}->done:I")
    before = b.make("sget", "I", tail=f"{BASE}->shared:I")
    b.op("sput", None, b.constant("I", 1), tail=f"{BASE}->go:I")
    after = b.temporary("I")
    if b.dice.chance(0.5):
        b.op("monitor-enter", None, lock)
        b.op("monitor-exit", None, lock)
    else:
        b.emit(wait := b.label())
        b.op("if-eqz", None, b.make("sget", "I", tail=f"{BASE}->done:I"), tail=wait)
    b.op("sget", after, tail=f"{BASE}->shared:I")
    for value in (early, before, after):
        log(b, value)


def finalizable(b: Builder) -> None:
    b.new(b.dice.pick((world.FINALIZABLE, "Lw/FinalizableChild;")))


def missing_class(b: Builder) -> None:
    """An unused result of an instruction that fails to link."""
    with control.catching(b):
        roll = b.dice.below(7)
        if roll == 0:
            b.make("const-class", OBJECT, tail=b.dice.pick((MISSING, "[" + MISSING)))
        elif roll == 1:
            b.make("instance-of", "I", operand(b, OBJECT), tail=MISSING)
        elif roll == 2:
            b.cast(operand(b, OBJECT), MISSING)
        elif roll == 3:
            b.make("new-array", OBJECT, b.constant("I", 1), tail="[" + MISSING)
        elif roll == 4:
            b.make("sget", "I", tail=b.dice.pick((MISSING, BASE)) + "->absent:I")
        elif roll == 5:
            b.make("new-instance", OBJECT, tail=MISSING)
        else:
            b.call("static", b.dice.pick((MISSING, CALLS)) + "->absent()V")


def string_builder(b: Builder) -> None:
    dice = b.dice

    def text() -> Var:
        return values.simple_value(b, b.temporary(STRING)) if dice.chance(0.7) else (
            operand(b, STRING))

    def contents() -> Var:
        return b.result("virtual", f"{BUILDER}->toString(){STRING}", builder)

    start = dice.below(4)
    builder = (b.new(BUILDER, STRING, text()) if start == 0 else
               b.new(BUILDER, "I", b.constant("I", dice.pick((8, 0, -1)))) if start == 1 else
               b.new(BUILDER))
    for _ in range(dice.between(0, 5)):
        with b.statement():
            kind = dice.pick((STRING, STRING, STRING, STRING, "I", "J", "F", "D", "C", "Z", OBJECT))
            value = (text() if kind == STRING else
                     operand(b, dice.pick((BASE, STRING))) if kind == OBJECT else
                     b.constant("I", dice.pick((0, 97, 0xD83D))) if kind == "C" else
                     b.constant(kind, corner(dice, kind)) if kind in "IJFD" and dice.chance(0.6)
                     else storable(b, kind))
            b.call("virtual", f"{BUILDER}->append({kind}){BUILDER}", builder, value,
                   into=builder if dice.chance(0.6) else None)
        if dice.chance(0.2):
            with b.statement():
                roll = dice.below(3)
                if roll == 0:
                    log(b, contents())
                elif roll == 1:
                    observe(b, b.result("virtual", f"{BUILDER}->length()I", builder))
                else:
                    with control.sometimes(b):
                        b.call("virtual", f"{BUILDER}->append({STRING}){BUILDER}", builder, text())
    result = contents()
    if dice.chance(0.85):
        log(b, result)
