"""Statements that branch, loop, throw, catch and lock."""

from contextlib import contextmanager
from typing import Callable, Iterator, Sequence

from generator import values
from generator.builder import Builder, Var
from generator.kinds import BASE, CALLS, MISSING, OBJECT, OOPS, OTHER, SUB, THROWABLE, move_suffix
from generator.numbers import MAX, MIN, wrap
from generator.values import log, mark, observe, operand, variable
from program import Payload

RELATIONS = ("eq", "ne", "lt", "ge", "gt", "le")
_CAUGHT = ("", "", OOPS, THROWABLE, *(f"Ljava/lang/{name};" for name in (
    "ArithmeticException", "ArithmeticException", "NullPointerException", "NullPointerException",
    "ArrayIndexOutOfBoundsException", "IndexOutOfBoundsException", "ClassCastException",
    "ArrayStoreException", "NegativeArraySizeException", "RuntimeException", "Exception",
    "LinkageError")))


def branch(b: Builder, label: str) -> None:
    """Jumps to `label` under a random condition, often one that the method also tests elsewhere."""
    relation = b.dice.pick(RELATIONS)
    equality = b.dice.pick(RELATIONS[:2])
    with b.replaying(b.habit() if b.dice.chance(0.4) else b.dice.seed()):
        roll = b.dice.below(100)
        if roll < 25:
            b.op(f"if-{relation}z", None, operand(b, "I"), tail=label)
        elif roll < 55:
            b.op(f"if-{relation}", None, operand(b, "I"), operand(b, "I"), tail=label)
        elif roll < 67:
            b.op(f"if-{relation}z", None, values.comparison(b, b.temporary("I")), tail=label)
        elif roll < 82:
            b.op(f"if-{equality}z", None, operand(b, OBJECT), tail=label)
        elif roll < 89:
            b.op(f"if-{equality}", None, operand(b, OBJECT), operand(b, OBJECT), tail=label)
        elif roll < 95:
            b.op(f"if-{equality}z", None, values.type_test(b, b.temporary("I")), tail=label)
        else:
            sdk = b.make("sget", "I", tail="Landroid/os/Build$VERSION;->SDK_INT:I")
            level = b.constant("I", b.theme.min_sdk + b.dice.pick((-1, 0, 0, 1, 1, 40)))
            b.op(f"if-{relation}", None, sdk, level, tail=label)


def _skip_by_input(b: Builder, label: str) -> None:
    bit = b.make("and-int/lit8", "I", variable(b, "I"), tail=b.dice.pick((1, 1, 2, 4)))
    b.op("if-eqz", None, bit, tail=label)


@contextmanager
def sometimes(b: Builder) -> Iterator[None]:
    """Runs the enclosed code for some inputs only."""
    _skip_by_input(b, skip := b.label())
    yield
    b.emit(skip)


def choose(b: Builder, arm: Callable[[int], object], count: int = 2) -> None:
    """Runs one of `count` arms, which depends on the input. `arm(n)` emits the nth."""
    labels, end = [b.label() for _ in range(count - 1)], b.label()
    for label in labels:
        _skip_by_input(b, label)
    arm(0)
    for at, label in enumerate(labels, 1):
        b.goto(end)
        b.emit(label)
        arm(at)
    b.emit(end)


@contextmanager
def _leavable(b: Builder, *labels: str) -> Iterator[None]:
    outer, b.exits = b.exits, [*b.exits, *labels]
    yield
    b.exits = outer


def conditional(b: Builder) -> None:
    otherwise, end = b.label(), b.label()
    for _ in range(b.dice.pick((1, 1, 1, 2))):
        branch(b, otherwise)
    mark(b)
    b.block()
    b.goto(end)
    b.emit(otherwise)
    b.block(0, 2)
    b.emit(end)


def flag(b: Builder) -> None:
    """Branches on a value that earlier branches set, which invites forwarding them."""
    kind = b.dice.pick(("I", "I", BASE))
    decided, skip = b.temporary(kind), b.label()

    def arm(at: int) -> None:
        b.block(0, 1)
        if b.dice.chance(0.25):
            b.move(decided, operand(b, kind))
        elif kind == "I" or at == 0:
            b.load(decided, at)
        else:
            values.simple_value(b, decided)

    choose(b, arm, b.dice.between(2, 3))
    b.block(0, b.dice.below(2))
    b.op(b.dice.pick(("if-eqz", "if-nez")), None, decided, tail=skip)
    mark(b)
    b.block(0, 2)
    b.emit(skip)
    if b.dice.chance(0.5):
        observe(b, decided)


