import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")


def dedupe_within(kilobytes, folder, *options):
    """Modules in `folder` replace the installed ones."""
    (folder / "texts.txt").write_text("".join(f"How do I learn lesson {number}?\n" for number in range(50)))
    command = [sys.executable, "-m", "anas", "dedupe", "--data", folder / "texts.txt", *options]
    limited = ["sh", "-c", f'ulimit -v {kilobytes} && exec "$@"', "sh", *command]
    paths = os.pathsep.join([str(folder), *sys.path])
    environment = os.environ | {"PYTHONPATH": paths, "ANAS_CACHE": str(folder / "cache")}
    return subprocess.run(limited, capture_output=True, text=True, env=environment)


def is_refused(finished):
    return finished.returncode == 2 and "not enough memory" in finished.stderr


@pytest.mark.parametrize("kilobytes", [60_000, 100_000, 200_000])
def test_too_little_room_to_load_is_refused(kilobytes, tmp_path):
    finished = dedupe_within(kilobytes, tmp_path, "--encoder", "none")
    assert is_refused(finished) and "Traceback" not in finished.stderr


def test_a_library_that_crashes_as_it_loads_is_refused_and_ample_room_is_not(tmp_path):
    ample = 10**9
    assert dedupe_within(ample, tmp_path, "--encoder", "none").returncode == 0
    # The limits at which the real one does so differ from machine to machine.
    (tmp_path / "numpy.py").write_text("import os, signal\nos.kill(os.getpid(), signal.SIGSEGV)")
    assert is_refused(dedupe_within(ample, tmp_path, "--encoder", "none"))
