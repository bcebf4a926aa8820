# "python train.py 200"
# Written by ert. It holds its data, and draws into the current folder:
#     gnuplot roofline.gp
#     gnuplot -e "format='png'" roofline.gp        (or 'pdf')

name = "roofline"; width = 580; height = 875; face = "Arial"
if (!exists("format")) { format = "svg" }
set encoding utf8

# Sizes below are in pixels of the SVG. Each terminal has its own idea of a font's, a line's, a
# mark's and a tick's size, which these settings even out. Markup is off: names are plain text.
if (format eq "png") {
    zoom = 3
    set terminal pngcairo size zoom * width, zoom * height noenhanced font face.",15" \
        fontscale zoom * 0.75 linewidth zoom dashlength 2 background rgb "white"
    mark_unit = zoom / 3.0; diamond = 1.41; tick_unit = 0.72; tick_lift = 0.25
} else { if (format eq "pdf") {
    set terminal pdfcairo size width / 96.0, height / 96.0 noenhanced font face.",15" \
        fontscale 0.5625 linewidth 1.5 dashlength 2 background rgb "white"
    mark_unit = 0.25; diamond = 1.41; tick_unit = 0.72; tick_lift = 0.25
} else {
    set terminal svg size width, height noenhanced font face.",15" background rgb "white"
    mark_unit = 0.178; diamond = 1; tick_unit = 0.44; tick_lift = 0.5
} }
if (!exists("to_stdout")) { set output name.".".format }

radius(pixels) = pixels * mark_unit
regular(size) = sprintf("%s,%d", face, size)
bold(size) = sprintf("%s Bold,%d", face, size)
page_x(pixels) = pixels / real(width)
page_y(pixels) = 1 - pixels / real(height)

unset key
set clip two
set border 15 back linewidth 0.9 linecolor rgb "#666666"
set tics out nomirror scale tick_unit, tick_unit / 2 textcolor rgb "#1A1A1A"
set xtics offset 0, tick_lift
set ytics offset 0.6, 0
set grid xtics ytics back linetype 1 linewidth 0.8 linecolor rgb "#ECECEC"
set style fill solid noborder

set lmargin at screen page_x(72); set rmargin at screen page_x(566)
set tmargin at screen page_y(51); set bmargin at screen page_y(416)
set logscale x
set xrange [0.03125:16384]
set xtics ("" 0.03125 1, "" 0.0625 1, "1/8" 0.125 0, "" 0.25 1, "" 0.5 1, "1" 1 0, \
    "" 2 1, "" 4 1, "8" 8 0, "" 16 1, "" 32 1, "64" 64 0, \
    "" 128 1, "" 256 1, "512" 512 0, "" 1024 1, "" 2048 1, "4096" 4096 0, \
    "" 8192 1, "" 16384 1)
set logscale y
set yrange [162.418005:1953092.93]
set ytics ("" 200 1, "" 300 1, "" 400 1, "" 500 1, "" 600 1, "" 700 1, \
    "" 800 1, "" 900 1, "1" 1000 0, "" 2000 1, "" 3000 1, "" 4000 1, \
    "" 5000 1, "" 6000 1, "" 7000 1, "" 8000 1, "" 9000 1, "10" 10000 0, \
    "" 20000 1, "" 30000 1, "" 40000 1, "" 50000 1, "" 60000 1, "" 70000 1, \
    "" 80000 1, "" 90000 1, "100" 100000 0, "" 200000 1, "" 300000 1, "" 400000 1, \
    "" 500000 1, "" 600000 1, "" 700000 1, "" 800000 1, "" 900000 1, "1000" 1000000 0)

set label "shared, L1 33.3 TB/s" at first 0.154714, first 7255.99 \
    center rotate by 46 font regular(14) textcolor rgb "#C05300" front
set label "L2 9.62 TB/s" at first 0.109219, first 1480.95 \
    center rotate by 46 font regular(14) textcolor rgb "#00805D" front
set label "DRAM 4.61 TB/s" at first 37.2237, first 241945 \
    center rotate by 46 font regular(14) textcolor rgb "#0072B2" front
set label "FP64 FMA 33.2 TFLOP/s" at first 13594.8, first 42092.6 \
    right font regular(14) textcolor rgb "#1A1A1A" front
set label "FP32 FMA 66.2 TFLOP/s" at first 13594.8, first 83982.4 \
    right font regular(14) textcolor rgb "#1A1A1A" front
