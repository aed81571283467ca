"""Runs a command, and prints its wall time in seconds and its peak resident memory in bytes.

This is a small process of its own because Linux starts a child's peak at that of its parent.
"""

import resource
import subprocess
import sys
import time

MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


def main() -> int:
    start = time.perf_counter()
    status = subprocess.run(sys.argv[1:], check=False, stdout=subprocess.DEVNULL).returncode
    print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * MAXRSS_BYTES)
    return status


if __name__ == "__main__":
    sys.exit(main())
