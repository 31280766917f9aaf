//! The shapes of responses and of the tools' arguments, which a release promises to keep.

use std::collections::{BTreeMap, BTreeSet};

use countersign_tests::{Card, Mcp, World};
use serde_json::{Value, json};

/// For each command or tool, its fields as `.path.to[].field: type`.
#[derive(Default)]
pub struct Shapes(pub BTreeMap<String, BTreeSet<String>>);

impl Shapes {
    pub fn record(&mut self, call: &str, place: &str, value: &Value) {
        let kind = match value {
            // The fields of `data` depend on the event or policy, so they are not recorded.
            Value::Object(_) if place.ends_with(".data") => "object",
            Value::Object(fields) => {
                return fields
                    .iter()
                    .for_each(|(name, it)| self.record(call, &format!("{place}.{name}"), it));
            }
            Value::Array(items) => {
                items.iter().for_each(|it| self.record(call, &format!("{place}[]"), it));
                "array"
            }
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
        };
        self.0.entry(call.to_owned()).or_default().insert(format!("{place}: {kind}"));
    }

    #[track_caller]
    pub fn cli(&mut self, world: &World, command: &str, arguments: &[&str]) -> Card {
        let answer = world.cli(&[&command.split(' ').collect::<Vec<_>>(), arguments].concat()).unwrap();
        self.record(command, "", &answer);
        Card(answer)
    }

    #[track_caller]
    pub fn tool(&mut self, agent: &mut Mcp, tool: &str, arguments: Value) -> Card {
        let answer = agent.call(tool, arguments).unwrap();
        self.record(tool, "", &answer);
        Card(answer)
    }
}

/// Returns each tool's input schema, without descriptions.
pub fn schemas(agent: &mut Mcp) -> Vec<(String, Value)> {
    fn strip_descriptions(schema: &mut Value) {
        match schema {
            Value::Object(fields) => {
                fields.retain(|name, value| name != "description" || !value.is_string());
                fields.values_mut().for_each(strip_descriptions);
            }
            Value::Array(items) => items.iter_mut().for_each(strip_descriptions),
            _ => {}
        }
    }
    let mut listed = agent.result("tools/list", json!({}));
    strip_descriptions(&mut listed);
    let named = |tool: &Value| (tool["name"].as_str().unwrap().to_owned(), tool["inputSchema"].clone());
    listed["tools"].as_array().unwrap().iter().map(named).collect()
}
