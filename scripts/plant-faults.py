#!/usr/bin/env python3
"""Plants faults in .glb models, one at a time, and counts how many `octalab check` names.

Usage: scripts/plant-faults.py OCTALAB MODEL.glb...   (needs NumPy and Pillow)

It shares no code with octalab. Whether a fault can be decided from the file is judged here, before `check` runs.
"""

import copy
import io
import json
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

Array = np.ndarray
Mesh = dict[str, Array]
TYPES = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


def unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def degrees(a: Array, b: Array) -> Array:
    return np.degrees(np.arccos(np.clip((unit(a) * unit(b)).sum(-1), -1, 1)))


def fronts(mesh: Mesh) -> Array:
    a, b, c = mesh["POSITION"][mesh["indices"]].transpose(1, 0, 2)
    return np.cross(b - a, c - a)


def points(mesh: Mesh) -> Array:
    """For each corner, a number that all corners at its position share."""
    return np.unique(mesh["POSITION"].round(6) + 0.0, axis=0, return_inverse=True)[1].ravel()[mesh["indices"]]


class Model:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        length = struct.unpack_from("<I", data, 12)[0]
        self.json: dict[str, Any] = json.loads(data[20 : 20 + length])
        self.buffer = bytearray(data[28 + length :])

    def view(self, index: int) -> bytes:
        view = self.json["bufferViews"][index]
        return bytes(self.buffer[view.get("byteOffset", 0) :][: view["byteLength"]])

    def add_view(self, data: bytes) -> int:
        self.buffer += bytes(-len(self.buffer) % 4)
        self.json["bufferViews"].append({"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)})
        self.buffer += data
        return len(self.json["bufferViews"]) - 1

    def read(self, index: int) -> Array:
        it = self.json["accessors"][index]
        kind, width = np.dtype(TYPES[it["componentType"]]), WIDTHS[it["type"]]
        stride = self.json["bufferViews"][it["bufferView"]].get("byteStride", kind.itemsize * width)
        data = self.view(it["bufferView"])
        values = np.ndarray((it["count"], width), kind, data, it.get("byteOffset", 0), (stride, kind.itemsize))
        return values / np.iinfo(kind).max if it.get("normalized") else values.astype("f8")

    def add(self, values: Array, code: int = 5126) -> int:
        kind = next(name for name, width in WIDTHS.items() if width == values.shape[1])
        view = self.add_view(values.astype(TYPES[code]).tobytes())
        self.json["accessors"].append({"bufferView": view, "componentType": code, "count": len(values), "type": kind})
        return len(self.json["accessors"]) - 1

    def meshes(self) -> Iterator[tuple[dict[str, Any], Mesh]]:
        for primitive in (it for mesh in self.json["meshes"] for it in mesh["primitives"]):
            if "NORMAL" in primitive["attributes"] and "indices" in primitive and "extensions" not in primitive:
                mesh = {name: self.read(index) for name, index in primitive["attributes"].items()}
                yield primitive, mesh | {"indices": self.read(primitive["indices"]).astype(int).reshape(-1, 3)}

    def material(self, primitive: dict[str, Any]) -> dict[str, Any]:
        return self.json["materials"][primitive["material"]] if "material" in primitive else {}

    def maps(self) -> list[dict[str, Any]]:
        used = {it["normalTexture"]["index"] for it in self.json.get("materials", []) if "normalTexture" in it}
        textures = [self.json["textures"][index] for index in used]
        images = {next(it["source"] for it in [t, *t.get("extensions", {}).values()] if "source" in it) for t in textures}
        return [self.json["images"][index] for index in images]

    def save(self, path: Path) -> None:
        self.buffer += bytes(-len(self.buffer) % 4)
        self.json["buffers"][0]["byteLength"] = len(self.buffer)
        text = json.dumps(self.json).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self.buffer), len(text), b"JSON")
        path.write_bytes(head + text + struct.pack("<I4s", len(self.buffer), b"BIN\0") + self.buffer)


# Plants a fault, and says whether the file can show it. None if the model has no place for it.
Plant = Callable[[Model], bool | None]
# Changes a mesh, and gives for each triangle whether the fault can be seen there.
Change = Callable[[Mesh, dict[str, Any]], Array | None]


