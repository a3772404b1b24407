//! How much has to be tested, and why.

use std::fmt;

use project_state_base::text::first_few;
use schemars::JsonSchema;
use serde::Serialize;

/// How much has to be tested.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "AffectedVerdict")]
pub enum Verdict {
    /// Nothing.
    None,
    /// What the answer lists.
    Some,
    /// Everything, since the answer may not list all that can break.
    All,
}

/// One ground for a verdict.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Reason {
    /// Its kind.
    pub kind: ReasonKind,
    /// The same in words.
    pub message: String,
    /// The files or entities that it is about.
    pub subjects: Vec<String>,
}

/// A kind of reason and its subjects. Without any, it does not hold.
pub(super) type Ground = (ReasonKind, Vec<String>);

/// The kinds of ground for a verdict.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReasonKind {
    /// `all`: a root manifest, lockfile or toolchain file has changed.
    RootFile,
    /// `all`: nothing is known of what a changed file affects.
    UnownedFile,
    /// `all`: a manifest cannot be read, so the graph may lack an edge.
    BrokenManifest,
    /// `all`: an affected component lists no tests.
    NoTests,
    /// `all`: there may be changes that are not known.
    UnknownChanges,
    /// `all`: the change reaches a package that no workspace lists.
    UnlistedPackage,
    /// `all`: a member was removed or renamed, or may have been, so its former users are not known.
    RenamedMember,
    /// `all`: the change reaches a test, or the settings of tests, outside every package.
    UnownedUser,
    /// `all`: a sparse checkout lacks sources, or a submodule is not checked out.
    NotCheckedOut,
    /// `all`: sources cannot be listed or read, so what they use is not known.
    UnreadSource,
    /// `some`: these have changed files.
    Changed,
    /// `some`: these test paths have changed files.
    ChangedTests,
    /// `some`: these use what has changed, though no manifest declares that as a dependency.
    UndeclaredUse,
    /// `none`: every changed file is ignored.
    OnlyIgnored,
    /// `none`: no file has changed.
    NoChange,
}

impl ReasonKind {
    fn verdict(self) -> Verdict {
        match self {
            Self::Changed | Self::ChangedTests | Self::UndeclaredUse => Verdict::Some,
            Self::OnlyIgnored | Self::NoChange => Verdict::None,
            // Any other is a doubt.
            _ => Verdict::All,
        }
    }

    fn about(self, subjects: Vec<String>) -> Reason {
        let words = match self {
            Self::RootFile => "a root manifest, lockfile or toolchain file has changed",
            Self::UnownedFile => "a changed file belongs to no component or package",
            Self::BrokenManifest => "a manifest is broken",
            Self::NoTests => "an affected component has no `test_paths`",
            Self::UnknownChanges => "the commits under a claim may be missing; name their start with --base",
            Self::UnlistedPackage => "the change reaches a package that no workspace lists",
            Self::RenamedMember => "a member may have been renamed or removed",
            Self::UnownedUser => "the change reaches tests or their settings outside every package",
            Self::NotCheckedOut => "some sources are not checked out",
            Self::UnreadSource => "some sources cannot be read",
            Self::UndeclaredUse => "what has changed is used without a declared dependency",
            Self::Changed => "code has changed",
            Self::ChangedTests => "tests have changed",
            Self::OnlyIgnored => "only ignored files have changed",
            Self::NoChange => "no file has changed",
        };
        let message = if subjects.is_empty() { words.into() } else { format!("{words}: {}", first_few(&subjects)) };
        Reason { kind: self, message, subjects }
    }
}

impl Verdict {
    /// The verdict of the first of `grounds` that has subjects, with all the reasons for that verdict.
    pub(super) fn on(grounds: impl IntoIterator<Item = Ground>) -> (Self, Vec<Reason>) {
        let grounds = grounds.into_iter().filter(|(_, subjects)| !subjects.is_empty());
        let mut reasons = Vec::from_iter(grounds.map(|(kind, subjects)| kind.about(subjects)));
        let Some(verdict) = reasons.first().map(|reason| reason.kind.verdict()) else {
            return (Self::None, vec![ReasonKind::NoChange.about(Vec::new())]);
        };
        reasons.retain(|reason| reason.kind.verdict() == verdict);
        (verdict, reasons)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
