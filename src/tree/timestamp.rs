//! The timestamps of YAML 1.1.

/// Takes from `least` to `most` digits off the front.
fn digits<'a>(text: &mut &'a str, least: usize, most: usize) -> Option<&'a str> {
    let count = text.bytes().take(most).take_while(u8::is_ascii_digit).count();
    let taken;
    (taken, *text) = text.split_at(count);
    (count >= least).then_some(taken)
}

/// The same, after `mark`.
fn field<'a>(text: &mut &'a str, mark: char, least: usize, most: usize) -> Option<&'a str> {
    *text = text.strip_prefix(mark)?;
    digits(text, least, most)
}

/// The timestamp that `text` spells, as ISO 8601 has it. YAML also allows fields of one digit, and
/// blanks before the time and the zone: `2001-1-14 9:59:43.10 -5`.
pub fn iso_timestamp(text: &str) -> Option<String> {
    const BLANKS: [char; 2] = [' ', '\t'];
    let rest = &mut &*text;
    let (year, month, day) =
        (digits(rest, 4, 4)?, field(rest, '-', 1, 2)?, field(rest, '-', 1, 2)?);
    if rest.is_empty() {
        return (text.len() == 10).then(|| text.into());
    }
    let after_blanks = || Some(rest.strip_prefix(BLANKS)?.trim_start_matches(BLANKS));
    *rest = rest.strip_prefix(['T', 't']).or_else(after_blanks)?;
    let (hour, minute, second) =
        (digits(rest, 1, 2)?, field(rest, ':', 2, 2)?, field(rest, ':', 2, 2)?);
    let mut iso = format!("{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{minute}:{second}");
    if let Some(fraction) = field(rest, '.', 0, usize::MAX).filter(|it| !it.is_empty()) {
        iso.extend([".", fraction]);
    }
    *rest = rest.trim_start_matches(BLANKS);
    if matches!(*rest, "" | "Z") {
        return Some(iso + rest);
    }
    let sign = rest.chars().next().filter(|sign| matches!(sign, '+' | '-'))?;
    let hours = field(rest, sign, 1, 2)?;
    let minutes = if rest.is_empty() { "00" } else { field(rest, ':', 2, 2)? };
    rest.is_empty().then(|| format!("{iso}{sign}{hours:0>2}:{minutes}"))
}
