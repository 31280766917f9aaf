//! Git's remote helper. A fetch goes through the socket, and a push becomes a card.

use std::{
    io,
    io::{Seek, Write},
    process::{Command, Stdio},
};

use countersign_gate::{Attachments, Gate, protocol::Call};
use countersign_git::checkout::Contents;
use countersign_model::{Code, Error, Result, text};

use crate::output::Output;

/// What git is told that a push has written. No refspec maps it, so no tracking branch moves.
const HELD_REF: &str = "refs/not-pushed/card-for-the-owner";
/// How many of the clone's newest tips are named, so that what they reach is not sent again.
const HAVES: &str = "--count=1000";

struct Helper<'a> {
    gate: &'a Gate,
    remote: &'a str,
    url: String,
    is_dry_run: bool,
    /// Each pushed branch's settings for its upstream, as they were before the push.
    upstreams: Vec<(String, Option<String>)>,
}

pub fn run(gate: &Gate, remote: &str, url: Option<String>) -> Result<()> {
    let url = url.unwrap_or_default().trim_start_matches("countersign::").to_owned();
    let mut helper = Helper { gate, remote, url, is_dry_run: false, upstreams: Vec::new() };
    let mut lines = io::stdin().lines().map_while(Result::ok);
    while let Some(line) = lines.next().filter(|line| !line.is_empty()) {
        let mut batch = || {
            [line.clone()]
                .into_iter()
                .chain(lines.by_ref().take_while(|it| !it.is_empty()))
                .collect::<Vec<_>>()
        };
        let answer = match line.split(' ').collect::<Vec<_>>()[..] {
            ["capabilities"] => "fetch\npush\noption\n".to_owned(),
            ["option", "dry-run", value] => {
                helper.is_dry_run = value == "true";
                "ok".to_owned()
            }
            [
                "option",
                "verbosity" | "progress" | "cas" | "force-if-includes" | "atomic" | "push-option"
                | "pushcert",
                ..,
            ] => "ok".to_owned(),
            // Git would go on as if it had been done.
            ["option", "depth" | "deepen-since" | "deepen-not", ..] => {
                return Err(Code::InvalidArgument
                    .because("A clone's depth cannot be changed through Countersign.")
                    .hint("Fetch without --depth, --deepen or --unshallow, or ask the user to do it."));
            }
            ["list"] => gate.call(Call::ListRefs { url: helper.url.clone() })?.text,
            ["list", "for-push"] => helper.tracked_branches()?,
            ["fetch", ..] => helper.fetch(&batch()).map(|()| String::new())?,
            ["push", ..] => batch()
                .iter()
                .filter_map(|line| line.strip_prefix("push "))
                .map(|it| helper.push(it))
                .collect(),
            _ => "unsupported".to_owned(),
        };
        writeln!(io::stdout(), "{answer}")?;
    }
    helper.restore_upstreams()
}

