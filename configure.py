#!/usr/bin/env python3
"""Finds the compiler and libraries, and writes build.ninja.

CC, CFLAGS, LDFLAGS and PKG_CONFIG_PATH are read from the environment, or from arguments such as
CC=clang. They are remembered, with the flags, for when ninja reruns this script.
"""

from __future__ import annotations

import argparse
import importlib
import os
import shlex
import sys
from pathlib import Path
from types import ModuleType

# A __pycache__ would change its folder's time, which ninja watches for new source files.
sys.dont_write_bytecode = True

from buildsys import packages  # noqa: E402
from buildsys.parts import required  # noqa: E402
from buildsys.project import Project  # noqa: E402
from buildsys.toolchain import REMEMBERED_VARIABLES, ConfigureError, Toolchain  # noqa: E402

# These come first and last; the parts between them do not depend on each other.
FIRST_PARTS = ["required"]
LAST_PARTS = ["program", "tests"]


def load_parts() -> list[ModuleType]:
    found = sorted(path.stem for path in Path("buildsys/parts").glob("[a-z]*.py"))
    middle = [name for name in found if name not in FIRST_PARTS + LAST_PARTS]
    names = FIRST_PARTS + middle + LAST_PARTS
    return [importlib.import_module(f"buildsys.parts.{name}") for name in names]


def spelt_out(arguments: list[str]) -> list[str]:
    """Keeps a bare --install-deps from taking a CC=clang after it as its value."""
    return [
        "--install-deps=basic" if argument == "--install-deps" and "=" in after else argument
        for argument, after in zip(arguments, [*arguments[1:], ""])
    ]


def parse_arguments(parts: list[ModuleType]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("variables", nargs="*", metavar="NAME=VALUE", help="such as CC=clang")
    parser.add_argument("--prefix", default="/usr/local", help="where `ninja install` puts ert")
    parser.add_argument(
        "--install-deps",
        nargs="?",
        const="basic",
        choices=["basic", "all"],
        help="first install what ert and its tests need; `all` adds emulators, linters and peers",
    )
    parser.add_argument(
        "--build-dir",
        default="build",
        help="another build beside the usual one; run it with `ninja -f DIR/build.ninja`",
    )
    parser.add_argument("--sanitize", metavar="LIST", help="such as address,undefined")
    parser.add_argument("--werror", action="store_true", help="make warnings errors")
    parser.add_argument(
        "--minimal", action="store_true", help="leave out each optional part not named by --with-"
    )
    for part in parts:
        for feature, adds in getattr(part, "FEATURES", {}).items():
            group = parser.add_mutually_exclusive_group()
            shared = {"dest": f"with_{feature}", "action": "store_const"}
            group.add_argument(f"--with-{feature}", const=True, help=f"insist on {adds}", **shared)  # type: ignore[arg-type]
            group.add_argument(f"--without-{feature}", const=False, help="omit that", **shared)  # type: ignore[arg-type]
        if hasattr(part, "add_arguments"):
            part.add_arguments(parser)
    options = parser.parse_intermixed_args(spelt_out(sys.argv[1:]))
    for variable in options.variables:
        name, equals, value = variable.partition("=")
        if not equals or not name.isidentifier():
            parser.error(f"'{variable}' is neither a flag nor NAME=VALUE")
        os.environ[name] = value
    return options


def rerun_command(options: argparse.Namespace) -> str:
    """This run again, with today's variables and without installing anything."""
    restated = ("--install-deps", "--prefix=", *(f"{name}=" for name in REMEMBERED_VARIABLES))
    kept = [
        argument
        for before, argument in zip(sys.argv, sys.argv[1:])
        if not argument.startswith(restated)
        and not (before == "--install-deps" and argument == options.install_deps)
    ]
    variables = [f"{name}={os.environ.get(name, '')}" for name in REMEMBERED_VARIABLES]
    words = [sys.executable, "configure.py", *variables, *kept, f"--prefix={options.prefix}"]
    return " ".join(shlex.quote(word) for word in words)


def main() -> int:
    started_in = Path.cwd()
    os.chdir(Path(__file__).resolve().parent)
    parts = load_parts()
    options = parse_arguments(parts)
    options.prefix = os.path.abspath(started_in / os.path.expanduser(options.prefix))
    rerun = rerun_command(options)
    try:
        if options.install_deps:
            wanted = [package for part in parts for package in getattr(part, "PACKAGES", [])]
            wanted += required.packages_for_compiler()
            packages.install(wanted, everything=options.install_deps == "all")
        project = Project(options, Toolchain(packages.use_local_folder()))
        for part in parts:
            part.configure(project)
        ninja_file = project.write(rerun)
    except ConfigureError as error:
        print(f"configure.py: {error}", file=sys.stderr)
        return 1
    print("\n".join(project.summary))
    print(f"Wrote {ninja_file}.{packages.ninja_advice()}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
