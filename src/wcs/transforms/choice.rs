//! Transforms that differ from one region to the next.

use std::sync::Arc;

use super::{Map, Transform};
use crate::wcs::machine::{Graph, Operation, Program, Value};
use crate::{ErrorKind, Result};

/// A transform for the points whose key is in an interval, ends included.
pub type Case = ([f64; 2], Map);

impl Map {
    /// Applies the last case that has the point's `key`. Without one, all outputs are `otherwise`.
    pub fn choice(key: &Map, cases: Vec<Case>, otherwise: f64) -> Result<Self> {
        let (inputs, outputs) = (key.inputs, cases.first().map_or(1, |case| case.1.outputs));
        let fits = |(_, map): &Case| (map.inputs, map.outputs) == (inputs, outputs);
        if key.outputs != 1 || !cases.iter().all(fits) {
            return Err(ErrorKind::Schema.because("wrong arity: the regions and labels differ"));
        }
        let parts: Vec<Map> =
            cases.iter().map(|case| case.1.clone()).chain([key.clone()]).collect();
        let key = key.clone();
        let emit = move |graph: &mut Graph, mut values: Vec<Value>| {
            // Each case is a program of its own, whose outputs are put in the units of the first.
            let mut units = None;
            let mut programs: Vec<([f64; 2], Program)> = Vec::new();
            for (interval, map) in &cases {
                let (mut inner, inputs) = Graph::new(values.len());
                let inputs = inputs.into_iter().zip(&values).map(|(x, own)| x.with_unit(own.unit));
                let results = map.emit(&mut inner, inputs.collect())?;
                let units: &Vec<_> =
                    units.get_or_insert_with(|| results.iter().map(|x| x.unit).collect());
                let alike = |(x, &unit)| super::converted(x, unit, &"the first region");
                let results = results.iter().zip(units).map(alike).collect::<Result<Vec<_>>>()?;
                programs.push((*interval, inner.finish(&results)));
            }
            let key = key.emit(graph, values.clone())?;
            values.splice(0..0, key);
            let choose = move |x: &[f64], out: &mut [f64]| match programs
                .iter()
                .rfind(|([low, high], _)| (*low..=*high).contains(&x[0]))
            {
                Some((_, program)) => program.point(&x[1..], out),
                None => out.fill(otherwise),
            };
            let results = graph.apply(Operation::Pointwise(outputs, Arc::new(choose)), &values);
            let units = units.unwrap_or_else(|| vec![None; outputs]);
            Ok(results.into_iter().zip(units).map(|(x, unit)| x.with_unit(unit)).collect())
        };
        // The key is one more input of the instruction.
        let whole =
            Self { emit: Arc::new(emit), ..Self::new(inputs + 1, outputs, |_, _| Vec::new()) };
        Ok(Self { inputs, ..whole.made_of(&parts)? })
    }
}

impl Transform {
    /// From (x, y) to the nearest pixel of an image, or to 0 outside it.
    pub(in crate::wcs) fn label_image(labels: Vec<f64>, width: usize) -> Self {
        Self::pointwise(2, 1, move |point, out| {
            let [x, y] = [point[0], point[1]].map(|x| (x + 0.5).floor());
            let is_inside = (0.0..width as f64).contains(&x)
                && (0.0..(labels.len() / width) as f64).contains(&y);
            out[0] = if is_inside { labels[y as usize * width + x as usize] } else { 0.0 };
        })
    }
}
