"""Finding one's way in the report: search, filters, the keyboard, links and a phone."""

import json
import re
import shutil

import pytest
from browsing import PHONE, bead, group, names, tab, task, uris, write_beads
from playwright.sync_api import expect


def search(project, page, text):
    """What the page finds, which must be what the query finds."""
    page.locator("#search").fill(text)
    matches = project.json(["query", "search", "--text", text, "--limit", "99"])["matches"]
    assert uris(group(page, "Matches")) == [match["uri"] for match in matches], text
    return names(page.locator("#list"))


def test_a_word_with_a_capital_inside_is_found_whole_and_by_its_parts(project, report):
    titles = ["Compile to WebAssembly", "Sign in on iOS", "Ask postgresql", "Lies die ÜberSicht", "Spin a web"]
    write_beads(project, [bead(f"t{n}", title) for n, title in enumerate(titles)])
    page = report()
    for text in ["webassembly", "WebAssembly", "WEBASSEMBLY", "assembly", "webassem"]:
        assert search(project, page, text)[0] == "t0", text
    for text, found in [("ios", "t1"), ("PostgreSQL", "t2"), ("übersicht", "t3")]:
        assert search(project, page, text) == [found]


def test_every_text_of_a_task_is_searched_and_its_title_counts_most(project, report):
    texts = {"design": "a gangway", "acceptance_criteria": "no lifeboat", "notes": "see the purser"}
    long = {"notes": "and so on " * 600 + "barnacles"}
    beads = [bead("a", "Board", **texts, assignee="bosun", labels=["harbour"]), bead("b", "Lifeboat drill", **long)]
    write_beads(project, beads)
    tasks = [{"id": 7, "title": "Moor", "status": "pending", "details": "Use a bollard", "testStrategy": "Tug twice"}]
    project.write(".taskmaster/tasks/tasks.json", json.dumps({"master": {"tasks": tasks}}))
    project.write("docs/adr/0001-ropes.md", "# Ropes\n\n## Context\n\nHemp rots.\n\n## Decision\n\nNylon.\n")
    page = report()
    for text in ["gangway", "purser", "bosun", "harbour"]:
        assert search(project, page, text) == ["a"], text
    assert search(project, page, "lifeboat") == ["b", "a"]
    assert search(project, page, "barnacles") == ["b"]
    assert search(project, page, "bollard") == search(project, page, "tug") == ["7"]
    assert len(search(project, page, "hemp")) == 1


def test_agents_and_what_they_said_are_searched(tracker, report):
    tracker.run("claim create --agent agent-1 --uri t6")
    tracker.run(["claim", "abandon", "--agent", "agent-1", "--note", "The gateway is slow"])
    tracker.run("claim create --agent agent-2 --uri t7")
    tracker.run(["checkpoint", "create", "-m", "Refunds", "--author-agent", "agent-2", "--add-decision", "Use pence"])
    tracker.run("claim create --agent agent-3 --uri t8")
    tracker.run(["claim", "ask", "Do tandems count?", "--agent", "agent-3"])
    tracker.run(["answer", "t8", "Twice"])
    tracker.run(["task", "add", "Sweep", "--id", "sweep", "--description", "Mind the hatches"])
    page = report()
    for text, found in [
        ("slow gateway", "t6"),
        ("pence", "t7"),
        ("tandems", "t8"),
        ("twice", "t8"),
        ("hatch", "sweep"),
    ]:
        assert search(tracker, page, text) == [found], text
    for agent, found in [("agent-1", "t6"), ("Agent-2", "t7")]:
        page.locator("#search").fill(agent)
        assert names(group(page, f"Worked on by {agent}")) == names(page.locator("#list"))[:1] == [found]


def test_a_filter_never_hides_matches_in_silence_and_clearing_it_keeps_the_search(tracker, report):
    page = report(f"#item={task('e1')}")
    page.get_by_text("List its work").click()
    tab(page, "Overview")
    page.locator("#search").fill("storm")
    assert names(page.locator("#list")) == ["t6"]

    for button in ["Search everything", "Clear the filters"]:
        page.locator("select[name=parent]").select_option(task("e1"))
        expect(page.locator("#list")).to_contain_text("1 match is outside these filters")
        page.get_by_text(button).click()
        expect(page.locator("#search")).to_have_value("storm")
        assert names(page.locator("#list")) == ["t6"]
    page.locator("#search").fill("sailing")
    page.locator("select[name=status]").select_option("finished")
    assert names(page.locator("#list")) == ["t1"]
    expect(page.locator("#list")).to_contain_text("2 more matches are outside these filters")


@pytest.fixture
def many(project):
    write_beads(project, [bead(f"t{n}", f"Task {n}", None, [f"t{n - 1}"][:n]) for n in range(200)])


@pytest.mark.parametrize("view", ["overview", "list", "graph"])
def test_enter_on_a_row_moves_the_focus_to_the_item_and_escape_moves_it_back(many, report, view):
    page = report(f"#view={view}")
    row = page.locator(f'#{view} [data-uri="{task("t0")}"]')
    for key in ["Enter", "Space"]:
        row.focus()
        page.keyboard.press(key)
        expect(page.locator("#detail")).to_be_focused()
        page.keyboard.press("Tab")
        expect(page.get_by_text("Close", exact=True)).to_be_focused()
        page.keyboard.press("Escape")
        expect(row).to_be_focused()


