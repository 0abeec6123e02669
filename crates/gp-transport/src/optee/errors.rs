//! Finds the causes behind the few codes that libteec, Linux and OP-TEE give.

use std::path::Path;
use std::sync::Arc;

use super::sandbox;
use crate::gp::{self, Login, Param, code};
use crate::{Error, ErrorKind, ErrorOrigin, Fault, Ta, os};

/// libteec says only that it found no TEE, so look at the device ourselves.
pub(super) fn explain_connect(error: Error, configured: Option<&Path>) -> Error {
    let Some((kind, message)) = sandbox::obstacle() else {
        return error;
    };
    match configured {
        None => error.explained(kind, message),
        Some(path) => {
            let library = path.display();
            let message = format!("{library} could not start; if it uses OP-TEE, {message}");
            error.explained(kind, message)
        }
    }
}

/// Names the cause, if `login` is why a session with one of our TAs did not open.
///
/// The TA checks the id that we claim against Linux's hash of the id outside all namespaces, which
/// kernels before 5.8 do not send. The driver itself refuses a group that a namespace does not map.
pub(super) fn explain_login(error: Error, login: Login) -> Error {
    let who = match (login, error.call().map(|call| (call.code, call.origin))) {
        (Login::User, Some((code::ACCESS_DENIED, ErrorOrigin::TrustedApp))) => {
            format!("uid {}", os::effective_uid())
        }
        (
            Login::Group(gid),
            Some(
                (code::ACCESS_DENIED, ErrorOrigin::TrustedApp)
                | (code::GENERIC, ErrorOrigin::Comms),
            ),
        ) => format!("gid {gid}"),
        _ => return error,
    };
    let message = format!(
        "the TEE cannot confirm that this process has {who}; logins need Linux 5.8 or later, \
         and fail in a user namespace that changes the ids, as a rootless container does"
    );
    error.explained(ErrorKind::NoLogin, message)
}

/// Names the cause of a failure to open a session with `uuid`.
pub(super) fn explain_load(error: Error, uuid: u128, context: &Arc<gp::Context>) -> Error {
    let known = Ta::ALL.iter().find(|ta| ta.uuid_bits() == uuid);
    let ta = known.map_or_else(
        || format!("the TA {uuid:032x}"),
        |ta| format!("the {} TA ({}.ta)", ta.name(), ta.uuid()),
    );
    let cause = error.call().map(|call| (call.code, call.origin));
    // OP-TEE gives the generic code when it has no address space left for an instance.
    if let Some((code::OUT_OF_MEMORY, _) | (code::GENERIC, ErrorOrigin::Tee)) = cause {
        let message = format!("the TEE found no room to start {ta}; run fewer clients at once");
        return error.explained(ErrorKind::NoRoom, message);
    }
    let code = error.code_below_ta();
    match (code, code.and_then(|code| storage_fault(code, context))) {
        (Some(code::ITEM_NOT_FOUND), _) => error.explained(
            ErrorKind::TaMissing,
            format!("{ta} is missing; install it in /lib/optee_armtz"),
        ),
        (_, Some(fault)) => error.explained(
            ErrorKind::Refused(fault),
            format!("OP-TEE cannot load {ta}: {fault}"),
        ),
        (Some(code::SECURITY | code::BAD_FORMAT), _) => error.explained(
            ErrorKind::TaRejected,
            format!("OP-TEE rejected {ta}; install one built and signed for this firmware"),
        ),
        _ => error,
    }
}

/// The fault of secure storage, if any, that made a load fail with `code`. OP-TEE looks there for
/// every TA and its version. A store that fails authentication gives the code of a badly signed TA,
/// but gives it for a TA that does not exist too.
fn storage_fault(code: u32, context: &Arc<gp::Context>) -> Option<Fault> {
    const NO_SUCH_TA: u128 = u128::MAX;
    let probe = || gp::Session::open(context, NO_SUCH_TA, Login::Public, &mut Param::none());
    let is_unauthentic =
        code == code::SECURITY && probe().is_err_and(|error| error.code_below_ta() == Some(code));
    Fault::of_storage(code).or(is_unauthentic.then_some(Fault::StoreDamaged))
}
