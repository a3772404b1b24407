"""The report in Chromium, and the graph in Graphviz."""

import json
import random
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

from conftest import REPOSITORY

MARKUP = """</script><img src=x onerror="document.title='taken'"> "quoted" \\N &amp; <!-- style -->"""
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def report(browser, project):
    """Opens the project's report. It may neither log an error nor ask for anything but itself."""
    page, faults = browser.new_page(viewport={"width": 1400, "height": 900}), []
    file = project.root.parent / "report.html"
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url != file.as_uri() and faults.append(request.url))

    def opened():
        project.run(f"report --out {file}")
        page.goto(file.as_uri())
        return page

    yield opened
    page.close()
    assert faults == []


@pytest.fixture
def example(project):
    skipped = shutil.ignore_patterns(".project-state*")
    shutil.copytree(REPOSITORY / "examples/ferry-booking", project.root, dirs_exist_ok=True, ignore=skipped)
    return project


def uris(page, selector):
    return sorted(page.locator(selector).evaluate_all("nodes => nodes.map(node => node.dataset.uri)"))


def test_searching_and_clicking_show_an_entity(example, report):
    example.run("claim create --agent night-shift --uri sailing-alerts")
    page = report()
    expect(page.locator("#claims")).to_contain_text("night-shift")
    expect(page.locator("#ready")).to_contain_text("bookings.hold")
    expect(page.locator("#burndown")).to_contain_text("A-001")

    page.keyboard.press("/")
    page.keyboard.type("payments.refund")
    assert uris(page, ".node:not(.faded)") == ["capability://payments.refund"]
    page.locator(".node:not(.faded)").click()
    expect(page.locator("#detail h2")).to_have_text("capability://payments.refund")


def test_the_impact_of_each_entity_is_that_of_the_query(example, report):
    page = report()
    assert len(entities := uris(page, ".node")) > 10
    for uri in entities:
        page.locator("#fit").click()
        page.locator(f'.node[data-uri="{uri}"]').click()
        assert uris(page, ".impacted") == sorted(example.json(f"query impact --uri {uri}")["retest_set"])


def test_it_works_by_keyboard_and_in_the_dark(project, report):
    project.map({"id": "a"}, {"id": "b", "dependencies": ["a"]})
    page = report()
    page.locator("#graph").focus()
    for key, chosen in [("ArrowRight", "a"), ("ArrowRight", "b"), ("ArrowLeft", "a")]:
        page.keyboard.press(key)
        assert uris(page, "[aria-selected=true]") == [f"component://{chosen}"]
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light


def test_two_thousand_entities_can_be_searched(project, report):
    choose = random.Random(7).sample
    project.map(*({"id": f"p{n}", "dependencies": [f"p{m}" for m in choose(range(n), min(n, 3))]} for n in range(2000)))
    page = report()
    expect(page.locator(".node")).to_have_count(2000)
    page.locator("#search").fill("p1234")
    page.keyboard.press("Enter")
    expect(page.locator("#detail h2")).to_have_text("component://p1234")
    expect(page.locator("[aria-selected=true]")).to_be_in_viewport()


def test_the_impact_and_the_needs_of_an_entity_include_those_in_a_bundle(project, report):
    project.map(*({"id": f"p{n}", "capabilities": ["go"] if n % 400 == 0 else []} for n in range(1200)))
    rows = (f"| WP-{n // 400} | p{n} | PLANNED | 0 | {'WP-0' if n // 400 == 1 else '-'} |\n" for n in range(1200))
    project.write("progress/integration-ledger.md", "".join(rows))
    page = report()
    for uri, needs, impacted in [("capability://p0.go", 1, 401), ("component://p799", 400, 0)]:
        page.locator("#search").fill(uri)
        page.keyboard.press("Enter")
        expected = project.json(f"query impact --uri {uri}")["retest_set"]
        assert uris(page, ".impacted") == sorted(expected) and len(expected) == impacted
        assert page.evaluate("edgesFrom(graph.chosen).length") == needs
    assert "all of WP-0" in drawn(project)


def test_a_project_without_ledgers_has_a_report(project, report):
    shutil.rmtree(project.root / "progress")
    project.run("task add Sweep")
    expect(report().locator("#ready")).to_contain_text("Sweep")


def test_markup_in_a_ledger_stays_text_in_the_report(project, report):
    project.map({"id": "a", "purpose": MARKUP, "dependencies": [MARKUP]})
    page = report()
    page.locator(".node").click()
    expect(page.locator("#detail")).to_contain_text(MARKUP)
    expect(page.locator("#findings")).to_contain_text("</script>")
    expect(page.locator("img")).to_have_count(0)


def drawn(project):
    svg = subprocess.run(["dot", "-Tsvg"], input=project.run("graph --format dot").encode(), capture_output=True)
    assert (svg.returncode, svg.stderr) == (0, b"")
    return [text.text for text in ElementTree.fromstring(svg.stdout).findall(".//{*}text")]


def test_graphviz_draws_the_example(example):
    assert {"component://fares", "VERIFIED"} <= set(drawn(example))


def test_markup_in_a_ledger_stays_text_in_graphviz(project):
    name = 'x"];n9[label="\\N&amp;<b>\\'
    project.write(".beads/issues.jsonl", json.dumps({"id": name, "title": "t", "status": "open"}) + "\n")
    assert project.json("query next_buildable --limit 9")["next_buildable"][-1]["uri"] in drawn(project)