def loop(b: Builder) -> None:
    """A loop of a few rounds, at times with a second entry, which makes it irreducible."""
    head, middle, latch, end = (b.label() for _ in range(4))
    start = b.dice.pick((0, 0, 0, 1, -2, 126, MAX - 1, MIN + 1))
    step = b.dice.pick((1, 1, -1))
    counter = b.constant("I", start)
    rounds = (b.constant("I", b.dice.between(0, 3)) if b.dice.chance(0.5)
              else b.make("and-int/lit8", "I", variable(b, "I"), tail=3))
    b.op("add-int/lit8", rounds, rounds, tail=1)
    limit = b.make("add-int" if step > 0 else "sub-int", "I", counter, rounds)
    previous = b.copy(counter)
    test_first = b.dice.chance(0.5)
    if b.dice.chance(0.2):
        branch(b, middle)
    b.emit(head)
    if test_first:
        b.op("if-eq", None, counter, limit, tail=end)
    with _leavable(b, latch, end):
        if b.dice.chance(0.5):
            b.move(variable(b, "I"), counter)
        b.block(0, 2)
        b.emit(middle)
        if b.dice.chance(0.4):
            with b.statement():
                rotate(b)
        b.block(1, 2)
    b.emit(latch)
    b.move(previous, counter)
    b.op("add-int/lit8", counter, counter, tail=step)
    if test_first:
        b.goto(head)
    else:
        b.op("if-ne", None, counter, limit, tail=head)
    b.emit(end)
    if b.dice.chance(0.5):
        observe(b, b.dice.pick((previous, counter)))


def rotate(b: Builder) -> None:
    """Swaps or rotates variables, which in a loop makes a cycle of phis."""
    ring = b.dice.some(b.pool[b.dice.pick(b.variables).kind], b.dice.between(2, 5))
    for target, source in zip(ring, [*ring[1:], b.copy(ring[0])]):
        b.move(target, source)


def switch(b: Builder) -> None:
    dice = b.dice
    arms, default, end = [b.label() for _ in range(dice.between(1, 4))], b.label(), b.label()
    table, count = b.label(), dice.between(1, 7)
    if packed := dice.chance(0.5):
        first = min(dice.pick((0, 0, 1, -2, MIN, MAX, b.theme.ints[0])), MAX - count + 1)
        keys = list(range(first, first + count))
    else:
        near = dice.pick((0, values.number(b, "I")))
        keys = sorted({values.number(b, "I") if dice.chance(0.4) else wrap(near + dice.below(8))
                       for _ in range(count)})
    b.telling_ints += [*dice.some(keys, 3), wrap(keys[0] - 1), wrap(keys[-1] + 1)]
    targets = [dice.pick([*arms, *arms, default]) for _ in keys]
    key = b.copy(b.constant("I", dice.pick(keys)) if dice.chance(0.1) else variable(b, "I"))
    if dice.chance(0.3):
        b.op(dice.pick(("and-int/lit8", "rem-int/lit8")), key, key, tail=dice.pick((3, 7)))
    name = "packed-switch" if packed else "sparse-switch"
    rows = [str(keys[0]), *targets] if packed else [f"{k} -> {to}" for k, to in zip(keys, targets)]
    b.op(name, None, key, tail=table)
    b.emit(Payload("\n".join([table, "." + name, *rows, ".end " + name])))
    for label in (default, *arms):
        b.emit(label)
        with b.statement():
            mark(b)
            if dice.chance(0.4):
                observe(b, key)
        with _leavable(b, end):
            b.block(0, 1)
        if dice.chance(0.75):
            b.goto(end)
    b.emit(end)


@contextmanager
def catching(b: Builder, types: Sequence[str] = ("",), handler_size: int = 0) -> Iterator[None]:
    """Runs the enclosed code in a try, whose handlers show what they caught."""
    end, shared = b.label(), b.label() if b.dice.chance(0.2) else ""
    handlers = [(kind, shared or b.label()) for kind in sorted(types, key=lambda kind: not kind)]
    with b.guarded(*handlers):
        yield
    for label in dict.fromkeys(label for _, label in handlers):
        b.goto(end)
        b.emit(label)
        if b.dice.chance(0.75) and MISSING not in types:
            caught = b.receive("move-exception", b.temporary(THROWABLE))
            with b.statement():
                log(b, caught)
            if handler_size and b.dice.chance(0.15):
                with b.statement():
                    b.op("throw", None, caught)
        if b.dice.chance(0.7):
            with b.statement():
                mark(b)
        b.block(0, handler_size)
    b.emit(end)


