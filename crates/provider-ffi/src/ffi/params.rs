//! `OSSL_PARAM` lists: read, answered, built and described.

use std::ffi::{CStr, CString, c_int};
use std::marker::PhantomData;
use std::ptr;

use teasel_boundary::{bytes, bytes_mut};
use zeroize::Zeroizing;

use super::error::{Error, Result, invalid};
use super::sys::{self, OSSL_PARAM, Raw};

/// Parameters to read.
#[derive(Clone, Copy)]
pub struct Params<'a>(*const OSSL_PARAM, PhantomData<&'a OSSL_PARAM>);

/// Parameters to answer. Answers to what was not asked are dropped.
///
/// An answer may be a pointer that the caller follows during `'a`, so `'a` cannot be shortened.
pub struct Query<'a>(*mut OSSL_PARAM, PhantomData<*mut &'a ()>);

/// Parameters that we pass to OpenSSL.
pub struct ParamList<'a> {
    list: Vec<OSSL_PARAM>,
    numbers: Vec<Zeroizing<Vec<u8>>>,
    values: PhantomData<&'a [u8]>,
}

/// The names and types of the parameters that something takes or gives.
pub struct Descriptions(Vec<OSSL_PARAM>);

// SAFETY: the only pointers are to static names.
unsafe impl Send for Descriptions {}
// SAFETY: as above.
unsafe impl Sync for Descriptions {}

const UNMODIFIED: usize = usize::MAX;

pub(super) const END: OSSL_PARAM = OSSL_PARAM {
    key: ptr::null(),
    data_type: 0,
    data: ptr::null_mut(),
    data_size: 0,
    return_size: 0,
};

pub(super) fn param(name: &CStr, data_type: c_int, data: Raw, data_size: usize) -> OSSL_PARAM {
    OSSL_PARAM {
        key: name.as_ptr(),
        data_type: data_type.cast_unsigned(),
        data,
        data_size,
        return_size: UNMODIFIED,
    }
}

impl<'a> Params<'a> {
    /// No parameters.
    pub const NONE: Params<'static> = Params(ptr::null(), PhantomData);

    /// # Safety
    /// `list` is null or a terminated list that is valid during `'a`.
    pub(super) unsafe fn new(list: *const OSSL_PARAM) -> Self {
        Params(list, PhantomData)
    }

    pub(super) fn as_ptr(self) -> *const OSSL_PARAM {
        self.0
    }

    /// Whether the parameter is there.
    pub fn has(self, name: &CStr) -> bool {
        self.find(name).is_some()
    }

    /// An integer of any width that fits `T`.
    pub fn integer<T: TryFrom<c_int>>(self, name: &CStr) -> Result<Option<T>> {
        let Some(param) = self.find(name) else {
            return Ok(None);
        };
        let mut value = 0;
        // SAFETY: both pointers are valid.
        let converted = unsafe { sys::OSSL_PARAM_get_int(param, &mut value) } == 1;
        let value = T::try_from(value).ok().filter(|_| converted);
        value.map(Some).ok_or_else(|| unusable(name))
    }

    /// An octet string.
    pub fn bytes(self, name: &CStr) -> Result<Option<&'a [u8]>> {
        self.data(name, sys::OSSL_PARAM_OCTET_STRING, None)
    }

    /// An octet string, and whether its length was given as -1, which stands for `whole` bytes.
    pub fn bytes_or_whole(self, name: &CStr, whole: usize) -> Result<Option<(&'a [u8], bool)>> {
        let is_whole = self
            .find(name)
            .is_some_and(|param| param.data_size == usize::MAX);
        let bytes = self.data(
            name,
            sys::OSSL_PARAM_OCTET_STRING,
            is_whole.then_some(whole),
        )?;
        Ok(bytes.map(|bytes| (bytes, is_whole)))
    }

    /// A string.
    pub fn text(self, name: &CStr) -> Result<Option<&'a str>> {
        let bytes = self.data(name, sys::OSSL_PARAM_UTF8_STRING, None)?;
        let text = bytes.and_then(|bytes| bytes.split(|&byte| byte == 0).next());
        let text = text.map(str::from_utf8).transpose();
        text.map_err(|_| unusable(name))
    }

    /// A large number, big-endian, perhaps with leading zeroes.
    pub fn number(self, name: &CStr) -> Result<Option<Zeroizing<Vec<u8>>>> {
        let native = self.data(name, sys::OSSL_PARAM_UNSIGNED_INTEGER, None)?;
        Ok(native.map(swap_native_order))
    }

    /// The list without its property queries, which speak of the program's providers.
    pub(super) fn without_queries(self) -> ParamList<'a> {
        let is_query = |param: &OSSL_PARAM| {
            // SAFETY: every parameter before the terminator has a name.
            let name = unsafe { CStr::from_ptr(param.key) }.to_bytes();
            name.ends_with(b"properties") || name.ends_with(b"-props")
        };
        let kept = self.entries().filter(|param| !is_query(param));
        ParamList {
            list: kept.chain([END]).collect(),
            ..ParamList::new()
        }
    }

    fn entries(self) -> impl Iterator<Item = OSSL_PARAM> {
        let indices = (0..).take_while(move |_| !self.0.is_null());
        // SAFETY: reading stops at the terminator.
        let entries = indices.map(move |index| unsafe { self.0.add(index).read() });
        entries.take_while(|param| !param.key.is_null())
    }

    fn find(self, name: &CStr) -> Option<&'a OSSL_PARAM> {
        // SAFETY: the list is null or valid, and the result points into it.
        unsafe { sys::OSSL_PARAM_locate_const(self.0, name.as_ptr()).as_ref() }
    }

    fn data(self, name: &CStr, data_type: c_int, len: Option<usize>) -> Result<Option<&'a [u8]>> {
        let Some(param) = self.find(name) else {
            return Ok(None);
        };
        let len = len.unwrap_or(param.data_size);
        if param.data_type.cast_signed() != data_type || isize::try_from(len).is_err() {
            return Err(unusable(name));
        }
        // SAFETY: a parameter of these types holds its size in bytes.
        Ok(Some(unsafe { bytes(param.data, len) }?))
    }
}

