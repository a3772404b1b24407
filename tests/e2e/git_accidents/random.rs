//! Random git operations between our commands.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use fastrand::Rng;

use crate::support::{MAP, Outcome, Project, each, rounds};

const ITEMS: usize = 6;

/// A repository with one project in a subfolder, and what our commands have acknowledged in it.
struct World {
    /// Stays where it is, beside the checkouts.
    anchor: Project,
    /// The main checkout first.
    checkouts: Vec<PathBuf>,
    tasks: BTreeSet<String>,
    held: BTreeSet<usize>,
    rng: Rng,
}

impl World {
    fn new(seed: u64) -> Self {
        let anchor = Project::empty();
        let items = Vec::from_iter((0..ITEMS).map(|item| format!("c{item}")));
        anchor.write(format!("main/app/{MAP}"), format!("components: [{}]", items.join(", ")));
        let main = anchor.at("main").in_git();
        main.git("tag first");
        let checkouts = vec![main.root];
        Self { anchor, checkouts, tasks: BTreeSet::new(), held: BTreeSet::new(), rng: Rng::with_seed(seed) }
    }

    /// Whether it succeeded: as for any user, an operation may be refused.
    fn git(&self, checkout: usize, arguments: &[&str]) -> bool {
        self.anchor
            .git_command()
            .current_dir(&self.checkouts[checkout])
            .args(arguments)
            .output()
            .unwrap()
            .status
            .success()
    }

    /// Stashes and moves can leave a checkout without the project. It is then restored, as a user would.
    fn project_in(&self, checkout: usize) -> Project {
        let find = || {
            let folders = fs::read_dir(&self.checkouts[checkout]).unwrap().map(|entry| entry.unwrap().path());
            folders.filter(|folder| folder.join(MAP).exists()).min()
        };
        let root = find().or_else(|| self.git(checkout, &["checkout", "first", "--", "app"]).then(find)?);
        self.anchor.at(root.unwrap().to_str().unwrap())
    }

    fn use_git(&mut self, step: usize) {
        let here = self.rng.usize(..self.checkouts.len());
        let (name, other_branch) = (format!("n{step}"), format!("n{}", self.rng.usize(..=step)));
        let new_path = self.anchor.path(&name);
        let (old, new) = (self.checkouts[here].to_str().unwrap().to_owned(), new_path.to_str().unwrap());
        match self.rng.u8(..12) {
            0 | 1 if self.git(0, &["worktree", "add", new]) => self.checkouts.push(new_path),
            2 if self.git(0, &["worktree", "move", &old, new]) => self.checkouts[here] = new_path,
            3 if self.git(0, &["worktree", "remove", "--force", &old]) => drop(self.checkouts.remove(here)),
            4 => self.checkouts[here] = fs::rename(&old, &new_path).map(|()| new_path).unwrap(),
            5 | 6 => {
                self.git(here, &["mv", self.project_in(here).root.to_str().unwrap(), &name]);
                self.git(here, if step.is_multiple_of(3) { &["stash", "--all"] } else { &["commit", "-m", "moved"] });
            }
            7 => _ = self.git(here, &["stash", "pop"]) || self.git(here, &["reset", "--hard"]),
            8 => _ = self.git(here, &["checkout", "-b", &name]),
            9 => _ = self.git(here, &["checkout", "--detach", if step.is_multiple_of(2) { "HEAD~" } else { "trunk" }]),
            10 => _ = self.git(here, &["merge", &other_branch]) || self.git(here, &["merge", "--abort"]),
            _ => _ = self.git(here, &["clean", "-xfd"]),
        }
    }

    /// Writes, then checks that all is shown or that a message says why not. Sometimes does what that says.
    fn use_project_state(&mut self, step: usize) {
        let here = self.rng.usize(..self.checkouts.len());
        let (project, item) = (self.project_in(here), self.rng.usize(..ITEMS));
        if project.run(&format!("task add step-{step}")).code == Some(0) {
            self.tasks.insert(format!("step-{step}"));
        }
        let claimed = project.run(&format!("claim create --agent a{step} --uri c{item}"));
        assert!(claimed.code != Some(0) || self.held.insert(item), "held twice: {claimed}");

        let listed = project.run("task list --json");
        if listed.stderr.contains("WORKTREE_BROKEN") {
            let paths = self.checkouts.iter().skip(1).map(|path| path.to_str().unwrap());
            self.git(0, &Vec::from_iter(["worktree", "repair"].into_iter().chain(paths)));
        } else if !listed.stderr.contains("STORE_LEFT_BEHIND") {
            self.assert_all_tasks_in(&listed);
        } else if self.rng.bool() {
            project.follow(&listed, "adopt");
        }
    }

    fn assert_all_tasks_in(&self, listed: &Outcome) {
        let mut shown =
            Vec::from_iter(each(&listed.json()["tasks"], "text").iter().map(|it| it.as_str().unwrap().to_owned()));
        shown.sort();
        assert_eq!(shown, Vec::from_iter(self.tasks.iter().cloned()), "{listed}");
    }
}

#[test]
fn no_record_is_lost_in_silence_and_no_item_is_held_twice() {
    for seed in 0..rounds(6, 100) as u64 {
        // Shown only if the test fails.
        #[expect(clippy::print_stdout)]
        let () = println!("seed {seed}");
        let mut world = World::new(seed);
        for step in 0..20 {
            world.use_project_state(step);
            world.use_git(step);
            world.use_git(step + 100);
        }
        assert!(world.tasks.len() > 5 && !world.held.is_empty());
    }
}
