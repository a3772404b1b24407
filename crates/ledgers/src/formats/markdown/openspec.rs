//! OpenSpec: `openspec/changes/<name>/tasks.md`, with the goal in `proposal.md`. Archived changes are not read.

use project_state_base::Result;
use serde_json::Value;

use super::boxes::{Design, Dialect, Feature, Goal, link_features, sibling, tick};
use super::front_matter;
use crate::declarations::Declarations;
use crate::ledger::{Closing, Context, Ledger, Role};
use crate::model::{Class, Entity, Finding, Kind, Origin};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

const CONFIGS: [&str; 2] = ["openspec/config.yaml", "openspec/config.yml"];
const ARCHIVE: &str = "openspec/changes/archive/";
const TASKS: &str = "tasks.md";
const PROPOSAL: &str = "proposal.md";
const METADATA: &str = ".openspec.yaml";
const DESIGN: &str = "design.md";
/// Without a file of tasks, the first of these that a change has declares it.
const DOCUMENTS: [&str; 4] = [PROPOSAL, METADATA, DESIGN, "README.md"];

pub(crate) struct OpenSpec;

impl Ledger for OpenSpec {
    fn name(&self) -> &'static str {
        "openspec"
    }

    fn role(&self) -> Role {
        Role::Plan
    }

    fn is_enough(&self) -> bool {
        true
    }

    fn is_work(&self, _: Kind) -> bool {
        true
    }

    fn side_files(&self, _: &Sources) -> Vec<String> {
        CONFIGS.map(String::from).into()
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        // A custom schema can make any of a change's documents its file of tasks.
        let in_changes = [TASKS, "*.md", METADATA].map(|name| Pattern::glob(&format!("openspec/changes/*/{name}")));
        in_changes.into_iter().chain([Pattern::glob("openspec/schemas/*/schema.yaml")]).collect()
    }

    fn read(&self, file: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        if !file.path().starts_with("openspec/changes/") || file.path().starts_with(ARCHIVE) {
            return Ok(());
        }
        let beside = |name: &str| context.file(&sibling(file, name));
        let metadata = beside(METADATA).map(yaml).unwrap_or_default();
        let tracked = tracked_file(&metadata, context);
        let tasks = tracked.as_deref().and_then(beside).or_else(|| beside(TASKS));
        if tasks.or_else(|| DOCUMENTS.into_iter().find_map(beside)).is_none_or(|first| first.path() != file.path()) {
            return Ok(());
        }
        if let Some(tracked) = tracked.filter(|name| name.contains(['*', '/', '{'])) {
            let message = format!("its schema tracks `{tracked}`, but only one file of a change's own folder is read");
            declarations.findings.push(Finding::in_file(Class::WrongShape, Origin::file(file.path()), message));
        }
        let mut feature = Feature::beside(file, Dialect::OpenSpec, self.name());
        feature.goal = beside(PROPOSAL).and_then(Goal::of);
        feature.design = beside(DESIGN).map(Design::of);
        let created = metadata["created"].as_str().and_then(|date| date.get(..10)?.replace('-', "").parse().ok());
        feature.recency = created.unwrap_or(feature.recency);
        if tasks.is_some() { feature.read(file, declarations) } else { feature.read_unplanned(file, declarations) }
    }

    fn settle(&self, _: &Sources, declarations: &mut Declarations) {
        link_features(declarations);
    }

    fn close(&self, file: &Source, item: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        tick(&Feature::beside(file, Dialect::OpenSpec, self.name()), file, item)
    }
}

/// The keys of a YAML file. Null if it does not parse, where OpenSpec too falls back to its defaults.
fn yaml(file: &Source) -> Value {
    front_matter::parse(file.path(), file.input().bytes).map(Value::Object).unwrap_or_default()
}

/// The file or glob that holds a change's tasks, if its schema is one of the project's own.
fn tracked_file(metadata: &Value, context: &Context<'_>) -> Option<String> {
    let from_config = || front_matter::text(&yaml(CONFIGS.iter().find_map(|path| context.file(path))?)["schema"]);
    let name = front_matter::text(&metadata["schema"]).or_else(from_config)?;
    let schema = yaml(context.file(&format!("openspec/schemas/{name}/schema.yaml"))?);
    let is_tracked = |artifact: &&Value| match &schema["apply"]["tracks"] {
        Value::Null => artifact["id"] == "tasks",
        tracks => artifact["generates"] == *tracks,
    };
    front_matter::text(&schema["artifacts"].as_array()?.iter().find(is_tracked)?["generates"])
}
