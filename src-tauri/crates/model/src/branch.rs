//! Branch names: what git allows, and the owner's template for a change set's own.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use specta::Type;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::{ChangeSetId, Code, Result, message::Message, regexes, secret, text};

const DEFAULT_PREFIX: &str = "countersign/";
/// What follows the prefix in the default template.
const DEFAULT_ENDING: &str = "change-set-{id}";
const PLACEHOLDERS: [&str; 6] = ["id", "short_id", "title", "ticket", "local_branch", "login"];
/// Git keeps a ref in a file of that name, and a suffix needs room too.
const MAX_NAME_BYTES: usize = 200;
const MAX_SLUG_BYTES: usize = 48;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"\{([^{}]*)\}"));

/// The owner's pattern for the names of new branches, such as `{login}/{ticket}-{title}`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct BranchTemplate(String);

/// What a template's placeholders stand for.
pub struct BranchFacts<'a> {
    pub id: ChangeSetId,
    pub message: &'a Message,
    /// The checkout's branch, unless that is the target or there is none.
    pub local_branch: Option<&'a str>,
    pub login: &'a str,
}

impl Default for BranchTemplate {
    fn default() -> Self {
        Self(format!("{DEFAULT_PREFIX}{DEFAULT_ENDING}"))
    }
}

impl BranchTemplate {
    /// Validates a template. An empty one is the default.
    pub fn new(written: &str) -> Result<Self> {
        let written = written.trim();
        if written.is_empty() {
            return Ok(Self::default());
        }
        let invalid = |why: String| {
            Err(Code::InvalidArgument.because(why).hint(
                "Write it like {login}/{ticket}-{title}. It can also have {id}, {short_id} and {local_branch}.",
            ))
        };
        let names: Vec<_> =
            PLACEHOLDER.find_iter(written).map(|found| found.as_str().trim_matches(['{', '}'])).collect();
        let filled = PLACEHOLDER.replace_all(written, "x");
        if let Some(unknown) = names.iter().find(|name| !PLACEHOLDERS.contains(name)) {
            invalid(format!("A branch template has no placeholder {}.", text::quoted(unknown)))
        } else if written.len() > 120 || filled.contains(['{', '}']) || !is_own_branch_name(&filled) {
            invalid(format!("No branch's name can be made from {}.", text::quoted(written)))
        } else if names.iter().all(|name| *name == "login") {
            invalid(format!("{} would give every change the same branch.", text::quoted(written)))
        } else {
            Ok(Self(written.to_owned()))
        }
    }

    /// Returns the default template with another prefix.
    pub fn with_prefix(prefix: &str) -> Result<Self> {
        Self::new(&format!("{}{DEFAULT_ENDING}", prefix.trim())).map_err(|_| {
            Code::InvalidArgument
                .because(format!("No branch's name can start with {}.", text::quoted(prefix)))
                .hint("Give a prefix such as countersign/.")
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns what every name starts with.
    pub fn prefix(&self) -> &str {
        let fixed = self.0.strip_suffix(DEFAULT_ENDING).unwrap_or(&self.0);
        fixed.split('{').next().unwrap_or_default()
    }

    /// Returns the name of a change set that has no version yet.
    pub fn first_name(&self, id: ChangeSetId) -> String {
        let is_prefixed = self.0 == format!("{}{DEFAULT_ENDING}", self.prefix());
        format!("{}change-set-{id}", if is_prefixed { self.prefix() } else { DEFAULT_PREFIX })
    }

    /// Whether an agent could make a name start as it likes, as with `release/`.
    pub fn leaves_name_to_agent(&self) -> bool {
        let chosen = PLACEHOLDER.replace_all(&self.0, |found: &Captures| {
            if matches!(&found[1], "title" | "ticket" | "local_branch") { "" } else { "x" }
        });
        self.0.starts_with("{local_branch}") || !chosen.contains(char::is_alphanumeric)
    }

    /// Fills the template in. A placeholder with no value goes with its separator, and a name that would then say
    /// nothing of the change ends in its short id.
    pub fn render(&self, facts: &BranchFacts) -> String {
        static SEPARATORS: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"[-_./]*\x00[-_./\x00]*"));
        let ticket = facts.local_branch.and_then(|branch| ticket_in(&branch.to_uppercase()));
        let ticket = ticket.or_else(|| ticket_in(&secret::mask(facts.message.as_str()))).unwrap_or_default();
        let mut title = secret::mask(facts.message.title());
        if !ticket.is_empty() && self.0.contains("{ticket}") {
            title = title.replace(&ticket, "");
        }
        let mut is_distinct = false;
        let filled = PLACEHOLDER.replace_all(&self.0, |found: &Captures| {
            let value = match &found[1] {
                "id" => facts.id.to_string(),
                "short_id" => short_id(facts.id),
                "title" => slug(&title),
                "ticket" => ticket.clone(),
                "local_branch" => facts.local_branch.map(path_slug).unwrap_or_default(),
                "login" => path_slug(facts.login),
                _ => found[0].to_owned(),
            };
            is_distinct |= !value.is_empty() && &found[1] != "login";
            if value.is_empty() { "\0".to_owned() } else { value }
        });
        let filled =
            if is_distinct { filled.into_owned() } else { format!("{filled}-{}", short_id(facts.id)) };
        let joined = SEPARATORS.replace_all(
            &filled,
            |found: &Captures| {
                if found[0].contains('/') { "/" } else { "-" }
            },
        );
        let name = joined.trim_matches(['/', '-']);
        let is_usable = is_own_branch_name(name) && id_in(name).is_none_or(|id| id == facts.id);
        if is_usable { name.to_owned() } else { self.first_name(facts.id) }
    }

    /// Returns the name that a typical change would get.
    pub fn example(&self, login: &str) -> Result<String> {
        Ok(self.render(&BranchFacts {
            id: "3f2a9c1e-7b4d-4e8a-9c55-0d6e1f2a3b4c".parse()?,
            message: &Message::new("Retry when the bank is busy")?,
            local_branch: Some("PAY-212-retries"),
            login,
        }))
    }
}

pub fn short_id(id: ChangeSetId) -> String {
    id.to_string().chars().take(8).collect()
}

/// Returns the first key of an issue tracker, such as PAY-212. Names of standards have the same form.
fn ticket_in(text: &str) -> Option<String> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile(
            r"(?:^|[^A-Za-z0-9-])([A-Z][A-Z0-9]{1,9})-([0-9]{1,7})(?:$|[^A-Za-z0-9.]|\.(?:\s|$))",
        )
    });
    const NOT_PROJECTS: [&str; 12] =
        ["UTF", "SHA", "ISO", "RFC", "CVE", "AES", "PEP", "HTTP", "TLS", "X86", "RELEASE", "PATCH"];
    let mut keys = KEY.captures_iter(text).filter(|found| !NOT_PROJECTS.contains(&&found[1]));
    keys.next().map(|found| format!("{}-{}", &found[1], &found[2]))
}

