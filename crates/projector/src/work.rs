//! An entity as work: what its worker needs to know, and which part of the plan it is in.

use std::collections::{BTreeSet, HashMap, HashSet};

use project_state_base::Result;
use project_state_ledgers::paths::{named_paths, normal};

use crate::derive::startable;
use crate::graph::{List, Node};
use crate::model::{Description, Kind, Meaning, Modifier, Remark, Uri};
use crate::view::View;

/// A part of the plan. The default is all of it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct WorkFilter {
    /// An epic, a task or a component with all beneath it; or the start of URIs, such as `task://TAG`.
    pub under: Option<String>,
    /// A label, in any letter case.
    pub label: Option<String>,
}

impl WorkFilter {
    /// Whether all work passes.
    pub fn is_empty(&self) -> bool {
        self.under.is_none() && self.label.is_none()
    }

    /// Tells which entities of `view` pass. Fails if `under` names nothing there.
    pub fn over<'a>(&'a self, view: &'a View) -> Result<impl Fn(Node<'_>) -> bool + 'a> {
        let prefix = self.under.as_ref().map(|under| format!("{}/", under.strip_suffix('/').unwrap_or(under)));
        let prefix = prefix.filter(|prefix| view.nodes().any(|node| node.name.starts_with(prefix)));
        let top = self.under.as_ref().filter(|_| prefix.is_none()).map(|under| view.find(under)).transpose()?;
        let beneath = top.map(|top| with_descendants(view, top));
        Ok(move |node: Node<'_>| {
            let has_label = |label: &String| {
                let labels = view.entity(node).map(|entity| Description::of(&entity).labels).unwrap_or_default();
                labels.iter().any(|own| own.to_lowercase() == label.to_lowercase())
            };
            prefix.as_ref().is_none_or(|prefix| node.name.starts_with(prefix))
                && beneath.as_ref().is_none_or(|beneath| beneath.contains(&node.position))
                && self.label.as_ref().is_none_or(has_label)
        })
    }
}

impl View {
    /// The work that could start if all of `finished` were closed, with all that is beneath it.
    pub fn buildable_after<'a>(&self, finished: impl IntoIterator<Item = Node<'a>>) -> Vec<Node<'_>> {
        let topology = self.topology();
        let finished = finished.into_iter().flat_map(|node| topology.with_children(node.position)).collect();
        startable(&topology.with_verified(&finished)).into_iter().map(|position| topology.node(position)).collect()
    }

    /// Whether any unfinished work needs `node` or a parent of it.
    pub fn holds_up_work(&self, node: Node<'_>) -> bool {
        let topology = self.topology();
        let mut waiting = [node].into_iter().chain(node.ancestors()).flat_map(|it| topology.needed_by(it.position));
        waiting.any(|other| !topology.node(other).is_finished())
    }

    /// The words with which its author keeps `node` from being offered.
    pub fn reservation(&self, node: Node<'_>) -> Result<Option<Remark>> {
        let remarks =
            if node.withheld.is_some() || node.modifier.is_some() { self.entity(node)?.remarks } else { Vec::new() };
        Ok(remarks.into_iter().find(|remark| remark.meaning != Meaning::Order))
    }

    /// Whether all that `node` has to wait for is finished, or `is_assumed` to be.
    pub fn has_prerequisites(&self, node: Node<'_>, is_assumed: impl Fn(Node<'_>) -> bool) -> bool {
        let (mut pending, mut seen) = (self.prerequisites(node), HashSet::new());
        while let Some(need) = pending.pop() {
            if need.is_finished() || is_assumed(need) || !seen.insert(need.position) {
                continue;
            }
            // A phase, or a group of parallel tasks, stands for what is in it.
            let parts = if need.is_work { Vec::new() } else { self.prerequisites(need) };
            if parts.iter().all(Node::is_finished) {
                return false;
            }
            pending.extend(parts);
        }
        !node.has_unresolved_need
    }

    /// What has to be finished before `node` can be: what it and its parents need, and its parts.
    pub fn prerequisites(&self, node: Node<'_>) -> Vec<Node<'_>> {
        let (topology, mut passed) = (self.topology(), HashSet::new());
        let held_by = if node.independent { Vec::new() } else { node.ancestors() };
        let needs =
            [node].into_iter().chain(held_by).flat_map(|it| topology.targets(it.position, List::Needs, &mut passed));
        let all = needs.chain(topology.parts(node.position)).filter(|position| *position != node.position);
        all.map(|position| topology.node(position)).collect()
    }
}

/// Files, folders and globs, to compare with others in linear time. A glob stands for the folder that it starts in.
#[derive(Debug, Default)]
pub struct PathSet<'a> {
    /// Each path by its fixed parts.
    paths: HashMap<Vec<&'a str>, &'a str>,
}

