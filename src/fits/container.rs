//! ASDF in FITS: the HDU named `ASDF` holds a whole ASDF file, whose arrays may be other HDUs.

use std::sync::Arc;

use foldhash::HashMap;

use super::checksum::{Failed, Sums, has_checksums};
use super::header::Header;
use super::physical::Pixels;
use super::scan::{Hdu, is_fits, scan};
use super::structure::Kind;
use super::value::{Value, printable};
use crate::block::Witness;
use crate::ndarray::{Array, Form, Mask};
use crate::schema::ndarray::{self as schema, write_form, write_sentinel};
use crate::storage::Source;
use crate::sys::Lazy;
use crate::table::Column;
use crate::tree::{NodeId, Tree};
use crate::{Error, ErrorKind, Result};

/// How the `source` of an array starts if it names an HDU: `fits:SCI,1`, or `fits:2` by position.
const PREFIX: &str = "fits:";

/// A FITS file with an ASDF file in it.
pub(crate) struct Container {
    /// The bytes of that ASDF file.
    pub asdf: Source,
    /// The position of its HDU.
    pub(super) position: usize,
    pub(super) hdus: Vec<Hdu>,
    names: Names,
    arrays: Vec<Lazy<Result<Array>>>,
    witnesses: Vec<Option<Witness>>,
}

impl std::fmt::Debug for Container {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Container").field("position", &self.position).finish_non_exhaustive()
    }
}

/// The position of the first HDU of each `EXTNAME` and `EXTVER`.
pub(super) struct Names(HashMap<(String, i128), usize>);

impl Names {
    pub fn of<'a>(headers: impl Iterator<Item = &'a Header>) -> Self {
        let mut names = HashMap::default();
        for (position, header) in headers.enumerate() {
            let name = match header.get("EXTNAME") {
                Some(Value::Text(name)) => name.trim().to_ascii_uppercase(),
                _ if position == 0 => "PRIMARY".into(),
                _ => continue,
            };
            let version = header.get("EXTVER").and_then(Value::real).unwrap_or(1.0);
            names.entry((name, version as i128)).or_insert(position);
        }
        Self(names)
    }

    /// The position that the `source` of an array names. It may be past the last HDU.
    pub fn find(&self, source: &str) -> Option<usize> {
        let target = source.strip_prefix(PREFIX)?;
        match target.rsplit_once(',') {
            Some((name, version)) => {
                let key = (name.trim().to_ascii_uppercase(), version.trim().parse().ok()?);
                self.0.get(&key).copied()
            }
            None => target.parse().ok(),
        }
    }
}

/// The `source` of the array at `node`, if that names an HDU.
pub(super) fn link(tree: &Tree, node: NodeId) -> Option<&str> {
    match schema::source(tree, node)? {
        schema::Source::External(name) if Container::is_link(name) => Some(name),
        _ => None,
    }
}

/// The ASDF file in `hdu`, if it holds one. Old writers made it an image of bytes, not a table.
pub(super) fn asdf_in(hdu: &Hdu) -> Result<Option<Source>> {
    let is_named = matches!(hdu.header.get("EXTNAME"),
        Some(Value::Text(name)) if name.eq_ignore_ascii_case("ASDF"));
    if !is_named || !matches!(hdu.structure.kind, Kind::BinaryTable | Kind::Image) {
        return Ok(None);
    }
    let starts_well = hdu.data.slice(0..5).with_bytes(|start| Ok(start == b"#ASDF"))?;
    Ok(starts_well.then(|| hdu.data.clone()))
}

/// The layout of the array at `node`, whose HDU holds `whole`.
///
/// As in stdatamodels, the HDU gives type and shape, since FITS tools change it and not the tree.
/// Only a view, which old writers made, keeps its own shape.
pub(super) fn form_of(tree: &Tree, node: NodeId, whole: &Form) -> Result<Form> {
    if tree.get(node, "offset").or(tree.get(node, "strides")).is_none() {
        return Ok(whole.clone());
    }
    let view = schema::read_form(tree, node, whole.packed_size())?;
    if view.datatype.size() != whole.datatype.size() {
        return Err(ErrorKind::Schema.because("the HDU's type is not that of the view of it"));
    }
    Ok(Form { datatype: whole.datatype.clone(), byteorder: whole.byteorder, ..view })
}

/// The physical values of an image, or the records of a table.
pub(super) fn array_of(hdu: &Hdu) -> Result<Array> {
    match hdu.structure.kind {
        Kind::BinaryTable | Kind::AsciiTable => super::table::records(hdu),
        _ => (Pixels::of(hdu)?)
            .ok_or_else(|| ErrorKind::Schema.because("it holds neither an image nor a table"))?
            .in_place(),
    }
}

/// The check of an HDU's data, if it has checksums. It reads them once.
fn witness_of(hdu: &Hdu) -> Option<Witness> {
    let (hdu, verdict) = (has_checksums(&hdu.header).then(|| hdu.clone())?, Lazy::new());
    Some(Arc::new(move || verdict.settle(|| expect_intact(&hdu)).copied()))
}

