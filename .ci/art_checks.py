"""Judges build/dexmill on real apps and on the Android Runtime. .ci/art starts this."""

import argparse
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from class_outline import class_outlines
from dex_files import apps_in, dex_files, dex_size, gzipped_dex_size

ROOT = Path(__file__).resolve().parent.parent
DEXMILL = ROOT / "build/dexmill"
ART = Path(os.environ["DEXMILL_SHARED"]) / "art"
R8_RELEASE = re.compile(rb'~~R8\{[^}]*"compilation-mode":"release"')
LEAST_SHARE_THROUGH_SSA = 0.995
PARTS = ["apps", "none", "programs", "suite", "differential"]


class Failure(Exception):
    pass


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


def run(*command: str | Path, cwd: Path | None = None) -> bytes:
    done = subprocess.run(command, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True)
    said = (done.stdout + done.stderr).decode(errors="replace").splitlines()[-15:]
    require(done.returncode == 0,
            "\n    ".join([f"{' '.join(map(str, command))} exited with {done.returncode}", *said]))
    return done.stdout


def optimize(app: Path, output: Path, *options: str | Path) -> Any:
    run(DEXMILL, "optimize", app, "-o", output, *options)
    return json.loads(Path(f"{output}.report.json").read_text())


def unpack(app: Path, scratch: Path) -> list[Path]:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    paths = []
    for number, dex in enumerate(dex_files(app)):
        paths.append(folder / f"{number}.dex")
        paths[-1].write_bytes(dex)
    return paths


