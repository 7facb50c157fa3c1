//! The form that a tree or a header is turned into, and the ways to combine its parts.

mod choice;
mod functions;
mod linear;
mod optics;
mod polynomial;
mod sphere;
mod table;
mod units;

use std::fmt;
use std::sync::Arc;

pub(super) use choice::Case;
pub(super) use functions::Wave;
pub(super) use optics::Zemax;
pub(super) use polynomial::Family;
pub(super) use sphere::Rotation;
pub(super) use table::{Beyond, Table};
pub(super) use units::{Parameters, converted};

use super::machine::{Function, Graph, Operation, Program, Value};
use super::{MAX_AXES, MAX_DEPTH, MAX_SIZE};
use crate::{Error, ErrorKind, Result};

/// A mapping of coordinates, with its inverse if it has one. Clones share their parts.
///
/// Angles are in degrees. [`Wcs`](super::Wcs) has an example.
#[derive(Clone)]
pub struct Transform {
    pub(super) forward: Map,
    /// An error is a stored inverse that cannot be used, which matters only once it is asked for.
    pub(super) backward: Result<Option<Map>>,
}

type Emit = dyn Fn(&mut Graph, Vec<Value>) -> Result<Vec<Value>> + Send + Sync;

/// One direction of a transform.
#[derive(Clone)]
pub(super) struct Map {
    pub inputs: usize,
    pub outputs: usize,
    pub parameters: Parameters,
    /// The inputs and outputs of all its parts, with a shared part counted at each use.
    size: usize,
    depth: usize,
    /// Adds its instructions to a program.
    emit: Arc<Emit>,
}

impl Map {
    /// A map without parts. Its outputs have the units that `emit` gives them.
    pub fn new(
        inputs: usize,
        outputs: usize,
        emit: impl Fn(&mut Graph, &[Value]) -> Vec<Value> + Send + Sync + 'static,
    ) -> Self {
        let emit = Arc::new(move |graph: &mut Graph, values: Vec<Value>| Ok(emit(graph, &values)));
        let size = inputs.saturating_add(outputs);
        Self { inputs, outputs, parameters: Parameters::Numbers, size, depth: 0, emit }
    }

    fn pointwise(inputs: usize, outputs: usize, function: Function) -> Self {
        Self::new(inputs, outputs, move |graph, values| {
            graph.apply(Operation::Pointwise(outputs, function.clone()), values)
        })
    }

    /// The same map, holding `parts`; refused if that takes it past a limit.
    fn made_of<'a>(mut self, parts: impl IntoIterator<Item = &'a Map>) -> Result<Self> {
        (self.size, self.parameters) = (0, Parameters::None);
        let mut axes = self.inputs.max(self.outputs);
        for part in parts {
            self.size = self.size.saturating_add(part.size);
            self.depth = self.depth.max(part.depth + 1);
            self.parameters = self.parameters.max(part.parameters);
            axes = axes.max(part.inputs).max(part.outputs);
        }
        let cause = match () {
            () if axes > MAX_AXES => format!("a transform has over {MAX_AXES} axes"),
            () if self.depth > MAX_DEPTH => format!("transforms are nested over {MAX_DEPTH} deep"),
            () if self.size > MAX_SIZE => format!(
                "the transforms have over {MAX_SIZE} inputs and outputs once aliases are expanded"
            ),
            () => return Ok(self),
        };
        Err(ErrorKind::OverLimit.because(cause))
    }

    /// The same map, with something done before or after it.
    pub fn wrapped(
        &self,
        emit: impl Fn(&Map, &mut Graph, Vec<Value>) -> Result<Vec<Value>> + Send + Sync + 'static,
    ) -> Self {
        let inner = self.clone();
        let emit = Arc::new(move |graph: &mut Graph, values| emit(&inner, graph, values));
        Self { emit, ..self.clone() }
    }

    /// A map that `emit` makes of two others.
    fn join(
        [a, b]: [&Map; 2],
        inputs: usize,
        outputs: usize,
        emit: impl Fn([&Map; 2], &mut Graph, Vec<Value>) -> Result<Vec<Value>> + Send + Sync + 'static,
    ) -> Result<Self> {
        let parts = [a.clone(), b.clone()];
        let emit = Arc::new(move |graph: &mut Graph, values| emit(parts.each_ref(), graph, values));
        Self { inputs, outputs, emit, ..a.clone() }.made_of([a, b])
    }

    pub fn then(&self, next: &Map) -> Result<Self> {
        if self.outputs != next.inputs {
            let (outputs, inputs) = (self.outputs, next.inputs);
            let cause = format_args!("wrong arity: {outputs} outputs go into {inputs} inputs");
            return Err(ErrorKind::Schema.because(cause));
        }
        Self::join([self, next], self.inputs, next.outputs, |[first, next], graph, values| {
            let values = first.emit(graph, values)?;
            next.emit(graph, values)
        })
    }

    fn beside(&self, other: &Map) -> Result<Self> {
        let inputs = self.inputs.saturating_add(other.inputs);
        let outputs = self.outputs.saturating_add(other.outputs);
        Self::join([self, other], inputs, outputs, |[left, right], graph, mut values| {
            let rest = values.split_off(left.inputs);
            let mut values = left.emit(graph, values)?;
            values.extend(right.emit(graph, rest)?);
            Ok(values)
        })
    }

    pub fn emit(&self, graph: &mut Graph, values: Vec<Value>) -> Result<Vec<Value>> {
        (self.emit)(graph, values)
    }

    /// The program for values without units.
    pub fn compile(&self) -> Result<Program> {
        let (mut graph, inputs) = Graph::new(self.inputs);
        let outputs = self.emit(&mut graph, inputs)?;
        Ok(graph.finish(&outputs))
    }

    /// The inverse of a map of two axes, by a search from `start`.
    pub fn solved(&self, start: [f64; 2]) -> Result<Self> {
        if (self.inputs, self.outputs) != (2, 2) {
            return Err(ErrorKind::Schema.because("a numerical inverse needs two axes"));
        }
        let program = Arc::new(self.compile()?);
        let solve = move |graph: &mut Graph, values: &[Value]| {
            graph.apply(Operation::Solve(program.clone(), start), values)
        };
        Self::new(2, 2, solve).made_of([self])
    }
}

