//! Builds a program by running transforms on symbolic values.
//!
//! A value is a linear form over registers, so any run of shifts, scales and rotations costs one
//! instruction for each result, and only once something that is not linear needs it.

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::Program;
use super::kernels::{self, Instruction, Operation};
use crate::wcs::Unit;

/// A longer linear form gets a register, so that forms do not grow with the program.
const MOST_TERMS: usize = 8;

/// A constant plus multiples of registers. A factor of zero is kept, since it passes on a NaN.
#[derive(Clone, Debug, Default)]
pub struct Value {
    constant: f64,
    terms: SmallVec<[(u32, f64); 3]>,
    pub unit: Option<Unit>,
}

impl Value {
    pub fn constant(constant: f64) -> Self {
        Self { constant, ..Self::default() }
    }

    fn register(register: u32) -> Self {
        Self { terms: smallvec![(register, 1.0)], ..Self::default() }
    }

    fn as_constant(&self) -> Option<f64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The register that this is but for rounding, as after a scale by 3600 and one by 1/3600.
    fn nearly_register(&self) -> Option<u32> {
        let [(register, factor)] = self.terms[..] else { return None };
        (self.constant == 0.0 && (factor - 1.0).abs() <= 2.0 * f64::EPSILON).then_some(register)
    }

    /// The multiple, without a unit.
    pub fn times(&self, factor: f64) -> Self {
        let terms = self.terms.iter().map(|&(register, own)| (register, own * factor)).collect();
        let constant = if self.constant == 0.0 && !self.terms.is_empty() {
            0.0
        } else {
            self.constant * factor
        };
        Self { constant, terms, unit: None }
    }

    pub fn with_unit(self, unit: Option<Unit>) -> Self {
        Self { unit, ..self }
    }
}

/// A program in the making.
#[derive(Default)]
pub struct Graph {
    inputs: usize,
    registers: u32,
    instructions: Vec<Instruction>,
    /// The registers of linear forms that have one, by their bits.
    forms: HashMap<SmallVec<[u64; 8]>, u32>,
    /// The vector that belongs to a longitude's and a latitude's registers, and whether its length
    /// is known to be 1.
    vectors: HashMap<[u32; 2], ([Value; 3], bool)>,
    /// For a register of a normalized vector: the first of the three, and its value before.
    unscaled: HashMap<u32, (u32, Value)>,
}

impl Graph {
    /// An empty program, and its inputs.
    pub fn new(inputs: usize) -> (Self, Vec<Value>) {
        let graph = Self { inputs, registers: inputs as u32, ..Self::default() };
        (graph, (0..inputs as u32).map(Value::register).collect())
    }

    /// A constant plus multiples of values.
    pub fn sum<'a>(
        &mut self,
        constant: f64,
        parts: impl IntoIterator<Item = (f64, &'a Value)>,
    ) -> Value {
        let mut sum = Value::constant(constant);
        for (factor, part) in parts {
            let part = part.times(factor);
            sum.constant += part.constant;
            for (register, factor) in part.terms {
                match sum.terms.iter_mut().find(|term| term.0 == register) {
                    Some(term) => term.1 += factor,
                    None => sum.terms.push((register, factor)),
                }
            }
        }
        if sum.terms.len() > MOST_TERMS { Value::register(self.place(&sum)) } else { sum }
    }

    pub fn add(&mut self, a: &Value, b: &Value) -> Value {
        self.sum(0.0, [(1.0, a), (1.0, b)])
    }

    pub fn multiply(&mut self, a: &Value, b: &Value) -> Value {
        match (a.as_constant(), b.as_constant()) {
            (Some(factor), _) if factor.is_finite() => b.times(factor),
            (_, Some(factor)) if factor.is_finite() => a.times(factor),
            _ => self.one(Operation::Multiply, [a, b]),
        }
    }

    pub fn divide(&mut self, a: &Value, b: &Value) -> Value {
        let pair = self.without_common_scale([a, b]);
        self.one(Operation::Divide, &pair)
    }

    /// The values, or a positive multiple of them that needs no vector to be normalized.
    fn without_common_scale<const N: usize>(&mut self, values: [&Value; N]) -> [Value; N] {
        let terms = values.iter().flat_map(|value| &value.terms);
        let mut origins = terms.map(|term| self.unscaled.get(&term.0).map(|own| own.0));
        let is_common =
            origins.next().flatten().is_some_and(|one| origins.all(|own| own == Some(one)));
        if !is_common || values.iter().any(|value| value.constant != 0.0) {
            return values.map(Value::clone);
        }
        values.map(|value| {
            let parts = value.terms.iter().map(|term| (term.1, self.unscaled[&term.0].1.clone()));
            let parts: Vec<_> = parts.collect();
            self.sum(0.0, parts.iter().map(|(factor, part)| (*factor, part)))
        })
    }

    /// NaN where `value` is outside the interval, and else 0.
    pub fn outside(&mut self, value: &Value, [low, high]: [f64; 2]) -> Value {
        self.one(Operation::Outside(low, high), [value])
    }