/// Runs git in the repository that git has started the helper for.
fn git(args: &[&str]) -> Result<Option<String>> {
    let output = Command::new("git").args(args).stdin(Stdio::null()).stderr(Stdio::null()).output()?;
    Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

impl Helper<'_> {
    /// Lists the remote's branches as the clone last fetched them, so that a push needs no network.
    fn tracked_branches(&self) -> Result<String> {
        let prefix = format!("refs/remotes/{}/", self.remote);
        let listed =
            git(&["for-each-ref", "--format=%(objectname) %(refname)", &prefix])?.unwrap_or_default();
        let branches = listed.lines().filter(|line| !line.ends_with("/HEAD"));
        Ok(branches.map(|line| line.replacen(&prefix, "refs/heads/", 1) + "\n").collect())
    }

    fn fetch(&self, batch: &[String]) -> Result<()> {
        let mut names: Vec<_> =
            batch.iter().filter_map(|line| line.splitn(3, ' ').nth(2)).map(str::to_owned).collect();
        names.sort();
        names.dedup();
        let tips = git(&[
            "for-each-ref",
            "--format=%(objectname)",
            "--sort=-committerdate",
            HAVES,
            "refs/remotes/",
            "refs/heads/",
        ])?;
        let haves = tips.unwrap_or_default().lines().flat_map(str::parse).collect();
        let mut pack = tempfile::tempfile()?;
        let call = Call::Fetch { url: self.url.clone(), names, haves };
        self.gate.call_with(call, Attachments { pack: Some(&pack), ..Attachments::default() })?;
        pack.rewind()?;
        let indexed =
            Command::new("git").args(["index-pack", "--stdin"]).stdin(pack).stdout(Stdio::null()).status()?;
        indexed
            .success()
            .then_some(())
            .ok_or_else(|| Code::GitFailed.because("git could not store what was fetched."))
    }

    /// Proposes one refspec's commits, and returns its status for git.
    fn push(&mut self, refspec: &str) -> String {
        let (source, target) = refspec.trim_start_matches('+').split_once(':').unwrap_or(("", refspec));
        let (words, status) = match self.propose(source, target) {
            Ok(words) => (
                words,
                format!("ok {target}\noption refname {HELD_REF}\noption old-oid {}\n", "0".repeat(40)),
            ),
            Err(Error { message, hint, .. }) => (
                format!("Nothing was pushed or proposed. {message}\n{hint}"),
                format!("error {target} not pushed\n"),
            ),
        };
        for line in text::visible(&words).lines() {
            // Git reports the status even if this is lost.
            let _ = writeln!(io::stderr(), "countersign: {line}");
        }
        status
    }

    fn propose(&mut self, source: &str, target: &str) -> Result<String> {
        let refused = |what: &str| {
            Code::AgentNotAllowed.because(format!("An agent cannot {what}.")).hint("Ask the user to do that.")
        };
        if source.is_empty() {
            return Err(refused("delete a branch or a tag"));
        } else if [source, target].iter().any(|name| name.starts_with("refs/tags/")) {
            return Err(refused("push a tag"));
        } else if self.is_dry_run {
            return Ok(
                "This is a dry run. A real one would propose these commits to the owner, and push nothing."
                    .to_owned(),
            );
        }
        let full_name =
            git(&["rev-parse", "--verify", "-q", "--symbolic-full-name", source])?.unwrap_or_default();
        let branch = full_name.trim().strip_prefix("refs/heads/");
        for key in
            branch.iter().flat_map(|branch| ["remote", "merge"].map(|key| format!("branch.{branch}.{key}")))
        {
            self.upstreams.push((key.clone(), git(&["config", "--local", "--get", &key])?));
        }
        let contents =
            Some(Contents::Commit(if branch.is_some() { full_name.trim() } else { source }.to_owned()));
        let card = self.gate.call_with(
            Call::Push { description: None },
            Attachments { contents, ..Attachments::default() },
        )?;
        Ok(report(&card))
    }

    /// Undoes `git push -u`. An upstream that does not exist would break `git pull`, and look merged and deleted.
    fn restore_upstreams(&self) -> Result<()> {
        for (key, before) in &self.upstreams {
            if git(&["config", "--local", "--get", key])? != *before {
                match before {
                    Some(value) => git(&["config", "--local", key, value.trim_end()])?,
                    None => git(&["config", "--local", "--unset-all", key])?,
                };
                if key.ends_with(".merge") {
                    writeln!(
                        io::stderr(),
                        "countersign: The branch does not exist on the remote, so its upstream stays as it was."
                    )?;
                }
            }
        }
        Ok(())
    }
}

/// Says what became of a push, and shows the card.
pub fn report(card: &Output) -> String {
    let heading = match card.json["state"].as_str() {
        Some("pending") => {
            "Nothing was pushed. Your commits are on a card in Countersign, where they wait for the owner, whose click pushes \
             them and opens or updates the pull request. Tell the user so."
        }
        _ => "Nothing was pushed now. These commits were proposed before, and this is their card.",
    };
    // The card starts with its message, which the agent has just written.
    let rest = card.text.split_once("\n\n").map_or(&*card.text, |(_, rest)| rest);
    let mut text = format!("{heading}\n\n{rest}");
    if let (Some(branch), true) = (card.json["branch"].as_str(), card.json["pull_request"].is_object()) {
        text += &format!(
            "\nIf colleagues push to its branch, their commits are merged in for you. To have them here too: git pull origin {branch}"
        );
    }
    text
}
