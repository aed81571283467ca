#!/usr/bin/env python3
"""Writes the scenes beside this file."""

from pathlib import Path

import cornell
import gallery

if __name__ == "__main__":
    for name, build in ("gallery", gallery.build), ("cornell", cornell.build):
        path = Path(__file__).with_name(f"{name}.glb")
        print(f"{path.name}: {path.write_bytes(build().to_bytes()):,} bytes")
