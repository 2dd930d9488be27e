"""What must hold for a real app, which ART can verify but not run."""

import itertools
import json
import re
import subprocess
import zipfile
from pathlib import Path
from typing import Any

from class_outline import class_outlines
from dex_files import dex_files, dex_size, gzipped_dex_size
from jobs import closed_world, serving
from judging import (ANDROID_LIBRARY, ART, BUNDLETOOL, DEXMILL, JAVA, Failure,
                     check_none_passed_through, check_verifies, optimize, require, run, unpack)

R8_RELEASE = re.compile(rb'~~R8\{[^}]*"compilation-mode":"release"')
LEAST_SHARE_THROUGH_SSA = 0.995
LEAST_SHARE_STILL_HOT = 0.7


def curl(*arguments: str | Path) -> bytes:
    return run("curl", "-sS", "--fail-with-body", "--noproxy", "*", *arguments)


def send(url: str, app: Path, output: Path) -> Any:
    job = json.loads(curl("--data-binary", f"@{app}", f"{url}/v1/jobs?app=a&build=1&preset=shrink"))
    job_url = f"{url}/v1/jobs/{job['id']}"
    curl(f"{job_url}?wait=600")
    output.write_bytes(curl(f"{job_url}/artifact"))
    report = json.loads(curl(f"{job_url}/report"))
    check_none_passed_through(report, output)
    return report


def check_sizes(app: Path, output: Path) -> None:
    before, after = dex_size(app), dex_size(output)
    minified = any(R8_RELEASE.search(dex) for dex in dex_files(app))
    require(after <= before if minified else after < before, f"DEX went from {before} to {after}")
    before, after = gzipped_dex_size(app), gzipped_dex_size(output)
    require(after <= before, f"gzipped DEX grew from {before} to {after}")


def check_share_optimized(report: Any) -> None:
    methods = report["methods"]
    require(methods["optimized"] >= LEAST_SHARE_THROUGH_SSA * methods["total"],
            f"too few methods went through SSA: {methods}")


def check_package(output: Path, scratch: Path) -> None:
    if output.suffix == ".aab":
        run(*JAVA, "-jar", BUNDLETOOL, "validate", "--bundle", output)
    if output.suffix != ".apk":
        return
    run("zipalign", "-c", "-p", "4", output)
    keys, signed = scratch / "keys.p12", scratch / "signed.apk"
    run("keytool", "-genkeypair", "-keystore", keys, "-storepass", "dexmill", "-keyalg", "RSA",
        "-dname", "CN=dexmill")
    run("apksigner", "sign", "--ks", keys, "--ks-pass", "pass:dexmill", "--out", signed, output)
    run("apksigner", "verify", signed)


def hot_methods(rules: bytes) -> int:
    return sum(rule.startswith(b"H") for rule in rules.splitlines())


def check_profile(app: Path, output: Path) -> None:
    if app.suffix != ".apk":
        return
    with zipfile.ZipFile(app) as package:
        if "assets/dexopt/baseline.prof" not in package.namelist():
            return
    # ART may reject a part of the input's profile, such as one under an outdated file name.
    listed = subprocess.run([ART / "art-profile", app], capture_output=True).stdout
    before, after = hot_methods(listed), hot_methods(run(ART / "art-profile", output))
    require(before > 0, "ART lists no hot method in the input")
    require(after >= LEAST_SHARE_STILL_HOT * before, f"hot methods fell from {before} to {after}")


def check_shrink(app: Path, scratch: Path) -> str:
    served, again, with_lib = (scratch / f"{name}{app.suffix}" for name in ("1", "2", "lib"))
    with serving(DEXMILL, scratch / "data") as server:
        report = send(server.url, app, served)
        cache = send(server.url, app, again)["cache"]
    with serving(DEXMILL, scratch / "data") as server:
        builds = json.loads(curl(f"{server.url}/v1/apps/a/builds"))["builds"]
    require(cache["hits"] > 0 and cache["misses"] == 0, f"the second job's cache: {cache}")
    require(served.read_bytes() == again.read_bytes(), "the second job gave other bytes")
    require([build["metrics"]["dex_bytes"]["after"] for build in builds] == [dex_size(served)],
            "the build is not listed rightly after a restart")

    lib_report = optimize(app, with_lib, "--preset=shrink", "--lib", ANDROID_LIBRARY)
    for output, its_report in (served, report), (with_lib, lib_report):
        check_share_optimized(its_report)
        check_verifies(app, output, scratch)
    check_package(served, scratch)
    check_profile(app, served)
    for output in served, with_lib:
        check_sizes(app, output)
    return f"DEX {dex_size(app):,} -> {dex_size(served):,}, or {dex_size(with_lib):,} with --lib"


def check_default(app: Path, scratch: Path, *options: str | Path) -> str:
    output, cached = scratch / app.name, scratch / f"cached-{app.name}"
    optimize(app, output, *options)
    check_verifies(app, output, scratch)
    check_profile(app, output)
    check_sizes(app, output)
    for state in ("an empty", "a warm"):
        optimize(app, cached, *options, "--cache", scratch / "cache")
        require(all(Path(f"{output}{end}").read_bytes() == Path(f"{cached}{end}").read_bytes()
                    for end in ("", ".mapping.txt")), f"{state} cache gives other bytes")
    return f"DEX {dex_size(app):,} -> {dex_size(output):,}"


def check_closed_world(app: Path, scratch: Path) -> str:
    summary = check_default(app, scratch, *closed_world(app), "--lib", ANDROID_LIBRARY)
    check_package(scratch / app.name, scratch)
    return summary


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
