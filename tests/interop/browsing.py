"""Chromium, and what the tests of the report share."""

import json
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
WIDE = {"viewport": {"width": 1400, "height": 900}}
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def visit(browser):
    """Opens a page from `file://`. It may neither log an error nor ask for anything but itself."""
    pages, faults = [], []

    def opened(file, address="", device=WIDE):
        def check(request):
            if re.split("[?#]", request.url)[0] != file.as_uri():
                faults.append(request.url)

        pages.append(page := browser.new_page(**device))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("request", check)
        page.goto(file.as_uri() + address)
        return page

    yield opened
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def report(visit, project):
    """Writes the project's report, and opens it."""
    file = project.root.parent / "report.html"

    def opened(address="", device=WIDE, of=project, **environment):
        of.run(f"report --out {file}", **environment)
        return visit(file, address, device)

    return opened


def bead(name, title, parent=None, needs=(), **fields):
    links = [(need, "blocks") for need in needs] + [(parent, "parent-child")] * bool(parent)
    dependencies = [{"depends_on_id": other, "type": kind} for other, kind in links]
    return {"id": name, "title": title, "status": "open", "priority": 2, "dependencies": dependencies, **fields}


def write_beads(project, beads):
    shutil.rmtree(project.root / "progress")
    project.write(".beads/issues.jsonl", "".join(json.dumps(it) + "\n" for it in beads))


@pytest.fixture
def tracker(project):
    fares = {
        "description": "Read the tariff sheet, with its offPeak rates.",
        "acceptance_criteria": "A night sailing costs less.",
        "assignee": "agent-9",
    }
    beads = [
        bead("e1", "Sell tickets", needs=["t0"], issue_type="epic"),
        bead("t0", "Pick a currency", status="closed"),
        bead("t1", "Store sailings", "e1", status="closed", labels=["db"]),
        bead("t2", "Parse fares", "e1", priority=1, labels=["money"], **fares),
        bead("t3", "Round fares", "e1", ["t2"], labels=["money"]),
        bead("t4", "Print tickets", "e1", ["t3"], priority=0),
        bead("t5", "Draw the deck plan", "e1", status="in_progress"),
        bead("t6", "Send storm alerts", labels=["db"], description="Tell the harbour über SMS, 時刻表を更新."),
        bead("t7", "Refund a sailing", priority=3),
        bead("t8", "Count bicycles", priority=4),
        bead("t9", "Import the old bookings", needs=["gone"]),
    ]
    write_beads(project, beads)
    return project


def task(name):
    return f"task://beads/{name}"


def uris(locator):
    return locator.locator(".row[data-uri], .box").evaluate_all("nodes => nodes.map(node => node.dataset.uri)")


def names(locator):
    return [uri.rsplit("/", 1)[-1] for uri in uris(locator)]


def group(page, heading, within="main"):
    return page.locator(f'{within} .group[aria-label="{heading}"]')


def tab(page, name):
    page.locator("#tabs").get_by_text(name).click()


def wait_until(page, condition):
    # The page's policy forbids `eval`, which `wait_for_function` needs for a bare expression.
    page.wait_for_function(f"() => {condition}", timeout=10_000)


def assert_counts_agree_with_the_stand_up(project, page, **environment):
    labels = {"open": "free", "done": "done, not landed", "landed": "landed, still open", "withheld": "not offered"}
    labels["for_person"] = "for a person"
    counts = project.json("standup --json", **environment)["counts"]
    expected = [f"{count} {labels.get(state, state.replace('_', ' '))}" for state, count in counts.items()]
    assert sorted(page.locator("#overall .legend > span").all_inner_texts()) == sorted(expected)
