//! The `owner` commands that act on a repository as a whole.

use std::path::Path;

use countersign_journal::Home;
use countersign_model::{
    Code, Result, agent_name,
    commit::{CommitStyle, Identity},
    repository::{Access, Repository},
    text,
};
use countersign_owner as owner;
use countersign_owner::{LinkChoice, LinkOutcome, LostWork};
use serde_json::json;

use super::{
    arguments::{Commits, Link},
    file,
};
use crate::{layout::row, output::Output, read};

pub fn link(home: &Home, choice: Link) -> Result<Output> {
    let Link { path, provider, url, remote, target, login, repository, upstream } = choice;
    let choice = LinkChoice { path, provider, url, remote, target, login, repository, upstream };
    let LinkOutcome { repository, moved_from, policy_from, lost } = owner::link(home, &choice)?;
    let mut output = repository_output(&repository);
    let mut rows = vec![output.text];
    rows.extend(moved_from.iter().map(|path| row("Moved from", path.display())));
    if !policy_from.is_empty() {
        rows.push(row("Policy", format!("as strict as that of {}", text::listed(&policy_from))));
    }
    rows.extend(lost.iter().flat_map(|lost| rebuilt_store_rows(lost)));
    output.text = rows.join("\n");
    output.json["moved_from"] = json!(moved_from.map(|path| path.display().to_string()));
    output.json["policy_from"] = json!(policy_from);
    output.json["rebuilt"] = json!(lost.is_some());
    output.json["lost"] = json!(lost.unwrap_or_default());
    output.text +=
        "\n\nAn agent in this clone can now call publish_changes, or run: countersign propose -m MESSAGE";
    Ok(output)
}

/// Returns the rows that report a rebuilt store and the versions that it lost.
fn rebuilt_store_rows(lost: &[LostWork]) -> Vec<String> {
    let outcome = if lost.is_empty() {
        "nothing"
    } else {
        &format!("the files of {}", text::count(lost.len(), "version"))
    };
    let describe = |work: &LostWork| {
        let next =
            if work.was_waiting { ". Its card is withdrawn: have the agent propose again" } else { "" };
        row("Lost", format!("{}, version {}{next}", text::quoted(&work.title), work.version))
    };
    [row("Store", format!("was damaged, and is rebuilt with {outcome} lost"))]
        .into_iter()
        .chain(lost.iter().map(describe))
        .collect()
}

pub fn unlink(home: &Home, repository: &str, discard: bool) -> Result<Output> {
    let Repository { id, name, .. } = owner::find_repository(home, repository)?;
    let discarded = if discard { owner::unpublished_work(home, id)? } else { Vec::new() };
    owner::unlink(home, id, &discarded)?;
    let mut rows = vec![row("Unlinked", format!("{name} ({id})"))];
    rows.extend(discarded.iter().map(|title| row("Discarded", title)));
    let text =
        format!("{}\n\nThe clone, its branches and its pull requests are as they were.", rows.join("\n"));
    Ok(Output { json: json!({ "repository_id": id, "name": name, "discarded": discarded }), text })
}

pub fn sample(home: &Home) -> Result<Output> {
    let mut output = repository_output(&owner::create_sample(home)?);
    let mut cards = read::list(home)?;
    output.json["proposals"] = cards.json["proposals"].take();
    output.text = format!("{}\n\n{}", output.text, cards.text);
    Ok(output)
}

pub fn follow_rename(home: &Home, repository: &str) -> Result<Output> {
    let id = owner::find_repository(home, repository)?.id;
    Ok(repository_output(&owner::follow_rename(home, id)?))
}

/// Applies any changes to a repository's commit settings, and shows the result.
pub fn commits(home: &Home, changes: Commits) -> Result<Output> {
    let mut repository = owner::find_repository(home, &changes.repository)?;
    let private_email = repository.destination.account().and_then(|account| account.private_email.clone());
    if changes.private_email && private_email.is_none() {
        return Err(Code::InvalidArgument
            .because("Only a provider has private addresses.")
            .hint("Give --email instead."));
    }
    let CommitStyle { committer, sign_off, signed } = repository.commits.clone();
    let email =
        changes.email.or(private_email.clone().filter(|_| changes.private_email)).unwrap_or(committer.email);
    let committer = Identity { name: changes.name.unwrap_or(committer.name), email };
    let style = CommitStyle {
        committer,
        sign_off: changes.sign_off.unwrap_or(sign_off),
        signed: changes.sign.unwrap_or(signed),
    };
    let prefix = changes.branch_prefix.unwrap_or(repository.branch_prefix.clone());
    if (&style, &prefix) != (&repository.commits, &repository.branch_prefix) {
        repository = owner::set_commit_style(home, repository.id, &style, &prefix)?;
    }
    let Repository { id, commits: CommitStyle { committer, sign_off, signed }, branch_prefix, .. } =
        repository;
    let rows = [
        row("Committer", format!("{} <{}>", committer.name, committer.email)),
        row("Sign-off", sign_off),
        row("Signed", signed),
        row("Branches", format!("{branch_prefix}change-set-…")),
    ];
    let json = json!({
        "repository_id": id,
        "committer": committer,
        "private_email": private_email,
        "sign_off": sign_off,
        "signed": signed,
        "branch_prefix": branch_prefix,
    });
    Ok(Output { json, text: rows.join("\n") })
}

fn repository_output(repository: &Repository) -> Output {
    let Repository { id, name, path, remote, destination, target, .. } = repository;
    let rows = [
        row("Linked", format!("{name} ({id})")),
        row("Clone", path.display()),
        row("Destination", destination.label()),
        row(
            "Target",
            destination
                .upstream()
                .map_or(target.clone(), |upstream| format!("{target} of {}", upstream.label())),
        ),
    ];
    let json = json!({
        "repository_id": id,
        "name": name,
        "path": path.to_string_lossy(),
        "remote": remote.as_ref().map(|remote| &remote.name),
        "remote_url": remote.as_ref().map(|remote| &remote.url),
        "upstream": destination.upstream().map(|upstream| upstream.label()),
        "destination": destination.label(),
        "target": target,
    });
    Output { json, text: rows.join("\n") }
}

pub fn policy(home: &Home, repository: &str, replacement: Option<&Path>) -> Result<Output> {
    let id = owner::find_repository(home, repository)?.id;
    if let Some(file) = replacement {
        owner::set_policy(home, id, &file::read(file, "policy", Code::InvalidPolicy)?)?;
    }
    let Repository { name, policy, .. } = home.journal.get(&id)?;
    let name = text::one_line(&name);
    // It is printed as TOML, so that it can be saved, edited and set again.
    let text = match policy.trim_start_matches('\u{feff}') {
        toml if toml.trim().is_empty() => format!("# The policy of {name} is empty: it has no rules."),
        _ if replacement.is_some() => {
            format!("The policy of {name} is set. It applies to waiting cards too.")
        }
        toml => toml.replace("\r\n", "\n"),
    };
    Ok(Output { json: json!({ "repository_id": id, "policy": policy }), text })
}

pub fn access(home: &Home, repository: &str, agent: &str, level: Access) -> Result<Output> {
    let repository = owner::find_repository(home, repository)?;
    let agent = agent_name::normalize(agent);
    owner::set_access(home, repository.id, &agent, level)?;
    Ok(Output {
        text: format!("The access of {agent} to {} is now: {level}", text::one_line(&repository.name)),
        json: json!({ "repository_id": repository.id, "agent": agent, "access": level }),
    })
}
