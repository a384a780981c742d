"""Draws card.glb with Cycles. Blender's z is up, so the card faces -Y."""
from pathlib import Path

import bpy
import numpy
from mathutils import Vector

# Blender 3.4's importer uses a name that NumPy has since dropped.
numpy.bool = bool


def add(data: bpy.types.ID, position: Vector) -> bpy.types.Object:
    placed = bpy.data.objects.new(data.name, data)
    placed.location, placed.rotation_euler = position, (position - Vector((0, 0, 0.7))).to_track_quat("Z", "Y").to_euler()
    bpy.context.collection.objects.link(placed)
    return placed


bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_scene.gltf(filepath="card.glb")
scene = bpy.context.scene
scene.camera = add(bpy.data.cameras.new("camera"), Vector((1.1, -3.2, 1.2)))
add(bpy.data.lights.new("sun", "SUN"), Vector((-2, -2, 2))).data.energy = 4
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = 1100, 720, str(Path("blender.png").resolve())
bpy.ops.render.render(write_still=True)
