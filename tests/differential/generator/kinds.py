"""The types of generated values, named by their descriptors."""

import re

OBJECT = "Ljava/lang/Object;"
STRING = "Ljava/lang/String;"
BUILDER = "Ljava/lang/StringBuilder;"
THROWABLE = "Ljava/lang/Throwable;"
BASE = "Lw/Base;"
SUB = "Lw/Sub;"
OTHER = "Lw/Other;"
SHAPE = "Lw/Shape;"
LONE = "Lw/Lone;"
OOPS = "Lw/Oops;"
CALLS = "Lw/Calls;"
MISSING = "Lw/Missing;"
OBJECTS = "[" + OBJECT

NUMBERS = ("I", "J", "F", "D")
NARROW = ("Z", "B", "C", "S")
ARRAYS = ("[I", "[J", "[F", "[D", "[Z", "[B", "[C", "[S", OBJECTS)
NAMES = {"I": "int", "J": "long", "F": "float", "D": "double",
         "Z": "boolean", "B": "byte", "C": "char", "S": "short"}


def is_reference(kind: str) -> bool:
    return len(kind) > 1


def width(kind: str) -> int:
    return 2 if kind in ("J", "D") else 1


def held_as(kind: str) -> str:
    """Returns the kind of the variable that holds a field, element or result of this type."""
    return "I" if kind in NARROW else kind


def move_suffix(kind: str) -> str:
    """Returns the suffix of move, move-result and return."""
    return "-object" if len(kind) > 1 else "-wide" if kind in "JD" else ""


def access_suffix(kind: str) -> str:
    """Returns the suffix of field and array instructions."""
    return "-" + NAMES[kind] if kind in NARROW else move_suffix(kind)


def parameters_of(method: str) -> list[str]:
    return re.findall(r"\[*(?:L[^;]+;|.)", method[method.index("(") + 1:method.index(")")])


def result_of(method: str) -> str:
    return method[method.index(")") + 1:]
