//! Which files are searched, by their names.

use crate::model::Ecosystem;
use crate::paths::{ending_of, name_of};

/// The files that JavaScript's bundlers follow imports in.
const BUNDLED: [&str; 10] = ["vue", "svelte", "astro", "mdx", "marko", "html", "css", "scss", "sass", "less"];
const OTHER_CODE: [&str; 17] =
    ["c", "h", "cc", "cpp", "hpp", "m", "proto", "pyx", "java", "kt", "swift", "cs", "rb", "php", "ex", "exs", "dart"];
const OTHER_MANIFESTS: [&str; 13] = [
    "CMakeLists.txt",
    "Gemfile",
    "Package.swift",
    "build.gradle",
    "build.gradle.kts",
    "composer.json",
    "deno.json",
    "deno.jsonc",
    "mix.exs",
    "pom.xml",
    "project.json",
    "pubspec.yaml",
    "setup.py",
];

/// A kind of file that can name another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    /// Source code. Without an ecosystem, only its paths are understood.
    Code(Option<Ecosystem>),
    /// A shell script or a makefile, whose paths need no quotes.
    Script,
    /// The settings of a JavaScript tool.
    Settings,
    /// What makes its folder a package. Without an ecosystem, it is of a tool that we do not know.
    Manifest(Option<Ecosystem>),
}

impl FileKind {
    /// That of the file at `path`.
    pub fn of(path: &str) -> Option<Self> {
        let (name, ending) = (name_of(path), ending_of(path));
        let language = Ecosystem::of_ending(ending);
        Some(match name {
            "Cargo.toml" => Self::Manifest(Some(Ecosystem::Cargo)),
            "go.mod" => Self::Manifest(Some(Ecosystem::Go)),
            "package.json" | "package.json5" | "package.yaml" => Self::Manifest(Some(Ecosystem::Npm)),
            "pyproject.toml" => Self::Manifest(Some(Ecosystem::Python)),
            _ if OTHER_MANIFESTS.contains(&name) || ending == "csproj" => Self::Manifest(None),
            ".babelrc" | ".swcrc" => Self::Settings,
            _ if (language == Some(Ecosystem::Npm) || ending.starts_with("json")) && is_settings(name) => {
                Self::Settings
            }
            _ if is_yaml(name) && (is_settings(name) || name.starts_with("codegen.")) => Self::Settings,
            _ if language.is_some() => Self::Code(language),
            _ if BUNDLED.contains(&ending) => Self::Code(Some(Ecosystem::Npm)),
            _ if OTHER_CODE.contains(&ending) => Self::Code(None),
            _ if name == "Makefile" || matches!(ending, "sh" | "bash" | "bats" | "mk") => Self::Script,
            _ => return None,
        })
    }
}

pub(super) fn is_yaml(path: &str) -> bool {
    matches!(ending_of(path), "yaml" | "yml")
}

fn is_settings(name: &str) -> bool {
    [".config.", ".conf.", ".workspace.", ".preset."].iter().any(|word| name.contains(word))
        || name.starts_with('.') && name.contains("rc.")
        || name.ends_with(".json") && (name.starts_with("tsconfig") || name.starts_with("jsconfig"))
}
