"""The classes that all cases share. They are optimized with the cases, so their facts are known."""

from generator.builder import Field
from generator.dice import Dice
from generator.kinds import (BASE, CALLS, LONE, NAMES, NUMBERS, OBJECT, OOPS, OTHER, SHAPE, STRING,
                             SUB, access_suffix, is_reference, parameters_of, width)

INTRINSICS = "Lkotlin/jvm/internal/Intrinsics;"
FINALIZABLE = "Lw/Finalizable;"
NOISY = "Lw/Noisy;"
# dexmill moves no code that names a class it cannot see, so cases reach the harness through this.
LOG = "Lw/Log;"
LOG_INT = f"{LOG}->log(I)V"

# What the harness needs of these classes.
RULES = (
    "-keep class w.Base { <init>(); *** reset(int); *** scramble(int); int digest*(); int quiet();"
    " int bump(); static int go; static int shared; static int done; }",
    "-keep class w.Sub, w.Other, w.Lone { <init>(); }",
    "-keep interface w.Shape { int area(); }",
    "-keep class w.Finalizable { static int finalized; }")

_FIELD_KINDS = {"i": "I", "hidden": "I", "volatileI": "I", "j": "J", "f": "F", "d": "D", "z": "Z",
                "b": "B", "c": "C", "s": "S", "o": OBJECT, "next": BASE, "ints": "[I"}
FIELDS = [Field(prefix + name, kind, bool(prefix))
          for prefix in ("", "static_") for name, kind in _FIELD_KINDS.items()]
_I = f"{BASE}->i:I"
_STATIC_I = f"{BASE}->static_i:I"
_BUMP_STATIC = (f"sget v0, {_STATIC_I}", "add-int/lit8 v0, v0, 1", f"sput v0, {_STATIC_I}")


def _long_signature(words: int) -> str:
    dice, kinds = Dice(words), list[str]()
    while (left := words - sum(map(width, kinds))) > 0:
        kinds.append(dice.pick(("I", "I", "F", OBJECT, "J", "D")[:6 if left > 1 else 4]))
    return f"mix{words}({''.join(kinds)})I"


MIXERS = [_long_signature(words) for words in (2, 3, 4, 5, 6, 7, 8, 11, 15, 16, 17, 23, 30)]


def method(declaration: str, *code: str) -> str:
    """Returns a method with four local registers, and a line for each instruction."""
    body = "".join(f".line {line}\n{text}\n" for line, text in enumerate(code, 1))
    return f".method {declaration}\n.locals 4\n{body}.end method\n"


def constructor(parent: str, *code: str, parameters: str = "") -> str:
    return method(f"public constructor <init>({parameters})V",
                  f"invoke-direct {{p0}}, {parent}-><init>()V", *code, "return-void")


def class_of(declaration: str, parent: str, *members: str) -> str:
    return "\n".join([f'.class public {declaration}\n.super {parent}\n.source "Case.java"',
                      *members])


def throw_new(kind: str) -> tuple[str, ...]:
    return f"new-instance v0, {kind}", f"invoke-direct {{v0}}, {kind}-><init>()V", "throw v0"


def _mix_in(kind: str) -> list[str]:
    """Returns code that adds the value in v2 to the hash in v0."""
    to_int = {
        "J": ["invoke-static {v2, v3}, Ljava/lang/Long;->hashCode(J)I", "move-result v2"],
        "D": ["invoke-static {v2, v3}, Ljava/lang/Double;->hashCode(D)I", "move-result v2"],
        "F": ["invoke-static {v2}, Ljava/lang/Float;->floatToIntBits(F)I", "move-result v2"],
        OBJECT: [f"invoke-static {{v2}}, Lh/Trace;->identify({OBJECT})I", "move-result v2"],
    }.get(OBJECT if is_reference(kind) else kind, [])
    return [*to_int, "mul-int/lit8 v0, v0, 31", "add-int/2addr v0, v2"]


def _access(verb: str, field: Field) -> str:
    opcode = ("s" if field.static else "i") + verb + access_suffix(field.kind)
    return f"{opcode} v2, {'' if field.static else 'p0, '}{BASE}->{field.name}:{field.kind}"


def _digest(declaration: str, static: bool) -> str:
    code = [text for field in FIELDS if field.static == static
            for text in (_access("get", field), *_mix_in(field.kind))]
    return method(declaration, "const/4 v0, 0", *code, "return v0")


