"""Statements that call a program's methods, use its fields, and test, throw and lock objects."""

from generator import control, heap, values
from generator.builder import Var
from generator.kinds import CALLS, OBJECT, OOPS, held_as, move_suffix
from generator.programs.body import (Body, access, arguments, instance, invoke, show, static_fields,
                                     static_methods, store, test, value)
from generator.programs.declarations import EXCEPTION
from generator.programs.model import Field, Method, Type
from generator.values import log, mark, observe, variable


def some_object(b: Body) -> Var | None:
    """An object whose class may be less exactly known than it could be."""
    if b.objects and b.dice.chance(0.65):
        return b.dice.pick(b.objects)
    wanted = b.dice.pick(b.program.own).name
    if b.dice.chance(0.02):
        return b.constant(wanted, 0)
    return instance(b, wanted) or (b.dice.pick(b.objects) if b.objects else None)


def _holders(b: Body, subject: Var) -> list[Type]:
    return [each for each in b.program.types[subject.kind].supertypes if b.host.may_name(each)]


def instance_methods(b: Body, subject: Var) -> list[tuple[Type, Method]]:
    return [(holder, method) for holder in _holders(b, subject)
            for method in holder.visible_methods()
            if not method.static and b.may_call(method, b.program.types[subject.kind])
            and (method.access != "private" or holder is b.host)]


def instance_fields(b: Body, subject: Var) -> list[tuple[Type, Field]]:
    return [(holder, field) for holder in _holders(b, subject) for above in holder.chain
            for field in above.fields.values()
            if not field.static and holder.find_field(field.text) is field
            and b.host.may_use(field, b.program.types[subject.kind])]


def _take(b: Body, result: Var | None) -> None:
    if not result:
        return
    targets = [each for each in b.locals if b.program.fits(result.kind, each.kind)]
    if targets and b.dice.chance(0.4):
        b.move(b.dice.pick(targets), result)
    elif b.program.is_object(result.kind) and b.dice.chance(0.4):
        use(b, result)
    elif result.kind in b.pool and b.dice.chance(0.3):
        b.move(variable(b, result.kind), result)
    else:
        show(b, result)


def _call(b: Body, holder: Type, method: Method, receiver: Var | None = None,
          style: str = "") -> None:
    wanted = b.dice.chance(0.05 if method.signature.habits[-1] == "unused" else 0.85)
    _take(b, invoke(b, holder, method, receiver, style=style, use=wanted))


def _use_field(b: Body, holder: Type, field: Field, receiver: Var | None = None) -> None:
    habit = "free" if b.outside else field.habit
    writable = "final" not in field.flags and habit != "unwritten"
    if habit != "unread" and (not writable or b.dice.chance(0.65)):
        show(b, access(b, holder, field, receiver))
    if writable and b.dice.chance(0.6):
        store(b, holder, field, receiver)


def use(b: Body, subject: Var) -> None:
    if b.calls_left > 0 and b.dice.chance(0.8) and (methods := instance_methods(b, subject)):
        _call(b, *b.pick_callee(methods), subject)
    elif fields := instance_fields(b, subject):
        _use_field(b, *b.dice.pick(fields), subject)
    else:
        show(b, subject)


def use_object(b: Body) -> None:
    if subject := some_object(b):
        for _ in range(b.dice.pick((1, 1, 2))):
            with b.statement():
                use(b, subject)
    else:
        call_static(b)


def exercise(b: Body) -> None:
    """Makes an object, and calls several of its methods, whatever they throw."""
    kinds = [each.name for each in b.program.own if each.made]
    if kinds and (subject := instance(b, b.dice.pick(kinds))):
        for _ in range(b.dice.between(2, 5)):
            b.calls_left = 4
            with b.statement(), control.catching(b):
                use(b, subject)


def use_field(b: Body) -> None:
    subject = b.dice.pick(b.objects) if b.objects and b.dice.chance(0.6) else None
    if subject and (fields := instance_fields(b, subject)):
        _use_field(b, *b.dice.pick(fields), subject)
    elif statics := static_fields(b):
        near = [each for each in statics if each[1].owner is b.host]
        _use_field(b, *b.dice.pick(near if near and b.dice.chance(0.5) else statics))


def call_static(b: Body) -> None:
    if methods := static_methods(b):
        _call(b, *b.pick_callee(methods))
    else:
        use_field(b)


def call_super(b: Body) -> None:
    if not b.receiver or b.calls_left <= 0:
        return
    holders = [*b.host.chain[1:b.dice.pick((2, 2, 2, 3))] * (not b.host.interface),
               *b.host.interfaces * (b.theme.min_sdk >= 24)]
    choices = [(holder, method) for holder in holders if b.host.may_name(holder)
               for method in holder.visible_methods()
               if not method.static and not method.abstract and b.host.may_use(method, b.host)]
    same = [each for each in choices if each[1].text == b.method.text]
    lower = [each for each in choices if each[1].signature.level < b.level]
    if choices := (same if same and b.dice.chance(0.7) else lower):
        _call(b, *b.dice.pick(choices), b.receiver, style="super")


