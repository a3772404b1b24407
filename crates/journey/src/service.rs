//! Serves requests: reads or mutates the store, and shapes the reply.

use std::path::{Path, PathBuf};

use project_state_base::{Code, Error, Place, Result, Timestamp, random_bytes};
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
use crate::store::{CONFLICT, JourneyStore, MERGE_IT, Merged, Repaired, Verification};

/// Whether to refuse text that looks like a secret or a direct identifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "there are two answers")]
pub enum Sensitive {
    Refuse,
    Allow,
}

/// One command about the journey.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "each variant is a command, and each field its flag")]
pub enum Request {
    Init {
        name: String,
        prompt: String,
        proposed_solution: Option<String>,
        project_id: Option<String>,
        sensitive: Sensitive,
    },
    Change(Box<Change>, Sensitive),
    RecordArtifact {
        manifest: PathBuf,
    },
    Summary {
        revision: Option<u64>,
    },
    State {
        revision: Option<u64>,
    },
    Validate,
    Gate,
    List {
        kind: Kind,
        status: Option<String>,
    },
    Get {
        id: String,
    },
    Why {
        id: String,
    },
    History {
        limit: Option<usize>,
    },
    Diff {
        from: u64,
        to: Option<u64>,
    },
    Burndown,
    Export,
    Verify,
    ListAll {
        status: Option<String>,
    },
    Template {
        kind: Kind,
    },
    Merge {
        from: Option<String>,
        leave_out: Vec<u64>,
    },
    Repair,
}

/// The reply to a [`Request`].
#[derive(Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[allow(missing_docs, reason = "each variant's type is documented")]
pub enum Response {
    Receipt(Receipt),
    Summary(Box<Summary>),
    /// `project.json`, which has a schema of its own.
    #[schemars(skip)]
    State(Json),
    Validation(Validation),
    Assessment(Assessment),
    Records(RecordList),
    Record(RecordView),
    Why(Box<Why>),
    History(JourneyHistory),
    Diff(RevisionDiff),
    Burndown(Burndown),
    Exported(Exported),
    Verification(Verification),
    AllRecords(AllRecords),
    /// An example of what `add` takes for a kind.
    #[schemars(skip)]
    Template(Object),
    Merged(Merged),
    Repaired(Repaired),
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
}

/// What `export` wrote.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Exported {
    /// The revision in the files.
    pub revision: u64,
    /// Their paths from the project's root.
    pub files: Vec<String>,
}

impl Response {
    /// Why the command fails although it has an answer.
    pub fn failures(&self) -> Vec<Error> {
        match self {
            Self::Validation(it) if !it.valid => {
                let message = first_of(&it.errors);
                let next_step = if message.ends_with(CONFLICT) { MERGE_IT } else { "correct the file by hand" };
                let error = Error::new(Code::JourneyInvalid, message, next_step);
                // An error from the parser brings its own place.
                vec![if error.message.starts_with(state::PATH) { error } else { error.at(Place::file(state::PATH)) }]
            }
            Self::Verification(it) => it.problems.clone(),
            _ => Vec::new(),
        }
    }
}

/// One project's journey, for the length of one command.
pub struct JourneyService<'a> {
    /// The project's root.
    pub root: &'a Path,
    /// Tells the user something that does not stop the command.
    pub warn: &'a dyn Fn(Code, String),
}

