//! The commands that test packages. Each runs in the project's root.

use std::collections::{BTreeMap, BTreeSet};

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
    pub(crate) fn commands_for_all(&self) -> Commands {
        let whole = |packages: &[&Package]| match packages[0].tool {
            Tool::Cargo => words("cargo test --workspace"),
            Tool::Uv => words("uv run --all-packages pytest"),
            Tool::Python => words("python -m pytest"),
            tool if packages[0].root_script.is_some() => root_script(tool),
            _ => self.command(packages),
        };
        by_ecosystem(self.all.values()).into_iter().map(|(ecosystem, packages)| (ecosystem, whole(&packages))).collect()
    }

    /// `packages` are of one ecosystem, and so have the same tool.
    pub(crate) fn command(&self, packages: &[&Package]) -> Vec<String> {
        let Some(first) = packages.first() else { return Vec::new() };
        let each = |flag: &str| Vec::from_iter(packages.iter().flat_map(|it| [flag.into(), selector(it)]));
        let folders = |ending: &str| Vec::from_iter(packages.iter().map(|it| relative(it) + ending));
        let lacks_script = packages.iter().any(|package| !package.has_test_script);
        let has_root = packages.iter().any(|package| package.is_root());
        let parts = match (first.tool, first.root_script) {
            (Tool::Cargo, _) => [words("cargo test"), each("-p"), Vec::new()],
            (Tool::Go, _) => [words("go test"), folders("/..."), Vec::new()],
            (Tool::Uv, _) => [words("uv run --all-packages pytest"), folders(""), Vec::new()],
            (Tool::Python, _) => [words("python -m pytest"), folders(""), Vec::new()],
            (tool, _) if has_root && !packages.iter().any(|it| it.has_test_script && !it.is_root()) => {
                return root_script(tool);
            }
            // Many workspaces test all members from the root, and running the members' own scripts would run nothing.
            (tool, Some(RootScript::TakesFolders)) if lacks_script => {
                let separator = if tool == Tool::Npm { "--" } else { "" };
                let filters =
                    packages.iter().map(|it| if it.path.starts_with('-') { relative(it) } else { it.folder() });
                [root_script(tool), words(&format!("{separator} --passWithNoTests")), filters.collect()]
            }
            (tool, Some(_)) if lacks_script && !self.all.values().any(|it| it.has_test_script) => {
                return root_script(tool);
            }
            (Tool::Pnpm, _) => [words("pnpm"), each("--filter"), words("run --if-present test")],
            (Tool::Yarn, _) => [words("yarn workspaces foreach --all"), each("--include"), words("run test")],
            (Tool::Bun, _) => [words("bun run --if-present"), each("--filter"), words("test")],
            _ => {
                let members =
                    packages.iter().filter(|it| !it.is_root()).flat_map(|it| ["--workspace".into(), selector(it)]);
                [
                    words("npm run test --if-present"),
                    members.collect(),
                    words(if has_root { "--include-workspace-root" } else { "" }),
                ]
            }
        };
        parts.concat()
    }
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

/// How a package is named to its tool. A JavaScript package without a name of its own is chosen by its folder.
fn selector(package: &Package) -> String {
    if package.shares_name {
        return format!("{}@{}", package.name, package.version.as_deref().unwrap_or("0.0.0"));
    }
    let is_unnamed = package.ecosystem == Ecosystem::Npm && package.name == package.path && package.path.contains('/');
    if is_unnamed && package.tool != Tool::Yarn { relative(package) } else { package.name.clone() }
}
