//! `Cargo.toml`: a workspace, or a lone package.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::Result;
use semver::{Version, VersionReq};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::cargo_features::{Crate, FeatureUse, added_by_others};
use super::folders::{Folders, resolved};
use super::workspace::{Member, Workspace, from_toml};
use crate::model::{Ecosystem, Package, Tool};
use crate::paths::{self, folder_of};
use crate::pattern::Pattern;
use crate::source::{Source, pointer_to};

pub(super) const MANIFEST: &str = "Cargo.toml";

type Dependencies = BTreeMap<String, Dependency>;

#[derive(Deserialize)]
struct Manifest {
    package: Option<PackageTable>,
    workspace: Option<WorkspaceTable>,
    #[serde(flatten)]
    tables: Tables,
    #[serde(default)]
    target: BTreeMap<String, Tables>,
    #[serde(default)]
    patch: BTreeMap<String, Dependencies>,
    #[serde(default)]
    features: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Tables {
    dependencies: Dependencies,
    #[serde(alias = "build_dependencies")]
    build_dependencies: Dependencies,
    #[serde(alias = "dev_dependencies")]
    dev_dependencies: Dependencies,
}

#[derive(Deserialize)]
struct PackageTable {
    name: String,
    version: Option<Inheritable>,
    description: Option<Inheritable>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Inheritable {
    Own(String),
    FromWorkspace(IgnoredAny),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WorkspaceTable {
    members: Vec<String>,
    exclude: Vec<String>,
    dependencies: Dependencies,
    package: Shared,
}

#[derive(Default, Deserialize)]
struct Shared {
    version: Option<String>,
    description: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a dependency: a version, or a table such as `{ path = \"../a\" }`")]
enum Dependency {
    Version(String),
    Table {
        version: Option<String>,
        path: Option<String>,
        package: Option<String>,
        git: Option<String>,
        registry: Option<String>,
        #[serde(default)]
        workspace: bool,
        #[serde(default)]
        features: Vec<String>,
        #[serde(default)]
        optional: bool,
    },
}

/// One dependency of a member, with inheritance applied.
struct MemberDependency<'a> {
    dependency: &'a Dependency,
    /// As the member has it, which can add features to what it inherits.
    own: &'a Dependency,
    key: &'a str,
    /// The folder that its `path` starts from.
    base: &'a str,
    is_dev: bool,
    /// Whether it is built in the same way as the member, on every platform, and so shares its features.
    is_unified: bool,
    pointer: String,
}

/// The manifests that `file` may lead to. This runs for every answer, so a member is only searched for `path = "…"`.
pub(super) fn linked_files(file: &Source) -> Result<Vec<Pattern>> {
    let text = file.input().text()?;
    let quoted = |after: &str| {
        let value = after.trim_start_matches(['"', '\'']).trim_start().strip_prefix('=')?.trim_start();
        let path = value.strip_prefix(['"', '\''])?.split(['"', '\'']).next().filter(|path| !path.ends_with(".rs"))?;
        Some(Pattern::path(&paths::join(&resolved(folder_of(file.path()), path)?, MANIFEST)))
    };
    let mut links = Vec::from_iter(text.match_indices("path").filter_map(|(at, key)| quoted(&text[at + key.len()..])));
    if file.path() == MANIFEST {
        let members = from_toml::<Manifest>(file)?.workspace.unwrap_or_default().members;
        links.extend(Folders::new(members, MANIFEST).into_patterns());
    }
    Ok(links)
}

pub(super) fn read(workspace: &mut Workspace<'_>) {
    let Some(mut root) = workspace.parse(MANIFEST, from_toml::<Manifest>) else { return };
    let (table, patches) = (root.workspace.take(), std::mem::take(&mut root.patch));
    if table.is_none() && root.package.is_none() {
        return workspace.report(MANIFEST, "it has neither `[package]` nor `[workspace]`".into());
    }
    let mut manifests = BTreeMap::from([(MANIFEST.to_owned(), root)]);
    if let Some(table) = &table {
        add_members(workspace, table, &mut manifests);
    }
    let is_workspace = table.is_some();
    let table = table.unwrap_or_default();
    let inherited = |own: &Option<Inheritable>, shared: &Option<String>| match own.as_ref()? {
        Inheritable::Own(text) => Some(text.clone()),
        Inheritable::FromWorkspace(_) => shared.clone(),
    };
    let version_in = |folder: &str| {
        let package = manifests.get(&paths::join(folder, MANIFEST))?.package.as_ref()?;
        Version::parse(&inherited(&package.version, &table.package.version)?).ok()
    };
    let sources = workspace.sources;
    let direct_needs = |folder: &str| {
        let Some(Ok(manifest)) = sources.get(&paths::join(folder, MANIFEST)).map(from_toml::<Manifest>) else {
            return Vec::new();
        };
        let entries = manifest.dependencies(folder, &table).filter(|entry| !entry.is_dev);
        entries.filter_map(|entry| entry.folder().or_else(|| entry.patched(&patches, version_in))).collect()
    };
    let mut from_elsewhere = BTreeSet::new();
    let mut crates = BTreeMap::new();
    for (path, manifest) in &manifests {
        let Some(package) = &manifest.package else { continue };
        let mut member = Member::new(path, Ecosystem::Cargo, Tool::Cargo, package.name.clone());
        member.package.version = inherited(&package.version, &table.package.version);
        member.package.description = inherited(&package.description, &table.package.description);
        let mut uses = Vec::new();
        for entry in manifest.dependencies(folder_of(path), &table) {
            if is_workspace && matches!(entry.dependency, Dependency::Table { workspace: true, .. }) {
                workspace.report(path, format!("it inherits `{}`, which the workspace does not have", entry.key));
                continue;
            }
            let folder = entry.folder().or_else(|| entry.patched(&patches, version_in));
            if !folder.as_ref().is_some_and(|folder| manifests.contains_key(&paths::join(folder, MANIFEST))) {
                from_elsewhere.insert(entry.name());
                member.package.other_folders.extend(folder.iter().flat_map(|it| needed_by(it, direct_needs)));
            }
            if let Some(folder) = folder {
                uses.extend(entry.is_unified.then(|| entry.feature_use(&folder)));
                member.add_use(folder, entry.is_dev, &entry.pointer);
            }
        }
        crates.insert(folder_of(path), Crate { features: &manifest.features, uses });
        workspace.members.push(member);
    }
    let mut features = added_by_others(&crates);
    for member in &mut workspace.members {
        member.package.shares_name = from_elsewhere.contains(member.package.name.as_str());
        member.package.features = features.remove(member.folder()).unwrap_or_default();
    }
}

/// The folders that the crate in `folder` is built from. An excluded crate is no node of the graph, but it can lead
/// back to a member.
fn needed_by(folder: &str, direct_needs: impl Fn(&str) -> Vec<String>) -> BTreeSet<String> {
    let mut needed = BTreeSet::new();
    let mut pending = direct_needs(folder);
    while let Some(folder) = pending.pop() {
        if needed.insert(folder.clone()) {
            pending.extend(direct_needs(&folder));
        }
    }
    needed.into_iter().map(|folder| if folder.is_empty() { Package::ROOT.into() } else { folder }).collect()
}

/// Cargo's members are those that are listed, and whatever a member depends on by path.
fn add_members(workspace: &mut Workspace<'_>, table: &WorkspaceTable, manifests: &mut BTreeMap<String, Manifest>) {
    let listed = Folders::new(&table.members, MANIFEST);
    let excluded = BTreeSet::from_iter(table.exclude.iter().filter_map(|folder| resolved("", folder)));
    // A member that is listed by name outranks `exclude`, and so does all inside it.
    let is_excluded = |path: &String| {
        let folders = || paths::with_folders(path).skip(1);
        folders().any(|folder| excluded.contains(folder))
            && !folders().any(|folder| listed.named.contains(&paths::join(folder, MANIFEST)))
    };
    let by_path = |path: &str, manifest: &Manifest| {
        let folders = manifest.dependencies(folder_of(path), table).filter_map(|entry| entry.folder());
        BTreeSet::from_iter(folders.map(|folder| paths::join(&folder, MANIFEST)).filter(|path| !is_excluded(path)))
    };
    let mut first = workspace.manifests_in(&listed, MANIFEST);
    first.retain(|path| !is_excluded(path));
    first.extend(listed.named.iter().cloned().chain(by_path(MANIFEST, &manifests[MANIFEST])));
    workspace.require(&first, MANIFEST);

    let mut seen = BTreeSet::from([MANIFEST.to_owned()]);
    let mut pending = Vec::from_iter(first);
    while let Some(path) = pending.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        let Some(manifest) = workspace.parse(&path, from_toml::<Manifest>) else { continue };
        if manifest.package.is_none() {
            workspace.report(&path, "it is a member of the workspace, but has no `[package]`".into());
        }
        let used = by_path(&path, &manifest);
        workspace.require(&used, &path);
        pending.extend(used);
        manifests.insert(path, manifest);
    }
}

impl Manifest {
    fn dependencies<'a>(
        &'a self,
        folder: &'a str,
        workspace: &'a WorkspaceTable,
    ) -> impl Iterator<Item = MemberDependency<'a>> {
        let by_target = self.target.iter().map(|(target, tables)| (pointer_to("/target", target), tables));
        [(String::new(), &self.tables)].into_iter().chain(by_target).flat_map(move |(pointer, tables)| {
            let each = [
                ("dependencies", &tables.dependencies, false),
                ("build-dependencies", &tables.build_dependencies, false),
                ("dev-dependencies", &tables.dev_dependencies, true),
            ];
            each.into_iter().flat_map(move |(name, table, is_dev)| {
                let is_unified = pointer.is_empty() && name != "build-dependencies";
                let pointer = pointer_to(&pointer, name);
                table.iter().map(move |(key, own)| {
                    let is_inherited = matches!(own, Dependency::Table { workspace: true, .. });
                    let shared = workspace.dependencies.get(key).filter(|_| is_inherited);
                    let (dependency, base) = shared.map_or((own, folder), |shared| (shared, ""));
                    MemberDependency {
                        dependency,
                        own,
                        key,
                        base,
                        is_dev,
                        is_unified,
                        pointer: pointer_to(&pointer, key),
                    }
                })
            })
        })
    }
}

