//! Random edits of every kind, compared with git's result. `COUNTERSIGN_SEEDS=100` runs more of them.

use std::{
    env,
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
    path::PathBuf,
};

use countersign_tests::{World, write_file};
use fastrand::Rng;

use super::steps::{in_clone, linked, propose_as_git_would, publish_as_git_would};

const NAMES: &[&[u8]] = &[
    b"a",
    b"A",
    b"a/a",
    b"a/b/c",
    b"src",
    b"src/pay.rs",
    b"README.md",
    b"with space/\"quoted\"",
    b"line\nbreak",
    b"back\\slash",
    "日本/語.txt".as_bytes(),
    b"text.txt",
    b"id.c",
    b"latin.l1",
    b"loud.up",
    b"target/ignored",
    #[cfg(target_os = "linux")]
    b"caf\xe9",
    #[cfg(target_os = "linux")]
    b"caf\xe8/\xff",
];

const CONTENTS: &[&[u8]] = &[
    b"",
    b"plain\n",
    b"no final newline",
    b"one\r\ntwo\r\n",
    b"mixed\r\nends\n",
    b"\xef\xbb\xbfwith a BOM\n",
    b"caf\xe9\n",
    b"\xff\xfeh\0i\0\n\0",
    b"\0\x01\x02\xff",
    b"$Id: 0123 $\n",
];

const ATTRIBUTES: &str = "*.txt text\n*.c ident\n*.l1 working-tree-encoding=ISO-8859-1\n*.up filter=loud\n";

/// Picks a random path, removes whatever is there, and makes sure that its ancestors are folders.
fn clear_random_path(world: &World, random: &mut Rng) -> PathBuf {
    let path = in_clone(world, random.choice(NAMES).unwrap());
    for in_the_way in path.ancestors().filter(|above| above.is_symlink() || above.is_file()) {
        fs::remove_file(in_the_way).unwrap();
    }
    let _ = fs::remove_dir_all(&path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    path
}

fn edit(world: &World, random: &mut Rng) {
    let other = in_clone(world, random.choice(NAMES).unwrap());
    let is_file = || other.is_file() && !other.is_symlink();
    match random.u8(..12) {
        0 => drop(clear_random_path(world, random)),
        1 => symlink("nowhere", clear_random_path(world, random)).unwrap(),
        2 => drop(world.git(&["add", "--all"])),
        3 => drop(world.git(&["commit", "--all", "--allow-empty", "--message", "Step"])),
        4 if is_file() => {
            fs::set_permissions(&other, Permissions::from_mode(random.choice([0o644, 0o755]).unwrap()))
                .unwrap();
        }
        5 | 6 if is_file() => {
            fs::rename(&other, world.path("moving")).unwrap();
            fs::rename(world.path("moving"), clear_random_path(world, random)).unwrap();
        }
        7 => {
            let pointer = format!("160000,{:040x},library", random.u128(1..));
            fs::create_dir_all(world.clone_path().join("library")).unwrap();
            world.git(&["update-index", "--add", "--cacheinfo", &pointer]);
        }
        _ => write_file(&clear_random_path(world, random), random.choice(CONTENTS).unwrap()),
    }
}

#[test]
fn any_mix_of_edits_and_git_commands_gives_gits_own_tree() {
    for seed in 0..env::var("COUNTERSIGN_SEEDS").map_or(4, |count| count.parse().unwrap()) {
        println!("seed {seed}");
        let world = linked();
        let mut random = Rng::with_seed(seed);
        world.git(&["config", "core.autocrlf", ["false", "true", "input"][seed as usize % 3]]);
        world.git(&["config", "core.splitIndex", &random.bool().to_string()]);
        world.git(&["config", "filter.loud.clean", "LC_ALL=C tr a-z A-Z"]);
        world.cli(&["owner", "filter", ".", "loud", "--pin"]).unwrap();
        world.write(".gitattributes", ATTRIBUTES);

        let round = |number: u32| {
            (0..12).for_each(|_| edit(&world, &mut random));
            world.write("round", number.to_string());
            propose_as_git_would(&world)
        };
        let cards: Vec<_> = (0..5).map(round).collect();

        publish_as_git_would(&world, &cards[4]);
    }
}
