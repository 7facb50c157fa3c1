//! BloscLZ, Blosc's own codec: literal runs and matches, each behind a control byte.

/// Matches beyond this distance give it in two more bytes.
const NEAR: usize = 0x1fff;

/// Decodes a stream. `None` if it is damaged or does not just fill `out`.
pub fn decode(mut stored: &[u8], out: &mut [u8]) -> Option<()> {
    let next = |stored: &mut &[u8]| stored.split_off_first().map(|&byte| usize::from(byte));
    let mut filled = 0;
    // The first control byte always starts literals.
    let mut control = next(&mut stored)? & 31;
    loop {
        let (kind, low_bits) = (control >> 5, control & 31);
        if kind == 0 {
            let literals = stored.split_off(..=low_bits)?;
            out.get_mut(filled..filled + literals.len())?.copy_from_slice(literals);
            filled += literals.len();
        } else {
            let mut len = kind + 2;
            let mut goes_on = kind == 7;
            while goes_on {
                let more = next(&mut stored)?;
                len += more;
                goes_on = more == 255;
            }
            let mut distance = low_bits << 8 | next(&mut stored)?;
            if distance == NEAR {
                distance += next(&mut stored)? << 8 | next(&mut stored)?;
            }
            let from = filled.checked_sub(distance + 1)?;
            let end = Some(filled + len).filter(|&end| end <= out.len())?;
            // A match may overlap itself; then each copy doubles what the next can take.
            while filled < end {
                let count = (filled - from).min(end - filled);
                out.copy_within(from..from + count, filled);
                filled += count;
            }
        }
        match next(&mut stored) {
            Some(byte) => control = byte,
            None => return (filled == out.len()).then_some(()),
        }
    }
}
