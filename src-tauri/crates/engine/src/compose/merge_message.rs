//! The message of a commit that only merges the base into a published branch.

use std::sync::LazyLock;

use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    hook::Hook,
    message::Message,
    policy::Policy,
    regexes,
    version::{StackBase, Version},
};
use regex::Regex;

use super::{Composer, Work};

impl Composer<'_> {
    /// Returns the message for a commit of `work` on these parents, if it adds nothing to their merge and the work has
    /// no new message.
    pub(super) fn merge_message(
        &self,
        (change_set, published): (&ChangeSet, Option<&Version>),
        work: &Work,
        parents: &[ObjectId],
        stack: Option<StackBase>,
    ) -> Result<Option<Message>> {
        let &[tip, base] = parents else { return Ok(None) };
        if change_set.branch_tip != Some(tip) || published.is_none_or(|it| it.message != work.message) {
            return Ok(None);
        }
        let merge = self.store.merge_commits(tip, base)?;
        if !merge.is_clean() || merge.tree != self.store.tree_of(work.commit)? {
            return Ok(None);
        }
        let source = match stack.filter(|stack| stack.commit == base) {
            Some(stack) => {
                self.home.journal.get::<ChangeSet>(&stack.parent.change_set_id)?.branch_name().to_owned()
            }
            None => work.target.name.clone(),
        };
        let policy = Policy::parse(&self.repository.policy)?;
        let has_hook = policy.checks().any(|check| check.hook == Some(Hook::CommitMsg));
        let plain = format!("Merge {source} into {}", change_set.branch_name());
        if !has_hook && policy.title_finding(&plain).is_none() {
            return Message::new(&plain).map(Some);
        }
        // What a hook asks for is unknown, but the published message had it: most likely in its prefix or its body.
        let title = in_form_of(work.message.title(), &source).filter(|it| policy.title_finding(it).is_none());
        Ok(title.and_then(|title| work.message.with_title(&title).ok()))
    }
}

/// Returns a merge's title with the type or the ticket that `title` starts with, if it starts with one.
fn in_form_of(title: &str, source: &str) -> Option<String> {
    static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile(r"^(?:(?:\[[^\]]+\]|[A-Z][A-Z0-9]+-\d+:?|[\w./-]+(?:\([^()]+\))?!?:) +)+")
    });
    let prefix = PREFIX.find(title)?;
    let verb = if title[prefix.end()..].starts_with(char::is_uppercase) { "Merge" } else { "merge" };
    Some(format!("{}{verb} {source}", prefix.as_str()))
}
