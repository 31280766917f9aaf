//! Network settings for a web address. The API client and git share them, so they behave alike.

use std::{env, io::Write, sync::LazyLock, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use countersign_git::command::Git;
use countersign_journal::Home;
use countersign_model::{Code, Error, Result, account::Host, regexes, text};
use regex::Regex;
use reqwest::{Certificate, blocking::Client, redirect};
use tempfile::NamedTempFile;
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// The timeout for one API call, and for a transfer that has stalled.
pub(crate) const RESPONSE_TIMEOUT: Duration = Duration::from_secs(45);

pub const UNTRUSTED_HINT: &str = "If a private authority issued the certificate, add that authority for this host: \
    under Repositories, or with `countersign owner host`.";

pub struct Network {
    loopback: bool,
    /// The host's further authorities, and a file for git of those and the system's.
    ca: Option<(Vec<Certificate>, NamedTempFile)>,
}

impl Network {
    /// Loads the settings for an address. Refuses an address to which a token would travel unencrypted,
    /// unless the owner has allowed that.
    pub fn to(home: &Home, address: &str) -> Result<Self> {
        let url = parse(address)?;
        let host: Host = home.journal.find(&host_name(address)?)?.unwrap_or_default();
        let loopback = match url.host() {
            Some(url::Host::Ipv4(ip)) => ip.is_loopback(),
            Some(url::Host::Ipv6(ip)) => ip.is_loopback(),
            name => name == Some(url::Host::Domain("localhost")),
        };
        if url.scheme() == "http" && !loopback && !host.plain_http {
            return Err(Code::InvalidArgument
                .because(format!("{} is plain http, which would expose the token.", url.authority()))
                .hint("Use its https address, or allow plain http for that host: under Repositories, or with `countersign owner host`."));
        }
        let ca = host.ca.map(|pem| {
            let mut file = NamedTempFile::new_in(home.scratch_folder())?;
            // Git takes such a file in place of the system's, and LFS content often goes to another host.
            file.write_all((system_authorities() + &pem).as_bytes())?;
            Result::<_>::Ok((parse_certificates(&pem)?, file))
        });
        Ok(Self { loopback, ca: ca.transpose()? })
    }

    /// Builds the HTTP client. It follows no redirect, so a token goes to the host that it belongs to and no
    /// other.
    #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but builds in seconds")]
    pub fn client(&self) -> Result<Client> {
        // An error means that it is installed already.
        let _ = rustls::crypto::ring::default_provider().install_default();
        let builder = Client::builder()
            .user_agent(concat!("Countersign/", env!("CARGO_PKG_VERSION")))
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(RESPONSE_TIMEOUT)
            .tls_certs_merge(self.ca.iter().flat_map(|(certificates, _)| certificates.clone()));
        let builder = if self.loopback { builder.no_proxy() } else { builder };
        builder
            .build()
            .map_err(|error| Code::Unreachable.because(format!("HTTPS cannot be set up: {error}.")))
    }

    /// Applies the same redirect, timeout, certificate and proxy settings to git.
    pub fn configure(&self, git: Git) -> Git {
        let mut git = git
            .config("protocol.https.allow", "always")
            .config("protocol.http.allow", "always")
            .config("http.followRedirects", "false")
            .config("http.lowSpeedLimit", "1")
            .config("http.lowSpeedTime", RESPONSE_TIMEOUT.as_secs().to_string());
        // Git reads some of these under other names than the API client does.
        let trust = [("SSL_CERT_FILE", "GIT_SSL_CAINFO"), ("SSL_CERT_DIR", "GIT_SSL_CAPATH")];
        // git-lfs knows no ALL_PROXY, so it stands in for the others, unless they are set too.
        let proxies = [("all_proxy", "http_proxy"), ("all_proxy", "https_proxy")];
        let proxies =
            proxies.into_iter().chain(["http_proxy", "https_proxy", "no_proxy"].map(|name| (name, name)));
        for (variable, git_variable) in trust.into_iter().chain(proxies.filter(|_| !self.loopback)) {
            if let Some(value) = env::var_os(variable.to_uppercase()).or_else(|| env::var_os(variable)) {
                git = git.env(git_variable, value);
            }
        }
        self.ca.iter().fold(git, |git, (_, file)| git.env("GIT_SSL_CAINFO", file.path()))
    }
}

/// Normalizes a provider's web address: no credentials, no default port, no slash at the end.
pub fn web_address(typed: &str) -> Result<String> {
    let typed = typed.trim();
    let url = parse(&if typed.contains("://") { typed.to_owned() } else { format!("https://{typed}") })?;
    let origin = match url.origin().ascii_serialization() {
        origin if origin == "https://www.github.com" => "https://github.com".to_owned(),
        origin => origin,
    };
    Ok(format!("{origin}{}", url.path().trim_end_matches('/')))
}

/// Returns the name that identifies an address's [`Host`].
pub fn host_name(address: &str) -> Result<String> {
    Ok(parse(address)?.authority().to_owned())
}

/// Extracts the certificates of a PEM file, and nothing else of it: such a file often holds a private key
/// too.
pub fn certificates_in(pem: &str) -> Result<String> {
    static BLOCK: LazyLock<Regex> =
        LazyLock::new(|| regexes::compile(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----"));
    let blocks: String = BLOCK.find_iter(pem).map(|block| block.as_str().replace('\r', "") + "\n").collect();
    let ca = Some((parse_certificates(&blocks)?, NamedTempFile::new()?));
    Network { loopback: true, ca }.client().map_err(|_| no_certificate())?;
    Ok(blocks)
}

/// Returns the system's certificate authorities as PEM.
fn system_authorities() -> String {
    let block = |der: &[u8]| {
        // 48 bytes make one line of 64 characters.
        let lines: String = der.chunks(48).map(|part| BASE64_STANDARD.encode(part) + "\n").collect();
        format!("-----BEGIN CERTIFICATE-----\n{lines}-----END CERTIFICATE-----\n")
    };
    rustls_native_certs::load_native_certs().certs.iter().map(|der| block(der)).collect()
}

fn parse_certificates(pem: &str) -> Result<Vec<Certificate>> {
    Certificate::from_pem_bundle(pem.as_bytes())
        .ok()
        .filter(|found| !found.is_empty())
        .ok_or_else(no_certificate)
}

fn no_certificate() -> Error {
    Code::InvalidArgument
        .because("This holds no usable certificate.")
        .hint("Give the authority's certificate as PEM, which starts with -----BEGIN CERTIFICATE-----.")
}

fn parse(address: &str) -> Result<Url> {
    Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        Code::InvalidArgument
            .because(format!("{} is not a web address.", text::quoted(address)))
            .hint("Give the address that a browser opens, such as https://codeberg.org.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_has_one_spelling() {
        for typed in ["Example.org/git/", " https://example.org:443/git", "https://me:pw@example.org/git?x#y"]
        {
            assert_eq!(web_address(typed).unwrap(), "https://example.org/git");
        }
        assert_eq!(web_address("www.github.com").unwrap(), "https://github.com");
        assert_eq!(web_address("ssh://example.org").unwrap_err().code, Code::InvalidArgument);
    }
}
