//! The only push: one commit to one dedicated branch, under a lease.

use std::{fs::File, sync::LazyLock};

use countersign_model::{Code, Error, ObjectId, Result, change_set::DedicatedBranch, regexes, secret, text};
use regex::Regex;

use super::{Remote, Transport, server_message};

/// A `receive-pack` that runs no hooks. Git does not pass our configuration on to the receiving side, which
/// would run the clone's hooks.
const RECEIVE_PACK_WITHOUT_HOOKS: &str = "--receive-pack=git -c core.hooksPath=/dev/null -c core.fsmonitor=false \
    -c core.alternateRefsCommand=true -c receive.denyCurrentBranch=refuse -c receive.autogc=false \
    -c receive.updateServerInfo=false -c maintenance.auto=false receive-pack";

/// The outcome of a push.
#[derive(Debug)]
pub enum Pushed {
    Accepted,
    /// The remote, or something in front of it, says that it has not taken it.
    Refused(Error),
    /// The remote may or may not have taken it.
    Unknown(Error),
}

impl Remote {
    /// Pushes `commit` to `branch`. `lease` is where the branch must stand, or `None` if it must be absent.
    /// Git keeps `lock` open, so the destination stays locked for as long as the push runs, even if this
    /// process dies.
    pub fn push(
        &self,
        branch: &DedicatedBranch,
        commit: ObjectId,
        lease: Option<ObjectId>,
        lock: &File,
    ) -> Result<Pushed> {
        let name = branch.full_name();
        let refspec = format!("{commit}:{name}");
        let lease = format!("--force-with-lease={name}:{}", lease.map(String::from).unwrap_or_default());
        let push = ["push", "--porcelain", "--no-verify", "--no-follow-tags", "--recurse-submodules=no"];
        let output = self
            .git()
            .args(push)
            .args(matches!(self.transport, Transport::Clone).then_some(RECEIVE_PACK_WITHOUT_HOOKS))
            .args([&lease, "--", &self.url, &refspec])
            .stdin(lock.try_clone()?)
            .output()?;

        let stdout = String::from_utf8_lossy(&output.stdout);
        let stderr = String::from_utf8_lossy(&output.stderr);
        Ok(match ref_line(&stdout, &refspec) {
            Some(("*" | "=" | " ", _)) => Pushed::Accepted,
            Some(("!", "[rejected] (stale info)")) => Pushed::Refused(branch_moved()),
            Some(("!", "[remote rejected] (branch is currently checked out)")) => Pushed::Refused(
                Code::PushRejected
                    .because(format!("{branch} is checked out in {}, so it cannot move.", self.label))
                    .hint("Leave the branch there, as with `git switch --detach`, then try again."),
            ),
            Some(("!", summary)) if summary.starts_with("[remote rejected]") => {
                // Each server has words of its own for a name that cannot exist.
                if let Err(taken) = self.ensure_prefix_is_free(&branch.to_string())
                    && taken.code == Code::PushRejected
                {
                    return Ok(Pushed::Refused(taken));
                }
                let reason = text::one_line(summary.trim_start_matches("[remote rejected]").trim());
                let message =
                    format!("{} rejected the push {reason}.{}", self.label, server_message(&stderr));
                let mut refusal = Code::PushRejected.because(secret::mask(&message));
                if summary.contains("unpacker error") {
                    refusal = refusal
                        .hint("Check that you can write the remote's files, and that its disk has room.");
                }
                Pushed::Refused(refusal.caused_by_output(&stderr))
            }
            None if failed_before_update(&stderr) => Pushed::Refused(self.failure(&output.stderr)),
            _ => Pushed::Unknown(self.failure(&output.stderr)),
        })
    }
}

fn branch_moved() -> Error {
    Code::BranchMoved.because("Somebody else has changed the branch since this version was composed.")
}

/// Returns the flag and the summary that git printed for this refspec. The flag can be a space.
fn ref_line<'a>(stdout: &'a str, refspec: &str) -> Option<(&'a str, &'a str)> {
    stdout.lines().find_map(|line| match line.splitn(3, '\t').collect::<Vec<_>>()[..] {
        [flag, pushed, summary] if pushed == refspec => Some((flag, summary)),
        _ => None,
    })
}

/// Returns whether git failed before it sent the update, or the server answered that it would not look at it.
fn failed_before_update(stderr: &str) -> bool {
    static BEFORE_THE_UPDATE: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile(
            r"(?m)^error: RPC failed; HTTP 4\d\d|^fatal: (unable to access|could not read Username|Authentication failed|Could not read from remote|repository '.*' not found)",
        )
    });
    BEFORE_THE_UPDATE.is_match(stderr)
}
