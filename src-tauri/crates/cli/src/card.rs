//! Renders a card as terminal text.
//!
//! Text from an agent is kept on one line or quoted behind a bar, so it cannot be mistaken for Countersign's
//! own output.

use std::iter;

use countersign_engine::{
    card::{Card, CatchUp, Gate, GateState, VersionCard},
    feedback::{Remark, RemarkKind},
    grant::GrantNote,
};
use countersign_model::{
    change_set::ChangeSetState,
    check::Check,
    commit::CommitLine,
    file::{FileChange, Status, Summary},
    finding::{Finding, Level, Rule},
    proposal::{Effect, ProposalState},
    text,
    text::one_line,
    version::{LineNote, OwnersEdit},
};
use serde_json::json;

pub use crate::next_step::Reader;
use crate::{
    delivery, discussion,
    layout::{join_sections, quote, row},
    next_step,
    output::Output,
};

/// Renders the whole card, including the next step for `reader`.
pub fn output(card: &Card, reader: Reader) -> Output {
    Output { json: json!(card), text: as_text(card, reader) }
}

pub fn as_text(card: &Card, reader: Reader) -> String {
    let mut sections = match &card.delivery {
        Some(delivery_card) => delivery::sections(card, delivery_card, detail_sections),
        None => {
            let message = format!("{}\n\n{}", card.content.title, card.content.body);
            [vec![quote(message.trim_end())], detail_sections(card)].concat()
        }
    };
    sections.extend(next_step::sections(card, reader));
    join_sections(&sections)
}

/// Returns the sections between a card's message and its next step.
fn detail_sections(card: &Card) -> Vec<Vec<String>> {
    let content = &card.content;
    let [pull, runs, reply] = discussion::sections(card);
    vec![
        card.setbacks.iter().map(|setback| row("Needs you", &setback.text)).collect(),
        content
            .version_note
            .iter()
            .flat_map(|note| [vec!["About this version".to_owned()], quote(note)].concat())
            .collect(),
        metadata(card),
        // Nothing keeps the gates of a published card current.
        card.gates.iter().filter(|_| card.state != ProposalState::Published).map(gate).collect(),
        card.broken_rules.iter().map(|rule| row("Rule", rule)).collect(),
        content.checks.iter().flat_map(|result| check(card, result)).collect(),
        content.tests_fail_on_base.into_iter().map(evidence).collect(),
        card.grant.iter().map(grant).collect(),
        content.findings.iter().flat_map(finding).collect(),
        iter::once(totals(content.summary)).chain(files(content)).collect(),
        content.files_removed.iter().map(|reason| row("No diff", reason)).collect(),
        content.left_out.iter().map(|path| row("Left out", path)).collect(),
        content.owner_edits.iter().map(owners_edit).collect(),
        content.notes.iter().map(line_note).collect(),
        local_commits(card),
        commits("Others have pushed to the branch".to_owned(), &card.their_commits),
        pull_request_text(card),
        pull,
        runs,
        reply,
        outcome(card),
        feedback(card),
        catch_up(card),
    ]
}

fn owners_edit(OwnersEdit { path, version, .. }: &OwnersEdit) -> String {
    row("Edited", format!("{path}, by the owner in version {version}"))
}

fn line_note(LineNote { path, line, text }: &LineNote) -> String {
    row("Agent says", format!("{path}:{line}: {text}"))
}

/// Returns a two-line summary of the card, for use in a list.
pub fn summary(card: &Card) -> String {
    let content = &card.content;
    let prefix = if card.effect == Effect::Reply { "Reply: " } else { "" };
    let title = text::shortened(&format!("{prefix}{}", content.title), 100);
    format!(
        "{:<10}  {}\n{:<10}  {} · {} · {} · v{} · {}",
        if card.setbacks.is_empty() { card.state.to_string() } else { "needs you".to_owned() },
        one_line(&title),
        "",
        card.proposal_id,
        one_line(&content.repository),
        content.agent,
        content.version,
        totals(content.summary),
    )
}

