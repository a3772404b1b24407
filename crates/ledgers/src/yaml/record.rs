//! Typed access to hand-written YAML. A value of the wrong shape becomes a finding, not an error,
//! so one bad node hides nothing else in its file.

use std::borrow::Cow;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use project_state_base::{Code, Error, Place, Result, both, limits};

use super::{Node, Yaml};
use crate::Source;
use crate::model::{Class, Finding, Origin, UnknownWord};
use crate::source::{Lines, pointer_to};

/// A parsed file, and the findings made while reading it.
pub(crate) struct Document<'a> {
    path: Arc<str>,
    lines: &'a Lines<'a>,
    findings: Mutex<Vec<Finding>>,
}

impl Document<'_> {
    /// Parses `source`, whose top level is a map or empty, and lets `read` go through it.
    pub(crate) fn read<T>(source: &Source, read: impl FnOnce(Record<'_>) -> Result<T>) -> Result<(T, Vec<Finding>)> {
        let yaml = Yaml::of(source.input())?;
        let root = yaml.tree()?.root;
        if !matches!(root, Node::Map(_) | Node::Null) {
            let cause = format!("its top level is {}, not a map", root.shape());
            let next_step = "write the ledger as `key: value` pairs, or restore it from version control";
            return Err(Error::new(Code::LedgerInvalid, cause, next_step).at(Place::at(source.path(), 1, 1)));
        }
        let lines = Lines::of(&yaml.text);
        let document = Document { path: source.path().into(), lines: &lines, findings: Mutex::default() };
        let value = read(Record {
            document: &document,
            node: &root,
            pointer: "".into(),
            line: None,
            subject: None,
            is_item: false,
        })?;
        let findings = std::mem::take(&mut *document.findings());
        Finding::require_few(&findings).map(|()| (value, findings))
    }

    fn findings(&self) -> MutexGuard<'_, Vec<Finding>> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A node, with its place in its file.
#[derive(Clone)]
pub(crate) struct Record<'a> {
    document: &'a Document<'a>,
    pub(crate) node: &'a Node<'a>,
    pointer: Arc<str>,
    line: Option<usize>,
    subject: Option<Arc<str>>,
    /// Whether it is an item of a list, and so has no key.
    pub(crate) is_item: bool,
}

impl<'a> Record<'a> {
    /// Makes `subject` the subject of the findings on this record and inside it.
    pub(crate) fn about(self, subject: &str) -> Self {
        Self { subject: Some(subject.into()), ..self }
    }

    pub(crate) fn origin(&self) -> Origin {
        Origin { path: self.document.path.clone(), line: self.line, jsonpointer: Some(self.pointer.clone()) }
    }

    /// The origin of `part`, a node inside this one, without the cost of a pointer of its own.
    pub(crate) fn origin_of(&self, part: &Node<'_>) -> Origin {
        Origin { line: self.line_of(part.first_text()), ..self.origin() }
    }

    pub(crate) fn report(&self, class: Class, message: String) {
        let subject = self.subject.as_ref().unwrap_or(&self.document.path);
        let mut findings = self.document.findings();
        // One past the limit is enough to have the file refused.
        if findings.len() <= limits::FINDINGS {
            findings.push(Finding::new(class, subject, self.origin(), message));
        }
    }

    /// Refuses the file if this list or map of components declares too many entities.
    pub(crate) fn require_few_entities(&self) -> Result<()> {
        let with_capabilities =
            |component: &Node<'_>| 1 + component.get("capabilities").map_or(0, |group| group.children().count());
        if self.node.children().map(with_capabilities).sum::<usize>() <= limits::ENTITIES {
            return Ok(());
        }
        let error = Error::new(Code::LedgerInvalid, limits::too_many_entities(), "split the project");
        Err(error.at((&self.origin()).into()))
    }

    pub(crate) fn wrong_shape(&self, expected: &str) {
        self.report(Class::WrongShape, format!("`{}` is {}; expected {expected}", self.pointer, self.node.shape()));
    }

    /// Reports a whole file that holds nothing, which is most likely one that was cut short.
    pub(crate) fn expect_content(&self) {
        if self.node.children().next().is_none() {
            self.report(Class::WrongShape, "it is empty, so nothing is read from it".into());
        }
    }

    /// The value at `key`, unless it is absent or null.
    pub(crate) fn field(&self, key: &str) -> Option<Self> {
        let (key, node) = self.node.entry(key).filter(|(_, node)| *node != Node::Null)?;
        Some(self.child(key, node, Some(key)))
    }

    /// This record if it is a map.
    pub(crate) fn into_map(self) -> Option<Self> {
        self.expect(matches!(self.node, Node::Map(_)).then_some(()), "a map").map(|()| self)
    }

