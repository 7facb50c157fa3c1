//! What the coordinates at each stage of a WCS mean.

/// What an axis measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum AxisKind {
    #[default]
    Other,
    Longitude,
    Latitude,
    Spectral,
    Time,
    Stokes,
}

/// One axis of a [`Frame`]. A text is empty where nothing is known.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Axis {
    /// Such as `lon`.
    pub name: String,
    /// As the file spells it, such as `deg`.
    pub unit: String,
    /// An IVOA content descriptor such as `pos.eq.ra`, or a text that starts with `custom:`.
    pub physical_type: String,
    /// What it measures.
    pub kind: AxisKind,
    /// astropy's name for a celestial frame, such as `icrs`, or for a time scale.
    pub system: String,
    /// The equinox of a celestial frame, or the time that a time axis counts from.
    pub epoch: String,
}

/// A named set of axes, in the order of the coordinates. [`Wcs`](super::Wcs) has an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// Such as `detector` or `world`.
    pub name: String,
    /// Its axes.
    pub axes: Vec<Axis>,
}

impl Frame {
    /// A frame of which only the name and the number of axes are known.
    pub fn plain(name: &str, axes: usize) -> Self {
        Self { name: name.into(), axes: vec![Axis::default(); axes] }
    }

    /// The places of its first longitude and latitude.
    pub fn celestial(&self) -> Option<[usize; 2]> {
        let find = |kind| self.axes.iter().position(|axis| axis.kind == kind);
        Some([find(AxisKind::Longitude)?, find(AxisKind::Latitude)?])
    }

    /// The same, each with the degrees in its unit; an axis without a unit is in degrees.
    pub(crate) fn celestial_degrees(&self) -> Option<[(usize, f64); 2]> {
        let degrees = |axis: usize| {
            let unit = super::Unit::parse(&self.axes[axis].unit);
            (axis, unit.factor_to(super::Unit::parse("deg")).unwrap_or(1.0))
        };
        Some(self.celestial()?.map(degrees))
    }
}
