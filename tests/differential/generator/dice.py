"""Random choices that can be made again, exactly or with one difference."""

import random
from typing import Sequence, TypeVar

T = TypeVar("T")


class Dice:
    """Every choice takes one draw, so equal seeds stay in step after one differing pick."""

    def __init__(self, seed: int | str, slip: int = 0) -> None:
        """With `slip` = N, the Nth pick takes the neighbour of what it would have taken."""
        self._draw = random.Random(seed).random
        self._picks_to_slip = slip

    def below(self, bound: int) -> int:
        return int(self._draw() * bound)

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def chance(self, probability: float) -> bool:
        return self._draw() < probability

    def seed(self) -> int:
        return self.below(1 << 48)

    def pick(self, options: Sequence[T]) -> T:
        self._picks_to_slip -= 1
        return options[self.below(len(options)) - (self._picks_to_slip == 0)]

    def some(self, options: Sequence[T], count: int) -> list[T]:
        """Returns up to `count` different options, in random order."""
        left = list(options)
        return [left.pop(self.below(len(left))) for _ in range(min(count, len(left)))]


def weighted(*entries: tuple[int, T]) -> list[T]:
    """Returns a list to pick from, which holds each entry as often as its weight says."""
    return [entry for weight, entry in entries for _ in range(weight)]
