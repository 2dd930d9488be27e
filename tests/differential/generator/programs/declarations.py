"""Draws a program's hierarchy and members, such that every class links."""

from dataclasses import replace

from generator.dice import Dice, weighted
from generator.kinds import OBJECT, STRING
from generator.programs.model import Field, Method, Program, Signature, Type
from program import NAME

EXCEPTION = "Ljava/lang/RuntimeException;"
RUNNABLE = "Ljava/lang/Runnable;"
COMPARABLE = "Ljava/lang/Comparable;"
LIBRARY_LEVEL = 2  # Of the methods that the library may call.
ROOT_LEVEL = 6

_PLAIN_KINDS = weighted((12, "I"), (3, "J"), (3, STRING), (2, "Z"), (1, "F"), (1, "D"), (1, "B"),
                        (1, "C"), (1, "S"), (1, "[I"))
_ACCESS = ("public", "public", "protected", "", "", "private")


def fixed(name: str, parameters: tuple[str, ...], result: str, level: int) -> Signature:
    return Signature(name, parameters, result, level, ("free",) * (len(parameters) + 1), 0)


OBJECT_METHODS = (fixed("toString", (), STRING, LIBRARY_LEVEL),
                  fixed("hashCode", (), "I", LIBRARY_LEVEL),
                  fixed("equals", (OBJECT,), "Z", LIBRARY_LEVEL))


def _add(owner: Type, signature: Signature, access: str, *flags: str, shape: str = "",
         target: Method | None = None) -> Method:
    method = Method(owner, signature, access, flags, shape, target)
    if signature.name == "<init>":
        owner.constructors.append(method)
    else:
        owner.methods[signature.text] = method
    return method


