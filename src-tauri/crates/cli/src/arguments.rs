//! The command line. The doc comments here are the help.

use std::{ffi::OsString, path::PathBuf};

use clap::{Args, Parser, Subcommand};

use countersign_owner::sockets::Binding;

use crate::{connect::ClientCommand, owner::OwnerCommand};

/// An agent proposes a change; the owner approves it; one dedicated branch is pushed.
#[derive(Parser)]
#[command(name = "countersign", version)]
pub struct Arguments {
    /// The folder of the journal and the stores [default: the platform's data folder]
    #[arg(long, global = true, env = "COUNTERSIGN_HOME", hide_env_values = true, value_name = "FOLDER")]
    pub home: Option<PathBuf>,
    /// Reach Countersign through this socket, from a sandbox or another machine
    #[arg(long, global = true, env = "COUNTERSIGN_SOCKET", hide_env_values = true, value_name = "FILE")]
    pub socket: Option<PathBuf>,
    /// Print one JSON object on standard output, for a failure too
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the Model Context Protocol on standard input and output
    Mcp {
        /// The agent's name on cards [default: what the client reports]
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
        /// Work as if started in this folder
        #[arg(long, value_name = "FOLDER")]
        folder: Option<PathBuf>,
        /// Serve one agent run, and nothing else. Countersign passes this itself
        #[arg(long, value_name = "ID", conflicts_with_all = ["agent", "folder"], hide = true)]
        run: Option<String>,
    },
    /// Start an agent in this checkout, in a sandbox whose only way out is a card
    Sandbox(Sandbox),
    /// Send this clone's `git fetch` and `git push` through the socket, on the agent's machine
    Attach {
        /// The remotes of the linked repository
        #[arg(value_name = "REMOTE", default_value = "origin")]
        remotes: Vec<String>,
        /// Send them directly again
        #[arg(long)]
        undo: bool,
    },
    /// Answer a `gh` command through the socket
    #[command(disable_help_flag = true)]
    Gh {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Answer a `glab` command through the socket
    #[command(disable_help_flag = true)]
    Glab {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Act as git's remote helper. Git runs this itself
    #[command(hide = true)]
    GitRemote { remote: String, url: Option<String> },
    /// Answer the call on standard input, which is a socket's connection. Countersign runs this itself
    #[command(hide = true)]
    Serve { binding: Binding },
    #[command(subcommand, hide = true)]
    Inside(Inside),
    #[command(flatten)]
    Client(ClientCommand),
    /// Try git, the keychain, the desktop, the server, and each account and repository
    Doctor {
        /// Also write the diagnoses and the recent log to one file, to attach to a bug report
        #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "countersign-report.txt")]
        report: Option<PathBuf>,
    },
    /// Ask the owner to publish this checkout's changes, committed or not
    Propose(Propose),
    /// List the cards that wait, and the recent ones
    List,
    /// Show one card
    Show {
        proposal: String,
        /// Add the diff
        #[arg(long)]
        patch: bool,
    },
    /// Show what one of a card's checks has printed
    Output { proposal: String, check: String },
    /// Wait until the owner has decided on a card or a required check has failed, and show it
    Wait {
        proposal: String,
        /// Show it as it stands after this long
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<u32>,
    },
    /// Take back a pending proposal
    Withdraw {
        proposal: String,
        /// The agent's name in the events
        #[arg(long, value_name = "NAME", default_value = countersign_model::agent_name::UNNAMED)]
        agent: String,
    },
    /// Bring this checkout to the target that has merged its card, keeping later edits
    CatchUp { proposal: String },
    /// List what has happened, oldest first
    Events {
        /// Only events after this one
        #[arg(long, value_name = "SEQ", default_value_t = 0)]
        after: u32,
    },
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Write a man page for each command into a folder
    Man { folder: PathBuf },
    /// The owner's commands. They are off until the owner allows them in Settings
    #[command(subcommand)]
    Owner(OwnerCommand),
}

#[derive(Args)]
pub struct Sandbox {
    /// The agent's name on cards [default: the client's or the program's]
    #[arg(long, value_name = "NAME")]
    pub agent: Option<String>,
    /// claude, codex, gemini or opencode, with its own arguments. After --, any other command
    #[arg(value_name = "CLIENT", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    pub command: Vec<OsString>,
}

/// What Countersign runs in a sandbox of its own.
#[derive(Subcommand)]
pub enum Inside {
    /// Become the command, with the terminal's keys working again
    Start {
        folder: PathBuf,
        #[arg(last = true, required = true)]
        command: Vec<OsString>,
    },
    /// Succeed if one of `doctor`'s decoy sockets can be reached. An abstract name starts with @
    Connect { socket: String },
}

#[derive(Args)]
pub struct Propose {
    /// The commit message. Its first line is the title; each further -m is a paragraph
    #[arg(short, long, required_unless_present = "patch", allow_hyphen_values = true)]
    pub message: Vec<String>,
    /// Propose the output of git diff or git format-patch instead of the checkout. - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "paths")]
    pub patch: Option<PathBuf>,
    /// Start another change set, for a separate task
    #[arg(long, conflicts_with = "change_set")]
    pub new: bool,
    /// Revise this change set
    #[arg(long, value_name = "ID")]
    pub change_set: Option<String>,
    /// A file whose conflict you have resolved in the checkout
    #[arg(long, value_name = "PATH", conflicts_with = "patch")]
    pub resolved: Vec<PathBuf>,
    /// A short note for the reviewer on a changed line
    #[arg(long, value_name = "PATH:LINE:TEXT", conflicts_with = "patch")]
    pub note: Vec<String>,
    /// The agent's name on the card
    #[arg(long, value_name = "NAME", default_value = countersign_model::agent_name::UNNAMED)]
    pub agent: String,
    /// Only these files or folders, relative to the current folder
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
}
