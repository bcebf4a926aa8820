"""The compiler and pkg-config, and questions put to them."""

from __future__ import annotations

import os
import platform
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

REMEMBERED_VARIABLES = ["CC", "AR", "FC", "CFLAGS", "LDFLAGS", "PKG_CONFIG_PATH"]


class ConfigureError(Exception):
    """Ends configure.py with one message."""


@dataclass
class Library:
    version: str = ""
    cflags: list[str] = field(default_factory=list)
    libs: list[str] = field(default_factory=list)


def output_of(command: Sequence[str]) -> str | None:
    """What the command prints, or None if it is missing or fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except OSError:
        return None
    return done.stdout.strip() if done.returncode == 0 else None


def words_of(variable: str) -> list[str]:
    return shlex.split(os.environ.get(variable, ""))


def family_of(machine: str) -> str:
    """Compilers and the kernel have different names for some processors."""
    return machine.replace("powerpc", "ppc").replace("arm64", "aarch64")[:3]


class Toolchain:
    def __init__(self, local_folder: Path | None) -> None:
        found = next((name for name in ("cc", "gcc", "clang") if shutil.which(name)), "cc")
        self.cc = words_of("CC") or [found]
        self.cflags = words_of("CFLAGS")
        self.ldflags = words_of("LDFLAGS")
        if local_folder:
            self.cflags += ["-isystem", f"{local_folder}/include"]
            self.ldflags += [f"-L{local_folder}/lib", f"-Wl,-rpath,{local_folder}/lib"]
            if not words_of("CC") and (local_folder / "bin/cc").exists():
                self.cc = [f"{local_folder}/bin/cc"]
        # conda-forge's compiler and cross compilers have an archiver of their own, off the PATH.
        own_archiver = shutil.which(output_of([*self.cc, "-print-prog-name=ar"]) or "ar")
        self.ar = words_of("AR") or [own_archiver or "ar"]
        self.version = (output_of([*self.cc, "--version"]) or "").partition("\n")[0]
        self.machine = (output_of([*self.cc, "-dumpmachine"]) or "").partition("-")[0]
        self.last_complaint = ""

    @property
    def is_cross(self) -> bool:
        """Whether the programs are for another processor than the one that builds them."""
        return family_of(self.machine) != family_of(platform.machine())

    def accepts(self, source: str, flags: Sequence[str], suffix: str = ".c") -> bool:
        """Whether the source compiles and, unless the flags hold -c, links."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"probe{suffix}")
            path.write_text(source + "\n")
            linking = [] if "-c" in flags else self.ldflags
            command = [*self.cc, *self.cflags, str(path), "-o", f"{folder}/out", *linking, *flags]
            try:
                done = subprocess.run(command, capture_output=True, text=True, check=False)
            except OSError as error:
                self.last_complaint = str(error)
                return False
        self.last_complaint = done.stderr.strip()
        return done.returncode == 0

    def find_library(self, name: str, probe: str, libs: Sequence[str]) -> Library | None:
        """Asks pkg-config, then tries the usual flags. The probe program has to link."""
        candidates = [Library(libs=list(libs))]
        version = output_of(["pkg-config", "--modversion", name])
        if version is not None:
            cflags, found_libs = (
                shlex.split(output_of(["pkg-config", question, name]) or "")
                for question in ("--cflags", "--libs")
            )
            # Without a run path, a library from Spack or a module is not found at run time.
            rpaths = [f"-Wl,-rpath,{flag[2:]}" for flag in found_libs if flag.startswith("-L")]
            candidates.insert(0, Library(version, cflags, found_libs + rpaths))
        return next((c for c in candidates if self.accepts(probe, c.cflags + c.libs)), None)
