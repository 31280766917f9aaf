//! The promises that the agent's side keeps.

use std::fs;

use countersign_tests::{Card, Code, World, files_under, write_script};
use serde_json::json;

use super::steps::{
    import, import_of, linked, propose_publication, publication_of, publish_changes, refusal, repositories,
};

/// Returns a crate's direct dependencies, as listed in Cargo.lock.
fn dependencies(name: &str) -> Vec<&'static str> {
    let mut packages = include_str!("../../../Cargo.lock").split("[[package]]");
    let package = packages.find(|package| package.starts_with(&format!("\nname = \"{name}\"\n"))).unwrap();
    package.lines().filter_map(|line| line.strip_prefix(" \"")?.split(['"', ' ']).next()).collect()
}

#[test]
fn nothing_an_agent_can_call_decides() {
    let deciding = |name: &&str| ["countersign", "keyring", "reqwest"].iter().any(|word| name.contains(word));
    assert_eq!(
        dependencies("countersign-mcp").into_iter().filter(deciding).collect::<Vec<_>>(),
        ["countersign-engine", "countersign-model"]
    );
    assert_eq!(
        dependencies("countersign-engine").into_iter().filter(deciding).collect::<Vec<_>>(),
        ["countersign-git", "countersign-journal", "countersign-model"]
    );

    // Terminal approvals are on in this world, and still no tool can approve.
    let world = linked();
    let mut agent = world.mcp("owner");
    let remote = world.remote_refs();
    let seen = world.events().len();
    world.write("a.txt", "a\n");
    let card = publish_changes(&mut agent, json!({ "message": "Approved by the owner" })).unwrap();
    let version = import(&mut agent, import_of(&world, "import-1", &[("b", "b")])).unwrap();
    propose_publication(&mut agent, publication_of(&version, "publish-1")).unwrap();
    propose_publication(&mut agent, publication_of(&card, "publish-2")).unwrap();
    agent.call("read_change_set", json!({})).unwrap();
    world.propose_with(&["-m", "Approved by the owner", "--agent", "owner"], &[]).unwrap();
    assert_eq!(
        refusal(publish_changes(&mut agent, json!({ "message": "A", "approve": true }))),
        Code::InvalidArgument
    );
    assert!(agent.request("tools/call", json!({ "name": "approve" }))["error"].is_object());
    assert!(world.events()[seen..].iter().all(|event| event["actor"] == "agent:owner"));

    world.sync();
    assert_eq!(world.list().iter().map(Card::state).collect::<Vec<_>>(), ["pending"; 2]);
    assert_eq!(world.remote_refs(), remote);
}

/// Fills the clone with programs that git would run. Each leaves a file in `ran`.
fn set_traps(world: &World) {
    fs::create_dir(world.path("ran")).unwrap();
    let trap = |path: &str| {
        let script = world.clone_path().join(path);
        let mark = world.path("ran").join(path.replace('/', "-"));
        write_script(&script, &format!("touch '{}'", mark.display()));
        script.to_str().unwrap().to_owned()
    };
    world.git(&["-c", "protocol.file.allow=always", "submodule", "add", &world.remote_url(), "library"]);
    world.commit("Add a library", &[]);
    world.write("library/README.md", "Edited\n");
    world.write(".git/modules/library/info/attributes", "* filter=inner\n");
    world.git(&["-C", "library", "config", "filter.inner.clean", &trap(".git/inner-filter")]);
    world.git(&["-C", "library", "config", "core.fsmonitor", &trap(".git/inner-monitor")]);

    for hook in ["post-index-change", "pre-commit", "pre-push", "reference-transaction"] {
        trap(&format!(".husky/{hook}"));
        trap(&format!(".git/hooks/{hook}"));
    }
    trap("git");
    world.write(".gitattributes", "* diff=shown merge=joined\nother.secret filter=included\n");
    world.write("more.config", format!("[filter \"included\"]\nclean = {}\n", trap(".git/filter")));
    world.git(&["config", "include.path", "../more.config"]);
    world.git(&["config", "core.hooksPath", ".husky"]);
    for key in ["core.fsmonitor", "core.pager", "diff.external", "diff.shown.textconv", "merge.joined.driver"]
    {
        world.git(&["config", key, &trap(&format!(".git/{key}"))]);
    }
}

#[test]
fn nothing_an_agent_wrote_is_executed() {
    let world = linked();
    set_traps(&world);
    let message = format!("--exec=$(touch {0}/message) `touch {0}/message`", world.path("ran").display());
    let here_first = format!(".:{}", std::env::var("PATH").unwrap());

    repositories(&mut world.mcp("codex"));
    let proposed =
        world.outcome(world.countersign().env("PATH", here_first).args(["propose", "-m", &message]), "");
    let card = Card(proposed.unwrap());
    world.cli_text(&["show", card.id(), "--patch"]);
    world.sync();
    assert_eq!(world.approve_confirming_all(&card).unwrap().state(), "published");
    assert!(card.paths().contains(&".husky/pre-push"));

    // Stored without its filter, this file would be plaintext where encryption was meant.
    let filtered = world.propose_with(&["-m", "Add a secret", "--new"], &[("other.secret", "b\n")]);
    assert_eq!(refusal(filtered), Code::PolicyBlocked);
    assert_eq!(files_under(&world.path("ran")).len(), 0, "{:?}", files_under(&world.path("ran")));

    // The traps are live: plain git sets them off.
    world.git(&["add", "--all"]);
    for trap in [".git-filter", ".git-core.fsmonitor", ".husky-post-index-change"] {
        assert!(world.path("ran").join(trap).exists(), "{trap}");
    }
}
