//! Seeded tables of any cards and any bytes. `capi-tests/test_fits_tables.py` has astropy's view.

use fastrand::Rng;

use super::binary::Field;
use crate::file::File;
use crate::fits::{CARD, Input, export, import, padding_size};
use crate::ndarray::{Array, Slice, Value};
use crate::storage::Source;
use crate::table::Table;
use crate::tree::Scalar;

const DATA: &str = "fits/hdus/1/data";

fn hdu(cards: &[String], data: &[u8], filler: u8) -> Vec<u8> {
    let cards = cards.iter().map(String::as_str).chain(["END"]);
    let mut hdu = Vec::from_iter(cards.flat_map(|card| format!("{card:CARD$}").into_bytes()));
    hdu.extend(vec![b' '; padding_size(hdu.len() as u64)]);
    [hdu, data.into(), vec![filler; padding_size(data.len() as u64)]].concat()
}

fn random_file(rng: &mut Rng) -> Vec<u8> {
    const BINARY: &str = "L|3L|X|11X|B|2I|J|K|6E|D|C|M|A|6A|0A|0J|PJ|PB(9)|QI|PL|PX|PA|0PE|2PB|Z";
    const ASCII: &str = "I2|I5|I11|F6.2|E8.1|D4|A3|A0";
    const EXTRAS: &str = "TSCAL#=0.5|TSCAL#=0|TZERO#=32768|TZERO#=-128|TZERO#=9223372036854775808|\
        TNULL#=0|TNULL#=1|TNULL#=65535|TNULL#='1'|TDIM#='(2,3)'|TDIM#='(1)'|TDIM#='(1,2)'|\
        TDIM#='(0,9)'|TDIM#='(99999999999,99999999999)'|TTYPE#='a'|TTYPE#='col1'|TTYPE#='<<'|\
        TTYPE#='columns'|TTYPE#='source'|TTYPE#='$ref'|TTYPE#=1|TUNIT#='m'|THEAP=40|TBCOL#=1";
    let pick = |rng: &mut Rng, list: &'static str| rng.choice(Vec::from_iter(list.split('|')));
    let (is_ascii, count, rows) = (rng.u8(..4) == 0, rng.usize(..5), rng.usize(..6));
    let (mut cards, mut row_size) = (Vec::new(), 0);
    for number in 1..=count {
        for _ in 0..rng.usize(..3) {
            cards.push(pick(rng, EXTRAS).unwrap().replace('#', &number.to_string()));
        }
        let form = pick(rng, if is_ascii { ASCII } else { BINARY }).unwrap();
        cards.push(format!("TFORM{number}='{form}'"));
        cards.extend(is_ascii.then(|| format!("TBCOL{number}={}", row_size + 1)));
        let end = Field::parse(form, row_size).filter(|_| !is_ascii).map(|field| field.place.end);
        row_size = end.unwrap_or(row_size + 4);
    }
    let (kind, heap) = if is_ascii { ("TABLE", 0) } else { ("BINTABLE", 40) };
    let lead = format!(
        "XTENSION='{kind}'|BITPIX=8|NAXIS=2|NAXIS1={row_size}|NAXIS2={rows}|PCOUNT={heap}|\
         GCOUNT=1|TFIELDS={count}"
    );
    let spell = |card: &str| card.split_once('=').map(|(key, value)| format!("{key:8}= {value}"));
    let cards =
        Vec::from_iter(lead.split('|').chain(cards.iter().map(|it| &it[..])).flat_map(spell));
    let alphabet: &[u8] = if is_ascii { b"1111122222  .-E" } else { b"\0\0\0\x01\x02 TF\x80\xff" };
    // Mostly zeros make descriptors that lie within the heap.
    let rarity = if is_ascii { 1 } else { rng.usize(1..12) };
    let byte = |at: usize| match rng.usize(..rarity) {
        0 => alphabet[rng.usize(..alphabet.len())],
        _ => rng.u8(..3) * u8::from(at % 4 == 3),
    };
    let data = Vec::from_iter((0..rows * row_size + heap).map(byte));
    let primary = ["SIMPLE=T", "BITPIX=8", "NAXIS=0"].map(|card| spell(card).unwrap());
    [hdu(&primary, &[], 0), hdu(&cards, &data, if is_ascii { b' ' } else { 0 })].concat()
}

fn imported(fits: Vec<u8>) -> File {
    let mut asdf = Vec::new();
    import(&Input::from_bytes(fits).unwrap(), &mut asdf, &mut Vec::new()).unwrap();
    File::from_bytes(asdf)
}

fn exported(file: &File) -> Vec<u8> {
    let mut fits = Vec::new();
    export(file, None, &mut fits, &mut Vec::new()).unwrap();
    fits
}

/// The elements of each row of each column. FITS spells a missing float as NaN.
fn cells(table: &Table) -> Vec<Vec<String>> {
    let spell = |row: Array| {
        let values = row.values().unwrap();
        let each = |at| match values.get(at) {
            Value::Scalar(Scalar::Null) if row.form.datatype.size() == 8 => ".nan".into(),
            Value::Scalar(Scalar::Null) if row.read::<f64>().is_err() => "''".into(),
            other => other.to_string(),
        };
        Vec::from_iter((0..values.count()).map(each))
    };
    let rows = |column| (0..table.rows()).map(move |row| (column, row));
    let cells = table.columns().iter().flat_map(rows);
    cells.map(|(column, row)| spell(column.row(row).unwrap())).collect()
}

#[test]
fn any_table_comes_back_and_keeps_its_values_when_written_anew() {
    let (mut rng, mut decoded) = (Rng::with_seed(6), 0);
    for round in 0..1500 {
        let fits = random_file(&mut rng);
        let mut file = imported(fits.clone());
        assert!(exported(&file) == fits, "round {round}");
        if file.node(DATA).is_ok() {
            let table = Table::open(&file, DATA).unwrap();
            let hdu = file.node("fits/hdus/1").unwrap();
            file.tree_mut().unwrap().remove(hdu, "data_crc32");
            let again = Table::open(&imported(exported(&file)), DATA).unwrap();
            assert_eq!(cells(&again), cells(&table), "round {round}");
            decoded += 1;
        }
    }
    assert!(decoded > 600, "{decoded}");
}

#[test]
fn any_range_of_computed_bytes_is_that_part_of_the_whole() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..500 {
        let source = Source::from_bytes(random_file(&mut rng).into());
        let hdu = &crate::fits::scan::scan(&source).unwrap().0[1];
        let columns = super::columns(hdu).unwrap_or_default().into_iter();
        let arrays = columns.flat_map(|column| [Some(column.values), column.offsets]).flatten();
        for array in arrays.chain(super::records(hdu)) {
            let (block, rows) = (array.block.clone().unwrap(), array.form.shape[0]);
            let stored = block.stored().unwrap();
            let (whole, end) = (stored.read(0..stored.len()).unwrap(), rng.u64(..=stored.len()));
            let start = rng.u64(..=end);
            assert_eq!(stored.read(start..end).unwrap(), whole[start as usize..end as usize]);
            let last = array.slice(&[Slice::run(rows / 2, rows - rows / 2)]).unwrap();
            assert!(array.read_bytes().unwrap().ends_with(&last.read_bytes().unwrap()));
        }
    }
}
