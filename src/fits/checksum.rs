//! `DATASUM` and `CHECKSUM`, and the CRC-32 that shows whether an HDU was edited.

use super::card::Card;
use super::header::Header;
use super::value::Value;
use crate::Result;

/// Whether the header has cards that an edit of the HDU would make wrong.
pub(super) fn has_checksums(header: &Header) -> bool {
    header.get("CHECKSUM").or(header.get("DATASUM")).is_some()
}

/// The checksum that an HDU fails. `CHECKSUM` covers the data too, so it fails with `DATASUM`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub(super) enum Failed {
    Datasum,
    Checksum,
}

/// Both sums of a run of bytes.
#[derive(Clone, Default)]
pub(super) struct Sums {
    crc: crc32fast::Hasher,
    /// The ones' complement sum of big-endian 32-bit words.
    sum: u32,
    size: u64,
}

fn fold(mut sum: u64) -> u32 {
    while sum >> 32 != 0 {
        sum = (sum & 0xffff_ffff) + (sum >> 32);
    }
    sum as u32
}

impl Sums {
    /// The sums of less than 16 GiB.
    pub fn of(bytes: &[u8]) -> Self {
        let (words, rest) = bytes.as_chunks();
        let last = std::array::from_fn(|index| rest.get(index).copied().unwrap_or(0));
        let sum = add_words(words) + u64::from(u32::from_be_bytes(last));
        let mut crc = crc32fast::Hasher::new();
        crc.update(bytes);
        Self { crc, sum: fold(sum), size: bytes.len() as u64 }
    }

    /// Takes in the bytes that follow.
    pub fn append(&mut self, next: &Self) {
        let shifted = next.sum.rotate_right(8 * (self.size % 4) as u32);
        self.sum = fold(u64::from(self.sum) + u64::from(shifted));
        self.crc.combine(&next.crc);
        self.size += next.size;
    }

    /// The CRC-32 of the cards of `header`, followed by these bytes.
    pub fn crc_after(&self, header: &Header) -> u32 {
        let mut crc = Self::of(&header.to_bytes()).crc;
        crc.combine(&self.crc);
        crc.finalize()
    }

    /// The checksum keyword of `header` that these data and the bytes around them contradict.
    /// Writers that compute none leave spaces or zeros.
    pub fn failed(&self, header: &Header, ending: &[u8], padding: &[u8]) -> Option<Failed> {
        let stated = |keyword| {
            let text = header.get(keyword)?.to_string();
            let text = text.trim_matches(['\'', ' ']);
            text.contains(|character| character != '0').then(|| text.parse::<u32>().ok())
        };
        let mut data = self.clone();
        data.append(&Self::of(padding));
        let mut all = Self::of(&[&header.to_bytes(), ending].concat());
        all.append(&data);
        let is_wrong = stated("CHECKSUM").is_some() && all.sum != u32::MAX;
        let fails_data = match stated("DATASUM") {
            Some(sum) => sum != Some(data.sum),
            // One that was left blank cannot show that only the header was changed.
            None => is_wrong && header.get("DATASUM").is_some() && data.sum != 0,
        };
        if fails_data { Some(Failed::Datasum) } else { is_wrong.then_some(Failed::Checksum) }
    }

    /// As [`Sums::stamp`], but a checksum that had failed stays, so that it goes on failing.
    pub fn restamp(&self, header: &mut Header, failed: Option<Failed>) -> Result<()> {
        match failed {
            None => self.stamp(header),
            Some(Failed::Checksum) => self.stamp_data(header),
            Some(Failed::Datasum) => Ok(()),
        }
    }

    fn stamp_data(&self, header: &mut Header) -> Result<()> {
        put(header, "DATASUM", self.sum.to_string(), "data unit checksum")
    }

    /// Brings the checksum cards that `header` has up to date, given the sums of its padded data.
    pub fn stamp(&self, header: &mut Header) -> Result<()> {
        self.stamp_data(header)?;
        put(header, "CHECKSUM", "0".repeat(16), "HDU checksum")?;
        let mut all = Self::of(&header.to_records());
        all.append(self);
        put(header, "CHECKSUM", spell(!all.sum), "HDU checksum")
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn add_words(words: &[[u8; 4]]) -> u64 {
    words.iter().map(|&word| u64::from(u32::from_be_bytes(word))).sum()
}

/// Rewrites a card that is there. Its old comment would carry the old date.
fn put(header: &mut Header, keyword: &str, text: String, comment: &str) -> Result<()> {
    let value = Value::Text(text);
    if let Some(card) = header.cards.iter_mut().find(|card| card.keyword == keyword) {
        *card = Card::new(keyword, &value, comment)?;
        header.set(keyword, &value)?;
    }
    Ok(())
}

/// The 16 letters and digits that add `sum` to a header in place of as many zeros.
fn spell(sum: u32) -> String {
    let columns = sum.to_be_bytes().map(|byte| {
        let mut parts = [b'0' + byte / 4; 4];
        parts[0] += byte % 4;
        for pair in parts.chunks_mut(2) {
            while !pair.iter().all(u8::is_ascii_alphanumeric) {
                pair[0] += 1;
                pair[1] -= 1;
            }
        }
        parts
    });
    // The value starts in column 12, one byte before a word does.
    (0..16).map(|at| (at + 15) % 16).map(|at| char::from(columns[at % 4][at / 4])).collect()
}
