//! What numpy takes between brackets: indices, ranges and an ellipsis.

use std::str::FromStr;

use asdf::ndarray::Slice;
use asdf::{Array, Error, Result};

use crate::cli::streams::refusal;

/// A part of an array.
#[derive(Clone)]
pub struct Selection(Vec<Term>);

#[derive(Clone, Copy, PartialEq)]
enum Term {
    /// One index, which drops its axis.
    Index(i64),
    Range {
        start: Option<i64>,
        stop: Option<i64>,
        step: i64,
    },
    Ellipsis,
}

const ALL: Term = Term::Range { start: None, stop: None, step: 1 };

impl FromStr for Selection {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.strip_prefix('[').and_then(|it| it.strip_suffix(']')).unwrap_or(text);
        let terms = text.strip_suffix(',').unwrap_or(text).split(',').map(str::trim).map(|term| {
            let cause = format_args!("{term:?} is not an index, start:stop:step or ...");
            Term::parse(term).ok_or_else(|| refusal(cause))
        });
        terms.collect::<Result<_>>().map(Self)
    }
}

impl Term {
    fn parse(text: &str) -> Option<Self> {
        if text == "..." {
            return Some(Self::Ellipsis);
        }
        let bound = |it: &str| if it.is_empty() { Some(None) } else { it.parse().ok().map(Some) };
        match text.split(':').map(str::trim).map(bound).collect::<Option<Vec<_>>>()?[..] {
            [index] => index.map(Self::Index),
            [start, stop] => Some(Self::Range { start, stop, step: 1 }),
            [start, stop, step] => Some(Self::Range { start, stop, step: step.unwrap_or(1) }),
            _ => None,
        }
    }

    fn resolve(self, axis: usize, length: u64) -> Result<Slice> {
        let length = i128::from(length);
        let from_start = |index: i64| i128::from(index) + if index < 0 { length } else { 0 };
        match self {
            Self::Index(index) if (0..length).contains(&from_start(index)) => {
                Ok(Slice::run(from_start(index) as u64, 1))
            }
            Self::Index(index) => Err(refusal(format_args!(
                "index {index} is outside axis {axis}, of length {length}"
            ))),
            Self::Range { step: 0, .. } => Err(refusal("the step of a slice cannot be zero")),
            Self::Range { start, stop, step } => {
                let (first, end) = if step > 0 { (0, length) } else { (length - 1, -1) };
                let clamp = |bound| from_start(bound).clamp(first.min(end), first.max(end));
                let (start, stop) = (start.map_or(first, clamp), stop.map_or(end, clamp));
                let span = ((stop - start) * i128::from(step.signum())).max(0) as u64;
                let count = span.div_ceil(step.unsigned_abs());
                Ok(Slice { start: start.max(0) as u64, count, step })
            }
            Self::Ellipsis => Err(refusal("a slice can have only one ...")),
        }
    }
}

impl Selection {
    /// The indices that it takes of a single axis.
    pub fn along(&self, length: u64) -> Result<Slice> {
        match self.0[..] {
            [term] => term.resolve(0, length),
            _ => Err(refusal("rows are chosen by one index or one start:stop:step")),
        }
    }

    /// The view that numpy would give.
    pub fn apply(&self, array: &Array) -> Result<Array> {
        let (shape, mut terms) = (&array.form.shape, self.0.clone());
        let gap = terms.iter().position(|&term| term == Term::Ellipsis);
        let given = terms.len() - usize::from(gap.is_some());
        let too_many = || refusal(format_args!("{given} indices for an array of shape {shape:?}"));
        let rest = shape.len().checked_sub(given).ok_or_else(too_many)?;
        terms.splice(gap.map_or(given..given, |at| at..at + 1), vec![ALL; rest]);

        let slices = terms.iter().zip(shape).enumerate();
        let slices = slices.map(|(axis, (term, &length))| term.resolve(axis, length));
        let slices = slices.collect::<Result<Vec<_>>>()?;
        let kept = terms.iter().zip(&slices).filter(|(term, _)| !matches!(term, Term::Index(_)));
        array.slice(&slices)?.reshape(&Vec::from_iter(kept.map(|(_, slice)| slice.count)))
    }
}
