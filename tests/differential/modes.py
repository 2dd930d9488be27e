"""The ways in which dexmill is asked to optimize, and the files that they need."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence

from generator import world
from generator.dice import Dice
from program import NAME, OUTSIDE, Case, Class

_CONFIG = {"reg-alloc": {"check": True}}


@dataclass(frozen=True)
class Mode:
    world: str  # shrink, open, closed, or widened: closed with -allowaccessmodification.
    renumber: bool = False
    library: bool = False
    profile: int = 0  # A seed, or 0 for no profile.
    speed_budget: int = 0

    @staticmethod
    def draw(dice: Dice, name: str) -> "Mode":
        profile = (1 + dice.seed()) * (name != "shrink" and dice.chance(0.4))
        return Mode(name, dice.chance(0.5), dice.chance(0.6), profile,
                    dice.pick((5, 50, 100)) * bool(profile))

    def __str__(self) -> str:
        return "+".join([self.world, *["renumber"] * self.renumber, *["lib"] * self.library,
                         *["profile"] * bool(self.profile)])

    @property
    def keeps_lines(self) -> bool:
        """Whether stack traces must be the input's even without retracing."""
        return self.world == "shrink" and not self.renumber

    def prepare(self, cases: Sequence[Case], shared: Sequence[Class], folder: Path,
                library: Path) -> list[str]:
        """Writes the files into `folder`, and returns the options to give there."""
        def given(option: str, name: str, text: str) -> list[str]:
            (folder / name).write_text(text + "\n")
            return [option, name]

        options = ["--preset", "shrink" if self.world == "shrink" else "default",
                   *given("--config", "config.json", json.dumps(_CONFIG)),
                   *["--renumber-lines"] * self.renumber, *["--lib", str(library)] * self.library]
        if self.world in ("closed", "widened"):
            rules = [*["-allowaccessmodification"] * (self.world == "widened"), *world.RULES,
                     *(rule.replace(NAME, case.name) for case in cases for rule in case.rules)]
            options += ["--closed-world", "--mapping", "none",
                        *given("--keep", "rules.pro", "\n".join(rules))]
        if self.profile:
            rows = [*self._rows(shared), *(row.replace(NAME, case.name) for case in cases
                                           for row in self._rows(case.classes))]
            options += ["--speed-budget", str(self.speed_budget), *given(
                "--profile", "profile.csv", "\n".join([
                    "index,name,appear100,appear#,avg_call,avg_order,avg_rank100,min_api_level",
                    *(f"{at},{row}" for at, row in enumerate(rows))]))]
        return options

    def _rows(self, classes: Sequence[Class]) -> Iterator[str]:
        """A method's row depends only on its name, so reducing a case leaves the others alone."""
        for each in classes:
            for name, prototype in re.findall(r"^\.method .*?(\S+)(\(\S+)$", each.text(), re.M):
                dice = Dice(f"{self.profile}{each.name}{name}{prototype}")
                if each.place != OUTSIDE and dice.chance(0.6):
                    yield (f"{each.name}.{name}:{prototype},{dice.pick((100, 100, 90, 40, 0.5))},1,"
                           f"{dice.pick((1, 5, 200, 3000, 100000, 4000000))},1,"
                           f"{dice.below(101)},21")
