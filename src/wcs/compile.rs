//! From the steps between two frames to one program.

use super::machine::{Graph, Value};
use super::transforms::{Map, Parameters, converted};
use super::{Frame, Program, Projection, Transform, Unit, Wcs, bounds};
use crate::{ErrorKind, Result};

impl Wcs {
    pub(super) fn compile(&self, from: usize, to: usize, is_bounded: bool) -> Result<Program> {
        let map = self.map(from, to)?;
        let (mut graph, inputs) = Graph::new(map.inputs);
        let mut outputs = map.emit(&mut graph, inputs.clone())?;
        match self.bounding_box.as_deref().filter(|_| is_bounded) {
            Some(limits) if from == 0 => bounds::forward(&mut graph, limits, &inputs, &mut outputs),
            Some(limits) if to == 0 => {
                let sky = bounds::Footprint::new(limits, &self.frames[from], &self.map(0, from)?)?;
                sky.backward(&mut graph, &map.compile()?.dependence(), &inputs, &mut outputs);
            }
            _ => {}
        }
        Ok(graph.finish(&outputs))
    }

    /// The map between numbers in the units of two frames.
    fn map(&self, from: usize, to: usize) -> Result<Map> {
        let (source, target) = (&self.frames[from], &self.frames[to]);
        let Some((first, rest)) = self.steps[from.min(to)..from.max(to)].split_first() else {
            return Ok(Transform::identity(source.axes.len()).forward);
        };
        let whole = rest.iter().try_fold(first.clone(), |whole, step| whole.then(step))?;
        if from < to {
            return in_frames(&whole.forward, source, target);
        }
        match whole.backward? {
            Some(map) => in_frames(&map, source, target),
            None => self.numerical_inverse(to, from),
        }
    }

    /// The search for the point of the frame `pixel` that has given coordinates in the frame `sky`.
    fn numerical_inverse(&self, pixel: usize, sky: usize) -> Result<Map> {
        let forward = self.map(pixel, sky)?;
        let axes = self.frames[sky].celestial_degrees();
        let (Some(axes), 2, 2) = (axes, forward.inputs, forward.outputs) else {
            let (from, to) = (&self.frames[sky].name, &self.frames[pixel].name);
            return Err(ErrorKind::InvalidArgument.because(format_args!(
                "there is no inverse from {from:?} to {to:?}: a transform has none, and only one \
                 of two celestial axes is found numerically"
            )));
        };
        let (mut start, mut centre) = ([0.0; 2], [0.0; 2]);
        self.map(0, pixel)?.compile()?.point(&self.middle(), &mut start);
        let in_degrees = Transform::remap(2, &axes.map(|axis| axis.0))
            .then(&Transform::scale(&axes.map(|axis| axis.1)))?;
        forward.then(&in_degrees.forward)?.compile()?.point(&start, &mut centre);
        // On a plane that touches the sky at the image, the map is nearly linear and has no seam
        // or pole.
        let to_sky = Projection::new("TAN", &[])?
            .to_sky()
            .then(&Transform::native_to_celestial(centre[0], centre[1], 180.0))?;
        let to_plane = in_degrees.then(&to_sky.inverse()?)?.forward;
        to_plane.then(&forward.then(&to_plane)?.solved(start)?)
    }

    /// The middle of the image, as far as it is known.
    fn middle(&self) -> Vec<f64> {
        let along = |axis: usize| {
            let of_box = self.bounding_box.as_ref().map(|all| (all[axis][0] + all[axis][1]) / 2.0);
            let of_shape = self.pixel_shape.as_ref().map(|shape| shape[axis] as f64 / 2.0);
            of_box.filter(|middle| middle.is_finite()).or(of_shape).unwrap_or(0.0)
        };
        (0..self.frames[0].axes.len()).map(along).collect()
    }
}

/// `map` for plain numbers, which have the units of the frames if its parameters have units.
fn in_frames(map: &Map, source: &Frame, target: &Frame) -> Result<Map> {
    if (map.inputs, map.outputs) != (source.axes.len(), target.axes.len()) {
        let (from, to) = (&source.name, &target.name);
        return Err(ErrorKind::Schema.because(format_args!(
            "wrong arity: the inverse from {from:?} to {to:?} has {} inputs and {} outputs",
            map.inputs, map.outputs
        )));
    }
    // A frame of which nothing but the name is stored has no units.
    let units = |frame: &Frame| -> Vec<_> {
        let is_known = frame.axes.iter().any(|axis| *axis != super::Axis::default());
        frame.axes.iter().map(|axis| is_known.then(|| Unit::parse(&axis.unit))).collect()
    };
    let (inputs, outputs) = (units(source), units(target));
    let places: Vec<_> = target
        .axes
        .iter()
        .map(|axis| format!("the frame {:?}, {:?}", target.name, axis.unit))
        .collect();
    let with_units = map.wrapped(move |map, graph, values| {
        let values = values.into_iter().zip(&inputs).map(|(value, &unit)| value.with_unit(unit));
        let values = map.emit(graph, values.collect())?;
        let plain = |((value, &unit), place): ((&Value, _), &String)| {
            Ok(converted(value, unit, place)?.with_unit(None))
        };
        values.iter().zip(&outputs).zip(&places).map(plain).collect()
    });
    Ok(match map.parameters {
        Parameters::Quantities => with_units,
        Parameters::None if with_units.compile().is_ok() => with_units,
        _ => map.clone(),
    })
}
