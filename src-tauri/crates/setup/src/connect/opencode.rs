//! OpenCode's rules against a push. It has no hook but a plugin, and with any plugin it waits for npm as it starts.

use jsonc_parser::cst::{CstObject, CstObjectProp};
use serde_json::Value;

use super::{file::EditResult, json};

/// A rule that matches no command. OpenCode shows its rules to a model that it refuses, so this points the way.
/// It also marks where Countersign's rules begin.
const HEADING: &str = "# To push or open a pull request, use Countersign's publish_changes tool";
const PATTERNS: [&str; 8] = [
    "git push *",
    "git -C * push *",
    "git -c * push *",
    "/*/git push *",
    "*=* git push *",
    "timeout * git push *",
    "gh pr create *",
    "glab mr create *",
];

pub(super) fn add_denials(text: &str) -> EditResult {
    json::edit(text, |root| {
        let rules = rules_in(&rules_in(root, "permission")?, "bash")?;
        for pattern in [HEADING].into_iter().chain(PATTERNS).filter(|pattern| rules.get(pattern).is_none()) {
            rules.append(pattern, "deny".into());
        }
        Ok(())
    })
}

pub(super) fn remove_denials(text: &str) -> EditResult {
    json::edit(text, |root| {
        let Some(permission) = root.object_value("permission") else { return Ok(()) };
        let Some(rules) = permission.object_value("bash").filter(|rules| rules.get(HEADING).is_some()) else {
            return Ok(());
        };
        let name =
            |rule: &CstObjectProp| rule.name().and_then(|name| name.decoded_value().ok()).unwrap_or_default();
        let from_heading = rules.properties().into_iter().skip_while(|rule| name(rule) != HEADING);
        from_heading
            .filter(|rule| name(rule) == HEADING || PATTERNS.contains(&&*name(rule)))
            .for_each(CstObjectProp::remove);
        json::remove_if_empty(&permission, "bash");
        json::remove_if_empty(root, "permission");
        Ok(())
    })
}

/// Returns an object of rules. One word for everything, such as "ask", becomes the rule for `*`.
fn rules_in(parent: &CstObject, name: &str) -> Result<CstObject, String> {
    if let Some(word) = parent.get(name).and_then(|field| field.to_serde_value()).filter(Value::is_string) {
        json::set(parent, name, &serde_json::json!({ "*": word }));
    }
    json::object(parent, name)
}
