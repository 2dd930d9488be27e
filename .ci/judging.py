"""The tools that the checks on the Android Runtime run, and what they ask of every output."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from dex_files import dex_files

ROOT = Path(__file__).resolve().parent.parent
DEXMILL = Path(os.environ["DEXMILL"])
ART = Path(os.environ["DEXMILL_SHARED"]) / "art"
CORPUS = Path(os.environ["DEXMILL_CORPUS"])
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
KIT = Path(os.environ.get("DEXMILL_ART_HOME") or CACHE / "dexmill/art")
ANDROID_LIBRARY = CORPUS / "tools/android.jar"
CORE_LIBRARY = KIT / "framework/core-classes.jar"
BUNDLETOOL = CORPUS / "tools/bundletool.jar"  # It holds R8 too.
# A short run gains nothing from the optimizing compiler.
JAVA = ("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
LONGEST_COMMAND_SECONDS = 900
LINE_OPTIONS: dict[str, list[str]] = {"same-lines": [], "renumbered": ["--renumber-lines"]}


class Failure(Exception):
    pass


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def run(*command: str | Path, cwd: Path | None = None) -> bytes:
    spelled = " ".join(map(str, command))
    try:
        done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True,
                              timeout=LONGEST_COMMAND_SECONDS)
    except subprocess.TimeoutExpired:
        raise Failure(f"{spelled} did not end") from None
    said = (done.stdout + done.stderr).decode(errors="replace").splitlines()[-15:]
    require(done.returncode == 0,
            "\n    ".join([f"{spelled} exited with {done.returncode}", *said]))
    return done.stdout


def optimize(app: Path, output: Path, *options: str | Path) -> Any:
    run(DEXMILL, "optimize", app, "-o", output, *options)
    report = json.loads(Path(f"{output}.report.json").read_text())
    check_none_passed_through(report, output)
    return report


def minify(classes: Path, rules: list[Path], output: Path) -> Path:
    """Runs R8 as Gradle does, and gives the folder of its mapping, configuration and seeds."""
    folder = Path(tempfile.mkdtemp(dir=output.parent))
    printing = folder / "printing.pro"
    printing.write_text("-printconfiguration configuration.txt\n-printseeds seeds.txt\n")
    run(*JAVA, "-cp", BUNDLETOOL, "com.android.tools.r8.R8", "--release", "--min-api", "26",
        "--lib", CORE_LIBRARY, "--pg-map-output", folder / "mapping.txt", "--output", output,
        *(word for path in [*rules, printing] for word in ("--pg-conf", str(path))), classes)
    return folder


def unpack(app: Path, scratch: Path) -> list[Path]:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    paths = []
    for number, dex in enumerate(dex_files(app)):
        paths.append(folder / f"{number}.dex")
        paths[-1].write_bytes(dex)
    return paths


def check_none_passed_through(report: Any, output: Path) -> None:
    ours = [method for method in report["passed_through"] if not method["input_fault"]]
    require(not ours, f"{output.name} has {len(ours)} methods that were passed through by our "
                      f"fault, such as {ours[:3]}")


def check_verifies(app: Path, output: Path, scratch: Path) -> None:
    baseline = [word for dex in unpack(app, scratch) for word in ("--baseline", str(dex))]
    run(ART / "art-verify", *baseline, *unpack(output, scratch))
