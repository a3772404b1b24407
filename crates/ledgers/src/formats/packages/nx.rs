//! What Nx adds to a JavaScript workspace: other names for the members, and dependencies that no import shows.

use globset::Glob;
use project_state_base::JsonBounds;
use serde_json::Value;

use super::workspace::Workspace;
use crate::paths::{GLOB_MARKS, folder_of, join};
use crate::source::Source;

pub(super) const WORKSPACE: &str = "nx.json";
pub(super) const PROJECT: &str = "project.json";

/// What Nx is told of one member.
struct Project {
    folder: String,
    /// All that an entry of `implicitDependencies` can call it.
    names: Vec<String>,
    /// Each entry of its `implicitDependencies`, with its file and the pointer to the list.
    needs: Vec<(String, String, &'static str)>,
}

/// `manifests` has the path and the `nx` key of each member's manifest, in the order of the members.
pub(super) fn add_projects<'a>(workspace: &mut Workspace<'_>, manifests: impl Iterator<Item = (&'a str, &'a Value)>) {
    let has_nx = workspace.sources.get(WORKSPACE).is_some();
    let mut projects = Vec::new();
    for (place, (manifest, in_manifest)) in manifests.enumerate() {
        let path = join(folder_of(manifest), PROJECT);
        let parse = |file: &Source| file.input().json_object::<Value>(JsonBounds::FILE);
        // Other tools have a file of this name too, so it is a fault only where Nx must read it.
        let in_file = if has_nx {
            workspace.parse(&path, parse)
        } else {
            workspace.sources.get(&path).and_then(|file| parse(file).ok())
        };
        let in_file = in_file.unwrap_or_default();
        let package = &mut workspace.members[place].package;
        let name = in_file["name"].as_str().or(in_manifest["name"].as_str());
        package.nx_name = name.filter(|name| *name != package.name).map(String::from);

        let tags = texts(&in_file["tags"]).chain(texts(&in_manifest["tags"])).map(|tag| format!("tag:{tag}"));
        let names = [package.name.clone(), package.path.clone()].into_iter().chain(package.nx_name.clone());
        let lists = [(&in_file, &*path, "/implicitDependencies"), (in_manifest, manifest, "/nx/implicitDependencies")];
        let needs = lists.into_iter().flat_map(|(settings, file, pointer)| {
            texts(&settings["implicitDependencies"]).map(move |entry| (entry.into(), file.into(), pointer))
        });
        projects.push(Project {
            folder: folder_of(manifest).into(),
            names: names.chain(tags).collect(),
            needs: needs.collect(),
        });
    }
    for (member, project) in workspace.members.iter_mut().zip(&projects) {
        // An entry with `!` takes a dependency away for Nx, but not from the code.
        for (entry, file, pointer) in project.needs.iter().filter(|(entry, ..)| !entry.starts_with('!')) {
            let entry = entry.trim_start_matches("name:").trim_start_matches("directory:");
            let glob = entry.contains(GLOB_MARKS).then(|| Glob::new(entry).ok()).flatten();
            let glob = glob.map(|glob| glob.compile_matcher());
            let is_meant = |name: &String| name == entry || glob.as_ref().is_some_and(|glob| glob.is_match(name));
            for needed in projects.iter().filter(|other| !other.folder.is_empty() && other.names.iter().any(is_meant)) {
                member.add_use_in(needed.folder.clone(), file, pointer);
            }
        }
    }
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}
