"""A vaulted gallery along -Z: windows on the left, an arcade before a painted wall on the right, and an apse."""

import math

from glb import Document, Material, facing, spin
from shapes import (
    Mesh,
    Vec,
    X,
    Y,
    Z,
    add,
    arc,
    band,
    box,
    face,
    lathe,
    moved,
    rod,
    slab,
    spandrels,
    sphere,
    tube,
    turned,
)

PLASTER = Material("plaster", (0.86, 0.86, 0.84))
STONE = Material("limestone", (0.74, 0.70, 0.62), 0.75)
VERMILION = Material("vermilion", (0.80, 0.09, 0.035))
TEAL = Material("teal", (0.02, 0.42, 0.48))
SAFFRON = Material("saffron", (0.90, 0.52, 0.03))
PALE_TILE = Material("pale marble", (0.72, 0.71, 0.68), 0.1)
DARK_TILE = Material("dark marble", (0.10, 0.13, 0.15), 0.1)
IRON = Material("iron", (0.03, 0.03, 0.035), 0.6)
GLAZE = Material("cobalt glaze", (0.02, 0.12, 0.62), 0.5, coat=1)
COBALT = Material("cobalt", (0.02, 0.12, 0.62), 0.2)
CRYSTAL = Material("crystal", (0.8, 0.95, 0.88), 0, glass=0.6)
GOLD = Material("gold", (1.0, 0.74, 0.32), 0.25, metallic=1)
STEEL = Material("steel", (0.92, 0.93, 0.94), 0.04, metallic=1)
LAMP = Material("lamp", (1.0, 0.86, 0.66), glow=90_000)

BAYS, BAY = 5, 3.0
LENGTH = BAYS * BAY
# From the hall's axis to its walls, and to the painted wall behind the arcade.
NAVE, AISLE = 2.7, 4.3
WALL = 0.4
# The heights from which the side arches and the vault spring.
IMPOST, CORNICE = 3.1, 4.8
ROOF = CORNICE + NAVE + WALL
APSE, APSE_IMPOST = 2.0, 3.9
LOOP_SECONDS = 24


def along_hall(mesh: Mesh, x: float) -> Mesh:
    """Stands a piece of wall that faces +Z in the plane at `x`, facing +X."""
    return moved(turned(mesh, Y, 90), (x, 0, 0))


def window_bay() -> dict[Material, Mesh]:
    radius, sill, spring, half = 0.95, 0.6, 3.45, WALL / 2
    wall = moved(spandrels(BAY, radius, CORNICE - spring, WALL), (0, spring, 0))
    wall += box((-radius, 0, -half), (radius, sill, half))
    trim = moved(band(radius - 0.02, radius + 0.16, WALL + 0.1), (0, spring, 0))
    trim += box((-radius - 0.22, sill - 0.08, -half - 0.1), (radius + 0.22, sill + 0.02, half + 0.1))
    for left, right in (-BAY / 2, -radius), (radius, BAY / 2):
        wall += box((left, 0, -half), (right, spring, half))
    for left in -radius - 0.16, radius - 0.02:
        trim += box((left, sill, -half - 0.05), (left + 0.18, spring, half + 0.05))
    bars = moved(band(0.26, 0.31, 0.04, 10), (0, spring, 0))
    for x in -0.285, 0.285:
        bars += box((x - 0.025, sill, -0.02), (x + 0.025, spring, 0.02))
    for y in 1.63, 2.56, spring:
        bars += box((-radius, y - 0.025, -0.015), (radius, y + 0.025, 0.015))
    for degrees in -45, 0, 45:
        bars += moved(turned(box((-0.02, 0.3, -0.015), (0.02, radius, 0.015)), Z, degrees), (0, spring, 0))
    return {
        material: along_hall(mesh, -NAVE - half) for material, mesh in ((PLASTER, wall), (STONE, trim), (IRON, bars))
    }


def arcade_bay() -> dict[Material, Mesh]:
    radius, centre = BAY / 2 - 0.24, NAVE + WALL / 2
    wall = along_hall(moved(spandrels(BAY, radius, CORNICE - IMPOST, WALL), (0, IMPOST, 0)), centre)
    trim = along_hall(moved(band(radius - 0.02, radius + 0.18, WALL + 0.1), (0, IMPOST, 0)), centre)
    return {PLASTER: wall, STONE: trim}


def column() -> Mesh:
    neck = IMPOST - 0.42
    base = arc((0.22, 0.21), 0.07, -90, 90, 6)
    shaft = [(0.2, 0.33), (0.198, 1.2), (0.165, neck)]
    capital = [
        (0.195, neck + 0.02),
        (0.195, neck + 0.05),
        (0.17, neck + 0.07),
        (0.19, neck + 0.18),
        (0.28, IMPOST - 0.12),
    ]
    return slab(0.62, 0, 0.14) + lathe(base + shaft + capital, 20) + slab(0.62, IMPOST - 0.12, IMPOST)


