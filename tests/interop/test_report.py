"""The report in Chromium, used as a lead would, and held to the answers of the commands."""

import itertools
import json
import random
import re
import shutil
import socket
import subprocess

import pytest
from browsing import (
    PHONE,
    WIDE,
    assert_counts_agree_with_the_stand_up,
    bead,
    group,
    names,
    tab,
    task,
    uris,
    wait_until,
    write_beads,
)
from playwright.sync_api import expect

from conftest import BINARY, Project

MARKUP = """</script><img src=x onerror="document.title='taken'"> "quoted" \\N &amp; <!-- style -->"""


def whole_detail(page, uri):
    """Follows a link to an item, and gives the rows of each list in its panel."""
    return page.evaluate(
        """async (uri) => {
          const followed = new Promise((done) => addEventListener("hashchange", done, { once: true }));
          location.hash = new URLSearchParams({ item: uri });
          await followed;
          for (let more; (more = document.querySelector("#detail .more:not([hidden])")); ) more.click();
          const name = (row) => row.querySelector(".row")?.dataset.uri ?? row.textContent;
          const rows = (group) => [group.ariaLabel, [...group.querySelectorAll("li")].map(name).sort()];
          return Object.fromEntries([...document.querySelectorAll("#detail .group[aria-label]")].map(rows));
        }""",
        uri,
    )


def assert_agrees_with_why_and_impact(project, page, uri):
    shown = whole_detail(page, uri)
    why, impact = (project.json(f"query {op} --uri {uri}") for op in ["why --limit 9999", "impact"])
    awaited = sorted({edge["to"] for edge in why["waits_for"] if edge["kind"] != "part_of"})
    assert shown.get("Waits for", []) == awaited, uri
    assert shown.get("Root causes", awaited) == sorted({it["uri"] for it in why["root_causes"]} - {uri}), uri
    assert shown.get("To retest if it changes", []) == impact["retest_set"], uri
    assert shown.get("Tests to run if it changes", []) == impact["tests"], uri
    return shown


def test_it_opens_on_the_questions_that_have_answers_with_titles_and_priorities(tracker, report):
    page = report()
    expect(page.locator("#overview h2")).to_have_text(
        ["Needs you", "Worth a look", "Who is on what", "What is next", "How far along"]
    )
    expect(page.locator("#graph")).to_be_hidden()
    expect(page.locator("#problems")).to_contain_text(re.compile("Import the old bookings.*gone"))
    expect(group(page, "Features and epics")).to_contain_text(re.compile("Sell tickets.*1 of 5 finished"))
    for view, where in [("Overview", "#next"), ("List", "#list"), ("Graph", "#graph")]:
        tab(page, view)
        expect(page.locator("#overview:visible, #list:visible, #graph:visible")).to_have_id(view.lower())
        expect(page.locator(f'{where} [data-uri="{task("t7")}"]')).to_have_text(re.compile(r"^Refund a sailingP3"))
    assert not {"t0", "t1"} & set(names(page.locator("#graph")))


def test_the_stand_up_has_who_what_since_when_and_the_decisions(tracker, report):
    first = tracker.json("claim create --agent agent-1 --uri t6 --json")
    second = tracker.json("claim create --agent agent-2 --uri t7 --json")
    tracker.run(["claim", "renew", first["id"], "--agent", "agent-1", "--note", "The gateway is slow"])
    said = ["--summary", "Partial refunds are next", "--add-decision", "Refund in pence", "--add-decision", "Use cash"]
    tracker.run(["checkpoint", "create", "-m", "Refunds", "--author-agent", "agent-2", *said])
    tracker.run(["checkpoint", "create", "-m", "No cash", "--author-agent", "agent-2", "--drop-decision", "Use cash"])
    done = tracker.json("claim create --agent agent-3 --uri t8 --json")
    tracker.run(f"claim done {done['id']} --agent agent-3")
    page = report(device=WIDE | {"timezone_id": "UTC"})
    expect(group(page, "Claimed").locator("li")).to_have_text(
        [
            re.compile(f"^Refund a sailing.*agent-2 · since .*{second['claimed_at'][11:16]}.*Partial refunds are next"),
            re.compile(f"^Send storm alerts.*agent-1 · since .*{first['claimed_at'][11:16]}.*The gateway is slow"),
        ]
    )
    assert names(page.locator("#needs")) == ["t5", "t8"]
    assert names(page.locator("#queue")) == ["t8"]
    assert_counts_agree_with_the_stand_up(tracker, page)
    expect(group(page, "Dropped in the last 24 hours")).to_contain_text("Use cash")
    expect(group(page, "Decisions that stand").locator("li")).to_have_text([re.compile("^Refund in penceagent-2")])
    group(page, "Decisions that stand").get_by_text("Refund a sailing").click()
    expect(page.locator("#detail")).to_contain_text(re.compile("agent-2.*Refund in pence"))


