"""Uses that the code does not show as calls: the library's, reflection, proxies and handles."""

from generator import control
from generator.builder import Var
from generator.kinds import CALLS, OBJECT, OBJECTS, STRING, parameters_of, width
from generator.programs import rules
from generator.programs.body import Body, arguments, instance, invoke, show, static_methods, value
from generator.programs.declarations import COMPARABLE, LIBRARY_LEVEL, RUNNABLE
from generator.programs.model import Type
from generator.programs.statements import some_object, use
from generator.support import BOOTSTRAP, CLASS, HANDLE, TOOLS
from generator.values import log, observe, variable
from generator.world import MIXERS

_REFLECT = "Ljava/lang/reflect/"
_UPDATER = "Ljava/util/concurrent/atomic/AtomicIntegerFieldUpdater;"


def library_call(b: Body) -> None:
    """Shows no result that could hold an identity hash."""
    if b.level <= LIBRARY_LEVEL or not (subject := some_object(b)):
        return
    roll, kinds = b.dice.below(4), b.program.types[subject.kind].kinds
    if RUNNABLE in kinds and roll:
        b.call("virtual", "Ljava/lang/Thread;->run()V",
               b.new("Ljava/lang/Thread;", RUNNABLE, subject))
    elif COMPARABLE in kinds and roll:
        order = b.result("static", "Ljava/util/Collections;->reverseOrder()Ljava/util/Comparator;")
        observe(b, b.result("interface", f"Ljava/util/Comparator;->compare({OBJECT}{OBJECT})I",
                            order, value(b, COMPARABLE), subject))
    elif roll == 0:
        observe(b, b.result("static", f"Ljava/util/Objects;->equals({OBJECT}{OBJECT})Z", subject,
                            value(b, OBJECT)))
    elif roll == 1:
        b.call("static", f"Ljava/util/Objects;->hashCode({OBJECT})I", subject)
    else:
        text = b.result("static", f"{STRING}->valueOf({OBJECT}){STRING}", subject)
        observe(b, b.result("virtual", f"{STRING}->equals({OBJECT})Z",
                            b.make("const-string", STRING, tail='"abc"'), text))


def _name(b: Body, name: str, reference: str) -> Var:
    """The comment tells the reducer what the string names."""
    return b.make("const-string", STRING, tail=f'"{name}"  # {reference}')


def _class(b: Body, named: Type) -> Var:
    if b.host.may_name(named) and b.dice.chance(0.7):
        return b.make("const-class", CLASS, tail=named.name)
    return b.result("static", f"{CLASS}->forName({STRING}){CLASS}",
                    _name(b, rules.java_name(named.name), named.name))


def _array(b: Body, kind: str, elements: list[Var]) -> Var:
    array = b.make("new-array", OBJECTS, b.constant("I", len(elements)), tail="[" + kind)
    for at, element in enumerate(elements):
        b.op("aput-object", None, element, array, b.constant("I", at))
    return array


def _open(b: Body, member: Var) -> None:
    b.call("virtual", f"{_REFLECT}AccessibleObject;->setAccessible(Z)V", member, b.constant("I", 1))


def _app_types(b: Body) -> list[Type]:
    return [each for each in b.program.own if each.origin == "app"]


def reflect_on_class(b: Body) -> None:
    named = b.dice.pick(_app_types(b))
    log(b, found := _class(b, named))
    if named.made and b.host.may_name(named) and any(
            not each.signature.parameters and b.may_call(each) for each in named.constructors):
        b.emit("nop  # -><init>()V")
        made = b.result("virtual", f"{CLASS}->newInstance(){OBJECT}", found)
        use(b, b.cast(made, named.name))


def reflect_on_method(b: Body) -> None:
    choices = [method for each in _app_types(b) for method in each.methods.values()
               if method.signature.level < b.level
               and set(method.signature.parameters) <= {"I", STRING}]
    if not choices or b.calls_left <= 0:
        return
    b.calls_left -= 1
    method = b.dice.pick(choices)
    kinds = method.signature.parameters
    receiver = b.constant(OBJECT, 0) if method.static else value(b, method.owner.name)
    heirs = [each for each in _app_types(b) if not each.interface and not method.static
             and each.find_method(method.text) is method]
    public = method.access == "public" and b.dice.chance(0.5)
    holder = b.dice.pick(heirs) if public and heirs else method.owner
    types = [b.make("sget-object", CLASS, tail=f"Ljava/lang/Integer;->TYPE:{CLASS}") if kind == "I"
             else b.make("const-class", CLASS, tail=kind) for kind in kinds]
    found = b.result(
        "virtual", f"{CLASS}->get{'' if public else 'Declared'}Method({STRING}[{CLASS})"
        f"{_REFLECT}Method;", _class(b, holder),
        _name(b, method.signature.name, "->" + method.text), _array(b, CLASS, types))
    _open(b, found)
    given = [b.result("static", "Ljava/lang/Integer;->valueOf(I)Ljava/lang/Integer;",
                      variable(b, "I"))
             if kind == "I" else variable(b, kind) for kind in kinds]
    with control.catching(b):
        log(b, b.result("virtual", f"{_REFLECT}Method;->invoke({OBJECT}{OBJECTS}){OBJECT}", found,
                        receiver, _array(b, OBJECT, given)))


