//! A package of the project's code, as its entity's `detail` has it.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Kind, Uri};

/// The family of tools that a package belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ecosystem {
    /// `Cargo.toml`
    Cargo,
    /// `go.mod`
    Go,
    /// `package.json`
    Npm,
    /// `pyproject.toml`
    Python,
}

/// The program that runs a package's tests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs, reason = "each is the name of a program")]
pub enum Tool {
    Bun,
    Cargo,
    Go,
    Npm,
    Pnpm,
    Python,
    Uv,
    Yarn,
}

/// The `test` script in the root of a JavaScript workspace.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RootScript {
    /// It is Vitest or Jest alone, which take the folders to test.
    TakesFolders,
    /// It only runs every member's own `test` script, as `pnpm -r test` does.
    RunsMembers,
    /// It does that through Turborepo, which first builds what they need.
    RunsMembersInTurbo,
    /// It builds something first, without which any member may test what is outdated.
    BuildsFirst,
    /// There is none, or it has Nx test only some projects. Nx is then asked for those that are needed.
    LeftToNx,
    /// It is anything else.
    RunsEverything,
}

impl RootScript {
    /// Whether it does more than run the members' scripts.
    pub fn has_own_tests(self) -> bool {
        !matches!(self, Self::RunsMembers | Self::RunsMembersInTurbo)
    }
}

/// What a manifest says of its own package.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Package {
    /// Whether its dev-dependencies can end up in what its users get, as in a JavaScript package that is private or built.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub builds_with_dev_dependencies: bool,
    /// What it is for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// Its family of tools.
    pub ecosystem: Ecosystem,
    /// The features beyond its defaults that other members turn on, and that it so has in a test of the whole workspace.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<String>,
    /// Whether its `package.json` has a `test` script.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_test_script: bool,
    /// Its name, or its folder if it has no name of its own.
    pub name: String,
    /// Its name as a project of Nx, if that is another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nx_name: Option<String>,
    /// The folders that it depends on by path and that hold no member of its workspace, and all that those depend on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_folders: Vec<String>,
    /// Its folder, from the project root, which is `.`.
    pub path: String,
    /// The `test` script of its workspace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root_script: Option<RootScript>,
    /// Whether it needs a run of its own: a Go module that no `go.work` lists, or a Python member that pytest would pass
    /// over or run with the wrong settings.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub runs_alone: bool,
    /// Whether every member gets it without asking: a tool of a JavaScript root, or a plugin of pytest.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub serves_all: bool,
    /// The folders of tests in its workspace's root that belong to no package, and may use any.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shared_tests: Vec<String>,
    /// Whether a member depends on another package of the same name, so that Cargo cannot find it by name.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shares_name: bool,
    /// What runs its tests.
    pub tool: Tool,
    /// Its version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
}

impl Package {
    /// The `path` of a package in the project's root.
    pub const ROOT: &str = ".";

    /// Its URI.
    pub fn uri(&self) -> Uri {
        Uri::new(Kind::Package, format_args!("{}/{}", self.ecosystem, self.name))
    }

    /// Whether it is in the project's root.
    pub fn is_root(&self) -> bool {
        self.path == Self::ROOT
    }

    /// Its folder, as it is written among source and test paths.
    pub fn folder(&self) -> String {
        format!("{}/", self.path)
    }

    /// Whether `file`, a path from the project root into this package, is one that only its own tests use.
    pub fn is_test(&self, file: &str) -> bool {
        let inside = file.strip_prefix(&self.folder()).unwrap_or(file);
        let (folders, name) = inside.rsplit_once('/').unwrap_or(("", inside));
        let first = folders.split('/').next().unwrap_or_default();
        let is_under = |wanted: &str| folders.split('/').any(|folder| folder == wanted);
        match self.ecosystem {
            Ecosystem::Cargo => matches!(first, "tests" | "benches" | "examples"),
            Ecosystem::Go => name.ends_with("_test.go") || is_under("testdata"),
            Ecosystem::Npm => {
                matches!(first, "test" | "tests")
                    || is_under("__tests__")
                    || matches!(name.rsplitn(3, '.').collect::<Vec<_>>()[..], [ending, "test" | "spec", _]
                        if self.ecosystem.has_ending(ending))
            }
            Ecosystem::Python => matches!(first, "test" | "tests") || name.ends_with("_test.py"),
        }
    }
}

impl Ecosystem {
    /// The one whose source code has this file ending.
    pub fn of_ending(ending: &str) -> Option<Self> {
        [Self::Cargo, Self::Go, Self::Npm, Self::Python].into_iter().find(|ecosystem| ecosystem.has_ending(ending))
    }

    /// Whether source code in its languages has this file ending.
    pub fn has_ending(self, ending: &str) -> bool {
        match self {
            Self::Cargo => ending == "rs",
            Self::Go => ending == "go",
            Self::Npm => matches!(ending, "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts"),
            Self::Python => matches!(ending, "py" | "pyi"),
        }
    }
}

impl fmt::Display for Ecosystem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
