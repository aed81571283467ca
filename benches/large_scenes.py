"""Writes larger forms of Sponza: with more triangles, with many instances, with many lights, and with a mesh that deforms."""

import copy
import itertools
import json
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

Json = dict[str, Any]
Vec = tuple[float, float, float]

FLOAT, UNSIGNED_SHORT, UNSIGNED_INT = 5126, 5123, 5125
# The corners of the box that the nave and its aisles fill, in metres.
HALL: tuple[Vec, Vec] = ((-13, 0.5, -5), (13, 7, 5))
# Where the copies stand: beside and behind the original, clear of its 30 by 18 m.
COPY_OFFSETS = [(45.0 * row, 0.0, 30.0 * column) for row in (0, 1) for column in range(-2, 3) if row or column]
TENFOLD, CROWDED = "ten Sponzas", "Sponza with 10,000 instances"
INSTANCE_RADIUS = 0.04
LIGHT = {"type": "point", "intensity": 10, "range": 2.5}


class Document:
    """A `.gltf` with one buffer, copied into a new folder to be changed there."""

    def __init__(self, source: Path, folder: Path) -> None:
        self.root: Json = json.loads(source.read_text())
        self.folder = folder
        folder.mkdir(exist_ok=True)
        for index, item in enumerate(self.root["buffers"] + self.root.get("images", [])):
            file = source.parent / unquote(item["uri"])
            item["uri"] = f"{index}{file.suffix}"
            shutil.copyfile(file, folder / item["uri"])

    def append(self, kind: str, item: Json) -> int:
        self.root[kind].append(item)
        return len(self.root[kind]) - 1

    def add_buffer(self, data: bytes | bytearray) -> int:
        name = f"added-{len(self.root['buffers'])}.bin"
        (self.folder / name).write_bytes(data)
        return self.append("buffers", {"uri": name, "byteLength": len(data)})

    def add_accessor(self, data: bytes, **fields: Any) -> int:
        view = self.append("bufferViews", {"buffer": self.add_buffer(data), "byteLength": len(data)})
        return self.append("accessors", {"bufferView": view, **fields})

    def add_node(self, node: Json) -> None:
        self.root["scenes"][0]["nodes"].append(self.append("nodes", node))

    def save(self) -> Path:
        path = self.folder / "scene.gltf"
        path.write_text(json.dumps(self.root))
        return path


def tenfold(source: Path, folder: Path) -> Path:
    """Adds nine copies that share materials but no vertices or indices."""
    document = Document(source, folder)
    original = copy.deepcopy(document.root)
    data = (folder / original["buffers"][0]["uri"]).read_bytes()
    for offset in COPY_OFFSETS:
        twin, moved = copy.deepcopy(original), bytearray(data)
        move_positions(twin, moved, offset)
        add_geometry(document, twin, document.add_buffer(moved))
    return document.save()


def primitives(root: Json) -> list[Json]:
    return [primitive for mesh in root["meshes"] for primitive in mesh["primitives"]]


def move_positions(root: Json, data: bytearray, offset: Vec) -> None:
    for index in {primitive["attributes"]["POSITION"] for primitive in primitives(root)}:
        accessor = root["accessors"][index]
        view = root["bufferViews"][accessor["bufferView"]]
        start = view.get("byteOffset", 0) + accessor.get("byteOffset", 0)
        positions = np.ndarray((accessor["count"], 3), "<f4", data, start, (view.get("byteStride", 12), 4))
        positions += np.array(offset, "<f4")
        accessor.update(min=positions.min(0).tolist(), max=positions.max(0).tolist())


def add_geometry(document: Document, twin: Json, buffer: int) -> None:
    views = [document.append("bufferViews", view | {"buffer": buffer}) for view in twin["bufferViews"]]
    accessors = [
        document.append("accessors", each | {"bufferView": views[each["bufferView"]]}) for each in twin["accessors"]
    ]
    for primitive in primitives(twin):
        primitive["indices"] = accessors[primitive["indices"]]
        primitive["attributes"] = {name: accessors[index] for name, index in primitive["attributes"].items()}
    meshes = [document.append("meshes", mesh) for mesh in twin["meshes"]]
    for node in twin["nodes"]:
        if "mesh" in node:
            document.add_node(node | {"mesh": meshes[node["mesh"]]})


def hall_grid(counts: tuple[int, int, int]) -> list[tuple[float, ...]]:
    """The centres of a grid's cells. One cell gives the middle of the hall."""
    axes = ([low + (high - low) * (i + 0.5) / n for i in range(n)] for low, high, n in zip(*HALL, counts))
    return list(itertools.product(*axes))


