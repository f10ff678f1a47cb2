"""Runs within Blender: carries out the jobs in a JSON file, and writes what Blender draws to another."""

import json
import runpy
import sys
from pathlib import Path

import bpy
import numpy as np


def surface_of(mesh):
    return {
        "vertices": [list(vertex.co) for vertex in mesh.vertices],
        "triangles": [list(polygon.vertices) for polygon in mesh.polygons],
        "name": mesh.name,
    }


def color_of(material):
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    return [*shader.inputs["Base Color"].default_value[:3], shader.inputs["Alpha"].default_value]


def drawn_now(surfaces):
    bodies = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        source = instance.object.original
        matrix = np.array(instance.matrix_world)
        if source.type != "MESH" or not source.data.polygons or not matrix[:3, :3].any():
            continue
        if source.data.name not in surfaces:
            surfaces[source.data.name] = surface_of(source.data)
        material = source.material_slots[0].material
        if instance.is_instance:
            body = instance.parent.original.data.attributes["id"].data[len([b for b in bodies if b["instance"]])].value
        else:
            body = source["scree_id"]
        bodies.append(
            {"id": body, "instance": instance.is_instance, "matrix": matrix.tolist(), "surface": source.data.name}
            | {"color": color_of(material), "material": material.name}
            | {"name": source.name, "whole_name": source.get("scree_name")}
        )
    return bodies


def start(job):
    bpy.ops.wm.read_factory_settings(use_empty="glb" in job)
    if "blend" in job:
        bpy.ops.wm.open_mainfile(filepath=job["blend"], use_scripts=True)
    if "script" in job:
        sys.argv = ["blender", "--", *job.get("arguments", [])]
        runpy.run_path(job["script"], run_name="__main__")
    if "glb" in job:
        if "bool" not in vars(np):
            np.bool = bool  # Blender 3.4's importer uses this alias, which Debian's NumPy no longer has.
        bpy.context.scene.render.fps = job["fps"]
        bpy.ops.import_scene.gltf(filepath=job["glb"])


def carry_out(job):
    start(job)
    scene, surfaces, frames = bpy.context.scene, {}, []
    for frame in job.get("frames", []):
        scene.frame_set(int(frame), subframe=frame % 1)
        frames.append(drawn_now(surfaces))
    root = next(item for item in scene.objects if item.type == "EMPTY")
    return {
        "frames": frames,
        "surfaces": surfaces,
        "world": np.array(root.matrix_world).tolist(),
        "timeline": [scene.frame_start, scene.frame_end, scene.render.fps / scene.render.fps_base],
        "objects": {item.name: item.type for item in scene.objects},
    }


jobs, results = map(Path, sys.argv[-2:])
results.write_text(json.dumps({name: carry_out(job) for name, job in json.loads(jobs.read_text()).items()}))