def test_expired_claims_and_shared_files_need_attention(tracker, report):
    write_crates(tracker)
    other = Project(tracker.root.parent / "other")
    for words in [["init"], ["add", "."], ["commit", "-m", "Plan"], ["worktree", "add", other.root]]:
        tracker.git(*words)
    for checkout, agent, name in [(tracker, "agent-1", "t6"), (other, "agent-2", "t7")]:
        checkout.run(f"claim create --agent {agent} --uri {name}")
        checkout.write("crates/fares/fares.rs", agent)
    claim = "claim create --agent agent-3 --uri t8 --project-root".split()
    subprocess.run(["faketime", "-f", "-2d", BINARY, *claim, tracker.root], check=True, capture_output=True)
    page = report()
    expect(group(page, "Agents on the same files")).to_contain_text(re.compile("agent-1 and agent-2.*fares.rs"))
    expect(group(page, "Agents in the same packages")).to_contain_text(re.compile("both work in 1 package.*fares"))
    expect(group(page, "Expired claims")).to_contain_text(re.compile("Count bicycles.*agent-3"))


def test_ready_work_is_what_claim_next_hands_out(tracker, report):
    tracker.run("claim create --agent agent-1 --uri t7")
    tracker.run("task add Sweep --id sweep")
    tracker.run("task add Mop --id mop --blocked-by sweep")
    page = report()
    assert names(group(page, "Claimed")) == ["t7"]
    assert names(group(page, "In progress, without a claim")) == ["t5"]
    assert names(group(page, "Free for their assignees")) == ["t2"]
    expect(group(page, "Added tasks that are blocked")).to_contain_text(re.compile("Mop.*needs Sweep"))
    assert_counts_agree_with_the_stand_up(tracker, page)
    ready = uris(group(page, "Free to claim"))
    claims = [tracker.json("claim next --agent agent-2 --json") for _ in ready]
    assert ready == [claim.get("uri") or claim["task_id"] for claim in claims] == ["sweep", task("t6"), task("t8")]
    tracker.run("claim next --agent agent-2", status=1)


def test_search_finds_what_the_query_finds_and_the_matches_stay(tracker, report):
    tracker.write("docs/adr/0001-fares-in-pence.md", "# Fares in pence\n\n## Decision\n\nNo tariff has fractions.\n")
    page = report()
    for text in ["tariff", "fare", "sailings ticket", "OffPeak", "ÜBER", "更新", "t2", "the", "arif", "ar", "nowhere"]:
        page.locator("#search").fill(text)
        answer = tracker.json(["query", "search", "--text", text, "--limit", "99"])
        assert uris(page.locator("#list")) == [match["uri"] for match in answer["matches"]], text
        assert bool(answer["matches"]) == (text not in ["ar", "nowhere"]), text
    page.locator("#search").fill("tariff")
    page.locator("#list").get_by_text("Parse fares").click()
    for text in ["Read the tariff sheet", "A night sailing costs less.", "agent-9"]:
        expect(page.locator("#detail").get_by_text(text).last).to_be_in_viewport()
    page.locator("#list").get_by_text("Fares in pence").click()
    expect(page.locator("#detail")).to_contain_text("No tariff has fractions.")


def test_claimed_work_cannot_start_and_an_idle_epic_is_listed_last(project, report):
    beads = [bead("a", "Later", issue_type="epic"), bead("a1", "Wait", "a", status="blocked")]
    beads += [bead("b", "Now", issue_type="epic"), bead("b1", "Taken", "b"), bead("b2", "Free", "b")]
    write_beads(project, beads)
    project.run("claim create --agent agent-1 --uri b1")
    page = report()
    assert names(group(page, "Features and epics")) == ["b", "a"]
    counts = "1 claimed, 1 free"
    expect(page.locator("#progress .bar").first).to_have_attribute("aria-label", counts)
    expect(page.locator("#overall .bar")).to_have_attribute("aria-label", re.compile(f"^{counts}"))


