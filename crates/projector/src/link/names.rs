//! From a URI or bare name, as a ledger writes it, to the entities that it means.

use foldhash::{HashMap, HashSet};
use project_state_ledgers::Catalog;
use project_state_ledgers::declarations::{Declarations, Declared, Reference, Relation};

use super::renames::{Renamed, Renames};
use crate::model::{Class, Entity, Finding, Kind, Severity, Uri};

pub(super) struct Names<'a> {
    uris: Vec<Uri>,
    positions: HashMap<Uri, usize>,
    groups: &'a std::collections::HashMap<Uri, Vec<Uri>>,
    renames: &'a Renames<'a>,
    files: HashSet<&'a str>,
    catalog: &'a Catalog,
    has_flows: bool,
}

pub(super) enum Unresolved {
    Unknown,
    NoLedger(String),
    RenamedToNothing(Uri),
    Retired,
    Ambiguous,
}

impl Unresolved {
    pub(super) fn finding(&self, subject: &str, reference: &Reference) -> Finding {
        let (class, why) = match self {
            Self::NoLedger(path) => (Class::MissingFile, format!("but {path} does not exist")),
            Self::Unknown => (Class::UnresolvedReference, "which no ledger declares".into()),
            Self::RenamedToNothing(uri) => (Class::UnresolvedReference, format!("now {uri}, which no ledger declares")),
            Self::Retired => (Class::UnresolvedReference, "which was retired".into()),
            Self::Ambiguous => (Class::UnresolvedReference, "which was renamed to more than one thing".into()),
        };
        let message = format!("{subject} {} `{}`, {why}", reference.relation.verb(), reference.target);
        let finding = Finding::new(class, subject, reference.origin.clone(), message);
        if reference.may_dangle { Finding { severity: Severity::Warning, ..finding } } else { finding }
    }
}

/// What people write to say that there is nothing.
pub(super) fn is_placeholder(name: &str) -> bool {
    ["-", "--", "–", "—", "none", "(none)", "n/a", "[]"].iter().any(|nothing| name.eq_ignore_ascii_case(nothing))
}

/// The text of a URI that is only looked up. Making a [`Uri`] for each name costs more than the lookup does.
fn uri_text(kind: Kind, body: &str) -> String {
    [kind.scheme(), "://", body].concat()
}

impl<'a> Names<'a> {
    pub(super) fn new(
        nodes: &[Declared],
        declarations: &'a Declarations,
        renames: &'a Renames<'a>,
        catalog: &'a Catalog,
    ) -> Self {
        let uris: Vec<Uri> = nodes.iter().map(|node| node.entity.uri.clone()).collect();
        Self {
            positions: uris.iter().cloned().zip(0..).collect(),
            uris,
            groups: &declarations.groups,
            renames,
            files: declarations.sources.iter().map(|source| source.path.as_str()).collect(),
            catalog,
            has_flows: nodes.iter().any(|node| node.entity.kind == Kind::Flow),
        }
    }

    pub(super) fn uri(&self, position: usize) -> &Uri {
        &self.uris[position]
    }

    pub(super) fn position(&self, uri: &str) -> Option<usize> {
        self.positions.get(uri).copied()
    }

    pub(super) fn component(&self, id: &str) -> Option<usize> {
        self.entity(Kind::Component, id)
    }

    /// The entity with this body, now or before a rename.
    pub(super) fn entity(&self, kind: Kind, body: &str) -> Option<usize> {
        self.follow(&uri_text(kind, body)).ok()?.first().copied()
    }

    /// `owner` is the entity whose node holds the reference.
    pub(super) fn resolve(&self, reference: &Reference, owner: Option<&Entity>) -> Result<Vec<usize>, Unresolved> {
        let name = reference.target.as_str();
        if name.contains("://") {
            return self.follow(name).map_err(|unresolved| match unresolved {
                Unresolved::Unknown => self.absent_ledger(name).map_or(unresolved, Unresolved::NoLedger),
                known_cause => known_cause,
            });
        }
        let is_owner = |position: &usize| owner.is_some_and(|owner| owner.uri == *self.uri(*position));
        let sibling = owner
            .and_then(|owner| owner.parent.as_ref())
            .and_then(|parent| self.entity(Kind::Capability, &format!("{}.{name}", parent.body())));
        let kinds: &[Kind] = match reference.relation {
            Relation::InFlow => &[Kind::Flow],
            Relation::UsesToken => &[Kind::Token],
            Relation::BoundFrom => &[Kind::VisualElement],
            _ => &[Kind::Component, Kind::Capability, Kind::Flow],
        };
        let by_kind = || kinds.iter().find_map(|kind| self.follow(&uri_text(*kind, name)).ok());
        // A capability that shares a component's name means that component, not itself.
        (sibling.filter(|sibling| !is_owner(sibling)).map(|sibling| vec![sibling]))
            .or_else(by_kind)
            .or_else(|| sibling.map(|itself| vec![itself]))
            .or_else(|| is_placeholder(name).then(Vec::new))
            .ok_or(Unresolved::Unknown)
    }

    fn follow(&self, uri: &str) -> Result<Vec<usize>, Unresolved> {
        self.declared(uri).map_or_else(
            || match self.renames.follow(uri) {
                Renamed::To(current) => self.declared(current.as_str()).ok_or(Unresolved::RenamedToNothing(current)),
                Renamed::Never => Err(Unresolved::Unknown),
                Renamed::Retired => Err(Unresolved::Retired),
                Renamed::Ambiguously => Err(Unresolved::Ambiguous),
            },
            Ok,
        )
    }

    fn declared(&self, uri: &str) -> Option<Vec<usize>> {
        self.position(uri).map(|position| vec![position]).or_else(|| {
            Some(self.groups.get(uri)?.iter().filter_map(|member| self.position(member.as_str())).collect())
        })
    }

    fn absent_ledger(&self, uri: &str) -> Option<String> {
        // Where the map holds the flows, no flows file is called for.
        let uri = Uri::parse(uri).filter(|uri| !(self.has_flows && uri.kind() == Some(Kind::Flow)))?;
        self.catalog.absent_file(&uri, |path| self.files.contains(path))
    }
}
