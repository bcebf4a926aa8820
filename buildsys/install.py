"""`ninja install`: install.py PREFIX FILE FOLDER [FILE FOLDER ...]. Honours DESTDIR."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path


def install(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / source.name
    # A running program keeps its old file if that is unlinked, but not if it is overwritten.
    if os.path.lexists(target):
        target.unlink()
    shutil.copyfile(source, target, follow_symlinks=False)
    if not target.is_symlink():
        target.chmod(0o755 if os.access(source, os.X_OK) else 0o644)
    print(target)


def main(prefix: str, *pairs: str) -> int:
    root = Path(os.environ.get("DESTDIR", "") + prefix)
    os.umask(0o022)
    try:
        for source, folder in zip(pairs[::2], pairs[1::2]):
            install(Path(source), root / folder)
    except OSError as error:
        print(f"cannot install: {error}; ./configure.py --prefix DIR picks another place")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
