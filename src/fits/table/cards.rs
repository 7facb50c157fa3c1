//! The cards of a table that is written anew. Those of each column follow it to its new number.

use foldhash::HashMap;

use super::binary::Code;
use super::coding::{Coding, Conversion};
use super::outgoing::Outgoing;
use crate::Result;
use crate::fits::card::Card;
use crate::fits::encoding::zero_of;
use crate::fits::header::Header;
use crate::fits::value::Value;
use crate::ndarray::Datatype;
use crate::table::TimeFormat;

/// What the keywords of one column start with, in the standard and in common conventions.
const STEMS: &str = "TTYPE TFORM TBCOL TUNIT TSCAL TZERO TNULL TDIM TDISP TDMIN TDMAX TLMIN TLMAX \
    TDBIN TCOMM TUCD TUTYP TXTYP TDESC TCTYP TCUNI TCRVL TCDLT TCRPX TCROT TCNAM TCRDE TCSYE TCTY \
    TCUN TCRV TCDE TCRP TCNA TCRD TCSY TWCS TRPOS TRDIR CTYP CUNI CRVL CDLT CRPX CROT CTY CUN CRV \
    CDE CRP PC CD WCAX WCSN RADE EQUI";

/// What stands before and after the number of the column that `keyword` belongs to.
fn split(keyword: &str) -> Option<(&str, usize, &str)> {
    let rest = keyword.strip_suffix(|c: char| c.is_ascii_uppercase()).unwrap_or(keyword);
    let before = rest.trim_end_matches(|c: char| c.is_ascii_digit());
    let stem = before.trim_start_matches(|c: char| c.is_ascii_digit());
    // The keywords for the axes of an array in a cell start with the axis, as in `1CTYP3`.
    let needs_axis = stem.starts_with(['C', 'P']);
    let is_known = STEMS.split(' ').any(|known| known == stem) && needs_axis == (stem != before);
    let number = rest[before.len()..].parse().ok().filter(|_| is_known)?;
    Some((before, number, &keyword[rest.len()..]))
}

/// Takes the cards of each column out of `header`.
pub(super) fn take_columns(header: &mut Header) -> HashMap<usize, Vec<Card>> {
    let mut columns = HashMap::<_, Vec<_>>::default();
    header.cards.retain(|card| {
        let number = split(&card.keyword).map(|parts| parts.1);
        number.map(|number| columns.entry(number).or_default().push(card.clone())).is_none()
    });
    columns
}

/// The cards of the column `number`, given those that it had and the coding that they declared.
/// `descriptor` is the letter for a variable-length array.
pub(super) fn of_column(
    column: &Outgoing,
    number: usize,
    (old, declared): (Vec<Card>, Option<&Coding>),
    descriptor: char,
) -> Result<Vec<Card>> {
    let renumber = |card: Card| match split(&card.keyword) {
        Some((before, own, after)) if own != number => {
            Card::new(&format!("{before}{number}{after}"), &card.value, &card.comment)
        }
        _ => Ok(card),
    };
    let mut header = Header { cards: old.into_iter().map(renumber).collect::<Result<_>>()? };
    let mut put = |stem: &str, value: Option<Value>| {
        let keyword = format!("{stem}{number}");
        value.map_or(Ok(false), |value| header.set(&keyword, &value).map(|()| true)).map(|is_set| {
            header.cards.retain(|card| is_set || card.keyword != keyword);
        })
    };
    let (heading, coding) = (&column.flat.heading, &column.coding);
    let (repeat, letter) = (column.repeat(), coding.code.letter());
    let form = match &column.ragged {
        Some(ragged) => format!("{descriptor}{letter}({})", ragged.longest * repeat),
        None if repeat == 1 => letter.into(),
        None => format!("{repeat}{letter}"),
    };
    put("TTYPE", Some(Value::Text(heading.name.clone())))?;
    put("TFORM", Some(Value::Text(form)))?;
    put("TDIM", dimensions(column).map(Value::Text))?;
    put("TBCOL", None)?;
    if declared != Some(coding) {
        let zero = match (coding.conversion, &coding.physical) {
            (Conversion::Shift, &Datatype::Number(physical)) => Some(zero_of(physical)),
            _ => None,
        };
        put("TSCAL", None)?;
        put("TZERO", zero.map(Value::Integer))?;
        put("TNULL", coding.null_number().map(|null| Value::Integer(null.into())))?;
    }
    if declared.is_some_and(|declared| declared.physical != coding.physical) {
        put("TDISP", None)?;
    }
    let description = heading.description.clone().or(heading.time.as_ref().map(describe));
    for (stem, label) in [("TUNIT", heading.unit.clone()), ("TCOMM", description)] {
        if let Some(label) = label {
            put(stem, Some(label).filter(|label| !label.is_empty()).map(Value::Text))?;
        }
    }
    Ok(header.cards)
}

/// `TDIMn`, if `TFORMn` alone would give another shape.
fn dimensions(column: &Outgoing) -> Option<String> {
    let (mut axes, code) = (column.shape().to_vec(), column.coding.code);
    match (&axes[..], &column.ragged) {
        ([], _) => return None,
        (_, Some(ragged)) => axes.insert(0, ragged.longest),
        _ if code == Code::Character => axes.push(column.coding.width as u64),
        (&[length], _) if length != 1 || code == Code::Bit => return None,
        _ => {}
    }
    let lengths = Vec::from_iter(axes.iter().rev().map(u64::to_string));
    (!axes.contains(&0)).then(|| format!("({})", lengths.join(",")))
}

fn describe(time: &TimeFormat) -> String {
    let parts = [("format", &time.format), ("scale", &time.scale)];
    let parts = parts.map(|(key, name)| name.as_ref().map(|name| format!(", {key} {name}")));
    format!("time{}", String::from_iter(parts.into_iter().flatten()))
}

#[test]
fn knows_the_keywords_of_columns() {
    assert_eq!(split("TTYPE12"), Some(("TTYPE", 12, "")));
    assert_eq!(split("TCTY3A"), Some(("TCTY", 3, "A")));
    assert_eq!(split("12PC4"), Some(("12PC", 4, "")));
    assert_eq!(["TEMP1", "CD1", "CTYPE1", "TFIELDS", "1TFORM1"].map(split), [None; 5]);
}
