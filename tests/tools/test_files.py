import errno
import os
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from anas.errors import AnasError
from anas.tools import files
from anas.tools.files import replacing
from tests.users import as_ordinary_user

unix = pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def write_folder(path, content, names=("a", "b")):
    with replacing(path) as scratch:
        scratch.mkdir()
        for name in names:
            (scratch / name).write_text(content)


@unix
@pytest.mark.parametrize("kept", [0o600, 0o664])
def test_a_file_keeps_its_mode_and_is_private_meanwhile(tmp_path, kept):
    (path := tmp_path / "out.csv").touch()
    path.chmod(kept)
    (link := tmp_path / "link.csv").symlink_to(path)
    with replacing(link) as scratch:
        scratch.write_text("new")
        assert not mode(scratch.parent) & 0o077
    assert (mode(path), path.read_text(), link.is_symlink()) == (kept, "new", True)


@unix
def test_a_folder_and_its_files_keep_their_modes(tmp_path):
    write_folder(folder := tmp_path / "model", "old")
    (tmp_path / "plain").mkdir()
    assert mode(folder) == mode(tmp_path / "plain")
    folder.chmod(0o750)
    (folder / "a").chmod(0o600)
    write_folder(folder, "new")
    assert (mode(folder), mode(folder / "a"), (folder / "a").read_text()) == (0o750, 0o600, "new")


def test_the_scratch_folder_avoids_the_mode_that_windows_makes_private_for_good(tmp_path, monkeypatch):
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: (modes.append(mode), mkdir(path, mode)))
    write_folder(tmp_path / "model", "new")
    assert modes and 0o700 not in modes


def test_a_read_only_file_is_refused(tmp_path):
    (path := tmp_path / "index.zip").write_text("old")
    path.chmod(0o444)
    with pytest.raises(AnasError, match="read-only"), replacing(path):
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux exchanges folders in one step")
def test_a_folder_that_is_being_replaced_is_never_missing(tmp_path):
    write_folder(folder := tmp_path / "model", "old")
    writer = threading.Thread(target=lambda: [write_folder(folder, "new") for _ in range(100)])
    writer.start()
    missing = 0
    while writer.is_alive():
        missing += not folder.exists()
    assert not missing


def interrupt_second_rename(monkeypatch):
    calls, rename = [], Path.rename

    def interrupted(path, target):
        calls.append(path)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)


def test_an_interruption_between_two_renames_leaves_the_old_folder(tmp_path, monkeypatch):
    write_folder(folder := tmp_path / "model", "old")
    monkeypatch.setattr(files.sys, "platform", "darwin")
    interrupt_second_rename(monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        write_folder(folder, "new")
    assert ((folder / "a").read_text(), list(tmp_path.iterdir())) == ("old", [folder])


def test_an_empty_folder_is_filled_where_it_stands():
    """Like a mount point, this one cannot be renamed, and nothing can be written beside it."""
    with as_ordinary_user() as parent:
        (parent / "volume/lost+found").mkdir(parents=True)
        parent.chmod(0o555)
        write_folder(parent / "volume", "new")
        assert sorted(path.name for path in (parent / "volume").iterdir()) == ["a", "b", "lost+found"]


def test_an_empty_folder_is_filled_whole_or_not_at_all(tmp_path, monkeypatch):
    interrupt_second_rename(monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path, "new")
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_blamed_on_the_file_being_written(tmp_path):
    with pytest.raises(OSError) as raised, replacing(tmp_path / "out.csv"):
        # As from shutil.copyfile, which names its source.
        raise OSError(errno.ENOSPC, "No space left on device", "input.csv")
    assert (raised.value.errno, raised.value.filename) == (errno.ENOSPC, str(tmp_path / "out.csv"))
    with pytest.raises(FileNotFoundError, match=r"input\.csv"), replacing(tmp_path / "out.csv"):
        (tmp_path / "input.csv").read_text()


@unix
def test_sigterm_leaves_no_partial_output(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    script = """
import os, pathlib, signal, sys
from anas.data.tables.output import Output
rows = (os.kill(os.getpid(), signal.SIGTERM) if n == 5000 else ["row"] for n in range(9999))
Output(pathlib.Path(sys.argv[1])).write(["a"], rows)
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 143
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
