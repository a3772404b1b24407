//! One line of the export, and what it means beside the others.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use project_state_base::{JsonBounds, Timestamp, same_word, without_position};
use serde::Deserialize;
use serde_json::Value;

use crate::declarations::Relation;
use crate::formats::loose::{Loose, text};
use crate::formats::trackers::{MEDIUM, Task, named_priority};
use crate::model::{Class, Kind, Modifier, Origin, Status, Uri, Withheld};

/// The types that `bd ready` never lists.
const NOT_WORK: [&str; 7] = ["merge-request", "gate", "molecule", "message", "agent", "role", "rig"];

#[derive(Deserialize)]
struct Fields<'a> {
    #[serde(borrow, rename = "_type")]
    record_type: Option<Loose<'a>>,
    id: Option<Loose<'a>>,
    status: Option<Loose<'a>>,
    priority: Option<Loose<'a>>,
    issue_type: Option<Loose<'a>>,
    updated_at: Option<Loose<'a>>,
    assignee: Option<Loose<'a>>,
    defer_until: Option<Loose<'a>>,
    pinned: Option<Loose<'a>>,
    ephemeral: Option<Loose<'a>>,
    wisp: Option<Loose<'a>>,
    dependencies: Option<Loose<'a>>,
}

#[derive(Deserialize)]
struct Edge<'a> {
    #[serde(borrow)]
    depends_on_id: Loose<'a>,
    r#type: Option<Loose<'a>>,
    metadata: Option<Loose<'a>>,
}

pub(super) struct Item<'a> {
    id: Cow<'a, str>,
    status: Cow<'a, str>,
    fields: Fields<'a>,
    pub(super) line: &'a str,
    pub(super) origin: Origin,
}

/// What a status says of an item.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Open,
    InProgress,
    Closed,
    Blocked,
    Deferred,
    Pinned,
    Deleted,
    /// A status of the project's own that is not ready. `bd` lets only `closed` release what waits.
    Custom(Status),
}

/// How long an item, and all beneath it, is put off.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Deferral {
    Until(Timestamp),
    Indefinitely,
}

/// What one item needs to know of the others.
#[derive(Default)]
pub(super) struct Export<'a> {
    /// The category of each custom status.
    custom: HashMap<String, String>,
    ids: HashSet<&'a str>,
    children: HashMap<Cow<'a, str>, Vec<&'a Item<'a>>>,
    closed_children: HashMap<Cow<'a, str>, Vec<&'a Item<'a>>>,
    deferrals: HashMap<&'a str, Deferral>,
}

/// The members of each group that an item waits for. They are listed once, however many wait.
pub(super) type Groups = HashMap<Uri, Vec<Uri>>;

fn uri(id: &str) -> Uri {
    Uri::new(Kind::Task, format_args!("beads/{id}"))
}

fn instant(value: Option<Loose<'_>>) -> Option<Timestamp> {
    text(value)?.parse().ok()
}

/// Parses one line. None for a record that is no item, such as a memory.
pub(super) fn item<'a>(line: &'a str, origin: &Origin) -> Result<Option<Item<'a>>, String> {
    if let Some((_, fault)) = JsonBounds::FILE.first_fault(line) {
        return Err(fault);
    }
    let value: Loose<'a> =
        serde_json::from_str(line).map_err(|cause| format!("invalid JSON: {}", without_position(&cause)))?;
    let fields: Fields<'a> = value.object()?;
    if text(fields.record_type).is_some_and(|record_type| !record_type.eq_ignore_ascii_case("issue")) {
        return Ok(None);
    }
    let (id, status) = (text(fields.id).ok_or("it has no `id`")?, text(fields.status).unwrap_or("open".into()));
    Ok(Some(Item { id, status, fields, line, origin: origin.clone() }))
}