def recurse(b: Body) -> None:
    """Calls a method of the same level, often itself, while a parameter counts down."""
    if not b.countdown or b.calls_left <= 0 or b.depth > 1:
        return
    peers = [method for method in b.host.methods.values()
             if method.signature.level == b.level and method.signature.parameters[:1] == ("I",)
             and (method.static or b.receiver) and not method.target]
    if not peers:
        return
    method, skip = b.dice.pick(peers), b.label()
    left = b.make("and-int/lit8", "I", b.countdown, tail=3)
    b.countdown = None
    b.op("if-eqz", None, left, tail=skip)
    given = [b.make("add-int/lit8", "I", left, tail=-1), *arguments(b, method.signature)[1:]]
    show(b, invoke(b, b.host, method, None if method.static else b.receiver, given=given))
    b.emit(skip)


def cast(b: Body) -> None:
    if not (subject := some_object(b)):
        return
    related = [each for each in b.nameable() if b.program.fits(each.name, subject.kind)]
    tested = b.dice.pick(related if related and b.dice.chance(0.8) else b.nameable())
    skip = b.label()
    if b.dice.chance(0.9):
        b.op("if-eqz", None, test(b, subject, tested), tail=skip)
        mark(b)
    narrowed = b.cast(subject, tested.name)
    with b.statement():
        use(b, narrowed)
    b.emit(skip)


def reassign(b: Body) -> None:
    """Gives a variable objects of several classes, so that its calls have several targets."""
    if b.locals:
        target = b.dice.pick(b.locals)
        control.choose(b, lambda _: b.move(target, value(b, target.kind)))
        with b.statement():
            use(b, target)


def through_array(b: Body) -> None:
    element, zero = b.dice.pick(b.nameable()).name, b.constant("I", 0)
    array = b.make("new-array", OBJECT, b.constant("I", 1), tail="[" + element)
    with b.statement():
        b.op("aput-object", None, value(b, element if b.dice.chance(0.9) else OBJECT), array, zero)
    with b.statement():
        use(b, b.make("aget-object", element, array, zero))


def throw(b: Body) -> None:
    made = b.dice.chance(0.7) and instance(b, EXCEPTION)
    b.op("throw", None, made or b.new(OOPS))


def maybe_throw(b: Body) -> None:
    with control.sometimes(b), control.sometimes(b):
        throw(b)


def catch_own(b: Body) -> None:
    exceptions = [each.name for each in b.nameable() if EXCEPTION in each.kinds]
    with control.catching(b, [*b.dice.some(exceptions, 2), *control.caught_types(b)[:1]], 1):
        b.block(1, 2)
        if b.dice.chance(0.4):
            with b.statement():
                maybe_throw(b)


def lock_of(b: Body) -> Var:
    return b.receiver or b.make("const-class", OBJECT, tail=b.host.name)


def show_lock(b: Body) -> None:
    observe(b, b.result("static", f"{CALLS}->holdsLock({OBJECT})Z", lock_of(b)))


def synchronized(b: Body) -> None:
    # ART loses track of a lock whose register holds a constant null.
    subject = b.dice.pick([lock_of(b), *(each for each in b.objects if each not in b.locals)])
    with control.locked(b, subject):
        b.block(1, 2)
        with b.statement():
            show_lock(b)


def finish(b: Body, shown: bool = True) -> None:
    """Returns, after showing the checksum or adding it to the result."""
    signature, result = b.method.signature, None
    if signature.result == "I" and signature.habits[-1] != "constant" and shown:
        result = b.make("xor-int", "I", b.checksum, variable(b, "I"))
    else:
        if shown and b.dice.chance(0.85):
            with b.statement():
                log(b, b.checksum)
        if signature.result != "V":
            result = value(b, signature.result, signature.habits[-1], signature.seed - 1)
    give_back(b, result)


def give_back(b: Body, result: Var | None) -> None:
    if result:
        b.op("return" + move_suffix(held_as(result.kind)), None, result)
    else:
        b.emit("return-void")


def return_early(b: Body) -> None:
    if not b.locks:
        with control.sometimes(b):
            finish(b)


def _arithmetic(b: Body) -> None:
    result = variable(b, "I")
    for _ in range(b.dice.between(2, 5)):
        operator = b.dice.pick(("add", "mul", "xor", "shl", "rsub", "or", "div"))
        result = values.with_literal(b, operator, b.temporary("I"), result, b.dice.between(1, 40))
    b.move(variable(b, "I"), b.make("add-int", "I", result, variable(b, "I")))


def _throwing(b: Body) -> None:
    control.may_throw(b, variable(b, "I"))


def motif(b: Body) -> None:
    """Code that other methods have too, with their own registers and at times one difference."""
    if b.level < 2:
        return
    saved = b.level, b.objects, b.locals, b.calls_left
    b.level, b.objects, b.locals, b.calls_left = 2, [], [], 3
    seed, slip = b.dice.pick(b.program.motifs), b.dice.pick((0, 0, b.dice.between(3, 30)))
    with b.replaying(seed, slip):
        steps = b.dice.some((_arithmetic, _arithmetic, _throwing, heap.string_builder, heap.call,
                             heap.show_expression, heap.store_field, heap.long_call, use_object,
                             use_object, call_static, use_field, through_array, maybe_throw), 3)
    for at, step in enumerate(steps):
        with b.statement(), b.replaying(seed + at + 1, slip):
            step(b)
    b.level, b.objects, b.locals, b.calls_left = saved
