//! What agents are told: a skill for Claude Code, and the same words in `AGENTS.md`.

use std::ops::Range;

use project_state_base::{Digest, Result};

use crate::{File, Part, Text, unusable};

/// Raise it with any change to the words, and add the last block to [`EARLIER_BLOCKS`].
const VERSION: u32 = 2;
/// The SHA-256 of each earlier version's block, by which one that nobody edited is known.
const EARLIER_BLOCKS: [&str; 1] = ["e77b7208a09d901571d30a6934337c10bd84900ce45050412e87fa6111687870"];
const WORDS: &str = include_str!("../files/loop.md");
const BEGIN: &str = "<!-- project-state:begin v";
const END: &str = "<!-- project-state:end -->";
const FRONT_MATTER: &str = "---
name: project-state
description: Find, claim and finish work in this project without colliding with other agents. Use at the start of a session, before choosing work, and before calling work done.
---
";

pub(crate) const SKILL: Part = Part {
    path: ".claude/skills/project-state/SKILL.md",
    with_ours: |file, remarks| match file.text {
        Some(text) if !text.contains(BEGIN) => {
            remarks.push(format!("{} is your own, and stays", file.path));
            Ok(Some(text.into()))
        }
        text => with_block(&File { text: text.or(Some(FRONT_MATTER)), ..*file }, remarks),
    },
    without_ours: |file, remarks| {
        Ok(without_block(file, remarks)?.filter(|rest| rest.replace('\r', "") != FRONT_MATTER))
    },
};

pub(crate) const AGENTS: Part = Part { path: "AGENTS.md", with_ours: with_block, without_ours: without_block };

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

fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn block(newline: &str) -> String {
    format!("{BEGIN}{VERSION} -->\n{WORDS}{END}").replace('\n', newline)
}

/// Whether `found` is our block of this or an earlier version, as we wrote it.
fn is_unedited(found: &str) -> bool {
    let found = found.replace('\r', "");
    found == block("\n") || EARLIER_BLOCKS.contains(&Digest::of(found).to_string().as_str())
}

fn stays(file: &File<'_>) -> String {
    format!("our section of {} was edited, or is newer, and stays", file.path)
}

fn with_block(file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
    let mut text = file.text.unwrap_or_default().to_owned();
    let newline = newline(&text);
    let block = block(newline);
    match find(file)? {
        None if text.is_empty() => text = format!("{block}{newline}"),
        None => text += &format!("{newline}{block}{newline}"),
        Some(span) if is_unedited(&text[span.clone()]) => text.replace_range(span, &block),
        Some(_) => remarks.push(stays(file)),
    }
    Ok(Some(text))
}

fn without_block(file: &File<'_>, remarks: &mut Vec<String>) -> Result<Text> {
    let (Some(text), Some(span)) = (file.text, find(file)?) else { return Ok(file.text.map(String::from)) };
    if !is_unedited(&text[span.clone()]) {
        remarks.push(stays(file));
        return Ok(Some(text.into()));
    }
    let (before, after, newline) = (&text[..span.start], &text[span.end..], newline(text));
    let after = after.strip_prefix(newline).unwrap_or(after);
    // The line break before it is ours too, unless the user's own text needs it now.
    let trimmed = before.strip_suffix(newline).filter(|rest| after.is_empty() || rest.ends_with('\n'));
    Ok(Some(format!("{}{after}", trimmed.unwrap_or(before))).filter(|rest| !rest.is_empty()))
}
