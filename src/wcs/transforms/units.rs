//! How units pass through transforms. They are settled when a program is compiled, and leave
//! nothing in it but factors.

use std::fmt::Display;
use std::sync::Arc;

use super::{Map, Transform};
use crate::wcs::Unit;
use crate::wcs::machine::Value;
use crate::{ErrorKind, Result};

/// What a transform's parameters are. As in gwcs, the units of the frames count for nothing if all
/// are plain numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Parameters {
    None,
    Numbers,
    Quantities,
}

/// `value` in `unit`, which is that of `place`. Without both units there is nothing to convert.
pub fn converted(value: &Value, unit: Option<Unit>, place: &dyn Display) -> Result<Value> {
    let Some((own, unit)) = value.unit.zip(unit) else { return Ok(value.clone()) };
    let refusal = || {
        ErrorKind::Schema
            .because(format_args!("a value's unit does not convert to that of {place}"))
    };
    Ok(value.times(own.factor_to(unit).ok_or_else(refusal)?).with_unit(Some(unit)))
}

impl Map {
    /// `rule` is given the unit of the first input that has one, and says which unit the inputs
    /// must be in and which the outputs are in.
    fn with_units(
        &self,
        place: Arc<str>,
        rule: impl Fn(Option<Unit>) -> [Option<Unit>; 2] + Send + Sync + 'static,
    ) -> Self {
        self.wrapped(move |inner, graph, mut values| {
            let [input, output] = rule(values.iter().find_map(|value| value.unit));
            for value in &mut values {
                *value = converted(value, input, &place)?.with_unit(None);
            }
            let values = inner.emit(graph, values)?;
            Ok(values.into_iter().map(|value| value.with_unit(output)).collect())
        })
    }
}

impl Transform {
    /// `rule` is as in [`Map::with_units`], and is also told whether this is the inverse.
    fn with_units(
        self,
        place: &str,
        rule: impl Fn(Option<Unit>, bool) -> [Option<Unit>; 2] + Copy + Send + Sync + 'static,
    ) -> Self {
        let place: Arc<str> = place.into();
        let wrap = |map: &Map, back| map.with_units(place.clone(), move |unit| rule(unit, back));
        let backward = self.backward.map(|map| map.map(|map| wrap(&map, true)));
        Self { forward: wrap(&self.forward, false), backward }
    }

    /// Takes and gives values in these units; `place` names it in an error.
    pub(in crate::wcs) fn in_units(
        self,
        place: &str,
        input: Option<Unit>,
        output: Option<Unit>,
    ) -> Self {
        self.with_units(place, move |_, back| if back { [output, input] } else { [input, output] })
    }

    /// The same for a transform that gives plain numbers for plain numbers.
    pub(in crate::wcs) fn converting(self, place: &str, input: &str, output: &str) -> Self {
        let [input, output] = [input, output].map(Unit::parse);
        self.with_units(place, move |unit, back| {
            if back { [output, input] } else { [input, output] }.map(|own| unit.and(Some(own)))
        })
    }

    /// Gives values in the unit of its inputs.
    pub(in crate::wcs) fn keeping_units(self) -> Self {
        self.with_units("the transform's first input", |unit, _| [unit, unit])
    }

    /// Gives values in `output` for inputs in any one unit.
    pub(super) fn giving(self, output: &str) -> Self {
        let output = Some(Unit::parse(output));
        self.with_units("the transform's first input", move |unit, _| [unit, unit.and(output)])
    }

    /// Gives values in the unit of its input times `factor`.
    pub(in crate::wcs) fn times_unit(self, factor: Unit) -> Self {
        self.with_units("", move |unit, back| {
            let own = unit.unwrap_or(Unit::ONE);
            [unit, Some(if back { own / factor } else { own * factor })]
        })
    }

    pub(in crate::wcs) fn with_parameters(mut self, parameters: Parameters) -> Self {
        self.forward.parameters = parameters;
        if let Ok(Some(backward)) = &mut self.backward {
            backward.parameters = parameters;
        }
        self
    }
}
