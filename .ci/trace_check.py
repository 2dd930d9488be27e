"""Traces through code that R8 and then dexmill moved must retrace to what the JVM prints."""

import re
from pathlib import Path

from judging import (ART, BUNDLETOOL, CORE_LIBRARY, DEXMILL, JAVA, LINE_OPTIONS, minify, optimize,
                     require, run)

FRAME = re.compile(r"^\s+at (?!java\.)(\S+\(.*\))$", re.M)
Trace = list[str]  # The program's own frames, innermost first.


def traces_in(printed: bytes) -> list[Trace]:
    return [FRAME.findall(text) for text in printed.decode().split("NullPointerException")[1:]]


def run_on_art(jar: Path) -> bytes:
    return run(ART / "art-run", "-cp", jar, "trace.Main")


def check_was_moved(source: list[Trace], minified: list[Trace], optimized: list[Trace]) -> None:
    """Without this, the check could pass with nothing to retrace."""
    inlined, outlined = source[0], source[-1]
    require(len(inlined) > len(minified[0]) > len(optimized[0]),
            f"the tools did not both inline: {inlined}, {minified[0]}, {optimized[0]}")
    require(len(outlined) > len(minified[-1]) < len(optimized[-1]),
            f"dexmill did not outline inlined code: {outlined}, {minified[-1]}, {optimized[-1]}")


def check_retraces(printed: bytes, mapping: Path, source: list[Trace]) -> None:
    trace = mapping.with_name("trace.txt")
    trace.write_bytes(printed)
    retracers: dict[str, list[str | Path]] = {
        "dexmill": [DEXMILL, "retrace"],
        "R8": [*JAVA, "-cp", BUNDLETOOL, "com.android.tools.r8.retrace.Retrace"]}
    for name, command in retracers.items():
        retraced = traces_in(run(*command, mapping, trace))
        require(len(retraced) == len(source), f"{name} gives {len(retraced)} traces")
        for got, wanted in zip(retraced, source):
            require(got == wanted, f"with {mapping.name}, {name} gives {got} for {wanted}")


def check_traces(folder: Path, scratch: Path) -> str:
    classes, jar, minified = (scratch / name for name in ("classes", "classes.jar", "r8.jar"))
    run("javac", "-g", "--release", "8", "-d", classes, *folder.glob("*.java"))
    run("jar", "--create", "--file", jar, "-C", classes, ".")
    source = traces_in(run(*JAVA, "-cp", jar, "trace.Main"))
    r8_outputs = minify(jar, [folder / "rules.pro", folder / "only-r8.pro"], minified)
    after_r8 = traces_in(run_on_art(minified))

    for name, options in LINE_OPTIONS.items():
        output = scratch / f"{name}.jar"
        optimize(minified, output, "--closed-world", "--keep", folder / "rules.pro",
                 "--mapping", r8_outputs / "mapping.txt", "--lib", CORE_LIBRARY,
                 "--config", folder / "config.json", *options)
        printed = run_on_art(output)
        check_was_moved(source, after_r8, traces_in(printed))
        check_retraces(printed, Path(f"{output}.mapping.txt"), source)
    return f"{len(source)} traces retrace by dexmill and by R8, with and without --renumber-lines"
