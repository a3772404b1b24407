//! The integration ledger's table, as people write it.

use serde_json::json;

use crate::{LEDGER, MAP, project, to_json};

const COMPONENTS: (&str, &str) = (MAP, "components: [{id: base}, {id: top_end}]");
const CLEAN: &str = "---
writer: bob
---

## Projection

| WP | component | stage | generation | deps |
|----|-----------|-------|------------|------|
| WP-1 | base | VERIFIED | 0 | — |
| WP-2 | top_end | UNIT_TESTED | 0 | WP-1 |
";
const DECOY: &str = "| WP | component | stage | generation | deps |\n|-|-|-|-|-|\n| WP-1 | base | BLOCKED | 0 | — |\n";

#[test]
fn every_ordinary_variant_reads_like_the_clean_table() {
    let clean = project(&[COMPONENTS, (LEDGER, CLEAN)]);
    clean.check("component://top_end", json!({"stage": "UNIT_TESTED", "blocked_by": ["component://base"]}));
    clean.check("component://base", json!({"status": "VERIFIED", "blocked_by": []}));

    for variant in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.trim_end().into(),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace("## Projection", "## audit-log"),
        CLEAN.replace("\n|", "\n   |").replace(" | ", "    |\t"),
        CLEAN.replace("\n| ", "\n").replace(" |\n", "\n"),
        CLEAN.replace("base", "**base**").replace("top_end", "_`top\\_end`_").replace("| WP-1 |\n", "| `base` |\n"),
        CLEAN.replace('—', "-"),
        CLEAN.replace('—', "None"),
        CLEAN.replace("UNIT_TESTED", "unit tested"),
        CLEAN.replace("| WP-2", "\n| WP-2"),
        CLEAN.replace("## Projection", "# Event log viewer\n\nPick this | or that.\n"),
        "| WP-1 | base | VERIFIED | 0 | |\n| WP-2 | top_end | UNIT_TESTED | 0 | base | extra |".into(),
        "Deps | Note | Stage | Component\n:-|-|-|-:\nnone | a \\| b | verified | base\nbase | | UNIT_TESTED | top_end"
            .into(),
        format!("{CLEAN}\n````md\n```\n{DECOY}```\n````\n<!--\n{DECOY}-->\n"),
        format!("{CLEAN}\n## Transition log (append-only)\n\n### March\n\n{DECOY}"),
        format!(
            "{CLEAN}\n| # | WP | component | from -> to | generation |\n|-|-|-|-|-|\n| 1 | WP-1 | base | A -> B | 0 |"
        ),
        format!("{CLEAN}\n- ```\n  {DECOY}  ```\n"),
        format!("{CLEAN}\n```\n    ```\n{DECOY}    ```\n```\n"),
        format!("{CLEAN}\nOld rows: <!--\n{DECOY}-->\n<pre>\n{DECOY}</pre>"),
        format!("{CLEAN}\n# Transition log\n{DECOY}"),
        format!("{CLEAN}\nTransition log entries\n-----\n{DECOY}"),
        format!("{CLEAN}\n**Transition-log**\n{DECOY}"),
        format!("{CLEAN}\n## History - March\n{DECOY}"),
        format!("{CLEAN}\n| run | suite | result | failures | notes |\n|-|-|-|-|-|\n| r1 | base | BLOCKED | 0 | - |"),
        CLEAN.replace("## Projection", "Project\n=======\n\nComments open with `<!--`."),
        CLEAN.replace("| WP-1 | base | VERIFIED | 0 | — |", "WP-1 | base | VERIFIED"),
        CLEAN.replace("| deps |", "| deps | from |"),
        format!("{CLEAN}\n| component | status |\n|-|-|\n| base | failing |"),
    ] {
        let projected = project(&[COMPONENTS, (LEDGER, &variant)]);
        assert_eq!(to_json(&projected.0.entities), to_json(&clean.0.entities), "{variant}");
        assert_eq!(projected.findings(), [""; 0], "{variant}");
    }
}

