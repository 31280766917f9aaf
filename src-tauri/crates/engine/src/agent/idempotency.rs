//! Idempotency keys: the same key with the same input returns the first result.

use countersign_journal::Journal;
use countersign_model::{
    Code, ProposalId, RepositoryId, Result, digest, request::KeyedCall, version::VersionKey,
};
use serde_json::Value;

use super::request::{MAX_KEY_CHARACTERS, MIN_KEY_CHARACTERS};

/// An idempotency key, scoped to a repository and a tool, with a digest of the call's input.
pub(super) struct Key {
    scope: String,
    input_digest: String,
}

impl Key {
    pub fn new(repository: RepositoryId, tool: &str, key: &str, input: &Value) -> Result<Self> {
        if !(MIN_KEY_CHARACTERS..=MAX_KEY_CHARACTERS).contains(&key.chars().count()) {
            return Err(Code::InvalidArgument.because("idempotency_key must have 8 to 128 characters."));
        }
        Ok(Self { scope: format!("{repository}/{tool}/{key}"), input_digest: digest(input.to_string()) })
    }

    /// Returns the result of an earlier call with this key. Fails if that call had other input.
    pub fn first_result(&self, journal: &Journal) -> Result<Option<(VersionKey, Option<ProposalId>)>> {
        match journal.find::<KeyedCall>(&self.scope)? {
            Some(call) if call.input_digest != self.input_digest => {
                Err(Code::IdempotencyConflict.because("This idempotency_key was used with other input."))
            }
            call => Ok(call.map(|call| (call.version, call.proposal_id))),
        }
    }

    /// Builds the journal record that ties this key to its result.
    pub fn answered(self, version: VersionKey, proposal_id: Option<ProposalId>) -> KeyedCall {
        KeyedCall { scope: self.scope, input_digest: self.input_digest, version, proposal_id }
    }
}