set label "BF16 tensor 877 TFLOP/s" at first 18.1426, first 877187 \
    right font regular(14) textcolor rgb "#332288" front
set label "1" at first 4996.62, first 314450 \
    left font bold(13) textcolor rgb "#1A1A1A" front
set label "2" at first 8687.76, first 176116 \
    left font bold(13) textcolor rgb "#1A1A1A" front
set label "3" at first 1.43655, first 1074.06 \
    left font bold(13) textcolor rgb "#1A1A1A" front
set label "4" at first 0.643863, first 1061.05 \
    left font bold(13) textcolor rgb "#1A1A1A" front
set label "5" at first 1.11367, first 2374.02 \
    left font bold(13) textcolor rgb "#1A1A1A" front
set label "6" at first 0.599156, first 708.631 \
    left font bold(13) textcolor rgb "#1A1A1A" front
set label "10" at first 8485.96, first 580878 \
    left font bold(13) textcolor rgb "#1A1A1A" front
set label "11" at first 5861.84, first 537917 \
    right font bold(13) textcolor rgb "#1A1A1A" front
set label "12" at first 3.98305, first 8395.8 \
    left font bold(13) textcolor rgb "#1A1A1A" front
set label "13" at first 0.532495, first 1646.8 \
    left font bold(13) textcolor rgb "#1A1A1A" front
set label "14" at first 7052.9, first 1.12972e+06 \
    center font bold(13) textcolor rgb "#1A1A1A" front
set label "15" at first 0.392039, first 281.074 \
    center font bold(13) textcolor rgb "#1A1A1A" front
set label "python train.py 200" at screen page_x(72.0), screen page_y(16.0) \
    left font bold(16) textcolor rgb "#1A1A1A" front
set label "Regions · NVIDIA H200 · sustained roofs" at screen page_x(72.0), screen page_y(35.0) \
    left font regular(12) textcolor rgb "#666666" front
set label "Arithmetic intensity (FLOP/byte)" at screen page_x(319.0), screen page_y(452.5) \
    center font regular(15) textcolor rgb "#1A1A1A" front
set label "Performance (TFLOP/s)" at screen page_x(13.5), screen page_y(233.5) \
    center rotate by 90 font regular(15) textcolor rgb "#1A1A1A" front
set label "issue limit" at screen page_x(91.6), screen page_y(474.5) \
    left font regular(13) textcolor rgb "#1A1A1A" front
set label "L1 bytes" at screen page_x(185.4), screen page_y(474.5) \
    left font regular(13) textcolor rgb "#1A1A1A" front
set label "L2 bytes" at screen page_x(268.4), screen page_y(474.5) \
    left font regular(13) textcolor rgb "#1A1A1A" front
set label "DRAM bytes" at screen page_x(351.5), screen page_y(474.5) \
    left font regular(13) textcolor rgb "#1A1A1A" front
set label "beyond the axes" at screen page_x(458.4), screen page_y(474.5) \
    left font regular(13) textcolor rgb "#1A1A1A" front
set label "Region" at screen page_x(38.8), screen page_y(498.5) \
    left font regular(12) textcolor rgb "#666666" front
set label "Time" at screen page_x(349.8), screen page_y(498.5) \
    right font regular(12) textcolor rgb "#666666" front
set label "GFLOP/s" at screen page_x(409.1), screen page_y(498.5) \
    right font regular(12) textcolor rgb "#666666" front
set label "Bound by" at screen page_x(517.1), screen page_y(498.5) \
    right font regular(12) textcolor rgb "#666666" front
set label "Of roof" at screen page_x(568.0), screen page_y(498.5) \
    right font regular(12) textcolor rgb "#666666" front
