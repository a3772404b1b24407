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
    /// `some`: these have changed files.
    Changed,
    /// `some`: these test paths have changed files.
    ChangedTests,
    /// `none`: every changed file is ignored.
    OnlyIgnored,
    /// `none`: no file has changed.
    NoChange,
}

impl ReasonKind {
    fn verdict(self) -> Verdict {
        match self {
            Self::RootFile | Self::UnownedFile | Self::BrokenManifest | Self::NoTests => Verdict::All,
            Self::Changed | Self::ChangedTests => Verdict::Some,
            Self::OnlyIgnored | Self::NoChange => Verdict::None,
        }
    }

    fn about(self, subjects: Vec<String>) -> Reason {
        let words = match self {
            Self::RootFile => "a root manifest, lockfile or toolchain file has changed",
            Self::UnownedFile => "a changed file belongs to no component or package",
            Self::BrokenManifest => "a manifest is broken",
            Self::NoTests => "an affected component has no `test_paths`",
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
    pub(super) fn on(grounds: impl IntoIterator<Item = (ReasonKind, Vec<String>)>) -> (Self, Vec<Reason>) {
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
