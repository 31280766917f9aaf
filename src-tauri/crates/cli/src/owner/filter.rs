//! `countersign owner filter`.

use countersign_journal::Home;
use countersign_model::{Code, Result, text};
use countersign_owner as owner;
use countersign_owner::FilterStatus;
use serde_json::json;

use super::arguments::FilterArgs;
use crate::output::Output;

pub fn run(home: &Home, FilterArgs { repository, name, pin, unpin }: FilterArgs) -> Result<Output> {
    let id = owner::find_repository(home, &repository)?.id;
    match &name {
        Some(name) if pin => owner::pin_filter(home, id, name, None)?,
        Some(name) if unpin => owner::unpin_filter(home, id, name)?,
        _ => {}
    }
    let mut filters = owner::filters(home, id)?;
    if let Some(name) = name.filter(|_| !unpin) {
        filters.retain(|filter| filter.name == name);
        if filters.is_empty() {
            return Err(
                Code::NotFound.because(format!("The clone has no clean filter {}.", text::quoted(&name)))
            );
        }
    }
    let text = match &filters[..] {
        [] => "The clone has no clean filter to pin. Git LFS needs none.".to_owned(),
        filters => filters.iter().map(describe).collect::<Vec<_>>().join("\n"),
    };
    Ok(Output { json: json!({ "repository_id": id, "filters": filters }), text })
}

fn describe(FilterStatus { name, command, pinned }: &FilterStatus) -> String {
    let current = command.as_deref().unwrap_or("nothing");
    text::one_line(&match pinned {
        None => format!("{name} is not pinned, so its files are blocked. The clone runs: {current}"),
        Some(pinned) if pinned == current => format!("{name} is pinned to: {pinned}"),
        Some(pinned) => format!("{name} is pinned to: {pinned}  (the clone now runs: {current})"),
    })
}
