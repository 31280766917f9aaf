//! Tokens that come from `gh`, `glab` or git's credential helper.

use countersign_tests::{Code, StandIn, World, files_containing, write_file, write_script};
use serde_json::json;

use super::*;

fn link(world: &World) -> Outcome {
    owner(world, &["link", "."])
}

fn sign_in(world: &World, flag: &str) -> Outcome {
    let forge = world.forge();
    owner(world, &["account", "add", "--provider", forge.provider(), "--url", forge.url(), flag])
}

#[test]
fn on_github_the_gh_login_is_used_when_the_owner_asks_for_it() {
    let forge = StandIn::github();
    let world = world_on(&forge);
    let token = forge.new_token();
    let from_gh = || sign_in(&world, "--from-gh");
    let gh = world.path("bin/gh");
    let host = forge.url().trim_start_matches("http://");
    write_script(&gh, "echo 'no oauth token found' >&2; exit 1");
    assert_explains(&from_gh().unwrap_err(), Code::AuthFailed, "gh auth login");
    write_script(&gh, &format!("[ \"$*\" = 'auth token --hostname {host}' ] && echo {token}"));
    assert_explains(
        &owner(&world, &["link", ".", "--provider", "github"]).unwrap_err(),
        Code::AuthFailed,
        "no GitHub account",
    );

    assert_eq!(from_gh().unwrap()["login"], forge.login());

    assert_eq!(files_containing(world.root(), &token), [gh.as_path()]);
    write_script(&gh, "exit 1");
    link(&world).unwrap();
    world.assert_click_publishes(&propose_retries(&world));
    assert!(!world.transcript().contains(&token));
}

#[test]
fn on_gitlab_an_expired_token_is_renewed_through_glab_but_never_as_another_user() {
    let forge = StandIn::gitlab();
    let world = world_on(&forge);
    let glab_has = |token: &str| {
        let script = format!(
            "[ \"$*\" = 'auth git-credential get' ] && printf 'username=oauth2\\npassword={token}\\n'"
        );
        write_script(&world.path("bin/glab"), &script);
    };
    glab_has(forge.token());
    sign_in(&world, "--from-glab").unwrap();
    link(&world).unwrap();
    let card = propose_retries(&world);
    forge.change_token(forge.token(), json!({ "expired": true }));

    glab_has(&forge.add_writer().token);
    assert_click_refused(&world, &card, Code::AuthFailed, "logged in as ana");

    glab_has(&forge.new_token());
    world.assert_click_publishes(&card);
}

#[test]
fn gits_credential_helper_is_asked_and_the_clones_own_never_runs() {
    let world = World::with_gitea();
    let forge = world.forge();
    assert_explains(&sign_in(&world, "--from-git").unwrap_err(), Code::AuthFailed, "has no login");
    let stored = forge.url().replace("://", &format!("://{}:{}@", forge.login(), forge.token()));
    write_file(&world.user_home().join(".git-credentials"), format!("{stored}\n"));
    world.git(&["config", "--global", "credential.helper", "store"]);
    world.git(&["config", "credential.helper", &format!("!touch '{}'", world.path("ran").display())]);

    assert_eq!(sign_in(&world, "--from-git").unwrap()["login"], forge.login());

    link(&world).unwrap();
    world.assert_click_publishes(&propose_retries(&world));
    assert!(!world.path("ran").exists());
}

#[test]
fn a_token_in_the_environment_is_not_taken_for_this_hosts() {
    let forge = StandIn::gitlab();
    let world = world_on(&forge);
    let names = ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN"];
    let from_environment = names.map(|name| format!("${name}")).concat();
    write_script(&world.path("bin/glab"), &format!("echo password={from_environment}"));
    write_script(&world.path("bin/gh"), &format!("echo {from_environment}"));

    for flag in ["--from-glab", "--from-gh"] {
        let mut command = world.countersign();
        command.args(["owner", "account", "add", "--provider", "gitlab", "--url", forge.url(), flag]);
        command.envs(names.map(|name| (name, "of-another-host")));
        assert_explains(&world.outcome(&mut command, "").unwrap_err(), Code::AuthFailed, "is not logged in");
    }
}
