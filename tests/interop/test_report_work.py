"""The report on work in a repository: by hand, under `run`, and in PostgreSQL."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from browsing import WIDE, assert_counts_agree_with_the_stand_up, group, names
from playwright.sync_api import expect

from conftest import BINARY, Project
from postgres import serving

PLAN = "specs/001-pier/tasks.md"
PATH = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
# For what a run has to do first, on a busy machine.
PATIENCE = {"timeout": 60_000}
TEST = "if test -e bad; then seq 20; echo the rail is loose; exit 1; fi"


def uri(name):
    return f"task://speckit/001-pier/{name}"


def planned(project, count, settings=""):
    shutil.rmtree(project.root / "progress", ignore_errors=True)
    project.write(PLAN, "## Phase 1: Pier\n\n" + "".join(f"- [ ] T{n:03} [P] Job {n}\n" for n in range(1, count + 1)))
    project.write("test.sh", TEST)
    project.write(".project-state.yaml", f"test: sh test.sh\n{settings}")
    project.git("init", "--initial-branch", "main")
    for setting in [["user.name", "test"], ["user.email", "test@example.invalid"]]:
        project.git("config", *setting)
    project.git("add", ".")
    project.git("commit", "-m", "Plan")
    return project


def done_in_a_worktree(project, name, file):
    worktree = Project(project.root.parent / name)
    project.git("worktree", "add", worktree.root)
    worktree.run(f"claim create --agent agent-{name} --uri {name}", **PATH)
    worktree.write(file, name)
    worktree.git("add", ".")
    worktree.git("commit", "-m", name)
    worktree.run("claim done", **PATH)


def agent(project, script):
    """The arguments for an agent. `$id` is its task, and `gate NAME` waits for that file beside the project."""
    file = project.root.parent / "agent.sh"
    gate = f"gate() {{ until test -e {project.root.parent}/$1; do sleep 0.1; done; }}"
    file.write_text(f"id=${{PROJECT_STATE_TASK##*/}}; order=$(cat); {gate}\n{script}\n")
    return ["--", "sh", file]


@contextmanager
def running(project, arguments, **environment):
    """A run, and the page that it names, once that is there."""
    process = project.start(["run", "--json", *arguments], **PATH, **environment)
    try:
        file = project.root / json.loads(process.stdout.readline())["report"]
        for _ in range(600):
            if file.exists():
                break
            time.sleep(0.1)
        yield process, file
    finally:
        process.terminate()
        process.communicate(timeout=60)


def attempts(page):
    return group(page, "Attempts", "#detail").locator("li")


def test_done_work_is_in_the_queue_and_not_free_until_it_lands_or_is_sent_back(project, report):
    planned(project, 2)
    done_in_a_worktree(project, "T001", "rail")
    done_in_a_worktree(project, "T002", "bad")
    page = report(**PATH)
    for bar in ["#overall .bar", "#progress .bar"]:
        expect(page.locator(bar)).to_have_attribute("aria-label", "2 done, not landed")
    assert_counts_agree_with_the_stand_up(project, page, **PATH)
    expect(page.locator("#next")).to_have_count(0)
    assert names(page.locator("#queue")) == ["T001", "T002"]
    expect(page.locator("#needs code")).to_have_text(["project-state land"])
    expect(page.locator("#idle")).to_contain_text("until other work is finished or has landed")

    project.run("land", status=1, **PATH)
    page = report(**PATH)
    assert_counts_agree_with_the_stand_up(project, page, **PATH)
    expect(page.locator("#queue")).to_have_count(0)
    expect(page.locator("#landed li")).to_have_text([re.compile("^Job 1.*agent-T001.*passed sh test.sh")])
    assert names(page.locator("#sent-back")) == ["T002"]
    expect(page.locator("#sent-back pre:visible")).to_have_text(re.compile(r"^12\s.*the rail is loose$", re.DOTALL))

    project.git("revert", "--no-edit", "--mainline", "1", "HEAD")
    page = report(**PATH)
    assert_counts_agree_with_the_stand_up(project, page, **PATH)
    expect(page.locator("#landed")).to_have_count(0)
    expect(page.locator("#ended")).to_contain_text("reverted on main")


def test_work_that_was_held_and_then_redone_has_only_landed_and_is_found_by_its_commit(project, report):
    planned(project, 2)
    script = "echo 'test: exit 0' > .project-state.yaml"
    project.run(["run", "--max-tasks", "1", *agent(project, script)], status=1, **PATH)
    project.run("task reopen T001", **PATH)
    project.run(["run", "--max-tasks", "1", *agent(project, "touch $id")], status=1, **PATH)
    page = report(**PATH)
    assert names(page.locator("#landed")) == ["T001"]
    expect(page.locator("#ended")).to_have_count(0)
    page.locator("#search").fill(re.findall(r"[0-9a-f]{7}", page.locator("#landed li").inner_text())[-1])
    assert names(page.locator("#list")) == ["T001"]


def test_a_task_that_was_handed_over_has_each_attempt_and_the_next_step(project, report):
    planned(project, 1)
    project.run("claim create --agent agent-1 --uri T001", **PATH)
    project.run(["checkpoint", "create", "-m", "Rails", "--summary", "The posts are next"], **PATH)
    project.run(["claim", "abandon", "--note", "The paint is missing"], **PATH)
    command = report(f"#item={uri('T001')}", **PATH).locator("#step code").inner_text()
    subprocess.run(command.replace("NAME", "agent-2"), shell=True, cwd=project.root, env=PATH, check=True)
    page = report(f"#item={uri('T001')}", **PATH)
    earlier = "^agent-1handed over.*The paint is missing.*The posts are next"
    expect(attempts(page)).to_have_text([re.compile("^agent-2at work"), re.compile(earlier)])
    expect(page.locator("#step")).to_contain_text("agent-2 finishes it")


def test_a_question_comes_first_with_a_command_that_can_be_copied_and_answers_it(project, report):
    planned(project, 1)
    project.run("claim create --agent agent-1 --uri T001", **PATH)
    project.run(["claim", "ask", "Which colour?"], **PATH)
    page = report(device=WIDE | {"permissions": ["clipboard-read", "clipboard-write"]}, **PATH)
    expect(page.locator("#overview h2").first).to_have_text("Needs you 1")
    expect(page).to_have_title(re.compile(r"^\(1\)"))
    expect(page.locator("#needs")).to_contain_text("agent-1 asks: Which colour?")
    expect(page.locator("#idle")).to_contain_text("until a person acts")
    page.locator("#needs").get_by_text("Copy").click()
    expect(page.locator("#needs .copy")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    page.locator("#needs").get_by_text("Job 1").click()
    expect(page.locator("#step code")).to_have_text(command)
    subprocess.run(command.replace("TEXT", "Green"), shell=True, cwd=project.root, env=PATH, check=True)
    page = report(f"#item={uri('T001')}", **PATH)
    expect(page.locator("#no-needs")).to_be_visible()
    expect(attempts(page)).to_have_text([re.compile("answered.*Green"), re.compile("^agent-1asked.*Which colour")])


def test_the_attempts_of_a_run_have_their_outcome_time_and_cost(project, visit):
    planned(project, 1)
    # It stands in for the client, and reports a cost as that does.
    client = project.root.parent / "bin/claude"
    client.parent.mkdir()
    result = json.dumps({"type": "result", "subtype": "success", "result": "ok", "total_cost_usd": 0.25})
    client.write_text(f"""#!{sys.executable}
