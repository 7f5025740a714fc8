"""Reading examples from Markdown pages, and running them."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]
STORED_REPLAY = ROOT / "tests/release/stored/game.replay"


def blocks(page, language):
    pattern = rf"^```{language}\n(.*?)^```"
    return re.findall(pattern, page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def output_of(command, folder):
    run = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    return run.stdout
