"""The graph in Graphviz."""

import json
import subprocess
from xml.etree import ElementTree


def drawn(project):
    svg = subprocess.run(["dot", "-Tsvg"], input=project.run("graph --format dot").encode(), capture_output=True)
    assert (svg.returncode, svg.stderr) == (0, b"")
    return [text.text for text in ElementTree.fromstring(svg.stdout).findall(".//{*}text")]


def test_graphviz_draws_the_example(ferry):
    assert {"component://fares", "VERIFIED"} <= set(drawn(ferry))


def test_markup_in_a_ledger_stays_text_in_graphviz(project):
    name = 'x"];n9[label="\\N&amp;<b>\\'
    project.write(".beads/issues.jsonl", json.dumps({"id": name, "title": "t", "status": "open"}) + "\n")
    assert project.json("query next_buildable --limit 9")["next_buildable"][-1]["uri"] in drawn(project)


def test_a_large_group_is_one_junction(project):
    project.large_work_packages()
    assert "all of WP-0" in drawn(project)
