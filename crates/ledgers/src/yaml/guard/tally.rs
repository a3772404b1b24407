//! Adds up the size that a document has once its aliases are expanded.

use foldhash::HashMap;
use project_state_base::limits::{self, too_deep, too_long, too_many_values};

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Size {
    /// Keys and values, without the one that holds them.
    pub(super) values: usize,
    pub(super) bytes: usize,
    pub(super) depth: usize,
}

/// An anchor whose node has not ended yet.
struct OpenAnchor<'a> {
    name: &'a [u8],
    offset: usize,
    level: usize,
    before: Size,
}

#[derive(Default)]
pub(super) struct Tally<'a> {
    /// Its depth counts from the start of the innermost open anchor.
    pub(super) total: Size,
    aliased: Size,
    open: Vec<OpenAnchor<'a>>,
    anchors: HashMap<&'a [u8], Option<Size>>,
}

impl<'a> Tally<'a> {
    pub(super) fn scalar(&mut self, bytes: usize) -> Result<(), String> {
        self.total.bytes += bytes;
        if bytes > limits::TEXT_BYTES + "\"\"".len() { Err(too_long()) } else { Ok(()) }
    }

    /// Counts `values` that lie `depth` levels deep.
    pub(super) fn count(&mut self, values: usize, depth: usize) -> Result<(), String> {
        self.total.values += values;
        self.total.depth = self.total.depth.max(depth);
        match self.total {
            Size { depth, .. } if depth > limits::DEPTH => Err(too_deep(limits::DEPTH)),
            Size { values, .. } if values > limits::VALUES => Err(too_many_values(limits::VALUES)),
            _ => Ok(()),
        }
    }

    pub(super) fn anchor(&mut self, name: &'a [u8], offset: usize, level: usize) -> Result<(), String> {
        if self.anchors.insert(name, None).is_some() {
            return Err(format!("the anchor `&{}` is defined twice", name.escape_ascii()));
        }
        if self.anchors.len() > limits::ANCHORS {
            return Err(format!("it has more than the limit of {} anchors", limits::ANCHORS));
        }
        self.open.push(OpenAnchor { name, offset, level, before: self.total });
        self.total.depth = level;
        Ok(())
    }

    pub(super) fn alias(&mut self, name: &[u8], level: usize) -> Result<(), String> {
        // The parser reports an unknown one.
        let Some(size) = self.anchors.get(name) else { return Ok(()) };
        let size = size.ok_or("this alias is inside its own anchor")?;
        self.total.bytes += size.bytes;
        self.aliased.bytes += size.bytes;
        self.aliased.values += size.values;
        if self.aliased.values > limits::ALIASED_VALUES || self.aliased.bytes > limits::ALIASED_BYTES {
            return Err(limits::too_many_aliases());
        }
        self.count(size.values, level + size.depth)
    }

    /// A key or value of the collection at `level` has ended, with all that it holds.
    pub(super) fn end_value(&mut self, level: usize) {
        self.end_anchors(|anchor| anchor.level >= level);
    }

    /// What began at `offset` turns out to be a key, so an anchor there was not on the map.
    pub(super) fn end_key(&mut self, offset: usize) {
        self.end_anchors(|anchor| anchor.offset >= offset);
    }

    fn end_anchors(&mut self, has_ended: impl Fn(&OpenAnchor<'a>) -> bool) {
        while let Some(OpenAnchor { name, level, before, .. }) = self.open.pop_if(|anchor| has_ended(anchor)) {
            let Size { values, bytes, depth } = self.total;
            let depth_inside = depth.saturating_sub(level);
            let size = Size { values: values - before.values, bytes: bytes - before.bytes, depth: depth_inside };
            self.anchors.insert(name, Some(size));
            self.total.depth = depth.max(before.depth);
        }
    }
}
