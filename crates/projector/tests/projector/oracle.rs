//! Random projects with cycles, self-loops and dangling references, against a naive oracle that
//! writes out every implied edge and works by brute force.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use project_state_projector::query::Query;
use serde_json::{Value, json};

use crate::{MAP, Projected, project, strings, to_json};

const SEEDS: u64 = 400;

#[derive(Default)]
struct Node {
    name: String,
    parent: Option<usize>,
    is_verified: bool,
    is_skipped: bool,
    is_root: bool,
    has_dangling_need: bool,
    needs: Vec<usize>,
    calls: Vec<usize>,
}

struct World(Vec<Node>);

type Set = BTreeSet<usize>;

impl World {
    fn random(rng: &mut Rng) -> Self {
        let mut nodes = Vec::new();
        for component in 0..rng.usize(1..9) {
            let parent = nodes.len();
            nodes.push(Node { name: format!("c{component}"), ..Node::default() });
            let capabilities = if rng.bool() { 0 } else { rng.usize(1..4) };
            nodes.extend((0..capabilities).map(|n| Node {
                name: format!("k{n}"),
                parent: Some(parent),
                ..Node::default()
            }));
        }
        let (size, backward_percent) = (nodes.len(), rng.choice([70, 90, 100]).unwrap());
        for (position, node) in nodes.iter_mut().enumerate() {
            let earlier = node.parent.unwrap_or(position);
            let targets = |rng: &mut Rng, most: usize| -> Vec<usize> {
                let pick = |rng: &mut Rng| {
                    let bound = if rng.u8(..100) < backward_percent { earlier } else { size };
                    rng.choice(0..bound)
                };
                (0..rng.usize(..=most)).filter_map(|_| pick(rng)).collect()
            };
            (node.needs, node.calls) = (targets(rng, 2), targets(rng, 1));
            node.is_verified = rng.u8(..10) < 4;
            [node.is_skipped, node.is_root, node.has_dangling_need] = [(); 3].map(|()| rng.u8(..10) == 0);
        }
        Self(nodes)
    }

    fn all(&self) -> std::ops::Range<usize> {
        0..self.0.len()
    }

    fn uri(&self, node: usize) -> String {
        match &self.0[node] {
            Node { parent: Some(parent), name, .. } => format!("capability://{}.{name}", self.0[*parent].name),
            Node { name, .. } => format!("component://{name}"),
        }
    }

    fn uris(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<String> {
        nodes.into_iter().map(|node| self.uri(node)).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The contract map, with every list in an order of `rng`'s choosing.
    fn map(&self, rng: &mut Rng) -> String {
        let mut write = |node: usize, mut children: Vec<Value>| {
            let Node { name, is_verified, is_skipped, is_root, has_dangling_need, needs, calls, .. } = &self.0[node];
            let mut needs: Vec<String> = needs.iter().map(|need| self.uri(*need)).collect();
            needs.extend(has_dangling_need.then(|| "capability://no.where".to_owned()));
            rng.shuffle(&mut needs);
            rng.shuffle(&mut children);
            json!({
                "id": name, "status": if *is_verified { "VERIFIED" } else { "WIP" }, "blocked_by": needs,
                "modifier": is_skipped.then_some("SKIPPED"), "entry_point": is_root.then_some("cli"),
                "callees": self.uris(calls.iter().copied()), "capabilities": children,
            })
        };
        let mut components = Vec::new();
        for component in self.all().filter(|node| self.0[*node].parent.is_none()) {
            let children = self.family(component).into_iter().skip(1).map(|child| write(child, Vec::new())).collect();
            components.push(write(component, children));
        }
        rng.shuffle(&mut components);
        json!({"components": components}).to_string()
    }

    fn family(&self, node: usize) -> Set {
        self.all().filter(|other| *other == node || self.0[*other].parent == Some(node)).collect()
    }

    fn holders(&self, node: usize) -> impl Iterator<Item = &Node> {
        [node].into_iter().chain(self.0[node].parent).map(|holder| &self.0[holder])
    }

    fn needs(&self, node: usize) -> Set {
        self.holders(node).flat_map(|holder| &holder.needs).flat_map(|need| self.family(*need)).collect()
    }

    fn uses(&self, node: usize) -> Set {
        let calls = self.holders(node).flat_map(|holder| &holder.calls).flat_map(|callee| self.family(*callee));
        calls.chain(self.needs(node)).collect()
    }

    /// All that is one or more steps away.
    fn closure(&self, node: usize, step: fn(&Self, usize) -> Set) -> Set {
        let mut reached = step(self, node);
        loop {
            let further: Set = reached.iter().flat_map(|each| step(self, *each)).chain(reached.clone()).collect();
            if further == reached {
                return reached;
            }
            reached = further;
        }
    }

    fn is_work(&self, node: usize) -> bool {
        self.family(node).len() == 1
    }
}

struct Oracle<'a> {
    world: &'a World,
    /// Each node's cycle; empty if it is in none.
    cycles: Vec<Set>,
    used: Vec<Set>,
}

impl<'a> Oracle<'a> {
    fn new(world: &'a World) -> Self {
        let needed: Vec<Set> = world.all().map(|node| world.closure(node, World::needs)).collect();
        let cycle = |node: usize| needed[node].iter().copied().filter(|other| needed[*other].contains(&node)).collect();
        let used = world.all().map(|node| world.closure(node, World::uses)).collect();
        Self { world, cycles: world.all().map(cycle).collect(), used }
    }

