//! Random projects with every group bundled, against the same projects with every pair written out. The
//! written-out form is what `tests/` holds to brute force.

use std::collections::BTreeSet;

use fastrand::Rng;
use project_state_base::canonical;
use project_state_ledgers::{Catalog, Source, Sources};
use serde_json::{Value, json};

use crate::diff::Diff;
use crate::gate::{GateVerdict, Transition};
use crate::model::PairLimits;
use crate::picture::Picture;
use crate::query::{AffectedRequest, Content, FocusRequest, Listing, Query, SourceTree};
use crate::work::WorkItem;
use crate::{Draft, Node, View};

const SEEDS: u64 = 60;
const BUNDLED: PairLimits = PairLimits { in_all: 0, per_entity: 0 };
const WRITTEN_OUT: PairLimits = PairLimits { in_all: usize::MAX, per_entity: 0 };

type Files = Vec<(&'static str, String)>;

/// Up to `most` of what `make` makes.
fn some<T>(rng: &mut Rng, most: usize, mut make: impl FnMut(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(..=most)).map(|_| make(rng)).collect()
}

/// Components in work packages, which mostly need earlier ones; and a screen with groups of tokens and events.
fn packages(rng: &mut Rng) -> Files {
    let size = rng.usize(2..9);
    let mut components = Vec::new();
    let mut table = String::from("| WP | component | stage | generation | deps |\n|---|---|---|---|---|\n");
    for own in 0..size {
        let package = own / 3;
        let mut deps = some(rng, 2, |rng| match rng.u8(..12) {
            0 => format!("WP-{}", rng.usize(..=size / 3)),
            1 | 2 => format!("c{}", rng.usize(..size)),
            _ => rng.choice(0..package).map_or("-".into(), |earlier| format!("WP-{earlier}")),
        });
        deps.push("-".into());
        let stage = rng.choice(["PLANNED", "PLANNED", "PLANNED", "VERIFIED", "VERIFIED", "BLOCKED"]).unwrap();
        table += &format!("| WP-{package} | c{own} | {stage} | 0 | {} |\n", deps.join(", "));
        components.push(json!({
            "id": format!("c{own}"), "capabilities": &["x", "y"][..rng.usize(..3)], "source_paths": [format!("c{own}/")],
            "entry_point": rng.bool().then_some("cli"), "blocked_by": (rng.u8(..8) == 0).then_some("skeleton://home#e0"),
        }));
    }
    let mut element = |number: usize| {
        let tokens = some(rng, 2, |rng| rng.choice(["token://color", "token://color.ink", "token://gap"]));
        let bound = |event| json!({"event": event, "binds_to": format!("c{}", rng.usize(..size))});
        json!({"id": format!("e{number}"), "tokens_used": tokens, "interactions": (["click", "hover"].map(bound))})
    };
    vec![
        ("progress/contract-map.yaml", json!({"components": components}).to_string()),
        ("progress/integration-ledger.md", table),
        (".design-ledger/skeletons/home.yaml", json!({"elements": [element(0), element(1)]}).to_string()),
        (".design-ledger/skeletons/index.yaml", "tokens: {color: {ink: 1, paper: 2}, gap: {s: 1, l: 2}}".into()),
    ]
}

/// Tasks with any parents, which wait for the children of others, their own, and their siblings.
fn tasks(rng: &mut Rng) -> Files {
    let size = rng.usize(4..12);
    let line = |own: usize| {
        let edges = some(rng, 3, |rng| {
            let sort = rng.choice(["parent-child", "parent-child", "parent-child", "waits-for", "waits-for", "blocks"]);
            let among = if rng.u8(..6) == 0 { size } else { own.clamp(1, 3) };
            let gate = (rng.u8(..4) == 0).then_some("any-children");
            json!({"depends_on_id": rng.usize(..among), "type": sort, "metadata": {"gate": gate}})
        });
        let status = rng.choice(["open", "open", "open", "closed"]);
        json!({"id": own, "status": status, "priority": rng.u8(..4), "dependencies": edges}).to_string() + "\n"
    };
    vec![(".beads/issues.jsonl", (0..size).map(line).collect())]
}

fn random(seed: u64) -> Files {
    let mut rng = Rng::with_seed(seed);
    if seed.is_multiple_of(3) { packages(&mut rng) } else { tasks(&mut rng) }
}

/// The view of the projection's text, as after it was stored.
fn view(files: &Files, limits: PairLimits) -> View {
    let sources: Sources = files.iter().map(|(path, text)| Source::new(*path, text.as_str())).collect();
    let catalog = Catalog::standard();
    let declarations = catalog.layout(&sources).parse(&sources, &()).unwrap();
    let projection = Draft::link_within(declarations, &catalog, limits).unwrap().with_observations(None);
    View::read(&canonical::to_string(&projection).unwrap()).unwrap()
}

fn to_json(value: &impl serde::Serialize) -> Value {
    let mut value: Value = serde_json::from_str(&canonical::to_string(value).unwrap()).unwrap();
    value.as_object_mut().map(|answer| answer.remove("projection_id"));
    value
}

fn ask(view: &View, query: Query) -> Value {
    to_json(&query.answer(view).unwrap())
}

fn answers_about_all(view: &View) -> Value {
    let mut critical_path = ask(view, Query::CriticalPath);
    // Of several longest chains, either form may pick another.
    critical_path["critical_path"] = Value::Null;
    let levels: BTreeSet<_> = view.build_order().unwrap().into_iter().map(|it| (it.level, it.entities)).collect();
    let picture = Picture::of(view, None).unwrap();
    json!({
        "critical_path": critical_path, "levels": levels, "edges": BTreeSet::from_iter(picture.edges),
        "buildable": ask(view, Query::NextBuildable { filter: Default::default(), limit: None }), "orphans": ask(view, Query::Orphans),
        "findings": ask(view, Query::Findings), "affected": ask(view, affected_by(vec!["c0/a".into()])),
    })
}

fn answers_about(view: &View, node: Node<'_>, other: &str) -> Value {
    let uri = || node.name.to_owned();
    let members = |depth| {
        let pack = ask(view, Query::FocusPack(FocusRequest { depth, ..FocusRequest::of(uri()) }));
        let form = |(uri, member): (&String, &Value)| (uri.clone(), member["summary_only"].clone());
        Value::Object(pack["pack"].as_object().unwrap().iter().map(form).collect())
    };
    let gate = GateVerdict::of(view, 1, Transition::Verified, Some(node.name)).unwrap().strict(view).unwrap();
    json!({
        "impact": ask(view, Query::Impact { uri: uri() }),
        "obstacles": ask(view, Query::Obstacles { uri: uri(), limit: usize::MAX }),
        "dependence": ask(view, Query::Dependence { uri: uri(), to: other.into() }),
        "resolve": ask(view, Query::Compat(Box::new(Query::Resolve { uri: uri() }))),
        "packs": [members(1), members(2)], "gate": to_json(&gate),
        "work": format!("{:?}", WorkItem::of(view, node).unwrap()),
    })
}

#[track_caller]
fn assert_alike(bundled: &Value, written_out: &Value, seed: u64) {
    for (key, expected) in written_out.as_object().unwrap() {
        assert_eq!(&bundled[key], expected, "`{key}` for seed {seed}");
    }
}

#[test]
fn bundles_change_no_answer() {
    let mut with_bundles = 0;
    for seed in 0..SEEDS {
        let files = random(seed);
        let (bundled, written_out) = (view(&files, BUNDLED), view(&files, WRITTEN_OUT));
        assert!(written_out.topology().bundles().is_empty());
        with_bundles += u64::from(!bundled.topology().bundles().is_empty());
        assert_alike(&answers_about_all(&bundled), &answers_about_all(&written_out), seed);

        let mut rng = Rng::with_seed(seed);
        for (own, twin) in bundled.nodes().zip(written_out.nodes()) {
            let other = bundled.topology().node(rng.usize(..bundled.entity_count())).name;
            assert_alike(&answers_about(&bundled, own, other), &answers_about(&written_out, twin, other), seed);
        }
    }
    assert!(with_bundles > SEEDS * 3 / 4, "the generator must give bundles: {with_bundles}");
}

#[test]
fn a_diff_is_the_same_whichever_side_has_bundles() {
    for seed in 0..SEEDS {
        let [before, after] =
            [random(seed), random(seed + 3)].map(|files| [BUNDLED, WRITTEN_OUT].map(|limits| view(&files, limits)));
        let changes = |from: &View, to: &View| {
            let diff = Diff::between((1, from), (2, to)).unwrap();
            to_json(&(diff.edges, diff.edge_bundles, diff.cycles, diff.orphans))
        };
        let expected = changes(&before[1], &after[1]);
        for (from, to) in [(0, 0), (0, 1), (1, 0)] {
            assert_eq!(changes(&before[from], &after[to]), expected, "seed {seed}");
        }
    }
}

/// A project with no file but its ledgers.
#[derive(Debug)]
struct NoCode;

impl SourceTree for NoCode {
    fn list(&self) -> project_state_base::Result<Listing> {
        Ok(Listing::default())
    }

    fn read(&self, paths: &[&str]) -> Vec<Content> {
        paths.iter().map(|_| Content::Gone).collect()
    }

    fn read_former(&self, _: &[&str]) -> Option<Vec<(String, project_state_ledgers::mentions::Mentions)>> {
        None
    }
}

fn affected_by(files: Vec<String>) -> Query {
    let tree = std::sync::Arc::new(NoCode);
    Query::Affected(AffectedRequest { files, unknown_changes: None, ignore: Default::default(), tree })
}
