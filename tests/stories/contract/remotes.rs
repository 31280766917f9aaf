//! Remotes as people have them, and repositories whose names change.

use countersign_tests::{Code, World, process::installed, write_file, write_script};

use super::*;

on_every_provider!(
    each_spelling_of_the_remote_publishes_over_the_web_address,
    neither_the_remote_nor_the_default_branch_needs_its_usual_name,
    a_rename_is_followed_once_the_owner_confirms,
    the_old_name_in_other_hands_gets_nothing,
    a_repository_made_anew_under_the_name_is_refused,
);

/// Installs a fake `ssh`, because the real one finds its configuration through the password file, not HOME.
/// The fake answers queries about the world's configuration, and connects to nothing.
fn configure_ssh(world: &World, config: &str) {
    let file = world.path("home/.ssh/config");
    let ssh = installed("ssh");
    write_file(&file, config);
    let script = format!("[ \"$1\" = -G ] && exec '{}' -F '{}' \"$@\"", ssh.display(), file.display());
    write_script(&world.path("bin/ssh"), &script);
}

fn each_spelling_of_the_remote_publishes_over_the_web_address(world: World) {
    let url = world.forge().url();
    let path = world.forge().repository();
    configure_ssh(&world, "Host work\n  HostName 127.0.0.1\n  Port 2222\n  User git\n");
    world.add_account(world.forge().token()).unwrap();
    let spellings = [
        format!("{url}/{path}"),
        format!("{url}/{path}.git/"),
        format!("{url}/{}.git", path.to_uppercase()),
        format!("{}/{path}.git", url.replace("://", "://someone@")),
        format!("git@127.0.0.1:{path}.git"),
        format!("ssh://git@127.0.0.1:2222/{path}"),
        format!("work:{path}.git"),
    ];

    for (place, spelling) in spellings.iter().enumerate() {
        world.git(&["remote", "set-url", "origin", spelling]);
        let linked = owner(&world, &["link", "."]).unwrap();
        assert_eq!(format!("http://{}", linked["destination"].as_str().unwrap()), format!("{url}/{path}"));

        let card = world
            .propose_with(&["-m", "Take notes", "--new"], &[(&format!("notes-{place}.md"), NOTES.1)])
            .unwrap();
        world.assert_click_publishes(&card);
    }

    assert_eq!(world.forge().pull_requests().len(), spellings.len());
}

fn neither_the_remote_nor_the_default_branch_needs_its_usual_name(world: World) {
    world.git(&["push", "origin", "main:release/next"]);
    world.forge().set_default_branch("release/next");
    world.git(&["remote", "rename", "origin", "work"]);
    world.git(&["switch", "release/next"]);
    world.link();

    world.assert_click_publishes(&propose_retries(&world));

    assert_eq!(only_pull_request(&world).base, "release/next");
}

fn a_rename_is_followed_once_the_owner_confirms(world: World) {
    world.link();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let second = world.revise(&first, &[FIVE_RETRIES]);
    let renamed = world.forge().rename();
    assert_click_refused(&world, &second, Code::DestinationChanged, path_of(&world, &renamed));
    assert_offers(&world, &second, "follow_rename");

    owner(&world, &["follow-rename", world.repository_id()]).unwrap();

    let published = world.assert_click_publishes(&second);
    assert_eq!(published["pull_request"]["url"], only_pull_request(&world).url);
    assert!(published.text("compare_url").starts_with(renamed.trim_end_matches(".git")));
    // The clone's remote may catch up whenever the owner likes.
    world.git(&["remote", "set-url", "origin", &renamed]);
    world.assert_click_publishes(&world.revise(&second, &[NOTES]));
}

fn the_old_name_in_other_hands_gets_nothing(world: World) {
    world.link();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let second = world.revise(&first, &[FIVE_RETRIES]);
    let renamed = world.forge().rename();
    world.forge().reuse_name();
    world.git(&["push", "--force", "origin", "main"]);
    let impostor = world.remote_refs();

    assert_eq!(after_sync(&world, &first)["change_set_state"], "open");
    assert_click_refused(&world, &second, Code::DestinationChanged, "renamed");
    owner(&world, &["follow-rename", world.repository_id()]).unwrap();
    assert_eq!(world.approve(&second).unwrap().state(), "published");

    assert_eq!(world.refs_of(&renamed)[&second.full_branch()], second.oid());
    assert_eq!(world.remote_refs(), impostor);
}

fn a_repository_made_anew_under_the_name_is_refused(world: World) {
    world.link();
    let card = propose_retries(&world);
    world.forge().replace_repository();
    world.git(&["push", "--force", "origin", "main"]);

    let following = owner(&world, &["follow-rename", world.repository_id()]).unwrap_err();

    assert_explains(&following, Code::DestinationChanged, "another repository");
    assert_click_refused(&world, &card, Code::DestinationChanged, "another repository");
}
