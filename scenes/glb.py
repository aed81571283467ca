"""Writes a binary glTF file."""

import json
import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from shapes import Mesh, Vec, Vertex, add, scale, unit

Json = dict[str, Any]
Quaternion = tuple[float, float, float, float]

COMPONENTS = {"f": 5126, "H": 5123}
TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
VERTICES, INDICES = 34962, 34963


@dataclass(frozen=True)
class Material:
    name: str
    color: Vec
    roughness: float = 0.9
    metallic: float = 0
    # In cd/m², tinted by `color`.
    glow: float = 0
    # The strength of a smooth clear coat.
    coat: float = 0
    # Above 0 it is solid glass of about this many metres, which turns white light to `color` over that way.
    glass: float = 0

    def to_json(self) -> Json:
        factors = {
            "baseColorFactor": [*((1, 1, 1) if self.glass else self.color), 1],
            "roughnessFactor": self.roughness,
            "metallicFactor": self.metallic,
        }
        volume = {"thicknessFactor": self.glass, "attenuationDistance": self.glass, "attenuationColor": self.color}
        offered = {
            "KHR_materials_emissive_strength": self.glow and {"emissiveStrength": self.glow},
            "KHR_materials_clearcoat": self.coat and {"clearcoatFactor": self.coat},
            "KHR_materials_transmission": self.glass and {"transmissionFactor": 1},
            "KHR_materials_volume": self.glass and volume,
        }
        used = {name: properties for name, properties in offered.items() if properties}
        optional = {"emissiveFactor": self.glow and self.color, "extensions": used}
        return {"name": self.name, "pbrMetallicRoughness": factors} | {k: v for k, v in optional.items() if v}


def spin(axis: Vec, degrees: float) -> Quaternion:
    half = math.radians(degrees) / 2
    return *scale(axis, math.sin(half)), math.cos(half)


def facing(direction: Vec) -> Quaternion:
    """Turns -Z to a direction, without roll."""
    x, y, z = unit(direction)
    yaw, pitch = math.atan2(-x, -z) / 2, math.asin(y) / 2
    cos, sin = math.cos(yaw), math.sin(yaw)
    return cos * math.sin(pitch), sin * math.cos(pitch), -sin * math.sin(pitch), cos * math.cos(pitch)


def rounded(values: Sequence[float]) -> tuple[float, ...]:
    """Drops the last digits, in which maths libraries differ, and the sign of zero."""
    return tuple(round(value, 5) + 0.0 for value in values)


class Document:
    """One scene, with at most one animation of `loop_seconds`."""

    def __init__(self, loop_seconds: float = 0) -> None:
        self.loop_seconds = loop_seconds
        self.lists: dict[str, list[Json]] = {}
        self.materials: list[Material] = []
        self.roots: list[int] = []
        self.binary = bytearray()

    def append(self, kind: str, item: Json) -> int:
        self.lists.setdefault(kind, []).append(item)
        return len(self.lists[kind]) - 1

    def accessor(self, rows: Sequence[Sequence[float]], code: str = "f", target: int | None = None) -> int:
        layout = struct.Struct(f"<{len(rows[0])}{code}")
        data = b"".join(layout.pack(*row) for row in rows)
        view = {"buffer": 0, "byteOffset": len(self.binary), "byteLength": len(data)}
        self.binary += data + bytes(-len(data) % 4)
        columns = list(zip(*layout.iter_unpack(data)))
        accessor = {
            "bufferView": self.append("bufferViews", view | ({"target": target} if target else {})),
            "componentType": COMPONENTS[code],
            "type": TYPES[len(columns)],
            "count": len(rows),
            "min": [min(column) for column in columns],
            "max": [max(column) for column in columns],
        }
        return self.append("accessors", accessor)

    def primitive(self, material: Material, mesh: Mesh) -> Json:
        if material not in self.materials:
            self.materials.append(material)
        corners: list[Vertex] = [corner for triangle in mesh for corner in triangle]
        numbers: dict[tuple[float, ...], int] = {}
        indices = [[numbers.setdefault(rounded(position + normal), len(numbers))] for position, normal in corners]
        positions = self.accessor([vertex[:3] for vertex in numbers], target=VERTICES)
        normals = self.accessor([vertex[3:] for vertex in numbers], target=VERTICES)
        return {
            "attributes": {"POSITION": positions, "NORMAL": normals},
            "indices": self.accessor(indices, "H", INDICES),
            "material": self.materials.index(material),
        }

    def node(self, name: str, at: Vec = (0, 0, 0), parent: int | None = None, **fields: Any) -> int:
        index = self.append("nodes", {"name": name, "translation": rounded(at), **fields})
        (self.roots if parent is None else self.lists["nodes"][parent].setdefault("children", [])).append(index)
        return index

    def place(self, name: str, parts: dict[Material, Mesh], *places: Vec, parent: int | None = None) -> int:
        """Stores a mesh once and puts it at each place, or at the origin. Returns the last node."""
        mesh = self.append("meshes", {"name": name, "primitives": [self.primitive(*part) for part in parts.items()]})
        return [self.node(name, at, parent, mesh=mesh) for at in places or [(0, 0, 0)]][-1]

    def camera(self, name: str, eye: Vec, target: Vec, fov_degrees: float) -> int:
        lens = {"yfov": round(math.radians(fov_degrees), 5), "znear": 0.05}
        camera = self.append("cameras", {"name": name, "type": "perspective", "perspective": lens})
        return self.node(name, eye, camera=camera, rotation=rounded(facing(add(target, eye, -1))))

    def light(self, kind: str, color: Vec, intensity: float, at: Vec = (0, 0, 0), towards: Vec = (0, 0, -1)) -> None:
        light = self.append("lights", {"type": kind, "color": color, "intensity": intensity})
        self.node(kind, at, rotation=rounded(facing(towards)), extensions={"KHR_lights_punctual": {"light": light}})

    def animate(self, node: int, path: str, value: Callable[[float], Sequence[float]], keys: int) -> None:
        """Samples `value` at shares of the loop from 0 to 1."""
        shares = [key / keys for key in range(keys + 1)]
        times = self.accessor([[share * self.loop_seconds] for share in shares])
        values = self.accessor([rounded(value(share)) for share in shares])
        sampler = self.append("samplers", {"input": times, "output": values})
        self.append("channels", {"sampler": sampler, "target": {"node": node, "path": path}})

    def to_bytes(self) -> bytes:
        root: Json = dict(self.lists)
        if "channels" in root:
            root["animations"] = [{"name": "loop", "channels": root.pop("channels"), "samplers": root.pop("samplers")}]
        materials = [material.to_json() for material in self.materials]
        extensions = {name for material in materials for name in material.get("extensions", ())}
        root |= {
            "asset": {"version": "2.0", "generator": "wgpu-ssgi scenes/build.py"},
            "extensionsUsed": ["KHR_lights_punctual", *sorted(extensions)],
            "extensions": {"KHR_lights_punctual": {"lights": root.pop("lights")}},
            "materials": materials,
            "buffers": [{"byteLength": len(self.binary)}],
            "scenes": [{"nodes": self.roots}],
            "scene": 0,
        }
        text = json.dumps(root, separators=(",", ":")).encode()
        chunks = (b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(self.binary))
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body
