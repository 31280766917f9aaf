//! Evidence: whether a version's tests fail on its base, without the rest of its change.

use countersign_engine::context;
use countersign_git::{scan, store::Store};
use countersign_journal::{Home, Journal};
use countersign_model::{
    RepositoryId, Result,
    check::{CheckRun, CheckStep},
    event::Actor,
    file::FileChange,
    policy::Policy,
    proposal::Proposal,
    record::Record,
    repository::Repository,
};
use countersign_sandbox::Toolchains;

use super::{record, run};
use crate::{journal::OwnerJournal, supervision::while_wanted};

/// Returns whether a check that has passed can give evidence: it runs tests, and its card adds to both a test
/// and something else.
pub fn is_possible(journal: &Journal, run: &CheckRun) -> Result<bool> {
    let Some(id) = run.proposal_id.filter(|_| run.rule.runs_tests() && !run.unconfined) else {
        return Ok(false);
    };
    let files = journal.version_of(&journal.get::<Proposal>(&id)?)?.files;
    let is_new_test = |file: &FileChange| file.additions > 0 && scan::is_standalone_test(&file.path);
    Ok(files.iter().any(is_new_test) && files.iter().any(|file| !scan::belongs_to_tests(&file.path)))
}

/// Returns a run on a waiting card whose evidence is still to be gathered, and that card.
pub fn next_due(journal: &Journal, repository: RepositoryId) -> Result<Option<(CheckRun, Proposal)>> {
    let policy = Policy::parse(&journal.get::<Repository>(&repository)?.policy)?;
    for rule in policy.checks().filter(|rule| rule.runs_tests()) {
        for card in journal.pending_of(repository)?.into_iter().filter(|card| card.publication().is_some()) {
            let run = journal.find::<CheckRun>(&context::queued_check(journal, &card, rule)?.key())?;
            if let Some(run) = run.filter(CheckRun::is_evidence_due) {
                return Ok(Some((run, card)));
            }
        }
    }
    Ok(None)
}

/// Runs the check on the base with the card's test files, and records what that shows. It gives way to any
/// check that falls due, and is then still due itself.
pub fn gather(
    home: &Home,
    toolchains: &Toolchains,
    passed: &CheckRun,
    card: &Proposal,
    is_check_due: impl Fn() -> Result<bool>,
) -> Result<()> {
    let journal = &home.journal;
    let version = journal.version_of(card)?;
    let store = Store::of(home, card.repository_id)?;
    let paths = version.files.iter().flat_map(|file| file.old_path.iter().chain([&file.path]));
    let tests: Vec<_> = paths.map(String::as_str).filter(|path| scan::belongs_to_tests(path)).collect();
    let tree = store.grafted(store.tree_of(version.base)?, &tests, passed.commit)?;
    let commit = store.private_commit(tree, &[version.base])?;
    let on_base = CheckRun::queued(card.repository_id, commit, passed.rule.clone(), Some(card.id));

    let mut should_continue =
        while_wanted(journal, || Ok(journal.get::<Proposal>(&card.id)?.is_pending() && !is_check_due()?));
    let found = run::for_evidence(home, toolchains, &on_base, &mut should_continue)?;
    let Some(evidence) = found else { return Ok(()) };
    journal.write(&Actor::Countersign, |tx| {
        let Some(mut run) = tx.find::<CheckRun>(&passed.key())?.filter(|run| run == passed) else {
            return Ok(());
        };
        run.proposal_id = Some(card.id);
        record(tx, &mut run, CheckStep::EndOnBase(evidence))
    })
}
