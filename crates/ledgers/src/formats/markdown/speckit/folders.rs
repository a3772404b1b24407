//! Where spec-kit's features are, and what each is called.

use project_state_base::JsonBounds;
use serde::Deserialize;

use crate::paths::{self, folder_of};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

/// Names the current feature.
pub(super) const STATE: &str = ".specify/feature.json";
/// Every project that spec-kit has set up has one.
pub(super) const CONSTITUTION: &str = ".specify/memory/constitution.md";

const USUAL: &str = "specs";
const IN_OWN_FOLDER: [&str; 2] = [".specify/specs", ".specify/features"];
/// Other tools keep other things in these, so they count only in a project that uses spec-kit.
const AMONG_DOCUMENTS: [&str; 3] = ["docs/specs", "docs/features", "doc/specs"];
/// The most names in the path of a feature's folder. A large tree of other specifications is not searched to its end.
const DEEPEST: usize = 4;
/// Old features keep their open boxes when they are put away, and the rest hold no features.
const NOT_SEARCHED: &str = "archive archives archived done complete completed old deprecated superseded cancelled \
                            template templates examples contracts checklists node_modules";

/// The files of all features. Without `tasks.md`, only a numbered folder is taken for one.
pub(super) fn patterns(side_files: &Sources) -> Vec<Pattern> {
    let uses_spec_kit = [STATE, CONSTITUTION].iter().any(|path| side_files.get(path).is_some());
    let homes = [USUAL].into_iter().chain(IN_OWN_FOLDER).chain(AMONG_DOCUMENTS.into_iter().filter(|_| uses_spec_kit));
    let homes: Vec<&str> = homes.collect();
    // Directly in `specs/`, a feature can have any name, and can be a link.
    let mut patterns = vec![Pattern::glob("specs/*/tasks.md")];
    for home in &homes {
        let globs = ["**/tasks.md", "**/[0-9]*/{spec,plan}.md"];
        patterns.extend(globs.map(|glob| Pattern::under(home, glob).entering(is_searched)));
    }
    if let Some(current) = side_files.get(STATE).and_then(current_folder).and_then(|folder| paths::inside(&folder)) {
        patterns.push(Pattern::under(&current, "{tasks,spec,plan}.md"));
        // The features before it lie beside it, and must not vanish when another becomes the current one.
        let parent = folder_of(&current);
        if !parent.is_empty() && !paths::with_folders(parent).any(|folder| homes.contains(&folder)) {
            patterns.extend(["*/tasks.md", "[0-9]*/{spec,plan}.md"].map(|glob| Pattern::under(parent, glob)));
        }
    }
    patterns
}

fn is_searched(folder: &str) -> bool {
    let name = folder.rsplit('/').next().unwrap_or_default().trim_matches('_');
    folder.split('/').count() <= DEEPEST && !NOT_SEARCHED.split_whitespace().any(|word| name.eq_ignore_ascii_case(word))
}

/// What follows `speckit/` in the URI of the feature in `folder`: its name if it is directly in `specs/`, and
/// otherwise its path, which no such name can equal.
pub(super) fn key(folder: &str) -> String {
    match folder.split_once('/') {
        Some((USUAL, name)) if !name.contains('/') => name.into(),
        Some(_) => folder.into(),
        None => format!("./{folder}"),
    }
}

/// The current feature's folder, which may be a full path on somebody's machine. A file that cannot be read names none.
pub(super) fn current_folder(state: &Source) -> Option<String> {
    #[derive(Deserialize)]
    struct State {
        feature_directory: String,
    }
    Some(paths::normal(&state.input().json_object::<State>(JsonBounds::FILE).ok()?.feature_directory))
}
