//! Times `countersign sandbox`, and a push from inside it.

use countersign_tests::World;

use crate::report::{measure, milliseconds};

pub fn start() {
    let world = World::with_bare_remote().linked();
    measure("countersign sandbox -- true", |_| milliseconds(|| world.inside("true")));
}

pub fn push() {
    let world = World::with_bare_remote().linked();
    measure("git push in the sandbox, to a card", |round| {
        let commit = format!(
            "git switch -qc round-{round} origin/main; echo {round} >{round}; git add {round}; git commit -qm Add"
        );
        let timed =
            "began=$(date +%s%N); git push -q origin HEAD >/dev/null 2>&1; echo $(($(date +%s%N) - began))";
        let nanoseconds: f64 = world.inside(&format!("{commit}; {timed}")).trim().parse().unwrap();
        assert_eq!(world.list().len(), round + 1);
        nanoseconds / 1e6
    });
}
