//! Edits of a JSON configuration that leave the rest of it as it is.

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstNode, CstObject, CstRootNode},
};
use serde_json::{Value, json};

use super::file::EditResult;

const SERVER: &str = "countersign";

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

/// The server's entry under the key `list`.
pub(super) struct Server {
    pub list: &'static str,
    /// Its `type`, unless it has one.
    pub kind: &'static str,
    pub fields: Vec<(&'static str, Value)>,
    /// A field that is written unless the owner has set it.
    pub default: Option<(&'static str, Value)>,
}

impl Server {
    pub fn add_to(&self, text: &str) -> EditResult {
        edit(text, |root| {
            let server = object(&object(root, self.list)?, SERVER)?;
            if server.get("type").is_none() {
                server.append("type", self.kind.into());
            }
            self.fields.iter().for_each(|(name, value)| set(&server, name, value));
            if let Some((name, value)) = self.default.as_ref().filter(|(name, _)| server.get(name).is_none())
            {
                set(&server, name, value);
            }
            Ok(())
        })
    }

    pub fn remove_from(&self, text: &str) -> EditResult {
        edit(text, |root| {
            if let Some(server) = root.object_value(self.list).and_then(|servers| servers.get(SERVER)) {
                server.remove();
                remove_if_empty(root, self.list);
            }
            Ok(())
        })
    }
}

/// Adds `rules` to a list of `permissions`. They stay side by side, which tells them from a rule of the owner's.
pub(super) fn add_permissions(text: &str, list: &str, rules: &[&str]) -> EditResult {
    edit(text, |root| {
        let listed = object(root, "permissions")?
            .array_value_or_create(list)
            .ok_or_else(|| format!("{list} is not a list"))?;
        if find_rules(&listed.elements(), rules).is_none() {
            rules.iter().for_each(|rule| drop(listed.append((*rule).into())));
        }
        Ok(())
    })
}

pub(super) fn remove_permissions(text: &str, list: &str, rules: &[&str]) -> EditResult {
    edit(text, |root| {
        if let Some(permissions) = root.object_value("permissions")
            && let Some(listed) = permissions.array_value(list)
            && let Some(ours) = find_rules(&listed.elements(), rules)
        {
            ours.into_iter().for_each(CstNode::remove);
            remove_if_empty(&permissions, list);
            remove_if_empty(root, "permissions");
        }
        Ok(())
    })
}

fn find_rules(listed: &[CstNode], rules: &[&str]) -> Option<Vec<CstNode>> {
    let are_rules = |run: &&[CstNode]| {
        run.iter().map(CstNode::to_serde_value).eq(rules.iter().map(|rule| Some(json!(rule))))
    };
    listed.windows(rules.len()).rfind(are_rules).map(<[_]>::to_vec)
}

pub(super) fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<(), String>) -> EditResult {
    let root = CstRootNode::parse(text, &JSONC)
        .map_err(|error| format!("line {}: {}", error.line_display(), error.kind()))?;
    change(&root.object_value_or_create().ok_or("it does not hold a JSON object")?)?;
    Ok(root.to_string())
}

pub(super) fn object(parent: &CstObject, name: &str) -> Result<CstObject, String> {
    parent.object_value_or_create(name).ok_or_else(|| format!("{name} is not an object"))
}

/// Sets a field, unless it has that value in any layout.
pub(super) fn set(object: &CstObject, name: &str, value: &Value) {
    match object.get(name) {
        Some(old) if old.to_serde_value().as_ref() == Some(value) => {}
        Some(old) => old.set_value(input(value)),
        None => drop(object.append(name, input(value))),
    }
}

pub(super) fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(value) => CstInputValue::Bool(*value),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(name, value)| (name.clone(), input(value))).collect())
        }
    }
}

/// Removes a list or an object that holds nothing, not even a comment.
pub(super) fn remove_if_empty(parent: &CstObject, name: &str) {
    if let Some(field) = parent.get(name)
        && field.value().is_some_and(|value| is_empty(&value.to_string()))
    {
        field.remove();
    }
}

fn is_empty(json: &str) -> bool {
    matches!(&*json.split_whitespace().collect::<String>(), "{}" | "[]")
}
