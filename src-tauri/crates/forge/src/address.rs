//! Parses a remote's URL, in each of the forms that people write.

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

use countersign_model::{Code, Result, regexes, text};
use countersign_system::os;
use regex::Regex;
use url::Url;

#[derive(Clone, Debug, PartialEq)]
pub enum Address {
    Web(Url),
    /// `written` is kept whole, since `host:path` and `ssh://host/path` start from different folders.
    Ssh {
        written: String,
        host: String,
        path: String,
    },
    Folder(PathBuf),
}

impl Address {
    /// Parses a remote's URL. A relative path starts at `root`. Credentials in a web address are dropped.
    pub fn parse(written: &str, root: &Path) -> Result<Self> {
        static SSH: LazyLock<Regex> = LazyLock::new(|| {
            regexes::compile(
                r"(?x) ^(?: (?:git\+)?ssh:// (?:\w[\w.+-]*@)? (?<a>\w[\w.-]*|\[[\da-fA-F:]+\]) (?::\d+)? /
                          | (?:\w[\w.+-]*@)? (?<b>\w[\w.-]*) : )
                        (?<path>/?[^:/\s-][^\n]*)$",
            )
        });
        let folder = |path: PathBuf| {
            // Git tries the name with `.git` too.
            let found = path.canonicalize().or_else(|_| path.with_added_extension("git").canonicalize());
            Ok(Self::Folder(found.unwrap_or(path)))
        };
        if let Some(parts) = SSH.captures(written) {
            let host = parts.name("a").or(parts.name("b")).map_or("", |host| host.as_str());
            return Ok(Self::Ssh { written: written.into(), host: host.into(), path: parts["path"].into() });
        }
        match Url::parse(written) {
            Ok(mut url) if matches!(url.scheme(), "http" | "https") => {
                let _ = url.set_username("");
                let _ = url.set_password(None);
                url.set_query(None);
                return Ok(Self::Web(url));
            }
            Ok(url) if url.scheme() == "file" => {
                if let Ok(path) = url.to_file_path() {
                    return folder(path);
                }
            }
            Err(_) if !written.split('/').next().unwrap_or_default().contains(':') => {
                return folder(root.join(written));
            }
            _ => {}
        }
        Err(Code::UnsupportedRepository
            .because(format!("Countersign cannot push to {}.", text::quoted(written)))
            .hint("Give the remote an https address, an SSH address or a folder."))
    }

    /// Returns the address in the form that git takes.
    pub fn url(&self) -> String {
        match self {
            Self::Web(url) => url.to_string(),
            Self::Ssh { written, .. } => written.clone(),
            Self::Folder(path) => path.display().to_string(),
        }
    }

    /// Returns whether both name one repository. Only a provider is known to ignore letter case.
    pub fn same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Folder(one), Self::Folder(other)) => one == other,
            (Self::Folder(_), _) | (_, Self::Folder(_)) => false,
            (Self::Web(one), Self::Web(url)) => one.origin() == url.origin() && self.path() == other.path(),
            _ => self.path() == other.path() && self.host() == other.host(),
        }
    }

    /// Returns the repository's path on the provider at `web_address`, if it is there.
    pub fn path_on(&self, web_address: &str) -> Option<&str> {
        let provider = Url::parse(web_address).ok()?;
        match self {
            Self::Web(url) if url.origin() == provider.origin() => self.path_below(provider.path()),
            Self::Ssh { .. } if self.host().as_deref() == provider.host_str() => Some(self.path()),
            _ => None,
        }
    }

    /// Returns the path after the folder that a provider is installed in.
    fn path_below(&self, install: &str) -> Option<&str> {
        let install = install.trim_matches('/');
        let (start, rest) = self.path().split_at_checked(install.len())?;
        let rest = if install.is_empty() { Some(rest) } else { rest.strip_prefix('/') };
        rest.filter(|_| start.eq_ignore_ascii_case(install))
    }

    pub fn path(&self) -> &str {
        let path = match self {
            Self::Web(url) => url.path(),
            Self::Ssh { path, .. } => path,
            Self::Folder(_) => "",
        };
        let path = path.trim_matches('/');
        path.strip_suffix(".git").unwrap_or(path)
    }

    /// Returns the scheme, host and port at which a provider would serve it.
    pub fn web_origin(&self) -> Option<String> {
        match self {
            Self::Web(url) => Some(url.origin().ascii_serialization()),
            _ => self.host().map(|host| format!("https://{host}")),
        }
    }

    pub fn host(&self) -> Option<String> {
        match self {
            Self::Web(url) => url.host_str().map(str::to_owned),
            Self::Ssh { host, .. } => Some(resolve_ssh_alias(host).unwrap_or_else(|| host.to_lowercase())),
            Self::Folder(_) => None,
        }
    }
}

/// Resolves a host alias through the owner's SSH configuration. This opens no connection.
fn resolve_ssh_alias(alias: &str) -> Option<String> {
    let output = os::program("ssh").args(["-G", "--", alias]).output().ok()?;
    let output = String::from_utf8_lossy(&output.stdout);
    let host = output.lines().find_map(|line| line.strip_prefix("hostname "))?.to_lowercase();
    // The providers' own hosts for SSH through port 443.
    Some(match host.as_str() {
        "ssh.github.com" => "github.com".into(),
        "altssh.gitlab.com" => "gitlab.com".into(),
        _ => host,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(written: &str) -> Address {
        Address::parse(written, Path::new("/clones/shop")).unwrap()
    }

    #[test]
    fn each_spelling_names_the_same_repository() {
        for written in [
            "https://forge.example/acme/shop.git",
            "https://me:secret@FORGE.example:443/acme/shop/",
            "git@forge.example:acme/shop.git",
            "forge.example:/acme/shop",
            "ssh://git@Forge.Example:2222/acme/shop.git",
        ] {
            assert_eq!(parsed(written).path_on("https://forge.example"), Some("acme/shop"), "{written}");
            assert!(parsed(written).same_as(&parsed("https://forge.example/acme/shop")), "{written}");
            assert!(!parsed(written).url().contains("secret"));
        }
    }

    #[test]
    fn a_provider_in_a_folder_is_told_from_its_neighbours() {
        let on = |written| parsed(written).path_on("https://example.org/git").map(str::to_owned);
        assert_eq!(on("https://example.org/git/a/b/c.git").as_deref(), Some("a/b/c"));
        assert_eq!(on("git@example.org:a/b.git").as_deref(), Some("a/b"));
        for other in
            ["https://example.org/gitx/a/b", "https://example.org:8443/git/a/b", "http://example.org/git/a/b"]
        {
            assert_eq!(on(other), None, "{other}");
        }
    }

    #[test]
    fn folders_start_at_the_clone() {
        assert_eq!(parsed("sub/a:b.git"), Address::Folder("/clones/shop/sub/a:b.git".into()));
        assert_eq!(parsed("file:///srv/a%20b.git"), Address::Folder("/srv/a b.git".into()));
    }

    #[test]
    fn what_git_would_run_or_take_as_an_option_is_refused() {
        for written in
            ["ext::sh -c x", "-oProxyCommand=x:y", "ssh://-oProxyCommand=x/y", "host:-x", "git://h/x"]
        {
            assert!(Address::parse(written, Path::new("/")).is_err(), "{written}");
        }
    }
}