fn metadata(card: &Card) -> Vec<String> {
    let content = &card.content;
    let state = if content.change_set_state == ChangeSetState::Open {
        card.state.to_string()
    } else {
        format!("{}, and {} since", card.state, content.change_set_state)
    };
    let unusual = if card.target == card.default_target {
        String::new()
    } else {
        format!(", not {}", card.default_target)
    };
    let mut rows = vec![
        row("State", state),
        row("Agent", &content.agent),
        row(
            "Repository",
            format!("{} → {}, target {}{unusual}", content.repository, card.destination, card.target),
        ),
        row("Proposal", card.proposal_id),
        row("Change set", format!("{}, version {}", content.change_set_id, content.version)),
        row("Commit", content.composition_oid),
        row("Author", format!("{}{}", content.author, if content.signed { ", signed" } else { "" })),
        if card.effect == Effect::Reply { row("Effect", "a reply") } else { row("Branch", &content.branch) },
        row("Card digest", &card.card_digest),
    ];
    let branch =
        content.checkout.as_ref().and_then(|checkout| Some((&checkout.name, checkout.branch.as_ref()?)));
    let source = branch.map(|(name, branch)| row("Checkout", format!("{name}, on {branch}")));
    let parent = card.parent.as_ref().map(|parent| row("Builds on", &parent.label));
    rows.splice(3..3, source.into_iter().chain(parent));
    rows
}

fn gate(gate: &Gate) -> String {
    let mark = match gate.state {
        GateState::Passed => '✓',
        GateState::Attention => '!',
        GateState::Failed => '✗',
        GateState::Waiting => '…',
        GateState::Idle => '-',
    };
    let age = gate.observed_at.map_or(String::new(), |at| match at.elapsed().as_secs() / 60 {
        0 => " (seen just now)".to_owned(),
        minutes @ 1..120 => format!(" (seen {minutes} min ago)"),
        minutes @ 120..2880 => format!(" (seen {} hours ago)", minutes / 60),
        minutes => format!(" (seen {} days ago)", minutes / 1440),
    });
    row(&format!("{mark} {}", gate.name), format!("{}{age}", gate.text))
}

fn check(card: &Card, check: &Check) -> Vec<String> {
    let optional = if check.required { "" } else { ", and is not required" };
    let unconfined = if check.unconfined { ", with no sandbox" } else { "" };
    let detail = check.detail.as_deref().unwrap_or_default();
    let status = format!("{} {}{unconfined}{optional}. {detail}", check.name, check.state.describe());
    let mut lines = vec![row("Check", status.trim_end())];
    lines.extend(check.waiver.iter().map(|reason| row("Waived", reason)));
    if let Some(output) = &check.output {
        lines.extend(quote(output));
        let name = one_line(&check.name);
        let separator = if name.starts_with('-') { "-- " } else { "" };
        lines.push(format!(
            "For all that it printed: countersign output {} {separator}{}",
            card.proposal_id,
            text::shell_word(&name)
        ));
    }
    lines
}

fn evidence(tests_fail: bool) -> String {
    let outcome = if tests_fail { "fail without this change" } else { "pass without this change too" };
    row("Evidence", format!("The new tests {outcome}."))
}

fn grant(GrantNote { name, obstacle, .. }: &GrantNote) -> String {
    row(
        "Grant",
        match obstacle {
            None => format!("{name}: it is published with no click, once its checks have passed."),
            Some(reason) => format!("{name} does not cover it. {reason}"),
        },
    )
}

fn finding(finding: &Finding) -> Vec<String> {
    let Finding { id, rule, level, message, .. } = finding;
    let needs_id = *level == Level::Confirm || (rule.is_about_secrets() && finding.fingerprint.is_some());
    let id = if needs_id { format!(" [{id}]") } else { String::new() };
    let place = if finding.path.is_empty() { String::new() } else { format!("{}: ", finding.place()) };
    let mut lines = vec![row(&level.to_string(), format!("{place}{message} ({rule}){id}"))];
    lines.extend(finding.excerpt.iter().flat_map(|excerpt| quote(excerpt)));
    lines
}

fn totals(Summary { files, additions, deletions }: Summary) -> String {
    format!("{}, +{additions} -{deletions}", text::count(files as usize, "file"))
}

