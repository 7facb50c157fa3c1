//! The instructions of a program. Each is written once, over registers of `N` points.
// Plain indexed loops, unlike closures, are sure to be compiled for their caller's instruction set.
#![allow(clippy::needless_range_loop)]

use std::sync::Arc;

use multiversion::multiversion;
use multiversion::target::target_cfg_f;
use smallvec::SmallVec;

use super::Program;
use super::trigonometry::{atan2, multiply_add, sin_cos};
use crate::wcs::MAX_AXES;

/// From the inputs of one point to its outputs.
pub type Function = Arc<dyn Fn(&[f64], &mut [f64]) + Send + Sync>;

/// What an instruction does. Angles are in degrees.
#[derive(Clone)]
pub enum Operation {
    /// A constant plus a multiple of each argument.
    Linear(f64, SmallVec<[f64; 4]>),
    Multiply,
    Divide,
    /// The sum of `c[i][j] y^i x^j` of the arguments (x, y).
    Polynomial(Arc<[Vec<f64>]>),
    /// From longitude and latitude to a unit vector.
    UnitVector,
    /// From a vector to its unit vector.
    Normalize,
    /// From a vector to longitude and latitude. A negative longitude gets this much added.
    Angles(f64),
    /// NaN outside the interval, and else 0; adding it to a value strikes that value out.
    Outside(f64, f64),
    /// NaN if both of two such marks are.
    Both,
    /// Any function, with the number of its outputs.
    Pointwise(usize, Function),
    /// The two inputs that make a program give the arguments, searched from a starting point.
    Solve(Arc<Program>, [f64; 2]),
}

impl Operation {
    pub fn outputs(&self) -> usize {
        match self {
            Self::UnitVector | Self::Normalize => 3,
            Self::Angles(_) | Self::Solve(..) => 2,
            Self::Pointwise(outputs, _) => *outputs,
            _ => 1,
        }
    }
}

/// An operation on earlier registers. It writes those from `result` on, which nothing else does.
#[derive(Clone)]
pub struct Instruction {
    pub operation: Operation,
    pub arguments: SmallVec<[u32; 4]>,
    pub result: u32,
}

/// Runs `instructions` with the best instruction set at hand.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+fma", "x86_64+avx2+fma"))]
pub fn run<const N: usize>(instructions: &[Instruction], registers: &mut [[f64; N]]) {
    const FMA: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    for instruction in instructions {
        let (earlier, results) = registers.split_at_mut(instruction.result as usize);
        execute::<N, FMA>(instruction, earlier, results);
    }
}

#[inline(always)]
fn execute<const N: usize, const FMA: bool>(
    instruction: &Instruction,
    earlier: &[[f64; N]],
    results: &mut [[f64; N]],
) {
    let arguments = &instruction.arguments[..];
    let argument = |index: usize| &earlier[arguments[index] as usize];
    match (&instruction.operation, results) {
        (Operation::Linear(constant, factors), [out, ..]) => match factors[..] {
            [a] => linear::<N, FMA, 1>(*constant, [a], [argument(0)], out),
            [a, b] => linear::<N, FMA, 2>(*constant, [a, b], [argument(0), argument(1)], out),
            [a, b, c] => {
                let terms = [argument(0), argument(1), argument(2)];
                linear::<N, FMA, 3>(*constant, [a, b, c], terms, out);
            }
            _ => {
                *out = [*constant; N];
                for (index, &factor) in factors.iter().enumerate() {
                    let term = argument(index);
                    for lane in 0..N {
                        out[lane] = multiply_add::<FMA>(factor, term[lane], out[lane]);
                    }
                }
            }
        },
        (Operation::Multiply, [out, ..]) => zip(argument(0), argument(1), out, |a, b| a * b),
        (Operation::Divide, [out, ..]) => zip(argument(0), argument(1), out, |a, b| a / b),
        (Operation::Both, [out, ..]) => zip(argument(0), argument(1), out, f64::max),
        (&Operation::Outside(low, high), [out, ..]) => {
            let mark = |x, _| if (x < low) | (x > high) { f64::NAN } else { 0.0 };
            zip(argument(0), argument(0), out, mark);
        }
        (Operation::Polynomial(rows), [out, ..]) => {
            polynomial::<N, FMA>(rows, argument(0), argument(1), out);
        }
        (Operation::UnitVector, [x, y, z, ..]) => {
            unit_vector::<N, FMA>(argument(0), argument(1), x, y, z);
        }
        (Operation::Normalize, [x, y, z, ..]) => {
            normalize::<N, FMA>([argument(0), argument(1), argument(2)], x, y, z);
        }
        (&Operation::Angles(turn), [longitude, latitude, ..]) => {
            angles::<N, FMA>([argument(0), argument(1), argument(2)], turn, longitude, latitude);
        }
        (Operation::Pointwise(outputs, function), results) => {
            pointwise(function, arguments, earlier, &mut results[..*outputs]);
        }
        (Operation::Solve(program, start), [x, y, ..]) => {
            [*x, *y] = solve(program, *start, [argument(0), argument(1)]);
        }
        _ => unreachable!("a program has a register for every result"),
    }
}

