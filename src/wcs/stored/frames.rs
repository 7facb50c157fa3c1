//! gwcs's frames, with its defaults for what a file leaves out.

use super::{GWCS, unversioned};
use crate::Result;
use crate::schema::{self, invalid, optional, required};
use crate::tree::{Kind, NodeId, Tree};
use crate::wcs::{Axis, AxisKind, Frame, MAX_AXES, Unit};

/// The frame at `node`; it has no axes if only its name is stored.
pub fn read(tree: &Tree, node: NodeId) -> Result<Frame> {
    if let Some(name) = tree.text(node) {
        return Ok(Frame::plain(name, 0));
    }
    let mut axes = Vec::new();
    gather(tree, node, 0, &mut axes)?;
    axes.sort_by_key(|(place, _)| *place);
    let name = optional(tree, node, "name").and_then(|name| tree.text(name)).unwrap_or_default();
    Ok(Frame { name: name.into(), axes: axes.into_iter().map(|(_, axis)| axis).collect() })
}

/// Adds the axes of a frame, each with its place.
fn gather(tree: &Tree, node: NodeId, depth: usize, axes: &mut Vec<(usize, Axis)>) -> Result<()> {
    let kind = unversioned(tree, node).strip_prefix(GWCS).unwrap_or_default();
    let list = |key| optional(tree, node, key).map_or(&[][..], |list| tree.items(list));
    if kind == "composite_frame" {
        let frames = schema::items(tree, required(tree, node, "frames")?)?;
        if depth > 4 || frames.is_empty() {
            return Err(invalid(tree, node, "a composite frame is empty, or holds itself"));
        }
        return frames.iter().try_for_each(|&frame| gather(tree, frame, depth + 1, axes));
    }
    let count = match kind {
        "frame2d" => 2,
        "celestial_frame" => list("axes_order").len().max(2),
        "spectral_frame" | "temporal_frame" | "stokes_frame" => 1,
        _ => ["axes_order", "axes_names", "unit"]
            .map(|key| list(key).len())
            .into_iter()
            .max()
            .unwrap_or(0),
    };
    if count == 0 || axes.len() + count > MAX_AXES {
        return Err(invalid(tree, node, format_args!("a frame must have 1 to {MAX_AXES} axes")));
    }
    let reference = optional(tree, node, "reference_frame");
    for index in 0..count {
        let text = |key| list(key).get(index).and_then(|&item| tree.text(item));
        let mut axis =
            Axis { name: text("axes_names").unwrap_or_default().into(), ..Axis::default() };
        let (kind, unit) = match (kind, index) {
            ("celestial_frame", 0) => (AxisKind::Longitude, "deg"),
            ("celestial_frame", 1) => (AxisKind::Latitude, "deg"),
            ("spectral_frame", _) => (AxisKind::Spectral, ""),
            ("temporal_frame", _) => (AxisKind::Time, "s"),
            ("stokes_frame", _) => (AxisKind::Stokes, ""),
            ("frame2d", _) => (AxisKind::Other, "pixel"),
            _ => (AxisKind::Other, ""),
        };
        (axis.kind, axis.unit) = (kind, text("unit").unwrap_or(unit).into());
        if kind == AxisKind::Stokes && axis.name.is_empty() {
            axis.name = "stokes".into();
        }
        if let Some(reference) = reference {
            (axis.system, axis.epoch) = system(tree, reference, kind);
        }
        axis.physical_type = match text("axis_physical_types") {
            Some(stored) => stored.into(),
            None => physical_type(&axis, text("axes_type")),
        };
        let place = list("axes_order").get(index).map(|&place| schema::integer(tree, place));
        axes.push((place.transpose()?.unwrap_or(index), axis));
    }
    Ok(())
}

/// The name and the epoch of a celestial frame or of a time.
fn system(tree: &Tree, reference: NodeId, kind: AxisKind) -> (String, String) {
    let text = |node: Option<NodeId>| node.and_then(|node| tree.text(node));
    let time = |node| {
        text(if tree.kind(node) == Kind::Scalar { Some(node) } else { tree.get(node, "value") })
    };
    let (name, epoch) = match kind {
        AxisKind::Longitude | AxisKind::Latitude => {
            let name =
                unversioned(tree, reference).rsplit('/').next().filter(|name| !name.is_empty());
            let equinox = tree
                .lookup(reference, "frame_attributes/equinox")
                .or(tree.get(reference, "equinox"));
            (name.or(text(tree.get(reference, "type"))), equinox.and_then(time))
        }
        AxisKind::Time => (text(tree.get(reference, "scale")).or(Some("utc")), time(reference)),
        _ => (None, None),
    };
    (name.unwrap_or_default().to_lowercase(), epoch.unwrap_or_default().into())
}

fn physical_type(axis: &Axis, axis_type: Option<&str>) -> String {
    let measures = |unit| Unit::parse(&axis.unit).factor_to(Unit::parse(unit)).is_some();
    let pick =
        |longitude, latitude| if axis.kind == AxisKind::Longitude { longitude } else { latitude };
    match (axis.kind, axis.system.as_str()) {
        (AxisKind::Time, _) => "time",
        (AxisKind::Stokes, _) => "phys.polarization.stokes",
        (AxisKind::Spectral, _) if measures("m") => "em.wl",
        (AxisKind::Spectral, _) if measures("Hz") => "em.freq",
        (AxisKind::Spectral, _) if measures("J") => "em.energy",
        (AxisKind::Spectral, _) if measures("m/s") => "spect.dopplerVeloc",
        (_, "icrs" | "fk5" | "fk4" | "fk4noeterms" | "cirs") => pick("pos.eq.ra", "pos.eq.dec"),
        (_, "galactic") => pick("pos.galactic.lon", "pos.galactic.lat"),
        (_, system) if system.contains("ecliptic") => pick("pos.ecliptic.lon", "pos.ecliptic.lat"),
        _ => return format!("custom:{}", axis_type.unwrap_or(&axis.name)),
    }
    .into()
}
