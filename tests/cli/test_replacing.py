"""No command replaces a file of other data unless it is told to."""

import os
import subprocess
import sys

import pytest

from gsmboard import disk
from tests.made_up import add_benchmark, add_runs, mostly, write_run

COMMANDS = {
    "export m": "out.jsonl",
    "export": "out.csv",
    "export --format parquet": "out.parquet",
    "select m --by final-answer": "out.jsonl",
    "generate stories --seeds 2": "out.jsonl.gz",
    "generate numeric --count 3": "out.jsonl",
    "generate passages --count 2": "out.json",
}


@pytest.fixture
def folder(home, tmp_path):
    add_benchmark(home, 3)
    add_runs([write_run(tmp_path / "m.jsonl", 3, mostly(0.7)), write_run(tmp_path / "n.jsonl", 4)])
    (tmp_path / "results").mkdir()
    return tmp_path / "results"


def in_another_process(*arguments, **options):
    command = [sys.executable, "-m", "gsmboard", *map(str, arguments)]
    return subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": "123"}, check=True, **options)


def writing(content):
    return lambda file: file.write(content)


@pytest.mark.parametrize("command", COMMANDS)
def test_other_data_stays_unless_forced(cli, folder, command):
    out = folder / COMMANDS[command]
    arguments = (*command.split(), "--out", out)
    out.touch()
    cli(*arguments)
    made = out.read_bytes()
    cli(*arguments)
    for mine in (b"my rows\n", made + b"one more\n", made[:-1]):
        out.write_bytes(mine)
        error = cli(*arguments, status=1).stderr
        assert f"{out} holds other data" in error and "--force" in error
        assert [file.read_bytes() for file in folder.iterdir()] == [mine]
    cli(*arguments, "--force")
    assert out.read_bytes() == made


def test_another_process_gives_the_same_bytes(cli, folder):
    """Each command would fail there if its file held other data than it makes."""
    script = ["from gsmboard.cli import main"]
    for number, command in enumerate(["export m", "export --format parquet", "select m --by final-answer"]):
        arguments = [*command.split(), "--out", str(folder / f"{number}-{COMMANDS[command]}")]
        cli(*arguments)
        script.append(f"assert not main({arguments}, standalone_mode=False)")
    subprocess.run([sys.executable, "-c", "\n".join(script)], env=os.environ | {"PYTHONHASHSEED": "123"}, check=True)


def test_the_work_ends_at_the_first_difference(tmp_path):
    (out := tmp_path / "out").write_bytes(b"same\nmine\n")
    lines = iter([b"same\n", b"other\n", b"never made\n"])
    with pytest.raises(disk.OtherDataError):
        disk.write_output(out, lambda file: file.writelines(lines), force=False)
    assert list(lines) == [b"never made\n"]


def test_a_file_that_appears_during_the_work_stays(tmp_path):
    def write(file):
        file.write(b"ours")
        (tmp_path / "out").write_bytes(b"theirs")

    with pytest.raises(disk.OtherDataError):
        disk.write_output(tmp_path / "out", write, force=False)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"theirs"]


def test_a_links_target_is_compared_and_never_written(tmp_path):
    (target := tmp_path / "target").write_bytes(b"mine")
    (link := tmp_path / "link").symlink_to(target)
    disk.write_output(link, writing(b"mine"), force=False)
    with pytest.raises(disk.OtherDataError):
        disk.write_output(link, writing(b"new"), force=False)
    assert link.is_symlink()
    disk.write_output(link, writing(b"new"), force=True)
    assert (link.read_bytes(), target.read_bytes()) == (b"new", b"mine")


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /proc")
def test_standard_output_is_written_to_and_not_replaced(cli, folder):
    (link := folder / "stdout").symlink_to("/proc/self/fd/1")  # As /dev/stdout is, which a fault here would destroy.
    select = ("select", "m", "--by", "final-answer", "--out")
    cli(*select, folder / "plain")
    piped = in_another_process(*select, link, stdout=subprocess.PIPE).stdout
    with (folder / "redirected").open("wb") as file:
        in_another_process(*select, link, stdout=file)
    assert piped == (folder / "redirected").read_bytes() == (folder / "plain").read_bytes()
    assert link.is_symlink()
