//! Read and write ASDF files: a YAML tree followed by binary array blocks.
//!
//! [`File`] opens, changes and saves a file. [`Array`] reads tiles of any layout as any numeric
//! type, and [`Tree`] is the metadata. The C interface and the `asdf` program are layers over these.
//!
//! ```
//! use asdf::{Array, File, Placement, Scalar};
//!
//! let mut file = File::new();
//! file.set_scalar("meta/exposure", Scalar::Float(140.25))?;
//! file.set_array("data", &Array::from_vec([2, 3], vec![1u16, 2, 3, 4, 5, 6])?, Placement::Block)?;
//!
//! let file = File::from_bytes(file.to_bytes()?);
//! assert_eq!(file.scalar("meta/exposure")?, Scalar::Float(140.25));
//! assert_eq!(file.array("data")?.read_tile::<f32>(&[0, 1], &[2, 2])?, [2.0, 3.0, 5.0, 6.0]);
//! # Ok::<(), asdf::Error>(())
//! ```

pub mod angle;
pub mod block;
#[doc(hidden)]
pub mod capi;
pub mod codec;
pub mod cube;
pub mod cutout;
pub mod diff;
pub mod error;
pub mod event;
pub mod file;
pub mod fits;
pub mod framing;
pub mod interrupt;
pub mod log;
pub mod ndarray;
pub mod parallel;
mod progress;
mod reference;
pub mod remote;
mod room;
pub mod schema;
pub mod storage;
pub mod sys;
pub mod table;
pub mod tree;
pub mod validate;
pub mod version;
pub mod wcs;

pub use codec::Codec;
pub use error::{Error, ErrorKind, Result};
pub use file::{File, Placement};
pub use ndarray::Array;
pub use progress::Progress;
pub use tree::{Scalar, Tree};
