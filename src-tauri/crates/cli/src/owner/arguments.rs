//! The command line of `countersign owner`. The doc comments here are the help.

use std::{path::PathBuf, str::FromStr};

use clap::{
    Args, Subcommand, ValueEnum,
    builder::{PossibleValuesParser, TypedValueParser},
};
use countersign_model::{account::ProviderKind, commit::CommitAuthor, repository::Access};
use strum::VariantNames;

use super::{
    grant::GrantCommand,
    run::{AgentArguments, RunCommand},
    task::{TaskCommand, WorkspaceArguments},
};

#[derive(Subcommand)]
pub enum OwnerCommand {
    /// Add, list or remove accounts on providers
    #[command(subcommand)]
    Account(AccountCommand),
    /// Link a clone, or link it again. What is left out is taken from its remote
    Link(Link),
    /// Remove a repository with its cards, policy and store. The clone and its branches stay
    Unlink {
        /// Its name, id or folder
        repository: String,
        /// Go on although it has unpublished work
        #[arg(long)]
        discard: bool,
    },
    /// Say how a host is reached. What is left out goes back to HTTPS with the system's authorities
    Host {
        /// Its web address
        url: String,
        /// Trust this certificate authority too, given as PEM
        #[arg(long, value_name = "FILE")]
        ca: Option<PathBuf>,
        /// Allow plain http, which sends the token unencrypted
        #[arg(long)]
        allow_http: bool,
    },
    /// Publish to a renamed repository under its new name
    FollowRename {
        /// Its id, name or path
        repository: String,
    },
    /// Show how a repository's commits are made, or change it
    Commits(Commits),
    /// Show the reviewers, labels and draft state that a repository's pull requests get, or change them
    PullRequests {
        /// Its id, name or path
        repository: String,
        #[command(flatten)]
        options: PullRequestArgs,
    },
    /// List the clone's git hooks, or add a required check for each that has none
    Hooks {
        /// Its id, name or path
        repository: String,
        #[arg(long)]
        require: bool,
    },
    /// Show a repository's policy, or replace it
    Policy {
        /// Its id, name or path
        repository: String,
        #[arg(long, value_name = "FILE")]
        set: Option<PathBuf>,
    },
    /// List the clone's clean filters, or let one run as it stands now
    Filter(FilterArgs),
    /// Set what an agent may do in a repository
    Access {
        /// Its id, name or path
        repository: String,
        agent: String,
        #[arg(value_parser = one_of::<Access>(), ignore_case = true)]
        level: Access,
    },
    /// Recheck a card, push its branch and open the draft pull request
    Approve(Approve),
    /// Run one of a card's checks again, cancel it, or waive its failure
    Check(CheckArgs),
    /// Let an agent publish without a click, within limits
    #[command(subcommand)]
    Grant(GrantCommand),
    /// Mark a suspected secret as none, in this file and in all later versions
    NotSecret {
        proposal: String,
        /// Its id
        finding: String,
    },
    /// Reject a card
    Reject {
        proposal: String,
        /// Why. The agent can read it
        #[arg(short = 'm', long = "message", allow_hyphen_values = true)]
        note: String,
    },
    /// Undo a rejection, so that the card waits again
    UndoReject { proposal: String },
    /// Propose the changes in a checkout as your own
    Propose {
        /// Its id, name or path
        repository: String,
        /// The commit message. Each further -m adds a paragraph
        #[arg(short, long, required = true, allow_hyphen_values = true)]
        message: Vec<String>,
        /// The worktree's folder name, if it is not the main checkout
        #[arg(long, value_name = "NAME")]
        checkout: Option<String>,
        /// Start a change set, although you have one open from this branch
        #[arg(long)]
        new: bool,
    },
    /// Send a card back to the agent, with the drafted comments
    RequestChanges {
        proposal: String,
        /// What should change. Drafted comments, failed CI or a colleague's request for changes can take its place
        #[arg(short = 'm', long = "message", allow_hyphen_values = true)]
        note: Option<String>,
        /// Queue a run of this agent to make the changes
        #[arg(long, value_name = "AGENT")]
        run: Option<String>,
        /// Do not start the agent's client, as to resume a session that has ended
        #[arg(long)]
        no_resume: bool,
    },
    /// Show how an agent is started unattended, or set it
    Agent(AgentArguments),
    /// Start, list, stop or retry agent runs. The app or `sync` carries them out
    #[command(subcommand)]
    Run(RunCommand),
    /// Group linked repositories for tasks, give agents access to them, or see whether they are ready
    Workspace(WorkspaceArguments),
    /// Start and steer tasks across a workspace's repositories
    #[command(subcommand)]
    Task(TaskCommand),
    /// Mark a card's draft pull request as ready for review
    Ready { proposal: String },
    /// Draft, list, edit or delete comments on lines
    #[command(subcommand)]
    Comment(CommentCommand),
    /// Make a new version without these files' changes, which the agent's next versions lack too
    LeaveOut {
        proposal: String,
        /// As the card lists it
        #[arg(required_unless_present = "earlier", value_name = "PATH")]
        paths: Vec<String>,
        /// The files that were edited before the agent began
        #[arg(long)]
        earlier: bool,
    },
    /// Make a new version with files that were left out
    PutBack {
        proposal: String,
        /// As the card lists it
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<String>,
    },
    /// Make a new version with your text of one file
    Edit {
        proposal: String,
        /// From the repository's root
        #[arg(required_unless_present = "undo")]
        path: Option<String>,
        /// The file that has the whole new text
        #[arg(long, value_name = "FILE", required_unless_present = "undo")]
        file: Option<PathBuf>,
        /// Take back the edit that made this version instead
        #[arg(long, value_name = "VERSION", conflicts_with_all = ["path", "file"])]
        undo: Option<u32>,
    },
    /// Make a new version with another commit message
    Reword {
        proposal: String,
        /// Its first line is the title; each further -m is a paragraph
        #[arg(short, long, required_unless_present = "adopt", allow_hyphen_values = true)]
        message: Vec<String>,
        /// Take the agent's note on this version as the message
        #[arg(long, conflicts_with = "message")]
        adopt: bool,
    },
    /// Make a new version on top of what others have pushed to the branch
    TakeIn { proposal: String },
    /// Make a new version on top of the latest target
    Update { proposal: String },
    /// Make a new version for another branch of the destination
    Retarget { proposal: String, branch: String },
    /// Make a new version without the work of the change sets below it
    Unstack { proposal: String },
    /// Send the conflict that is on a card back to the agent
    SendBack { proposal: String },
    /// Look at a card's remote and pull request now
    Refresh { proposal: String },
    /// Bring a merged card's checkout to the target, keeping later edits
    CatchUp { proposal: String },
    /// Edit the pull request that a card will open
    Describe {
        proposal: String,
        #[arg(long, required_unless_present_any = ["body", "reviewers", "labels", "draft"], allow_hyphen_values = true)]
        title: Option<String>,
        #[arg(long, allow_hyphen_values = true)]
        body: Option<String>,
        #[command(flatten)]
        options: PullRequestArgs,
    },
    /// Name a card's branch, before its first push
    Branch { proposal: String, name: String },
    /// Post your own comment on a card's pull request
    Reply {
        proposal: String,
        #[arg(short = 'm', long = "message", allow_hyphen_values = true)]
        text: String,
        /// The id of the comment that it answers
        #[arg(long, value_name = "COMMENT")]
        to: Option<String>,
    },
    /// Replace or drop the reply that a waiting card would post
    EditReply {
        proposal: String,
        #[arg(short = 'm', long = "message", required_unless_present = "drop", allow_hyphen_values = true)]
        text: Option<String>,
        #[arg(long, conflicts_with = "text")]
        drop: bool,
    },
    /// Stop a published card from waiting for you, until something else comes up
    Dismiss { proposal: String },
    /// Choose what becomes of a pushed branch whose draft pull request was refused
    Settle { proposal: String, choice: SettleChoice },
    /// End a change set by hand. Its branch and its pull request stay
    Abandon { proposal: String },
    /// Make a socket for one agent in a container or on another machine, and answer on it until Ctrl+C
    Listen(super::socket::Listen),
    /// List the agents' sockets
    Sockets {
        /// First close this one
        #[arg(long, value_name = "ID")]
        revoke: Option<String>,
    },
    /// Do the app's background work until none is due: fetch, follow, run checks and agents, apply grants
    Sync,
    /// Create a sample repository with a few cards. It needs no account and no network
    Sample,
}