    /// The scalar at `key`, as it is spelled.
    pub(crate) fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.typed(key, "text", Node::spelling)
    }

    pub(crate) fn number(&self, key: &str) -> Option<u64> {
        self.typed(key, "a whole number", |node| node.spelling()?.parse().ok())
    }

    /// The boolean at `key`, in any YAML 1.1 spelling; false if absent.
    pub(crate) fn flag(&self, key: &str) -> bool {
        self.typed(key, "true or false", Node::flag).unwrap_or(false)
    }

    /// The word at `key`, from a closed vocabulary.
    pub(crate) fn word<W: FromStr<Err = UnknownWord>>(&self, key: &str) -> Option<W> {
        let text = self.text(key).filter(|text| !text.trim().is_empty())?;
        text.parse().inspect_err(|expected| self.unknown_word(key, &text, expected)).ok()
    }

    pub(crate) fn unknown_word(&self, key: &str, word: &str, expected: &UnknownWord) {
        let message = format!("`{word}` is not a known {key}; {expected}");
        self.field(key).as_ref().unwrap_or(self).report(Class::UnknownWord, message);
    }

    /// The items of the list at `key`.
    pub(crate) fn items(&self, key: &str) -> Vec<Self> {
        let Some(list) = self.field(key) else { return Vec::new() };
        let items = if let Node::List(items) = list.node { Some(list.numbered(items).collect()) } else { None };
        list.expect(items, "a list").unwrap_or_default()
    }

    /// This map's entries; none if it is no map.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = if let Node::Map(entries) = self.node { entries.as_slice() } else { &[] };
        entries.iter().map(|(key, node)| (key.as_ref(), self.child(key, node, Some(key))))
    }

    /// The nodes at `key` with their names: a map by name, or a list of names or of maps that
    /// carry their name under one of `name_keys`.
    pub(crate) fn named(&self, key: &str, name_keys: &[&str]) -> Vec<(Cow<'a, str>, Self)> {
        let Some(group) = self.field(key) else { return Vec::new() };
        match group.node {
            Node::Map(_) => group.entries().map(|(name, record)| (name.into(), record)).collect(),
            Node::List(items) => group.numbered(items).filter_map(|item| Some((item.name(name_keys)?, item))).collect(),
            _ => group.expect(None, "a list or a map").unwrap_or_default(),
        }
    }

    /// Reads each of the [`Self::named`] nodes, on two cores. Results and findings keep the file's order.
    pub(crate) fn read_named<T: Send>(
        &self,
        key: &str,
        name_keys: &[&str],
        read: impl Fn(&str, Record<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let read_part = |part: &[(Cow<'a, str>, Self)]| {
            let document =
                Document { path: (*self.document.path).into(), findings: Mutex::default(), ..*self.document };
            let read =
                |(name, record): &(Cow<'a, str>, Self)| read(name, Record { document: &document, ..record.clone() });
            let values = part.iter().map(read).collect::<Result<Vec<T>>>()?;
            let findings = std::mem::take(&mut *document.findings());
            Result::Ok((values, findings))
        };
        let named = self.named(key, name_keys);
        let (first, second) = named.split_at(named.len() / 2);
        let (second, first) = both(|| read_part(second), || read_part(first));
        let ((mut values, findings), (later_values, later_findings)) = (first?, second?);
        values.extend(later_values);
        self.document.findings().extend(findings.into_iter().chain(later_findings));
        Ok(values)
    }

    fn name(&self, name_keys: &[&str]) -> Option<Cow<'a, str>> {
        let name = name_keys.iter().find_map(|key| self.node.get(key)).unwrap_or(self.node).spelling();
        let name = name.filter(|name| !name.trim().is_empty());
        if name.is_none() {
            let keys = name_keys.join("` or `");
            self.report(Class::WrongShape, format!("`{}` has no `{keys}`, so it is left out", self.pointer));
        }
        name
    }

    fn numbered(&self, items: &'a [Node<'a>]) -> impl Iterator<Item = Self> {
        items
            .iter()
            .enumerate()
            .map(|(index, node)| Self { is_item: true, ..self.child(index, node, node.first_text()) })
    }

    fn typed<T>(&self, key: &str, expected: &str, read: impl FnOnce(&'a Node<'a>) -> Option<T>) -> Option<T> {
        read(self.node.get(key)?).or_else(|| self.field(key)?.expect(None, expected))
    }

    fn expect<T>(&self, value: Option<T>, expected: &str) -> Option<T> {
        if value.is_none() {
            self.wrong_shape(expected);
        }
        value
    }

    fn line_of(&self, text: Option<&str>) -> Option<usize> {
        text.and_then(|text| self.document.lines.number(text)).or(self.line)
    }

    fn child(&self, segment: impl Display, node: &'a Node<'a>, start: Option<&str>) -> Self {
        Self {
            document: self.document,
            node,
            pointer: pointer_to(&self.pointer, segment).into(),
            line: self.line_of(start),
            subject: self.subject.clone(),
            is_item: false,
        }
    }
}
