//! `progress/integration-ledger.md`: each component's stage, from the projection table.

use std::collections::HashSet;

use project_state_base::{Code, Error, Place, Result, same_word};

use super::table::{self, BOLD_LEVEL, Fault, Line, plain};
use super::text::with_unix_line_ends;
use crate::declarations::{Declarations, Progress, Row};
use crate::fields;
use crate::ledger::{Context, Ledger};
use crate::model::{Class, Finding, Kind, Origin, Uri};
use crate::pattern::Pattern;
use crate::source::{Source, Sources};

pub(crate) const PATH: &str = "progress/integration-ledger.md";

pub(crate) struct IntegrationLedger;

impl Ledger for IntegrationLedger {
    fn name(&self) -> &'static str {
        "stages"
    }

    fn setting_name(&self) -> &'static str {
        super::CONTRACT_MAP
    }

    fn files(&self, _: &Sources) -> Vec<Pattern> {
        vec![Pattern::path(PATH)]
    }

    fn is_enough(&self) -> bool {
        false
    }

    fn is_work(&self, _: Kind) -> bool {
        false
    }

    fn lists_each_file(&self) -> bool {
        true
    }

    fn read(&self, source: &Source, _: &Context<'_>, declarations: &mut Declarations) -> Result<()> {
        let (rows, findings) = rows(source)?;
        declarations.rows = rows;
        declarations.findings.extend(findings);
        Ok(())
    }
}

/// Sections that tell how things were, in tables that can look like the projection table.
const LOG_HEADINGS: [&str; 5] = ["transitions", "events", "log", "history", "changelog"];

pub(crate) fn rows(source: &Source) -> Result<(Vec<Row>, Vec<Finding>)> {
    let refuse = |(line, cause): Fault| {
        Error::new(Code::LedgerInvalid, cause, "correct the file at that place").at(Place::at(source.path(), line, 1))
    };
    let markdown = with_unix_line_ends(&source.input().text()?);
    let mut reader = Reader::new(Origin::file(source.path()));
    let mut lines = table::lines(&markdown).peekable();
    while let Some((number, line)) = lines.next().transpose().map_err(refuse)? {
        let is_above_a_rule = matches!(lines.peek(), Some(Ok((_, Line::Rule))));
        reader.take(number, line, is_above_a_rule).map_err(|cause| refuse((number, cause)))?;
        Finding::require_few(&reader.findings)?;
    }
    Ok(reader.finish())
}

/// The header that rows are under.
enum Header {
    None,
    Ours(Columns),
    /// That of some other table.
    Foreign,
}

struct Reader {
    file: Origin,
    rows: Vec<Row>,
    findings: Vec<Finding>,
    /// Rows that look like the projection table's but are not in it, by line and component.
    passed_over: Vec<(usize, String)>,
    header: Header,
    /// The level of the log's heading that this is under.
    log_level: Option<usize>,
    has_title: bool,
    has_table: bool,
    follows_a_row: bool,
}

impl Reader {
    fn new(file: Origin) -> Self {
        Self {
            file,
            rows: Vec::new(),
            findings: Vec::new(),
            passed_over: Vec::new(),
            header: Header::None,
            log_level: None,
            has_title: false,
            has_table: false,
            follows_a_row: false,
        }
    }

