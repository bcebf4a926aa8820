"""`ert compare` on 10,000 nodes, each a noisy copy of this machine as a large cluster stores it."""

import csv
import json
import random
import sys
import tempfile
import time
from pathlib import Path

from driver import ert

NODES, SLOW_NODES, SLOW_SPEED, NOISE = 10_000, 25, 0.9, 0.015
TARGET_SECONDS, TARGET_MB = 5, 100


def best_roofs(roofs):
    most = max(roof["threads"] for roof in roofs)
    whole = [roof for roof in roofs if roof["threads"] == most and roof["value"]]
    whole.sort(key=lambda roof: roof["value"])
    return list({(roof["scope"], roof["name"]): roof for roof in whole}.values())


def simulate(one, slow, generator):
    """The rows say what an idle node's would, whatever disturbed this machine."""
    cluster = {**one, "devices": [], "notes": [], "roofs": []}
    best = best_roofs(one["roofs"])
    for host in (f"node{number}" for number in range(NODES)):
        for table in ("devices", "notes"):
            cluster[table] += [{**row, "host": host} for row in one[table]]
        for roof in best:
            speed = generator.gauss(SLOW_SPEED if host in slow else 1, NOISE)
            value, median = (round(roof["value"] * speed * share, 9) for share in (1, 0.99))
            own = {"host": host, "value": value, "median": median, "spread": NOISE, "flags": None}
            cluster["roofs"].append({**roof, **own})
    return cluster


def main():
    generator = random.Random(1)
    slow = {f"node{number}" for number in generator.sample(range(NODES), SLOW_NODES)}
    with tempfile.TemporaryDirectory() as folder:
        ert("--cpu", "--quick", "--charts", "none", "-o", folder, env={"ERT_HOST": "node0"})
        path = Path(folder, "result.json")
        path.write_text(json.dumps(simulate(json.loads(path.read_text()), slow, generator)))
        megabytes = path.stat().st_size / 1e6
        started = time.monotonic()
        output = ert("compare", path, "--format", "csv", status=3).stdout
        seconds = time.monotonic() - started
    accused = {row["host"] for row in csv.DictReader(output.splitlines())}
    print(
        f"{NODES} nodes, {megabytes:.0f} MB (target {TARGET_MB}): {seconds:.1f} s "
        f"(target {TARGET_SECONDS}); found {len(accused & slow)} of {len(slow)} slow nodes, "
        f"and accused {len(accused - slow)} others"
    )
    return 0 if accused == slow and seconds <= TARGET_SECONDS and megabytes <= TARGET_MB else 1


if __name__ == "__main__":
    sys.exit(main())
