//! Sine, cosine and arctangent in degrees, without branches or calls, so that loops over them
//! become vector code. Each is within a few units of the last place.

/// `a * b + c`, in one instruction where the processor has it.
#[inline(always)]
pub fn multiply_add<const FMA: bool>(a: f64, b: f64, c: f64) -> f64 {
    if FMA { a.mul_add(b, c) } else { a * b + c }
}

/// The polynomial with these coefficients, lowest first. Its even and odd terms are summed side by
/// side, which halves the wait.
#[inline(always)]
fn series<const FMA: bool, const N: usize>(x: f64, coefficients: &[f64; N]) -> f64 {
    let mut sums = [0.0; 2];
    for index in (0..N).rev() {
        let (sum, own) = (&mut sums[index % 2], coefficients[index]);
        *sum = if index + 2 < N { multiply_add::<FMA>(*sum, x * x, own) } else { own };
    }
    multiply_add::<FMA>(sums[1], x, sums[0])
}

/// Every other term of the Taylor series for an angle in degrees, from the power `first` on.
const fn taylor<const N: usize>(first: usize) -> [f64; N] {
    const DEGREE: f64 = std::f64::consts::PI / 180.0;
    let mut terms = [if first == 0 { 1.0 } else { DEGREE }; N];
    let mut index = 1;
    while index < N {
        let power = first + 2 * index;
        terms[index] = -terms[index - 1] * (DEGREE * DEGREE) / (power * (power - 1)) as f64;
        index += 1;
    }
    terms
}

#[inline(always)]
pub fn sin_cos<const FMA: bool>(degrees: f64) -> (f64, f64) {
    const SINE: [f64; 8] = taylor(1);
    const COSINE: [f64; 9] = taylor(0);
    // Adding this rounds to an integer, which is left in the lowest bits.
    const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;
    let rounded = multiply_add::<FMA>(degrees, 1.0 / 90.0, ROUNDER);
    let quarters = rounded.to_bits();
    // In degrees, unlike radians, this reduction is exact.
    let rest = multiply_add::<FMA>(rounded - ROUNDER, -90.0, degrees);
    let square = rest * rest;
    let (sin, cos) = (rest * series::<FMA, 8>(square, &SINE), series::<FMA, 9>(square, &COSINE));
    let (sin, cos) = if quarters & 1 == 0 { (sin, cos) } else { (cos, sin) };
    // Adding zero leaves no negative zero, which would turn a longitude of 180 into -180.
    let signed = |value: f64, turn: u64| f64::from_bits(value.to_bits() ^ ((turn & 2) << 62)) + 0.0;
    (signed(sin, quarters), signed(cos, quarters.wrapping_add(1)))
}

/// The angle of (x, y), from -180 to 180. That of the origin is 0.
#[inline(always)]
pub fn atan2<const FMA: bool>(y: f64, x: f64) -> f64 {
    // atan(t) / t as a polynomial in t², interpolated at Chebyshev nodes up to t = tan 22.5°.
    const ARCTANGENT: [f64; 11] = [
        57.295779513082316,
        -19.098593171024632,
        11.459155901959637,
        -8.185111298932718,
        6.3661948958275225,
        -5.208629232142075,
        4.406017886690654,
        -3.8045658593153036,
        3.2591425222290793,
        -2.491130501367373,
        1.2108208402036753,
    ];
    let is_steep = y.abs() > x.abs();
    let (small, large) = if is_steep { (x.abs(), y.abs()) } else { (y.abs(), x.abs()) };
    let is_diagonal = small > (std::f64::consts::SQRT_2 - 1.0) * large;
    let (above, below, base) =
        if is_diagonal { (small - large, small + large, 45.0) } else { (small, large, 0.0) };
    let tangent = above / if below == 0.0 { 1.0 } else { below };
    let angle =
        multiply_add::<FMA>(tangent, series::<FMA, 11>(tangent * tangent, &ARCTANGENT), base);
    let angle = if is_steep { 90.0 - angle } else { angle };
    let angle = if x < 0.0 { 180.0 - angle } else { angle };
    angle.copysign(y)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees_with_the_standard_library<const FMA: bool>() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let degrees = (random.f64() - 0.5) * 720.0 * 0.1f64.powi(random.i32(0..4));
            let (sin, cos) = degrees.to_radians().sin_cos();
            let ours = sin_cos::<FMA>(degrees);
            assert!((ours.0 - sin).abs().max((ours.1 - cos).abs()) < 1.5e-15, "{degrees}");
            let angle = sin.atan2(cos).to_degrees();
            assert!((atan2::<FMA>(sin, cos) - angle).abs() <= 8e-16 * angle.abs(), "{degrees}");
        }
        assert_eq!(sin_cos::<FMA>(-270.0), (1.0, 0.0));
        assert_eq!(atan2::<FMA>(0.0, -0.0), 0.0);
        assert!(atan2::<FMA>(f64::NAN, 0.0).is_nan() && atan2::<FMA>(0.0, f64::NAN).is_nan());
        assert!(sin_cos::<FMA>(f64::INFINITY).0.is_nan());
    }

    #[test]
    fn fused_and_portable_forms_are_accurate() {
        agrees_with_the_standard_library::<true>();
        agrees_with_the_standard_library::<false>();
    }
}
