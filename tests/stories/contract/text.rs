//! An agent's text triggers no mentions or quick actions. The owner's text does.

use countersign_tests::{Card, Code, StandIn, World, eventually, forge::Gitea};
use serde_json::json;

use super::*;

on_every_provider!(
    an_agent_mentions_nobody,
    the_owners_edit_is_sent_as_written,
    the_longest_title_is_not_cut_by_the_provider,
    the_providers_own_template_is_offered_and_a_filled_one_is_not_repeated,
);

fn an_agent_mentions_nobody(world: World) {
    world.link();
    let ana = world.forge().add_writer().login;
    let body = [
        "@NAME, please look. cc (@NAME) and/@NAME",
        "`@NAME",
        "`` @NAME `",
        r"\@NAME and \`@NAME\`",
        "&#64;NAME &commat;NAME",
        "@NAME@NAME @NAME`@NAME é@NAME _@NAME_",
        "<b>@NAME</b> [@NAME](#)",
        "```\n@NAME",
        "\t@NAME",
    ];
    let message = format!("Ask `@NAME and @NAME\n\n{}", body.join("\n\n")).replace("NAME", &ana);
    let card = world.propose(&message, &[THREE_RETRIES]);

    world.assert_click_publishes(&card);

    let opened = only_pull_request(&world);
    assert!(opened.body.contains(&ana) && !world.forge().mentions(&ana), "{}", opened.body);
    assert_eq!(card["pull_request_text"], json!({ "title": opened.title, "body": opened.body }));
}

fn the_owners_edit_is_sent_as_written(world: World) {
    world.link();
    let ana = world.forge().add_writer().login;
    let drawn = propose_retries(&world);
    let body = format!("**Please** look, @{ana}");

    let edited = owner(&world, &["describe", drawn.id(), "--title", "Try harder", "--body", &body]).unwrap();

    assert_click_refused(&world, &drawn, Code::StaleCard, "");
    world.assert_click_publishes(&Card(edited.clone()));
    let opened = only_pull_request(&world);
    assert!(opened.draft && opened.title.ends_with("Try harder") && opened.body == body, "{opened:?}");
    assert_eq!(edited["pull_request_text"], json!({ "title": opened.title, "body": body }));
    eventually("the mention", || world.forge().mentions(&ana).then_some(()));
}

fn the_longest_title_is_not_cut_by_the_provider(world: World) {
    world.link();
    let card = world.propose(&"@a é ".repeat(40), &[THREE_RETRIES]);

    world.assert_click_publishes(&card);

    assert_eq!(card["pull_request_text"]["title"], only_pull_request(&world).title);
}

#[test]
fn on_gitlab_only_the_owner_runs_quick_actions() {
    let forge = StandIn::gitlab();
    let world = world_on(&forge).linked();
    let message = "Retry three times\n\n/merge\n/READY\r\n  /approve\n\n```\n/close\n```\n/assign @colleague";
    world.publish(message, &[THREE_RETRIES]);
    assert_eq!(forge.quick_actions(), [""; 0]);
    assert!(only_pull_request(&world).body.contains("/merge"));

    let card = world.propose_with(&["-m", "Take notes", "--new"], &[NOTES]).unwrap();
    let edited = Card(owner(&world, &["describe", card.id(), "--body", "/label ~docs\n/ready"]).unwrap());
    let published = world.assert_click_publishes(&edited);

    assert_eq!(forge.quick_actions(), ["label", "ready"]);
    // The draft is read back, not assumed.
    assert_eq!(published["pull_request"]["draft"], false);
    assert_eq!(published["last_refusal"]["code"], "draft_refused");
}

fn the_providers_own_template_is_offered_and_a_filled_one_is_not_repeated(world: World) {
    let templates = [
        ("gitea", ".gitea/pull_request_template.md"),
        ("github", ".github/PULL_REQUEST_TEMPLATE.md"),
        ("gitlab", ".gitlab/merge_request_templates/Default.md"),
    ];
    for (provider, path) in templates {
        world.colleague_pushes_to(
            "main",
            &[(path, &format!("\u{feff}## Why\r\n\r\n## Tested on {provider}\r\n"))],
        );
    }
    world.git(&["pull", "--ff-only"]);
    world.link();
    let (provider, path) = templates.into_iter().find(|(it, _)| *it == world.forge().provider()).unwrap();
    let listed = world.mcp("cli").call("list_repositories", json!({})).unwrap();
    assert_eq!(listed["repositories"][0]["pull_request_template"], path);

    let bare = propose_retries(&world);
    assert_eq!(bare["pull_request_text"]["body"], format!("## Why\n\n## Tested on {provider}"));

    let filled = format!("## Why\n\nThe bank is busy.\n\n## Tested on {provider}\n\nBy hand.");
    let message = format!("Retry three times\n\n{filled}");
    let card = world.propose_with(&["-m", &message, "--change-set", bare.change_set()], &[FIVE_RETRIES]);
    world.assert_click_publishes(&card.unwrap());
    assert_eq!(only_pull_request(&world).body, filled);
}

#[test]
fn on_giteas_own_page_a_description_renders_as_written_and_calls_nobody() {
    let gitea = Gitea::create();
    let world = World::with_forge(gitea.clone()).linked();
    let ana = gitea.add_writer().login;
    let message = format!(
        "Retry three times\n\n## Why it waits\n\n- [x] Retries\n- [ ] Ask @{ana}\n\n```rust\nlet a: Vec<T> = b_c * 2;\n```\n\n\
         See https://example.com/docs?a=1&b=2&copy=3.\n\n![graph](https://example.com/x.png) <img src=\"https://example.com/y.png\">"
    );
    world.publish(&message, &[THREE_RETRIES]);

    let page = gitea.page_of(1);

    let rendered = page.split_once("render-content markup").unwrap().1.split_once("raw-content").unwrap().0;
    for part in [
        ">Why it waits</h2>",
        "<input type=\"checkbox\"",
        "language-rust",
        "href=\"https://example.com/docs?a=1&amp;b=2&amp;copy=3\"",
        &format!("<code>@{ana}</code>"),
    ] {
        assert!(rendered.contains(part), "{part} is not in {rendered}");
    }
    assert!(!rendered.contains("<img") && !rendered.contains('\\') && !gitea.mentions(&ana), "{rendered}");
}