def reflect_on_field(b: Body) -> None:
    choices = [field for each in _app_types(b) for field in each.fields.values()
               if sum(other.name == field.name for other in each.fields.values()) == 1]
    if not choices:
        return
    field = b.dice.pick(choices)
    receiver = b.constant(OBJECT, 0) if field.static else instance(b, field.owner.name)
    if not receiver:
        return
    holder, name = _class(b, field.owner), _name(b, field.name, "->" + field.text)
    if field.flags == ("volatile",) and field.kind == "I" and field.owner is b.host:
        updater = b.result("static", f"{_UPDATER}->newUpdater({CLASS}{STRING}){_UPDATER}",
                           holder, name)
        observe(b, b.result("virtual", f"{_UPDATER}->incrementAndGet({OBJECT})I",
                            updater, receiver))
        return
    found = b.result("virtual", f"{CLASS}->getDeclaredField({STRING}){_REFLECT}Field;",
                     holder, name)
    _open(b, found)
    log(b, b.result("virtual", f"{_REFLECT}Field;->get({OBJECT}){OBJECT}", found, receiver))
    if field.kind == "I" and "final" not in field.flags:
        b.call("virtual", f"{_REFLECT}Field;->setInt({OBJECT}I)V",
               found, receiver, variable(b, "I"))


def proxy(b: Body) -> None:
    choices = [each for each in b.nameable() if each.interface]
    if not choices:
        return
    proxied = b.dice.pick(choices)
    b.program.rules.append(rules.keep_class(proxied.name))
    made = b.cast(b.result("static", f"{TOOLS}->proxy({CLASS}){OBJECT}",
                           b.make("const-class", CLASS, tail=proxied.name)), proxied.name)
    for target in b.locals:
        if b.program.fits(proxied.name, target.kind):
            b.move(target, made)
    use(b, made)


def method_handle(b: Body) -> None:
    choices = [method for holder, method in static_methods(b) if holder is method.owner
               and not holder.interface and method.access != "protected" and all(
                   not b.program.is_object(kind) or b.host.may_name(b.program.types[kind])
                   for kind in (*parameters_of(method.text), method.signature.result))]
    if b.theme.min_sdk < 26 or not choices:
        return
    b.calls_left -= 1
    method = b.dice.pick(choices)
    handle = f"invoke-static@{method.owner.name}->{method.text}"
    prototype = method.text[method.text.index("("):]
    # smali counts too few outgoing registers for these calls, so an ordinary one makes room.
    words = 1 + sum(map(width, method.signature.parameters))
    mixer = next(each for each in MIXERS if sum(map(width, parameters_of(each))) >= words)
    b.call("static", f"{CALLS}->{mixer}", *(b.constant(kind, 0) for kind in parameters_of(mixer)))
    given = arguments(b, method.signature)
    result = None if prototype.endswith("V") else b.temporary(method.signature.result)
    if b.theme.min_sdk >= 28 and b.dice.chance(0.5):
        b.with_arguments("invoke-polymorphic", f"{HANDLE}->invoke({OBJECTS}){OBJECT}, {prototype}",
                         [b.make("const-method-handle", HANDLE, tail=handle), *given], result)
    else:
        site = f'site{b.dice.seed()}("call", {prototype}, {handle})@{TOOLS}->{BOOTSTRAP}'
        b.with_arguments("invoke-custom", site, given, result)
    show(b, result)


def look_at_caller(b: Body) -> None:
    b.call("static", f"{TOOLS}->logCaller()V")


def illegal_access(b: Body) -> None:
    """Throws IllegalAccessError. The member is kept, since the rules would allow widening it."""
    methods = [method for each in b.nameable() for method in each.methods.values()
               if method.static and method.signature.level < b.level and not b.host.may_use(method)]
    fields = [field for each in b.nameable() for field in each.fields.values()
              if field.static and field.kind == "I" and not b.host.may_use(field)]
    if b.locks or not methods:
        return
    with control.catching(b):
        if fields and b.dice.chance(0.5):
            field = b.dice.pick(fields)
            b.program.rules.append(rules.keep_member(field))
            observe(b, b.make("sget", "I", tail=f"{field.owner.name}->{field.text}"))
        else:
            method = b.dice.pick(methods)
            b.program.rules.append(rules.keep_member(method))
            invoke(b, method.owner, method)
