//! Edits to a policy's TOML that leave its comments and its layout as they are.

use std::collections::BTreeMap;

use countersign_model::{
    finding::Rule,
    policy::{CheckRule, FollowUp, NotSecret, RuleLevel},
};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, RawString, Table, TableLike, Value};

/// Sets a value, keeping the comments around it.
pub fn set(table: &mut dyn TableLike, key: &str, new: impl Into<Value>) {
    let mut new = new.into();
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if old.is_str() && old.as_str() == new.as_str() => {}
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => drop(table.insert(key, new.into())),
    }
}

/// Sets a list of strings. Each item that remains keeps its quotes and the comments above and after it.
pub fn set_list(table: &mut Table, key: &str, wanted: &[String]) {
    let old = table.get(key).and_then(Item::as_array).cloned().unwrap_or_default();
    if old.iter().map(Value::as_str).eq(wanted.iter().map(|text| Some(text.as_str()))) {
        return;
    }
    let raw = |text: Option<&RawString>| text.and_then(RawString::as_str).unwrap_or_default().to_owned();
    // A gap holds the rest of one item's line, and then all that stands above the next.
    let mut gaps = vec![String::new()];
    for (index, item) in old.iter().enumerate() {
        gaps[index] += &raw(item.decor().prefix());
        gaps.push(raw(item.decor().suffix()));
    }
    gaps[old.len()] += &raw(Some(old.trailing()));
    if !gaps.concat().contains('\n') {
        return set(table, key, Array::from_iter(wanted));
    }
    let gaps: Vec<_> = gaps.iter().map(|gap| gap.split_once('\n').unwrap_or((gap, "  "))).collect();
    let mut new = Array::new();
    let mut after = gaps[0].0;
    for text in wanted {
        let (item, above, rest) = match old.iter().enumerate().find(|(_, item)| item.as_str() == Some(text)) {
            Some((index, item)) => (item.clone(), gaps[index].1, gaps[index + 1].0),
            None => (text.into(), gaps[0].1.rsplit('\n').next().unwrap_or_default(), ""),
        };
        new.push_formatted(item.decorated(format!("{}\n{above}", after.trim_end()), ""));
        after = rest;
    }
    new.set_trailing_comma(true);
    new.set_trailing(format!("{}\n{}", after.trim_end(), gaps[old.len()].1));
    set(table, key, new);
}

pub fn set_level(policy: &mut DocumentMut, rule: Rule, level: RuleLevel) {
    if let Some(rules) = policy.entry("rules").or_insert_with(toml_edit::table).as_table_like_mut() {
        set(rules, &rule.to_string(), level.to_string());
    }
}

pub fn set_follow_up(policy: &mut DocumentMut, rule: Option<&FollowUp>) {
    let Some(rule) = rule else { return drop(policy.remove("follow_up")) };
    if let Some(table) = policy.entry("follow_up").or_insert_with(toml_edit::table).as_table_like_mut() {
        set(table, "agent", &rule.agent);
        match rule.handle.trim() {
            "" => drop(table.remove("handle")),
            handle => set(table, "handle", handle),
        }
        set(table, "rounds", i64::from(rule.rounds));
        for (key, is_on) in [("failed_ci", rule.failed_ci), ("failed_checks", rule.failed_checks)] {
            if !is_on || table.contains_key(key) {
                set(table, key, is_on);
            }
        }
    }
}

/// Sets the checks. Each reuses the table that had its name, or else its command.
pub fn set_checks(policy: &mut DocumentMut, checks: &[CheckRule]) {
    edit_tables(policy, "checks", |tables| {
        let mut old = std::mem::take(tables);
        let default = CheckRule::default();
        for check in checks {
            let position_of =
                |key: &str, value: &str| old.iter().position(|table| text_of(table, key) == value);
            let renamed =
                |index: &usize| checks.iter().all(|other| other.name != text_of(&old[*index], "name"));
            let index = position_of("name", &check.name).or(position_of("run", &check.run).filter(renamed));
            let mut table = index.map(|index| old.remove(index)).unwrap_or_default();
            let values: [(_, Value, _); 7] = [
                ("name", check.name.as_str().into(), false),
                ("run", check.run.as_str().into(), false),
                ("required", check.required.into(), check.required == default.required),
                ("setup", check.setup.as_str().into(), check.setup == default.setup),
                ("network", check.network.into(), check.network == default.network),
                ("registries", check.registries.into(), check.registries == default.registries),
                (
                    "timeout_seconds",
                    i64::from(check.timeout_seconds).into(),
                    check.timeout_seconds == default.timeout_seconds,
                ),
            ];
            for (key, value, is_default) in values {
                if !is_default || table.contains_key(key) {
                    set(&mut table, key, value);
                }
            }
            set_list(&mut table, "read", &check.read);
            set_variables(&mut table, &check.env);
            match check.hook {
                Some(hook) => set(&mut table, "hook", hook.to_string()),
                None => drop(table.remove("hook")),
            }
            set_list(&mut table, "from_target", &check.from_target);
            tables.push(table);
        }
    });
}

