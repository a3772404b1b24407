//! `package.json` and `pnpm-workspace.yaml`: the workspaces of npm, Yarn, pnpm and Bun, or a lone package.

use std::collections::{BTreeMap, HashMap, HashSet};

use project_state_base::{JsonBounds, Result};
use serde::Deserialize;
use serde_json::Value;

use super::folders::{Folders, resolved};
use super::npm_range::is_satisfied;
use super::npm_scripts::{root_script, test_script};
use super::workspace::{Member, Workspace};
use crate::model::{Ecosystem, RootScript, Tool};
use crate::paths::{folder_of, join, with_folders};
use crate::pattern::Pattern;
use crate::source::{Source, Sources, pointer_to};
use crate::yaml::from_yaml;

pub(super) const MANIFEST: &str = "package.json";
pub(super) const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
const NPMRC: &str = ".npmrc";
/// Files that tell the package manager just by being there. Yarn 1 cannot run a script in several
/// workspaces, and npm can run them for it.
pub(super) const TOOL_MARKERS: [(&str, Tool); 4] =
    [("pnpm-lock.yaml", Tool::Pnpm), ("bun.lock", Tool::Bun), ("bun.lockb", Tool::Bun), (".yarnrc.yml", Tool::Yarn)];

/// The values are any JSON, since people keep comments in these maps as lists.
type Entries = Option<BTreeMap<String, Value>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Manifest {
    name: Option<String>,
    version: Value,
    description: Value,
    scripts: Value,
    package_manager: Option<String>,
    workspaces: Option<Workspaces>,
    dependencies: Entries,
    optional_dependencies: Entries,
    peer_dependencies: Entries,
    dev_dependencies: Entries,
    resolutions: Value,
    pnpm: Value,
    catalog: Value,
    catalogs: Value,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of folders")]
enum Workspaces {
    List(Vec<String>),
    Table {
        #[serde(default)]
        packages: Vec<String>,
        #[serde(default)]
        catalog: Value,
        #[serde(default)]
        catalogs: Value,
    },
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PnpmWorkspace {
    packages: Option<Vec<String>>,
    link_workspace_packages: Value,
    catalog: Value,
    catalogs: Value,
    overrides: Value,
}

/// What decides which member a dependency means.
struct Resolver<'a> {
    root: &'a Manifest,
    pnpm: &'a PnpmWorkspace,
    /// Each member's folder and version, by its name.
    members: HashMap<&'a str, (&'a str, Option<&'a str>)>,
    folders: HashSet<&'a str>,
    links_plain_versions: bool,
    /// Whether a plain version can be linked to the root too. npm does that only if the root is listed as a member.
    links_root: bool,
}

fn manifest(file: &Source) -> Result<Manifest> {
    file.input().json_object(JsonBounds::FILE)
}

fn pnpm_workspace(file: &Source) -> Result<PnpmWorkspace> {
    from_yaml::<Option<PnpmWorkspace>>(file).map(Option::unwrap_or_default)
}

pub(super) fn linked_files(root: &Source) -> Result<Vec<Pattern>> {
    let mut entries = match root.path() {
        MANIFEST => manifest(root)?.member_entries().to_vec(),
        _ => pnpm_workspace(root)?.packages.unwrap_or_default(),
    };
    entries.retain(|entry| !entry.starts_with('!'));
    let others = TOOL_MARKERS.iter().map(|(marker, _)| *marker).chain([NPMRC]).map(Pattern::path);
    Ok(Folders::new(entries, MANIFEST).into_patterns().chain(others).collect())
}

/// The manifests of a workspace inside a member, which Yarn allows. This runs for every answer, so most members are
/// not parsed.
pub(super) fn nested_members(member: &Source) -> Result<Vec<Pattern>> {
    if !member.input().text()?.contains("\"workspaces\"") {
        return Ok(Vec::new());
    }
    let entries = manifest(member)?.nested_entries(member.path());
    Ok(Folders::new(entries.iter().filter(|entry| !entry.starts_with('!')), MANIFEST).into_patterns().collect())
}

pub(super) fn read(workspace: &mut Workspace<'_>) {
    let pnpm = workspace.parse(PNPM_WORKSPACE, pnpm_workspace).unwrap_or_default();
    let root = workspace.parse(MANIFEST, manifest);
    let (has_root, root) = (root.is_some(), root.unwrap_or_default());
    let tool = root.tool(workspace.sources);
    let paths = match &pnpm.packages {
        Some(entries) => member_paths(workspace, entries, PNPM_WORKSPACE),
        None => member_paths(workspace, root.member_entries(), MANIFEST),
    };
    let is_root_wanted = paths.is_empty() || paths.iter().any(|path| path == MANIFEST);
    let parsed = member_manifests(workspace, paths, tool);
    let manifests = parsed.iter().map(|(path, manifest)| (path.as_str(), manifest));
    let manifests = Vec::from_iter(manifests.chain(has_root.then_some((MANIFEST, &root))));

    let links_plain_versions = tool != Tool::Pnpm || pnpm.links_plain_versions(&root, workspace.sources);
    let folders = parsed.keys().map(|path| folder_of(path)).collect();
    let links_root = is_root_wanted || tool != Tool::Npm;
    let mut resolver =
        Resolver { root: &root, pnpm: &pnpm, members: HashMap::new(), folders, links_plain_versions, links_root };
    for (path, manifest) in &manifests {
        if let Some(name) = &manifest.name {
            resolver.members.entry(name).or_insert((folder_of(path), manifest.version.as_str()));
        }
    }
    let root_script = root_script(&root.scripts);
    for (path, manifest) in &manifests {
        let folder = folder_of(path);
        // pnpm lets fixtures and examples share a name, or have none.
        let name = manifest.name.as_deref().filter(|name| !name.is_empty() && resolver.members[name].0 == folder);
        let mut member = Member::new(path, Ecosystem::Npm, tool, name.unwrap_or_default().into());
        if name.is_none() {
            member.package.name.clone_from(&member.package.path);
        }
        member.package.version = manifest.version.as_str().map(String::from);
        member.package.description = manifest.description.as_str().map(String::from);
        member.package.has_test_script = test_script(&manifest.scripts).is_some();
        member.package.root_script = root_script;
        if let Err(name) = resolver.add_uses(manifest, &mut member) {
            workspace.report_non_member(path, &name);
        }
        workspace.members.push(member);
    }
    // The root of a workspace mostly holds only the tools for all members, and is then no package.
    let is_root_used = workspace.members.iter().flat_map(|it| &it.uses).any(|it| it.folder.is_empty());
    let has_root_tests = root_script.is_some_and(RootScript::has_own_tests);
    let tests_members =
        |root: &Member| has_root_tests && root.uses.iter().any(|it| resolver.folders.contains(&*it.folder));
    workspace.members.retain(|it| !it.package.is_root() || is_root_wanted || is_root_used || tests_members(it));
}

/// The manifests at `paths` other than the root's, and with Yarn those of the workspaces inside them.
fn member_manifests(workspace: &mut Workspace<'_>, mut paths: Vec<String>, tool: Tool) -> BTreeMap<String, Manifest> {
    let mut seen = HashSet::from([MANIFEST.to_owned()]);
    let mut parsed = BTreeMap::new();
    paths.reverse();
    while let Some(path) = paths.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        let Some(manifest) = workspace.parse(&path, manifest) else { continue };
        if tool == Tool::Yarn && manifest.workspaces.is_some() {
            paths.extend(member_paths(workspace, &manifest.nested_entries(&path), &path));
        }
        parsed.insert(path, manifest);
    }
    parsed
}

