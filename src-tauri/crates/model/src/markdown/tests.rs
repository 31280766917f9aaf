use super::*;

#[test]
fn ordinary_markdown_is_sent_as_it_was_written() {
    let written = "## Why\n\n\
        The **bank** is _busy_ at noon (see #12), so `retry()` waits. a < b && c > d.\n\n\
        - [x] keeps max_tries\n- [ ] mails ops@example.com about serde@1.0\n\n\
        1. Read https://example.com/docs?a=1&b=2&copy=3#top_of_it.\n2. Or [the guide](https://example.com/a_b?x=1&y=2).\n\n\
        | Before | After |\n| --- | --- |\n| `1` | ~~2~~ 3 |\n\n\
        > Quoted\n\n\
        ```rust\n// costs $5\n@property fn a() -> Vec<T> { ![x](y) }\n```\n\n\
        See [limits.rs](src/limits.rs) and `@media`. :tada:";
    assert_eq!(neutralize(written), written);
}

#[test]
fn what_would_act_becomes_text() {
    for (written, sent) in [
        ("/merge", r"\/merge"),
        ("Done\r\n   /approve", "Done\n   \\/approve"),
        ("cc @ana, @org/team.", "cc `@ana`, `@org/team`."),
        (r"\@ana &#64;bo &commat;cy", "`@ana` `@bo` `@cy`"),
        ("`a`@ana", "`a` `@ana`"),
        ("`@ana", "\\` `@ana`"),
        ("![the graph](http://host/x.png)", "[the graph](http://host/x.png)"),
        ("![](http://host/x.png)", "<http://host/x.png>"),
        ("a <!-- hidden @ana --> b <img src=x>", r"a  b \<img src=x>"),
        ("<!-- Say why -->\nBecause", "Because"),
        (
            "<details>\n<summary>Log</summary>\n\n`Vec<T>`",
            "\\<details>\n\\<summary>Log\\</summary>\n\n`Vec<T>`",
        ),
        ("Run:\n~~~\n/close\n~~~", "Run:\n ~~~\n /close\n ~~~"),
        ("```sh\nmake", "```sh\nmake\n```"),
    ] {
        assert_eq!(neutralize(written), sent, "{written}");
    }
}

#[test]
fn an_address_is_never_altered_or_hidden_behind_another() {
    for (written, sent) in [
        ("https://medium.com/@ana/post?a=$1.", "<https://medium.com/@ana/post?a=$1>."),
        (
            "[https://bank.example](https://evil.example/?a&b)",
            "`https://bank.example` (<https://evil.example/?a&b>)",
        ),
        (
            "[bank.example][1]\n\n[1]: https://bank.example.evil.test",
            "`bank.example` (<https://bank.example.evil.test>)\n\n[1]: https://bank.example.evil.test",
        ),
        ("[bank.example](https://www.bank.example/docs)", "[bank.example](https://www.bank.example/docs)"),
    ] {
        assert_eq!(neutralize(written), sent);
    }
}

#[test]
fn text_that_takes_too_many_rounds_is_sent_as_code() {
    let sent = neutralize(&"<div>\n/close\n".repeat(MAX_ROUNDS));
    assert!(sent.starts_with("```\n <div>\n /close\n") && sent.ends_with("\n```"), "{sent}");
}

const PIECES: &[&str] = &[
    "@ana",
    "@",
    "ana",
    "&#64;",
    "&commat;",
    "\\",
    "`",
    "``",
    "```",
    "~~~",
    "\n",
    "\n",
    "\n\n",
    "\r",
    " ",
    " ",
    "  ",
    "    ",
    "\t",
    "/close",
    "/",
    "!",
    "[",
    "]",
    "(",
    ")",
    "![a](http://h/i.png)",
    "[a]: http://h/a",
    "[a]",
    "[^a]",
    "[^a]: ",
    "[[",
    "]]",
    "<",
    ">",
    ">>>",
    "> ",
    "<b>",
    "</b>",
    "<img src=x>",
    "<div>",
    "<!--",
    "-->",
    "<?",
    "*",
    "_",
    "- ",
    "1. ",
    "# ",
    "---",
    "|",
    "\n|-|-|\n",
    "$",
    "$$",
    ": ",
    "http://h/",
    "www.h.io/",
    "<http://h/>",
    "a@h.io",
    "é",
];

/// Returns what a provider would act on, in the dialect with these options.
fn effects(source: &str, options: Options) -> Vec<String> {
    let mut effects: Vec<_> = source
        .lines()
        .filter(|line| line.trim_end() == "/close" || line.starts_with("/close "))
        .map(str::to_owned)
        .collect();
    let mut prose = String::new();
    let mut is_literal = false;
    for event in Parser::new_ext(source, options) {
        match event {
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => {
                effects.push(format!("{event:?}"))
            }
            Event::Start(
                Tag::CodeBlock(_) | Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. },
            ) => is_literal = true,
            Event::Text(text) if !is_literal => prose += &text,
            Event::Text(_) => {}
            _ => {
                is_literal = false;
                prose.push(' ');
            }
        }
    }
    static MENTION: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"(^|[^A-Za-z0-9])@\w"));
    effects.extend(MENTION.find(&prose).map(|found| found.as_str().to_owned()));
    effects
}

#[test]
fn no_markdown_yields_a_mention_an_image_html_or_a_quick_action() {
    let extensions = Options::ENABLE_MATH | Options::ENABLE_WIKILINKS | Options::ENABLE_DEFINITION_LIST;
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..5000 {
        let written: String =
            (0..random.usize(1..16)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
        let sent = neutralize(&written);
        for options in [Options::empty(), DIALECTS[0], DIALECTS[0] | extensions] {
            assert_eq!(effects(&sent, options), [""; 0], "{written:?} became {sent:?}");
        }
        let last = Parser::new(&format!("{sent}\n\nAfter")).last().map(Event::into_static);
        assert_eq!(last, Some(Event::End(TagEnd::Paragraph)), "{written:?} became {sent:?}");
    }
}
