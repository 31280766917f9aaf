//! What agents and the owner do through the `countersign` binary, each time in a new process.

use std::{
    io::Write,
    path::Path,
    process::{Command, Output, Stdio},
};

use serde_json::Value;

use super::World;
use crate::{Card, Mcp, Outcome, failure, process::built, write_file};

impl World {
    /// Returns the `countersign` command with no arguments, for a test that changes its folder or its
    /// environment.
    pub fn countersign(&self) -> Command {
        self.command(built("countersign"))
    }

    /// Runs a command to its end, with `input` on its standard input.
    pub fn output(&self, command: &mut Command, input: &str) -> Output {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        // A command may end without reading.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let printed = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        self.transcript.lock().unwrap().extend(printed);
        output
    }

    /// Returns everything that commands have printed, on either stream.
    pub fn transcript(&self) -> String {
        self.transcript.lock().unwrap().clone()
    }

    /// Runs a command that must succeed, and returns its human-readable output.
    pub fn cli_text(&self, args: &[&str]) -> String {
        let output = self.output(self.countersign().args(args), "");
        assert!(output.status.success(), "{args:?} failed: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Runs a command with `--json`, in the clone.
    pub fn cli(&self, args: &[&str]) -> Outcome {
        self.outcome(self.countersign().args(args), "")
    }

    pub fn cli_in(&self, folder: &Path, args: &[&str]) -> Outcome {
        self.outcome(self.countersign().current_dir(folder).args(args), "")
    }

    /// Runs a command with `--json`, and checks that it prints one object and exits with a matching status.
    pub fn outcome(&self, command: &mut Command, input: &str) -> Outcome {
        let output = self.output(command.arg("--json"), input);
        let answer: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|error| panic!("no JSON object ({error}): {output:?}"));
        match output.status.code() {
            Some(0) if answer.get("error").is_none() => Ok(answer),
            Some(1 | 2) => Err(failure(&answer)),
            _ => panic!("the exit status does not match the answer: {output:?}"),
        }
    }

    /// Starts an MCP server for this agent in the clone, and returns an initialized client.
    pub fn mcp(&self, agent: &str) -> Mcp {
        self.mcp_in(&self.clone_path(), agent)
    }

    pub fn mcp_in(&self, folder: &Path, agent: &str) -> Mcp {
        let mut mcp = Mcp::start(self.countersign().current_dir(folder).args(["mcp", "--agent", agent]));
        mcp.initialize("test-client");
        mcp
    }

    /// Gives Countersign a token for this world's forge.
    pub fn add_account(&self, token: &str) -> Outcome {
        let forge = self.forge();
        let args = ["owner", "account", "add", "--provider", forge.provider(), "--url", forge.url()];
        self.outcome(self.countersign().args(args), token)
    }

    /// Adds the account if there is a forge, links the clone, and returns the repository's id.
    pub fn link(&self) -> &str {
        if let Some(forge) = &self.forge {
            self.add_account(forge.token()).unwrap();
        }
        self.link_with(&[])
    }

    pub fn link_with(&self, options: &[&str]) -> &str {
        let linked =
            self.cli(&[&["owner", "link", self.clone_path().to_str().unwrap()], options].concat()).unwrap();
        self.repository_id.get_or_init(|| linked["repository_id"].as_str().unwrap().to_owned())
    }

    #[must_use]
    pub fn linked(self) -> Self {
        self.link();
        self
    }

    pub fn repository_id(&self) -> &str {
        self.repository_id.get().expect("the clone has not been linked")
    }

    pub fn set_policy(&self, toml: &str) -> Outcome {
        let file = self.path("policy.toml");
        write_file(&file, toml);
        self.cli(&["owner", "policy", self.repository_id(), "--set", file.to_str().unwrap()])
    }

    /// Sets a policy whose one check, `lint`, prints "waiting" and passes once [`World::release`] is called.
    pub fn hold_check(&self) {
        let folder = self.path("signals");
        write_file(&folder.join("held"), "");
        let folder = folder.display();
        let run = format!("echo waiting; while [ -e {folder}/held ]; do sleep 0.05; done");
        self.set_policy(&format!("[[checks]]\nname = 'lint'\nrun = '{run}'\nread = ['{folder}']")).unwrap();
    }

    /// Lets a held check or run finish.
    pub fn release(&self) {
        std::fs::remove_file(self.path("signals/held")).unwrap();
    }

    /// Writes these files in the clone, and proposes the checkout.
    pub fn propose(&self, message: &str, files: &[(&str, &str)]) -> Card {
        self.propose_with(&["-m", message], files).unwrap()
    }

    /// Like [`Self::propose`], but as the next version of this card's change set.
    pub fn revise(&self, card: &Card, files: &[(&str, &str)]) -> Card {
        self.propose_with(&["-m", card.text("title"), "--change-set", card.change_set()], files).unwrap()
    }

    pub fn propose_with(&self, args: &[&str], files: &[(&str, &str)]) -> Outcome<Card> {
        for (path, content) in files {
            self.write(path, content);
        }
        self.cli(&[&["propose"], args].concat()).map(Card)
    }

    /// Approves the card, using the digest that it had when it was read.
    pub fn approve(&self, card: &Card) -> Outcome<Card> {
        self.approve_confirming(card, &[])
    }

    pub fn approve_confirming(&self, card: &Card, findings: &[&str]) -> Outcome<Card> {
        let mut args = vec!["owner", "approve", card.id(), "--digest", card.digest()];
        args.extend(findings.iter().flat_map(|finding| ["--confirm", finding]));
        self.cli(&args).map(Card)
    }

    /// Approves the card, confirming every finding on it.
    pub fn approve_confirming_all(&self, card: &Card) -> Outcome<Card> {
        self.approve_confirming(card, &card.each("findings", "id"))
    }

    #[track_caller]
    pub fn assert_click_publishes(&self, card: &Card) -> Card {
        let published = self.approve_confirming_all(card).unwrap();
        assert_eq!(published.state(), "published", "{:#}", published.0);
        assert_eq!(self.remote_tip(card.branch()).as_deref(), Some(card.oid()));
        published
    }

    /// Proposes and approves.
    pub fn publish(&self, message: &str, files: &[(&str, &str)]) -> Card {
        let published = self.approve_confirming_all(&self.propose(message, files)).unwrap();
        assert_eq!(published.state(), "published", "{:#}", published.0);
        published
    }

    /// Publishes a new change set from another clone. It adds one file of this name.
    pub fn publish_in(&self, clone: &Path, name: &str) -> Card {
        write_file(&clone.join(name), "To do\n");
        self.approve(&Card(self.cli_in(clone, &["propose", "-m", name, "--new", name]).unwrap())).unwrap()
    }

    pub fn reject(&self, card: &Card, note: &str) -> Outcome<Card> {
        self.cli(&["owner", "reject", card.id(), "-m", note]).map(Card)
    }

    /// Drafts a comment on lines such as `2` or `2-3`, and returns the card's comments.
    pub fn comment(&self, card: &Card, path: &str, lines: &str, text: &str) -> Outcome<Card> {
        self.cli(&["owner", "comment", "add", card.id(), path, lines, "-m", text]).map(Card)
    }

    pub fn request_changes(&self, card: &Card, note: &str) -> Outcome<Card> {
        self.cli(&["owner", "request-changes", card.id(), "-m", note]).map(Card)
    }

    /// Returns the current card of the same proposal.
    pub fn show(&self, card: &Card) -> Card {
        Card(self.cli(&["show", card.id()]).unwrap())
    }

    /// Syncs, and returns the newest card of this card's change set.
    pub fn newest_after_sync(&self, card: &Card) -> Card {
        self.sync();
        let id = self.show(card)["newer_proposal_id"].as_str().unwrap_or(card.id()).to_owned();
        Card(self.cli(&["show", &id]).unwrap())
    }

    pub fn list(&self) -> Vec<Card> {
        self.cli(&["list"]).unwrap()["proposals"].as_array().unwrap().iter().cloned().map(Card).collect()
    }

    pub fn events(&self) -> Vec<Value> {
        self.cli(&["events"]).unwrap()["events"].as_array().unwrap().clone()
    }

    /// Returns everything that Countersign has logged.
    pub fn log(&self) -> String {
        crate::files_under(&self.home().join("logs"))
            .iter()
            .map(|day| std::fs::read_to_string(day).unwrap())
            .collect()
    }

    /// Runs the app's background work once.
    pub fn sync(&self) {
        self.cli(&["owner", "sync"]).unwrap();
    }
}
