//! Fits a brief of any size under 10,000 characters, with the essentials in the first 2,000.
//! Sizes are in bytes, so the limits hold however characters are counted.

use super::blocks;
use super::markdown::{Section, bullet, clipped_line, document};

const OPENING: usize = 2000;
const WHOLE: usize = 9900;
/// Four lines of the header and one for each essential must fit in the opening.
const OPENING_LINE: usize = 148;
const LONGEST_LINE: usize = 600;
const HOW_TO_GET_THE_REST: &str = "Where characters are cut, `project-state state` has them.";

/// The sections with the titles `essentials` each get a line in the opening.
pub(crate) fn fit(header: &[String], mut sections: Vec<Section>, essentials: &[&str]) -> String {
    sections.retain(|section| section.total > 0);
    let uncut = document(header.join("\n"), &sections);
    if uncut.len() <= OPENING {
        return uncut;
    }
    let header: Vec<String> = header.iter().map(|line| clipped_line(line, OPENING_LINE)).collect();
    let opening = blocks([header.join("\n"), at_a_glance(&sections, essentials)]);

    // Each gets an equal share of the room; what a small section leaves goes to the larger ones.
    let mut room = WHOLE - opening.len() - HOW_TO_GET_THE_REST.len();
    let mut smallest_first: Vec<&mut Section> = sections.iter_mut().collect();
    smallest_first.sort_by_cached_key(|section| section.render().len());
    let count = smallest_first.len();
    for (served, section) in smallest_first.into_iter().enumerate() {
        shrink(section, room / (count - served));
        room = room.saturating_sub(section.render().len() + "\n\n".len());
    }
    let text = document(opening, &sections);
    if text.contains(" more characters)") { blocks([text, HOW_TO_GET_THE_REST.into()]) } else { text }
}

/// The first line of each essential section, and how much more it has.
fn at_a_glance(sections: &[Section], essentials: &[&str]) -> String {
    let line = |section: &Section| {
        let first = section.items.first().and_then(|item| item.lines().next()).unwrap_or_default();
        let count = if section.total > 1 { format!(" (first of {})", section.total) } else { String::new() };
        let line = bullet(&format!("{}{count}: {}", section.title, first.trim_start_matches(['-', '#', ' '])));
        clipped_line(&line, OPENING_LINE)
    };
    let essentials = essentials.iter().filter_map(|title| sections.iter().find(|section| section.title == *title));
    Section::new("At a glance", essentials.map(line)).render()
}

fn shrink(section: &mut Section, room: usize) {
    if section.render().len() <= room {
        return;
    }
    let items = std::mem::take(&mut section.items);
    let mut left = room.saturating_sub(section.render().len());
    let lines_in_first = items.first().map_or(1, |item| item.lines().count().max(1));
    // Short enough that at least the first item fits.
    let longest = (left / lines_in_first).saturating_sub(1).min(LONGEST_LINE);
    for item in items {
        let item = item.lines().map(|line| clipped_line(line, longest)).collect::<Vec<_>>().join("\n");
        let Some(still_left) = left.checked_sub(item.len() + 1) else { break };
        left = still_left;
        section.items.push(item);
    }
}
