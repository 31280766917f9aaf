//! Reads the remotes of a clone.

use countersign_forge::address::Address;
use countersign_git::checkout::Checkout;
use countersign_model::{Code, Result, repository::CloneRemote, text};

pub(super) fn remote_names(checkout: &Checkout, linked: Option<&CloneRemote>) -> Result<Vec<String>> {
    let listed = checkout.ask().args(["remote"]).answer()?.unwrap_or_default();
    let mut names: Vec<String> = listed.lines().map(str::to_owned).collect();
    names.sort_by_key(|name| {
        (Some(name) != linked.map(|linked| &linked.name), name != "origin", name == "upstream")
    });
    Ok(names)
}

pub(super) fn address_of(checkout: &Checkout, remote: &str) -> Result<Address> {
    let url = checkout.ask().args(["remote", "get-url", "--", remote]).answer()?.ok_or_else(|| {
        Code::NotFound
            .because(format!("The clone has no remote named {}.", text::quoted(remote)))
            .hint("`git remote -v` lists its remotes.")
    })?;
    Address::parse(&url, &checkout.root)
}
