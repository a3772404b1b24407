//! Tasks that are headings, from their work order to the trunk.

use super::{TEST, desk, hand_in, land, with_files};
use crate::support::{Project, SETTINGS};

const FILE: &str = "docs/plans/hives.md";
const HEADINGS: &str = "# Hives

**Goal:** Honey by June.

## Constraints
No paint inside.

### Task 1: Build a stand
**Files:**
- Create: `src/stand.rs`

- [ ] **Step 1: Saw the legs**

```sh
saw --legs 4
```
### Task 2: Build a hive
Depends on: none
### Task 3: Add the bees
";

fn with_headings() -> Project {
    with_files(&[(FILE, HEADINGS), (SETTINGS, &format!("{TEST}checklists: [{FILE}]\n"))])
}

fn both_closed() -> String {
    HEADINGS.replace("a stand\n", "a stand ✅\n").replace("a hive\n", "a hive ✅\n")
}

#[test]
fn the_order_has_the_steps_and_two_branches_land_with_only_their_own_marks() {
    let lead = with_headings();
    let [first, second] = ["a1", "a2"].map(|agent| desk(&lead, agent));
    let order = first.text("claim next --agent a1");
    for part in ["Saw the legs", "saw --legs 4", "## Files\n- src/stand.rs", "No paint inside.", "Honey by June."] {
        assert!(order.contains(part), "no `{part}` in {order}");
    }
    assert_eq!(second.json("claim next --agent a2 --json")["title"], "Task 2: Build a hive");
    hand_in(&first, &[("src/stand.rs", ""), (FILE, &HEADINGS.replace("[ ]", "[x]"))]);
    hand_in(&second, &[("hive", ""), (FILE, &HEADINGS.replace("bees\n", "bees ✅\n"))]);
    land(&lead, "", 0);
    assert_eq!(lead.read(FILE), both_closed());
    assert_eq!(lead.buildable(), [format!("task://checklist/{FILE}/task-3")]);
}

#[test]
fn two_branches_that_close_their_headings_merge() {
    let lead = with_headings();
    for agent in ["a1", "a2"] {
        let desk = desk(&lead, agent);
        desk.text(&format!("claim next --agent {agent}"));
        desk.text("claim done --close");
        desk.commit_all("Close");
    }
    lead.git("merge a1");
    lead.git("merge --no-edit a2");
    assert_eq!(lead.read(FILE), both_closed());
    assert_eq!(lead.json("claim next --agent a3 --json")["title"], "Task 3: Add the bees");
}
