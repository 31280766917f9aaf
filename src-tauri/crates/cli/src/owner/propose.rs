//! `owner propose`.

use countersign_journal::Home;
use countersign_model::{Code, Result, text};
use countersign_owner as owner;

use crate::{card, card::Reader, output::Output};

pub fn run(home: &Home, repository: &str, message: &str, name: Option<&str>, new: bool) -> Result<Output> {
    let id = owner::find_repository(home, repository)?.id;
    let checkouts = owner::checkouts(home, id)?;
    let mut named = checkouts.iter().filter(|checkout| name.is_none_or(|name| checkout.name == name));
    let checkout = named.next().ok_or_else(|| {
        let names: Vec<_> = checkouts.iter().map(|checkout| &checkout.name).collect();
        Code::NotFound
            .because("This repository has no such checkout.")
            .hint(format!("It has {}.", text::listed(&names)))
    })?;
    let change_set = checkout.open.as_ref().filter(|_| !new).map(|open| open.id);
    Ok(card::output(&owner::propose(home, id, checkout.id, message, change_set)?, Reader::Owner))
}
