"""Says which cases go through dexmill together, at which minimum SDK and in which modes."""

from dataclasses import dataclass

from generator import cases
from generator.dice import Dice
from generator.programs import whole
from judge import Judge
from modes import Mode
from program import Case
from tools import Tools

MIN_SDKS = (26, 21, 30, 15, 24, 23, 28)
WORLDS = ("shrink", "open", "closed", "widened")
_SIZES = {"T": 400, "P": 30}


def spans(letter: str, count: int) -> list[range]:
    return [range(start, min(start + _SIZES[letter], count))
            for start in range(0, count, _SIZES[letter])]


def span_around(letter: str, number: int) -> range:
    start = number - number % _SIZES[letter]
    return range(start, start + _SIZES[letter])


@dataclass(frozen=True)
class Batch:
    tools: Tools
    seed: int
    letter: str  # T for single methods, P for programs.
    numbers: range
    worlds: tuple[str, ...]  # Empty for the seeded choice.

    @property
    def _index(self) -> int:
        return self.numbers.start // _SIZES[self.letter]

    @property
    def judge(self) -> Judge:
        turn = self._index + self.seed - 1
        worlds = self.worlds or (("shrink", WORLDS[1 + turn % 3]) if self.letter == "T"
                                 else WORLDS[turn % 3 != 0:])
        return Judge(self.tools, MIN_SDKS[turn % len(MIN_SDKS)], tuple(
            Mode.draw(Dice(f"{self.seed}:{self.letter}{self._index}:{world}"), world)
            for world in worlds))

    def cases(self) -> list[Case]:
        min_sdk = self.judge.min_sdk
        dex_files = Dice(f"{self.seed}:{self._index}").pick((1, 2, 2, 3))
        return [cases.generate(self.seed, number, min_sdk) if self.letter == "T"
                else whole.generate(self.seed, number, min_sdk, dex_files)
                for number in self.numbers]
