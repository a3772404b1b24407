//! The commands that test packages. Each runs in the project's root.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::text::command_line;
use project_state_ledgers::model::{Ecosystem, Package, RootScript, Tool};

use super::Packages;

/// For each ecosystem, a program and its arguments.
pub type Commands = BTreeMap<Ecosystem, Vec<String>>;

impl Packages {
    /// The commands that test the packages at `positions`.
    pub(crate) fn commands_for(&self, positions: &BTreeSet<usize>) -> Commands {
        let chosen = by_ecosystem(positions.iter().filter_map(|at| self.get(*at)));
        chosen.into_iter().map(|(ecosystem, packages)| (ecosystem, self.command(&packages))).collect()
    }

    /// The commands that test everything.
    pub fn commands_for_all(&self) -> Commands {
        let whole = |packages: &[&Package]| match packages[0].tool {
            Tool::Cargo => words("cargo test --workspace"),
            // Without the folder, a `testpaths` setting in the root would leave the members out.
            Tool::Uv if packages.iter().any(|it| !it.is_root()) => words("uv run --all-packages pytest ."),
            Tool::Uv | Tool::Python | Tool::Go => self.command(packages),
            tool => match packages[0].root_script {
                Some(RootScript::RunsMembers) => root_script(tool),
                script => javascript(tool, packages, if script.is_some() { Root::Whole } else { Root::Skipped }),
            },
        };
        by_ecosystem(self.all.values()).into_iter().map(|(ecosystem, packages)| (ecosystem, whole(&packages))).collect()
    }

    /// The command for the `test` script of a JavaScript root, if that has tests of its own.
    pub(crate) fn javascript_root_command(&self) -> Option<Vec<String>> {
        let has_root_tests = |it: &&Package| it.root_script.is_some_and(RootScript::has_own_tests);
        self.all.values().find(has_root_tests).map(|it| root_script(it.tool))
    }

    /// `packages` are of one ecosystem, and so have the same tool.
    pub(crate) fn command(&self, packages: &[&Package]) -> Vec<String> {
        let Some(first) = packages.first() else { return Vec::new() };
        let folders = |ending: &str| Vec::from_iter(packages.iter().map(|it| relative(it) + ending));
        let pytest = |start: &str| {
            // A folder would override the `testpaths` setting of a lone package.
            let is_lone = self.all.values().all(|it| it.ecosystem != first.ecosystem || it.is_root());
            if is_lone { words(start) } else { [words(start), folders(""), first.shared_tests.clone()].concat() }
        };
        match first.tool {
            // `-p` can also mean a dependency of the same name, but `--exclude` means only a member.
            Tool::Cargo if packages.iter().any(|it| it.shares_name) => {
                let is_other = |it: &&Package| it.ecosystem == first.ecosystem && !packages.contains(it);
                [words("cargo test --workspace"), each("--exclude", self.all.values().filter(is_other))].concat()
            }
            Tool::Cargo => [words("cargo test"), each("-p", packages.iter().copied())].concat(),
            Tool::Go => [words("go test"), folders("/...")].concat(),
            Tool::Uv => pytest("uv run --all-packages pytest"),
            Tool::Python => pytest("python -m pytest"),
            tool => javascript(tool, packages, Root::needed_by(packages)),
        }
    }
}

/// How the `test` script in the root of a JavaScript workspace is run.
enum Root {
    Skipped,
    Whole,
    /// With these folders as its arguments.
    In(Vec<String>),
}

impl Root {
    /// Many workspaces test their members from the root, so a member without a script of its own is tested there.
    fn needed_by(packages: &[&Package]) -> Self {
        let without_script = Vec::from_iter(packages.iter().filter(|it| it.is_root() || !it.has_test_script));
        let folder = |it: &&&Package| if it.path.starts_with('-') { relative(it) } else { it.folder() };
        match without_script.first().and_then(|package| package.root_script) {
            None | Some(RootScript::RunsMembers) => Self::Skipped,
            Some(RootScript::TakesFolders) if !without_script.iter().any(|it| it.is_root()) => {
                Self::In(without_script.iter().map(folder).collect())
            }
            Some(_) => Self::Whole,
        }
    }
}

/// The command that runs the members' own scripts among `packages`, and the root's as `root` says.
fn javascript(tool: Tool, packages: &[&Package], root: Root) -> Vec<String> {
    let members = || packages.iter().copied().filter(|it| !it.is_root());
    let in_members = match tool {
        Tool::Pnpm => [words("pnpm"), each("--filter", members()), words("run --if-present test")].concat(),
        Tool::Yarn => {
            [words("yarn workspaces foreach --all"), each("--include", members()), words("run test")].concat()
        }
        Tool::Bun => [words("bun run --if-present"), each("--filter", members()), words("test")].concat(),
        _ => [words("npm run test --if-present"), each("--workspace", members())].concat(),
    };
    let has_scripts = members().any(|it| it.has_test_script);
    let in_root = match root {
        Root::Skipped if members().next().is_some() => return in_members,
        Root::Whole if has_scripts && tool == Tool::Npm => {
            return [in_members, words("--include-workspace-root")].concat();
        }
        Root::Skipped | Root::Whole => root_script(tool),
        Root::In(folders) => {
            let separator = if tool == Tool::Npm { "--" } else { "" };
            [root_script(tool), words(&format!("{separator} --passWithNoTests")), folders].concat()
        }
    };
    if !has_scripts {
        return in_root;
    }
    vec!["sh".into(), "-c".into(), format!("{} && {}", command_line(&in_members), command_line(&in_root))]
}

fn by_ecosystem<'a>(packages: impl Iterator<Item = &'a Package>) -> BTreeMap<Ecosystem, Vec<&'a Package>> {
    let mut groups = BTreeMap::<Ecosystem, Vec<&Package>>::new();
    packages.for_each(|package| groups.entry(package.ecosystem).or_default().push(package));
    groups
}

fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(String::from).collect()
}

fn root_script(tool: Tool) -> Vec<String> {
    words(match tool {
        Tool::Pnpm => "pnpm run test",
        Tool::Yarn => "yarn run test",
        Tool::Bun => "bun run test",
        _ => "npm run test",
    })
}

fn relative(package: &Package) -> String {
    if package.is_root() { Package::ROOT.into() } else { format!("./{}", package.path) }
}

/// `flag` before the name of each of `packages`. A JavaScript package without a name of its own is chosen by its folder.
fn each<'a>(flag: &str, packages: impl Iterator<Item = &'a Package>) -> Vec<String> {
    let selector = |it: &Package| {
        let is_unnamed = it.ecosystem == Ecosystem::Npm && it.name == it.path && it.path.contains('/');
        if is_unnamed && it.tool != Tool::Yarn { relative(it) } else { it.name.clone() }
    };
    packages.flat_map(|package| [flag.into(), selector(package)]).collect()
}