impl<'a> MemberDependency<'a> {
    /// The name of its package, where its key may be another.
    fn name(&self) -> &'a str {
        if let Dependency::Table { package: Some(name), .. } = self.dependency { name } else { self.key }
    }

    fn folder(&self) -> Option<String> {
        let Dependency::Table { path: Some(path), .. } = self.dependency else { return None };
        resolved(self.base, path)
    }

    fn feature_use(&self, folder: &str) -> FeatureUse<'a> {
        let features_of = |dependency: &'a Dependency| match dependency {
            Dependency::Table { features, .. } => features.as_slice(),
            Dependency::Version(_) => &[],
        };
        FeatureUse {
            key: self.key,
            folder: folder.into(),
            features: [self.own, self.dependency].into_iter().flat_map(features_of).map(String::as_str).collect(),
            is_optional: matches!(self.own, Dependency::Table { optional: true, .. }),
        }
    }

    /// The folder that `[patch]` puts in the place of a dependency on a registry or on git.
    fn patched(
        &self,
        patches: &BTreeMap<String, Dependencies>,
        version_in: impl Fn(&str) -> Option<Version>,
    ) -> Option<String> {
        let (source, requirement) = match self.dependency {
            Dependency::Version(version) => (None, Some(version)),
            Dependency::Table { path: Some(_), .. } => return None,
            Dependency::Table { git, registry, version, .. } => {
                (git.as_deref().or(registry.as_deref()), version.as_ref())
            }
        };
        let plain = |url: &str| url.trim_end_matches('/').trim_end_matches(".git").to_lowercase();
        let (_, patch) = patches.iter().find(|(patched, _)| plain(patched) == plain(source.unwrap_or("crates-io")))?;
        let mut folders = patch.iter().filter_map(|(key, replacement)| {
            let Dependency::Table { path: Some(path), package, .. } = replacement else { return None };
            (package.as_ref().unwrap_or(key) == self.name()).then(|| resolved("", path))?
        });
        let requirement = requirement.and_then(|text| VersionReq::parse(text).ok());
        // Cargo leaves a patch unused if its version does not fit.
        folders.find(|folder| {
            requirement.as_ref().zip(version_in(folder)).is_none_or(|(range, version)| range.matches(&version))
        })
    }
}
