//! Reads every ledger of a project, parsing only the files that changed.

use foldhash::HashMap;
use project_state_base::{Digest, Result, SourceEntry, both};
use serde::{Deserialize, Serialize};

use crate::declarations::{Declarations, Declared};
use crate::layout::{Layout, Part};
use crate::ledger::{Consulted, Context, Ledger};
use crate::model::Finding;
use crate::observations::ACTIVE_PATH;
use crate::source::{GENERATED_BY, Source, Sources};

/// What each file of one format declares, in a form that can be cached.
#[derive(Default, Serialize, Deserialize)]
pub struct Parsed(Vec<ParsedFile>);

#[derive(Serialize, Deserialize)]
struct ParsedFile {
    path: String,
    hash: Digest,
    consulted: Vec<Consulted>,
    declarations: Declarations,
}

/// A cache of parses, by the name of their format and a hash of the rules that they were made under.
pub trait ParsedLedgers: Sync {
    /// What was put last. Each file's part is used only if that file is unchanged.
    fn get(&self, format: &'static str, origin: Digest) -> Option<Parsed>;

    /// Offers a parse for keeping.
    fn put(&self, format: &'static str, origin: Digest, parsed: &Parsed);
}

/// Keeps nothing.
impl ParsedLedgers for () {
    fn get(&self, _: &'static str, _: Digest) -> Option<Parsed> {
        None
    }

    fn put(&self, _: &'static str, _: Digest, _: &Parsed) {}
}

impl Layout {
    /// What `sources` declare, apart from the observations.
    pub fn parse(&self, sources: &Sources, cache: &dyn ParsedLedgers) -> Result<Declarations> {
        let inventory = self.inventory(sources.iter().map(Source::hash));
        inventory.require_enough()?;

        let parse = |parts: &[Part]| {
            let mut declarations = Declarations::default();
            for part in parts {
                parse_part(part, sources, cache)?.0.into_iter().for_each(|file| declarations.append(file.declarations));
            }
            Result::Ok(declarations)
        };
        // The first is the contract map, which is usually larger than all the rest.
        let (first, rest) = self.parts.split_at(1);
        let (rest, first) = both(|| parse(rest), || parse(first));
        let mut declarations = first?;
        declarations.append(rest?);

        let mut described: HashMap<String, SourceEntry> =
            declarations.sources.into_iter().map(|entry| (entry.path.clone(), entry)).collect();
        let ledgers = inventory.provenance.sources.into_iter().filter(|source| source.path != ACTIVE_PATH);
        declarations.sources = ledgers.map(|it| described.remove(&it.path).unwrap_or_else(|| it.into())).collect();
        Ok(declarations)
    }

    /// What `file` declares when it is read on its own; nothing, if it is no ledger.
    pub fn parse_file(&self, file: &Source) -> Result<Declarations> {
        let parsed = self.ledger_of(file.path()).map(|ledger| ParsedFile::of(ledger, file, &Sources::default()));
        Ok(parsed.transpose()?.map(|parsed| parsed.declarations).unwrap_or_default())
    }
}

fn parse_part(part: &Part, sources: &Sources, cache: &dyn ParsedLedgers) -> Result<Parsed> {
    let files: Vec<&Source> = sources.iter().filter(|source| part.declares_in(source.path())).collect();
    if files.is_empty() {
        return Ok(Parsed::default());
    }
    let rules = Digest::of(GENERATED_BY);
    let cached = cache.get(part.ledger.name(), rules).unwrap_or_default().0;
    let mut unchanged: HashMap<String, ParsedFile> =
        cached.into_iter().filter(|file| file.is_current(sources)).map(|file| (file.path.clone(), file)).collect();
    let is_all_cached = files.iter().all(|file| unchanged.contains_key(file.path()));

    let parse = |file: &Source| match unchanged.remove(file.path()) {
        Some(parsed) => Ok(parsed),
        None => ParsedFile::of(part.ledger, file, sources),
    };
    let parsed = Parsed(files.into_iter().map(parse).collect::<Result<_>>()?);
    if !is_all_cached {
        cache.put(part.ledger.name(), rules, &parsed);
    }
    Ok(parsed)
}

impl ParsedFile {
    fn of(ledger: &dyn Ledger, file: &Source, sources: &Sources) -> Result<Self> {
        let context = Context::new(sources);
        let mut declarations = Declarations::of(file);
        ledger.read(file, &context, &mut declarations)?;
        Finding::require_few(&declarations.findings)?;
        declarations.entities.iter_mut().for_each(|declared| mark_descriptive(declared, ledger));
        Ok(Self { path: file.path().into(), hash: file.digest(), consulted: context.into_consulted(), declarations })
    }

    fn is_current(&self, sources: &Sources) -> bool {
        let hash_now = |path: &str| sources.get(path).map(Source::digest);
        hash_now(&self.path) == Some(self.hash) && self.consulted.iter().all(|(path, hash)| hash_now(path) == *hash)
    }
}

fn mark_descriptive(declared: &mut Declared, ledger: &dyn Ledger) {
    let kind = declared.entity.kind;
    declared.entity.descriptive = kind.can_be_work() && !ledger.is_work(kind);
    declared.children.iter_mut().for_each(|child| mark_descriptive(child, ledger));
}
