//! Running programs, and keeping servers from outliving their tests.

use std::{
    env,
    ffi::OsStr,
    net::TcpListener,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::Mutex,
    sync::atomic::{AtomicU32, Ordering},
    thread,
    time::{Duration, Instant},
};

/// The timeout for every wait. Only a hang takes this long, even on a busy machine.
pub const TIMEOUT: Duration = Duration::from_secs(120);

/// A script that runs its arguments until its standard input closes, which happens however the test process
/// ends.
const WATCHDOG: &str = r#"
"$@" </dev/null &
read -r _
trap '' TERM
kill -s TERM -- "-$$"
wait
[ -z "$REMOVE_AFTERWARDS" ] || rm -rf "$REMOVE_AFTERWARDS"
"#;

/// A background program that ends, with its children, when this is dropped or the test process dies.
pub struct Service(Child);

impl Service {
    /// Starts `program` with an empty environment, and whatever `configure` adds: arguments,
    /// variables, output. A folder named by the variable `REMOVE_AFTERWARDS` is removed when it ends.
    pub fn start(program: impl AsRef<OsStr>, configure: impl FnOnce(&mut Command) -> &mut Command) -> Self {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WATCHDOG, "watch"]).arg(program).env_clear().stdout(Stdio::null());
        Self(configure(&mut command).stdin(Stdio::piped()).process_group(0).spawn().unwrap())
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        // Waiting closes its standard input first.
        let _ = self.0.wait();
    }
}

/// Polls until there is a value. `what` completes the message "gave up waiting for".
#[track_caller]
pub fn eventually<T>(what: &str, mut poll: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(answer) = poll() {
            return answer;
        }
        assert!(began.elapsed() < TIMEOUT, "gave up waiting for {what}");
        thread::sleep(Duration::from_millis(25));
    }
}

/// Runs a command that must succeed, and returns its standard output without its last line ending.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let name = format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>());
    let output = command.output().unwrap_or_else(|error| panic!("{name} did not start: {error}"));
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{name} failed: {stdout}{}", String::from_utf8_lossy(&output.stderr));
    stdout.trim_end_matches('\n').to_owned()
}

/// Finds a program on PATH. Panics if it is missing.
pub fn installed(name: &str) -> PathBuf {
    let path = env::var_os("PATH").unwrap();
    let found = env::split_paths(&path).map(|folder| folder.join(name)).find(|program| program.is_file());
    found.unwrap_or_else(|| panic!("{name} is not on PATH: scripts/test installs it"))
}

/// Returns the cargo profile folder of this test. Its executable is in `deps`, one folder below.
pub fn profile_folder() -> PathBuf {
    env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned()
}

/// Returns the path of a workspace binary, or of the one with that name in the folder that
/// `COUNTERSIGN_BINARIES` names.
pub fn built(name: &str) -> PathBuf {
    let binary = env::var_os("COUNTERSIGN_BINARIES").map_or_else(profile_folder, PathBuf::from).join(name);
    assert!(binary.is_file(), "{name} is not built: run scripts/test, or `cargo build --workspace` first");
    if env::var_os("COUNTERSIGN_BINARIES").is_none() {
        assert_fresh(&binary);
    }
    binary
}

/// Fails if a source file that cargo lists for the binary has changed since it was built.
fn assert_fresh(binary: &Path) {
    static CHECKED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    if CHECKED.lock().unwrap().iter().any(|checked| checked == binary) {
        return;
    }
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let dep_info = std::fs::read_to_string(binary.with_extension("d")).unwrap().replace("\\ ", "\0");
    let sources = dep_info.split_whitespace().skip(1).map(|path| PathBuf::from(path.replace('\0', " ")));
    for source in sources.filter(|source| !source.is_dir()) {
        assert!(
            modified(&source).is_some_and(|changed| Some(changed) <= modified(binary)),
            "{} is older than {}: run scripts/test, which builds it",
            binary.display(),
            source.display()
        );
    }
    CHECKED.lock().unwrap().push(binary.to_owned());
}

/// Returns a port that no other test is given. It lies below the ports that the kernel hands out, one of which
/// another program could take before the server binds it.
pub fn free_port() -> u16 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let start = std::process::id() % 20 * 1000;
    let next = || 10_000 + ((start + NEXT.fetch_add(1, Ordering::Relaxed)) % 20_000) as u16;
    std::iter::repeat_with(next).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}
