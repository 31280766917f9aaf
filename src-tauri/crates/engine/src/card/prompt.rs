//! A card's feedback as text to paste into an agent.

use countersign_model::text;

use super::Card;
use crate::feedback::Remark;

/// Formats the card's feedback, for the owner to paste into an agent that is not listening.
pub fn feedback_prompt(Card { content, .. }: &Card) -> String {
    let id = content.change_set_id;
    let opening = format!(
        "I have reviewed your proposal {} in Countersign. Here is my feedback.",
        text::quoted(&content.title)
    );
    let closing = if content.checkout.is_some() {
        format!(
            "Address it, then propose again: call publish_changes with change_set_id {id}, or run \
             countersign propose --change-set {id} -m MESSAGE"
        )
    } else {
        format!(
            "Address it with edit_files or propose_file_import on change_set_id {id}, then propose it again."
        )
    };
    let remarks = content.feedback.iter().map(Remark::describe).collect();
    [vec![opening], remarks, vec![closing]].concat().join("\n\n")
}
