import os
import sys

import pytest

from anas.errors import AnasError
from anas.workers import hardware, use_device
from anas.workers.gpus import choose_gpus

GB = 10**9
# Stands in for a TensorFlow that lists a GPU, and whose kernels fail on those named in $BROKEN.
STAND_IN = """
import os, sys
from unittest.mock import MagicMock
tensorflow = sys.modules["tensorflow"] = MagicMock()
tensorflow.device.return_value.__exit__.return_value = False
if os.environ["CUDA_VISIBLE_DEVICES"] in os.environ.get("BROKEN", "").split():
    tensorflow.sigmoid.side_effect = RuntimeError("no kernel image is available")
"""


@pytest.mark.parametrize(
    ("cores", "memory", "gpus", "count"),
    [(2, 24, 0, 2), (64, 7, 0, 4), (8, 1, 0, 1), (16, 64, 2, 2), (2, 64, 4, 2), (16, 4, 8, 2)],
)
def test_the_default_count_follows_the_scarcest_resource(cores, memory, gpus, count):
    assert hardware.default_count(cores=cores, memory=memory * GB, gpus=gpus) == count


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/", {"memory.max": "5000"}),
        ("0::/job/step", {"job/memory.max": "5000", "job/step/memory.max": "max"}),
        ("5:cpu:/\n4:memory:/docker/abc", {"memory/memory.limit_in_bytes": "5000"}),
        (
            "0::/",
            {"memory.max": "9000", "memory.current": "7000", "memory.stat": "anon 4000\ninactive_file 3000"},
        ),
        (
            "4:memory:/",
            {"memory/memory.limit_in_bytes": "9000", "memory/memory.usage_in_bytes": "4000"},
        ),
    ],
)
def test_free_memory_is_a_containers_limit_less_its_use(tmp_path, membership, files):
    assert hardware.usable_memory(tmp_path) > 5000
    tree = {f"sys/fs/cgroup/{name}": limit for name, limit in files.items()}
    for name, text in {"proc/self/cgroup": membership, **tree}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert hardware.usable_memory(tmp_path) == 5000


@pytest.fixture
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("CUDA_VISIBLE_DEVICES", "JAX_PLATFORMS", "TF_FORCE_GPU_ALLOW_GROWTH"):
        # Set first, so that whatever a test writes there is undone.
        monkeypatch.setenv(name, "")
        monkeypatch.delenv(name)


@pytest.fixture
def two_gpus(bare_machine, tmp_path, monkeypatch):
    if sys.platform != "linux":
        pytest.skip("TensorFlow uses GPUs on Linux only")
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho GPU-aa\necho GPU-bb\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    (tmp_path / "tensorflow.py").write_text(STAND_IN)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))


@pytest.mark.parametrize(
    ("visible", "gpus"),
    [(None, ["GPU-aa", "GPU-bb"]), ("1", ["1"]), ("GPU-bb, 0", ["GPU-bb", "0"]), ("0,5,1", ["0"]), ("", [])],
)
def test_gpus_are_counted_as_cuda_would(two_gpus, monkeypatch, visible, gpus):
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert choose_gpus("auto") == gpus


@pytest.mark.parametrize(("device", "visible"), [("auto", "GPU-aa"), ("gpu", "GPU-aa"), ("cpu", "-1")])
def test_a_device_applies_to_this_process(two_gpus, device, visible):
    use_device(device)
    assert os.environ["CUDA_VISIBLE_DEVICES"] == visible


def test_a_missing_gpu_is_an_error_only_when_asked_for(bare_machine):
    assert choose_gpus("auto") == []
    with pytest.raises(AnasError, match="found no NVIDIA GPU"):
        choose_gpus("gpu")


def test_a_gpu_without_cuda_libraries_is_not_used(two_gpus, tmp_path, caplog):
    (tmp_path / "tensorflow.py").write_text("class config:\n    list_physical_devices = lambda kind: []")
    assert choose_gpus("auto") == [] and "[gpu]" in caplog.text
    with pytest.raises(AnasError, match=r"\[gpu\]"):
        choose_gpus("gpu")


def test_a_gpu_whose_first_kernel_fails_is_left_out(two_gpus, monkeypatch, caplog):
    monkeypatch.setenv("BROKEN", "GPU-aa")
    assert choose_gpus("auto") == ["GPU-bb"]
    monkeypatch.setenv("BROKEN", "GPU-aa GPU-bb")
    assert choose_gpus("auto") == []
    assert "with the CPU" in caplog.messages[-1] and "no kernel image" in caplog.messages[-1]
    with pytest.raises(AnasError, match="no kernel image"):
        choose_gpus("gpu")
