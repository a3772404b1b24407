//! Seeded random files of boxes: what keeps a URI, what closing changes, and that every plan can be finished.

use std::collections::BTreeMap;

use fastrand::Rng;
use project_state_ledgers::model::{Class, Withheld};
use project_state_ledgers::{Catalog, Closing};
use project_state_ledgers::{Source, Sources};
use project_state_projector::model::Entity;

use crate::project;

const FILES: [&str; 4] = ["specs/001-a/tasks.md", "openspec/changes/a/tasks.md", ".kiro/specs/a/tasks.md", "TODO.md"];
const SEEDS: u64 = 150;
const WORDS: [&str; 6] =
    ["Add C++", "Add C#", "運賃を決める", "Fix `a[0]`", "Round every single fare to whole cents", "é"];

/// A box, or now and then another line. No two have the same `serial`, which is in the text.
fn random_line(rng: &mut Rng, serial: usize) -> String {
    let mut pick = |choices: &[&str]| choices[rng.usize(..choices.len())].replace('N', &serial.to_string());
    let start = [
        pick(&["", "", "  ", "\t", "    "]),
        pick(&["- ", "* ", "+ ", "1. "]),
        pick(&["[ ]", "[ ]", "[x]", "[X]", "[~]", "[]"]),
    ];
    let label = [pick(&["", "", "", "* "]), pick(&[" ", " TN ", " **TN** [P] ", " 1.N ", " N. (P) "]), pick(&WORDS)];
    let a_box = format!("{}{} #{serial};", start.concat(), label.concat());
    pick(&[&a_box, &a_box, &a_box, &a_box, &a_box, "", "  - a detail", "## Phase N: User Story N", "## N. Part"])
}

fn text_of(lines: &[String], seed: u64) -> String {
    let (start, line_end) = [("", "\n"), ("\u{feff}", "\r\n"), ("", "\r")][seed as usize / 4 % 3];
    format!("{start}{}", lines.join(line_end))
}

/// The boxes, by the serial in their text.
fn boxes(path: &str, text: &str) -> BTreeMap<String, Entity> {
    let serial = |entity: &Entity| Some(entity.title.as_ref()?.split_once(';')?.0.rsplit_once('#')?.1.to_owned());
    project(&[(path, text)]).0.entities.into_iter().filter_map(|entity| Some((serial(&entity)?, entity))).collect()
}

#[test]
fn inserting_ticking_and_reordering_other_boxes_changes_no_uri() {
    let mut compared = 0;
    for seed in 0..36 {
        let (mut rng, path) = (Rng::with_seed(seed), FILES[seed as usize % 4]);
        let mut lines = Vec::from_iter((1..15).map(|serial| random_line(&mut rng, serial)));
        let before = boxes(path, &text_of(&lines, seed));
        for serial in 100..106 {
            let [here, there] = [(); 2].map(|()| rng.usize(..lines.len()));
            match rng.u8(..3) {
                0 => lines.insert(here, random_line(&mut rng, serial)),
                1 => lines[here] = lines[here].replacen("[ ]", "[x]", 1),
                _ => lines.swap(here, there),
            }
            let after = boxes(path, &text_of(&lines, seed));
            for (serial, entity) in &before {
                assert_eq!(after[serial].uri, entity.uri, "seed {seed}");
                compared += 1;
            }
        }
    }
    assert!(compared > 1200);
}

#[test]
fn closing_changes_exactly_one_mark_and_every_plan_can_be_finished() {
    let layout = Catalog::standard().layout(&Sources::default());
    let mut closed = 0;
    for seed in 0..36 {
        let (mut rng, path) = (Rng::with_seed(seed), FILES[seed as usize % 4]);
        let mut lines = Vec::from_iter((1..20).map(|serial| random_line(&mut rng, serial)));
        loop {
            let text = text_of(&lines, seed);
            let projected = project(&[(path, &text)]);
            let Some(ready) = rng.choice(&projected.0.next_buildable) else {
                let is_open_work = |it: &&Entity| it.is_work() && it.status.as_str() != "VERIFIED";
                assert_eq!(projected.0.entities.iter().find(is_open_work), None, "seed {seed}:\n{text}");
                break;
            };
            let (serial, item) = boxes(path, &text).into_iter().find(|(_, it)| it.uri == ready.uri).unwrap();
            let Ok(Some(Closing::Edit(edited))) = layout.close(&Source::new(path, text), &item, &Sources::default())
            else {
                panic!("seed {seed}: {} was not closed", item.uri);
            };
            let line = lines.iter().position(|line| line.ends_with(&format!("#{serial};"))).unwrap();
            let (open, shut) = (lines[line].find('[').unwrap() + 1, lines[line].find(']').unwrap());
            let is_it = |mark: &&str| {
                let mut expected = lines.clone();
                expected[line].replace_range(open..shut, mark);
                text_of(&expected, seed).as_bytes() == edited
            };
            let mark = ["x", "X"].into_iter().find(is_it).unwrap_or_else(|| panic!("seed {seed}: {}", item.uri));
            lines[line].replace_range(open..shut, mark);
            closed += 1;
        }
    }
    assert!(closed > 120);
}

