//! Reads every ledger of a project, parsing only the files that changed.

use foldhash::HashMap;
use project_state_base::{Code, Digest, Error, Result, SourceEntry, SourceHash, both};
use serde::{Deserialize, Serialize};

use crate::declarations::{Declarations, Declared};
use crate::layout::{Inventory, Layout, Part};
use crate::ledger::{Closing, Consulted, Context, Ledger, Role};
use crate::model::{Class, Entity, Finding};
use crate::observations::ACTIVE_PATH;
use crate::source::{GENERATED_BY, Source, Sources};

/// A format's cache entry is written again once this share of its files, or of their bytes, has changed.
/// Until then, parsing those again costs less than writing them all.
const OUTDATED_ONE_IN: usize = 32;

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
        self.parse_inventoried(sources, &self.inventory(sources.iter().map(Source::hash)), cache)
    }

    /// The same, for a caller that has their `inventory` already.
    pub fn parse_inventoried(
        &self,
        sources: &Sources,
        inventory: &Inventory,
        cache: &dyn ParsedLedgers,
    ) -> Result<Declarations> {
        inventory.require_enough()?;

        let parse = |parts: &[Part]| {
            let mut declarations = Declarations::default();
            for part in parts {
                // A checklist's glob can match the files of another format, which then has them.
                let is_own = |file: &&Source| {
                    part.declares_in(file.path())
                        && self.ledger_of(file.path()).is_some_and(|ledger| ledger.name() == part.ledger.name())
                };
                let mut own = Declarations::default();
                let parsed = parse_part(part, sources.iter().filter(is_own).collect(), sources, cache)?;
                if !parsed.0.is_empty() {
                    parsed.0.into_iter().for_each(|file| own.append(file.declarations));
                    part.ledger.settle(sources, &mut own);
                    declarations.append(own);
                }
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
        let ledgers = inventory.provenance.sources.iter().filter(|source| source.path != ACTIVE_PATH).cloned();
        // The entry for all of a format's files can have the path of one of them.
        let entry = |it: SourceHash| described.remove(&it.path).filter(|own| own.hash == it.hash).unwrap_or(it.into());
        declarations.sources = ledgers.map(entry).collect();
        Ok(declarations)
    }

    /// What `file` declares beside the project's other `sources`. Its references to those may not resolve.
    pub fn parse_among(&self, file: &Source, sources: &Sources) -> Result<Declarations> {
        let Some(ledger) = self.ledger_of(file.path()) else { return Ok(Declarations::default()) };
        let mut declarations = ParsedFile::of(ledger, file, sources)?.declarations;
        ledger.settle(sources, &mut declarations);
        Ok(declarations)
    }

    /// The other file whose being there closes the item of the file at `path`, in a format that has such files.
    pub fn closing_file(&self, path: &str) -> Option<String> {
        self.ledger_of(path)?.closing_file(path)
    }

    /// How to close `item` in `file`, which declares it or is its closing file; none if its format has no way.
    pub fn close(&self, file: &Source, item: &Entity, sources: &Sources) -> Result<Option<Closing>> {
        self.ledger_of(file.path()).map_or(Ok(None), |ledger| ledger.close(file, item, &Context::new(sources)))
    }
}

fn parse_part(part: &Part, files: Vec<&Source>, sources: &Sources, cache: &dyn ParsedLedgers) -> Result<Parsed> {
    if files.is_empty() {
        return Ok(Parsed::default());
    }
    // The files are cached in two halves, which are read side by side.
    let origins = ["first", "second"].map(|half| Digest::of_pieces([GENERATED_BY, half]));
    let current_in = |origin| {
        let Parsed(cached) = cache.get(part.ledger.name(), origin).unwrap_or_default();
        Vec::from_iter(cached.into_iter().filter(|file| file.is_current(sources)))
    };
    let (second, first) = both(|| current_in(origins[1]), || current_in(origins[0]));
    let mut unchanged: HashMap<String, ParsedFile> =
        first.into_iter().chain(second).map(|file| (file.path.clone(), file)).collect();
    let changed = Vec::from_iter(files.iter().filter(|file| !unchanged.contains_key(file.path())));
    let size_of = |file: &&Source| file.input().bytes.len();
    let is_worth_keeping = changed.len() * OUTDATED_ONE_IN >= files.len()
        || changed.into_iter().map(size_of).sum::<usize>() * OUTDATED_ONE_IN >= files.iter().map(size_of).sum();

    let mut parse = |file: &&Source| match unchanged.remove(file.path()) {
        Some(parsed) => Ok(parsed),
        None => ParsedFile::of(part.ledger, file, sources),
    };
    let mut all = Vec::with_capacity(files.len());
    for (files, origin) in files.chunks(files.len().div_ceil(2)).zip(origins) {
        let half = Parsed(files.iter().map(&mut parse).collect::<Result<_>>()?);
        if is_worth_keeping {
            cache.put(part.ledger.name(), origin, &half);
        }
        all.extend(half.0);
    }
    Ok(Parsed(all))
}

impl ParsedFile {
    fn of(ledger: &dyn Ledger, file: &Source, sources: &Sources) -> Result<Self> {
        let context = Context::new(sources);
        let mut declarations = Declarations::of(file);
        let read = match file.fault() {
            Some(cause) => Err(Error::new(Code::LedgerUnreadable, format!("cannot read it: {cause}"), "")),
            None => ledger.read(file, &context, &mut declarations),
        };
        match read.and_then(|()| Finding::require_few(&declarations.findings)) {
            Err(error) if ledger.role() != Role::Primary => {
                declarations = Declarations::of(file);
                let class = if ledger.role() == Role::Descriptive { Class::WrongShape } else { Class::UnreadablePlan };
                let finding = Finding::of_error(class, file.path(), &error, "so nothing is read from it");
                declarations.findings.push(finding);
            }
            read => read?,
        }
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
    declared.entity.descriptive |= kind.can_be_work() && !ledger.is_work(kind);
    declared.children.iter_mut().for_each(|child| mark_descriptive(child, ledger));
}