    fn level(&self, node: usize) -> u64 {
        if !self.cycles[node].is_empty() {
            return 99;
        }
        self.world.needs(node).into_iter().map(|need| self.level(need) + 1).max().unwrap_or(0)
    }

    fn buckets(&self) -> BTreeSet<(u64, Vec<String>)> {
        let mut buckets: BTreeMap<(u64, &Set), Set> = BTreeMap::new();
        for node in self.world.all() {
            buckets.entry((self.level(node), &self.cycles[node])).or_default().insert(node);
        }
        buckets.into_iter().map(|((level, _), members)| (level, self.world.uris(members))).collect()
    }

    /// A cycle counts each of its unfinished members once.
    fn waiting_chain(&self, group: &Set) -> usize {
        let waits = |node: &usize| !group.contains(node) && !self.world.needs(*node).is_disjoint(group);
        let chain = |node: usize| {
            let group: Set = self.cycles[node].iter().copied().chain([node]).collect();
            match group.iter().filter(|member| !self.world.0[**member].is_verified).count() {
                0 => 0,
                unfinished => unfinished + self.waiting_chain(&group),
            }
        };
        self.world.all().filter(waits).map(chain).max().unwrap_or(0)
    }

    fn buildable(&self) -> Vec<String> {
        let world = self.world;
        let is_offered = |node: &usize| {
            world.is_work(*node)
                && !world.0[*node].is_verified
                && self.cycles[*node].is_empty()
                && world.holders(*node).all(|holder| !holder.is_skipped && !holder.has_dangling_need)
                && world.needs(*node).iter().all(|need| world.0[*need].is_verified)
        };
        let mut offered: Vec<usize> = world.all().filter(is_offered).collect();
        offered.sort_by_key(|node| (usize::MAX - self.waiting_chain(&Set::from([*node])), world.uri(*node)));
        offered.into_iter().map(|node| world.uri(node)).collect()
    }

    fn orphans(&self) -> Vec<String> {
        let world = self.world;
        let roots = world.all().filter(|node| world.holders(*node).any(|holder| holder.is_root));
        let reached: Set = roots.flat_map(|root| self.used[root].iter().copied().chain([root])).collect();
        world.uris(world.all().filter(|node| world.is_work(*node) && !reached.contains(node)))
    }

    fn impact(&self, changed: usize) -> Vec<String> {
        let family = self.world.family(changed);
        let is_hit = |node: &usize| family.contains(node) || !self.used[*node].is_disjoint(&family);
        self.world.uris(self.world.all().filter(is_hit).filter(|node| *node != changed))
    }
}

fn buckets(projected: &Projected) -> Vec<(u64, Vec<String>)> {
    let bucket = |bucket: &Value| (bucket["level"].as_u64().unwrap(), strings(&bucket["entities"]));
    to_json(&projected.0.build_order).as_array().unwrap().iter().map(bucket).collect()
}

#[test]
fn derived_facts_match_the_oracle() {
    let mut with_cycles = 0;
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let world = World::random(&mut rng);
        let (oracle, projected) = (Oracle::new(&world), project(&[(MAP, &world.map(&mut rng))]));

        let buckets = buckets(&projected);
        with_cycles += u64::from(buckets.iter().any(|(level, _)| *level == 99));
        assert!(buckets.is_sorted_by_key(|(level, _)| *level), "seed {seed}");
        assert_eq!(BTreeSet::from_iter(buckets), oracle.buckets(), "seed {seed}");
        assert_eq!(projected.buildable(), oracle.buildable(), "seed {seed}");
        assert_eq!(projected.orphans(), oracle.orphans(), "seed {seed}");
        for changed in world.all() {
            let impact = projected.impact(&world.uri(changed));
            assert_eq!(strings(&impact["retest_set"]), oracle.impact(changed), "seed {seed}");
            for member in world.all().filter(|member| !world.family(changed).contains(member)) {
                let via = impact["via"][world.uri(member)].as_str();
                assert_eq!(via.is_some(), oracle.impact(changed).contains(&world.uri(member)), "seed {seed}");
                if let Some(via) = via {
                    assert!(world.uris(world.uses(member)).iter().any(|used| used == via), "seed {seed}");
                }
            }
        }
    }
    assert!((SEEDS / 5..SEEDS * 4 / 5).contains(&with_cycles), "the generator must give both kinds: {with_cycles}");
}