impl<'a> PathSet<'a> {
    /// The set of `paths`.
    pub fn of(paths: impl IntoIterator<Item = &'a String>) -> Self {
        let keyed = paths.into_iter().map(|path| (Vec::from_iter(fixed_parts(path)), path.as_str()));
        Self { paths: keyed.filter(|(parts, _)| !parts.is_empty()).collect() }
    }

    /// What both may cover, each in the more exact of the two spellings.
    pub fn shared_with(&self, other: &Self) -> BTreeSet<&'a str> {
        let covered = |inner: &Self, outer: &Self, spare: usize| {
            let is_covered =
                |parts: &[&str]| (1..=parts.len() - spare).any(|depth| outer.paths.contains_key(&parts[..depth]));
            Vec::from_iter(inner.paths.iter().filter(|(parts, _)| is_covered(parts)).map(|(_, path)| *path))
        };
        covered(self, other, 0).into_iter().chain(covered(other, self, 1)).collect()
    }
}

fn fixed_parts(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|it| !matches!(*it, "" | ".")).take_while(|it| !it.contains(['*', '{']))
}

fn with_descendants(view: &View, top: Node<'_>) -> HashSet<usize> {
    let (mut found, mut pending) = (HashSet::from([top.position]), vec![top.position]);
    while let Some(entity) = pending.pop() {
        pending.extend(view.topology().parts(entity).filter(|part| found.insert(*part)));
    }
    found
}

/// All that the ledgers say to someone who starts on an entity.
#[derive(Debug, Clone)]
pub struct WorkItem {
    /// The entity.
    pub uri: Uri,
    /// Its texts and its files. A capability without files has its component's.
    pub description: Description,
    /// The paths of its tests.
    pub tests: Vec<String>,
    /// Its parent, and what that is for.
    pub parent: Option<(Related, Option<String>)>,
    /// The feature or change above its parent, and what that is for.
    pub feature: Option<(Related, Option<String>)>,
    /// Its subtasks or capabilities.
    pub children: Vec<Related>,
    /// The open boxes beneath it, in the plan's order.
    pub steps: Vec<Step>,
    /// What it or its parent needs.
    pub needs: Vec<Related>,
    /// The unfinished work that waits for it.
    pub waiting: Vec<Related>,
}

/// An open box of a phase or a task that is claimed whole.
#[derive(Debug, Clone)]
pub struct Step {
    /// Which.
    pub item: Related,
    /// What its plan says of it.
    pub description: Description,
    /// Whether it can be done now, or once the other steps are.
    pub is_due: bool,
}

impl Step {
    /// Those beneath `whole`.
    pub fn all(view: &View, whole: Node<'_>) -> Result<Vec<Self>> {
        let mut boxes = Vec::new();
        for node in with_descendants(view, whole).into_iter().map(|position| view.topology().node(position)) {
            if node.kind == Kind::Task && node.is_work && !node.is_finished() && node.position != whole.position {
                let entity = view.entity(node)?;
                let description = Description::of(&entity);
                // A tracker's epic may have thousands of parts, and none of them is a box.
                if !description.is_box {
                    return Ok(Vec::new());
                }
                boxes.push((entity.rank, node, description));
            }
        }
        boxes.sort_by(|a, b| a.0.last().cmp(&b.0.last()));
        // A box with boxes in it comes before them in the file, and is due only after them.
        let mut last_parts = HashMap::new();
        for (index, (_, node, _)) in boxes.iter().enumerate() {
            last_parts.extend([*node].into_iter().chain(node.ancestors()).map(|whole| (whole.position, index)));
        }
        let mut in_turn: Vec<&Node<'_>> = boxes.iter().rev().map(|(_, node, _)| node).collect();
        in_turn.sort_by_key(|node| last_parts[&node.position]);
        let mut due = HashSet::new();
        // The second round is for a box that names a later one as its need.
        for node in in_turn.iter().chain(&in_turn).copied() {
            let is_offered = node.withheld.is_none() && !node.modifier.is_some_and(Modifier::stops_work);
            if is_offered && view.has_prerequisites(*node, |need| due.contains(&need.position)) {
                due.insert(node.position);
                // Many boxes may wait for one group of many, which is then looked into only once.
                let groups = view.prerequisites(*node).into_iter().filter(|need| !need.is_work);
                due.extend(groups.map(|group| group.position));
            }
        }
        let step = |(_, node, description): (_, Node<'_>, _)| Self {
            item: Related::of(node),
            description,
            is_due: due.contains(&node.position),
        };
        Ok(boxes.into_iter().map(step).collect())
    }
}

/// Another entity, in a line.
#[derive(Debug, Clone)]
pub struct Related {
    /// The entity.
    pub uri: Uri,
    /// What people call it.
    pub title: Option<String>,
    /// Whether it holds nothing up any more.
    pub is_finished: bool,
}

