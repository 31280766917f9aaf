//! The OS keychain: the only place where a token is stored.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
};

#[cfg(target_os = "macos")]
use apple_native_keyring_store::keychain::Store;
use countersign_model::{Code, Error, Result, account::Credential, record::Record};
use keyring_core::{Entry, api::CredentialStoreApi};
use serde::Deserialize;
use specta::Type;
#[cfg(target_os = "linux")]
use zbus_secret_service_keyring_store::Store;

use crate::token::Token;

/// Where a token is stored.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Keep {
    InKeychain,
    /// In this process's memory alone, for a machine whose keychain is missing or locked.
    UntilQuit,
}

/// Locks the tokens that are kept in memory only.
fn memory_tokens() -> MutexGuard<'static, BTreeMap<String, Token>> {
    static TOKENS: Mutex<BTreeMap<String, Token>> = Mutex::new(BTreeMap::new());
    TOKENS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Locks the copies of tokens that are in the keychain. They are kept only once [`remember_tokens`] has been called.
fn copies() -> MutexGuard<'static, Option<BTreeMap<String, Token>>> {
    static COPIES: Mutex<Option<BTreeMap<String, Token>>> = Mutex::new(None);
    COPIES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Makes this process read each token once. The macOS keychain can ask for a password at every reading.
pub fn remember_tokens() {
    copies().get_or_insert_default();
}

/// Makes the next use of each token read it again, as is needed when another process has stored one.
pub fn forget_copies() {
    copies().iter_mut().for_each(BTreeMap::clear);
}

/// Returns the copy of a token, or else reads it. Readers take turns where copies are kept, so that the keychain asks
/// once.
fn read_once(key: String, read: impl FnOnce() -> Result<Token>) -> Result<Token> {
    let mut guard = copies();
    let Some(copies) = guard.as_mut() else {
        drop(guard);
        return read();
    };
    let token = copies.get(&key).cloned().map_or_else(read, Ok)?;
    copies.insert(key, token.clone());
    Ok(token)
}

pub fn store(credential: &Credential, token: Token, keep: Keep) -> Result<()> {
    match keep {
        Keep::InKeychain => {
            entry(credential).and_then(|entry| entry.set_password(token.expose())).map_err(unavailable)?;
            forget_copies();
            memory_tokens().remove(&credential.key())
        }
        Keep::UntilQuit => memory_tokens().insert(credential.key(), token),
    };
    Ok(())
}

/// Stores a token wherever the one before it was kept.
pub fn replace(credential: &Credential, token: Token) -> Result<()> {
    let is_in_memory = memory_tokens().contains_key(&credential.key());
    store(credential, token, if is_in_memory { Keep::UntilQuit } else { Keep::InKeychain })
}

pub fn token(credential: &Credential) -> Result<Token> {
    if let Some(token) = memory_tokens().get(&credential.key()) {
        return Ok(token.clone());
    }
    read_once(credential.key(), || match entry(credential).and_then(|entry| entry.get_password()) {
        Ok(token) => Token::new(token),
        Err(keyring_core::Error::NoEntry) => {
            Err(Code::AuthFailed.because(format!("The keychain holds no token for {}.", credential.key())))
        }
        Err(error) => Err(unavailable(error)),
    })
}

pub fn remove(credential: &Credential) -> Result<()> {
    forget_copies();
    let was_in_memory = memory_tokens().remove(&credential.key()).is_some();
    match entry(credential).and_then(|entry| entry.delete_credential()) {
        Ok(()) | Err(keyring_core::Error::NoEntry) => Ok(()),
        Err(_) if was_in_memory => Ok(()),
        Err(error) => Err(unavailable(error)),
    }
}

/// Checks that the keychain responds. It asks for an entry that is never stored, so no token is read.
pub fn answers() -> Result<()> {
    match Store::new().and_then(|store| store.build("Countersign", "doctor", None)?.get_password()) {
        Ok(_) | Err(keyring_core::Error::NoEntry) => Ok(()),
        Err(error) => Err(unavailable(error)),
    }
}

/// Opens a token's entry. It connects afresh each time, so a keychain that starts late or restarts is
/// found.
fn entry(credential: &Credential) -> keyring_core::Result<Entry> {
    Store::new()?.build(&format!("Countersign {}", credential.url), &credential.name(), None)
}

fn unavailable(error: keyring_core::Error) -> Error {
    Code::KeychainUnavailable.because("The system keychain is locked, or is not running.").caused_by(&error)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remembered_token_is_read_once_until_it_is_forgotten() {
        let read = |stored: &str| read_once("key".into(), || Token::new(stored.to_owned())).unwrap();
        let exposed = |stored| read(stored).expose().to_owned();
        assert_eq!([exposed("first-token"), exposed("second-token")], ["first-token", "second-token"]);

        remember_tokens();
        assert_eq!([exposed("first-token"), exposed("second-token")], ["first-token", "first-token"]);
        forget_copies();
        assert_eq!(exposed("second-token"), "second-token");
    }
}
