//! Which posts on real Gitea start which run.

use countersign_engine::{inbox::Inbox, place::Place};
use countersign_journal::Home;
use countersign_tests::forge::{Forge, Gitea};

use super::*;

#[test]
fn a_collaborators_comment_ends_in_one_commit_on_the_same_branch_and_one_reply() {
    let world = World::with_gitea().linked();
    // Every reply is signed with this handle, and posted by a writer.
    let (first, ana) = publish_with_routing(&world, "handle = 'codex'");
    let refs = world.remote_refs();
    let clone = world.clone_fingerprint();

    world.forge().comment(&ana, 1, "Codex, please rename RETRIES to ATTEMPTS");
    let second = world.only_waiting_card();

    assert_eq!(
        (second.change_set(), second.text("reply")),
        (first.change_set(), "Rename RETRIES to ATTEMPTS")
    );
    assert_eq!((world.remote_refs(), replies(&world, 1)), (refs.clone(), vec![]));
    world.approve(&second).unwrap();
    world.sync();

    let branch = format!("origin/{}", first.branch());
    assert_eq!(world.colleague_git(&["rev-list", &format!("{}..{branch}", first.oid())]), second.oid());
    assert_eq!(
        world.colleague_git(&["show", &format!("{branch}:src/limits.rs")]),
        "pub const ATTEMPTS: u32 = 3;"
    );
    assert_eq!((world.remote_refs().len(), world.forge().pull_requests().len()), (refs.len(), 1));
    let [reply] = &replies(&world, 1)[..] else { panic!("{:?}", replies(&world, 1)) };
    assert!(reply.starts_with("Rename RETRIES to ATTEMPTS\n\n(codex, through Countersign"), "{reply}");
    assert_eq!((run_states(&world), world.clone_fingerprint()), (vec!["succeeded".into()], clone));

    // A reply is recognised by its receipt, so the owner's own comments still start runs.
    world.forge().comment(world.forge().login(), 1, "codex: rename ATTEMPTS to TRIES");
    assert!(patch(&world, &world.only_waiting_card()).contains("+pub const TRIES"));
}

#[test]
fn a_readers_comment_or_review_is_shown_and_starts_nothing() {
    let world = World::with_gitea().linked();
    let (card, _) = publish_with_routing(&world, "");
    let reader = world.forge().add_member("bo", "read").login;

    world.forge().comment(&reader, 1, RENAME);
    world.forge().review(&reader, 1, RENAME, ("src/limits.rs", RENAME));
    world.sync();

    let why: Vec<_> = posts(&world, &card).iter().map(|post| post["passed_over"].clone()).collect();
    assert_eq!(why, vec![json!(format!("{reader} has no write access.")); 3]);
    assert!(world.runs().is_empty() && world.cli_text(&["show", card.id()]).contains("It started nothing."));
}

#[test]
fn in_an_organisation_a_team_that_only_reads_is_not_taken_for_writers() {
    let gitea = Gitea::create().in_organisation();
    let world = World::with_forge(gitea.clone()).linked();
    let (card, _) = publish_with_routing(&world, "");
    gitea.comment(&gitea.add_team_member("write"), 1, RENAME);
    world.sync();
    assert_eq!(run_states(&world), ["succeeded"]);

    gitea.comment(&gitea.add_team_member("read"), 1, RENAME);
    world.sync();

    assert!(posts(&world, &card)[1]["passed_over"].is_string());
    assert_eq!(run_states(&world), ["succeeded"]);
}