impl<'a> Query<'a> {
    /// # Safety
    /// `list` is null or a terminated list that is writable for as long as the query lives.
    pub(super) unsafe fn new(list: *mut OSSL_PARAM) -> Self {
        Query(list, PhantomData)
    }

    pub(super) fn as_ptr(&mut self) -> *mut OSSL_PARAM {
        self.0
    }

    /// Answers with an integer.
    pub fn integer(&mut self, name: &CStr, value: impl TryInto<u64>) -> Result<()> {
        let value = value.try_into().map_err(|_| unusable(name))?;
        // SAFETY: the parameter is valid.
        self.answer(name, |param| unsafe {
            sys::OSSL_PARAM_set_uint64(param, value)
        })
    }

    /// Answers with a string, or a pointer to it.
    pub fn text(&mut self, name: &CStr, value: &'static CStr) -> Result<()> {
        // SAFETY: the parameter is valid, and the string lasts.
        self.answer(name, |param| unsafe {
            match param.data_type.cast_signed() {
                sys::OSSL_PARAM_UTF8_PTR => sys::OSSL_PARAM_set_utf8_ptr(param, value.as_ptr()),
                _ => sys::OSSL_PARAM_set_utf8_string(param, value.as_ptr()),
            }
        })
    }

    /// Answers with bytes, or a pointer to them.
    pub fn bytes(&mut self, name: &CStr, value: &'a [u8]) -> Result<()> {
        let (data, len) = (value.as_ptr().cast(), value.len());
        // SAFETY: the parameter is valid. Callers use a pointer only until the object next changes.
        self.answer(name, |param| unsafe {
            match param.data_type.cast_signed() {
                sys::OSSL_PARAM_OCTET_PTR => sys::OSSL_PARAM_set_octet_ptr(param, data, len),
                _ => sys::OSSL_PARAM_set_octet_string(param, data, len),
            }
        })
    }

    /// The caller's buffer, for an answer whose length the caller chooses.
    pub fn buffer(&mut self, name: &CStr) -> Result<Option<&mut [u8]>> {
        let Some(param) = self.find(name) else {
            return Ok(None);
        };
        if param.data_type.cast_signed() != sys::OSSL_PARAM_OCTET_STRING {
            return Err(unusable(name));
        }
        param.return_size = param.data_size;
        // SAFETY: an octet string has room for its size.
        Ok(Some(unsafe { bytes_mut(param.data, param.data_size) }?))
    }

    fn find(&mut self, name: &CStr) -> Option<&mut OSSL_PARAM> {
        // SAFETY: the list is null or writable, and the result points into it.
        unsafe {
            sys::OSSL_PARAM_locate_const(self.0, name.as_ptr())
                .cast_mut()
                .as_mut()
        }
    }

    fn answer(&mut self, name: &CStr, set: impl FnOnce(&mut OSSL_PARAM) -> c_int) -> Result<()> {
        match self.find(name).map(set) {
            Some(0) => Err(unusable(name)),
            _ => Ok(()),
        }
    }
}

impl<'a> ParamList<'a> {
    /// An empty list.
    pub fn new() -> Self {
        ParamList {
            list: vec![END],
            numbers: Vec::new(),
            values: PhantomData,
        }
    }

