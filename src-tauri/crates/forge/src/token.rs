//! The owner's credential.

use base64::{Engine, prelude::BASE64_STANDARD};
use countersign_model::{Code, Result, secret};
use secrecy::{ExposeSecret, SecretString};

/// The longest token accepted: far above any provider's tokens, and under every server's limit on a header.
const MAX_BYTES: usize = 2048;

/// An access token. It cannot be serialized or displayed, and is masked in the log from the moment that it
/// exists.
#[derive(Clone, Debug)]
pub struct Token(SecretString);

impl Token {
    pub fn new(pasted: String) -> Result<Self> {
        let pasted = SecretString::from(pasted);
        let token = pasted.expose_secret().trim_start_matches('\u{feff}').trim();
        let problem = if token.is_empty() {
            "is empty"
        } else if token.len() > MAX_BYTES {
            "is longer than 2,048 characters"
        } else if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            "holds a space, a line break or a character outside ASCII"
        } else {
            secret::conceal(token);
            return Ok(Self(token.into()));
        };
        Err(Code::InvalidArgument
            .because(format!("The token {problem}."))
            .hint("Paste the token alone, as the provider showed it."))
    }

    pub(crate) fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    /// Returns the token as git's password. The header that git makes of it is masked too, as a server may
    /// repeat it.
    pub(crate) fn password_of(&self, user: &str) -> &str {
        secret::conceal(&BASE64_STANDARD.encode(format!("{user}:{}", self.expose())));
        self.expose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_from_a_saved_file_equals_a_typed_one() {
        let token = Token::new("\u{feff}abc123def456\r\n".into()).unwrap();
        assert_eq!(token.expose(), "abc123def456");
        assert!(!format!("{token:?}").contains("abc123"));
    }

    #[test]
    fn what_could_add_a_header_is_refused_without_being_repeated() {
        let error = Token::new("abc987\r\nHost: other".into()).unwrap_err();
        assert_eq!(error.code, Code::InvalidArgument);
        assert!(!error.message.contains("abc987"));
    }
}
