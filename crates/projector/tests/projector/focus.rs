//! Focus packs: their members, their size and their parts.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use project_state_base::Code;
use project_state_ledgers::observations::ACTIVE_PATH;
use project_state_projector::query::{FocusRequest, Query};
use serde_json::{Value, json};

use crate::{INDEX, MAP, Projected, SCREEN, project, strings};

fn pack(projected: &Projected, request: FocusRequest) -> Value {
    projected.ask(&Query::FocusPack(request))
}

/// The members' names, with `~` before a summary.
fn members(pack: &Value) -> Vec<String> {
    let name = |(uri, member): (&String, &Value)| {
        let mark = if member["summary_only"] == true { "~" } else { "" };
        format!("{mark}{}", uri.split_once("://").unwrap().1)
    };
    pack["pack"].as_object().unwrap().iter().map(name).collect()
}

fn shop() -> Projected {
    let map = "components:
  - id: cart
    dependencies: [stock]
    test_paths: {unit: t/cart.py}
    test_scenarios: [{id: TS-1}]
    capabilities: [add, unrelated]
  - {id: stock, callees: [audit]}
  - {id: audit, dependencies: [disk], description: Keeps a trail.}
  - {id: disk}
  - {id: fellow}
flows: [{id: buy, path: [cart.add, fellow]}]";
    let screen = "elements:
- {id: add, tokens_used: {color: 'token://ink'}, interactions: [{event: click, binds_to: cart.add}]}
- {id: help, tokens_used: {color: 'token://ink'}, interactions: [{event: click, visual_only: true}]}";
    let active = "observations:
  near: {subject: {id: cart}, related: ['component://stock'], what_happened: slow}
  far: {subject: {id: disk}}
  over: {subject: {id: cart}, status: resolved}";
    project(&[(MAP, map), (SCREEN, screen), (INDEX, "tokens: {ink: black, unused: red}"), (ACTIVE_PATH, active)])
}

#[test]
fn a_pack_walks_both_ways_but_not_through_flows_or_tokens() {
    let projected = shop();
    let at_depth = |uri, depth| members(&pack(&projected, FocusRequest { depth, ..FocusRequest::of(uri) }));
    assert_eq!(at_depth("add", 0), ["cart.add", "cart"]);
    assert_eq!(at_depth("add", 1), ["cart.add", "cart", "~stock", "~buy", "~home#add.click", "~ink"]);
    assert_eq!(
        at_depth("add", 2),
        ["cart.add", "~cart.unrelated", "~audit", "cart", "stock", "buy", "home#add.click", "ink"]
    );
    assert_eq!(at_depth("buy", 1), ["~cart.add", "~cart", "~fellow", "buy"]);
    assert_eq!(at_depth("ink", 1), ["~home#add.click", "~home#help.click", "ink"]);
    assert_eq!(
        pack(&projected, FocusRequest::of("add"))["pack"]["component://audit"],
        json!({
            "uri": "component://audit", "kind": "component", "status": "PLANNED", "modifier": null,
            "title": "Keeps a trail.", "purpose": "Keeps a trail.", "summary_only": true,
        })
    );
}

#[test]
fn tests_and_observations_come_only_when_asked_for() {
    let projected = shop();
    let plain = pack(&projected, FocusRequest::of("add"));
    assert_eq!((&plain["tests"], &plain["observations"]), (&json!([]), &json!([])));

    let full =
        pack(&projected, FocusRequest { include_tests: true, include_observations: true, ..FocusRequest::of("add") });
    assert_eq!(
        full["tests"],
        json!([{"uri": "component://cart", "paths": ["t/cart.py"], "scenarios": [{"id": "TS-1"}]}])
    );
    let keys: Vec<&Value> = full["observations"].as_array().unwrap().iter().map(|each| &each["dedup_key"]).collect();
    assert_eq!(keys, ["near"]);
}

