//! A secret does not leave the machine, and is not repeated.

use std::fs;

use countersign_tests::{Card, Code, Outcome, World, fake_token, files_under};
use serde_json::json;

use super::{THREE_RETRIES, assert_blocked, findings_of};

fn config(token: &str) -> String {
    format!("const HOST = 'bank';\nconst LOGIN = '{token}';\n")
}

fn mark_not_secret(world: &World, card: &Card) -> Outcome<Card> {
    world.cli(&["owner", "not-secret", card.id(), card.each("findings", "id")[0]]).map(Card)
}

#[test]
fn a_secret_removed_in_version_2_is_in_no_object_of_the_remote() {
    let world = World::with_bare_remote().linked();
    let token = fake_token(1);
    // Even a local commit keeps it.
    world.commit("Log in", &[("config.js", &config(&token))]);
    let first = world.propose("Log in", &[]);
    assert_eq!(findings_of(&first), ["block secret", "confirm local_commits"]);
    assert_eq!(
        (&first["findings"][0]["path"], &first["findings"][0]["line"]),
        (&json!("config.js"), &json!(2))
    );
    assert_blocked(&world, &first);

    let second = world.revise(&first, &[("config.js", &config("from the vault"))]);
    world.approve_confirming_all(&second).unwrap();

    let objects = world
        .command("git")
        .args(["-C", &world.remote_url(), "cat-file", "--batch-all-objects", "--batch"])
        .output()
        .unwrap();
    let objects = String::from_utf8_lossy(&objects.stdout);
    assert!(objects.contains("from the vault") && !objects.contains(&token));
}

#[test]
fn the_value_is_in_no_result_event_or_log() {
    let world = World::with_bare_remote().linked();
    let in_file = fake_token(1);
    let in_message = fake_token(2);
    world.write("config.js", config(&in_file));
    let mut agent = world.mcp("Codex");

    let card =
        Card(agent.call("publish_changes", json!({ "message": format!("Use {in_message}") })).unwrap());
    let file = json!({ "repository_id": world.repository_id(), "change_set_id": card.change_set(), "path": "config.js" });
    let read = agent.call("read_repository", file).unwrap();
    let again = agent.call("read_change_set", json!({})).unwrap();
    let mistake = agent.call("read_change_set", json!({ "change_set_id": in_file })).unwrap_err();
    assert_blocked(&world, &card);
    let shown = world.cli_text(&["show", card.id(), "--patch"]);
    world.list();
    world.events();

    assert_eq!((card.text("title"), &read["content"]), ("Use [redacted]", &json!(config("[redacted]"))));
    assert!(shown.contains("config.js:2: This line holds a GitHub token. (secret)"), "{shown}");
    let logs: String =
        files_under(&world.home().join("logs")).iter().map(|log| fs::read_to_string(log).unwrap()).collect();
    let said = format!("{card:?}{read}{again}{mistake:?}{}{logs}", world.transcript());
    assert!(!said.contains(&in_file[4..]) && !said.contains(&in_message[4..]), "{said}");
}

#[test]
fn a_mark_is_for_one_value_in_one_file_and_lasts() {
    let world = World::with_bare_remote().linked();
    let token = fake_token(1);
    world.set_policy("# Ours\ntarget = 'exact'\n").unwrap();
    let first = world.propose("Add a fixture", &[("fixture.js", &config(&token))]);

    assert_eq!(findings_of(&mark_not_secret(&world, &first).unwrap()), ["info not_secret"]);

    let copied = world.revise(&first, &[("live.js", &config(&token))]);
    assert_eq!(findings_of(&copied), ["block secret", "info not_secret"]);
    let changed = world.revise(&first, &[("live.js", ""), ("fixture.js", &config(&fake_token(2)))]);
    assert_eq!(findings_of(&changed), ["block secret"]);
    let moved = world.revise(&first, &[("fixture.js", &format!("// Revoked\n{}", config(&token)))]);
    assert_eq!(world.approve(&moved).unwrap().state(), "published");
    assert!(world.cli_text(&["owner", "policy", "payments"]).contains("# Ours\ntarget = 'exact'\n"));
}

#[test]
fn attributes_in_the_change_hide_nothing() {
    let world = World::with_bare_remote().linked();
    let attributes = (".gitattributes", "*.js binary -diff linguist-generated export-ignore\n");

    let card = world.propose("Log in", &[attributes, ("config.js", &config(&fake_token(1)))]);

    assert_eq!(findings_of(&card), ["block secret", "confirm git_config"]);
    assert!(world.cli_text(&["show", card.id(), "--patch"]).contains("+const HOST = 'bank';"));
}

