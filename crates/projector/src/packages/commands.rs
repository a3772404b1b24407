//! The commands that test packages. Each runs in the project's root.

use std::collections::{BTreeMap, BTreeSet};

use project_state_base::text::command_line;
use project_state_ledgers::model::{Ecosystem, Package, RootScript, Tool};

use super::index::Packages;

const SHELL: &str = "sh";
const UV_PYTEST: &str = "uv run --all-packages pytest";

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
            Tool::Uv if packages.iter().any(|it| !it.is_root()) => self.pytest(packages, true),
            Tool::Uv | Tool::Python | Tool::Go => self.command(packages),
            tool => match packages[0].root_script {
                Some(script) if !script.has_own_tests() => root_script(tool),
                script => javascript(tool, packages, if script.is_some() { Root::Whole } else { Root::Skipped }),
            },
        };
        by_ecosystem(self.all.values()).into_iter().map(|(ecosystem, packages)| (ecosystem, whole(&packages))).collect()
    }

    /// For each ecosystem whose root can have tests that lie in no member, the command for those.
    pub(crate) fn commands_for_root(&self) -> Commands {
        let in_root = |packages: &[&Package]| match (packages[0].tool, packages[0].root_script) {
            (Tool::Uv, _) if !packages.iter().any(|package| package.is_root()) => {
                let ignored = packages.iter().map(|package| format!("--ignore={}", relative(package)));
                Some(unless_empty(&[words(UV_PYTEST), words("."), ignored.collect()].concat()))
            }
            (tool, Some(RootScript::LeftToNx)) => Some(nx(tool)),
            (tool, script) => script.filter(|script| script.has_own_tests()).map(|_| root_script(tool)),
        };
        let groups = by_ecosystem(self.all.values()).into_iter();
        groups.filter_map(|(ecosystem, packages)| Some((ecosystem, in_root(&packages)?))).collect()
    }

    /// Whether the commands for the packages at `positions` run all of a JavaScript root's `test` script.
    pub(crate) fn runs_root_script(&self, positions: impl Iterator<Item = usize>) -> bool {
        let chosen = by_ecosystem(positions.filter_map(|position| self.get(position)));
        chosen.get(&Ecosystem::Npm).is_some_and(|packages| matches!(Root::needed_by(packages), Root::Whole))
    }

    /// `packages` are of one ecosystem, and so have the same tool.
    pub(crate) fn command(&self, packages: &[&Package]) -> Vec<String> {
        let Some(first) = packages.first() else { return Vec::new() };
        let is_lone = || self.all.values().all(|it| it.ecosystem != first.ecosystem || it.is_root());
        match first.tool {
            Tool::Cargo => self.cargo(packages),
            Tool::Go => go(packages),
            // A folder would override the `testpaths` setting of a lone package.
            Tool::Uv if is_lone() => words(UV_PYTEST),
            Tool::Uv => self.pytest(packages, false),
            Tool::Python => words("python -m pytest"),
            tool => javascript(tool, packages, Root::needed_by(packages)),
        }
    }

    fn cargo(&self, packages: &[&Package]) -> Vec<String> {
        let features = packages.iter().flat_map(|package| {
            package.features.iter().flat_map(|feature| ["--features".into(), format!("{}/{feature}", package.name)])
        });
        // `-p` can also mean a dependency of the same name, but `--exclude` means only a member.
        let chosen = if packages.iter().any(|package| package.shares_name) {
            let is_other = |other: &&Package| other.ecosystem == Ecosystem::Cargo && !packages.contains(other);
            [words("--workspace"), each("--exclude", self.all.values().filter(is_other))].concat()
        } else {
            each("-p", packages.iter().copied())
        };
        [words("cargo test"), chosen, features.collect()].concat()
    }

    /// Tests members of a uv workspace, and `with_root` all that lies between them.
    fn pytest(&self, packages: &[&Package], with_root: bool) -> Vec<String> {
        let (alone, together): (Vec<&Package>, Vec<&Package>) = packages.iter().partition(|package| package.runs_alone);
        // Without the folder, a `testpaths` setting in the root would leave the members out.
        let mut arguments = if with_root { words(".") } else { together.iter().copied().map(relative).collect() };
        if with_root || together.iter().any(|package| package.is_root()) {
            let apart = self.all.values().filter(|other| other.ecosystem == Ecosystem::Python && other.runs_alone);
            arguments.extend(apart.map(|package| format!("--ignore={}", relative(package))));
        }
        arguments
            .extend(packages.first().filter(|_| !with_root).into_iter().flat_map(|first| first.shared_tests.clone()));
        let runs = [arguments].into_iter().chain(alone.into_iter().map(|package| vec![relative(package)]));
        let runs: Vec<_> = runs.filter(|run| !run.is_empty()).map(|run| [words(UV_PYTEST), run].concat()).collect();
        if runs.len() == 1 { runs.concat() } else { in_turn(runs.iter().map(|run| unless_empty(run))) }
    }
}

/// pytest exits with 5 if it finds no test, which is no failure where it is one run of several.
fn unless_empty(pytest: &[String]) -> Vec<String> {
    in_shell(format!("({} || test $? = 5)", command_line(pytest)))
}

fn go(packages: &[&Package]) -> Vec<String> {
    let (alone, together): (Vec<&Package>, Vec<&Package>) = packages.iter().partition(|package| package.runs_alone);
    let patterns: Vec<String> = together.into_iter().map(|package| relative(package) + "/...").collect();
    let in_root = (!patterns.is_empty()).then(|| [words("go test"), patterns].concat());
    in_turn(in_root.into_iter().chain(alone.into_iter().map(|package| in_folder(&package.path, Tool::Go))))
}

