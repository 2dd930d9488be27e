"""Branches with equal or nearly equal code, aimed at merging blocks and tails, and at hoisting."""

from generator import control, heap
from generator.builder import Builder, Var
from generator.kinds import BASE, LONE, OBJECT, OOPS, OTHER, STRING, SUB
from generator.values import log, mark, observe, variable


def twin_blocks(b: Builder) -> None:
    """Arms that share statements, but may differ in lines, handlers, one choice or their ends."""
    dice = b.dice
    seed, first_line, budget = dice.seed(), b.line, min(b.budget, dice.pick((0, 0, 3)))
    same_lines, in_tries, slips = dice.chance(0.6), dice.chance(0.3), dice.chance(0.35)
    own_start, own_end, throws = dice.chance(0.5), dice.chance(0.35), dice.chance(0.4)
    returns = dice.chance(0.1)
    left = b.budget - 3

    def arm(at: int) -> None:
        if own_start:
            with b.statement():
                dice.pick((mark, heap.assign))(b)
        with control.catching(b, control.caught_types(b) if in_tries and at else ()):
            b.line, b.budget = first_line + (0 if same_lines else 100 * at), budget
            with b.replaying(seed, dice.between(1, 12) if slips and at else 0):
                if throws:
                    with b.statement():
                        control.may_throw(b, variable(b, "I"))
                b.block(1, 3)
                if returns:
                    with b.statement():
                        control.finish(b)
        if own_end:
            with b.statement():
                mark(b)

    control.choose(b, arm, dice.pick((2, 2, 3)))
    b.budget = left


def twin_types(b: Builder) -> None:
    """Arms that end in the same instructions on values of types that have no useful join."""
    dice = b.dice
    roll, seed, line = dice.below(7), dice.seed(), b.line
    arrays = dice.some(("[I", "[J", "[F", "[B", "[" + BASE), 2)
    result, made = variable(b, "I"), b.constant(OBJECT, 0)

    def start(at: int) -> Var:
        if roll == 0:
            return variable(b, arrays[at])
        if roll == 1:
            return variable(b, ("[I", "[F")[at])
        if roll == 2:
            return variable(b, ("I", BASE)[at])
        if roll == 3:
            return b.make("new-instance", BASE, tail=BASE)
        if roll == 4:
            return b.new((SUB, OTHER)[at])
        if roll == 5:
            return b.make("const-string", STRING, tail='"a"') if at else b.new(LONE)
        return b.make("new-instance", OOPS, tail=OOPS)

    def tail(value: Var) -> None:
        if roll == 0:
            b.op("array-length", result, value)
        elif roll == 1:
            b.op("aput", None, b.constant("I", 0x40000000), value, b.constant("I", 0))
        elif roll == 2:
            skip = b.label()
            b.op("if-eqz", None, value, tail=skip)
            mark(b)
            b.emit(skip)
        elif roll == 3:
            b.call("direct", f"{BASE}-><init>(I)V", value, result)
        elif roll == 4:
            b.call("virtual", f"{BASE}->bump()I", value, into=result)
        elif roll == 5:
            log(b, value)
        else:
            b.call("direct", f"{OOPS}-><init>()V", value)
        if roll > 2:
            b.move(made, value)

    def arm(at: int) -> None:
        value = b.copy(start(at))
        mark(b)
        b.line = line + (at if roll == 6 else 0)
        with b.replaying(seed), b.statement():
            tail(value)

    control.choose(b, arm)
    log(b, made)
    observe(b, result)
