//! Prints part of a tree as JSON, which has no aliases: each is written out.

use std::io::Write;

use asdf::tree::{Kind, Label, NodeId, Tree};
use asdf::{ErrorKind, Result, Scalar};

use crate::cli::streams::{Out, refusal, write_json};

/// The most values that aliases may repeat.
const REPEATS: usize = 4_000_000;

pub fn print(out: &mut Out, tree: &Tree, top: NodeId) -> Result<()> {
    match tree.outline(top, REPEATS).find_map(|row| row.cut) {
        Some(asdf::tree::Cut::Cycle) => {
            return Err(refusal(
                "JSON cannot hold a cycle of aliases; without --json, YAML shows it",
            ));
        }
        Some(_) => {
            let cause = format_args!(
                "aliases repeat more than {REPEATS} values; without --json, YAML shows them"
            );
            return Err(ErrorKind::OverLimit.because(cause));
        }
        None => {}
    }
    // What closes each container that is open.
    let mut closers = Vec::new();
    value(out, tree, top, &mut closers)?;
    let mut is_first = true;
    for row in tree.outline(top, REPEATS) {
        close(out, &mut closers, row.depth + 1)?;
        write!(out, "{}\n{:2$}", if is_first { "" } else { "," }, "", 2 * closers.len())?;
        if let Label::Key(key) = row.label {
            scalar(out, Scalar::Str(key))?;
            out.write_all(b": ")?;
        }
        value(out, tree, row.node, &mut closers)?;
        is_first = tree.len(row.node) > 0;
    }
    close(out, &mut closers, 0)?;
    Ok(out.write_all(b"\n")?)
}

/// Prints a value, but of a container with children only its start.
fn value(out: &mut Out, tree: &Tree, node: NodeId, closers: &mut Vec<char>) -> Result<()> {
    let (opener, closer) = match (tree.scalar(node), tree.text(node)) {
        (Some(Scalar::HugeInt(_)), Some(digits)) if is_decimal(digits) => {
            return Ok(out.write_all(digits.as_bytes())?);
        }
        (Some(value), _) => return scalar(out, value),
        _ if tree.kind(node) == Kind::Mapping => ('{', '}'),
        _ => ('[', ']'),
    };
    if tree.len(node) == 0 {
        return Ok(write!(out, "{opener}{closer}")?);
    }
    closers.push(closer);
    Ok(write!(out, "{opener}")?)
}

fn is_decimal(integer: &str) -> bool {
    let digits = integer.strip_prefix('-').unwrap_or(integer);
    !digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// Ends containers until only `open` are left.
fn close(out: &mut Out, closers: &mut Vec<char>, open: usize) -> Result<()> {
    while closers.len() > open
        && let Some(closer) = closers.pop()
    {
        write!(out, "\n{:1$}{closer}", "", 2 * closers.len())?;
    }
    Ok(())
}

pub fn scalar(out: &mut Out, value: Scalar<'_>) -> Result<()> {
    let number = match value {
        Scalar::Str(text) => return string(out, text),
        Scalar::Float(number) | Scalar::HugeInt(number) => number,
        Scalar::Float32(number) => number.into(),
        _ => 0.0,
    };
    match number {
        f64::INFINITY => string(out, "Infinity"),
        f64::NEG_INFINITY => string(out, "-Infinity"),
        _ if number.is_nan() => string(out, "NaN"),
        _ => Ok(value.write_in_flow(out)?),
    }
}

fn string(out: &mut Out, text: &str) -> Result<()> {
    write_json(out, &text.into())
}
