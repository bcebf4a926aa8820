"""The rows of a GPU trace: their figures, their places, and what is said of them."""

import json

from driver import ERT, ROOT, ert, needs, run, table
from traced import Script, TraceTest

ROOFS = ROOT / "results/reference/h100-node"


class Work(TraceTest):
    def test_kernels_copies_and_memsets_in_each_release(self):
        script = Script("init", "push step").launch("_Z4axpyIfEvPT_", 100, 130)
        script.launch("_Z4axpyIfEvPT_", 130, 180, grid=7).add("pop")
        script.call("cuMemcpyHtoD_v2", 170, 175).work("copy", 180, 200, "4000 1 1")
        script.call("cuMemcpyDtoHAsync_v2", 176, 177).work("copy", 200, 210, "300 2 2")
        script.add("push more").call("cuMemcpyPeerAsync", 178, 179).work("peer", 210, 215, "20")
        script.call("cuMemsetD8Async", 179, 180).work("memset", 215, 216, "64").add("pop")
        for cupti, driver in ("cupti11.8", {"DOUBLE_DRIVER_IS_11": 1}), ("cupti13", {}):
            with self.subTest(cupti):
                rows = self.profile(script, cupti=cupti, **driver)
                kernel = rows["step/void axpy<float>(float*)"]
                self.assertEqual((kernel["device"], kernel["count"]), ("gpu0", "2"))
                self.assert_us(kernel, 80)
                self.assert_us(kernel, 30, "min_seconds")
                self.assert_us(rows["step"], 80, "gpu_seconds")
                self.assert_us(rows[""], 116, "gpu_seconds")
                self.assertEqual(
                    {path: row["bytes"] for path, row in rows.items() if row["kind"] == "copy"},
                    {
                        "copy pageable host to device": "4000",
                        "copy device to host": "300",
                        "more/copy GPU to GPU": "20",
                        "more/memset": "64",
                    },
                )
                self.assertEqual(self.notes(), [])
                self.assertEqual([path.suffix for path in self.output.iterdir()], [".json"])

    def test_work_whose_launch_is_not_known_gets_no_other_launchs_range(self):
        script = Script("init", "push first").launch("a", 100, 130).add("pop")
        script.add("push second").launch("b", 130, 180).add("pop")
        for correlation in (0, 1):
            rows = self.profile(script, DOUBLE_CORRELATION=correlation, DOUBLE_HOLDS=1)
            self.assertEqual(self.kernels(rows), {"a": 1, "b": 1})
            self.assertIn("uncertain_owner", rows["a"]["flags"])
            self.assertIn("which call launched", self.notes()[0])

    def test_launch_shapes_are_kept_up_to_a_limit(self):
        script = Script("init")
        for i in range(40):
            script.launch("k", 100 + 10 * i, 110 + 10 * i, grid=1 + i % 20)
        self.profile(script)
        shapes = next(row for row in self.stored()["regions"] if row["name"] == "k")["launches"]
        sizes = {"grid_x": 1, "grid_y": 2, "grid_z": 3, "block_x": 32, "block_y": 4, "block_z": 1}
        rest = {"shared_bytes": 1024, "registers": 40, "count": 2, "seconds": 2e-5}
        self.assertEqual(shapes[0], {**sizes, **rest})
        self.assertEqual([shape["count"] for shape in shapes], [2] * 16 + [8])
        self.assertNotIn("grid_x", shapes[-1])

    def test_a_graph_on_two_streams_is_busy_once(self):
        script = Script("init", "push graph").call("cuGraphLaunch", 90, 95).add("pop")
        script.work("kernel", 150, 300, "1 1 b").work("kernel", 100, 200, "1 1 a")
        rows = self.profile(script.work("kernel", 304, 310, "1 1 c"))
        self.assertEqual(self.kernels(rows), {"graph/a": 1, "graph/b": 1, "graph/c": 1})
        self.assert_us(rows["graph"], 256, "gpu_seconds")
        self.assert_us(rows["GPU busy"], 206)
        self.assert_us(rows["graph/idle: queued"], 4)

    def test_each_gpu_has_its_rows_and_its_address(self):
        self.profile(Script("init").launch("k", 100, 200).launch("k", 500, 800, gpu=1))
        rows = [row for row in table("regions", self.output) if row["device"] != "cpu"]
        self.assertEqual(
            sorted((row["device"], row["kind"], float(row["seconds"])) for row in rows),
            [
                ("gpu0", "busy", 1e-4),
                ("gpu0", "kernel", 1e-4),
                ("gpu1", "busy", 3e-4),
                ("gpu1", "kernel", 3e-4),
            ],
        )
        self.assertEqual(
            self.stored()["processes"][0]["settings"]["gpu1_pci_address"], "0000:2b:00.0"
        )

    def test_processes_that_each_see_one_card(self):
        command = self.command(Script("init", "sleep 400").launch("k", 100, 200))
        both = 'CUDA_VISIBLE_DEVICES=0 "$@" & CUDA_VISIBLE_DEVICES=1 "$@"; wait'
        row = self.run_ert(["sh", "-c", both, "sh", *command])["k"]
        self.assertEqual(row["count"], "2")
        self.assertAlmostEqual(float(row["mean_seconds"]), 1e-4)

    @needs("mpirun.mpich")
    def test_ranks_are_told_apart_by_their_cards(self):
        self.output = self.folder / "out"
        command = self.command(Script("init").launch("k", 100, 200).launch("k", 300, 400))
        rank = [ERT, "profile", "--no-energy", "--no-sample", "-o", self.output, "--", *command]
        wrapper = ["sh", "-c", 'CUDA_VISIBLE_DEVICES=$PMI_RANK exec "$@"', "sh"]
        done = run(["mpirun.mpich", "-n", 2, *wrapper, *rank], env=self.environment())
        row = self.rows()["k"]
        self.assertEqual((row["count"], row["ranks"], row["gpus"]), ("4", "2", "2"))
        self.assertEqual(row["pci_addresses"], "0000:1b:00.0 0000:2b:00.0")
        self.assert_us(row, 200, "gpu_seconds")
        self.assertRegex(done.stdout + done.stderr, "average GPU was busy for 67% of the 300 us")


