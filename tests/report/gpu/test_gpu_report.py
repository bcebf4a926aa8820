"""How a GPU's profile reads: the first lines, the names at any width, the kinds and the chart."""

import html
import re

from documents import region, save_profile
from driver import ROOT, ert, table
from gpu_documents import MS, GpuTest, copy, counted, idle, kernel, nvtx_range

ADD = (
    "void at::native::vectorized_elementwise_kernel<{}, at::native::CUDAFunctor_add<{}>, "
    "std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul>)"
)
GEMM = "nvjet_sm90_tst_256x128_64x4_{}_h_bz_{}_bias_TNT"


def lookalikes(depth):
    names = [ADD.format(width, type_) for width in (4, 8) for type_ in ("float", "c10::Half")]
    names += [
        GEMM.format(cluster, order) for cluster in ("1x2", "2x1") for order in ("coopA", "coopB")
    ]
    return [counted(name, 10 * MS, depth, dram=0.6, flops_fp32=1e9) for name in names]


class Finding(GpuTest):
    def test_launch_overhead_counts_as_one(self):
        tiny = [kernel(f"k{i}", 2 * MS, count=1000) for i in range(5)]
        self.save(*tiny, kernel("small", 12 * MS, grid=10), idle("launch", 8 * MS, count=5000))
        self.assertIn("launch overhead, which could save up to 18.0 ms (60% of", self.said())

    def test_a_graph_is_offered_only_where_the_host_lags(self):
        tiny = [kernel(f"k{i}", 2 * MS, count=1000) for i in range(5)]
        self.save(*tiny, idle("launch", 8 * MS, count=5000))
        self.assertIn("on average; use fewer and longer kernels, or launch more", self.said())
        self.save(*tiny, idle("queued", 8 * MS, count=5000))
        self.assertIn("on average; only fewer and longer kernels would help", self.said())

    def test_idle_time_is_named_without_a_result(self):
        self.save(kernel("k", 10 * MS), idle("allocation", 30 * MS), idle("loading", 1))
        said = self.said(self.profile)
        self.assertIn("Without 1.00 s of start-up and single gaps, it was busy for 25%", said)
        self.assertRegex(said, r"Fix first on the GPU: its idle time.* 30.0 ms \(75%.* a pool")
        self.assertIn("only their time is known", said)

    def test_a_remedy_comes_before_a_larger_gap(self):
        self.save(
            counted("near", 100 * MS, dram=0.8),
            counted("odd", 40 * MS),
            counted("strided", 20 * MS, issue=0.6),
        )
        said = self.said()
        self.assertIn("Fix first on the GPU: strided reaches 60% of the issue ceiling", said)
        self.assertIn("more room in odd, up to 36.0 ms", said)

    def test_set_up_and_a_little_idle_time_are_no_finding(self):
        step = (
            nvtx_range("step", count=20),
            kernel("k", 400 * MS, 1),
            idle("queued", 20 * MS, 1, count=10**4),
        )
        self.save(copy("copy pageable host to device", 50 * MS, 1e7), *step)
        self.assertNotIn("Fix first", self.said())

    def test_one_thing_is_to_be_fixed_first(self):
        self.result = ROOT / "results/reference/h100-node"
        for seconds, first, second in (
            (1, "Fix first: solve", "On the GPU"),
            (MS, "Fix first on the GPU", "On the CPU"),
        ):
            host = region("solve", seconds, flops_fp64=1e8 * seconds, bytes=1e8 * seconds)
            self.save(host, kernel("k", 10 * MS, grid=4), seconds=2, settings={"gpu0_sms": "132"})
            said = self.said()
            self.assertEqual(said.count("Fix first"), 1)
            self.assertIn(first, said)
            self.assertIn(second, said)

    def test_nothing_is_made_up(self):
        self.save(kernel("k", 100 * MS), kernel("tiny", 0.1 * MS, count=100))
        self.assertIn("times alone show little to fix", self.said())
        self.assertNotIn("Fix first", self.said())


