#!/usr/bin/env python3
"""Remakes every picture in the docs with the product, and the tables between `<!-- NAME -->` marks.

It needs ImageMagick, and Mesa's AMD driver. OCTALAB names a binary to use in place of a fresh release build.
"""
import functools
import json
import math
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
IMAGES = ROOT / "docs/images"
if "OCTALAB" not in os.environ:
    subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
BINARY = os.environ.get("OCTALAB", ROOT / "target/release/octalab")
WORK = tempfile.TemporaryDirectory()


def run(*command: str | Path) -> str:
    return subprocess.run(command, cwd=WORK.name, check=True, stdout=subprocess.PIPE, text=True).stdout


def octalab(arguments: str) -> str:
    return run(BINARY, *shlex.split(arguments))


def keep(name: str, *steps: str) -> None:
    """Nothing is dithered, which would hide bands, and pictures about bands keep all their colours."""
    run("convert", *steps, "+repage", "-strip", "-define", "png:compression-level=9", IMAGES / f"{name}.png")


def picture(name: str, arguments: str, *steps: str) -> None:
    octalab(f"render {arguments} --out a.png")
    keep(name, "a.png", *steps)


def fill(page: str, mark: str, text: str) -> None:
    path = ROOT / "docs" / page
    pattern = re.compile(f"(<!-- {mark} -->\n).*?(<!-- end -->)", re.S)
    path.write_text(pattern.sub(lambda found: found[1] + text.strip() + "\n" + found[2], path.read_text()))


