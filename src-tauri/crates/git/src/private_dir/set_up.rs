//! Fills the private directory from the clone.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use countersign_model::Result;
use countersign_system::os;

use super::{
    PrivateGitDir, REBASE_FOLDERS, STATE_FILES, Synced,
    config::{Settings, config_text},
    files::Untrusted,
    quarantine::Quarantine,
    refs,
};

/// What an earlier sandbox's unfinished work needs. All else is made afresh.
const KEPT: [&str; 4] = ["objects", "lfs", "worktrees", "logs"];

impl PrivateGitDir {
    /// Fills the directory. Inside, it is at `seen_at`, and the clone's objects are in `objects`.
    pub fn set_up(
        &mut self,
        (seen_at, objects): (&Path, &Path),
        settings: &Settings,
        more: Vec<(String, String)>,
    ) -> Result<()> {
        let outside = Untrusted::open(&self.checkout.git_dir)?;
        let worktrees = outside.names_in(Path::new("worktrees"));
        let refs = refs::read_outside(&self.checkout)?;
        self.drop_outdated_rebase(&refs)?;
        self.clear(&worktrees)?;
        let write = |name: &Path, content: &[u8]| self.inside.replace(name, Some(content));
        let copy = |name: &Path| outside.read(name)?.map_or(Ok(()), |content| write(name, &content));

        let packed =
            refs.iter().filter(|(name, _)| *name != "HEAD").map(|(name, value)| format!("{value} {name}\n"));
        write(Path::new("packed-refs"), packed.collect::<String>().as_bytes())?;
        ["refs/heads", "refs/tags"].iter().try_for_each(|name| fs::create_dir_all(self.path().join(name)))?;
        write(Path::new("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        for remote in outside.names_in(Path::new("refs/remotes")) {
            copy(&Path::new("refs/remotes").join(remote).join("HEAD"))?;
        }
        for name in ["HEAD", "shallow", "info/exclude", "info/attributes"] {
            copy(Path::new(name))?;
        }
        for name in &worktrees {
            let folder = Path::new("worktrees").join(name);
            ["HEAD", "gitdir"].iter().try_for_each(|file| copy(&folder.join(file)))?;
            write(&folder.join("commondir"), b"../..\n")?;
            write(&folder.join("locked"), b"It is outside the sandbox.\n")?;
        }
        write(
            &self.own.join("HEAD"),
            format!("{}\n", refs.get("HEAD").map_or("", String::as_str)).as_bytes(),
        )?;
        let reflog = outside.read_text(&self.own.join("logs/HEAD"))?.unwrap_or_default();
        write(&self.own.join("logs/HEAD"), reflog.as_bytes())?;
        for hook in fs::read_dir(self.checkout.git_dir.join("hooks")).into_iter().flatten().flatten() {
            if os::is_executable(&hook.path()) && hook.path().extension().is_none_or(|it| it != "sample") {
                fs::create_dir_all(self.path().join("hooks"))?;
                fs::copy(hook.path(), self.path().join("hooks").join(hook.file_name()))?;
            }
        }

        let mut config = settings.shareable();
        for (key, name) in [("core.excludesfile", "ignore"), ("core.attributesfile", "attributes")] {
            if let Some(content) = global_file(settings.get(key), name).and_then(|file| fs::read(file).ok()) {
                write(&Path::new("info").join(format!("global-{name}")), &content)?;
                config.push((key.to_owned(), format!("{}/info/global-{name}", seen_at.display())));
            }
        }
        let is_bare = self.own != Path::new("") && settings.get("core.bare") == Some("true");
        let fixed = [("core.bare", &*is_bare.to_string()), ("gc.auto", "0"), ("maintenance.auto", "false")]
            .map(|(key, value)| (key.to_owned(), value.to_owned()));
        config.extend(fixed.into_iter().chain(more));
        write(Path::new("config"), config_text(&config).as_bytes())?;

        self.copy_index_in(None, &Quarantine::new(&self.home, &self.checkout, &self.inside)?)?;
        self.synced = Synced {
            refs,
            other_worktrees: worktrees,
            copied_reflog: reflog.lines().count(),
            ..Synced::default()
        };
        self.sync_state_files()?;
        self.save()
    }

    fn clear(&self, real_worktrees: &[String]) -> Result<()> {
        let mut stale: Vec<PathBuf> = Vec::new();
        for name in self.inside.names_in(Path::new(".")) {
            let is_folder = self.path().join(&name).symlink_metadata()?.is_dir();
            if !(is_folder && KEPT.iter().chain(&REBASE_FOLDERS).any(|kept| *kept == name)) {
                stale.push(name.into());
            }
        }
        for name in self.inside.names_in(Path::new("worktrees")) {
            let folder = Path::new("worktrees").join(&name);
            let is_listed_only =
                self.inside.has(&folder.join("locked")) && !self.inside.has(&folder.join("index"));
            stale.extend(
                (folder != self.own && (is_listed_only || real_worktrees.contains(&name))).then_some(folder),
            );
        }
        stale.extend(["index"].iter().chain(&STATE_FILES).map(|name| self.own.join(name)));
        stale.push("objects/info".into());
        stale.iter().try_for_each(|name| self.inside.remove(name))
    }
}

/// Returns the owner's global ignore or attributes file: the one that is set, else git's default.
fn global_file(setting: Option<&str>, name: &str) -> Option<PathBuf> {
    let home = env::home_dir()?;
    Some(match setting {
        Some(path) => home.join(path.strip_prefix("~/").unwrap_or(path)),
        None => {
            env::var_os("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from).join("git").join(name)
        }
    })
}