/// Returns one row per changed file. A folder of generated files is collapsed into one row, so that it does
/// not bury the other changes.
fn files(VersionCard { files, findings, .. }: &VersionCard) -> Vec<String> {
    let generated: Vec<_> = findings
        .iter()
        .filter(|finding| finding.rule == Rule::GeneratedFiles && !finding.path.is_empty())
        .map(|finding| &finding.path)
        .collect();
    let folder_of = |file: &FileChange| {
        generated.iter().find(|folder| file.status == Status::Added && file.path.starts_with(folder.as_str()))
    };
    let groups = files.chunk_by(|one, next| folder_of(one).is_some() && folder_of(one) == folder_of(next));
    let line = |group: &[FileChange]| match folder_of(&group[0]) {
        Some(folder) if group.len() > 1 => {
            row("  added", format!("{folder}  {}", totals(Summary::of(group))))
        }
        _ => file(&group[0]),
    };
    groups.map(line).collect()
}

fn file(file: &FileChange) -> String {
    let from = file.old_path.as_ref().map_or(String::new(), |old| format!("{old} → "));
    row(
        &format!("  {}", file.status),
        format!("{from}{}  +{} -{}", file.path, file.additions, file.deletions),
    )
}

fn local_commits(card: &Card) -> Vec<String> {
    card.content
        .checkout
        .iter()
        .flat_map(|checkout| {
            let count = text::count(checkout.local_commit_count as usize, "local commit");
            commits(format!("Holds the content of {count}"), &checkout.local_commits)
        })
        .collect()
}

fn commits(heading: String, listed: &[CommitLine]) -> Vec<String> {
    let line = |commit: &CommitLine| {
        format!("  {}  {} ({})", commit.oid.short(), one_line(&commit.subject), one_line(&commit.author))
    };
    (!listed.is_empty()).then_some(heading).into_iter().chain(listed.iter().map(line)).collect()
}

fn pull_request_text(card: &Card) -> Vec<String> {
    let Some(text) = card.pull_request_text.as_ref().filter(|_| card.state == ProposalState::Pending) else {
        return Vec::new();
    };
    [
        vec!["The pull request will say".to_owned()],
        quote(format!("{}\n\n{}", text.title, text.body).trim_end()),
        card.pull_request_options.iter().flat_map(discussion::option_rows).collect(),
        card.unfilled_template
            .iter()
            .map(|path| row("Template", format!("{path} is not filled in. Put its sections in the message.")))
            .collect(),
    ]
    .concat()
}

/// Returns the instructions for updating the checkout after a merge.
fn catch_up(card: &Card) -> Vec<String> {
    let Some(CatchUp { checkout, differing, command }) = &card.catch_up else { return Vec::new() };
    let how = match &differing[..] {
        [] => "equal what was merged".to_owned(),
        paths => format!("differ from what was merged in {}", text::listed(paths)),
    };
    vec![
        format!("The edits in {} {how}. To catch up, run there:", one_line(checkout)),
        format!("  {}", one_line(command)),
    ]
}

fn outcome(card: &Card) -> Vec<String> {
    let mut lines: Vec<_> = card
        .receipts
        .iter()
        .map(|receipt| {
            row("Receipt", format!("{}: {}", receipt.kind.to_string().replace('_', " "), receipt.detail))
        })
        .collect();
    lines.extend(card.duration_ms.map(|ms| row("Took", format!("{:.1} s", f64::from(ms) / 1000.0))));
    lines.extend(card.compare_url.iter().map(|url| row("Compare", url)));
    lines.extend(card.pull_request.iter().map(|opened| row("Pull request", &opened.url)));
    if let Some(refusal) = &card.last_refusal {
        lines.push(row("Last attempt", format!("{} ({})", refusal.message, refusal.code)));
        lines.extend(refusal.excerpt.iter().flat_map(|excerpt| quote(excerpt)));
        lines.push(row("", &refusal.hint));
    }
    if let Some(note) = card.note.as_deref().filter(|note| !note.is_empty()) {
        lines.push("The owner's note".to_owned());
        lines.extend(quote(note));
    }
    lines
}

/// Returns the feedback section. The card's own note is left out, because `outcome` shows it.
fn feedback(card: &Card) -> Vec<String> {
    let is_note = |remark: &Remark| {
        matches!(remark.kind, RemarkKind::ChangesRequested | RemarkKind::Rejected)
            && remark.version == card.content.version
            && remark.text == card.note.as_deref().unwrap_or_default()
    };
    let remarks: Vec<_> =
        card.content.feedback.iter().filter(|remark| !is_note(remark)).map(Remark::describe).collect();
    (!remarks.is_empty()).then(|| remarks.join("\n\n")).into_iter().collect()
}
