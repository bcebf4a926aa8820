"""An installation made from the source archive, used after the source and its build are gone."""

import re
import shlex
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from driver import BUILD, ROOT, SANITIZED, ScratchTest, needs, run, table

VERSION = (ROOT / "VERSION").read_text().strip()
PROGRAM = ROOT / "tests/fixtures/version1/program.c"
CMAKE_LISTS = """cmake_minimum_required(VERSION 3.10)
project(example C)
find_package(ert ${WANTED} REQUIRED)
add_executable(program "${SOURCE}")
target_link_libraries(program ert::ert)
"""


@needs("git", "ninja")
@unittest.skipIf(SANITIZED, "the installation is tested once, in the plain build")
@unittest.skipUnless((ROOT / ".git").exists(), "`ninja dist` needs a git clone")
class Installed(ScratchTest):
    @classmethod
    def setUpClass(cls):
        top = Path(tempfile.mkdtemp(prefix="ert test "))
        cls.addClassCleanup(shutil.rmtree, top)
        configure = [sys.executable, "configure.py", "--minimal", "CFLAGS=-O0 -g0"]
        run([*configure, "--build-dir", top / "dist"], cwd=ROOT)
        run(["ninja", "-f", top / "dist/build.ninja", "dist"], cwd=ROOT)
        shutil.unpack_archive(top / f"dist/ert-{VERSION}.tar.gz", top)
        source = top / f"ert-{VERSION}"
        modules = ["--with-papi"] if (BUILD / "lib/ert/papi.so").exists() else []
        if (ROOT / "deps").exists():
            (source / "deps").symlink_to(ROOT / "deps")
        run([*configure, *modules, "--prefix=/opt/ert"], cwd=source)
        run(["ninja", "install"], cwd=source, env={"DESTDIR": top / "stage"})
        shutil.rmtree(source)
        cls.prefix = top / "stage/opt/ert"
        cls.program = cls.prefix / "bin/ert"

    def ert(self, *arguments):
        return run([self.program, *arguments], cwd=self.folder).stdout

    def assert_records(self, program):
        self.ert("profile", "-o", "profile", "--", program)
        self.assertIn(
            "solve/step", [row["path"] for row in table("regions", self.folder / "profile")]
        )

    def test_it_measures(self):
        self.ert("--cpu", "--quick", "--threads", "1", "--sizes", ":64K", "-o", "node")
        self.assertIn("L1", [row["level"] for row in table("roofs", self.folder / "node")])
        self.assertIn("<svg", (self.folder / "node/report.html").read_text())

    @unittest.skipUnless((BUILD / "lib/ert/papi.so").exists(), "needs PAPI")
    def test_it_finds_its_modules(self):
        env = {"LD_DEBUG": "files"}
        loaded = run([self.program, "doctor"], status=None, env=env, cwd=self.folder).stderr
        self.assertIn(f"calling init: {self.prefix.resolve()}/lib/ert/papi.so", loaded)

    def test_the_licence_and_schemas_are_there(self):
        for name in ("doc/ert/LICENSE", "ert/result.schema.json", "ert/profile.schema.json"):
            self.assertTrue((self.prefix / "share" / name).is_file(), name)

    @needs("cc", "pkg-config", "readelf")
    def test_pkg_config_builds_a_program_that_needs_only_the_versioned_library(self):
        env = {"PKG_CONFIG_PATH": self.prefix / "lib/pkgconfig"}
        flags = shlex.split(run(["pkg-config", "--cflags", "--libs", "ert"], env=env).stdout)
        run(["cc", PROGRAM, *flags, "-o", "program"], cwd=self.folder)
        self.assertIn("[libert.so.1]", run(["readelf", "-d", "program"], cwd=self.folder).stdout)
        self.assert_records("./program")

    @needs("cc", "cmake")
    def test_cmake_builds_a_program_and_minds_the_version(self):
        (self.folder / "CMakeLists.txt").write_text(CMAKE_LISTS)
        cmake = ["cmake", "-GNinja", "-Bout", f"-DCMAKE_PREFIX_PATH={self.prefix}"]
        cmake.append(f"-DSOURCE={PROGRAM}")
        refusal = run([*cmake, "-DWANTED=99"], status=1, cwd=self.folder).stderr
        self.assertIn(f"version: {VERSION}", refusal)
        run([*cmake, f"-DWANTED={VERSION}"], cwd=self.folder)
        run(["ninja", "-C", "out"], cwd=self.folder)
        self.assert_records("out/program")

    def flags_by_command(self):
        commands = re.findall(r"^  ert ([a-z]+) ", self.ert("--help"), re.M)
        self.assertIn("show", commands)
        flag = re.compile(r"^  (?:-., )?(--[a-z-]+)", re.M)
        return {command: flag.findall(self.ert(command, "--help")) for command in commands}

    @needs("groff")
    def test_the_man_page_has_every_flag(self):
        page = self.prefix / "share/man/man1/ert.1"
        done = run(["groff", "-man", "-ww", "-Tascii", "-P-cbu", page])
        self.assertEqual(done.stderr, "")
        sections = re.split(r"\n   ert \[?", done.stdout)
        for command, flags in self.flags_by_command().items():
            (section,) = [text for text in sections if text.startswith(command)]
            self.assertEqual([flag for flag in flags if flag not in section], [])

    def complete(self, *words):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _ert "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
        completion = self.prefix / "share/bash-completion/completions/ert"
        return run(["bash", "-c", script, completion, self.program, *words]).stdout.split()

    @needs("bash")
    def test_bash_completes_commands_flags_and_values(self):
        for command, flags in self.flags_by_command().items():
            self.assertIn(command, self.complete(command[:2]))
            self.assertCountEqual(self.complete(command, "--"), flags)
        self.assertEqual(self.complete("--thr"), ["--threads"])
        self.assertEqual(self.complete("show", "--table", "ro"), ["roofs"])
        self.assertEqual(self.complete("show", "--format", "c"), ["chrome", "csv"])
        self.assertEqual(self.complete("show", "file"), [])
        self.assertEqual(self.complete("profile", "--", "app", "--"), [])


class Sources(ScratchTest):
    def test_a_cross_build_still_gets_a_man_page(self):
        foreign, page = self.folder / "ert", self.folder / "ert.1"
        foreign.write_bytes(b"\x7fELF for another machine")
        foreign.chmod(0o755)
        run(
            [sys.executable, "packaging/man_page.py", foreign, "packaging/ert.1.in", page], cwd=ROOT
        )
        self.assertIn(".SH EXIT STATUS", page.read_text())
        self.assertNotIn("@", page.read_text())

    def test_the_spack_recipe_follows_the_build(self):
        recipe = (ROOT / "packaging/spack_repo/ert/packages/ert/package.py").read_text()
        self.assertIn(f'version("{VERSION}")', recipe)
        usage = run([sys.executable, ROOT / "configure.py", "--help"]).stdout
        for feature in re.findall(r"\w+", re.search(r"FEATURES = (.*)", recipe)[1]):
            self.assertIn(f"--with-{feature} ", usage)
