//! From changed files to what must be retested.
//!
//! The verdict is `all` unless there is proof that less will do. The manifests and the map give the first doubts. If they
//! give none, `proof` searches the sources, and either adds what they use or gives more.

mod by_map;
mod by_packages;
mod ignore;
mod jobs;
mod linker;
mod proof;
mod roles;
mod survey;
mod targets;
mod tree;
mod verdict;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use project_state_base::Result;
use project_state_ledgers::model::Package;
use project_state_ledgers::paths::normal;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::ignore::Ignore;
pub use self::jobs::Job;
use self::proof::Inquiry;
use self::survey::Survey;
pub use self::tree::{Content, Listing, SourceTree};
pub use self::verdict::{Reason, ReasonKind, Verdict};
use super::impact::tests_of;
use crate::View;
use crate::graph::{Step, dependants};
use crate::model::{Class, Uri};
use crate::packages::{Commands, Packages, Part, Uses, is_mapped};

/// A change to ask about.
#[derive(Debug, Clone)]
pub struct AffectedRequest {
    /// The changed files, from the project's root.
    pub files: Vec<String>,
    /// Why there may be more, if there may.
    pub unknown_changes: Option<String>,
    /// The files that need no test.
    pub ignore: Ignore,
    /// The project's files.
    pub tree: Arc<dyn SourceTree>,
}

/// What a change to some files touches.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Affected {
    /// How much has to be tested.
    pub verdict: Verdict,
    /// Why.
    pub reasons: Vec<Reason>,
    /// Each entity whose `source_paths` cover a changed file, or each package that holds one, with those files.
    pub changed: BTreeMap<Uri, Vec<String>>,
    /// The changed files that belong to none of those, even if they are ignored or are tests.
    pub unowned: Vec<String>,
    /// The changed files that need no test, sorted.
    pub ignored: Vec<String>,
    /// The changed entities, and all that needs or calls them, sorted.
    pub retest_set: Vec<Uri>,
    /// The size of `retest_set`.
    pub retest_count: usize,
    /// For each member of that set that has not changed, the entity through which it was reached.
    pub via: BTreeMap<Uri, Uri>,
    /// The test paths of that set, and those that cover a changed file, sorted.
    pub tests: Vec<String>,
    /// For each ecosystem, the program and arguments that test as much as the verdict asks for. With a contract map
    /// there are none.
    pub commands: Commands,
    /// The same tests in parts that can run side by side, for a CI matrix.
    #[serde(skip)]
    pub jobs: Vec<Job>,
}

/// What some changed files belong to. Entities are given by their positions.
#[derive(Default)]
struct Touched<'a> {
    owners: BTreeMap<usize, BTreeSet<&'a String>>,
    /// The owners of which only tests have changed, which nothing else depends on.
    only_in_tests: BTreeSet<usize>,
    /// The contract map's test paths that cover any of them.
    tests: BTreeMap<String, BTreeSet<&'a String>>,
    /// The files that have an owner, but may concern more than that.
    doubtful: BTreeSet<&'a String>,
}

impl Touched<'_> {
    fn leave_out(&mut self, files: &BTreeSet<String>) {
        let is_left = |own: &mut BTreeSet<&String>| {
            own.retain(|file| !files.contains(*file));
            !own.is_empty()
        };
        self.owners.retain(|_, own| is_left(own));
        self.tests.retain(|_, own| is_left(own));
        is_left(&mut self.doubtful);
    }

    fn parts(&self) -> Vec<Part<'static>> {
        let part =
            |owner: &usize| if self.only_in_tests.contains(owner) { Part::Tests(*owner) } else { Part::Code(*owner) };
        self.owners.keys().map(part).collect()
    }
}

