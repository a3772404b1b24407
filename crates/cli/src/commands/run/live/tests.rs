use anstream::adapter::strip_str;
use console::measure_text_width;
use insta::assert_snapshot;
use project_state_base::Timestamp;
use project_state_coordination::landing::Settled;
use project_state_coordination::model::{AgentRun, FailedCheck, Landing, RunOutcome, SentBack};
use project_state_coordination::running::{News, Summary};
use project_state_coordination::service::idleness::TaskState;
use project_state_coordination::service::needs_you::{Need, NeedKind};

use super::panel::{self, Size};
use super::scene::Scene;
use super::{ending, record, screen};

fn at(second: i64) -> Timestamp {
    Timestamp::EPOCH.plus_seconds(second)
}

fn agent(number: usize) -> String {
    format!("agent-{number}")
}

fn task(number: usize) -> String {
    format!("task://speckit/001-fares/T{number:03}")
}

fn title(number: usize) -> Option<String> {
    Some(format!("Write part {number} of the fares, and all its tests"))
}

fn begun(agents: usize) -> News {
    News::Begun {
        trunk: "main".into(),
        scope: None,
        agents: (1..=agents).map(agent).collect(),
        report: "/pier/report.html".into(),
    }
}

/// Each agent has the task with its own number.
fn started(number: usize, attempt: usize) -> News {
    News::Started {
        agent: agent(number),
        task: task(number),
        title: title(number),
        attempt,
        resumed: attempt > 1,
        log: "log".into(),
    }
}

fn said(number: usize, text: &str) -> News {
    News::Said { agent: agent(number), text: text.into() }
}

fn ended(number: usize, outcome: RunOutcome, detail: Option<&str>) -> News {
    let (detail, cost_usd) = (detail.map(String::from), Some(0.25.into()));
    let run = AgentRun { outcome, detail, milliseconds: 1, cost_usd, log: "/logs/1.log".into() };
    News::Ended { agent: agent(number), task: task(number), title: title(number), run }
}

fn settled(number: usize, landing: Landing) -> News {
    News::Settled(Settled { task: task(number), title: title(number), landing })
}

fn landed(number: usize) -> News {
    settled(number, Landing::Landed { commit: "0123456789".into(), tested_with: None })
}

fn given_up(number: usize) -> Need {
    let (text, command) = ("3 attempts came to nothing".into(), format!("project-state task reopen T{number:03}"));
    Need { kind: NeedKind::Attempts, task: task(number), title: title(number), text, command }
}

/// One piece of news a second.
fn scene_of(news: impl IntoIterator<Item = News>) -> Scene {
    let mut scene = Scene::new(at(0));
    (0..).zip(news).for_each(|(second, news)| scene.take_in(news, at(second)));
    scene
}

fn colourless(lines: &[String]) -> String {
    strip_str(lines.join("\n").trim_start_matches('\n')).to_string()
}

fn panel_at(second: i64, scene: &Scene) -> String {
    colourless(&panel::lines(scene, Size { rows: 24, columns: 80 }, at(second)))
}

