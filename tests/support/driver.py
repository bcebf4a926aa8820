"""What the end-to-end tests and the benchmarks share: where things are, and running ert."""

import csv
import io
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ERT_BUILD_DIR", ROOT / "build"))
ERT = BUILD / "bin/ert"
SHARED_DATA = ROOT.parent / "shared/data"  # other people's files; tests skip without them
PYTHON_TOOLS = ROOT / "build/python-tools/bin/python"  # has the parts' pip packages, if installed
SANITIZED = b"__asan_init" in ERT.read_bytes() if ERT.exists() else False

# What --install-deps fetched from conda-forge, which the built ert finds too.
if (ROOT / "deps/bin").is_dir():
    os.environ["PATH"] += f"{os.pathsep}{ROOT}/deps/bin"


def run(command, status=0, env=None, timeout=600, **options):
    """Runs a program with `env` added, and insists on its exit status unless that is None."""
    done = subprocess.run(
        [str(word) for word in command],
        capture_output=True,
        text=True,
        errors="replace",
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        timeout=timeout,
        check=False,
        **options,
    )
    if status is not None and done.returncode != status:
        raise AssertionError(
            f"{done.args} gave status {done.returncode}, not {status}\n{done.stdout}{done.stderr}"
        )
    return done


def ert(*arguments, **options):
    return run([ERT, *arguments], **options)


def table(name, *paths):
    """The rows of `ert show --format csv`, as dictionaries."""
    output = ert("show", *paths, "--table", name, "--format", "csv").stdout
    return list(csv.DictReader(io.StringIO(output)))


forks = unittest.skipIf(SANITIZED, "ASan's allocator can stay locked in a forked child")


def needs(*programs):
    missing = [str(program) for program in programs if not shutil.which(program)]
    return unittest.skipIf(missing, f"needs {', '.join(missing)}")


class ScratchTest(unittest.TestCase):
    """Gives each test an empty folder, self.folder."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="ert-test-"))
        self.addCleanup(shutil.rmtree, self.folder, ignore_errors=True)

    def assert_refused(self, arguments, cause, status=2, **options):
        """ert prints one line that names the cause, and nothing else."""
        done = ert(*arguments, status=status, **{"cwd": self.folder, **options})
        self.assertEqual(done.stdout, "")
        self.assertEqual(len(done.stderr.splitlines()), 1, done.stderr)
        self.assertIn(cause, done.stderr)