fn member_paths(workspace: &mut Workspace<'_>, entries: &[String], root: &str) -> Vec<String> {
    let listed = Folders::new(entries.iter().filter(|entry| !entry.starts_with('!')), MANIFEST);
    let mut paths = workspace.manifests_in(&listed, root);
    for (place, entry) in entries.iter().enumerate() {
        let Some(negated) = entry.strip_prefix('!') else { continue };
        // For npm a later entry brings a folder back; for pnpm the order does not count.
        let later = entries[place..].iter().filter(|entry| root == MANIFEST && !entry.starts_with('!'));
        let (negated, later) = (Folders::new([negated], MANIFEST), Folders::new(later, MANIFEST));
        let dropped = workspace.manifests_in(&negated, root);
        paths.retain(|path| !dropped.contains(path) || later.named.contains(path));
    }
    paths.into_iter().collect()
}

impl Manifest {
    fn member_entries(&self) -> &[String] {
        match &self.workspaces {
            Some(Workspaces::List(packages) | Workspaces::Table { packages, .. }) => packages,
            None => &[],
        }
    }

    /// Its member entries as they are written from the project's root, if it is at `path`.
    fn nested_entries(&self, path: &str) -> Vec<String> {
        let from_root = |entry: &String| match entry.strip_prefix('!') {
            Some(negated) => format!("!{}", join(folder_of(path), negated)),
            None => join(folder_of(path), entry),
        };
        self.member_entries().iter().map(from_root).collect()
    }

    /// The name and the major version of its `packageManager`.
    fn manager(&self) -> Option<(&str, u32)> {
        let (name, version) = self.package_manager.as_ref()?.split_once('@')?;
        Some((name, version.split('.').next()?.parse().ok()?))
    }

    fn tool(&self, sources: &Sources) -> Tool {
        let mut markers = [(PNPM_WORKSPACE, Tool::Pnpm)].into_iter().chain(TOOL_MARKERS);
        match self.manager() {
            Some(("pnpm", _)) => Tool::Pnpm,
            Some(("bun", _)) => Tool::Bun,
            Some(("yarn", 2..)) => Tool::Yarn,
            Some(_) => Tool::Npm,
            None => markers.find(|(marker, _)| sources.get(marker).is_some()).map_or(Tool::Npm, |(_, tool)| tool),
        }
    }
}

