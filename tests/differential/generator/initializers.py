"""Classes of a case's own, whose initializers show whether, when and in which order they ran."""

from generator import control
from generator.builder import Builder
from generator.dice import Dice
from generator.kinds import BASE, OBJECT, OOPS
from generator.values import log, observe, operand
from generator.world import LOG_INT, class_of, constructor, method, throw_new
from program import NAME

PARENT, CHILD, LONER, CONSTANTS = (f"Lt/{NAME}${name};"
                                   for name in ("Parent", "Child", "Loner", "Constants"))
_STATIC_I = f"{BASE}->static_i:I"


def _initializer(dice: Dice, kind: str, name: str, may_fail: bool) -> tuple[str, bool]:
    """Returns a <clinit>, or nothing, and whether it always throws."""
    value, fixed = f"{kind}->{name}Value:I", f"{kind}->{name}Fixed:I"
    announce = (f"const/16 v0, {dice.between(1000, 1999)}", f"invoke-static {{v0}}, {LOG_INT}")
    choices: list[tuple[str, ...]] = [
        (), announce, announce, announce,
        ("const/4 v0, 5", f"sput v0, {value}"),
        (f"const/16 v0, {dice.between(50, 99)}", f"sput v0, {_STATIC_I}"),
        # This one changes nothing outside its class, but it matters when it runs.
        (f"sget v0, {_STATIC_I}", f"sput v0, {value}"),
        ("invoke-static {}, Lw/Calls;->tickIndirectly()V",),
        # A static final is no constant until its initializer has ended.
        (f"sget v0, {fixed}", f"sput v0, {value}", "const/4 v1, 6", f"sput v1, {fixed}",
         f"sget v0, {fixed}", f"invoke-static {{v0}}, {LOG_INT}"),
        (f"invoke-static {{}}, {kind}->{name}Peek()I", "move-result v0", f"sput v0, {value}",
         "const/4 v1, 6", f"sput v1, {fixed}"),
        (f"invoke-static {{}}, {CHILD}->childNothing()V",),
    ]
    fails = may_fail and dice.chance(0.2)
    code = throw_new(OOPS) if fails else dice.pick(choices)
    return method("static constructor <clinit>()V", *code, "return-void") * bool(code), fails


def family(b: Builder) -> list[str]:
    """Returns the classes, and tells `b` the instructions that initialize them."""
    dice = b.dice
    has_default = b.theme.min_sdk >= 24 and dice.chance(0.5)
    classes = [class_of(
        "interface abstract " + CONSTANTS, OBJECT, ".field public static final shared:I",
        method("static constructor <clinit>()V", "const/16 v0, 2000",
               f"sput v0, {CONSTANTS}->shared:I", f"invoke-static {{v0}}, {LOG_INT}",
               "return-void"),
        # With a default method, the interface is initialized with the classes that implement it.
        method("public inherited()V", "return-void") * has_default)]
    triggers = [("sget", f"{kind}->shared:I") for kind in (CONSTANTS, CHILD)]
    for kind, parent, name in ((PARENT, OBJECT, "parent"), (CHILD, PARENT, "child"),
                               (LONER, OBJECT, "loner")):
        initializer, fails = _initializer(dice, kind, name, kind == LONER)
        access = dice.pick(("public", "public", "private"))
        classes.append(class_of(
            kind, parent, f".implements {CONSTANTS}" * (kind == CHILD),
            f".field {access} static {name}Value:I",
            f".field {access} static final {name}Fixed:I" + " = 9" * dice.below(2),
            initializer, constructor(parent),
            method(f"public static {name}Nothing()V", "return-void"),
            method(f"public static {name}Peek()I", f"sget v0, {kind}->{name}Fixed:I", "return v0"),
            method(f"public static {name}Value()I", f"sget v0, {kind}->{name}Value:I", "return v0"),
            method(f"public static {name}Two()I", "const/4 v0, 2", "return v0")))
        triggers += [("const-class", kind), ("new-array", "[" + kind)]
        if not fails:  # The interpreter lets a second new-instance of a failed class succeed.
            triggers += [("new-instance", kind)] * 2
        # A member named through a subclass initializes only the class that declares it.
        for holder in (kind, CHILD) if kind == PARENT else (kind,):
            triggers += [("invoke-static", f"{holder}->{name}{member}")
                         for member in ("Nothing()V", "Peek()I", "Value()I", "Two()I")]
            if access == "public":
                triggers += [(opcode, f"{holder}->{name}{member}:I") for opcode, member in (
                    ("sget", "Value"), ("sget", "Value"), ("sget", "Fixed"), ("sput", "Value"))]
    b.triggers = triggers
    return classes


def _trigger(b: Builder) -> None:
    opcode, member = b.dice.pick(b.triggers)
    if opcode == "sput":
        b.op(opcode, None, operand(b, "I"), tail=member)
        return
    if member.endswith("V"):
        b.call("static", member)
        return
    value = (b.result("static", member) if opcode == "invoke-static" else
             b.new(member) if opcode == "new-instance" else
             b.make(opcode, OBJECT, b.constant("I", 1), tail=member) if opcode == "new-array" else
             b.make(opcode, "I" if opcode == "sget" else OBJECT, tail=member))
    if b.dice.chance(0.35):
        observe(b, value)


def initialize(b: Builder) -> None:
    """Triggers an initializer, between accesses of the field that initializers read and write."""
    dice, roll = b.dice, b.dice.below(4)
    if roll == 0:
        b.op("sput", None, operand(b, "I"), tail=_STATIC_I)
    elif roll == 1:
        observe(b, b.make("sget", "I", tail=_STATIC_I))
    for _ in range(dice.between(1, 2)):
        with b.statement():
            shape = dice.below(6)
            if shape == 0:
                with control.sometimes(b):
                    _trigger(b)
            elif shape == 1:
                with control.catching(b):
                    control.may_throw(b, b.temporary("I"))
                    _trigger(b)
            else:
                _trigger(b)
    if dice.chance(0.3):
        b.op("sput", None, operand(b, "I"), tail=_STATIC_I)
    with b.statement():
        log(b, b.make("sget", "I", tail=_STATIC_I))
