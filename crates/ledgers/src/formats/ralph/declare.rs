//! The entities of one `prd.json`: the plan, and its stories in their order.

use foldhash::HashMap;
use project_state_base::Result;
use project_state_base::canonical::Json;
use serde_json::{Value, json};

use super::prd::{Prd, Story};
use crate::declarations::{Declarations, Declared, Progress, Reference, Relation};
use crate::formats::loose::Loose;
use crate::formats::marking::heed_title;
use crate::model::{Class, Finding, Kind, Meaning, Modifier, Origin, Remark, Status, Uri, Withheld};
use crate::source::Lines;

/// A story's keys that a work order shows under another name.
const RENAMED_KEYS: [(&str, &str); 2] = [("technicalNotes", "details"), ("completionNotes", "comments")];

/// Declares `prd`, which was parsed from `text`, the file at `path`. `log` is the path of its progress log.
pub(super) fn plan(prd: &Prd<'_>, text: &str, path: &str, log: Option<&str>, into: &mut Declarations) -> Result<()> {
    let place = Place {
        uri: Uri::new(Kind::Task, format_args!("ralph/{path}")),
        file: Origin::file(path),
        lines: Lines::of(text),
    };
    let mut stories = Vec::new();
    let mut uses_of_id = HashMap::<String, usize>::default();
    for (index, story) in prd.stories.iter().enumerate() {
        Finding::require_few(&into.findings)?;
        let origin =
            place.file.node(place.lines.number(story.written.0.get()), &format!("{}/{index}", prd.list_pointer));
        let Some(node) = node_of(story) else {
            let message = "this story is left out: it is not an object";
            into.findings.push(Finding::in_file(Class::WrongShape, origin, message));
            continue;
        };
        let mut id = story.text("id").unwrap_or_else(|| format!("story-{}", index + 1));
        let uses = uses_of_id.entry(id.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        if *uses > 1 {
            let message = format!("an earlier story has the id `{id}` too, so this one is `{id}+{uses}`");
            into.findings.push(Finding::in_file(Class::RepeatedId, origin.clone(), message));
            id = format!("{id}+{uses}");
        }
        let mut task = Declared::bare(Kind::Task, place.story_uri(&id), origin.clone(), Json::of(&node)?)?;
        task.entity.set_title(["title", "name", "description"].into_iter().filter_map(|key| node[key].as_str()));
        task.references.push(Reference::new(Relation::ChildOf, place.uri.as_str(), origin));
        place.set_state(&mut task, story, &mut into.findings);
        heed_title(&mut task);
        if task.entity.title.is_none() && task.is_open() {
            let message = format!("the story `{id}` has no `title` or `description`, so it is not offered; add one");
            into.findings.push(Finding::new(Class::WrongShape, &task.entity.uri, task.origin(), message));
            task.entity.modifier = Some(Modifier::Blocked);
        }
        place.add_needs(&mut task, story, &mut into.findings);
        stories.push((story.priority(), task));
    }
    stories.sort_by(|(a, _), (b, _)| a.total_cmp(b));
    let mut stories: Vec<Declared> = stories.into_iter().map(|(_, task)| task).collect();
    put_in_order(&mut stories, prd.stories.iter().any(|story| story.needs().next().is_some()));

    let title = ["name", "project", "projectName", "branchName"].into_iter().find_map(|key| prd.text(key));
    let documentation: Vec<&str> = [path].into_iter().chain(log).collect();
    let detail = json!({"title": title, "description": prd.text("description"), "documentation": documentation});
    let mut whole = Declared::bare(Kind::Task, place.uri, place.file, Json::of(&detail)?)?;
    whole.entity.set_title(title.as_deref().into_iter().chain([path]));
    whole.entity.descriptive = true;
    whole.progress =
        Some(Progress::at(if stories.iter().any(Declared::is_open) { Status::Planned } else { Status::Verified }));
    into.entities.push(whole);
    into.entities.extend(stories);
    Ok(())
}

fn node_of(story: &Story<'_>) -> Option<Value> {
    let Ok(Value::Object(mut node)) = story.written.to_value() else { return None };
    for (theirs, ours) in RENAMED_KEYS {
        if !node.contains_key(ours)
            && let Some(value) = node.remove(theirs)
        {
            node.insert(ours.into(), value);
        }
    }
    Some(node.into())
}

/// Ralph takes one story at a time, so an author who names no dependency counts on all earlier stories being there.
fn put_in_order(stories: &mut [Declared], names_dependencies: bool) {
    let mut previous: Option<Uri> = None;
    for (position, story) in (0..).zip(stories).filter(|(_, story)| story.is_open()) {
        story.entity.rank = vec![0, 0, position];
        if let Some(previous) = previous.replace(story.entity.uri.clone()).filter(|_| !names_dependencies) {
            story.references.push(Reference::new(Relation::Follows, previous.as_str(), story.origin()));
        }
    }
}

/// What a state word means, where it keeps a story from being offered.
fn meaning_of(word: &str) -> Option<Meaning> {
    match word.to_lowercase().as_str() {
        "blocked" => Some(Meaning::Blocked),
        "skip" | "skipped" | "deferred" | "cancelled" | "canceled" => Some(Meaning::SetAside),
        "manual" => Some(Meaning::ForPerson),
        _ => None,
    }
}

/// One file, and where in it things are.
struct Place<'a> {
    uri: Uri,
    file: Origin,
    lines: Lines<'a>,
}

