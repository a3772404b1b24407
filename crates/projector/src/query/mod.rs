//! Narrow questions about a projection.

mod affected;
mod by_status;
mod compat;
mod critical_path;
mod focus;
mod impact;
mod outline;
mod packages;
mod progress;
mod resolve;
mod search;
mod tokens;
mod why;

use std::collections::BTreeMap;

use project_state_base::{Digest, Result};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::affected::{
    Affected, AffectedRequest, Content, Ignore, Job, Listing, Reason, ReasonKind, SourceTree, Verdict,
};
pub use self::by_status::{ByStatus, StatusFilter};
pub use self::compat::CompatBody;
pub use self::critical_path::CriticalPath;
pub use self::focus::{FocusPack, FocusRequest, Member, TooBig};
pub use self::impact::Impact;
pub use self::outline::Outline;
pub use self::packages::{PackageList, PackageRow};
pub use self::progress::{Counts, Progress, ProgressRow};
pub use self::resolve::Resolved;
pub use self::search::Search;
pub use self::tokens::count as count_tokens;
pub use self::why::{Cause, Dependence, Edge, Obstacles};
pub use crate::lookup::NotFound;
use crate::model::{Buildable, Finding, Modifier, Orphan, Uri};
use crate::work::WorkFilter;
use crate::{Node, View, lookup};

/// A question. Where it has a `uri`, a former URI or a unique bare name will do too.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "the fields are the command line's flags")]
pub enum Query {
    /// What does no entry point reach?
    Orphans,
    /// What can be worked on now?
    NextBuildable { filter: WorkFilter, limit: Option<usize> },
    /// What has this status?
    ByStatus { status: StatusFilter, modifier: Option<Modifier> },
    /// What must be retested if this changes?
    Impact { uri: String },
    /// Where is this declared?
    Resolve { uri: String },
    /// What do I need to know to start on this?
    FocusPack(FocusRequest),
    /// What is wrong in the ledgers?
    Findings,
    /// By which edges does one depend on the other?
    Dependence { uri: String, to: String },
    /// What keeps this from being buildable?
    Obstacles { uri: String, limit: usize },
    /// What must be retested after this change?
    Affected(AffectedRequest),
    /// What is the longest chain of work, and what can run in parallel?
    CriticalPath,
    /// What is it called?
    Search { text: String, limit: usize },
    /// Which screen elements are bound to nothing, on purpose?
    VisualOnly { modifier: Option<Modifier> },
    /// The same question, from a caller of the Python script `query.py`.
    Compat(Box<Query>),
    /// How far along is each ledger, feature and epic?
    Progress { filter: WorkFilter, limit: Option<usize> },
    /// Which packages does the code have?
    Packages,
}

impl Query {
    /// How many obstacles are listed unless the caller says otherwise.
    pub const DEFAULT_OBSTACLES: usize = 100;
    /// How many matches are.
    pub const DEFAULT_MATCHES: usize = 10;

    /// The op's name in an answer.
    pub fn op(&self) -> &'static str {
        match self {
            Self::Orphans => "orphans",
            Self::NextBuildable { .. } => "next_buildable",
            Self::ByStatus { .. } | Self::VisualOnly { .. } => "by_status",
            Self::Impact { .. } => "impact",
            Self::Resolve { .. } => "resolve",
            Self::FocusPack(_) => "focus_pack",
            Self::Findings => "findings",
            Self::Dependence { .. } | Self::Obstacles { .. } => "why",
            Self::Affected(_) => "affected",
            Self::Packages => "packages",
            Self::CriticalPath => "critical_path",
            Self::Search { .. } => "search",
            Self::Progress { .. } => "progress",
            Self::Compat(query) => query.op(),
        }
    }

    /// Whether an empty answer would pass for "there is nothing to do" in a project that has no plan.
    pub fn is_about_work(&self) -> bool {
        matches!(self.op(), "next_buildable" | "by_status" | "critical_path" | "progress" | "orphans")
    }

    /// Answers from `view`.
    pub fn answer(&self, view: &View) -> Result<Answer> {
        let heading = Answer {
            query: self.op(),
            projection_id: view.id(),
            at_generation: None,
            titles: BTreeMap::new(),
            body: (),
        };
        let about = |name: &str, answer: &dyn Fn(Node<'_>) -> Result<Body>| {
            lookup::find(view, name).map_or_else(|not_found| Ok(Body::NotFound(not_found)), answer)
        };
        let body = match self {
            Self::Orphans => Body::Orphans(Orphans { orphans: view.orphans()? }),
            Self::Findings => Body::Findings(Findings { findings: view.findings()? }),
            Self::NextBuildable { filter, limit } => {
                let passes = filter.over(view)?;
                let mut rows = view.buildable().filter(|(node, _)| passes(*node)).map(|(_, row)| row);
                let listed: Vec<Buildable> = rows.by_ref().take(limit.unwrap_or(usize::MAX)).collect();
                let total = if filter.is_empty() { view.buildable().len() } else { listed.len() + rows.count() };
                Body::NextBuildable(NextBuildable { next_buildable: listed, total })
            }
            Self::ByStatus { status, modifier } => Body::ByStatus(status.select(view, *modifier)),
            Self::Impact { uri } => about(uri, &|node| impact::impact(view, node.position).map(Body::Impact))?,
            Self::Resolve { uri } => match resolve::decision(view, uri)? {
                Some(record) => Body::Resolved(record),
                None => about(uri, &|node| resolve::resolve(view, node).map(Body::Resolved))?,
            },
            Self::Progress { filter, limit } => Body::Progress(progress::progress(view, filter, *limit)?),
            Self::Dependence { uri, to } => {
                about(uri, &|from| about(to, &|to| why::dependence(view, from, to).map(Body::Dependence)))?
            }
            Self::Obstacles { uri, limit } => {
                about(uri, &|node| why::obstacles(view, node, *limit).map(Body::Obstacles))?
            }
            Self::Affected(request) => Body::Affected(affected::affected(view, request)?),
            Self::Packages => Body::Packages(packages::list(view)?),
            Self::CriticalPath => Body::CriticalPath(critical_path::critical_path(view)),
            Self::Search { text, limit } => Body::Search(search::search(view, text, *limit)?),
            Self::FocusPack(request) => about(&request.uri, &|node| focus::focus(view, node, request, &heading))?,
            Self::VisualOnly { modifier } => Body::Compat(compat::visual_only(view, *modifier)?),
            Self::Compat(query) => compat::answer(view, query)?,
        };
        let title = |uri: &Uri| Some((uri.clone(), view.node(uri.as_str())?.title?.to_owned()));
        let titles = body.bare_uris().into_iter().filter_map(title).collect();
        Ok(Answer { titles, ..heading.with(body) })
    }
}

