//! Reads or mutates the store, and shapes the reply.

use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Notices, Place, Result, Timestamp, random_bytes};
use schemars::JsonSchema;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::change::{self, Change, Edit, Receipt, artifact};
use crate::json::{Json, Object, object};
use crate::kinds::Kind;
use crate::lists::first_of;
use crate::report::{
    AllRecords, Assessment, Burndown, JourneyHistory, RecordList, RecordView, RevisionDiff, Summary, Why, export,
};
use crate::rules::{self, secrets};
use crate::state::{self, State};
use crate::store::{JourneyStore, LeftInConflict, Merged, Repaired, Verification};

/// Whether to refuse text that looks like a secret or a direct identifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "there are two answers")]
pub enum Sensitive {
    Refuse,
    Allow,
}

/// Whether `project.json` has the format's shape, and keeps the contract's rules.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Validation {
    /// True if there are no errors.
    pub valid: bool,
    /// Where it departs from the format. A mutation fixes mere spelling, and is refused for anything else.
    pub errors: Vec<String>,
    /// Where it breaks a rule that only our own writes are held to.
    pub warnings: Vec<String>,
    /// What checked it.
    pub validator: &'static str,
    /// The errors as the failure of a command.
    #[serde(skip)]
    pub failure: Option<Error>,
}

/// What `export` wrote.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Exported {
    /// The revision in the files.
    pub revision: u64,
    /// Their paths from the project's root.
    pub files: Vec<String>,
}

/// One project's journey, for the length of one command.
pub struct JourneyService<'a> {
    /// The project's root.
    pub root: &'a Path,
    /// Takes what the user should know, and does not stop the command.
    pub notices: &'a Notices,
}

