"""Set up NER Toolbox in .venv with tested versions; then run its demo or its tests.

Needs only Python 3.11 to 3.13 and its standard library.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
CONSTRAINTS = ROOT / "constraints.txt"
CUDA_BUILDS = "https://download.pytorch.org/whl/cu130"


def run(*command: object) -> None:
    """Run a command in the project's folder, and stop if it fails."""
    status = subprocess.call([str(part) for part in command], cwd=ROOT)
    if status:
        sys.exit(status)


def install(*, gpu: bool, extras: str) -> None:
    """Make .venv, or bring it up to date. Does nothing when it already is."""
    if not PYTHON.exists():
        print(f"Creating {ENVIRONMENT}", flush=True)
        venv.create(ENVIRONMENT, with_pip=True)
    pip = (PYTHON, "-m", "pip", "install", "--constraint", CONSTRAINTS)
    recipe = (ROOT / "pyproject.toml").read_bytes() + CONSTRAINTS.read_bytes() + bytes(ROOT)
    wanted, stamp = hashlib.sha256(recipe).hexdigest(), ENVIRONMENT / f"installed-{extras}.txt"
    if not stamp.exists() or stamp.read_text() != wanted:
        run(*pip, "--editable", f".[{extras}]")
        stamp.write_text(wanted)
    if gpu:
        # PyPI's torch for Windows has no CUDA, and pip takes both builds for the same version.
        run(*pip, "--force-reinstall", "--no-deps", "--index-url", CUDA_BUILDS, "torch")
        run(*pip, "torch")


def demo() -> None:
    """Train, build a locator and extract, on a fictional town."""
    model, locator = "demo-output/crime", "demo-output/town.locator"
    for step in (
        f"train examples/town/labelled {model} --address-entity Address --max-epochs 3",
        f"build-locator examples/town/streets.geojson {locator}",
        f"extract examples/town/reports demo-output/town.gdb/incidents {model}/crime.dlpk "
        f"--in-locator {locator} --date-entity When --reference-date Filed "
        "--out-map demo-output/incidents.html",
    ):
        print(f"\n> ner-tools {step}", flush=True)
        run(PYTHON, "-m", "ner_tools", *step.split(), "--overwrite-output")
    print(f"\nOpen {ROOT / 'demo-output' / 'incidents.html'} in a browser.")


def test() -> None:
    """Run the linters, the type checker and the tests."""
    run(PYTHON, "-m", "ruff", "format", "--check", ".")
    run(PYTHON, "-m", "ruff", "check", ".")
    run(PROGRAMS / "lint-imports")
    run(PYTHON, "-m", "mypy")
    run(PYTHON, "-m", "pytest", "--numprocesses", "2", "--dist", "loadfile")


def main() -> None:
    """Install, then do what was asked."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", nargs="?", choices=("demo", "test"), help="what to do after it")
    parser.add_argument("--gpu", action="store_true", help="install a torch that uses NVIDIA GPUs")
    arguments = parser.parse_args()
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        sys.exit(f"NER Toolbox needs Python 3.11 to 3.13, and this is {sys.version.split()[0]}.")
    install(gpu=arguments.gpu, extras="test" if arguments.action == "test" else "vectors")
    if arguments.action:
        {"demo": demo, "test": test}[arguments.action]()
    else:
        print(f"Ready. The command is {PROGRAMS / 'ner-tools'}.")


if __name__ == "__main__":
    main()
