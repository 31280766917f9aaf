//! What colleagues do on the remote: push, merge in each way, revert and close.

use countersign_model::{finding::Rule, proposal::ProposalState};

use super::{Life, project::try_git};

impl Life {
    pub(super) fn let_others_act(&mut self) {
        let clone = self.project.fixture.folder.path().join("colleague");
        let git = |commands: &str| commands.split("; ").all(|command| try_git(&clone, command).is_some());
        let mut pushed = self.open_cards();
        pushed.retain(|card| self.project.branch(&card.content.branch).is_some());
        let card = self.project.random.choice(&pushed);
        let branch = card.map(|card| card.content.branch.as_str());
        // Only a pull request into main can be merged into it.
        let is_into_main = card.is_some_and(|card| {
            card.stacked_on.is_none()
                && !card.content.findings.iter().any(|it| it.rule == Rule::FormerParent)
                && card.state == ProposalState::Published
        });

        let kind = self.project.random.usize(0..12);
        let into = branch.filter(|_| kind == 0).unwrap_or("main");
        assert!(git(&format!("fetch --prune; checkout --force --detach origin/{into}")));
        let before = self.project.branch(into).unwrap();
        let (commands, is_merge) = match (kind, branch) {
            (1, Some(branch)) => {
                self.project.note(format!("close {:.27}", branch));
                assert!(git(&format!("push origin --delete {branch}")));
                return;
            }
            (2..6, Some(branch)) if is_into_main => {
                (format!("merge --squash origin/{branch}; commit --message Squash"), true)
            }
            (6..8, Some(branch)) if is_into_main => {
                (format!("merge --no-ff --no-edit origin/{branch}"), true)
            }
            (8, Some(branch)) if is_into_main => {
                (format!("checkout --detach origin/{branch}; rebase --no-ff origin/main"), true)
            }
            (9, _) if try_git(&clone, "log -1 --format=%s").is_some_and(|subject| subject == "Squash") => {
                // Countersign must have seen the merge: on a plain remote, nothing else tells it from a closed branch.
                self.sync();
                ("revert --no-edit HEAD".to_owned(), false)
            }
            _ => {
                self.project.edit_in(&clone, "colleague");
                ("add --all; commit --message Theirs".to_owned(), false)
            }
        };
        self.project.note(format!("on {into:.27}: git {commands}"));
        if !git(&format!("{commands}; push origin HEAD:refs/heads/{into}")) {
            self.project.note("  = failed".to_owned());
            git("rebase --abort");
            return;
        }
        let after = self.project.branch(into).unwrap();
        self.oracle.observe_others(&before, &after, into == "main", is_merge);
        if let Some(branch) = branch.filter(|_| is_merge) {
            assert!(git(&format!("push origin --delete {branch}")));
        }
    }
}