def in_meshes(change: Change) -> Plant:
    """It can be decided if it shows on a fifth of the meshes' area."""

    def plant(model: Model) -> bool | None:
        shown, whole, planted = 0.0, 0.0, False
        for primitive, mesh in list(model.meshes()):
            area = np.linalg.norm(fronts(mesh), axis=1)
            shows = change(mesh, model.material(primitive))
            whole += area.sum()
            if shows is not None:
                shown, planted = shown + area[shows].sum(), True
                primitive["indices"] = model.add(mesh.pop("indices").reshape(-1, 1), 5125)
                if len(mesh["POSITION"]) != model.json["accessors"][primitive["attributes"]["POSITION"]]["count"]:
                    primitive.pop("targets", None)
                primitive["attributes"] = {name: model.add(values) for name, values in mesh.items()}
        return shown > 0.2 * whole if planted else None

    return plant


def normals(change: Callable[[Array], Array]) -> Plant:
    def apply(mesh: Mesh, _: dict[str, Any]) -> Array:
        before, mesh["NORMAL"] = mesh["NORMAL"], unit(change(mesh["NORMAL"]))
        return degrees(before, mesh["NORMAL"])[mesh["indices"]].mean(1) > 10

    return in_meshes(apply)


def tangents(change: Callable[[Array], Array]) -> Plant:
    def apply(mesh: Mesh, material: dict[str, Any]) -> Array | None:
        if "TANGENT" not in mesh or "normalTexture" not in material:
            return None
        before, mesh["TANGENT"] = mesh["TANGENT"], change(mesh["TANGENT"])
        return (before != mesh["TANGENT"]).any(1)[mesh["indices"]].all(1)

    return in_meshes(apply)


def rewound(mesh: Mesh, _: dict[str, Any]) -> Array:
    mesh["indices"] = mesh["indices"][:, ::-1]
    return np.full(len(mesh["indices"]), True)


def inside_out(mesh: Mesh, material: dict[str, Any]) -> Array:
    """Only a mesh that is nearly closed has an inside."""
    rewound(mesh, material)
    mesh["NORMAL"] = -mesh["NORMAL"]
    if "TANGENT" in mesh:
        mesh["TANGENT"] = mesh["TANGENT"] * [1, 1, 1, -1]
    corners = points(mesh)
    uses = np.unique(np.sort(np.c_[corners.ravel(), np.roll(corners, 1, 1).ravel()]), axis=0, return_counts=True)[1]
    return np.full(len(corners), (uses == 2).mean() > 0.98)


def smoothed(mesh: Mesh, material: dict[str, Any]) -> Array | None:
    if "normalTexture" in material:
        return None
    corners, sums, before = points(mesh), np.zeros_like(mesh["NORMAL"]), mesh["NORMAL"]
    np.add.at(sums, corners, unit(fronts(mesh))[:, None])
    mesh["NORMAL"] = before.copy()
    mesh["NORMAL"][mesh["indices"]] = unit(sums[corners] + 1e-6 * before[mesh["indices"]])
    return degrees(before, mesh["NORMAL"])[mesh["indices"]].mean(1) > 35


def faceted(mesh: Mesh, _: dict[str, Any]) -> Array:
    front, corners = unit(fronts(mesh)), mesh.pop("indices")
    lean = degrees(mesh["NORMAL"][corners], front[:, None]).mean(1)
    mesh.update({name: values[corners.ravel()] for name, values in mesh.items()})
    mesh.pop("TANGENT", None)
    mesh.update(NORMAL=front.repeat(3, 0), indices=np.arange(corners.size).reshape(-1, 3))
    return (lean > 2) & (lean < 20)


def morph_normals(model: Model) -> bool | None:
    targets = [it for primitive, _ in model.meshes() for it in primitive.get("targets", []) if "NORMAL" in it]
    offsets = [model.read(it["NORMAL"]) for it in targets]
    for target, values in zip(targets, offsets):
        target["NORMAL"] = model.add(values[:, [0, 2, 1]] * [1, -1, 1])
    return any(np.abs(it).max() > 0.3 for it in offsets) if targets else None


