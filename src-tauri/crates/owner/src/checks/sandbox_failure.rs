//! Tells from a failed step's output whether the sandbox, and not the code, may be the cause.

use std::sync::LazyLock;

use countersign_model::regexes;
use countersign_sandbox::NetworkAccess;
use regex::Regex;

static NO_NETWORK: LazyLock<Regex> = LazyLock::new(|| {
    regexes::compile(
        r"(?i)could(?: not|n't) resolve host|EAI_AGAIN|getaddrinfo ENOTFOUND|ENETUNREACH|network is unreachable|failure in name resolution|UnknownHostException|nodename nor servname",
    )
});
static NO_LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    regexes::compile(
        r"(?i)\bE40[13]\b|ENEEDAUTH|\b40[13] (?:Unauthorized|Forbidden|Client Error)|no token found",
    )
});
static NO_DOCKER: LazyLock<Regex> =
    LazyLock::new(|| regexes::compile(r"(?i)connect to the Docker (?:daemon|API)|valid Docker environment"));
static READ_ONLY: LazyLock<Regex> =
    LazyLock::new(|| regexes::compile(r"(?i)read-only file system|\bEROFS\b"));

/// What a step had, or went without.
pub struct Conditions {
    pub network: NetworkAccess,
    /// Whether it is a set-up to which the owner's registry settings were not lent.
    pub lacks_registries: bool,
}

/// Returns the likely cause and the next step, if the output shows that the step met a limit of the sandbox.
pub fn explain(output: &str, Conditions { network, lacks_registries }: Conditions) -> Option<&'static str> {
    Some(if network == NetworkAccess::Off && NO_NETWORK.is_match(output) {
        "It tried the network, which the sandbox keeps from it. Download in the set-up command, or allow the network."
    } else if lacks_registries && NO_LOGIN.is_match(output) {
        "It was refused a download, and the sandbox has none of your logins. Lend it your registry settings."
    } else if NO_DOCKER.is_match(output) {
        "It tried to reach Docker, which the sandbox keeps from it. Leave those tests to CI."
    } else if READ_ONLY.is_match(output) {
        "It tried to write where the sandbox does not let it. It can write in its copy, in ~ and in $TMPDIR."
    } else {
        return None;
    })
}
