//! Where a time was measured. Files hold geocentric coordinates; people use geodetic ones.

use crate::Result;
use crate::schema::{Standard, insert_scalar, invalid, real, required, text};
use crate::tree::{NodeId, Scalar, Tree};

const AXES: [&str; 3] = ["x", "y", "z"];

/// The WGS 84 ellipsoid, which astropy uses too.
const RADIUS: f64 = 6_378_137.0;
const FLATTENING: f64 = 1.0 / 298.257_223_563;
const ECCENTRICITY_SQUARED: f64 = FLATTENING * (2.0 - FLATTENING);

/// A place on or near the Earth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Location {
    /// Degrees east.
    pub longitude: f64,
    /// Degrees north.
    pub latitude: f64,
    /// Metres above the ellipsoid.
    pub height: f64,
}

/// The distance from the surface to the polar axis, along the vertical.
fn vertical_radius(latitude: f64) -> f64 {
    RADIUS / (1.0 - ECCENTRICITY_SQUARED * latitude.sin().powi(2)).sqrt()
}

impl Location {
    fn geocentric(self) -> [f64; 3] {
        let (longitude, latitude) = (self.longitude.to_radians(), self.latitude.to_radians());
        let radius = vertical_radius(latitude);
        let from_axis = (radius + self.height) * latitude.cos();
        let z = (radius * (1.0 - ECCENTRICITY_SQUARED) + self.height) * latitude.sin();
        [from_axis * longitude.cos(), from_axis * longitude.sin(), z]
    }

    fn from_geocentric([x, y, z]: [f64; 3]) -> Self {
        let from_axis = x.hypot(y);
        let raised = |at: f64| z + ECCENTRICITY_SQUARED * vertical_radius(at) * at.sin();
        // Each step gains two digits.
        let latitude = (0..10).fold(z.atan2(from_axis), |at, _| raised(at).atan2(from_axis));
        let height = from_axis.hypot(raised(latitude)) - vertical_radius(latitude);
        // Rounding to a micrometre gives back the digits that were written.
        let round = |value: f64, steps: f64| (value * steps).round() / steps;
        Self {
            longitude: round(y.atan2(x).to_degrees(), 1e11),
            latitude: round(latitude.to_degrees(), 1e11),
            height: round(height, 1e6),
        }
    }

    pub(super) fn read(tree: &Tree, node: NodeId) -> Result<Self> {
        // The schema has no such form, but libasdf 0.3 writes it.
        if tree.get(node, "longitude").is_some() {
            let part = |key| real(tree, required(tree, node, key)?);
            let (longitude, latitude) = (part("longitude")?, part("latitude")?);
            return Ok(Self { longitude, latitude, height: part("height")? });
        }
        let metres = |key| {
            let quantity = required(tree, node, key)?;
            let unit = tree.get(quantity, "unit").or(tree.get(node, "unit"));
            let factor = match unit.map_or(Ok("m"), |unit| text(tree, unit))? {
                "m" => 1.0,
                "km" => 1e3,
                "cm" => 1e-2,
                "mm" => 1e-3,
                unit => return Err(invalid(tree, quantity, format_args!("unknown unit {unit:?}"))),
            };
            Ok(real(tree, tree.get(quantity, "value").unwrap_or(quantity))? * factor)
        };
        Ok(Self::from_geocentric([metres("x")?, metres("y")?, metres("z")?]))
    }

    pub(super) fn write(self, tree: &mut Tree, standard: Standard) -> NodeId {
        let (node, unit) = (tree.add_mapping(), tree.add_scalar(Scalar::Str("m")));
        for (key, metres) in AXES.into_iter().zip(self.geocentric()) {
            insert_scalar(tree, node, key, Scalar::Float(metres));
        }
        tree.set_tag(unit, standard.tag("unit").as_deref());
        tree.insert(node, "unit", unit);
        give_each_its_unit(tree, node, standard);
        node
    }
}

/// Gives the location of the time at `node` the form that `standard` asks for.
pub(crate) fn suit_location(tree: &mut Tree, node: NodeId, standard: Standard) {
    if let Some(location) = tree.get(node, "location") {
        give_each_its_unit(tree, location, standard);
    }
}

/// Standard 1.0.0 has three numbers and one unit, where later ones have three quantities.
fn give_each_its_unit(tree: &mut Tree, location: NodeId, standard: Standard) {
    let Some(tag) = standard.tag("quantity") else { return };
    let number = |key| tree.get(location, key).filter(|&node| tree.text(node).is_some());
    let [Some(x), Some(y), Some(z)] = AXES.map(number) else { return };
    let unit = tree.remove(location, "unit").unwrap_or_else(|| tree.add_scalar(Scalar::Str("m")));
    tree.set_tag(unit, standard.tag("unit").as_deref());
    for (key, value) in AXES.into_iter().zip([x, y, z]) {
        let (quantity, unit) = (tree.add_mapping(), tree.copy(unit));
        tree.set_tag(quantity, Some(&tag));
        tree.insert(location, key, quantity);
        tree.insert(quantity, "value", value);
        tree.insert(quantity, "unit", unit);
    }
}
