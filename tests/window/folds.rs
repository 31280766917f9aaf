//! What the diff folds, and the order of its files.

use countersign_tests::{
    World,
    window::{Desktop, Window},
};

fn function(name: &str, limit: u32) -> String {
    let step = |step| format!("    total += charge_{name}(order, step={step})\n");
    let [first, second] = [0..6, 6..12].map(|steps| String::from_iter(steps.map(step)));
    format!("def {name}(order):\n{first}    assert total < {limit}\n{second}")
}

fn lock_file(source: &str) -> String {
    format!("[[package]]\nname = \"left-pad\"\nversion = \"1.0.0\"\nsource = \"{source}\"\n")
}

#[test]
fn mechanical_changes_fold_open_and_are_searched() {
    let world = World::with_bare_remote().linked();
    let calls = |name: &str| String::from_iter((0..20).map(|at| format!("{name}({at})\nlog({at})\n")));
    let before = [
        ("shop/cart.py", format!("{}{}", function("ship", 1), function("refund", 100))),
        ("shop/a.py", calls("bill")),
        ("shop/b.py", calls("bill")),
        ("shop/wrapped.py", "ship(first, second)\n".to_owned()),
        ("Cargo.lock", lock_file("registry+https://github.com/rust-lang/crates.io-index")),
    ];
    world.colleague_pushes_to("main", &before.each_ref().map(|(path, text)| (*path, text.as_str())));
    world.git(&["pull"]);
    let after = [
        ("shop/cart.py", function("ship", 1)),
        ("shop/refunds.py", format!("import shop\n{}", function("refund", 900))),
        ("shop/a.py", calls("invoice")),
        ("shop/b.py", calls("invoice")),
        ("shop/wrapped.py", "ship(\n    first,\n    second,\n)\n".to_owned()),
        ("Cargo.lock", lock_file("git+https://example.com/left-pad")),
        ("README.md", "Refunds\n".to_owned()),
    ];
    let arguments = ["-m", "Split", "--note", "shop/refunds.py:1:Needed <b>here</b>"];
    world.propose_with(&arguments, &after.each_ref().map(|(path, text)| (*path, text.as_str()))).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.shows_in(".tally", "10 of 120 lines to read");
    window.shows_in(".packages .warned", "to git+https://example.com/left-pad");
    window.shows_in(".replacement-note", "bill → invoice 40 times in 2 files");
    let listed = window
        .run("return [...document.querySelectorAll('.file[title]')].map((file) => file.title).join(' ')");
    assert_eq!(
        listed,
        "Cargo.lock shop/a.py shop/refunds.py README.md shop/b.py shop/cart.py shop/wrapped.py"
    );
    window.screenshot("folds");

    window.click("shop/cart.py:15");
    window.shows_in(".cursor .folded", "14 lines moved to shop/refunds.py:2, with 1 edit shown there");
    window.shows_in(".folded", "only the layout changes");
    window.press(&format!("{}x", fantoccini::key::Key::Enter));
    window.shows("That would then be in both places.");
    window.click("Cancel");
    window.reload();
    window.click("shop/cart.py:15");
    window.click("shop/refunds.py:2");
    window.shows_in(".line.removed .changed", "100");
    window.shows_in(".line.added .changed", "900");
    window.shows_in(".agent-note", "Needed <b>here</b>");
    window.screenshot("moved");
    window.press(&fantoccini::key::Key::Enter.to_string());
    window.shows_in(".line.added", "charge_refund(order, step=2)");

    window.fill("Search the diff", "invoice(17)");
    window.shows_in(".line.cursor .found", "invoice");
    window.shows("1 of 2");

    window.click("Order by folder");
    window.shows_in("nav.files .folder", "shop");
    window.click("Fold what is mechanical");
    window.lacks(".folded");
}
