//! A format of nested files that exists only here, added through the `Ledger` trait and nothing else.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Mutex;

use project_state_actors::{Ask, Pipeline, Reconcile};
use project_state_base::canonical::{self, Json};
use project_state_base::{Code, Result};
use project_state_ledgers::declarations::{Declarations, Declared, Progress, Reference, Relation};
use project_state_ledgers::model::{Entity, Kind, Origin, Status, Uri};
use project_state_ledgers::{Catalog, Closing, Context, Ledger, Pattern, Source, Sources};
use project_state_projector::query::Query;
use project_state_promoter::LogFilter;
use project_state_workspace::{ClaimUse, Project};

/// Each `.card` file is a task. Its first line is its status, and each other line a card that it needs.
#[derive(Default)]
struct Cards {
    parsed: Mutex<Vec<String>>,
}

/// Holds the word that means "finished".
const CONFIG: &str = "cards/config";

fn uri(name: &str) -> Uri {
    Uri::new(Kind::Task, format_args!("cards/{name}"))
}

impl Ledger for Cards {
    fn name(&self) -> &'static str {
        "cards"
    }

    fn side_files(&self, _: &Sources) -> Vec<String> {
        vec![CONFIG.into()]
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        vec![Pattern::glob("cards/**/*.card")]
    }

    fn is_enough(&self) -> bool {
        true
    }

    fn is_work(&self, _: Kind) -> bool {
        true
    }

    fn most_bytes(&self) -> u64 {
        1 << 20
    }

    fn read(&self, file: &Source, context: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        self.parsed.lock().unwrap().push(file.path().into());
        let finished = context.file(CONFIG).map_or(Ok("done".into()), |config| config.input().text())?;
        let name = Path::new(file.path()).file_stem().unwrap().to_str().unwrap();
        let text = file.input().text()?;
        let mut lines = text.lines();
        let mut card = Declared::bare(Kind::Task, uri(name), Origin::file(file.path()), Json::of(&())?)?;
        card.progress = (lines.next() == Some(&finished)).then(|| Progress::at(Status::Verified));
        card.references
            .extend(lines.map(|it| Reference::new(Relation::Needs, uri(it).as_str(), Origin::file(file.path()))));
        declarations.entities.push(card);
        Ok(())
    }

    fn close(&self, file: &Source, _: &Entity, _: &Context<'_>) -> Result<Option<Closing>> {
        Ok(Some(Closing::Edit(file.input().text()?.replacen("open", "done", 1).into())))
    }
}

/// A chain of cards in nested folders, each of which needs the one before.
struct Chain {
    root: tempfile::TempDir,
    cards: &'static Cards,
    pipeline: Pipeline,
}

fn path_of(number: usize) -> String {
    format!("cards/{}/{}/c{number}.card", number % 3, number % 5)
}

fn write(root: &Path, path: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
    fs::write(root.join(path), content).unwrap();
}

impl Chain {
    /// The project is opened from deep inside, where only the cards can tell its root.
    fn of(length: usize) -> Self {
        let root = tempfile::tempdir().unwrap();
        write(root.path(), &path_of(0), "open");
        (1..length).for_each(|number| write(root.path(), &path_of(number), format!("open\nc{}", number - 1)));
        let cards: &Cards = Box::leak(Box::default());
        let (project, _) =
            Project::open_with(Catalog::standard().with(cards), None, &root.path().join("cards/0/0")).unwrap();
        Self { root, cards, pipeline: Pipeline::start(project) }
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        write(self.root.path(), path, content);
    }

    async fn ready(&self, self_heal: bool) -> Result<String> {
        let ask = Ask {
            query: Query::NextBuildable { filter: Default::default(), limit: None },
            self_heal,
            projection_id: None,
            at: None,
            changes: None,
        };
        let answer = canonical::to_string(&self.pipeline.query(&self.pipeline.begin("query"), ask).await?)?;
        Ok(answer.split("task://cards/").skip(1).map(|rest| rest.split('"').next().unwrap()).collect())
    }

    fn take_parsed(&self) -> Vec<String> {
        std::mem::take(&mut self.cards.parsed.lock().unwrap())
    }
}

