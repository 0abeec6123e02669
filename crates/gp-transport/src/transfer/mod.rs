//! Sessions, and the two ways in which a call's buffers reach a TA.
//!
//! What the layers above see of the TEE ends here, and is the same for every backend.

mod backend;
mod copy;
mod regions;
mod session;
mod shared;

pub(crate) use backend::Backend;
pub use copy::CopyTransfer;
pub(crate) use regions::Region;
pub use session::Session;
pub use shared::SharedTransfer;

pub(crate) use crate::optee::Target;
use crate::{Param, Result, TransferMode};

/// A way of getting a call's buffers to a TA and back. The TA cannot tell them apart.
///
/// ```no_run
/// use gp_transport::{Login, Param, SharedTransfer, Tee, Transfer};
///
/// const MY_TA: u128 = 0x8aaaf200_2450_11e4_abe2_0002a5d5c51b;
/// let mut session = Tee::open()?.open_session(MY_TA, Login::Public, &mut Param::none())?;
/// let mut reply = [0; 64];
/// let mut params = [Param::Input(b"ping"), Param::Output(&mut reply, 0), Param::None, Param::None];
/// SharedTransfer::default().invoke(&mut session, 1, &mut params)?;
/// # Ok::<(), gp_transport::Error>(())
/// ```
pub trait Transfer: Send {
    /// Invokes `command`. Values and reported sizes come back even if the TA fails it; the
    /// contents of output buffers are then unspecified.
    ///
    /// OP-TEE maps all the buffers at once, so keep them to a few hundred kilobytes.
    fn invoke(
        &mut self,
        session: &mut Session,
        command: u32,
        params: &mut [Param<'_>; 4],
    ) -> Result<()>;
}

impl TransferMode {
    /// A new transfer of this kind.
    pub fn transfer(self) -> Box<dyn Transfer> {
        match self {
            TransferMode::Shared => Box::new(SharedTransfer::default()),
            TransferMode::Copy => Box::new(CopyTransfer),
        }
    }
}
