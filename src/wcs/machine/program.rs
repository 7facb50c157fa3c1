//! A compiled conversion, and how points are fed to it.

use std::fmt;

use super::kernels::{self, Instruction, Operation};
use crate::{ErrorKind, Result, parallel};

/// Points to a register: enough to hide the choosing of instructions, and few enough for the
/// registers of an imaging WCS to stay in the first-level cache.
const BATCH: usize = 64;
/// Points that a thread takes at a time; fewer do not repay starting one.
const SHARE: usize = 1 << 15;

/// A conversion between two frames. Any number of threads may run one at once.
///
/// [`Wcs`](crate::wcs::Wcs) has an example.
#[derive(Clone)]
pub struct Program {
    /// The inputs are the first registers.
    pub(super) inputs: usize,
    pub(super) outputs: Vec<u32>,
    pub(super) registers: usize,
    pub(super) instructions: Vec<Instruction>,
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Program({} instructions)", self.instructions.len())
    }
}

impl Program {
    /// How many coordinates a point has before the conversion.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// How many it has afterwards.
    pub fn outputs(&self) -> usize {
        self.outputs.len()
    }

    /// Converts one point.
    ///
    /// # Panics
    /// If the slices do not have [`Program::inputs`] and [`Program::outputs`] values.
    pub fn point(&self, input: &[f64], output: &mut [f64]) {
        assert_eq!((input.len(), output.len()), (self.inputs, self.outputs.len()));
        self.with_registers(|registers: &mut [[f64; 1]]| {
            registers.iter_mut().zip(input).for_each(|(register, &value)| *register = [value]);
            self.run(registers);
            for (axis, value) in output.iter_mut().enumerate() {
                [*value] = *self.output(registers, axis);
            }
        });
    }

    /// Converts points that are given as a column for each axis; many are shared among threads.
    pub fn points(&self, inputs: &[&[f64]], outputs: &mut [&mut [f64]]) -> Result<()> {
        let count = inputs.first().map_or(0, |column| column.len());
        if (inputs.len(), outputs.len()) != (self.inputs, self.outputs.len())
            || inputs.iter().any(|column| column.len() != count)
            || outputs.iter().any(|column| column.len() != count)
        {
            let (from, to) = (self.inputs, self.outputs.len());
            let cause = format_args!("expected {from} columns in and {to} out, all of one length");
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        if count < BATCH / 8 {
            self.batches::<1>(inputs, 0, outputs);
            return Ok(());
        }
        let mut columns: Vec<_> = outputs.iter_mut().map(|all| all.chunks_mut(SHARE)).collect();
        let shares = (0..count).step_by(SHARE).map(|first| {
            (first, columns.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>())
        });
        parallel::for_each(shares, |(first, mut outputs)| {
            self.batches::<BATCH>(inputs, first, &mut outputs);
            Ok(())
        })
    }

    /// Fills `outputs` from the points of `inputs` that start at `first`.
    fn batches<const N: usize>(&self, inputs: &[&[f64]], first: usize, outputs: &mut [&mut [f64]]) {
        let count = outputs.first().map_or(0, |column| column.len());
        self.with_registers(|registers: &mut [[f64; N]]| {
            for start in (0..count).step_by(N) {
                let length = N.min(count - start);
                for (register, column) in registers.iter_mut().zip(inputs) {
                    let values = &column[first + start..][..length];
                    register[..length].copy_from_slice(values);
                    register[length..].fill(values[0]);
                }
                self.run(registers);
                for (axis, column) in outputs.iter_mut().enumerate() {
                    column[start..][..length]
                        .copy_from_slice(&self.output(registers, axis)[..length]);
                }
            }
        });
    }

    #[inline]
    pub(super) fn with_registers<const N: usize>(&self, work: impl FnOnce(&mut [[f64; N]])) {
        const ON_STACK: usize = 64;
        const LINE: usize = 64;
        if N == 1 && self.registers <= ON_STACK {
            return work([0.0; ON_STACK].as_chunks_mut().0);
        }
        // A vector that straddles two cache lines costs two loads.
        let mut values = vec![0.0; self.registers * N + LINE / 8];
        let skipped = values.as_ptr().addr().wrapping_neg() % LINE / 8;
        work(values[skipped..].as_chunks_mut().0);
    }

    #[inline]
    pub(super) fn run<const N: usize>(&self, registers: &mut [[f64; N]]) {
        kernels::run(&self.instructions, registers);
    }

    #[inline]
    pub(super) fn output<'a, T>(&self, registers: &'a [T], axis: usize) -> &'a T {
        &registers[self.outputs[axis] as usize]
    }

    /// Whether it searches for its results.
    pub fn is_numerical(&self) -> bool {
        self.instructions.iter().any(|own| matches!(own.operation, Operation::Solve(..)))
    }

    /// For each output, a bit for each input that goes into it.
    pub fn dependence(&self) -> Vec<u64> {
        let mut sources: Vec<u64> = (0..self.inputs).map(|input| 1 << input).collect();
        for Instruction { operation, arguments, result } in &self.instructions {
            let all = arguments.iter().fold(0, |all, &argument| all | sources[argument as usize]);
            sources.resize(*result as usize + operation.outputs(), all);
        }
        self.outputs.iter().map(|&output| sources[output as usize]).collect()
    }
}
