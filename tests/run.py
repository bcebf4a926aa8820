"""Runs the cmocka programs and the Python tests: run.py BUILD_DIR [PART_OF_A_PATH ...]"""

import importlib.util
import os
import re
import subprocess
import sys
import time
import unittest
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run_cmocka(source, build_dir):
    program = build_dir / source.with_suffix("")
    if not program.exists():
        return Counter(skipped=1), ["skipped: not built; configure.py needs cmocka for it"]
    environment = {**os.environ, "CMOCKA_MESSAGE_OUTPUT": "TAP"}
    done = subprocess.run(
        [program], capture_output=True, text=True, errors="replace", env=environment, check=False
    )
    counts = Counter()
    for line in done.stdout.splitlines():
        if re.match(r"(not )?ok \d+", line):
            counts["skipped" if "# SKIP" in line else "passed" if line[0] == "o" else "failed"] += 1
    if not counts or (done.returncode != 0 and not counts["failed"]):
        counts["failed"] += 1
    return counts, [done.stdout, done.stderr] if counts["failed"] else []


class CountingResult(unittest.TestResult):
    passed = 0

    def addSuccess(self, test):
        self.passed += 1


def run_unittest(source, _build_dir):
    sys.path.insert(0, str(source.parent))
    specification = importlib.util.spec_from_file_location(source.stem, source)
    module = sys.modules[source.stem] = importlib.util.module_from_spec(specification)
    specification.loader.exec_module(module)
    result = CountingResult()
    unittest.defaultTestLoader.loadTestsFromModule(module).run(result)
    sys.path.remove(str(source.parent))
    failures = result.failures + result.errors
    counts = Counter(passed=result.passed, failed=len(failures), skipped=len(result.skipped))
    reasons = sorted({f"skipped: {reason}" for _, reason in result.skipped})
    return counts, [f"{test}\n{trace}" for test, trace in failures] + reasons


def describe(counts):
    return f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped"


def main(build_folder, *wanted):
    os.chdir(ROOT)
    build_dir = Path(build_folder).resolve()
    os.environ["ERT_BUILD_DIR"] = str(build_dir)
    os.environ["XDG_CACHE_HOME"] = str(build_dir / "tests/cache")  # not the user's calibrations
    os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
    # LeakSanitizer misreads the thread-local blocks of glibc's dlopen, and then crashes at random.
    os.environ.setdefault("ASAN_OPTIONS", "intercept_tls_get_addr=0")
    sys.dont_write_bytecode = True
    sys.path[:0] = [str(ROOT / "tests/support"), str(ROOT)]
    total = Counter()
    for pattern, runner in (("test_*.c", run_cmocka), ("test_*.py", run_unittest)):
        for source in sorted(Path("tests").rglob(pattern)):
            if wanted and not any(part in str(source) for part in wanted):
                continue
            started = time.monotonic()
            counts, details = runner(source, build_dir)
            print(f"{source!s:<48} {time.monotonic() - started:5.1f} s  ({describe(counts)})")
            for detail in details:
                print("    " + detail.replace("\n", "\n    "))
            sys.stdout.flush()
            total.update(counts)
    print(describe(total))
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
