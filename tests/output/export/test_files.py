import errno
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from slr_cli.cli.main import run
from tests.helpers import FIVE, SLR, noisy, process

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, file size limits and /dev/full")
OUTPUTS = [
    ("--residuals", "out.csv"),
    ("--residuals", "out.xlsx"),
    ("--plot", "out.png"),
    ("--report", "out.html"),
    ("--save", "out.json"),
]


@pytest.mark.parametrize(("flag", "name"), OUTPUTS)
def test_a_full_disk_leaves_the_older_file(slr, flag, name):
    import resource

    slr.write(noisy(500) | {"w": [""] * 500})
    slr.write("older", name)
    os.mkdir("temporary")
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))}
    ran = process(
        "fit",
        "data.csv",
        flag,
        name,
        text=True,
        env=os.environ | {"TMPDIR": "temporary", "MPLCONFIGDIR": "../matplotlib"},
        **limit,
    )
    assert (ran.returncode, ran.stderr) == (1, f"error: cannot write {name}: File too large\n")
    assert Path(name).read_text() == "older"
    assert (sorted(os.listdir()), os.listdir("temporary")) == (["data.csv", name, "temporary"], [])


def test_a_full_standard_output(slr):
    with open("/dev/full", "w") as full:
        ran = subprocess.run(
            [*SLR, "fit", slr.write(FIVE)], stdout=full, stderr=subprocess.PIPE, text=True, check=False
        )
    assert ran.returncode == 1 and ran.stderr.startswith("error: cannot write to standard output")


def test_a_missing_folder_is_found_before_the_input_is_read(slr):
    ran = slr("fit", "absent.csv", "--plot", "out.png", "--save", "nowhere/model.json")
    assert (ran.code, os.listdir()) == (1, []) and "its folder does not exist" in ran.err and "absent" not in ran.err


def test_a_failed_fit_writes_nothing(slr):
    slr.write("older", "model.json")
    assert slr("fit", slr.write("x,y\n1,1\n"), "--save", "model.json", "--plot", "new.png").code == 1
    assert (sorted(os.listdir()), Path("model.json").read_text()) == (["data.csv", "model.json"], "older")


def test_an_input_is_never_overwritten_under_another_name(slr):
    os.symlink(slr.write(FIVE), "link.csv")
    assert slr("fit", "data.csv", "--residuals", "link.csv").code == 2
    with open("data.csv") as file:
        assert process("fit", "--residuals", "data.csv", stdin=file).returncode == 2
    slr.fit(FIVE, "--save", "model")
    assert slr("predict", "model", "data.csv", "-o", "model").code == 2
    assert Path("data.csv").read_text() == FIVE


def test_a_replaced_file_keeps_its_link_and_permissions(slr):
    slr.write("older", "private.json").chmod(0o600)
    os.symlink("private.json", "link.json")
    slr.fit(FIVE, "--save", "link.json")
    assert os.path.islink("link.json") and "slope" in Path("private.json").read_text()
    assert Path("private.json").stat().st_mode & 0o777 == 0o600


def test_a_closed_pipe_ends_quietly(slr):
    path = slr.write(FIVE + FIVE[4:] * 20_000)
    with subprocess.Popen(
        [*SLR, "fit", path, "--residuals", "-"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)


@pytest.mark.parametrize("interruption", ["SIGINT", "SIGTERM"])
def test_an_interruption_is_quiet_and_leaves_nothing(slr, interruption):
    settings = {
        "stdin": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with subprocess.Popen([*SLR, "fit", "--residuals", "out.csv"], **settings) as child:
        while not os.listdir():
            time.sleep(0.01)
        child.send_signal(getattr(signal, interruption))
        assert (child.stderr.read().strip(), child.wait()) == (b"", 130)
    assert os.listdir() == []


def test_standard_output_is_never_the_input(slr):
    slr.fit(FIVE, "--save", "model.json")
    for command in ["fit", "data.csv", "--residuals", "-"], ["predict", "model.json", "data.csv"]:
        with open("data.csv", "a") as file:
            assert subprocess.run([*SLR, *command], stdout=file, stderr=subprocess.DEVNULL, check=False).returncode == 2
    assert Path("data.csv").read_text() == FIVE


def test_a_replaced_file_keeps_its_mode_and_owner(slr):
    path = slr.write("older", "model.json")
    path.chmod(0o666)
    if os.geteuid() == 0:
        os.chown(path, 1234, 5678)
    before = path.stat()
    slr.fit(FIVE, "--save", path)
    assert (path.stat().st_mode, path.stat().st_uid, path.stat().st_gid) == (
        before.st_mode,
        before.st_uid,
        before.st_gid,
    )


@pytest.mark.parametrize("arguments", [["--help"], ["data.csv", "--report", "full.xlsx"]])
def test_a_full_device_gets_one_sentence(slr, arguments):
    slr.write(noisy(500) | {"w": [""] * 500})
    os.symlink("/dev/full", "full.xlsx")
    with open("/dev/full", "w") as full:
        ran = subprocess.run([*SLR, "fit", *arguments], stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    [line] = ran.stderr.splitlines()
    assert ran.returncode == 1 and line.endswith("No space left on device")


def test_an_input_replaced_after_the_fit_gets_no_residuals(slr, monkeypatch):
    def replace_and_save(*arguments):
        os.replace(slr.write(FIVE.replace("4,8", "4,9"), "new.csv"), "data.csv")
        return b""

    monkeypatch.setattr("slr_cli.analysis.saved.SavedModel.to_json", replace_and_save)
    ran = slr("fit", slr.write(FIVE), "--save", "model.json", "--residuals", "rows.csv")
    assert (ran.code, os.listdir()) == (1, ["data.csv"]) and "data.csv: the file changed" in ran.err


def test_a_tilde_is_the_home_folder_without_a_shell(slr, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    slr.write(FIVE)
    assert slr("fit", "~/data.csv", "--save", "~/model.json").code == 0
    assert slr("predict", "~/model.json", "~/data.csv").code == 0


def test_a_closed_pipe_on_windows_ends_quietly(slr, monkeypatch):
    def write(data):
        raise OSError(errno.EINVAL, "Invalid argument")

    path = slr.write(FIVE)
    with monkeypatch.context() as patched:
        patched.setattr(
            "slr_cli.output.screen.terminal.sys",
            SimpleNamespace(platform="win32", stdout=sys.stdout, stderr=sys.stderr),
        )
        patched.setattr(sys.stdout.buffer, "write", write)
        assert run(["fit", str(path), "--get", "n"]) == 141
