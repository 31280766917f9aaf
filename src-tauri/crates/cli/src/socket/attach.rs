//! `attach`: sends a clone's remotes through the socket, on the agent's own machine.
//!
//! The settings go into the user's configuration, since a dev container shares the clone's with the owner.

use std::{env, fs, path::Path};

use countersign_gate::{Gate, protocol::Call};
use countersign_git::private_dir::{Settings, config_text};
use countersign_model::{Code, Result, digest, text};
use countersign_owner::confine;
use countersign_system::os;
use serde_json::json;

use crate::output::Output;

pub fn run(gate: &Gate, socket: &Path, names: &[String], undo: bool) -> Result<Output> {
    let checkout = gate.checkout.as_ref().ok_or_else(|| {
        Code::InvalidArgument
            .because("This folder is not in a git checkout.")
            .hint("Run it in the agent's clone.")
    })?;
    let git_dir = checkout.git_dir.to_string_lossy();
    let file = env::home_dir()
        .unwrap_or_default()
        .join(format!(".config/countersign/{:.16}.gitconfig", digest(&*git_dir)));
    let pattern: String =
        git_dir.chars().flat_map(|c| "*?[\\".contains(c).then_some('\\').into_iter().chain([c])).collect();
    // The second is for the clone's other worktrees.
    let keys = ["", "/"].map(|end| format!("includeIf.gitdir:{pattern}{end}.path"));
    let global = || checkout.ask().args(["config", "--global"]);
    if undo {
        keys.iter().try_for_each(|key| global().args(["--unset-all", key]).answer().map(drop))?;
        os::remove_tree(&file)?;
        return Ok(Output {
            json: json!({ "attached": false }),
            text: "This clone reaches its remotes directly again.".to_owned(),
        });
    }

    let mut remotes = Settings::read(checkout)?.remotes();
    remotes.retain(|(name, _)| names.contains(name));
    if let Some(missing) = names.iter().find(|name| remotes.iter().all(|(known, _)| known != *name)) {
        return Err(Code::NotFound
            .because(format!("This clone has no remote {}.", text::quoted(missing)))
            .hint("`git remote` lists them."));
    }
    remotes.iter().try_for_each(|(_, url)| gate.call(Call::ListRefs { url: url.clone() }).map(drop))?;
    file.parent().into_iter().try_for_each(fs::create_dir_all)?;
    fs::write(&file, config_text(&confine::git_settings(&std::path::absolute(socket)?, &remotes)?))?;
    keys.iter().try_for_each(|key| global().args([key]).args([&file]).run().map(drop))?;
    let text = format!(
        "In this clone, `git fetch` now reaches {} through Countersign, and `git push` makes a card.",
        text::listed(names)
    );
    Ok(Output { json: json!({ "attached": true }), text })
}
