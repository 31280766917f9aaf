//! The message of a task's version before its first push, which becomes the pull request's text.

use countersign_model::{Result, message::Message, policy::Policy, repository::Repository, task::Task};

use crate::automation::runs::outcome;

/// Returns the task's goal, followed by the implementer's account of the change. If the goal's title does not match
/// the policy's pattern and the account's first line does, that is the title.
pub fn message(repository: &Repository, task: &Task, answer: Option<&str>) -> Result<Message> {
    let goal = Message::new(&task.goal)?;
    let policy = Policy::parse(&repository.policy)?;
    let matches = |message: &Message| policy.title_finding(message.title()).is_none();
    let answer = answer.unwrap_or_default();
    let whole = match outcome::title_of(Some(answer)).filter(|title| !matches(&goal) && matches(title)) {
        Some(title) => {
            let account = answer.split_once('\n').map_or("", |(_, rest)| rest.trim());
            format!("{}\n\n{}\n\n{account}", title.as_str(), goal.as_str())
        }
        None => format!("{}\n\n{answer}", goal.as_str()),
    };
    // The account can be too long, or hold what no message may.
    Ok(Message::new(&whole).unwrap_or(goal))
}

/// Whether a message was made for the task's present goal.
pub fn is_for(message: &Message, task: &Task) -> Result<bool> {
    let paragraphs = |message: &Message| format!("\n\n{}\n\n", message.as_str());
    Ok(paragraphs(message).contains(&paragraphs(&Message::new(&task.goal)?)))
}