class Ranges(TraceTest):
    def test_every_way_to_name_one(self):
        script = Script("push before CUDA", "init", "wide", "domain inner").launch("a", 100, 110)
        script.add("pop").launch("b", 110, 120).add("undomain", "pop", "pop").launch("c", 120, 130)
        self.assertEqual(
            self.kernels(self.profile(script)),
            {"before CUDA/wide é世/inner/a": 1, "before CUDA/inner/b": 1, "c": 1},
        )

    def test_ranges_that_overlap_do_not_pile_up(self):
        script = Script("init", "start 0 even")
        for i in range(1, 9):
            script.add(f"start {i % 2} {'odd' if i % 2 else 'even'}", f"stop {1 - i % 2}")
            script.launch("k", 100 * i, 100 * i + 10)
        self.assertEqual(self.kernels(self.profile(script)), {"odd/k": 4, "even/k": 4})

    def test_a_helper_works_for_the_range_that_waits(self):
        script = Script("init", "push backward", "thread 1", "sleep 200").launch("a", 100, 110)
        script.add("push library").launch("b", 110, 120).add("pop", "thread 0", "pop")
        script.add("thread 1").launch("c", 120, 130).add("push own", "thread 0")
        rows = self.profile(script.launch("d", 130, 140))
        self.assertEqual(
            self.kernels(rows), {"backward/a": 1, "backward/library/b": 1, "c": 1, "d": 1}
        )
        self.assertEqual(rows["backward/a"]["flags"], "traced")

    def test_two_ranges_that_wait_leave_a_doubt(self):
        script = Script("init", "thread 1", "push one", "thread 2", "push two", "thread 3")
        rows = self.profile(script.add("sleep 200").launch("k", 100, 110).add("thread 0"))
        self.assertIn("uncertain_owner", rows["two/k"]["flags"])

    def test_regions_keep_their_paths_and_figures(self):
        script = Script("region main", "init", "push outer", "region solve", "push inner")
        script.launch("a", 100, 9_000_100).add("pop", "thread 1").launch("b", 200, 300)
        script.call("cuMemsetD8Async", 1, 2).work("memset", 300, 400, "4096").add("thread 0")
        script.add("end solve").launch("c", 400, 500).add("pop", "end main")
        rows = self.profile(script, ERT_NVTX=1)
        self.assertEqual(
            self.kernels(rows), {"main/solve/inner/a": 1, "main/solve/b": 1, "main/outer/c": 1}
        )
        solve = rows["main/solve"]
        self.assertEqual((solve["count"], solve["bytes"]), ("1", ""))
        self.assertEqual(solve["self_seconds"], solve["seconds"])
        self.assert_us(solve, 9_000_200, "gpu_seconds")
        verdicts = table("verdicts", ROOFS, self.output)
        self.assertEqual({row["path"] for row in verdicts}, set(rows))

    def test_kokkos_labels(self):
        script = Script("init", "kokkos axpy").launch("functor", 100, 200).add("unkokkos")
        rows = self.profile(script)
        self.assertEqual(self.kernels(rows), {"axpy": 1, "axpy/functor": 1})
        self.assertEqual(rows["axpy"]["device"], "gpu0")
        self.assertNotIn("traced", rows["axpy"]["flags"])


