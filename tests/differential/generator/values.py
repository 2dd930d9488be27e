"""Expressions: code that computes a value of a wanted kind, and code that makes one visible."""

from generator import world
from generator.builder import Builder, Field, Var
from generator.dice import weighted
from generator.kinds import (BASE, CALLS, LONE, MISSING, NAMES, NARROW, NUMBERS, OBJECT, OBJECTS,
                             OTHER, SHAPE, STRING, SUB, access_suffix, held_as, is_reference,
                             parameters_of, result_of)
from generator.numbers import bits_of, corner, wrap

REAL_OPERATORS = ("add", "sub", "mul", "div", "rem")
SHIFTS = ("shl", "shr", "ushr")
INTEGER_OPERATORS = (*REAL_OPERATORS, "and", "or", "xor", *SHIFTS)
STRINGS = ('""', '"a"', '"abc"', '"12"', '"null"', r'"\u0000\u00e9\ud83d"')
TESTED_TYPES = (BASE, BASE, SUB, SUB, OTHER, SHAPE, SHAPE, LONE, OBJECT, STRING, "[I", OBJECTS,
                "[" + BASE, "[" + SHAPE, "Ljava/lang/Cloneable;", "Ljava/lang/CharSequence;")

_MATH = "Ljava/lang/Math;->"
APP_CALLEES = [
    *(("virtual", f"{BASE}->{name}") for name in (
        "quiet()I", "overridden()I", "three()I", "nothing()V", "getI()I", "setI(I)V", "bump()I")),
    *(("static", f"{CALLS}->{name}") for name in (
        "twice(I)I", "divide(II)I", "divideIndirectly(II)I", "divideOrZero(II)I",
        "divideCatchingOther(II)I", "failIfNegative(I)I", "peek()I", "tick()I", "tickIndirectly()V",
        "ping(I)I", "pong(I)I", f"read({BASE})I", f"write({BASE}I)V", "first([I)I",
        "setFirst([II)V", f"same({OBJECT}){OBJECT}", f"sameBase({BASE}){BASE}",
        f"asBase({OBJECT}){BASE}", f"fresh(){BASE}", "freshInts()[I", f"baseOrNull(I){BASE}")),
]
CALLEES = [
    *APP_CALLEES,
    *(("static", f"{_MATH}abs({kind}){kind}") for kind in NUMBERS),
    *(("static", f"{_MATH}{name}({kind}{kind}){kind}")
      for name, kinds in (("min", "IF"), ("max", "JD"), ("floorDiv", "IJ")) for kind in kinds),
    *(("virtual", f"{STRING}->{name}") for name in (
        "length()I", "charAt(I)C", f"equals({OBJECT})Z", "hashCode()I", f"substring(I){STRING}",
        "toCharArray()[C")),
    ("virtual", f"{BASE}->hashCode()I"),
    ("virtual", f"{BASE}->toString(){STRING}"),
    ("static", f"Ljava/lang/Integer;->parseInt({STRING})I"),
    ("static", "Ljava/lang/Float;->floatToIntBits(F)I"),
    ("static", "Ljava/util/Arrays;->fill([II)V"),
    ("static", "Ljava/util/Arrays;->hashCode([I)I"),
    ("static", f"Ljava/lang/Thread;->holdsLock({OBJECT})Z"),
]
_CALLEES_BY_RESULT = {
    kind: [callee for callee in CALLEES if held_as(result_of(callee[1])) == kind]
    for kind in {held_as(result_of(name)) for _, name in CALLEES}}


def number(b: Builder, kind: str) -> int:
    """Returns the bits of a constant."""
    if b.dice.chance(0.6):
        return corner(b.dice, kind)
    value = b.dice.pick(b.theme.ints)
    return value if kind in "IJ" else bits_of(kind, value)


def variable(b: Builder, kind: str) -> Var:
    """Returns a variable to read or write, or a new value if the method has none of this kind."""
    if kind in b.pool:
        return b.dice.pick(b.pool[kind])
    return simple_value(b, b.temporary(kind))


def operand(b: Builder, kind: str) -> Var:
    """Returns a value that must not be written."""
    if kind == OBJECT and b.dice.chance(0.5):
        kind = b.dice.pick((BASE, BASE, STRING, *b.theme.arrays))
    if kind == BASE and b.this and b.dice.chance(0.3):
        return b.this
    if b.dice.chance(0.88 if is_reference(kind) else 0.68):
        return variable(b, kind)
    return (simple_value if b.dice.chance(0.55) else compute)(b, b.temporary(kind))


