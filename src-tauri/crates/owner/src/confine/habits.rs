//! What sends an agent's `git push`, `git fetch`, `gh` and `glab` to its socket.

use std::{fs, os::unix::fs::PermissionsExt, path::Path};

use countersign_model::{Code, Result};
use countersign_system::program;

/// On macOS the private git directory cannot take the place of `.git`, so git is pointed at it: for a command whose
/// folder, after its `-C` options, belongs to the checkout itself.
const GIT_REDIRECT: &str = r#"folder() { while [ $# -gt 1 ]; do case $1 in -C) cd "$2" ;; -c) ;; *) break ;; esac; shift 2; done; pwd -P; }
at=$(folder "$@" 2>/dev/null)
while [ -n "$at" ] && [ ! -e "$at/.git" ]; do at=${at%/*}; done
if [ "$at" = "$root" ] && [ -z "$GIT_DIR" ]; then
  case $1 in init | clone) ;; *) export GIT_DIR="$git_dir" GIT_WORK_TREE="$root" ;; esac
fi
exec "$git" "$@"
"#;

/// Returns the git settings that send these remotes, each a name and an address, through the socket.
pub fn git_settings(socket: &Path, remotes: &[(String, String)]) -> Result<Vec<(String, String)>> {
    let mut settings = vec![
        // Git finds a remote helper as it finds any subcommand, so no second program has to be installed.
        ("alias.remote-countersign".to_owned(), format!("!{} git-remote", command(socket)?)),
        // No branch ever gets an upstream from a push.
        ("push.default".to_owned(), "current".to_owned()),
    ];
    for (name, url) in remotes {
        let bare = url.trim_end_matches('/').trim_end_matches(".git");
        settings.push((format!("remote.{name}.vcs"), "countersign".to_owned()));
        settings.push((format!("url.countersign::{bare}.pushInsteadOf"), bare.to_owned()));
    }
    Ok(settings)
}

/// Writes `countersign`, `gh` and `glab` into a folder that comes first on the sandbox's PATH.
pub fn write_programs(folder: &Path, socket: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    let command = command(socket)?;
    let scripts = [
        ("gh", format!("{command} gh")),
        ("glab", format!("{command} glab")),
        ("countersign", quoted(&program::path()?)?),
    ];
    scripts
        .iter()
        .try_for_each(|(name, start)| write_script(&folder.join(name), &format!("exec {start} \"$@\"\n")))
}

pub fn write_git_redirect(folder: &Path, git: &Path, root: &Path, git_dir: &Path) -> Result<()> {
    let paths = format!("git={} root={} git_dir={}", quoted(git)?, quoted(root)?, quoted(git_dir)?);
    write_script(&folder.join("git"), &format!("{paths}\n{GIT_REDIRECT}"))
}

fn write_script(file: &Path, commands: &str) -> Result<()> {
    fs::write(file, format!("#!/bin/sh\n{commands}"))?;
    Ok(fs::set_permissions(file, fs::Permissions::from_mode(0o755))?)
}

fn command(socket: &Path) -> Result<String> {
    Ok(format!("{} --socket {}", quoted(&program::path()?)?, quoted(socket)?))
}

pub fn quoted(path: &Path) -> Result<String> {
    let word = path.to_str().and_then(|path| shlex::try_quote(path).ok());
    word.map(Into::into).ok_or_else(|| {
        Code::InvalidPath
            .because(format!("The path {} is not UTF-8.", path.display()))
            .hint("Use another folder.")
    })
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn git_is_pointed_at_the_private_directory_in_the_checkout_alone() {
        let scratch = tempfile::tempdir().unwrap();
        let at = |name: &str| scratch.path().canonicalize().unwrap().join(name);
        for folder in ["clone/.git", "clone/src", "clone/vendor/.git", "other"] {
            fs::create_dir_all(at(folder)).unwrap();
        }
        write_script(&at("real"), "printf %s \"$GIT_DIR\"").unwrap();
        write_git_redirect(&at(""), &at("real"), &at("clone"), Path::new("/private")).unwrap();
        let git_dir = |folder: &str, args: &[&str]| {
            Command::new("sh").arg(at("git")).args(args).current_dir(at(folder)).output().unwrap().stdout
        };

        assert_eq!(git_dir("clone/src", &["status"]), b"/private");
        assert_eq!(git_dir("other", &["-c", "a.b=c", "-C", "../clone", "status"]), b"/private");
        assert_eq!([git_dir("clone/vendor", &["status"]), git_dir("clone", &["clone", "x"])], [b"", b""]);
    }
}