#[test]
fn an_import_is_scanned_like_a_checkout() {
    let world = World::with_bare_remote().linked();
    let mut agent = world.mcp("Codex");
    for imports in ["apply", "ask"] {
        world.set_policy(&format!("imports = '{imports}'")).unwrap();
        let import = json!({
            "repository_id": world.repository_id(), "message": "Configure", "idempotency_key": format!("import-{imports}"),
            "files": [{ "path": ".env", "content": "BANK_PIN=1234\n" }],
        });
        assert_eq!(
            findings_of(&Card(agent.call("propose_file_import", import).unwrap())),
            ["confirm possible_secret"]
        );
    }
}

/// Gitea's tokens are plain hexadecimal, so no pattern can tell one from a commit's id.
#[test]
fn the_owners_own_token_is_found_at_the_click_and_no_setting_lets_it_out() {
    let world = World::with_gitea().linked();
    let token = world.forge().token();
    world.set_policy("rules.secret = 'off'").unwrap();
    let innocent = world.propose("Pin", &[("config.js", &config(&world.git(&["rev-parse", "HEAD"])))]);
    world.sync();
    assert_eq!(findings_of(&world.show(&innocent)), [""; 0]);
    let card = world.revise(&innocent, &[("config.js", &config(token))]);
    assert_eq!(findings_of(&card), [""; 0]);

    assert_blocked(&world, &card);

    let card = world.show(&card);
    assert_eq!((findings_of(&card), &card["findings"][0]["line"]), (vec!["block secret".into()], &json!(2)));
    assert_eq!(mark_not_secret(&world, &card).unwrap_err().code, Code::InvalidArgument);
    assert!(!world.cli_text(&["show", card.id(), "--patch"]).contains(token));
    let quoting = world.cli(&["owner", "comment", "add", card.id(), "config.js", "2", "-m", "No"]).unwrap();
    assert_eq!(quoting["comments"][0]["quote"], "[redacted]");

    let said = world.propose(&format!("Pin\n\nAs {token}"), &[("config.js", "")]);
    world.sync();
    let said = world.show(&said);
    assert_eq!((findings_of(&said), said.text("body")), (vec!["block secret".into()], "[redacted]"));
    assert!(!said.to_string().contains(token));
}

#[test]
fn a_token_for_another_destination_counts_and_a_locked_keychain_is_said() {
    let world = World::with_gitea().linked();
    let notes = world.path("notes");
    let git = |args: &[&str]| world.git_in(&notes, args);
    fs::create_dir(&notes).unwrap();
    git(&["init"]);
    git(&["commit", "--allow-empty", "--message=Start"]);
    git(&["clone", "--bare", ".", "../notes.git"]);
    git(&["remote", "add", "origin", world.path("notes.git").to_str().unwrap()]);
    git(&["fetch"]);
    world.cli(&["owner", "link", notes.to_str().unwrap()]).unwrap();
    let propose = |content: &str| {
        fs::write(notes.join("notes.txt"), content).unwrap();
        Card(world.cli_in(&notes, &["propose", "-m", "Note"]).unwrap())
    };

    let leaking = propose(world.forge().token());
    assert_blocked(&world, &leaking);
    world.stop_keychain();
    assert_blocked(&world, &leaking);

    let card = propose(THREE_RETRIES.1);
    assert_eq!(world.approve(&card).unwrap_err().code, Code::ConfirmationRequired);
    let card = world.show(&card);
    assert_eq!(findings_of(&card), ["confirm unscanned"]);
    assert_eq!(world.approve_confirming_all(&card).unwrap().state(), "published");
}

/// Returns letters and digits that look generated.
fn random_text(length: usize) -> String {
    fake_token(7)[4..][..length].to_owned()
}

#[test]
fn public_settings_are_not_blocked_and_a_new_line_does_not_ask_again() {
    let world = World::with_bare_remote().linked();
    let env = |content| [(".env.development", content)];
    let first = world.propose("Configure", &env("PORT=3000\nAPI_URL=http://localhost:4000\n"));
    assert_eq!(findings_of(&first), [""; 0]);

    let second = world.revise(&first, &env("PORT=3000\nTHEME=blue\n"));
    assert_eq!(findings_of(&second), ["confirm possible_secret"]);
    mark_not_secret(&world, &second).unwrap();
    let third = world.revise(&first, &env("DEBUG=true\nPORT=3000\nTHEME=blue\nVITE_BRAND=Shop\n"));
    assert_eq!(findings_of(&third), ["info not_secret"]);

    let fourth = world.revise(&first, &env("THEME=blue\nBANK_PIN=1234\n"));
    assert_eq!(findings_of(&fourth), ["confirm possible_secret", "info not_secret"]);
    assert_eq!(fourth["findings"][0]["line"], 2);
    let with_token = format!("THEME=blue\nCI={}\n", fake_token(1));
    assert_eq!(findings_of(&world.revise(&first, &env(&with_token))), ["block secret", "info not_secret"]);
}

