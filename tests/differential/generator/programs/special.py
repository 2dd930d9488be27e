"""Classes that the runtime reaches by name: an enum, and one that is serialized."""

from generator.dice import Dice
from generator.kinds import OBJECT, STRING
from generator.programs.body import Body
from generator.support import CLASS, TOOLS
from generator.values import log, observe, variable
from generator.world import LOG_INT, class_of, constructor, method
from program import NAME

_ENUM = "Ljava/lang/Enum;"
_COLOUR, _SAVED, _UNSAVED = (f"Lt/{NAME}/b/{name};" for name in ("Colour", "Saved", "Unsaved"))
_CONSTANTS = ("RED", "GREEN", "BLUE")


def _announce(number: int) -> tuple[str, str]:
    return f"const/16 v0, {number}", f"invoke-static {{v0}}, {LOG_INT}"


def _enum(dice: Dice) -> str:
    everything = f"{_COLOUR}->$VALUES:[{_COLOUR}"
    code = ["const/4 v3, 3", f"new-array v3, v3, [{_COLOUR}", *_announce(3000) * dice.below(2)]
    for at, name in enumerate(_CONSTANTS):
        code += [f"new-instance v0, {_COLOUR}", f'const-string v1, "{name}"', f"const/4 v2, {at}",
                 f"invoke-direct {{v0, v1, v2}}, {_COLOUR}-><init>({STRING}I)V",
                 f"sput-object v0, {_COLOUR}->{name}:{_COLOUR}", "aput-object v0, v3, v2"]
    return class_of(
        "final enum " + _COLOUR, _ENUM,
        *(f".field public static final enum {name}:{_COLOUR}" for name in _CONSTANTS),
        f".field private static final synthetic $VALUES:[{_COLOUR}",
        method("static constructor <clinit>()V", *code, f"sput-object v3, {everything}",
               "return-void"),
        method(f"private constructor <init>({STRING}I)V",
               f"invoke-direct {{p0, p1, p2}}, {_ENUM}-><init>({STRING}I)V", "return-void"),
        method(f"public static values()[{_COLOUR}", f"sget-object v0, {everything}",
               f"invoke-virtual {{v0}}, [{_COLOUR}->clone(){OBJECT}", "move-result-object v0",
               f"check-cast v0, [{_COLOUR}", "return-object v0"))


def use_enum(b: Body) -> None:
    if _COLOUR not in b.program.extras:
        b.program.extras[_COLOUR] = _enum(Dice(b.dice.seed()))
    roll, name = b.dice.below(4), b.dice.pick(_CONSTANTS)
    if roll == 0:
        observe(b, b.make("array-length", "I",
                          b.result("static", f"{_COLOUR}->values()[{_COLOUR}")))
    elif roll == 1:
        every = b.result("static", f"Ljava/util/EnumSet;->allOf({CLASS})Ljava/util/EnumSet;",
                         b.make("const-class", CLASS, tail=_COLOUR))
        log(b, b.result("virtual", f"{OBJECT}->toString(){STRING}", every))
    else:
        colour = (b.make("sget-object", _COLOUR, tail=f"{_COLOUR}->{name}:{_COLOUR}") if roll == 2
                  else b.result("static", f"{_ENUM}->valueOf({CLASS}{STRING}){_ENUM}",
                                b.make("const-class", CLASS, tail=_COLOUR),
                                b.make("const-string", STRING, tail=f'"{name}"')))
        observe(b, b.result("virtual", f"{_ENUM}->ordinal()I", colour))


def _serializable(dice: Dice) -> str:
    """Without a serialVersionUID, the stream holds a hash of the class's members and flags."""
    optional = [
        ".field private static final serialVersionUID:J = 7L",
        method("public unused(I)V", "return-void"),
        method("static constructor <clinit>()V", "return-void"),
        *(method(f"private {verb}Object({stream})V", *_announce(3100 + len(verb)),
                 f"invoke-virtual {{p1}}, {stream}->default{verb.title()}Object()V", "return-void")
          for verb, stream in (("read", "Ljava/io/ObjectInputStream;"),
                               ("write", "Ljava/io/ObjectOutputStream;"))),
        *(method(f"{dice.pick(('private', 'protected'))} {name}(){OBJECT}",
                 *_announce(3200 + len(name)), "return-object p0")
          for name in ("readResolve", "writeReplace"))]
    return class_of(
        _SAVED, _UNSAVED, ".implements Ljava/io/Serializable;", ".field private unread:I",
        ".field private unwritten:I", ".field private transient lost:I", ".field final kept:I",
        *dice.some(optional, dice.below(len(optional))),
        method("public constructor <init>(II)V",
               f"invoke-direct {{p0, p1}}, {_UNSAVED}-><init>(I)V",
               f"iput p1, p0, {_SAVED}->unread:I", f"iput p1, p0, {_SAVED}->kept:I",
               "const/4 v0, 5", f"iput v0, p0, {_SAVED}->lost:I", "return-void"),
        method("public sum(I)I", f"iget v0, p0, {_SAVED}->kept:I",
               *(text for name in (f"{_SAVED}->lost", f"{_SAVED}->unwritten", f"{_UNSAVED}->base")
                 for text in (f"iget v1, p0, {name}:I", "add-int/2addr v0, v1")), "return v0"))


def serialize(b: Body) -> None:
    if _SAVED not in b.program.extras:
        b.program.extras[_SAVED] = _serializable(Dice(b.dice.seed()))
        b.program.extras[_UNSAVED] = class_of(
            _UNSAVED, OBJECT, ".field protected base:I", constructor(OBJECT, *_announce(3300)),
            constructor(OBJECT, "const/4 v0, 3", f"iput v0, p0, {_UNSAVED}->base:I",
                        parameters="I"))
    saved = b.new(_SAVED, "II", variable(b, "I"), b.constant("I", 1))
    copy = b.cast(b.result("static", f"{TOOLS}->copy({OBJECT}){OBJECT}", saved), _SAVED)
    observe(b, b.result("virtual", f"{_SAVED}->sum(I)I", copy, b.constant("I", 2)))
