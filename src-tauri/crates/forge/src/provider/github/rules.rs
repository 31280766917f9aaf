//! GitHub's rulesets and branch protection.

use countersign_model::{Result, repository::Hosted};
use serde::Deserialize;
use serde_json::Value;

use super::{Github, repo};
use crate::{
    provider::{
        PullRoute,
        api::escaped,
        response::{Response, if_readable},
    },
    push_rule::{PushField, PushRule, glob},
};

/// The rules that only a branch which is merged into or deployed from would have.
const PROTECTING: [&str; 6] =
    ["creation", "update", "pull_request", "required_status_checks", "merge_queue", "required_deployments"];

#[derive(Deserialize)]
struct BranchRule {
    #[serde(rename = "type")]
    kind: String,
    #[serde(default)]
    parameters: Parameters,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameters {
    operator: String,
    pattern: String,
    negate: bool,
    max_file_size: u32,
    required_status_checks: Vec<RequiredCheck>,
    restricted_file_paths: Vec<String>,
    restricted_file_extensions: Vec<String>,
}

#[derive(Deserialize)]
struct RequiredCheck {
    context: String,
}

impl Github {
    fn branch_rules(&self, on: &Hosted, branch: &str) -> Result<Vec<BranchRule>> {
        let path = format!("{}/rules/branches/{}?per_page=", repo(&on.path), escaped(branch));
        let response = self.api.get(&format!("{path}100"));
        if response.as_ref().is_ok_and(Response::has_next_page) {
            self.api.pages(&path)
        } else {
            if_readable(response)
        }
    }

    pub(super) fn push_rules(&self, route: &PullRoute) -> Result<Vec<PushRule>> {
        let mut rules: Vec<_> =
            self.branch_rules(route.from, route.branch)?.into_iter().flat_map(BranchRule::rules).collect();
        let path = format!(
            "{}/branches/{}/protection/required_signatures",
            repo(&route.into.path),
            escaped(route.target)
        );
        if self.branch_rules(route.into, route.target)?.iter().any(|rule| rule.kind == "required_signatures")
            || if_readable::<Value>(self.api.get(&path))?["enabled"] == true
        {
            rules.push(PushRule::SignedToMerge);
        }
        Ok(rules)
    }

    pub(super) fn has_protecting_rule(&self, on: &Hosted, branch: &str) -> Result<bool> {
        Ok(self.branch_rules(on, branch)?.iter().any(|rule| PROTECTING.contains(&&*rule.kind)))
    }

    /// Returns the names of the results that a merge into this branch needs.
    pub(super) fn required_checks(&self, on: &Hosted, branch: &str) -> Result<Vec<String>> {
        let rules = self.branch_rules(on, branch)?.into_iter();
        let mut names: Vec<_> = rules
            .flat_map(|rule| rule.parameters.required_status_checks)
            .map(|check| check.context)
            .collect();
        let branch: Value =
            if_readable(self.api.get(&format!("{}/branches/{}", repo(&on.path), escaped(branch))))?;
        let contexts =
            branch["protection"]["required_status_checks"]["contexts"].as_array().into_iter().flatten();
        names.extend(contexts.filter_map(Value::as_str).map(str::to_owned));
        names.sort();
        names.dedup();
        Ok(names)
    }
}

impl BranchRule {
    fn rules(self) -> Vec<PushRule> {
        let Parameters { operator, pattern, negate, .. } = &self.parameters;
        let literal = regex::escape(pattern);
        let regex = match operator.as_str() {
            "starts_with" => format!("^{literal}"),
            "ends_with" => format!(r"{literal}\s*$"),
            "contains" => literal,
            _ => pattern.clone(),
        };
        let on = |field| PushRule::pattern(field, &regex, !negate).into_iter().collect();
        let forbidden = |written: String| PushRule::pattern(PushField::Path, glob(&written)?.as_str(), false);
        match self.kind.as_str() {
            "creation" => vec![PushRule::NoCreation],
            "update" | "pull_request" => vec![PushRule::NoUpdate],
            "required_signatures" => vec![PushRule::Signed],
            "required_linear_history" => vec![PushRule::LinearHistory],
            "max_file_size" => vec![PushRule::MaxMegabytes(self.parameters.max_file_size)],
            "commit_message_pattern" => on(PushField::Message),
            "commit_author_email_pattern" => on(PushField::AuthorEmail),
            "committer_email_pattern" => on(PushField::CommitterEmail),
            "branch_name_pattern" => on(PushField::Branch),
            _ => {
                let endings = self
                    .parameters
                    .restricted_file_extensions
                    .into_iter()
                    .map(|ending| format!("**{}", ending.trim_start_matches('*')));
                self.parameters
                    .restricted_file_paths
                    .into_iter()
                    .chain(endings)
                    .filter_map(forbidden)
                    .collect()
            }
        }
    }
}
