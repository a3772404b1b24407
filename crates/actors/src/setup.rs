//! The actor that sets a project up for agents, and examines the whole of it.

use std::sync::Arc;

use kameo::message::{Context, Message};
use project_state_base::{Checkup, Code, Error, Result};
use project_state_coordination::ignored_files;
use project_state_ledgers::{LedgerSurvey, observations};
use project_state_projector::{View, health};
use project_state_setup::{Client, Init, Installation, examine};
use schemars::JsonSchema;
use serde::Serialize;

use crate::call::{Call, Traced};
use crate::exports::export_problems;
use crate::observer::files::WRITE_LOCK;
use crate::project::Project;
use crate::reading::{Ledgers, read_ledgers};
use crate::stateless::stateless_actor;
use crate::survey;

pub(crate) struct SetupActor {
    pub(crate) project: Arc<Project>,
}

stateless_actor!(SetupActor);

/// `init`, and the clients that it names.
pub(crate) struct InitFor(pub(crate) Init, pub(crate) Vec<Client>);

/// What the other actors found, for this one to add to.
pub(crate) struct Examine {
    pub(crate) view: Result<Option<View>>,
    pub(crate) store: Vec<Error>,
    pub(crate) journey: Vec<Error>,
}

/// What `doctor` found.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Diagnosis {
    /// Whether no check has a problem.
    pub ok: bool,
    /// Each thing that was looked at.
    pub checks: Vec<Check>,
    /// Each kind of ledger that was looked for.
    pub ledgers: Vec<LedgerSurvey>,
}

/// One thing that was looked at.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Check {
    /// `key`, `locks`, `store`, `ledgers`, `paths`, `journey` or `agents`.
    pub name: &'static str,
    /// What was found there.
    #[serde(flatten)]
    pub found: Checkup,
}

impl SetupActor {
    /// Whether the project has a plan, and if it has none, a contract map of its packages.
    fn starter(&self, call: &Call) -> Result<(bool, Option<String>)> {
        let Ledgers { sources, layout, inventory } = read_ledgers(&self.project, call)?;
        if inventory.has_plan || !inventory.has_ledgers {
            return Ok((inventory.has_plan, None));
        }
        let declarations = layout.parse(&sources, &())?;
        declarations.findings.iter().for_each(|finding| call.notify(Code::Finding, finding));
        Ok((false, declarations.starter_map()))
    }
}

impl Message<Traced<InitFor>> for SetupActor {
    type Reply = Result<Installation>;

    async fn handle(
        &mut self,
        Traced(call, InitFor(init, clients)): Traced<InitFor>,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let (has_plan, own_map) = if init.starter { self.starter(&call)? } else { (true, None) };
        let installation = init.run_for(&clients, &self.project.root, has_plan, own_map)?;
        let written = installation.changes.iter().filter(|_| !init.uninstall).map(|change| change.path);
        let ignored = ignored_files(&self.project.root, written.collect()).join(", ");
        if !ignored.is_empty() {
            let remedy = "commit with `git add --force`, or run `init` in each";
            call.notify(
                Code::SetupIncomplete,
                format!("new worktrees will lack {ignored}, which git ignores; {remedy}"),
            );
        }
        Ok(installation)
    }
}

impl Message<Examine> for SetupActor {
    type Reply = Result<Diagnosis>;

    async fn handle(
        &mut self,
        Examine { view, store, journey }: Examine,
        _: &mut Context<Self, Self::Reply>,
    ) -> Self::Reply {
        let Project { root, store: runs, .. } = &*self.project;
        let mut ledgers = match &view {
            Ok(view) => health::findings(view.as_ref())?,
            Err(error) => Checkup::of_problems(Some(error.clone()).filter(|error| !store.contains(error))),
        };
        for problem in export_problems(&self.project).into_iter().filter(|it| view.as_ref().err() != Some(it)) {
            if problem.code == Code::ExportBehind {
                ledgers.notes.push(problem);
            } else {
                ledgers.notes.retain(|note| note.code != Code::LedgerMissing);
                ledgers.problems.push(problem);
            }
        }
        let surveys = self.project.ledger_files().survey();
        let Checkup { problems, notes } = survey::checkup(&surveys);
        ledgers.problems.extend(problems);
        // Before the findings, which can be many.
        ledgers.notes.splice(..0, notes);
        let paths = view.ok().flatten().map(|view| health::missing_paths(&view, |path| root.join(path).exists()));
        let locks = runs.held_locks().into_iter().chain(self.project.folder(observations::FOLDER).held(WRITE_LOCK));
        let checks = [
            ("key", Checkup::of_problems(runs.permission_problems())),
            ("locks", Checkup::of_notes(locks)),
            ("ledgers", ledgers),
            ("store", Checkup::of_problems(store)),
            ("paths", paths.transpose()?.unwrap_or_default()),
            ("journey", Checkup::of_problems(journey)),
            ("agents", examine(root)),
        ];
        let ok = checks.iter().all(|(_, found)| found.problems.is_empty());
        Ok(Diagnosis { ok, checks: checks.map(|(name, found)| Check { name, found }).into(), ledgers: surveys })
    }
}
