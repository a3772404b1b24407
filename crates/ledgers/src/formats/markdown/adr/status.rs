//! What the status of a decision record means.

use crate::model::Standing;

// Each list has the English words, then the Chinese and Japanese ones.
const ENDED: [&str; 17] = [
    "superseded",
    "superceded",
    "replaced",
    "rejected",
    "deprecated",
    "withdrawn",
    "obsolete",
    "abandoned",
    "reverted",
    "已废弃",
    "已廢棄",
    "已取代",
    "已拒绝",
    "已拒絕",
    "廃止",
    "却下",
    "非推奨",
];
const UNDECIDED: [&str; 14] = [
    "proposed",
    "proposal",
    "draft",
    "pending",
    "hold",
    "open",
    "review",
    "deferred",
    "提议",
    "提議",
    "提案",
    "提案中",
    "草案",
    "草稿",
];
const ACCEPTED: [&str; 8] = ["accepted", "approved", "partly", "partially", "已接受", "已采纳", "已採納", "承認済み"];
/// These yield to any word above, as in `Implemented, then reverted`.
const IN_USE: [&str; 11] = [
    "active",
    "adopted",
    "amended",
    "complete",
    "completed",
    "current",
    "decided",
    "done",
    "final",
    "implemented",
    "shipped",
];

/// The first known word of `status` decides: `Accepted, supersedes 3` stands, and so does `Partly superseded`.
/// None if it has no such word.
pub(super) fn standing(status: &str, has_successor: bool) -> Option<Standing> {
    let status = status.to_lowercase();
    let words = || status.split(|c: char| !c.is_alphabetic());
    match words().find(|word| [&ENDED[..], &UNDECIDED, &ACCEPTED].iter().any(|list| list.contains(word))) {
        Some(word) if ENDED.contains(&word) => Some(Standing::Ended),
        _ if has_successor && !status.contains("part") => Some(Standing::Ended),
        Some(word) if UNDECIDED.contains(&word) => Some(Standing::Proposed),
        Some(_) => Some(Standing::Accepted),
        None => words().any(|word| IN_USE.contains(&word)).then_some(Standing::Accepted),
    }
}
