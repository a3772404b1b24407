//! `go.work` and `go.mod`: a workspace, or a module and those below it.

use std::collections::{HashMap, HashSet};

use project_state_base::{Code, Error, Place, Result};

use super::folders::{Folders, resolved};
use super::workspace::{Member, Workspace};
use crate::model::{Ecosystem, Tool};
use crate::paths::{folder_of, name_of};
use crate::pattern::Pattern;
use crate::source::Source;

pub(super) const MANIFEST: &str = "go.mod";
pub(super) const WORKSPACE: &str = "go.work";

/// The statements of either file, with each block written out.
#[derive(Default)]
struct Statements(Vec<Statement>);

struct Statement {
    verb: String,
    arguments: Vec<String>,
    line: usize,
}

pub(super) fn linked_files(root: &Source) -> Result<Vec<Pattern>> {
    if root.path() == MANIFEST {
        return Ok(vec![Pattern::glob("**/go.mod").entering(can_hold_own_modules)]);
    }
    Ok(Statements::of(root)?.used().into_patterns().collect())
}

/// Go passes over `testdata` and names with `_`, and a name with `@` is a module that it has downloaded.
fn can_hold_own_modules(folder: &str) -> bool {
    let name = name_of(folder);
    !matches!(name, "testdata" | "fixtures" | "vendor" | "third_party" | "node_modules" | "target")
        && !name.starts_with('_')
        && !name.contains('@')
}

pub(super) fn read(workspace: &mut Workspace<'_>) {
    let work = workspace.parse(WORKSPACE, Statements::of);
    let used = work.as_ref().map_or_else(|| Folders::new(["."], MANIFEST), Statements::used);
    if work.is_some() {
        workspace.require(&used.named, WORKSPACE);
    }
    let paths = workspace.manifests_in(&used, WORKSPACE);
    let mut modules: Vec<_> = paths.iter().filter_map(|path| Some((&**path, workspace.parse(path, module)?))).collect();
    // Nothing says that the others are meant to work. One that is no module, or has another's name, may be a template.
    let mut names: HashSet<String> = modules.iter().map(|(_, (name, _))| name.clone()).collect();
    let sources = workspace.sources;
    let unlisted = sources.iter().filter(|file| file.file_name() == MANIFEST && !paths.contains(file.path()));
    // A workspace says itself what belongs to it.
    let unlisted = unlisted.filter(|file| work.is_none() || file.path() == MANIFEST);
    let unlisted = unlisted.filter_map(|file| Some((file.path(), module(file).ok()?)));
    modules.extend(unlisted.filter(|(_, (name, _))| names.insert(name.clone())));
    let folders: HashMap<&str, &str> = modules.iter().map(|(path, (name, _))| (&**name, folder_of(path))).collect();
    let work = work.unwrap_or_default();
    // A replacement in any module holds for the whole workspace, and one in `go.work` outranks it.
    let in_modules = modules.iter().flat_map(|(path, (_, statements))| statements.replacements(folder_of(path)));
    let replacements: HashMap<&str, String> = in_modules.chain(work.replacements("")).collect();

    for (path, (name, statements)) in &modules {
        let mut member = Member::new(path, Ecosystem::Go, Tool::Go, name.clone());
        member.package.runs_alone = !paths.contains(*path);
        for (required, line) in statements.first_arguments("require") {
            let folder = folders.get(required).copied().or_else(|| replacements.get(required).map(String::as_str));
            if let Some(folder) = folder {
                member.add_use_at_line(folder.into(), line);
            }
        }
        workspace.members.push(member);
    }
}

fn module(file: &Source) -> Result<(String, Statements)> {
    let statements = Statements::of(file)?;
    let name = statements.first_arguments("module").next().map(|(name, _)| name.to_owned());
    Ok((name.ok_or_else(|| invalid(file, 1, "it has no `module` line"))?, statements))
}

fn invalid(file: &Source, line: usize, message: &str) -> Error {
    Error::new(Code::LedgerInvalid, message, "").at(Place::at(file.path(), line, 1))
}

/// The words of a line before its comment. None if a quote is not closed.
fn words(line: &str) -> Option<Vec<&str>> {
    let (mut words, mut rest) = (Vec::new(), line.trim_start());
    while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
        let (word, after) = match first {
            '"' | '`' => rest[1..].split_once(first)?,
            '(' | ')' => rest.split_at(1),
            _ => {
                let word = rest.split(|it: char| it.is_whitespace() || matches!(it, '(' | ')')).next()?;
                rest.split_at(word.find("//").unwrap_or(word.len()))
            }
        };
        words.push(word);
        rest = after.trim_start();
    }
    Some(words)
}

impl Statements {
    fn of(file: &Source) -> Result<Self> {
        const VERBS: [&str; 11] = [
            "module",
            "go",
            "toolchain",
            "godebug",
            "require",
            "exclude",
            "replace",
            "retract",
            "tool",
            "ignore",
            "use",
        ];
        let text = file.input().text()?;
        let (mut statements, mut block) = (Vec::new(), None);
        for (written, line) in text.lines().zip(1..) {
            let words = words(written).ok_or_else(|| invalid(file, line, "a quote is not closed"))?;
            let (verb, arguments) = match (block, &words[..]) {
                (_, []) | (None, [_, "(", ")"]) => continue,
                (None, [verb, ..]) if !VERBS.contains(verb) => {
                    return Err(invalid(file, line, &format!("`{verb}` starts no statement that Go knows")));
                }
                (None, [verb, "("]) => {
                    block = Some((*verb, line));
                    continue;
                }
                (Some(_), [")"]) => {
                    block = None;
                    continue;
                }
                (_, words) if words.contains(&"(") => return Err(invalid(file, line, "a `(` must end its line")),
                (Some((verb, _)), arguments) => (verb, arguments),
                (None, [verb, arguments @ ..]) => (*verb, arguments),
            };
            statements.push(Statement {
                verb: verb.into(),
                arguments: arguments.iter().map(|it| (*it).into()).collect(),
                line,
            });
        }
        block.map_or(Ok(Self(statements)), |(_, line)| Err(invalid(file, line, "this `(` is not closed")))
    }

    fn first_arguments(&self, verb: &'static str) -> impl Iterator<Item = (&str, usize)> {
        self.0.iter().filter(move |it| it.verb == verb).filter_map(|it| Some((it.arguments.first()?.as_str(), it.line)))
    }

    fn used(&self) -> Folders {
        Folders::new(self.first_arguments("use").map(|(folder, _)| folder), MANIFEST)
    }

    /// Each module that is replaced by a folder of the project, which is written from `base`.
    fn replacements(&self, base: &str) -> impl Iterator<Item = (&str, String)> {
        self.0.iter().filter(|it| it.verb == "replace").filter_map(move |it| match &it.arguments[..] {
            [module, .., arrow, folder] if arrow == "=>" => Some((module.as_str(), resolved(base, folder)?)),
            _ => None,
        })
    }
}
