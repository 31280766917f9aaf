//! Splits a shell script into the words of its commands. Nothing is expanded or run.

use std::{iter::Peekable, mem, str::Chars};

/// Substitutions that nest deeper than this are read as text.
const MAX_DEPTH: usize = 20;

/// Returns every command, those in substitutions too. Comments and here-documents are left out.
pub fn commands(script: &str) -> Vec<Vec<String>> {
    let mut reader = Reader { rest: script.chars().peekable(), commands: Vec::new() };
    reader.read_until(None, 0);
    reader.commands
}

struct Reader<'a> {
    rest: Peekable<Chars<'a>>,
    commands: Vec<Vec<String>>,
}

impl Reader<'_> {
    fn read_until(&mut self, end: Option<char>, depth: usize) {
        let mut words = Vec::new();
        let mut here_documents = Vec::new();
        while let Some(&next) = self.rest.peek() {
            if !is_separator(next) && next != '#' {
                let word = self.word(depth);
                words.extend(Some(word).filter(|word| !word.is_empty()));
                continue;
            }
            self.rest.next();
            match next {
                _ if Some(next) == end => break,
                '#' => while self.rest.next_if(|c| *c != '\n').is_some() {},
                '<' | '>' => here_documents.extend(self.redirection(next, depth)),
                '(' if depth < MAX_DEPTH => self.read_until(Some(')'), depth + 1),
                '`' if depth < MAX_DEPTH => self.read_until(Some('`'), depth + 1),
                '\n' | ';' | '&' | '|' | ')' => self.commands.push(mem::take(&mut words)),
                _ => {}
            }
            if next == '\n' {
                here_documents.drain(..).for_each(|last_line| self.skip_lines_through(&last_line));
            }
        }
        self.commands.push(words);
    }

    fn word(&mut self, depth: usize) -> String {
        let mut word = String::new();
        let mut quoted = false;
        while let Some(next) = self.rest.next_if(|c| quoted || !is_separator(*c)) {
            match next {
                '"' => quoted = !quoted,
                '\'' if !quoted => word.extend(self.rest.by_ref().take_while(|c| *c != '\'')),
                '\\' => word.extend(self.rest.next().filter(|c| *c != '\n')),
                '$' if depth < MAX_DEPTH && self.rest.next_if_eq(&'(').is_some() => {
                    self.read_until(Some(')'), depth + 1);
                    word.push('$');
                }
                '`' if depth < MAX_DEPTH => self.read_until(Some('`'), depth + 1),
                _ => word.push(next),
            }
        }
        word
    }

    /// Skips a redirection and its file. For a here-document, returns the line that ends it.
    fn redirection(&mut self, first: char, depth: usize) -> Option<String> {
        let mut operator = String::from(first);
        while let Some(next) = self.rest.next_if(|c| "<>&-".contains(*c)) {
            operator.push(next);
        }
        while self.rest.next_if_eq(&' ').is_some() {}
        Some(self.word(depth)).filter(|_| matches!(&*operator, "<<" | "<<-"))
    }

    fn skip_lines_through(&mut self, last_line: &str) {
        while self.rest.peek().is_some()
            && self.rest.by_ref().take_while(|c| *c != '\n').collect::<String>().trim() != last_line
        {}
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || ";&|()<>`".contains(c)
}
