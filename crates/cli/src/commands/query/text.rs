//! The answers to queries, as tables.

use project_state_base::canonical;
use project_state_projector::model::Description;
use project_state_projector::query::{
    Answer, Body, FocusPack, Impact, Member, NextBuildable, Progress, ProgressRow, Resolved, TooBig,
};

use super::explanations::{self, Titles, cut, title_of, titled};
use super::packages;
use crate::text::pipeline::findings;
use crate::text::work_order::passages;
use crate::text::{TITLE, blocks, facts, printable, table};

pub(super) fn answer(reply: &Answer) -> String {
    match &reply.body {
        Body::NextBuildable(answer) => next_buildable(answer),
        Body::Progress(answer) => progress(answer),
        Body::FocusPack(pack) => focus_pack(pack),
        Body::TooBig(too_big) => parts(too_big),
        Body::Impact(answer) => impact(answer, &reply.titles),
        Body::Resolved(resolved) => resolve(resolved),
        Body::Dependence(answer) => explanations::dependence(answer, &reply.titles),
        Body::Obstacles(answer) => explanations::obstacles(answer, &reply.titles),
        Body::Affected(answer) => packages::affected(answer, &reply.titles),
        Body::Packages(answer) => packages::list(answer),
        Body::CriticalPath(answer) => explanations::critical_path(answer, &reply.titles),
        Body::Search(answer) => explanations::search(answer),
        Body::Compat(_) => canonical::to_string(reply).map_or_else(|error| error.to_string(), |json| printable(&json)),
        Body::Findings(answer) => findings(&answer.findings, "No findings."),
        Body::ByStatus(answer) => titled("URI", &answer.entities, &reply.titles, "Nothing has that status."),
        Body::Orphans(answer) => {
            let rows = answer.orphans.iter().map(|orphan| {
                [orphan.uri.to_string(), orphan.reason.clone(), orphan.title.clone().unwrap_or_default()]
            });
            table(["URI", "REASON", TITLE], rows, "No orphans.")
        }
        Body::NotFound(answer) => titled("SUGGESTION", &answer.suggestions, &reply.titles, "No suggestions."),
    }
}

fn next_buildable(NextBuildable { next_buildable: rows, total }: &NextBuildable) -> String {
    let cells = rows.iter().map(|row| {
        [
            row.uri.to_string(),
            row.status.to_string(),
            row.waiting_chain.to_string(),
            row.title.clone().unwrap_or_default(),
        ]
    });
    let list =
        table(["URI", "STATUS", "WAITING CHAIN", TITLE], cells, if *total == 0 { "Nothing is buildable." } else { "" });
    blocks([list].into_iter().chain((rows.len() < *total).then(|| format!("{} of {total} shown.", rows.len()))))
}

/// Finished groups are only counted, since a project gathers them for years.
fn progress(it: &Progress) -> String {
    let rows = |name, rows: &[&ProgressRow], if_empty| {
        let cells = rows.iter().map(|ProgressRow { uri, title, counts, .. }| {
            let withheld = if counts.withheld > 0 { format!(" + {} withheld", counts.withheld) } else { String::new() };
            [
                uri.to_string(),
                format!("{} of {}", counts.finished, counts.total),
                counts.in_progress.to_string(),
                counts.ready.to_string(),
                format!("{}{withheld}", counts.blocked),
                title.clone().filter(|title| !uri.as_str().ends_with(title)).unwrap_or_default(),
            ]
        });
        table([name, "FINISHED", "IN PROGRESS", "READY", "BLOCKED", TITLE], cells, if_empty)
    };
    let (finished, open): (Vec<_>, Vec<_>) =
        it.groups.iter().partition(|row| row.counts.total > 0 && row.counts.finished == row.counts.total);
    let unlisted = it.groups_total - it.groups.len();
    blocks([
        rows("LEDGER", &Vec::from_iter(&it.ledgers), "There is no work."),
        rows("GROUP", &open, ""),
        if finished.is_empty() { String::new() } else { format!("{} finished group(s) not shown.", finished.len()) },
        if unlisted == 0 { String::new() } else { format!("{unlisted} more group(s) are past the limit.") },
    ])
}

fn impact(impact: &Impact, titles: &Titles) -> String {
    let retest = impact.via.iter().map(|(member, via)| [member.to_string(), via.to_string(), title_of(member, titles)]);
    blocks([
        table(["RETEST", "THROUGH", TITLE], retest, &format!("Nothing depends on {}.", impact.uri)),
        table(["TESTS"], impact.tests.iter().map(|path| [path.clone()]), ""),
    ])
}

fn resolve(resolved: &Resolved) -> String {
    facts([
        ("uri", Some(resolved.uri.to_string())),
        ("title", resolved.title.clone()),
        ("status", Some(resolved.status.with(resolved.modifier))),
        ("path", Some(resolved.path.clone())),
        ("pointer", Some(resolved.jsonpointer.clone()).filter(|pointer| !pointer.is_empty())),
        ("node", Some(resolved.node.as_str().into())),
    ])
}

fn focus_pack(pack: &FocusPack) -> String {
    let members = pack.pack.iter().map(|(uri, member)| {
        let (status, form, purpose) = match member {
            Member::Whole(entity) => (entity.status.with(entity.modifier), "whole", entity.purpose()),
            Member::Summary(brief) => (brief.status.with(brief.modifier), "summary", brief.purpose.clone()),
        };
        [uri.to_string(), status, form.into(), purpose.unwrap_or_default()]
    });
    let tests = pack.tests.iter().map(|of| [of.uri.to_string(), of.scenarios.len().to_string(), of.paths.join(", ")]);
    let observations =
        pack.observations.iter().map(|seen| [seen.severity.clone(), seen.what_happened.clone().unwrap_or_default()]);
    blocks([
        printable(&format!("{}: {} entities, about {} tokens as JSON", pack.uri, pack.entity_count, pack.token_count)),
        table(["URI", "STATUS", "FORM", "PURPOSE"], members, ""),
        blocks(pack.pack.values().filter_map(described)),
        table(["TESTS OF", "SCENARIOS", "PATHS"], tests, ""),
        table(["SEVERITY", "OBSERVATION"], observations, ""),
    ])
}

/// The texts of a member that is shown whole, unless its row in the table has said it all.
fn described(member: &Member) -> Option<String> {
    let Member::Whole(entity) = member else { return None };
    let sections = passages(&Description::of(entity), entity.purpose().as_deref(), "");
    let texts = blocks(sections.iter().map(|section| section.render()));
    (!texts.is_empty()).then(|| format!("# {}\n\n{texts}", printable(entity.uri.as_str())))
}

fn parts(pack: &TooBig) -> String {
    let parts = pack.parts.iter().map(|part| [part.part, part.entity_count, part.token_count].map(|n| n.to_string()));
    let oversized = pack.oversized.iter().map(|entity| [entity.uri.to_string(), entity.token_count.to_string()]);
    blocks([
        format!("{}: about {} tokens, over the ceiling of {}", pack.error, pack.token_count, pack.ceiling),
        table(["PART", "ENTITIES", "TOKENS"], parts, ""),
        cut(pack.parts.len(), pack.parts_total, "parts"),
        table(["OVERSIZED", "TOKENS"], oversized, ""),
        cut(pack.oversized.len(), pack.oversized_total, "oversized entities"),
        format!("Next: {}.", pack.remediation),
    ])
}
