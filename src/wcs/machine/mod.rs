//! The flat program that transforms are compiled to, and what runs it.

mod graph;
mod kernels;
mod program;
mod trigonometry;

pub(super) use graph::{Graph, Value};
pub(super) use kernels::{Function, Operation};
pub use program::Program;