/// The reply to a query.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Answer<B = Body> {
    /// The op that was asked.
    pub query: &'static str,
    /// The content hash of the projection that it was answered from.
    pub projection_id: Digest,
    /// With `--at`, the generation that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_generation: Option<u64>,
    /// The titles of the entities that `body` names by URI alone, for a table.
    #[serde(skip)]
    pub titles: BTreeMap<Uri, String>,
    /// The op's own keys.
    #[serde(flatten)]
    pub body: B,
}

impl Answer {
    /// Why the command fails although it has an answer.
    pub fn failure(&self) -> Option<project_state_base::Error> {
        if let Body::NotFound(not_found) = &self.body { Some(not_found.to_error()) } else { None }
    }
}

impl Answer<()> {
    fn with<B>(&self, body: B) -> Answer<B> {
        Answer {
            query: self.query,
            projection_id: self.projection_id,
            at_generation: None,
            titles: BTreeMap::new(),
            body,
        }
    }
}

/// The keys of an answer that depend on the op.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each variant is documented on its content")]
pub enum Body {
    Orphans(Orphans),
    NextBuildable(NextBuildable),
    ByStatus(ByStatus),
    Impact(Impact),
    Resolved(Resolved),
    FocusPack(FocusPack),
    TooBig(TooBig),
    Findings(Findings),
    Dependence(Dependence),
    Obstacles(Obstacles),
    Affected(Affected),
    CriticalPath(CriticalPath),
    Search(Search),
    NotFound(NotFound),
    Compat(CompatBody),
    Progress(Progress),
    Packages(PackageList),
}

impl Body {
    fn bare_uris(&self) -> Vec<&Uri> {
        match self {
            Self::ByStatus(it) => it.entities.iter().collect(),
            Self::Impact(it) => it.retest_set.iter().collect(),
            Self::Affected(it) => it.changed.keys().chain(&it.retest_set).collect(),
            Self::CriticalPath(it) => it.waves.iter().flatten().chain(&it.stalled).chain(&it.critical_path).collect(),
            Self::Dependence(it) => it.path.iter().map(|edge| &edge.to).collect(),
            Self::Obstacles(it) => it.waits_for.iter().map(|edge| &edge.to).collect(),
            Self::NotFound(it) => it.suggestions.iter().collect(),
            _ => Vec::new(),
        }
    }
}

/// The code that no entry point reaches.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Orphans {
    /// Sorted by URI.
    pub orphans: Vec<Orphan>,
}

/// The work that can start now.
#[derive(Debug, Serialize, JsonSchema)]
pub struct NextBuildable {
    /// By the best priority among the work and what waits for it, then a box's `rank`, then the longest waiting
    /// chain, then by URI.
    pub next_buildable: Vec<Buildable>,
    /// How many there are without `--limit`.
    pub total: usize,
}

/// The problems that were met while projecting.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Findings {
    /// The most serious first.
    pub findings: Vec<Finding>,
}
