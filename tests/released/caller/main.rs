//! Uses the crates as a program written against release 0.1.0 does: with struct literals, trait implementations
//! and calls. If a change breaks it, the change is what must be mended.

mod libraries;
mod paths;
mod pipeline;
mod storage;

type Outcome = Result<(), Box<dyn std::error::Error>>;

const MAP_PATH: &str = "progress/contract-map.yaml";
const MAP: &str = "components:\n- {id: a}\n- {id: b, dependencies: [a], entry_point: cli}\n";

fn main() -> Outcome {
    let folder = tempfile::tempdir()?;
    let root = folder.path();
    std::fs::create_dir(root.join("progress"))?;
    std::fs::write(root.join(MAP_PATH), MAP)?;

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(pipeline::drive(root))?;
    libraries::project_and_promote(root)?;
    libraries::coordinate(root)?;
    libraries::keep_a_journey(root)?;
    storage::keep_a_journal(root)?;
    storage::read_input()
}
