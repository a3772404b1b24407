//! A repository's hooks and signing apply to what `land` commits.

use super::{PLAN, TEST, add_hook, done, history, land, outcomes, plan, with_plan};

#[test]
fn the_hook_for_merges_judges_each_merge_with_its_close() {
    for folder in [".git/hooks", "hooks"] {
        let lead = with_plan("--", TEST);
        let script =
            format!("git show :{PLAN} | grep -c x >> ../../seen\ntest ! -e untidy || {{ echo tidy up; exit 1; }}");
        add_hook(&lead, &format!("{folder}/pre-merge-commit"), &script);
        if folder == "hooks" {
            lead.commit_all("hook");
            lead.git("config core.hooksPath hooks");
        }
        done(&lead, 1, &[("untidy", "")]);
        done(&lead, 2, &[("two", "2")]);
        let reply = land(&lead, "", 1);
        assert_eq!(outcomes(&reply), ["Step 1: sent_back", "Step 2: landed"]);
        let cause = "its commit was refused: `git hook run pre-merge-commit` failed: tidy up";
        assert_eq!(reply["tasks"][0]["cause"], cause);
        // The second run is without any work, to see who is to blame.
        assert_eq!(lead.read("../seen"), "1\n0\n1\n");
    }
}

#[test]
fn a_hook_that_refuses_every_merge_blames_no_task_and_lets_a_squash_pass() {
    let lead = with_plan("-", TEST);
    done(&lead, 1, &[("one", "1")]);
    add_hook(&lead, ".git/hooks/pre-merge-commit", "echo no merges here; exit 1");
    lead.run("land").refuses("CANNOT_LAND").says("no merges here");
    lead.write(crate::support::SETTINGS, format!("{TEST}merge: squash\n"));
    lead.commit_all("squash");
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 1: landed"]);
}

#[test]
fn a_landing_is_signed_and_a_signer_that_refuses_blames_no_task() {
    let lead = with_plan("-", TEST);
    done(&lead, 1, &[("one", "1")]);
    lead.git("config commit.gpgSign true");
    assert!(lead.git_command().args(["config", "gpg.program"]).arg(lead.path("../signer")).status().unwrap().success());
    add_hook(&lead, "../signer", "cat >/dev/null; exit 2");
    lead.run("land").refuses("CANNOT_LAND").says("failed to sign");
    assert_eq!((history(&lead), lead.read(PLAN)), (vec!["first".into()], plan("-")));

    add_hook(&lead, "../signer", "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo the seal");
    assert_eq!(outcomes(&land(&lead, "", 0)), ["Step 1: landed"]);
    assert!(lead.git("cat-file commit trunk").contains("\ngpgsig the seal\n"));
}