    fn take(&mut self, number: usize, line: Line, is_above_a_rule: bool) -> Result<(), String> {
        let is_in_a_table = matches!(line, Line::Row { .. } | Line::Rule);
        match line {
            Line::Heading { level, text } => {
                // The file's own title may well call it a log.
                let is_title = level == 1 && !self.has_title && !self.has_table && !text.contains("transition");
                let enclosing = self.log_level.filter(|log| *log < level && !text.contains("projection"));
                self.log_level = enclosing.or((!is_title && is_log_heading(&text)).then_some(level));
                self.has_title = true;
                // A bold line may only group the rows of one table.
                if level < BOLD_LEVEL || self.log_level.is_some() {
                    self.header = Header::None;
                }
            }
            Line::Row { cells, has_leading_pipe, has_trailing_pipe } => match Columns::named_by(&cells)? {
                Some(_) if self.log_level.is_some() => self.header = Header::None,
                Some(columns) => {
                    self.header = Header::Ours(columns);
                    self.has_table = true;
                }
                None if is_above_a_rule && !is_standard_row(&cells) => self.header = Header::Foreign,
                None => self.row(number, &cells, has_leading_pipe, has_trailing_pipe),
            },
            Line::Other if matches!(self.header, Header::Foreign) => self.header = Header::None,
            Line::Rule | Line::Other => {}
        }
        self.follows_a_row = is_in_a_table;
        Ok(())
    }

    fn row(&mut self, number: usize, cells: &[String], has_leading_pipe: bool, has_trailing_pipe: bool) {
        let names_a_package = || plain(&cells[0]).to_ascii_uppercase().starts_with("WP");
        let columns = match &self.header {
            Header::Ours(columns) if has_leading_pipe || columns.fits(cells, self.follows_a_row) => columns,
            Header::Ours(_) => return,
            _ if !is_standard_row(cells) => return,
            Header::None if self.log_level.is_none() => &Columns::STANDARD,
            Header::Foreign if self.log_level.is_none() && names_a_package() => &Columns::STANDARD,
            _ => return self.passed_over.push((number, cells[Columns::STANDARD.component].clone())),
        };
        self.has_table = true;
        let origin = Origin { line: Some(number), ..self.file.clone() };
        if has_leading_pipe && !has_trailing_pipe && cells.len() < columns.count {
            let message = "this row ends early; the file may be truncated";
            self.findings.push(Finding::in_file(Class::WrongShape, origin.clone(), message));
        }
        self.rows.extend(columns.row(cells, origin, &mut self.findings));
    }

    fn finish(self) -> (Vec<Row>, Vec<Finding>) {
        let Self { file, rows, mut findings, passed_over, has_table, .. } = self;
        let counted: HashSet<&str> = rows.iter().map(|row| plain(&row.component)).collect();
        for (line, component) in passed_over.iter().filter(|(_, component)| !counted.contains(plain(component))) {
            let message = format!(
                "`{component}` has a row only in a log or another table, where none is read; move it to the table"
            );
            let origin = Origin { line: Some(*line), ..file.clone() };
            findings.push(Finding::new(Class::WrongShape, Uri::new(Kind::Component, component), origin, message));
        }
        if !has_table {
            let message = "it has no table with `component` and `stage` columns, so no stage is read from it";
            findings.push(Finding::in_file(Class::WrongShape, file, message));
        }
        (rows, findings)
    }
}

/// `## audit-log` may be about a component of that name, so a hyphen parts words only in "transition-log".
fn is_log_heading(text: &str) -> bool {
    let title = text.split(['(', ':', '—', '–']).next().and_then(|title| title.split(" - ").next()).unwrap_or_default();
    let last_word = title.split_whitespace().rfind(|word| word.contains(char::is_alphabetic));
    let is_log = last_word.is_some_and(|word| LOG_HEADINGS.contains(&word))
        || title.replace(['-', '_'], " ").contains("transition log");
    is_log && !text.contains("projection")
}

/// The ledger's own tools take such a row with or without a header above it.
fn is_standard_row(cells: &[String]) -> bool {
    let made_of = |cell: &str, allowed: fn(char) -> bool| !cell.is_empty() && cell.chars().all(allowed);
    let is_name = |cell: &str| made_of(cell, |c| c.is_alphanumeric() || "_.-".contains(c));
    matches!(cells, [wp, component, stage, generation, _deps, ..]
        if is_name(plain(wp))
            && is_name(plain(component))
            && (made_of(plain(stage), |c| c.is_ascii_uppercase() || "_-".contains(c)) || plain(stage).parse::<Progress>().is_ok())
            && made_of(plain(generation), |c| c.is_ascii_digit()))
}

