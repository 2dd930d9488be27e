"""Makes a large app from renamed copies of a real one."""

import hashlib
import re
import struct
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from dex_files import dex_files
from jobs import rules_of

# These have the platform's classes too, so an app's own are told by the next part of their name.
SHARED_ROOTS = {b"android", b"org"}
PLATFORM = re.compile(rb"(java|javax|junit|sun|dalvik|org/(json|xml|xmlpull|w3c))/")


def table(dex: bytes, header_offset: int, stride: int) -> list[int]:
    """The first word of each item in the table that the header describes at that offset."""
    count, start = struct.unpack_from("<II", dex, header_offset)
    return [struct.unpack_from("<I", dex, start + index * stride)[0] for index in range(count)]


def strings(dex: bytes) -> Iterable[tuple[int, bytes]]:
    """Each with its length in UTF-16."""
    for at in table(dex, 56, 4):
        length = shift = 0
        while True:
            length, shift, at = length | (dex[at] & 127) << shift, shift + 7, at + 1
            if dex[at - 1] < 128:
                break
        yield length, dex[at:dex.index(0, at)]


def own_packages(dex: bytes) -> set[bytes]:
    texts, types = [text for _, text in strings(dex)], table(dex, 64, 4)
    paths = (texts[types[index]][1:] for index in table(dex, 96, 32))
    parts = (path.split(b"/")[:-1] for path in paths if not PLATFORM.match(path))
    return {b"/".join(part[:2 if part[0] in SHARED_ROOTS else 1]) for part in parts if part}


def renamed(dex: bytes, prefixes: re.Pattern[bytes], package: bytes) -> bytes:
    """Text that is added after a common prefix keeps the strings in order. They go at the end."""
    out = bytearray(dex)
    (ids,) = struct.unpack_from("<I", dex, 60)
    for index, (length, text) in enumerate(strings(dex)):
        if prefix := prefixes.match(text):
            text = prefix[0] + package + prefix[0][-1:] + text[prefix.end():]
            length += len(package) + 1
        struct.pack_into("<I", out, ids + 4 * index, len(out))
        while length >= 128:
            out.append(length & 127 | 128)
            length >>= 7
        out += bytes([length]) + text + b"\0"
    struct.pack_into("<I", out, 32, len(out))
    out[12:32] = hashlib.sha1(out[32:]).digest()
    struct.pack_into("<I", out, 8, zlib.adler32(out[12:]))
    return bytes(out)


def write_copies(app: Path, times: int, output: Path) -> None:
    """Writes the rules too. The DEX files still hold their old strings, unused."""
    originals = dex_files(app)
    packages = sorted(set.union(*map(own_packages, originals)))
    slashed, dotted = b"|".join(packages), b"|".join(packages).replace(b"/", rb"\.")
    prefixes = re.compile(rb"\[*L(?:%s)/|(?:%s)\." % (slashed, dotted))
    in_rules = re.compile(rb"(?<![\w.])(?:%s)\." % dotted)
    rules = rules_of(app).read_bytes()
    with zipfile.ZipFile(app) as source, zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as out:
        for entry in source.infolist():
            out.writestr(entry, source.read(entry), compresslevel=1)
        for number in range(len(originals), times * len(originals)):
            copy, index = divmod(number, len(originals))
            out.writestr(f"classes{number + 1}.dex",
                         renamed(originals[index], prefixes, b"c%d" % copy), compresslevel=1)
    copies = (in_rules.sub(rb"\g<0>c%d." % copy, rules) for copy in range(1, times))
    rules_of(output).write_bytes(b"\n".join([rules, *copies]))