def test_filters_narrow_the_list_and_a_parent_shows_its_progress(tracker, report):
    tracker.run("task add Sweep --id sweep")
    page = report()
    page.locator("#progress").get_by_text("Sell tickets").click()
    assert names(group(page, "Parts", "#detail")) == ["t1", "t2", "t3", "t4", "t5"]
    page.get_by_text("List its work").click()
    counts = "1 finished, 1 in progress, 1 assigned, 2 blocked"
    for where in ["#list", "#detail"]:
        expect(page.locator(f"{where} .bar")).to_have_attribute("aria-label", counts)
    for name, value, expected in [
        ("status", "unfinished", "t2 t3 t4 t5"),
        ("label", "money", "t2 t3"),
        ("status", "blocked", "t3"),
        ("status", "any", "t2 t3"),
        ("label", "db", "t1"),
        ("parent", "", "t1 t6"),
        ("ledger", "added tasks", ""),
        ("label", "", "sweep"),
    ]:
        page.locator(f"select[name={name}]").select_option(value)
        assert sorted(names(page.locator("#list"))) == expected.split(), (name, value)


def test_a_task_waits_for_its_subtasks(project, report):
    subtasks = [{"id": n, "title": f"Step {n}", "status": "pending", "dependencies": []} for n in range(1, 13)]
    tasks = [
        {"id": 1, "title": "Groundwork", "status": "done"},
        {"id": 2, "title": "Timetable", "status": "pending", "dependencies": [1], "subtasks": subtasks},
    ]
    project.write(".taskmaster/tasks/tasks.json", json.dumps({"master": {"tasks": tasks}}))
    page = report()
    shown = assert_agrees_with_why_and_impact(project, page, "task://master/2")
    assert (len(shown["Waits for"]), shown["Depends on"]) == (12, ["task://master/1"])
    expect(page.locator("#detail").get_by_text("Waits for 12")).to_be_in_viewport()


def test_each_entity_of_the_example_agrees_with_the_queries(ferry, report):
    page = report("#view=list&status=any", of=ferry)
    assert len(entities := [uri for uri in uris(page.locator("#list")) if not uri.startswith("decision:")]) > 20
    shown = {uri: assert_agrees_with_why_and_impact(ferry, page, uri) for uri in entities}
    assert len(shown["component://fares"]["Tests to run if it changes"]) == 5
    assert all(len(rows) == len(set(rows)) for lists in shown.values() for rows in lists.values())


def test_a_tangled_tracker_agrees_with_the_queries(project, report):
    chance, ids = random.Random(3), [f"t{n}" for n in range(30)]

    def tangled(n):
        parent = chance.choice(ids[:n]) if n and chance.random() < 0.4 else None
        needs = chance.sample(ids[:n], min(n, chance.randrange(3)))
        # Now and then a need that closes a cycle, or that names nothing.
        needs += [chance.choice([*ids[n + 1 : n + 3], "gone"])] * (chance.random() < 0.2)
        status = chance.choice(["open"] * 4 + ["closed", "closed", "blocked", "in_progress", "deferred"])
        return bead(ids[n], f"Task {n}", parent, needs, status=status)

    write_beads(project, [tangled(n) for n in range(len(ids))])
    page = report()
    shown = [assert_agrees_with_why_and_impact(project, page, task(name)) for name in ids]
    assert_counts_agree_with_the_stand_up(project, page)
    assert sum("Root causes" in lists for lists in shown) > 3
    tab(page, "Graph")
    assert len(uris(page.locator("#graph"))) > 15


def write_crates(project):
    project.write("Cargo.toml", '[workspace]\nmembers = ["crates/*"]\n')
    for name, table, need in [("fares", "", ""), ("api", "", "fares"), ("kiosk", "dev-", "api"), ("app", "", "kiosk")]:
        needs = f'{need} = {{ path = "../{need}" }}' if need else ""
        project.write(f"crates/{name}/Cargo.toml", f'[package]\nname = "{name}"\n[{table}dependencies]\n{needs}\n')


def test_packages_are_no_work_and_agree_with_the_queries(tracker, report):
    write_crates(tracker)
    page = report("#view=list")
    assert "fares" not in names(page.locator("#list"))
    page.locator("select[name=ledger]").select_option("package://")
    assert names(page.locator("#list")) == ["api", "app", "fares", "kiosk"]
    shown = [assert_agrees_with_why_and_impact(tracker, page, uri) for uri in uris(page.locator("#list"))]
    assert shown[2]["To retest if it changes"] == ["package://cargo/api", "package://cargo/kiosk"]


def test_edges_in_a_bundle_count_like_any_other(project, report):
    project.large_work_packages(lambda n: {"capabilities": ["go"] if n % 400 == 0 else []})
    page = report()
    assert page.evaluate("outline.bundles.length") == 1
    assert len(assert_agrees_with_why_and_impact(project, page, "capability://p0.go")["To retest if it changes"]) == 401
    assert len(assert_agrees_with_why_and_impact(project, page, "component://p799")["Waits for"]) == 401
    page.get_by_text("Show in the graph").click()
    expect(page.locator(".arrow.chosen")).to_have_count(59)


