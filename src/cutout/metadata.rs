//! Keeps true what a stamp's metadata says of its pixels and its place on the sky.
//!
//! Only values that are there are changed, so a mission's schema accepts the stamp as it did the
//! image.

use std::path::Path;

use super::sky::{bearing, separation};
use super::{Sky, Window};
use crate::Result;
use crate::fits::{has_coordinates, keyword};
use crate::schema::history::HistoryEntry;
use crate::schema::software::Software;
use crate::schema::{Standard, flow_list, insert_scalar};
use crate::tree::{Kind, NodeId, Scalar, Tree};

/// The keys of a Roman or JWST `wcsinfo` that hold a column, and those that hold a row.
const REFERENCE_PIXELS: [[&str; 2]; 2] = [["x_ref", "crpix1"], ["y_ref", "crpix2"]];

/// The step from an image to one stamp.
pub(super) struct Change<'a> {
    pub sky: &'a Sky,
    pub window: &'a Window,
}

impl Change<'_> {
    /// Updates the mapping that holds a gwcs, and its `wcsinfo`.
    pub fn beside_wcs(&self, tree: &mut Tree, owner: NodeId) {
        self.footprint(tree, owner, "s_region");
        let Some(info) = tree.get(owner, "wcsinfo") else { return };
        self.footprint(tree, info, "s_region");
        for (keys, first) in REFERENCE_PIXELS.into_iter().zip(self.window.origin) {
            keys.into_iter().for_each(|key| move_back(tree, info, key, first));
        }
        if tree.get(info, "image_shape").is_some_and(|it| tree.kind(it) == Kind::Sequence) {
            let shape = flow_list(tree, self.window.size.map(|length| Scalar::Int(length.into())));
            tree.insert(info, "image_shape", shape);
        }
        let Window { origin, size, .. } = self.window;
        let [x, y] = [0, 1].map(|n| origin[n] as f64 + (size[n] as f64 - 1.0) / 2.0);
        let [centre, right, up] =
            [[x, y], [x + 1.0, y], [x, y + 1.0]].map(|it| self.sky.position(it));
        let scale = (separation(centre, right) * separation(centre, up)).sqrt();
        let mut set = |key: &str, value: f64| replace(tree, info, key, Scalar::Float(value));
        let [ra, dec] = centre;
        for suffix in ["", "_center"] {
            set(&format!("ra{suffix}"), ra);
            set(&format!("dec{suffix}"), dec);
        }
        for ([ra, dec], number) in self.corners().into_iter().zip(1..) {
            set(&format!("ra_corn{number}"), ra);
            set(&format!("dec_corn{number}"), dec);
        }
        // Earlier mosaics have no `_ref` twins, and mean the projection's centre by these names.
        for (key, value) in [("pixel_scale", scale), ("orientation", bearing(centre, up))] {
            if tree.get(info, &format!("{key}_ref")).is_some() {
                replace(tree, info, key, Scalar::Float(value));
            }
        }
    }

    /// Updates the keywords of a FITS header: all its coordinate descriptions, and IRAF's.
    pub fn header(&self, tree: &mut Tree, header: NodeId) {
        let keys = tree.entries(header).iter().filter_map(|entry| tree.text(entry.0));
        let keys: Vec<_> = keys.map(|key| (key.to_owned(), key.to_ascii_uppercase())).collect();
        let Window { origin, size, .. } = *self.window;
        for (n, number) in self.sky.pixel_axes().map(|axis| axis + 1).into_iter().enumerate() {
            let [reference, length, iraf] =
                ["CRPIX", "NAXIS", "LTV"].map(|it| format!("{it}{number}"));
            if has_coordinates(tree, header) && keyword(tree, header, &reference).is_none() {
                insert_scalar(tree, header, &reference, Scalar::Float(-(origin[n] as f64)));
            }
            for (key, upper) in &keys {
                let rest = upper.strip_prefix(&reference).map(str::as_bytes);
                if matches!(rest, Some([] | [b'A'..=b'Z'])) || *upper == iraf {
                    move_back(tree, header, key, origin[n]);
                } else if *upper == length {
                    replace(tree, header, key, Scalar::Int(size[n].into()));
                }
            }
        }
        ["S_REGION", "s_region"].into_iter().for_each(|key| self.footprint(tree, header, key));
    }

    /// Says in the history where the stamp is from, and gives it the name of its own file, which
    /// roman_datamodels compares.
    pub fn record(
        &self,
        tree: &mut Tree,
        meta: Option<NodeId>,
        path: Option<&Path>,
        standard: Standard,
    ) -> Result<()> {
        let Window { position: [ra, dec], origin: [x, y], size: [width, height] } = self.window;
        let old = meta.and_then(|meta| tree.text(tree.get(meta, "filename")?));
        let description = format!(
            "Cut {width} x {height} pixels at RA {ra}, Dec {dec}, from column {x}, row {y} of {}",
            old.unwrap_or("the image")
        );
        if let Some((meta, name)) = meta.zip(path.and_then(Path::file_name)) {
            replace(tree, meta, "filename", Scalar::Str(&name.to_string_lossy()));
        }
        let software = vec![Software::this_library()];
        HistoryEntry { description, time: None, software }.append_to(tree, standard)
    }

    /// The positions of the stamp's outer corners, in the order of a gwcs footprint.
    fn corners(&self) -> [[f64; 2]; 4] {
        let [[left, right], [low, high]] = self.sky.bounds(self.window);
        [[left, low], [left, high], [right, high], [right, low]].map(|it| self.sky.position(it))
    }

    /// Makes the text at `key` the stamp's polygon, or empty if a corner is not on the sky.
    fn footprint(&self, tree: &mut Tree, mapping: NodeId, key: &str) {
        let corners = self.corners();
        let angles = corners.as_flattened().iter().map(|angle| format!(" {angle:.9}"));
        let polygon = format!("POLYGON {}{}", self.sky.frame_name(), String::from_iter(angles));
        let is_whole = corners.as_flattened().iter().all(|angle| angle.is_finite());
        replace(tree, mapping, key, Scalar::Str(if is_whole { &polygon } else { "" }));
    }
}

/// Gives a scalar that is there, and not null, another value under the same tag.
fn replace(tree: &mut Tree, mapping: NodeId, key: &str, value: Scalar) {
    let is_set = |&old: &NodeId| tree.scalar(old).is_some_and(|old| old != Scalar::Null);
    if let Some(old) = tree.get(mapping, key).filter(is_set) {
        let (new, tag) = (tree.add_scalar(value), tree.telling_tag(old).map(String::from));
        tree.set_tag(new, tag.as_deref());
        tree.insert(mapping, key, new);
    }
}

/// Lessens the pixel coordinate at `key`.
fn move_back(tree: &mut Tree, mapping: NodeId, key: &str, pixels: u64) {
    let value = match tree.get(mapping, key).and_then(|node| tree.scalar(node)) {
        Some(Scalar::Int(value)) => Scalar::Int(value - i128::from(pixels)),
        Some(Scalar::Float(value)) => Scalar::Float(value - pixels as f64),
        Some(Scalar::Float32(value)) => Scalar::Float(f64::from(value) - pixels as f64),
        Some(Scalar::Str(text)) => match text.trim().parse::<f64>() {
            Ok(value) => Scalar::Float(value - pixels as f64),
            Err(_) => return,
        },
        _ => return,
    };
    replace(tree, mapping, key, value);
}
