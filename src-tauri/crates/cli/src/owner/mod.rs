//! `countersign owner …`. An agent has a shell too, so these commands are disabled until the owner turns them
//! on.

mod account;
mod arguments;
mod comment;
mod decision;
mod file;
mod filter;
mod grant;
mod propose;
mod pull_request;
mod repository;
mod run;
mod socket;
mod task;

use std::path::Path;

use countersign_engine::compose::Amendment;
use countersign_journal::Home;
use countersign_model::{Code, Result};
use countersign_owner as owner;
use countersign_owner::Revision;
use countersign_system::settings::Settings;

pub use self::arguments::{OwnerCommand, one_of};
use crate::{
    output::{Format, Output},
    read,
    read::on_card,
};

pub fn run(home: &Path, command: OwnerCommand, format: Format) -> Result<Output> {
    let home = &open_with_terminal_approvals(home)?;
    match command {
        OwnerCommand::Account(command) => account::run(home, command),
        OwnerCommand::Host { url, ca, allow_http } => account::host(home, &url, ca.as_deref(), allow_http),
        OwnerCommand::Link(choice) => repository::link(home, choice),
        OwnerCommand::Unlink { repository, discard } => repository::unlink(home, &repository, discard),
        OwnerCommand::FollowRename { repository } => repository::follow_rename(home, &repository),
        OwnerCommand::Commits(changes) => repository::commits(home, changes),
        OwnerCommand::Filter(choice) => filter::run(home, choice),
        OwnerCommand::Policy { repository, set } => repository::policy(home, &repository, set.as_deref()),
        OwnerCommand::Access { repository, agent, level } => {
            repository::access(home, &repository, &agent, level)
        }
        OwnerCommand::Approve(arguments) => on_card(home, &arguments.proposal.clone(), |card| {
            decision::approve(home, card, arguments, format)
        }),
        OwnerCommand::Check(arguments) => {
            on_card(home, &arguments.proposal.clone(), |card| decision::check(home, card, arguments))
        }
        OwnerCommand::Grant(command) => grant::run(home, command),
        OwnerCommand::NotSecret { proposal, finding } => {
            on_card(home, &proposal, |card| owner::mark_not_secret(home, card.proposal_id, &finding))
        }
        OwnerCommand::Reject { proposal, note } => {
            on_card(home, &proposal, |card| owner::reject(home, card.proposal_id, &note))
        }
        OwnerCommand::UndoReject { proposal } => {
            on_card(home, &proposal, |card| owner::undo_rejection(home, card.proposal_id))
        }
        OwnerCommand::Propose { repository, message, checkout, new } => {
            propose::run(home, &repository, &message.join("\n\n"), checkout.as_deref(), new)
        }
        OwnerCommand::RequestChanges { proposal, note, run, no_resume } => on_card(home, &proposal, |card| {
            let runner = run.map(|name| home.journal.runner(&name)).transpose()?;
            let card = owner::request_changes(home, card.proposal_id, &note.unwrap_or_default())?;
            match runner {
                Some(runner) => owner::start_run(home, card.proposal_id, &runner.agent),
                None if no_resume => Ok(card),
                None => owner::wake_agent(home, card.proposal_id).map(|()| card),
            }
        }),
        OwnerCommand::Workspace(choice) => task::workspace(home, choice),
        OwnerCommand::Task(command) => task::task(home, command),
        OwnerCommand::Agent(choice) => run::agent(home, choice),
        OwnerCommand::Run(command) => run::run(home, command),
        OwnerCommand::Ready { proposal } => {
            on_card(home, &proposal, |card| owner::mark_ready(home, card.proposal_id))
        }
        OwnerCommand::Comment(command) => comment::run(home, command),
        OwnerCommand::LeaveOut { proposal, paths, earlier } => {
            on_card(home, &proposal, |card| decision::leave_out(home, card, paths, earlier))
        }
        OwnerCommand::PutBack { proposal, paths } => {
            decision::amend(home, &proposal, &Amendment::PutBack { paths })
        }
        OwnerCommand::Edit { proposal, undo: Some(version), .. } => {
            decision::amend(home, &proposal, &Amendment::UndoEdit { version })
        }
        OwnerCommand::Edit { proposal, path, file, .. } => {
            let text = file::read_edit(&file.unwrap_or_default())?;
            let path = path.unwrap_or_default();
            decision::amend(home, &proposal, &Amendment::EditFile { path, text, edited_from: None })
        }
        OwnerCommand::Reword { proposal, adopt: true, .. } => {
            on_card(home, &proposal, |card| decision::adopt_note(home, card))
        }
        OwnerCommand::Reword { proposal, message, .. } => {
            decision::amend(home, &proposal, &Amendment::Reword { message: message.join("\n\n") })
        }
        OwnerCommand::Retarget { proposal, branch } => {
            on_card(home, &proposal, |card| owner::retarget(home, card.proposal_id, &branch))
        }
        OwnerCommand::Unstack { proposal } => {
            on_card(home, &proposal, |card| owner::revise(home, card.proposal_id, Revision::Unstack))
        }
        OwnerCommand::SendBack { proposal } => on_card(home, &proposal, |card| {
            let card = owner::send_conflict_back(home, card.proposal_id)?;
            owner::wake_agent(home, card.proposal_id).map(|()| card)
        }),
        OwnerCommand::Refresh { proposal } => {
            on_card(home, &proposal, |card| owner::refresh(home, card.proposal_id))
        }
        OwnerCommand::CatchUp { proposal } => Ok(crate::catch_up::output(&owner::catch_up(
            home,
            read::find_card(home, &proposal)?.proposal_id,
        )?)),
        OwnerCommand::TakeIn { proposal } => on_card(home, &proposal, |card| {
            owner::revise(home, card.proposal_id, Revision::TakeInTheirCommits)
        }),
        OwnerCommand::Update { proposal } => {
            on_card(home, &proposal, |card| owner::revise(home, card.proposal_id, Revision::UpdateToTarget))
        }
        OwnerCommand::Describe { proposal, title, body, options } => {
            on_card(home, &proposal, |card| pull_request::describe(home, card, (title, body), options))
        }
        OwnerCommand::PullRequests { repository, options } => {
            pull_request::defaults(home, &repository, options)
        }
        OwnerCommand::Hooks { repository, require } => repository::hooks(home, &repository, require),
        OwnerCommand::Branch { proposal, name } => {
            on_card(home, &proposal, |card| owner::rename_branch(home, card.proposal_id, &name))
        }
        OwnerCommand::Reply { proposal, text, to } => {
            on_card(home, &proposal, |card| owner::reply(home, card.proposal_id, &text, to))
        }
        OwnerCommand::EditReply { proposal, text, .. } => {
            on_card(home, &proposal, |card| owner::edit_reply(home, card.proposal_id, text.as_deref()))
        }
        OwnerCommand::Dismiss { proposal } => {
            on_card(home, &proposal, |card| owner::dismiss_setbacks(home, card.proposal_id))
        }
        OwnerCommand::Settle { proposal, choice } => {
            on_card(home, &proposal, |card| decision::settle(home, card, choice))
        }
        OwnerCommand::Abandon { proposal } => {
            on_card(home, &proposal, |card| owner::abandon(home, card.proposal_id))
        }
        OwnerCommand::Sync => {
            owner::sync(home)?;
            read::list(home)
        }
        OwnerCommand::Listen(request) => socket::listen(home, request, format),
        OwnerCommand::Sockets { revoke } => socket::list(home, revoke.as_deref()),
        OwnerCommand::Sample => repository::sample(home),
    }
}

/// Opens the home, or fails unless terminal approvals are on. No command runs until the journal has recorded
/// that they are.
fn open_with_terminal_approvals(root: &Path) -> Result<Home> {
    let home = Home::open(root);
    let reason = match home.as_ref().map_or_else(|_| Settings::read(root), owner::read_settings) {
        Ok(settings) if settings.terminal_approvals => return home,
        Ok(_) => "Only the owner turns them on, in the app's Settings.".to_owned(),
        Err(error) if error.code == Code::InvalidSettings => error.message,
        Err(error) => return Err(error),
    };
    Err(Code::TerminalApprovalsOff.because(format!("Terminal approvals are off. {reason}")))
}
