//! Ledger text in, expected JSON out.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod boxes;
mod focus;
mod groups;
mod heading_tasks;
mod ledgers;
mod observations;
mod offers;
mod oracle;
mod paths;
mod plans;
mod remarks;
mod scale;
mod stated_order;
mod table;
mod trackers;

use project_state_base::{Error, canonical};
use project_state_ledgers::observations::{ACTIVE_PATH, Reported};
use project_state_ledgers::{Catalog, Source, Sources};
use project_state_projector::model::Projection;
use project_state_projector::query::Query;
use project_state_projector::{Draft, View};
use serde_json::Value;

const MAP: &str = "progress/contract-map.yaml";
const LEDGER: &str = "progress/integration-ledger.md";
const FLOWS: &str = "progress/flows.yaml";
const INDEX: &str = ".design-ledger/skeletons/index.yaml";
const SCREEN: &str = ".design-ledger/skeletons/home.yaml";

struct Projected(Projection, View);

fn projection_of(sources: &Sources) -> Result<Projection, Error> {
    let catalog = Catalog::standard();
    let draft = Draft::link(catalog.layout(sources).parse(sources, &())?, &catalog)?;
    Ok(draft.with_observations(sources.get(ACTIVE_PATH).map(Reported::read)))
}

fn try_project(files: &[(&str, &str)]) -> Result<Projected, Error> {
    let sources: Sources = files.iter().map(|(path, text)| Source::new(*path, *text)).collect();
    let projection = projection_of(&sources)?;
    View::read(&canonical::to_string(&projection)?).map(|view| Projected(projection, view))
}

fn project(files: &[(&str, &str)]) -> Projected {
    try_project(files).unwrap()
}

fn to_json(value: &impl serde::Serialize) -> Value {
    serde_json::from_str(&canonical::to_string(value).unwrap()).unwrap()
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| item.as_str().unwrap().to_owned()).collect()
}

impl Projected {
    fn try_ask(&self, query: &Query) -> Result<Value, Error> {
        Ok(to_json(&query.answer(&self.1)?))
    }

    fn ask(&self, query: &Query) -> Value {
        self.try_ask(query).unwrap()
    }

    fn entity(&self, uri: &str) -> Value {
        to_json(self.0.entities.iter().find(|entity| entity.uri.as_str() == uri).unwrap_or_else(|| panic!("no {uri}")))
    }

    /// Checks the keys that `expected` has, and no others.
    #[track_caller]
    fn check(&self, uri: &str, expected: Value) {
        let entity = self.entity(uri);
        for (key, value) in expected.as_object().unwrap() {
            assert_eq!(&entity[key], value, "`{key}` of {uri}");
        }
    }

    fn uris(&self) -> Vec<&str> {
        self.0.entities.iter().map(|entity| entity.uri.as_str()).collect()
    }

    fn buildable(&self) -> Vec<&str> {
        self.0.next_buildable.iter().map(|row| row.uri.as_str()).collect()
    }

    fn orphans(&self) -> Vec<&str> {
        self.0.orphans.iter().map(|row| row.uri.as_str()).collect()
    }

    fn impact(&self, uri: &str) -> Value {
        self.ask(&Query::Impact { uri: uri.into() })
    }

    /// Each finding as `class subject`.
    fn findings(&self) -> Vec<String> {
        self.0
            .findings
            .iter()
            .map(|finding| format!("{} {}", to_json(&finding.class).as_str().unwrap(), finding.subject))
            .collect()
    }
}