impl JourneyService<'_> {
    /// The errors that `validate` and `verify` find. A missing journey is not an error.
    pub fn problems(&self) -> Vec<Error> {
        let invalid = match self.validate() {
            Ok(validation) => validation.failure,
            Err(error) if error.code == Code::JourneyNotFound => return Vec::new(),
            Err(error) => return vec![error],
        };
        match self.verify() {
            Ok(verification) => invalid.into_iter().chain(verification.problems).collect(),
            Err(error) => vec![invalid.unwrap_or(error)],
        }
    }

    /// The journey's summary, or `None` without a journey. It takes no lock and writes nothing.
    pub fn summary(&self) -> Result<Option<Summary>> {
        self.store().read_document()?.map(|state| Summary::of(&Catalog::of(&state))).transpose()
    }

    /// Every record of every kind; none without a journey. It takes no lock and writes nothing.
    pub fn records(&self) -> Result<Vec<RecordView>> {
        let Some(state) = self.store().read_document()? else { return Ok(Vec::new()) };
        Ok(AllRecords::of(&Catalog::of(&state), None).records)
    }

    /// Begins a journey.
    pub fn init(
        &self,
        name: &str,
        prompt: &str,
        proposed_solution: Option<&str>,
        project_id: Option<String>,
        sensitive: Sensitive,
    ) -> Result<Receipt> {
        refuse_sensitive(sensitive, &object! { name: name, prompt: prompt, proposed_solution: proposed_solution })?;
        let random = |bytes: [u8; 5]| format!("DC-{}", bytes.map(|byte| format!("{byte:02X}")).concat());
        let id = project_id.map_or_else(|| random_bytes().map(random), Ok)?;
        self.store().create(&change::initial(&id, name, prompt, proposed_solution, Timestamp::now())?)?;
        Ok(Receipt { revision: 1, action: "PROJECT_INITIALIZED".into(), id: Some(id), other_ids: Vec::new() })
    }

    /// Stores `change` as a new revision.
    pub fn change(&self, change: &Change, sensitive: Sensitive) -> Result<Receipt> {
        refuse_sensitive(sensitive, change)?;
        self.store().mutate(|edit| self.apply(edit, change))
    }

    /// Records the artifact that has this manifest.
    pub fn record_artifact(&self, manifest: &Path) -> Result<Receipt> {
        let (store, name) = (self.store(), self.artifact_folder(manifest)?);
        let folder = store.folder.child("artifacts").child(&name);
        store.mutate(|edit| edit.record_artifact(&name, &|file| folder.read(file)))
    }

    /// The summary of a revision; by default of the current one.
    pub fn summary_at(&self, revision: Option<u64>) -> Result<Summary> {
        Summary::of(&Catalog::of(&self.at(revision)?))
    }

    /// The whole of `project.json` at a revision.
    pub fn document_at(&self, revision: Option<u64>) -> Result<Json> {
        Ok(self.at(revision)?.document().clone())
    }

    /// The gate's advice.
    pub fn assess(&self) -> Result<Assessment> {
        self.report(|catalog| Assessment::of(catalog, Timestamp::now().to_string()))
    }

    /// The same, stored as a new revision.
    pub fn store_assessment(&self) -> Result<Assessment> {
        self.store().mutate(|edit| {
            let revision = Some(self.apply(edit, &Change::ApplyGate)?.revision);
            Ok(Assessment { revision, ..Assessment::of(&Catalog::of(&edit.state), edit.now.0.clone())? })
        })
    }

    /// The records of one kind.
    pub fn list(&self, kind: Kind, status: Option<&str>) -> Result<RecordList> {
        self.report(|catalog| Ok(RecordList::of(catalog, kind, status)))
    }

    /// The records of every kind.
    pub fn list_all(&self, status: Option<&str>) -> Result<AllRecords> {
        self.report(|catalog| Ok(AllRecords::of(catalog, status)))
    }

    /// One record.
    pub fn get(&self, id: &str) -> Result<RecordView> {
        self.report(|catalog| Ok(RecordView::of(catalog, catalog.find(id)?)))
    }

    /// What a record rests on, and what replaced it.
    pub fn why(&self, id: &str) -> Result<Why> {
        self.report(|catalog| Why::of(catalog, catalog.find(id)?))
    }

    /// The newest mutations.
    pub fn history(&self, limit: Option<usize>) -> Result<JourneyHistory> {
        JourneyHistory::of(&self.read()?, limit)
    }

    /// What differs between two revisions.
    pub fn diff(&self, from: u64, to: Option<u64>) -> Result<RevisionDiff> {
        RevisionDiff::between(&self.at(Some(from))?, &self.at(to)?)
    }

    /// The assumptions by status, now and over time.
    pub fn burndown(&self) -> Result<Burndown> {
        let store = self.store();
        self.report(|catalog| Burndown::of(catalog, |revision| store.revision(catalog.state, revision).ok()))
    }

    /// Finds the snapshots and filed records that were edited or lost.
    pub fn verify(&self) -> Result<Verification> {
        self.store().verify()
    }

    /// Replays the other side's revisions, but for those in `leave_out`.
    pub fn merge(&self, from: Option<&str>, leave_out: &[u64]) -> Result<Merged> {
        let merged = self.store().merge(from, leave_out)?;
        // Two sides that each keep the rules can break one together, which a read warns of.
        self.read()?;
        Ok(merged)
    }

    /// Makes the snapshots agree with `project.json`.
    pub fn repair(&self) -> Result<Repaired> {
        self.store().repair()
    }

    fn at(&self, revision: Option<u64>) -> Result<State> {
        let current = self.read()?;
        match revision {
            Some(revision) => self.store().revision(&current, revision),
            None => Ok(current),
        }
    }

    fn apply(&self, edit: &mut Edit, change: &Change) -> Result<Receipt> {
        // Changing or closing a record can make a record that cites it break a rule.
        let can_break_others =
            matches!(change, Change::Update { .. } | Change::Supersede { .. } | Change::Retire { .. });
        let audit = |state: &State| if can_break_others { rules::audit(&Catalog::of(state)) } else { Vec::new() };
        let before = audit(&edit.state);
        let can_lower_a_risk = can_break_others
            || matches!(change, Change::Assumption { .. } | Change::Add { kind: Kind::Assumption, .. });
        let earlier = can_lower_a_risk.then(|| edit.state.clone());
        let receipt = edit.apply(change)?;
        edit.warnings.drain(..).for_each(|message| self.notices.add(Code::Adjusted, message));
        if let Some(earlier) = earlier {
            let warnings = rules::risk_warnings(&Catalog::of(&earlier), &Catalog::of(&edit.state));
            warnings.into_iter().for_each(|message| self.notices.add(Code::ContractBreach, message));
        }
        let caused = audit(&edit.state).into_iter().filter(|breach| !before.contains(breach));
        caused.for_each(|breach| self.notices.add(Code::ContractBreach, breach));
        Ok(receipt)
    }

    fn store(&self) -> JourneyStore<'_> {
        JourneyStore::new(self.root, self.notices)
    }

    /// Reads the journey, and warns of format errors and broken rules.
    fn read(&self) -> Result<State> {
        let state = self.store().read()?;
        let (errors, breaches) = errors_and_breaches(&state);
        for (code, found) in [(Code::JourneyInvalid, errors), (Code::ContractBreach, breaches)] {
            if !found.is_empty() {
                self.notices.add(code, format!("{}; see `project-state journey validate`", first_of(&found)));
            }
        }
        Ok(state)
    }

    fn report<T>(&self, view: impl FnOnce(&Catalog<'_>) -> Result<T>) -> Result<T> {
        view(&Catalog::of(&self.read()?))
    }

    /// An example of what `add` takes for a kind. It needs no journey.
    pub fn template(&self, kind: Kind) -> Result<Object> {
        let state = match self.store().read() {
            Err(error) if error.code == Code::JourneyNotFound => State::new(Object::default()),
            read => read?,
        };
        change::template(kind, &Catalog::of(&state))
    }

    /// Checks `project.json` against the format and the rules.
    pub fn validate(&self) -> Result<Validation> {
        const BY_HAND: &str = "correct the file by hand";
        let (errors, warnings, failure) = match self.store().read() {
            Ok(state) => {
                let (errors, warnings) = errors_and_breaches(&state);
                let failure =
                    (!errors.is_empty()).then(|| Error::new(Code::JourneyInvalid, first_of(&errors), BY_HAND));
                (errors, warnings, failure.map(|error| error.at(Place::file(state::PATH))))
            }
            Err(error) if error.cause_as::<LeftInConflict>().is_some() => {
                (vec![error.to_string()], Vec::new(), Some(error))
            }
            Err(error) if error.code == Code::JourneyInvalid => {
                (vec![error.to_string()], Vec::new(), Some(Error { next_step: BY_HAND.into(), ..error }))
            }
            Err(error) => return Err(error),
        };
        Ok(Validation { valid: errors.is_empty(), errors, warnings, validator: "project-state", failure })
    }

    /// Writes the journey as Markdown and JSON.
    pub fn export(&self) -> Result<Exported> {
        let state = export::shareable(&self.read()?);
        let revision = state.revision()?;
        let files = [("md", export::markdown(&Catalog::of(&state))?), ("json", export::json(&state)?)];
        let write =
            |(ending, text): (&str, String)| self.store().export(&format!("journey-rev-{revision:06}.{ending}"), &text);
        Ok(Exported { revision, files: files.into_iter().map(write).collect::<Result<_>>()? })
    }

    /// The name of the folder under `artifacts/` whose manifest this is.
    fn artifact_folder(&self, manifest: &Path) -> Result<String> {
        let artifacts = self.store().folder.path("artifacts");
        self.store().require_folder()?;
        let name_of = |path: PathBuf| {
            let path = path.canonicalize().ok()?;
            let folder = path.parent().filter(|_| path.ends_with(artifact::MANIFEST))?;
            (folder.parent()? == artifacts.canonicalize().ok()?).then_some(folder.file_name()?.to_str()?.to_owned())
        };
        [self.root.join(manifest), manifest.to_owned()].into_iter().find_map(name_of).ok_or_else(|| {
            let next_step = "name a file .design-council/artifacts/<id>/manifest.json of this project";
            Error::new(Code::InputInvalid, "this is not the manifest of one of the project's artifacts", next_step)
                .at(Place::file(manifest.to_string_lossy()))
        })
    }
}

/// Where `state` departs from the format, and where it breaks a rule.
fn errors_and_breaches(state: &State) -> (Vec<String>, Vec<String>) {
    (state.format_errors.iter().map(ToString::to_string).collect(), rules::audit(&Catalog::of(state)))
}

fn refuse_sensitive(sensitive: Sensitive, input: &impl Serialize) -> Result<()> {
    if sensitive == Sensitive::Allow { Ok(()) } else { secrets::refuse_sensitive(&Json::of(input)) }
}
