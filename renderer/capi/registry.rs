//! What the host owns by handle. Rust's borrow rules hold at run time: a call that would break them is refused.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use thunderdome::{Arena, Index};

use super::status::{Failure, LucStatus, Outcome};

/// An entry is empty while a call has it to itself.
type Entries<T> = Arena<Option<Arc<T>>>;

pub struct Registry<T> {
    name: &'static str,
    entries: Mutex<Entries<T>>,
}

/// Bits that are no handle become one that nothing has.
pub fn index(bits: u64) -> Index {
    Index::from_bits(bits).unwrap_or(Index::DANGLING)
}

impl<T> Registry<T> {
    pub const fn new(name: &'static str) -> Self {
        Self { name, entries: Mutex::new(Arena::new()) }
    }

    pub fn insert(&self, item: T) -> u64 {
        self.lock().insert(Some(Arc::new(item))).to_bits()
    }

    /// While the result lives, the item can be read, but not changed or removed.
    pub fn share(&self, handle: u64) -> Outcome<Arc<T>> {
        self.entry(&mut self.lock(), handle)?.clone().ok_or_else(|| self.busy())
    }

    /// While the result lives, nothing else can use the item.
    pub fn lease(&self, handle: u64) -> Outcome<Lease<'_, T>> {
        let item = self.entry(&mut self.lock(), handle)?.take_if(|item| Arc::get_mut(item).is_some());
        Ok(Lease { item: Some(item.ok_or_else(|| self.busy())?), registry: self, handle })
    }

    pub fn remove(&self, handle: u64) -> Outcome {
        self.lease(handle).map(Lease::remove)
    }

    fn entry<'a>(&self, entries: &'a mut Entries<T>, handle: u64) -> Outcome<&'a mut Option<Arc<T>>> {
        let stale = || LucStatus::StaleHandle.because(format_args!("the {} is null or destroyed", self.name));
        entries.get_mut(index(handle)).ok_or_else(stale)
    }

    fn busy(&self) -> Failure {
        LucStatus::Busy.because(format_args!("the {} is in use by an open frame or another thread", self.name))
    }

    fn lock(&self) -> MutexGuard<'_, Entries<T>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Lease<'a, T> {
    /// None only while the lease ends.
    item: Option<Arc<T>>,
    registry: &'a Registry<T>,
    handle: u64,
}

impl<T> Lease<'_, T> {
    /// Drops the item, outside the registry's lock.
    pub fn remove(mut self) {
        self.registry.lock().remove(index(self.handle));
        self.item = None;
    }
}

impl<T> Deref for Lease<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.item.as_ref().expect("a lease has its item")
    }
}

impl<T> DerefMut for Lease<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.item.as_mut().and_then(Arc::get_mut).expect("a lease has its item to itself")
    }
}

impl<T> Drop for Lease<'_, T> {
    fn drop(&mut self) {
        if let Some(entry) = self.registry.lock().get_mut(index(self.handle)) {
            *entry = self.item.take();
        }
    }
}
