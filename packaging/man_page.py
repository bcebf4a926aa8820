"""Writes the man page from the program's own help: man_page.py PROGRAM TEMPLATE OUTPUT"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path


def escaped(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def section(help_text: str) -> list[str]:
    usage, summary, *paragraphs = help_text.strip().split("\n\n")
    lines = [
        f".SS {escaped(usage.partition(' ')[2])}",
        escaped(f"{summary[0].upper()}{summary[1:]}."),
    ]
    for paragraph in paragraphs:
        for index, line in enumerate(paragraph.splitlines()):
            # A flag that fills its column has only one space after it.
            entry = re.match(r"  (\S.*?)  +(.+)", line) or re.match(
                r"  (--\S+ [A-Z]\S*) (.+)", line
            )
            if entry:
                lines += [".TP", f"\\fB{escaped(entry[1])}\\fR", escaped(entry[2])]
            else:
                lines += [".PP"] if index == 0 else [".br"] if line[0] == " " else []
                lines.append(escaped(line))
    return lines


def commands(program: str) -> list[str]:
    def help_of(*command: str) -> str:
        return subprocess.check_output([program, *command, "--help"], text=True)

    names = sorted(re.findall(r"^  ert ([a-z]+) ", help_of(), re.M), key=lambda name: name != "run")
    return [".SH COMMANDS", *(line for name in names for line in section(help_of(name)))]


def main(program: str, template: str, output: str) -> None:
    try:
        lines = commands(program)
    except (OSError, subprocess.CalledProcessError):
        print(f"{program} does not run here, as in a cross build, so the man page lists no flags")
        lines = []
    page = Path(template).read_text().replace("@VERSION@", Path("VERSION").read_text().strip())
    Path(output).write_text(page.replace("@COMMANDS@\n", "".join(f"{line}\n" for line in lines)))


if __name__ == "__main__":
    main(*sys.argv[1:])
