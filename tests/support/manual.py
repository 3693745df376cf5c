"""The examples in the README and the docs."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return [code for found, code in FENCE.findall(page.read_text(encoding="utf-8")) if found == language]


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def command_lines(page):
    """The arguments of each `landbruget` call in a shell block."""
    text = re.sub(r'eval "\$\((.*)\)"', r"\1", "".join(blocks(page, "sh")))
    calls = re.findall(r"(?m)^(?:\w+=\S+ |uv run )*landbruget (.*?)(?: > .*)?$", text)
    return [shlex.split(call, comments=True) for call in calls]
