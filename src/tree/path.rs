//! Slash-separated paths: `a/b/0`, `a/[-1]`, `'key/with/slashes'/c`.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Form, Kind, Label, MAX_DEPTH, MAX_PADDING, NodeId, Scalar, Style, Tree};
use crate::{ErrorKind, Result};

/// One component of a path.
#[derive(Clone, Copy, Debug)]
pub(super) enum Step<'a> {
    /// A key under a mapping and, if it is an integer, an index under a sequence.
    Bare(&'a str),
    Quoted(&'a str),
    Bracketed(i64),
}

impl<'a> Step<'a> {
    /// Whether a set may make this step. `a[1]` is more likely a slip for `a/[1]` than a new key.
    fn is_settable(&self) -> bool {
        !matches!(self, Step::Bare(key) if key.bytes().any(|byte| b"'\"[]".contains(&byte)))
    }

    #[inline]
    pub fn key(self) -> Option<&'a str> {
        match self {
            Step::Bare(key) | Step::Quoted(key) => Some(key),
            Step::Bracketed(_) => None,
        }
    }

    #[inline]
    pub fn index(self) -> Option<i64> {
        match self {
            Step::Bare(text) => parse_index(text),
            Step::Quoted(_) => None,
            Step::Bracketed(index) => Some(index),
        }
    }

    /// The position in a sequence of `len` items, which may lie past its end.
    #[inline]
    pub fn position(self, len: usize) -> Option<usize> {
        let index = self.index()?;
        usize::try_from(if index < 0 { index + len as i64 } else { index }).ok()
    }
}

#[inline]
fn parse_index(text: &str) -> Option<i64> {
    match text.parse() {
        Ok(index) => Some(index),
        Err(error) => {
            let digits = || text.bytes().skip(1).all(|byte| byte.is_ascii_digit());
            (*error.kind() == std::num::IntErrorKind::PosOverflow && digits()).then_some(i64::MAX)
        }
    }
}

/// The steps of a path; a malformed one is `None`.
pub(super) struct Steps<'a>(pub &'a str);

impl<'a> Iterator for Steps<'a> {
    type Item = Option<Step<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let start = self.0.bytes().position(|byte| byte != b'/' && !byte.is_ascii_whitespace())?;
        let split = split_step(&self.0[start..]);
        self.0 = split.map_or("", |(_, rest)| rest);
        Some(split.map(|(step, _)| step))
    }
}

/// The position of the first `/`, or the length. Keys are too short to repay a call to `memchr`.
#[inline(always)]
fn next_slash(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let differences = u64::from_le_bytes(*word) ^ (ONES * u64::from(b'/'));
        let zeros = differences.wrapping_sub(ONES) & !differences & (ONES << 7);
        if zeros != 0 {
            return 8 * index + zeros.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + tail.iter().position(|&byte| byte == b'/').unwrap_or(tail.len())
}

/// The first step of a path that starts with one, and the rest.
#[inline(always)]
fn split_step(path: &str) -> Option<(Step<'_>, &str)> {
    let bytes = path.as_bytes();
    match bytes[0] {
        quote @ (b'\'' | b'"') => {
            let closes =
                |&at: &usize| bytes[at] == quote && matches!(bytes.get(at + 1), None | Some(b'/'));
            let end = (1..bytes.len()).find(closes)?;
            Some((Step::Quoted(&path[1..end]), &path[end + 1..]))
        }
        b'[' => {
            let (step, rest) = path.split_once('/').unwrap_or((path, ""));
            let index = step[1..].trim_ascii_end().strip_suffix(']')?.trim_ascii();
            Some((Step::Bracketed(parse_index(index)?), rest))
        }
        _ => {
            let (key, rest) = path.split_at(next_slash(bytes));
            Some((Step::Bare(key), rest))
        }
    }
}

/// Appends a key, in quotes unless it is a simple name.
fn push_quoted_if_odd(path: &mut String, key: &str) {
    let starts_well = key.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if starts_well && key.bytes().all(super::tags::is_name_byte) {
        path.push_str(key);
    } else {
        let quote = if key.contains("\"/") { "'" } else { "\"" };
        path.extend([quote, key, quote]);
    }
}

/// The components of a path, without their quotes and brackets.
pub fn split_path(path: &str) -> Result<Vec<Cow<'_, str>>> {
    let malformed = || ErrorKind::InvalidArgument.because(format_args!("malformed path {path:?}"));
    (Steps(path).map(|step| match step.ok_or_else(malformed)? {
        Step::Bare(key) | Step::Quoted(key) => Ok(key.into()),
        Step::Bracketed(index) => Ok(index.to_string().into()),
    }))
    .collect()
}