@pytest.mark.parametrize("way_back", ["back", "tab", "reload"])
def test_coming_back_from_the_graph_finds_the_same_place_and_theme(many, report, way_back):
    page, background = report("#view=list&status=blocked"), "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.get_by_text("Show 100 more").click()
    row = page.locator(f'#list [data-uri="{task("t120")}"]')
    row.click()
    top = row.bounding_box()["y"]
    page.get_by_text("Show in the graph").click()
    page.locator("#theme").click()
    if way_back == "reload":
        page.reload()
    if way_back == "tab":
        tab(page, "List")
    else:
        page.go_back()
    expect(page.locator("#list .row")).to_have_count(150)
    assert row.bounding_box()["y"] == pytest.approx(top, abs=2)
    assert page.evaluate(background) != light
    page.reload()
    assert row.bounding_box()["y"] == pytest.approx(top, abs=2)
    assert page.evaluate(background) != light


def test_an_epic_has_the_decisions_about_its_parts(tracker, report):
    for name, decision in [("t2", "Fares are in pence"), ("t7", "Refunds go to the card")]:
        tracker.run(f"claim create --agent agent-{name} --uri {name}")
        tracker.run(["checkpoint", "create", "-m", name, "--author-agent", f"agent-{name}", "--add-decision", decision])
    tracker.run(["claim", "ask", "Half fares for children?", "--agent", "agent-t2"])
    tracker.run(["answer", "t2", "Under twelve"])
    page = report(f"#item={task('e1')}")
    expect(group(page, "Decisions", "#detail").locator("li")).to_have_text(
        [re.compile("^Fares are in pence.*Parse fares")]
    )
    expect(group(page, "Answers about its parts", "#detail")).to_contain_text("Half fares for children? → Under twelve")


def test_the_parent_filter_has_features_and_then_the_phases_of_one(project, report):
    shutil.rmtree(project.root / "progress")
    phases = "".join(f"## Phase {n}: Part {n}\n\n- [ ] T00{n} Step {n}\n\n" for n in range(1, 7))
    for number in range(63):
        project.write(f"specs/{number:03}-feature/tasks.md", f"# Tasks: Feature {number}\n\n{phases}")
    page = report("#view=list")
    parent, phase = page.locator("select[name=parent]"), page.locator("select[name=phase]")
    expect(parent.locator("option")).to_have_count(1 + 63)
    expect(phase).to_be_hidden()
    parent.select_option(feature := "task://speckit/040-feature")
    expect(phase.locator("option")).to_have_text(["any", *(f"Phase {n}: Part {n}" for n in range(1, 7))])
    phase.select_option(label="Phase 3: Part 3")
    page.reload()
    assert uris(page.locator("#list")) == [f"{feature}/T003"]
    expect(parent).to_have_value(feature)
    phase.select_option("")
    assert len(uris(page.locator("#list"))) == 12


def test_a_link_to_what_is_gone_says_so(tracker, report):
    for address in ["item={}", "view=list&parent={}", "view=graph&parent={}", "view=graph&around={}"]:
        page = report("#" + address.format(task("t99")))
        expect(page.get_by_text(f"{task('t99')} is not in the plan.")).to_be_in_viewport()
    expect(report("#view=list&label=gone").locator("#list")).to_contain_text("No task has the label “gone”")
    expect(report("#view=list&ledger=task://gone").locator("#list")).to_contain_text("There is no plan “gone”")


def test_a_link_to_a_renumbered_task_leads_on_to_it(project, report):
    shutil.rmtree(project.root / "progress")
    project.write(plan := "specs/001-pier/tasks.md", "## Phase 1: Pier\n\n- [ ] T001 Paint the rails\n")
    project.run("claim create --agent agent-1 --uri T001")
    project.write(plan, project.read(plan).replace("T001", "T005"))
    page = report("#item=task://speckit/001-pier/T001")
    page.locator("#detail").get_by_text("Paint the rails").click()
    expect(group(page, "Attempts", "#detail")).to_contain_text("agent-1")


def test_a_finished_epic_says_so_and_shows_its_work(project, report):
    closed = {"status": "closed"}
    write_beads(
        project,
        [bead("e", "Launch", issue_type="epic", **closed), bead("a", "Paint", "e", **closed), bead("b", "Sail")],
    )
    page = report("#view=list")
    page.locator("select[name=parent]").select_option(task("e"))
    expect(page.locator("#list")).to_contain_text("All the work in “Launch” is finished.")
    assert names(page.locator("#list")) == ["a"]
    page.locator("select[name=status]").select_option("unfinished")
    expect(page.locator("#list")).to_contain_text("All the work in “Launch” is finished.")
    page.get_by_text("Show all 1").click()
    assert names(page.locator("#list")) == ["a"]


def test_on_a_phone_all_can_be_tapped_and_the_search_field_read(tracker, report):
    tracker.run("claim create --agent agent-1 --uri t2")
    tracker.run(["claim", "ask", "Pence or pounds?", "--agent", "agent-1"])
    too_small = """all => all.filter((it) => it.checkVisibility())
      .filter((it) => Math.min(it.getBoundingClientRect().width, it.getBoundingClientRect().height) < 44)
      .map((it) => it.outerHTML)"""
    for address in ["", "#view=list&label=money", "#view=graph", f"#item={task('t2')}", f"#item={task('e1')}"]:
        page = report(address, PHONE)
        assert page.locator("button, input, select, summary").evaluate_all(too_small) == [], address
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    field = page.locator("#search")
    assert field.bounding_box()["width"] > 350
    expect(field).to_have_css("font-size", "16px")