def rib() -> Mesh:
    """A band across the vault, on a pilaster and a corbel."""
    pilaster = box((-NAVE - 0.1, 0, -0.2), (-NAVE + 0.14, CORNICE, 0.2))
    plinth = box((-NAVE - 0.1, 0, -0.26), (-NAVE + 0.2, 0.4, 0.26))
    corbel = box((NAVE - 0.14, CORNICE - 0.55, -0.2), (NAVE + 0.1, CORNICE, 0.2))
    return moved(band(NAVE - 0.16, NAVE + 0.1, 0.4, 32), (0, CORNICE, 0)) + pilaster + plinth + corbel


def shell() -> dict[Material, Mesh]:
    """The vault, the end walls, the aisle and the cornices."""
    left, right = -NAVE - WALL, AISLE + WALL
    plaster = moved(band(NAVE, NAVE + WALL, LENGTH, 32), (0, CORNICE, -LENGTH / 2))
    plaster += box((NAVE + 0.01, CORNICE - 0.01, -LENGTH), (right, CORNICE + WALL, 0))
    plaster += box((left, 0, 0), (right, ROOF, WALL))
    end = moved(spandrels(2 * (NAVE + WALL), APSE, ROOF - APSE_IMPOST, WALL, 24), (0, APSE_IMPOST, 0))
    end += box((left, 0, -WALL / 2), (-APSE, APSE_IMPOST, WALL / 2))
    end += box((APSE, 0, -WALL / 2), (NAVE + WALL, APSE_IMPOST, WALL / 2))
    plaster += moved(end, (0, 0, -LENGTH - WALL / 2))
    painted = box((AISLE, 0, -LENGTH), (right, CORNICE, 0))
    painted += box((NAVE + WALL, 0, -LENGTH - WALL), (right, CORNICE + WALL, -LENGTH))
    stone = box((AISLE - 0.04, 0, -LENGTH), (AISLE + 0.1, 0.2, 0))
    for x in -NAVE, NAVE:
        stone += box((x - 0.22, CORNICE - 0.08, -LENGTH), (x + 0.22, CORNICE + 0.04, 0))
        stone += box((x - 0.1, CORNICE - 0.22, -LENGTH), (x + 0.1, CORNICE - 0.08, 0))
    stone += box((left - 1, -WALL, -LENGTH - APSE - 1.5), (right + 1, -0.01, WALL + 1))
    return {PLASTER: plaster, VERMILION: painted, STONE: stone}


def apse() -> dict[Material, Mesh]:
    inside = arc((0, APSE_IMPOST), APSE, 90, 0, 10) + [(APSE, 0)]
    outside = [(APSE + WALL, 0)] + arc((0, APSE_IMPOST), APSE + WALL, 0, 90, 4)
    frame = moved(band(APSE - 0.03, APSE + 0.24, WALL + 0.14, 24), (0, APSE_IMPOST, WALL / 2))
    for left in -APSE - 0.24, APSE - 0.03:
        frame += box((left, 0, -0.07), (left + 0.27, APSE_IMPOST, WALL + 0.07))
    steps = lathe([(1.9, 0), (1.9, 0.14), (1.5, 0.14), (1.5, 0.28), (0, 0.28)], 40)
    moulding = [
        (APSE, APSE_IMPOST),
        (APSE - 0.08, APSE_IMPOST),
        (APSE - 0.08, APSE_IMPOST - 0.12),
        (APSE, APSE_IMPOST - 0.2),
    ]
    return {TEAL: lathe(inside, 24, 180) + lathe(outside, 12, 180), STONE: frame + steps + lathe(moulding, 24, 180)}


def floor() -> dict[Material, Mesh]:
    """Pale octagons with dark squares between their corners."""
    pitch, cut = 1.0, 0.17
    pale: Mesh = []
    dark: Mesh = []
    for x in range(-3, 5):
        for z in range(-round(LENGTH + APSE) - 1, 1):
            if z > -LENGTH - 2 or abs(x + 0.5) < APSE:
                dark += face([(x - cut, 0, z), (x, 0, z - cut), (x + cut, 0, z), (x, 0, z + cut)], Y)
                for near, far in (0, cut), (pitch, pitch - cut):
                    pale += face(
                        [
                            (x + cut, 0, z + near),
                            (x + pitch - cut, 0, z + near),
                            (x + pitch, 0, z + far),
                            (x, 0, z + far),
                        ],
                        Y,
                    )
                pale += face(
                    [
                        (x, 0, z + cut),
                        (x + pitch, 0, z + cut),
                        (x + pitch, 0, z + pitch - cut),
                        (x, 0, z + pitch - cut),
                    ],
                    Y,
                )
    return {PALE_TILE: pale, DARK_TILE: dark}


def pedestal(height: float) -> Mesh:
    return slab(0.7, 0, 0.1) + slab(0.56, 0.1, height - 0.07) + slab(0.68, height - 0.07, height)


def amphora() -> Mesh:
    belly = arc((0, 0.72), 0.42, -35, 60, 7)
    lip = [(0.14, 1.15), (0.12, 1.24), (0.14, 1.34), (0.2, 1.42), (0.16, 1.42), (0, 1.2)]
    return lathe([(0.2, 0), (0.2, 0.04), (0.14, 0.08), (0.22, 0.28), *belly, *lip])