def table(header: list[str], rows: list[list[object]]) -> str:
    return "\n".join("| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows])


PALETTE = ["+dither", "-colors", "255"]
IMAGES.mkdir(exist_ok=True)
catalogue = json.loads(octalab("list --json"))
picture("showroom", "--scene showroom --compare oct:rg16")
picture("hall", "--scene hall --format rg16")
for view in ("stored", "decals", "shadows", "ssao", "lights", "ssr", "taa"):
    picture(f"pass-{view}", f"--scene hall --format rg16 --size 640x360 --view {view}", *([] if view == "taa" else PALETTE))
picture("pass-lighting", "--scene hall --format rg16 --size 640x360 --effects decals,shadows,ssao,lights")

# Lossless, since a GIF's palette would draw bands of its own.
KEYS = [("", "rg8: bands and a broken reflection"), ("--format rg16", "F: rg16"), ("--format rg16 --fault no-unfold", "B: no unfold"), ("--format rg16 --fault no-swap", "B again: no swap")]
for index, (flags, caption) in enumerate(KEYS):
    octalab(f"render --scene showroom --size 760x570 --no-labels {flags} --out k{index}.png")
    run("convert", f"k{index}.png", "-fill", "white", "-undercolor", "#000000c0", "-pointsize", "32", "-gravity", "north", "-annotate", "+0+8", f" {caption} ", f"k{index}.png")
run("convert", "-delay", "150", "-loop", "0", *(f"k{index}.png" for index in range(len(KEYS))), "-define", "webp:lossless=true", IMAGES / "keys.webp")

# The fold, there and back, with a rest at each stage.
frames = []
for step in range(25):
    turn = max(0.0, step / 12 - 1)
    around, distance = 2.2 + (math.pi - 2.2) * turn, 3.6 + 3.4 * turn * (1 - turn)
    eye = ",".join(f"{distance * part:.3f}" for part in (math.sin(around), -0.43 * (1 - turn), math.cos(around)))
    octalab(f"render --scene fold --morph {step / 12} --eye {eye} --fov 38 --light {eye} --size 300x260 --out f{step}.png")
    frames.append(["-delay", "90" if step % 12 == 0 else "8", f"f{step}.png"])
run("convert", *sum(frames + frames[-2:0:-1], []), "+dither", "-colors", "64", "-layers", "optimize", IMAGES / "fold.gif")

# The height, depth and distance of the piece of armor that shows a fault best. The rest take the large plate.
PIECES = {
    "ignore-negative-scale": (0.55, -1.1, 1.5),
    "model-matrix-normal": (-0.62, -1.1, 1.5),
    "no-orthogonalize": (0.65, -2.25, 1.1),
    "no-backface-flip": (0, -2.25, 2.7),
    "qtangent-zero-w": (0, 0.55, 1.0),
}
gallery = []
for fault in catalogue["faults"][1:]:
    name, scene = fault["name"], fault["scene"]
    y, z, distance = PIECES.get(name, (0, 0.55, 2.5))
    framing = {"armor": f"--eye {distance},{y},{z} --target 0,{y},{z}", "banding": "--view error --error-max 2", "hall": "--format rg16 --target -3,0,0.9", "showroom": "--view ssao --fov 34"}.get(scene, "")
    for side, flags in (("right", ""), ("wrong", f"--fault {name}")):
        octalab(f"render --scene {scene} --size 320x260 {framing} {flags} --out {side}.png")
    steps = ["right.png", "wrong.png", "+append"]
    if scene in ("armor", "card") and name not in ("no-orthogonalize", "undecoded-normal"):
        octalab(f"render --scene card --size 640x500 --no-labels --eye 0,0.68,1.82 --fault {name} --out card.png")
        steps = ["card.png"] if scene == "card" else [*steps, "card.png", "-append"]
    keep(f"fault-{name}", *steps, *PALETTE)
    gallery.append(f"""### {name}

{fault["mistake"]} {fault["symptom"]} {fault["fix"]}

![What {name} looks like](images/fault-{name}.png)

```diff
- {fault["wrong"]}
+ {fault["right"]}
```

**In RenderDoc.** {fault["in_renderdoc"]}

**To see it:** `octalab --scene {scene} --fault {name}`. {fault["look"]}
""")
fill("faults.md", "gallery", "\n".join(gallery))

octalab("render --scene card --size 2400x1900 --no-labels --fault flip-green --out a.png")
run("convert", "a.png", "-resize", "50%", "a.png")
octalab("diagnose a.png --out card.png")
keep("card", "card.png", *PALETTE)

device = catalogue["devices"][0]["name"]


@functools.cache
def seen(mode: str) -> dict:
    encoding, target, space = mode.split()
    return json.loads(octalab(f"measure --blend --turn --json --encoding {encoding} --format {target} --space {space}"))["results"][0]


def degrees(angle: float) -> str:
    return "0" if angle < 1e-4 else f"{angle:.0f}" if angle >= 10 else f"{angle:.2g}"


def blends(mode: str) -> str:
    error = seen(mode)["blend_error"]
    return "yes" if error and error["max_deg"] <= 5 else "no"


ANSWERS = [
    ("Matt", "No", "oct rg8 world"), ("Glossy", "No", "oct rg16 world"), ("Matt", "Yes", "spheremap rg8 ray"),
    ("Glossy", "Yes", "spheremap rg16 ray"), ("Satin, from a roughness of 0.3 up", "Yes", "xyz rgb10a2 world"),
]
answer = table(["your surfaces", "codes are blended", "bytes", "store", "largest error, in degrees", "largest error after a blend"], [
    [surfaces, is_blended, seen(mode)["bytes_per_pixel"], "`{}` in `{}`, in {} space".format(*mode.split()), *(degrees(seen(mode)[key]["max_deg"]) for key in ("visible_error", "blend_error"))]
    for surfaces, is_blended, mode in ANSWERS
])
for page in ("../README.md", "choosing-a-format.md"):
    fill(page, "answer", answer)
SEEN = [
    "oct rg16 world", "oct rg16 view", "oct rg16 ray", "oct rg8 world", "oct rg8 view", "oct-packed rgba8 world", "xyz rgb10a2 world",
    "xyz rgba8 view", "best-fit rgba8 view", "spheremap rg16 view", "spheremap rg16 ray", "spheremap rg8 ray",
]
FIGURES = [("visible_error", "max_deg"), ("blend_error", "p99_deg"), ("blend_error", "max_deg"), ("turn_error", "p99_deg"), ("move_error", "p99_deg")]
fill("choosing-a-format.md", "seen", f"On {device}:\n\n" + table(
    ["encoding", "format", "space", "blends", "stable in a turn", "error, max", "blended, p99", "blended, max", "turn, p99", "move, p99"],
    [[*mode.split(), blends(mode), "yes" if seen(mode)["turn_error"]["p99_deg"] < 1e-4 else "no", *(degrees(seen(mode)[error][key]) for error, key in FIGURES)] for mode in SEEN],
))

COMMON = ["oct rg8", "oct-warped rg8-snorm", "xyz r11g11b10f", "xyz rgba8", "oct rgb10a2", "xyz rgb10a2", "oct-unity rgba8", "oct-packed rgba8", "oct rg16f", "xyz rgba16f", "oct rg16"]
measured = json.loads(octalab("measure --all --json --plot bits.png"))["results"]
fill("choosing-a-format.md", "all", f"On {device}, in world space, where every mode is stable in a turn:\n\n" + table(
    ["encoding", "format", "bytes", "spare bits", "mean", "max", "seams' max", "lower bound", "blends"],
    [[it["encoding"], it["format"], it["bytes_per_pixel"], it["spare_bits"], *(f"{angle:.3g}" for angle in (it["error"]["mean_deg"], it["error"]["max_deg"], it["seams_error"]["max_deg"], it["floor_max_deg"])), blends(f"{it['encoding']} {it['format']} world")]
     for it in measured if f"{it['encoding']} {it['format']}" in COMMON + ["oct-precise rg8", "best-fit rgba8"]],
))
fill("choosing-a-format.md", "half", table(
    ["encoding", "format", "max in 32 bits", "max in 16 bits"],
    [[*mode, *(f"{json.loads(octalab(f'measure --encoding {mode[0]} --format {mode[1]} --precision {width} --json'))['results'][0]['error']['max_deg']:.3g}" for width in ("full", "half"))]
     for mode in map(str.split, ["oct rg8", "oct rg16", "oct rg16-snorm", "oct-packed rgba8", "xyz rgb10a2"])],
))


def bars(names: list[str], columns: dict[str, list[float]]) -> str:
    """An SVG with one row a name, and one panel of bars a column."""
    left, panel, row = 170, 175, 22
    width, height = left + panel * len(columns), row * (len(names) + 2)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13" fill="#222">']
    parts.append(f'<rect width="{width}" height="{height}" fill="white"/>')
    parts += [f'<text x="{left - 10}" y="{row * (index + 2)}" text-anchor="end">{name}</text>' for index, name in enumerate(names)]
    for place, ((title, values), colour) in enumerate(zip(columns.items(), ["#d55e00", "#009e73", "#0072b2", "#56b4e9"])):
        x = left + place * panel
        parts.append(f'<text x="{x}" y="{row - 4}" font-weight="bold">{title}</text>')
        for index, value in enumerate(values):
            length, y = (panel - 50) * value / max(values), row * (index + 2)
            parts.append(f'<rect x="{x}" y="{y - 12}" width="{length:.1f}" height="15" fill="{colour}"/><text x="{x + length + 5:.1f}" y="{y}">{value:.3g}</text>')
    return "\n".join([*parts, "</svg>\n"])


compiled = json.loads(run("env", "RADV_FORCE_FAMILY=navi21", BINARY, "cost", "--all", "--json", "--device", "NAVI21"))
PRICED = ["oct rg8", "spherical rg8", "oct-precise rg8-snorm", "oct-equal-area rg8-snorm", "fibonacci rg8", "oct-warped rg8-snorm", "xyz rgba8", "xyz rgb10a2", "oct-packed rgba8", "oct rg16", "oct-warped rg16-snorm"]
errors, counts = ({f"{it['encoding']} {it['format']}": it for it in results} for results in (measured, compiled["results"]))
columns = {
    "max error, degrees": [errors[mode]["error"]["max_deg"] for mode in PRICED],
    "bytes": [errors[mode]["bytes_per_pixel"] for mode in PRICED],
    **{f"instructions to {half}": [counts[mode][half]["Instructions"] for mode in PRICED] for half in ("encode", "decode")},
}
(IMAGES / "costs.svg").write_text(bars(PRICED, columns))
fill("choosing-a-format.md", "costs", f"Instructions are by {compiled['device']}:\n\n" + table(
    ["encoding", "format", *columns],
    [[*mode.split(), *(f"{values[index]:.3g}" for values in columns.values())] for index, mode in enumerate(PRICED)],
) + "\n\n`spheremap` in `rg16` takes {} and {} instructions, and {} and {} with ray space's rotation, given the direction to the eye.".format(*(
    json.loads(run("env", "RADV_FORCE_FAMILY=navi21", BINARY, *f"cost --json --device NAVI21 --encoding spheremap --format rg16 --space {space}".split()))["results"][0][half]["Instructions"]
    for space in ("world", "ray") for half in ("encode", "decode")
)))
keep("error-against-bits", "bits.png", *PALETTE)
for encoding in ("oct", "oct-warped"):
    octalab(f"measure --encoding {encoding} --format rg8-snorm --plot sphere.png")
    keep(f"sphere-{encoding}", "sphere.png", "+dither", "-colors", "48")

HIGHLIGHT = "--scene sphere --eye 2.4,2.4,2.4 --fov 28 --size 1000x1000"


def light_error(mode: str, flags: str) -> str:
    encoding, target = mode.split()
    report = json.loads(octalab(f"render {HIGHLIGHT} --encoding {encoding} --format {target} {flags} --out a.png --json"))
    return f"{report['light_error']['max_levels']:.1f}"


fill("choosing-a-format.md", "highlights", table(
    ["encoding", "format", "half-Lambert", *(f"GGX {r}" for r in (0.1, 0.3, 0.5))],
    [[*mode.split(), light_error(mode, "--light 1,-1,0"), *(light_error(mode, f"--light 1,1,1 --shading ggx --roughness {r} --metallic 1") for r in (0.1, 0.3, 0.5))] for mode in COMMON],
))

GLOSS = "--scene showroom --effects none --stretch 1 --target -0.45,0,-0.55 --fov 4 --size 400x240"
presets = []
for preset in catalogue["presets"]:
    picture(f"preset-{preset['name']}", f"--preset {preset['name']} {GLOSS}")
    text = f"{preset['summary']} Read from: {preset['read_from']} {preset['differs']}"
    presets.append([f"`{preset['name']}`", f"![{preset['name']}](images/preset-{preset['name']}.png)", text])
fill("choosing-a-format.md", "presets", f"`octalab --preset NAME {GLOSS}`\n\n" + table(["preset", "a glossy highlight", "what it is"], presets))

fill("encodings.md", "sources", table(
    ["encoding", "in short", "formats", "source"],
    [[f"`{it['name']}`", it["summary"], "all" if len(it["formats"]) == len(catalogue["encodings"][0]["formats"]) else ", ".join(it["formats"]), it["source"]] for it in catalogue["encodings"]],
))


def storages(flag: str, rows: list[dict[str, str]]) -> str:
    cells = []
    for row in rows:
        error = json.loads(octalab(f"render --scene armor --format rg16 {flag} {row['name']} --out a.png --json"))["error"]
        cells.append([f"`{row['name']}`", row["summary"], *(f"{error[key]:.3f}" for key in ("mean_deg", "p99_deg", "max_deg"))])
    return f"On {device}, in degrees:\n\n" + table([f"`{flag}`", "holds", "mean", "p99", "max"], cells)


fill("tangent-frames.md", "storage", storages("--map-storage", catalogue["map_storages"]))
fill("tangent-frames.md", "vertices", storages("--vertex-storage", catalogue["vertex_storages"]))
picture("armor", "--scene armor --eye 3.1,0,-0.65 --target 0,0,-0.65 --size 760x400", *PALETTE)
octalab("advise --scene showroom --out advise.png")
keep("advise", "advise.png")

octalab("render --scene sphere --eye -3,1,-1 --size 640x360 --fault unfold-in-place --out a.png --dump d")
fill("your-engine.md", "report", "```\n" + octalab("diagnose d/decoded.npy --reference d/reference.npy --out errors.png") + "```")
keep("diagnose", "errors.png", "+dither", "-colors", "64")
