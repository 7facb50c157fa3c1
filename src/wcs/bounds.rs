//! What a bounding box does to a conversion.

use super::Frame;
use super::machine::{Graph, Operation, Value};
use super::transforms::Map;
use crate::Result;

/// The footprint is found from 3 to this power of points at most.
const MOST_SAMPLED_AXES: usize = 6;

/// Makes all outputs NaN for a point outside `limits`.
pub fn forward(graph: &mut Graph, limits: &[[f64; 2]], inputs: &[Value], outputs: &mut [Value]) {
    let marks: Vec<_> = inputs.iter().zip(limits).map(|(x, &own)| graph.outside(x, own)).collect();
    let mark = graph.sum(0.0, marks.iter().map(|mark| (1.0, mark)));
    outputs.iter_mut().for_each(|output| *output = graph.add(output, &mark));
}

/// Roughly where a bounding box lies in the world.
pub struct Footprint<'a> {
    limits: &'a [[f64; 2]],
    /// For each world axis: the range of the box's corners, and whether it is instead the gap that
    /// they leave, as for a longitude that passes zero.
    ranges: Vec<([f64; 2], bool)>,
    cone: Option<Cone>,
}

/// A part of the sky that holds the whole image with room to spare.
struct Cone {
    axes: [(usize, f64); 2],
    centre: [f64; 3],
    least_cosine: f64,
}

impl<'a> Footprint<'a> {
    pub fn new(limits: &'a [[f64; 2]], world: &Frame, forward: &Map) -> Result<Self> {
        if limits.len() > MOST_SAMPLED_AXES || limits.as_flattened().iter().any(|x| !x.is_finite())
        {
            return Ok(Self { limits, ranges: Vec::new(), cone: None });
        }
        // The digits of a sample's number in base 3 choose an end or the middle of each axis.
        let program = forward.compile()?;
        let (mut samples, mut corners) = (Vec::new(), Vec::new());
        for number in 0..3usize.pow(limits.len() as u32) {
            let digits = (0..limits.len() as u32).map(|axis| number / 3usize.pow(axis) % 3);
            let place =
                |(digit, &[low, high]): (usize, &[f64; 2])| [low, (low + high) / 2.0, high][digit];
            let pixel: Vec<f64> = digits.clone().zip(limits).map(place).collect();
            let mut sample = vec![0.0; forward.outputs];
            program.point(&pixel, &mut sample);
            if digits.clone().all(|digit| digit != 1) {
                corners.push(sample.clone());
            }
            samples.push(sample);
        }
        let celestial = world.celestial_degrees();
        let range = |axis: usize| {
            let values = || corners.iter().map(|corner| corner[axis]);
            let [low, high] = [f64::min, f64::max].map(|pick| values().fold(f64::NAN, pick));
            if celestial
                .is_some_and(|[(own, degrees), _]| own == axis && (high - low) * degrees > 180.0)
            {
                let is_low = |x: &f64| *x <= (low + high) / 2.0;
                let below = values().filter(is_low).fold(low, f64::max);
                return ([below, values().filter(|x| !is_low(x)).fold(high, f64::min)], true);
            }
            ([low, high], false)
        };
        let ranges = (0..forward.outputs).map(range).collect();
        Ok(Self { limits, ranges, cone: celestial.and_then(|axes| Cone::around(axes, &samples)) })
    }

    /// Makes a pixel coordinate NaN if it is outside the box.
    ///
    /// As in gwcs, the others go with it if the point is beyond the corners' world coordinates.
    /// Unlike there, that alone does not strike out a point, since an image may bulge past its
    /// corners or hold a pole. What keeps a far point from being folded into the box by a polynomial
    /// is the cone.
    pub fn backward(
        &self,
        graph: &mut Graph,
        dependence: &[u64],
        world: &[Value],
        pixel: &mut [Value],
    ) {
        let outside: Vec<_> =
            pixel.iter().zip(self.limits).map(|(x, &limits)| graph.outside(x, limits)).collect();
        let mut beyond = Vec::new();
        for (x, &([low, high], is_gap)) in world.iter().zip(&self.ranges) {
            beyond.push(if is_gap {
                let ends = [[f64::MIN, low], [high, f64::MAX]].map(|end| graph.outside(x, end));
                graph.one(Operation::Both, &ends)
            } else {
                graph.outside(x, [low, high])
            });
        }
        let far = self.cone.as_ref().map(|cone| (cone.axes[0].0, cone.outside(graph, world)));
        let any_outside = graph.sum(0.0, outside.iter().map(|mark| (1.0, mark)));
        // Pixel axes that depend on the same world axes share their mark.
        let mut marks: Vec<(u64, Value)> = Vec::new();
        for ((x, own), &sources) in pixel.iter_mut().zip(&outside).zip(dependence) {
            let uses = |axis: usize| sources >> axis & 1 == 1;
            let index = marks.iter().position(|mark| mark.0 == sources).unwrap_or_else(|| {
                let used = beyond.iter().enumerate().filter(|(axis, _)| uses(*axis));
                let any_beyond = graph.sum(0.0, used.map(|(_, mark)| (1.0, mark)));
                marks.push((sources, graph.one(Operation::Both, [&any_outside, &any_beyond])));
                marks.len() - 1
            });
            let far = far.iter().filter(|far| uses(far.0)).map(|far| &far.1);
            let parts = [&*x, own, &marks[index].1].into_iter().chain(far);
            *x = graph.sum(0.0, parts.map(|part| (1.0, part)));
        }
    }
}

impl Cone {
    /// `None` for an image that is wide or leaves the sky.
    fn around(axes: [(usize, f64); 2], samples: &[Vec<f64>]) -> Option<Self> {
        let vector = |sample: &Vec<f64>| {
            let [lon, lat] = axes.map(|(axis, degrees)| (sample[axis] * degrees).to_radians());
            [lat.cos() * lon.cos(), lat.cos() * lon.sin(), lat.sin()]
        };
        let centre = vector(&samples[samples.len() / 2]);
        let chord = |sample| {
            vector(sample).iter().zip(centre).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
        };
        let widest = samples
            .iter()
            .map(chord)
            .try_fold(0.0, |widest, chord| (chord < 0.5).then(|| chord.max(widest)))?;
        // Half as wide again, and never so narrow that rounding decides.
        Some(Self { axes, centre, least_cosine: 1.0 - (1.5 * widest).powi(2) / 2.0 - 1e-14 })
    }

    fn outside(&self, graph: &mut Graph, world: &[Value]) -> Value {
        let [longitude, latitude] = self.axes.map(|(axis, degrees)| world[axis].times(degrees));
        let vector = graph.vector(&longitude, &latitude, true);
        let cosine = graph.sum(0.0, self.centre.into_iter().zip(&vector));
        graph.outside(&cosine, [self.least_cosine, f64::INFINITY])
    }
}