/// Returns the first words of a title in lower-case ASCII, joined by hyphens.
fn slug(title: &str) -> String {
    let plain: String = title.nfkd().filter(|c| !is_combining_mark(*c) && !"'’".contains(*c)).collect();
    let mut slug = String::new();
    for word in
        plain.to_lowercase().split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
    {
        if !slug.is_empty() && slug.len() + word.len() >= MAX_SLUG_BYTES {
            break;
        }
        slug += &format!("-{word:.MAX_SLUG_BYTES$}");
    }
    slug.trim_start_matches('-').to_owned()
}

/// Replaces what a shell or a CI script could take for more than a name.
fn path_slug(name: &str) -> String {
    let words: Vec<_> = name
        .split(|c: char| !c.is_alphanumeric() && !"._/-".contains(c))
        .filter(|word| !word.is_empty())
        .collect();
    secret::mask(&words.join("-"))
}

/// Returns the change set that a default name belongs to, in this home or in a colleague's.
pub fn id_in(name: &str) -> Option<ChangeSetId> {
    name.rsplit_once("change-set-")?.1.parse().ok()
}

pub fn is_branch_name(name: &str) -> bool {
    !name.starts_with('-')
        && !name.contains('\0')
        && gix_validate::reference::name(format!("refs/heads/{name}").as_str().into()).is_ok()
}

/// Whether a change set's branch may have this name. Git allows some that it would then take for something else.
pub fn is_own_branch_name(name: &str) -> bool {
    let first = name.split('/').next().unwrap_or_default().to_lowercase();
    is_branch_name(name)
        && name.len() <= MAX_NAME_BYTES
        && text::visible(name) == name
        && !matches!(&*first, "head" | "@" | "refs" | "heads" | "tags" | "remotes" | "origin")
        && !(name.len() == 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Whether a repository cannot have both branches: they differ only in letter case, which a Mac cannot tell, or one
/// is a folder of the other.
pub fn collide(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|name| format!("{}/", name.to_lowercase()));
    one.starts_with(&other) || other.starts_with(&one)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_is_filled_in_and_what_has_no_value_leaves_no_gap() {
        let id = "3f2a9c1e-7b4d-4e8a-9c55-0d6e1f2a3b4c".parse().unwrap();
        for (template, message, local_branch, name) in [
            (
                "{login}/{ticket}-{title}",
                "PAY-212: Don't charge Zoë twice",
                None,
                "ana/PAY-212-dont-charge-zoe-twice",
            ),
            ("{login}/{ticket}-{title}", "Read UTF-8", None, "ana/read-utf-8"),
            ("{ticket}/{title}", "Retry\n\nFor OPS-7.", Some("fix/pay-9-retry"), "PAY-9/retry"),
            ("{ticket}/{title}", "Retry\n\nFor OPS-7.", Some("retry"), "OPS-7/retry"),
            ("{login}/{title}", "再試行", None, "ana/3f2a9c1e"),
            ("{local_branch}", "Retry", Some("fix/$(id);x"), "fix/-id-x"),
            ("{local_branch}", "Retry", None, "3f2a9c1e"),
            ("{title}", "HEAD", None, "countersign/change-set-3f2a9c1e-7b4d-4e8a-9c55-0d6e1f2a3b4c"),
        ] {
            let facts =
                BranchFacts { id, message: &Message::new(message).unwrap(), local_branch, login: "ana" };
            assert_eq!(BranchTemplate::new(template).unwrap().render(&facts), name);
        }
    }

    #[test]
    fn a_template_that_cannot_name_branches_is_refused() {
        for template in
            ["{name}", "main", "{login}", "a b/{title}", "{title", "refs/heads/{id}", "{title}.lock"]
        {
            assert_eq!(BranchTemplate::new(template).unwrap_err().code, Code::InvalidArgument, "{template}");
        }
    }
}