def trefoil(angle: float) -> Vec:
    reach = 0.17 * (2 + math.cos(3 * angle))
    return reach * math.sin(2 * angle), reach * math.cos(2 * angle), 0.19 * math.sin(3 * angle)


def add_sculptures(document: Document) -> None:
    knot = moved(turned(tube(trefoil, 0.085, 84), Y, -15), (0, 1.28, 0))
    document.place("knot", {PLASTER: pedestal(0.8), GOLD: knot}, (1.3, 0, -7.6))
    document.place("mirror ball", {STEEL: sphere(0.5, 32)}, (1.2, 0.5, -12.4))
    document.place("amphora", {GLAZE: amphora()}, (3.6, 0, -7.3), (3.6, 0, -1.8), (-1.9, 0, -11.0))
    document.place(
        "bench",
        {SAFFRON: box((-0.4, 0.14, -1.1), (0.4, 0.46, 1.1)), IRON: box((-0.3, 0, -1), (0.3, 0.14, 1))},
        (-1.5, 0, -7.7),
    )


def add_armillary(document: Document) -> None:
    """Three nested rings that turn around the lamp."""
    height, z = 2.6, -LENGTH - WALL
    stand = lathe([(0.5, 0.28), (0.5, 0.38), (0.26, 0.5), (0.12, 0.75), (0.06, 1.1), (0.04, height - 1.25)], 16)
    parent = document.place("lamp", {GOLD: moved(stand, (0, -height, 0)), LAMP: sphere(0.36, 16)}, (0, height, z))
    for radius, axis, turns in (1.25, Y, 1), (1.05, X, 2), (0.85, Y, -3):
        parent = document.place("ring", {GOLD: band(radius - 0.09, radius, 0.09, 36, 360)}, parent=parent)
        document.animate(parent, "rotation", lambda share: spin(axis, 35 + 360 * turns * share), 12)


def add_mobile(document: Document) -> None:
    """Painted discs on arms, each of which hangs from the one above."""
    parent = document.place("wire", {IRON: rod(0.012, 0, 3.2)}, (0.2, ROOF - WALL - 3.1, -9.0))
    at: Vec = (0, 0, 0)
    for paint, radius, reach, turns in (VERMILION, 0.4, 0.95, 1), (SAFFRON, 0.32, 0.75, -2), (COBALT, 0.24, 0.55, 3):
        hook = (-0.55 * reach, -0.45, 0)
        arm = turned(rod(0.014, -reach, -hook[0]), Z, 90) + moved(rod(0.01, hook[1], 0), (hook[0], 0, 0))
        disc = moved(turned(rod(radius, -0.015, 0.015, 28), X, 90), (reach + radius, 0, 0))
        parent, at = document.place("mobile", {IRON: arm, paint: disc}, at, parent=parent), hook
        document.animate(parent, "rotation", lambda share: spin(Y, 160 + 360 * turns * share), 12)
    document.place("weight", {GOLD: sphere(0.1, 12)}, at, parent=parent)


def add_cameras(document: Document) -> None:
    document.camera("hall", (-0.8, 1.6, -2.1), (1.6, 2.15, -12), 53)
    document.camera("arcade", (-1.0, 1.5, -12.6), (3.4, 1.8, -6), 50)
    document.camera("apse", (0.1, 1.5, -9.0), (0.2, 2.4, -LENGTH), 58)

    def eye(share: float) -> Vec:
        return -0.3 + 0.4 * math.cos(math.tau * share), 1.7, -5.5 - 4 * math.sin(math.tau * (share - 0.1))

    def target(share: float) -> Vec:
        return 3 * math.cos(math.tau * 2 * share), 2.3, -LENGTH - 2

    walk = document.camera("walk", eye(0), target(0), 58)
    document.animate(walk, "translation", eye, 96)
    document.animate(walk, "rotation", lambda share: facing(add(target(share), eye(share), -1)), 96)


def build() -> Document:
    document = Document(LOOP_SECONDS)
    bays: list[Vec] = [(0, 0, -BAY * (index + 0.5)) for index in range(BAYS)]
    joints: list[Vec] = [(0, 0, -BAY * index) for index in range(BAYS + 1)]
    document.place("shell", shell())
    document.place("floor", floor())
    document.place("apse", apse(), (0, 0, -LENGTH - WALL))
    document.place("window", window_bay(), *bays)
    document.place("arch", arcade_bay(), *bays)
    document.place("pier", {STONE: rib() + moved(column(), (NAVE + WALL / 2, 0, 0))}, *joints)
    add_sculptures(document)
    add_armillary(document)
    add_mobile(document)
    document.place("crystal ball", {CRYSTAL: sphere(0.3, 32)}, (-1.4, 0.76, -7.0))
    add_cameras(document)
    document.light("directional", (1, 0.95, 0.86), 90_000, towards=(1, -0.29, -0.1))
    return document