class Idle(TraceTest):
    def idle_us(self, script):
        rows = self.profile(script).values()
        idle = [row for row in rows if row["kind"] == "idle"]
        return {row["name"][len("idle: ") :]: round(float(row["seconds"]) * 1e6) for row in idle}

    def first(self):
        return Script("init").launch("k", 100, 1000)

    def test_host_code(self):
        script = self.first().launch("k", 4008, 5000, at=4000)
        self.assertEqual(self.idle_us(script), {"host code": 3000, "launch": 8})
        self.assertRegex(
            " ".join(self.done.stderr.split() + self.done.stdout.split()),
            "busy for 39% of the 4.90 ms .* longest for the host's code between launches: 3.00 ms",
        )

    def test_gaps_before_first_launches_are_start_up(self):
        script = self.first().launch("new", 4008, 5000, at=4000).launch("k", 5508, 6000, at=5500)
        row = self.profile(script)["idle: host code"]
        self.assert_us(row, 3500)
        self.assert_us(row, 3000, "first_use_seconds")
        self.assertEqual(self.stored()["processes"][0]["settings"]["gpu0_sms"], "132")

    def test_a_synchronisation_exposes_the_next_launch(self):
        script = (
            self.first().call("cuStreamSynchronize", 200, 1006).launch("k", 1015, 2000, at=1007)
        )
        self.assertEqual(self.idle_us(script), {"synchronisation": 14, "host code": 1})
        self.assert_us(self.rows()["waiting for the GPU"], 806)

    def test_allocation_loading_and_a_staged_copy(self):
        script = self.first().call("cuMemAlloc_v2", 900, 1500).call("cuModuleLoadData", 1500, 1570)
        script.call("cuMemcpyHtoD_v2", 1570, 2100).work("copy", 1870, 2200, "8 1 1")
        self.assertEqual(self.idle_us(script), {"allocation": 500, "loading": 70, "copy": 300})

    def test_the_calls_of_another_thread_are_not_the_cause(self):
        script = self.first().add("thread 1").call("cuEventSynchronize", 500, 3000).add("thread 0")
        script.launch("k", 2005, 2100)
        self.assertEqual(self.idle_us(script), {"host code": 1000, "launch": 5})

    def test_work_without_a_call_has_no_cause(self):
        script = self.first().add("kernel 99 0 1500000 1600000 1 1 stray")
        self.assertEqual(self.idle_us(script), {"unknown": 500})
        self.assertIn("uncertain_owner", self.rows()["stray"]["flags"])