def _scramble(declaration: str, static: bool) -> str:
    code = []
    for at, field in enumerate(field for field in FIELDS if field.static == static):
        if is_reference(field.kind) or field.kind == "Z":
            code.append("const/4 v2, 0")
        else:
            code.append(f"mul-int/lit8 v2, {'p0' if static else 'p1'}, {(at + 1) * (-1) ** at}")
            if field.kind != "I":
                code.append(f"int-to-{NAMES[field.kind]} v2, v2")
        code.append(_access("put", field))
    return method(declaration, *code, "return-void")


def _mixer(signature: str) -> str:
    code, at = [], 0
    for kind in parameters_of(signature):
        suffix = "-object" if is_reference(kind) else "-wide" * (width(kind) - 1)
        code += [f"move{suffix}/from16 v2, p{at}", *_mix_in(kind)]
        at += width(kind)
    return method("public static " + signature, "const/4 v0, 0", *code, "return v0")


def _base() -> str:
    fields = [f".field public {'static ' * field.static}{'volatile ' * ('volatile' in field.name)}"
              f"{field.name}:{field.kind}" for field in FIELDS]
    return class_of(
        BASE, OBJECT, *fields,
        ".field public final fixed:I", ".field public static go:I",
        ".field public static shared:I", ".field public static volatile done:I",
        constructor(OBJECT, "const/4 v0, 7", f"iput v0, p0, {BASE}->fixed:I"),
        constructor(OBJECT, f"iput p1, p0, {BASE}->fixed:I", f"iput p1, p0, {_I}", parameters="I"),
        _digest("public final digest()I", False), _digest("public static digestStatics()I", True),
        _scramble("public final scramble(I)V", False), _scramble("public static reset(I)V", True),
        method("public quiet()I", "const/4 v0, 1", "return v0"),
        method("public overridden()I", "const/4 v0, 2", "return v0"),
        method("public final three()I", "const/4 v0, 3", "return v0"),
        method("public final nothing()V", "return-void"),
        method("public final getI()I", f"iget v0, p0, {_I}", "return v0"),
        method("public final setI(I)V", f"iput p1, p0, {_I}", "return-void"),
        method("public final bump()I", *_BUMP_STATIC, f"iget v0, p0, {_I}",
               "add-int/lit8 v0, v0, 1", f"iput v0, p0, {_I}", "return v0"),
        method("public hashCode()I", *_BUMP_STATIC, "return v0"),
        method(f"public toString(){STRING}", *_BUMP_STATIC, 'const-string v0, "base"',
               "return-object v0"))


def _calls() -> str:
    def static(signature: str, *code: str) -> str:
        return method("public static " + signature, *code)

    return class_of(
        CALLS, OBJECT, *map(_mixer, MIXERS),
        static(f"holdsLock({OBJECT})Z",
               f"invoke-static {{p0}}, Ljava/lang/Thread;->holdsLock({OBJECT})Z", "move-result v0",
               "return v0"),
        static("twice(I)I", "add-int v0, p0, p0", "return v0"),
        static("divide(II)I", "div-int v0, p0, p1", "return v0"),
        static("divideIndirectly(II)I", f"invoke-static {{p0, p1}}, {CALLS}->divide(II)I",
               "move-result v0", "return v0"),
        static("divideOrZero(II)I", ":try", "div-int v0, p0, p1", ":end", "return v0",
               ".catchall {:try .. :end} :caught", ":caught", "const/4 v0, 0", "return v0"),
        static("divideCatchingOther(II)I", ":try", "div-int v0, p0, p1", ":end", "return v0",
               f".catch {OOPS} {{:try .. :end}} :caught", ":caught", "const/4 v0, 0", "return v0"),
        static("failIfNegative(I)I", "if-ltz p0, :fail", "return p0", ":fail", *throw_new(OOPS)),
        static("fail()V", *throw_new(OOPS)),
        static("peek()I", f"sget v0, {_STATIC_I}", "return v0"),
        static("tick()I", *_BUMP_STATIC, "return v0"),
        static("tickIndirectly()V", f"invoke-static {{}}, {CALLS}->tick()I", "return-void"),
        # A cycle of calls whose only effect is in one of its methods.
        static("ping(I)I", "and-int/lit8 p0, p0, 3", "if-eqz p0, :done", "add-int/lit8 p0, p0, -1",
               f"invoke-static {{p0}}, {CALLS}->pong(I)I", ":done", "return p0"),
        static("pong(I)I", f"invoke-static {{p0}}, {CALLS}->ping(I)I", *_BUMP_STATIC, "return p0"),
        static(f"read({BASE})I", f"iget v0, p0, {_I}", "return v0"),
        static(f"write({BASE}I)V", f"iput p1, p0, {_I}", "return-void"),
        static("first([I)I", "const/4 v0, 0", "aget v0, p0, v0", "return v0"),
        static("setFirst([II)V", "const/4 v0, 0", "aput p1, p0, v0", "return-void"),
        static(f"same({OBJECT}){OBJECT}", "return-object p0"),
        static(f"sameBase({BASE}){BASE}", "return-object p0"),
        static(f"asShape({OBJECT}){SHAPE}", "return-object p0"),
        static(f"asBase({OBJECT}){BASE}", f"check-cast p0, {BASE}", "return-object p0"),
        static(f"countShapes([{SHAPE})I", "array-length v0, p0", "return v0"),
        static(f"fresh(){BASE}", f"new-instance v0, {BASE}",
               f"invoke-direct {{v0}}, {BASE}-><init>()V", "return-object v0"),
        static("freshInts()[I", "const/4 v0, 4", "new-array v0, v0, [I", "return-object v0"),
        static(f"baseOrNull(I){BASE}", "const/4 v0, 0", "if-ltz p0, :done",
               f"invoke-static {{}}, {CALLS}->fresh(){BASE}", "move-result-object v0", ":done",
               "return-object v0"),
        # These four resemble null checks.
        static(f"checkSecond({OBJECT}{OBJECT})V", "if-eqz p1, :fail", "return-void", ":fail",
               *throw_new(OOPS)),
        static(f"checkAndTick({OBJECT})V", "if-eqz p0, :fail", *_BUMP_STATIC, "return-void",
               ":fail", *throw_new(OOPS)),
        static(f"tickIfNull({OBJECT})V", "if-nez p0, :done",
               f"invoke-static {{}}, {CALLS}->tickIndirectly()V", ":done", "return-void"),
        static(f"checkNull({OBJECT})V", "if-nez p0, :fail", "return-void", ":fail",
               *throw_new(OOPS)))


