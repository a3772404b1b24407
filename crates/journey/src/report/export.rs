//! The journey as Markdown and JSON for sharing. Internal studies, and the reviews that say what was kept out of
//! a packet, are never in them.

use project_state_base::Result;

use super::{JourneyHistory, RecordList, RecordView, Summary};
use crate::catalog::Catalog;
use crate::json::{Json, file_text, object};
use crate::kinds::{Kind, Location};
use crate::rules;
use crate::shape::Vocabulary;
use crate::state::State;

/// `state` without what must stay inside the project.
pub(crate) fn shareable(state: &State) -> State {
    let mut shared = state.clone();
    shared.filed.retain(|kind, _| !kind.is_private());
    for (position, study) in state.records(Kind::Study).into_iter().enumerate() {
        // The token lets anyone join the study.
        if let (Json::Object(fields), Some(_)) = (study, study.text("public_token")) {
            shared.put(Kind::Study, Some(position), Json::Object(fields.clone().with("public_token", &None::<()>)));
        }
    }
    let catalog = Catalog::of(state);
    for entry in catalog.of_kind(Kind::Evidence) {
        let is_withdrawn =
            entry.status() == Some("withdrawn") || entry.read().is_some_and(|it| rules::lacks_consent(&catalog, &it));
        if let (Json::Object(fields), true) = (entry.record, is_withdrawn) {
            shared.put(Kind::Evidence, Some(entry.position), Json::Object(fields.clone().with("excerpt", &None::<()>)));
        }
    }
    shared.edit(|document| {
        let Some(Json::List(events)) = document.get_mut("history") else { return };
        for event in events.iter_mut().filter(|event| has_private_details(event)) {
            if let Json::Object(event) = event {
                event.set("details", &object! {});
            }
        }
    });
    shared
}

fn has_private_details(event: &Json) -> bool {
    let action = event.text("action").unwrap_or_default();
    ["excerpt", "public_token"].iter().any(|field| event.at(&["details", "changes", field]).is_some())
        || Kind::ALL.iter().any(|kind| kind.is_private() && action.starts_with(&kind.action("")))
}

pub(crate) fn json(state: &State) -> Result<String> {
    file_text(&object! {
        format: "project-state.journey-export.v1",
        state: state.document(),
        external_packets: state.records(Kind::ExternalPacket),
        council_rounds: state.records(Kind::CouncilRound),
    })
}

pub(crate) fn markdown(catalog: &Catalog<'_>) -> Result<String> {
    let (state, summary) = (catalog.state, Summary::of(catalog)?);
    let section = |key| state.document().get(key).map(|it| fields(it, 0)).unwrap_or_default();
    let mut blocks = vec![
        format!("# {}", inline(&summary.name)),
        format!(
            "Revision {}, in {} of cycle {}. Next: {}",
            summary.revision,
            summary.mode,
            summary.cycle,
            inline(&summary.next_move)
        ),
    ];
    let mut add = |title: &str, body: String| {
        if !body.is_empty() {
            blocks.extend([format!("## {title}"), body]);
        }
    };
    add("Challenge", section("challenge"));
    add("Classification", section("classification"));
    add("Course", section("journey"));
    add("Build gate", section("build_gate"));
    for &kind in Kind::ALL.iter().filter(|kind| !matches!(kind.row().location, Location::Session(_))) {
        let records: Vec<String> = RecordList::of(catalog, kind, None).records.iter().map(record).collect();
        add(&label(kind.plural()), records.join("\n\n"));
    }
    add("Council memory", section("council_memory"));
    let events = JourneyHistory::of(state, None)?.events.into_iter();
    let lines = events.map(|it| {
        format!("- {}", inline(&format!("Revision {}, {}: {} {}", it.revision, it.at, it.action, it.details_text())))
    });
    add("History", lines.map(|line| line.trim_end().to_owned()).collect::<Vec<_>>().join("\n"));
    Ok(blocks.join("\n\n") + "\n")
}

fn record(view: &RecordView) -> String {
    let status_text =
        Some(view.status_text()).filter(|it| !it.is_empty()).map(|it| format!(" ({it})")).unwrap_or_default();
    let mut body = match &view.record {
        Json::Object(stored) => stored.clone(),
        text => object! { text: text },
    };
    if let Some(closure) = &view.closed {
        body.set("changed_because", &closure.changed_because);
        body.set("retired_reason", &closure.reason);
    }
    body.set("id", "");
    format!("### {}\n\n{}", inline(&format!("{}{status_text}", view.id)), fields(&Json::Object(body), 0))
}

/// Nested bullets, without what is empty.
fn fields(value: &Json, depth: usize) -> String {
    let bullet = |name: String, value: &Json| {
        let is_nested =
            matches!(value, Json::Object(_)) || value.items().iter().any(|it| matches!(it, Json::Object(_)));
        let rest = if is_nested { fields(value, depth + 1) } else { inline(&value.plain()) };
        let (indent, gap) = ("  ".repeat(depth), if is_nested { "\n" } else { " " });
        (!value.is_blank() && !rest.is_empty()).then(|| format!("{indent}- {}:{gap}{rest}", inline(&name)))
    };
    let members = value.members().map(|(key, value)| (label(key), value));
    let items = value.items().iter().enumerate().map(|(index, item)| (format!("No. {}", index + 1), item));
    members.chain(items).filter_map(|(name, value)| bullet(name, value)).collect::<Vec<_>>().join("\n")
}

fn label(key: &str) -> String {
    let mut letters = key.chars().map(|letter| if matches!(letter, '_' | '-') { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Escapes text for one line of Markdown. An export gets rendered, so tags and links are escaped too.
fn inline(text: &str) -> String {
    project_state_base::text::inline(&text.replace('<', "&lt;").replace("](", "]\\("))
}