/// A line of a plan whose author says much beside the boxes. `N` is its serial, and `A` and `B` are any numbers.
fn remarking_line(rng: &mut Rng, serial: usize) -> String {
    const LINES: [&str; 30] = [
        "- [ ] TN Work",
        "- [ ] TN [P] Work",
        "- [ ] TN [P] Work",
        "- [ ] TN [P] [USA] Write a failing test",
        "  - [ ] TN Part",
        "- [ ] N. (P) Work",
        "- [ ]* N. Extra",
        "- [x] TN Work",
        "- [ ] TN Work (deferred)",
        "- [ ] ~~TN Work~~",
        "- [ ] TN Manual test: sail",
        "- [ ] TN Work (blocked on the bank)",
        "  - Depends: none",
        "  - Depends: none",
        "## Phase N: User Story A",
        "## Phase A: User Story N",
        "## Phase N: Part",
        "## Part N",
        "## Future work",
        "### Tests",
        "### Task N: Work",
        "## Success criteria",
        "**Depends on**: USA",
        "**Status**: in progress",
        "## Dependencies\n- USA depends on USB",
        "## Dependencies\n- Phase A depends on Phase B",
        "## Dependencies\nUSA → USB → Phase A",
        "## Dependencies\n| Story | Depends on |\n| USA | Phase B |",
        "## Dependencies\n```\nUSA\n ▼\nPhase B\n```",
        "## Dependencies\n- Phase A depends on all stories",
    ];
    let line = LINES[rng.usize(..LINES.len())].replace('N', &serial.to_string());
    line.replace('A', &rng.u8(1..12).to_string()).replace('B', &rng.u8(1..12).to_string())
}

#[test]
fn whatever_an_author_says_of_order_and_marks_the_plan_can_be_finished() {
    let layout = Catalog::standard().layout(&Sources::default());
    let mut closed = 0;
    for seed in 0..SEEDS {
        let (mut rng, path) = (Rng::with_seed(seed), FILES[seed as usize % 4]);
        let lines: Vec<String> = (1..30).map(|serial| remarking_line(&mut rng, serial)).collect();
        let mut text = lines.join("\n");
        loop {
            let projection = project(&[(path, &text)]).0;
            let is_fault = |class| matches!(class, Class::CircularDependency | Class::RepeatedId);
            assert!(!projection.findings.iter().any(|finding| is_fault(finding.class)), "seed {seed}:\n{text}");
            let is_open = |task: &&Entity| {
                task.is_work() && task.status.as_str() != "VERIFIED" && task.withheld != Some(Withheld::SetAside)
            };
            // Somebody does what is offered, and a person sees to what is held.
            let is_next = |task: &&Entity| {
                let is_held = task.withheld.is_some() || task.modifier.is_some();
                is_held || projection.next_buildable.iter().any(|ready| ready.uri == task.uri)
            };
            let open: Vec<&Entity> = projection.entities.iter().filter(is_open).collect();
            let Some(task) = open.iter().copied().find(is_next) else {
                assert_eq!(open.first().map(|task| &task.uri), None, "seed {seed}:\n{text}");
                break;
            };
            let Ok(Some(Closing::Edit(edited))) = layout.close(&Source::new(path, text), task, &Sources::default())
            else {
                panic!("seed {seed}: {} was not closed", task.uri);
            };
            text = String::from_utf8(edited).unwrap();
            closed += 1;
        }
    }
    assert!(closed > 4 * SEEDS);
}

#[test]
fn no_mix_of_markdowns_pieces_stops_a_reader() {
    const PIECES: [&str; 50] = [
        "\n## Dependencies\n",
        "\n### Task 1",
        "\n## Phase 1",
        "US1",
        "-US",
        "→",
        "▼",
        "~~",
        "（",
        "✅",
        "deferred",
        "BLOCKED",
        "依賴",
        ". ",
        "\n",
        "\n",
        "\n",
        "\r",
        "- [ ] ",
        "- [x]",
        "  ",
        "# ",
        "## ",
        "---\n",
        "```",
        "<!--",
        "-->",
        "T001",
        "1.1",
        "[P]",
        "**",
        "\\",
        "é",
        "\u{a0}",
        "depends on ",
        "–",
        "\"waves\"",
        "Status",
        ": ",
        "|",
        "id: a\n",
        "===\n",
        "(",
        "]",
        "a/b.rs",
        "> ",
        "superseded by ",
        "## Description\n",
        "<!-- AC:END -->\n",
        "<!-- AC:BEGIN -->\n",
    ];
    let others = ["backlog/tasks/task-1.md", "docs/adr/1.md", "specs/002-b/spec.md", "backlog/config.yml"];
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let text = String::from_iter((0..rng.usize(..60)).map(|_| PIECES[rng.usize(..PIECES.len())]));
        let task = format!("---\nid: task-2\n---\n{text}");
        let files =
            FILES.iter().chain(&others).map(|path| (*path, &*text)).chain([("backlog/tasks/task-2.md", &*task)]);
        assert!(project(&Vec::from_iter(files)).uris().contains(&"task://backlog/task-2"), "seed {seed}");
    }
}
