use project_state_base::limits;
use serde_yaml::Value;

use super::*;

/// Pieces of YAML, with `·` between them. `#N` stands for a new number, and `#M` for an earlier one.
const PIECES: &str = "\n·\n·\n ·\n  ·\n    ·\r\n·\r·\u{85}·\u{2028}·\n\u{feff}· ·\t·\n\t\n·\n \t# c\n·\
    - ·- ·\n- ·\n  - ·-·? ·?·: ·:·k#N: ·\nk#N: ·\nk#N:\n·\n  k#N: ·\n   k#N: ·k#N·é·\
    [·]·{·}·[]·[]·[k#N, ]·[k#N: ]·{k#N: }·,·, ·'·''·\"·\"\"·\\·\\\"·#· #·|·>·|\n ·|2\n·>-1\n·\
    ! ·!t' ·!<a,[> ·&a#N_ ·&a#N_·&a#N_ [[]]·*a#M_·*a#M_ ·%·---·--- ·...";

/// `text` with a few pieces put in somewhere.
fn grown(text: &str, step: usize, rng: &mut fastrand::Rng) -> String {
    let (pieces, anchors) = (Vec::from_iter(PIECES.split('·')), Vec::from_iter(text.split("&a").skip(1)));
    let mut grown = text.to_owned();
    let at = if rng.bool() { text.len() } else { text.floor_char_boundary(rng.usize(..=text.len())) };
    for index in 0..rng.usize(1..4) {
        let earlier = rng.choice(&anchors).and_then(|rest| rest.split('_').next()).unwrap_or_default();
        let piece = pieces[rng.usize(..pieces.len())];
        grown.insert_str(at, &piece.replace("#N", &format!("{step}{index}")).replace("#M", earlier));
    }
    grown
}

/// The depth of `value`, its keys and values, and the collections among them. None if a key is one.
fn measure(value: &Value) -> Option<[usize; 3]> {
    let parts: Vec<&Value> = match value {
        Value::Tagged(tagged) => return measure(&tagged.value),
        Value::Sequence(items) => items.iter().collect(),
        Value::Mapping(map) if map.keys().any(|key| measure(key) != Some([0; 3])) => return None,
        Value::Mapping(map) => map.keys().chain(map.values()).collect(),
        _ => return Some([0; 3]),
    };
    parts.into_iter().try_fold([1, 0, 1], |[depth, values, collections], part| {
        let inner = measure(part)?;
        Some([depth.max(inner[0] + 1), values + inner[1] + 1, collections + inner[2]])
    })
}

/// Holds the guard to serde_yaml on `text`, and gives its depth if it is YAML that we read.
fn compare(text: &str) -> Option<usize> {
    let (mut guard, as_written) = (Guard::default(), serde_yaml::from_str::<Value>(text).ok());
    let survey = guard.run(text).inspect_err(|(_, fault)| {
        assert!(fault.contains("twice") || as_written.as_ref().and_then(measure).is_none(), "{text:?}: {fault}");
    });
    let read = survey.ok()?.tidied.map_or(as_written.clone(), |tidied| serde_yaml::from_str(&tidied).ok());
    assert!(as_written.is_none() || read == as_written, "tidying changes {text:?}");
    let [depth, values, collections] = measure(&read?)?;
    guard.tally.end_value(0);
    let measured = guard.tally.total;
    assert_eq!(measured.depth, depth, "{text:?}");
    // An empty collection, a last comma and the colon of a `?` each count as an entry.
    assert!((values..=2 * (values + collections)).contains(&measured.values), "{text:?}: {measured:?}");
    Some(depth)
}

#[test]
fn what_is_measured_is_what_serde_yaml_reads() {
    let mut deeply_nested = 0;
    for seed in 0..200 {
        let (mut rng, mut text) = (fastrand::Rng::with_seed(seed), String::from("- a:\n"));
        for step in 0..100 {
            let candidate = grown(&text, step, &mut rng);
            if let Some(depth @ 1..) = compare(&candidate) {
                deeply_nested += usize::from(depth > 3);
                text = candidate;
            }
        }
    }
    assert!(deeply_nested > 200, "only {deeply_nested} texts were nested deeply");
}

fn fault(text: &str) -> Option<String> {
    survey(text).err().map(|(_, cause)| cause)
}

#[test]
fn no_disguised_bracket_hides_deep_nesting() {
    for level in [r#"["]","#, "[']',", r#"[a"b, "]","#, r#"["\"]","#, "[ #]\n", r#"["[]]","#, "['a'']',", "[", "- "] {
        assert_eq!(fault(&level.repeat(limits::DEPTH)), None, "{level}");
        assert_eq!(fault(&level.repeat(limits::DEPTH + 1)), Some(limits::too_deep(limits::DEPTH)), "{level}");
    }
}

#[test]
fn a_long_text_is_found_in_every_style() {
    for (start, line, end) in
        [("", "x", ""), ("", "x\n  ", "x"), ("'", "x\n", "'"), ("\"", "\\\"\n", "\""), ("|\n", " - x\n", "")]
    {
        let of_length = |bytes: usize| format!("a: {start}{}{end}\nb: c", line.repeat(bytes / line.len()));
        assert_eq!(fault(&of_length(limits::TEXT_BYTES - 10)), None, "{start}{line}");
        assert_eq!(survey(&of_length(limits::TEXT_BYTES + 10)).err(), Some((3, limits::too_long())), "{start}{line}");
    }
}

#[test]
fn anchors_and_values_are_counted() {
    let anchors = |count: usize| String::from_iter((0..count).map(|number| format!("- &{number}\n")));
    assert_eq!(fault(&anchors(limits::ANCHORS)), None);
    assert!(fault(&anchors(limits::ANCHORS + 1)).unwrap().contains("anchors"));
    let pairs = |count: usize| format!("{{{}a}}", ",".repeat(count - 1));
    assert_eq!(fault(&pairs(limits::VALUES / 2)), None);
    assert_eq!(fault(&pairs(limits::VALUES / 2 + 1)), Some(limits::too_many_values(limits::VALUES)));
}

#[test]
fn marks_that_make_no_value_are_counted_too() {
    assert_eq!(fault(&"]".repeat(TOKENS)), None);
    assert_eq!(fault(&"]".repeat(TOKENS + 1)), Some(limits::too_many_values(limits::VALUES)));
}

#[test]
fn entities_are_counted_however_they_are_written() {
    for (start, entry, entities, end) in [
        ("components:\n", "- a\n", 1, "other: [a, b]"),
        ("x:\n- a\n'components': &all\n", "  - id: a\n    capabilities:\n    callers: [b, c]\n", 1, "y:\n- a"),
        ("components:\n", "  a:\n    capabilities: []\n    note: capabilities\n", 1, ""),
        ("components:\n", "- capabilities:\n    b: {x: y}\n  callers:\n  - c\n", 2, ""),
        ("components: [", "{capabilities: [a, b, c,], callers: [d]}, ", 4, "]"),
        ("{\"components\": {", "a: {capabilities: {b: [c, d]}}, ", 2, "}, other: [a]}"),
    ] {
        let with = |extra: usize| format!("{start}{}{end}", entry.repeat(limits::ENTITIES / entities + extra));
        assert_eq!(fault(&with(0)), None, "{entry}");
        assert_eq!(fault(&with(1)), Some(limits::too_many_entities()), "{entry}");
    }
}
