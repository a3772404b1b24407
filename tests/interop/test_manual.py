"""Runs the commands of the guide and compares what they print with the page, and follows every link of the manual."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import BINARY, REPOSITORY, Project
from postgres import serving

# A block of commands, and the block of output that directly follows it, if any.
STEP = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE)
NEXT_STEP = "=== next step ==="
MASKS = [
    (r"\d{4}-\d\d-\d\dT[\d:.]+Z", "TIME"),
    (r"just now|\d+ ?[a-z]+ ago", "AGE"),
    (r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{7}\b", "ID"),
    (r"(?<!\S)/\S+", "PATH"),
    (r"\d+\.\d s\b", "SECONDS"),
]


def masked(text):
    for pattern, name in MASKS:
        text = re.sub(pattern, name, text)
    return text


def shows(shown, printed):
    """Whether `shown` is `printed`, where a line of `…` stands for one or more lines."""
    lines = masked(shown).splitlines(keepends=True)
    pattern = "".join(r"(?:.*\n)+" if line == "…\n" else re.escape(line) for line in lines)
    return re.fullmatch(pattern, masked(printed)) is not None


@pytest.mark.parametrize(
    ("shown", "printed", "same"),
    [
        ("claim 0c9f88f\n…\nend\n", "claim b7fa10c\na\nb\nend\n", True),
        ("T001\n", "T002\n", False),
        ("a\n", "a\nb\n", False),
        ("a\n…\n", "a\n", False),
        ("", "warning\n", False),
    ],
)
def test_only_masked_values_and_marked_gaps_may_differ(shown, printed, same):
    assert shows(shown, printed) == same


@pytest.fixture
def database():
    with serving() as server:
        yield server.url


def test_the_guide_shows_what_its_commands_print_and_the_plan_ends_finished(tmp_path, database):
    page = (REPOSITORY / "docs/guide.md").read_text(encoding="utf-8")
    assert len(page.split()) <= 3000
    steps = STEP.findall(page)
    assert sum(1 + bool(shown) for _, shown in steps) == page.count("```") // 2, "a block is neither run nor compared"

    home, tools, folder = (tmp_path / name for name in ["home", "tools", "work"])
    for path in [home, tools, folder]:
        path.mkdir()
    (home / ".gitconfig").write_text("[user]\nname = agent\nemail = agent@example.invalid\n", encoding="utf-8")
    (tools / "project-state").symlink_to(BINARY.resolve())
    path = os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]])
    result = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", f"echo '{NEXT_STEP}'\n".join(commands for commands, _ in steps)],
        cwd=folder,
        env={"HOME": str(home), "PATH": path, "GIT_CONFIG_NOSYSTEM": "1", "DATABASE_URL": database},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )
    assert result.returncode == 0, result.stdout

    for (commands, shown), printed in zip(steps, result.stdout.split(f"{NEXT_STEP}\n"), strict=True):
        assert shows(shown, printed), f"{commands}\nprinted:\n{printed}\nbut the page shows:\n{shown}"

    clone = Project(folder / "second-machine")
    assert re.findall(r"- \[(.)\]", clone.read("specs/001-basket/tasks.md")) == ["x"] * 4
    subprocess.run(["./check"], cwd=clone.root, check=True)


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links, broken = 0, []
    for page in [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("otel/*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)(?:#([^)]*))?\)", re.sub(r"`[^`\n]*`", "", prose(page))):
            target = page.parent / path if path else page
            links += 1
            if not target.exists() or anchor and anchor not in anchors(target):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert links > 100 and broken == []
