//! Reads what git would do on a commit in a linked clone: whose name it would use, and whether it would sign or run
//! hooks.

use countersign_git::{checkout::Checkout, config, hooks, hooks::FoundHook, store::Store};
use countersign_journal::{AgentTx, Home};
use countersign_model::{
    ObjectId, Result, Time,
    commit::{GitConfig, Identity},
    git_setting,
    git_setting::GitSetting,
    repository::Repository,
};

/// Reads the configuration as it stands now. Without an address in it, the last identity stays: an agent's client
/// can start Countersign with another home folder.
pub fn read(
    home: &Home,
    repository: &Repository,
    checkout: &Checkout,
    target: ObjectId,
) -> Result<GitConfig> {
    let config = checkout.config(repository.xdg_config_home.as_deref())?;
    let by_branch = if config.keys().any(|key| key.starts_with(config::ON_BRANCH)) {
        commit_settings(repository, checkout)?
    } else {
        Vec::new()
    };
    let setting = |key: &str| {
        if by_branch.is_empty() {
            cleaned(config.get(key)?)
        } else {
            git_setting::value_on(&by_branch, key, &repository.target).map(str::to_owned)
        }
    };
    let found = hooks::find(&Store::of(home, repository.id)?, target, checkout, &config)?;
    let last = &repository.git_config;
    let mut current = GitConfig { hooks: found.iter().map(|found| found.hook).collect(), ..last.clone() };
    let sign = setting("commit.gpgsign").as_deref().map(git_setting::is_true);
    if let Some(email) = setting("user.email") {
        current.identity =
            Identity { name: setting("user.name").unwrap_or(last.identity.name.clone()), email };
        current.sign = sign == Some(true);
    } else {
        current.sign = sign.unwrap_or(last.sign);
    }
    if config.contains_key("user.email") || by_branch.iter().any(|it| it.key == "user.email") {
        let depends_on_branch = by_branch.iter().any(|it| !it.on_branch.is_empty());
        current.by_branch = if depends_on_branch { by_branch } else { Vec::new() };
    }
    let settings = &repository.commits;
    if (settings.committer.is_none() && current.identity != last.identity)
        || (settings.signed.is_none() && last.sign && !current.sign)
    {
        current.changed_at = Some(Time::now());
    }
    Ok(current)
}

/// Returns the settings of identity and signing, for every branch.
fn commit_settings(repository: &Repository, checkout: &Checkout) -> Result<Vec<GitSetting>> {
    let all = config::settings(&checkout.root, repository.xdg_config_home.as_deref())?;
    let wanted = |setting: GitSetting| {
        let is_wanted = ["user.name", "user.email", "commit.gpgsign"].contains(&&*setting.key);
        cleaned(&setting.value).filter(|_| is_wanted).map(|value| GitSetting { value, ..setting })
    };
    Ok(all.into_iter().filter_map(|it| wanted(it.setting)).collect())
}

/// Returns a value without what cannot stand in a commit's header, unless nothing is left.
fn cleaned(value: &str) -> Option<String> {
    let value = value.replace(|c: char| c.is_control() || "<>".contains(c), "");
    Some(value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Returns the configuration if it is no longer the recorded one. A clone or a store that cannot be read changes
/// nothing here, and is reported by whatever needs it.
pub fn changed(home: &Home, repository: &Repository, at_hand: Option<&Checkout>) -> Option<GitConfig> {
    let main = at_hand.filter(|checkout| checkout.root == repository.path).cloned();
    let checkout = main.or_else(|| Checkout::of(repository).ok()?)?;
    let current = read(home, repository, &checkout, home.journal.target_tip(repository.id).ok()?).ok()?;
    (current != repository.git_config).then_some(current)
}

/// Journals a changed configuration, and returns the repository with it.
pub fn record(tx: &AgentTx, repository: &Repository, current: GitConfig) -> Result<Repository> {
    let summary = if (&current.identity, current.sign)
        == (&repository.git_config.identity, repository.git_config.sign)
    {
        let is_by_branch = current.by_branch != repository.git_config.by_branch;
        format!("The clone's {} have changed", if is_by_branch { "settings for branches" } else { "hooks" })
    } else {
        format!(
            "Git now commits as {}, {}",
            current.identity,
            if current.sign { "signed" } else { "unsigned" }
        )
    };
    tx.record_git_config(repository.id, current, &summary)?;
    tx.get(&repository.id)
}

/// Returns the clone's hooks, with where each comes from.
pub fn hooks(home: &Home, repository: &Repository) -> Result<Vec<FoundHook>> {
    let Some(checkout) = Checkout::of(repository)? else { return Ok(Vec::new()) };
    let config = checkout.config(repository.xdg_config_home.as_deref())?;
    hooks::find(&Store::of(home, repository.id)?, home.journal.target_tip(repository.id)?, &checkout, &config)
}