    /// Adds an integer.
    pub fn integer(self, name: &'static CStr, value: &'a c_int) -> Self {
        let data = ptr::from_ref(value).cast();
        self.with(name, sys::OSSL_PARAM_INTEGER, data, size_of::<c_int>())
    }

    /// Adds a string.
    pub fn text(self, name: &'static CStr, value: &'a CStr) -> Self {
        let data = value.as_ptr().cast();
        self.with(name, sys::OSSL_PARAM_UTF8_STRING, data, value.count_bytes())
    }

    /// Adds an octet string.
    pub fn bytes(self, name: &'static CStr, value: &'a [u8]) -> Self {
        self.with(
            name,
            sys::OSSL_PARAM_OCTET_STRING,
            value.as_ptr(),
            value.len(),
        )
    }

    /// Adds a large number, given big-endian.
    pub fn number(mut self, name: &'static CStr, value: &[u8]) -> Self {
        let native = swap_native_order(value);
        let data = native.as_ptr();
        self.numbers.push(native);
        self.with(name, sys::OSSL_PARAM_UNSIGNED_INTEGER, data, value.len())
    }

    /// The list, to be read.
    pub fn params(&self) -> Params<'_> {
        Params(self.list.as_ptr(), PhantomData)
    }

    fn with(mut self, name: &'static CStr, data_type: c_int, data: *const u8, len: usize) -> Self {
        let entry = param(name, data_type, data.cast_mut().cast(), len);
        self.list.insert(self.list.len() - 1, entry);
        self
    }
}

impl Descriptions {
    /// The descriptions in `base`, and these.
    pub fn new(base: Params<'static>, more: &[(&'static CStr, c_int)]) -> Descriptions {
        let describe = |&(name, data_type)| param(name, data_type, ptr::null_mut(), 0);
        let all = base.entries().chain(more.iter().map(describe));
        Descriptions(all.chain([END]).collect())
    }

    /// The list, for OpenSSL.
    pub fn params(&self) -> Params<'_> {
        Params(self.0.as_ptr(), PhantomData)
    }
}

/// Something that answers queries. Each method gives `None` for a name that it does not know.
pub trait Ask {
    /// Answers `query`.
    fn get_params(&self, query: Query<'_>) -> Result<()>;

    /// Asks for an integer.
    fn ask_integer(&self, name: &CStr) -> Result<Option<c_int>> {
        let mut value: c_int = 0;
        let len = ask(self, name, sys::OSSL_PARAM_INTEGER, &mut value)?;
        Ok(len.map(|_| value))
    }

    /// Asks for a name. An empty one counts as none.
    fn ask_name(&self, name: &CStr) -> Result<Option<CString>> {
        let mut text = [0_u8; 80];
        ask(self, name, sys::OSSL_PARAM_UTF8_STRING, &mut text)?;
        let text = CStr::from_bytes_until_nul(&text).map_err(|_| unusable(name))?;
        Ok((!text.is_empty()).then(|| text.to_owned()))
    }

    /// Asks for a pointer to bytes, and copies them.
    fn ask_bytes(&self, name: &CStr) -> Result<Vec<u8>> {
        let mut data: *const u8 = ptr::null();
        let len = ask(self, name, sys::OSSL_PARAM_OCTET_PTR, &mut data)?;
        // SAFETY: the answer points into the object, which has not changed since.
        Ok(unsafe { bytes(data, len.unwrap_or(0)) }?.to_vec())
    }

    /// Asks for a public key of at most `len` bytes.
    fn ask_point(&self, name: &CStr, len: usize) -> Result<Vec<u8>> {
        let mut point = vec![0_u8; len];
        let len = ask(self, name, sys::OSSL_PARAM_OCTET_STRING, &mut point[..])?;
        point.truncate(len.unwrap_or(0));
        Ok(point)
    }
}

/// Has `place` filled, and returns the size of the answer if there was one.
fn ask<T: ?Sized>(
    whom: &(impl Ask + ?Sized),
    name: &CStr,
    data_type: c_int,
    place: &mut T,
) -> Result<Option<usize>> {
    let len = size_of_val(place);
    let mut list = [
        param(name, data_type, ptr::from_mut(place).cast(), len),
        END,
    ];
    whom.get_params(Query(list.as_mut_ptr(), PhantomData))?;
    Ok(Some(list[0].return_size).filter(|&len| len != UNMODIFIED))
}

/// Converts between big-endian and the machine's order, which OpenSSL's parameters use.
fn swap_native_order(number: &[u8]) -> Zeroizing<Vec<u8>> {
    let mut swapped = Zeroizing::new(number.to_vec());
    if cfg!(target_endian = "little") {
        swapped.reverse();
    }
    swapped
}

fn unusable(name: &CStr) -> Error {
    invalid(format!("the parameter {name:?} has the wrong type or size"))
}
