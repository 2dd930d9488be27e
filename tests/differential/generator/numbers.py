"""The constants at which arithmetic goes wrong. Floats are given by their bits."""

import math
import struct

from generator.dice import Dice

MIN = -(1 << 31)
MAX = (1 << 31) - 1
LONG_MIN = -(1 << 63)
LONG_MAX = (1 << 63) - 1


def wrap(value: int, bits: int = 32) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def bits_of(kind: str, value: float) -> int:
    packed = struct.pack("<f" if kind == "F" else "<d", value)
    return int.from_bytes(packed, "little", signed=True)


_INTS = (2, -2, 3, 4, 7, 8, -8, -9, 16, 31, 32, 33, 63, 64, 65, -31, -32, 127, 128, -128, -129,
         255, 256, 32767, 32768, -32768, -32769, 65535, 65536, 0x10001, 0x7F0000, 0x1000001,
         1 << 30, MIN + 1, MAX - 1, 0x12345678, -0x10000)
_LONGS = _INTS + (MIN, MAX, MAX + 1, MIN - 1, (1 << 32) - 1, 1 << 32, (1 << 32) + 1, 1 << 48,
                  (1 << 53) + 1, 1 << 62, LONG_MIN + 1, LONG_MAX - 1, 0x123456789ABCDEF,
                  (1 << 60) + (1 << 36) + 1)  # Rounds differently to float by way of double.
_SHARP_REALS = (0.0, -0.0, 1.0, -1.0, math.nan, math.inf, -math.inf)
_REALS = (0.5, -0.5, 2.0, 3.0, 0.1, 1.5, -2.5, 1e-45, 1e-38, 3.4e38, -3.4e38, 2.0**24, 2.0**31,
          2.0**31 - 1, -2.0**31, -2.0**31 - 1, 2.0**32, 2.0**63, -2.0**63, 1e19, -1e19, 65536.7)
_DOUBLES = _REALS + (5e-324, 1.7e308, -1.7e308, 2.0**53, 1 + 2.0**-52)

SHARP = {
    "I": (0, 1, -1, MIN, MAX),
    "J": (0, 1, -1, LONG_MIN, LONG_MAX),
    "F": tuple(bits_of("F", real) for real in _SHARP_REALS),
    "D": tuple(bits_of("D", real) for real in _SHARP_REALS),
}
_EDGES = {
    "I": _INTS,
    "J": _LONGS,
    "F": tuple(bits_of("F", real) for real in _REALS),
    "D": tuple(bits_of("D", real) for real in _DOUBLES),
}


def corner(dice: Dice, kind: str) -> int:
    return dice.pick(SHARP[kind] if dice.chance(0.5) else _EDGES[kind])
