//! Which SSH command reaches a plain remote.

use std::fs;

use countersign_tests::{World, write_file, write_script};

use super::propose_retries;

#[test]
fn the_ssh_command_of_a_conditional_include_is_used_and_the_clones_own_never_runs() {
    let world = World::with_bare_remote();
    let [owners, clones, include] = ["work-ssh", "clones-ssh", "work.gitconfig"].map(|name| world.path(name));
    // It stands in for the server: git's last argument is the command to run there.
    write_script(&owners, "[ \"$1\" = -G ] && exit\nfor last; do :; done\nexec sh -c \"git ${last#git-}\"");
    write_script(&clones, &format!("touch '{}'; exit 1", world.path("ran").display()));
    write_script(&world.path("bin/ssh"), "exit 255");
    write_file(&include, format!("[core]\nsshCommand = {}\n", owners.display()));
    let condition = format!("includeIf.gitdir:{}/.path", world.clone_path().display());
    world.git(&["config", "--global", &condition, include.to_str().unwrap()]);
    world.git(&["config", "core.sshCommand", clones.to_str().unwrap()]);
    world.git(&["remote", "set-url", "origin", &format!("ssh://git@127.0.0.1{}", world.remote_url())]);

    world.link();

    world.assert_click_publishes(&propose_retries(&world));
    assert!(!fs::exists(world.path("ran")).unwrap());
}
