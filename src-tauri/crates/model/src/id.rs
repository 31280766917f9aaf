//! Typed ids, one for each kind of thing.

use std::{fmt, path::Path, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use specta::Type;
use uuid::Uuid;

use crate::{Code, Error, Result, text};

macro_rules! uuid_id {
    ($name:ident, $what:literal) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, Type)]
        pub struct $name(#[specta(type = String)] Uuid);

        impl $name {
            pub fn random() -> Self {
                Self(Uuid::new_v4())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        impl FromStr for $name {
            type Err = Error;

            fn from_str(id: &str) -> Result<Self> {
                id.trim().parse().map(Self).map_err(|_| {
                    Code::NotFound.because(format!("No {} has the id {}.", $what, text::quoted(id)))
                })
            }
        }
    };
}

uuid_id!(RepositoryId, "repository");
uuid_id!(ChangeSetId, "change set");
uuid_id!(ProposalId, "proposal");
uuid_id!(CheckoutId, "checkout");
uuid_id!(GrantId, "grant");
uuid_id!(RunId, "run");
uuid_id!(SocketId, "socket");
uuid_id!(TaskId, "task");
uuid_id!(FeedbackId, "comment");
uuid_id!(SessionId, "session");

impl CheckoutId {
    /// Derives the id from the checkout's path, so that listing checkouts writes nothing.
    pub fn of(root: &Path) -> Self {
        let hash = Sha256::digest(root.as_os_str().as_encoded_bytes());
        let mut bytes = [0; 16];
        bytes.copy_from_slice(&hash[..16]);
        Self(uuid::Builder::from_custom_bytes(bytes).into_uuid())
    }
}

/// A git object's full name. A ref name or an abbreviation cannot become one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ObjectId([u8; 20]);

impl ObjectId {
    pub const fn from_bytes(bytes: [u8; 20]) -> Self {
        Self(bytes)
    }

    pub const fn as_bytes(&self) -> &[u8; 20] {
        &self.0
    }

    pub fn short(self) -> String {
        format!("{:.12}", self.to_string())
    }
}

impl Type for ObjectId {
    fn definition(types: &mut specta::Types) -> specta::datatype::DataType {
        String::definition(types)
    }
}

impl FromStr for ObjectId {
    type Err = Error;

    fn from_str(hex: &str) -> Result<Self> {
        let mut bytes = [0; 20];
        match hex::decode_to_slice(hex, &mut bytes) {
            Ok(()) => Ok(Self(bytes)),
            Err(_) => Err(Code::InvalidArgument
                .because(format!("{} is not a full object id.", text::quoted(hex)))
                .hint("Give all 40 hexadecimal digits of composition_oid.")),
        }
    }
}

impl TryFrom<String> for ObjectId {
    type Error = Error;

    fn try_from(hex: String) -> Result<Self> {
        hex.parse()
    }
}

impl From<ObjectId> for String {
    fn from(id: ObjectId) -> Self {
        id.to_string()
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&hex::encode(self.0))
    }
}

impl fmt::Debug for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Returns the SHA-256 hash of `bytes`, in hexadecimal.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_forty_hex_digits_make_an_object_id() {
        let full = "73e59f27bc4f73e59f27bc4f73e59f27bc4f73e5";
        assert_eq!(full.to_uppercase().parse::<ObjectId>().unwrap().to_string(), full);
        for other in ["HEAD", "", &full[..12], &format!("{full}0"), &full.replace('7', "g")] {
            assert_eq!(other.parse::<ObjectId>().unwrap_err().code, Code::InvalidArgument, "{other}");
        }
    }
}
