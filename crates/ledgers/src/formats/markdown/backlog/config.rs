//! Where Backlog.md keeps its tasks, and which statuses they can have.

use super::statuses::Statuses;
use crate::formats::markdown::front_matter;
use crate::model::{Class, Finding};
use crate::paths;
use crate::pattern::Pattern;
use crate::source::Source;

const ROOT_CONFIG: &str = "backlog.config.yml";
const USUAL_FOLDERS: [&str; 2] = ["backlog", ".backlog"];

pub(super) struct Config {
    folders: Vec<String>,
    prefix: String,
    pub(super) statuses: Statuses,
    pub(super) fault: Option<Finding>,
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
        let statuses = values("statuses");
        let [named_folder, prefix, default_status] =
            ["backlog_directory", "task_prefix", "default_status"].map(|key| values(key)?.pop());
        let own_folder = found.and_then(|file| file.path().rsplit_once('/')).map(|(folder, _)| folder.to_owned());
        let folder = own_folder.or(named_folder.and_then(|folder| paths::inside(&folder)));
        let folders = folder.map_or_else(|| USUAL_FOLDERS.map(String::from).into(), |folder| vec![folder]);
        Self {
            folders,
            prefix: prefix.unwrap_or("task".into()),
            statuses: Statuses::new(statuses, default_status),
            fault,
        }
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
}