#[derive(Subcommand)]
pub enum CommentCommand {
    /// Draft a comment. request-changes or reject sends it
    Add {
        proposal: String,
        /// As the card lists it
        path: String,
        /// A line such as 12, or a range such as 12-15
        #[arg(value_parser = parse_line_range)]
        lines: (u32, u32),
        /// Count the lines in the file as it was before the change
        #[arg(long)]
        old: bool,
        #[arg(short = 'm', long = "message", allow_hyphen_values = true)]
        text: String,
    },
    /// List the comments, each at the lines that it has on this card
    List { proposal: String },
    /// Replace a draft's text
    Edit {
        comment: String,
        #[arg(short = 'm', long = "message", allow_hyphen_values = true)]
        text: String,
    },
    /// Delete a draft
    Delete { comment: String },
}

fn parse_line_range(input: &str) -> Result<(u32, u32), &'static str> {
    let (start, end) = input.split_once('-').unwrap_or((input, input));
    start.parse().ok().zip(end.parse().ok()).ok_or("give a line such as 12, or a range such as 12-15")
}

#[derive(Subcommand)]
pub enum AccountCommand {
    /// Verify the token on standard input, and keep it in the system keychain
    Add {
        #[arg(long, value_name = "KIND", value_parser = one_of::<ProviderKind>(), ignore_case = true)]
        provider: ProviderKind,
        /// The provider's web address
        #[arg(long)]
        url: String,
        /// Take the token of your gh login instead
        #[arg(long, group = "tool")]
        from_gh: bool,
        /// Take that of your glab login
        #[arg(long, group = "tool")]
        from_glab: bool,
        /// Take that of git's credential helper
        #[arg(long, group = "tool")]
        from_git: bool,
        /// Use it only for this owner, group or repository
        #[arg(long = "for", value_name = "OWNER[/NAME]")]
        covers: Option<String>,
        /// Whose it is, for a token that may not ask
        #[arg(long)]
        login: Option<String>,
    },
    /// List the accounts
    List,
    /// Forget an account and its tokens
    Remove {
        /// The provider's web address
        #[arg(long)]
        url: String,
        /// Which account, if there are several at that address
        #[arg(long)]
        login: Option<String>,
        /// Forget only the token for this owner, group or repository
        #[arg(long = "for", value_name = "OWNER[/NAME]")]
        covers: Option<String>,
    },
}

