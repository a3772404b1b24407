//! What agents are told: a skill for Claude Code, and the same words in `AGENTS.md`.

use std::ops::Range;
use std::path::Path;

use jsonc_parser::cst::CstInputValue;
use project_state_base::{Digest, Result};

use crate::blocks::{self, newline};
use crate::json_file::{self, Syntax};
use crate::part::{self, File, Part, Text, unusable};

/// Raise it with any change to the words, and add the last block to [`EARLIER_BLOCKS`].
const VERSION: u32 = 4;
/// The SHA-256 of each earlier version's block, by which one that nobody edited is known.
const EARLIER_BLOCKS: [&str; 3] = [
    "e77b7208a09d901571d30a6934337c10bd84900ce45050412e87fa6111687870",
    "5fb587990beb27e71dd1c687ff6bbdbf92873a44f730f586e20262aa012a1249",
    "c133ad797c34ce5328434d5e950733f97995ae0275ac7572cf9dad40dce1f41a",
];
const WORDS: &str = include_str!("../files/loop.md");
const AGENTS_FILE: &str = "AGENTS.md";
const CLAUDE_FILE: &str = "CLAUDE.md";
/// Some clients read `CLAUDE.md` only where there is no `AGENTS.md`, so one that is wholly ours starts with this.
const SIGNPOST: &str = "Read `CLAUDE.md` first: it has this project's own instructions.\n";
const BEGIN: &str = "<!-- project-state:begin v";
const END: &str = "<!-- project-state:end -->";
const FRONT_MATTER: &str = "---
name: project-state
description: Find, claim and finish work in this project without colliding with other agents. Use at the start of a session, before choosing work, and before calling work done.
---
";

/// Claude Code's skill.
pub(crate) struct Skill;

impl Part for Skill {
    fn path(&self, _: &Path) -> &'static str {
        ".claude/skills/project-state/SKILL.md"
    }

    fn with_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
        match file.text {
            Some(text) if !text.contains(BEGIN) => {
                remarks.push(format!("{} is your own, and stays", file.path));
                Ok(Some(text.into()))
            }
            text => with_block(&File { text: text.or(Some(FRONT_MATTER)), ..*file }, remarks),
        }
    }

    fn without_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
        Ok(without_block(file, remarks)?.filter(|rest| rest.replace('\r', "") != FRONT_MATTER))
    }
}

/// Our section of `AGENTS.md`, which all clients share.
pub(crate) struct Section;

impl Part for Section {
    fn path(&self, _: &Path) -> &'static str {
        AGENTS_FILE
    }

    fn with_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
        let needs_signpost = has_claude_file(file.root) && without_block(file, &mut Vec::new())?.is_none();
        with_block(&File { text: if needs_signpost { Some(SIGNPOST) } else { file.text }, ..*file }, remarks)
    }

    fn without_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
        Ok(without_block(file, remarks)?.filter(|rest| rest.replace('\r', "") != SIGNPOST))
    }
}

fn has_claude_file(root: &Path) -> bool {
    root.join(CLAUDE_FILE).is_file() && !part::is_same_file(root, CLAUDE_FILE, AGENTS_FILE)
}

/// The setting with which OpenCode goes on loading `CLAUDE.md` beside an `AGENTS.md` that is wholly ours.
pub(crate) struct OpenCodeInstructions;

impl OpenCodeInstructions {
    pub(crate) const PATHS: [&str; 2] = ["opencode.json", "opencode.jsonc"];
    const KEY: &str = "instructions";
}

