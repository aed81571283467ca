"""Reads OpenEXR pictures."""

from pathlib import Path

import numpy as np
import OpenEXR
from numpy.typing import NDArray


def read_rgb(path: Path) -> NDArray[np.float64]:
    (layer,) = OpenEXR.File(str(path)).channels().values()
    return np.asarray(layer.pixels[..., :3], np.float64)
