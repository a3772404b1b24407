//! The plain texts that a path must hold to match a glob.

use std::iter::Peekable;
use std::str::Chars;

/// Braces multiply, so those that would give more spellings than this count as a wildcard.
const MOST_SPELLINGS: usize = 32;
/// Stands for any wildcard in a spelling.
const GAP: char = '\0';

/// Braces that are not closed yet.
struct Braces {
    /// The spellings up to them.
    before: Vec<String>,
    /// The spellings through the alternatives that have ended.
    through: Vec<String>,
}

/// For each way through the braces of `glob`, the texts between its wildcards. A match holds all the texts of at
/// least one way. The glob is a valid one in globset's syntax.
pub(super) fn required(glob: &str) -> Vec<Vec<String>> {
    let (mut spellings, mut open) = (vec![String::new()], Vec::<Braces>::new());
    let mut rest = glob.chars().peekable();
    while let Some(next) = rest.next() {
        let added = match (next, open.last_mut()) {
            ('{', _) => {
                open.push(Braces { before: spellings.clone(), through: Vec::new() });
                continue;
            }
            (',' | '}', Some(braces)) => {
                if braces.through.len() <= MOST_SPELLINGS {
                    braces.through.append(&mut spellings);
                }
                spellings = match open.pop_if(|_| next == '}') {
                    Some(Braces { through, .. }) if through.len() <= MOST_SPELLINGS => through,
                    Some(Braces { before, .. }) => before.iter().map(|start| format!("{start}{GAP}")).collect(),
                    None => open.last().map(|braces| braces.before.clone()).unwrap_or_default(),
                };
                continue;
            }
            ('\\', _) => rest.next().unwrap_or(GAP),
            ('[', _) => {
                skip_class(&mut rest);
                GAP
            }
            ('*', _) => {
                // `**/` matches nothing too, so its slash is not required.
                if rest.next_if_eq(&'*').is_some() {
                    rest.next_if_eq(&'/');
                }
                GAP
            }
            ('?', _) => GAP,
            (plain, _) => plain,
        };
        spellings.iter_mut().for_each(|spelling| spelling.push(added));
    }
    let texts = |spelling: &String| spelling.split(GAP).filter(|text| !text.is_empty()).map(String::from).collect();
    spellings.iter().map(texts).collect()
}

/// Passes the rest of a class, whose first member may be `]`.
fn skip_class(rest: &mut Peekable<Chars<'_>>) {
    rest.next_if(|mark| matches!(mark, '!' | '^'));
    rest.next();
    rest.find(|member| *member == ']');
}
