//! The world gets in the way of a landing.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::process::CommandExt;
use std::thread;

use serde_json::json;

use super::{PLAN, TEST, add_hub, commit_of, desk, done, fields, history, land, outcomes, plan, uri, with_plan};
use crate::support::{Fault, Outcome, Project, eventually};

#[track_caller]
fn assert_landed_once(lead: &Project) {
    assert_eq!(history(lead), ["first", "Step 1"]);
    assert_eq!([lead.read("one"), lead.read(PLAN), lead.git("status --porcelain")], ["1", &plan("x"), ""]);
}

/// The address of a server on loopback that asks every client for a password.
fn server_with_a_password() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/hub.git", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut client in listener.incoming().map_while(Result::ok) {
            BufReader::new(&client).lines().map_while(Result::ok).find(String::is_empty);
            let headers = "WWW-Authenticate: Basic realm=\"hub\"\r\nContent-Length: 0\r\nConnection: close";
            let _ = write!(client, "HTTP/1.1 401 Unauthorized\r\n{headers}\r\n\r\n");
        }
    });
    address
}

#[test]
fn a_remote_that_asks_for_a_password_is_an_error_and_no_prompt() {
    let lead = with_plan("-", &format!("{TEST}trunk: origin/main\n"));
    let (hub, address) = (add_hub(&lead), server_with_a_password());
    done(&lead, 1, &[("one", "1")]);
    for (key, command) in [("url", "fetch"), ("pushurl", "push")] {
        let config = lead.read(".git/config");
        lead.git(&format!("config remote.origin.{key} {address}"));
        let refused = Outcome::of(lead.command("land").env("GIT_CONFIG_NOSYSTEM", "1")).exits(1);
        refused.says("error[TRUNK_REFUSED]").says(&format!("`git {command}` failed")).says("prompts disabled");
        lead.write(".git/config", config);
    }
    assert_eq!(history(&hub), ["first"]);
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 1: landed"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs LD_PRELOAD")]
fn a_full_disk_blames_no_task_and_loses_nothing() {
    let places = [
        ".git/objects/",
        ".git/worktrees/land/",
        ".worktrees/land/one",
        ".worktrees/land/specs",
        "journal.db-journal",
        "heads/trunk",
    ];
    for path in places {
        let lead = with_plan("-", TEST);
        done(&lead, 1, &[("one", "1")]);
        let (outcome, call) = lead.run_with(Fault { mode: "fail", path, at: 0 }, "land");
        assert!(call.is_some() && !outcome.stdout.contains("Sent back"), "{path}: {outcome}");
        outcome.exits(1).says("\n  next: ");
        land(&lead, "", 0);
        assert_landed_once(&lead);
    }
}

#[test]
fn a_kill_while_the_trunks_checkout_moves_leaves_that_whole() {
    let lead = with_plan("-", TEST);
    done(&lead, 1, &[("one", "1")]);
    // Git runs a filter while it writes the file. Only the lead's checkout has `.git` as a folder.
    let filter = "if test -d .git; then touch ../moving; until test -e ../killed; do sleep 0.01; done; fi; cat";
    lead.write(".git/info/attributes", "one filter=slow\n");
    assert!(lead.git_command().args(["config", "filter.slow.smudge", filter]).status().unwrap().success());

    let mut child = lead.command("land").process_group(0).spawn().unwrap();
    eventually(|| lead.path("../moving").exists());
    // Its whole group, as when a terminal is closed.
    let kill = std::process::Command::new("sh").args(["-c", &format!("kill -s KILL -- -{}", child.id())]).status();
    assert!(kill.unwrap().success() && child.wait().unwrap().code().is_none());
    lead.write("../killed", "");
    eventually(|| history(&lead).len() == 2);
    assert_eq!(fields(&land(&lead, "", 0), &["tasks", "waiting"]), json!([[], []]));
    assert_landed_once(&lead);
}

#[test]
fn a_land_says_that_it_waits_for_another() {
    let lead = with_plan("-", TEST);
    done(&lead, 1, &[("one", "1")]);
    lead.write(".git/project-state-work/land/lock", "");
    let lock = lead.hold_lock(".git/project-state-work/land/lock");
    let mut child = lead.command("land").spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert_eq!(progress.next().unwrap().unwrap(), "Waiting for another `land` in this clone to finish");
    drop(lock);
    assert!(child.wait().unwrap().success());
    assert_landed_once(&lead);
}

#[test]
fn a_submodule_is_tested_at_its_new_commit_and_the_checkouts_copy_is_left_as_a_merge_leaves_it() {
    let lead = with_plan("-", "test: test -e lib/new\n");
    lead.git("init ../lib");
    let library = lead.at("../lib");
    library.commit_all("old");
    lead.git("-c protocol.file.allow=always submodule add ../lib lib");
    lead.commit_all("library");
    let old = commit_of(&library, "HEAD");
    library.write("new", "");
    library.commit_all("new");

    let ann = desk(&lead, "ann");
    ann.text(&format!("claim create --agent ann --uri {}", uri(1)));
    ann.git(&format!("update-index --cacheinfo 160000,{},lib", commit_of(&library, "HEAD")));
    ann.git("commit -m bump");
    ann.text("claim done");
    let reply = Outcome::of(lead.command("land --json").env("GIT_ALLOW_PROTOCOL", "file")).exits(0).json();
    assert_eq!(outcomes(&reply), ["Step 1: landed"]);
    assert_eq!(commit_of(&lead, "trunk:lib"), commit_of(&library, "HEAD"));
    assert_eq!([commit_of(&lead.at("lib"), "HEAD"), lead.git("status --porcelain")], [old, " M lib\n".into()]);
}

#[test]
fn work_that_was_amended_after_it_was_done_waits_and_work_that_was_rebased_lands() {
    let lead = with_plan("--", TEST);
    let amended = done(&lead, 1, &[("hive", "oak\n"), ("private", "keep out\n")]);
    amended.git("rm private");
    amended.git("commit --amend --no-edit");
    let rebased = done(&lead, 2, &[("frame", "pine\n")]);
    lead.write("shared", "somebody\n");
    lead.commit_all("meanwhile");
    rebased.git("rebase trunk");
    assert_eq!(outcomes(&land(&lead, "", 1)), ["Step 1: held", "Step 2: landed"]);

    lead.text("task reopen T001");
    amended.text(&format!("claim create --agent a1 --uri {}", uri(1)));
    amended.text("claim done");
    land(&lead, "", 0);
    assert_eq!([lead.path("hive").exists(), lead.path("private").exists()], [true, false]);
}
