//! All that holds a token or contacts a remote: the keychain, provider APIs, fetch and push.
//!
//! A [`Token`] can be passed around, but only this crate can read it.

pub mod account;
pub mod address;
pub mod connection;
pub mod credential;
pub mod keychain;
pub mod network;
pub mod own_tokens;
pub mod provider;
pub mod push_rule;
pub mod remote;
pub mod sign_in;
mod token;

pub use token::Token;
