//! The owner's end of a socket, for one call.

use std::{
    cell::Cell,
    fs,
    fs::File,
    io::Seek,
    os::unix::net::UnixStream,
    path::Path,
    rc::Rc,
    time::{Duration, Instant, SystemTime},
};

use countersign_engine::{agent::Agent, compose::Patch};
use countersign_git::{
    checkout::{Arrival, Checkout, CheckoutState, Sender},
    store::Store,
};
use countersign_journal::Home;
use countersign_model::{
    Code, ObjectId, Result, SocketId, limits, recheck,
    repository::{Access, Repository},
    socket::AgentSocket,
    text,
};
use countersign_owner::{sockets, sockets::Binding};
use countersign_system::os;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    protocol::{Call, Caller, Reply, Request, Step, VERSION},
    wire::{Interruptible, Wire},
};

const MAX_FRAME_BYTES: usize = 8 << 20;
/// How long a caller has for its request, and for confirming the result.
const PROMPT_TIME: Duration = Duration::from_secs(30);
/// How long it has for all else that it sends.
const SENDING_TIME: Duration = Duration::from_mins(30);
const MAX_REMOTES: usize = 20;
const MAX_COMMITS: usize = 100;

/// A call that is being answered.
pub struct Served {
    wire: Wire<Interruptible<Box<dyn Fn() -> bool>>>,
    deadline: Rc<Cell<Instant>>,
}

/// Reads one call, has `answer` answer it for the agent that the socket is bound to, and sends the result.
pub fn serve(
    home: &Path,
    binding: Binding,
    socket: UnixStream,
    answer: impl FnOnce(&Agent, Call, &mut Served) -> Result<Reply>,
) -> Result<()> {
    let deadline = Rc::new(Cell::new(Instant::now() + PROMPT_TIME));
    let is_late: Box<dyn Fn() -> bool> = Box::new({
        let deadline = deadline.clone();
        move || Instant::now() > deadline.get()
    });
    let mut served =
        Served { wire: Wire::new(Interruptible::new(socket, is_late)?, MAX_FRAME_BYTES), deadline };
    let (agent, result) = match served.open(home, binding) {
        Ok((agent, call)) => {
            let result = answer(&agent, call, &mut served);
            (Some(agent), result)
        }
        Err(error) => (None, Err(error)),
    };
    // What was read before the owner revoked the socket is not handed over after it.
    let result = match binding {
        Binding::Socket(id) => Home::open(home).and_then(|home| live(&home, id)).and(result),
        Binding::Run(_) => result,
    };
    let is_success = result.as_ref().inspect_err(|error| error.log()).is_ok();
    served.wire.send(&Step::Done(result))?;
    if let Some(agent) = agent.filter(|_| is_success) {
        served.deadline.set(Instant::now() + PROMPT_TIME);
        served.wire.receive::<Value>()?;
        agent.confirm_delivery();
    }
    Ok(())
}

fn live(home: &Home, id: SocketId) -> Result<AgentSocket> {
    home.journal.find(&id)?.ok_or_else(|| {
        Code::AgentNotAllowed.because("The owner has revoked this socket.").hint("Ask them for a new one.")
    })
}

impl Served {
    fn open(&mut self, home: &Path, binding: Binding) -> Result<(Agent, Call)> {
        let request: Value = self.wire.receive()?;
        let hint = "Use the same version of the countersign command on both sides.";
        if request["version"] != VERSION {
            return Err(Code::InvalidArgument
                .because("The caller speaks another version of the protocol.")
                .hint(hint));
        }
        let Request { caller, call, .. } = Request::deserialize(request).map_err(|error| {
            Code::InvalidArgument
                .because(format!("The call is malformed: {}.", text::shortened(&error.to_string(), 200)))
                .hint(hint)
        })?;
        self.deadline.set(Instant::now() + SENDING_TIME);

        let agent = match (binding, &call) {
            (Binding::Run(id), Call::Audience | Call::Tool { .. }) => Agent::bound(home, &id.to_string())?,
            (Binding::Run(_), _) => {
                return Err(Code::AgentNotAllowed
                    .because("Inside a run, only `countersign mcp` works.")
                    .hint("Use its tools. An implementer's files become the next version when it exits."));
            }
            (Binding::Socket(id), _) => {
                let home = Home::open(home)?;
                let socket = live(&home, id)?;
                let checkout =
                    caller.map(|caller| self.checkout(&home, &socket, caller, &call)).transpose()?;
                Agent::on_socket(home, socket, checkout.flatten()).since(SystemTime::now())
            }
        };
        let watched = self.wire.stream.socket.try_clone()?;
        Ok((agent.until(move || os::is_closed(&watched)), call))
    }

