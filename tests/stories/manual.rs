//! The manual's reference tables, examples and links agree with the product.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use countersign_model::{
    Code,
    finding::Rule,
    policy::{CheckRule, Policy},
};
use countersign_tests::World;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde_json::json;
use strum::VariantArray;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"].map(|name| root().join(name));
    docs.filter(|path| path.is_file()).chain(others).collect()
}

/// What the tests need of a page. Of a table's cells, only the pieces of code are kept.
#[derive(Default)]
struct Page {
    anchors: Vec<String>,
    links: Vec<String>,
    /// Each block's language and text.
    blocks: Vec<(String, String)>,
    /// Each table row, with the anchor of its section.
    rows: Vec<(String, Vec<Vec<String>>)>,
}

impl Page {
    fn read(path: impl AsRef<Path>) -> Self {
        let source = fs::read_to_string(root().join(path)).unwrap();
        let mut page = Self::default();
        let mut text = String::new();
        let mut code = Vec::new();
        let mut cells = Vec::new();
        let mut language = String::new();
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => {
                    let kept = text.chars().filter(|c| c.is_alphanumeric() || " -_".contains(*c));
                    page.anchors.push(kept.collect::<String>().to_lowercase().replace(' ', "-"));
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    language = name.into_string();
                    text.clear();
                }
                Event::End(TagEnd::CodeBlock) => page.blocks.push((language.clone(), text.clone())),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::TableRow) => cells.clear(),
                Event::Start(Tag::TableCell) => code.clear(),
                Event::End(TagEnd::TableCell) => cells.push(code.clone()),
                Event::End(TagEnd::TableRow) => {
                    page.rows.push((page.anchors.last().unwrap().clone(), cells.clone()));
                }
                Event::Text(piece) => text += &piece,
                Event::Code(piece) => {
                    text += &piece;
                    code.push(piece.into_string());
                }
                _ => {}
            }
        }
        page
    }

    fn rows_under(&self, anchor: &str) -> impl Iterator<Item = &[Vec<String>]> {
        self.rows.iter().filter(move |(section, _)| section == anchor).map(|(_, cells)| &cells[..])
    }

    /// Returns the names in the first column of a section's tables.
    fn names_under(&self, anchor: &str) -> BTreeSet<String> {
        self.rows_under(anchor).flat_map(|cells| cells[0].clone()).collect()
    }
}

fn options_in(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.filter(|word| word.starts_with("--") && word.len() > 2).map(str::to_owned).collect()
}

/// Returns each command that has no subcommands, with its own options, as `--help` lists them.
fn commands(world: &World, words: &[&str]) -> BTreeMap<String, BTreeSet<String>> {
    let help = world.cli_text(&[&["help"], words].concat());
    let section = |name| help.lines().skip_while(move |line| *line != name).skip(1);
    let names = section("Commands:").map_while(|line| line.split_whitespace().next());
    let names: Vec<_> = names.filter(|name| *name != "help").collect();
    if !names.is_empty() {
        return names.iter().flat_map(|name| commands(world, &[words, &[name]].concat())).collect();
    }
    let starts = section("Options:").map(str::trim_start).filter(|line| line.starts_with('-'));
    let mut options: BTreeSet<_> =
        starts.flat_map(|line| options_in(line.split("  ").next().unwrap())).collect();
    // The manual has these once for all commands, and `-m` by its letter.
    options.retain(|name| !["--home", "--socket", "--json", "--help", "--message"].contains(&&**name));
    BTreeMap::from([(words.join(" "), options)])
}

fn command_of<'a>(line: &str, known: &'a BTreeMap<String, BTreeSet<String>>) -> &'a str {
    let found = known.keys().find(|name| format!("{line} ").starts_with(&format!("{name} ")));
    found.unwrap_or_else(|| panic!("there is no command `{line}`"))
}

