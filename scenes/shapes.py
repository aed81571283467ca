"""Solids as lists of triangles, in metres with +Y up."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

Vec = tuple[float, float, float]
Point = tuple[float, float]
Vertex = tuple[Vec, Vec]  # position and normal
Mesh = list[tuple[Vertex, Vertex, Vertex]]

X: Vec = (1, 0, 0)
Y: Vec = (0, 1, 0)
Z: Vec = (0, 0, 1)
# A profile that bends by less than this many degrees is shaded as a curve.
CREASE = 35


def add(a: Vec, b: Vec, times: float = 1) -> Vec:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


def scale(a: Vec, factor: float) -> Vec:
    return add((0, 0, 0), a, factor)


def dot(a: Vec, b: Vec) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vec, b: Vec) -> Vec:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


def unit(a: Vec) -> Vec:
    return scale(a, 1 / math.hypot(*a))


def rotate(a: Vec, axis: Vec, degrees: float) -> Vec:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return add(add(scale(a, cos), cross(axis, a), sin), axis, dot(axis, a) * (1 - cos))


def mapped(mesh: Mesh, change: Callable[[Vec, Vec], Vertex]) -> Mesh:
    return [(change(*a), change(*b), change(*c)) for a, b, c in mesh]


def moved(mesh: Mesh, offset: Vec) -> Mesh:
    return mapped(mesh, lambda position, normal: (add(position, offset), normal))


def turned(mesh: Mesh, axis: Vec, degrees: float) -> Mesh:
    return mapped(mesh, lambda position, normal: (rotate(position, axis, degrees), rotate(normal, axis, degrees)))


def quad(a: Vertex, b: Vertex, c: Vertex, d: Vertex) -> Mesh:
    """Two triangles, wound to face along their normals. One without area is left out."""
    mesh: Mesh = []
    for p, q, r in (a, b, c), (a, c, d):
        facing = dot(cross(add(q[0], p[0], -1), add(r[0], p[0], -1)), p[1])
        if abs(facing) > 1e-10:
            mesh.append((p, q, r) if facing > 0 else (p, r, q))
    return mesh


def face(corners: Sequence[Vec], normal: Vec) -> Mesh:
    return quad(*((corner, normal) for corner in corners))


def box(low: Vec, high: Vec) -> Mesh:
    size, mesh = add(high, low, -1), []
    for normal, u, v in (X, Y, Z), (Y, Z, X), (Z, X, Y):
        for corner, sign in (low, -1), (high, 1):
            along, across = scale(u, -sign * dot(u, size)), scale(v, -sign * dot(v, size))
            corners = [corner, add(corner, along), add(add(corner, along), across), add(corner, across)]
            mesh += face(corners, scale(normal, sign))
    return mesh


def slab(width: float, bottom: float, top: float) -> Mesh:
    """A square block around the Y axis."""
    return box((-width / 2, bottom, -width / 2), (width / 2, top, width / 2))


def arc(centre: Point, radius: float, start: float, end: float, steps: int) -> list[Point]:
    angles = [math.radians(start + (end - start) * step / steps) for step in range(steps + 1)]
    return [(centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)) for angle in angles]


def lathe(profile: Sequence[Point], steps: int = 24, sweep: float = 360) -> Mesh:
    """Turns (radius, height) points about Y, from +X towards -Z. The solid lies to the left of the profile."""
    edges = list(pairwise(profile))
    normals = [unit((b[1] - a[1], a[0] - b[0], 0)) for a, b in edges]

    def blended(own: int, neighbour: int) -> Vec:
        other = normals[min(max(neighbour, 0), len(edges) - 1)]
        return (
            unit(add(normals[own], other))
            if dot(normals[own], other) > math.cos(math.radians(CREASE))
            else normals[own]
        )

    def vertex(point: Point, normal: Vec, step: int) -> Vertex:
        return rotate((*point, 0), Y, sweep * step / steps), rotate(normal, Y, sweep * step / steps)

    mesh: Mesh = []
    for index, (a, b) in enumerate(edges):
        start, end = (a, blended(index, index - 1)), (b, blended(index, index + 1))
        for step in range(steps):
            mesh += quad(vertex(*start, step), vertex(*start, step + 1), vertex(*end, step + 1), vertex(*end, step))
    return mesh


def sphere(radius: float, steps: int = 24) -> Mesh:
    return lathe(arc((0, 0), radius, -90, 90, steps // 2), steps)


def rod(radius: float, bottom: float, top: float, steps: int = 6) -> Mesh:
    return lathe([(0, bottom), (radius, bottom), (radius, top), (0, top)], steps)


def band(inner: float, outer: float, depth: float, steps: int = 20, sweep: float = 180) -> Mesh:
    """An arch, or a ring if it sweeps 360 degrees, about the Z axis."""
    half = depth / 2
    profile = [(inner, -half), (outer, -half), (outer, half), (inner, half), (inner, -half)]
    return turned(lathe(profile, steps, sweep), X, 90)


def spandrels(width: float, radius: float, height: float, depth: float, steps: int = 20) -> Mesh:
    """The wall around a round arch that springs from y = 0, facing along Z."""
    half = depth / 2
    mesh = box((-width / 2, 0, -half), (-radius, height, half)) + box((radius, 0, -half), (width / 2, height, half))
    for a, b in pairwise(arc((0, 0), radius, 0, 180, steps)):
        for z in -half, half:
            mesh += face([(*a, z), (*b, z), (b[0], height, z), (a[0], height, z)], unit((0, 0, z)))
        soffit = (a, -half), (b, -half), (b, half), (a, half)
        mesh += quad(*(((*point, z), unit((-point[0], -point[1], 0))) for point, z in soffit))
    return mesh + face(
        [(-radius, height, -half), (radius, height, -half), (radius, height, half), (-radius, height, half)], Y
    )


def tube(curve: Callable[[float], Vec], radius: float, steps: int, sides: int = 10) -> Mesh:
    """A round tube along a closed curve of period 2 pi that never runs along Z."""

    def vertex(step: int, side: int) -> Vertex:
        angle = math.tau * step / steps
        tangent = unit(add(curve(angle + 1e-3), curve(angle - 1e-3), -1))
        normal = rotate(unit(cross(tangent, Z)), tangent, 360 * side / sides)
        return add(curve(angle), normal, radius), normal

    cells = [(step, side) for step in range(steps) for side in range(sides)]
    return [
        each for i, j in cells for each in quad(vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1))
    ]