#[test]
fn the_last_row_wins_and_every_odd_row_is_a_finding() {
    let ledger =
        format!("{CLEAN}| WP-2 | top_end | half way | 1 | |\n| WP-9 | *docs* | later | — | |\n| WP-3 | | | | |");
    let projected = project(&[COMPONENTS, (LEDGER, &ledger)]);
    projected.check("component://top_end", json!({"status": "PLANNED", "stage": "half way", "blocked_by": []}));
    assert_eq!(
        projected.findings(),
        [
            "repeated_id component://top_end",
            "unknown_component docs",
            "unknown_word component://top_end",
            "unknown_word component://docs",
            "wrong_shape progress/integration-ledger.md",
        ]
    );
}

#[test]
fn a_ledger_without_a_table_is_a_finding() {
    let projected = project(&[COMPONENTS, (LEDGER, "# Ledger\n\nAll done.\n")]);
    assert_eq!(projected.findings(), ["wrong_shape progress/integration-ledger.md"]);
}

#[test]
fn an_informal_row_never_replaces_a_proper_one() {
    let wishes = "\n## Still to do\n\n| component | stage |\n|-|-|\n| top_end | VERIFIED |\n";
    for extra in [wishes, "| WP-2 | *top_end* | VERIFIED | — | — |\n"] {
        let projected = project(&[COMPONENTS, (LEDGER, &format!("{CLEAN}{extra}"))]);
        projected.check("component://top_end", json!({"status": "WIP", "blocked_by": ["component://base"]}));
        assert_eq!(projected.findings(), ["repeated_id component://top_end"]);
    }
}

#[test]
fn rows_are_never_hidden_in_silence() {
    let misplaced = CLEAN.replace("| WP-2", "\n## Events\n\n| WP-2");
    assert_eq!(project(&[COMPONENTS, (LEDGER, &misplaced)]).findings(), ["wrong_shape component://top_end"]);

    let error = crate::try_project(&[COMPONENTS, (LEDGER, &CLEAN.replace("## Projection", "```"))]).err().unwrap();
    assert_eq!(error.place.unwrap().line, Some(5));
}

#[test]
fn what_is_ambiguous_or_cut_short_is_named_with_its_line() {
    for (ledger, expected) in [
        (CLEAN.replace("| WP-2", "=======\n| WP-2"), "10:1: it holds merge-conflict markers"),
        (format!("{CLEAN}>>>>>>> feature"), "11:1: it holds merge-conflict markers"),
        (CLEAN.replace("generation", "Stage"), "7:1: the column `stage` is repeated"),
    ] {
        let error = crate::try_project(&[COMPONENTS, (LEDGER, &ledger)]).err().unwrap();
        assert_eq!(error.to_string(), format!("{LEDGER}:{expected}"));
    }
    let cut = project(&[COMPONENTS, (LEDGER, CLEAN.strip_suffix(" | WP-1 |\n").unwrap())]);
    assert_eq!(cut.0.findings[0].to_string(), format!("{LEDGER}:10: this row ends early; the file may be truncated"));
}

#[test]
fn underscores_are_part_of_a_name_if_the_map_has_that_name() {
    let map = "components: [main, __main__, _private_, bold, top]";
    for deps in ["__main__, _private_, __bold__", "_W4, __main__, _private__", r"\_\_main\_\_, **_private_**, _W4_"] {
        let table = format!(
            "| _WP_ | __component__ | stage | generation | deps |
             | W1 | main | PLANNED | 0 | _none_ |
             | W2 | __main__ | __VERIFIED__ | 0 | |
             | W3 | **_private_** | INTEGRATED | 0 | |
             | _W4_ | __bold__ | UNIT_TESTED | 0 | |
             | W5 | top | PLANNED | 0 | {deps} |"
        );
        let projected = project(&[(MAP, map), (LEDGER, &table)]);
        assert_eq!(projected.findings(), [""; 0], "{deps}");
        for (id, status) in [("main", "PLANNED"), ("__main__", "VERIFIED"), ("_private_", "IN_REVIEW"), ("bold", "WIP")]
        {
            projected.check(&format!("component://{id}"), json!({"status": status}));
        }
        let needs = ["component://__main__", "component://_private_", "component://bold"];
        projected.check("component://top", json!({"blocked_by": needs}));
    }
}