def _intrinsics() -> str:
    checks = [method(f"public static {signature}", "if-nez p0, :done",
                     f"invoke-static {{}}, {INTRINSICS}->throwNpe()V", ":done", "return-void")
              for signature in (f"checkNotNull({OBJECT})V",
                                f"checkNotNullParameter({OBJECT}{STRING})V",
                                f"checkNotNullExpressionValue({OBJECT}{STRING})V")]
    return class_of(INTRINSICS, OBJECT, *checks, method(
        "public static throwNpe()V", *throw_new("Ljava/lang/NullPointerException;")))


def sources() -> list[str]:
    """Returns the smali text of each shared class."""
    finalized = f"{FINALIZABLE}->finalized:I"
    return [
        _base(), _calls(), _intrinsics(),
        class_of(LOG, OBJECT, *(method(
            f"public static log({kind})V",
            f"invoke-static {{{'p0, p1' if width(kind) == 2 else 'p0'}}}, Lh/Trace;->log({kind})V",
            "return-void") for kind in (*NUMBERS, OBJECT))),
        class_of("interface abstract " + SHAPE, OBJECT,
                 ".method public abstract area()I\n.end method"),
        class_of(SUB, BASE, ".implements " + SHAPE, ".field public hidden:I",
                 ".field public static static_hidden:I", constructor(BASE),
                 method("public overridden()I", f"invoke-virtual {{p0}}, {BASE}->bump()I",
                        "move-result v0", "return v0"),
                 method("public area()I", f"iget v0, p0, {_I}", "return v0")),
        class_of("final " + OTHER, BASE, constructor(BASE),
                 method("public overridden()I", *throw_new(OOPS))),
        class_of("final " + LONE, OBJECT, ".implements " + SHAPE, constructor(OBJECT),
                 method("public area()I", "const/4 v0, 4", "return v0")),
        class_of(NOISY, BASE, constructor(BASE, *_BUMP_STATIC),
                 constructor(BASE, f"sput-object p0, {BASE}->static_next:{BASE}",
                             "div-int p1, p1, p1", parameters="I")),
        class_of(OOPS, "Ljava/lang/RuntimeException;", constructor("Ljava/lang/RuntimeException;")),
        class_of(FINALIZABLE, OBJECT, ".field public static finalized:I", constructor(OBJECT),
                 method("protected finalize()V", f"sget v0, {finalized}", "add-int/lit8 v0, v0, 1",
                        f"sput v0, {finalized}", "return-void")),
        class_of("Lw/FinalizableChild;", FINALIZABLE, constructor(FINALIZABLE)),
    ]
