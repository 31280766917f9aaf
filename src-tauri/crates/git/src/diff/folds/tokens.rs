//! Reduces source code to what has a meaning, so that two layouts of one program give the same tokens.

use countersign_model::text::is_one_of;

use super::{
    changed_text::{is_word_byte, split_indent},
    syntax::{Spacing, Syntax},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Token<'a> {
    Code(&'a [u8]),
    /// A line's part of a string, or anything else whose white space counts.
    Verbatim(&'a [u8]),
    /// A word of prose, after the marker of its comment.
    Word(&'a [u8], &'a [u8]),
    /// A line break that has a meaning, and the indentation after it if that has one too.
    Break(&'a [u8]),
    Space(&'a [u8]),
}

/// The tokens of each line.
pub type LineTokens<'a> = Vec<Vec<Token<'a>>>;

/// A line break after one of these, or before one of the next, never ends a statement.
const CONTINUES_AFTER: &str = "( [ { , ; = := => && || ?? + ? : .";
const CONTINUES_BEFORE: &str = ") ] } . ?. ? : && || ?? |";
/// A bracket after one of these is no call and no subscript.
const KEYWORDS: &str = "return yield await in is if else and or not for while case match assert mut";

/// Returns `None` if the quotes or brackets do not add up, since a string may then have been taken for code.
pub fn tokenize<'a>(syntax: &'static Syntax, text: &'a [u8]) -> Option<LineTokens<'a>> {
    let pieces = split(syntax, text)?;
    // In JSX, the text between tags keeps its spaces.
    let has_tags = syntax.has_templates && pieces.iter().any(|(_, piece)| is_one_of("</ />", piece));
    let spacing = if has_tags { Spacing::WithinLines } else { syntax.spacing };
    let mut lexer = Lexer {
        syntax,
        spacing,
        lines: vec![Vec::new()],
        brackets: Vec::new(),
        previous: [b"", b""],
        previous_line: None,
    };
    for (space, piece) in pieces {
        lexer.read(space, piece)?;
    }
    lexer.lines.resize(text.split(|byte| *byte == b'\n').count(), Vec::new());
    lexer.brackets.is_empty().then_some(lexer.lines)
}

/// Splits text into its tokens, each with the white space before it.
fn split<'a>(syntax: &Syntax, text: &'a [u8]) -> Option<Vec<(&'a [u8], &'a [u8])>> {
    let mut pieces = Vec::new();
    let mut at = 0;
    while let Some(found) = syntax.token.find_at(text, at) {
        let rest = &text[found.start()..];
        let length = match found.as_bytes() {
            b"`" if syntax.has_templates => template_length(rest)?,
            b"\"" | b"'" | b"`" => return None,
            piece => interpolation_length(piece, rest),
        };
        pieces.push((&text[at..found.start()], &rest[..length]));
        at = found.start() + length;
    }
    Some(pieces)
}

fn template_length(text: &[u8]) -> Option<usize> {
    let mut open = vec![b'`'];
    let mut at = 1;
    while let Some(&innermost) = open.last() {
        match (innermost, *text.get(at)?) {
            (_, b'\\') => at += 1,
            (b'`', b'`') | (b'{', b'}') => drop(open.pop()),
            (b'`', b'$') if text.get(at + 1) == Some(&b'{') => {
                open.push(b'{');
                at += 1;
            }
            (b'{', byte @ (b'`' | b'{')) => open.push(byte),
            _ => {}
        }
        at += 1;
    }
    Some(at)
}

/// Returns the length of `piece`, unless it is a string such as `f"{", ".join(a)}"` that was cut at a quote inside
/// it. That runs to the last quote of its line.
fn interpolation_length(piece: &[u8], rest: &[u8]) -> usize {
    let count = |wanted: u8| piece.iter().filter(|byte| **byte == wanted).count();
    match piece {
        [first, .., quote @ (b'"' | b'\'')] if b"fFrRtT$".contains(first) && count(b'{') > count(b'}') => {
            let line = rest[piece.len()..].split(|byte| *byte == b'\n').next().unwrap_or_default();
            piece.len() + line.iter().rposition(|byte| byte == quote).map_or(0, |last| last + 1)
        }
        _ => piece.len(),
    }
}

struct Lexer<'a> {
    syntax: &'static Syntax,
    spacing: Spacing,
    lines: LineTokens<'a>,
    /// For each open bracket, whether a comma before its end means nothing.
    brackets: Vec<bool>,
    /// The last two tokens of code, the latest first.
    previous: [&'a [u8]; 2],
    previous_line: Option<usize>,
}

impl<'a> Lexer<'a> {
    fn line(&self) -> usize {
        self.lines.len() - 1
    }

    fn push(&mut self, token: Token<'a>) {
        let line = self.line();
        self.lines[line].push(token);
    }

    fn read(&mut self, space: &'a [u8], piece: &'a [u8]) -> Option<()> {
        self.lines.extend(space.iter().filter(|byte| **byte == b'\n').map(|_| Vec::new()));
        let starts_line = self.previous_line != Some(self.line());
        if piece.starts_with(self.syntax.line_comment) || piece.starts_with(b"/*") {
            self.read_comment(piece, starts_line);
            return Some(());
        }

        let indent = space.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        let continues = is_one_of(CONTINUES_AFTER, self.previous[0]) || is_one_of(CONTINUES_BEFORE, piece);
        match self.spacing {
            Spacing::LineBreaks if starts_line && !continues => self.push(Token::Break(b"")),
            Spacing::Indentation if starts_line && self.brackets.is_empty() => {
                self.push(Token::Break(indent))
            }
            Spacing::WithinLines if starts_line => self.push(Token::Break(b"")),
            Spacing::WithinLines => self.push(Token::Space(space)),
            _ => {}
        }

        match piece {
            b"(" | b"[" | b"{" => self.brackets.push(self.ignores_trailing_comma(space, piece)),
            b")" | b"]" | b"}" => {
                let follows_item = self.previous[0] == b"," && !is_one_of(", ( [ {", self.previous[1]);
                if self.brackets.pop()? && starts_line && follows_item {
                    let line = &mut self.lines[self.previous_line?];
                    line.remove(line.iter().rposition(|token| *token == Token::Code(b","))?);
                }
            }
            _ => {}
        }
        if piece.contains(&b'\n') {
            for (index, part) in piece.split(|byte| *byte == b'\n').enumerate() {
                self.lines.extend((index > 0).then(Vec::new));
                self.push(Token::Verbatim(part));
            }
        } else {
            self.push(Token::Code(piece));
        }
        self.previous = [piece, self.previous[0]];
        self.previous_line = Some(self.line());
        Some(())
    }

    /// A comma makes a tuple of `(a,)` and of `b[a,]`, but changes no call, list or record.
    fn ignores_trailing_comma(&self, space: &[u8], bracket: &[u8]) -> bool {
        let previous = self.previous[0];
        let follows_value = !is_one_of(KEYWORDS, previous)
            && previous.last().is_some_and(|last| is_word_byte(last) || b")]}\"'".contains(last));
        self.syntax.has_trailing_commas
            && match bracket {
                b"(" => space.is_empty() && (follows_value || previous == b"!"),
                b"[" => !follows_value,
                _ => true,
            }
    }

    fn read_comment(&mut self, comment: &'a [u8], starts_line: bool) {
        for (index, line) in comment.split(|byte| *byte == b'\n').enumerate() {
            self.lines.extend((index > 0).then(Vec::new));
            let line = split_indent(line).1.trim_ascii_end();
            let (marker, text) = line.split_at(line.iter().take_while(|byte| b"/*#!".contains(byte)).count());
            match text.strip_prefix(b" ").filter(|text| starts_line && is_prose(text)) {
                Some(prose) => {
                    prose.split(|byte| *byte == b' ').for_each(|word| self.push(Token::Word(marker, word)));
                }
                None => self.push(Token::Verbatim(line)),
            }
        }
    }
}

/// Whether a comment's line can be wrapped anywhere. Code in a comment cannot, nor can an order to a tool.
fn is_prose(text: &[u8]) -> bool {
    const ORDERS: &str = "noqa lint ts- type: coding: pragma fmt: -ignore +build ```";
    let holds = |order: &str| memchr::memmem::find(text, order.as_bytes()).is_some();
    !text.iter().any(|byte| br#""\{}@#="#.contains(byte)) && !holds("//") && !ORDERS.split(' ').any(holds)
}
