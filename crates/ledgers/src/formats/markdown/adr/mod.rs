//! Architecture decision records, in the styles of adr-tools, MADR and log4brains, or written by hand.

mod record;
mod status;

use std::collections::HashMap;

use project_state_base::Result;
use serde_json::Value;

use super::front_matter;
use crate::declarations::Declarations;
use crate::ledger::{Context, Ledger, Role};
use crate::model::{Class, Finding, Kind, Origin, Uri};
use crate::paths;
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

const ADR_DIR: &str = ".adr-dir";
const LOG4BRAINS: &str = ".log4brains.yml";
const USUAL_FOLDERS: [&str; 10] = [
    "docs/adr",
    "docs/adrs",
    "docs/decisions",
    "docs/architecture/decisions",
    "docs/architecture/adr",
    "doc/adr",
    "doc/decisions",
    "doc/architecture/decisions",
    "adr",
    "backlog/decisions",
];
/// A record's name starts with its number or its date, which leaves out `README.md` and `index.md`.
const NAMES: &str = "{[0-9],[aA][dD][rR][0-9],[aA][dD][rR][_-][0-9],decision-[0-9]}*.md";

pub(crate) struct DecisionRecords;

impl Ledger for DecisionRecords {
    fn name(&self) -> &'static str {
        "adr"
    }

    fn role(&self) -> Role {
        Role::Descriptive
    }

    fn is_enough(&self) -> bool {
        true
    }

    fn is_work(&self, _: Kind) -> bool {
        false
    }

    fn side_files(&self, _: &Sources) -> Vec<String> {
        vec![ADR_DIR.into(), LOG4BRAINS.into()]
    }

    fn files(&self, side_files: &Sources) -> Vec<Pattern> {
        let pattern = |folder: &str, depth: &str| {
            Pattern::under(folder, &format!("{depth}{NAMES}")).shown_as(format!("{folder}/NNNN-*.md"))
        };
        let named = named_folders(side_files).into_iter().filter(|folder| !USUAL_FOLDERS.contains(&folder.as_str()));
        // MADR sorts records into folders by category.
        named.map(|folder| pattern(&folder, "")).chain(USUAL_FOLDERS.map(|folder| pattern(folder, "**/"))).collect()
    }

    fn read(&self, file: &Source, _: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        let record = record::read(file, &mut declarations.findings)?;
        declarations.decisions.extend(record);
        Ok(())
    }

    fn settle(&self, _: &Sources, Declarations { decisions, findings, .. }: &mut Declarations) {
        decisions.sort_by(|a, b| a.0.uri.cmp(&b.0.uri));
        decisions.dedup_by(|(later, _), (first, _)| {
            let is_repeated = later.uri == first.uri;
            if is_repeated {
                let message = format!("{} is already declared at {}, which wins", first.uri, first.path);
                findings.push(Finding::new(Class::RepeatedId, &first.uri, Origin::file(&later.path), message));
            }
            is_repeated
        });
        let mut by_number = HashMap::<u64, Vec<Uri>>::new();
        for (record, _) in decisions.iter() {
            by_number.entry(record::number_in(record.uri.body()).unwrap_or(0)).or_default().push(record.uri.clone());
        }
        // A successor that is named by its number alone.
        for successor in decisions.iter_mut().map(|(record, _)| &mut record.successor) {
            if let Some(number) = successor.as_ref().and_then(|uri| uri.body().parse().ok()) {
                *successor = by_number.get(&number).filter(|found| found.len() == 1).map(|found| found[0].clone());
            }
        }
    }
}

fn named_folders(side_files: &Sources) -> Vec<String> {
    let adr_dir = side_files.get(ADR_DIR).and_then(|file| Some(file.input().text().ok()?.lines().next()?.to_owned()));
    let config = side_files.get(LOG4BRAINS).and_then(|file| front_matter::parse(LOG4BRAINS, file.input().bytes).ok());
    let project = &config.map(Value::Object).unwrap_or_default()["project"];
    let packages = project["packages"].as_array().into_iter().flatten();
    let listed = [project].into_iter().chain(packages).filter_map(|it| front_matter::text(&it["adrFolder"]));
    adr_dir.into_iter().chain(listed).filter_map(|folder| paths::inside(&folder)).collect()
}