#[inline(always)]
fn zip<const N: usize>(
    a: &[f64; N],
    b: &[f64; N],
    out: &mut [f64; N],
    f: impl Fn(f64, f64) -> f64,
) {
    for lane in 0..N {
        out[lane] = f(a[lane], b[lane]);
    }
}

#[inline(always)]
fn linear<const N: usize, const FMA: bool, const TERMS: usize>(
    constant: f64,
    factors: [f64; TERMS],
    terms: [&[f64; N]; TERMS],
    out: &mut [f64; N],
) {
    for lane in 0..N {
        let mut sum = constant;
        for index in 0..TERMS {
            sum = multiply_add::<FMA>(factors[index], terms[index][lane], sum);
        }
        out[lane] = sum;
    }
}

#[inline(always)]
fn polynomial<const N: usize, const FMA: bool>(
    rows: &[Vec<f64>],
    x: &[f64; N],
    y: &[f64; N],
    out: &mut [f64; N],
) {
    // As many points at a time as keep both sums in the processor's registers.
    const GROUP: usize = 32;
    let group = GROUP.min(N);
    for first in (0..N).step_by(group) {
        let (x, y) = (&x[first..][..group], &y[first..][..group]);
        let mut total = [0.0; GROUP];
        for (index, row) in rows.iter().rev().enumerate() {
            let (&highest, lower) = row.split_last().unwrap_or((&0.0, &[]));
            let mut sum = [highest; GROUP];
            for &coefficient in lower.iter().rev() {
                for lane in 0..group {
                    sum[lane] = multiply_add::<FMA>(sum[lane], x[lane], coefficient);
                }
            }
            if index > 0 {
                for lane in 0..group {
                    sum[lane] = multiply_add::<FMA>(total[lane], y[lane], sum[lane]);
                }
            }
            total = sum;
        }
        out[first..][..group].copy_from_slice(&total[..group]);
    }
}

#[inline(always)]
fn unit_vector<const N: usize, const FMA: bool>(
    longitude: &[f64; N],
    latitude: &[f64; N],
    x: &mut [f64; N],
    y: &mut [f64; N],
    z: &mut [f64; N],
) {
    for lane in 0..N {
        let (sin, cos) = sin_cos::<FMA>(longitude[lane]);
        let (height, radius) = sin_cos::<FMA>(latitude[lane]);
        (x[lane], y[lane], z[lane]) = (radius * cos, radius * sin, height);
    }
}

