"""Watts of three 1 ms GPU kernels in a varying mix, against each run alone: within 10%.

With --simulated it runs against a simulated GPU and sensor instead.
"""

import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

from driver import BUILD, run

TOLERANCE = 0.10
MIXED_SECONDS, ALONE_SECONDS = 10, 2
NO_GPU = 77


def report(profile, alone):
    for sensor in profile["processes"][0]["sensors"]:
        delay = sensor["delay_seconds"]
        found = "not found" if delay is None else f"{delay * 1e3:.0f} ms"
        print(f"{sensor['covers']}: period {sensor['period_seconds'] * 1e3:.1f} ms, delay {found}")
    for note in profile["notes"]:
        if note["topic"] == "energy":
            print(note["text"])
    regions = {region["name"]: region for region in profile["regions"]}
    print(f"kernel   launches  ms each  W mixed  W alone   error  (target {TOLERANCE:.0%})")
    met = True
    for name, truth in alone.items():
        region = regions[name]
        watts = (region["joules"] or 0) / region["seconds"]
        error = watts / truth - 1
        met &= abs(error) <= TOLERANCE
        print(
            f"{name:<8} {region['count']:>8} {region['mean_seconds'] * 1e3:>8.2f} {watts:>8.1f}"
            f" {truth:>8.1f} {error:>+7.1%}  {region.get('flags', '')}"
        )
    return met


def main(*options):
    simulated = "--simulated" in options
    program = BUILD / "tests/bench" / ("gpu_energy_simulated" if simulated else "gpu_energy")
    if not program.exists():
        print("skipped: this build has no CUDA")
        return 0
    with tempfile.TemporaryDirectory() as folder:
        command = [program, MIXED_SECONDS, ALONE_SECONDS]
        done = run(command, status=None, env={"ERT_PROFILE": folder}, timeout=60)
        if done.returncode == NO_GPU:
            print("skipped: no GPU with an NVML energy counter")
            return 0
        print(done.stderr, end="")
        if done.returncode:
            return 1
        profile = json.loads(next(Path(folder).glob("profile-*.json")).read_text())
    alone = {name: float(watts) for name, watts in map(str.split, done.stdout.splitlines())}
    return 0 if report(profile, alone) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
