"""Turns a text file into the initializer of a C string: embed.py SOURCE OUTPUT"""

import sys
from pathlib import Path


def main(source: str, output: str) -> None:
    # Numbers, since ISO C lets a compiler refuse a long string literal.
    lines = Path(source).read_bytes().splitlines(keepends=True)
    rows = ("".join(f"'\\x{byte:02x}'," for byte in line) + "\n" for line in lines)
    Path(output).write_text("".join(rows) + "0\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
