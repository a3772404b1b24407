"""The example project's code, against its own contract map."""

import subprocess
import sys

import pytest


def run_tests(project, paths):
    command = [sys.executable, "-B", "-m", "pytest", "--quiet", *paths]
    return subprocess.run(command, cwd=project.root, capture_output=True, encoding="utf-8", timeout=120)


def test_doctor_finds_every_path_that_the_map_names(ferry):
    ferry.run("doctor")
    (ferry.root / "ferry/fares.py").unlink()
    assert "`ferry/fares.py` does not exist" in ferry.run("doctor", status=1)


def test_the_affected_tests_pass_and_catch_a_wrong_fare(ferry):
    tests = ferry.json("query affected --files ferry/fares.py")["tests"]
    assert "tests/test_fares.py" in tests
    assert "tests/test_timetable.py" not in tests
    passed = run_tests(ferry, tests)
    assert passed.returncode == pytest.ExitCode.OK, passed.stdout

    ferry.write("ferry/fares.py", ferry.read("ferry/fares.py").replace("PER_METRE = 500", "PER_METRE = 50"))
    failed = run_tests(ferry, tests)
    assert failed.returncode == pytest.ExitCode.TESTS_FAILED, failed.stdout
    assert "FAILED tests/test_checkout.py" in failed.stdout


def test_all_of_the_examples_tests_pass(ferry):
    result = run_tests(ferry, [])
    assert result.returncode == pytest.ExitCode.OK, result.stdout
