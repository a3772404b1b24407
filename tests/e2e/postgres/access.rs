//! TLS, passwords and privileges.

use super::machine;
use crate::support::{Outcome, Server, repository, sql};

/// `url` for another role, which may have a password after a colon.
fn as_role(url: &str, role: &str) -> String {
    format!("postgres://{role}@{}", url.split_once('@').unwrap().1)
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tls_verifies_what_its_mode_promises() {
    let server = Server::shared();
    let url = server.database();
    let project = machine(&url, "ferry");
    let pem = |name: &str| server.folder.join(name).display().to_string();
    let by_number = url.replace("localhost", "127.0.0.1");
    let run = |url: &str, options: &str| project.run(&format!("task add x --store {url}?{options}"));
    let trusting = |mode: &str, name: &str| format!("sslmode={mode}&sslrootcert={}", pem(name));

    project.text("task list");
    let record = "ALTER TABLE project_state.events ADD encrypted boolean;
        CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS
            'BEGIN NEW.encrypted = (SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()); RETURN NEW; END';
        CREATE TRIGGER note BEFORE INSERT ON project_state.events FOR EACH ROW EXECUTE FUNCTION note()";
    sql(&url, record);
    run(&url, "sslmode=disable").exits(0);
    run(&url, "").exits(0);
    run(&by_number, "sslmode=require").exits(0);
    run(&by_number, &trusting("verify-ca", "ca.pem")).exits(0);
    run(&url, &trusting("verify-full", "ca.pem")).exits(0);
    run(&url, &trusting("verify-full", "localhost.pem")).exits(0);
    let encrypted = sql(&url, "SELECT string_agg(encrypted::text, ' ' ORDER BY seq) FROM project_state.events");
    assert_eq!(encrypted, "false true true true true true");

    run(&by_number, &trusting("verify-full", "ca.pem")).refuses("STORE_UNAVAILABLE").says("not valid for name");
    run(&url, &trusting("require", "certified.pem")).refuses("STORE_UNAVAILABLE").says("UnknownIssuer");
    run(&url, "sslmode=verify-full").refuses("STORE_UNAVAILABLE").says("UnknownIssuer");
    run(&url, &trusting("verify-full", "url")).refuses("SETTING_INVALID").says("PEM");

    let at_home = |authority: &str| {
        project.write("../home/.postgresql/root.crt", std::fs::read(pem(authority)).unwrap());
        Outcome::of(
            project.command(&format!("task list --store {url}?sslmode=require")).env("HOME", project.path("../home")),
        )
    };
    at_home("ca.pem").exits(0);
    at_home("certified.pem").refuses("STORE_UNAVAILABLE").says("UnknownIssuer");
    project.write("../home/.postgresql/root.crl", "");
    at_home("ca.pem").refuses("SETTING_INVALID").says("revoked");

    sql(&url, "DROP ROLE IF EXISTS certified; CREATE ROLE certified LOGIN SUPERUSER");
    let certified = as_role(&url, "certified");
    run(&certified, "").refuses("STORE_UNAVAILABLE").says("client certificate");
    run(&certified, &format!("sslcert={}&sslkey={}", pem("certified.pem"), pem("certified.key"))).exits(0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn no_password_is_shown_or_kept() {
    let server = Server::shared();
    let url = server.database();
    let (project, password) = (machine(&url, "ferry"), url.split([':', '@']).nth(2).unwrap());
    assert!(password.starts_with("secret"));
    for store in [url.clone(), url.replace(password, "secret-wrong"), format!("{url}_missing")] {
        for command in ["claim next --agent a", "state", "state --json", "doctor", "export", "report --out -"] {
            let outcome =
                Outcome::of(project.command(command).env("PROJECT_STATE_STORE", &store).arg("--log-level=debug"));
            assert!(!outcome.to_string().contains("secret"), "{outcome}");
            assert!(store == url || outcome.code == Some(1), "{outcome}");
        }
    }
    assert!(project.files().iter().all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains("secret")));

    let mut bare = project.command("task list");
    Outcome::of(bare.env("PROJECT_STATE_STORE", as_role(&url, "admin"))).refuses("STORE_UNAVAILABLE");
    Outcome::of(bare.env("PGPASSWORD", password)).exits(0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_manuals_grants_are_enough_and_allow_no_rewriting() {
    let server = Server::shared();
    let url = server.database();
    let role = format!("agents_{}", fastrand::u32(..));
    sql(&url, &format!("CREATE ROLE {role} LOGIN PASSWORD 'theirs'"));
    let agent = machine(&as_role(&url, &format!("{role}:theirs")), "ferry");
    agent.run("task list").refuses("STORE_UNAVAILABLE").says("permission denied");

    machine(&url, "ferry").text("task list");
    let manual = std::fs::read_to_string(repository().join("docs/postgres.md")).unwrap();
    let grants: String = manual.lines().filter(|line| line.starts_with("GRANT")).collect();
    sql(&url, &grants.replace("TO agents", &format!("TO {role}")));
    for round in 0..2 {
        let flags: String = (0..32).map(|number| format!(" --task r{round}n{number}")).collect();
        agent.text(&format!("checkpoint create -m work{flags}"));
    }
    assert_eq!(agent.task_texts().len(), 64);
    assert_eq!(sql(&url, "SELECT seq > 64 FROM project_state.snapshots"), "t");
    assert_eq!(
        sql(&url, &format!("SELECT has_table_privilege('{role}', 'project_state.events', 'UPDATE, DELETE')")),
        "f"
    );
}
