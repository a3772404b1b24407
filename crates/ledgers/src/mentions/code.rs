//! The imports and paths in source code.

use super::literals::{Literal, lead, literals};
use super::mention::{Mention, words};
use crate::model::Ecosystem;

/// Parts of the names of functions that take a path, which can then be a single word.
const PATH_CALLS: [&str; 10] = ["join", "resolve", "path", "dir", "root", "open", "read", "glob", "walk", "include"];
/// What a line of Python has if it names a module in quotes.
const PYTHON_LOADERS: [&str; 5] = ["import", "plugins", "patch", "files(", "-m"];
/// What a file has if it starts processes, or if it lists folders.
const PROCESS_WORDS: [&str; 7] =
    ["subprocess", "os.system", "child_process", "execa", "Command::new", "exec.Command", "shutil.which"];
const LISTING_WORDS: [&str; 8] = ["readdir", "read_dir", "ReadDir", "WalkDir", "listdir", "iterdir", "os.walk", "glob"];
const LONGEST_IMPORT: usize = 1 << 16;

pub(super) fn read(ecosystem: Option<Ecosystem>, text: &str) -> Vec<Mention> {
    let mut literals = literals(text);
    literals.retain(|literal| !literal.is_in_comment());
    let mut mentions = Vec::new();
    match ecosystem {
        Some(Ecosystem::Npm) => {
            mentions.extend(literals.iter().filter_map(javascript_module));
            literals.retain(|literal| !literal.is_imported());
        }
        Some(Ecosystem::Go) => mentions.extend(go_imports(text, &literals)),
        Some(Ecosystem::Python) => {
            let is_loaded = |literal: &&Literal<'_>| {
                let lead = lead(literal.before);
                PYTHON_LOADERS.iter().any(|word| lead.contains(word)) || lead.is_empty() && literal.text.contains('.')
            };
            let loaded = literals.iter().filter(is_loaded).filter_map(|literal| python_module(literal.text));
            mentions.extend(loaded.chain(python_imports(text)));
        }
        // A crate can import only what its manifest declares, but its tests can run the program of any member.
        Some(Ecosystem::Cargo) => {
            let programs = literals.iter().filter(|literal| literal.before.ends_with("cargo_bin("));
            mentions.extend(programs.map(|literal| Mention::Module(Ecosystem::Cargo, literal.text.into())));
        }
        None => {}
    }
    for run in literals.chunk_by(|_, next| matches!(next.gap.trim_ascii(), "," | "/" | ").join(")) {
        add_paths(run, &mut mentions);
    }
    let has_any =
        |wanted: &[&str]| wanted.iter().any(|it| memchr::memmem::find(text.as_bytes(), it.as_bytes()).is_some());
    if has_any(&PROCESS_WORDS) {
        mentions.extend(literals.iter().flat_map(|literal| words(literal.text)).map(|it| Mention::Program(it.into())));
    }
    let is_way_up =
        |mention: &Mention| matches!(mention, Mention::Path(path) | Mention::AnyIn(path) if path.ends_with(".."));
    if mentions.iter().any(is_way_up) && has_any(&LISTING_WORDS) {
        for mention in mentions.iter_mut().filter(|mention| is_way_up(mention)) {
            if let Mention::Path(path) | Mention::AnyIn(path) = mention {
                *mention = Mention::Listed(std::mem::take(path));
            }
        }
    }
    mentions
}

pub(super) fn read_script(text: &str) -> Vec<Mention> {
    text.lines().filter(|line| !line.trim_start().starts_with('#')).flat_map(Mention::paths_in).collect()
}

