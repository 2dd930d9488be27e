"""The DEX files of an app, read without dexmill."""

import re
import zipfile
import zlib
from pathlib import Path

SUFFIXES = (".apk", ".aab", ".dex", ".jar", ".zip")
DEX_ENTRY = re.compile(r"([^/]+/dex/)?classes(\d*)\.dex")


def apps_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir()
                  if path.suffix.lower() in SUFFIXES and not path.name.endswith(".classes.jar"))


def dex_files(app: Path) -> list[bytes]:
    """In the order in which Android loads them, module by module."""
    if not zipfile.is_zipfile(app):
        return [app.read_bytes()]
    with zipfile.ZipFile(app) as package:
        entries = [entry for entry in map(DEX_ENTRY.fullmatch, package.namelist()) if entry]
        entries.sort(key=lambda entry: (entry[1] or "", int(entry[2] or 1)))
        return [package.read(entry[0]) for entry in entries]


def dex_size(app: Path) -> int:
    return sum(map(len, dex_files(app)))


def gzipped_dex_size(app: Path) -> int:
    return sum(len(zlib.compress(dex, 6)) for dex in dex_files(app))
