"""The declarations of a program, and Java's rules for finding and accessing them.

Every program ends because of levels: code may call only signatures, and construct only classes,
of a lower level than its own. Overrides share a signature, and so a level.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from generator.kinds import OBJECT


@dataclass(frozen=True)
class Signature:
    name: str
    parameters: tuple[str, ...]
    result: str
    level: int
    habits: tuple[str, ...]  # For each parameter and the result: free, constant or unused.
    seed: int  # Decides the constants.

    @cached_property
    def text(self) -> str:
        return f"{self.name}({''.join(self.parameters)}){self.result}"


@dataclass(eq=False)
class Method:
    owner: Type
    signature: Signature
    access: str  # Empty for package-private.
    flags: tuple[str, ...] = ()
    shape: str = ""  # See methods.py. Empty for any.
    target: Method | None = None  # What a bridge, accessor or factory calls.

    @property
    def static(self) -> bool:
        return "static" in self.flags

    @property
    def abstract(self) -> bool:
        return "abstract" in self.flags

    @property
    def text(self) -> str:
        return self.signature.text


@dataclass(eq=False)
class Field:
    owner: Type
    name: str
    kind: str
    access: str
    flags: tuple[str, ...]
    habit: str  # free, constant, unread or unwritten.
    seed: int

    @property
    def static(self) -> bool:
        return "static" in self.flags

    @property
    def text(self) -> str:
        return f"{self.name}:{self.kind}"


@dataclass(eq=False)
class Type:
    name: str
    parent: Type | None = None
    interfaces: tuple[Type, ...] = ()
    flags: tuple[str, ...] = ("public",)
    level: int = 0  # Of its constructors.
    made: bool = False  # Whether any code may instantiate it.
    origin: str = "app"  # Or library, or outside: code that dexmill does not see.
    methods: dict[str, Method] = field(default_factory=dict)
    constructors: list[Method] = field(default_factory=list)
    fields: dict[str, Field] = field(default_factory=dict)

    @property
    def interface(self) -> bool:
        return "interface" in self.flags

    @cached_property
    def package(self) -> str:
        return self.name.rpartition("/")[0]

    @cached_property
    def chain(self) -> list[Type]:
        """Itself and its superclasses, nearest first."""
        return [self, *(self.parent.chain if self.parent else ())]

    @cached_property
    def supertypes(self) -> list[Type]:
        """The chain, then every interface."""
        return list(dict.fromkeys([*self.chain, *(
            above for link in self.chain for direct in link.interfaces
            for above in direct.supertypes)]))

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The descriptors that its instances may be assigned to."""
        return frozenset(above.name for above in self.supertypes)

    def find_method(self, text: str) -> Method | None:
        return next((each.methods[text] for each in self.supertypes if text in each.methods), None)

    def find_field(self, text: str) -> Field | None:
        return next((each.fields[text] for each in self.supertypes if text in each.fields), None)

    def visible_methods(self) -> list[Method]:
        """What references through this type resolve to."""
        found: dict[str, Method] = {}
        for above in self.supertypes:
            for text, method in above.methods.items():
                if above is self or not (above.interface
                                         and (method.static or method.access == "private")):
                    found.setdefault(text, method)
        return list(found.values())

    def may_name(self, other: Type) -> bool:
        return (("public" in other.flags or other.package == self.package)
                and (other.origin != "outside" or self.origin == "outside"))

    def may_use(self, member: Method | Field, receiver: Type | None = None) -> bool:
        if member.access == "private":
            return member.owner is self
        if member.access == "public" or member.owner.package == self.package:
            return True
        return (member.access == "protected" and member.owner in self.chain
                and (member.static or (receiver is not None and self in receiver.chain)))


@dataclass
class Program:
    min_sdk: int
    types: dict[str, Type] = field(default_factory=dict)
    roots: list[Method] = field(default_factory=list)
    motifs: list[int] = field(default_factory=list)  # Seeds of code that recurs.
    extras: dict[str, str] = field(default_factory=dict)  # Classes given as text, by name.
    rules: list[str] = field(default_factory=list)
    reached: set[str] = field(default_factory=set)  # Signatures that the roots may lead to.

    @property
    def own(self) -> list[Type]:
        return [each for each in self.types.values() if each.origin != "library"]

    def is_object(self, kind: str) -> bool:
        """Whether values of this kind are the program's objects, and not numbers or strings."""
        return kind in self.types

    def fits(self, kind: str, wanted: str) -> bool:
        return kind == wanted or (kind in self.types
                                  and (wanted == OBJECT or wanted in self.types[kind].kinds))
