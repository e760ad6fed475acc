"""A test whose program is not installed is skipped, except in CI, where that would hide it."""

import os

import pytest


def missing(program, remedy):
    report = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    report(f"needs {program}: {remedy}")