#[test]
fn reordering_a_ledger_changes_no_answer() {
    for seed in 0..SEEDS / 2 {
        let mut rng = Rng::with_seed(seed);
        let world = World::random(&mut rng);
        let mut answers = || {
            let projected = project(&[(MAP, &world.map(&mut rng))]);
            let impacts: Vec<Value> =
                world.all().map(|node| projected.impact(&world.uri(node))["via"].clone()).collect();
            to_json(&(&projected.0.build_order, &projected.0.next_buildable, &projected.0.orphans, impacts))
        };
        assert_eq!(answers(), answers(), "seed {seed}");
    }
}

#[test]
fn why_finds_a_path_of_real_edges_from_all_that_a_change_reaches() {
    for seed in 0..SEEDS / 4 {
        let mut rng = Rng::with_seed(seed);
        let world = World::random(&mut rng);
        let map = world.map(&mut rng);
        let (projected, written) = (project(&[(MAP, &map)]), serde_json::from_str::<Value>(&map).unwrap());
        let node = |uri: &Value| world.all().find(|node| *uri == world.uri(*node)).unwrap();
        for changed in world.all().map(|node| world.uri(node)) {
            for member in strings(&projected.impact(&changed)["retest_set"]) {
                let why = projected.ask(&Query::Dependence { uri: member.clone(), to: changed.clone() });
                let mut at = Value::from(member);
                for edge in why["path"].as_array().unwrap() {
                    let (from, to) = (node(&edge["from"]), node(&edge["to"]));
                    let declared = written.pointer(edge["jsonpointer"].as_str().unwrap()).unwrap();
                    let is_listed = || declared.as_array().unwrap().contains(&edge["to"]);
                    let exists = match edge["kind"].as_str().unwrap() {
                        "blocked_by" => world.0[from].needs.contains(&to) && is_listed(),
                        "calls" => world.0[from].calls.contains(&to) && is_listed(),
                        "part_of" => world.0[from].parent == Some(to) && declared["id"] == world.0[from].name,
                        "contains" => world.0[to].parent == Some(from) && declared["id"] == world.0[to].name,
                        _ => false,
                    };
                    assert!(exists && edge["from"] == at && edge["ledger"] == MAP, "seed {seed}: {why}");
                    at = edge["to"].clone();
                }
                assert_eq!(at, changed, "seed {seed}: {why}");
            }
        }
    }
}

#[test]
fn waves_and_obstacles_agree_with_what_is_buildable() {
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let world = World::random(&mut rng);
        let (buildable, projected) = (Oracle::new(&world).buildable(), project(&[(MAP, &world.map(&mut rng))]));
        let answer = projected.ask(&Query::CriticalPath);
        let waves: Vec<Vec<String>> = answer["waves"].as_array().unwrap().iter().map(strings).collect();
        let wave_of = |node: usize| waves.iter().position(|wave| wave.contains(&world.uri(node)));
        assert!(answer["length"].as_u64().unwrap() >= waves.len() as u64, "seed {seed}");
        for node in world.all().filter(|node| world.is_work(*node) && !world.0[*node].is_verified) {
            let is_buildable = buildable.contains(&world.uri(node));
            assert_eq!(wave_of(node) == Some(0), is_buildable, "seed {seed}: {}", world.uri(node));
            let mut unmet =
                world.needs(node).into_iter().filter(|need| world.is_work(*need) && !world.0[*need].is_verified);
            assert!(
                wave_of(node).is_none_or(|own| unmet.all(|need| wave_of(need).is_some_and(|its| its < own))),
                "seed {seed}"
            );

            let why = projected.ask(&Query::Obstacles { uri: world.uri(node), limit: usize::MAX });
            assert!(
                why["buildable"] == is_buildable && (why["root_causes_total"] == 0) == is_buildable,
                "seed {seed}: {why}"
            );
            for root in why["root_causes"].as_array().unwrap() {
                assert_eq!(
                    root["cause"] == "buildable",
                    buildable.iter().any(|uri| root["uri"] == *uri),
                    "seed {seed}: {why}"
                );
            }
        }
    }
}
