//! Answers one call on the owner's side of a socket.

use std::{io, os::fd::AsFd, path::Path, process::ExitCode};

use countersign_engine::{
    agent::{Agent, Answer, Audience, request::WithdrawProposal},
    card::Card,
};
use countersign_gate::{Served, protocol::Call};
use countersign_model::Result;
use countersign_owner::{sockets, sockets::Binding};
use serde_json::json;

use super::forge_text;
use crate::{
    card,
    card::Reader,
    output::{Format, Output},
    propose, read,
};

pub fn serve(home: &Path, binding: Binding) -> ExitCode {
    let connection = io::stdin().as_fd().try_clone_to_owned().map_err(Into::into);
    let served =
        connection.and_then(|connection| countersign_gate::serve(home, binding, connection.into(), answer));
    served.map_or_else(|error| Format::Text.failure(&error), |()| ExitCode::SUCCESS)
}

fn answer(agent: &Agent, call: Call, served: &mut Served) -> Result<Output> {
    let home = agent.home();
    let only_json = |json| Output { json, text: String::new() };
    let proposed = |answer: Answer| propose::output(agent, &answer);
    let readable = |proposal: &str| -> Result<Card> {
        let card = read::find_card(home, proposal)?;
        agent.ensure_can_read_card(card.proposal_id).map(|()| card)
    };
    match call {
        Call::Audience => Ok(only_json(json!(agent.audience_on_socket()))),
        Call::Tool { name, arguments } => {
            // A run's own refusals say more than that a tool is not listed.
            let audience =
                Some(agent.audience_on_socket()).filter(|it| matches!(it, Audience::Ordinary { .. }));
            Ok(only_json(json!(countersign_mcp::call_tool(agent, &name, arguments, audience))))
        }
        Call::Hook(request) => Ok(only_json(json!(agent.hook(&request)?))),
        Call::Propose(request) => agent.publish_changes(&request).map(proposed),
        Call::ProposePatch { here, message, change_set } => {
            agent.propose_patch(&served.receive_patch()?, &here, message, change_set.as_deref()).map(proposed)
        }
        Call::Push { description } => agent.push(description.as_deref()).map(proposed),
        Call::Withdraw { proposal } => {
            agent.withdraw_proposal(&WithdrawProposal { proposal_id: proposal }).map(proposed)
        }
        Call::List => read::list_where(home, |card| agent.ensure_can_read_card(card.proposal_id).is_ok()),
        Call::Show { proposal, patch } => read::show_card(home, &readable(&proposal)?, Reader::Agent, patch),
        Call::Output { proposal, check } => {
            readable(&proposal).and_then(|_| read::output(home.root(), &proposal, check))
        }
        Call::Wait { proposal, timeout } => {
            let (card, unread) =
                read::wait_for_answer(home, &readable(&proposal)?, timeout, || agent.is_disconnected())?;
            agent.ensure_can_read_card(card.proposal_id)?;
            agent.mark_read_if_recipient(card.content.change_set_id, &unread)?;
            Ok(card::output(&card, Reader::Agent))
        }
        Call::ListRefs { url } => Ok(Output {
            text: sockets::list_refs(home, &agent.readable_repository()?, &url)?,
            ..Output::default()
        }),
        Call::Fetch { url, names, haves } => {
            served.send_pack(sockets::fetch(home, &agent.readable_repository()?, &url, &names, &haves)?)?;
            Ok(Output::default())
        }
        Call::Read(reading) => forge_text::answer(agent, reading),
    }
}
