"""The declared dependencies, and how `make` chooses a build of torch."""

import ast
import os
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.servers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PINS = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if line[0] != "#"]


def by_name(lines):
    return {canonicalize_name(one.name): one.specifier for one in map(Requirement, lines)}


def test_the_wheel_declares_ranges_that_hold_the_tested_pins():
    pins = by_name(PINS)
    for name, allowed in by_name(PROJECT["dependencies"]).items():
        [pin] = pins[name]
        assert pin.version in allowed, name
        assert "==" not in str(allowed), name


def test_every_library_that_the_package_imports_is_declared():
    extras = PROJECT["optional-dependencies"]
    declared = {*by_name(PROJECT["dependencies"] + extras["cluster"]), "distributed"}
    imported = set()
    for path in (ROOT / "clozeplaus").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    providers = packages_distributions()
    assert not [
        module
        for module in imported - sys.stdlib_module_names - {"clozeplaus"}
        if not declared & {canonicalize_name(one) for one in providers.get(module, [module])}
    ]


@pytest.mark.skipif(os.name == "nt", reason="a shell script")
@pytest.mark.parametrize(
    ("system", "cards", "works", "tried"),
    [
        ("Darwin", "", "*", []),
        ("Linux", "GPU 0: NVIDIA T4", "*", []),
        ("Linux", "", "*", ["pip"]),
        ("Linux", "", "*uv*", ["pip", "uv"]),
        ("Linux", "", "*'uv>='*", ["pip", "uv"]),
        ("Linux", "", "nothing", ["pip"]),
    ],
)
def test_the_cpu_build_is_tried_without_a_card_and_never_stops_the_install(
    tmp_path, system, cards, works, tried
):
    programs = {
        "uname": f"echo {system}",
        "nvidia-smi": f"echo '{cards}'",
        "python": f'echo "$*" >> calls; case "$*" in {works}) exit 0;; esac; exit 1',
    }
    for name, body in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    (tmp_path / "calls").touch()
    subprocess.run(
        ["sh", ROOT / "scripts" / "install-cpu-torch.sh", "python"],
        cwd=tmp_path,
        env={"PATH": f"{tmp_path}:{os.environ['PATH']}"},
        check=True,
    )
    build = f"torch{by_name(PINS)['torch']}+cpu"
    calls = [line.split() for line in (tmp_path / "calls").read_text().splitlines()]
    assert [call[1] for call in calls if call[-1] == build] == tried
