//! Seeded properties of cards and of whole files. `capi-tests/test_fits*.py` has astropy's view.

use fastrand::Rng;

use super::card::Card;
use super::checksum::Sums;
use super::encoding::Encoding;
use super::header::Header;
use super::value::{Value, printable};
use super::{CARD, Input, export, import, padding_size};
use crate::file::File;
use crate::ndarray::Number;

fn text(rng: &mut Rng, alphabet: &str, longest: usize) -> String {
    let alphabet: Vec<_> = alphabet.chars().collect();
    (0..rng.usize(..=longest)).map(|_| alphabet[rng.usize(..alphabet.len())]).collect()
}

fn real(rng: &mut Rng) -> f64 {
    Some(f64::from_bits(rng.u64(..))).filter(|real| real.is_finite()).unwrap_or(1.0)
}

#[test]
fn a_new_card_is_printable_and_reads_back() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..3000 {
        let keyword = format!("K{}Y", text(&mut rng, "AB1 _.", 12));
        let value = match rng.u8(..8) {
            0 => Value::Undefined,
            1 => Value::Logical(rng.bool()),
            2 => Value::Integer(rng.i64(..).into()),
            3 => Value::Real(real(&mut rng)),
            4 => Value::Complex([real(&mut rng), real(&mut rng)]),
            _ => Value::Text(text(&mut rng, "ab''&& /=\né𝛼", 150)),
        };
        let card = Card::new(&keyword, &value, &text(&mut rng, "word '/&", 90)).unwrap();
        assert!(card.bytes.iter().all(|byte| (b' '..=b'~').contains(byte)));
        // A stray CONTINUE card must not become part of it.
        let images =
            [&card.bytes[..], format!("{:CARD$}", "CONTINUE  'stray'").as_bytes()].concat();
        let read = Card::parse(&images);
        let expected = match value {
            Value::Text(text) => Value::Text(printable(text.trim_end_matches(' '))),
            other => other,
        };
        assert_eq!((read.keyword, read.value, read.bytes), (keyword, expected, card.bytes));
    }
}

#[test]
fn commentary_keeps_its_words() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..500 {
        let text = text(&mut rng, "abcdefgh'=/&ENDEND  \n", 300);
        let cards = Card::commentary("HISTORY", &text);
        assert!(cards.iter().all(|card| card.keyword == "HISTORY" && card.bytes.len() == CARD));
        let kept = cards.iter().flat_map(|card| &card.bytes[8..]).filter(|&&byte| byte != b' ');
        assert!(kept.copied().eq(text.bytes().filter(|byte| !byte.is_ascii_whitespace())));
    }
}

#[test]
fn sums_do_not_depend_on_the_pieces() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..200 {
        let bytes: Vec<u8> = (0..rng.usize(1..200)).map(|_| rng.u8(..)).collect();
        let mut pieced = Sums::default();
        bytes.chunks(rng.usize(1..20)).for_each(|piece| pieced.append(&Sums::of(piece)));
        let stamped = |sums: &Sums| {
            let mut header = Header::parse(format!("{:CARD$}", "DATASUM = '0'").as_bytes());
            sums.stamp(&mut header).unwrap();
            (header.to_bytes(), sums.crc_after(&header))
        };
        assert_eq!(stamped(&pieced), stamped(&Sums::of(&bytes)));
    }
}

#[test]
fn scaling_that_is_trusted_without_a_look_does_restore() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..200 {
        let scale = (rng.f64() - 0.5) * 10f64.powi(rng.i32(-190..190));
        let mut header = Header::default();
        header.set("BSCALE", &Value::Real(scale)).unwrap();
        header.set("BZERO", &Value::Real(scale * 1e13 * (rng.f64() * 2.0 - 1.0))).unwrap();
        let encoding = Encoding::of(&header, Number::Int32).unwrap();
        let numbers = (0..100).map(|_| rng.i32(..)).chain([i32::MIN, i32::MAX]);
        let raw: Vec<u8> = numbers.flat_map(i32::to_be_bytes).collect();
        assert!(encoding.restores_all() && encoding.restores(&raw));
    }
}

fn random_card(rng: &mut Rng) -> Vec<u8> {
    const STARTS: &str = "BSCALE  = |BZERO   = |BLANK   = |CHECKSUM= |DATASUM = |COMMENT |HISTORY|\
        CONTINUE  |HIERARCH |HIERARCH A b= |KEY     = |key= |NO      = |<<      = |1       = |";
    const VALUES: &str = "1|0|-128|32768|2147483648|9223372036854775808|1E-9|0.1|1D300|-0.0|1E999|\
        'a&'|''|'1e5'|'it''s' / x|(1, 2.5)|T|- 5|99999999999999999999999|'|=";
    let mut pick = |list: &'static str| rng.choice(list.split('|').collect::<Vec<_>>()).unwrap();
    let mut card = [pick(STARTS), pick(VALUES)].concat().into_bytes();
    card.resize(CARD, b' ');
    for _ in 0..rng.usize(..8).saturating_sub(5) {
        card[rng.usize(..24)] = rng.u8(..);
    }
    card
}

