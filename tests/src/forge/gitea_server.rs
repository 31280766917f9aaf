//! A temporary Gitea on loopback, shared by the tests of one process.

use std::{
    env,
    fs::{self, File},
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::Command,
    sync::LazyLock,
};

use reqwest::{
    Method,
    blocking::{Client, RequestBuilder},
};
use serde_json::Value;

use crate::{
    Service, eventually,
    process::{free_port, installed, run},
};

/// The user who owns every repository and administers the server.
pub const ADMIN: &str = "acme";

/// The server's page size, set below what a client asks for, as an administrator might. It also makes a
/// second page cheap to fill.
pub const PAGE_SIZE: u32 = 5;

pub static SERVER: LazyLock<Server> = LazyLock::new(Server::start);

pub struct Server {
    pub url: String,
    /// The password of every user.
    pub password: String,
    client: Client,
    database: PathBuf,
    _process: Service,
}

impl Server {
    fn start() -> Self {
        let binary = env::var_os("GITEA_BIN").map_or_else(|| installed("gitea"), PathBuf::from);
        let scratch = tempfile::Builder::new().prefix("countersign-gitea-").tempdir().unwrap();
        let folder = scratch.path();
        let port = free_port();
        let user = SystemUser::unprivileged();
        fs::write(folder.join("app.ini"), configuration(folder, port, &user.name)).unwrap();
        for path in [folder, &folder.join("app.ini")] {
            chown(path, Some(user.id), Some(user.group)).unwrap();
        }

        let password: String = std::iter::repeat_with(fastrand::alphanumeric).take(24).collect();
        run(user.configure_command(folder, &mut Command::new(&binary)).arg("migrate"));
        run(user
            .configure_command(folder, &mut Command::new(&binary))
            .args(["admin", "user", "create", "--admin", "--must-change-password=false"])
            .args(["--username", ADMIN, "--email", "acme@example.invalid", "--password", &password]));

        let log = File::create(folder.join("gitea.log")).unwrap();
        let process = Service::start(&binary, |gitea| {
            user.configure_command(folder, gitea).arg("web").env("REMOVE_AFTERWARDS", folder);
            gitea.stdout(log.try_clone().unwrap()).stderr(log)
        });
        let folder = scratch.keep();
        let log = folder.join("gitea.log");

        let client = super::client();
        let url = format!("http://127.0.0.1:{port}");
        eventually(&format!("Gitea, which logs to {}", log.display()), || {
            client.get(format!("{url}/api/healthz")).send().ok()?.error_for_status().ok()
        });
        Self { url, password, client, database: folder.join("gitea.db"), _process: process }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client
            .request(method, format!("{}/api/v1{path}", self.url))
            .basic_auth(ADMIN, Some(&self.password))
    }

    /// Only Gitea's settings page can verify a key, and an unverified one signs nothing.
    pub fn mark_key_verified(&self, id: i64) {
        let database = rusqlite::Connection::open(&self.database).unwrap();
        database.busy_timeout(crate::process::TIMEOUT).unwrap();
        database.execute("UPDATE public_key SET verified = 1 WHERE id = ?", [id]).unwrap();
    }

    /// Calls the API as the administrator. Panics on failure.
    pub fn api(&self, method: Method, path: &str, body: Value) -> Value {
        let response = self.request(method, path).json(&body).send().unwrap();
        let status = response.status();
        let text = response.text().unwrap();
        assert!(status.is_success(), "Gitea answered {path} with {status}: {text}");
        if text.is_empty() { Value::Null } else { serde_json::from_str(&text).unwrap() }
    }
}

struct SystemUser {
    name: String,
    id: u32,
    group: u32,
}

impl SystemUser {
    /// Returns the current user, or `nobody` for root, because Gitea refuses to run as root.
    fn unprivileged() -> Self {
        let root = rustix::process::geteuid().is_root();
        let query_id = |flag| run(Command::new("id").arg(flag).args(root.then_some("nobody")));
        Self {
            name: query_id("-un"),
            id: query_id("-u").parse().unwrap(),
            group: query_id("-g").parse().unwrap(),
        }
    }

    fn configure_command<'a>(&self, folder: &Path, gitea: &'a mut Command) -> &'a mut Command {
        gitea.uid(self.id).gid(self.group).current_dir(folder).arg("--config").arg(folder.join("app.ini"));
        gitea
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap())
            .env("HOME", folder)
            .env("USER", &self.name)
            // Each push starts Gitea three times as a hook, and half of its startup is garbage collection.
            .env("GOGC", "400")
    }
}

/// Returns Gitea's `app.ini`, with everything that would reach beyond this machine turned off.
fn configuration(folder: &Path, port: u16, user: &str) -> String {
    let folder = folder.display();
    format!(
        "RUN_USER = {user}
WORK_PATH = {folder}
[server]
DOMAIN = 127.0.0.1
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
LFS_START_SERVER = true
GRACEFUL_HAMMER_TIME = 1s
[database]
DB_TYPE = sqlite3
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[api]
MAX_RESPONSE_ITEMS = {PAGE_SIZE}
DEFAULT_PAGING_NUM = {PAGE_SIZE}
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[service]
DISABLE_REGISTRATION = true
[repository]
DISABLE_MIGRATIONS = true
DEFAULT_REPO_UNITS = repo.code,repo.issues,repo.pulls
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[openid]
ENABLE_OPENID_SIGNIN = false
[mailer]
ENABLED = false
[mirror]
ENABLED = false
[actions]
DEFAULT_ACTIONS_URL = self
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"
    )
}
