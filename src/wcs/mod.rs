//! World coordinates: a stored gwcs or a FITS header, compiled to a flat program.
//!
//! `stored` and `header` turn a tree into [`Transform`]s, `transforms` and `projection` say what each does to
//! symbolic values, and `machine` makes a [`Program`] of that and runs it.

#![forbid(unsafe_code)]

mod bounds;
mod compile;
mod frame;
mod header;
mod machine;
mod projection;
mod stored;
mod transforms;
mod unit;

use std::sync::Arc;

pub use frame::{Axis, AxisKind, Frame};
pub(crate) use header::{Needed, compile as compile_header};
pub use machine::Program;
pub use projection::Projection;
pub use transforms::Transform;
pub use unit::Unit;

use crate::sys::Lazy;
use crate::{ErrorKind, Result};

/// The most inputs or outputs of a transform.
pub const MAX_AXES: usize = 64;
/// The deepest nesting of transforms, which a stack of 128 KiB has room for.
pub const MAX_DEPTH: usize = 100;
/// The most inputs and outputs that all transforms of a WCS may have, once aliases are expanded.
pub const MAX_SIZE: usize = 200_000;
/// The most numbers that the tables and coefficients of a WCS may hold.
pub const MAX_NUMBERS: u64 = 1 << 27;

/// A series of frames with a transform from each to the next. It does not need its file to stay
/// open, and any number of threads may use it. [`File::wcs`](crate::File::wcs) reads one.
///
/// ```
/// use asdf::wcs::{Frame, Projection, Transform, Wcs};
///
/// let to_sky = Transform::shift(&[-100.0, -100.0])
///     .then(&Transform::scale(&[-1e-4, 1e-4]))?
///     .then(&Projection::new("TAN", &[])?.to_sky())?
///     .then(&Transform::native_to_celestial(150.0, 2.0, 180.0))?;
/// let wcs = Wcs::new(vec![Frame::plain("detector", 2), Frame::plain("sky", 2)], vec![to_sky])?;
///
/// let mut pixel = [0.0; 2];
/// wcs.backward(true)?.point(&[150.0, 2.001], &mut pixel);
/// assert!((pixel[0] - 100.0).abs() < 1e-6 && (pixel[1] - 110.0).abs() < 1e-6);
/// # Ok::<(), asdf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Wcs {
    frames: Vec<Frame>,
    steps: Vec<Transform>,
    /// The bounding box and the shape are those of the first frame.
    bounding_box: Option<Vec<[f64; 2]>>,
    pixel_shape: Option<Vec<u64>>,
    /// The frames that it converts between.
    ends: [usize; 2],
    /// Forward and backward, each without and with the bounding box.
    programs: Arc<[[Lazy<Program>; 2]; 2]>,
}

impl Wcs {
    /// A WCS of `frames`, and of one step fewer.
    pub fn new(frames: Vec<Frame>, steps: Vec<Transform>) -> Result<Self> {
        if steps.is_empty() || frames.len() != steps.len() + 1 {
            return Err(
                ErrorKind::Schema.because("a WCS needs two frames, and a transform between")
            );
        }
        for (step, pair) in steps.iter().zip(frames.windows(2)) {
            for (frame, count) in pair.iter().zip([step.inputs(), step.outputs()]) {
                let (name, axes) = (&frame.name, frame.axes.len());
                if axes != count || !(1..=MAX_AXES).contains(&axes) {
                    return Err(ErrorKind::Schema.because(format_args!(
                        "wrong arity: the frame {name:?} has {axes} axes, and its transform {count}"
                    )));
                }
            }
        }
        let (ends, programs) = ([0, steps.len()], Default::default());
        Ok(Self { frames, steps, bounding_box: None, pixel_shape: None, ends, programs })
    }

    /// The same WCS, for an image with these lengths, x first.
    #[must_use]
    pub fn with_pixel_shape(self, shape: Vec<u64>) -> Self {
        let pixel_shape = Some(shape).filter(|shape| shape.len() == self.frames[0].axes.len());
        Self { pixel_shape, programs: Default::default(), ..self }
    }

    /// The same WCS with `from` as its pixel frame and `to` as its world frame, in either order.
    pub fn between(&self, from: &str, to: &str) -> Result<Self> {
        let find = |name: &str| {
            self.frames.iter().position(|frame| frame.name == name).ok_or_else(|| {
                let names: Vec<_> = self.frames.iter().map(|frame| &frame.name).collect();
                ErrorKind::NotFound.because(format_args!("no frame {name:?} among {names:?}"))
            })
        };
        Ok(Self { ends: [find(from)?, find(to)?], programs: Default::default(), ..self.clone() })
    }

    /// All frames, in order.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The places of the pixel frame and the world frame among them.
    pub fn ends(&self) -> [usize; 2] {
        self.ends
    }

    /// The frame that [`Wcs::forward`] starts from.
    pub fn pixel_frame(&self) -> &Frame {
        &self.frames[self.ends[0]]
    }

    /// The frame that it arrives at.
    pub fn world_frame(&self) -> &Frame {
        &self.frames[self.ends[1]]
    }

    /// The interval of each pixel axis, x first, in which the WCS holds.
    pub fn bounding_box(&self) -> Option<&[[f64; 2]]> {
        self.bounding_box.as_deref().filter(|_| self.ends[0] == 0)
    }

    /// The length of each pixel axis, x first.
    pub fn pixel_shape(&self) -> Option<&[u64]> {
        self.pixel_shape.as_deref().filter(|_| self.ends[0] == 0)
    }

    /// From pixel to world. With the bounding box, a pixel outside it gives NaN.
    #[inline]
    pub fn forward(&self, with_bounding_box: bool) -> Result<&Program> {
        self.program(false, with_bounding_box)
    }

    /// From world to pixel, by the stored inverse, else the analytic one, else a numerical one for
    /// two celestial axes. With the bounding box, a coordinate outside it is NaN.
    #[inline]
    pub fn backward(&self, with_bounding_box: bool) -> Result<&Program> {
        self.program(true, with_bounding_box)
    }

    #[inline]
    fn program(&self, is_backward: bool, with_bounding_box: bool) -> Result<&Program> {
        let is_bounded = with_bounding_box && self.bounding_box.is_some();
        let [from, to] = [is_backward, !is_backward].map(|end| self.ends[usize::from(end)]);
        let program = &self.programs[usize::from(is_backward)][usize::from(is_bounded)];
        program.get_or_make(|| self.compile(from, to, is_bounded))
    }
}