def test_five_thousand_items_make_a_small_page(project, report):
    pick = random.Random(7).sample
    needs = ([f"t{m}" for m in pick(range(n), min(n, 3))] for n in range(5000))
    write_beads(project, [bead(f"t{n}", f"Task {n}", None, some) for n, some in enumerate(needs)])
    page = report()
    assert (project.root.parent / "report.html").stat().st_size < 5000 * 1000
    for view in ["List", "Graph"]:
        tab(page, view)
        assert page.locator("body *").count() < 3000
    expect(page.locator("#graph-caption")).to_contain_text("60 of 5,000 items")
    for _ in range(8):
        page.locator("#zoom-out").click()
    heights = page.locator(".box .title").evaluate_all("all => all.map(it => it.getBoundingClientRect().height)")
    assert len(heights) == 60 and min(heights) > 10
    page.keyboard.press("/")
    page.keyboard.type("t1234\n")
    expect(page.locator("#detail h2")).to_have_text("Task 1234")


def test_the_graph_has_the_unfinished_work_or_the_work_around_one_item(tracker, report):
    def arrows():
        ends = page.locator(".arrow").evaluate_all("all => all.map(({ dataset }) => dataset.from + '>' + dataset.to)")
        return sorted(it.replace(task(""), "") for it in ends)

    page = report("#view=graph")
    assert sorted(names(page.locator("#graph"))) == ["e1", *(f"t{n}" for n in range(2, 10))]
    assert arrows() == ["t2>t3", "t3>t4", "t4>e1", "t5>e1"]
    boxes = [box.bounding_box() for box in page.locator(".box").all()]
    for a, b in itertools.combinations(boxes, 2):
        assert abs(a["x"] - b["x"]) > a["width"] or abs(a["y"] - b["y"]) > a["height"]
    page.locator("#graph").get_by_text("Sell tickets").click()
    page.get_by_text("Show in the graph").click()
    assert arrows() == ["t0>e1", "t1>e1", "t2>t3", "t3>t4", "t4>e1", "t5>e1"]


