//! `owner comment …`. Each subcommand prints the card's comments after the change.

use countersign_engine::feedback::comment::Comment;
use countersign_journal::Home;
use countersign_model::{
    Result,
    feedback::{Feedback, Lines},
    file::Side,
    text::one_line,
};
use countersign_owner as owner;
use serde_json::json;

use super::arguments::CommentCommand;
use crate::{layout::quote, output::Output, read::find_card};

pub fn run(home: &Home, command: CommentCommand) -> Result<Output> {
    let find_comment = |comment: &str| home.journal.get::<Feedback>(&comment.parse()?);
    let card = match command {
        CommentCommand::List { proposal } => find_card(home, &proposal)?.proposal_id,
        CommentCommand::Add { proposal, path, lines: (start, end), old, text } => {
            let card = find_card(home, &proposal)?.proposal_id;
            let side = if old { Side::Old } else { Side::New };
            owner::comment(home, card, Lines { path, side, start, end }, &text)?;
            card
        }
        CommentCommand::Edit { comment, text } => {
            let draft = find_comment(&comment)?;
            owner::edit_comment(home, draft.id, &text)?;
            draft.proposal_id
        }
        CommentCommand::Delete { comment } => {
            let draft = find_comment(&comment)?;
            owner::delete_comment(home, draft.id)?;
            draft.proposal_id
        }
    };
    let comments = Comment::on_card(home, card)?;
    let mut sections: Vec<_> = comments.iter().map(describe).collect();
    if comments.is_empty() {
        sections.push(format!(
            "No comments. To draft one: countersign owner comment add {card} PATH LINES -m TEXT"
        ));
    } else if comments.iter().any(|comment| comment.draft) {
        sections.push(format!("To send the drafts: countersign owner request-changes {card}"));
    }
    Ok(Output { json: json!({ "comments": comments }), text: sections.join("\n\n") })
}

fn describe(Comment { id, author, version, lines, outdated, text, draft, .. }: &Comment) -> String {
    let Lines { path, side, start, end } = lines;
    let range = if start == end { start.to_string() } else { format!("{start}-{end}") };
    let marks = [(*side == Side::Old, " · old side"), (*outdated, " · outdated"), (*draft, " · draft")];
    let marks: String = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
    let heading = one_line(&format!("{path}:{range} · {author} on version {version}{marks} [{id}]"));
    [vec![heading], quote(text)].concat().join("\n")
}