@contextmanager
def serving(data: Path) -> Iterator[str]:
    command = [str(DEXMILL), "serve", "--data", str(data), "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().decode().split()[-1]
        finally:
            server.terminate()
    require(server.returncode == 0, f"the server exited with {server.returncode}")


def curl(*arguments: str | Path) -> bytes:
    return run("curl", "-sS", "--fail-with-body", "--noproxy", "*", *arguments)


def send(url: str, app: Path, output: Path) -> Any:
    job = json.loads(curl("--data-binary", f"@{app}", f"{url}/v1/jobs?app=a&build=1&preset=shrink"))
    job_url = f"{url}/v1/jobs/{job['id']}"
    curl(f"{job_url}?wait=600")
    output.write_bytes(curl(f"{job_url}/artifact"))
    return json.loads(curl(f"{job_url}/report"))


def check_sizes(app: Path, output: Path) -> None:
    before, after = dex_size(app), dex_size(output)
    minified = any(R8_RELEASE.search(dex) for dex in dex_files(app))
    require(after <= before if minified else after < before, f"DEX went from {before} to {after}")
    before, after = gzipped_dex_size(app), gzipped_dex_size(output)
    require(after <= before, f"gzipped DEX grew from {before} to {after}")


def check_methods(report: Any) -> None:
    ours = [method for method in report["passed_through"] if not method["input_fault"]]
    require(not ours, f"{len(ours)} methods were passed through by our fault, such as {ours[:3]}")
    methods = report["methods"]
    require(methods["optimized"] >= LEAST_SHARE_THROUGH_SSA * methods["total"],
            f"too few methods went through SSA: {methods}")


def check_verifies(app: Path, output: Path, scratch: Path) -> None:
    baseline = [word for dex in unpack(app, scratch) for word in ("--baseline", str(dex))]
    run(ART / "art-verify", *baseline, *unpack(output, scratch))


def check_package(app: Path, output: Path, corpus: Path, scratch: Path) -> None:
    if app.suffix == ".aab":
        run("java", "-jar", corpus / "tools/bundletool.jar", "validate", "--bundle", output)
    if app.suffix != ".apk":
        return
    run("zipalign", "-c", "-p", "4", output)
    keys, signed = scratch / "keys.p12", scratch / "signed.apk"
    run("keytool", "-genkeypair", "-keystore", keys, "-storepass", "dexmill", "-keyalg", "RSA",
        "-dname", "CN=dexmill")
    run("apksigner", "sign", "--ks", keys, "--ks-pass", "pass:dexmill", "--out", signed, output)
    run("apksigner", "verify", signed)
    with zipfile.ZipFile(app) as package:
        if "assets/dexopt/baseline.prof" in package.namelist():
            run(ART / "art-profile", output)


def check_app(corpus: Path, app: Path, scratch: Path) -> str:
    served, again, with_lib = (scratch / f"{name}{app.suffix}" for name in ("1", "2", "lib"))
    with serving(scratch / "data") as url:
        report = send(url, app, served)
        cache = send(url, app, again)["cache"]
    with serving(scratch / "data") as url:
        builds = json.loads(curl(f"{url}/v1/apps/a/builds"))["builds"]
    require(cache["hits"] > 0 and cache["misses"] == 0, f"the second job's cache: {cache}")
    require(served.read_bytes() == again.read_bytes(), "the second job gave other bytes")
    require([build["metrics"]["dex_bytes"]["after"] for build in builds] == [dex_size(served)],
            "the build is not listed rightly after a restart")

    lib_report = optimize(app, with_lib, "--preset=shrink", "--lib", corpus / "tools/android.jar")
    for output, its_report in (served, report), (with_lib, lib_report):
        check_methods(its_report)
        check_verifies(app, output, scratch)
    check_package(app, served, corpus, scratch)
    for output in served, with_lib:
        check_sizes(app, output)
    return f"DEX {dex_size(app):,} -> {dex_size(served):,}, or {dex_size(with_lib):,} with --lib"


def check_none(app: Path, scratch: Path) -> str:
    output = scratch / app.name
    optimize(app, output, "--preset=none")
    before, after = (class_outlines(unpack(package, scratch)) for package in (app, output))
    require(len(before) > 0, "dexdump shows no class")
    require(before.keys() == after.keys(),
            f"classes came or went: {sorted(before.keys() ^ after.keys())[:5]}")
    for name, outline in before.items():
        for old, new in itertools.zip_longest(outline, after[name]):
            if old != new:
                raise Failure(f"{name!r} had {old!r} and has {new!r}")
    sizes = f"DEX {dex_size(app):,} -> {dex_size(output):,}"
    require(dex_size(output) <= dex_size(app), sizes)
    return f"{len(before):,} classes kept; {sizes}"


def instructions_executed(jar: Path, program: Path, scratch: Path) -> int:
    cost = scratch / "cost"
    main_class = program.with_suffix(".main").read_text().strip()
    printed = run(ART / "art-run", "--cost", cost, "-cp", jar, main_class, cwd=scratch)
    require(printed == program.with_suffix(".expected").read_bytes(), f"{jar} prints other text")
    return int(dict(line.split() for line in cost.read_text().splitlines())["instructions"])


def check_program(program: Path, scratch: Path) -> str:
    output = scratch / program.name
    check_methods(optimize(program, output, "--preset=shrink"))
    before, after = (instructions_executed(jar, program, scratch) for jar in (program, output))
    counts = f"instructions executed {before:,} -> {after:,}"
    require(after <= before, counts)
    return f"same output; {counts}"


def check_each(part: str, check: Callable[[Path, Path], str], inputs: list[Path]) -> bool:
    def attempt(path: Path) -> bool:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                print(f"ok   {part} {path.name}: {check(path, Path(scratch))}", flush=True)
                return True
            except Failure as failure:
                print(f"FAIL {part} {path.name}: {failure}", flush=True)
                return False

    if not inputs:
        print(f"{part}: skipped, since no input matches")
    with ThreadPoolExecutor(2) as pool:
        return all(list(pool.map(attempt, inputs)))


def check_part(part: str, corpus: Path, only: str) -> bool:
    apps = [app for app in apps_in(corpus / "apps") if only in app.name]
    if part == "apps":
        return check_each(part, partial(check_app, corpus), apps)
    if part == "none":
        return check_each(part, check_none, apps)
    if part == "programs":
        mains = sorted((corpus / "programs").glob(f"*{only}*.main"))
        return check_each(part, check_program, [main.with_suffix(".jar") for main in mains])
    if part == "suite":
        return subprocess.call([ART / "art-suite", "run", "--verify", "--", DEXMILL, "optimize",
                                "--preset=shrink", "{in}", "-o", "{out}"]) == 0
    return subprocess.call([ROOT / "tests/differential/run", "--quick",
                            "--shared", ART.parent]) == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog=".ci/art")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}")
    parser.add_argument("--only", default="", metavar="TEXT",
                        help="only the apps and programs with this in their name")
    parser.add_argument("--corpus", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_intermixed_args()
    if not set(arguments.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    failed = [part for part in arguments.parts or PARTS
              if not check_part(part, arguments.corpus, arguments.only)]
    if failed:
        print(f"Failed: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
