//! `catch-up`, for the checkout that contains the current folder.

use std::{env, path::Path};

use countersign_engine::catch_up::{CaughtUp, catch_up};
use countersign_git::checkout::Checkout;
use countersign_journal::Home;
use countersign_model::{Code, Result, change_set::ChangeSet, text};
use serde_json::json;

use crate::{output::Output, read};

/// It needs no terminal approvals, since whoever runs it here can already do the same with git.
pub fn run(home: &Path, proposal: &str) -> Result<Output> {
    let home = Home::open(home)?;
    let change_set: ChangeSet = home.journal.get(&read::find_card(&home, proposal)?.content.change_set_id)?;
    let here =
        Checkout::around(&env::current_dir()?)?.filter(|here| change_set.checkout_id() == Some(here.id()));
    let checkout = here.ok_or_else(|| {
        Code::InvalidArgument
            .because("This folder is not in the card's checkout.")
            .hint("Run it in the checkout that the card names.")
    })?;
    Ok(output(&catch_up(&home, &change_set, &checkout)?))
}

pub fn output(done: &CaughtUp) -> Output {
    let mut lines = vec![format!("{} is up to date with {}.", text::one_line(&done.checkout), done.target)];
    if done.kept_commits > 0 {
        lines.push(format!("It keeps {} on top.", text::count(done.kept_commits as usize, "later commit")));
    }
    if !done.kept_edits.is_empty() {
        lines.push(format!("It keeps your edits of {}, unstaged.", text::listed(&done.kept_edits)));
    }
    lines.push(format!("To go back: {}", done.undo));
    Output { json: json!(done), text: lines.join("\n") }
}