/// The command that tests the package in `folder` by itself, outside any workspace.
pub(crate) fn in_folder(folder: &str, tool: Tool) -> Vec<String> {
    let script = match tool {
        Tool::Cargo => "cargo test",
        // `go test` fails in a module that has no package, such as one that only pins tools.
        Tool::Go => r#"export GOWORK=off && found=$(go list ./...) && (test -z "$found" || go test ./...)"#,
        Tool::Uv => "uv run pytest",
        Tool::Python => "python -m pytest",
        Tool::Pnpm => "pnpm run --if-present test",
        Tool::Npm | Tool::Yarn | Tool::Bun => "npm run test --if-present",
    };
    in_shell(format!("({} && {script})", command_line(&["cd".to_owned(), format!("./{folder}")])))
}

/// The command for all that `manifest` leads to, if it is in the root.
pub(crate) fn for_unread_root(manifest: &str) -> Option<(Ecosystem, Vec<String>)> {
    let (ecosystem, command) = match manifest {
        "Cargo.toml" => (Ecosystem::Cargo, "cargo test --workspace"),
        "go.mod" | "go.work" => (Ecosystem::Go, "go test ./..."),
        "package.json" => (Ecosystem::Npm, "npm run test --if-present"),
        "package.yaml" | "pnpm-workspace.yaml" => (Ecosystem::Npm, "pnpm --recursive run --if-present test"),
        "pyproject.toml" => (Ecosystem::Python, "python -m pytest"),
        _ => return None,
    };
    Some((ecosystem, words(command)))
}

/// One command that runs all of `commands`, up to the first that fails.
pub(crate) fn in_turn(commands: impl IntoIterator<Item = Vec<String>>) -> Vec<String> {
    let commands: Vec<_> = commands.into_iter().collect();
    if commands.len() == 1 {
        return commands.concat();
    }
    let script = |command: &Vec<String>| match &command[..] {
        [shell, _, script] if shell == SHELL => script.clone(),
        _ => command_line(command),
    };
    in_shell(commands.iter().map(script).collect::<Vec<_>>().join(" && "))
}

fn in_shell(script: String) -> Vec<String> {
    vec![SHELL.into(), "-c".into(), script]
}

/// How the `test` script in the root of a JavaScript workspace is run.
enum Root {
    Skipped,
    Whole,
    /// With these folders as its arguments.
    In(Vec<String>),
    /// Nx tests these projects in its place.
    Projects(Vec<String>),
}

impl Root {
    /// Many workspaces test their members from the root, so a member without a script of its own is tested there.
    fn needed_by(packages: &[&Package]) -> Self {
        if packages.iter().any(|it| it.root_script == Some(RootScript::BuildsFirst)) {
            return Self::Whole;
        }
        let without_script = Vec::from_iter(packages.iter().filter(|it| it.is_root() || !it.has_test_script));
        let folder = |it: &&&Package| if it.path.starts_with('-') { relative(it) } else { it.folder() };
        match without_script.first().and_then(|package| package.root_script) {
            None | Some(RootScript::RunsMembers | RootScript::RunsMembersInTurbo) => Self::Skipped,
            Some(RootScript::TakesFolders) if !without_script.iter().any(|it| it.is_root()) => {
                Self::In(without_script.iter().map(folder).collect())
            }
            Some(RootScript::LeftToNx) if !without_script.iter().any(|it| it.is_root()) => Self::Projects(
                without_script.iter().map(|it| it.nx_name.as_ref().unwrap_or(&it.name).clone()).collect(),
            ),
            Some(_) => Self::Whole,
        }
    }
}

/// The command that runs the members' own scripts among `packages`, and the root's as `root` says.
fn javascript(tool: Tool, packages: &[&Package], root: Root) -> Vec<String> {
    let members = || packages.iter().copied().filter(|it| !it.is_root());
    let script = packages.first().and_then(|package| package.root_script);
    let in_members = match tool {
        _ if script == Some(RootScript::RunsMembersInTurbo) => {
            [installed(tool, "turbo run test"), each("--filter", members())].concat()
        }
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
        Root::Projects(names) => [nx(tool), vec![format!("--projects={}", names.join(","))]].concat(),
        Root::Whole if script == Some(RootScript::LeftToNx) => nx(tool),
        Root::Whole if script == Some(RootScript::BuildsFirst) && has_scripts => {
            return in_turn([root_script(tool), in_members]);
        }
        Root::Whole if has_scripts && tool == Tool::Npm => {
            return [in_members, words("--include-workspace-root")].concat();
        }
        Root::Skipped | Root::Whole => root_script(tool),
        Root::In(folders) => {
            let separator = if tool == Tool::Npm { "--" } else { "" };
            [root_script(tool), words(&format!("{separator} --passWithNoTests")), folders].concat()
        }
    };
    if has_scripts { in_turn([in_members, in_root]) } else { in_root }
}

fn nx(tool: Tool) -> Vec<String> {
    installed(tool, "nx run-many --targets=test")
}

/// `command`, whose program the workspace has installed.
fn installed(tool: Tool, command: &str) -> Vec<String> {
    let runner = match tool {
        Tool::Pnpm => "pnpm exec",
        Tool::Yarn => "yarn run",
        Tool::Bun => "bun run",
        _ => "npm exec --no --",
    };
    words(&format!("{runner} {command}"))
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
