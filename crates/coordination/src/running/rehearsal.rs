//! `run --dry-run`: what a run would do if every attempt succeeded and took as long as any other.

use std::collections::HashSet;

use project_state_base::Result;
use project_state_base::text::{as_typed, command_line};
use project_state_projector::model::{Description, Modifier};
use project_state_projector::work::PathSet;
use project_state_projector::{Node, View};
use project_state_workspace::closing::{ItemState, how_to_close};
use project_state_workspace::settings::UserCommand;
use schemars::JsonSchema;
use serde::Serialize;

use super::client::Assignment;
use super::preparation::Run;
use crate::board::{Life, Piece, Unit};
use crate::service::idleness::{Obstacle, reservation, survey};
use crate::workplace::{BenchSite, Workplace};

/// What a run would do.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Rehearsal {
    /// The trunk's name.
    pub trunk: String,
    /// The part of the plan; null for all of it.
    pub scope: Option<String>,
    /// How many tasks are open outside that part.
    pub open_elsewhere: usize,
    /// The work in order. All in one round can be done side by side.
    pub rounds: Vec<Vec<Portion>>,
    /// How many agents can be busy at once.
    pub most_agents: usize,
    /// What no agent would get, unless it only waits for such.
    pub left: Vec<Obstacle>,
    /// How many tasks would wait for those.
    pub stalled: usize,
    /// The commands that would run, each after its name: `setup`, `agent`, `test` and `on_land`.
    pub commands: Vec<(&'static str, String)>,
}

/// What one agent would get.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Portion {
    /// Its URI or its id.
    pub task: String,
    /// What people call it.
    pub title: Option<String>,
    /// How many of the plan's items that is.
    pub items: usize,
}

struct Item<'a> {
    node: Node<'a>,
    whole: Node<'a>,
    files: Vec<String>,
    closes_with_its_parts: bool,
}

/// It changes nothing.
pub fn rehearse(here: &Workplace<'_>, run: &Run) -> Result<Rehearsal> {
    let board = here.store.board()?;
    let lives = here.lives(&board);
    let (mut tasks, mut items, mut left, mut assumed) = (Vec::new(), Vec::new(), Vec::new(), HashSet::new());
    for (piece, life) in survey(&run.chooser(&lives))? {
        let is_held = |node: Node<'_>| node.withheld.is_some() || node.modifier.is_some_and(Modifier::stops_work);
        match (piece, life) {
            (_, Life::Finished) => {}
            (_, Life::Done(_) | Life::Landed(_) | Life::Claimed(_)) => _ = assumed.insert(piece.name()),
            (Piece::Task(_), Life::Free) => tasks.push(Portion::of(piece, 1)),
            (Piece::Item(node), Life::Free | Life::Blocked | Life::Behind) if !is_held(node) => items.push(node),
            _ => {
                let obstacle = Obstacle::of(piece, life, Some(&run.trunk));
                left.push(Obstacle {
                    detail: reservation(here, piece).map_or(obstacle.detail.clone(), |remark| remark.to_string()),
                    ..obstacle
                });
            }
        }
    }
    let (mut rounds, stalled) =
        here.plan.view()?.map_or(Ok((Vec::new(), 0)), |view| rounds(here, view, items, assumed, run.request.unit))?;
    rounds.resize_with(rounds.len().max(tasks.len().min(1)), Vec::new);
    rounds.iter_mut().take(1).for_each(|first| first.splice(..0, tasks.drain(..)).for_each(drop));
    let most_agents = rounds.iter().map(Vec::len).max().unwrap_or(0);
    Ok(Rehearsal {
        trunk: run.trunk.clone(),
        scope: run.scope(),
        open_elsewhere: run.open_elsewhere(here)?,
        rounds,
        most_agents,
        left,
        stalled,
        commands: commands(here, run)?,
    })
}

impl Portion {
    fn of(piece: Piece<'_>, items: usize) -> Self {
        Self { task: piece.name().into(), title: piece.title().map(String::from), items }
    }
}

/// Also gives the number of `nodes` that are in no round. `done` is what is taken as finished.
fn rounds<'a>(
    here: &Workplace<'_>,
    view: &'a View,
    nodes: Vec<Node<'a>>,
    mut done: HashSet<&'a str>,
    unit: Unit,
) -> Result<(Vec<Vec<Portion>>, usize)> {
    let mut open = Vec::new();
    for node in nodes {
        let entity = view.entity(node)?;
        let description = Description::of(&entity);
        let closes_with_its_parts = node.children().any(|part| !part.is_finished())
            && !description.has_checks()
            && matches!(how_to_close(here.project, &entity), Ok(ItemState::Closable));
        let Description { files, unit: whole, .. } = description;
        let whole = whole.filter(|_| unit == Unit::Group).and_then(|uri| view.node(&uri)).unwrap_or(node);
        open.push(((entity.priority, entity.rank), Item { node, whole, files, closes_with_its_parts }));
    }
    open.sort_by(|a, b| a.0.cmp(&b.0));
    let mut open: Vec<Item<'a>> = open.into_iter().map(|(_, item)| item).collect();

    let mut rounds = Vec::new();
    loop {
        let is_closed = |item: &mut Item<'a>| {
            item.closes_with_its_parts && view.has_prerequisites(item.node, |need| done.contains(need.name))
        };
        let closed = Vec::from_iter(open.extract_if(.., is_closed).map(|item| item.node.name));
        if !closed.is_empty() {
            done.extend(closed);
            continue;
        }
        let (mut round, mut busy) = (Vec::<(Node<'a>, Vec<&'a str>)>::new(), Vec::<String>::new());
        open.retain(|item| {
            let own = round.iter().position(|(whole, _)| whole.name == item.whole.name);
            let is_done =
                |need: Node<'_>| done.contains(need.name) || own.is_some_and(|own| round[own].1.contains(&need.name));
            let shares_a_file = || {
                own.is_none()
                    && !item.files.is_empty()
                    && !PathSet::of(&item.files).shared_with(&PathSet::of(&busy)).is_empty()
            };
            if !view.has_prerequisites(item.node, is_done) || shares_a_file() {
                return true;
            }
            busy.extend(item.files.iter().cloned());
            match own {
                Some(own) => round[own].1.push(item.node.name),
                None => round.push((item.whole, vec![item.node.name])),
            }
            false
        });
        if round.is_empty() {
            return Ok((rounds, open.len()));
        }
        done.extend(round.iter().flat_map(|(_, parts)| parts));
        let portion = |(whole, parts): (Node<'a>, Vec<&str>)| {
            let only = view.node(parts[0]).filter(|_| parts.len() == 1);
            Portion::of(Piece::Item(only.unwrap_or(whole)), parts.len())
        };
        rounds.push(round.into_iter().map(portion).collect());
    }
}

fn commands(here: &Workplace<'_>, run: &Run) -> Result<Vec<(&'static str, String)>> {
    let site = BenchSite::called("agent-N", here.project)?;
    let (scratch, budget) = (site.records.path("client"), run.request.limits.cost);
    let assignment =
        Assignment { order: "ORDER", root: &site.top, scratch: &scratch, tests: &run.tests, variables: &[], budget };
    let agent = command_line(&run.request.client.invocation(&assignment)?.words);
    let typed = |name, command: &Option<UserCommand>| Some((name, as_typed(&command.as_ref()?.words()?)));
    let tests = run.tests.iter().map(|test| ("test", test.clone()));
    Ok(typed("setup", &run.commands.setup)
        .into_iter()
        .chain([("agent", agent)])
        .chain(tests)
        .chain(typed("on_land", &run.commands.on_land))
        .collect())
}
