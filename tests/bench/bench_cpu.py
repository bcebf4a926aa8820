"""ert's CPU roofs beside likwid-bench, OpenBLAS and libc, in turns. Takes about five minutes."""

import json
import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from driver import BUILD, ert, run

RUNS = 5
PEERS = BUILD / "tests/bench/cpu_peers"
NOISE = 0.03
LIKWID_SECONDS = 0.1
# Left out: the cl* kernels, which count lines that they hardly read, and the single-precision
# twins, some of which count double.
LIKWID_PATTERNS = ["load", "store", "copy", "update", "stream", "triad", "daxpy", "ddot", "sum"]
LIKWID_SUFFIXES = {"avx512": "avx512", "avx2": "avx", "avx": "avx", "sse2": "sse", "sve": "sve"}


class Report:
    def __init__(self):
        self.missed = 0

    def line(self, text, met):
        self.missed += not met
        print(f"{text}  {'ok' if met else 'MISSED'}", flush=True)


def measure(*flags):
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        ert("--cpu", "--no-energy", "-o", folder, *flags)
        seconds = time.monotonic() - started
        return {**json.loads(Path(folder, "result.json").read_text()), "wall_seconds": seconds}


def roofs(result, **wanted):
    wanted["scope"] = "device"
    return [
        roof
        for roof in result["roofs"]
        if roof["value"] and all(roof.get(key) == value for key, value in wanted.items())
    ]


def best_roof(result, **wanted):
    return max(roofs(result, **wanted), key=lambda roof: roof["value"], default=None)


def likwid_kernels(isa, level):
    if not shutil.which("likwid-bench"):
        return []
    known = {line.split()[0] for line in run(["likwid-bench", "-a"]).stdout.splitlines() if line}
    suffix = f"_{LIKWID_SUFFIXES[isa]}" if isa in LIKWID_SUFFIXES else ""
    kernels = []
    for pattern in LIKWID_PATTERNS + [f"{name}_mem" for name in LIKWID_PATTERNS] * (
        level == "DRAM"
    ):
        forms = [f"{pattern}{suffix}_fma"] * (isa not in ("avx", "sse2")) + [pattern + suffix]
        kernels += [form for form in forms if form in known][:1]
    return kernels


def likwid(kernel, roof):
    size = roof["working_set_bytes"]
    iterations = max(3, round(LIKWID_SECONDS * roof["value"] * 1e9 / size))
    group = f"N:{round(size / 1000)}kB:{roof['threads']}"
    output = run(["likwid-bench", "-t", kernel, "-w", group, "-i", iterations], status=None).stdout
    found = re.search(r"MByte/s:\s+([\d.]+)", output)
    return float(found[1]) / 1000 if found else 0


def library(name, size, threads):
    environment = {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}
    if "gemm" not in name:
        environment.update(OMP_PROC_BIND="spread", OMP_PLACES="cores", OPENBLAS_NUM_THREADS=1)
    return float(run([PEERS, name, int(size)], env=environment).stdout) if PEERS.exists() else 0


def peer_round(first, threads, rates, screening):
    """Tries every kernel when screening, and afterwards the two best at each level."""
    for level in dict.fromkeys(roof["level"] for roof in roofs(first, kind="memory")):
        roof = best_roof(first, level=level, threads=threads)
        if not roof:
            continue
        seen = rates[level, threads, "likwid"]
        kernels = likwid_kernels(roof["isa"], level)
        for kernel in kernels if screening else sorted(seen, key=seen.get)[-2:]:
            seen[kernel] = max(seen[kernel], likwid(kernel, roof))
        seen = rates[level, threads, "libc"]
        for name in ("memcpy", "memset"):
            seen[name] = max(seen[name], library(name, roof["working_set_bytes"], threads))
    for precision, name in (("fp64", "dgemm"), ("fp32", "sgemm")):
        seen = rates[precision, threads, "OpenBLAS"]
        seen[name] = max(seen[name], library(name, 1024 * threads**0.5, threads))