class _Declarer:
    def __init__(self, dice: Dice, min_sdk: int) -> None:
        self.dice = dice
        self.program = Program(min_sdk)
        self.has_defaults = min_sdk >= 24
        self.packages = "abc"[:dice.pick((1, 2, 2, 3, 3))]
        self.kinds: list[str] = []  # Of the app's own objects, the common ones several times.
        self.signatures = {(each.name, each.parameters): each for each in OBJECT_METHODS}
        # Unrelated classes draw from the same few signatures. Only the public ones are in
        # interfaces, since a class does not link if it implements one with less access.
        self.public: list[Signature] = []
        self.mixed: list[Signature] = []
        self.static: list[Signature] = []

    def library(self) -> None:
        types = self.program.types
        root = types[OBJECT] = Type(OBJECT, origin="library")
        types[EXCEPTION] = Type(EXCEPTION, root, origin="library")
        for each in types.values():
            _add(each, fixed("<init>", (), "V", 0), "public", "constructor")
        for name, signature in ((RUNNABLE, fixed("run", (), "V", LIBRARY_LEVEL)),
                                (COMPARABLE, fixed("compareTo", (OBJECT,), "I", LIBRARY_LEVEL))):
            types[name] = Type(name, root, flags=("public", "interface"), origin="library")
            _add(types[name], signature, "public", "abstract")

    def new_type(self, role: str, origin: str = "app") -> Type:
        """The role is I (interface), C (class), X (exception) or U (has only static members)."""
        dice, types = self.dice, self.program.types
        name = f"Lt/{NAME}/{dice.pick(self.packages)}/{role}{len(types)};"
        nameable = [each for each in types.values() if Type(name, origin=origin).may_name(each)]
        parents = [each for each in nameable if not each.interface and "final" not in each.flags
                   and each.name != OBJECT and (EXCEPTION in each.kinds) == (role == "X")]
        parent = types[OBJECT]
        if parents and (role == "X" or (role == "C" and dice.chance(0.75))):
            parent = dice.pick((parents[-1], parents[0], dice.pick(parents)))
        candidates = [each for each in nameable
                      if each.interface and (each.origin != "library" or dice.chance(0.3))]
        interfaces = dice.some(candidates, dice.pick((0, 0, 1, 1, 2, 3)) * (role in "IC"))
        flags = ("public",) * dice.chance(0.75) + (
            ("interface", "abstract") if role == "I" else ("final",) if role == "U" else
            dice.pick(((), (), (), (), ("abstract",), ("final",))) if origin == "app" else ())
        types[name] = Type(
            name, parent, tuple(interfaces), flags, max(parent.level, dice.pick((0,) * 6 + (2, 3))),
            role != "U" and "abstract" not in flags and (origin != "app" or dice.chance(0.88)),
            origin)
        return types[name]

    def kind(self) -> str:
        return self.dice.pick(self.kinds if self.dice.chance(0.35) else _PLAIN_KINDS)

    def habits(self, count: int) -> tuple[str, ...]:
        return tuple(self.dice.pick(("free", "free", "free", "constant", "unused"))
                     for _ in range(count + 1))

    def register(self, signature: Signature) -> Signature:
        while (signature.name, signature.parameters) in self.signatures:
            signature = replace(signature, name=signature.name + "x")
        self.signatures[signature.name, signature.parameters] = signature
        return signature

    def signature(self, near: list[Signature]) -> Signature:
        """At times an overload that collides with one of `near` when it loses a parameter."""
        dice = self.dice
        level = dice.pick((1, 1, 1, 2, 2, 3, 3, 4, 5))
        if near and dice.chance(0.35):
            base = dice.pick(near)
            at = dice.below(len(base.parameters) + 1)
            return self.register(Signature(
                base.name, (*base.parameters[:at], self.kind(), *base.parameters[at:]),
                base.result, level,
                (*["free"] * at, dice.pick(("constant", "unused")),
                 *["free"] * (len(base.parameters) - at + 1)), dice.seed()))
        parameters = tuple(self.kind() for _ in range(dice.pick((0, 0, 1, 1, 1, 2, 2, 3, 7))))
        return self.register(Signature(
            f"m{len(self.signatures)}", parameters, dice.pick(("V", "I", self.kind(), self.kind())),
            level, self.habits(len(parameters)), dice.seed()))

    def pooled(self, pool: list[Signature], owner: Type) -> Signature:
        if pool and self.dice.chance(0.35):
            return self.dice.pick(pool)
        pool.append(self.signature([method.signature for method in owner.visible_methods()]))
        return pool[-1]

    def fields(self, owner: Type) -> None:
        dice = self.dice
        for _ in range(dice.pick((0, 0, 1)) if owner.interface else dice.between(0, 4)):
            static = owner.interface or not owner.constructors or dice.chance(0.4)
            flags = ("static",) * static + (("final",) if owner.interface else dice.pick(
                ((), (), (), (), ("final",), ("final",), ("volatile",))))
            name = f"s{dice.below(1000000)}" if static else f"f{dice.below(3)}"
            field = Field(owner, name, self.kind(),
                          "public" if owner.interface else dice.pick(_ACCESS), flags,
                          dice.pick(("free",) * 4 + ("constant",) * 2 + ("unread", "unwritten")),
                          dice.seed())
            owner.fields[field.text] = field

    def constructors(self, owner: Type) -> None:
        dice = self.dice
        parameters = tuple(self.kind() for _ in range(dice.pick((0, 0, 1, 1, 2))))
        for at in range(dice.pick((1, 1, 2, 3))):
            _add(owner, Signature("<init>", parameters, "V", owner.level,
                                  self.habits(len(parameters)), dice.seed()),
                 dice.pick(_ACCESS if at else ("public",) * 5 + ("protected",)), "constructor")
            parameters += (self.kind(),)

    def virtual(self, owner: Type, signature: Signature, concrete: bool = False,
                target: Method | None = None) -> None:
        dice, text = self.dice, signature.text
        if text in owner.methods or any(
                text in above.methods and "final" in above.methods[text].flags
                for above in owner.chain):
            return
        access = dice.pick(_ACCESS) if signature in self.mixed and not concrete else "public"
        flags: tuple[str, ...] = ()
        if target:
            flags = ("bridge", "synthetic")
        elif owner.interface:
            flags = () if self.has_defaults and dice.chance(0.5) else ("abstract",)
        elif "abstract" in owner.flags and access != "private" and dice.chance(0.4):
            flags = ("abstract",)
        elif dice.chance(0.2):
            flags = (dice.pick(("final", "final", "declared-synchronized")),)
        _add(owner, signature, access, *flags, shape="forward" * bool(target), target=target)

    def overrides(self, owner: Type) -> None:
        rate = self.dice.pick((0.1, 0.3, 0.7) if owner.origin == "app" else (0.5, 0.9))
        for method in owner.visible_methods():
            if method.static or (method.signature in OBJECT_METHODS and owner.interface):
                continue
            definers = [above for above in owner.supertypes if method.text in above.methods]
            nearest = [each for each in definers if not any(
                other is not each and each.name in other.kinds for other in definers)]
            lacking = (method.abstract or len(nearest) > 1
                       or nearest[0].methods[method.text].abstract
                       if method.owner.interface else method.abstract)
            # The few that stay lacking throw AbstractMethodError, or conflict.
            if lacking and "abstract" not in owner.flags and self.dice.chance(0.98):
                self.virtual(owner, method.signature, concrete=True)
            elif self.dice.chance(rate) and (method.access != "private" or self.dice.chance(0.5)) \
                    and (method.signature in self.mixed or method.access == "public"):
                self.virtual(owner, method.signature)

    def helpers(self, owner: Type) -> None:
        """Adds what compilers add: accessors of private methods, and bridges. And factories."""
        dice = self.dice
        for method in list(owner.methods.values()):
            old = method.signature
            if method.abstract or old.level >= ROOT_LEVEL - 1 or method.target:
                continue
            if method.access == "private" and dice.chance(0.6):
                parameters = (owner.name,) * (not method.static) + old.parameters
                # Under the method's own name, it collides with that method made static.
                _add(owner, self.register(fixed(
                    dice.pick(("access$000", old.name)), parameters, old.result, old.level + 1)),
                     "public" if owner.interface else dice.pick(("", "public")), "static",
                     "synthetic", shape="forward", target=method)
            elif not method.static and not owner.interface and dice.chance(0.15):
                *erased, result = (OBJECT if self.program.is_object(kind) else kind
                                   for kind in (*old.parameters, old.result))
                self.public.append(self.register(
                    fixed(old.name, tuple(erased), result, old.level + 1)))
                self.virtual(owner, self.public[-1], target=method)
        if owner.made and dice.chance(0.3 if "public" in owner.flags else 0.9):
            result = dice.pick([each for each in owner.supertypes if each.origin != "library"]).name
            _add(owner, self.register(fixed("make", ("I",), result, owner.level + 1)), "public",
                 "static", shape="forward", target=dice.pick(owner.constructors))

    def members(self, owner: Type, only_static: bool) -> None:
        dice = self.dice
        if not owner.interface and not only_static:
            self.constructors(owner)
        self.fields(owner)
        self.overrides(owner)
        if EXCEPTION in owner.kinds and dice.chance(0.8):
            return
        for _ in range(0 if only_static else dice.between(1, 3)):
            public = owner.interface or dice.chance(0.4)
            self.virtual(owner, self.pooled(self.public if public else self.mixed, owner))
        if owner.constructors and EXCEPTION not in owner.kinds and dice.chance(0.25):
            self.virtual(owner, dice.pick(OBJECT_METHODS))
        if owner.interface and self.has_defaults and dice.chance(0.2):
            _add(owner, self.signature([]), "private")
        if owner.interface and self.has_defaults and dice.chance(0.3):
            _add(owner, self.signature([]), "public", "static")
        for _ in range(0 if owner.interface else dice.between(0, 2) + 3 * only_static):
            _add(owner, self.pooled(self.static, owner), dice.pick(("public", *_ACCESS)), "static",
                 *("declared-synchronized",) * dice.chance(0.05))
        self.helpers(owner)


