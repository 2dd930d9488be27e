"""What must hold for a program that runs on ART. Beside NAME.jar are its rules, its class files,
the name of its main class and what it prints."""

from pathlib import Path

from dex_files import dex_size
from jobs import closed_world, rules_of
from judging import ART, CORE_LIBRARY, LINE_OPTIONS, check_verifies, minify, optimize, require, run

# This program's tests draw their data at random, so no two runs do the same work.
NOISE = {"commons-codec": 0.02}
# Coroutines that contend for a lock on several threads do more or less work by chance.
ONE_WORKER = [f"-Dkotlinx.coroutines.scheduler.{limit}.pool.size=1" for limit in ("core", "max")]


def check_prints_the_same(jar: Path, program: Path, *options: str | Path) -> None:
    main_class = program.with_suffix(".main").read_text().strip()
    printed = run(ART / "art-run", *options, "-cp", jar, main_class, cwd=jar.parent)
    require(printed == program.with_suffix(".expected").read_bytes(), f"{jar} prints other text")


def instructions_executed(jar: Path, program: Path, *options: str | Path) -> int:
    cost = jar.with_suffix(".cost")
    check_prints_the_same(jar, program, "--cost", cost, *ONE_WORKER, *options)
    return int(dict(map(str.split, cost.read_text().splitlines()))["instructions"])


def optimized(jar: Path, name: str, *options: str | Path) -> Path:
    output = jar.with_stem(name)
    optimize(jar, output, *options)
    check_verifies(jar, output, jar.parent)
    return output


def check_program(program: Path, scratch: Path) -> str:
    jar, counts = scratch / "input.jar", scratch / "counts"
    jar.symlink_to(program)
    before = instructions_executed(jar, program, "--counts", counts)

    after = instructions_executed(optimized(jar, "shrunk", "--preset=shrink"), program)
    executed = f"instructions executed {before:,} -> {after:,} with shrink"
    require(after <= before * (1 + NOISE.get(program.stem, 0)), executed)

    closing = [*closed_world(program), f"--lib={CORE_LIBRARY}"]
    closed = optimized(jar, "closed", *closing)
    guided = optimized(jar, "guided", *closing, "--profile", counts)
    for output in closed, guided:
        check_prints_the_same(output, program)
    return (f"same output; {executed}; DEX {dex_size(jar):,} -> {dex_size(closed):,} under its "
            f"rules, or {dex_size(guided):,} with a profile")


def check_after_r8(program: Path, scratch: Path) -> str:
    minified = scratch / "minified.jar"
    r8_outputs = minify(program.with_suffix(".classes.jar"), [rules_of(program)], minified)
    options = [f"--r8-outputs={r8_outputs}", f"--lib={CORE_LIBRARY}"]
    outputs = [optimized(minified, name, *options, *lines) for name, lines in LINE_OPTIONS.items()]
    sizes = [dex_size(jar) for jar in (minified, *outputs)]
    spelled = "DEX {:,} -> {:,}, or {:,} with --renumber-lines".format(*sizes)
    for output in outputs:
        check_prints_the_same(output, program)
    require(max(sizes[1:]) < sizes[0], spelled)
    return f"same output; {spelled}"
