//! The `owner` commands that act on a repository as a whole.

use std::path::Path;

use countersign_journal::Home;
use countersign_model::{
    Code, Result, agent_name,
    branch::BranchTemplate,
    commit::{CommitSettings, CommitStyle, Identity},
    hook::Hook,
    policy::Policy,
    repository::{Access, Repository},
    text,
};
use countersign_owner as owner;
use countersign_owner::{CheckTrial, LinkChoice, LinkOutcome, LostWork};
use serde_json::json;

use super::{
    arguments::{Commits, Link},
    file,
};
use crate::{
    layout::{quote, row},
    output::Output,
    read,
};

const EXAMPLE_TEMPLATE: &str = "{login}/{ticket}-{title}";

pub fn link(home: &Home, choice: Link) -> Result<Output> {
    let Link { path, provider, url, remote, target, login, repository, upstream, branch_template } = choice;
    let choice =
        LinkChoice { path, provider, url, remote, target, login, repository, upstream, branch_template };
    let LinkOutcome { repository, moved_from, policy_from, lost } = owner::link(home, &choice)?;
    let mut output = repository_output(&repository);
    let mut rows = vec![output.text];
    rows.extend(moved_from.iter().map(|path| row("Moved from", path.display())));
    if !policy_from.is_empty() {
        rows.push(row("Policy", format!("as strict as that of {}", text::listed(&policy_from))));
    }
    rows.extend(lost.iter().flat_map(|lost| rebuilt_store_rows(lost)));
    let template = &repository.branch_template;
    rows.push(row("Branches", template.example(&repository.login())?));
    if *template == BranchTemplate::default() {
        let example = BranchTemplate::new(EXAMPLE_TEMPLATE)?.example(&repository.login())?;
        rows.push(row(
            "",
            format!("For names such as {example}, add --branch-template '{EXAMPLE_TEMPLATE}'"),
        ));
    }
    if !repository.git_config.hooks.is_empty() {
        rows.push(row("Hooks", format!("run only as checks: countersign owner hooks {}", repository.id)));
    }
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
    let mut repository =
        owner::follow_git_config(home, owner::find_repository(home, &changes.repository)?.id)?;
    let private_email = repository.destination.account().and_then(|account| account.private_email.clone());
    if changes.private_email && private_email.is_none() {
        return Err(Code::InvalidArgument
            .because("Only a provider has private addresses.")
            .hint("Give --email instead."));
    }
    let current = if changes.follow_git {
        CommitSettings { committer: None, signed: None, ..repository.commits.clone() }
    } else {
        repository.commits.clone()
    };
    let email = changes.email.or(private_email.clone().filter(|_| changes.private_email));
    let committer = current.committer.clone().unwrap_or(repository.git_config.identity.clone());
    let settings = CommitSettings {
        committer: match (changes.name, email) {
            (None, None) => current.committer,
            (name, email) => Some(Identity {
                name: name.unwrap_or(committer.name),
                email: email.unwrap_or(committer.email),
            }),
        },
        author: changes.author.unwrap_or(current.author),
        sign_off: changes.sign_off.unwrap_or(current.sign_off),
        signed: changes.sign.or(current.signed),
    };
    let template = match (changes.branch_template, changes.branch_prefix) {
        (Some(template), _) => BranchTemplate::new(&template)?,
        (None, Some(prefix)) => BranchTemplate::with_prefix(&prefix)?,
        (None, None) => repository.branch_template.clone(),
    };
    if (&settings, &template) != (&repository.commits, &repository.branch_template) {
        repository = owner::set_commit_settings(home, repository.id, &settings, template)?;
    }
    let CommitStyle { committer, sign_off, signed, .. } = repository.commit_style();
    let Repository { id, commits, branch_template, .. } = &repository;
    let source = |is_own: bool| if is_own { "" } else { ", as git is configured" };
    let example = branch_template.example(&repository.login())?;
    let rows = [
        row("Author", commits.author),
        row("Committer", format!("{committer}{}", source(commits.committer.is_some()))),
        row("Sign-off", sign_off),
        row("Signed", format!("{signed}{}", source(commits.signed.is_some()))),
        row("Branches", format!("{}, such as {example}", branch_template.as_str())),
    ];
    let json = json!({
        "repository_id": id,
        "author": commits.author,
        "committer": committer,
        "private_email": private_email,
        "sign_off": sign_off,
        "signed": signed,
        "branch_prefix": branch_template.prefix(),
        "branch_template": branch_template,
    });
    Ok(Output { json, text: rows.join("\n") })
}

/// Lists the checks that stand in for the clone's hooks, and those that could.
pub fn hooks(home: &Home, repository: &str, require: bool) -> Result<Output> {
    let repository = owner::follow_git_config(home, owner::find_repository(home, repository)?.id)?;
    if require {
        owner::require_hooks(home, repository.id)?;
    }
    let mut trials = owner::check_trials(home, repository.id)?;
    trials.retain(|trial| trial.rule.hook.is_some());
    let mut lines = Vec::new();
    for CheckTrial { rule, suggested, .. } in &trials {
        lines.push(row(if *suggested { "Not run" } else { "Check" }, &rule.name));
        lines.extend(quote(format!("{}\n{}", rule.setup, rule.run).trim()));
    }
    let has_no_offer = |hook: &&Hook| trials.iter().all(|trial| trial.rule.hook != Some(**hook));
    let unusable = repository.git_config.hooks.iter().filter(has_no_offer);
    lines.extend(unusable.map(|hook| {
        row("Not run", format!("{hook} hook: only the clone has it, and it is no short script"))
    }));
    if lines.is_empty() {
        lines.push("The clone has no pre-commit, commit-msg or pre-push hook.".to_owned());
    } else if trials.iter().any(|trial| trial.suggested) {
        lines.push(format!(
            "To run them as required checks: countersign owner hooks {} --require",
            repository.id
        ));
    }
    let hooks: Vec<_> =
        trials.iter().map(|it| json!({ "check": it.rule, "in_policy": !it.suggested })).collect();
    Ok(Output { json: json!({ "repository_id": repository.id, "hooks": hooks }), text: lines.join("\n") })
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
    let Repository { id, policy: earlier, .. } = owner::find_repository(home, repository)?;
    if let Some(file) = replacement {
        owner::set_policy(home, id, &file::read(file, "policy", Code::InvalidPolicy)?)?;
    }
    let Repository { name, policy, .. } = home.journal.get(&id)?;
    let name = text::one_line(&name);
    // It is printed as TOML, so that it can be saved, edited and set again.
    let mut text = match policy.trim_start_matches('\u{feff}') {
        toml if toml.trim().is_empty() => format!("# The policy of {name} is empty: it has no rules."),
        _ if replacement.is_some() => {
            format!("The policy of {name} is set. It applies to waiting cards too.")
        }
        toml => toml.replace("\r\n", "\n"),
    };
    let kept = check_names(&policy);
    for removed in check_names(&earlier).iter().filter(|name| !kept.contains(name)) {
        text += &format!("\nThe check {} is no longer in it.", text::quoted(removed));
    }
    Ok(Output { json: json!({ "repository_id": id, "policy": policy }), text })
}

fn check_names(toml: &str) -> Vec<String> {
    Policy::parse(toml).iter().flat_map(Policy::checks).map(|check| check.name.clone()).collect()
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