/// A hub that needs components of very different sizes, in three scripts.
fn hub(rng: &mut fastrand::Rng) -> Projected {
    let words = ["ledger ", "座席を予約 ", "проверка ", "0f3a9c71be ", "src/a_b.rs ", "\"quoted\"\n"];
    let mut components: Vec<Value> = (0..12)
        .map(|n| {
            let purpose: String = (0..rng.usize(..60)).map(|_| rng.choice(words).unwrap()).collect();
            json!({"id": format!("c{n}"), "purpose": purpose, "capabilities": &["x", "y"][..rng.usize(..3)], "tests": "t.py"})
        })
        .collect();
    components.push(json!({"id": "hub", "dependencies": (0..12).map(|n| format!("c{n}")).collect::<Vec<_>>()}));
    project(&[(MAP, &json!({"components": components}).to_string())])
}

#[test]
fn parts_fit_hold_the_focus_and_together_hold_everything() {
    let tokenizer = tiktoken_rs::o200k_base().unwrap();
    let check_count = |pack: &Value| {
        let ratio = pack["token_count"].as_f64().unwrap() / tokenizer.encode_ordinary(&pack.to_string()).len() as f64;
        assert!((0.97..1.1).contains(&ratio), "the estimate is {ratio} of the real count");
    };
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let projected = hub(&mut rng);
        let request = FocusRequest { include_tests: true, ..FocusRequest::of("hub") };
        let whole = pack(&projected, request.clone());
        check_count(&whole);
        let size = whole["token_count"].as_u64().unwrap() as usize;
        assert_eq!(pack(&projected, FocusRequest { ceiling: size, ..request.clone() })["pack"], whole["pack"]);

        let request = FocusRequest { ceiling: rng.usize(1_200..size), ..request };
        let refusal = pack(&projected, request.clone());
        assert_eq!((&refusal["error"], &refusal["oversized"]), (&json!("FOCUS_PACK_TOO_BIG"), &json!([])));
        let mut gathered = serde_json::Map::new();
        let mut part_of_family = BTreeMap::new();
        let parts = refusal["parts"].as_array().unwrap();
        for (listed, number) in parts.iter().zip(1..) {
            let part = pack(&projected, FocusRequest { part: NonZeroUsize::new(number), ..request.clone() });
            check_count(&part);
            assert_eq!(
                *listed,
                json!({"part": number, "token_count": part["token_count"], "entity_count": part["entity_count"]})
            );
            assert!(part["token_count"].as_u64().unwrap() <= request.ceiling as u64, "seed {seed}");
            assert_eq!(part["pack"]["component://hub"], whole["pack"]["component://hub"]);
            for (uri, member) in part["pack"].as_object().unwrap().iter().filter(|(uri, _)| *uri != "component://hub") {
                let family = member["parent"].as_str().unwrap_or(uri).to_owned();
                assert_eq!(
                    *part_of_family.entry(family).or_insert(number),
                    number,
                    "seed {seed}: {uri} left its family"
                );
            }
            gathered.extend(part["pack"].as_object().unwrap().clone());
        }
        assert_eq!(Value::Object(gathered), whole["pack"], "seed {seed}");

        let split = &refusal["suggested_splits"][0];
        let [a, b] = ["agent_a_entities", "agent_b_entities"].map(|side| BTreeSet::from_iter(strings(&split[side])));
        assert!(a.union(&b).eq(whole["pack"].as_object().unwrap().keys()));
        assert!(a.intersection(&b).eq(["component://hub"]));

        let beyond = FocusRequest { part: NonZeroUsize::new(parts.len() + 1), ..request };
        assert_eq!(projected.try_ask(&Query::FocusPack(beyond)).unwrap_err().code, Code::PartNotFound);
    }
}

#[test]
fn an_entity_that_cannot_fit_is_named() {
    let map =
        format!("components: [{{id: a, dependencies: 'b, c'}}, {{id: b, notes: {}}}, {{id: c}}]", "long ".repeat(2000));
    let projected = project(&[(MAP, &map)]);
    let request = FocusRequest { ceiling: 700, ..FocusRequest::of("a") };
    assert_eq!(pack(&projected, request.clone())["oversized"][0]["uri"], "component://b");
    assert_eq!(
        members(&pack(&projected, FocusRequest { part: NonZeroUsize::new(1), ..request.clone() })),
        ["a", "~b", "c"]
    );

    for ceiling in (400..2400).step_by(20) {
        let refusal = pack(&projected, FocusRequest { ceiling, ..FocusRequest::of("b") });
        let others = |part: &Value| part["entity_count"].as_u64().unwrap() - 1;
        assert!(
            refusal["parts"].as_array().is_none_or(|parts| parts.iter().map(others).sum::<u64>() == 2),
            "{ceiling}"
        );
    }

    let hopeless = pack(&projected, FocusRequest { ceiling: 0, ..request });
    assert_eq!((&hopeless["parts"], hopeless["oversized"].as_array().unwrap().len()), (&json!([]), 3));
}

