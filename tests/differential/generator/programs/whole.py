"""Puts a program together: its classes' text, its DEX files, its rules and the calls to make."""

from typing import Callable

from generator import cases, control, heap, world
from generator.builder import Builder, Theme
from generator.dice import Dice, weighted
from generator.kinds import NUMBERS, OBJECT, STRING
from generator.numbers import corner
from generator.programs import indirect, rules, special, statements
from generator.programs.body import Body, own
from generator.programs.declarations import OBJECT_METHODS, ROOT_LEVEL, declare, fixed
from generator.programs.methods import define
from generator.programs.model import Field, Method, Program, Type
from program import NAME, OUTSIDE, Case, Class, Part, Statement

_CALLS_PER_PROGRAM = 3

_COMMON: list[Callable[[Body], None]] = weighted(
    (10, statements.use_object), (6, statements.call_static), (8, statements.use_field),
    (3, statements.call_super), (2, statements.cast), (2, statements.reassign),
    (1, statements.recurse), (1, statements.through_array), (1, statements.maybe_throw),
    (1, statements.return_early), (1, indirect.library_call))
_RARE: list[Callable[[Body], None]] = weighted(
    (3, indirect.library_call), (2, indirect.reflect_on_class), (2, indirect.reflect_on_method),
    (2, indirect.reflect_on_field), (2, indirect.proxy), (2, indirect.method_handle),
    (1, indirect.look_at_caller), (1, indirect.illegal_access), (2, special.use_enum),
    (1, special.serialize), (2, statements.show_lock), (2, statements.recurse))
_NESTING: list[Callable[[Builder], None]] = weighted(
    (3, control.conditional), (2, control.loop), (1, control.switch), (3, control.try_catch),
    (1, control.flag), (2, own(statements.catch_own)), (2, own(statements.synchronized)))


def _themes(dice: Dice, min_sdk: int) -> tuple[Theme, Theme]:
    """Returns the app's theme, and that of the code outside it, whose needs the rules can state."""
    plain: list[Callable[[Builder], None]] = [*map(own, _COMMON), heap.assign, heap.show,
                                              heap.show_expression]
    simple = [*plain, *dice.some(cases.SIMPLE, 2), *map(own, dice.some(_RARE, dice.below(4)) * 2),
              *[own(statements.motif)] * dice.pick((0, 3, 12))]
    ints = [corner(dice, "I"), dice.between(-3, 10), dice.between(0, 3)]
    no_nesting: list[Callable[[Builder], None]] = []
    app, outside = (Theme(
        min_sdk=min_sdk, kinds=("I", "J", STRING, dice.pick(NUMBERS)),
        fields=dice.some(world.FIELDS, 2), arrays=("[I",), ints=ints, statements=each + nesting,
        simple_statements=each, result="V", line_rate=dice.pick((1, 1, 0.3)))
        for each, nesting in ((simple, _NESTING), (plain[:len(_COMMON)], no_nesting)))
    return app, outside


def _field(dice: Dice, field: Field) -> str:
    initial = {"I": "7", "J": "-3L", "Z": "true", "F": "-0.0f", STRING: '"abc"'}.get(field.kind)
    return " ".join(filter(None, (
        ".field", field.access, *field.flags, field.text,
        f"= {initial}" if initial and field.static and dice.chance(0.4) else "")))


def _class(dice: Dice, owner: Type, place: int, bodies: dict[Method, tuple[Part, ...]]) -> Class:
    assert owner.parent
    source = dice.pick((owner.name[:-1].rpartition("/")[2] + ".java", "Shared.kt"))
    parts: list[Part] = [" ".join((".class", *owner.flags, owner.name)),
                         f".super {owner.parent.name}", f'.source "{source}"']
    parts += [Statement((f".implements {each.name}",)) for each in owner.interfaces]
    parts += [Statement((_field(dice, each),), each.text) for each in owner.fields.values()]
    for method, text in bodies.items():
        if method.owner is not owner:
            continue
        if method.shape == "driver":
            parts += [Statement(text), world.constructor(OBJECT)]
        elif method.signature in OBJECT_METHODS:
            parts += text  # The reducer must leave these: Object's own show an identity hash.
        else:
            unseen = method.signature.name in ("<clinit>", "run", "compareTo")
            parts.append(Statement(text, "" if unseen else method.text))
    return Class(owner.name, place, tuple(parts))


def _bodies(dice: Dice, program: Program, run: Method) -> dict[Method, tuple[Part, ...]]:
    """Callers come first, so that each knows whether it can be reached."""
    methods = [run]
    for owner in program.own:
        methods += [*owner.constructors, *owner.methods.values()]
        if owner.origin == "app" and dice.chance(
                0.55 if any(each.static for each in owner.fields.values()) else 0.12):
            methods.append(Method(owner, fixed("<clinit>", (), "V", dice.between(1, 4)), "",
                                  ("static", "constructor")))
    themes = _themes(dice, program.min_sdk)
    bare_rate = dice.pick((0, 0, 0, 0.2, 1))  # The share of methods without lines.
    return {method: define(dice, themes[method.owner.origin == "outside"], program, method,
                           not dice.chance(bare_rate))
            for method in sorted(methods, key=lambda each: -each.signature.level)}


def generate(seed: int, number: int, min_sdk: int, dex_files: int) -> Case:
    """Returns the same program whenever it is given the same arguments."""
    dice = Dice(f"{seed}:P{number}")
    program = declare(dice, min_sdk)
    driver = Type(f"Lt/{NAME};", program.types[OBJECT], origin="outside")
    run = Method(driver, fixed("run", ("I", "I", "J"), "V", ROOT_LEVEL + 1), "public", ("static",),
                 "driver")
    driver.methods[run.text] = run
    bodies, classes = _bodies(dice, program, run), []
    for owner in (driver, *program.own):
        outside = owner.origin == "outside"
        classes.append(_class(dice, owner, OUTSIDE if outside else dice.below(dex_files), bodies))
        if outside:
            program.rules += rules.needed_by(program, owner, classes[-1].text())
    classes += [Class(name, dice.below(dex_files), (text,))
                for name, text in program.extras.items()]
    calls = [f"{min_sdk} I{dice.between(-2, 9)} I{dice.pick((0, 1, 7, corner(dice, 'I')))}"
             f" J{corner(dice, 'J')}" for _ in range(_CALLS_PER_PROGRAM)]
    return Case(f"P{number}", tuple(classes), "-", tuple(calls),
                tuple(dict.fromkeys([*program.rules, *rules.needless(dice, program)])))
