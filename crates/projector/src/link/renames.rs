//! Follows renames across all lifecycle histories.

use std::collections::{BTreeMap, HashMap, HashSet};

use project_state_ledgers::declarations::Lifecycle;

use crate::model::{Class, Finding, Uri};

pub(super) struct Renames<'a> {
    /// For each former URI, its latest rename in each history that has one.
    steps: BTreeMap<&'a str, Vec<Step<'a>>>,
    governing: HashMap<&'a str, &'a Lifecycle>,
}

struct Step<'a> {
    from: &'a Uri,
    to: &'a Uri,
    history: &'a Lifecycle,
}

pub(super) enum Renamed {
    Never,
    To(Uri),
    Retired,
    Ambiguously,
}

impl<'a> Renames<'a> {
    pub(super) fn new(histories: &'a [Lifecycle]) -> Self {
        let mut steps: BTreeMap<&str, Vec<Step<'_>>> = BTreeMap::new();
        let mut governing = HashMap::new();
        for history in histories {
            for (from, to) in &history.renames {
                let rivals = steps.entry(from.as_str()).or_default();
                rivals.retain(|step| !std::ptr::eq(step.history, history));
                rivals.push(Step { from, to, history });
            }
            for uri in &history.uris {
                governing.entry(uri.as_str()).or_insert(history);
            }
        }
        Self { steps, governing }
    }

    pub(super) fn follow(&self, uri: &str) -> Renamed {
        let mut last: Option<&Step<'_>> = None;
        let mut seen = HashSet::from([uri]);
        while let Some(rivals) = self.steps.get(last.map_or(uri, |step| step.to.as_str())) {
            match rivals.as_slice() {
                [step] if seen.insert(step.to.as_str()) => last = Some(step),
                [_] => break,
                _ => return Renamed::Ambiguously,
            }
        }
        let end = last.map_or(uri, |step| step.to.as_str());
        let history = self.governing.get(end).copied().or(last.map(|step| step.history));
        match last {
            _ if history.is_some_and(|history| history.is_expired) => Renamed::Retired,
            Some(step) => Renamed::To(step.to.clone()),
            None => Renamed::Never,
        }
    }

    pub(super) fn entity_uuid(&self, uri: &Uri) -> Option<String> {
        self.governing.get(uri.as_str())?.entity_uuid.clone()
    }

    /// Each former URI that now leads to an entity.
    pub(super) fn current_uris(&self, exists: impl Fn(&Uri) -> bool) -> BTreeMap<Uri, Uri> {
        let former = self.steps.values().flatten().map(|step| step.from).filter(|from| !exists(from));
        let current = |from: &Uri| match self.follow(from.as_str()) {
            Renamed::To(to) if exists(&to) => Some((from.clone(), to)),
            _ => None,
        };
        former.filter_map(current).collect()
    }

    pub(super) fn ambiguities(&self, exists: impl Fn(&Uri) -> bool) -> impl Iterator<Item = Finding> {
        self.steps.values().filter_map(move |rivals| {
            let Step { from, to, history } = rivals.last()?;
            let message = if exists(from) {
                format!("{from} was renamed to {to} but is still declared, so references to it are not redirected")
            } else if rivals.len() > 1 {
                format!("{from} is renamed in {} histories, so it cannot be followed", rivals.len())
            } else {
                return None;
            };
            Some(Finding::new(Class::AmbiguousRename, from, history.origin.clone(), message))
        })
    }
}
