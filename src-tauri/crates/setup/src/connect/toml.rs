//! Edits of Codex's TOML configuration that leave the rest of it as it is.

use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

use super::file::EditResult;

const SERVERS: &str = "mcp_servers";
const SERVER: &str = "countersign";

/// How Codex starts the server.
pub(super) struct Launch {
    pub command: String,
    pub args: Vec<String>,
}

/// Adds or updates the server.
pub(super) fn add_server(text: &str, Launch { command, args }: &Launch) -> EditResult {
    let mut document = parse(text)?;
    let server = table(table(document.as_table_mut(), SERVERS)?, SERVER)?;
    if server.get("command").and_then(Item::as_str) != Some(command) {
        set(server, "command", command.into());
    }
    let listed = server.get("args").and_then(Item::as_array);
    if !listed.is_some_and(|old| old.iter().map(|arg| arg.as_str()).eq(args.iter().map(|arg| Some(&**arg)))) {
        set(server, "args", Array::from_iter(args).into());
    }
    // Otherwise Codex gives the server about a second to start, and then goes on without its tools.
    server.entry("required").or_insert(toml_edit::value(true));
    // Otherwise it asks before each proposal, or cancels it if nobody is there. No tool decides anything.
    server.entry("default_tools_approval_mode").or_insert(toml_edit::value("approve"));
    Ok(document.to_string())
}

fn table<'a>(parent: &'a mut dyn TableLike, name: &str) -> Result<&'a mut dyn TableLike, String> {
    if !parent.contains_key(name) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(name, Item::Table(new));
    }
    parent.get_mut(name).and_then(Item::as_table_like_mut).ok_or_else(|| format!("{name} is not a table"))
}

/// Sets a value, and keeps the comments around the one that it replaces.
fn set(table: &mut dyn TableLike, name: &str, mut value: toml_edit::Value) {
    match table.get_mut(name).and_then(Item::as_value_mut) {
        Some(old) => {
            value.decor_mut().clone_from(old.decor());
            *old = value;
        }
        None => drop(table.insert(name, Item::Value(value))),
    }
}

pub(super) fn remove_server(text: &str) -> EditResult {
    let mut document = parse(text)?;
    let servers = document.get_mut(SERVERS).and_then(Item::as_table_like_mut);
    let Some(server) = servers.and_then(|servers| servers.remove(SERVER)) else { return Ok(text.to_owned()) };
    // The comments above a table belong to it, but they are the owner's.
    let above = server.as_table().and_then(|table| table.decor().prefix()?.as_str()).unwrap_or_default();
    if above.contains('#') {
        let trailing = document.trailing().as_str().unwrap_or_default();
        document.set_trailing(format!("{}\n{trailing}", above.trim_end()));
    }
    Ok(document.to_string())
}

fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        format!("line {}: {}", before.filter(|byte| *byte == b'\n').count() + 1, error.message())
    })
}