def declare(dice: Dice, min_sdk: int) -> Program:
    declarer = _Declarer(dice, min_sdk)
    declarer.library()
    program = declarer.program
    roles = ("I" * dice.between(0, 5) + "C" * dice.pick((2, 4, 6, 8, 14)) + "X" * dice.below(3)
             + "U" * dice.between(1, 2))
    types = [declarer.new_type(role) for role in roles]
    declarer.kinds = [OBJECT, OBJECT, *(dice.pick(each.supertypes[:-1] or each.supertypes).name
                                        for each in types if each.made for _ in range(2)),
                      *(each.name for each in types if "final" not in each.flags)]
    for role, owner in zip(roles, types):
        declarer.members(owner, role == "U")
    for _ in range(dice.pick((0, 0, 1, 2))):
        owner = declarer.new_type("C", "outside")
        declarer.constructors(owner)
        declarer.overrides(owner)

    main = Type(f"Lt/{NAME}/a/Main;", program.types[OBJECT], flags=("public", "final"))
    program.types[main.name] = main
    hosts = [main, *(each for each in types if "public" in each.flags and each.constructors)]
    for at in range(2 + len(types) // 4):
        parameters = ("I", "I", "J", *(dice.pick(declarer.kinds) for _ in range(2)))
        program.roots.append(_add(dice.pick(hosts), fixed(f"root{at}", parameters, "V", ROOT_LEVEL),
                                  "public", "static", shape="root"))
    program.motifs = [dice.seed(), dice.seed(), dice.below(4)]  # Other programs have the last too.
    return program
