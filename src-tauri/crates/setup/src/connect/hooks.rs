//! Countersign's entries among a client's hooks. Claude Code, Codex and Gemini list theirs in the same way.

use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::{Map, Value};

use super::{file::EditResult, json};

pub(super) const DENY_PUSH_FLAG: &str = "--deny-push";

/// One command, and the events on which it runs.
pub(super) struct Hooks {
    pub command: String,
    pub hooks: Vec<Hook>,
}

pub(super) struct Hook {
    event: &'static str,
    /// A pattern for the names of tools.
    matcher: Option<&'static str>,
    options: Map<String, Value>,
}

impl Hook {
    pub fn on(event: &'static str) -> Self {
        Self { event, matcher: None, options: Map::new() }
    }

    pub fn of(self, tools: &'static str) -> Self {
        Self { matcher: Some(tools), ..self }
    }

    pub fn with(mut self, option: &str, value: impl Into<Value>) -> Self {
        self.options.insert(option.to_owned(), value.into());
        self
    }
}

impl Hooks {
    pub fn add_to(&self, text: &str) -> EditResult {
        json::edit(text, |root| {
            let events = json::object(root, "hooks")?;
            for Hook { event, matcher, options } in &self.hooks {
                let groups =
                    events.array_value_or_create(event).ok_or_else(|| format!("{event} is not a list"))?;
                if let Some(handler) =
                    groups.elements().iter().flat_map(|group| self.handlers_in(group)).next()
                {
                    json::set(&handler, "command", &self.command.as_str().into());
                    continue;
                }
                let mut handler = serde_json::json!({ "type": "command", "command": self.command });
                options.iter().for_each(|(name, value)| handler[name] = value.clone());
                let group = match matcher {
                    Some(matcher) => serde_json::json!({ "matcher": matcher, "hooks": [handler] }),
                    None => serde_json::json!({ "hooks": [handler] }),
                };
                groups.append(json::input(&group));
            }
            Ok(())
        })
    }

    pub fn remove_from(&self, text: &str) -> EditResult {
        json::edit(text, |root| {
            let Some(events) = root.object_value("hooks") else { return Ok(()) };
            for Hook { event, .. } in &self.hooks {
                for group in events.array_value(event).map(|groups| groups.elements()).unwrap_or_default() {
                    let ours = self.handlers_in(&group);
                    if ours.is_empty() {
                        continue;
                    }
                    ours.into_iter().for_each(CstObject::remove);
                    if handlers(&group).is_empty() {
                        group.remove();
                        json::remove_if_empty(&events, event);
                        json::remove_if_empty(root, "hooks");
                    }
                }
            }
            Ok(())
        })
    }

    /// Returns the handlers that run this command, under whatever path and home.
    fn handlers_in(&self, group: &CstNode) -> Vec<CstObject> {
        let is_ours = |handler: &CstObject| {
            let command = handler.get("command").and_then(|field| field.to_serde_value());
            let words = command.and_then(|command| shlex::split(command.as_str()?)).unwrap_or_default();
            match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
                [program, "hook", _, "--home" | "--socket", _, rest @ ..]
                    if program.ends_with("/countersign") =>
                {
                    *rest == *self.command.ends_with(DENY_PUSH_FLAG).then_some(DENY_PUSH_FLAG).as_slice()
                }
                _ => false,
            }
        };
        handlers(group).iter().filter_map(CstNode::as_object).filter(is_ours).collect()
    }
}

fn handlers(group: &CstNode) -> Vec<CstNode> {
    group
        .as_object()
        .and_then(|group| group.array_value("hooks"))
        .map(|list| list.elements())
        .unwrap_or_default()
}
