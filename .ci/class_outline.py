"""What `--preset none` must keep of each class, as ART's dexdump shows it."""

import bisect
import re
import subprocess
from pathlib import Path

CLASS_START = re.compile(rb"^Class #\d+ (?:annotations:\n(?s:.*?)^Class #\d+ )? *-\n", re.M)
TRAILER = re.compile(rb"^(?:Method handle|Call site) #\d+:", re.M)
DESCRIPTOR = re.compile(rb"^  Class descriptor  : '(.*)'$", re.M)
CODE = re.compile(rb"^      code          -\n(?s:.*?)^      locals        : \n(?:        0x.*\n)*",
                  re.M)
INSTRUCTION = re.compile(rb"^[0-9a-f]{6,}: [0-9a-f. ]+\|([0-9a-f]{4,}): "
                         rb"(?!nop|array-data|\w+-switch-data)", re.M)
# A static field without a value starts with this one.
ZERO_VALUE = re.compile(rb"^      value         : (?:0|false|null)\n", re.M)
POSITION = re.compile(rb"^        0x([0-9a-f]+) line=(-?\d+)$", re.M)
INDEX = re.compile(rb"(?<=source_file_idx   : )-?\d+|(?<=Annotations on )(\w+) #\d+")


def line_of_each_instruction(code: re.Match[bytes]) -> bytes:
    """Neither addresses nor the table's encoding matter, only the line that a trace would show."""
    positions = POSITION.findall(code[0])
    starts = [int(address, 16) for address, _ in positions]
    lines = [b"-"] + [line for _, line in positions]
    addresses = [int(address, 16) for address in INSTRUCTION.findall(code[0])]
    return b"lines " + b" ".join(lines[bisect.bisect(starts, at)] for at in addresses) + b"\n"


def class_outlines(dex_paths: list[Path]) -> dict[bytes, list[bytes]]:
    """By descriptor. Of classes with one name, the first counts, as on a device."""
    outlines: dict[bytes, list[bytes]] = {}
    for path in dex_paths:
        dump = subprocess.run(["dexdump", "-a", "-d", path], check=True, capture_output=True).stdout
        dump = TRAILER.split(dump, maxsplit=1)[0]
        starts = [start.start() for start in CLASS_START.finditer(dump)]
        for start, end in zip(starts, [*starts[1:], len(dump)]):
            text = ZERO_VALUE.sub(b"", CODE.sub(line_of_each_instruction, dump[start:end]))
            descriptor = DESCRIPTOR.findall(text)[0]
            lines = INDEX.sub(rb"\1", text).splitlines()
            kept = [line for line in lines if line and not line.startswith(b"Class #")]
            outlines.setdefault(descriptor, kept)
    return outlines