class PlaceOfIdleTime(TraceTest):
    """The script sleeps for real where the host is busy, since ranges go by the host's clock."""

    def place(self, *lines, before=()):
        script = Script(*before, "init").launch("k", 100, 1000).add(*lines)
        rows = self.profile(script.launch("k", 401_005, 402_000))
        (path,) = (path for path in rows if path.endswith("idle: host code"))
        self.assert_us(rows[path], 400_000)
        return path.rpartition("/")[0]

    def test_time_before_a_range_began_is_not_its_own(self):
        self.assertEqual(self.place("sleep 400", "push step"), "")
        self.assertEqual(self.place("push step", "sleep 400", "push forward"), "step")
        self.assertEqual(self.place("pop", "sleep 400", "push step", before=["push step"]), "")
        self.assertEqual(self.place("sleep 400", "push step", before=["push epoch"]), "epoch")

    def test_nor_that_of_a_region_or_a_kokkos_label(self):
        self.assertEqual(self.place("sleep 400", "region solve", before=["region all"]), "all")
        inner = self.place("region solve", "sleep 400", "push inner", before=["region all"])
        self.assertEqual(inner, "all/solve")
        self.assertEqual(self.place("sleep 400", "kokkos axpy"), "")

    def test_a_range_that_launches_nothing_has_the_time_that_it_took(self):
        lines = ["push step", "push data", "push read", "sleep 400", "pop", "pop", "push forward"]
        self.assertEqual(self.place(*lines), "step/data/read")
        self.assertEqual(self.place("sleep 400", "pop", "push next", before=["push last"]), "last")

    def test_time_in_several_ranges_is_their_parents(self):
        halves = ["push read", "sleep 200", "pop", "push forward", "sleep 200"]
        self.assertEqual(self.place("push step", *halves), "step")

    def test_time_that_the_gpus_work_hides_takes_no_part(self):
        for last in (["push exposed", "sleep 400", "pop"], ["push exposed", "sleep 400"]):
            script = Script("init", "push step").launch("k", 100, 600_000)
            script.add("push hidden", "sleep 600", "pop", *last).launch("k", 1_000_005, 1_001_000)
            self.assert_us(self.profile(script)["step/exposed/idle: host code"], 400_000)

    def test_a_range_that_comes_again_and_again_has_their_time(self):
        self.assertEqual(self.place(*["push load", "sleep 100", "pop"] * 4), "load")

    def test_a_call_has_the_range_that_it_was_made_in(self):
        script = Script("init").launch("k", 100, 1000).add("push set-up")
        script.call("cuMemAlloc_v2", 1000, 9000).add("pop", "push step").launch("k", 9005, 9100)
        self.assert_us(self.profile(script)["set-up/idle: allocation"], 8000)

    def test_the_way_to_a_launch_is_part_of_it(self):
        script = Script("init").launch("k", 100, 1000).add("sleep 50", "push add")
        self.assert_us(self.profile(script.launch("k", 1065, 1100))["add/idle: host code"], 60)


class Outputs(TraceTest):
    def test_the_report_and_the_exports(self):
        name = "<script>alert(1)</script>"
        script = Script("init", "push step").launch(name, 100, 200).launch(name, 900, 1000)
        self.profile(script.add("pop"))
        ert("plot", ROOFS, self.output, "-o", self.folder / "charts")
        page = (self.folder / "charts/report.html").read_text()
        self.assertIn("The GPU was busy for 22%", page)
        self.assertIn('<section id="gpu">', page)
        self.assertNotIn(name, page)
        events = json.loads(ert("show", self.output, "--format", "chrome").stdout)["traceEvents"]
        self.assertEqual([event["cat"] for event in events if event["name"] == name], ["kernel"])
        flat = ert("show", self.output, "--flat", "--filter", "*alert*", "--format", "csv").stdout
        self.assertEqual(len(flat.splitlines()), 2)

    def test_the_trace_shows_that_a_report_is_of_other_work(self):
        counted = ROOT / "tests/fixtures/ncu/pytorch-profile.json"
        script = Script("init", "push forward").launch("k", 100, 200).add("pop")
        self.profile(script)
        self.assertIn(
            "different work (1 and 13 launches)", ert("show", self.output, counted).stderr
        )
