//! Every public path of release 0.1.0, so that losing one breaks the build. Lines are only ever added.
#![allow(unused_imports, reason = "that a path resolves is the check")]

mod actors {
    use project_state_actors::{
        Ask, Changes, Check, ClaimUse, Cycle, Diagnosis, GateRequest, Pipeline, Project, Reconcile, Reconciled, Reply,
        activity,
    };
}

mod actors_telemetry {
    use project_state_actors::telemetry::Telemetry;
}

mod coordination {
    use project_state_coordination::{
        BranchList, Brief, BriefOptions, CheckpointDraft, CheckpointList, CheckpointView, ClaimList, ClaimRequest,
        Claimed, Comparison, Desk, Divergence, Forked, Freshness, Imported, Location, Overview, ProjectionBrief,
        RepoFinding, RepoState, Request, Response, Surroundings, TaskDraft, TaskList, TaskView, Terms, changed_files,
    };
}

mod coordination_model {
    use project_state_coordination::model::{
        Agent, Artifact, BranchName, Checkpoint, Claim, ClaimStatus, ClaimedEntity, Context, Disposition, Event,
        Finish, GitHead, Headline, Id, IdPrefix, Intent, Message, Note, NoteKind, NoteText, ProjectName, Sentence,
        Task, TaskId, TaskStatus, Ttl,
    };
}

mod events {
    use project_state_events::{
        Checkup, ClaimId, Code, Digest, Error, HookReply, Input, JsonBounds, Notice, Place, Result, RunId, Timestamp,
        TraceId, UnknownWord, both, deserialize_parsed, is_conflict_marker, is_later_format, random_bytes, same_word,
        vocabulary, without_position,
    };
}

mod events_cache {
    use project_state_events::cache::{Cache, Shelf};
}

mod events_cache_with_names {
    use project_state_events::cache::with_names::{deserialize, serialize};
}

mod events_canonical {
    use project_state_events::canonical::{Json, to_string};
}

mod events_disk {
    use project_state_events::disk::{
        Access, Folder, Lock, Staged, UserFile, is_on_path, list, open, parent_process_id, read, read_to_end,
    };
}

mod events_journal {
    use project_state_events::journal::{Aggregate, Entry, Event, Head, Journal, Record, Select, Snapshot, Tables};
}

mod events_limits {
    use project_state_events::limits::{
        ALIASED_BYTES, ALIASED_VALUES, ANCHORS, ARGUMENT_BYTES, DEPTH, ENTITIES, FILE_BYTES, FINDINGS, IMPORT_BYTES,
        OBSERVATION_BYTES, TEXT_BYTES, URI_BYTES, VALUES, too_deep, too_large, too_long, too_many_aliases,
        too_many_entities, too_many_values,
    };
}

mod events_pages {
    use project_state_events::pages::{Pages, checksum_of};
}

mod events_pipeline {
    use project_state_events::pipeline::{
        EvidenceKept, LedgersRead, PipelineEvent, Promoted, PromotionRequested, Provenance, ReconcileRequested,
        RunProjected, RunsPruned, SourceEntry, SourceHash,
    };
}

mod events_seal {
    use project_state_events::seal::{
        Content, Envelope, Excerpts, Fingerprint, Flaw, Header, Key, Rejected, Sealed, intact_id,
    };
}

mod events_text {
    use project_state_events::text::{clipped, inline, printable, without_passwords};
}

mod journey {
    use project_state_journey::{
        Assessment, Burndown, Change, Closure, Control, Desk, Diff, Draft, Exported, FOLDER, Field, FieldType, Framing,
        History, HistoryEvent, Json, Kind, Object, Opening, Orientation, Receipt, RecordList, RecordView, Remark,
        Request, Response, Sensitive, Step, Summary, Tally, Validation, Verification, Vocabulary, Why, some_of,
        state_schema,
    };
}

mod journey_words {
    use project_state_journey::words::{
        Activity, AdaptationSource, Archetype, AssumptionStatus, Basis, ContributionKind, Degree, Depth, Disposition,
        FacilitatorLevel, GuidanceRequest, Involvement, Level, Member, MemoryKind, Mode, Phase, Provenance,
        Reversibility, StartingPoint, View,
    };
}

mod postgres {
    use project_state_postgres::{Address, Database};
}

mod projector {
    use project_state_projector::{
        Draft, FindingCounts, Index, Node, Parsed, ParsedLedgers, Source, Sources, View, describes_nothing, from_yaml,
        is_source, most_bytes, provenance, require_map, require_within_limits, source_folders, to_yaml,
    };
}

mod projector_caller {
    use project_state_projector::caller::{INPUTS_PATH, paths_behind};
}

mod projector_claim {
    use project_state_projector::claim::{Claim, FOLDER, PINNED_LEDGER, file_name};
}

mod projector_diff {
    use project_state_projector::diff::{Changes, Diff, Side, Standing, StatusShift, Tie};
}

mod projector_gate {
    use project_state_projector::gate::{GateVerdict, Transition};
}

mod projector_health {
    use project_state_projector::health::{findings, missing_paths};
}

mod projector_model {
    use project_state_projector::model::{
        Bucket, Buildable, Class, Declaration, EdgeKind, EdgeSource, Entity, EntryPoint, Finding, Kind, Modifier,
        Origin, Orphan, Projection, Schema, Severity, Stage, Status, Uri,
    };
}

mod projector_observations {
    use project_state_projector::observations::{
        ACTIVE_PATH, Batch, Event, FOLDER, HotSubject, LastSevenDays, Observation, ObservationsSummary,
        OpenObservation, Report, Reporter,
    };
}

mod projector_picture {
    use project_state_projector::picture::{Figure, Picture};
}

mod projector_query {
    use project_state_projector::query::{
        Affected, Answer, Body, ByStatus, Cause, CriticalPath, Dependence, Edge, Findings, FocusPack, FocusRequest,
        Impact, Member, NextBuildable, NotFound, Obstacles, Orphans, Query, Resolved, Search, StatusFilter, TooBig,
        count_tokens,
    };
}

mod promoter {
    use project_state_promoter::{
        Audit, Builder, Generation, Latest, LatestState, Log, LogFilter, Order, Promotion, RequestVersion, Selector,
        Store, StoredRun, Tampering, TransitionRequest, Witness,
    };
}

mod setup {
    use project_state_setup::{FileChange, Init, Installation, examine};
}