/// The absolute path through `labels`, as [`Tree::lookup`] reads it.
pub fn join_path(labels: &[Label<'_>]) -> String {
    let mut path = String::from(if labels.is_empty() { "/" } else { "" });
    for label in labels {
        path.push('/');
        match *label {
            Label::Key(key) => push_quoted_if_odd(&mut path, key),
            Label::Index(index) => path.push_str(itoa::Buffer::new().format(index)),
        }
    }
    path
}

impl Tree {
    /// The node at `path` under `from`; `None` for a miss or a malformed path.
    pub fn lookup(&self, from: NodeId, path: &str) -> Option<NodeId> {
        Steps(path).try_fold(from, |node, step| self.follow(node, step?))
    }

    #[inline(always)]
    pub(super) fn follow(&self, node: NodeId, step: Step<'_>) -> Option<NodeId> {
        if self.kind(node) == Kind::Mapping {
            return self.get(node, step.key()?);
        }
        let items = self.items(node);
        items.get(self.position_of(items, step)?).copied()
    }

    /// The absolute path of the place that defines the node; `None` if it is detached.
    ///
    /// With `quote_odd_keys`, keys such as `"0"` and `"a b"` stand in quotes.
    pub fn path_of(&self, node: NodeId, quote_odd_keys: bool) -> Option<String> {
        let mut lineage = SmallVec::<[(NodeId, NodeId); 16]>::new();
        let mut child = node;
        while child != self.root {
            let parent = self.parent(child)?;
            lineage.push((parent, child));
            child = parent;
        }
        let mut path = String::with_capacity(64);
        for &(parent, child) in lineage.iter().rev() {
            path.push('/');
            if self.kind(parent) == Kind::Sequence {
                let index = self.position_in(self.items(parent), child, |&item| item == child)?;
                path.push_str(itoa::Buffer::new().format(index));
                continue;
            }
            let entries = self.own_entries(parent);
            let at =
                self.position_in(entries, child, |entry| entry.1 == child || entry.0 == child)?;
            match self.text(entries[at].0).unwrap_or("?") {
                key if quote_odd_keys => push_quoted_if_odd(&mut path, key),
                key => path.push_str(key),
            }
        }
        if path.is_empty() {
            path.push('/');
        }
        Some(path)
    }

    /// Puts `value` at `path` under `from`, replacing what is there and making missing parents.
    ///
    /// An index makes a sequence padded with nulls, but a bare integer as the second component makes
    /// a mapping. The empty path under the root replaces the root. A failure changes nothing.
    pub fn set_path(&mut self, from: NodeId, path: &str, value: NodeId) -> Result<()> {
        self.replace_path(from, path, value).map(drop)
    }

    /// As [`Tree::set_path`], and returns the value that was in a container there.
    pub(crate) fn replace_path(
        &mut self,
        from: NodeId,
        path: &str,
        value: NodeId,
    ) -> Result<Option<NodeId>> {
        // The usual case, a single key, has no steps to check first.
        let mut steps = Steps(path);
        if let (Some(Some(step @ Step::Bare(_))), None) = (steps.next(), steps.next())
            && step.is_settable()
            && self.kind(from) == Kind::Mapping
        {
            self.reserve_in(from, 1, path.len())?;
            return Ok(self.set_step(from, step, value));
        }
        let fail =
            |kind: ErrorKind, why: &str| kind.because(format_args!("cannot set {path:?}: {why}"));
        let steps: Option<SmallVec<[Step<'_>; 8]>> = Steps(path).take(MAX_DEPTH + 1).collect();
        let steps = steps.filter(|steps| steps.iter().all(Step::is_settable));
        let steps = steps.ok_or_else(|| fail(ErrorKind::NotFound, "the path is malformed"))?;
        if steps.len() > MAX_DEPTH {
            return Err(fail(ErrorKind::OverLimit, "the path has too many components"));
        }
        if steps.is_empty() {
            if from != self.root {
                return Err(fail(ErrorKind::NotFound, "the path is empty"));
            }
            self.set_root(value);
            return Ok(None);
        }

        let (mut container, mut known) = (from, 0);
        while known + 1 < steps.len()
            && let Some(child) = self.follow(container, steps[known])
        {
            (container, known) = (child, known + 1);
        }
        let existing = self.kind(container);
        let kind_for = |at: usize| match steps[at] {
            _ if at == known => existing,
            Step::Bare(_) if at == 1 => Kind::Mapping,
            step if step.index().is_some() => Kind::Sequence,
            _ => Kind::Mapping,
        };

        let mut padding = 0usize;
        for (at, step) in steps.iter().enumerate().skip(known) {
            let len = if at == known { self.items(container).len() } else { 0 };
            match (kind_for(at), step.key()) {
                (Kind::Scalar, _) => {
                    return Err(fail(ErrorKind::TypeMismatch, "a scalar is in the way"));
                }
                (Kind::Mapping, None) => {
                    return Err(fail(ErrorKind::NotFound, "a mapping has no indices"));
                }
                (Kind::Mapping, Some(_)) => {}
                (Kind::Sequence, _) => {
                    let position = step.position(len);
                    let position = position
                        .ok_or_else(|| fail(ErrorKind::NotFound, "a sequence has no such item"))?;
                    padding = padding.saturating_add(position.saturating_sub(len));
                }
            }
        }
        if padding > MAX_PADDING {
            return Err(fail(
                ErrorKind::OverLimit,
                "an index lies too far past the end of its sequence",
            ));
        }

        self.reserve(2 * steps.len() + padding, path.len() + padding * "null".len())?;
        self.reserve_in(container, 1 + padding, path.len())?;
        let last = steps.len() - 1;
        for at in known..last {
            let child = self.add_container(kind_for(at + 1), None, Style::Auto);
            self.set_step(container, steps[at], child);
            container = child;
        }
        Ok(self.set_step(container, steps[last], value))
    }

    /// Carries out a step that is known to suit its container, and returns what it replaces.
    fn set_step(&mut self, container: NodeId, step: Step<'_>, child: NodeId) -> Option<NodeId> {
        if let (Kind::Mapping, Some(key)) = (self.kind(container), step.key()) {
            let integer =
                step.index().is_some_and(|index| itoa::Buffer::new().format(index) == key);
            let form = if integer { Form::Plain } else { Form::String };
            return self.put(container, usize::MAX, key, form, child);
        }
        let len = self.items(container).len();
        let position = step.position(len).unwrap_or(len);
        if position < len {
            return self.replace_item(container, position, child);
        }
        for _ in len..position {
            let null = self.add_scalar(Scalar::Null);
            self.push(container, null);
        }
        self.push(container, child);
        None
    }
}
