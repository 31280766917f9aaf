//! Edits of a file's text that leave the rest of it as it is. A failure says what is wrong, and where.

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use serde_json::{Value, json};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

/// The edited text, or what is wrong with the original.
pub(super) type EditResult = Result<String, String>;

const SERVER: &str = "countersign";

/// How a client starts the server.
pub(super) struct Launch {
    pub command: String,
    pub args: Vec<String>,
}

/// JSON with comments and trailing commas. The parser's defaults would let real mistakes through.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// Adds or updates the server in Codex's TOML configuration.
pub(super) fn toml_server(text: &str, Launch { command, args }: &Launch) -> EditResult {
    let mut document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        format!("line {}: {}", before.filter(|byte| *byte == b'\n').count() + 1, error.message())
    })?;
    let server = table(table(document.as_table_mut(), "mcp_servers")?, SERVER)?;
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

/// Adds or updates the server under the key `list` of a JSON configuration.
pub(super) fn json_server(text: &str, list: &str, Launch { command, args }: &Launch) -> EditResult {
    json_edit(text, |root| {
        let server = object(&object(root, list)?, SERVER)?;
        let fields: [(_, Value, CstInputValue); 2] =
            [("command", json!(command), command.clone().into()), ("args", json!(args), args.clone().into())];
        if server.get("type").is_none() {
            server.append("type", "stdio".into());
        }
        for (name, wanted, value) in fields {
            match server.get(name) {
                Some(old) if old.to_serde_value() == Some(wanted) => {}
                Some(old) => old.set_value(value),
                None => drop(server.append(name, value)),
            }
        }
        Ok(())
    })
}

/// Adds the missing `rules` to `permissions.deny`.
pub(super) fn json_denials(text: &str, rules: &[&str]) -> EditResult {
    json_edit(text, |root| {
        let denied =
            object(root, "permissions")?.array_value_or_create("deny").ok_or("deny is not a list")?;
        for rule in rules {
            if !denied.elements().iter().any(|old| old.to_serde_value() == Some(json!(rule))) {
                denied.append((*rule).into());
            }
        }
        Ok(())
    })
}

fn json_edit(text: &str, edit: impl FnOnce(&CstObject) -> Result<(), String>) -> EditResult {
    let root = CstRootNode::parse(text, &JSONC)
        .map_err(|error| format!("line {}: {}", error.line_display(), error.kind()))?;
    edit(&root.object_value_or_create().ok_or("it does not hold a JSON object")?)?;
    Ok(root.to_string())
}

fn object(parent: &CstObject, name: &str) -> Result<CstObject, String> {
    parent.object_value_or_create(name).ok_or_else(|| format!("{name} is not an object"))
}

/// Adds a paragraph at the end, unless the text has it already.
pub(super) fn paragraph(text: &str, paragraph: &str) -> EditResult {
    let paragraph = paragraph.trim_end();
    Ok(match text {
        _ if text.contains(paragraph) => text.to_owned(),
        "" => format!("{paragraph}\n"),
        _ => format!("{}\n\n{paragraph}\n", text.strip_suffix('\n').unwrap_or(text)),
    })
}
