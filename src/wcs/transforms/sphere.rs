//! Rotations, and the passages between angles and vectors.

use std::f64::consts::FRAC_PI_2;

use super::{Map, Transform};
use crate::wcs::machine::{Graph, Value};

/// A rotation of the axes in three dimensions.
#[derive(Clone, Copy)]
pub struct Rotation([[f64; 3]; 3]);

impl Rotation {
    /// Turns the axes about each of a series of them, numbered from 0 for x, by so many degrees.
    pub fn sequence(turns: impl IntoIterator<Item = (usize, f64)>) -> Self {
        Self::in_radians(turns.into_iter().map(|(axis, degrees)| (axis, degrees.to_radians())))
    }

    fn in_radians(turns: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let mut rows = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        for (axis, angle) in turns {
            let (sin, cos) = angle.sin_cos();
            let (a, b) = (rows[(axis + 1) % 3], rows[(axis + 2) % 3]);
            rows[(axis + 1) % 3] = [0, 1, 2].map(|column| cos * a[column] + sin * b[column]);
            rows[(axis + 2) % 3] = [0, 1, 2].map(|column| cos * b[column] - sin * a[column]);
        }
        Self(rows)
    }

    fn inverse(self) -> Self {
        Self([0, 1, 2].map(|row| self.0.map(|own| own[row])))
    }

    fn apply(self, graph: &mut Graph, vector: &[Value]) -> Vec<Value> {
        self.0.map(|row| graph.sum(0.0, row.into_iter().zip(vector))).into()
    }

    /// The rotation of vectors.
    pub fn of_vectors(self) -> Transform {
        let map = |own: Self| Map::new(3, 3, move |graph, vector| own.apply(graph, vector));
        Transform::pair(map(self), map(self.inverse()))
    }

    /// The rotation of longitude and latitude. `turn` is added to a negative longitude.
    pub fn of_angles(self, turn: f64) -> Transform {
        let map = |own: Self| {
            Map::new(2, 2, move |graph, angles| {
                let vector = graph.vector(&angles[0], &angles[1], false);
                let vector = own.apply(graph, &vector);
                graph.angles(&vector, turn)
            })
        };
        Transform::pair(map(self), map(self.inverse())).converting("a rotation", "deg", "deg")
    }
}

impl Transform {
    /// From a projection's native sphere to the sky, where the native pole is at `longitude` and
    /// `latitude`. The sky's pole has the native longitude `pole`. Longitudes are from 0 to 360.
    pub fn native_to_celestial(longitude: f64, latitude: f64, pole: f64) -> Self {
        let turns = [(2, pole - 90.0), (0, latitude - 90.0), (2, -90.0 - longitude)];
        Rotation::sequence(turns).of_angles(360.0)
    }

    /// The inverse of [`Transform::native_to_celestial`] with astropy's roundings, point by point.
    ///
    /// They reach 1e-14 degrees, which is 1e-8 of a solar telescope's pixel, and fused steps round
    /// less. So only this gives the very pixels that gwcs does for such files.
    pub(in crate::wcs) fn celestial_to_native_in_steps(
        longitude: f64,
        latitude: f64,
        pole: f64,
    ) -> Self {
        let [lon, lat, pole] = [longitude, latitude, pole].map(f64::to_radians);
        let turns = [(2, FRAC_PI_2 + lon), (0, FRAC_PI_2 - lat), (2, FRAC_PI_2 - pole)];
        let Rotation(rows) = Rotation::in_radians(turns);
        let rotation = Self::pointwise(2, 2, move |at, out| {
            let [(sin, cos), (height, radius)] = [at[0], at[1]].map(|x| x.to_radians().sin_cos());
            let [x, y, z] =
                rows.map(|[a, b, c]| a * (radius * cos) + b * (radius * sin) + c * height);
            let phi = y.atan2(x).to_degrees();
            out[0] = if phi < 0.0 { phi + 360.0 } else { phi };
            out[1] = z.atan2(x.hypot(y)).to_degrees();
        });
        rotation.converting("a rotation", "deg", "deg")
    }

    /// From longitude and latitude to a unit vector. The inverse adds `turn` to a negative longitude.
    pub(in crate::wcs) fn to_cartesian(turn: f64) -> Self {
        let forward = Map::new(2, 3, |graph, at| graph.vector(&at[0], &at[1], true).into());
        let backward = Map::new(3, 2, move |graph, vector| graph.angles(vector, turn));
        let forward = Self::from(forward).converting("a longitude or latitude", "deg", "");
        forward.with_inverse(&Self::from(backward).giving("deg"))
    }

    /// From a point of the plane z = 1 to its direction cosines and its distance, as gwcs has it.
    pub(in crate::wcs) fn to_direction_cosines() -> Self {
        let forward = Self::pointwise(3, 4, |x, out| {
            let length = (1.0 + x[0] * x[0] + x[1] * x[1]).sqrt();
            out.copy_from_slice(&[x[0] / length, x[1] / length, 1.0 / length, length]);
        });
        let backward = Map::new(4, 3, |graph, values| {
            values[..3].iter().map(|cosine| graph.multiply(cosine, &values[3])).collect()
        });
        Self::pair(forward.forward, backward)
    }
}
