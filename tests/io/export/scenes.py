"""The scenes that the tests export."""

import math

AWKWARD_NAMES = [
    "say \"when\", 'now'",
    "<b>&amp;</b> ]]> </DataSet>",
    "=1+1,2",
    "two\nlines\r\tand a tab",
    "back\\slash\\n\\",
    "großer Würfel 岩 🪨",
    '"""); raise SystemExit(3) # @a@ {0}',
    "7 up",
    "7_up",
    "long " + "é" * 80,
]


def turn(axis, degrees):
    sine = math.sin(math.radians(degrees) / 2) / math.hypot(*axis)
    return [sine * a for a in axis] + [math.cos(math.radians(degrees) / 2)]


def every_shape():
    """Each shape, named and not, scaled and tumbling, with bodies that an emitter adds and a sink takes."""
    shapes = {
        "ball": {"type": "sphere", "radius": 0.3},
        "brick": {"type": "box", "half_extents": [0.4, 0.25, 0.15]},
        "pill": {"type": "capsule", "radius": 0.15, "half_height": 0.3},
        "can": {"type": "cylinder", "radius": 0.2, "half_height": 0.35},
        "wedge": {"type": "hull", "points": [[0, 0, 0], [0.7, 0, 0], [0, 0.5, 0], [0, 0, 0.4], [0.1, 0.1, 0.1]]},
        "mallet": {
            "type": "compound",
            "parts": [
                {"shape": "pill", "position": [0, 0, -0.2]},
                {"shape": "brick", "position": [0.1, 0, 0.35], "orientation": turn([1, 0, 1], 40)},
            ],
        },
        "vane": {
            "type": "mesh",
            "vertices": [[0, 0, 0], [0.9, 0, 0], [0.9, 0.1, 0.7], [0, 0.4, 0.8]],
            "triangles": [[0, 1, 2], [0, 2, 3]],
        },
        "hill": {
            "type": "heightfield",
            "spacing": [0.6, 0.8],
            "heights": [[0, 0.1, 0, 0], [0.1, 0.6, 0.3, 0], [0] * 4],
        },
    }
    bodies = [
        {"name": "floor", "type": "static", "shape": {"type": "plane"}},
        {"name": "wall", "type": "static", "shape": {"type": "plane", "normal": [0, 1, 0]}, "position": [0, -2.5, 0]},
        {"type": "static", "shape": "hill", "material": "moss", "position": [-2.5, 3, 0.1], "scale": 1.5},
        {"type": "static", "shape": "vane", "position": [0, 3, 0], "orientation": turn([0, 0, 1], 30)},
        {"type": "static", "shape": "can", "material": "clay", "position": [1.5, 3, 0.4]},
        {"name": "paddle", "type": "kinematic", "shape": "vane", "material": "slate", "position": [3, 3, 0.1]}
        | {"angular_velocity": [0, 0, 2]},
        {"name": "piston", "type": "kinematic", "shape": {"type": "plane", "normal": [1, 0, 0]}}
        | {"position": [-5, 0, 0], "velocity": [0.3, 0, 0]},
        {"name": "lost", "shape": "brick", "material": "clay", "position": [4.5, 0, 2]},
        {"type": "particle", "shape": "ball", "material": "slate", "position": [-3.8, 0, 2], "scale": 0.3},
        # Pitched by a right angle, where Euler angles are ill-conditioned.
        {"shape": "brick", "position": [-3.8, 1.2, 2.5], "orientation": [-0.1, 0.7, 0.1, 0.7]},
    ]
    for i, shape in enumerate(["ball", "brick", "pill", "can", "wedge", "mallet"]):
        body = {"shape": shape, "orientation": turn([1, i, 2], 25 + 50 * i), "angular_velocity": [3, -2, i]}
        bodies.append(body | {"position": [1.2 * i - 2.8, 0, 1.6], "material": "clay", "scale": 0.7 + 0.1 * i})
        bodies.append(body | {"position": [1.2 * i - 2.8, 1.4, 1.8], "material": "moss"})
        bodies.append(body | {"position": [1.2 * i - 2.8, -1.4, 1.2], "material": "slate", "name": f"the {shape}"})
    spout = {"shape": {"type": "box", "half_extents": [0.3, 0.3, 0.3]}, "position": [4.5, 1.5, 1.6]}
    return {
        "settings": {"steps": 34},
        "materials": {
            "clay": {"color": [0.8, 0.25, 0.1]},
            "moss": {"color": [0.2, 0.6, 0.02]},
            "slate": {"color": [0.1, 0.3, 0.9]},
        },
        "shapes": shapes,
        "bodies": bodies,
        "emitters": [
            {"shapes": ["wedge", "pill"], "material": "moss", "count": 5, "rate": 15, "start": 0.1, "region": spout}
            | {"sizes": {"law": "uniform", "min": 0.3, "max": 0.5}, "random_rotation": True, "velocity": [0, 0, -2]}
        ],
        "sinks": [{"region": {"shape": {"type": "box", "half_extents": [0.6, 2.2, 0.5]}, "position": [4.5, 0, 0.5]}}],
    }


