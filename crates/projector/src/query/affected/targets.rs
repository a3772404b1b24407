//! What a mention can mean. Where it can mean several things, it means them all.

use std::collections::{BTreeSet, HashMap, HashSet};

use project_state_ledgers::mentions::{FileKind, Mention, Mentions};
use project_state_ledgers::model::{Ecosystem, Package};
use project_state_ledgers::paths::{ending_of, folder_of, join, name_of, normal, with_folders};

use super::by_packages::Ownership;
use super::roles;
use super::survey::{Survey, files_in, starting_with};
use crate::packages::Part;

pub(super) struct Targets<'a> {
    ownership: &'a Ownership<'a>,
    files: &'a BTreeSet<String>,
    /// The changed files that are prose.
    prose: &'a BTreeSet<String>,
    folders: HashSet<&'a str>,
    /// The name of every file and folder, to pass quickly over what is no path.
    names: HashSet<&'a str>,
    /// The members, by their names and those of their programs.
    members: HashMap<String, Vec<usize>>,
    /// The members, by their programs alone.
    programs: HashMap<&'a str, Vec<usize>>,
    python_modules: HashMap<String, Vec<&'a str>>,
    /// By the name, up to any `*`, that shared settings give a path for imports.
    aliases: HashMap<&'a str, Vec<Alias<'a>>>,
}

struct Alias<'a> {
    settings: &'a str,
    path: &'a str,
    has_star: bool,
}

