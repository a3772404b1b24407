//! Ordinary use of git never gives a project a second store, or loses its store, in silence.

mod adoption;
mod random;
mod sandboxes;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::support::{HEALTHY, MAP, Outcome, Project, mcp_call, mcp_opening};

const LEFT_BEHIND: &str = "warning[STORE_LEFT_BEHIND]";

impl Project {
    /// Runs the `store ACTION` command that `warned` names.
    #[track_caller]
    fn follow(&self, warned: &Outcome, action: &str) -> Outcome {
        let (_, rest) = warned
            .stderr
            .split_once(&format!("`project-state store {action} "))
            .unwrap_or_else(|| panic!("{}", warned.stderr));
        self.run_with_text(&format!("store {action}"), rest.split('`').next().unwrap().trim_matches('\'')).exits(0)
    }

    #[track_caller]
    fn assert_no_warning(&self) {
        assert_eq!(self.run("claim list").exits(0).stderr, "");
    }
}

/// A repository with a project in each of `folders`.
fn with_projects(folders: &[&str]) -> Project {
    let top = Project::empty();
    folders.iter().for_each(|folder| top.write(format!("{folder}/{MAP}"), HEALTHY));
    top.in_git()
}

#[test]
fn a_worktree_that_has_lost_its_repository_is_refused_until_it_is_repaired() {
    let main = Project::with_map(HEALTHY).in_git();
    main.git("worktree add ../linked");
    let linked = main.at("../linked");
    main.text("claim create --agent first --uri a");
    fs::rename(&main.root, linked.path("../moved")).unwrap();

    for command in ["claim create --agent second --uri a", "task add lost", "task list", "state"] {
        linked.run(command).refuses("WORKTREE_BROKEN").says("git worktree repair");
    }
    assert!(linked.run("doctor").exits(1).stdout.contains("git worktree repair"));
    assert_eq!(linked.buildable(), ["component://a"]);
    linked.at("../moved").git("worktree repair");
    linked.run("claim create --agent second --uri a").refuses("ALREADY_CLAIMED");
}

#[test]
fn a_project_that_git_has_moved_is_told_of_its_store_and_then_shares_it_with_the_old_path() {
    // The earliest stores have no labels.
    for is_labelled in [true, false] {
        let top = with_projects(&["app", "other"]);
        top.git("worktree add ../behind");
        top.at("other").text("task add unrelated");
        top.at("app").text("task add before");
        top.at("app").text("claim create --agent first --uri a");
        for store in fs::read_dir(top.path(".git/project-state")).unwrap().filter(|_| !is_labelled) {
            fs::remove_file(store.unwrap().path().join("label.json")).unwrap();
        }
        top.at("app").assert_no_warning();
        top.git("mv app web");
        top.git("commit -m moved");

        let web = top.at("web");
        let warned = web.run("task list").exits(0).says(LEFT_BEHIND);
        assert_eq!(warned.stderr.matches(LEFT_BEHIND).count(), 1);
        assert!(web.run("doctor").exits(1).stdout.contains("store adopt"));
        web.run("claim next --agent second").refuses("NOTHING_TO_CLAIM").says("held by first");
        web.run("claim create --agent second --uri a").refuses("ALREADY_CLAIMED").says("store adopt");
        if is_labelled {
            top.at("other").assert_no_warning();
        }

        web.follow(&warned, "adopt");
        web.assert_no_warning();
        top.at("../behind/app").text("task add after");
        assert_eq!(web.task_texts(), ["before", "after"]);
    }
}

#[test]
fn a_checkout_that_has_a_moved_project_at_both_paths_holds_no_item_twice() {
    let top = with_projects(&["app"]);
    top.at("app").text("claim create --agent first --uri a");
    fs::rename(top.path("app"), top.path("web")).unwrap();
    top.at("web").run("claim create --agent second --uri b").exits(0).says(LEFT_BEHIND);
    top.git("add web");
    top.git("commit -m half-moved");
    top.git("worktree add ../both");

    let (app, web) = (top.at("../both/app"), top.at("../both/web"));
    app.run("claim create --agent third --uri b").refuses("ALREADY_CLAIMED").says("at another path");
    let refused = web.run("claim create --agent third --uri a").refuses("ALREADY_CLAIMED").says("at another path");
    web.follow(&refused, "ignore");
    [app, web].iter().for_each(Project::assert_no_warning);
}

#[test]
fn a_subfolder_that_gets_its_first_ledger_is_told_of_the_store_above() {
    for top in [Project::empty().in_git(), Project::with_map(HEALTHY).in_git(), Project::with_map(HEALTHY)] {
        ["app", "unused"].into_iter().for_each(|folder| top.write(format!("{folder}/file"), ""));
        let app = top.at("app");
        app.text("task add before");
        app.write(MAP, HEALTHY);
        app.run("task add after").exits(0).says(LEFT_BEHIND);
        let warned = app.run("state").exits(0).says(LEFT_BEHIND);
        assert!(warned.stdout.contains("store adopt"));
        if top.path(MAP).exists() {
            top.write(format!("unused/{MAP}"), HEALTHY);
            top.at("unused").assert_no_warning();
        }
        app.follow(&warned, "adopt").says("t-1 is now t-2");
        assert_eq!(app.task_texts(), ["after", "before"]);
        assert_eq!(top.task_texts(), app.task_texts());
    }
}

#[test]
fn the_store_of_a_removed_project_can_be_ignored() {
    let top = with_projects(&["old", "new"]);
    top.at("old").text("task add theirs");
    top.git("rm -r old");
    let new = top.at("new");
    new.follow(&new.run("task list").says(LEFT_BEHIND), "ignore");
    new.text("task add ours");
    new.assert_no_warning();
    assert_eq!(new.task_texts(), ["ours"]);
}

#[test]
fn a_submodule_has_one_store_in_all_worktrees() {
    let top = Project::empty().in_git();
    top.write(format!("../library/{MAP}"), HEALTHY);
    top.at("../library").in_git();
    top.git("-c protocol.file.allow=always submodule add ../library");
    top.git("commit -m library");
    top.git("worktree add ../linked");
    top.at("../linked").git("-c protocol.file.allow=always submodule update --init");
    // Where it was once kept.
    top.text("task add earlier --store .git/modules/library/project-state/root");

    top.at("../linked/library").text("claim create --agent first --uri a");
    top.git("worktree remove --force ../linked");
    top.at("library").run("claim create --agent second --uri a").refuses("ALREADY_CLAIMED");
    assert_eq!(top.at("library").task_texts(), ["earlier"]);
}

#[test]
fn an_mcp_server_whose_folder_has_moved_says_so() {
    let top = with_projects(&["app"]);
    let mut server = top.at("app").command("mcp").stdin(Stdio::piped()).spawn().unwrap();
    let (mut input, mut replies) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let [initialize, initialized] = mcp_opening();
    writeln!(input, "{initialize}").unwrap();
    replies.next().unwrap().unwrap();
    writeln!(input, "{initialized}").unwrap();
    top.git("mv app web");

    writeln!(input, "{}", mcp_call(1, "task", json!({"op": "add", "text": "lost"}))).unwrap();
    assert!(replies.next().unwrap().unwrap().contains("PROJECT_NOT_FOUND"));
    drop(input);
    assert!(server.wait().unwrap().success() && !top.path(".git/project-state").exists());
}