impl PnpmWorkspace {
    /// Since version 9, pnpm takes a plain version from the registry unless it is told otherwise.
    fn links_plain_versions(&self, root: &Manifest, sources: &Sources) -> bool {
        let in_npmrc = || {
            let text = sources.get(NPMRC)?.input().text().ok()?;
            let mut settings = text.lines().rev().filter_map(|line| line.split_once('='));
            settings.find(|(key, _)| key.trim() == "link-workspace-packages").map(|(_, it)| it.trim() != "false")
        };
        match &self.link_workspace_packages {
            Value::Null => in_npmrc().unwrap_or_else(|| root.manager().is_some_and(|(_, major)| major < 9)),
            setting => *setting != false,
        }
    }
}

impl Resolver<'_> {
    /// Fails with the name of a dependency that must be a member and is not.
    fn add_uses(&self, manifest: &Manifest, member: &mut Member) -> Result<(), String> {
        let tables = [
            ("/dependencies", &manifest.dependencies),
            ("/optionalDependencies", &manifest.optional_dependencies),
            ("/peerDependencies", &manifest.peer_dependencies),
            ("/devDependencies", &manifest.dev_dependencies),
        ];
        let mut outcome = Ok(());
        for (pointer, table) in tables {
            for (name, wanted) in table.iter().flatten().filter_map(|(name, it)| Some((name, it.as_str()?))) {
                // A peer is used at run time, and a dev-dependency only says where to get it from.
                let is_peer = manifest.peer_dependencies.as_ref().is_some_and(|peers| peers.contains_key(name));
                let is_dev = pointer == "/devDependencies" && !is_peer;
                let (base, wanted) = self.overridden(name).map_or((member.folder(), wanted), |wanted| ("", wanted));
                match self.folder(base, name, self.out_of_catalog(name, wanted)) {
                    Some(folder) => {
                        // A link such as `../a/dist` leads to what is built from the member around it.
                        let around =
                            with_folders(&folder).find(|it| self.folders.contains(it)).filter(|it| *it != folder);
                        for folder in around.map(String::from).into_iter().chain([folder]) {
                            member.add_use(folder, is_dev, &pointer_to(pointer, name));
                        }
                    }
                    None if wanted.starts_with("workspace:") => outcome = Err(name.clone()),
                    None => {}
                }
            }
        }
        outcome
    }

    fn overridden(&self, name: &str) -> Option<&str> {
        let tables = [&self.pnpm.overrides, &self.root.pnpm["overrides"], &self.root.resolutions];
        tables.into_iter().find_map(|table| table[name].as_str())
    }

    fn out_of_catalog<'a>(&'a self, name: &str, wanted: &'a str) -> &'a str {
        let Some(catalog) = wanted.strip_prefix("catalog:") else { return wanted };
        let catalog = if catalog.is_empty() { "default" } else { catalog };
        // Bun has its catalogs in the root's `package.json`, in either of two places.
        let mut places = vec![(&self.pnpm.catalog, &self.pnpm.catalogs), (&self.root.catalog, &self.root.catalogs)];
        if let Some(Workspaces::Table { catalog, catalogs, .. }) = &self.root.workspaces {
            places.push((catalog, catalogs));
        }
        let listed = |(default, named): (&'a Value, &'a Value)| {
            default[name].as_str().filter(|_| catalog == "default").or(named[catalog][name].as_str())
        };
        places.into_iter().find_map(listed).unwrap_or(wanted)
    }

    /// The folder that the dependency `name`, asked for as `wanted` in the folder `base`, comes from.
    fn folder<'a>(&self, base: &str, name: &'a str, wanted: &'a str) -> Option<String> {
        let (protocol, rest) = wanted.split_once(':').unwrap_or(("", wanted));
        // `other@^1` is an alias. A scope starts with `@` too.
        let alias = rest.rsplit_once('@').filter(|(other, _)| !other.is_empty());
        let is_bare_alias = protocol == "npm" && (rest.starts_with('@') || self.members.contains_key(rest));
        let (name, range) = alias.unwrap_or(if is_bare_alias { (rest, "*") } else { (name, rest) });
        let member = self.members.get(name);
        match protocol {
            "link" | "file" | "portal" => resolved(base, rest),
            "" | "workspace" if rest.starts_with('.') => resolved(base, rest),
            "workspace" => member.map(|(folder, _)| (*folder).into()),
            "" | "npm" if self.links_plain_versions => {
                let linkable = member.filter(|(folder, _)| self.links_root || !folder.is_empty());
                linkable.filter(|(_, version)| is_satisfied(range, *version)).map(|(folder, _)| (*folder).into())
            }
            _ => None,
        }
    }
}
