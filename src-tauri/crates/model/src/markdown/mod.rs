//! Makes an agent's Markdown inert: it formats, but mentions nobody, runs no quick action, and holds no HTML or image.
//!
//! The source is edited in place and parsed again until no edit is left, so ordinary Markdown is sent as it was
//! written. Code is safe only if the provider agrees that it is code. Syntax that some providers have, and that could
//! swallow a backtick or a fence, is therefore escaped too: maths, footnotes, wiki links and front matter.

mod prose;
#[cfg(test)]
mod tests;

use std::{ops::Range, sync::LazyLock};

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::{regexes, text};

/// Each line of an HTML block takes one round. Text that needs more than this is sent as one block of code.
const MAX_ROUNDS: usize = 200;

/// Providers disagree on where a table starts, so the text must be inert with and without tables.
const DIALECTS: [Options; 2] =
    [Options::ENABLE_FOOTNOTES.union(Options::ENABLE_TABLES), Options::ENABLE_FOOTNOTES];

/// Replaces a range of the source.
struct Edit(Range<usize>, String);

impl Edit {
    fn insert(at: usize, text: &str) -> Self {
        Self(at..at, text.to_owned())
    }
}

/// Returns Markdown that reads like `written`, and that no provider acts on.
pub fn neutralize(written: &str) -> String {
    let written = text::visible(&written.replace("\r\n", "\n")).into_owned();
    let mut source = written.clone();
    for _ in 0..MAX_ROUNDS {
        // Providers trim the text, which changes what an indented first line means.
        source = source.trim().to_owned();
        match DIALECTS.iter().map(|options| edits(&source, *options)).find(|edits| !edits.is_empty()) {
            Some(edits) => source = apply(&source, edits),
            None => return source,
        }
    }
    code_block(&written)
}

/// Applies the edits. One that overlaps an earlier one is left for the next round.
fn apply(source: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|Edit(range, _)| range.start);
    let mut edited = String::new();
    let mut copied = 0;
    let mut last_start = None;
    for Edit(range, replacement) in edits {
        if range.start >= copied && last_start != Some(range.start) {
            edited += &source[copied..range.start];
            edited += &replacement;
            copied = range.end;
            last_start = Some(range.start);
        }
    }
    edited + &source[copied..]
}

fn edits(source: &str, options: Options) -> Vec<Edit> {
    let events: Vec<_> = Parser::new_ext(source, options).into_offset_iter().collect();
    let mut edits = Vec::new();
    if let Some(first) = ["---", "+++", ";;;"].iter().find(|mark| source.starts_with(**mark)) {
        edits.push(Edit(0..1, entity(first.as_bytes()[0])));
    }
    let mut depth = 0;
    let mut in_link = false;
    // Everything before this offset is code, or is covered by an edit.
    let mut skip_to = 0;
    for (index, (event, range)) in events.iter().enumerate() {
        let written = &source[range.clone()];
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        if matches!(event, Event::End(TagEnd::Link)) {
            in_link = false;
        }
        if range.end <= skip_to {
            continue;
        }
        match event {
            Event::Text(decoded) => {
                let rest = range.start.max(skip_to)..range.end;
                skip_to = prose::edit(source, rest, decoded, in_link, &mut edits);
            }
            _ if range.start < skip_to => {}
            Event::Start(Tag::CodeBlock(kind)) => {
                if depth == 1 && matches!(kind, CodeBlockKind::Fenced(_)) {
                    edits.extend(top_level_fence(source, range.clone(), &inner_text(&events[index..])));
                }
                skip_to = range.end;
            }
            Event::Code(code) if written.contains('\n') => edits.push(Edit(range.clone(), code_span(code))),
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                edits.extend(html(source, range.clone()));
                skip_to = range.end;
            }
            Event::Start(Tag::Image { .. }) => edits.push(Edit(range.start..range.start + 1, String::new())),
            Event::Start(Tag::Link { link_type: LinkType::Autolink | LinkType::Email, .. }) => {
                skip_to = range.end
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                let label = inner_text(&events[index..]);
                if label.trim().is_empty() || hides_address(&label, dest_url) {
                    edits.push(Edit(range.clone(), spelled_out(&label, dest_url)));
                    skip_to = range.end;
                }
                in_link = true;
            }
            Event::Start(Tag::FootnoteDefinition(_)) | Event::FootnoteReference(_) => {
                edits.extend(
                    written.find('[').map(|at| Edit(range.start + at..range.start + at + 1, entity(b'['))),
                );
            }
            // GitLab's quotation of several lines.
            Event::Start(Tag::BlockQuote(_)) => {
                let marks =
                    written.match_indices(">>>").filter(|(at, _)| is_line_start(source, range.start + at));
                edits.extend(marks.map(|(at, _)| Edit::insert(range.start + at + 1, " ")));
            }
            _ => {}
        }
    }
    edits
}