def storable(b: Builder, kind: str) -> Var:
    """Returns a value for a field or element of this type. On ART it may be out of range."""
    if kind == "Z":
        if b.dice.chance(0.5):
            return b.constant("I", b.dice.below(2))
        return type_test(b, b.temporary("I"))
    value = operand(b, held_as(kind))
    if kind in NARROW and not (b.theme.art_only and b.dice.chance(0.7)):
        return b.make("int-to-" + NAMES[kind], "I", value)
    return value


def simple_value(b: Builder, target: Var) -> Var:
    """Sets `target` to a constant or a new object."""
    kind = target.kind
    if kind in NUMBERS:
        return b.load(target, number(b, kind))
    if b.dice.chance(0.08):
        b.load(target, 0)
        # ART takes an int for a narrow element only if it knows the array's type.
        return b.move(target, b.cast(target, kind)) if kind[1:] in NARROW else target
    if kind == STRING:
        b.op(b.dice.pick(("const-string", "const-string/jumbo")), target, tail=b.dice.pick(STRINGS))
    elif kind.startswith("["):
        if kind == OBJECTS:
            kind = "[" + b.dice.pick((OBJECT, OBJECT, BASE, SUB, STRING, SHAPE))
        b.op("new-array", target, b.constant("I", b.dice.pick((4, 4, 4, 3, 1, 0))), tail=kind)
    else:
        kinds = (BASE, SUB, OTHER, world.NOISY, LONE, OBJECT)
        b.move(target, b.new(b.dice.pick(kinds[:4] if kind == BASE else kinds)))
    return target


def compute(b: Builder, target: Var) -> Var:
    """Sets `target` to the value of a random expression."""
    dice, kind = b.dice, target.kind
    fields = [field for field in b.theme.fields if held_as(field.kind) == kind]
    arrays = [array for array in b.theme.arrays if held_as(array[1:]) == kind]
    roll = dice.below(100)
    if roll < 20 and fields:
        access_field(b, "get", dice.pick(fields), target)
    elif 20 <= roll < 32 and arrays:
        access_element(b, "get", dice.pick(arrays), target)
    elif 32 <= roll < 42 and kind in _CALLEES_BY_RESULT:
        call(b, dice.pick(_CALLEES_BY_RESULT[kind]), target)
    elif 42 <= roll < 52:
        b.move(target, operand(b, kind))
    elif kind == "I":
        dice.pick(_INT_EXPRESSIONS)(b, target)
    elif kind in NUMBERS:
        dice.pick((arithmetic, arithmetic, arithmetic, unary, conversion))(b, target)
    elif dice.chance(0.25):
        b.move(target, b.cast(operand(b, OBJECT), kind))
    elif kind.startswith("[") and dice.chance(0.4):
        b.op("new-array", target, b.make("rem-int/lit8", "I", operand(b, "I"), tail=6), tail=kind)
    elif kind == BASE and dice.chance(0.3):
        b.move(target, b.new(dice.pick((BASE, world.NOISY)), "I", operand(b, "I")))
    else:
        simple_value(b, target)
    return target


def operators_of(kind: str) -> tuple[str, ...]:
    return INTEGER_OPERATORS if kind in "IJ" else REAL_OPERATORS


def arithmetic(b: Builder, target: Var) -> Var:
    operator = b.dice.pick(operators_of(target.kind))
    left = operand(b, target.kind)
    right = operand(b, "I" if operator in SHIFTS else target.kind)
    b.binary(f"{operator}-{NAMES[target.kind]}", target, left, right)
    return target


def with_literal(b: Builder, operator: str, target: Var, source: Var, literal: int) -> Var:
    """Emits an int operation with a constant, in any form that fits. `rsub` is literal - source."""
    inline = b.dice.chance(0.6)
    if inline and literal == wrap(literal, 8) and operator != "sub":
        b.op(f"{operator}-int/lit8", target, source, tail=literal)
    elif inline and literal == wrap(literal, 16) and operator not in ("sub", *SHIFTS):
        b.op("rsub-int" if operator == "rsub" else f"{operator}-int/lit16", target, source,
             tail=literal)
    elif operator == "rsub":
        b.binary("sub-int", target, b.constant("I", literal), source)
    else:
        b.binary(f"{operator}-int", target, source, b.constant("I", literal))
    return target


def _literal_arithmetic(b: Builder, target: Var) -> Var:
    operator = b.dice.pick(("rsub", *INTEGER_OPERATORS))
    return with_literal(b, operator, target, operand(b, "I"), number(b, "I"))


