"""Counters in a real CPU run, with the kernel's software events in place of a PMU's."""

import json

from driver import ScratchTest, ert

NARROW_RUN = ["--cpu", "--quick", "--threads", "1", "--precision", "fp64", "--sizes", "4K:64K"]


class CountedRuns(ScratchTest):
    def setUp(self):
        super().setUp()
        recipe = self.folder / "recipe.json"
        recipe.write_text(json.dumps({"flops_fp64": {"perf::PAGE-FAULTS": 1}}))
        self.env = {"ERT_COUNTER_RECIPE": recipe, "XDG_CACHE_HOME": self.folder}
        if "uncalibrated" not in ert("doctor", env=self.env).stdout:
            self.skipTest("needs a PAPI that counts software events here")

    def test_points_carry_events_and_a_false_recipe_is_distrusted(self):
        output = self.folder / "run"
        ert(*NARROW_RUN, "--counters", "perf::TASK-CLOCK", "-o", output, env=self.env)
        result = json.loads((output / "result.json").read_text())
        points = [point for point in result["points"] if point["seconds"]]
        self.assertTrue(points)
        for point in points:
            self.assertGreater(point["counters"]["perf::TASK-CLOCK"], 0)
        self.assertEqual({row["trusted"] for row in result["calibrations"]}, {False})
        self.assertIn("distrusted", ert("doctor", env=self.env).stdout)

    def test_an_unknown_event_is_bad_usage(self):
        arguments = [*NARROW_RUN, "--counters", "PAPI_TOT_INZ"]
        self.assert_refused(arguments, "did you mean PAPI_TOT_INS", env=self.env)
