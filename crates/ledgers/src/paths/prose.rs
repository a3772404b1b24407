//! The files and folders that a piece of prose names.

use std::collections::HashSet;

/// A word without a slash is a file only if it ends in one of these; `user.name` is not.
const EXTENSIONS: &str = "c cc cfg cjs cpp cs css dart ex exs go gradle h hpp html ini java js json jsx kt lock lua md \
                          mjs mod php proto py rb rs scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml";
const BARE_NAMES: [&str; 3] = ["Dockerfile", "Makefile", ".gitignore"];
const DOMAINS: [&str; 5] = [".com", ".org", ".net", ".io", ".dev"];
const LONGEST_PATH: usize = 300;

/// The files, folders and globs that `text` names, in their order, each once.
pub fn named_paths(text: &str) -> Vec<String> {
    let mut seen = HashSet::new();
    let spans = text.split('`').zip([false, true].into_iter().cycle());
    let paths = spans.flat_map(|(span, is_code)| words(span, is_code).filter_map(move |word| path_in(word, is_code)));
    paths.filter(|path| seen.insert(*path)).map(String::from).collect()
}

fn words(span: &str, is_code: bool) -> impl Iterator<Item = &str> {
    // Chinese and Japanese prose puts no space around a path.
    let is_gap = move |c: char| c.is_whitespace() || "\"';|<>=“”‘’—–→…".contains(c) || !is_code && c >= '\u{2e80}';
    let words = span.split("](").flat_map(move |part| part.split(is_gap));
    // The commas of `docs/{a,b}.md` are a part of it.
    words.flat_map(|word| word.trim_end_matches(',').split(move |c| c == ',' && !word.contains('{')))
}

fn path_in(word: &str, is_code: bool) -> Option<&str> {
    if word.contains("://") || word.len() > LONGEST_PATH {
        return None;
    }
    let word = if is_code || word.contains("/*") { word } else { word.trim_start_matches('*').trim_end_matches('*') };
    // What follows a colon or a hash is a line or a symbol.
    let word = word.trim_start_matches(['(', '[']).split([':', '#']).next()?;
    let path = word.trim_end_matches([')', ']', '.', '!', '?']).trim_start_matches("./");
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let top = path.split('/').next()?;
    if path.starts_with(['@', '~', '$', '-']) || !folder.is_empty() && DOMAINS.iter().any(|it| top.ends_with(it)) {
        return None;
    }
    let is_path = match name.rsplit_once('.') {
        _ if BARE_NAMES.contains(&name) => true,
        // `/v1/fares/` is a route.
        _ if name.is_empty() => top.contains(char::is_alphabetic) && (is_code || folder.contains('/')),
        Some((_, extension)) if !folder.is_empty() => {
            (1..=8).contains(&extension.len())
                && extension.starts_with(|c: char| c.is_ascii_lowercase())
                && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
        }
        // `Node.js` is a product.
        Some((stem, "js")) if !is_code && stem.starts_with(char::is_uppercase) => false,
        Some((stem, extension)) => {
            stem.contains(char::is_alphanumeric)
                && !stem.contains('(')
                && EXTENSIONS.split_whitespace().any(|known| known == extension)
        }
        None => false,
    };
    is_path.then_some(path)
}

#[cfg(test)]
mod tests {
    use super::named_paths;

    #[test]
    fn paths_are_told_from_words_that_look_like_them() {
        for (text, expected) in [
            ("Model a fare in src/fare.rs.", "src/fare.rs"),
            ("Edit `./src/a.rs:12-30`, (db/b.sql) and **Cargo.toml**", "src/a.rs db/b.sql Cargo.toml"),
            ("See [the page](app/(shop)/[id]/page.tsx) and `tests/`", "app/(shop)/[id]/page.tsx tests/"),
            ("src/fare.pyに運賃を追加、`src/**/*.rs`", "src/fare.py src/**/*.rs"),
            ("a.rs,b.rs and docs/{a,b}.md, too", "a.rs b.rs docs/{a,b}.md"),
            ("Node.js and/or I/O, e.g. user.name, v1.2/1.3, GET /v1/fares/ and os/exec.Command", ""),
            ("https://example.com/a.html, github.com/a/b.go, `@scope/pkg.js`, `*.md`", ""),
        ] {
            assert_eq!(named_paths(text).join(" "), expected, "{text}");
        }
    }
}
