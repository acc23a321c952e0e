//! Reading and writing the host's memory. All that can be checked of a pointer is checked here.

use std::any::type_name;
use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

use super::status::{LucStatus, Outcome};

fn check<T>(pointer: *const T, name: &str) -> Outcome {
    if pointer.is_null() || !pointer.is_aligned() {
        let fault = if pointer.is_null() { "null" } else { "misaligned" };
        return Err(LucStatus::BadPointer.because(format_args!("`{name}` is {fault}")));
    }
    Ok(())
}

pub unsafe fn read<T: Copy>(pointer: *const T, name: &str) -> Outcome<T> {
    check(pointer, name).map(|()| pointer.read())
}

/// With a count of 0, the pointer may be null.
pub unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(pointer, count, size_of::<T>(), name).map(|()| std::slice::from_raw_parts(pointer, count))
}

/// Copies `count` vectors of `N` floats each.
pub unsafe fn vectors<const N: usize, V: From<[f32; N]>>(
    floats: *const f32,
    count: usize,
    name: &str,
) -> Outcome<Vec<V>> {
    Ok(slice(floats.cast::<[f32; N]>(), count, name)?.iter().map(|&vector| vector.into()).collect())
}

pub fn check_array<T>(pointer: *const T, count: usize, stride: usize, name: &str) -> Outcome {
    if count.checked_mul(stride).is_none_or(|bytes| bytes > isize::MAX as usize) {
        return Err(LucStatus::BadValue.because(format_args!("`{name}` cannot have {count} entries")));
    }
    if count == 0 { Ok(()) } else { check(pointer, name) }
}

pub unsafe fn text<'a>(pointer: *const c_char, name: &str) -> Outcome<&'a str> {
    check(pointer, name)?;
    CStr::from_ptr(pointer).to_str().map_err(|_| LucStatus::BadValue.because(format_args!("`{name}` is not UTF-8")))
}

pub unsafe fn optional_text<'a>(pointer: *const c_char, name: &str) -> Outcome<Option<&'a str>> {
    if pointer.is_null() { Ok(None) } else { text(pointer, name).map(Some) }
}

/// A name in a struct of plain data, cut to fit.
pub fn fixed_text<const N: usize>(text: &str) -> [c_char; N] {
    let kept = &text.as_bytes()[..text.floor_char_boundary(N - 1)];
    std::array::from_fn(|i| kept.get(i).map_or(0, |&byte| byte as c_char))
}

/// Where a result goes. Making one before the work means that a bad pointer changes nothing.
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub unsafe fn new(pointer: *mut T, name: &str) -> Outcome<Self> {
        check(pointer, name).map(|()| Self(pointer))
    }

    pub unsafe fn put(self, value: T) -> Outcome {
        self.0.write(value);
        Ok(())
    }
}

/// Writes as many of `items` as there is room for, and how many there are in all.
pub unsafe fn put_list<T>(
    items: impl IntoIterator<Item = T>,
    (list, capacity): (*mut T, usize),
    count: *mut usize,
) -> Outcome {
    check_array(list, capacity, size_of::<T>(), "the list")?;
    let (count, mut all) = (Out::new(count, "count")?, 0);
    for item in items {
        if all < capacity {
            list.add(all).write(item);
        }
        all += 1;
    }
    count.put(all)
}

/// A struct that starts with its size in bytes, and grows only at its end.
///
/// # Safety
///
/// It is `repr(C)`, starts with a `usize`, has no padding, and any bytes are a value of it.
pub unsafe trait Versioned: Copy + Default {}

/// The start of a default with many fields that are 0 or null.
pub fn zeroed<T: Versioned>() -> T {
    // SAFETY: any bytes are a value of it.
    unsafe { std::mem::zeroed() }
}

pub fn short_name<T>() -> &'static str {
    type_name::<T>().rsplit("::").next().unwrap_or_default()
}

fn check_size<T: Versioned>(size: usize) -> Outcome<usize> {
    if size == 0 || !size.is_multiple_of(size_of::<usize>()) || size > size_of::<T>() {
        let (name, known) = (short_name::<T>(), size_of::<T>());
        return Err(LucStatus::BadSize
            .because(format_args!("the size of a {name} is {size}; this library's, and the most, is {known}")));
    }
    Ok(size)
}

unsafe fn stated_size<T: Versioned>(pointer: *const T, name: &str) -> Outcome<usize> {
    check(pointer, name)?;
    check_size::<T>(pointer.cast::<usize>().read())
}

/// The fields past the host's size get their defaults.
pub unsafe fn read_versioned<T: Versioned>(pointer: *const T, name: &str) -> Outcome<T> {
    let (size, mut value) = (stated_size(pointer, name)?, T::default());
    pointer.cast::<u8>().copy_to_nonoverlapping((&raw mut value).cast(), size);
    Ok(value)
}

/// Null gives the defaults.
pub unsafe fn read_optional<T: Versioned>(pointer: *const T, name: &str) -> Outcome<T> {
    if pointer.is_null() { Ok(T::default()) } else { read_versioned(pointer, name) }
}

/// Writes the first `size` bytes of `value`, and that size.
pub unsafe fn init<T: Versioned>(pointer: *mut T, size: usize, value: T) -> Outcome {
    check(pointer, "the struct to fill")?;
    pointer.cast::<u8>().copy_from_nonoverlapping((&raw const value).cast(), check_size::<T>(size)?);
    pointer.cast::<usize>().write(size);
    Ok(())
}

/// Fills a struct whose size the host has set.
pub unsafe fn put_versioned<T: Versioned>(pointer: *mut T, value: T) -> Outcome {
    init(pointer, stated_size(pointer, "the struct to fill")?, value)
}

/// An array of the host's, whose stride is its first entry's size.
#[derive(Clone, Copy)]
pub struct VersionedArray<T> {
    first: *const u8,
    stride: usize,
    item: PhantomData<T>,
}

impl<T: Versioned> VersionedArray<T> {
    pub unsafe fn new(first: *const T, count: usize, name: &str) -> Outcome<Self> {
        let stride = if count == 0 { 0 } else { stated_size(first, name)? };
        check_array(first, count, stride, name).map(|()| Self { first: first.cast(), stride, item: PhantomData })
    }

    pub unsafe fn get(self, index: usize) -> Outcome<T> {
        let entry = self.first.add(index * self.stride);
        if entry.cast::<usize>().read() != self.stride {
            return Err(LucStatus::BadSize.because(format_args!("entry {index} has not the first one's size")));
        }
        read_versioned(entry.cast(), "an entry")
    }
}

/// The value that one of a run of constants from 0 stands for.
pub fn choose<T: Copy>(constant: u32, values: &[T], what: &str) -> Outcome<T> {
    let chosen = values.get(constant as usize).copied();
    chosen.ok_or_else(|| LucStatus::BadValue.because(format_args!("{constant} is no {what}")))
}

/// The reverse of [`choose`].
pub fn constant_of<T: PartialEq>(value: T, values: &[T]) -> u32 {
    values.iter().position(|known| *known == value).expect("each value has a constant") as u32
}
