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
