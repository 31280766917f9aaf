//! What a card counts between two commits, for `scripts/bench`: `line_counts STORE FROM TO`.

use std::{env, path::Path};

use countersign_git::{diff, store::Store};
use countersign_model::{Code, Result, file::Summary};

fn main() -> Result<()> {
    let [store, from, to] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err(Code::InvalidArgument.because("Give a bare repository and two commits."));
    };
    let files = diff::changes(&Store::open(Path::new(store))?, from.parse()?, to.parse()?)?;
    println!("{:?}", Summary::of(&files));
    Ok(())
}