#[test]
fn on_a_persons_pull_request_a_comment_yields_a_reply_and_no_commit() {
    let world = World::with_gitea().linked();
    world.route_to_renamer("");
    world.colleague_git(&["push", "origin", "origin/main:refs/heads/theirs"]);
    let head = world.colleague_pushes_to("theirs", &[THREE_RETRIES]);
    let number = world.forge().open_by_hand("theirs");
    let refs = world.remote_refs();
    let ana = world.forge().add_writer().login;
    world.forge().review(&ana, number, "Not for the agent", ("src/limits.rs", "Nor this"));
    world.sync();
    assert!(world.runs().is_empty());

    world.forge().comment(&ana, number, RENAME);
    let card = world.only_waiting_card();

    assert_eq!(
        (card.text("effect"), card.oid(), &card["runs"][0]["role"]),
        ("reply", &*head, &json!("reader"))
    );
    assert_eq!(card.text("reply"), "I can only read this: pub const RETRIES: u32 = 3;");
    let posted = world.approve(&card).unwrap();
    assert_eq!(posted.each("receipts", "kind"), ["reply"]);
    world.approve(&card).unwrap();
    world.sync();
    assert_eq!((replies(&world, number).len(), world.runs().len(), world.remote_refs()), (1, 1, refs));

    let taken = json!({
        "repository_id": world.repository_id(), "change_set_id": card.change_set(), "idempotency_key": "take-it-over",
        "expected_change_set_version": 1, "expected_composition_oid": head,
    });
    assert_eq!(
        world.mcp("codex").call("propose_provider_publication", taken).unwrap_err().code,
        Code::AgentNotAllowed
    );

    // A run that fails here has no card, and waits in the inbox by itself.
    world.set_runner("exit 1", &[]);
    world.forge().comment(&ana, number, RENAME);
    world.sync();
    let home = Home::open(&world.home()).unwrap();
    let failure = (Place::Agents, format!("payments: A run on pull request #{number} failed"));
    assert!(Inbox::waiting(&home.journal).unwrap().contains(&failure));
    countersign_owner::dismiss(&home, card.change_set().parse().unwrap()).unwrap();
    assert!(!Inbox::waiting(&home.journal).unwrap().contains(&failure));
}

#[test]
fn under_a_grant_rounds_need_no_click_and_are_bounded() {
    let world = World::with_gitea().linked();
    let (card, ana) = publish_with_routing(&world, "rounds = 2");
    world.cli(&["owner", "grant", "add", "payments", "codex", "--replies"]).unwrap();

    for request in ["@codex rename it", RENAME, "@codex rename ATTEMPTS to TRIES"] {
        world.forge().comment(&ana, 1, request);
        world.sync();
    }

    let first_lines: Vec<_> =
        replies(&world, 1).iter().map(|reply| reply.lines().next().unwrap().to_owned()).collect();
    assert_eq!(first_lines, ["Which name do you mean?", "Rename RETRIES to ATTEMPTS"]);
    assert_eq!(
        world.colleague_git(&["rev-list", "--count", &format!("{}..origin/{}", card.oid(), card.branch())]),
        "1"
    );
    assert_eq!(posts(&world, &card)[4]["passed_over"], "This pull request has had its 2 of 2 rounds.");
}

#[test]
fn what_was_asked_while_routing_was_off_stays_unanswered() {
    let world = World::with_gitea().linked();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    world.forge().comment(&world.forge().add_writer().login, 1, RENAME);
    world.sync();

    world.route_to_renamer("");
    world.sync();

    assert_eq!((posts(&world, &card).len(), world.runs().len()), (1, 0));
    for mistake in ["handle = '@a b'", "rounds = 0", "handel = '@a'"] {
        let refusal = world.set_policy(&format!("[follow_up]\nagent = 'codex'\n{mistake}")).unwrap_err();
        assert!(refusal.code == Code::InvalidPolicy && refusal.message.starts_with("Line "), "{refusal:?}");
    }
}

#[test]
fn when_the_fork_with_the_branch_is_gone_no_run_starts_and_a_comment_says_why() {
    let gitea = Gitea::create();
    let world = World::with_forge(gitea.clone());
    world.git(&["remote", "rename", "origin", "upstream"]);
    world.git(&["remote", "add", "--fetch", "origin", &gitea.fork()]);
    world.add_account(gitea.token()).unwrap();
    world.link_with(&["--upstream", gitea.repository()]);
    let (card, ana) = publish_with_routing(&world, "");

    gitea.comment(&ana, 1, RENAME);
    gitea.delete_fork();
    world.sync();

    let run = &world.show(&card)["runs"][0];
    assert_eq!(
        (&run["state"], &run["failure"]["code"]),
        (&json!("not_started"), &json!("fork_head")),
        "{run:#}"
    );
    assert!(replies(&world, 1).concat().contains("is in a repository that no longer exists"));
}
