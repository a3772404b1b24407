//! A three-way merge of a plan's file in which ticks and statuses never conflict.
//!
//! Lines are compared without their marks, so neighbours that were closed on two branches are unchanged lines.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::formats::CLOSED_HEADING;

/// The members that a tracker rewrites when a task moves on.
const JSON_KEYS: [&str; 4] = ["\"status\"", "\"passes\"", "\"updatedAt\"", "\"lastModified\""];
const YAML_KEYS: [&str; 2] = ["status:", "updated_date:"];

/// Whose marks a line gets that both sides have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marks {
    /// Ours alone.
    Ours,
    /// Each side's changes. Where both changed a mark, one that finishes the task wins, and else ours.
    Both,
}

/// The merged text; none if both sides changed the same lines in other ways than by their marks.
pub fn merge(base: &str, ours: &str, theirs: &str, marks: Marks) -> Option<String> {
    let [base, ours, theirs] = [base, ours, theirs].map(|text| Vec::from_iter(text.split_inclusive('\n')));
    let [bare_base, bare_ours, bare_theirs] =
        [&base, &ours, &theirs].map(|lines| Vec::from_iter(lines.iter().map(|it| bare(it))));
    let [in_ours, in_theirs] = [&bare_ours, &bare_theirs].map(|side| places(&bare_base, side));
    let kept = (0..base.len()).filter_map(|line| Some((line, in_ours[line]?, in_theirs[line]?)));

    let (mut merged, mut from) = (String::new(), (0, 0, 0));
    for (b, o, t) in kept.chain([(base.len(), ours.len(), theirs.len())]) {
        let (before, own, other) = (&bare_base[from.0..b], &bare_ours[from.1..o], &bare_theirs[from.2..t]);
        if other == before || other == own {
            // Their marks on lines that we have reworded would be lost in silence.
            (marks == Marks::Ours || other == own || theirs[from.2..t] == base[from.0..b]).then_some(())?;
            merged.extend(ours[from.1..o].iter().copied());
        } else if own == before && ours[from.1..o] == base[from.0..b] {
            merged.extend(theirs[from.2..t].iter().copied());
        } else if before.is_empty() && other.iter().chain(own).all(|line| line.trim().is_empty() || is_box(line)) {
            // Each side has added tasks in the same place.
            merged.extend(ours[from.1..o].iter().chain(&theirs[from.2..t]).copied());
        } else {
            return None;
        }
        if let Some(line) = ours.get(o).filter(|_| b < base.len()) {
            merged += &if marks == Marks::Ours { (*line).into() } else { with_both_marks(base[b], line, theirs[t]) };
        }
        from = (b + 1, o + 1, t + 1);
    }
    Some(merged)
}

/// `text` with an empty box on each of these `lines`, which count from 1.
pub fn untick(text: &str, lines: &[usize]) -> String {
    let untick = |(line, number): (&str, usize)| match &marks_in(line)[..] {
        [mark] if lines.contains(&number) && line[..mark.start].ends_with('[') => {
            [&line[..mark.start], " ", &line[mark.end..]].concat()
        }
        _ => line.into(),
    };
    text.split_inclusive('\n').zip(1..).map(untick).collect()
}

/// For each line of `base`, its place in `side` if that has kept it.
fn places(base: &[String], side: &[String]) -> Vec<Option<usize>> {
    let mut places = vec![None; base.len()];
    for op in capture_diff_slices(Algorithm::Patience, base, side) {
        if let DiffOp::Equal { old_index, new_index, len } = op {
            (0..len).for_each(|line| places[old_index + line] = Some(new_index + line));
        }
    }
    places
}

fn with_both_marks(base: &str, ours: &str, theirs: &str) -> String {
    let finishes = |mark: &str| {
        ["x", "done", "true", CLOSED_HEADING.trim()]
            .contains(&mark.trim().trim_matches(['"', '\'']).to_lowercase().as_str())
    };
    let (mut line, mut from) = (String::new(), 0);
    for ((own, before), other) in marks_in(ours).into_iter().zip(marks_in(base)).zip(marks_in(theirs)) {
        let (mine, before, other) = (&ours[own.clone()], &base[before], &theirs[other]);
        line += &ours[from..own.start];
        line += if mine == before || other != before && finishes(other) && !finishes(mine) { other } else { mine };
        from = own.end;
    }
    line + &ours[from..]
}

