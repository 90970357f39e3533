import resource
import stat

import pytest

from verify import InputError
from verify.files.writing import check_outputs, write_whole


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o750])
def test_a_replaced_file_keeps_its_mode(tmp_path, mode):
    path, link = tmp_path / "out.csv", tmp_path / "link.csv"
    path.write_text("old")
    path.chmod(mode)
    link.symlink_to(path)
    write_whole(link, "new")
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode), link.is_symlink()) == ("new", mode, True)


def test_a_new_file_gets_the_usual_mode(tmp_path):
    (tmp_path / "usual").touch()
    write_whole(tmp_path / "new", "")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


def test_a_write_that_runs_out_of_room_loses_nothing(tmp_path):
    (tmp_path / "out").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot write"):
            write_whole(tmp_path / "out", "x" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_one_file_under_two_names_takes_one_output(tmp_path, cli):
    (tmp_path / "p.csv").write_text("a,b\n0,1\n1,0\n")
    (tmp_path / "link.svg").symlink_to(tmp_path / "out.svg")
    (tmp_path / "hard.svg").hardlink_to(tmp_path / "p.csv")
    run = cli("frontier", tmp_path / "p.csv", "--csv", tmp_path / "out.svg", "--plot", tmp_path / "link.svg")
    assert (run.code, "two outputs" in run.err, (tmp_path / "out.svg").exists()) == (2, True, False)
    with pytest.raises(InputError, match="the input itself"):
        check_outputs(tmp_path / "p.csv", None, tmp_path / "hard.svg")
