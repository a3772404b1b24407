//! `.beads/issues.jsonl`: the export of beads, one item on each line.

mod folder;
mod item;

use std::borrow::Cow;
use std::cmp::Reverse;

use project_state_base::text::shell_word;
use project_state_base::{Error, Input, JsonBounds, Place, Result, is_conflict_marker, limits, without_position};
use serde_json::Value;

use self::folder::{Folder, custom_statuses};
use self::item::{Export, is_unfinished, item};
use super::{Task, left_out};
use crate::declarations::Declarations;
use crate::ledger::{Closing, Context, Database, Ledger};
use crate::model::{Class, Entity, Finding, Kind, Origin};
use crate::pattern::{Files, Pattern};
use crate::source::{Source, Sources};

pub(crate) struct Beads;

impl Ledger for Beads {
    fn name(&self) -> &'static str {
        "beads"
    }

    fn side_files(&self, found: &Sources) -> Vec<String> {
        Folder::find(|path| found.get(path)).side_files()
    }

    fn files(&self, side_files: &Sources) -> Vec<Pattern> {
        Folder::find(|path| side_files.get(path)).exports().iter().map(|path| Pattern::path(path)).collect()
    }

    fn database(&self, side_files: &Sources) -> Option<Database> {
        Some(Folder::find(|path| side_files.get(path)).database())
    }

    fn shared_folders(&self, worktree: &dyn Files, main: &dyn Files) -> Vec<String> {
        folder::shared(worktree, main)
    }

    fn has_open_work(&self, file: Input<'_>) -> bool {
        file.lossy_text().map_or(true, |content| lines(&content).any(|(line, _)| is_unfinished(line)))
    }

    fn is_enough(&self) -> bool {
        true
    }

    fn is_work(&self, _: Kind) -> bool {
        true
    }

    fn lists_each_file(&self) -> bool {
        true
    }

    fn close(&self, _: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        let id = item.uri.body().strip_prefix("beads/").unwrap_or_default();
        Ok(Some(Closing::Run(format!("bd close {}", shell_word(id)))))
    }

    fn read(&self, source: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        let folder = Folder::find(|path| context.file(path));
        let mut preferred = folder.exports().into_iter().take_while(|path| path != source.path());
        if preferred.any(|path| context.file(&path).is_some()) {
            return Ok(());
        }
        let findings = &mut declarations.findings;
        let custom = context.file(&folder.config()).map(|config| custom_statuses(config, findings)).unwrap_or_default();
        let content = content(source.input())?;
        // Decoding copies the text only where it has to change something.
        let may_have_replacements = matches!(content, Cow::Owned(_));

        let file = Origin::file(source.path());
        let mut items = Vec::new();
        for (line, number) in lines(&content) {
            let origin = file.node(Some(number), &format!("/{}", number - 1));
            if may_have_replacements && line.contains(char::REPLACEMENT_CHARACTER) {
                let message = "this line has bytes that are not UTF-8, which are read as `\u{fffd}`; export it again";
                findings.push(Finding::in_file(Class::WrongShape, origin.clone(), message));
            }
            match item(line, &origin) {
                Ok(item) => items.extend(item),
                Err(_) if is_conflict_marker(line) => {
                    let message = "this is a merge-conflict marker; finish the merge";
                    findings.push(Finding::in_file(Class::MergeConflict, origin, message));
                }
                Err(cause) => findings.push(left_out(origin, &cause)),
            }
            Finding::require_few(findings)?;
        }

        // A union merge leaves two lines for one id, and the one that is declared first wins.
        items.sort_by_cached_key(|item| Reverse(item.updated_at()));
        let export = Export::of(&items, custom);
        for item in &items {
            match serde_json::from_str::<Value>(item.line) {
                Ok(node) => {
                    let mut task = Task::new(item.uri(), item.origin.clone(), &node, findings)?;
                    item.describe(&mut task, &export, &mut declarations.groups);
                    declarations.entities.push(task.declared);
                }
                Err(cause) => findings.push(left_out(item.origin.clone(), &without_position(&cause))),
            }
        }
        Ok(())
    }
}

/// The lines that are not blank, each with its number from 1.
fn lines(content: &str) -> impl Iterator<Item = (&str, usize)> + Clone {
    let line_end = if content.contains('\n') { '\n' } else { '\r' };
    content.split(line_end).zip(1..).filter(|(line, _)| !line.trim().is_empty())
}

/// The text of a file that is within the limits.
fn content(input: Input<'_>) -> Result<Cow<'_, str>> {
    let content = input.lossy_text()?;
    let too_many = lines(&content).nth(limits::ENTITIES).map(|(_, number)| (number, limits::too_many_entities()));
    match too_many.or_else(|| JsonBounds::FILE.first_line_past(lines(&content))) {
        Some((number, fault)) => {
            let error = Error::new(input.code, fault, "shorten or remove that item in beads, then export again");
            Err(error.at(Place::line(input.name, number)))
        }
        None => Ok(content),
    }
}
