//! One thing that `connect` puts into a file, and `disconnect` takes out. The rest of the file stays as it is.

use super::{file::EditResult, hooks::Hooks, json, json::Server, opencode, toml, toml::Launch};

pub(super) enum Entry {
    TomlServer(Launch),
    JsonServer(Server),
    /// Rules in one list of `permissions`.
    Permissions {
        list: &'static str,
        rules: &'static [&'static str],
    },
    Hooks(Hooks),
    OpencodeDenials,
    /// A paragraph at the end of the file. An earlier release may have written it without `last_line`.
    Paragraph {
        text: &'static str,
        last_line: Option<&'static str>,
    },
    /// The content of a file that is named after Countersign.
    WholeFile(String),
}

impl Entry {
    /// Adds the entry, or brings it up to date.
    pub fn add_to(&self, saved: &str) -> EditResult {
        match self {
            Self::TomlServer(launch) => toml::add_server(saved, launch),
            Self::JsonServer(server) => server.add_to(saved),
            Self::Permissions { list, rules } => json::add_permissions(saved, list, rules),
            Self::Hooks(hooks) => hooks.add_to(saved),
            Self::OpencodeDenials => opencode::add_denials(saved),
            Self::Paragraph { text, last_line } => Ok(add_paragraph(saved, text, &whole(text, *last_line))),
            Self::WholeFile(content) => Ok(content.clone()),
        }
    }

    pub fn remove_from(&self, saved: &str) -> EditResult {
        match self {
            _ if saved.trim().is_empty() => Ok(saved.to_owned()),
            Self::TomlServer(_) => toml::remove_server(saved),
            Self::JsonServer(server) => server.remove_from(saved),
            Self::Permissions { list, rules } => json::remove_permissions(saved, list, rules),
            Self::Hooks(hooks) => hooks.remove_from(saved),
            Self::OpencodeDenials => opencode::remove_denials(saved),
            Self::Paragraph { text, last_line } => {
                Ok(remove_paragraph(&remove_paragraph(saved, &whole(text, *last_line)), text))
            }
            Self::WholeFile(_) => Ok(String::new()),
        }
    }

    /// Brings the entry up to date, only if the file has it.
    pub fn update_in(&self, saved: &str) -> EditResult {
        if self.remove_from(saved)? == saved { Ok(saved.to_owned()) } else { self.add_to(saved) }
    }
}

fn whole(text: &str, last_line: Option<&str>) -> String {
    last_line.map_or_else(|| text.to_owned(), |line| format!("{text}\n{line}"))
}

fn add_paragraph(saved: &str, earlier: &str, paragraph: &str) -> String {
    match saved {
        _ if saved.contains(paragraph) => saved.to_owned(),
        // The owner may have added lines of their own to it.
        _ if saved.contains(earlier) => match saved.trim_end().strip_suffix(earlier) {
            Some(before) => format!("{before}{paragraph}\n"),
            None => saved.to_owned(),
        },
        "" => format!("{paragraph}\n"),
        _ => format!("{}\n\n{paragraph}\n", saved.strip_suffix('\n').unwrap_or(saved)),
    }
}

/// Removes a paragraph with the blank line beside it. It stays if the owner has written more into it.
fn remove_paragraph(saved: &str, paragraph: &str) -> String {
    let Some((before, after)) = saved.split_once(paragraph) else { return saved.to_owned() };
    let after = after.strip_prefix('\n').unwrap_or(after);
    if !(before.is_empty() || before.ends_with('\n')) || !(after.is_empty() || after.starts_with('\n')) {
        return saved.to_owned();
    }
    match before.strip_suffix("\n\n") {
        Some(before) => format!("{before}\n{after}"),
        None => format!("{before}{}", after.strip_prefix('\n').unwrap_or(after)),
    }
}
