//! Pages of a listing.

use teasel_descriptor::command::{Command, Page};
use teasel_descriptor::limits::MESSAGE_LEN;
use teasel_descriptor::wire::Packed;
use teasel_descriptor::{Fault, Name};

use super::disk::Disk;
use super::format::Summary;
use super::{Entry, Store};
use crate::Result;
use crate::call::Call;
use crate::memory::zeroed;
use crate::session::Caller;
use crate::slices::Checked;

/// Room for a page's entries, leaving some for its length and flag.
const ENTRIES_LEN: usize = MESSAGE_LEN - 8;

impl<S: Summary> Store<S> {
    /// Replies with the records after `after` that `caller` may use. `describe` encodes one into a
    /// buffer and returns its length.
    pub fn list<C>(
        &mut self,
        disk: &impl Disk,
        caller: Caller,
        after: Option<Name>,
        call: &mut Call,
        describe: impl Fn(&Entry<S>, &mut [u8]) -> Result<usize>,
    ) -> Result<()>
    where
        C: for<'r> Command<Reply<'r> = Page<'r>>,
    {
        caller.require_login()?;
        let index = self.index(disk)?;
        let first = after.map_or(0, |name| {
            index.search(name).map_or_else(|at| at, |at| at + 1)
        });
        let visible = |entry: &&Entry<S>| caller.require_access(entry.ownership).is_ok();

        let mut page = zeroed(ENTRIES_LEN)?;
        let (mut len, mut more) = (0, false);
        for entry in index.entries.at(first..)?.iter().filter(visible) {
            match describe(entry, page.at_mut(len..)?) {
                Ok(added) => len += added,
                Err(Fault::TooLarge) => {
                    more = true;
                    break;
                }
                Err(fault) => return Err(fault),
            }
        }
        call.reply::<C>(&Page {
            entries: Packed(page.at(..len)?),
            more,
        })
    }
}
