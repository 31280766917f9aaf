//! `countersign owner grant`. The doc comments of its arguments are the help.

use std::time::Duration;

use clap::Subcommand;
use countersign_journal::Home;
use countersign_model::{
    Result,
    grant::{GrantLimits, GrantScope},
    text,
};
use countersign_owner as owner;
use countersign_owner::{GrantUse, Grants};
use serde_json::json;

use crate::{layout::row, output::Output};

#[derive(Subcommand)]
pub enum GrantCommand {
    /// Make a grant. It covers what the agent proposes from now on
    Add {
        /// Its id, name or path
        repository: String,
        agent: String,
        /// What receipts and notifications call it [default: AGENT in REPOSITORY]
        #[arg(long)]
        name: Option<String>,
        /// Every changed file must match one of these patterns [default: any file]
        #[arg(long = "path", value_name = "PATTERN")]
        paths: Vec<String>,
        /// The most files that a version may change
        #[arg(long, default_value_t = 20)]
        files: u32,
        /// The most lines that it may add and delete
        #[arg(long, default_value_t = 500)]
        lines: u32,
        /// The most publications in any 24 hours
        #[arg(long, default_value_t = 10)]
        per_day: u32,
        /// Post its replies on its own pull requests too, unread and from your account
        #[arg(long)]
        replies: bool,
        /// A branch that the changes may go into [default: the repository's default target]
        #[arg(long = "target", value_name = "BRANCH")]
        targets: Vec<String>,
        /// How long it lasts, such as 8h or 30d
        #[arg(long = "for", value_name = "TIME", default_value = "7d", value_parser = humantime::parse_duration)]
        lasts: Duration,
    },
    /// List the grants, with what each has published
    List,
    /// End a grant. What it has not begun to push, it never will
    Revoke { grant: String },
    /// Hold back every grant
    Pause,
    /// End the pause. Cards that arrived during it are published too
    Resume,
}

pub fn run(home: &Home, command: GrantCommand) -> Result<Output> {
    match command {
        GrantCommand::Add {
            repository,
            agent,
            name,
            paths,
            files,
            lines,
            per_day,
            replies,
            targets,
            lasts,
        } => {
            let id = owner::find_repository(home, &repository)?.id;
            let limits = GrantLimits { agent, paths, files, lines, per_day, replies, targets };
            let grant = owner::make_grant(home, id, &name.unwrap_or_default(), limits, lasts)?;
            let created = GrantUse { grant, live: true, published: Vec::new() };
            return Ok(Output { json: json!(created), text: describe(&created) });
        }
        GrantCommand::List => {}
        GrantCommand::Revoke { grant } => owner::revoke_grant(home, grant.parse()?)?,
        GrantCommand::Pause => owner::pause_grants(home, true)?,
        GrantCommand::Resume => owner::pause_grants(home, false)?,
    }
    let all = owner::grants(home)?;
    let Grants { paused, grants } = &all;
    let mut parts: Vec<_> = grants.iter().map(describe).collect();
    parts.extend(grants.is_empty().then(|| "No grants: every push needs your click.".to_owned()));
    parts.extend(paused.then(|| "Grants are paused. To go on: countersign owner grant resume".to_owned()));
    Ok(Output { json: json!(all), text: parts.join("\n\n") })
}

fn describe(GrantUse { grant, live, published }: &GrantUse) -> String {
    let state = match (grant.revoked, live) {
        (true, _) => "revoked".to_owned(),
        (false, true) => format!("in force until {}", grant.expires_at),
        (false, false) => format!("expired at {}", grant.expires_at),
    };
    let scope = match &grant.scope {
        GrantScope::Card { proposal_id, .. } => format!("the card {proposal_id}"),
        GrantScope::Standing {
            limits: GrantLimits { agent, paths, files, lines, per_day, replies, targets },
        } => {
            let place = if paths.is_empty() { "any path".to_owned() } else { paths.join(", ") };
            let size =
                [(files, "file"), (lines, "line")].map(|(limit, noun)| text::count(*limit as usize, noun));
            let replies = if *replies { ", with replies" } else { "" };
            let into =
                if targets.is_empty() { String::new() } else { format!(", into {}", targets.join(" or ")) };
            format!("{agent}, in {place}{into}, up to {}, {per_day} a day{replies}", size.join(" and "))
        }
    };
    let header =
        [row("Grant", format!("{} ({})", grant.name, grant.id)), row("State", state), row("Covers", scope)];
    let publications = published
        .iter()
        .map(|entry| row("Published", format!("{}  {} ({})", entry.at, entry.title, entry.proposal_id)));
    header.into_iter().chain(publications).collect::<Vec<_>>().join("\n")
}
