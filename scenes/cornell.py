"""A box after Cornell's, 2 m on a side and open at the front, with a lamp and a glowing panel."""

from glb import Document, Material
from shapes import Y, box, face, slab, sphere, turned

WHITE = Material("white", (0.75, 0.75, 0.75), 1)
RED = Material("red", (0.65, 0.06, 0.05), 1)
GREEN = Material("green", (0.12, 0.48, 0.1), 1)
STEEL = Material("steel", (0.9, 0.9, 0.9), 0.1, metallic=1)
PANEL = Material("panel", (1, 0.9, 0.75), glow=150)


def build() -> Document:
    document = Document()
    white = (
        box((-1.1, -0.1, -1.1), (1.1, 0, 1)) + box((-1.1, 2, -1.1), (1.1, 2.1, 1)) + box((-1.1, 0, -1.1), (1.1, 2, -1))
    )
    document.place("room", {WHITE: white, RED: box((-1.1, 0, -1), (-1, 2, 1)), GREEN: box((1, 0, -1), (1.1, 2, 1))})
    corners = [(x, 1.99, z) for x, z in ((-0.3, -0.3), (0.3, -0.3), (0.3, 0.3), (-0.3, 0.3))]
    document.place("panel", {PANEL: face(corners, (0, -1, 0))})
    document.place("tall block", {WHITE: turned(slab(0.6, 0, 1.2), Y, 18)}, (-0.35, 0, -0.3))
    document.place("short block", {WHITE: turned(slab(0.6, 0, 0.6), Y, -17)}, (0.38, 0, 0.35))
    document.place("ball", {STEEL: sphere(0.2, 32)}, (0.38, 0.8, 0.35))
    document.light("point", (1, 0.9, 0.75), 25, at=(0, 1.55, 0.3))
    document.camera("front", (0, 1, 3.9), (0, 1, 0), 39)
    return document