class Rates(GpuTest):
    def test_counted_work_without_roofs_goes_by_the_gpus_time(self):
        row = counted("k", 10 * MS, 1, flops=2e10, flags="traced uncertain_work")
        work = {
            key: row[key] for key in ("flops", "bytes_dram", "warp_instructions", "work_source")
        }
        self.save(
            region("step", 1e-5, joules=0.001, gpu_joules=5, **work),
            row,
            settings={"gpu_counters": "traced"},
        )
        said = self.said(self.profile)
        self.assertRegex(said, "k 10 10.0 ms 100% 1.00 ms 2000 400 5.00 uncertain_work")
        self.assertRegex(said, "step 1 10.0 us 0 s 2000 400 5.00 5.00 J")
        self.assertIn("give `ert show` a result too", said)
        self.assertNotIn("near its roofs", said)


class Names(GpuTest):
    def test_namesakes_show_each_row_at_which_their_paths_part(self):
        work = {"device": "gpu0", "flops_fp32": 1e9, "bytes": 1e9}
        rows = []
        for depth, tops in (
            (0, ["A model with a long name"]),
            (1, ["backward", "A model with a long name"]),
        ):
            rows += [region(top, 1, at) for at, top in enumerate(tops)]
            for layer in "layers.0 (Block)", "layers.1 (Block)":
                rows.append(region(layer, 1, depth + 1))
                for module in "up (Linear)", "down (Linear)":
                    rows += [
                        region(module, MS, depth + 2),
                        region("aten::mm", MS, depth + 3, **work),
                    ]
        save_profile(self.profile, rows)
        said = self.said()
        for name in " layers.0/up/aten::mm ", " backward/layers.1/down/aten::mm ":
            self.assertIn(name, said)

    def test_no_two_rows_look_alike_at_any_width(self):
        self.save(nvtx_range("step"), *lookalikes(1))
        for width in 52, 64, 80, 132:
            for extra in (), ("--table", "regions", "--columns", "fit"):
                with self.subTest(width=width, extra=extra):
                    text = self.shown(self.result, self.profile, *extra, width=width)
                    self.assertLessEqual(max(map(len, text.splitlines())), width)
                    self.assert_tables_differ(text, 1 if extra else 2)

    def test_one_kernel_in_two_ranges_without_a_trace(self):
        rows = [nvtx_range("forward_of_the_first_network"), *lookalikes(1)]
        rows += [nvtx_range("forward_of_the_second_network"), *lookalikes(1)]
        rows = [{**row, "flags": None, "gpu_seconds": None} for row in rows]
        self.save(*rows, {**rows[0], "name": "-", "kind": "busy"})
        for width in 52, 64, 100:
            names = self.names_in(self.shown(width=width).split("\n\n")[2])
            self.assertEqual((len(names), len(set(names))), (16, 16), names)

    @staticmethod
    def names_in(block):
        rows = [
            line
            for line in block.splitlines()
            if re.search(r"10.0 ms|-4.00 ms$|-4.00 ms  |0\.010?\b", line)
        ]
        return [re.split(r"\s{2,}", re.sub(r"^\s*\d?\s+", "", line))[0] for line in rows]

    def assert_tables_differ(self, text, table_count):
        tables = [names for names in map(self.names_in, text.split("\n\n")) if len(names) == 8]
        self.assertEqual(len(tables), table_count, text)
        for names in tables:
            self.assertEqual(len(set(names)), 8, names)

    def test_tables_keep_the_whole_name_and_a_filter_changes_no_short_one(self):
        self.save(*lookalikes(0))
        whole = ADD.format(8, "float")
        for extra in (), ("--filter", "*<8*"):
            row = next(r for r in table("regions", self.profile, *extra) if r["name"] == whole)
            self.assertEqual(
                (row["short_name"], row["kernel_kind"]), ("add fp32 <8>", "elementwise")
            )

    def test_the_report_and_its_chart(self):
        self.save(
            nvtx_range("step"), *lookalikes(1), counted("<b>long</b>", 2, flops_tensor_bf16=1.4e15)
        )
        ert("plot", self.result, self.profile, "-o", self.folder / "out", "--charts", "none")
        page = (self.folder / "out/report.html").read_text()
        chart = html.unescape(page[page.index("<svg") : page.index("</svg>")])
        for text in "add fp16 <4>", "sustained roofs", "BF16 tensor 800":
            self.assertIn(text, chart)
        self.assertIn("held against its sustained roofs", page)
        self.assertNotIn("<b>long", page)


