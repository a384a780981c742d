#!/usr/bin/env python3
"""Generates the armor scene's meshes and normal maps in assets/."""
import math
import struct
import zlib
from pathlib import Path

ASSETS = Path(__file__).resolve().parent.parent / "assets"
HALF_WIDTH = 0.8


def unit(*v):
    length = math.hypot(*v)
    return [c / length for c in v]


def mound(t):
    """A smooth bump: 1 at 0, and flat from 1 on."""
    return 0.5 + 0.5 * math.cos(math.pi * t) if abs(t) < 1 else 0.0


def outline(y):
    """The plate's half width: straight at the top, and drawn in to a blunt point."""
    return HALF_WIDTH * (1 - 0.9 * max(0.0, (0.2 - y) / 1.2) ** 2.2)


def plate_relief(x, y):
    slope = (outline(y + 1e-3) - outline(y - 1e-3)) / 2e-3
    from_edge = min((outline(y) - x) / math.hypot(1, slope), 1 - y, y + 1)
    rim = 0.03 * mound((from_edge - 0.045) / 0.05)
    rivets = [(outline(h) - 0.17 - 0.1 * max(0, -h), h) for h in (0.83, 0.5, 0.17, -0.16, -0.46)] + [(0.21, 0.83), (0.42, 0.83)]
    studs = sum(0.03 * mound(math.hypot(x - u, y - v) / 0.065) for u, v in rivets)
    radius = math.hypot(x, y - 0.3)
    boss = 0.1 * mound(radius / 0.25) + sum(0.022 * mound((radius - ring) / 0.045) for ring in (0.29, 0.4))
    # Rounded where they cross the seam, so that the map's x is zero there.
    chevron = y - 0.55 * math.hypot(x, 0.06)
    fade = 1 - mound(max(0.0, from_edge - 0.2) / 0.08)
    ribs = fade * sum(0.026 * mound((chevron - h) / 0.06) for h in (-0.3, -0.44, -0.58, -0.72))
    return rim + studs + boss + ribs


def banner_relief(x, y):
    """One tile of quilting."""
    return 0.2 * abs(math.sin(math.pi * (x + y)) * math.sin(math.pi * (x - y))) ** 1.3


def write_map(name, size, box, relief):
    """An OpenGL-style map of the height function over the box (left, bottom, width, height)."""
    (columns, rows), (left, bottom, width, height), step = size, box, 1e-3
    data = bytearray()
    for row in range(rows):
        data.append(0)
        for column in range(columns):
            x, y = left + width * (column + 0.5) / columns, bottom + height * (1 - (row + 0.5) / rows)
            normal = unit(relief(x - step, y) - relief(x + step, y), relief(x, y - step) - relief(x, y + step), 2 * step)
            data.extend(int(127.5 * c + 128.001) for c in normal)
    chunks = [(b"IHDR", struct.pack(">2I5B", columns, rows, 8, 2, 0, 0, 0)), (b"IDAT", zlib.compress(data, 9)), (b"IEND", b"")]
    body = b"".join(struct.pack(">I", len(d)) + kind + d + struct.pack(">I", zlib.crc32(kind + d)) for kind, d in chunks)
    (ASSETS / name).write_bytes(b"\x89PNG\r\n\x1a\n" + body)


def write_grid(name, columns, rows, vertex):
    """vertex(s, t) gives a position, UV and normal, for s and t from -1 to 1."""
    lines = ["# Made by scripts/make-assets.py", "mtllib armor.mtl", f"usemtl {name}"]
    for row in range(rows + 1):
        for column in range(columns + 1):
            for key, values in zip(("v", "vt", "vn"), vertex(2 * column / columns - 1, 2 * row / rows - 1)):
                lines.append(" ".join([key, *(f"{value + 0.0:.5f}" for value in values)]))
    for row in range(rows):
        for column in range(columns):
            here = row * (columns + 1) + column + 1
            quad = [here, here + 1, here + columns + 2, here + columns + 1]
            # Starting one corner on cuts the left half's quads as mirror images of the right's.
            quad = quad[1:] + quad[:1] if column < columns / 2 else quad
            lines.append("f " + " ".join(f"{i}/{i}/{i}" for i in quad))
    (ASSETS / f"{name}.obj").write_text("\n".join(lines) + "\n")


def plate(s, t):
    """Both halves take the same UVs, and share the vertices on the seam."""
    x, y = s * outline(t), t
    return (x, y, -0.55 * x * x - 0.2 * y * y), (abs(x) / HALF_WIDTH, (y + 1) / 2), unit(1.1 * x, 0.4 * y, 1)


def banner(s, t):
    """A ribbon with half a twist. Its normals are bent outwards, as those of foliage cards are."""
    twist = math.pi * mound(min(1.0, max(0.0, (t + 0.45) / 0.9)))
    across, front = (math.cos(twist), 0, -math.sin(twist)), (math.sin(twist), 0, math.cos(twist))
    normal = unit(*(f + 2.5 * s * a for f, a in zip(front, across)))
    return (0.3 * s * across[0], 1.05 * t, 0.3 * s * across[2]), (s + 1, 3.5 * (t + 1)), normal


write_grid("plate", 10, 24, plate)
write_grid("banner", 6, 48, banner)
write_map("plate.png", (256, 640), (0, -1, HALF_WIDTH, 2), plate_relief)
write_map("banner.png", (128, 128), (0, 0, 1, 1), banner_relief)
(ASSETS / "armor.mtl").write_text("""\
# Made by scripts/make-assets.py
newmtl plate
Kd 0.74 0.8 0.88
Pr 0.35
Pm 0.5
norm -clamp on plate.png

newmtl banner
Kd 0.2 0.42 0.8
Pr 0.6
norm banner.png
""")
