use core::fmt;

const ACCESS_DENIED: u32 = 0xffff_0001;
const ACCESS_CONFLICT: u32 = 0xffff_0003;
const EXCESS_DATA: u32 = 0xffff_0004;
const BAD_FORMAT: u32 = 0xffff_0005;
const BAD_PARAMETERS: u32 = 0xffff_0006;
const BAD_STATE: u32 = 0xffff_0007;
const ITEM_NOT_FOUND: u32 = 0xffff_0008;
const NOT_SUPPORTED: u32 = 0xffff_000a;
const OUT_OF_MEMORY: u32 = 0xffff_000c;
const SECURITY: u32 = 0xffff_000f;
const GENERIC: u32 = 0xffff_0000;
const NO_SPACE: u32 = 0xffff_3041;
const MAC_INVALID: u32 = 0xffff_3071;
const CORRUPT_OBJECT: u32 = 0xf010_0001;
const STORAGE_NOT_AVAILABLE: u32 = 0xf010_0003;
/// Teasel's tee-supplicant gives this for a read-only disk, which has no code of its own.
const STORAGE_NOT_AVAILABLE_2: u32 = 0xf010_0004;

macro_rules! faults {
    ($($number:literal $name:ident $code:ident $text:literal,)*) => {
        /// Why a TA refused a request.
        #[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
        #[non_exhaustive]
        #[repr(u32)]
        pub enum Fault {
            $(#[doc = $text] $name = $number,)*
        }

        impl Fault {
            /// The fault with this number on the wire.
            pub const fn from_number(number: u32) -> Option<Fault> {
                match number {
                    $($number => Some(Fault::$name),)*
                    _ => None,
                }
            }

            /// The GlobalPlatform code that the TA returns with it.
            pub const fn gp_code(self) -> u32 {
                match self {
                    $(Fault::$name => $code,)*
                }
            }

            /// The cause, in words.
            pub const fn text(self) -> &'static str {
                match self {
                    $(Fault::$name => $text,)*
                }
            }
        }
    };
}

