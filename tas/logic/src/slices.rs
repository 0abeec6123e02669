//! Indexing whose failure is a fault.
//!
//! The callers' own checks keep every index in range. These make sure that a lapse in one of those
//! refuses a request, where `[]` would end the TA for all its clients.

use core::slice::SliceIndex;

use teasel_descriptor::Fault;

use crate::Result;

/// The methods of slices that can panic, failing with [`Fault::Internal`] instead.
pub trait Checked<T> {
    /// `&self[index]`.
    fn at<I: SliceIndex<[T]>>(&self, index: I) -> Result<&I::Output>;

    /// `&mut self[index]`.
    fn at_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> Result<&mut I::Output>;

    /// `split_at`.
    fn cut(&self, middle: usize) -> Result<(&[T], &[T])>;

    /// `split_at_mut`.
    fn cut_mut(&mut self, middle: usize) -> Result<(&mut [T], &mut [T])>;

    /// `copy_from_slice`.
    fn set(&mut self, from: &[T]) -> Result<()>
    where
        T: Copy;
}

impl<T> Checked<T> for [T] {
    fn at<I: SliceIndex<[T]>>(&self, index: I) -> Result<&I::Output> {
        self.get(index).ok_or(Fault::Internal)
    }

    fn at_mut<I: SliceIndex<[T]>>(&mut self, index: I) -> Result<&mut I::Output> {
        self.get_mut(index).ok_or(Fault::Internal)
    }

    fn cut(&self, middle: usize) -> Result<(&[T], &[T])> {
        self.split_at_checked(middle).ok_or(Fault::Internal)
    }

    fn cut_mut(&mut self, middle: usize) -> Result<(&mut [T], &mut [T])> {
        self.split_at_mut_checked(middle).ok_or(Fault::Internal)
    }

    fn set(&mut self, from: &[T]) -> Result<()>
    where
        T: Copy,
    {
        if self.len() != from.len() {
            return Err(Fault::Internal);
        }
        self.copy_from_slice(from);
        Ok(())
    }
}