#[tokio::test]
async fn an_edit_parses_one_file_and_a_side_file_all_of_them() {
    let chain = Chain::of(200);
    assert_eq!(chain.ready(true).await.unwrap(), "c0");
    assert_eq!(chain.take_parsed().len(), 200);

    let first = Source::new(path_of(0), "open");
    let layout = Catalog::standard().with(chain.cards).layout(&Sources::default());
    let item = layout.parse_among(&first, &Sources::default()).unwrap().entities.remove(0).entity;
    let Ok(Some(Closing::Edit(closed))) = layout.close(&first, &item, &Sources::default()) else { panic!() };
    chain.take_parsed();
    chain.write(first.path(), closed);
    assert_eq!(chain.ready(true).await.unwrap(), "c1");
    assert_eq!(chain.take_parsed(), [path_of(0)]);

    chain.write(CONFIG, "shipped");
    assert_eq!(chain.ready(true).await.unwrap(), "c0");
    assert_eq!(chain.take_parsed().len(), 200);
}

#[tokio::test]
async fn edits_in_a_row_are_all_seen_and_never_parse_more_than_a_few_files() {
    let chain = Chain::of(100);
    chain.ready(true).await.unwrap();
    for number in 0..10 {
        chain.take_parsed();
        chain.write(&path_of(number), "done");
        assert_eq!(chain.ready(true).await.unwrap(), format!("c{}", number + 1));
        let parsed = chain.take_parsed();
        assert!(parsed.contains(&path_of(number)) && parsed.len() <= 4, "{parsed:?}");
    }
    // The cache may still have this file as it was before, or as it was in between.
    chain.write(&path_of(9), "open\nc8");
    assert_eq!(chain.ready(true).await.unwrap(), "c9");
}

#[tokio::test]
async fn all_its_files_are_one_entry_in_the_projection_the_journal_and_a_staleness_error() {
    let chain = Chain::of(200);
    let call = chain.pipeline.begin("reconcile");
    chain.pipeline.reconcile(&call, Reconcile::and_promote(None, ClaimUse::default())).await.unwrap();
    let latest = fs::read_to_string(chain.root.path().join(".project-state/latest.json")).unwrap();
    let listed = latest.split(r#""generated_from":["#).nth(1).unwrap().split(']').next().unwrap();
    assert!(listed.ends_with(r#""path":"cards/**/*.card"}"#) && listed.matches("path").count() == 1, "{listed}");
    let filter = LogFilter { types: vec!["LedgersRead".into()], ..LogFilter::default() };
    let log = chain.pipeline.log(filter).await.unwrap();
    assert_eq!(log.records[0].entry.payload.as_str(), format!(r#"{{"sources":[{listed}]}}"#));

    fs::remove_file(chain.root.path().join(path_of(199))).unwrap();
    let stale = chain.ready(false).await.unwrap_err();
    assert!(stale.message.ends_with("changed since it was made: cards/**/*.card"), "{stale}");
}

#[tokio::test]
async fn the_hook_and_the_limit_on_size_know_its_files() {
    let chain = Chain::of(1);
    let known = ["cards/new/deep/x.card", CONFIG, "cards/x.txt"].map(|path| chain.pipeline.project.is_ledger(path));
    assert_eq!(known, [true, true, false]);
    chain.write("cards/large.card", vec![b'x'; (1 << 20) + 1]);
    let refusal = chain.ready(true).await.unwrap_err();
    assert_eq!(refusal.code, Code::LedgerUnreadable);
    assert!(refusal.message.contains("limit of 1 MiB"), "{refusal}");
}

#[tokio::test]
async fn watch_sees_a_file_in_a_new_folder_and_then_an_edit_to_it() {
    let chain = Chain::of(1);
    let mut edits = ["open", "done"].into_iter();
    let watching = chain.pipeline.watch(|cycle, _| {
        assert!(cycle.reconciled.unwrap().promoted);
        let Some(status) = edits.next() else { return ControlFlow::Break(()) };
        chain.write("cards/new/deep/x.card", status);
        ControlFlow::Continue(())
    });
    // Shorter than the freshness window, after which `watch` would look without being told.
    tokio::time::timeout(std::time::Duration::from_secs(50), watching).await.unwrap().unwrap();
    assert_eq!(chain.ready(false).await.unwrap(), "c0");
}