#[inline(always)]
fn normalize<const N: usize, const FMA: bool>(
    [a, b, c]: [&[f64; N]; 3],
    x: &mut [f64; N],
    y: &mut [f64; N],
    z: &mut [f64; N],
) {
    for lane in 0..N {
        let (a, b, c) = (a[lane], b[lane], c[lane]);
        let scale = 1.0 / multiply_add::<FMA>(a, a, multiply_add::<FMA>(b, b, c * c)).sqrt();
        (x[lane], y[lane], z[lane]) = (a * scale, b * scale, c * scale);
    }
}

#[inline(always)]
fn angles<const N: usize, const FMA: bool>(
    [x, y, z]: [&[f64; N]; 3],
    turn: f64,
    longitude: &mut [f64; N],
    latitude: &mut [f64; N],
) {
    // Short loops let the processor overlap more of these long chains than one loop would.
    for lane in 0..N {
        latitude[lane] = multiply_add::<FMA>(x[lane], x[lane], y[lane] * y[lane]).sqrt();
    }
    for lane in 0..N {
        let angle = atan2::<FMA>(y[lane], x[lane]);
        longitude[lane] = angle + if angle < 0.0 { turn } else { 0.0 };
    }
    for lane in 0..N {
        latitude[lane] = atan2::<FMA>(z[lane], latitude[lane]);
    }
}

#[inline(never)]
fn pointwise<const N: usize>(
    function: &Function,
    arguments: &[u32],
    earlier: &[[f64; N]],
    results: &mut [[f64; N]],
) {
    let (mut inputs, mut outputs) = ([0.0; MAX_AXES], [0.0; MAX_AXES]);
    for lane in 0..N {
        for (input, &register) in inputs.iter_mut().zip(arguments) {
            *input = earlier[register as usize][lane];
        }
        function(&inputs[..arguments.len()], &mut outputs[..results.len()]);
        for (result, &output) in results.iter_mut().zip(&outputs) {
            result[lane] = output;
        }
    }
}

/// Newton's method with differences for derivatives. A point that does not settle is NaN.
#[inline(never)]
fn solve<const N: usize>(
    program: &Program,
    start: [f64; 2],
    goal: [&[f64; N]; 2],
) -> [[f64; N]; 2] {
    const ROUNDS: usize = 40;
    const DIFFERENCE: f64 = 1.0 / 1024.0;
    // The error that is left after a step is far smaller than the step.
    const LAST_STEP: f64 = 1e-6;

    let mut at = start.map(|start| [start; N]);
    let mut is_moving = [true; N];
    program.with_registers(|registers: &mut [[f64; N]]| {
        for _ in 0..ROUNDS {
            let [here, right, above] =
                [[0.0, 0.0], [DIFFERENCE, 0.0], [0.0, DIFFERENCE]].map(|by| {
                    for axis in 0..2 {
                        zip(&at[axis], &at[axis], &mut registers[axis], |at, _| at + by[axis]);
                    }
                    program.run(registers);
                    [0, 1].map(|axis| *program.output(registers, axis))
                });
            for lane in 0..N {
                let (u, v) = (here[0][lane], here[1][lane]);
                let (a, b) = (right[0][lane] - u, above[0][lane] - u);
                let (c, d) = (right[1][lane] - v, above[1][lane] - v);
                let (u, v) = (goal[0][lane] - u, goal[1][lane] - v);
                let scale = DIFFERENCE / (a * d - b * c);
                let (dx, dy) = ((d * u - b * v) * scale, (a * v - c * u) * scale);
                // A point that has settled stays, so that its neighbours do not change its result.
                at[0][lane] += if is_moving[lane] { dx } else { 0.0 };
                at[1][lane] += if is_moving[lane] { dy } else { 0.0 };
                is_moving[lane] &= dx.abs() + dy.abs() > LAST_STEP;
            }
            if !is_moving.contains(&true) {
                break;
            }
        }
    });
    for lane in 0..N {
        if is_moving[lane] || !(at[0][lane] + at[1][lane]).is_finite() {
            (at[0][lane], at[1][lane]) = (f64::NAN, f64::NAN);
        }
    }
    at
}
