"""Builds the libFuzzer targets and runs each: run.py [SECONDS [SEED [TARGET]]]

It starts from the seeds and from what earlier runs kept in build/fuzz. An input that fails is left
there too; put it among the seeds once it is fixed.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/fuzz"
FIXTURES = ROOT / "tests/fixtures"
SANITIZERS = "address,undefined,float-cast-overflow,fuzzer-no-link"
# The targets, and the fixtures that seed each beside tests/fuzz/seeds.
TARGETS = {"settings": [], "documents": ["version1", "ncu", "energy"]}


def build():
    configure = [sys.executable, "configure.py", "CC=clang", "CFLAGS=-O1", "--minimal"]
    configure += ["--build-dir=build/fuzz", f"--sanitize={SANITIZERS}"]
    ninja = ["ninja", "-f", "build/fuzz/build.ninja", *(f"build/fuzz/fuzz_{t}" for t in TARGETS)]
    return all(subprocess.call(command, cwd=ROOT) == 0 for command in (configure, ninja))


def fuzz(target, seconds, seed):
    corpus, scratch = BUILD / f"corpus-{target}", BUILD / f"scratch-{target}"
    corpus.mkdir(exist_ok=True)
    scratch.mkdir(exist_ok=True)
    seeds = [ROOT / "tests/fuzz/seeds" / target, *(FIXTURES / name for name in TARGETS[target])]
    flags = [f"-max_total_time={seconds}", f"-seed={seed}", "-timeout=20", "-max_len=32768"]
    flags += [f"-artifact_prefix={BUILD}/", "-verbosity=0", "-print_final_stats=1"]
    env = {**os.environ, "ERT_NCU": "false", "UBSAN_OPTIONS": "print_stacktrace=1"}
    print(f"fuzzing {target} for {seconds} s", flush=True)
    command = [BUILD / f"fuzz_{target}", *flags, corpus, *seeds]
    return subprocess.call(command, cwd=scratch, env=env) == 0


def main(seconds="15", seed="1", *targets):
    if not build():
        return 1
    for name in ("result.json", "profile.json"):
        shutil.copy(FIXTURES / "version1" / name, BUILD)
    passed = [fuzz(target, seconds, seed) for target in targets or TARGETS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
