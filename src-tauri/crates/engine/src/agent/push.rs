//! `git push` and `gh pr create`, which propose a branch's commits. The ref that they name decides nothing.

use countersign_git::checkout::{Checkout, CheckoutState};
use countersign_model::{
    Code, Result,
    change_set::ChangeSet,
    message::Message,
    repository::Access,
    version::{Origin, Version},
};

use super::{Agent, Answer, request::PublishChanges};
use crate::clone;

/// A change set of the checkout, with its newest version and where that came from.
struct Proposed {
    change_set: ChangeSet,
    version: Version,
    origin: Origin,
}

impl Agent {
    /// Proposes the commit that was sent, with this description or else with the commits' messages. A branch keeps
    /// its change set, as it would keep its pull request.
    pub fn push(&self, description: Option<&str>) -> Result<Answer> {
        let (repository, checkout) = self.current_repository(Access::Propose)?;
        let sent =
            checkout.sent_state().ok_or_else(|| Code::InvalidArgument.because("No commit was sent."))?;
        let (mut own, mut others) = (Vec::new(), Vec::new());
        for proposed in self.proposed()? {
            let is_own = proposed.change_set.is_open() && self.continues(&proposed.origin, checkout, sent)?;
            if is_own { own.push(proposed) } else { others.push(proposed) }
        }
        own.sort_by_key(|it| !self.is_from_branch(&it.origin, &sent.branch));
        let current = own.first();
        if let (Some(pull), Some(_)) =
            (current.and_then(|it| it.change_set.pull_request.as_ref()), description)
        {
            return Err(Code::InvalidArgument
                .because(format!("This branch already has a pull request: {}", pull.url))
                .hint("To propose more commits for it, run `git push`."));
        }

        // Commits that an earlier change set or a published version holds have been described.
        let waiting = others.iter().filter(|it| it.change_set.is_open()).map(|it| it.origin.head);
        let mut known: Vec<_> = waiting.filter(|commit| *commit != sent.head).collect();
        known.push(self.home.journal.target_tip(repository.id)?);
        for Proposed { change_set, .. } in others.iter().chain(current) {
            // A branch that was closed can be proposed again.
            let is_described = change_set.is_open() || change_set.merged_as().is_some();
            if let Some(number) = change_set.published_version.filter(|_| is_described) {
                let published: Version = self.home.journal.get(&change_set.version_key(number))?;
                known.extend(published.origin.map(|origin| origin.head));
            }
        }
        let from_commits = |tip| {
            Ok::<_, countersign_model::Error>(Message::of_commits(&checkout.commit_messages(tip, &known)?))
        };
        // A description that was given on purpose outlasts further commits.
        let given_earlier = match current {
            Some(it) if it.change_set.published_version != Some(it.change_set.version) => {
                let derived = from_commits(it.origin.head)?;
                Some(it.version.message.clone())
                    .filter(|_| derived.is_none_or(|derived| !it.version.has_message(&derived)))
            }
            _ => None,
        };
        let message =
            description.map(Message::new).transpose()?.or(given_earlier).or(from_commits(sent.head)?);
        let message = message.or(current.map(|it| it.version.message.clone())).ok_or_else(|| {
            Code::NothingToPublish
                .because("The branch has no commit that is not already proposed or in the target.")
                .hint("Commit your edits first.")
        })?;

        // With no new commit, the uncommitted edits that the card holds stay on it.
        let unmoved = current.filter(|it| it.origin.head == sent.head && it.version.removed.is_none());
        let with_earlier_files = unmoved.map(|it| {
            let omissions = it.version.findings.iter().filter(|finding| finding.rule.is_omission());
            checkout.with_files(&repository, it.origin.snapshot, omissions.cloned().collect())
        });
        let request = PublishChanges {
            message: message.as_str().to_owned(),
            change_set_id: current.map(|it| it.change_set.id.to_string()),
            ..PublishChanges::default()
        };
        self.publish_checkout(&request, with_earlier_files.transpose()?.as_ref())
    }

    /// Returns the change set that this agent last proposed from a branch of its checkout.
    pub fn change_set_of_branch(&self, branch: &str) -> Result<Option<ChangeSet>> {
        let found = self.proposed()?.into_iter().find(|it| self.is_from_branch(&it.origin, branch));
        Ok(found.map(|it| it.change_set))
    }

    /// Whether a push comes from the branch of `origin`, or from that branch under another name.
    fn continues(&self, origin: &Origin, checkout: &Checkout, sent: &CheckoutState) -> Result<bool> {
        let Some(branch) =
            origin.checkout.branch.as_ref().filter(|branch| self.is_from_branch(origin, branch))
        else {
            return Ok(false);
        };
        let is_renamed = !sent.local.contains_key(branch) || origin.head == sent.head;
        let has_commits = origin.head != origin.snapshot_base;
        Ok(*branch == sent.branch
            || (is_renamed && has_commits && checkout.merge_base(origin.head)? == Some(origin.head)))
    }

    fn is_from_branch(&self, origin: &Origin, branch: &str) -> bool {
        origin.agent.eq_ignore_ascii_case(&self.name) && origin.checkout.branch.as_deref() == Some(branch)
    }

    /// Returns the checkout's change sets, the latest first.
    fn proposed(&self) -> Result<Vec<Proposed>> {
        let (repository, checkout) = self.current_repository(Access::Read)?;
        let journal = &self.home.journal;
        let mut proposed = Vec::new();
        for change_set in
            journal.latest_of_checkout(repository.id, checkout.id(), clone::RECENT_CHANGE_SETS)?
        {
            if let Some(version) = journal.find::<Version>(&change_set.newest())?
                && let Some(origin) = version.origin.clone()
            {
                proposed.push(Proposed { change_set, version, origin });
            }
        }
        Ok(proposed)
    }
}
