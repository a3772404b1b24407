//! `pyproject.toml`: a uv workspace, or a lone package.

use std::collections::{BTreeMap, HashMap};

use project_state_base::Result;
use serde::Deserialize;
use serde_json::Value;

use super::folders::{Folders, resolved};
use super::workspace::{Member, Workspace, from_toml};
use crate::model::{Ecosystem, Tool};
use crate::paths::{folder_of, join};
use crate::pattern::Pattern;
use crate::source::{Source, pointer_to};

pub(super) const MANIFEST: &str = "pyproject.toml";
pub(super) const UV_LOCK: &str = "uv.lock";
pub(super) const PYTEST_SETTINGS: &str = "pytest.ini";
/// The folders in which a workspace's root keeps tests.
pub(super) const ROOT_TESTS: [&str; 2] = ["test", "tests"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Manifest {
    project: Project,
    /// An entry can also be a table that includes another group, which is read anyway.
    dependency_groups: BTreeMap<String, Vec<Value>>,
    build_system: BuildSystem,
    tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Project {
    name: Option<String>,
    version: Option<String>,
    description: Option<String>,
    dependencies: Vec<String>,
    optional_dependencies: BTreeMap<String, Vec<String>>,
    /// The keys that the build backend works out.
    dynamic: Vec<String>,
    entry_points: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BuildSystem {
    requires: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tools {
    uv: Option<Uv>,
    poetry: Poetry,
    hatch: Value,
    pytest: Value,
}

#[derive(Default, Deserialize)]
struct Poetry {
    name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Uv {
    workspace: Members,
    /// Each is a table, or a list of tables for different platforms.
    sources: BTreeMap<String, Value>,
    dev_dependencies: Vec<String>,
    package: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Members {
    members: Vec<String>,
    exclude: Vec<String>,
}

pub(super) fn linked_files(root: &Source) -> Result<Vec<Pattern>> {
    let members = from_toml::<Manifest>(root)?.tool.uv.unwrap_or_default().workspace.members;
    let tests = ROOT_TESTS.into_iter().filter(|_| !members.is_empty());
    let in_members = [MANIFEST, PYTEST_SETTINGS].map(|name| Folders::new(&members, name).into_patterns());
    Ok(in_members.into_iter().flatten().chain(tests.chain([UV_LOCK]).map(Pattern::path)).collect())
}

pub(super) fn read(workspace: &mut Workspace<'_>) {
    let Some(root) = workspace.parse(MANIFEST, from_toml::<Manifest>) else { return };
    let has_uv = root.tool.uv.is_some() || workspace.sources.get(UV_LOCK).is_some();
    let mut parsed = Vec::new();
    if let Some(Uv { workspace: Members { members, exclude }, .. }) = &root.tool.uv {
        let excluded = Folders::new(exclude, MANIFEST);
        let paths = workspace.manifests_in(&Folders::new(members, MANIFEST), MANIFEST);
        for path in paths.into_iter().filter(|path| path != MANIFEST && !excluded.has(path)) {
            match workspace.parse(&path, from_toml::<Manifest>) {
                Some(manifest) if manifest.name().is_none() => {
                    workspace.report(&path, "it is a member of the workspace, but has no `[project]` name".into());
                }
                manifest => parsed.extend(manifest.map(|manifest| (path, manifest))),
            }
        }
    }
    let manifests = [(MANIFEST, &root)].into_iter().chain(parsed.iter().map(|(path, it)| (path.as_str(), it)));
    let named = Vec::from_iter(manifests.filter_map(|(path, manifest)| Some((path, manifest, manifest.name()?))));
    let folders: HashMap<&str, &str> = named.iter().map(|(path, _, name)| (name.as_str(), folder_of(path))).collect();
    let shared_sources = root.sources();
    // A root that is no package need not declare its dependencies, so its tests may use any member.
    let is_virtual = root.name().is_none() || root.tool.uv.as_ref().is_some_and(|uv| uv.package == Some(false));
    let is_shared = |tests: &&str| {
        is_virtual && workspace.sources.get(tests).is_some() && !folders.values().any(|folder| folder == tests)
    };
    let shared_tests = Vec::from_iter(ROOT_TESTS.into_iter().filter(is_shared).map(String::from));

    for (path, manifest, name) in &named {
        let mut member =
            Member::new(path, Ecosystem::Python, if has_uv { Tool::Uv } else { Tool::Python }, name.clone());
        member.package.version.clone_from(&manifest.project.version);
        member.package.description.clone_from(&manifest.project.description);
        member.package.shared_tests.clone_from(&shared_tests);
        member.package.serves_all = !manifest.project.entry_points["pytest11"].is_null();
        let has_own_settings =
            !manifest.tool.pytest.is_null() || workspace.sources.get(&join(folder_of(path), PYTEST_SETTINGS)).is_some();
        member.package.runs_alone = *path != MANIFEST && (has_own_settings || is_passed_over(folder_of(path)));
        let own_sources = manifest.sources();
        let mut requirements = manifest.requirements();
        if manifest.has_unread_requirements() {
            let possible = own_sources.keys().chain(shared_sources.keys());
            requirements.extend(possible.map(|name| ("/project/dynamic".into(), name.as_str(), false)));
        }
        for (pointer, requirement, is_dev) in requirements {
            let name = normalised(requirement);
            let own = own_sources.get(&name).map(|source| (folder_of(path), source));
            let Some((base, source)) = own.or_else(|| Some(("", shared_sources.get(&name)?))) else { continue };
            for source in source.as_array().map_or(std::slice::from_ref(*source), Vec::as_slice) {
                let by_path = source["path"].as_str().and_then(|path| resolved(base, path));
                let in_workspace = (source["workspace"] == true).then(|| folders.get(name.as_str()));
                match by_path.or(in_workspace.flatten().map(|folder| (*folder).into())) {
                    Some(folder) => member.add_use(folder, is_dev, &pointer),
                    None if in_workspace.is_some() => {
                        workspace.report_non_member(path, &name);
                    }
                    None => {}
                }
            }
        }
        workspace.members.push(member);
    }
}

/// Whether pytest leaves `folder` out when it searches the root.
fn is_passed_over(folder: &str) -> bool {
    folder.split('/').any(|name| name.starts_with('.') || matches!(name, "build" | "dist" | "venv"))
}

/// The name that a requirement such as `My_Lib[extra]>=1` starts with, as Python compares names: `my-lib`.
pub(crate) fn normalised(requirement: &str) -> String {
    let is_separator = |letter: char| matches!(letter, '-' | '_' | '.');
    let name = requirement.trim_start().split(|it: char| !it.is_alphanumeric() && !is_separator(it)).next();
    let words = name.unwrap_or_default().split(is_separator).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("-").to_lowercase()
}

impl Manifest {
    /// The package's normalised name. None for a file that only holds the settings of tools.
    fn name(&self) -> Option<String> {
        self.project.name.as_deref().or(self.tool.poetry.name.as_deref()).map(normalised)
    }

    fn sources(&self) -> BTreeMap<String, &Value> {
        self.tool.uv.iter().flat_map(|uv| &uv.sources).map(|(name, source)| (normalised(name), source)).collect()
    }

    /// Whether its dependencies come from a file or a program that is not read. Any that has a source may then be one.
    fn has_unread_requirements(&self) -> bool {
        self.project.dynamic.iter().any(|key| key.ends_with("dependencies"))
            && self.hooked_requirements().next().is_none()
    }

    /// The dynamic dependencies that are written for one of Hatch's metadata hooks.
    fn hooked_requirements(&self) -> impl Iterator<Item = &str> {
        let hooks = self.tool.hatch["metadata"]["hooks"].as_object().into_iter().flat_map(|hooks| hooks.values());
        let lists = hooks.flat_map(|hook| {
            let extras = hook["optional-dependencies"].as_object().into_iter().flat_map(|extras| extras.values());
            extras.chain([&hook["dependencies"]])
        });
        lists.filter_map(Value::as_array).flatten().filter_map(Value::as_str)
    }

    /// Each requirement, with the pointer to its list, and whether it is only for development.
    fn requirements(&self) -> Vec<(String, &str, bool)> {
        let extras = self.project.optional_dependencies.iter();
        let lists = [("/project/dependencies".into(), &self.project.dependencies, false)]
            .into_iter()
            .chain([("/build-system/requires".into(), &self.build_system.requires, false)])
            .chain(extras.map(|(extra, list)| (pointer_to("/project/optional-dependencies", extra), list, false)))
            .chain(self.tool.uv.iter().map(|uv| ("/tool/uv/dev-dependencies".into(), &uv.dev_dependencies, true)));
        let groups = self.dependency_groups.iter().flat_map(|(group, list)| {
            list.iter().filter_map(Value::as_str).map(move |it| (pointer_to("/dependency-groups", group), it, true))
        });
        let listed = lists.flat_map(|(pointer, list, is_dev): (String, _, _)| {
            list.iter().map(move |requirement| (pointer.clone(), requirement.as_str(), is_dev))
        });
        let hooked = self.hooked_requirements().map(|it| ("/tool/hatch/metadata/hooks".into(), it, false));
        listed.chain(groups).chain(hooked).collect()
    }
}