def touch(page, start, end):
    """Moves one finger, or several, from each of some points to another."""
    session = page.context.new_cdp_session(page)
    for step in range(9):
        points = [
            {"x": x + (to_x - x) * step / 8, "y": y + (to_y - y) * step / 8}
            for (x, y), (to_x, to_y) in zip(start, end, strict=True)
        ]
        session.send("Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


@pytest.fixture
def chain(project):
    text = {"description": "A long text.\n" * 200}
    write_beads(project, [bead(f"t{n}", f"Step {n}", None, [f"t{n - 1}"][:n], **text) for n in range(30)])


def test_on_a_phone_results_and_details_are_in_view(tracker, report):
    page = report(device=PHONE)
    for view in ["Graph", "List", "Overview"]:
        tab(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.locator("#progress").scroll_into_view_if_needed()
    page.locator("#search").fill("tariff")
    expect(match := page.locator("#list").get_by_text("Parse fares")).to_be_in_viewport(ratio=1)
    match.tap()
    expect(page.locator("#detail").get_by_text("Read the tariff sheet")).to_be_in_viewport(ratio=1)
    page.get_by_text("Close", exact=True).tap()
    match.tap()
    page.get_by_text("Show in the graph").tap()
    expect(page.locator("#detail")).to_be_hidden()
    expect(page.locator("#canvas").get_by_text("Parse fares")).to_be_in_viewport(ratio=1)


def test_on_a_phone_a_pinch_zooms_the_graph_and_a_swipe_scrolls_the_page(chain, report):
    page = report("#view=graph", PHONE)
    width = page.locator(".box").first.bounding_box()["width"]
    touch(page, [(100, 600), (160, 600)], [(70, 600), (190, 600)])
    wait_until(page, f"document.querySelector('.box').getBoundingClientRect().width > {width * 1.3}")
    top = page.evaluate("scrollY")
    touch(page, [(100, 700)], [(100, 400)])
    wait_until(page, f"scrollY > {top + 150}")


def test_the_wheel_scrolls_the_page_and_the_panel_starts_at_its_top(chain, report):
    page = report("#view=graph")
    first = page.locator(".box").first
    width = first.bounding_box()["width"]
    first.click()
    page.mouse.wheel(0, 120)
    wait_until(page, "scrollY >= 100")
    assert first.bounding_box()["width"] == pytest.approx(width)
    page.locator("#detail").evaluate("panel => panel.scrollTo(0, 900)")
    expect(page.locator("#detail h2")).not_to_be_in_viewport()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#detail h2")).to_have_text("Step 1")
    expect(page.locator("#detail h2")).to_be_in_viewport()
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()


def test_a_reload_a_link_and_the_back_button_keep_what_was_chosen(tracker, report):
    page, background = report(), "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.locator("#theme").click()
    page.locator("#search").fill("fares tickets")
    page.locator("select[name=label]").select_option("money")
    page.locator("select[name=status]").select_option("blocked")
    page.locator("#list").get_by_text("Round fares").click()
    page.reload()
    for opened in [page, report(page.evaluate("location.hash"))]:
        expect(opened.locator("#detail h2")).to_have_text("Round fares")
        expect(opened.locator("#search")).to_have_value("fares tickets")
        expect(opened.locator("select[name=label]")).to_have_value("money")
        assert names(opened.locator("#list")) == ["t3"]
        assert opened.evaluate(background) != light
    page.go_back()
    expect(page.locator("#detail")).to_be_hidden()
    page = report("#view=graph&item=gone&around=gone&parent=%&status=constructor", WIDE | {"color_scheme": "dark"})
    assert page.evaluate(background) != light


def test_the_burn_down_has_numbers_and_a_legend(ferry, report):
    page, now = report(of=ferry), ferry.json("journey burndown --json")
    statuses = ["open_high_risk", "open_low_risk", "testing", "falsified", "resolved"]
    legend = [f"{now[status]} {status.replace('_', ' ')}" for status in statuses]
    expect(page.locator("#burndown .legend > span")).to_have_text(legend)
    numbers = [str(now[status]) for status in statuses if now[status]]
    expect(page.locator(".revision").last.locator(".bar span")).to_have_text(numbers)


def test_no_label_is_doubled(project, report):
    project.map({"id": "bare"}, {"id": "fares", "purpose": "Work out a price.", "dependencies": ["bare"]})
    page = report("#view=list&item=component://fares")
    expect(page.locator("#list .row")).to_have_text(["barefree", "Work out a price.blockedfares"])
    text = page.locator("#detail").inner_text()
    assert [text.count(label) for label in ["Work out a price.", "bare", "blocked"]] == [1, 1, 1]


def test_a_project_without_ledgers_has_a_report(project, report):
    shutil.rmtree(project.root / "progress")
    expect(report().locator("#overview")).to_have_text("There is no plan, task or claim yet.")
    project.run("task add Sweep")
    page = report()
    expect(page.locator("#overview h2")).to_have_text(["Needs you", "What is next"])
    page.locator("#search").fill("sweep")
    expect(group(page, "Among the added tasks")).to_contain_text("Sweep")


def test_a_database_that_is_down_leaves_the_plan_and_a_warning(tracker, report):
    tracker.write(".project-state.yaml", "project: ferry\n")
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        page = report(PROJECT_STATE_STORE=f"postgres://lead@127.0.0.1:{refusing.getsockname()[1]}/plans")
    expect(group(page, "Warnings")).to_contain_text("STORE_UNREACHABLE")
    expect(page.locator("#next")).to_contain_text("Refund a sailing")
    # Whether anybody is needed is unknown.
    expect(page.get_by_text("Nothing right now")).to_have_count(0)
    page.locator("#search").fill("refund")
    expect(page.get_by_text("A task that looks free here may be claimed or done")).to_be_in_viewport()


def test_markup_stays_text(project, report):
    texts = {"description": MARKUP + ".", "labels": [MARKUP], "assignee": MARKUP}
    write_beads(project, [bead("a", MARKUP), bead("b", MARKUP, "a", [MARKUP], **texts)])
    project.run(["claim", "create", "--agent", "agent-1", "--scope", MARKUP])
    project.run(["checkpoint", "create", "-m", "Start", "--add-decision", MARKUP])
    project.run(["task", "add", MARKUP, "--id", "own"])
    claim = project.json("claim create --agent agent-2 --task-id own --json")
    project.run(["claim", "ask", MARKUP, "--agent", claim["agent"]])
    page = report(f"#item={task('b')}")
    for where in ["#needs .question", "#problems", "#people", "#progress", "#decisions", "#detail .passage"]:
        expect(page.locator(where)).to_contain_text(MARKUP)
    for view in ["List", "Graph"]:
        tab(page, view)
        expect(page.locator(f"#{view.lower()}")).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
