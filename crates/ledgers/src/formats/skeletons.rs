//! `.design-ledger/skeletons/`: screens with their interactions, and the index with its design
//! tokens and UI components.

use project_state_base::Result;
use project_state_base::canonical::Json;

use super::yaml_files::{is_shadowed, yaml_paths, yaml_stem};
use crate::declarations::{Declarations, Declared, Relation};
use crate::fields;
use crate::ledger::{Context, Ledger};
use crate::model::{Class, Kind, Modifier, Uri};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};
use crate::yaml::{Node, Record};

const FOLDER: &str = ".design-ledger/skeletons";

pub(crate) struct Skeletons;

impl Ledger for Skeletons {
    fn name(&self) -> &'static str {
        "skeletons"
    }

    fn setting_name(&self) -> &'static str {
        super::CONTRACT_MAP
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        vec![Pattern::glob(&format!("{FOLDER}/*.{{yaml,yml}}"))]
    }

    fn is_enough(&self) -> bool {
        false
    }

    fn is_work(&self, _: Kind) -> bool {
        false
    }

    fn lists_each_file(&self) -> bool {
        true
    }

    fn files_for(&self, uri: &Uri) -> Vec<String> {
        match uri.kind() {
            Some(Kind::Token) => paths_of("index").into(),
            Some(Kind::VisualElement) => {
                [paths_of(uri.screen()), paths_of(&format!("{}.draft", uri.screen()))].concat()
            }
            _ => Vec::new(),
        }
    }

    fn read(&self, source: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        let stem = yaml_stem(source.file_name()).unwrap_or_default();
        // Only its name tells a draft, since a frozen screen keeps `draft: true`.
        let drafted = stem.strip_suffix(".draft");
        if drafted.is_some_and(|screen| exists(screen, context)) || is_shadowed(source, context, declarations) {
            return Ok(());
        }
        declarations.read_yaml(source, |root, declarations| match drafted.unwrap_or(stem) {
            "index" => index(&root, context, declarations),
            name => Screen { name, is_frozen: drafted.is_none() }.read(&root, declarations),
        })
    }
}

fn paths_of(stem: &str) -> [String; 2] {
    yaml_paths(&format!("{FOLDER}/{stem}"))
}

fn exists(stem: &str, context: &Context<'_>) -> bool {
    paths_of(stem).iter().any(|path| context.file(path).is_some())
}

struct Screen<'a> {
    name: &'a str,
    is_frozen: bool,
}

impl Screen<'_> {
    fn read(&self, root: &Record<'_>, declarations: &mut Declarations) -> Result<()> {
        if root.node.entry("elements").is_none() {
            root.report(Class::WrongShape, "the screen has no `elements`, so nothing is read from it".into());
        }
        for (id, element) in root.named("elements", &["id"]) {
            let uri = Uri::new(Kind::VisualElement, format_args!("{}#{id}", self.name));
            let element = element.about(uri.as_str());
            let tokens = fields::references(&element, "tokens_used", Relation::UsesToken)?;
            let interactions = element.named("interactions", &["event"]);
            if interactions.is_empty() {
                declarations.mentions.extend(tokens.iter().map(|token| (uri.to_string(), token.clone())));
            }
            let members = declarations.groups.entry(uri.clone()).or_default();
            for (event, record) in interactions {
                let uri = Uri::new(Kind::VisualElement, format_args!("{}.{event}", uri.body()));
                members.push(uri.clone());
                let mut interaction = self.interaction(uri, record)?;
                interaction.references.extend_from_slice(&tokens);
                declarations.entities.push(interaction);
            }
        }
        Ok(())
    }

    fn interaction(&self, uri: Uri, record: Record<'_>) -> Result<Declared> {
        let record = record.about(uri.as_str());
        let mut interaction = Declared::read(Kind::VisualElement, uri, &record, None)?;
        if record.flag("visual_only") {
            interaction.entity.modifier = Some(Modifier::Tbc);
            return Ok(interaction);
        }
        let bindings = fields::references(&record, "binds_to", Relation::BindsTo)?;
        if bindings.is_empty() && self.is_frozen {
            let message = format!("{} has no `binds_to` and is not `visual_only`", interaction.entity.uri);
            record.report(Class::UnboundInteraction, message);
        }
        interaction.references.extend(bindings);
        Ok(interaction)
    }
}

fn index(root: &Record<'_>, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
    root.expect_content();
    if let Some(components) = root.field("components") {
        components.require_few_entities()?;
    }
    for (name, record) in root.named("components", &["id", "name"]) {
        declarations.entities.push(Declared::read(Kind::Component, Uri::new(Kind::Component, name), &record, None)?);
    }
    if let Some(tokens) = root.field("tokens").and_then(Record::into_map) {
        for (name, record) in tokens.entries() {
            token(name, &record, declarations)?;
        }
    }
    for (id, listed) in root.named("screens", &["screen_id", "id", "file"]) {
        let file = listed.text("file").unwrap_or(id);
        let file_name = file.rsplit('/').next().unwrap_or_default();
        let stem = yaml_stem(file_name).unwrap_or(file_name);
        if !exists(stem, context) {
            let path = format!("{FOLDER}/{stem}.yaml");
            listed.about(&path).report(Class::MissingFile, format!("the index lists {path}, which does not exist"));
        }
    }
    Ok(())
}

/// Declares the token or group of tokens at `path`, and gives its leaves.
fn token(path: &str, record: &Record<'_>, declarations: &mut Declarations) -> Result<Vec<Uri>> {
    let uri = Uri::new(Kind::Token, path);
    let has_own_value = record.node.get("value").is_some_and(|value| !matches!(value, Node::Map(_)));
    if matches!(record.node, Node::Map(_)) && !has_own_value {
        let mut leaves = Vec::new();
        for (name, child) in record.entries() {
            leaves.extend(token(&format!("{path}.{name}"), &child, declarations)?);
        }
        declarations.groups.insert(uri, leaves.clone());
        return Ok(leaves);
    }
    let mut leaf = Declared::bare(Kind::Token, uri.clone(), record.origin(), Json::of(record.node)?)?;
    leaf.entity.entity_uuid = record.text("entity_uuid").map(String::from);
    declarations.entities.push(leaf);
    Ok(vec![uri])
}