impl From<Map> for Transform {
    fn from(forward: Map) -> Self {
        Self { forward, backward: Ok(None) }
    }
}

impl fmt::Debug for Transform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Transform({} to {} axes)", self.inputs(), self.outputs())
    }
}

/// The ways to combine the outputs of two transforms of the same inputs.
#[derive(Clone, Copy)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

impl Transform {
    pub(super) fn pair(forward: Map, backward: Map) -> Self {
        Self { forward, backward: Ok(Some(backward)) }
    }

    /// Any function of one point. It has no inverse, and does not become vector code.
    pub fn pointwise(
        inputs: usize,
        outputs: usize,
        function: impl Fn(&[f64], &mut [f64]) + Send + Sync + 'static,
    ) -> Self {
        Map::pointwise(inputs, outputs, Arc::new(function)).into()
    }

    /// How many coordinates it takes.
    pub fn inputs(&self) -> usize {
        self.forward.inputs
    }

    /// How many it gives.
    pub fn outputs(&self) -> usize {
        self.forward.outputs
    }

    /// This transform, and `next` on its outputs.
    pub fn then(&self, next: &Self) -> Result<Self> {
        let backward = self.join_inverses(next, |own, next| next.then(own));
        Ok(Self { forward: self.forward.then(&next.forward)?, backward })
    }

    /// This transform on the first inputs, and `other` on the rest.
    pub fn beside(&self, other: &Self) -> Result<Self> {
        let backward = self.join_inverses(other, Map::beside);
        Ok(Self { forward: self.forward.beside(&other.forward)?, backward })
    }

    fn join_inverses(
        &self,
        other: &Self,
        join: impl Fn(&Map, &Map) -> Result<Map>,
    ) -> Result<Option<Map>> {
        match (&self.backward, &other.backward) {
            (Err(error), _) | (_, Err(error)) => Err(error.clone()),
            (Ok(Some(own)), Ok(Some(other))) => join(own, other).map(Some),
            _ => Ok(None),
        }
    }

    /// The same transform, with `inverse` in place of its own.
    #[must_use]
    pub fn with_inverse(&self, inverse: &Self) -> Self {
        Self::pair(self.forward.clone(), inverse.forward.clone())
    }

    pub(super) fn with_refused_inverse(self, error: Error) -> Self {
        Self { backward: Err(error), ..self }
    }

    /// The same transform of two pixel axes, with a numerical inverse that searches from `start`.
    pub fn solved(&self, start: [f64; 2]) -> Result<Self> {
        Ok(Self::pair(self.forward.clone(), self.forward.solved(start)?))
    }

    /// The transform with its directions exchanged, if it has both.
    pub(super) fn inverse(&self) -> Result<Self> {
        let missing = || ErrorKind::InvalidArgument.because("the transform has no inverse");
        Ok(Self::pair(self.backward.clone()?.ok_or_else(missing)?, self.forward.clone()))
    }

    pub(super) fn combined(&self, how: Arithmetic, other: &Self) -> Result<Self> {
        let [own, others] = [self, other].map(|part| (part.inputs(), part.outputs()));
        if own != others {
            let cause = format_args!("wrong arity: inputs and outputs are {own:?} and {others:?}");
            return Err(ErrorKind::Schema.because(cause));
        }
        let emit = move |[left, right]: [&Map; 2], graph: &mut Graph, values: Vec<Value>| {
            let (left, right) = (left.emit(graph, values.clone())?, right.emit(graph, values)?);
            left.iter().zip(&right).map(|(a, b)| how.apply(graph, a, b)).collect()
        };
        Ok(Map::join([&self.forward, &other.forward], own.0, own.1, emit)?.into())
    }
}

impl Arithmetic {
    fn apply(self, graph: &mut Graph, a: &Value, b: &Value) -> Result<Value> {
        let has_unit = a.unit.or(b.unit).is_some();
        let [own, other] = [a, b].map(|value| value.unit.unwrap_or(super::Unit::ONE));
        let (value, unit) = match self {
            Self::Add | Self::Subtract => {
                let sign = if matches!(self, Self::Add) { 1.0 } else { -1.0 };
                let b = converted(b, a.unit, &"the other term")?;
                return Ok(graph.sum(0.0, [(1.0, a), (sign, &b)]).with_unit(a.unit.or(b.unit)));
            }
            Self::Multiply => (graph.multiply(a, b), own * other),
            Self::Divide => (graph.divide(a, b), own / other),
            Self::Power => {
                let one = Some(super::Unit::ONE);
                let (a, b) = (converted(a, one, &"a base")?, converted(b, one, &"an exponent")?);
                let power: Function = Arc::new(|x, out| out[0] = x[0].powf(x[1]));
                (graph.one(Operation::Pointwise(1, power), [&a, &b]), super::Unit::ONE)
            }
        };
        Ok(value.with_unit(has_unit.then_some(unit)))
    }
}
