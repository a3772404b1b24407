//! `package.json` and `pnpm-workspace.yaml`: the workspaces of npm, Yarn, pnpm and Bun, or a lone package.

use std::collections::{BTreeMap, HashMap, HashSet};

use project_state_base::{JsonBounds, Result};
use serde::Deserialize;
use serde_json::Value;

use super::folders::{Folders, resolved};
use super::npm_range::is_satisfied;
use super::npm_scripts::{is_built, is_left_to_nx, root_script, test_script};
use super::nx;
use super::workspace::{Member, Workspace};
use crate::model::{Ecosystem, RootScript, Tool};
use crate::paths::{folder_of, join, with_folders};
use crate::pattern::Pattern;
use crate::source::{Source, Sources, pointer_to};
use crate::yaml::from_yaml;

pub(super) const MANIFEST: &str = "package.json";
pub(super) const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
/// pnpm reads this where there is no `package.json`.
const YAML_MANIFEST: &str = "package.yaml";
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
    private: Value,
    scripts: Value,
    nx: Value,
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
    if file.file_name() == YAML_MANIFEST { from_yaml(file) } else { file.input().json_object(JsonBounds::FILE) }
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
    let others = TOOL_MARKERS.iter().map(|(marker, _)| *marker).chain([NPMRC, nx::WORKSPACE]).map(Pattern::path);
    let mut links: Vec<Pattern> = others.collect();
    links.extend([MANIFEST, nx::PROJECT].into_iter().flat_map(|name| Folders::new(&entries, name).into_patterns()));
    if root.path() == PNPM_WORKSPACE {
        links.extend(Folders::new(&entries, YAML_MANIFEST).into_patterns().chain([Pattern::path(YAML_MANIFEST)]));
    }
    Ok(links)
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
    let root_path = if workspace.sources.get(MANIFEST).is_some() { MANIFEST } else { YAML_MANIFEST };
    let root = workspace.parse(root_path, manifest);
    let (has_root, root) = (root.is_some(), root.unwrap_or_default());
    let tool = root.tool(workspace.sources);
    let paths = match &pnpm.packages {
        Some(entries) => pnpm_member_paths(workspace, entries),
        None => member_paths(workspace, root.member_entries(), MANIFEST, MANIFEST),
    };
    let is_root_wanted = paths.is_empty() || paths.iter().any(|path| path == root_path);
    let parsed = member_manifests(workspace, paths, tool);
    let manifests = parsed.iter().map(|(path, manifest)| (path.as_str(), manifest));
    let manifests = Vec::from_iter(manifests.chain(has_root.then_some((root_path, &root))));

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
    let has_nx = workspace.sources.get(nx::WORKSPACE).is_some() && root.asks_for("nx");
    let root_script =
        if has_nx && is_left_to_nx(&root.scripts) { Some(RootScript::LeftToNx) } else { root_script(&root.scripts) };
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
        member.package.builds_with_dev_dependencies = manifest.private == true || is_built(&manifest.scripts);
        if let Err(name) = resolver.add_uses(manifest, &mut member) {
            workspace.report_non_member(path, &name);
        }
        workspace.members.push(member);
    }
    nx::add_projects(workspace, manifests.iter().map(|(path, manifest)| (*path, &manifest.nx)));
    let root_uses = workspace.members.iter().filter(|member| member.package.is_root()).flat_map(|root| &root.uses);
    let root_uses: Vec<(String, bool)> = root_uses.map(|used| (used.folder.clone(), used.is_dev)).collect();
    // The root of a workspace mostly holds only the tools for all members, and is then no package.
    let is_root_used = workspace.members.iter().flat_map(|it| &it.uses).any(|it| it.folder.is_empty());
    let has_root_tests = root_script.is_some_and(RootScript::has_own_tests);
    let tests_members =
        |root: &Member| has_root_tests && root.uses.iter().any(|it| resolver.folders.contains(&*it.folder));
    workspace.members.retain(|it| !it.package.is_root() || is_root_wanted || is_root_used || tests_members(it));
    // What the root installs is on every member's path, unless the root needs it for code of its own.
    let has_root_package = workspace.members.iter().any(|member| member.package.is_root());
    let tools = root_uses.iter().filter(|(_, is_dev)| *is_dev || !has_root_package);
    let tools: HashSet<&str> = tools.map(|(folder, _)| folder.as_str()).collect();
    for member in &mut workspace.members {
        member.package.serves_all = tools.contains(member.folder());
    }
}

/// The manifests at `paths` other than the root's, and with Yarn those of the workspaces inside them.
fn member_manifests(workspace: &mut Workspace<'_>, mut paths: Vec<String>, tool: Tool) -> BTreeMap<String, Manifest> {
    let mut seen = HashSet::from([MANIFEST, YAML_MANIFEST].map(String::from));
    let mut parsed = BTreeMap::new();
    paths.reverse();
    while let Some(path) = paths.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        let Some(manifest) = workspace.parse(&path, manifest) else { continue };
        if tool == Tool::Yarn && manifest.workspaces.is_some() {
            paths.extend(member_paths(workspace, &manifest.nested_entries(&path), &path, MANIFEST));
        }
        parsed.insert(path, manifest);
    }
    parsed
}

fn pnpm_member_paths(workspace: &mut Workspace<'_>, entries: &[String]) -> Vec<String> {
    let mut paths = member_paths(workspace, entries, PNPM_WORKSPACE, MANIFEST);
    // An entry that cannot be followed has just been reported, and need not be again.
    let in_yaml = member_paths(&mut Workspace::new(workspace.sources), entries, PNPM_WORKSPACE, YAML_MANIFEST);
    paths.extend(in_yaml.into_iter().filter(|path| workspace.sources.get(&join(folder_of(path), MANIFEST)).is_none()));
    paths
}

/// The files called `name` in the members that the file `root` lists as `entries`.
fn member_paths(workspace: &mut Workspace<'_>, entries: &[String], root: &str, name: &str) -> Vec<String> {
    let listed = Folders::new(entries.iter().filter(|entry| !entry.starts_with('!')), name);
    let mut paths = workspace.manifests_in(&listed, root);
    for (place, entry) in entries.iter().enumerate() {
        let Some(negated) = entry.strip_prefix('!') else { continue };
        // For npm a later entry brings a folder back; for pnpm the order does not count.
        let later = entries[place..].iter().filter(|entry| root == MANIFEST && !entry.starts_with('!'));
        let (negated, later) = (Folders::new([negated], name), Folders::new(later, name));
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

    fn asks_for(&self, name: &str) -> bool {
        [&self.dependencies, &self.dev_dependencies].into_iter().flatten().any(|table| table.contains_key(name))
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
