//! `affected` in a workspace of 500 packages, against Cargo and Turborepo; and what looking for manifests costs a
//! project that has none.

use std::io::{Error, Result};
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use serde_json::{Value, json};

use crate::measure::{Project, cost, medians};
use crate::workload::{Shape, Workload};
use crate::{Target, timed};

const PACKAGES: usize = 500;
const ASK: &str = "query affected --base HEAD~1";

pub(crate) fn rows() -> Result<()> {
    let cargo = workspace("Cargo.toml", "[workspace]\nmembers = [\"packages/*\"]\nresolver = \"3\"\n", crate_manifest)?;
    let metadata = || cost(&mut tool(&cargo, "cargo metadata --no-deps --offline --format-version 1"));
    let [baseline, ours] = medians(31, [&metadata, &|| cost(&mut affected(&cargo))])?;
    timed(
        &format!("{PACKAGES} crates: a fresh `affected`"),
        ours,
        ("`cargo metadata`", baseline),
        Target::AtLeast(3.0),
    );

    let root = json!({"name": "root", "packageManager": "npm@11.0.0", "workspaces": ["packages/*"]}).to_string();
    let npm = workspace("package.json", &root, package_json)?;
    let turbo = || tool(&npm, "turbo ls --affected --output json");
    let missing = |cause| Error::other(format!("the baseline needs `turbo` from npm: {cause}"));
    let theirs: Value = serde_json::from_slice(&turbo().output().map_err(missing)?.stdout)?;
    let ours: Value = serde_json::from_slice(&affected(&npm).output()?.stdout)?;
    if ours["retest_count"].is_null() || theirs["packages"]["count"] != ours["retest_count"] {
        return Err(Error::other("the two commands do not find the same number of affected packages"));
    }
    let [baseline, ours] = medians(31, [&|| cost(&mut turbo()), &|| cost(&mut affected(&npm))])?;
    timed(
        &format!("{PACKAGES} npm packages: a fresh `affected`"),
        ours,
        ("`turbo ls`", baseline),
        Target::AtLeast(5.0),
    );
    without_manifests()
}

/// The project is small and has no contract map, so that the search for manifests is made and has the most weight.
fn without_manifests() -> Result<()> {
    let with_settings = |settings: &str| {
        let project = Project::promoted(Workload(Shape::Tasks, 100))?;
        fs::write(project.path(".project-state.yaml"), settings)?;
        project.run("reconcile --promote").map(|_| project)
    };
    let (searching, not_searching) = (with_settings("ledgers: [beads, packages]")?, with_settings("ledgers: [beads]")?);
    let ask = "query next_buildable";
    let [on, off] = medians(301, [&|| searching.run(ask), &|| not_searching.run(ask)])?;
    timed("no manifests: `next_buildable`", on, ("without `packages`", off), Target::AtMost(1.05));
    Ok(())
}

/// A git repository whose last commit changes one package.
fn workspace(manifest: &str, root: &str, member: fn(usize) -> String) -> Result<Project> {
    let project = Project::empty()?;
    fs::write(project.path(manifest), root)?;
    fs::write(project.path("turbo.json"), r#"{"tasks": {}}"#)?;
    fs::write(project.path("package-lock.json"), r#"{"lockfileVersion": 3, "packages": {}}"#)?;
    for number in 0..PACKAGES {
        fs::create_dir_all(project.path(format!("packages/p{number}/src")))?;
        fs::write(project.path(format!("packages/p{number}/src/lib.rs")), "")?;
        fs::write(project.path(format!("packages/p{number}/{manifest}")), member(number))?;
    }
    let git =
        |arguments| cost(&mut tool(&project, &format!("git -c user.name=bench -c user.email=bench@test {arguments}")));
    ["init -q -b main", "add .", "commit -qm first"].into_iter().try_for_each(|arguments| git(arguments).map(drop))?;
    fs::write(project.path("packages/p40/src/lib.rs"), "// changed\n")?;
    git("commit -qam second")?;
    // Git reads every file again that is as new as its index, which is not how a checkout usually stands.
    thread::sleep(Duration::from_millis(1100));
    git("status")?;
    project.run("reconcile --promote").map(|_| project)
}

fn needs(number: usize) -> impl Iterator<Item = usize> {
    let needs = [number / 2, number * 2 / 3, number * 3 / 4].into_iter().filter(move |need| *need < number);
    std::collections::BTreeSet::from_iter(needs).into_iter()
}

fn crate_manifest(number: usize) -> String {
    let needs = String::from_iter(needs(number).map(|need| format!("p{need} = {{ path = \"../p{need}\" }}\n")));
    format!("[package]\nname = \"p{number}\"\nversion = \"1.0.0\"\nedition = \"2024\"\n\n[dependencies]\n{needs}")
}

fn package_json(number: usize) -> String {
    let needs = serde_json::Map::from_iter(needs(number).map(|need| (format!("p{need}"), "^1.0.0".into())));
    json!({"name": format!("p{number}"), "version": "1.0.0", "dependencies": needs}).to_string()
}

fn affected(project: &Project) -> Command {
    let mut command = project.command(ASK);
    command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

fn tool(project: &Project, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    let quiet = ["TURBO_TELEMETRY_DISABLED", "TURBO_NO_UPDATE_NOTIFIER", "DO_NOT_TRACK"].map(|name| (name, "1"));
    command.args(words).current_dir(project.path("")).envs(quiet).env("TURBO_SCM_BASE", "HEAD~1");
    command.stderr(std::process::Stdio::null());
    command
}
