"""The other tools that the tests load ert's exports into."""

from __future__ import annotations

from buildsys.packages import Package
from buildsys.project import Project

PACKAGES = [Package("python3-venv", pip="llnl-hatchet==2026.3.0 llnl-thicket==2026.1.0")]


def configure(project: Project) -> None:
    """There is nothing to build."""