    /// The longitude and latitude of a vector; `turn` is added to a negative longitude.
    pub fn angles(&mut self, vector: &[Value], turn: f64) -> Vec<Value> {
        let vector = self.without_common_scale([0, 1, 2].map(|axis| &vector[axis]));
        let angles = self.apply(Operation::Angles(turn), &vector);
        if let [Some(longitude), Some(latitude)] = [0, 1].map(|axis| angles[axis].nearly_register())
        {
            let vector = [0, 1, 2].map(|axis| vector[axis].times(1.0));
            self.vectors.insert([longitude, latitude], (vector, false));
        }
        angles
    }

    /// Whether these angles came from a vector.
    pub fn has_vector(&self, longitude: &Value, latitude: &Value) -> bool {
        let key = longitude.nearly_register().zip(latitude.nearly_register());
        key.is_some_and(|key| self.vectors.contains_key(&<[u32; 2]>::from(key)))
    }

    /// A vector towards a longitude and a latitude, of length 1 if `is_unit`. Angles that came from
    /// a vector give it back, so that the sphere is entered and left only once.
    pub fn vector(&mut self, longitude: &Value, latitude: &Value, is_unit: bool) -> [Value; 3] {
        let key = [longitude, latitude]
            .map(|angle| angle.nearly_register().unwrap_or_else(|| self.place(angle)));
        let vector = match self.vectors.get(&key).cloned() {
            Some((vector, has_unit_length)) if has_unit_length || !is_unit => return vector,
            Some((vector, _)) => {
                let unit = self.apply(Operation::Normalize, &vector);
                if let Some(first) = unit[0].nearly_register() {
                    self.unscaled.extend((first..).zip(vector.map(|own| (first, own))));
                }
                unit
            }
            None => self.apply(Operation::UnitVector, [longitude, latitude]),
        };
        let vector = [0, 1, 2].map(|axis| vector[axis].clone());
        self.vectors.insert(key, (vector.clone(), true));
        vector
    }

    /// The result of an operation that has one.
    pub fn one<'a>(
        &mut self,
        operation: Operation,
        arguments: impl IntoIterator<Item = &'a Value>,
    ) -> Value {
        self.apply(operation, arguments).swap_remove(0)
    }

    /// The results of an operation, which is done at once if its arguments are constants.
    pub fn apply<'a>(
        &mut self,
        operation: Operation,
        arguments: impl IntoIterator<Item = &'a Value>,
    ) -> Vec<Value> {
        let arguments: SmallVec<[&Value; 4]> = arguments.into_iter().collect();
        let outputs = operation.outputs();
        let constants = arguments.iter().map(|value| Some([value.as_constant()?]));
        if let Some(mut registers) = constants.collect::<Option<Vec<_>>>() {
            let result = registers.len() as u32;
            registers.resize(arguments.len() + outputs, [0.0]);
            let instruction = Instruction { operation, arguments: (0..result).collect(), result };
            kernels::run(&[instruction], &mut registers);
            return registers[arguments.len()..].iter().map(|&[x]| Value::constant(x)).collect();
        }
        let arguments = arguments.iter().map(|value| self.place(value)).collect();
        (self.push(operation, arguments)..).take(outputs).map(Value::register).collect()
    }

    /// The register that holds `value`.
    fn place(&mut self, value: &Value) -> u32 {
        if let (0.0, &[(register, 1.0)]) = (value.constant, &value.terms[..]) {
            return register;
        }
        let terms = value.terms.iter().flat_map(|term| [term.0.into(), term.1.to_bits()]);
        let key = terms.chain([value.constant.to_bits()]).collect();
        if let Some(&register) = self.forms.get(&key) {
            return register;
        }
        let (arguments, factors) = value.terms.iter().copied().unzip();
        let register = self.push(Operation::Linear(value.constant, factors), arguments);
        self.forms.insert(key, register);
        register
    }

    fn push(&mut self, operation: Operation, arguments: SmallVec<[u32; 4]>) -> u32 {
        let result = self.registers;
        self.registers += operation.outputs() as u32;
        self.instructions.push(Instruction { operation, arguments, result });
        result
    }

    /// The program that gives `outputs`, without the instructions that they do not need.
    pub fn finish(mut self, outputs: &[Value]) -> Program {
        let outputs: Vec<u32> = outputs.iter().map(|value| self.place(value)).collect();
        let mut is_needed = vec![false; self.registers as usize];
        outputs.iter().for_each(|&output| is_needed[output as usize] = true);
        let mut instructions = Vec::new();
        for instruction in self.instructions.into_iter().rev() {
            let results = &is_needed[instruction.result as usize..];
            if results[..instruction.operation.outputs()].contains(&true) {
                instruction.arguments.iter().for_each(|&used| is_needed[used as usize] = true);
                instructions.push(instruction);
            }
        }
        instructions.reverse();

        let mut renamed: Vec<u32> = (0..self.registers).collect();
        let mut registers = self.inputs;
        for Instruction { operation, arguments, result } in &mut instructions {
            arguments.iter_mut().for_each(|argument| *argument = renamed[*argument as usize]);
            for name in &mut renamed[*result as usize..][..operation.outputs()] {
                *name = registers as u32;
                registers += 1;
            }
            *result = renamed[*result as usize];
        }
        let outputs = outputs.iter().map(|&output| renamed[output as usize]).collect();
        Program { inputs: self.inputs, outputs, registers, instructions }
    }
}