def in_maps(change: Callable[[Array], Array], needs_relief: bool = False, **options: Any) -> Plant:
    """Axes can be decided only where the slopes change along both of them, as a height's do."""

    def plant(model: Model) -> bool | None:
        shows = []
        for image in model.maps():
            texels = np.asarray(Image.open(io.BytesIO(model.view(image["bufferView"]))).convert("RGB")) / 255
            twists = np.gradient(texels[..., 0], axis=0).ravel(), np.gradient(texels[..., 1], axis=1).ravel()
            shows.append(not needs_relief or abs(twists[0] @ twists[1]) > 0.1 * np.prod([np.linalg.norm(it) for it in twists]))
            file = io.BytesIO()
            Image.fromarray((255 * change(texels)).round().astype("u1")).save(file, **(options or {"format": "PNG", "compress_level": 1}))
            image["bufferView"] = model.add_view(file.getvalue())
        return any(shows) if shows else None

    return plant


def lost_maps(model: Model) -> bool | None:
    for image in model.maps():
        del image["bufferView"]
        image["uri"] = "lost.png"
    return True if model.maps() else None


FAULTS: list[tuple[str, str, Plant]] = [
    ("y and z exchanged", "normals-off-surface", normals(lambda n: n[:, [0, 2, 1]])),
    ("normals left Z up", "normals-off-surface", normals(lambda n: n[:, [0, 2, 1]] * [1, -1, 1])),
    ("z negated", "normals-off-surface", normals(lambda n: n * [1, 1, -1])),
    ("a scale baked in", "normals-off-surface", normals(lambda n: n * [1, 3, 1])),
    ("normals shuffled", "normals-off-surface", normals(np.random.default_rng(1).permutation)),
    ("morph normals left Z up", "normals-off-surface", morph_normals),
    ("normals negated", "inverted-normals", normals(lambda n: -n)),
    ("winding reversed", "inverted-normals", in_meshes(rewound)),
    ("inside out", "inside-out", in_meshes(inside_out)),
    ("all edges smoothed", "smoothed-edges", in_meshes(smoothed)),
    ("all faces flat", "faceted", in_meshes(faceted)),
    ("tangent signs lost", "tangent-sign", tangents(lambda t: t * [1, 1, 1, 0] + [0, 0, 0, 1])),
    ("tangent signs negated", "tangent-sign", tangents(lambda t: t * [1, 1, 1, -1])),
    ("tangents reversed", "tangents-differ", tangents(lambda t: -t)),
    ("green flipped", "green-flipped", in_maps(lambda t: t * [1, -1, 1] + [0, 1, 0], True)),
    ("red flipped", "green-flipped", in_maps(lambda t: t * [-1, 1, 1] + [1, 0, 0], True)),
    ("x and y exchanged", "swizzled-map", in_maps(lambda t: t[..., [1, 0, 2]], True)),
    ("x in alpha", "swizzled-map", in_maps(lambda t: t[..., [1, 1, 1, 0]])),
    ("gamma applied", "gamma-map", in_maps(lambda t: t ** (1 / 2.2))),
    ("gamma removed", "gamma-map", in_maps(lambda t: t**2.2)),
    ("blue emptied", "not-a-normal-map", in_maps(lambda t: t * [1, 1, 0])),
    ("JPEG of quality 20", "jpeg-blocks", in_maps(lambda t: t, True, format="JPEG", quality=20)),
    ("map missing", "unread-map", lost_maps),
]


def findings(octalab: str, path: Path) -> set[tuple[str, str]]:
    output = subprocess.run([octalab, "check", path, "--json"], capture_output=True, check=True).stdout
    return {(it["kind"], it["severity"]) for it in json.loads(output)["findings"]}


def main(octalab: str, paths: list[Path]) -> None:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for path in paths:
            own, healthy, planted = findings(octalab, path), Model(path), Path(folder, "planted.glb")
            print(f"{path.name}, as it is: {sorted(own)}")
            for name, kind, plant in FAULTS:
                model = copy.deepcopy(healthy)
                if (can_be_decided := plant(model)) is None:
                    continue
                model.save(planted)
                new = findings(octalab, planted) - own
                others = {it for it, severity in new if it != kind and severity != "note"}
                outcome = "misnamed" if others else "named" if any(it == kind for it, _ in new) else "missed"
                counts[f"{'decidable' if can_be_decided else 'undecidable'}, {outcome}"] += 1
                if others or can_be_decided and outcome != "named":
                    print(f"  {name}: {outcome} {sorted(new)}", flush=True)
    print(*(f"{count:4} {what}" for what, count in sorted(counts.items())), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1], [Path(it) for it in sys.argv[2:]])
