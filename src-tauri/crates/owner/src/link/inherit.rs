//! The rules that a clone takes over from the other clones of its destination.

use countersign_journal::{Appended, Journal};
use countersign_model::{
    Code, Result,
    commit::CommitSettings,
    finding::Rule,
    policy::Policy,
    repository::{Access, AgentAccess, Repository},
};
use strum::VariantArray;
use toml::{Table, Value};

/// Returns a policy at least as strict as each of `policies`, keeping the first one's text if it already is.
/// `follow_up` is dropped, since each clone must be allowed to start runs separately.
fn strictest(policies: &[&str]) -> Result<String> {
    let Some((first, others)) = policies.split_first() else { return Ok(String::new()) };
    let mut merged = first.to_string();
    for other in others {
        merged = edited(&merged, |table| tighten(table, (&merged, other)))?;
    }
    let merged = edited(&merged, |table| {
        table.remove("follow_up");
        Ok(())
    })?;
    Policy::parse(&merged).map_err(|why| {
        why.hint("Make the policies of this destination's other clones agree, then link this one.")
    })?;
    Ok(merged)
}

/// Applies to `repository` the access restrictions that agents have in its relatives.
pub fn restrict_agents(
    journal: &Journal,
    event: &Appended,
    repository: &Repository,
    relatives: &[Repository],
) -> Result<()> {
    let mut rows: Vec<AgentAccess> = journal.all()?;
    rows.retain(|row| relatives.iter().any(|relative| relative.id == row.repository_id));
    for row in rows {
        if row.access < journal.access(repository.id, &row.agent)?.unwrap_or(Access::Propose) {
            event.put(&AgentAccess { repository_id: repository.id, ..row })?;
        }
    }
    Ok(())
}

fn table(policy: &str) -> Result<Table> {
    policy.parse().map_err(|error: toml::de::Error| Code::InvalidPolicy.because(error.message()))
}

fn edited(policy: &str, edit: impl FnOnce(&mut Table) -> Result<()>) -> Result<String> {
    let before = table(policy)?;
    let mut now = before.clone();
    edit(&mut now)?;
    Ok(if now == before { policy.to_owned() } else { now.to_string() })
}

/// Makes `merged`, which is the first of the two policies, as strict as the second too.
fn tighten(merged: &mut Table, (first, second): (&str, &str)) -> Result<()> {
    let other = table(second)?;
    for (key, strict) in [("target", "exact"), ("imports", "ask")] {
        if other.get(key).and_then(Value::as_str) == Some(strict) {
            merged.insert(key.to_owned(), strict.into());
        }
    }
    if let Some(pattern) = other.get("title_pattern") {
        merged.entry("title_pattern").or_insert(pattern.clone());
    }
    for key in ["block", "confirm"] {
        edit_list(merged, &other, key, |own, others| {
            if own != others && !others.is_empty() {
                let both = !own.is_empty();
                own.extend(
                    others.iter().filter(|pattern| !own.contains(pattern)).cloned().collect::<Vec<_>>(),
                );
                // One policy's `!` exception would let through what the other's patterns match.
                own.retain(|pattern| {
                    !both || !pattern.as_str().is_some_and(|pattern| pattern.starts_with('!'))
                });
            }
        });
    }
    edit_list(merged, &other, "not_secret", |own, others| own.retain(|mark| others.contains(mark)));
    edit_list(merged, &other, "checks", |own, others| {
        for check in others {
            if !own.contains(check) {
                own.push(with_unique_name(check.clone(), own));
            }
        }
    });
    let policies = [Policy::parse(first)?, Policy::parse(second)?];
    for &rule in Rule::VARIANTS {
        // Levels are declared from most to least severe.
        let [own, others] = policies.each_ref().map(|policy| policy.level_of(rule));
        if (others as u8) < (own as u8)
            && let Value::Table(rules) = merged.entry("rules").or_insert(Table::new().into())
        {
            rules.insert(rule.to_string(), others.to_string().into());
        }
    }
    Ok(())
}

fn edit_list(merged: &mut Table, other: &Table, key: &str, edit: impl FnOnce(&mut Vec<Value>, &Vec<Value>)) {
    let list = |table: &Table| table.get(key).and_then(Value::as_array).cloned().unwrap_or_default();
    let mut own = list(merged);
    edit(&mut own, &list(other));
    if own != list(merged) {
        merged.insert(key.to_owned(), own.into());
    }
}

fn with_unique_name(mut check: Value, taken: &[Value]) -> Value {
    let name_of = |check: &Value| check.get("name").and_then(Value::as_str).unwrap_or_default().to_owned();
    let name = name_of(&check);
    let mut number = 1;
    while taken.iter().any(|other| name_of(other).to_lowercase() == name_of(&check).to_lowercase()) {
        number += 1;
        check["name"] = format!("{name:.30} {number}").into();
    }
    check
}

/// Applies the repository's earlier settings, or else a relative's, with rules no weaker than any of theirs.
pub fn with_settings(
    fresh: Repository,
    earlier: Option<&Repository>,
    relatives: &[Repository],
) -> Result<Repository> {
    let sources: Vec<_> = earlier.into_iter().chain(relatives).collect();
    let Some(first) = sources.first() else { return Ok(fresh) };
    let policies: Vec<_> = sources.iter().map(|source| source.policy.as_str()).collect();
    Ok(Repository {
        commits: CommitSettings {
            sign_off: sources.iter().any(|source| source.commits.sign_off),
            signed: sources.iter().map(|source| source.commits.signed).max().flatten(),
            ..first.commits.clone()
        },
        git_config: earlier.map_or(fresh.git_config.clone(), |earlier| earlier.git_config.clone()),
        branch_template: first.branch_template.clone(),
        pull_requests: first.pull_requests.clone(),
        policy: if relatives.is_empty() { first.policy.clone() } else { strictest(&policies)? },
        filters: earlier.map(|earlier| earlier.filters.clone()).unwrap_or_default(),
        ..fresh
    })
}