/// The names in a `deps` cell. The underscores of `_a, b_` are the cell's, and those of `_a_, _b_` each name's.
fn names_in(deps: &str) -> Vec<String> {
    let is_emphasised_whole = fields::split_names(deps).next().is_some_and(|first| !first.ends_with('_'));
    fields::split_names(if is_emphasised_whole { plain(deps) } else { deps }).map(String::from).collect()
}

/// Which cell holds what.
struct Columns {
    wp: Option<usize>,
    component: usize,
    stage: usize,
    generation: Option<usize>,
    deps: Option<usize>,
    count: usize,
}

impl Columns {
    const STANDARD: Self = Self { wp: Some(0), component: 1, stage: 2, generation: Some(3), deps: Some(4), count: 5 };

    /// The columns that `header` names, if it is the projection table's.
    fn named_by(header: &[String]) -> Result<Option<Self>, String> {
        let find = |names: &[&str]| header.iter().position(|cell| names.iter().any(|n| same_word(plain(cell), n)));
        let is_a_log = find(&["to", "from -> to", "from → to", "transition"]).is_some();
        let Some(component) = find(&["component", "component id", "components"]).filter(|_| !is_a_log) else {
            return Ok(None);
        };
        let wp = find(&["wp", "wp id", "work package"]);
        let generation = find(&["generation", "gen"]);
        let deps = find(&["deps", "dependencies", "depends on", "blocked by"]);
        // `component | status` alone could as well be a table of test results.
        let Some(stage) = find(&["stage"]).or_else(|| wp.or(generation).or(deps).and(find(&["status"]))) else {
            return Ok(None);
        };
        let is_repeated =
            |at: &usize| header[at + 1..].iter().any(|cell| plain(cell).eq_ignore_ascii_case(plain(&header[*at])));
        match [wp, Some(component), Some(stage), generation, deps].into_iter().flatten().find(is_repeated) {
            Some(at) => Err(format!("the column `{}` is repeated", header[at])),
            None => Ok(Some(Self { wp, component, stage, generation, deps, count: header.len() })),
        }
    }

    /// Without outer pipes, an empty last cell leaves no trace; and prose can hold a pipe.
    fn fits(&self, cells: &[String], follows_a_row: bool) -> bool {
        (follows_a_row || cells.len() + 1 >= self.count) && cells.len() > self.component.max(self.stage)
    }

    fn row(&self, cells: &[String], origin: Origin, findings: &mut Vec<Finding>) -> Option<Row> {
        let written = |column: Option<usize>| cells.get(column?).filter(|cell| !plain(cell).is_empty());
        let cell = |column| written(column).map(|cell| plain(cell));
        let Some(component) = written(Some(self.component)) else {
            if cells.iter().any(|cell| !cell.is_empty()) {
                let message = "this row names no component, so it is left out";
                findings.push(Finding::in_file(Class::WrongShape, origin, message));
            }
            return None;
        };
        let mut report = |class, message| {
            findings.push(Finding::new(class, Uri::new(Kind::Component, component), origin.clone(), message));
        };
        let progress = cell(Some(self.stage)).map(|word| {
            let (progress, unknown) = Progress::from_stage(word);
            if let Some(expected) = unknown {
                report(Class::UnknownWord, format!("`{word}` is not a known stage; {expected}"));
            }
            progress
        });
        if progress.is_none() {
            report(Class::WrongShape, format!("the row of `{component}` has no stage"));
        }
        Some(Row {
            wp: cell(self.wp).map(String::from),
            component: component.clone(),
            progress,
            generation: cell(self.generation).and_then(|generation| generation.parse().ok()),
            deps: written(self.deps).map(|deps| names_in(deps)).unwrap_or_default(),
            origin,
        })
    }
}
