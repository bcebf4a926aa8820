"""Runs each bench_*.py alone, in turn: run.py BUILD_DIR [PART_OF_A_NAME ...]

A benchmark prints its figures beside their targets, and exits with 1 if it misses one.
"""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main(build_folder, *wanted):
    environment = {
        **os.environ,
        "ERT_BUILD_DIR": str(Path(build_folder).resolve()),
        "PYTHONPATH": str(HERE.parent / "support"),
    }
    missed = []
    for script in sorted(HERE.glob("bench_*.py")):
        if not wanted or any(part in script.name for part in wanted):
            print(f"\n== {script.name}", flush=True)
            if subprocess.run(
                [sys.executable, "-B", script], env=environment, check=False
            ).returncode:
                missed.append(script.name)
    print(f"\nTargets missed in: {', '.join(missed)}" if missed else "\nNo target was missed.")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