pub(super) fn affected(view: &View, request: &AffectedRequest) -> Result<Affected> {
    let AffectedRequest { files, unknown_changes, ignore, tree } = request;
    let topology = view.topology();
    let files: BTreeSet<String> = files.iter().filter(|it| !it.trim().is_empty()).map(|file| normal(file)).collect();
    let is_mapped = is_mapped(topology);
    let packages = if is_mapped { Packages::default() } else { Packages::of(view)? };
    let touched_by = |files| {
        if packages.is_empty() { by_map::touched(view, files) } else { Ok(by_packages::touched(&packages, files)) }
    };

    let listed = ignore.listed_among(&files)?;
    let counted = BTreeSet::from_iter(files.difference(&listed).cloned());
    let mut touched = touched_by(&counted)?;
    let of_ignored = touched_by(&listed)?;
    let owned: BTreeSet<&String> =
        touched.owners.values().chain(of_ignored.owners.values()).flatten().copied().collect();
    let tests: BTreeSet<&String> = touched.tests.values().flatten().copied().collect();
    let is_unknown = |file: &&String| !owned.contains(file) && !tests.contains(file) || touched.doubtful.contains(file);
    let (shared, others): (BTreeSet<_>, BTreeSet<_>) =
        counted.iter().partition(|file| ignore::is_shared_by_all(file, &packages));
    let unknown = BTreeSet::from_iter(others.into_iter().filter(is_unknown).cloned());
    let prose = ignore.defaults_among(&unknown)?;
    let mut ignored = &listed | &prose;
    touched.leave_out(&ignored);

    let parts = if packages.is_empty() { Vec::new() } else { touched.parts() };
    let mut steps = if packages.is_empty() {
        dependants(topology, touched.owners.keys().copied())
    } else {
        as_steps(Uses::declared(&packages, topology).reach(parts.iter().copied()).packages())
    };
    let positions = |steps: &[Step]| steps.iter().map(|step| step.entity).collect::<BTreeSet<_>>();
    let names = |positions: Vec<usize>| Vec::from_iter(positions.into_iter().map(|at| topology.uri(at).to_string()));
    let broken = if is_mapped || counted.is_empty() { Vec::new() } else { broken_manifests(view)? };
    let mut doubts = vec![
        (ReasonKind::RootFile, shared.into_iter().cloned().collect()),
        (ReasonKind::UnownedFile, unknown.difference(&ignored).cloned().collect()),
        (ReasonKind::BrokenManifest, broken.clone()),
        (ReasonKind::NoTests, names(by_map::untested(view, &positions(&steps))?)),
        (ReasonKind::UnknownChanges, unknown_changes.iter().cloned().collect()),
    ];

    // A map is the user's word on what uses the code, but not on what reads the prose.
    let changed = if packages.is_empty() { &prose } else { &counted };
    let has_doubt = doubts.iter().any(|(_, subjects)| !subjects.is_empty());
    let is_survey_needed = if has_doubt { !is_mapped } else { !changed.is_empty() };
    let survey = is_survey_needed.then(|| Survey::of(&**tree, &packages, changed, ignore)).transpose();
    let mut undeclared = Vec::new();
    match &survey {
        Err(failure) => doubts.push((ReasonKind::UnreadSource, vec![failure.to_string()])),
        Ok(Some(survey)) if !has_doubt => {
            let (tree, packages, prose) = (&**tree, &packages, &prose);
            let proof =
                Inquiry { topology, packages, tree, survey, ignore, changed, prose, touched: &parts }.prove()?;
            doubts.extend(proof.doubts);
            ignored.retain(|file| !proof.used_prose.contains(file));
            undeclared = proof.undeclared;
            if !packages.is_empty() {
                steps = as_steps(proof.retested);
            }
        }
        Ok(_) => {}
    }
    let (verdict, reasons) = Verdict::on(doubts.into_iter().chain([
        (ReasonKind::Changed, names(touched.owners.keys().copied().collect())),
        (ReasonKind::ChangedTests, touched.tests.keys().cloned().collect()),
        (ReasonKind::UndeclaredUse, undeclared),
        (ReasonKind::OnlyIgnored, ignored.iter().cloned().collect()),
    ]));

    let retested = positions(&steps);
    let tests = &tests_among(view, &packages, &steps)? | &BTreeSet::from_iter(touched.tests.into_keys());
    let (commands, jobs) = match verdict {
        Verdict::All => jobs::for_all(view, &packages, &broken, survey.ok().flatten().filter(|_| !is_mapped).as_ref())?,
        Verdict::Some | Verdict::None => jobs::for_some(&packages, &retested, &tests),
    };
    Ok(Affected {
        verdict,
        reasons,
        changed: touched
            .owners
            .iter()
            .map(|(at, own)| (topology.uri(*at), own.iter().copied().cloned().collect()))
            .collect(),
        unowned: files.iter().filter(|file| !owned.contains(file)).cloned().collect(),
        ignored: ignored.into_iter().collect(),
        retest_count: steps.len(),
        via: steps.iter().filter_map(|step| Some((topology.uri(step.entity), topology.uri(step.via?)))).collect(),
        commands,
        jobs,
        tests: tests.into_iter().collect(),
        retest_set: topology.uris(retested),
    })
}

fn as_steps(retested: BTreeMap<usize, Option<usize>>) -> Vec<Step> {
    retested.into_iter().map(|(entity, via)| Step { entity, via, distance: 0 }).collect()
}

/// A package's test path is its folder, so its entity need not be decoded again.
fn tests_among(view: &View, packages: &Packages, steps: &[Step]) -> Result<BTreeSet<String>> {
    let folders = steps.iter().filter_map(|step| packages.get(step.entity)).map(Package::folder);
    let others = Vec::from_iter(steps.iter().copied().filter(|step| packages.get(step.entity).is_none()));
    Ok(tests_of(view, &others)?.into_iter().chain(folders).collect())
}

fn broken_manifests(view: &View) -> Result<Vec<String>> {
    let findings = if view.finding_counts().all > 0 { view.findings()? } else { Vec::new() };
    let broken = findings.into_iter().filter(|finding| finding.class == Class::BrokenManifest);
    Ok(BTreeSet::from_iter(broken.map(|finding| finding.subject)).into_iter().collect())
}
