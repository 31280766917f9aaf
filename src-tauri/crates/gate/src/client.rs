//! The agent's end of a socket.

use std::{
    fs::File,
    io,
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
};

use countersign_git::{
    checkout::{Checkout, Contents, Sent},
    private_dir::Settings,
};
use countersign_model::{Code, ObjectId, Result, repository::Repository};
use countersign_system::home_folder::HomeFolder;

use crate::{
    protocol::{Call, Caller, Reply, Request, Step, VERSION},
    wire::{Interruptible, Wire},
};

/// The largest answer, such as a card with its diff.
const MAX_FRAME_BYTES: usize = 1 << 30;
/// How many of HEAD's commits are named, in case the clone has no remote.
const COMMITS_NAMED: &str = "--max-count=30";

/// A socket, and the checkout from which it is called.
pub struct Gate {
    socket: PathBuf,
    pub checkout: Option<Checkout>,
}

/// What a call may be asked for, or be given.
#[derive(Default)]
pub struct Attachments<'a> {
    pub contents: Option<Contents>,
    pub patch: &'a [u8],
    /// Where a fetched pack goes.
    pub pack: Option<&'a File>,
    /// Whether nobody is left to take the result. That ends a wait, and leaves feedback unread.
    pub is_cancelled: Option<&'a dyn Fn() -> bool>,
}

impl Gate {
    pub fn new(socket: &Path, folder: &Path) -> Result<Self> {
        Ok(Self { socket: socket.to_owned(), checkout: Checkout::around(folder)? })
    }

    pub fn call(&self, call: Call) -> Result<Reply> {
        self.call_with(call, Attachments::default())
    }

    pub fn call_with(&self, call: Call, attachments: Attachments) -> Result<Reply> {
        let caller = self.checkout.as_ref().map(caller).transpose()?;
        let socket = UnixStream::connect(&self.socket).map_err(|error| {
            Code::Unreachable.because(format!("Countersign does not answer on its socket: {error}.")).hint(
                "Ask the owner whether the socket is live. On their own machine, unset COUNTERSIGN_SOCKET.",
            )
        })?;
        let is_cancelled = || attachments.is_cancelled.is_some_and(|is_cancelled| is_cancelled());
        let waits = matches!(&call, Call::Tool { arguments, .. } if arguments.contains_key("wait_seconds"));
        let mut wire = Wire::new(Interruptible::new(socket, || waits && is_cancelled())?, MAX_FRAME_BYTES);

        // These outlive what is read from the checkout.
        let scratch = std::cell::OnceCell::new();
        let linked = std::cell::OnceCell::new();
        let mut sent = None;
        let mut sending = wire.send(&Request { version: VERSION, caller, call });
        loop {
            // An end that refuses what it is being sent says why, and then closes.
            let step = wire.receive().map_err(|error| sending.clone().err().unwrap_or(error))?;
            sending = match (step, &self.checkout, &attachments.contents) {
                (Step::Done(result), ..) => {
                    // The result stands, and at worst its feedback is delivered again.
                    let _ = (!is_cancelled()).then(|| wire.send(&()));
                    return result;
                }
                (Step::Describe { repository, tip }, Some(checkout), Some(contents)) => {
                    let folder = tempfile::tempdir()?;
                    let home = HomeFolder::create(scratch.get_or_init(|| folder).path())?;
                    let (path, git_dir) = (checkout.root.clone(), checkout.git_dir.clone());
                    let repository = linked.get_or_init(|| Repository { path, git_dir, ..*repository });
                    let read = Sent::read(&home, (repository, tip), checkout, contents);
                    let answered = wire.send(&read.as_ref().map(|sent| &sent.state));
                    sent = read.ok();
                    answered
                }
                (Step::SendPack { known }, ..) => {
                    wire.send_file(sent.as_ref().ok_or_else(out_of_turn)?.pack(&known)?)
                }
                (Step::SendLfsContent { oid }, ..) => {
                    match sent.as_ref().and_then(|sent| sent.lfs_content(&oid)) {
                        Some(content) => wire.send_file(content),
                        None => wire.send_file(io::empty()),
                    }
                }
                (Step::SendPatch, ..) => wire.send_file(attachments.patch),
                (Step::TakePack, ..) => {
                    wire.receive_file(attachments.pack.ok_or_else(out_of_turn)?, u64::MAX).map(drop)
                }
                (Step::Describe { .. }, ..) => return Err(out_of_turn()),
            };
        }
    }
}

fn caller(checkout: &Checkout) -> Result<Caller> {
    let mut commits: Vec<ObjectId> = Vec::new();
    for revisions in [&["HEAD"][..], &["--no-walk", "--remotes"]] {
        let listed =
            checkout.ask().args(["rev-list", COMMITS_NAMED]).args(revisions).args(["--"]).answer()?;
        commits.extend(listed.unwrap_or_default().lines().flat_map(str::parse::<ObjectId>));
    }
    Ok(Caller { root: checkout.root.clone(), remotes: Settings::read(checkout)?.remotes(), commits })
}

fn out_of_turn() -> countersign_model::Error {
    Code::ContractViolation
        .because("Countersign asked for something that this call does not have.")
        .hint("Use the same version of the countersign command on both sides.")
}