#[derive(Args)]
pub struct PullRequestArgs {
    /// Logins and ORGANISATION/TEAM names, with commas between. Empty for none
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub reviewers: Option<Vec<String>>,
    /// With commas between. Empty for none
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub labels: Option<Vec<String>>,
    /// With false, it is opened as ready for review
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    pub draft: Option<bool>,
}

#[derive(Args)]
pub struct Approve {
    pub proposal: String,
    /// The digest of the card that you read
    #[arg(long)]
    pub digest: String,
    /// Tick a finding, by its id
    #[arg(long, value_name = "FINDING")]
    pub confirm: Vec<String>,
    /// Push once the required checks have passed. It lapses after a day
    #[arg(long)]
    pub when_checks_pass: bool,
}

#[derive(Args)]
pub struct CheckArgs {
    pub proposal: String,
    /// The check's name
    pub name: String,
    /// Stop it instead
    #[arg(long)]
    pub cancel: bool,
    /// If no sandbox works here, run the agent's code as you, this once
    #[arg(long, conflicts_with = "cancel")]
    pub unconfined: bool,
    /// Let this version go out although the check failed. The reason goes in the receipt
    #[arg(long, value_name = "REASON", conflicts_with_all = ["cancel", "unconfined"])]
    pub waive: Option<String>,
}

#[derive(Args)]
pub struct Link {
    /// The clone's folder
    pub path: PathBuf,
    #[arg(long, value_name = "KIND", value_parser = one_of::<ProviderKind>(), ignore_case = true)]
    pub provider: Option<ProviderKind>,
    /// The provider's web address
    #[arg(long)]
    pub url: Option<String>,
    /// The clone's name for the destination, such as origin
    #[arg(long, value_name = "NAME")]
    pub remote: Option<String>,
    /// The branch that pull requests go to
    #[arg(long, value_name = "BRANCH")]
    pub target: Option<String>,
    /// The account that pushes
    #[arg(long)]
    pub login: Option<String>,
    /// The repository's path on the provider
    #[arg(long, value_name = "OWNER/NAME")]
    pub repository: Option<String>,
    /// The repository that it is a fork of, to open pull requests there
    #[arg(long, value_name = "OWNER/NAME")]
    pub upstream: Option<String>,
    /// How its branches are named, such as {login}/{ticket}-{title}
    #[arg(long, value_name = "TEMPLATE")]
    pub branch_template: Option<String>,
}

#[derive(Args)]
pub struct Commits {
    /// Its id, name or path
    pub repository: String,
    /// The committer's name
    #[arg(long)]
    pub name: Option<String>,
    /// The committer's address
    #[arg(long)]
    pub email: Option<String>,
    /// Use the provider's private address for the account
    #[arg(long, conflicts_with = "email")]
    pub private_email: bool,
    /// Add a Signed-off-by line
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    pub sign_off: Option<bool>,
    /// Sign with your own git signing set-up
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    pub sign: Option<bool>,
    /// What the branches of new change sets start with
    #[arg(long, value_name = "PREFIX")]
    pub branch_prefix: Option<String>,
    /// How branches are named, from {id}, {short_id}, {title}, {ticket}, {local_branch} and {login}. Empty for the default
    #[arg(long, value_name = "TEMPLATE", conflicts_with = "branch_prefix")]
    pub branch_template: Option<String>,
    /// Who the commits' author is
    #[arg(long, value_parser = one_of::<CommitAuthor>(), ignore_case = true)]
    pub author: Option<CommitAuthor>,
    /// Take the committer and signing from the clone's git configuration again
    #[arg(long)]
    pub follow_git: bool,
}

#[derive(Args)]
pub struct FilterArgs {
    /// Its id, name or path
    pub repository: String,
    /// The filter's name, such as git-crypt
    pub name: Option<String>,
    /// Run this command on the files that agents propose, whatever the clone says later
    #[arg(long, requires = "name", conflicts_with = "unpin")]
    pub pin: bool,
    /// Block the files that need it again
    #[arg(long, requires = "name")]
    pub unpin: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SettleChoice {
    /// Open a pull request that is ready for review
    Ready,
    /// Open none
    BranchOnly,
}

/// Returns a clap parser that accepts the variant names of `T`.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse::<T>())
}
