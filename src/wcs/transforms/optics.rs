//! Gratings and glasses. Wavelengths in a glass are in micrometres.

use super::Transform;

/// The parameters of a glass whose index depends on its temperature and on the air's pressure.
pub struct Zemax {
    /// In degrees Celsius, as observed and at the reference.
    pub temperatures: [f64; 2],
    /// In atmospheres, likewise.
    pub pressures: [f64; 2],
    /// The coefficients B, C, D and E.
    pub coefficients: [[f64; 3]; 4],
}

fn glass_index(wavelength: f64, b: [f64; 3], c: [f64; 3]) -> f64 {
    let square = wavelength * wavelength;
    (1.0 + b.iter().zip(c).map(|(b, c)| b * square / (square - c)).sum::<f64>()).sqrt()
}

/// The third direction cosine.
fn third(alpha: f64, beta: f64) -> f64 {
    (1.0 - alpha * alpha - beta * beta).sqrt()
}

impl Transform {
    /// From a wavelength and two direction cosines to the three of the diffracted ray.
    pub(in crate::wcs) fn grating_angles(grooves_times_order: f64) -> Self {
        Self::pointwise(3, 3, move |x, out| {
            let (alpha, beta) = (x[1] - grooves_times_order * x[0], -x[2]);
            out.copy_from_slice(&[alpha, beta, third(alpha, beta)]);
        })
    }

    /// From an index and three direction cosines to those of the refracted ray.
    pub(in crate::wcs) fn snell() -> Self {
        Self::pointwise(4, 3, |x, out| {
            let (alpha, beta) = (x[1] / x[0], x[2] / x[0]);
            out.copy_from_slice(&[alpha, beta, third(alpha, beta)]);
        })
    }

    pub(in crate::wcs) fn sellmeier(b: [f64; 3], c: [f64; 3]) -> Self {
        Self::unary(move |wavelength| glass_index(wavelength, b, c))
    }

    pub(in crate::wcs) fn zemax(glass: Zemax) -> Self {
        let Zemax { temperatures, pressures, coefficients: [b, c, d, e] } = glass;
        let warming = temperatures[0] - temperatures[1];
        Self::unary(move |wavelength| {
            let square = wavelength * wavelength;
            // 5540 is gwcs's figure, which the files were made for.
            let refractivity = 1e-8
                * (6432.8
                    + 2_949_810.0 * square / (146.0 * square - 1.0)
                    + 5540.0 * square / (41.0 * square - 1.0));
            let [air, reference_air] = [0, 1].map(|at| {
                1.0 + refractivity * pressures[at] / (1.0 + (temperatures[at] - 15.0) * 3.4785e-3)
            });
            let relative = wavelength * air / reference_air;
            let index = glass_index(relative, b, c);
            let drift = d[0]
                + warming * (d[1] + warming * d[2])
                + (e[0] + warming * e[1]) / (relative * relative - e[2] * e[2]);
            (index * reference_air + 0.5 * (index * index - 1.0) / index * warming * drift) / air
        })
    }
}