impl<'a> Targets<'a> {
    pub(super) fn new(
        ownership: &'a Ownership<'a>,
        survey: &'a Survey,
        prose: &'a BTreeSet<String>,
        read: &'a [(&'a str, Mentions)],
    ) -> Self {
        let files = &survey.listing.files;
        let mut folders = HashSet::new();
        for file in files {
            with_folders(file).skip(1).take_while(|folder| folders.insert(*folder)).for_each(drop);
        }
        let names = files.iter().map(String::as_str).chain(folders.iter().copied()).map(name_of).collect();
        let mut members = HashMap::<String, Vec<usize>>::new();
        for (position, package) in ownership.packages.iter() {
            let module = (package.ecosystem == Ecosystem::Python).then(|| package.name.replace('-', "_"));
            for name in [package.name.clone()].into_iter().chain(package.nx_name.clone()).chain(module) {
                members.entry(name).or_default().push(position);
            }
        }
        let mut aliases = HashMap::<&str, Vec<Alias<'_>>>::new();
        let mut programs = HashMap::<&str, Vec<usize>>::new();
        for (file, mentions) in read {
            for program in &mentions.programs {
                programs.entry(program).or_default().extend(survey.members.get(*file));
                members.entry(program.clone()).or_default().extend(survey.members.get(*file));
            }
            for mention in mentions.for_code.iter().chain(&mentions.for_tests) {
                if let Mention::Setting { key, value } = mention
                    && ownership.is_shared(file)
                {
                    let alias = Alias { settings: file, path: value, has_star: key.contains('*') };
                    aliases.entry(key.split('*').next().unwrap_or_default()).or_default().push(alias);
                }
            }
        }
        Self {
            ownership,
            files,
            prose,
            folders,
            names,
            members,
            programs,
            python_modules: python_modules(files),
            aliases,
        }
    }

    /// What `mention` in `file` can mean.
    pub(super) fn of(&self, file: &str, mention: &Mention) -> Vec<Part<'a>> {
        match mention {
            Mention::Module(Ecosystem::Python, name) => self.python_module(file, name),
            Mention::Module(Ecosystem::Npm, name) | Mention::Scoped(name) => {
                [self.module(Ecosystem::Npm, name), self.aliased(name), self.below_a_base(file, name)].concat()
            }
            Mention::Module(ecosystem, name) => self.module(*ecosystem, name),
            Mention::Import(path) | Mention::DependencyIn(path) => self.imported(&normal(&join(folder_of(file), path))),
            // A way up that names nothing only finds a root, from which the file's other paths are tried anyway.
            Mention::Path(path) if name_of(path) == ".." => Vec::new(),
            Mention::Path(path) | Mention::AnyIn(path) => self.around(file, path),
            Mention::Listed(path) if roles::is_test(file) => match &*normal(&join(folder_of(file), path)) {
                "" => vec![Part::Folder(Package::ROOT)],
                folder => self.folders.get(folder).map(|folder| Part::Folder(folder)).into_iter().collect(),
            },
            Mention::Listed(_) => Vec::new(),
            Mention::Program(name) => {
                self.programs.get(&**name).into_iter().flatten().copied().map(Part::Code).collect()
            }
            Mention::AnyWithEnding(ending)
                if roles::is_test(file) && FileKind::of(file) != Some(FileKind::Settings) =>
            {
                self.prose.iter().filter(|prose| ending_of(prose) == ending).map(|prose| Part::File(prose)).collect()
            }
            Mention::AnyWithEnding(_) => Vec::new(),
            Mention::Setting { value, .. } => match Mention::path(value) {
                Some(Mention::Path(path) | Mention::AnyIn(path)) if value.starts_with('.') => {
                    self.of(file, &Mention::Import(path))
                }
                Some(path) if value.contains('/') => {
                    [self.of(file, &path), self.module(Ecosystem::Npm, value)].concat()
                }
                path => path.map(|path| self.of(file, &path)).unwrap_or_default(),
            },
            Mention::Dependency(name) => self.named(name).map(Part::Code).collect(),
        }
    }

    /// The members that are called `name`.
    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = usize> {
        self.members.get(name).into_iter().flatten().copied()
    }

    /// The member whose name is the longest start of `name`. The rest can lead among its tests.
    fn module(&self, ecosystem: Ecosystem, name: &str) -> Vec<Part<'a>> {
        let mut parts = Vec::new();
        for start in with_folders(name) {
            for (position, package) in self.named(start).filter_map(|at| Some((at, self.ownership.packages.get(at)?))) {
                if package.ecosystem == ecosystem {
                    let path = normal(&format!("{}{}", package.path, &name[start.len()..]));
                    parts.push(Part::Code(position));
                    parts.extend(if start == name { Vec::new() } else { self.imported(&path) });
                }
            }
            if !parts.is_empty() {
                break;
            }
        }
        parts
    }

    fn aliased(&self, name: &str) -> Vec<Part<'a>> {
        let mut parts = Vec::new();
        for (start, rest) in (0..=name.len()).filter_map(|length| name.split_at_checked(length)) {
            let is_whole = !start.is_empty() && (rest.is_empty() || rest.starts_with('/'));
            for alias in self.aliases.get(start).into_iter().flatten().filter(|alias| alias.has_star || is_whole) {
                let path = if alias.has_star { alias.path.replace('*', rest) } else { [alias.path, rest].concat() };
                parts.extend(self.module(Ecosystem::Npm, &path));
                if let Some(Mention::Path(path)) = Mention::path(&path) {
                    parts.extend(self.imported(&normal(&join(folder_of(alias.settings), &path))));
                }
            }
        }
        parts
    }

    /// With TypeScript's `baseUrl`, an import is a path from some folder around `file`.
    fn below_a_base(&self, file: &str, name: &str) -> Vec<Part<'a>> {
        let is_there = |path: &String| {
            self.files.contains(path)
                || self.folders.contains(&**path)
                || starting_with(self.files, format!("{path}.")).next().is_some()
        };
        let name = name.trim_start_matches('/');
        if !name.split_once('/').is_some_and(|(first, _)| self.names.contains(first)) {
            return Vec::new();
        }
        let paths = with_folders(file).skip(1).chain([""]).map(|base| normal(&join(base, name)));
        paths
            .map(|path| path.trim_end_matches(".js").to_owned())
            .filter(is_there)
            .flat_map(|path| self.imported(&path))
            .collect()
    }

    /// Importing `a.b` runs `a` too.
    fn python_module(&self, file: &str, name: &str) -> Vec<Part<'a>> {
        let holders = |file: &str| self.ownership.packages.holding(file);
        let mut parts = self.module(Ecosystem::Python, name.split('.').next().unwrap_or_default());
        for module in std::iter::successors(Some(name), |name| Some(name.rsplit_once('.')?.0)) {
            let found = self.python_modules.get(module).map_or(&[][..], Vec::as_slice);
            // Many members have a `conftest` or a `tests.helpers`, and each then means its own.
            let has_own = found.iter().any(|other| holders(other) == holders(file));
            let meant =
                found.iter().filter(|other| !has_own || holders(other) == holders(file) || !roles::is_test(other));
            parts.extend(meant.flat_map(|other| self.file(other)));
        }
        parts
    }

    /// `path` from each folder around `file`, since a test may start from its package or from the root.
    fn around(&self, file: &str, path: &str) -> Vec<Part<'a>> {
        let first_name = path.split('/').find(|name| *name != "..");
        if first_name.is_some_and(|name| !self.names.contains(name)) {
            return Vec::new();
        }
        let mut parts = Vec::new();
        for base in with_folders(file).skip(1).chain([""]) {
            let path = normal(&join(base, path));
            let is_in_another_member = || {
                !self.ownership.is_shared(&path)
                    && self.ownership.packages.holding(&path) != self.ownership.packages.holding(&join(base, ""))
            };
            match self.existing(&path) {
                // A word that is also the name of the file's own package says nothing.
                _ if self.is_folder_of_holder(file, &path) => {}
                Some(found) => parts.extend(found),
                // It may be built, or lack its ending.
                None if is_in_another_member() => parts.extend(self.imported(&path)),
                None => {}
            }
        }
        parts
    }

    fn is_folder_of_holder(&self, file: &str, path: &str) -> bool {
        let packages = self.ownership.packages;
        packages.holding(file).iter().filter_map(|position| packages.get(*position)).any(|holder| holder.path == path)
    }

    fn imported(&self, path: &str) -> Vec<Part<'a>> {
        if let Some(file) = self.files.get(path) {
            return self.file(file);
        }
        // TypeScript imports `a.ts` as `a.js`.
        let stem = path
            .rsplit_once('.')
            .filter(|(_, ending)| Ecosystem::Npm.has_ending(ending))
            .map_or(path, |(stem, _)| stem);
        let mut parts: Vec<_> =
            starting_with(self.files, format!("{stem}.")).flat_map(|file| self.file(file)).collect();
        let folder = self.folders.get(path);
        // The folder of a package stands for its code, and not for its tests or for the members inside it.
        let is_package = self.ownership.packages.holding(path) != self.ownership.packages.holding(folder_of(path));
        parts.extend(folder.filter(|_| !is_package).map(|folder| Part::Folder(folder)));
        if parts.is_empty() || folder.is_some() {
            parts.extend(self.ownership.parts_with(&join(path, "")));
        }
        parts
    }

    fn existing(&self, path: &str) -> Option<Vec<Part<'a>>> {
        if let Some(file) = self.files.get(path) {
            return Some(self.file(file));
        }
        let folder = *self.folders.get(path)?;
        let code = files_in(self.files, folder).find(|file| matches!(FileKind::of(file), Some(FileKind::Code(_))));
        let owned = code.filter(|file| !self.ownership.is_shared(file));
        Some(owned.into_iter().flat_map(|file| self.ownership.parts_with(file)).chain([Part::Folder(folder)]).collect())
    }

    /// Data breaks only by changing. Code can use anything in its package without naming it.
    fn file(&self, file: &'a str) -> Vec<Part<'a>> {
        let mut parts = vec![Part::File(file)];
        match FileKind::of(file) {
            None | Some(FileKind::Manifest(_)) => {}
            Some(_) if !self.ownership.is_shared(file) => parts.extend(self.ownership.parts_with(file)),
            Some(FileKind::Code(Some(Ecosystem::Cargo | Ecosystem::Go))) => parts.push(Part::Folder(folder_of(file))),
            Some(_) => {}
        }
        parts
    }
}

/// The Python files by each name that they can be imported as. Any folder that is no package can be on the path.
fn python_modules(files: &BTreeSet<String>) -> HashMap<String, Vec<&str>> {
    let mut modules = HashMap::<String, Vec<&str>>::new();
    for file in files {
        let Some(path) = file.strip_suffix(".py").or_else(|| file.strip_suffix(".pyi")) else { continue };
        let path = path.strip_suffix("/__init__").unwrap_or(path);
        let has = |folder: &str, name: &str| files.contains(&join(folder, name));
        let is_start =
            |folder: &&str| !has(folder, "__init__.py") || name_of(folder) == "src" || has(folder, "pyproject.toml");
        for start in with_folders(path).skip(1).filter(is_start).map(|folder| folder.len() + 1).chain([0]) {
            modules.entry(path[start..].replace('/', ".")).or_default().push(file);
        }
    }
    modules
}
