"""Writes requirements.txt: the installed version of every dependency, on this platform.

.venv/bin/python packaging/pin.py
"""

from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name


def dependencies(name: str, extras: set[str], found: dict[str, str]) -> dict[str, str]:
    for requirement in map(Requirement, distribution(name).requires or []):
        marker, key = requirement.marker, canonicalize_name(requirement.name)
        if key not in found and (not marker or any(marker.evaluate({"extra": extra}) for extra in extras | {""})):
            found[key] = distribution(key).version.partition("+")[0]
            dependencies(key, requirement.extras, found)
    return found


if __name__ == "__main__":
    pins = sorted(dependencies("tuckaway", {"dev"}, {}).items())
    Path(__file__).with_name("requirements.txt").write_text("".join(f"{name}=={version}\n" for name, version in pins))
