//! Builds a [`Node`] tree from serde_yaml's events, with merges applied and spellings kept.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::fmt;

use project_state_base::limits;
use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde_yaml::Location;

use super::node::{Entry, Node};
use super::prescan;

/// Up to this many keys, comparing them all is quicker than hashing them.
const SMALL_MAP: usize = 24;

pub(super) struct Tree<'a> {
    pub(super) root: Node<'a>,
    pub(super) has_merges: bool,
}

/// Why a text gives no tree.
pub(super) enum Fault {
    Invalid(serde_yaml::Error),
    PastLimit { message: String, at: Option<Location> },
    SecondDocument,
}

pub(super) fn tree(text: &str) -> Result<Tree<'_>, Fault> {
    let has_odd_spellings = prescan::may_have_odd_spellings(text);
    let mut builder = Builder::new(text, has_odd_spellings, BTreeMap::new());
    let mut root = builder.only_document()?;
    if !builder.to_reread.is_empty() {
        // serde_yaml gives a scalar's spelling only to a reader that asks for text in advance. Now
        // that we know which nodes to ask about, we can.
        drop(root);
        builder = Builder::new(text, has_odd_spellings, builder.to_reread);
        root = builder.only_document()?;
    }
    Ok(Tree { root, has_merges: builder.has_merges })
}

struct Builder<'t> {
    text: &'t str,
    has_odd_spellings: bool,
    has_merges: bool,
    /// The bytes of text that may still be read.
    budget: usize,
    depth: usize,
    visited: usize,
    /// The scalars whose spelling matters, by the order in which their nodes are visited.
    to_reread: BTreeMap<usize, Typed>,
    /// Kept here because serde_yaml's error carries only a place and a sentence.
    passed_limit: Option<String>,
}

/// What serde_yaml took a scalar for.
#[derive(Clone, Copy)]
enum Typed {
    Bool(bool),
    Integer(i64),
    /// Past 64 bits it is an id in practice, and JSON readers would round it.
    HugeInteger,
    Float(f64),
}

impl Typed {
    /// The ledgers' writers speak YAML 1.1, and leave text bare that only 1.2 takes for a number:
    /// `0o7`, `1e3`, `1.5e3`, `-.5`. JSON has no infinity, and `0x1F` or `+5` may be an id.
    fn spelled(self, spelling: Cow<'_, str>) -> Node<'_> {
        let is_float = || {
            let (mantissa, exponent) = spelling.split_once(['e', 'E']).unwrap_or((&spelling, "+"));
            mantissa.contains('.')
                && !matches!(mantissa.get(..2), Some("-." | "+."))
                && exponent.starts_with(['+', '-'])
        };
        match self {
            Self::Bool(flag) => Node::Bool(flag, spelling.into()),
            Self::Integer(number) if spelling == number.to_string() => Node::Integer(number),
            Self::Float(number) if number.is_finite() && is_float() => Node::Float(number, spelling.into()),
            _ => Node::Text(spelling),
        }
    }
}

impl<'t> Builder<'t> {
    fn new(text: &'t str, has_odd_spellings: bool, to_reread: BTreeMap<usize, Typed>) -> Self {
        let budget = 2 * text.len() + limits::ALIASED_BYTES;
        Self { text, has_odd_spellings, has_merges: false, budget, depth: 0, visited: 0, to_reread, passed_limit: None }
    }

    fn only_document(&mut self) -> Result<Node<'t>, Fault> {
        let mut documents = serde_yaml::Deserializer::from_str(self.text);
        let Some(first) = documents.next() else { return Ok(Node::Null) };
        let root = self.deserialize(first).map_err(|cause| match (self.passed_limit.take(), cause.location()) {
            (Some(message), at) => Fault::PastLimit { message, at },
            // Of the errors in one document, only serde_yaml's own limit on aliases has no place.
            (None, None) => Fault::PastLimit { message: limits::too_many_aliases(), at: None },
            (None, Some(_)) => Fault::Invalid(cause),
        })?;
        if documents.next().is_some() { Err(Fault::SecondDocument) } else { Ok(root) }
    }

    fn past_limit<E: de::Error>(&mut self, message: String) -> E {
        E::custom(self.passed_limit.insert(message))
    }

    /// Notes that this node must be read again, for its spelling.
    fn mark_for_rereading<'a>(&mut self, typed: Typed) -> Node<'a> {
        self.to_reread.insert(self.visited, typed);
        Node::Null
    }

    fn descend<E: de::Error>(&mut self) -> Result<(), E> {
        self.depth += 1;
        if self.depth > limits::DEPTH { Err(self.past_limit(limits::too_deep(limits::DEPTH))) } else { Ok(()) }
    }

    /// Aliases are bounded here as well as in the guard, whose parser may not get to the end of the file.
    fn count_text<E: de::Error>(&mut self, bytes: usize) -> Result<(), E> {
        if bytes > limits::TEXT_BYTES {
            return Err(self.past_limit(limits::too_long()));
        }
        self.budget = self.budget.checked_sub(bytes).ok_or_else(|| self.past_limit(limits::too_many_aliases()))?;
        Ok(())
    }
}