impl Related {
    fn of(node: Node<'_>) -> Self {
        Self { uri: node.uri(), title: node.title.map(String::from), is_finished: node.is_finished() }
    }
}

impl WorkItem {
    /// That of `node`.
    pub fn of(view: &View, node: Node<'_>) -> Result<Self> {
        let topology = view.topology();
        let entity = view.entity(node)?;
        let parent = topology.holders(node.position).next().map(|parent| topology.node(parent));
        let mut description = Description::of(&entity);
        let steps = if node.children().next().is_some() { Step::all(view, node)? } else { Vec::new() };
        let of_steps = steps.iter().filter(|step| step.is_due).flat_map(|step| &step.description.files);
        let mut listed: HashSet<String> = description.files.iter().cloned().collect();
        description.files.extend(of_steps.filter(|file| listed.insert((*file).clone())).cloned());
        let mut tests = entity.tests;
        let mut goal = None;
        if let Some(parent) = parent {
            let parent = view.entity(parent)?;
            let inherited = Description::of(&parent);
            goal = inherited.goal().map(String::from);
            if description.files.is_empty() {
                description.files = inherited.files;
            }
            if node.kind == Kind::Capability {
                tests.extend(parent.tests);
            }
        }
        let mut feature = None;
        if let Some(top) = node.ancestors().pop().filter(|top| top.kind == Kind::Task && !top.is_work) {
            let described = Description::of(&view.entity(top)?);
            if parent.is_some_and(|parent| parent.position != top.position) {
                feature = Some((Related::of(top), described.goal().map(String::from)));
            }
            description
                .passages
                .extend(described.passages.into_iter().filter(|(heading, _)| *heading == Description::CONSTRAINTS));
            description.documents.extend(described.documents);
        }
        let with_parent = [node].into_iter().chain(parent.filter(|_| !node.independent));
        let mut passed = HashSet::new();
        let mut needs =
            Vec::from_iter(with_parent.flat_map(|it| topology.targets(it.position, List::Needs, &mut passed)));
        needs.retain(|need| *need != node.position);
        needs.sort_unstable();
        needs.dedup();
        let waiting =
            topology.needed_by(node.position).map(|other| topology.node(other)).filter(|it| !it.is_finished());
        Ok(Self {
            uri: entity.uri.clone(),
            description,
            tests,
            parent: parent.map(|parent| (Related::of(parent), goal)),
            feature,
            children: node.children().map(Related::of).collect(),
            steps,
            needs: needs.into_iter().map(|need| Related::of(topology.node(need))).collect(),
            waiting: waiting.map(Related::of).collect(),
        })
    }
}

/// The paths in the title and the texts of `node`, from the project root.
///
/// Prose also has examples, and paths from other folders. So a path counts only if its first part `exists` in the root.
pub fn paths_in_prose(view: &View, node: Node<'_>, exists: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    let passages = Description::of(&view.entity(node)?).passages;
    let texts = node.title.into_iter().chain(passages.iter().map(|(_, text)| text.as_str()));
    let starts_in_root =
        |path: &String| path.split('/').next().is_some_and(|top| !matches!(top, "" | "..") && exists(top));
    Ok(texts.flat_map(named_paths).map(|path| normal(&path)).filter(starts_in_root).collect())
}

/// Whether two files, folders or globs may cover the same file. A glob stands for the folder that it starts in.
pub fn paths_overlap(a: &str, b: &str) -> bool {
    let mut pairs = fixed_parts(a).zip(fixed_parts(b)).peekable();
    pairs.peek().is_some() && pairs.all(|(a, b)| a == b)
}

#[cfg(test)]
mod tests {
    use super::{PathSet, paths_overlap};

    #[test]
    fn two_sets_share_something_exactly_if_a_pair_of_their_paths_overlaps() {
        for seed in 0..500 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut path = || {
                let depth = rng.usize(..4);
                Vec::from_iter((0..depth).map(|_| rng.choice(["a", "b", "c", "*", "."]).unwrap())).join("/")
            };
            let [ours, theirs] = [(); 2].map(|()| [path(), path()]);
            let is_shared = ours.iter().any(|a| theirs.iter().any(|b| paths_overlap(a, b)));
            assert_eq!(!PathSet::of(&ours).shared_with(&PathSet::of(&theirs)).is_empty(), is_shared, "seed {seed}");
        }
    }

    #[test]
    fn a_path_overlaps_what_holds_it_and_no_neighbour() {
        assert!(["src", "./src/", "src/**/*.rs", "src/a.rs"].iter().all(|path| paths_overlap(path, "src/a.rs")));
        assert!(!["src/a", "src/b.rs", "", "*.md", "srcs"].iter().any(|path| paths_overlap(path, "src/a.rs")));
    }
}
