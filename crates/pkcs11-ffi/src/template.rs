//! The attributes that a caller gives for a new object, a change or a search.

use cryptoki_sys::*;
use gp_transport::descriptor::tags::{Part, Tag};
use gp_transport::limits::{OBJECT_ID_LEN, OBJECT_LABEL_LEN};

use crate::error::{Error, Result};

pub struct Template<'a>(pub Vec<(CK_ATTRIBUTE_TYPE, &'a [u8])>);

impl<'a> Template<'a> {
    pub fn bytes(&self, attribute: CK_ATTRIBUTE_TYPE) -> Option<&'a [u8]> {
        let mut given = self.0.iter().rev();
        given.find_map(|&(one, value)| (one == attribute).then_some(value))
    }

    pub fn required(&self, attribute: CK_ATTRIBUTE_TYPE) -> Result<&'a [u8]> {
        Ok(self.bytes(attribute).ok_or(CKR_TEMPLATE_INCOMPLETE)?)
    }

    pub fn number(&self, attribute: CK_ATTRIBUTE_TYPE) -> Result<Option<CK_ULONG>> {
        let bytes = self.bytes(attribute).map(TryInto::try_into).transpose();
        let bytes = bytes.map_err(|_| CKR_ATTRIBUTE_VALUE_INVALID)?;
        Ok(bytes.map(CK_ULONG::from_ne_bytes))
    }

    pub fn required_number(&self, attribute: CK_ATTRIBUTE_TYPE) -> Result<CK_ULONG> {
        Ok(self.number(attribute)?.ok_or(CKR_TEMPLATE_INCOMPLETE)?)
    }

    pub fn flag(&self, attribute: CK_ATTRIBUTE_TYPE) -> Result<Option<bool>> {
        match self.bytes(attribute) {
            None => Ok(None),
            Some(&[value]) => Ok(Some(value != CK_FALSE)),
            Some(_) => Err(CKR_ATTRIBUTE_VALUE_INVALID.into()),
        }
    }

    /// Whether the object is to outlive its session.
    pub fn is_for_token(&self) -> Result<bool> {
        Ok(self.flag(CKA_TOKEN)?.unwrap_or(false))
    }

    /// Refuses any value for `attribute` but `expected`.
    pub fn expect(&self, attribute: CK_ATTRIBUTE_TYPE, expected: CK_ULONG) -> Result {
        match self.number(attribute)? {
            Some(other) if other != expected => Err(CKR_TEMPLATE_INCONSISTENT.into()),
            _ => Ok(()),
        }
    }

    pub fn label(&self) -> Result<Option<&'a str>> {
        let label = self.at_most(CKA_LABEL, OBJECT_LABEL_LEN, "a label")?;
        let text = label.map(str::from_utf8).transpose();
        text.map_err(|_| Error::new(CKR_ATTRIBUTE_VALUE_INVALID, "a label must be UTF-8"))
    }

    pub fn id(&self) -> Result<Option<&'a [u8]>> {
        self.at_most(CKA_ID, OBJECT_ID_LEN, "an ID")
    }

    /// The label and ID, if there are any, as they are stored for `part`.
    pub fn tags(&self, part: Part) -> Result<Vec<Tag<'a>>> {
        let label = self.label()?.map(|label| Tag::Label(part, label));
        let id = self.id()?.map(|id| Tag::ObjectId(part, id));
        Ok(label.into_iter().chain(id).collect())
    }

    /// Refuses a restriction that nothing would enforce. Other attributes that the store has no
    /// place for are ignored.
    pub fn check_restrictions(&self) -> Result {
        let unenforced = [
            (CKA_ALWAYS_AUTHENTICATE, true, "CKA_ALWAYS_AUTHENTICATE"),
            (CKA_MODIFIABLE, false, "CKA_MODIFIABLE"),
            (CKA_DESTROYABLE, false, "CKA_DESTROYABLE"),
        ];
        for (attribute, value, name) in unenforced {
            if self.flag(attribute)? == Some(value) {
                let cause = format!("{name} cannot be {value}");
                return Err(Error::new(CKR_ATTRIBUTE_VALUE_INVALID, cause));
            }
        }
        match self.bytes(CKA_ALLOWED_MECHANISMS) {
            Some([_, ..]) => Err(Error::new(
                CKR_ATTRIBUTE_VALUE_INVALID,
                "a key is restricted by its uses, and not by CKA_ALLOWED_MECHANISMS",
            )),
            _ => Ok(()),
        }
    }

    fn at_most(&self, attribute: CK_ULONG, most: usize, what: &str) -> Result<Option<&'a [u8]>> {
        match self.bytes(attribute) {
            Some(value) if value.len() > most => {
                let cause = format!("{what} has at most {most} bytes");
                Err(Error::new(CKR_ATTRIBUTE_VALUE_INVALID, cause))
            }
            value => Ok(value),
        }
    }
}
