//! Reads an array of any layout and storage piece by piece, and keeps none of it resident.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use crate::block::Block;
use crate::file::File;
use crate::ndarray::{Array, Form, Number, Region, element_count, regions};
use crate::{Result, parallel};

/// The elements of a piece: few enough for the cache.
const PIECE: u64 = 128 << 10;
/// The bytes of a piece of a view, which may need all pages of the block for each piece.
const VIEW_PIECE: u64 = 8 << 20;
/// The most bytes of a block that are resident at a time, roughly.
const RESIDENT: usize = 16 << 20;

/// An array with at least one axis.
pub(super) struct Elements<'a> {
    file: &'a File,
    pub form: Form,
    block: Arc<Block>,
    /// The bytes that were read since the last eviction.
    touched: Mutex<Option<Range<usize>>>,
}

impl<'a> Elements<'a> {
    /// For [`Elements::map`] alone, which needs no temporary file for a packed array.
    pub fn in_order(file: &'a File, array: &Array) -> Result<Self> {
        array.reader()?.check()?;
        // The output would hide the damage, or even vouch for it in a `DATASUM`.
        array.expect_intact()?;
        let (form, block) = (array.form.clone(), array.block.clone()?);
        let elements = Self { file, form, block, touched: Mutex::default() };
        if elements.form.layout().is_packed() { Ok(elements) } else { elements.unpacked() }
    }

    /// For [`Elements::read`] too.
    pub fn new(file: &'a File, array: &Array) -> Result<Self> {
        Self::in_order(file, array)?.unpacked()
    }

    fn unpacked(mut self) -> Result<Self> {
        self.block = Block::made_direct(&self.block, &self.file.limits.folder())?;
        Ok(self)
    }

    /// Runs `work` on each piece, as `to`, and `take` on the results in order.
    pub fn map<T: Send>(
        &self,
        to: Number,
        work: impl Fn(&Region, Vec<u8>) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let Form { datatype, shape, .. } = &self.form;
        let most =
            if self.form.layout().is_packed() { PIECE } else { VIEW_PIECE / to.size() as u64 };
        if self.block.direct().is_some() {
            let work = |region| work(&region, self.read(&region, to)?);
            return parallel::in_order(regions(shape, most), work, take);
        }
        let mut regions = regions(shape, most).peekable();
        let (mut skip, mut pending) = (self.form.offset as usize, Vec::new());
        self.block.visit(|mut bytes| {
            let skipped = skip.min(bytes.len());
            (skip, bytes) = (skip - skipped, &bytes[skipped..]);
            let mut whole = Vec::new();
            while let Some(region) = regions.peek().filter(|_| !bytes.is_empty()) {
                let count = element_count(&region.shape);
                let size = (count * datatype.size()) as usize;
                let (now, later) = bytes.split_at(bytes.len().min(size - pending.len()));
                pending.extend_from_slice(now);
                bytes = later;
                if pending.len() == size {
                    let form = Form::packed(datatype.clone(), [count]);
                    let form = Form { byteorder: self.form.byteorder, ..form };
                    let piece = Array::new(form, std::mem::take(&mut pending));
                    whole.extend(regions.next().zip(Some(piece)));
                }
            }
            let work = |(region, piece): (Region, Array)| {
                work(&region, piece.reader()?.all(Some(to))?.to_vec()?.0)
            };
            parallel::in_order(whole, work, &mut take)
        })
    }

    /// The elements of `region` as `to`.
    pub fn read(&self, region: &Region, to: Number) -> Result<Vec<u8>> {
        let strides = self.form.layout().explicit_strides();
        let reach = |axis: usize| strides[axis] * (region.shape[axis] as i64 - 1);
        let axes = 0..strides.len();
        let widest = axes.clone().max_by_key(|&axis| reach(axis).abs()).unwrap_or(0);
        if reach(widest).unsigned_abs() > RESIDENT as u64 {
            let step = (RESIDENT as u64 / strides[widest].unsigned_abs()).max(1);
            return self.read_in_slabs(region, to, widest, step);
        }
        let array = Array::over(self.form.clone(), self.block.clone());
        let (bytes, _) = array.reader()?.tile(&region.origin, &region.shape, Some(to))?.to_vec()?;
        let steps = axes.clone().map(|axis| strides[axis] * region.origin[axis] as i64);
        let first = self.form.offset as i64 + steps.sum::<i64>();
        let start = first + axes.clone().map(|axis| reach(axis).min(0)).sum::<i64>();
        let last = first + axes.map(|axis| reach(axis).max(0)).sum::<i64>();
        self.touch(start as usize..last as usize + self.form.datatype.size() as usize);
        Ok(bytes)
    }

    /// Reads `step` indices of `axis` at a time, so that pages can go in between.
    fn read_in_slabs(
        &self,
        region: &Region,
        to: Number,
        axis: usize,
        step: u64,
    ) -> Result<Vec<u8>> {
        let length = region.shape[axis];
        let inner = element_count(&region.shape[axis + 1..]) as usize * to.size();
        let mut out = vec![0; element_count(&region.shape) as usize * to.size()];
        for first in (0..length).step_by(step as usize) {
            let mut slab = region.clone();
            slab.origin[axis] += first;
            slab.shape[axis] = step.min(length - first);
            let (bytes, run) = (self.read(&slab, to)?, slab.shape[axis] as usize * inner);
            for (row, run) in out.chunks_mut(length as usize * inner).zip(bytes.chunks(run)) {
                row[first as usize * inner..][..run.len()].copy_from_slice(run);
            }
        }
        Ok(out)
    }

    fn touch(&self, span: Range<usize>) {
        let mut touched = self.touched.lock().unwrap_or_else(PoisonError::into_inner);
        let all = touched.take().map_or(span.clone(), |earlier| {
            earlier.start.min(span.start)..earlier.end.max(span.end)
        });
        if all.len() < RESIDENT { *touched = Some(all) } else { self.block.evict(all) }
    }
}

impl Drop for Elements<'_> {
    fn drop(&mut self) {
        if let Ok(Some(span)) = self.touched.get_mut().map(Option::take) {
            self.block.evict(span);
        }
    }
}