    /// Returns what stands for the caller's checkout, with its commits if the call needs them.
    fn checkout(
        &mut self,
        home: &Home,
        socket: &AgentSocket,
        mut caller: Caller,
        call: &Call,
    ) -> Result<Option<Checkout>> {
        caller.remotes.truncate(MAX_REMOTES);
        caller.commits.truncate(MAX_COMMITS);
        let proposes = matches!(call, Call::Propose(_) | Call::Push { .. })
            || matches!(call, Call::Tool { name, .. } if name == "publish_changes");
        let compares = matches!(call, Call::ProposePatch { .. })
            || matches!(call, Call::Tool { name, .. } if name == "list_repositories");
        let Some(repository) = sockets::repository_of(home, socket, &caller.remotes, &caller.commits)? else {
            let unknown = Code::NotLinked
                .because("This clone is not of a repository that the socket is for.")
                .hint("Run `git fetch` in it, or ask the owner for a socket for this repository.");
            let needs_checkout =
                proposes || matches!(call, Call::ListRefs { .. } | Call::Fetch { .. } | Call::Read(_));
            return if needs_checkout { Err(unknown) } else { Ok(None) };
        };
        let sender = Sender {
            repository_id: repository.id,
            checkout_id: socket.checkout_id(&caller.root),
            root: caller.root,
            since: socket.opened_at.minus(Duration::from_secs(1)),
        };
        let arrival = Arrival::new(home, sender)?;
        let access = home.journal.access(repository.id, &socket.agent)?.unwrap_or(Access::Propose);
        if proposes {
            recheck::ensure_access(&socket.agent, access, Access::Propose)?;
            sockets::look_for_news(home, &repository).unwrap_or_else(|error| error.log());
        } else if !compares || access == Access::None {
            return Ok(Some(arrival.without_contents()));
        }

        let tip = home.journal.target_tip(repository.id)?;
        let target_remote = sockets::target_remote(&repository, &caller.remotes);
        let theirs = Box::new(Repository { target_remote, ..repository.without_private_settings() });
        self.wire.send(&Step::Describe { repository: theirs, tip })?;
        let state = match self.wire.receive::<Result<CheckoutState>>()? {
            Ok(state) => state,
            Err(error) if proposes => return Err(error),
            Err(_) => return Ok(Some(arrival.without_contents())),
        };
        let store = Store::of(home, repository.id)?;
        let candidates = caller.commits.into_iter().chain(state.tips().into_iter().take(MAX_COMMITS));
        let is_whole = |commit: &_| {
            store.is_kept(*commit) || (store.has_commit(*commit) && store.contains(tip, *commit) == Ok(true))
        };
        let known = candidates.filter(is_whole).chain([tip]).collect();
        self.wire.send(&Step::SendPack { known })?;
        let mut pack = tempfile::tempfile_in(home.scratch_folder())?;
        self.wire.receive_file(&pack, limits::MAX_VERSION_BYTES)?;
        pack.rewind()?;
        arrival.unpack(pack)?;
        let checkout = arrival.complete(&repository, state.clone())?;
        if proposes {
            self.receive_lfs_content(&arrival, &state, (&store, tip))?;
        }
        Ok(Some(checkout))
    }

    fn receive_lfs_content(
        &mut self,
        arrival: &Arrival,
        state: &CheckoutState,
        (store, tip): (&Store, ObjectId),
    ) -> Result<()> {
        let mut missing = arrival.lfs_pointers(state, tip)?;
        missing.retain(|pointer| !pointer.object_in(store.path()).is_file());
        let mut room = limits::MAX_VERSION_BYTES;
        for pointer in missing {
            let object = pointer.object_in(&arrival.git_dir());
            object.parent().into_iter().try_for_each(fs::create_dir_all)?;
            self.wire.send(&Step::SendLfsContent { oid: pointer.oid.clone() })?;
            room -= self.wire.receive_file(File::create(object)?, room)?;
            pointer.copy(&arrival.git_dir(), store.path())?;
        }
        Ok(())
    }

    pub fn receive_patch(&mut self) -> Result<Vec<u8>> {
        let mut patch = Vec::new();
        self.wire.send(&Step::SendPatch)?;
        self.wire.receive_file(&mut patch, Patch::MAX_BYTES as u64).map(|_| patch)
    }

    pub fn send_pack(&mut self, pack: File) -> Result<()> {
        self.wire.send(&Step::TakePack)?;
        self.wire.send_file(pack)
    }
}
