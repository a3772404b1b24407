//! From a URI or bare name, as a ledger writes it, to the entities that it means.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use project_state_ledgers::Catalog;
use project_state_ledgers::declarations::{Declarations, Declared, Reference, Relation, Row};

use super::renames::{Renamed, Renames};
use crate::model::{Class, Entity, Finding, Kind, Severity, Uri};

pub(super) struct Names<'a> {
    uris: Vec<Uri>,
    positions: HashMap<Uri, usize>,
    groups: Vec<Group<'a>>,
    /// The number of the group that each of these URIs stands for.
    group_uris: HashMap<&'a str, usize>,
    packages: HashMap<&'a str, Target>,
    renames: &'a Renames<'a>,
    files: HashSet<&'a str>,
    catalog: &'a Catalog,
    has_flows: bool,
}

/// What a name means.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Target {
    Nothing,
    /// By its position.
    Entity(usize),
    /// By its number.
    Group(usize),
}

/// Several entities under one name.
pub(super) struct Group<'a> {
    pub(super) name: &'a str,
    pub(super) members: Vec<usize>,
    /// The first member that could not be read, and so is no entity.
    pub(super) missing: Option<&'a Uri>,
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
fn is_placeholder(name: &str) -> bool {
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
        let positions: HashMap<Uri, usize> = uris.iter().cloned().zip(0..).collect();
        let group = |(uri, members): (&'a Uri, &'a Vec<Uri>)| Group {
            name: uri.as_str(),
            members: members.iter().filter_map(|member| positions.get(member).copied()).collect(),
            missing: members.iter().find(|member| !positions.contains_key(*member)),
        };
        let mut groups: Vec<Group<'a>> = declarations.groups.iter().map(group).collect();
        groups.sort_unstable_by_key(|group| group.name);
        Self {
            positions,
            uris,
            group_uris: groups.iter().map(|group| group.name).zip(0..).collect(),
            groups,
            packages: HashMap::default(),
            renames,
            files: declarations.sources.iter().map(|source| source.path.as_str()).collect(),
            catalog,
            has_flows: nodes.iter().any(|node| node.entity.kind == Kind::Flow),
        }
    }

    /// Makes each work package stand for its components. `rows` has the row of each component.
    pub(super) fn add_packages(&mut self, rows: &BTreeMap<usize, &'a Row>) {
        let named = rows.iter().filter_map(|(component, row)| Some((*component, row.wp.as_deref()?)));
        for (component, name) in named.filter(|(_, name)| !is_placeholder(name)) {
            let package = self.packages.entry(name).or_insert(Target::Nothing);
            match *package {
                Target::Nothing => *package = Target::Entity(component),
                Target::Entity(first) => {
                    *package = Target::Group(self.groups.len());
                    self.groups.push(Group { name, members: vec![first, component], missing: None });
                }
                Target::Group(number) => self.groups[number].members.push(component),
            }
        }
    }

    pub(super) fn package(&self, name: &str) -> Option<Target> {
        self.packages.get(name).copied()
    }

    pub(super) fn group(&self, number: usize) -> &Group<'a> {
        &self.groups[number]
    }

    /// The entities that `target` stands for.
    pub(super) fn members<'t>(&'t self, target: &'t Target) -> &'t [usize] {
        match target {
            Target::Nothing => &[],
            Target::Entity(position) => std::slice::from_ref(position),
            Target::Group(number) => &self.groups[*number].members,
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
        self.members(&self.follow(&uri_text(kind, body)).ok()?).first().copied()
    }

    /// `owner` is the entity whose node holds the reference.
    pub(super) fn resolve(&self, reference: &Reference, owner: Option<&Entity>) -> Result<Target, Unresolved> {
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
        (sibling.filter(|sibling| !is_owner(sibling)).map(Target::Entity))
            .or_else(by_kind)
            .or_else(|| sibling.map(Target::Entity))
            .or_else(|| is_placeholder(name).then_some(Target::Nothing))
            .ok_or(Unresolved::Unknown)
    }

    fn follow(&self, uri: &str) -> Result<Target, Unresolved> {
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

    fn declared(&self, uri: &str) -> Option<Target> {
        self.position(uri).map(Target::Entity).or_else(|| self.group_uris.get(uri).copied().map(Target::Group))
    }

    fn absent_ledger(&self, uri: &str) -> Option<String> {
        // Where the map holds the flows, no flows file is called for.
        let uri = Uri::parse(uri).filter(|uri| !(self.has_flows && uri.kind() == Some(Kind::Flow)))?;
        self.catalog.absent_file(&uri, |path| self.files.contains(path))
    }
}
