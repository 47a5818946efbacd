"""The manual's commands work as they are written, and none of them reaches another machine."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from crispen.cli.main import app

ROOT = Path(__file__).parents[1]
WATCH = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=connect,sendto,sendmsg,sendmmsg", "--signal=none"]
CAN_WATCH = shutil.which("strace") and not subprocess.run([*WATCH, "true"], capture_output=True).returncode


@pytest.fixture(scope="module")
def followed(data, tmp_path_factory):
    work = tmp_path_factory.mktemp("manual")
    watch = [*WATCH, f"--output={work / 'trace'}"] if CAN_WATCH else []
    command = [*watch, sys.executable, ROOT / "tests/follow_manual.py", data, work]
    return subprocess.run(command, capture_output=True, text=True), work / "trace"


def test_the_examples_run_and_cover_every_command(followed):
    done, _ = followed
    assert done.returncode == 0, done.stderr[-3000:]
    commands = {command.callback.__name__ for command in app.registered_commands} | {"capture"}
    assert set(re.findall(r"^ran: .*?\bcrispen (\w+)", done.stdout, re.M)) == commands


@pytest.mark.skipif(not CAN_WATCH, reason="needs strace")
def test_no_command_opens_a_connection(followed):
    calls = [line for line in followed[1].read_text().splitlines() if "AF_INET" in line]
    assert calls, "the examples' own requests to the server show that the watch works"
    assert [call for call in calls if '"127.0.0.1"' not in call or "htons(53)" in call] == []


@pytest.mark.parametrize("document", [ROOT / "README.md", *ROOT.glob("docs/*.md")], ids=lambda path: path.name)
def test_links_lead_somewhere(document):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", document.read_text("utf-8")):
        target = document.parent / name if name else document
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