impl<'a> DeserializeSeed<'a> for &mut Builder<'_> {
    type Value = Node<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Node<'a>, D::Error> {
        if self.visited > limits::VALUES {
            return Err(self.past_limit(limits::too_many_aliases()));
        }
        self.visited += 1;
        match self.to_reread.get(&self.visited) {
            None => deserializer.deserialize_any(self),
            Some(&typed) => {
                let spelling = Spelling { fault: |_: &str| None }.deserialize(deserializer)?;
                self.count_text(spelling.len()).map(|()| typed.spelled(spelling))
            }
        }
    }
}

impl<'a> Visitor<'a> for &mut Builder<'_> {
    type Value = Node<'a>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any YAML value")
    }

    fn visit_unit<E>(self) -> Result<Node<'a>, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node<'a>, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node<'a>, E> {
        Ok(if self.has_odd_spellings {
            self.mark_for_rereading(Typed::Bool(flag))
        } else {
            Node::Bool(flag, flag.to_string().into())
        })
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node<'a>, E> {
        Ok(if self.has_odd_spellings { self.mark_for_rereading(Typed::Integer(number)) } else { Node::Integer(number) })
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Node<'a>, E> {
        match number.try_into() {
            Ok(number) => self.visit_i64(number),
            Err(_) => Ok(self.mark_for_rereading(Typed::HugeInteger)),
        }
    }

    fn visit_i128<E>(self, _: i128) -> Result<Node<'a>, E> {
        Ok(self.mark_for_rereading(Typed::HugeInteger))
    }

    fn visit_u128<E>(self, _: u128) -> Result<Node<'a>, E> {
        Ok(self.mark_for_rereading(Typed::HugeInteger))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node<'a>, E> {
        Ok(self.mark_for_rereading(Typed::Float(number)))
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'a str) -> Result<Node<'a>, E> {
        self.count_text(text.len()).map(|()| Node::Text(text.into()))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node<'a>, E> {
        self.count_text(text.len()).map(|()| Node::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Node<'a>, A::Error> {
        self.descend()?;
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(&mut *self)? {
            items.push(item);
        }
        self.depth -= 1;
        Ok(Node::List(items))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Node<'a>, A::Error> {
        self.descend()?;
        let mut entries = Entries::default();
        let mut merged = Vec::new();
        while let Some(key) = map.next_key_seed(Spelling {
            fault: |key: &str| key_fault(self.text, key, entries.has(key) || key == "<<" && !merged.is_empty()),
        })? {
            self.count_text(key.len())?;
            let is_merge = key == "<<" && super::is_bare(self.text, &key);
            self.has_merges |= is_merge;
            match map.next_value_seed(&mut *self)? {
                Node::List(maps) if is_merge => merged.extend(maps),
                value if is_merge => merged.push(value),
                value => entries.push((key, value)),
            }
        }
        self.depth -= 1;
        for node in merged {
            let Node::Map(defaults) = node else { return Err(de::Error::custom("`<<` can merge only maps")) };
            for entry in defaults {
                if !entries.has(&entry.0) {
                    entries.push(entry);
                }
            }
        }
        Ok(Node::Map(entries.in_order))
    }

    /// A `!tag` means nothing to us; its content does.
    fn visit_enum<A: EnumAccess<'a>>(self, tagged: A) -> Result<Node<'a>, A::Error> {
        tagged.variant::<de::IgnoredAny>()?.1.newtype_variant_seed(self)
    }
}

#[derive(Default)]
struct Entries<'a> {
    in_order: Vec<Entry<'a>>,
    later_keys: HashSet<Cow<'a, str>>,
}

impl<'a> Entries<'a> {
    fn has(&self, key: &str) -> bool {
        self.in_order.iter().take(SMALL_MAP).any(|(known, _)| known == key) || self.later_keys.contains(key)
    }

    fn push(&mut self, entry: Entry<'a>) {
        if self.in_order.len() >= SMALL_MAP {
            self.later_keys.insert(entry.0.clone());
        }
        self.in_order.push(entry);
    }
}

fn key_fault(file: &str, key: &str, is_repeated: bool) -> Option<String> {
    // To YAML it is a letter, so the key would land in another map under another name.
    if key.starts_with(|first: char| !first.is_ascii() && first.is_whitespace()) && super::is_bare(file, key) {
        return Some("a no-break or wide space is used for indentation".into());
    }
    is_repeated.then(|| format!("the key `{key}` is repeated"))
}

/// Reads a scalar as it is spelled. A faulty key is refused here, where the error gets its line.
struct Spelling<F> {
    fault: F,
}

impl<F: Fn(&str) -> Option<String>> Spelling<F> {
    fn accept<'a, E: de::Error>(self, text: Cow<'a, str>) -> Result<Cow<'a, str>, E> {
        (self.fault)(&text).map_or(Ok(text), |fault| Err(E::custom(fault)))
    }
}

impl<'a, F: Fn(&str) -> Option<String>> DeserializeSeed<'a> for Spelling<F> {
    type Value = Cow<'a, str>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<'a, F: Fn(&str) -> Option<String>> Visitor<'a> for Spelling<F> {
    type Value = Cow<'a, str>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a plain key")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'a str) -> Result<Self::Value, E> {
        self.accept(text.into())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        self.accept(text.to_owned().into())
    }
}
