//! Where an agent may read and propose.

use countersign_journal::Home;
use countersign_model::request::LinkRequest;
use countersign_tests::{Code, World};
use serde_json::json;

use super::steps::{
    NO_SUCH_ID, import, import_of, linked, propose_publication, publication_of, publish_changes, refusal,
    repositories, with,
};

fn set_access(world: &World, agent: &str, level: &str) {
    world.cli(&["owner", "access", world.repository_id(), agent, level]).unwrap();
}

fn link_requests(world: &World) -> Vec<LinkRequest> {
    Home::open(&world.home()).unwrap().journal.all().unwrap()
}

#[test]
fn proposing_from_an_unlinked_clone_asks_the_owner_once() {
    let world = World::with_bare_remote();
    world.git(&["worktree", "add", "../task"]);
    world.write("a.txt", "a\n");
    let mut agent = world.mcp("codex");
    let proposal = json!({ "message": "Add a" });

    assert_eq!(repositories(&mut agent).len(), 0);
    assert_eq!(refusal(publish_changes(&mut agent, proposal.clone())), Code::NotLinked);
    assert_eq!(refusal(world.cli_in(&world.path("home/task"), &["propose", "-m", "Add a"])), Code::NotLinked);
    assert_eq!(link_requests(&world), [LinkRequest { path: world.clone_path(), agent: "codex".into() }]);
    assert_eq!(world.events().len(), 1);

    world.link();
    assert_eq!(link_requests(&world), []);
    assert_eq!(publish_changes(&mut agent, proposal).unwrap().paths(), ["a.txt"]);
}

#[test]
fn outside_a_clone_there_is_nothing_to_link() {
    let world = World::empty();

    assert_eq!(refusal(world.cli(&["propose", "-m", "Add a", "a.txt"])), Code::NotLinked);
    assert_eq!(link_requests(&world), []);
}

#[test]
fn an_agent_started_elsewhere_has_no_access_until_the_owner_gives_it() {
    let world = linked();
    let mut agent = world.mcp_in(&world.user_home(), "chat");
    let files = import_of(&world, "import-1", &[("a", "a")]);

    assert_eq!(repositories(&mut agent).len(), 0);
    assert_eq!(refusal(import(&mut agent, files.clone())), Code::AgentNotAllowed);

    set_access(&world, "Chat", "propose");
    assert!(repositories(&mut agent)[0].get("checkouts").is_none());
    assert_eq!(import(&mut agent, files).unwrap().paths(), ["a"]);
}

#[test]
fn access_is_read_afresh_for_each_call() {
    let world = linked();
    let card = world.propose("Add a", &[("a.txt", "a\n")]);
    let mut agent = world.mcp("codex");
    let reads = [
        ("read_repository", json!({ "repository_id": world.repository_id() })),
        ("read_change_set", json!({ "change_set_id": card.change_set() })),
        ("read_change_set", json!({})),
    ];
    let writes = [
        ("publish_changes", json!({ "message": "Add a again" })),
        ("propose_file_import", import_of(&world, "import-1", &[("b", "b")])),
        ("propose_provider_publication", publication_of(&card, "publish-1")),
    ];

    for (level, allowed, listed) in [("read", reads.len(), 1), ("none", 0, 0)] {
        set_access(&world, "codex", level);
        for (place, (tool, arguments)) in reads.iter().chain(&writes).enumerate() {
            let code = agent.call(tool, arguments.clone()).err().map(|failure| failure.code);
            assert_eq!(code, (place >= allowed).then_some(Code::AgentNotAllowed), "{tool} with {level}");
        }
        assert_eq!(repositories(&mut agent).len(), listed);
        assert_eq!(
            refusal(world.cli(&["propose", "-m", "Add a", "--agent", "codex"])),
            Code::AgentNotAllowed
        );
    }
    assert_eq!(world.show(&card).state(), "pending");
}

#[test]
fn a_change_set_is_written_only_from_its_own_checkout() {
    let world = linked();
    let card = world.propose("Add a", &[("a.txt", "a\n")]);
    world.git(&["worktree", "add", "../task"]);
    let mut neighbour = world.mcp_in(&world.path("home/task"), "codex");
    let theirs = json!({ "change_set_id": card.change_set() });

    let refused = [
        publish_changes(&mut neighbour, with(json!({ "message": "Mine now" }), theirs.clone())),
        import(&mut neighbour, with(import_of(&world, "import-1", &[("b", "b")]), theirs)),
        propose_publication(&mut neighbour, publication_of(&card, "publish-1")),
    ];

    assert_eq!(refused.map(refusal), [Code::AgentNotAllowed; 3]);
}

#[test]
fn checkout_id_names_a_worktree_of_the_same_clone() {
    let world = linked();
    world.git(&["worktree", "add", "../task"]);
    world.write("../task/b.txt", "b\n");
    world.write("a.txt", "a\n");
    let mut agent = world.mcp("codex");
    let worktree = repositories(&mut agent)[0]["checkouts"][1]["checkout_id"].clone();

    let card = publish_changes(&mut agent, json!({ "message": "Add b", "checkout_id": worktree })).unwrap();
    let unknown = publish_changes(&mut agent, json!({ "message": "Add b", "checkout_id": NO_SUCH_ID }));

    assert_eq!(card.paths(), ["b.txt"]);
    assert_eq!(refusal(unknown), Code::NotFound);
}
