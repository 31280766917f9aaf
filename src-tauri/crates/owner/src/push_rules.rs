//! Predicts which of a provider's push rules a version would break.

use countersign_engine::compose;
use countersign_forge::{
    connection::Connection,
    push_rule::{PushField, PushRule},
};
use countersign_git::store::Store;
use countersign_journal::Home;
use countersign_model::{
    Result,
    event::{Actor, Event, EventKind},
    file::Mode,
    proposal::{Proposal, ProposalState},
    proposal_context::ProposalContext,
    text,
};

use crate::journal::OwnerJournal;

/// Returns how the version breaks the rule and how to fix that, or `None` if it does not.
fn broken_by(
    rule: &PushRule,
    store: &Store,
    ProposalContext { version, change_set, .. }: &ProposalContext,
) -> Result<Option<String>> {
    let when = |broken: bool, how: &str| broken.then(|| how.to_owned());
    let paths = || version.files.iter().map(|file| file.path.clone());
    Ok(match rule {
        PushRule::Pattern { field, regex, wanted } => {
            let (name, mut values) = match field {
                PushField::Message => ("The commit message", vec![store.message_of(version.composition)?]),
                PushField::AuthorEmail => (
                    "The author's address, which is the agent's,",
                    vec![compose::author(&version.agent).email],
                ),
                PushField::CommitterEmail => {
                    ("Your committer address", vec![version.style.committer.email.clone()])
                }
                PushField::Branch => ("The branch's name", vec![change_set.branch_name().to_owned()]),
                PushField::Path => ("A file's path", paths().collect()),
            };
            values.retain(|value| regex.is_match(value) != *wanted);
            let not = if *wanted { "" } else { " not" };
            let pattern = regex.as_str().trim_start_matches("(?m)");
            let files = if matches!(field, PushField::Path) {
                format!(": {}", text::listed(&values))
            } else {
                String::new()
            };
            when(!values.is_empty(), &format!("{name} must{not} match {}{files}.", text::quoted(pattern)))
        }
        PushRule::Signed => {
            when(!version.style.signed, "Commits must be signed. Turn on signing for this repository.")
        }
        PushRule::SignedOff => when(
            !version.style.sign_off,
            "Commits must be signed off. Turn on the sign-off for this repository.",
        ),
        PushRule::KnownAuthor => when(true, "A commit's author must have an account, and an agent has none."),
        PushRule::CommitterAmong(own) => when(
            !own.iter().any(|address| address.eq_ignore_ascii_case(&version.style.committer.email)),
            "Your committer address must be one of your account's. Choose another for this repository.",
        ),
        PushRule::LinearHistory => when(
            store.parents(version.composition)?.len() > 1,
            "History must be linear, and this version is a merge.",
        ),
        PushRule::MaxMegabytes(limit) => {
            let mut large = Vec::new();
            for file in &version.files {
                if let Some(new) = file.new.filter(|new| new.mode != Mode::Submodule)
                    && store.size(new.id)? > (*limit as usize) << 20
                {
                    large.push(&file.path);
                }
            }
            when(!large.is_empty(), &format!("No file may be over {limit} MB: {}.", text::listed(&large)))
        }
        PushRule::NoPush => when(true, "The branch is protected from pushes. Choose another branch prefix."),
        PushRule::NoCreation => when(
            version.lease.is_none(),
            "Branches of this name may not be created. Choose another branch prefix.",
        ),
        PushRule::NoUpdate => when(version.lease.is_some(), "The branch may not be updated by a push."),
    })
}

/// Fetches the provider's rules, and records on a pending card those that its push would break.
pub fn check_card(home: &Home, connection: &Connection, context: &ProposalContext) -> Result<()> {
    let Some((provider, route)) = connection.route(&context.change_set, context.pull_target()) else {
        return Ok(());
    };
    let store = Store::of(home, context.repository.id)?;
    let mut broken = Vec::new();
    for rule in provider.rules(&route)? {
        broken.extend(broken_by(&rule, &store, context)?);
    }
    home.journal.write(&Actor::Countersign, |tx| {
        let mut proposal: Proposal = tx.get(&context.proposal.id)?;
        if proposal.state() != ProposalState::Pending
            || proposal.as_publication()?.broken_rules.as_ref() == Some(&broken)
        {
            return Ok(());
        }
        let summary = if broken.is_empty() {
            "The provider shows no rule against the push".to_owned()
        } else {
            format!("The push would break {} of the provider's", text::count(broken.len(), "rule"))
        };
        let event = tx.append(Event::new(EventKind::Observed, summary).about(&proposal))?;
        proposal.as_publication_mut()?.broken_rules = Some(broken);
        event.put(&proposal)
    })
}