/// Whether `line` is, or may be, an item that is not finished.
pub(super) fn is_unfinished(line: &str) -> bool {
    // Most lines are of closed items. Before any nested object, this can only be the item's own status.
    let closed = memchr::memmem::find(line.as_bytes(), br#""status":"closed""#);
    if closed.is_some_and(|at| memchr::memchr_iter(b'{', &line.as_bytes()[..at]).count() == 1) {
        return false;
    }
    let is_open = |item: Item<'_>| {
        !matches!(Export::default().meaning(&item), Meaning::Closed | Meaning::Deleted | Meaning::Pinned)
    };
    item(line, &Origin::file("")).map_or(true, |item| item.is_some_and(is_open))
}

impl<'a> Export<'a> {
    /// Of two `items` with one id, the first counts.
    pub(super) fn of(items: &'a [Item<'a>], custom: HashMap<String, String>) -> Self {
        let mut export = Self { custom, ..Self::default() };
        let items: Vec<&Item<'a>> = items.iter().filter(|item| export.ids.insert(&item.id)).collect();
        for item in &items {
            for parent in item.parents() {
                if export.meaning(item) == Meaning::Closed {
                    export.closed_children.entry(parent.clone()).or_default().push(item);
                }
                export.children.entry(parent).or_default().push(item);
            }
        }

        // Never the clock: the same bytes must give the same projection on any day.
        let newest = items.iter().filter_map(|item| item.updated_at()).max();
        let own_deferral = |item: &&'a Item<'a>| match export.meaning(item) {
            Meaning::Deferred => Some((Deferral::Indefinitely, *item)),
            Meaning::Deleted => None,
            _ => {
                instant(item.fields.defer_until).filter(|it| Some(*it) > newest).map(|it| (Deferral::Until(it), *item))
            }
        };
        let mut pending: Vec<_> = items.iter().filter_map(own_deferral).collect();
        // The longest deferral is handed down first, so that each item is visited once.
        pending.sort_by_key(|(deferral, _)| *deferral);
        while let Some((deferral, item)) = pending.pop() {
            if !export.deferrals.contains_key(&*item.id) {
                export.deferrals.insert(&item.id, deferral);
                pending.extend(export.children.get(&item.id).into_iter().flatten().map(|child| (deferral, *child)));
            }
        }
        export
    }

    fn meaning(&self, item: &Item<'_>) -> Meaning {
        let word = item.status.to_lowercase();
        match word.replace(['-', ' '], "_").as_str() {
            "open" => Meaning::Open,
            "closed" => Meaning::Closed,
            "in_progress" | "hooked" => Meaning::InProgress,
            "blocked" => Meaning::Blocked,
            "deferred" => Meaning::Deferred,
            "pinned" => Meaning::Pinned,
            "tombstone" => Meaning::Deleted,
            // The database can define statuses that the config lacks, so an unknown one is no finding.
            _ => match self.custom.get(&word).map(String::as_str) {
                Some("active") => Meaning::Open,
                Some("wip") => Meaning::Custom(Status::Wip),
                Some("done") => Meaning::Custom(Status::InReview),
                Some("frozen") => Meaning::Deferred,
                _ => Meaning::Custom(Status::Planned),
            },
        }
    }
}

impl Edge<'_> {
    fn sort(&self) -> String {
        text(self.r#type).map_or("blocks".into(), |sort| sort.to_lowercase())
    }

    /// Whether one closed child is enough for a `waits-for`.
    fn takes_any_child(&self) -> bool {
        let json = self.metadata.map(|metadata| metadata.text().unwrap_or(metadata.0.get().into()));
        json.and_then(|json| serde_json::from_str::<Value>(&json).ok()).is_some_and(|it| it["gate"] == "any-children")
    }
}

impl<'a> Item<'a> {
    pub(super) fn uri(&self) -> Uri {
        uri(&self.id)
    }

    pub(super) fn updated_at(&self) -> Option<Timestamp> {
        instant(self.fields.updated_at)
    }

    fn parents(&self) -> impl Iterator<Item = Cow<'a, str>> {
        let edges = self.fields.dependencies.and_then(Loose::items).into_iter().flatten();
        let edges = edges.filter_map(|edge| edge.object::<Edge<'a>>().ok());
        edges.filter(|edge| edge.sort() == "parent-child").filter_map(|edge| edge.depends_on_id.text())
    }

