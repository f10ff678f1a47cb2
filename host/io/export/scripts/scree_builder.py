"""Makes the objects of a scree export in Blender. blender_scene.py calls it."""

from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Material, Mesh, Node, NodeTree, Object, Scene
from numpy.typing import NDArray

Json = dict[str, Any]


def wxyz(xyzw: list[float]) -> list[float]:
    return [xyzw[3], *xyzw[:3]]


def short(name: str) -> str:
    """What fits in a name, with room for the number that Blender adds to a repeated one."""
    return name.replace("\0", " ").encode()[:59].decode(errors="ignore")


def make_mesh(name: str, vertices: NDArray[np.float32], triangles: NDArray[np.uint32], smooth: bool) -> Mesh:
    mesh = bpy.data.meshes.new(short(name))
    mesh.vertices.add(len(vertices))
    mesh.vertices.foreach_set("co", vertices.ravel())
    mesh.loops.add(triangles.size)
    mesh.loops.foreach_set("vertex_index", triangles.astype(np.int32).ravel())
    mesh.polygons.add(len(triangles))
    mesh.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.int32))
    if bpy.app.version < (3, 6):
        mesh.polygons.foreach_set("loop_total", np.full(len(triangles), 3, dtype=np.int32))
    mesh.polygons.foreach_set("use_smooth", np.full(len(triangles), smooth))
    mesh.update(calc_edges=True)
    mesh.materials.append(None)
    return mesh


def make_material(name: str, color: list[float], roughness: float, opacity: float) -> Material:
    material = bpy.data.materials.new(short(name))
    material.diffuse_color = [*color, opacity]
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = [*color, 1]
    shader.inputs["Roughness"].default_value = roughness
    shader.inputs["Alpha"].default_value = opacity
    if opacity < 1 and bpy.app.version < (4, 2):
        material.blend_method, material.shadow_method = "BLEND", "NONE"
    return material


def make_instancing_nodes(prototypes: Collection) -> NodeTree:
    group = bpy.data.node_groups.new("scree instances", "GeometryNodeTree")
    if bpy.app.version < (4, 0):
        group.inputs.new("NodeSocketGeometry", "Geometry")
        group.outputs.new("NodeSocketGeometry", "Geometry")
    else:
        for side in ("INPUT", "OUTPUT"):
            group.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")

    def add(kind: str, x: int, y: int) -> Node:
        node = group.nodes.new(kind)
        node.location = (x, y)
        return node

    instancer = add("GeometryNodeInstanceOnPoints", 0, 0)
    instancer.inputs["Pick Instance"].default_value = True
    group.links.new(add("NodeGroupInput", -300, 200).outputs[0], instancer.inputs["Points"])
    group.links.new(instancer.outputs[0], add("NodeGroupOutput", 250, 0).inputs[0])
    shapes = add("GeometryNodeCollectionInfo", -300, 100)
    shapes.inputs["Collection"].default_value = prototypes
    shapes.inputs["Separate Children"].default_value = True
    shapes.inputs["Reset Children"].default_value = True
    group.links.new(shapes.outputs[0], instancer.inputs["Instance"])
    sockets = (
        ("prototype", "INT", "Instance Index"),
        ("euler", "FLOAT_VECTOR", "Rotation"),
        ("size", "FLOAT", "Scale"),
    )
    for row, (name, kind, socket) in enumerate(sockets):
        attribute = add("GeometryNodeInputNamedAttribute", -300, -100 - 150 * row)
        attribute.data_type = kind
        attribute.inputs["Name"].default_value = name
        # Before 4.0 the node has an output for each type.
        group.links.new(next(output for output in attribute.outputs if output.enabled), instancer.inputs[socket])
    return group


class Builder:
    def __init__(self, folder: Path, export: Json, scene: Scene) -> None:
        self.folder, self.export, self.scene = folder, export, scene
        self.materials: dict[tuple[int, bool], Material] = {}
        self.meshes: dict[int, Mesh] = {}
        self.collection = bpy.data.collections.new("scree")
        scene.collection.children.link(self.collection)

    def build(self) -> Object:
        """Returns the empty that holds everything else and turns it upright."""
        with np.load(self.folder / "shapes.npz") as arrays:
            for geometry in self.export["geometries"]:
                number = geometry["number"]
                vertices, triangles, smooth = (arrays[f"{key}_{number}"] for key in ("vertices", "triangles", "smooth"))
                self.meshes[number] = make_mesh(geometry["name"], vertices, triangles, bool(smooth))
        # The bodies come first, so that they get their names even if one is called "scree".
        bodies = [self.add_body(entry) for entry in self.export["objects"]]
        root = self.add_root()
        for item in [*bodies, self.add_instancer()]:
            item.parent = root
        return root

    def add_root(self) -> Object:
        frames = self.export["frames"]
        root = bpy.data.objects.new("scree", None)
        self.collection.objects.link(root)
        root.rotation_mode = "QUATERNION"
        root.rotation_quaternion = wxyz(self.export["upright"])
        step = frames[1] - frames[0] if len(frames) > 1 else 1
        root["scree_folder"] = str(self.folder)
        root["scree_first"], root["scree_step"], root["scree_count"] = frames[0], step, len(frames)
        root["scree_start"] = frames[0] // step
        root["scree_frame_rate"] = self.export["frame_rate"]
        return root

    def add_object(self, name: str, look: Json, collection: Collection) -> Object:
        key = (look["material"], look["wall"])
        if key not in self.materials:
            entry = self.export["materials"][look["material"]]
            label, opacity = (entry["name"] + " wall", self.export["wall_opacity"]) if key[1] else (entry["name"], 1)
            self.materials[key] = make_material(label, entry["linear_color"], self.export["roughness"], opacity)
        item = bpy.data.objects.new(short(name), self.meshes[look["geometry"]])
        collection.objects.link(item)
        # On the object, so that bodies of different materials share a mesh.
        item.material_slots[0].link = "OBJECT"
        item.material_slots[0].material = self.materials[key]
        item.visible_shadow = not look["wall"]
        return item

    def add_body(self, entry: Json) -> Object:
        body = self.add_object(entry["name"], entry, self.collection)
        body["scree_id"], body["scree_name"], body["scree_animated"] = entry["id"], entry["name"], not entry["fixed"]
        body.rotation_mode = "QUATERNION"
        body.location, body.rotation_quaternion = entry["position"], wxyz(entry["orientation"])
        body.scale = [entry["scale"]] * 3
        return body

    def add_instancer(self) -> Object:
        prototypes = bpy.data.collections.new("scree prototypes")
        for number, look in enumerate(self.export["prototypes"]):
            # Pick Instance takes them in the order of their names.
            self.add_object(f"{number:08} {look['name']}", look, prototypes)
        self.collection.children.link(prototypes)
        for layer in self.scene.view_layers:
            layer.layer_collection.children[self.collection.name].children[prototypes.name].exclude = True
        instancer = bpy.data.objects.new("scree bodies", bpy.data.meshes.new("scree bodies"))
        self.collection.objects.link(instancer)
        instancer["scree_animated"] = True
        instancer.modifiers.new("scree instances", "NODES").node_group = make_instancing_nodes(prototypes)
        return instancer
