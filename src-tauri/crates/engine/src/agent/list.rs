//! `list_repositories`: the agent's own repository with its checkouts, and then the others.

use std::path::Path;

use countersign_git::{checkout::Checkout, store::Store};
use countersign_model::{
    CheckoutId, Result,
    policy::Policy,
    repository::{Access, Repository},
};
use serde_json::{Value, json};

use super::{Agent, page, page::PAGE_BYTES, request::ListRepositories};
use crate::{clone, template};

const REPOSITORY_BYTES: usize = 2000;
const PATTERN_BYTES: usize = 600;
const CHECKOUT_BYTES: usize = 2500;

impl Agent {
    pub fn list_repositories(&self, request: &ListRepositories) -> Result<Value> {
        let [mut next_other, mut next_checkout] = page::parse_cursor(request.cursor.as_deref())?;
        let mut listed = Vec::new();
        let mut others = Vec::new();
        let mut linked_here = false;
        let mut more = false;
        for repository in self.home.journal.all::<Repository>()? {
            let access = self.access(&repository)?;
            let checkout = self.checkout_in(&repository);
            linked_here |= checkout.is_some();
            if access == Access::None {
                continue;
            }
            let mut entry = describe(&repository, access)?;
            if let Some(path) = self.template_path(&repository) {
                entry["pull_request_template"] = path.into();
            }
            let Some(checkout) = checkout else {
                others.push(entry);
                continue;
            };
            let all = self.checkouts(&repository, checkout)?;
            let checkouts = page::take_fitting(all.iter().skip(next_checkout).cloned(), CHECKOUT_BYTES);
            next_checkout += checkouts.len();
            more = next_checkout < all.len();
            if !checkouts.is_empty() {
                entry["checkouts"] = checkouts.into();
                entry["workspace_digest"] = all[0]["workspace_digest"].clone();
                listed.push(entry);
            }
        }
        let rest = page::take_fitting(
            others.iter().skip(next_other).cloned(),
            PAGE_BYTES.saturating_sub(page::size(&listed)),
        );
        next_other += rest.len();
        listed.extend(rest);

        let mut result = json!({ "repositories": listed, "app_running": self.home.app_running() });
        if more || next_other < others.len() {
            result["next_cursor"] = format!("{next_other}.{next_checkout}").into();
        }
        if self.checkout.is_some() && !linked_here {
            result["note"] = "This clone is not linked. publish_changes asks the owner to link it.".into();
        }
        Ok(result)
    }

    /// Returns the path of the repository's template. A store that cannot be read is reported when it is used.
    fn template_path(&self, repository: &Repository) -> Option<String> {
        let store = Store::of(&self.home, repository.id).ok()?;
        Some(
            template::find(&store, repository, self.home.journal.target_tip(repository.id).ok()?).ok()??.path,
        )
    }

    /// Describes the repository's checkouts, the current one first.
    fn checkouts(&self, repository: &Repository, current: &Checkout) -> Result<Vec<Value>> {
        let describe = |root: &Path| {
            let name = root.file_name().unwrap_or_default().to_string_lossy();
            let is_current = root == current.agents_root();
            let id = if is_current { current.id() } else { CheckoutId::of(root) };
            json!({ "checkout_id": id, "name": name, "current": is_current })
        };
        let mut first = describe(current.agents_root());
        match clone::view(&self.home, repository, current) {
            Ok(view) => first["workspace_digest"] = view.digest().into(),
            Err(error) => first["problem"] = json!(error),
        }
        let others = current.worktrees()?.into_iter().filter(|root| root != current.agents_root());
        Ok(std::iter::once(first).chain(others.map(|root| describe(&root))).collect())
    }
}

fn describe(repository: &Repository, access: Access) -> Result<Value> {
    let mut policy = json!(Policy::parse(&repository.policy)?);
    let mut abridged = false;
    for list in policy
        .as_object_mut()
        .into_iter()
        .flat_map(|rules| rules.values_mut())
        .filter_map(Value::as_array_mut)
    {
        let kept = page::take_fitting(list.iter().cloned(), PATTERN_BYTES);
        abridged |= kept != *list;
        *list = kept;
    }
    if abridged {
        policy["abridged"] = true.into();
    }
    let entry = json!({
        "repository_id": repository.id,
        "name": repository.name,
        "destination": repository.destination.label(),
        "target": repository.target,
        "access": access,
        "policy": policy,
    });
    Ok(page::truncate_to_fit(entry, REPOSITORY_BYTES))
}