#[test]
fn any_cards_and_any_bits_come_back() {
    let mut rng = Rng::with_seed(4);
    for round in 0..600 {
        let mut fits = Vec::new();
        for number in 0..rng.usize(1..3) {
            let (bitpix, count) = ([8i32, 16, 32, 64, -32, -64][rng.usize(..6)], rng.usize(..40));
            let first = if number == 0 { "SIMPLE  = T" } else { "XTENSION= 'IMAGE'" };
            let lead = format!("{first}|BITPIX  = {bitpix}|NAXIS   = 1|NAXIS1  = {count}");
            fits.extend(lead.split('|').flat_map(|card| format!("{card:CARD$}").into_bytes()));
            fits.extend((0..rng.usize(..12)).flat_map(|_| random_card(&mut rng)));
            fits.extend(b"END ");
            let filler = |rng: &mut Rng, usual| if rng.u8(..4) == 0 { rng.u8(..) } else { usual };
            fits.extend(vec![filler(&mut rng, b' '); padding_size(fits.len() as u64)]);
            let size = count * bitpix.unsigned_abs() as usize / 8;
            fits.extend((0..size).map(|_| [0, 0x7f, 0x80, 0xff, rng.u8(..)][rng.usize(..5)]));
            fits.extend(vec![filler(&mut rng, 0); padding_size(fits.len() as u64)]);
        }
        let (mut asdf, mut back) = (Vec::new(), Vec::new());
        import(&Input::from_bytes(fits.clone()).unwrap(), &mut asdf, &mut Vec::new()).unwrap();
        let mut notes = Vec::new();
        export(&File::from_bytes(asdf), None, &mut back, &mut notes).unwrap();
        assert!(back == fits && notes.is_empty(), "round {round}: {notes:?}");
    }
}

/// It has every compression algorithm, a table, and an ASDF tree that names them.
fn sample() -> Vec<u8> {
    let packed = include_bytes!("../../tests/data/fits/layout-2.fits.gz");
    let mut fits = Vec::new();
    std::io::copy(&mut flate2::read::GzDecoder::new(&packed[..]), &mut fits).unwrap();
    fits
}

/// Changes a digit of a card, or bits of the data.
fn mutate(rng: &mut Rng, fits: &mut [u8]) {
    loop {
        let at = rng.usize(..fits.len());
        let is_header = fits[at / 2880 * 2880..][..80].iter().all(|byte| (32..127).contains(byte));
        match fits[at] {
            b'0'..=b'9' if is_header => return fits[at - rng.usize(..2)] = rng.digit(10) as u8,
            byte if !is_header && byte != 0 => return fits[at] ^= rng.u8(1..),
            _ => {}
        }
    }
}

#[test]
fn damaged_tiles_and_trees_give_errors_or_come_back() {
    let (mut rng, sample) = (Rng::with_seed(6), sample());
    let rounds = std::env::var("ASDF_TEST_ROUNDS").map_or(100, |text| text.parse().unwrap());
    let (mut imported, mut read) = (0, 0);
    for round in 0..rounds {
        let mut fits = sample.clone();
        (0..rng.usize(1..4)).for_each(|_| mutate(&mut rng, &mut fits));
        let direct = File::from_bytes(fits.clone());
        let names = ["data", "rice", "gzip", "hcompress", "plio", "dithered", "table"];
        read += names.iter().flat_map(|name| direct.array(name)?.read_bytes()).count();

        let (mut asdf, mut back) = (Vec::new(), Vec::new());
        let input = Input::from_bytes(fits.clone());
        if input.and_then(|input| import(&input, &mut asdf, &mut Vec::new())).is_ok() {
            export(&File::from_bytes(asdf), None, &mut back, &mut Vec::new())
                .unwrap_or_else(|error| panic!("round {round}: {error}"));
            assert!(back == fits, "round {round}");
            imported += 1;
        }
    }
    assert!(imported > rounds / 4 && imported < rounds && read > 2 * rounds, "{imported} {read}");
}

#[test]
fn any_bytes_of_a_computed_image_are_those_of_the_whole() {
    let (mut rng, file) = (Rng::with_seed(7), File::from_bytes(sample()));
    for name in ["data", "rice", "gzip", "hcompress", "plio", "dithered"] {
        let array = file.array(name).unwrap();
        let (whole, block) = (array.read_bytes().unwrap(), array.block.unwrap());
        for _ in 0..100 {
            let start = rng.usize(..whole.len());
            let mut part = vec![0; rng.usize(..=whole.len() - start)];
            block.read_into(start as u64, &mut part).unwrap();
            assert!(part == whole[start..][..part.len()], "{name} from {start}");
        }
    }
}