/// Sets a check's `env`, in whichever form the owner wrote it.
fn set_variables(check: &mut Table, wanted: &BTreeMap<String, String>) {
    if wanted.is_empty() {
        return drop(check.remove("env"));
    }
    let Some(table) = check.entry("env").or_insert(toml_edit::InlineTable::new().into()).as_table_like_mut()
    else {
        return;
    };
    let names = table.iter().map(|(name, _)| name.to_owned());
    for name in names.filter(|name| !wanted.contains_key(name)).collect::<Vec<_>>() {
        table.remove(&name);
    }
    wanted.iter().for_each(|(name, value)| set(table, name, value));
}

/// Adds a "not a secret" mark, unless it is already there.
pub fn mark(policy: &mut DocumentMut, NotSecret { path, fingerprint }: &NotSecret) {
    edit_tables(policy, "not_secret", |marks| {
        if marks.iter().all(|mark| text_of(mark, "fingerprint") != fingerprint) {
            marks.push(Table::from_iter([("path", path), ("fingerprint", fingerprint)]));
        }
    });
}

pub fn unmark(policy: &mut DocumentMut, fingerprint: &str) {
    edit_tables(policy, "not_secret", |marks| {
        marks.retain(|mark| text_of(mark, "fingerprint") != fingerprint)
    });
}

fn edit_tables(policy: &mut DocumentMut, key: &str, edit: impl FnOnce(&mut Vec<Table>)) {
    let written = policy.remove(key).and_then(|item| item.into_array_of_tables().ok());
    let mut tables: Vec<_> = written.into_iter().flatten().collect();
    // Tables are printed by their positions, so they all take the first, and keep their new order.
    let place = tables.first().and_then(Table::position).unwrap_or(usize::MAX);
    edit(&mut tables);
    tables.iter_mut().for_each(|table| table.set_position(place));
    if !tables.is_empty() {
        policy.insert(key, ArrayOfTables::from_iter(tables).into());
    }
}

fn text_of<'a>(table: &'a Table, key: &str) -> &'a str {
    table.get(key).and_then(Item::as_str).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use countersign_model::policy::Policy;

    use super::*;

    fn edited(toml: &str, edit: impl FnOnce(&mut DocumentMut)) -> String {
        let mut policy = toml.parse().unwrap();
        edit(&mut policy);
        Policy::parse(&policy.to_string()).unwrap();
        policy.to_string()
    }

    fn check(name: &str, run: &str) -> CheckRule {
        CheckRule { name: name.into(), run: run.into(), ..CheckRule::default() }
    }

    #[test]
    fn a_value_changes_between_its_comments() {
        let written = "# Agreed in May\ntarget = 'exact' # for now\n\n[rules]\n# Noisy\nci   = 'off' # why\n";
        let new = edited(written, |policy| {
            set(policy.as_table_mut(), "target", "unrelated");
            set_level(policy, Rule::Ci, RuleLevel::Block);
        });
        assert_eq!(new, written.replace("'exact'", "\"unrelated\"").replace("'off'", "\"block\""));
    }

    #[test]
    fn a_level_is_set_however_the_rules_are_written() {
        for written in
            ["", "# Nothing yet", "rules.ci = 'off'", "rules = { ci = 'off' }", "\u{feff}[rules]\r\n"]
        {
            let new = edited(written, |policy| set_level(policy, Rule::Shrunk, RuleLevel::Info));
            assert_eq!(Policy::parse(&new).unwrap().level_of(Rule::Shrunk), RuleLevel::Info, "{new}");
        }
    }

    #[test]
    fn a_pattern_takes_its_own_comments_along() {
        let written =
            "block = [ # never\n  'a', # first\n  # Ask Ops\n  'b', # second\n  'c' # third\n] # end\n";
        let new = edited(written, |policy| set_list(policy, "block", &["c", "b", "d"].map(String::from)));
        assert_eq!(
            new,
            "block = [ # never\n  'c', # third\n  # Ask Ops\n  'b', # second\n  \"d\",\n] # end\n"
        );
    }

    #[test]
    fn checks_keep_their_comments_when_they_are_renamed_and_reordered() {
        let written = "# Slow\n[[checks]]\nname = 'test'\nrun = 'make test' # all\n\n# Quick\n[[checks]]\nname = 'lint'\nrun = 'x'\n";
        let checks = [
            check("lint", "make lint"),
            check("tests", "make test"),
            CheckRule { network: true, ..check("e2e", "y") },
        ];
        let new = edited(written, |policy| set_checks(policy, &checks));
        assert!(Policy::parse(&new).unwrap().checks().eq(&checks), "{new}");
        assert!(
            new.contains("# Quick\n[[checks]]\nname = 'lint'") && new.contains("'make test' # all"),
            "{new}"
        );
        assert_eq!(edited(&new, |policy| set_checks(policy, &[])), "");
    }

    #[test]
    fn checks_that_were_written_inline_can_be_set() {
        for written in
            ["checks = []", "checks = [{ name = 'a', run = 'b', required = false }]\nblock = ['x']"]
        {
            let new = edited(written, |policy| set_checks(policy, &[check("a", "c")]));
            assert!(Policy::parse(&new).unwrap().checks().eq(&[check("a", "c")]), "{new}");
        }
    }
}