impl Place<'_> {
    fn story_uri(&self, id: &str) -> Uri {
        Uri::known(&format!("{}/{id}", self.uri))
    }

    fn origin(&self, task: &Declared, value: Loose<'_>) -> Origin {
        task.entity.origin(self.lines.number(value.0.get()))
    }

    /// Ralph has only `passes`. Those who need more states add a flag or a `status`, or start the notes with one.
    fn set_state(&self, task: &mut Declared, story: &Story<'_>, findings: &mut Vec<Finding>) {
        task.progress = Some(Progress::at(if story.passes() { Status::Verified } else { Status::Planned }));
        for key in ["blocked", "skip", "skipped", "deferred", "manual", "passes", "status", "notes"] {
            let Some(value) = story.get(key) else { continue };
            let text = value.text().unwrap_or_default();
            let word = match key {
                "passes" | "status" => Some(&*text),
                "notes" => text
                    .split(|c: char| !c.is_alphabetic())
                    .find(|word| !word.is_empty())
                    .filter(|word| *word == word.to_uppercase()),
                _ => value.is_true().then_some(key),
            };
            if let Some(meaning) = word.and_then(meaning_of) {
                let origin = self.origin(task, value);
                task.heed(Remark::new(meaning, &format!("{key}: {}", value.0.get().trim_matches('"')), origin));
            }
        }
        let is_unclear = |key: &str, value: Loose<'_>| {
            let word = value.0.get().trim_matches('"').to_lowercase();
            match key {
                "passes" => !["false", "null", "0", ""].contains(&word.as_str()),
                _ => ["done", "complete", "completed", "passed"].contains(&word.as_str()),
            }
        };
        let unclear = ["passes", "status"]
            .into_iter()
            .find_map(|key| Some(key).zip(story.get(key).filter(|value| is_unclear(key, *value))));
        if let Some((key, value)) = unclear.filter(|_| task.is_open() && task.entity.remarks.is_empty()) {
            let uri = &task.entity.uri;
            let message = format!(
                "{uri} does not pass, but has `\"{key}\": {}`, so it is not offered; correct one of them",
                value.0.get()
            );
            findings.push(Finding::new(Class::UnknownWord, uri, self.origin(task, value), message));
            task.entity.withheld = Some(Withheld::CustomStatus);
        }
    }

    fn add_needs(&self, task: &mut Declared, story: &Story<'_>, findings: &mut Vec<Finding>) {
        for need in story.needs() {
            let origin = self.origin(task, need);
            match need.text() {
                Some(ids) => {
                    let needed = ids.split(',').map(|id| self.story_uri(id.trim()));
                    let refer = |uri: Uri| Reference::new(Relation::Needs, uri.as_str(), origin.clone());
                    // Finished stories are pruned from long plans, and others go on naming them.
                    let may_dangle = !task.is_open();
                    task.references.extend(needed.map(|uri| Reference { may_dangle, ..refer(uri) }));
                }
                None if task.is_open() => {
                    let message = format!("{} has a dependency that is not an id, and that holds it", task.entity.uri);
                    findings.push(Finding::new(Class::WrongShape, &task.entity.uri, origin, message));
                    task.entity.unresolved.push(need.0.get().chars().take(80).collect());
                }
                None => {}
            }
        }
    }
}