#[test]
fn the_panel_has_the_agents_the_queue_the_questions_and_the_cost() {
    let scene = scene_of([
        begun(4),
        News::Progress { finished: 3, total: 12 },
        started(1, 1),
        started(2, 2),
        started(3, 1),
        started(4, 1),
        said(1, "Reading src/fare.rs"),
        ended(3, RunOutcome::Done, None),
        ended(4, RunOutcome::Asked, Some("Pounds or euros?")),
        News::Testing { tasks: 1, log: "log".into() },
        said(2, "cargo test"),
    ]);
    assert_snapshot!(panel_at(67, &scene), @"
    agent-1    T001 Write part 1 of the fare…  1:05  quiet for 1:01 · Reading src/…
    agent-2    T002 Write part 2 of the fare…  1:04  attempt 2 · cargo test
    agent-3    idle
    agent-4    idle
    queue      testing 1 task 0:58 · T003
    needs you  T004: agent-4 asks: Pounds or euros?
               project-state answer task://speckit/001-fares/T004 TEXT
    progress   ━━━━━━━────────────────────────  3 of 12 on main · 1:07 · $0.50
    ");
}

#[test]
fn sixty_four_agents_show_those_that_have_worked_longest() {
    let scene = scene_of([begun(64)].into_iter().chain((1..=60).rev().map(|number| started(number, 1))));
    assert_snapshot!(panel_at(60, &scene), @"
    agent-60   T060 Write part 60 of the far…  0:59
    agent-59   T059 Write part 59 of the far…  0:58
    agent-58   T058 Write part 58 of the far…  0:57
    agent-57   T057 Write part 57 of the far…  0:56
    agent-56   T056 Write part 56 of the far…  0:55
    agent-55   T055 Write part 55 of the far…  0:54
    agent-54   T054 Write part 54 of the far…  0:53
    agent-53   T053 Write part 53 of the far…  0:52
    agent-52   T052 Write part 52 of the far…  0:51
    agent-51   T051 Write part 51 of the far…  0:50
    agent-50   T050 Write part 50 of the far…  0:49
    agent-49   T049 Write part 49 of the far…  0:48
    agent-48   T048 Write part 48 of the far…  0:47
    agent-47   T047 Write part 47 of the far…  0:46
    …          46 more at work, 4 idle
    queue      nothing waits to land
    progress   ───────────────────────────────  0 of 0 on main · 1:00
    ");
}

#[test]
fn what_is_over_leaves_the_panel() {
    let scene = scene_of([
        begun(3),
        started(1, 1),
        ended(1, RunOutcome::Asked, Some("Pounds or euros?")),
        News::Waiting { cause: "another agent holds T009".into() },
        started(1, 1),
        ended(1, RunOutcome::Done, None),
        News::Testing { tasks: 1, log: "log".into() },
        landed(1),
        started(2, 1),
        landed(2),
        ended(2, RunOutcome::Done, None),
        News::Paused { until: at(20) },
    ]);
    assert!(panel_at(19, &scene).contains("by a rate limit, for 0:01"));
    assert_snapshot!(panel_at(20, &scene), @"
    agent-1    idle
    agent-2    idle
    agent-3    idle
    queue      nothing waits to land
    progress   ───────────────────────────────  0 of 0 on main · 0:20 · $0.75
    ");
}

#[test]
fn the_newest_look_says_what_needs_a_person_unless_an_agent_has_it_by_now() {
    let scene = scene_of([
        begun(2),
        started(1, 1),
        ended(1, RunOutcome::Asked, Some("Pounds or euros?")),
        started(2, 4),
        News::NeedsYou { needs: vec![given_up(2), given_up(3)] },
    ]);
    let texts: Vec<&str> = scene.requests.iter().map(|request| request.text.as_str()).collect();
    assert_eq!(texts, ["T003: 3 attempts came to nothing"]);
}

#[test]
fn a_landing_counts_once_whether_the_plan_is_counted_before_or_after() {
    let progress = |finished| News::Progress { finished, total: 9 };
    for last in [vec![landed(1)], vec![progress(4), landed(1)], vec![landed(1), progress(3)]] {
        let first = [begun(1), progress(3), started(1, 1), ended(1, RunOutcome::Done, None)];
        assert_eq!(scene_of(first.into_iter().chain(last)).finished, 4);
    }
}

#[test]
fn the_last_screen_has_the_cost_and_what_is_left() {
    let summary = Summary {
        open_elsewhere: 0,
        needs_you_total: 0,
        trunk: "main".into(),
        scope: None,
        complete: false,
        landed: Vec::new(),
        attempts: 3,
        tests: 1,
        seconds: 61.5,
        cost_usd: Some(0.5.into()),
        counts: [(TaskState::Finished, 4), (TaskState::Waiting, 1), (TaskState::Blocked, 2)].into(),
        needs_you: vec![given_up(5)],
        in_the_way: Vec::new(),
        report: Some("/pier/report.html".into()),
        stopped: None,
    };
    assert_snapshot!(colourless(&ending::lines(&summary, 80)), @"
    unfinished 0 tasks landed on main in 1:01, for $0.50
                 3 attempts, 1 run of the test
                 left: 1 waiting, 2 blocked
                 report: /pier/report.html
     needs you T005 Write part 5 of the fares, and all its tests
                 3 attempts came to nothing
                 project-state task reopen T005
    ");
}

#[test]
fn what_is_kept_says_why() {
    let check = FailedCheck { command: "make".into(), cause: "exited".into(), output: "ok\n4 is not 5\n".into() };
    let news = [
        begun(2),
        started(1, 1),
        ended(1, RunOutcome::Done, None),
        landed(1),
        settled(
            2,
            Landing::SentBack(SentBack {
                cause: "the test failed".into(),
                failed_check: Some(check),
                ..SentBack::default()
            }),
        ),
        ended(3, RunOutcome::Failed, Some("the agent changed nothing outside the plan, and did not say why")),
        ended(4, RunOutcome::Asked, Some("Pounds or euros?")),
    ];
    let lines: Vec<String> = news.iter().flat_map(|news| record::lines(news, 3725, 80)).collect();
    assert_snapshot!(colourless(&lines), @"
    1:02:05     started 2 agents, landing on main
                          report: /pier/report.html
    1:02:05      landed T001 Write part 1 of the fares, and all its tests 0123456
    1:02:05   sent back T002 Write part 2 of the fares, and all its tests
                          the test failed
                          4 is not 5
    1:02:05      failed T003 Write part 3 of the fares, and all its tests
                          the agent changed nothing outside the plan, and did not
                          say why
                          log: /logs/1.log
    1:02:05       asked T004 Write part 4 of the fares, and all its tests
                          Pounds or euros?
    ");
}

#[test]
fn an_agents_escape_codes_never_reach_the_terminal() {
    let text = "10%\r\x1b[2J\x1b]0;title\x07\x1b[31mred\x1b[0m\tand\u{9b}2J\u{202e} plain\n\n";
    let scene = scene_of([begun(1), started(1, 1), said(1, text)]);
    assert_eq!(scene.seats[0].work.as_ref().unwrap().said, r"red and\u{9b}2J\u{202e} plain");
    let kept = record::lines(&ended(1, RunOutcome::Asked, Some(text)), 0, 80);
    assert_eq!(kept[1].trim_start(), r"10% red and\u{9b}2J\u{202e} plain");
}

#[test]
fn the_panel_fits_a_terminal_of_any_size() {
    let wide = "渡し船".repeat(100);
    let working = (1..=64).flat_map(|number| [started(number, 2), said(number, &wide)]);
    let asking = (1..=5).map(|number| ended(number, RunOutcome::Asked, Some(&wide)));
    let others = [News::Progress { finished: 9, total: 7 }, News::Stopping { cause: wide.clone() }];
    let scene = scene_of([begun(64)].into_iter().chain(working).chain(asking).chain(others));
    for (rows, columns) in [1, 2, 7, 24, 100].into_iter().flat_map(|rows| (2..150).map(move |columns| (rows, columns)))
    {
        let lines = panel::lines(&scene, Size { rows, columns }, at(4000));
        assert!(lines.len() < rows, "{rows} rows");
        assert!(lines.iter().all(|line| measure_text_width(line) < columns), "{columns} columns");
    }
}

#[test]
fn a_narrower_terminal_has_wrapped_the_last_panel() {
    let lines = ["", &"x".repeat(80), &"x".repeat(81)].map(String::from);
    assert_eq!([140, 80].map(|columns| screen::rows_taken(&lines, columns)), [3, 4]);
}