fn expect_intact(Hdu { position, header, ending, data, padding, .. }: &Hdu) -> Result<()> {
    let mut sums = Sums::default();
    data.visit(|piece| {
        sums.append(&Sums::of(piece));
        Ok(())
    })?;
    match sums.failed(header, ending, padding) {
        // With a right DATASUM, only the header was changed.
        Some(Failed::Checksum) if header.get("DATASUM").is_some() => Ok(()),
        Some(keyword) => Err(ErrorKind::Checksum.because(format_args!(
            "HDU {position} fails its {keyword}: it is damaged, or was edited in place"
        ))),
        None => Ok(()),
    }
}

impl Container {
    /// `None` unless `source` is a FITS file.
    pub fn open(source: &Source) -> Result<Option<Self>> {
        if !is_fits(source)? {
            return Ok(None);
        }
        let (hdus, _) = scan(source).map_err(|error| match error.kind().is_fault_of_input() {
            true => ErrorKind::NotAsdf
                .because(format_args!("not an ASDF file, but a damaged FITS file: {error}")),
            false => error,
        })?;
        let container = Self::of(hdus)?.ok_or_else(|| {
            ErrorKind::NotAsdf.because(
                "not an ASDF file, but a FITS file with no ASDF tree in it; `asdf from-fits` \
                 converts it",
            )
        });
        container.map(Some)
    }

    /// `None` if no HDU holds an ASDF file.
    pub(super) fn of(hdus: Vec<Hdu>) -> Result<Option<Self>> {
        for (position, hdu) in hdus.iter().enumerate() {
            if let Some(asdf) = asdf_in(hdu)? {
                let names = Names::of(hdus.iter().map(|hdu| &hdu.header));
                let arrays = hdus.iter().map(|_| Lazy::new()).collect();
                let witnesses = hdus.iter().map(witness_of).collect();
                return Ok(Some(Self { asdf, position, hdus, names, arrays, witnesses }));
            }
        }
        Ok(None)
    }

    /// Whether the `source` of an array names an HDU.
    pub fn is_link(source: &str) -> bool {
        source.starts_with(PREFIX)
    }

    /// The position of the HDU that `source` names.
    pub(super) fn find(&self, source: &str) -> Result<usize> {
        self.names.find(source).filter(|&position| position < self.hdus.len()).ok_or_else(|| {
            let cause = format_args!("the FITS file has no HDU for \"{}\"", printable(source));
            ErrorKind::Truncated.because(cause)
        })
    }

    /// All of the HDU that `source` names. No data are read yet.
    pub fn array(&self, source: &str) -> Result<&Array> {
        let position = self.find(source)?;
        let open = || array_of(&self.hdus[position]).map_err(|e| e.at(format!("HDU {position}")));
        self.arrays[position].settle(|| Ok(self.witnessed(open()?, position)))
    }

    /// The columns of the HDU that `source` names, with their units and masks, if it is a table.
    pub fn columns(&self, source: &str) -> Result<Option<Vec<Column>>> {
        let hdu = &self.hdus[self.find(source)?];
        let is_table = matches!(hdu.structure.kind, Kind::BinaryTable | Kind::AsciiTable);
        let witnessed = |column: Column| Column {
            values: self.witnessed(column.values, hdu.position),
            ..column
        };
        let open = || Ok(super::table::columns(hdu)?.into_iter().map(witnessed).collect());
        let columns: Result<_> = is_table.then(open).transpose();
        columns.map_err(|error| error.at(format_args!("HDU {}", hdu.position)))
    }

    /// What is wrong with each HDU that fails its checksums.
    pub fn failures(&self) -> impl Iterator<Item = Error> {
        self.witnesses.iter().flatten().filter_map(|witness| witness().err())
    }

    /// `array`, which is made from the HDU at `position`, with that HDU's checksums as its own.
    fn witnessed(&self, array: Array, position: usize) -> Array {
        let Some(witness) = &self.witnesses[position] else { return array };
        Array { block: array.block.map(|block| block.witnessed(witness.clone()).into()), ..array }
    }

    /// Makes each array of `tree` that names an HDU describe the bytes of [`Container::array`].
    /// One whose HDU is missing or unreadable stays, and reading it gives the cause.
    pub fn describe(&self, tree: &mut Tree) -> Result<()> {
        for node in tree.nodes() {
            let array = match link(tree, node).map(|source| self.array(source)) {
                Some(Ok(array)) => array,
                Some(Err(error)) if !error.kind().is_fault_of_input() => return Err(error),
                _ => continue,
            };
            let form = form_of(tree, node, &array.form)
                .map_err(|error| crate::schema::located(tree, node, error))?;
            if schema::read_form(tree, node, 0).ok().as_ref() != Some(&form) {
                let described = write_form(tree, &form, 0);
                tree.remove(described, "source");
                tree.update(node, described);
            }
            if let (Some(Mask::Equal(value)), None) = (&array.mask, tree.get(node, "mask")) {
                let mask = write_sentinel(tree, *value);
                tree.insert(node, "mask", mask);
            }
        }
        Ok(())
    }
}
