//! Predicts which of a provider's push rules a version would break.

use countersign_forge::{
    connection::Connection,
    push_rule::{PushField, PushRule},
};
use countersign_git::store::Store;
use countersign_journal::Home;
use countersign_model::{
    Code, Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    file::Mode,
    proposal::{Proposal, ProposalState},
    proposal_context::ProposalContext,
    text,
};

use crate::{branch, journal::OwnerJournal};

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
                PushField::AuthorEmail => {
                    ("The author's address", vec![version.style.author_of(&version.agent).email])
                }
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
        PushRule::SignedToMerge => when(
            !version.style.signed,
            "The target takes only signed commits, so this could not be merged. Turn on signing for this repository.",
        ),
        PushRule::SignedOff => when(
            !version.style.sign_off,
            "Commits must be signed off. Turn on the sign-off for this repository.",
        ),
        PushRule::KnownAuthor => when(
            !version.style.is_by_owner(),
            "A commit's author must have an account, and an agent has none. Make yourself the author.",
        ),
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

/// Asks the remote, and records on a pending card the rules that its push would break, and whether its branch's name
/// is taken.
pub fn check_card(home: &Home, connection: &Connection, context: &ProposalContext) -> Result<()> {
    let ProposalContext { change_set, repository, .. } = context;
    let taken = match branch::ensure_free(connection, repository, change_set) {
        Err(why) if why.code != Code::BranchTaken => return Err(why),
        outcome => outcome.err(),
    };
    let route = connection.route(change_set, context.pull_target());
    if route.is_none() && change_set.named_at().is_none() {
        return Ok(());
    }
    let store = Store::of(home, repository.id)?;
    let mut rules = route.map(|(provider, route)| provider.rules(&route)).transpose()?.unwrap_or_default();
    if rules.iter().any(|rule| matches!(rule, PushRule::Signed)) {
        rules.retain(|rule| !matches!(rule, PushRule::SignedToMerge));
    }
    let mut broken = Vec::new();
    for rule in rules {
        broken.extend(broken_by(&rule, &store, context)?);
    }
    home.journal.write(&Actor::Countersign, |tx| {
        let mut proposal: Proposal = tx.get(&context.proposal.id)?;
        let known = proposal.as_publication()?;
        if proposal.state() != ProposalState::Pending
            || tx.get::<ChangeSet>(&change_set.id)?.branch_name() != change_set.branch_name()
            || (known.broken_rules.as_ref(), &known.branch_refusal) == (Some(&broken), &taken)
        {
            return Ok(());
        }
        let summary = match &taken {
            Some(why) => why.message.trim_end_matches('.').to_owned(),
            None if broken.is_empty() => "The provider shows no rule against the push".to_owned(),
            None => format!("The push would break {} of the provider's", text::count(broken.len(), "rule")),
        };
        let event = tx.append(Event::new(EventKind::Observed, summary).about(&proposal))?;
        let publication = proposal.as_publication_mut()?;
        publication.broken_rules = Some(broken);
        publication.branch_refusal = taken;
        event.put(&proposal)
    })
}
