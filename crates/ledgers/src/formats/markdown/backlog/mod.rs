//! Backlog.md: a file for each task, in `backlog/tasks/` and `backlog/completed/`. Drafts and the archive are not read.

mod closing;
mod config;
mod links;
mod statuses;
mod task;

use std::time::Duration;

use project_state_base::Result;

use self::config::Config;
use crate::declarations::Declarations;
use crate::formats::marking::heed_title;
use crate::ledger::{Closing, Context, Ledger, Role};
use crate::model::{Entity, Kind};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

pub(crate) struct Backlog;

impl Ledger for Backlog {
    fn name(&self) -> &'static str {
        "backlog"
    }

    fn role(&self) -> Role {
        Role::Plan
    }

    fn is_enough(&self) -> bool {
        true
    }

    fn is_work(&self, _: Kind) -> bool {
        true
    }

    fn side_files(&self, _: &Sources) -> Vec<String> {
        config::config_paths()
    }

    fn files(&self, side_files: &Sources) -> Vec<Pattern> {
        Config::find(|path| side_files.get(path)).task_files()
    }

    fn read(&self, file: &Source, _: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        task::read(file, declarations)
    }

    fn settle(&self, sources: &Sources, declarations: &mut Declarations) {
        let config = Config::find(|path| sources.get(path));
        config.statuses.settle(declarations);
        declarations.entities.iter_mut().for_each(heed_title);
        declarations.findings.extend(config.fault);
        links::resolve(declarations);
    }

    fn close(&self, file: &Source, _: &Entity, context: &Context<'_>) -> Result<Option<Closing>> {
        closing::close(file, &Config::find(|path| context.file(path)).statuses)
    }

    fn lock(&self, item: &Entity) -> Option<(String, Duration)> {
        let folder = item.source_ledger.rsplitn(3, '/').last()?;
        let id = item.uri.body().split_once('/')?.1.split('+').next()?;
        let key = id.replace(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c), "-");
        Some((format!("{folder}/.locks/task-{key}"), Duration::from_secs(10)))
    }
}