class Kinds(GpuTest):
    def test_the_table_adds_up(self):
        self.save(
            nvtx_range("step"),
            *lookalikes(1),
            kernel(ADD.format(4, "float"), 10 * MS),
            kernel("collide", 6 * MS),
            copy("memset", 4 * MS, 1e9),
        )
        for extra in (), ("--flat",):
            rows = table("kinds", self.profile, *extra)
            self.assertEqual(
                [
                    (row["kernel_kind"], row["kernels"], f"{float(row['share']):.3g}")
                    for row in rows
                ],
                [
                    ("elementwise", "4", "0.5"),
                    ("gemm", "4", "0.4"),
                    ("other", "1", "0.06"),
                    ("copy", "1", "0.04"),
                ],
            )
        rows = table("kinds", self.profile)
        self.assertEqual([row["flops"] for row in rows[:2]], ["", "4000000000"])
        self.assertEqual(rows[0]["longest"], "add fp32 <4>")
        self.assertEqual(len(table("kinds", self.profile, "--filter", "step/**")), 2)
        self.assertRegex(self.said(self.profile), "GEMM 4 40 40.0 ms 40%")

    def test_what_multiplies_on_the_matrix_units_is_not_elementwise(self):
        for flops, kind in (0, "elementwise"), (1e9, "gemm"):
            self.save(counted("multiply(float*)", MS, flops=flops, flops_tensor=flops))
            self.assertEqual([row["kernel_kind"] for row in table("kinds", self.profile)], [kind])


class Doubts(GpuTest):
    def test_a_kernels_sum_is_in_doubt_only_if_enough_of_it_is(self):
        for seconds, is_flagged in (MS, False), (10 * MS, True):
            doubted = counted("k", seconds, flags="traced uncertain_work")
            self.save(doubted, nvtx_range("step"), counted("k", 100 * MS, 1))
            (row,) = (row for row in table("regions", self.profile, "--flat") if row["name"] == "k")
            self.assertEqual("uncertain_work" in row["flags"], is_flagged)


class WithRegions(GpuTest):
    def test_both_tables_give_a_region_one_rate(self):
        work = {"flops": 2e9, "flops_fp32": 2e9, "work_source": "declared", "device": "gpu0"}
        upload = copy("copy host to device", 30 * MS, 1e8, 1)
        self.save(region("solve", 50 * MS, **work), kernel("k", 10 * MS, 1), upload)
        lines = [line for line in self.shown(self.profile).splitlines() if "  solve " in line]
        self.assertEqual([" 200" in line for line in lines], [True, True])

    def test_joules_of_a_hosts_kernel_give_the_time_outside_no_watts(self):
        rows = [region("axpy", 1, kind="kernel", device="gpu0", joules=300)]
        rows.append(region("(outside regions)", 2, kind="outside", device="", joules=246))
        save_profile(self.profile, rows)
        self.assertRegex(self.said(self.profile), "246 J 123")
        save_profile(self.profile, [region("init", 1, kind="kernel"), *rows])
        self.assertNotRegex(self.said(self.profile), "246 J 123")

    def test_the_heading_says_that_it_has_less_than_the_whole_command(self):
        rows = region("solve", 1), kernel("k", 10 * MS, 1)
        self.save(*rows, seconds=4, settings={"command_seconds": "4.7"})
        self.assertIn("The whole command took 4.70 s", self.said(self.profile))
