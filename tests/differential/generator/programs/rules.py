"""Keep rules: exactly what the code outside the app needs, and a few that nothing needs."""

import re
from typing import Iterator

from generator.dice import Dice
from generator.kinds import NAMES
from generator.programs.model import Field, Method, Program, Type


def java_name(kind: str) -> str:
    if kind[0] == "[":
        return java_name(kind[1:]) + "[]"
    return "void" if kind == "V" else NAMES.get(kind) or kind[1:-1].replace("/", ".")


def keep_class(name: str) -> str:
    return f"-keep class {java_name(name)}"


def keep_member(member: Method | Field, verb: str = "-keep") -> str:
    if isinstance(member, Field):
        text = f"{java_name(member.kind)} {member.name}"
    else:
        signature = member.signature
        result = "" if signature.name == "<init>" else java_name(signature.result) + " "
        text = f"{result}{signature.name}({','.join(map(java_name, signature.parameters))})"
    return f"{verb} class {java_name(member.owner.name)} {{ {text}; }}"


def needed_by(program: Program, outsider: Type, source: str) -> Iterator[str]:
    """Yields rules for all that a class outside the app names, overrides or has to implement."""
    for name, text in re.findall(r"(Lt/[^;]+;)(?:->(\S+))?", source):
        if not (named := program.types.get(name)):
            continue
        if named.origin == "app":
            yield keep_class(name)
        member = (next((each for each in named.constructors if each.text == text), None)
                  or named.find_method(text) or named.find_field(text))
        if member and member.owner.origin == "app":
            yield keep_member(member)
    # Of the classes that all cases share. In those, a rule also finds what is inherited.
    for name, member_name in re.findall(r"(L(?:w|kotlin)/[^;]+;)(?:->([^:(]+))?", source):
        members = "<init>(...)" if member_name == "<init>" else "*** {0}; *** {0}(...)".format(
            member_name)
        yield keep_class(name) + (f" {{ {members}; }}" if member_name else "")
    # A superclass's method may implement an interface only for the outsider.
    texts = {*outsider.methods, *(text for direct in outsider.interfaces
                                  for above in direct.supertypes for text in above.methods)}
    for above in outsider.supertypes:
        if above.origin == "app":
            yield from (keep_member(each) for each in above.methods.values() if each.text in texts)


def needless(dice: Dice, program: Program) -> Iterator[str]:
    """Rules only add protection, so any may be given."""
    for owner in dice.some([each for each in program.own if each.origin == "app"],
                           dice.pick((0, 0, 1, 3))):
        verb = dice.pick(("-keep", "-keepclassmembers", "-keepnames", "-keep,includecode",
                          "-keep,allowoptimization", "-keep,allowshrinking",
                          "-keepclasseswithmembers,includedescriptorclasses"))
        if owner.methods and dice.chance(0.6):
            yield keep_member(dice.pick(list(owner.methods.values())), verb)
        else:
            members = dice.pick(("*", "<fields>", "<init>(...)", "public <methods>"))
            yield f"{verb} class {java_name(owner.name)} {{ {members}; }}"