import pathlib, sys
if "--version" in sys.argv: sys.exit(print("2.1.0"))
sys.stdin.read()
tries = pathlib.Path(__file__).with_name("tries")
with tries.open("a") as file: file.write("x")
if tries.read_text() == "xx": pathlib.Path("bad").touch()
if tries.read_text() == "xxx": pathlib.Path("bad").rename("rail")
print({result!r})
""")
    client.chmod(0o755)
    output = project.run("run --client claude", PATH=f"{client.parent}:{PATH['PATH']}")
    file = project.root / ".project-state/report.html"
    assert str(file) in output.splitlines()[0] and f"Report: {file}" in output
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=project.root) == b""
    page = visit(file, f"#item={uri('T001')}")
    story = [("landed", "passed sh test.sh"), ("sent back", "the rail is loose"), ("failed", "changed nothing")]
    expect(attempts(page)).to_have_text(
        [re.compile(rf"^run-\d{outcome}\d+ s · \$0\.25.*{words}", re.DOTALL) for outcome, words in story]
    )
    expect(page.locator("#landed")).to_contain_text(re.compile(r"3 attempts · \d+ s · \$0\.75"))
    expect(page.locator("#run")).to_contain_text(re.compile(r"run over.*\$0\.75"))


def test_an_open_page_follows_the_run_keeps_its_place_and_stops_with_it(project, visit):
    planned(project, 120)
    arguments = ["--agents", "1", "--max-tasks", "2", *agent(project, "gate $id; touch $id")]
    with running(project, arguments) as (process, file):
        page = visit(file, "#view=list&q=job")
        page.locator("#theme").click()
        page.get_by_text("Show 70 more").click()
        row = page.locator(f'#list [data-uri="{uri("T090")}"]')
        row.press("Enter")
        top = row.bounding_box()["y"]
        expect(page.locator("#run")).to_contain_text("running")
        for number in [1, 2]:
            (project.root.parent / f"T00{number}").touch()
            expect(page.locator("#overall")).to_contain_text(f"{number} finished", **PATIENCE)
            assert row.bounding_box()["y"] == pytest.approx(top, abs=2)
            expect(page.locator("#detail")).to_be_focused()
            expect(page.locator("#detail h2")).to_have_text("Job 90")
            expect(page.locator("html")).to_have_css("color-scheme", "dark")
        expect(page.locator("#run")).to_contain_text(re.compile("run over"), **PATIENCE)
        assert process.wait(timeout=60) == 1
    assert_counts_agree_with_the_stand_up(project, page, **PATH)
    page.clock.install()
    page.reload()
    page.clock.run_for(60_000)
    expect(page.locator("iframe")).to_have_count(0)


def test_the_page_has_what_others_do_during_a_run_and_says_when_the_run_has_gone_silent(project, visit):
    planned(project, 1)
    with running(project, ["--report", project.root.parent / "mine.html", *agent(project, "gate end")]) as (run, file):
        assert file == project.root.parent / "mine.html"
        page = visit(file)
        expect(group(page, "Claimed")).to_contain_text("Job 1", **PATIENCE)
        project.run(["task", "add", "Sweep the deck", "--blocked-by", uri("T001")], **PATH)
        expect(page.locator("#next")).to_contain_text("Sweep the deck", **PATIENCE)
        run.send_signal(signal.SIGKILL)
    assert not (project.root / ".project-state/report.html").exists()
    page.clock.set_fixed_time(datetime.now(UTC) + timedelta(minutes=6))
    expect(page.locator("#run")).to_contain_text("it may have been killed", **PATIENCE)


@pytest.mark.parametrize("name", ["no/such/folder.html", "pipe"])
def test_a_page_that_cannot_be_written_is_one_warning(project, name):
    planned(project, 1)
    os.mkfifo(project.root.parent / "pipe")
    output = project.run(
        ["run", "--json", "--report", project.root.parent / name, *agent(project, "touch $id")], **PATH
    )
    *news, ending = map(json.loads, output.splitlines())
    assert [it["code"] for it in news if it["event"] == "warning"] == ["OUTPUT_FAILED"]
    assert (ending["complete"], ending["report"]) == (True, None)


def test_a_link_in_the_usual_place_is_not_followed(project):
    planned(project, 1).run("reconcile", **PATH)
    (other := project.root.parent / "other").write_text("mine")
    (project.root / ".project-state/report.html").symlink_to(other)
    project.run(["run", *agent(project, "touch $id")], **PATH)
    assert other.read_text() == "mine"


def test_from_postgresql_the_page_is_the_same_and_takes_no_more_queries_for_more_tasks(tmp_path, visit):
    script = """case $id in
      T001) project-state claim ask "Which colour?" ;;
      T0?[05]) touch $id; exit 1 ;;
      *) project-state checkpoint create -m Progress --summary "All of $id is there"; touch $id ;;
    esac"""
    queries, file = [], tmp_path / "report.html"
    with serving("ALTER SYSTEM SET log_statement = 'all'") as server:
        store = {"PROJECT_STATE_STORE": server.url, **PATH}
        for count in [5, 15]:
            project = planned(Project(tmp_path / f"pier-{count}"), count, f"project: pier-{count}\nmax_attempts: 1\n")
            project.run(["run", *agent(project, script)], status=1, **store)
            # What is known of the trunk's last tip no longer helps.
            project.git("commit", "--allow-empty", "-m", "Move on")
            before = len(server.log())
            project.run(f"report --out {file}", **store)
            log = server.log()[before:]
            # A checkpoint's statuses are a chain of at most 32 links, each of which is asked for by its hash.
            links = len(re.findall(r"\$3 = '[0-9a-f]{64}'", log))
            queries.append(len(re.findall("LOG:  (?:execute|statement)", log)) - links)
        page = visit(project.root / ".project-state/report.html", f"#item={uri('T002')}")
        assert_counts_agree_with_the_stand_up(project, page, **store)
    assert names(page.locator("#needs"))[0] == "T001"
    expect(page.locator("#landed h2")).to_have_text("Landed on main 11")
    expect(attempts(page)).to_have_text([re.compile("landed.*passed sh test.sh.*All of T002 is there")])
    assert 0 < queries[1] <= queries[0], queries

    project.run(f"report --out {file}", **store)
    page = visit(file)
    expect(page.locator("#warnings")).to_contain_text("The database cannot be reached")
    assert "hunter2" not in file.read_text()
