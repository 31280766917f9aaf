//! Puts a check's copy in the state in which git would call the hook that the check stands in for.

use countersign_git::{diff, store::Store};
use countersign_journal::Home;
use countersign_model::{
    ObjectId, Result,
    change_set::ChangeSet,
    check::CheckRun,
    hook::Hook,
    patterns::Patterns,
    proposal::Proposal,
    repository::{Observation, Repository},
};

/// Makes the copy look like a clone on the change's branch, and saves the message and what a push would send.
const PREPARE: &str = r#"set -e
git config user.name "$COUNTERSIGN_NAME"
git config user.email "$COUNTERSIGN_EMAIL"
git config remote.origin.url .
git config remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'
git update-ref "refs/remotes/origin/$COUNTERSIGN_TARGET" "$COUNTERSIGN_BASE"
git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$COUNTERSIGN_TARGET"
git update-ref "refs/heads/$COUNTERSIGN_TARGET" "$COUNTERSIGN_BASE"
git update-ref "refs/heads/$COUNTERSIGN_BRANCH" HEAD
git symbolic-ref HEAD "refs/heads/$COUNTERSIGN_BRANCH"
git log -1 --format=%B > .git/COMMIT_EDITMSG
cp .git/COMMIT_EDITMSG .git/PROPOSED_MSG
echo "refs/heads/$COUNTERSIGN_BRANCH $COUNTERSIGN_COMMIT refs/heads/$COUNTERSIGN_BRANCH $COUNTERSIGN_BASE" > .git/PUSHED_REFS
git -c core.fileMode=false diff "$COUNTERSIGN_COMMIT" > .git/BEFORE_HOOK"#;

/// Leaves the whole change staged.
const STAGE: &str = r#"git reset --quiet --soft "$COUNTERSIGN_BASE""#;

/// Fails, and shows the edits, if the hook has rewritten files. Git would have committed other files than the version's.
/// A new mode counts only if it is staged: lefthook makes its scripts executable before it runs them.
pub const ENSURE_UNCHANGED: &str = r#"git -c core.fileMode=false diff "$COUNTERSIGN_COMMIT" > .git/AFTER_HOOK
[ "$(cksum < .git/BEFORE_HOOK)" = "$(cksum < .git/AFTER_HOOK)" ] && exit
echo "The hook has changed files. Make these edits:"
cat .git/AFTER_HOOK
exit 1"#;

/// Fails, and shows the edit, if the hook has changed the message. Spacing, comments and repeating a line do not count.
pub const ENSURE_SAME_MESSAGE: &str = r#"set -e
for file in PROPOSED_MSG COMMIT_EDITMSG; do
  tr -s ' \t\r' '   ' < .git/$file | sed 's/^ //; s/ $//; /^#/d; /^$/d' > .git/$file.lines
  { sed 1q .git/$file.lines; sort -u .git/$file.lines; } > .git/$file.words
done
[ "$(cksum < .git/PROPOSED_MSG.words)" = "$(cksum < .git/COMMIT_EDITMSG.words)" ] && exit
echo "The hook has changed the commit message. Make this edit, and leave Countersign's own trailers out:"
git diff --no-index .git/PROPOSED_MSG.lines .git/COMMIT_EDITMSG.lines | sed 1,4d
exit 1"#;

/// What a copy needs in order to be ready for a hook.
pub struct HookCopy {
    hook: Hook,
    pub commit: ObjectId,
    pub variables: Vec<(&'static str, String)>,
}

impl HookCopy {
    /// Writes the commit to check out: the whole change on `base`, with the hook's own files as the target has them.
    pub fn new(home: &Home, store: &Store, run: &CheckRun, hook: Hook, base: ObjectId) -> Result<Self> {
        let journal = &home.journal;
        let repository: Repository = journal.get(&run.repository_id)?;
        let observation: Observation = journal.get(&repository.id)?;
        let card = run.proposal_id.map(|id| journal.get::<Proposal>(&id)).transpose()?;
        let mut committer = repository.commit_style().committer;
        let (branch, target) = match card {
            Some(card) => {
                let change_set: ChangeSet = journal.get(&card.change_set_id)?;
                committer = journal.version_of(&card)?.style.committer;
                let branch = run.branch.clone().unwrap_or_else(|| change_set.branch_name().to_owned());
                (branch, change_set.target)
            }
            None => ("countersign-trial".to_owned(), repository.target.clone()),
        };
        let target_tip = observation.tip_of(&repository, &target).unwrap_or(observation.target_tip);
        let tree = with_files_of(store, run.commit, target_tip, &Patterns::new(&run.rule.from_target)?)?;
        let commit = store.commit(tree, &[base], (&committer, &committer), &store.message_of(run.commit)?)?;
        let variables = vec![
            ("COUNTERSIGN_COMMIT", commit.to_string()),
            ("COUNTERSIGN_BRANCH", branch),
            ("COUNTERSIGN_TARGET", target),
            ("COUNTERSIGN_NAME", committer.name),
            ("COUNTERSIGN_EMAIL", committer.email),
        ];
        Ok(Self { hook, commit, variables })
    }

    /// Returns the script that runs after the set-up, and before the command.
    pub fn preparation(&self) -> String {
        if self.hook == Hook::PrePush { PREPARE.to_owned() } else { format!("{PREPARE}\n{STAGE}") }
    }

    /// Returns a script that runs `command` with the hook's arguments and input. Hooks often do nothing where `CI` is set.
    pub fn script(&self, command: &str) -> String {
        let arguments = match self.hook {
            Hook::PreCommit => "",
            Hook::CommitMsg => "set -- .git/COMMIT_EDITMSG",
            Hook::PrePush => "set -- origin .; exec < .git/PUSHED_REFS",
        };
        format!("unset CI; PATH=\"$PWD/node_modules/.bin:$PATH\"; {arguments}\n{command}")
    }
}

/// Returns the tree of `commit`, with the files that match the patterns as `source` has them.
fn with_files_of(store: &Store, commit: ObjectId, source: ObjectId, patterns: &Patterns) -> Result<ObjectId> {
    let changed = diff::changed_paths(store, commit, source)?;
    let paths: Vec<_> =
        changed.iter().map(String::as_str).filter(|path| patterns.matching(path).is_some()).collect();
    store.grafted(store.tree_of(commit)?, &paths, source)
}