#[test]
fn a_firebase_web_key_is_confirmed_once() {
    let world = World::with_bare_remote().linked();
    let config = format!("export const firebase = {{\n  apiKey: \"AIza{}\",\n}};\n", random_text(35));
    let first = world.propose("Add Firebase", &[("firebase.js", &config)]);
    assert_eq!(findings_of(&first), ["confirm possible_secret"]);
    mark_not_secret(&world, &first).unwrap();

    let second = world.revise(&first, &[("firebase.js", &format!("// For the web\n{config}"))]);

    assert_eq!(world.approve(&second).unwrap().state(), "published");
}

#[test]
fn issued_tokens_block_and_other_credentials_ask() {
    let world = World::with_bare_remote().linked();
    let value = random_text(30);
    let cases = [
        ("block", format!("{}:AA{}", 7_204_918_356_u64, random_text(33))),
        ("block", format!("dp.pt.{value}{}", random_text(13))),
        ("block", format!("{}.atlasv1.{value}{value}{}", random_text(14), random_text(7))),
        ("confirm", format!("getenv(\"API_TOKEN\", \"{value}\")")),
        // The first part is "anna:x" in base64, and the second is "Tr7kq9Zpw".
        ("confirm", ["Authorization: Basic ", "YW5uYTp4", "VHI3a3E5WnB3"].concat()),
        ("confirm", format!("curl -u a:{value} https://bank.invalid")),
        ("confirm", format!("<password>{value}</password>")),
    ];
    let first = world.propose("Configure", &[THREE_RETRIES]);

    for (level, line) in cases {
        let card = world.revise(&first, &[("notes.txt", &line)]);
        assert_eq!(card.each("findings", "level"), [level], "{line}");
        assert!(!world.cli_text(&["show", card.id(), "--patch"]).contains(&line), "{line}");
    }
}

fn with_lfs(world: World) -> World {
    world.git(&["lfs", "install", "--skip-repo"]);
    fs::create_dir_all(world.clone_path().join(".git/info")).unwrap();
    fs::write(world.clone_path().join(".git/info/attributes"), "*.bin filter=lfs -text\n").unwrap();
    world
}

#[test]
fn a_file_in_lfs_is_scanned_or_said_to_be_unscanned() {
    let world = with_lfs(World::with_bare_remote().linked());

    let card = world.propose("Add data", &[("data.bin", &config(&fake_token(1)))]);
    assert!(world.composed(&card, "data.bin").starts_with("version https://git-lfs"));
    assert_eq!(findings_of(&card), ["block secret", "info lfs"]);
    assert_eq!(card["findings"][0]["message"], "Line 2 of its content in Git LFS holds a GitHub token.");
    assert_blocked(&world, &card);

    for opaque in ["\n".repeat((8 << 20) + 1), "PK\x03\x04\0".to_owned()] {
        assert_eq!(
            findings_of(&world.revise(&card, &[("data.bin", &opaque)])),
            ["confirm unscanned", "info lfs"]
        );
    }
    assert_eq!(findings_of(&world.revise(&card, &[("data.bin", "1,2,3\n")])), ["info lfs"]);
}

#[test]
fn the_owners_own_token_is_found_in_lfs_and_in_a_name() {
    let world = with_lfs(World::with_gitea().linked());
    let token = world.forge().token();

    let card = world.propose("Add data", &[("data.bin", &config(token)), (&format!("{token}.txt"), "a\n")]);

    assert_blocked(&world, &card);
    assert_eq!(findings_of(&world.show(&card)), ["block secret", "block secret", "info lfs"]);
}

#[test]
fn a_token_in_a_files_name_blocks() {
    let world = World::with_bare_remote().linked();

    let card = world.propose("Cache", &[(&format!("cache/{}.json", fake_token(1)), "{}\n")]);

    assert_eq!(findings_of(&card), ["block secret"]);
    assert_blocked(&world, &card);
}

#[test]
fn a_token_that_is_pasted_into_the_pull_requests_text_is_refused() {
    let world = World::with_gitea().linked();
    let token = fake_token(1);
    let card = world.propose("Retry", &[THREE_RETRIES]);

    for part in ["--title", "--body"] {
        let refusal =
            world.cli(&["owner", "describe", card.id(), part, &format!("Use {token}")]).unwrap_err();
        assert_eq!(refusal.code, Code::InvalidArgument);
    }

    assert_eq!(world.show(&card)["pull_request_text"], card["pull_request_text"]);
}
