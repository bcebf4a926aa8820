"""AMD's reports, made up here in the shapes that their documentation gives."""

from driver import ScratchTest, ert, table

HEADER = (
    '"Correlation_Id","Dispatch_Id","Agent_Id","Process_Id","Kernel_Name",'
    '"Counter_Name","Counter_Value","Start_Timestamp","End_Timestamp"\n'
)
KERNEL = "void add<double, 2>(double*, int)"
EPOCH = 1_700_000_000_000_000_001
FLOPS = {f"SQ_INSTS_VALU_{op}_F64": n for op, n in (("ADD", 1), ("MUL", 2), ("FMA", 10))}
TRAFFIC = {"FETCH_SIZE": 1.5, "WRITE_SIZE": 0.5}


def long_rows(counters, dispatches=(1, 2), nanoseconds=101):
    return [
        f'{n},{n},"Agent 4",9,"{KERNEL}","{name}",{value:.6f},{EPOCH},{EPOCH + nanoseconds}\n'
        for n in dispatches
        for name, value in counters.items()
    ]


class Rocprof(ScratchTest):
    def save(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def check(self, path, *options, flags="", **expected):
        (row,) = table("regions", path, *options)
        self.assertEqual((row["name"], row["device"], row["flags"]), (KERNEL, "gpu0", flags))
        for column, value in expected.items():
            self.assertAlmostEqual(float(row[column]) / value, 1, msg=column)

    def test_a_row_for_each_counter_in_any_order(self):
        rows = long_rows({**FLOPS, **TRAFFIC, "VALUBusy": 30})
        expected = {"count": 2, "seconds": 202e-9, "flops": 128 * 23, "bytes_dram": 4096}
        for order in (rows, sorted(rows, key=lambda row: row.split('"')[5])):
            path = self.save("a.csv", HEADER + "".join(order))
            self.check(path, "--metrics=VALUBusy,FETCH_SIZE", VALUBusy=30, FETCH_SIZE=3, **expected)

    def test_passes_count_each_dispatch_once(self):
        self.save("pmc_1/node/9_counter_collection.csv", HEADER + "".join(long_rows(FLOPS)))
        second = "pmc_2/node/12_counter_collection.csv"
        self.save(second, HEADER + "".join(long_rows({**FLOPS, **TRAFFIC}, nanoseconds=500)))
        self.check(self.folder, count=2, seconds=202e-9, flops=128 * 23, bytes_dram=4096)
        self.save(second, HEADER + "".join(long_rows(TRAFFIC, [1])))
        self.check(self.folder, count=2, flags="partial_work")

    def test_a_column_for_each_counter(self):
        counters = {
            "SQ_INSTS_VALU_MFMA_MOPS_BF16": 3,
            "TCC_BUBBLE_sum": 12,
            "TCC_EA0_RDREQ_sum": 10,
        }
        counters.update(TCC_EA0_RDREQ_32B_sum=1, TCC_EA0_WRREQ_sum=5, TCC_EA0_WRREQ_64B_sum=2)
        values = ",".join(map(str, counters.values()))
        for names in (
            "Dispatch_ID,Kernel_Name,GPU_ID,Start_Timestamp,End_Timestamp",
            "Index,KernelName,gpu-id,BeginNs,EndNs",
        ):
            text = f'{names},{",".join(counters)}\n0,"{KERNEL}",2,1000.5,1250.5,{values}\n'
            self.save("pmc_perf.csv", text)
            traffic = 128 * 12 + 32 + 64 * 2 + 32 * 3
            self.check(self.folder, seconds=250e-9, flops_tensor_bf16=1536, bytes_dram=traffic)

    def test_timestamps_keep_every_digit_however_they_are_spelled(self):
        text = HEADER + "".join(long_rows(FLOPS))
        for spell in ('"{:,}"'.format, "{}.0".format):
            spelled = text
            for time in (EPOCH, EPOCH + 101):
                spelled = spelled.replace(str(time), spell(time))
            self.check(self.save("a.csv", spelled), seconds=202e-9)

    def test_missing_counters_are_named(self):
        done = ert("show", self.save("a.csv", HEADER + "".join(long_rows(FLOPS))))
        self.assertIn("FETCH_SIZE", done.stdout + done.stderr)

    def test_refusals(self):
        text = HEADER + "".join(long_rows(FLOPS))
        cases = {
            "line 2: Start_Timestamp is": text.replace(str(EPOCH), "1.7E+18"),
            "rounded too far": text.replace(str(EPOCH), str(EPOCH - 1)).replace("0102", "0000"),
            "before the start": text.replace(str(EPOCH + 101), "5"),
            'line 3: Counter_Value is "-2': text.replace("2.000000", "-2"),
            "cut short": text[:-30],
            "no dispatches": HEADER,
        }
        for cause, bad in cases.items():
            with self.subTest(cause):
                self.assert_refused(["show", self.save("a.csv", bad)], cause)