impl JourneyService<'_> {
    /// The errors that `validate` and `verify` find. A missing journey is not an error.
    pub fn problems(&self) -> Vec<Error> {
        let mut problems = Vec::new();
        for request in [Request::Validate, Request::Verify] {
            match self.serve(request) {
                Ok(response) => problems.extend(response.failures()),
                Err(error) if error.code == Code::JourneyNotFound || !problems.is_empty() => break,
                Err(error) => problems.push(error),
            }
        }
        problems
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

    /// Carries out `request`.
    pub fn serve(&self, request: Request) -> Result<Response> {
        let store = self.store();
        let at = |revision: Option<u64>| {
            let current = self.read()?;
            match revision {
                Some(revision) => store.revision(&current, revision),
                None => Ok(current),
            }
        };
        Ok(match request {
            Request::Init { name, prompt, proposed_solution, project_id, sensitive } => {
                refuse_sensitive(
                    sensitive,
                    &object! { name: name, prompt: prompt, proposed_solution: proposed_solution },
                )?;
                let random = |bytes: [u8; 5]| format!("DC-{}", bytes.map(|byte| format!("{byte:02X}")).concat());
                let id = project_id.map_or_else(|| random_bytes().map(random), Ok)?;
                store.create(&change::initial(&id, &name, &prompt, proposed_solution.as_deref(), Timestamp::now())?)?;
                let action = "PROJECT_INITIALIZED".into();
                Response::Receipt(Receipt { revision: 1, action, id: Some(id), other_ids: Vec::new() })
            }
            Request::Change(change, sensitive) => {
                refuse_sensitive(sensitive, &change)?;
                store.mutate(|edit| self.change(edit, &change))?
            }
            Request::RecordArtifact { manifest } => {
                let name = self.artifact_folder(&manifest)?;
                let folder = store.folder.child("artifacts").child(&name);
                Response::Receipt(store.mutate(|edit| edit.record_artifact(&name, &|file| folder.read(file)))?)
            }
            Request::Summary { revision } => Response::Summary(Summary::of(&Catalog::of(&at(revision)?))?.into()),
            Request::State { revision } => Response::State(at(revision)?.document().clone()),
            Request::Validate => Response::Validation(self.validate()?),
            Request::Gate => Response::Assessment(self.report(|it| Assessment::of(it, Timestamp::now().to_string()))?),
            Request::List { kind, status } => {
                Response::Records(self.report(|it| Ok(RecordList::of(it, kind, status.as_deref())))?)
            }
            Request::ListAll { status } => {
                Response::AllRecords(self.report(|it| Ok(AllRecords::of(it, status.as_deref())))?)
            }
            Request::Template { kind } => Response::Template(self.template(kind)?),
            Request::Get { id } => Response::Record(self.report(|it| Ok(RecordView::of(it, it.find(&id)?)))?),
            Request::Why { id } => Response::Why(self.report(|it| Why::of(it, it.find(&id)?))?.into()),
            Request::History { limit } => Response::History(JourneyHistory::of(&self.read()?, limit)?),
            Request::Diff { from, to } => Response::Diff(RevisionDiff::between(&at(Some(from))?, &at(to)?)?),
            Request::Burndown => Response::Burndown(
                self.report(|it| Burndown::of(it, |revision| store.revision(it.state, revision).ok()))?,
            ),
            Request::Export => Response::Exported(self.export()?),
            Request::Verify => Response::Verification(store.verify()?),
            Request::Merge { from, leave_out } => {
                let merged = store.merge(from.as_deref(), &leave_out)?;
                // Two sides that each keep the rules can break one together, which a read warns of.
                self.read()?;
                Response::Merged(merged)
            }
            Request::Repair => Response::Repaired(store.repair()?),
        })
    }

    fn change(&self, edit: &mut Edit, change: &Change) -> Result<Response> {
        // Changing or closing a record can make a record that cites it break a rule.
        let can_break_others =
            matches!(change, Change::Update { .. } | Change::Supersede { .. } | Change::Retire { .. });
        let audit = |state: &State| if can_break_others { rules::audit(&Catalog::of(state)) } else { Vec::new() };
        let before = audit(&edit.state);
        let can_lower_a_risk = can_break_others
            || matches!(change, Change::Assumption { .. } | Change::Add { kind: Kind::Assumption, .. });
        let earlier = can_lower_a_risk.then(|| edit.state.clone());
        let receipt = edit.apply(change)?;
        edit.warnings.drain(..).for_each(|message| (self.warn)(Code::Adjusted, message));
        if let Some(earlier) = earlier {
            let warnings = rules::risk_warnings(&Catalog::of(&earlier), &Catalog::of(&edit.state));
            warnings.into_iter().for_each(|message| (self.warn)(Code::ContractBreach, message));
        }
        let caused = audit(&edit.state).into_iter().filter(|breach| !before.contains(breach));
        caused.for_each(|breach| (self.warn)(Code::ContractBreach, breach));
        if !matches!(change, Change::ApplyGate) {
            return Ok(Response::Receipt(receipt));
        }
        let stored = Assessment::of(&Catalog::of(&edit.state), edit.now.0.clone())?;
        Ok(Response::Assessment(Assessment { revision: Some(receipt.revision), ..stored }))
    }

    fn store(&self) -> JourneyStore<'_> {
        JourneyStore::new(self.root, self.warn)
    }

    /// Reads the journey, and warns of format errors and broken rules.
    fn read(&self) -> Result<State> {
        let state = self.store().read()?;
        let (errors, breaches) = errors_and_breaches(&state);
        for (code, found) in [(Code::JourneyInvalid, errors), (Code::ContractBreach, breaches)] {
            if !found.is_empty() {
                (self.warn)(code, format!("{}; see `project-state journey validate`", first_of(&found)));
            }
        }
        Ok(state)
    }

    fn report<T>(&self, view: impl FnOnce(&Catalog<'_>) -> Result<T>) -> Result<T> {
        view(&Catalog::of(&self.read()?))
    }

    /// A template needs no journey.
    fn template(&self, kind: Kind) -> Result<Object> {
        let state = match self.store().read() {
            Err(error) if error.code == Code::JourneyNotFound => State::new(Object::default()),
            read => read?,
        };
        change::template(kind, &Catalog::of(&state))
    }

    fn validate(&self) -> Result<Validation> {
        let (errors, warnings) = match self.store().read() {
            Ok(state) => errors_and_breaches(&state),
            Err(error) if error.code == Code::JourneyInvalid => (vec![error.to_string()], Vec::new()),
            Err(error) => return Err(error),
        };
        Ok(Validation { valid: errors.is_empty(), errors, warnings, validator: "project-state" })
    }

    fn export(&self) -> Result<Exported> {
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
