//! Where Backlog.md keeps its tasks, and what their statuses mean.

use std::collections::HashSet;

use crate::choice::{is_same_name, normalised_name};
use crate::declarations::Declarations;
use crate::formats::markdown::front_matter;
use crate::model::{Class, Finding, Status};
use crate::paths;
use crate::pattern::Pattern;
use crate::source::Source;

const ROOT_CONFIG: &str = "backlog.config.yml";
const USUAL_FOLDERS: [&str; 2] = ["backlog", ".backlog"];
const USUAL_STATUSES: [&str; 3] = ["To Do", "In Progress", "Done"];
/// Beside the first status and the default one, these mean that nobody has begun.
const NOT_BEGUN: [&str; 8] = ["todo", "backlog", "open", "new", "ready", "planned", "next", "pending"];
/// A status with one of these in it means that the work is done, and has yet to be accepted.
const IN_REVIEW: [&str; 5] = ["review", "test", "qa", "done", "verif"];

pub(super) struct Config {
    folders: Vec<String>,
    prefix: String,
    /// The statuses in their order. There is at least one.
    statuses: Vec<String>,
    default_status: Option<String>,
    fault: Option<Finding>,
}

/// The paths that the config can have, the one that wins first.
pub(super) fn config_paths() -> Vec<String> {
    let in_folders = USUAL_FOLDERS.iter().flat_map(|folder| ["yml", "yaml"].map(|it| format!("{folder}/config.{it}")));
    [ROOT_CONFIG.into()].into_iter().chain(in_folders).collect()
}

impl Config {
    pub(super) fn find<'a>(file: impl Fn(&str) -> Option<&'a Source>) -> Self {
        let found = config_paths().into_iter().find_map(|path| file(&path));
        let text = found.and_then(|file| file.input().lossy_text().ok()).unwrap_or_default();
        let mut fault = None;
        // The tool reads its config a key at a time, so a fault in one key spoils no other.
        let mut values = |key: &str| {
            let path = found?.path();
            let start = text.lines().position(|line| line.strip_prefix(key).is_some_and(|it| it.starts_with(':')))?;
            let lines = text.lines().skip(start).enumerate();
            let entry = lines.take_while(|(at, line)| *at == 0 || !line.starts_with(char::is_alphabetic));
            let yaml = "\n".repeat(start) + &Vec::from_iter(entry.map(|(_, line)| line)).join("\n");
            let consequence = format!("so the usual `{key}` is taken");
            let keys = front_matter::parse(path, yaml)
                .map_err(|error| fault = Some(Finding::of_error(Class::WrongShape, path, &error, &consequence)));
            Some(front_matter::texts(keys.ok()?.get(key))).filter(|values| !values.is_empty())
        };
        let statuses = values("statuses").unwrap_or_else(|| USUAL_STATUSES.map(String::from).into());
        let [named_folder, prefix, default_status] =
            ["backlog_directory", "task_prefix", "default_status"].map(|key| values(key)?.pop());
        let own_folder = found.and_then(|file| file.path().rsplit_once('/')).map(|(folder, _)| folder.to_owned());
        let folder = own_folder.or(named_folder.and_then(|folder| paths::inside(&folder)));
        let folders = folder.map_or_else(|| USUAL_FOLDERS.map(String::from).into(), |folder| vec![folder]);
        Self { folders, prefix: prefix.unwrap_or("task".into()), statuses, default_status, fault }
    }

    pub(super) fn task_files(&self) -> Vec<Pattern> {
        let in_any_case = |letter: char| match letter.is_ascii_alphabetic() {
            true => format!("[{}{}]", letter.to_ascii_lowercase(), letter.to_ascii_uppercase()),
            false => globset::escape(&letter.to_string()),
        };
        let name = String::from_iter(self.prefix.chars().map(in_any_case));
        let folders = self.folders.iter().flat_map(|folder| ["tasks", "completed"].map(|it| format!("{folder}/{it}")));
        let pattern = |folder: String| {
            Pattern::under(&folder, &format!("{name}-*.md")).shown_as(format!("{folder}/{}-*.md", self.prefix))
        };
        folders.map(pattern).collect()
    }

    /// The one status that means finished.
    pub(super) fn last_status(&self) -> &str {
        self.statuses.last().map_or("", String::as_str)
    }

    pub(super) fn is_finished(&self, status: &str) -> bool {
        status.trim().to_lowercase() == self.last_status().to_lowercase()
    }

    /// Gives each task that is not in `completed/` the meaning of its status.
    pub(super) fn settle_statuses(self, declarations: &mut Declarations) {
        let mut unknown = HashSet::new();
        for task in &mut declarations.entities {
            let origin = task.origin();
            let Some(progress) = task.progress.as_mut().filter(|it| it.status != Status::Verified) else { continue };
            let Some(word) = &progress.stage else { continue };
            progress.status = self.meaning(word);
            if !self.statuses.iter().any(|known| is_same_name(known, word)) && unknown.insert(word.clone()) {
                let message = format!("`{word}` is not one of the statuses, so a task that has it is not finished");
                declarations.findings.push(Finding::new(Class::UnknownWord, &task.entity.uri, origin, message));
            }
        }
        declarations.findings.extend(self.fault);
    }

    fn meaning(&self, status: &str) -> Status {
        let word = normalised_name(status);
        let mut first = self.statuses.first().into_iter().chain(&self.default_status);
        if self.is_finished(status) {
            Status::Verified
        } else if NOT_BEGUN.contains(&&*word) || first.any(|first| is_same_name(first, status)) {
            Status::Planned
        } else if IN_REVIEW.iter().any(|part| word.contains(part)) {
            Status::InReview
        } else {
            Status::Wip
        }
    }
}