/// `line` with a NUL in place of each mark.
fn bare(line: &str) -> String {
    let (mut bare, mut from) = (String::new(), 0);
    for mark in marks_in(line) {
        bare.extend([&line[from..mark.start], "\0"]);
        from = mark.end;
    }
    bare + &line[from..]
}

fn is_box(bare_line: &str) -> bool {
    bare_line.contains("[\0]")
}

/// In their order in the line.
fn marks_in(line: &str) -> Vec<Range<usize>> {
    let after = |rest: &str| line.len() - rest.len();
    let bullet = line.trim_start_matches(|c: char| c.is_ascii_digit() || " \t>-*+.)#".contains(c));
    if let Some(inside) = bullet.strip_prefix('[').filter(|_| bullet.len() < line.len())
        && let Some(mark) = inside.chars().next().filter(|mark| inside[mark.len_utf8()..].starts_with(']'))
    {
        return Vec::from_iter(Some(after(inside)..after(inside) + mark.len_utf8()));
    }
    if line.starts_with('#') {
        let heading = line.trim_end();
        return Vec::from_iter(Some(heading.strip_suffix(CLOSED_HEADING).unwrap_or(heading).len()..heading.len()));
    }
    if let Some(value) = YAML_KEYS.iter().find_map(|key| line.strip_prefix(key)) {
        return Vec::from_iter(Some(after(value)..after(value) + value.trim_end().len()));
    }
    let value_after = |(start, key): (usize, &str)| {
        let value = line[start + key.len()..].trim_start().strip_prefix(':')?.trim_start();
        if let Some(flag) = ["true", "false"].into_iter().find(|flag| value.starts_with(flag)) {
            return Some(after(value)..after(value) + flag.len());
        }
        let value = value.strip_prefix('"')?;
        Some(after(value)..after(value) + value.find('"')?)
    };
    let mut marks = Vec::from_iter(JSON_KEYS.iter().flat_map(|key| line.match_indices(key)).filter_map(value_after));
    marks.sort_by_key(|mark| mark.start);
    marks.dedup_by(|later, earlier| later.start < earlier.end);
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_ticks_on_two_sides_merge_to_their_union_or_to_ours() {
        let line: [fn(usize, bool) -> String; 4] = [
            |task, is_done| format!("{{\n \"id\": {task},\n \"passes\": {is_done}\n}},\n"),
            |task, is_done| format!("- [{}] T{task} Step\n", if is_done { 'x' } else { ' ' }),
            |task, is_done| {
                format!("{{\n \"id\": {task},\n \"status\": \"{}\"\n}},\n", if is_done { "done" } else { "pending" })
            },
            |task, is_done| format!("{{\"id\":{task},\"status\":\"{}\"}},", if is_done { "done" } else { "pending" }),
        ];
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let plan =
                |done: u8| String::from_iter((0..8).map(|task| line[seed as usize % 4](task, done >> task & 1 == 1)));
            let base = rng.u8(..) & rng.u8(..);
            let (ours, theirs) = (base | rng.u8(..), base | rng.u8(..));
            assert_eq!(merge(&plan(base), &plan(ours), &plan(theirs), Marks::Both), Some(plan(ours | theirs)));
            assert_eq!(merge(&plan(base), &plan(ours), &plan(theirs), Marks::Ours), Some(plan(ours)));
        }
    }

    #[test]
    fn added_tasks_are_kept_and_two_rewordings_conflict() {
        let (base, ticked) = ("- [ ] a\n- [ ] b\n", "- [ ] a\n- [x] b\n- [ ] c\n");
        let merged = merge(base, ticked, "- [x] a\n- [ ] b\n- [ ] d\n", Marks::Ours);
        assert_eq!(merged.as_deref(), Some("- [ ] a\n- [x] b\n- [ ] c\n- [ ] d\n"));
        assert_eq!(merge(base, "- [ ] a1\n- [ ] b\n", "- [ ] a2\n- [ ] b\n", Marks::Both), None);
        assert_eq!(merge(base, "- [ ] a1\n- [ ] b\n", "- [x] a\n- [ ] b\n", Marks::Both), None);
    }
}