    pub(super) fn describe(&self, task: &mut Task<'_>, export: &Export<'_>, groups: &mut Groups) {
        self.describe_status(task, export);
        // beads leaves a priority of 0 out.
        let priority = task.word("priority", self.fields.priority).map_or(0, |word| {
            let number = word.trim_start_matches(['P', 'p']).trim_end_matches(".0").parse().ok();
            number.or(named_priority(&word)).unwrap_or_else(|| {
                task.report(Class::UnknownWord, &format!("has the priority `{word}`, which beads does not have"));
                MEDIUM
            })
        });
        task.declared.entity.priority = Some(priority);
        task.declared.entity.last_touched = text(self.fields.updated_at).map(String::from);
        task.declared.entity.assignee = text(self.fields.assignee).map(String::from);
        self.describe_edges(task, export, groups);
    }

    fn describe_status(&self, task: &mut Task<'_>, export: &Export<'_>) {
        let Fields { status, issue_type, pinned, ephemeral, wisp, .. } = self.fields;
        let (progress, modifier, withheld) = match export.meaning(self) {
            Meaning::Open => (Status::Planned, None, None),
            Meaning::InProgress => (Status::Wip, None, None),
            Meaning::Closed => (Status::Verified, None, None),
            Meaning::Blocked => (Status::Planned, Some(Modifier::Blocked), None),
            Meaning::Deferred => (Status::Planned, Some(Modifier::Skipped), None),
            Meaning::Pinned => (Status::Planned, Some(Modifier::Skipped), Some(Withheld::Pinned)),
            Meaning::Deleted => (Status::Planned, Some(Modifier::Retired), None),
            Meaning::Custom(progress) => (progress, None, Some(Withheld::CustomStatus)),
        };
        task.set_status(&self.status, Some((progress, modifier)));
        task.word("status", status);
        task.declared.entity.withheld = withheld;

        let is_flagged = [pinned, ephemeral, wisp].into_iter().flatten().any(Loose::is_true);
        let is_left_out =
            is_flagged || text(issue_type).is_some_and(|it| NOT_WORK.iter().any(|sort| same_word(&it, sort)));
        let deferral = export.deferrals.get(&*self.id);
        if let Some(Deferral::Until(date)) =
            deferral.filter(|_| !is_left_out && modifier.is_none() && !task.is_finished())
        {
            task.declared.entity.deferred_until = Some(*date);
        }
        if is_left_out || deferral.is_some() {
            task.hold(Modifier::Skipped);
        }
    }

    fn describe_edges(&self, task: &mut Task<'_>, export: &Export<'_>, groups: &mut Groups) {
        let refer = |task: &mut Task<'_>, relation, id: &str| {
            task.refer(relation, uri(id), id.starts_with("external:") || id.contains("-wisp-"));
        };
        for written in task.dependencies(self.fields.dependencies) {
            let edge = written.object::<Edge<'_>>().ok();
            let Some((target, edge)) = edge.and_then(|edge| Some((edge.depends_on_id.text()?, edge))) else {
                task.unreadable_need(written);
                continue;
            };
            match &*edge.sort() {
                "parent-child" => refer(task, Relation::ChildOf, &target),
                "waits-for" if export.ids.contains(&*target) => {
                    let is_met = |closed: &&Vec<&Item<'_>>| {
                        edge.takes_any_child() && closed.iter().any(|child| child.id != self.id)
                    };
                    let (scheme, awaited) = match export.closed_children.get(&*target).filter(is_met) {
                        Some(closed) => ("closed-children", Some(closed)),
                        None => ("children", export.children.get(&*target)),
                    };
                    let group = Uri::known(&format!("{scheme}://beads/{target}"));
                    task.refer(Relation::NeedsOthers, &group, false);
                    groups.entry(group).or_insert_with(|| awaited.into_iter().flatten().map(|it| it.uri()).collect());
                }
                "blocks" | "conditional-blocks" | "waits-for" => refer(task, Relation::Needs, &target),
                _ => {}
            }
        }
    }
}
