"""Reading the points table."""

from driver import ScratchTest, ert, table

HEADER = "level,flops,bytes,seconds\n"


class PointsTable(ScratchTest):
    def save(self, text):
        path = self.folder / "points.csv"
        path.write_text(text)
        return path

    def test_a_spreadsheets_copy_of_a_users_table(self):
        text = (
            "My sweep\n\nSeconds;Working Set Bytes;FLOPS;bytes;Level;clock_mhz;throttled;remark\r\n"
            "0,5;32.768;1,5E+09;1.000.000;dram;1.980;TRUE;fine\r\n# a comment\r\n;;;\r\n"
            "2;64;0;8\r\nTotal;;;\r\n"
        )
        first, second = table("points", self.save(text))
        names = ("seconds", "working_set_bytes", "flops", "bytes", "clock_ghz")
        self.assertEqual([float(first[name]) for name in names], [0.5, 32768, 1.5e9, 1e6, 1.98])
        self.assertEqual((first["level"], second["level"], second["joules"]), ("DRAM", "", ""))
        self.assertIn(first["throttled"], ("1", "true"))

    def test_an_export_reads_back_whole(self):
        text = (
            "kernel,threads,level,flops,bytes,seconds,failure,bytes_l2,PAPI_TOT_INS\n"
            '"=a, ""b""",4,L2,3,7,0.1234567890123456,,14,\nc,4,L2,,,,no memory,,9\n'
        )
        export = ert("show", self.save(text), "--table", "points", "--format", "csv").stdout
        export = export.replace("PAPI_TOT_INS", "cycles")
        again = ert("show", self.save(export), "--table", "points", "--format", "csv").stdout
        self.assertEqual(again, export)
        first, second = table("points", self.save(export))
        self.assertEqual((first["bytes_l2"], second["cycles"]), ("14", "9"))
        lines = zip(export.splitlines(), ("remarks", "fine", "#N/A"))
        annotated = self.save("".join(f"{line},{remark}\n" for line, remark in lines))
        self.assertEqual(table("points", annotated), [first, second])

    def test_an_empty_cell_is_not_zero(self):
        path = self.save(HEADER + "L1,1,2,3\nL1,,2,3\n")
        self.assertEqual(table("points", path)[1]["seconds"], "")
        self.assertIn("line 3", ert("show", path, "--table", "points").stderr)

    def test_refusals_name_the_line_and_the_cause(self):
        cases = {
            "line 1: there is no column seconds": "level,flops,bytes\nL1,1,2\n",
            "no column working_set_bytes or level": "flops,bytes,seconds\n1,2,3\n",
            'columns 2 and 5 are both named "flops"': HEADER.strip() + ",flops\nL1,1,2,3,4\n",
            "no points follow": HEADER,
            'line 3: bytes is "-2", which is negative': HEADER + "L1,1,2,3\nL1,1,-2,3\n",
            'flops is "inf", which is not finite': HEADER + "L1,inf,2,3\n",
            'seconds is "0"': HEADER + "L1,1,2,0\n",
            "line 2: the row has 5 cells": HEADER + "L1,1,000,2,3\n",
            "line 2: the row has 3 cells": HEADER + "L1,1,2\n",
            "may be 1.234 or 1234": HEADER.replace(",", ";") + "L1;1.234;2;3\n",
            'flops is "#REF!"': "flops,bytes,seconds,level\n#REF!,1,2,L1\n1,1,2,L1\n",
            'level is "L1."': HEADER + "L1.,1,2,3\n",
        }
        for cause, text in cases.items():
            with self.subTest(cause):
                self.assert_refused(["show", self.save(text)], cause)