/// Returns the text of the element that `events` starts with.
fn inner_text(events: &[(Event, Range<usize>)]) -> String {
    let mut text = String::new();
    let mut depth = 0;
    for (event, _) in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 1 => break,
            Event::End(_) => depth -= 1,
            Event::Text(part) | Event::Code(part) | Event::InlineHtml(part) => text += part,
            Event::SoftBreak | Event::HardBreak => text.push(' '),
            _ => {}
        }
    }
    text
}

/// Closes a fence that would swallow what is put after the text, and indents one that has a line like a quick
/// action. GitLab finds those with a pattern that knows only some fences. The indent is not rendered.
fn top_level_fence(source: &str, range: Range<usize>, code: &str) -> Option<Edit> {
    static COMMAND: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"(?m)^/\w+(\s|$)"));
    let written = &source[range.clone()];
    if range.end == source.len() && written.lines().count() < code.lines().count() + 2 {
        let fence: String = written.chars().take_while(|c| written.starts_with(*c)).collect();
        return Some(Edit::insert(range.end, &format!("\n{fence}")));
    }
    if !COMMAND.is_match(written) {
        return None;
    }
    let is_indented = source[..range.start].ends_with(' ');
    let indented = if is_indented {
        COMMAND.replace_all(written, " $0").into_owned()
    } else {
        // The first line of the text cannot be indented.
        format!("{}{}", if range.start == 0 { "" } else { " " }, written.replace('\n', "\n "))
    };
    Some(Edit(range, indented))
}

/// Removes a comment, which renders as nothing, and turns any other HTML into text.
fn html(source: &str, range: Range<usize>) -> Option<Edit> {
    let start = range.start + source[range.clone()].find('<')?;
    let written = &source[start..range.end];
    Some(match written.strip_prefix("<!--").and_then(|rest| rest.find("-->")) {
        Some(length) => Edit(start..start + length + "<!---->".len(), String::new()),
        None => Edit::insert(start, "\\"),
    })
}

/// Whether a link's label reads as an address, other than the one that it leads to.
fn hides_address(label: &str, destination: &str) -> bool {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"://|[\w-][.。．․]\p{L}{2,}"));
    let bare = |address: &str| {
        let address = address.split_once("://").map_or(address, |(_, rest)| rest).to_lowercase();
        address.trim_start_matches("www.").trim_end_matches('/').to_owned()
    };
    let is_same = bare(destination)
        .strip_prefix(&bare(label.trim()))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '#']));
    let is_local_file =
        !destination.contains(':') && !destination.contains("//") && destination.contains(label);
    ADDRESS.is_match(label) && !is_same && !is_local_file
}

/// Writes a link as its label, and then its address in full.
fn spelled_out(label: &str, destination: &str) -> String {
    let is_linkable = destination.contains("://") && !destination.contains([' ', '\t', '\n', '<', '>']);
    let address = if is_linkable { format!("<{destination}>") } else { code_span(destination) };
    match (label.trim(), destination.trim()) {
        ("", "") => String::new(),
        ("", _) => address,
        (label, "") => code_span(label),
        // As code, the label cannot become a link of its own.
        (label, _) => format!("{} ({address})", code_span(label)),
    }
}

/// Writes text as inline code, on one line.
fn code_span(code: &str) -> String {
    let ticks = "`".repeat(longest_run_of_backticks(code) + 1);
    let space = if code.starts_with('`') || code.ends_with('`') { " " } else { "" };
    format!("{ticks}{space}{}{space}{ticks}", code.replace('\n', " "))
}

fn code_block(code: &str) -> String {
    let fence = "`".repeat(longest_run_of_backticks(code).max(2) + 1);
    format!("{fence}\n {}\n{fence}", code.trim().replace('\n', "\n "))
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

/// Writes an ASCII character as an entity. Before a bracket, a backslash would start maths on Gitea and Forgejo.
fn entity(character: u8) -> String {
    format!("&#{character};")
}

/// Whether only white space comes before this offset on its line.
fn is_line_start(source: &str, at: usize) -> bool {
    source[..at].rsplit('\n').next().unwrap_or_default().trim().is_empty()
}
