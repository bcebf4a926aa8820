import re
import unittest

from driver import ROOT

LOW = {"base", "record"}
ALLOWED = {
    "kernels": set(),
    "base": set(),
    "record": {"base"},
    "machine": LOW,
    "meters": LOW | {"machine"},
    "sweep": LOW | {"machine", "meters", "kernels"},
    "profile": LOW | {"machine", "meters", "include"},
    "fit": LOW,
    "formats": LOW,
    "plot": LOW,
}


def sources(layer):
    folder = ROOT / layer if (ROOT / layer).is_dir() else ROOT / "harness" / layer
    return [path for path in folder.rglob("*") if path.suffix in (".c", ".h", ".cu", ".cuh")]


class Layers(unittest.TestCase):
    def test_includes_run_one_way(self):
        for layer, allowed in ALLOWED.items():
            self.assertTrue(sources(layer), layer)
            for path in sources(layer):
                included = set(re.findall(r'^#include "(\w+)/', path.read_text(), re.M))
                with self.subTest(str(path.relative_to(ROOT))):
                    self.assertLessEqual(included, allowed | {layer})

    def test_only_the_command_line_prints_or_exits(self):
        for layer in ALLOWED:
            for path in sources(layer):
                # A helper program in a module has a main() of its own.
                if not path.name.endswith("_module.c"):
                    calls = re.findall(r"^ +(?:printf|puts|exit|abort)\(", path.read_text(), re.M)
                    self.assertEqual(calls, [], path)