#[test]
fn every_command_and_option_is_listed_and_the_examples_use_no_others() {
    let known = commands(&World::empty(), &[]);

    let mut listed = BTreeMap::<_, BTreeSet<_>>::new();
    for (section, cells) in Page::read("docs/commands.md").rows {
        let prefix = match &*section {
            "for-anybody" => "",
            "for-the-owner" => "owner ",
            _ => continue,
        };
        for usage in &cells[0] {
            let name = command_of(&format!("{prefix}{usage}"), &known);
            listed.entry(name.to_owned()).or_default().extend(options_in(usage));
        }
    }
    let differing = known.iter().filter(|(name, options)| listed.get(*name) != Some(options));
    assert_eq!(Vec::from_iter(differing), []);

    for (_, block) in pages().iter().flat_map(|path| Page::read(path).blocks) {
        let lines = block.lines().map(|line| line.trim_start_matches("$ "));
        for line in lines.filter_map(|line| line.strip_prefix("countersign ")) {
            let name = command_of(line, &known);
            // These pass their arguments on.
            if !["sandbox", "gh", "glab"].contains(&name) {
                assert!(options_in(line).is_subset(&known[name]), "{line}");
            }
        }
    }
}

#[test]
fn every_tool_is_listed_with_its_arguments() {
    let world = World::with_small_workspace();
    let tools = world.mcp("codex").result("tools/list", json!({}));
    let page = Page::read("docs/tools.md");

    for tool in tools["tools"].as_array().unwrap() {
        let schema = &tool["inputSchema"];
        let is_required = |name| schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
        let arguments = schema["properties"].as_object().unwrap().keys();
        let arguments =
            arguments.map(|name| if is_required(name) { name.clone() } else { format!("{name}?") });
        let (_, row) = page.rows.iter().find(|(_, cells)| json!(cells[0]) == json!([tool["name"]])).unwrap();
        let listed = row[1].iter().filter(|code| !code.starts_with('{')).cloned();
        assert_eq!(BTreeSet::from_iter(listed), BTreeSet::from_iter(arguments), "{}", tool["name"]);
    }
}

#[test]
fn every_error_code_is_listed() {
    let page = Page::read("docs/errors.md");
    let listed: BTreeSet<_> = page.rows.into_iter().flat_map(|(_, cells)| cells[0].clone()).collect();

    assert_eq!(listed, Code::VARIANTS.iter().map(Code::to_string).collect());
}

#[test]
fn every_rule_is_listed_at_its_level() {
    let page = Page::read("docs/findings.md");
    let listed = page.rows_under("rules").map(|cells| (cells[0][0].clone(), cells[1][0].clone()));
    let (settable, fixed): (Vec<&Rule>, Vec<_>) =
        Rule::VARIANTS.iter().partition(|rule| rule.about().is_some());

    let levels = settable.iter().map(|rule| (rule.to_string(), rule.default_level().to_string()));
    assert_eq!(BTreeMap::from_iter(listed), BTreeMap::from_iter(levels));
    assert_eq!(
        page.names_under("findings-with-no-setting"),
        fixed.into_iter().map(Rule::to_string).collect()
    );
}

#[test]
fn every_key_of_a_policy_is_listed_and_every_example_is_accepted() {
    let keys_of = |toml: &str| -> BTreeSet<String> {
        // The refusal of an unknown key lists the known ones.
        let message = Policy::parse(toml).unwrap_err().message;
        message.split('`').skip(3).step_by(2).map(str::to_owned).collect()
    };
    let listed = |page: &str, section| -> BTreeSet<String> {
        Page::read(page)
            .names_under(section)
            .iter()
            .map(|key| key.trim_matches(['[', ']']).to_owned())
            .collect()
    };

    assert_eq!(listed("docs/policy.md", "keys"), keys_of("unknown = 1"));
    assert_eq!(
        listed("docs/checks.md", "keys"),
        json!(CheckRule::default()).as_object().unwrap().keys().cloned().collect()
    );
    for (language, block) in pages().iter().flat_map(|path| Page::read(path).blocks) {
        if language == "toml" {
            Policy::parse(&block).unwrap();
        }
    }
}

#[test]
fn every_link_leads_somewhere_and_the_readme_leads_to_every_page() {
    let mut broken = Vec::new();
    for path in pages() {
        for link in Page::read(&path).links.into_iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            if !target.exists()
                || !(anchor.is_empty() || Page::read(target).anchors.contains(&anchor.to_owned()))
            {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);

    let linked: Vec<_> = Page::read("README.md").links.iter().map(|link| root().join(link)).collect();
    for path in pages().into_iter().filter(|path| !path.ends_with("README.md")) {
        assert!(linked.contains(&path), "{}", path.display());
    }
}
