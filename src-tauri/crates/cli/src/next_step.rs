//! What the reader of a card can do next, as commands.

use countersign_engine::card::{Card, Remedy};
use countersign_model::{
    finding::{Finding, Level},
    proposal::ProposalState,
    pull_request::SetbackKind,
    text::one_line,
};

/// Who is reading the card. This decides which next step is suggested.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Agent,
    /// Somebody who can run `countersign owner …`.
    Owner,
}

/// Returns the sections that end a card.
pub fn sections(card: &Card, reader: Reader) -> [Vec<String>; 2] {
    let remedies = card.remedies.iter().filter(|_| reader == Reader::Owner);
    [next_step(card, reader), remedies.map(|remedy_kind| remedy(card, *remedy_kind)).collect()]
}

fn next_step(card: &Card, reader: Reader) -> Vec<String> {
    let id = card.proposal_id;
    if let Some(newer) = card.newer_proposal_id {
        return vec![format!("There is a newer card: countersign show {newer}")];
    }
    let blocking = || card.content.findings.iter().filter(|finding| finding.level == Level::Block);
    if let Some(task) = card.part_of.filter(|_| card.state == ProposalState::Pending) {
        return vec![format!("It goes out with its task: countersign owner task show {task}")];
    }
    match (card.state, reader) {
        (ProposalState::Pushed, Reader::Owner) if card.delivery.is_some() => {
            vec![
                "It is delivered in part. To finish the rest:".to_owned(),
                format!("  {}", approve_command(card)),
            ]
        }
        (ProposalState::Pending, Reader::Owner)
            if blocking().any(|finding| finding.fingerprint.is_some()) =>
        {
            vec![
                "This cannot be pushed while it holds a secret. If a value is none:".to_owned(),
                format!("  countersign owner not-secret {id} FINDING"),
                format!("  countersign owner reject {id} -m NOTE"),
            ]
        }
        (ProposalState::Pending, Reader::Agent) if blocking().next().is_some() => {
            vec!["Nothing is pushed, and policy blocks this version. Mend what the findings name, and propose again.".to_owned()]
        }
        (ProposalState::Pending, Reader::Owner) => vec![
            one_line(&card.action),
            format!("  {}", approve_command(card)),
            format!("  countersign owner request-changes {id} -m NOTE"),
            format!("  countersign owner reject {id} -m NOTE"),
            if card.listening == Some(true) { "An agent is listening." } else { "No agent is listening." }
                .to_owned(),
        ],
        (ProposalState::Pending, Reader::Agent) => {
            let closed = if card.content.app_running { "" } else { ", which is not running now" };
            vec![
                format!("Nothing is pushed yet. The owner decides in the Countersign app{closed}."),
                format!("To see what became of it: countersign show {id}"),
                format!("To wait for the owner's answer: countersign wait {id}"),
            ]
        }
        (ProposalState::Rejected | ProposalState::ChangesRequested, Reader::Agent) => {
            vec![
                "Proposing the same files and message returns this card. Change them first, and then:"
                    .to_owned(),
                format!("  countersign propose --change-set {} -m MESSAGE", card.content.change_set_id),
            ]
        }
        (ProposalState::Published, Reader::Owner) if !card.setbacks.is_empty() => {
            let can_be_sent = card.setbacks.iter().any(|setback| setback.kind != SetbackKind::Conflict);
            let send = format!(
                "To send it to the agent: countersign owner request-changes {id} [-m NOTE] [--run AGENT]"
            );
            can_be_sent
                .then_some(send)
                .into_iter()
                .chain([format!("To leave it: countersign owner dismiss {id}")])
                .collect()
        }
        (ProposalState::Uncertain, Reader::Owner) => {
            vec!["The push had no answer. To find out what happened: countersign owner sync".to_owned()]
        }
        (ProposalState::Pushed, Reader::Owner) => vec![
            "The branch is pushed, and the pull request is still to be opened. To try again:".to_owned(),
            format!("  {}", approve_command(card)),
        ],
        _ => Vec::new(),
    }
}

/// Returns the command that approves the card. Findings start unconfirmed, so their ids are left for the
/// owner to fill in.
fn approve_command(card: &Card) -> String {
    let is_unconfirmed =
        |finding: &Finding| finding.level == Level::Confirm && !card.confirmed.contains(&finding.id);
    let confirm_option =
        if card.content.findings.iter().any(is_unconfirmed) { " --confirm FINDING…" } else { "" };
    format!("countersign owner approve {} --digest {}{confirm_option}", card.proposal_id, card.card_digest)
}

fn remedy(card: &Card, remedy_kind: Remedy) -> String {
    let id = card.proposal_id;
    let repository = card.content.repository_id;
    let (purpose, command) = match remedy_kind {
        Remedy::ReplaceToken => ("replace the token", "account add --provider KIND --url URL".to_owned()),
        Remedy::FollowRename => ("follow the rename", format!("follow-rename {repository}")),
        Remedy::TakeInTheirCommits => ("take in their commits", format!("take-in {id}")),
        Remedy::UpdateToTarget => ("update to the latest target", format!("update {id}")),
        Remedy::Restyle => ("sign it, or apply your commit settings", "sync".to_owned()),
        Remedy::FollowParent => ("follow the change set below", format!("update {id}")),
        Remedy::Unstack => ("take out the work of the change set below", format!("unstack {id}")),
        Remedy::LeaveOutEarlierEdits => ("leave out the earlier edits", format!("leave-out {id} --earlier")),
        Remedy::AdoptNote => ("make this version's note the message", format!("reword {id} --adopt")),
        Remedy::SendConflictBack => ("send the conflict back to the agent", format!("send-back {id}")),
        Remedy::OpenAsReady => ("open it as ready for review", format!("settle {id} ready")),
        Remedy::KeepBranchOnly => ("skip the pull request", format!("settle {id} branch-only")),
    };
    format!("To {purpose}: countersign owner {command}")
}