def caught_types(b: Builder) -> list[str]:
    types = b.dice.some(_CAUGHT, b.dice.between(1, 3))
    if b.dice.chance(0.02):
        types.insert(0, MISSING)
    return list(dict.fromkeys([*types, ""] if b.dice.chance(0.4) else types))


def try_catch(b: Builder) -> None:
    with catching(b, caught_types(b), 2):
        b.block(1, 4)


def may_throw(b: Builder, target: Var) -> None:
    """Sets the int `target` by an instruction that throws for some inputs."""
    roll = b.dice.below(5)
    bit = b.make("and-int/lit8", "I", variable(b, "I"), tail=b.dice.pick((1, 2, 5, 6)))
    if roll < 2:
        b.binary(b.dice.pick(("div-int", "rem-int")), target, variable(b, "I"), bit)
    elif roll == 2:
        b.op("aget", target, variable(b, "[I"), bit)
    elif roll == 3:
        b.op("iget", target, variable(b, BASE), tail=f"{BASE}->i:I")
    else:
        b.call("static", f"{CALLS}->failIfNegative(I)I", variable(b, "I"), into=target)


def staged_try(b: Builder) -> None:
    """Changes variables between throwing instructions, and reads them in the handler."""
    watched = b.dice.some(b.variables, 3)
    stage = b.constant("I", 0)
    with catching(b, caught_types(b), 1):
        for at in range(b.dice.between(2, 5)):
            with b.statement():
                b.dice.pick((values.simple_value, values.compute))(b, b.dice.pick(watched))
            with b.statement():
                b.load(stage, at + 1)
                may_throw(b, b.dice.pick((stage, variable(b, "I"))))
            if b.dice.chance(0.2):
                with b.statement():
                    rotate(b)
    for value in (stage, *watched):
        with b.statement():
            observe(b, value)


@contextmanager
def locked(b: Builder, value: Var) -> Iterator[None]:
    """Runs the enclosed code as javac compiles a synchronized block."""
    lock, release, end = b.copy(value), b.label(), b.label()
    b.op("monitor-enter", None, lock)
    exits, b.exits = b.exits, []
    b.locks.append(lock)
    with b.guarded(("", release)):
        yield
        b.op("monitor-exit", None, lock)
    b.locks.pop()
    b.exits = exits
    b.goto(end)
    b.emit(release)
    with b.guarded(*[("", release)] * b.dice.below(2)):
        caught = b.receive("move-exception", b.temporary(THROWABLE))
        b.op("monitor-exit", None, lock)
    b.op("throw", None, caught)
    b.emit(end)


def synchronized(b: Builder) -> None:
    if len(b.variables) > 100:  # A lock that moves through scratch registers is hard to pair up.
        return
    roll = b.dice.below(6)
    subject = (b.make("const-class", OBJECT, tail=b.dice.pick((SUB, OTHER))) if roll == 0 else
               b.make("const-string", OBJECT, tail='"a"') if roll == 1 else
               b.result("static", f"{CALLS}->same({OBJECT}){OBJECT}", operand(b, OBJECT))
               if roll == 2 else b.copy(b.this) if roll == 3 and b.this else
               b.result("static", f"{CALLS}->sameBase({BASE}){BASE}", variable(b, BASE)))

    def show_lock() -> None:
        if b.dice.chance(0.7):
            with b.statement():
                observe(b, b.result("static", f"Ljava/lang/Thread;->holdsLock({OBJECT})Z", subject))

    with locked(b, subject):
        show_lock()
        b.block(0, 3)
    show_lock()


def finish(b: Builder) -> None:
    """Logs the checksum and returns."""
    if not b.may_return:
        return
    result = None if b.theme.result == "V" else variable(b, b.theme.result)
    with b.statement():
        log(b, b.checksum)
    for lock in reversed(b.locks):
        b.op("monitor-exit", None, lock)
    if result:
        b.op("return" + move_suffix(result.kind), None, result)
    else:
        b.emit("return-void")


def leave(b: Builder) -> None:
    """Under some condition breaks, continues, returns or throws."""
    if b.exits and b.dice.chance(0.7):
        branch(b, b.dice.pick(b.exits))
        return
    stay, roll = b.label(), b.dice.below(6)
    branch(b, stay)
    branch(b, stay)
    if roll < 3:
        finish(b)
    elif roll == 3:
        b.op("throw", None, b.constant(THROWABLE, 0))
    elif roll == 4:
        b.call("static", f"{CALLS}->fail()V")
    else:
        b.op("throw", None, b.new(OOPS))
    b.emit(stay)
