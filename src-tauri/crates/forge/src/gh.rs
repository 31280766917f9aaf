//! The token of the owner's `gh` login, read only when they ask for it.

use countersign_model::{Code, Result};
use countersign_system::os;

use crate::{network, token::Token};

pub fn gh_token(url: &str) -> Result<Token> {
    let host = network::host_name(&network::web_address(url)?)?;
    let output = os::program("gh").args(["auth", "token", "--hostname", &host]).output().map_err(|_| {
        Code::NotFound.because("The gh program is not installed.").hint("Paste a token instead.")
    })?;
    if !output.status.success() {
        return Err(Code::AuthFailed
            .because(format!("gh is not logged in to {host}."))
            .hint(format!("Run `gh auth login --hostname {host}`, or paste a token instead.")));
    }
    Token::new(String::from_utf8_lossy(&output.stdout).into_owned())
}
