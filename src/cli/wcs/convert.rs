//! `asdf wcs` on a CSV of points.

use std::path::Path;

use asdf::Result;
use asdf::angle::Angle;
use asdf::wcs::{Axis, AxisKind, Frame, Program, Unit};

use crate::cli::csv::{Row, Sheet, Writer};
use crate::cli::streams;

/// The names that an axis's column may have, best first.
fn names(frame: &Frame, index: usize) -> Vec<String> {
    let axis = &frame.axes[index];
    let (before, after): (&[&str], &[&str]) = match (axis.physical_type.as_str(), axis.kind) {
        ("pos.eq.ra", _) => (&["ra"], &["right ascension", "ra deg", "raj2000", "ra icrs"]),
        ("pos.eq.dec", _) => (&["dec"], &["declination", "dec deg", "dej2000", "de icrs"]),
        ("pos.galactic.lon", _) => (&[], &["glon", "l", "lon"]),
        ("pos.galactic.lat", _) => (&[], &["glat", "b", "lat"]),
        (_, AxisKind::Longitude) => (&[], &["lon", "longitude"]),
        (_, AxisKind::Latitude) => (&[], &["lat", "latitude"]),
        _ if axis.unit.starts_with("pix") => {
            (&[], ["x", "y", "z"].get(index..=index).unwrap_or(&[]))
        }
        _ => (&[], &[]),
    };
    let is_unique = frame.axes.iter().filter(|other| other.name == axis.name).count() == 1;
    let own = (is_unique && !axis.name.is_empty()).then_some(axis.name.as_str());
    // A fallback must not be another axis's own name.
    let after = after.iter().filter(|&&name| !frame.axes.iter().any(|other| other.name == name));
    let names = before.iter().copied().chain(own).chain(after.copied()).map(String::from);
    names.chain([format!("{} {index}", frame.name)]).collect()
}

/// What the columns of a frame are called in the output.
pub fn headings(frame: &Frame) -> Vec<String> {
    (0..frame.axes.len()).map(|index| names(frame, index).swap_remove(0)).collect()
}

/// How the cells of a column become coordinates.
struct Column {
    /// From the unit in its heading, or else the axis's own.
    factor: f64,
    /// How to read an angle, and the axis's units in a degree.
    angle: Option<(Angle, f64)>,
}

impl Column {
    fn new(axis: &Axis, heading: Option<&str>) -> Self {
        let unit = Unit::parse(&axis.unit);
        let stated = heading.and_then(|text| text.strip_suffix([')', ']'])?.split_once(['(', '[']));
        let factor = stated.and_then(|(_, own)| Unit::parse(own).factor_to(unit));
        let angle = match axis.kind {
            AxisKind::Longitude if axis.physical_type == "pos.eq.ra" => Some(Angle::RightAscension),
            AxisKind::Longitude => Some(Angle::Longitude),
            AxisKind::Latitude => Some(Angle::Latitude),
            _ => None,
        };
        Self { factor: factor.unwrap_or(1.0), angle: angle.zip(Unit::parse("deg").factor_to(unit)) }
    }

    fn read(&self, row: &Row, column: usize) -> Result<f64> {
        let number = row.number(column);
        match self.angle {
            // Plain degrees go this way too, to have their range checked.
            Some((angle, per_degree))
                if number.as_ref().map_or(true, |x| !x.is_nan() && self.factor == per_degree) =>
            {
                Ok(row.angle(column, angle)? * per_degree)
            }
            _ => Ok(number? * self.factor),
        }
    }
}

/// Prints each point of the file at `path` in both frames. A bad row leaves no output.
pub fn run(path: &Path, program: &Program, [from, to]: [&Frame; 2]) -> Result<()> {
    let wanted: Vec<_> = (0..from.axes.len()).map(|index| names(from, index)).collect();
    let wanted: Vec<Vec<&str>> =
        wanted.iter().map(|names| names.iter().map(String::as_str).collect()).collect();
    let mut sheet = Sheet::open(path, &wanted.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    let label = sheet.also(&["name", "id"])?;
    let columns =
        from.axes.iter().enumerate().map(|(index, axis)| Column::new(axis, sheet.heading(index)));
    let columns: Vec<_> = columns.collect();

    let (mut inputs, mut labels) = (vec![Vec::new(); columns.len()], Vec::new());
    for row in sheet.rows() {
        let row = row?;
        for (index, (column, values)) in columns.iter().zip(&mut inputs).enumerate() {
            values.push(column.read(&row, index)?);
        }
        labels.extend(label.map(|label| row.text(label).to_owned()));
    }
    let mut outputs = vec![vec![0.0; inputs[0].len()]; to.axes.len()];
    program.points(
        &inputs.iter().map(Vec::as_slice).collect::<Vec<_>>(),
        &mut outputs.iter_mut().map(Vec::as_mut_slice).collect::<Vec<_>>(),
    )?;

    let mut header: Vec<String> =
        label.and_then(|label| sheet.heading(label)).map(String::from).into_iter().collect();
    header.extend(headings(from));
    let added = headings(to);
    let clashes = added.iter().any(|name| header.contains(name));
    header.extend(
        added.into_iter().map(|name| if clashes { format!("{} {name}", to.name) } else { name }),
    );
    streams::print(|out| {
        let mut writer = Writer::new(out, header)?;
        for row in 0..inputs[0].len() {
            labels.get(row).map_or(Ok(()), |label| writer.text(label))?;
            inputs.iter().chain(&outputs).try_for_each(|column| writer.float(column[row]))?;
            writer.end_row()?;
        }
        writer.finish()
    })
}
