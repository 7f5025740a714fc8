import os
import sys

import pytest

from bot.files import JsonLog, is_vacant, open_log, whole_file, whole_folder, write_whole
from tests.disk import files_limited_to


def test_a_failed_write_keeps_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "new" / ("n" * 255)
    write_whole(path, b"old")
    with pytest.raises(OSError, match="too large") as failure, files_limited_to(100):
        write_whole(path, bytes(1000))
    assert failure.value.filename == str(path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_two_writers_do_not_mix(tmp_path):
    with whole_file(tmp_path / "a") as draft:
        draft.write_bytes(b"first")
        write_whole(tmp_path / "a", b"second")
    assert (tmp_path / "a").read_bytes() == b"first"


@pytest.mark.skipif(sys.platform == "win32", reason="no modes and no named pipes in folders")
def test_links_permissions_and_pipes_stay(tmp_path):
    file, link, pipe = (tmp_path / name for name in ("file", "link", "pipe"))
    file.touch(0o600)
    link.symlink_to(file)
    write_whole(link, b"new")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o600)
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"through")
        assert reader.read() == b"through"


@pytest.mark.parametrize("exists", [False, True])
def test_a_folder_is_filled_whole_or_not_at_all(tmp_path, exists):
    out = tmp_path if exists else tmp_path / "out"

    def fill():
        with whole_folder(out) as draft:
            (draft / "small").write_bytes(b"1")
            assert is_vacant(out)
            (draft / "large").write_bytes(bytes(1000))

    with pytest.raises(OSError, match="too large"), files_limited_to(100):
        fill()
    assert not any(tmp_path.iterdir())
    fill()
    assert sorted(each.name for each in out.iterdir()) == ["large", "small"]
    assert not is_vacant(out)


def test_a_log_drops_what_a_failed_append_left(tmp_path):
    with open_log(tmp_path / "log") as log:
        log.restart({"version": 1})
        with pytest.raises(OSError, match="too large") as failure, files_limited_to(20):
            log.append("a long entry")
        assert (failure.value.filename, JsonLog(log.path).entries) == (str(log.path), {})
        log.append([1])
    assert log.path.read_bytes() == b'{"version":1}\n[1]\n'


def test_a_logs_first_line_is_never_taken_for_a_torn_entry(tmp_path):
    (tmp_path / "log").write_bytes(b"someone's notes")
    assert JsonLog(tmp_path / "log").header == b"someone's notes"