impl Part for OpenCodeInstructions {
    fn path(&self, root: &Path) -> &'static str {
        Self::PATHS[usize::from(root.join(Self::PATHS[1]).exists())]
    }

    fn with_ours(&self, file: &File<'_>, _: &mut Vec<String>) -> Result<Text> {
        let agents = part::read(file.root, AGENTS_FILE)?;
        let users_own =
            Section.without_ours(&File { path: AGENTS_FILE, text: agents.as_deref(), ..*file }, &mut Vec::new())?;
        let is_needed = has_claude_file(file.root) && users_own.is_none();
        json_file::edit(file, Syntax::WithComments, |root| {
            let listed = json_file::member(root, Self::KEY)?.map(|list| list.to_string());
            if is_needed && !listed.is_some_and(|listed| listed.contains(CLAUDE_FILE)) {
                root.array_value_or_create(Self::KEY).ok_or("`instructions` is not a list")?.append(CLAUDE_FILE.into());
            }
            Ok(())
        })
    }

    fn without_ours(&self, file: &File<'_>, _: &mut Vec<String>) -> Result<Text> {
        json_file::edit(file, Syntax::WithComments, |root| {
            let only_ours = root.get(Self::KEY).filter(|list| json_file::holds(list, &vec![CLAUDE_FILE].into()));
            only_ours.into_iter().for_each(|list| list.remove());
            Ok(())
        })
    }
}

/// The setting without which Gemini CLI reads only `GEMINI.md`.
pub(crate) struct GeminiContext;

impl GeminiContext {
    pub(crate) const PATH: &str = ".gemini/settings.json";

    fn file_names() -> CstInputValue {
        vec!["GEMINI.md", AGENTS_FILE].into()
    }
}

impl Part for GeminiContext {
    fn path(&self, _: &Path) -> &'static str {
        Self::PATH
    }

    fn with_ours(&self, file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
        json_file::edit(file, Syntax::WithComments, |root| {
            let context = json_file::object(root, "context")?;
            match json_file::member(&context, "fileName")? {
                None => drop(context.append("fileName", Self::file_names())),
                Some(names) if names.to_string().contains(&format!("{AGENTS_FILE:?}")) => {}
                // If we added to the user's list, `--uninstall` could not tell whose entry it is.
                Some(_) => remarks.push(format!(
                    "{} has a `context.fileName` of your own; add {AGENTS_FILE} to it, or Gemini CLI will not read that",
                    file.path
                )),
            }
            Ok(())
        })
    }

    fn without_ours(&self, file: &File<'_>, _: &mut Vec<String>) -> Result<Text> {
        json_file::edit(file, Syntax::WithComments, |root| {
            let names = root.object_value("context").and_then(|context| context.get("fileName"));
            if let Some(names) = names.filter(|names| json_file::holds(names, &Self::file_names())) {
                names.remove();
                json_file::remove_if_empty(root, "context");
            }
            Ok(())
        })
    }
}

/// Where our block is.
fn find(file: &File<'_>) -> Result<Option<Range<usize>>> {
    let text = file.text.unwrap_or_default();
    match (
        text.match_indices(BEGIN).collect::<Vec<_>>().as_slice(),
        text.match_indices(END).collect::<Vec<_>>().as_slice(),
    ) {
        ([], []) => Ok(None),
        ([(start, _)], [(end, _)]) if start < end => Ok(Some(*start..end + END.len())),
        _ => Err(unusable(file.path, "its project-state:begin and project-state:end markers do not make one pair")),
    }
}

fn block() -> String {
    format!("{BEGIN}{VERSION} -->\n{WORDS}{END}")
}

/// Whether `found` is our block of this or an earlier version, as we wrote it.
fn is_unedited(found: &str) -> bool {
    let found = found.replace('\r', "");
    found == block() || EARLIER_BLOCKS.contains(&Digest::of(found).to_string().as_str())
}

fn edited_section_stays(file: &File<'_>) -> String {
    format!("our section of {} was edited, or is newer, and stays", file.path)
}

fn with_block(file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
    let mut text = file.text.unwrap_or_default().to_owned();
    match find(file)? {
        None => text = blocks::appended(&text, &block()),
        Some(span) if is_unedited(&text[span.clone()]) => {
            text.replace_range(span, &block().replace('\n', newline(&text)))
        }
        Some(_) => remarks.push(edited_section_stays(file)),
    }
    Ok(Some(text))
}

fn without_block(file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
    let (Some(text), Some(span)) = (file.text, find(file)?) else { return Ok(file.text.map(String::from)) };
    if !is_unedited(&text[span.clone()]) {
        remarks.push(edited_section_stays(file));
        return Ok(Some(text.into()));
    }
    Ok(blocks::removed(text, span))
}
