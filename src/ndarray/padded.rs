//! Tiles of a fixed size, which may leave their array.

use super::{Array, Fit, Number, Slice, element_count};
use crate::{ErrorKind, Result};

impl Array {
    /// Reads the tile of `shape` at `origin` into `out`, as `to` or else as the array's own type.
    /// Elements that are outside the array, or missing, get the element `fill`.
    pub fn read_padded_into(
        &self,
        origin: &[i64],
        shape: &[u64],
        to: Option<Number>,
        fill: &[u8],
        out: &mut [u8],
    ) -> Result<Fit> {
        let (lengths, size) = (&self.form.shape, fill.len());
        if [origin.len(), shape.len()] != [lengths.len(); 2]
            || element_count(shape).saturating_mul(size as u64) != out.len() as u64
        {
            let cause = format_args!("a tile of shape {shape:?} does not suit its array or buffer");
            return Err(ErrorKind::InvalidArgument.because(cause));
        }
        let (mut inside, mut margins, mut slices) = (Vec::new(), Vec::new(), Vec::new());
        for ((&first, &count), &length) in origin.iter().zip(shape).zip(lengths) {
            let edges = [first.into(), i128::from(first) + i128::from(count)];
            let [start, end] = edges.map(|edge| edge.clamp(0, length.into()) as u64);
            inside.push(end - start);
            margins.push(first.min(0).unsigned_abs());
            slices.push(Slice::run(start, end - start));
        }
        let packed = element_count(&inside) as usize * size;
        let fit = self.slice(&slices)?.read_filled_into(to, fill, &mut out[..packed])?;
        if packed == out.len() {
            return Ok(fit);
        }
        // The rows move out to their places from the last, so that none is overwritten too soon.
        let (row, mut done) = (inside.last().map_or(size, |&n| n as usize * size), out.len());
        let pad = |gap: &mut [u8]| gap.chunks_mut(size).for_each(|it| it.copy_from_slice(fill));
        for from in (0..packed).step_by(row.max(1)).rev() {
            let (mut rest, mut place, mut stride) = ((from / size) as u64, 0, size as u64);
            for axis in (0..shape.len()).rev() {
                place += (rest % inside[axis] + margins[axis]) * stride;
                (rest, stride) = (rest / inside[axis], stride * shape[axis]);
            }
            out.copy_within(from..from + row, place as usize);
            pad(&mut out[place as usize + row..done]);
            done = place as usize;
        }
        pad(&mut out[..done]);
        Ok(fit)
    }
}
