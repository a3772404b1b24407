//! The list of packages, and what a change affects: as tables, and as the outputs of a GitHub Actions step.

use std::fs::OpenOptions;
use std::io::Write;
use std::sync::Arc;

use project_state_base::text::{command_line, first_few};
use project_state_base::{Code, Error, Place, Result};
use project_state_coordination::Purpose;
use project_state_coordination::service::worktrees::claimed_commits;
use project_state_projector::model::Uri;
use project_state_projector::query::{Affected, AffectedRequest, Job, PackageList};
use project_state_workspace::SourceFiles;
use serde_json::{Value, json};

use super::explanations::{Titles, title_of};
use crate::context::Context;
use crate::text::{TITLE, blocks, printable, table};

/// GitHub refuses a larger matrix.
const MOST_JOBS: usize = 256;

/// The change that the flags stand for. Unless `files` are named, the pipeline adds those that git finds.
pub(super) fn request(context: &Context<'_>, base: Option<&str>, files: Option<&[String]>) -> AffectedRequest {
    let project = context.project;
    let (files, bases, unknown_changes) = match (files, base) {
        (Some(files), _) => (files.iter().flat_map(|argument| project.files_named(argument)).collect(), None, None),
        (None, Some(base)) => (Vec::new(), Some(vec![base.into()]), None),
        // Agents are told to commit before they test.
        (None, None) => match context.as_caller(|caller| caller.enter(Purpose::Upkeep, claimed_commits)) {
            Ok(commits) => {
                (commits.files.into_iter().collect(), Some([commits.starts, vec!["HEAD".into()]].concat()), None)
            }
            Err(failure) => (Vec::new(), None, Some(failure.to_string())),
        },
    };
    let tree = Arc::new(SourceFiles { root: project.root.clone(), bases });
    AffectedRequest { files, unknown_changes, ignore: project.settings.affected_ignore.clone(), tree }
}

pub(super) fn list(it: &PackageList) -> String {
    let names =
        |uris: &[Uri]| Vec::from_iter(uris.iter().filter_map(|uri| Some(uri.body().split_once('/')?.1))).join(", ");
    let rows = it
        .packages
        .iter()
        .map(|it| [it.uri.to_string(), it.path.clone(), names(&it.dependencies), names(&it.dev_dependencies)]);
    table(["PACKAGE", "PATH", "DEPENDS ON", "TESTS WITH"], rows, "No packages.")
}

pub(super) fn affected(it: &Affected, titles: &Titles) -> String {
    let column = |title, items: &[String]| table([title], items.iter().map(|item| [item.clone()]), "");
    let reasons = it.reasons.iter().map(|reason| printable(&format!("- {}", reason.message)));
    let changed = it.changed.iter().map(|(uri, files)| [uri.to_string(), files.join(", "), title_of(uri, titles)]);
    let through = |uri| it.via.get(uri).map(Uri::to_string).unwrap_or_default();
    let retest = it.retest_set.iter().map(|uri| [uri.to_string(), through(uri), title_of(uri, titles)]);
    let unowned = Vec::from_iter(it.unowned.iter().filter(|file| it.ignored.binary_search(file).is_err()).cloned());
    let commands = Vec::from_iter(it.commands.values().map(|command| command_line(command)));
    blocks([
        Vec::from_iter([format!("Verdict: {}", it.verdict)].into_iter().chain(reasons)).join("\n"),
        table(["CHANGED", "FILES", TITLE], changed, ""),
        table(["RETEST", "THROUGH", TITLE], retest, ""),
        if commands.is_empty() { column("TESTS", &it.tests) } else { column("RUN", &commands) },
        column("OWNED BY NOTHING", &unowned),
        column("IGNORED", &it.ignored),
    ])
}

/// Gives the outputs, and inside a step of GitHub Actions also sets them.
pub(super) fn set_github_outputs(affected: &Affected) -> Result<String> {
    let outputs = github_outputs(affected);
    if let Some(path) = std::env::var_os("GITHUB_OUTPUT").filter(|path| !path.is_empty()) {
        let file = OpenOptions::new().append(true).create(true).open(&path);
        file.and_then(|mut file| file.write_all(format!("{outputs}\n").as_bytes())).map_err(|cause| {
            Error::new(Code::OutputFailed, format!("cannot write it: {cause}"), "check GITHUB_OUTPUT")
                .at(Place::file(path.to_string_lossy()))
        })?;
    }
    Ok(outputs)
}

/// Each value is JSON or a single word, so no file's name can start another line.
fn github_outputs(it: &Affected) -> String {
    let job = |Job { name, path, command, .. }: &Job| match command {
        Some((ecosystem, command)) => {
            json!({"name": name, "path": path, "ecosystem": ecosystem, "command": command_line(command)})
        }
        None => json!({"name": name, "path": path}),
    };
    let whole = |(ecosystem, command): (_, &Vec<String>)| {
        let command = command_line(command);
        json!({"name": ecosystem, "path": ".", "ecosystem": ecosystem, "command": command})
    };
    let several = |jobs: &[Job]| {
        let paths: Vec<String> = jobs.iter().map(|job| job.path.clone()).collect();
        json!({"name": first_few(&paths), "path": command_line(&paths), "paths": paths})
    };
    let jobs: Vec<Value> = match it.jobs.len() {
        0..=MOST_JOBS => it.jobs.iter().map(job).collect(),
        count if it.commands.is_empty() => it.jobs.chunks(count.div_ceil(MOST_JOBS)).map(several).collect(),
        _ => it.commands.iter().map(whole).collect(),
    };
    format!("verdict={}\nmatrix={}\ntests={}", it.verdict, json!({"include": jobs}), json!(it.tests))
}