/// Checks the parts of `hub`'s pack under `ceiling`, and returns the first two.
fn check_few_parts(projected: &Projected, ceiling: usize) -> [Value; 2] {
    let request = FocusRequest { ceiling, ..FocusRequest::of("hub") };
    let refusal = pack(projected, request.clone());
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let (parts, fewest) = (refusal["parts"].as_array().unwrap(), number(&refusal["token_count"]).div_ceil(ceiling));
    assert!(parts.len() <= fewest * 3 / 2 + 3, "{} parts for {fewest} under {ceiling}", parts.len());
    assert!(parts.iter().all(|part| number(&part["token_count"]) <= ceiling), "{ceiling}");
    let others: usize = parts.iter().map(|part| number(&part["entity_count"]) - 1).sum();
    assert_eq!(others + 1, number(&refusal["entity_count"]), "{ceiling}");
    [1, 2].map(|part| pack(projected, FocusRequest { part: NonZeroUsize::new(part), ..request.clone() }))
}

fn hub_of(spokes: usize, purpose: &str) -> Projected {
    let spokes = (0..spokes).map(|n| json!({"id": format!("c{n}"), "dependencies": "hub"}));
    let components = Value::from_iter(spokes.chain([json!({"id": "hub", "purpose": purpose})]));
    project(&[(MAP, &json!({"components": components}).to_string())])
}

#[test]
fn a_focus_that_nearly_fills_a_part_is_whole_only_in_the_first() {
    let projected = hub_of(300, "Holds all.");
    let alone = pack(&projected, FocusRequest { depth: 0, ..FocusRequest::of("hub") });
    let size = alone["token_count"].as_u64().unwrap() as usize;
    for ceiling in [size, size + 60, size + 200, size * 2] {
        let [first, second] = check_few_parts(&projected, ceiling);
        assert_eq!(first["pack"]["component://hub"], alone["pack"]["component://hub"]);
        assert_eq!(second["pack"]["component://hub"]["purpose"], "Holds all.");
    }
    let [_, second] = check_few_parts(&projected, size * 8);
    assert_eq!(second["pack"]["component://hub"], alone["pack"]["component://hub"]);
}

#[test]
fn a_long_purpose_is_not_repeated_in_every_part() {
    let [_, second] = check_few_parts(&hub_of(300, &"word ".repeat(3000)), 3400);
    assert_eq!(second["pack"]["component://hub"]["purpose"], Value::Null);
}

#[test]
fn the_reply_for_a_pack_that_is_too_big_is_small_and_gives_its_totals() {
    let projected = hub_of(2000, "Holds all.");
    let refusal = |ceiling| pack(&projected, FocusRequest { ceiling, ..FocusRequest::of("hub") });
    let [usual, low, hopeless] = [FocusRequest::DEFAULT_CEILING, 400, 0].map(refusal);
    assert!([&usual, &low, &hopeless].iter().all(|reply| reply.to_string().len() < 20_000));
    let split = &usual["suggested_splits"][0];
    assert_eq!(split["agent_a_total"].as_u64().unwrap() + split["agent_b_total"].as_u64().unwrap(), 2002);
    assert_eq!(hopeless["oversized_total"], 2001);

    let last = low["parts_total"].as_u64().unwrap() as usize;
    assert!(last > low["parts"].as_array().unwrap().len());
    let request = FocusRequest { ceiling: 400, part: NonZeroUsize::new(last), ..FocusRequest::of("hub") };
    assert_eq!(pack(&projected, request)["part"], last);
}