faults! {
    1 Version NOT_SUPPORTED "the client and the TA speak different protocol versions",
    2 Malformed BAD_FORMAT "the request is malformed",
    3 Unsupported NOT_SUPPORTED "this TA or firmware does not support the request",
    4 TooLarge EXCESS_DATA "the input is past a size limit",
    5 BadLength BAD_PARAMETERS "an input has the wrong length for the algorithm or key",
    6 BadKey BAD_PARAMETERS "the key is invalid, or of an unsupported size",
    7 BadPeer BAD_PARAMETERS "the peer's public key is not a valid point for this key",
    8 WrongKeyType BAD_PARAMETERS "the operation does not fit the key's type",
    9 OutOfRange BAD_PARAMETERS "the input is not smaller than the modulus",
    10 BadName BAD_PARAMETERS "a name is 1 to 64 letters, digits, '.', '_' or '-', and starts with a letter or digit",
    11 BadUses BAD_PARAMETERS "the uses must fit the key's type: sign,decrypt,decrypt-pkcs1 for RSA; sign,derive for EC; sign for Ed25519, ML-DSA and HMAC; derive for X25519 and ML-KEM; encrypt,decrypt,reencrypt for AES",
    12 NotFound ITEM_NOT_FOUND "nothing is stored under that name",
    13 Exists ACCESS_CONFLICT "the name is already in use",
    14 Denied ACCESS_DENIED "permission denied: it belongs to another user, or needs root",
    15 UseDenied ACCESS_DENIED "the key's allowed uses forbid this operation",
    16 KeyGone ITEM_NOT_FOUND "the key was deleted after it was opened",
    17 NotAuthentic MAC_INVALID "authentication failed: the data was changed, or is meant for another key, user or device",
    18 DecryptionFailed BAD_PARAMETERS "decryption failed",
    19 NoStream BAD_STATE "the stream is not open, or not at a point where this step is allowed",
    20 TooManyStreams OUT_OF_MEMORY "too many long streams are open at once",
    21 Quota NO_SPACE "the limit on stored entries for this owner or device is reached",
    22 NoMemory OUT_OF_MEMORY "the TEE is out of memory",
    23 StoreFull NO_SPACE "secure storage could not be written; its disk may be full or read-only",
    24 StoreDamaged CORRUPT_OBJECT "secure storage is damaged, belongs to another device, or is older than RPMB allows; restore it from a backup",
    25 StoreUnavailable STORAGE_NOT_AVAILABLE "secure storage cannot be reached; check that its disk is mounted and sound, or run teasel doctor",
    26 StoreVersion NOT_SUPPORTED "the stored data has a newer format; install the release that wrote it",
    27 NoEntropy BAD_STATE "the TEE's random generator could not be seeded",
    28 Replayed SECURITY "this wrapped file was imported before",
    29 WrongSender SECURITY "the device is pinned to another sender",
    30 AlreadyPinned ACCESS_CONFLICT "the device is already pinned to a sender",
    31 BadDestination ACCESS_DENIED "the destination is not an AES key that the source key allows",
    32 Internal GENERIC "the TEE's cryptography failed unexpectedly",
    33 TooSmallToOnlySign BAD_PARAMETERS "an RSA key that may sign and lacks decrypt-pkcs1 needs 2048 bits; a smaller one could be made to decrypt",
    34 NotCached STORAGE_NOT_AVAILABLE "the request needs secure storage, and was to be served from memory",
    35 NeedsCaam NOT_SUPPORTED "the CAAM's drivers generated this key and only they can use it; it needs firmware built with --crypto caam",
    36 LooksLikeBlob BAD_PARAMETERS "a private number of the key starts with FB BF AF CA, which the CAAM's drivers mistake for a blob; use another key",
    37 GcmTooLong EXCESS_DATA "the GCM message is too long for this firmware; OP-TEE's own code takes less than 512 MiB, and the CAAM's drivers less than 65,280 bytes of associated data",
    38 GcmCounter NOT_SUPPORTED "this firmware's GCM goes wrong where the counter of this nonce wraps; use a nonce of 12 bytes, or newer firmware",
    40 StoreReadOnly STORAGE_NOT_AVAILABLE_2 "secure storage could not be written: its disk is read-only",
    41 StoreDenied ACCESS_DENIED "tee-supplicant may not use the files of secure storage; give them to its user",
    42 DeviceOpen BAD_STATE "the device is open, so a key made now would be readable, and lost on closing; close the device first, by burning its secure boot fuses",
    43 RamUnprotected BAD_STATE "Linux can read the TEE's RAM, so no key is made; have the boot loader enable the TZASC first, and give the RAM's true size",
    50 Unreachable GENERIC "the keys TA could not be reached, or stopped during the call; any change is complete or absent, so check and try again",
    51 BadCertificate BAD_FORMAT "it is not an X.509 certificate in DER",
    52 WrongCertificate BAD_PARAMETERS "the certificate is for another key",
    53 NoLattice ITEM_NOT_FOUND "the lattice TA, which does ML-DSA and ML-KEM, cannot be loaded; install it, or run teasel doctor",
    54 Guessable BAD_PARAMETERS "root could guess it; what is generated for a TA has at least 16 bytes, or 2048 bits for RSA",
    60 NotPinned BAD_STATE "the device is pinned to no sender, so nobody can hand it over; pin one",
    61 StaleHandover SECURITY "the handover's serial number is not above that of an earlier one",
    62 OnlySpare SECURITY "only the spare can name another spare or become the sender; sign the handover with it",
    63 ResetPending BAD_STATE "a reset of the device is under way; try again",
    75 OwnedByTa ACCESS_DENIED "it belongs to a TA, and only that TA can read or use it",
    76 VaultUnreachable GENERIC "the vault TA could not be reached, or stopped during the call; run teasel doctor, and try again",
}

impl Fault {
    /// The fault behind a code that OP-TEE's storage gave, if it has one.
    pub fn of_storage(gp_code: u32) -> Option<Fault> {
        use Fault::*;
        let faults = [
            StoreFull,
            StoreDamaged,
            StoreUnavailable,
            StoreReadOnly,
            StoreDenied,
        ];
        faults.into_iter().find(|fault| fault.gp_code() == gp_code)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())
    }
}

impl core::error::Error for Fault {}