def report_peers(report, results, rates):
    print("\nOur roof and our median (each the middle of the runs) over the peer's best:")
    for (what, threads, peer), seen in sorted(rates.items(), key=lambda item: item[0][::-1]):
        if not any(seen.values()):
            print(f"  {peer} is not installed: {what} on {threads} skipped")
            continue
        wanted = {"precision": what, "op": "fma"} if peer == "OpenBLAS" else {"level": what}
        ours = [best_roof(result, threads=threads, **wanted) for result in results]
        value, median = (
            statistics.median(roof[key] for roof in ours if roof) for key in ("value", "median")
        )
        kernel = max(seen, key=seen.get)
        report.line(
            f"  {what:5} {threads:3} threads {value:8.1f}  {peer:8} {kernel:20} {seen[kernel]:8.1f}"
            f"  roof {value / seen[kernel]:.2f}x  median {median / seen[kernel]:.2f}x",
            value >= seen[kernel] * (1 if peer == "likwid" else 1 - NOISE),
        )


def report_compute(report, results):
    print("\nFLOPs per cycle on one core (the middle of the runs):")
    for precision, op in (("fp64", "fma"), ("fp32", "fma"), ("fp64", "fma+add")):
        ours = [best_roof(result, threads=1, precision=precision, op=op) for result in results]
        if not all(ours):
            continue
        per_cycle = statistics.median(roof["per_cycle"] for roof in ours)
        limit = ours[0].get("limit_per_cycle")
        target = 0.99 * limit if op == "fma" and limit else 47 if limit == 48 else None
        text = f"  {precision} {op:8} {per_cycle:6.2f} of {limit or 'an unknown limit'}"
        if target:
            report.line(f"{text}, target {target:.2f}", per_cycle >= target)
        else:
            print(text)


def report_agreement(report, results):
    rows = defaultdict(list)
    for result in results:
        for roof in roofs(result, kind="compute"):
            rows[roof["threads"], roof["isa"], roof["precision"], roof["op"]].append(roof)
    apart = {}
    for key, same in rows.items():
        per_cycle = [roof["per_cycle"] for roof in same]
        if max(per_cycle) > (1 + NOISE) * min(per_cycle):
            middle = statistics.median(per_cycle)
            _, odd_one = max((abs(value - middle), i) for i, value in enumerate(per_cycle))
            apart[key] = "noisy" in (same[odd_one]["flags"] or "")
    print(f"\n{len(rows) - len(apart)} of {len(rows)} compute roofs agree within 3% per cycle.")
    silent = [key for key, flagged in apart.items() if not flagged]
    report.line(f"Of the others, not flagged noisy: {silent or 'none'}", not silent)


def report_times(report, results):
    cores = results[0]["devices"][0]["units"]
    quick = [measure("--quick") for _ in range(3)]
    for name, runs, target in (("default", results, 15), ("--quick", quick, 3)):
        seconds = max(result["wall_seconds"] for result in runs)
        text = f"The {name} run took at most {seconds:.1f} s on {cores} cores"
        if cores <= 2:
            report.line(f"{text}, target {target} s", seconds <= target)
        else:
            print(text)


def main():
    os.environ.pop("OPENBLAS_CORETYPE", None)
    results = [measure()]
    counts = sorted({1, results[0]["devices"][0]["units"]})
    rates = defaultdict(lambda: defaultdict(float))
    for turn in range(RUNS - 1):
        threads = counts[turn % len(counts)]
        print(f"Peers on {threads} threads, then ert again...", flush=True)
        peer_round(results[0], threads, rates, screening=turn < len(counts))
        results.append(measure())
    report = Report()
    report_compute(report, results)
    report_peers(report, results, rates)
    report_agreement(report, results)
    report_times(report, results)
    return 1 if report.missed else 0


if __name__ == "__main__":
    sys.exit(main())