set label "1" at screen page_x(29.8), screen page_y(518.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "flash attention backward" at screen page_x(38.8), screen page_y(518.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "444 ms" at screen page_x(349.8), screen page_y(518.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "314450" at screen page_x(409.1), screen page_y(518.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "unexplained" at screen page_x(517.1), screen page_y(518.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "44%" at screen page_x(568.0), screen page_y(518.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "2" at screen page_x(29.8), screen page_y(535.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "flash attention" at screen page_x(38.8), screen page_y(535.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "322 ms" at screen page_x(349.8), screen page_y(535.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "176116" at screen page_x(409.1), screen page_y(535.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "unexplained" at screen page_x(517.1), screen page_y(535.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "42%" at screen page_x(568.0), screen page_y(535.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "3" at screen page_x(29.8), screen page_y(552.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "layer_norm backward weights bf16" at screen page_x(38.8), screen page_y(552.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "125 ms" at screen page_x(349.8), screen page_y(552.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "1074" at screen page_x(409.1), screen page_y(552.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "few blocks" at screen page_x(517.1), screen page_y(552.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "4" at screen page_x(29.8), screen page_y(569.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "reduce sum bf16" at screen page_x(38.8), screen page_y(569.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "127 ms" at screen page_x(349.8), screen page_y(569.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "1061" at screen page_x(409.1), screen page_y(569.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "memory latency" at screen page_x(517.1), screen page_y(569.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "5" at screen page_x(29.8), screen page_y(586.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "fused_dropout bf16" at screen page_x(38.8), screen page_y(586.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "137 ms" at screen page_x(349.8), screen page_y(586.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "2374" at screen page_x(409.1), screen page_y(586.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "unexplained" at screen page_x(517.1), screen page_y(586.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "55%" at screen page_x(568.0), screen page_y(586.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "6" at screen page_x(29.8), screen page_y(603.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "forward/add bf16 strided" at screen page_x(38.8), screen page_y(603.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "152 ms" at screen page_x(349.8), screen page_y(603.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "709" at screen page_x(409.1), screen page_y(603.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "issue" at screen page_x(517.1), screen page_y(603.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "64%" at screen page_x(568.0), screen page_y(603.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "7" at screen page_x(29.8), screen page_y(620.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "forward/copy bf16 strided" at screen page_x(38.8), screen page_y(620.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "135 ms" at screen page_x(349.8), screen page_y(620.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "0" at screen page_x(409.1), screen page_y(620.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "issue" at screen page_x(517.1), screen page_y(620.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "65%" at screen page_x(568.0), screen page_y(620.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "8" at screen page_x(29.8), screen page_y(637.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "backward/copy bf16 strided" at screen page_x(38.8), screen page_y(637.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "135 ms" at screen page_x(349.8), screen page_y(637.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "0" at screen page_x(409.1), screen page_y(637.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "issue" at screen page_x(517.1), screen page_y(637.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "66%" at screen page_x(568.0), screen page_y(637.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "9" at screen page_x(29.8), screen page_y(654.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "backward/fill bf16" at screen page_x(38.8), screen page_y(654.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "73.6 ms" at screen page_x(349.8), screen page_y(654.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "0" at screen page_x(409.1), screen page_y(654.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "few warps" at screen page_x(517.1), screen page_y(654.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "10" at screen page_x(29.8), screen page_y(671.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "gemm bf16 256x128 TNT bias" at screen page_x(38.8), screen page_y(671.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "313 ms" at screen page_x(349.8), screen page_y(671.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "789836" at screen page_x(409.1), screen page_y(671.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "BF16 tensor" at screen page_x(517.1), screen page_y(671.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "90%" at screen page_x(568.0), screen page_y(671.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "11" at screen page_x(29.8), screen page_y(688.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "gemm bf16 320x128 NNT" at screen page_x(38.8), screen page_y(688.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "153 ms" at screen page_x(349.8), screen page_y(688.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "731421" at screen page_x(409.1), screen page_y(688.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "BF16 tensor" at screen page_x(517.1), screen page_y(688.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "83%" at screen page_x(568.0), screen page_y(688.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "12" at screen page_x(29.8), screen page_y(705.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "layer_norm backward input bf16" at screen page_x(38.8), screen page_y(705.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "56.2 ms" at screen page_x(349.8), screen page_y(705.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "8396" at screen page_x(409.1), screen page_y(705.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "issue" at screen page_x(517.1), screen page_y(705.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "66%" at screen page_x(568.0), screen page_y(705.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "13" at screen page_x(29.8), screen page_y(722.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "backward/add bf16" at screen page_x(38.8), screen page_y(722.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "130 ms" at screen page_x(349.8), screen page_y(722.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "1449" at screen page_x(409.1), screen page_y(722.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "DRAM" at screen page_x(517.1), screen page_y(722.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "86%" at screen page_x(568.0), screen page_y(722.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "14" at screen page_x(29.8), screen page_y(739.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "gemm bf16 256x128 NNT" at screen page_x(38.8), screen page_y(739.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "245 ms" at screen page_x(349.8), screen page_y(739.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "812206" at screen page_x(409.1), screen page_y(739.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "BF16 tensor" at screen page_x(517.1), screen page_y(739.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "93%" at screen page_x(568.0), screen page_y(739.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "15" at screen page_x(29.8), screen page_y(756.5) \
    right font bold(12) textcolor rgb "#1A1A1A" front
set label "foreach mul bf16 <1>" at screen page_x(38.8), screen page_y(756.5) \
    left font regular(12) textcolor rgb "#1A1A1A" front
set label "28.5 ms" at screen page_x(349.8), screen page_y(756.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "710" at screen page_x(409.1), screen page_y(756.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "memory latency" at screen page_x(517.1), screen page_y(756.5) \
    right font regular(12) textcolor rgb "#1A1A1A" front
set label "Faint marks are among 32 further regions, which report.html lists." at screen page_x(12.0), screen page_y(781.5) \
    left font regular(12) textcolor rgb "#666666" front
set label "A hollow mark lies beyond the edge that it is drawn at: flash attention, gemm bf16" at screen page_x(12.0), screen page_y(797.5) \
    left font regular(12) textcolor rgb "#666666" front
set label "256x128 TNT bias, gemm bf16 320x128 NNT, gemm bf16 256x128 NNT." at screen page_x(12.0), screen page_y(813.5) \
    left font regular(12) textcolor rgb "#666666" front
set label "#7, #8, #9: No mark, for want of FLOPs or of bytes." at screen page_x(12.0), screen page_y(829.5) \
    left font regular(12) textcolor rgb "#666666" front
set label "#4, #5, #6, #7, #8: FP16 instructions were taken to load constants, and do not count as" at screen page_x(12.0), screen page_y(845.5) \
    left font regular(12) textcolor rgb "#666666" front
set label "FLOPs." at screen page_x(12.0), screen page_y(861.5) \
    left font regular(12) textcolor rgb "#666666" front
set arrow from first 0.404472, first 1507.1 to first 0.504846, first 1646.8 \
    nohead back linewidth 0.7 dashtype solid linecolor rgb "#1A1A1A"
set arrow from first 0.392039, first 640.511 to first 0.392039, first 336.564 \
    nohead back linewidth 0.7 dashtype solid linecolor rgb "#1A1A1A"
set arrow from screen page_x(62.6), screen page_y(474.5) to screen page_x(86.6), screen page_y(474.5) \
    nohead back linewidth 2 dashtype solid linecolor rgb "#332288"
set label "" at screen page_x(175.4), screen page_y(474.5) \
    front point pointtype 9 pointsize radius(4) linecolor rgb "#D55E00"
set label "" at screen page_x(258.4), screen page_y(474.5) \
    front point pointtype 5 pointsize radius(3.52) linecolor rgb "#009E73"
set label "" at screen page_x(341.5), screen page_y(474.5) \
    front point pointtype 7 pointsize radius(4) linecolor rgb "#0072B2"
set label "" at screen page_x(448.4), screen page_y(474.5) \
    front point pointtype 7 pointsize radius(4) linecolor rgb "#1A1A1A"
set label "" at screen page_x(448.4), screen page_y(474.5) \
    front point pointtype 7 pointsize radius(2.48) linecolor rgb "#FFFFFF"
set arrow from screen page_x(12.0), screen page_y(508.0) to screen page_x(568.0), screen page_y(508.0) \
    nohead back linewidth 0.7 dashtype solid linecolor rgb "#666666"
set arrow from screen page_x(12.0), screen page_y(767.0) to screen page_x(568.0), screen page_y(767.0) \
    nohead back linewidth 0.7 dashtype solid linecolor rgb "#666666"

# The ticks of the y axis show these values divided by 1000.

# "shared, L1"
$data1 << END
0.03125 1040.278
26.35074 877186.7
END

# "L2"
$data2 << END
0.03125 300.7646
91.14131 877186.7
END

# "DRAM"
$data3 << END
0.03520492 162.418
190.1346 877186.7
END

# "FP64 FMA"
$data4 << END
0.9965677 33174.62
16384 33174.62
END

# "FP32 FMA"
$data5 << END
1.988335 66189.46
16384 66189.46
END

# "BF16 tensor"
$data6 << END
26.35074 877186.7
16384 877186.7
END

# "issue limit of 1"
$data7 << END
115.538 722760.2
171.9667 722760.2
END

# "issue limit of 1"
$data8 << END
140.9563 314450.3
140.9563 722760.2
END

# "issue limit of 2"
$data9 << END
457.3901 423300.5
680.7795 423300.5
END

# "issue limit of 2"
$data10 << END
558.016 176116.1
558.016 423300.5
END

# "issue limit of 6"
$data11 << END
0.4129738 1098.918
0.6146702 1098.918
END

# "issue limit of 6"
$data12 << END
0.503828 708.6313
0.503828 1098.918
END

# "issue limit of 12"
$data13 << END
2.745358 12708.31
4.08619 12708.31
END

# "issue limit of 12"
$data14 << END
3.349336 8395.798
3.349336 12708.31
END

# "other regions, DRAM bytes"
$data15 << END
674.7118 749991
9.445483 11038.55
0.3740714 604.7593
3.946056 6307.436
0.4783719 676.7336
2.108926 3697.802
0.6130773 1562.096
0.4371249 1760.561
0.6132536 1614.023
0.3951966 679.6603
754.391 799353.8
1.657173 4966.785
0.3434028 1116.318
0.4191487 1344.15
493.9942 739040.3
0.4184716 407.7013
0.2758725 758.0357
0.1527842 505.9956
0.3745999 705.689
0.153124 512.3312
0.09196422 342.0693
44.18382 8823.024
807.1505 894402.8
END

# "1"
$data16 << END
140.9563 314450.3
549.3289 314450.3
4056.351 314450.3
END

# "1, L2 bytes"
$data17 << END
140.9563 314450.3
END

# "1, DRAM bytes"
$data18 << END
549.3289 314450.3
END

# "1, L1 bytes"
$data19 << END
4056.351 314450.3
END

# "2"
$data20 << END
558.016 176116.1
7052.896 176116.1
END

# "2, DRAM bytes"
$data21 << END
558.016 176116.1
END

# "2, L1 bytes"
$data22 << END
7052.896 176116.1
END

# "3"
$data23 << END
1.179982 1074.062
1.180815 1074.062
1.207991 1074.062
END

# "3, L1 bytes"
$data24 << END
1.179982 1074.062
END

# "3, L2 bytes"
$data25 << END
1.180815 1074.062
END

# "3, DRAM bytes"
$data26 << END
1.207991 1074.062
END

# "4"
$data27 << END
0.4995769 1061.055
0.5383694 1061.055
0.541422 1061.055
END

# "4, L1 bytes"
$data28 << END
0.4995769 1061.055
END

# "4, L2 bytes"
$data29 << END
0.5383694 1061.055
END

# "4, DRAM bytes"
$data30 << END
0.541422 1061.055
END

# "5"
$data31 << END
0.8080571 2374.02
0.8080571 2374.02
0.9364809 2374.02
END

# "5, L1 bytes"
$data32 << END
0.8080571 2374.02
END

# "5, L2 bytes"
$data33 << END
0.8080571 2374.02
END

# "5, DRAM bytes"
$data34 << END
0.9364809 2374.02
END

# "6"
$data35 << END
0.3333333 708.6313
0.4432335 708.6313
0.503828 708.6313
END

# "6, L1 bytes"
$data36 << END
0.3333333 708.6313
END

# "6, L2 bytes"
$data37 << END
0.4432335 708.6313
END

# "6, DRAM bytes"
$data38 << END
0.503828 708.6313
END

# "10"
$data39 << END
709.435 789836
7052.896 789836
END

# "10, DRAM bytes"
$data40 << END
709.435 789836
END

# "10, L1 bytes"
$data41 << END
7052.896 789836
END

# "11"
$data42 << END
886.9614 731420.9
7052.896 731420.9
END

# "11, DRAM bytes"
$data43 << END
886.9614 731420.9
END

# "11, L1 bytes"
$data44 << END
7052.896 731420.9
END

# "12"
$data45 << END
1.232456 8395.798
2.364279 8395.798
3.349336 8395.798
END

# "12, L1 bytes"
$data46 << END
1.232456 8395.798
END

# "12, L2 bytes"
$data47 << END
2.364279 8395.798
END

# "12, DRAM bytes"
$data48 << END
3.349336 8395.798
END

# "13"
$data49 << END
0.3333333 1448.874
0.3333333 1448.874
0.3665231 1448.874
END

# "13, L1 bytes"
$data50 << END
0.3333333 1448.874
END

# "13, L2 bytes"
$data51 << END
0.3333333 1448.874
END

# "13, DRAM bytes"
$data52 << END
0.3665231 1448.874
END

# "14"
$data53 << END
691.8304 812206.3
7052.896 812206.3
END

# "14, DRAM bytes"
$data54 << END
691.8304 812206.3
END

# "14, L1 bytes"
$data55 << END
7052.896 812206.3
END

# "15"
$data56 << END
0.25 709.9694
0.25 709.9694
0.3920387 709.9694
END

# "15, L1 bytes"
$data57 << END
0.25 709.9694
END

# "15, L2 bytes"
$data58 << END
0.25 709.9694
END

# "15, DRAM bytes"
$data59 << END
0.3920387 709.9694
END

plot \
    $data1 with lines linewidth 2.1 dashtype solid linecolor rgb "#D55E00", \
    $data2 with lines linewidth 2.1 dashtype solid linecolor rgb "#009E73", \
    $data3 with lines linewidth 2.1 dashtype solid linecolor rgb "#0072B2", \
    $data4 with lines linewidth 2.1 dashtype solid linecolor rgb "#1A1A1A", \
    $data5 with lines linewidth 2.1 dashtype solid linecolor rgb "#1A1A1A", \
    $data6 with lines linewidth 2.1 dashtype solid linecolor rgb "#332288", \
    $data7 with lines linewidth 2 dashtype solid linecolor rgb "#332288", \
    $data8 with lines linewidth 0.8 dashtype solid linecolor rgb "#9991C4", \
    $data9 with lines linewidth 2 dashtype solid linecolor rgb "#332288", \
    $data10 with lines linewidth 0.8 dashtype solid linecolor rgb "#9991C4", \
    $data11 with lines linewidth 2 dashtype solid linecolor rgb "#332288", \
    $data12 with lines linewidth 0.8 dashtype solid linecolor rgb "#9991C4", \
    $data13 with lines linewidth 2 dashtype solid linecolor rgb "#332288", \
    $data14 with lines linewidth 0.8 dashtype solid linecolor rgb "#9991C4", \
    $data16 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data20 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data23 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data27 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data31 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data35 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data39 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data42 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data45 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data49 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data53 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data56 with lines linewidth 0.9 dashtype solid linecolor rgb "#B0B0B0", \
    $data15 with points pointtype 7 pointsize radius(2.3) linecolor rgb "#99C7E0", \
    $data17 with points pointtype 5 pointsize radius(3.52) linecolor rgb "#009E73", \
    $data18 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data19 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data21 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data22 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data22 with points pointtype 9 pointsize radius(2.48) linecolor rgb "#FFFFFF", \
    $data24 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data25 with points pointtype 5 pointsize radius(3.52) linecolor rgb "#009E73", \
    $data26 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data28 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data29 with points pointtype 5 pointsize radius(3.52) linecolor rgb "#009E73", \
    $data30 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data32 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data33 with points pointtype 5 pointsize radius(3.52) linecolor rgb "#009E73", \
    $data34 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data36 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data37 with points pointtype 5 pointsize radius(3.52) linecolor rgb "#009E73", \
    $data38 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data40 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data41 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data41 with points pointtype 9 pointsize radius(2.48) linecolor rgb "#FFFFFF", \
    $data43 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data44 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data44 with points pointtype 9 pointsize radius(2.48) linecolor rgb "#FFFFFF", \
    $data46 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data47 with points pointtype 5 pointsize radius(3.52) linecolor rgb "#009E73", \
    $data48 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data50 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data51 with points pointtype 5 pointsize radius(3.52) linecolor rgb "#009E73", \
    $data52 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data54 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2", \
    $data55 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data55 with points pointtype 9 pointsize radius(2.48) linecolor rgb "#FFFFFF", \
    $data57 with points pointtype 9 pointsize radius(4) linecolor rgb "#D55E00", \
    $data58 with points pointtype 5 pointsize radius(3.52) linecolor rgb "#009E73", \
    $data59 with points pointtype 7 pointsize radius(4) linecolor rgb "#0072B2"
unset output
# ert leaves this file alone once it is edited. Checksum: 65c5439f