def passing():
    """No body in the first frame or the last."""
    spout = {"shape": {"type": "sphere", "radius": 0.5}, "position": [0, 0, 1]}
    brick = {"type": "box", "half_extents": [0.1, 0.2, 0.05]}
    return {
        "settings": {"steps": 48},
        "emitters": [{"shape": brick, "count": 3, "rate": 30, "start": 0.1, "random_rotation": True, "region": spout}],
        "sinks": [{"region": {"shape": {"type": "plane"}, "position": [0, 0, 0.4]}}],
    }


def awkward_names():
    """Each name is that of a body, of its shape and of its material. Every other body is static."""
    return {
        "settings": {"steps": 8},
        "materials": {name: {} for name in AWKWARD_NAMES},
        "shapes": {name: {"type": "sphere", "radius": 0.1 + 0.01 * i} for i, name in enumerate(AWKWARD_NAMES)},
        "bodies": [
            {"name": name, "shape": name, "material": name, "position": [i, 0, 0], "type": ["dynamic", "static"][i % 2]}
            for i, name in enumerate(AWKWARD_NAMES)
        ],
    }


def with_gravity(gravity):
    brick = {"type": "box", "half_extents": [0.1, 0.2, 0.3]}
    floor = {"type": "static", "shape": {"type": "plane", "normal": [-g for g in gravity]}}
    return {
        "settings": {"steps": 8, "gravity": gravity},
        "bodies": [floor, {"shape": brick, "position": [-g / 5 for g in gravity], "angular_velocity": [1, 2, 3]}],
    }


def swarm(count, steps, **fill):
    """Bodies that drift and never meet."""
    grid = {"type": "grid", "shape": {"type": "sphere", "radius": 0.1}, "count": count, "spacing": 1}
    return {"settings": {"steps": steps, "gravity": [0, 0, 0]}, "fills": [grid | {"velocity": [1, 0, 0]} | fill]}


def crowd_of_names():
    """More named and static bodies than get objects of their own, each with its own shape, and then a plane."""
    bodies = [
        {"name": f"b{i}", "type": ["dynamic", "static"][i % 2], "position": [i % 32, i // 32, 1]}
        | {"shape": {"type": "box", "half_extents": [0.1 + i / 1e4, 0.2, 0.3]}}
        for i in range(1020)
    ]
    return {"settings": {"steps": 4}, "bodies": [*bodies, {"type": "static", "shape": {"type": "plane"}}]}


SCENES = {
    "every_shape": every_shape(),
    "passing": passing(),
    "awkward_names": awkward_names(),
    "crowd_of_names": crowd_of_names(),
    "y_up": with_gravity([0, -9.81, 0]),
    "tilted": with_gravity([3, 0, -9]),
    "upside_down": with_gravity([0, 0, 9.81]),
    "nothing": {"settings": {"steps": 4}},
}
