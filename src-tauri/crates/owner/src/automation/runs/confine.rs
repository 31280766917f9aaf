//! A run's sandbox: its checkout, the toolchains, the network, its client's login and its socket.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use countersign_journal::Home;
use countersign_model::{
    Result,
    run::{Role, Run, Runner},
};
use countersign_sandbox::{Folders, NetworkAccess, Sandbox, Toolchains};
use countersign_system::{os, program};
use serde_json::json;
use toml_edit::{Array, InlineTable, Value};

use super::{presets, workplace};
use crate::{
    confine::{AgentClient, folders, login::ClientLogin},
    sockets::{Binding, Listener, SocketFolder},
};

/// Where package managers are told to keep their downloads, under `~/.cache`: the one folder of the
/// home that a client's own sandbox lets commands write.
const CACHES: [(&str, &str); 6] = [
    ("npm_config_cache", "npm"),
    ("YARN_GLOBAL_FOLDER", "yarn"),
    ("PNPM_HOME", "pnpm"),
    ("CARGO_HOME", "cargo"),
    ("GOMODCACHE", "go"),
    ("GRADLE_USER_HOME", "gradle"),
];

/// A run's sandboxed command, with the resources that must outlive it.
pub struct Confined {
    pub command: Command,
    pub login: ClientLogin,
    pub socket: (Listener, SocketFolder),
}

/// Builds the sandboxed command of a run that works in `work`.
pub fn prepare(home: &Home, run: &Run, runner: &Runner, work: &Path) -> Result<Confined> {
    let toolchains = Toolchains::find(home)?;
    countersign_sandbox::probe(home, &toolchains, NetworkAccess::InternetAndSockets)?;
    let extra = folders::resolve(home, &toolchains, (&runner.read, &runner.write), &runner.agent)?;
    let clients = AgentClient::named_in(&runner.command);
    clients.iter().try_for_each(|client| presets::ensure_can_start(*client, &toolchains))?;

    let folders =
        Folders { work: work.canonicalize()?, ..Folders::create(&workplace::run_folder(home, run.id))? };
    let run_home = folders.home.clone();
    let socket = SocketFolder::new()?;
    let listener = Listener::start(home, &socket.socket(), Binding::Run(run.id))?;
    let countersign = program::path()?;
    let mut sandbox = Sandbox::new(home, &toolchains, folders, NetworkAccess::InternetAndSockets)?;
    sandbox.readable.extend([socket.path().to_owned(), countersign.clone()]);
    sandbox.readable.extend(extra.read.into_iter().chain(program_path(&toolchains, &runner.command)));
    sandbox.writable = extra.write;
    sandbox.work_is_writable = run.role == Role::Implementer;
    sandbox.home_at_usual_path = true;
    // A client may need a proxy's password to reach its model.
    let inherited = |name: &str| ["USER", "LOGNAME", "SHELL"].contains(&name) || Toolchains::is_proxy(name);
    sandbox.variables.extend(toolchains.variables(inherited));
    // A command that names no client gets the variables of all, since it may start any.
    let may_start = if clients.is_empty() { &AgentClient::WITH_OWN_MODELS[..] } else { &clients };
    let is_wanted = |name: &str| {
        may_start.iter().any(|client| client.owns_variable(name))
            && clients.iter().all(|it| it.home_variable() != name)
    };
    sandbox.variables.extend(toolchains.variables(is_wanted));

    let mut command = sandbox.command(&runner.command)?;
    let cache = sandbox.inside().home.join(".cache");
    command.envs(CACHES.map(|(variable, folder)| (variable, cache.join(folder))));
    command.env("GIT_TERMINAL_PROMPT", "0").env("COUNTERSIGN_ROLE", run.role.to_string());
    command
        .env("COUNTERSIGN_SANDBOX", if sandbox.work_is_writable { "workspace-write" } else { "read-only" });
    configure_mcp_server(&mut command, &countersign, &socket)?;

    fs::create_dir_all(run_home.join(".cache"))?;
    // The agent's own commits are squashed into the version, so their author is never seen.
    fs::write(run_home.join(".gitconfig"), "[user]\nname = Agent\nemail = agent@countersign.invalid\n")?;
    let mut login = ClientLogin::default();
    for client in clients {
        presets::set_up(client, &toolchains, &run_home, run.role, &mut login)?;
    }
    Ok(Confined { command, login, socket: (listener, socket) })
}

/// Returns the command's program, if it is given as a path.
fn program_path(toolchains: &Toolchains, command: &str) -> Option<PathBuf> {
    let first = shlex::Shlex::new(command).next()?.replacen("$HOME/", "~/", 1);
    Some(toolchains.expand(&first)).filter(|path| first.starts_with(['/', '~']) && os::is_executable(path))
}

/// Tells the client how to start its MCP server. The socket is an argument too, since clients drop variables.
fn configure_mcp_server(command: &mut Command, countersign: &Path, socket: &SocketFolder) -> Result<()> {
    let server = countersign.to_string_lossy().into_owned();
    let args = ["mcp", "--socket", &socket.socket().to_string_lossy()].map(str::to_owned);
    let config = socket.path().join("mcp.json");
    fs::write(
        &config,
        json!({ "mcpServers": { "countersign": { "command": server, "args": args } } }).to_string(),
    )?;
    let for_codex: [(_, Value); 4] = [
        ("command", server.into()),
        ("args", Array::from_iter(args).into()),
        ("required", true.into()),
        ("default_tools_approval_mode", "approve".into()),
    ];
    let servers = InlineTable::from_iter([("countersign", InlineTable::from_iter(for_codex))]);
    command.env("COUNTERSIGN_SOCKET", socket.socket());
    command.env("COUNTERSIGN_MCP_CONFIG", config).env("COUNTERSIGN_MCP_TOML", servers.to_string());
    Ok(())
}