def with_instances(source: Path, folder: Path, counts: tuple[int, int, int]) -> Path:
    """Fills the hall with nodes that share one small octahedron."""
    document = Document(source, folder)
    corners = np.vstack([np.eye(3), -np.eye(3)]).astype("<f4")
    faces = np.array([[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2], [1, 0, 5], [3, 1, 5], [4, 3, 5], [0, 4, 5]], "<u2")
    positions = document.add_accessor(
        corners.tobytes(), type="VEC3", componentType=FLOAT, count=len(corners), min=[-1] * 3, max=[1] * 3
    )
    indices = document.add_accessor(faces.tobytes(), type="SCALAR", componentType=UNSIGNED_SHORT, count=faces.size)
    material = document.append("materials", {"pbrMetallicRoughness": {"metallicFactor": 0}})
    primitive = {"attributes": {"POSITION": positions}, "indices": indices, "material": material}
    mesh = document.append("meshes", {"primitives": [primitive]})
    for place in hall_grid(counts):
        document.add_node({"mesh": mesh, "translation": place, "scale": [INSTANCE_RADIUS] * 3})
    return document.save()


def with_lamps(source: Path, folder: Path, counts: tuple[int, int, int]) -> Path:
    """Replaces the scene's lights with a grid of point lights that have a range."""
    document = Document(source, folder)
    for node in document.root["nodes"]:
        node.get("extensions", {}).pop("KHR_lights_punctual", None)
    document.root["extensions"]["KHR_lights_punctual"]["lights"] = [LIGHT]
    for place in hall_grid(counts):
        document.add_node({"translation": place, "extensions": {"KHR_lights_punctual": {"light": 0}}})
    return document.save()


def with_cloth(source: Path, folder: Path, side: int) -> Path:
    """Hangs a sheet of `side` by `side` quads across the nave, which a morph target waves once a second."""
    document = Document(source, folder)
    across, up = (each.ravel() for each in np.meshgrid(*[np.linspace(-1, 1, side + 1)] * 2))
    corners = (np.arange(side)[:, None] * (side + 1) + np.arange(side)).reshape(-1, 1)
    faces = (corners + [0, 1, side + 2, 0, side + 2, side + 1]).astype("<u4")

    def vectors(*columns: Any) -> int:
        rows = np.stack(np.broadcast_arrays(across, *columns)[1:], 1).astype("<f4")
        ends = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()}
        return document.add_accessor(rows.tobytes(), type="VEC3", componentType=FLOAT, count=len(rows), **ends)

    def scalars(*values: float) -> int:
        data, ends = np.array(values, "<f4").tobytes(), {"min": [min(values)], "max": [max(values)]}
        return document.add_accessor(data, type="SCALAR", componentType=FLOAT, count=len(values), **ends)

    primitive = {
        "attributes": {"POSITION": vectors(0.1 * np.sin(4 * up), up, -across), "NORMAL": vectors(1, 0, 0)},
        "indices": document.add_accessor(faces.tobytes(), type="SCALAR", componentType=UNSIGNED_INT, count=faces.size),
        "targets": [{"POSITION": vectors(0.2 * np.sin(4 * across), 0, 0)}],
    }
    document.add_node({"mesh": document.append("meshes", {"primitives": [primitive]}), "translation": [0, 2, 0]})
    channel = {"sampler": 0, "target": {"node": len(document.root["nodes"]) - 1, "path": "weights"}}
    sampler = {"input": scalars(0, 0.5, 1), "output": scalars(-1, 1, -1)}
    document.root["animations"] = [{"channels": [channel], "samplers": [sampler]}]
    return document.save()


def with_ball(source: Path, folder: Path, camera: str, radius: float, distance: float, material: Json) -> Path:
    """Puts a ball of 16,384 triangles before a camera."""
    document = Document(source, folder)
    rings, sectors = 64, 128
    grid = np.meshgrid(np.linspace(0, 2 * np.pi, sectors + 1), np.linspace(0, np.pi, rings + 1))
    turn, drop = (each.ravel() for each in grid)
    points = np.stack([np.sin(drop) * np.cos(turn), np.cos(drop), np.sin(drop) * np.sin(turn)], 1).astype("<f4")
    corners = (np.arange(rings)[:, None] * (sectors + 1) + np.arange(sectors)).reshape(-1, 1)
    faces = (corners + [0, 1, sectors + 2, 0, sectors + 2, sectors + 1]).astype("<u4")
    ends = {"min": [-1] * 3, "max": [1] * 3}
    vectors = document.add_accessor(points.tobytes(), type="VEC3", componentType=FLOAT, count=len(points), **ends)
    primitive = {
        "attributes": {"POSITION": vectors, "NORMAL": vectors},
        "indices": document.add_accessor(faces.tobytes(), type="SCALAR", componentType=UNSIGNED_INT, count=faces.size),
        "material": document.append("materials", material),
    }
    mesh = document.append("meshes", {"primitives": [primitive]})
    ball = document.append("nodes", {"mesh": mesh, "translation": [0, 0, -distance], "scale": [radius] * 3})
    next(node for node in document.root["nodes"] if node.get("name") == camera)["children"] = [ball]
    return document.save()


def every(source: Path, scratch: Path) -> dict[str, Path]:
    """The forms with more geometry, by name."""
    return {
        TENFOLD: tenfold(source, scratch / "tenfold"),
        CROWDED: with_instances(source, scratch / "instances", (100, 10, 10)),
        "Sponza with 51,200 morphing triangles": with_cloth(source, scratch / "cloth", 160),
    }