def unary(b: Builder, target: Var) -> Var:
    operator = b.dice.pick(("neg", "not")) if target.kind in "IJ" else "neg"
    b.op(f"{operator}-{NAMES[target.kind]}", target, operand(b, target.kind))
    return target


def conversion(b: Builder, target: Var) -> Var:
    source = b.dice.pick([kind for kind in NUMBERS if kind != target.kind])
    b.op(f"{NAMES[source]}-to-{NAMES[target.kind]}", target, operand(b, source))
    return target


def _narrowing(b: Builder, target: Var) -> Var:
    b.op("int-to-" + b.dice.pick(("byte", "char", "short")), target, operand(b, "I"))
    return target


def compare(b: Builder, target: Var, left: Var, right: Var) -> Var:
    bias = "" if left.kind == "J" else b.dice.pick("lg")
    b.op(f"cmp{bias}-{NAMES[left.kind]}", target, left, right)
    return target


def comparison(b: Builder, target: Var) -> Var:
    kind = b.dice.pick("JFD")
    return compare(b, target, operand(b, kind), operand(b, kind))


def _length(b: Builder, target: Var) -> Var:
    b.op("array-length", target, operand(b, b.dice.pick(b.theme.arrays)))
    return target


def type_test(b: Builder, target: Var) -> Var:
    kind = MISSING if b.dice.chance(0.02) else b.dice.pick(TESTED_TYPES)
    b.op("instance-of", target, operand(b, OBJECT), tail=kind)
    b.emit("nop")  # Keeps a following branch from narrowing the operand to an unrelated type.
    return target


_INT_EXPRESSIONS = weighted((6, arithmetic), (5, _literal_arithmetic), (1, unary), (1, conversion),
                            (1, _narrowing), (1, comparison), (1, _length), (1, type_test))


def access_field(b: Builder, verb: str, field: Field, value: Var) -> None:
    """Gets or puts a field of Base, at times naming it through Sub, which hides one of them."""
    holder = SUB if b.dice.chance(0.4 if field.static else 0.15) else BASE
    receivers = [] if field.static else [operand(b, BASE)]
    if holder == SUB:
        receivers = [b.cast(receiver, SUB) for receiver in receivers]
    opcode = ("s" if field.static else "i") + verb + access_suffix(field.kind)
    access(b, opcode, value, *receivers, tail=f"{holder}->{field.name}:{field.kind}")


def access_element(b: Builder, verb: str, array: str, value: Var) -> None:
    access(b, "a" + verb + access_suffix(array[1:]), value, operand(b, array), index(b))


def access(b: Builder, opcode: str, value: Var, *place: Var, tail: str | None = None) -> None:
    if "get" in opcode:
        b.op(opcode, value, *place, tail=tail)
    else:
        b.op(opcode, None, value, *place, tail=tail)


def index(b: Builder) -> Var:
    if b.dice.chance(0.6):
        return b.constant("I", b.dice.pick((0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 3, 3, 4, -1)))
    if b.dice.chance(0.1):
        return variable(b, "I")
    return b.make("and-int/lit8", "I", variable(b, "I"), tail=b.dice.pick((1, 3)))


def call(b: Builder, callee: tuple[str, str], into: Var | None) -> None:
    style, method = callee
    kinds = [method.split("->")[0]] * (style != "static") + parameters_of(method)
    b.call(style, method, *[operand(b, kind) for kind in kinds], into=into)


def log(b: Builder, value: Var) -> None:
    """Shows a value through a call, which is a barrier."""
    b.call("static", f"{world.LOG}->log({OBJECT if is_reference(value.kind) else value.kind})V",
           value)


def observe(b: Builder, value: Var) -> None:
    """Shows a value, if possible by adding it to the checksum, which is no barrier."""
    if value.kind not in ("I", "J") or b.dice.chance(0.15):
        log(b, value)
        return
    if value.kind == "J":
        high = b.make("ushr-long", "J", value, b.constant("I", 29))
        b.op("add-long", high, high, value)
        value = b.make("long-to-int", "I", high)
    b.op("mul-int/lit8", b.checksum, b.checksum, tail=31)
    b.binary("add-int", b.checksum, b.checksum, value)


def mark(b: Builder) -> None:
    """Shows that control came by here."""
    b.op("mul-int/lit8", b.checksum, b.checksum, tail=31)
    b.op("add-int/lit8", b.checksum, b.checksum, tail=b.dice.between(1, 127))