/// `run` is literals that follow each other. They may be the parts of one path, as in `join("..", "fares")`.
fn add_paths(run: &[Literal<'_>], mentions: &mut Vec<Mention>) {
    let Some(first) = run.first() else { return };
    let callee = first.callee().to_ascii_lowercase();
    let is_joined = matches!(&*callee, "join" | "joinpath" | "resolve") || first.gap.trim_ascii_end().ends_with('/');
    if is_joined || first.text.starts_with("..") || PATH_CALLS.iter().any(|word| callee.contains(word)) {
        let parts: Vec<&str> = run.iter().map(|literal| literal.text).collect();
        mentions.extend(Mention::path(&parts.join("/")));
    }
    // Alone, the first parts of a joined path would stand for much more than it does.
    let alone = if is_joined { &run[run.len() - 1..] } else { run };
    for text in alone.iter().map(|literal| literal.text).filter(|text| text.contains(['/', '.'])) {
        mentions.extend(Mention::path(text));
        if text.contains(' ') {
            mentions.extend(Mention::paths_in(text));
        }
    }
}

/// A plain word is a module only where it is imported. With a scope it can be nothing else.
pub(super) fn javascript_module(literal: &Literal<'_>) -> Option<Mention> {
    match literal.text {
        text if text.starts_with('.') => literal.is_imported().then(|| Mention::import(text))?,
        text if literal.is_imported() => Some(Mention::Module(Ecosystem::Npm, text.into())),
        text => text.starts_with('@').then(|| Mention::Scoped(text.into())),
    }
}

/// A file's imports come before its first function.
fn go_imports<'a>(text: &'a str, literals: &'a [Literal<'_>]) -> impl Iterator<Item = Mention> + 'a {
    let last_import = memchr::memmem::rfind(text.as_bytes(), b"\nimport").unwrap_or(text.len());
    let end =
        memchr::memmem::find(&text.as_bytes()[last_import..], b"\nfunc ").map_or(text.len(), |at| last_import + at);
    let imported = literals.iter().take_while(move |literal| literal.before.len() < end);
    let embedded = memchr::memmem::find_iter(text.as_bytes(), b"//go:embed ").flat_map(|start| {
        let patterns = text[start..].lines().next().unwrap_or_default().split_whitespace().skip(1);
        patterns.filter_map(|pattern| Mention::import(pattern.trim_start_matches("all:").trim_matches('"')))
    });
    imported.map(|literal| Mention::Module(Ecosystem::Go, literal.text.into())).chain(embedded)
}

/// `from a import b` gives `a.b`, since `b` may be a module too.
fn python_imports(text: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for start in memchr::memmem::find_iter(text.as_bytes(), b"import") {
        let (lead, rest) = (
            lead(text[..start].trim_end_matches([' ', '\t']).trim_end_matches("\\\n")),
            &text[start + "import".len()..],
        );
        if lead.starts_with('#') || !rest.starts_with([' ', '\t', '(', '\\']) {
            continue;
        }
        let mut words = lead.split([' ', '\t', ';', ':']).filter(|word| !word.is_empty()).rev();
        let parent = words.next().filter(|_| words.next() == Some("from"));
        mentions.extend(parent.and_then(python_module));
        for name in imported_names(&rest[..rest.floor_char_boundary(LONGEST_IMPORT)]) {
            let dot = if parent.is_none_or(|parent| parent.ends_with('.')) { "" } else { "." };
            mentions.extend(python_module(&format!("{}{dot}{name}", parent.unwrap_or_default())));
        }
    }
    mentions
}

/// The names in the statement that `rest` goes on with after `import`.
fn imported_names(rest: &str) -> Vec<&str> {
    let is_in_brackets = rest.trim_start().starts_with('(');
    let mut names = Vec::new();
    for line in rest.lines().map(|line| line.split(['#', ';']).next().unwrap_or_default().trim_end()) {
        names.extend(line.split([',', '(', ')', '\\']).filter_map(|item| item.split_whitespace().next()));
        if if is_in_brackets { line.contains(')') } else { !line.ends_with('\\') } {
            break;
        }
    }
    names
}

fn python_module(name: &str) -> Option<Mention> {
    let absolute = name.trim_start_matches('.');
    let is_name = absolute.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '.'));
    is_name.then(|| match name.len() - absolute.len() {
        0 => Mention::Module(Ecosystem::Python, name.into()),
        dots => Mention::Import(format!("./{}{}", "../".repeat(dots - 1), absolute.replace('.', "/"))),
    })
}
