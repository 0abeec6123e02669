//! Reads a mechanism, and copies its parameter.

use cryptoki_sys::*;
use gp_transport::limits;

use super::arguments::bytes;
use crate::error::{Result, require};
use crate::mechanism::{Kind, Mechanism, Parameters, hash, mgf};

const INVALID: CK_RV = CKR_MECHANISM_PARAM_INVALID;

/// # Safety
/// `mechanism` is null, or a mechanism whose parameter is what the standard gives it.
pub unsafe fn read(mechanism: *const CK_MECHANISM) -> Result<Mechanism> {
    require(!mechanism.is_null(), CKR_ARGUMENTS_BAD)?;
    // SAFETY: the caller's promise.
    let given = unsafe { mechanism.read_unaligned() };
    let kind = Kind::of(given.mechanism)?;
    // SAFETY: the caller's promise.
    let parameters = unsafe { parameters(kind, &given) };
    let parameters = parameters.map_err(|error| error.recoded(CKR_ARGUMENTS_BAD, INVALID))?;
    Ok(Mechanism { kind, parameters })
}

/// # Safety
/// As for [`read`], and `kind` is that of `given`.
unsafe fn parameters(kind: Kind, given: &CK_MECHANISM) -> Result<Parameters> {
    // SAFETY: each structure is the one of its mechanism, and its pointers go with their lengths.
    unsafe {
        Ok(match kind {
            Kind::RsaPss(_) => {
                let pss: CK_RSA_PKCS_PSS_PARAMS = structure(given)?;
                let salt_len = pss.sLen.try_into().map_err(|_| INVALID)?;
                Parameters::Pss {
                    hash: hash(pss.hashAlg)?,
                    mgf: mgf(pss.mgf)?,
                    salt_len,
                }
            }
            Kind::RsaOaep => {
                let oaep: CK_RSA_PKCS_OAEP_PARAMS = structure(given)?;
                let label = bytes(oaep.pSourceData, oaep.ulSourceDataLen)?;
                let has_source = oaep.source == CKZ_DATA_SPECIFIED || label.is_empty();
                require(has_source && label.len() <= limits::LABEL_LEN, INVALID)?;
                Parameters::Oaep {
                    hash: hash(oaep.hashAlg)?,
                    mgf: mgf(oaep.mgf)?,
                    label: label.into(),
                }
            }
            Kind::Gcm => {
                let gcm: CK_GCM_PARAMS = structure(given)?;
                let nonce = bytes(gcm.pIv, gcm.ulIvLen)?;
                require((1..=limits::GCM_NONCE_LEN).contains(&nonce.len()), INVALID)?;
                require(matches!(gcm.ulTagBits, 96 | 104 | 112 | 120 | 128), INVALID)?;
                let (aad, tag_len) = (
                    bytes(gcm.pAAD, gcm.ulAADLen)?.into(),
                    gcm.ulTagBits as usize / 8,
                );
                Parameters::Gcm {
                    nonce: nonce.into(),
                    aad,
                    tag_len,
                }
            }
            Kind::Ecdh => {
                let ecdh: CK_ECDH1_DERIVE_PARAMS = structure(given)?;
                require(ecdh.kdf == CKD_NULL && ecdh.ulSharedDataLen == 0, INVALID)?;
                Parameters::Peer(bytes(ecdh.pPublicData, ecdh.ulPublicDataLen)?.into())
            }
            _ if given.ulParameterLen == 0 => Parameters::None,
            Kind::MlDsa => {
                let more: CK_SIGN_ADDITIONAL_CONTEXT = structure(given)?;
                let context = bytes(more.pContext, more.ulContextLen)?;
                let is_hedged =
                    matches!(more.hedgeVariant, CKH_HEDGE_PREFERRED | CKH_HEDGE_REQUIRED);
                require(context.len() <= limits::ML_DSA_CONTEXT_LEN, INVALID)?;
                Parameters::Context {
                    context: context.into(),
                    is_hedged,
                }
            }
            Kind::Eddsa => {
                let eddsa: CK_EDDSA_PARAMS = structure(given)?;
                require(
                    eddsa.phFlag == CK_FALSE && eddsa.ulContextDataLen == 0,
                    INVALID,
                )?;
                Parameters::None
            }
            _ => return Err(INVALID.into()),
        })
    }
}

/// # Safety
/// The parameter is null or readable, and `T` is a C structure of numbers and pointers.
unsafe fn structure<T>(given: &CK_MECHANISM) -> Result<T> {
    let fits = !given.pParameter.is_null() && given.ulParameterLen as usize == size_of::<T>();
    // SAFETY: the caller's promise, and it has the size of a `T`.
    require(fits, INVALID).map(|()| unsafe { given.pParameter.cast::<T>().read_unaligned() })
}
