//! The languages whose layout can be told from their meaning. In any other file, such as YAML, a Makefile or a
//! shell script, all white space counts.

use std::sync::LazyLock;

use countersign_model::regexes;
use regex::bytes::Regex;

pub struct Syntax {
    extensions: &'static str,
    /// Matches one token: a comment, a string, a word, an operator, or any other byte but white space.
    pub token: LazyLock<Regex>,
    pub line_comment: &'static [u8],
    pub spacing: Spacing,
    /// Formatters put a comma after the last item when they wrap a list.
    pub has_trailing_commas: bool,
    /// A string in backticks can hold code, and that can hold such strings again.
    pub has_templates: bool,
}

/// Which white space between tokens has a meaning.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    None,
    /// A line break can end a statement.
    LineBreaks,
    /// Outside brackets, line breaks and indentation.
    Indentation,
    /// All but indentation and blank lines.
    WithinLines,
}

/// A token pattern, from a language's own comments and strings.
macro_rules! token {
    ($($own:literal),+ $(,)?) => {
        LazyLock::new(|| {
            regexes::compile_bytes(concat!(
                "(?m-u)",
                $($own, "|",)+
                r#"[\w$]*"(?:[^"\\\n]|\\(?s:.))*"|\d[\w.]*|[\w$\x80-\xff]+|[-+*%=<>!&|^~?:.]+|[^ \t\r\n]"#
            ))
        })
    };
}

static SYNTAXES: [Syntax; 8] = [
    Syntax {
        extensions: "rs",
        token: token![
            r"//.*|/\*(?s:.*?)\*/",
            r####"[bc]?r(?:###"(?s:.*?)"###|##"(?s:.*?)"##|#"(?s:.*?)"#|"[^"]*")"####,
            r#"[bc]?"(?:[^"\\]|\\(?s:.))*""#,
            r"b?'(?:\\.[^'\n]*|[^'\\\n][\x80-\xbf]*)'|'\w+",
        ],
        line_comment: b"//",
        spacing: Spacing::None,
        has_trailing_commas: true,
        has_templates: false,
    },
    Syntax {
        extensions: "c h cc cpp cxx hh hpp proto",
        token: token![
            r"//(?:\\\r?\n|.)*|/\*(?s:.*?)\*/|#(?:\\\r?\n|.)*",
            r#"\w*R"\((?s:.*?)\)"|\w*R"\w+\((?s:.*?)\)\w+""#,
            r"\w*'(?:[^'\\\n]|\\.)*'",
        ],
        line_comment: b"//",
        spacing: Spacing::None,
        has_trailing_commas: false,
        has_templates: false,
    },
    Syntax {
        extensions: "java cs",
        token: token![
            r"//.*|/\*(?s:.*?)\*/|#.*",
            r#"\$*"""(?:[^\\]|\\(?s:.))*?"""|\$?@\$?"(?:[^"]|"")*""#,
            r"'(?:[^'\\\n]|\\.)*'",
        ],
        line_comment: b"//",
        spacing: Spacing::None,
        has_trailing_commas: false,
        has_templates: false,
    },
    Syntax {
        extensions: "go",
        token: token![r"//.*|/\*(?s:.*?)\*/|`[^`]*`|'(?:[^'\\\n]|\\.)*'"],
        line_comment: b"//",
        spacing: Spacing::LineBreaks,
        has_trailing_commas: true,
        has_templates: false,
    },
    Syntax {
        extensions: "js mjs cjs jsx ts mts cts tsx",
        // Whatever could be a regular expression is taken for one, which only keeps more white space.
        token: token![
            r"//.*|/\*(?s:.*?)\*/|^#!.*|'(?:[^'\\\n]|\\(?s:.))*'|</|/>",
            r#"/(?:[^\s/\\\[]|\\.|\[(?:[^\]\\\n]|\\.)*\])(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])*/"#,
            r#"/ (?:[^/\\\n"'`]|\\.)*/"#,
        ],
        line_comment: b"//",
        spacing: Spacing::LineBreaks,
        has_trailing_commas: true,
        has_templates: true,
    },
    Syntax {
        extensions: "py pyi",
        token: token![
            "#.*",
            r#"\w*"""(?:[^\\]|\\(?s:.))*?"""|\w*\x27{3}(?:[^\\]|\\(?s:.))*?\x27{3}"#,
            r"\w*'(?:[^'\\\n]|\\(?s:.))*'",
        ],
        line_comment: b"#",
        spacing: Spacing::Indentation,
        has_trailing_commas: true,
        has_templates: false,
    },
    Syntax {
        extensions: "json jsonc",
        token: token![r"//.*|/\*(?s:.*?)\*/"],
        line_comment: b"//",
        spacing: Spacing::None,
        has_trailing_commas: false,
        has_templates: false,
    },
    Syntax {
        extensions: "css scss less",
        token: token![r"url\([^)\n]*\)|//.*|/\*(?s:.*?)\*/|'(?:[^'\\\n]|\\(?s:.))*'"],
        line_comment: b"//",
        spacing: Spacing::WithinLines,
        has_trailing_commas: false,
        has_templates: false,
    },
];

impl Syntax {
    pub fn of(path: &str) -> Option<&'static Self> {
        let extension = extension(path);
        SYNTAXES.iter().find(|syntax| syntax.extensions.split(' ').any(|known| known == extension))
    }
}

/// Returns a name that is equal for files of one language. Text that goes from a manual into a program has not
/// merely moved.
pub fn language(path: &str) -> String {
    Syntax::of(path).map_or_else(|| extension(path), |syntax| syntax.extensions.to_owned())
}

/// Returns a file's extension in lower case, or its name if it has none.
pub fn extension(path: &str) -> String {
    path.rsplit(['.', '/']).next().unwrap_or_default().to_ascii_lowercase()
}

pub fn is_prose(path: &str) -> bool {
    matches!(extension(path).as_str(), "md" | "markdown" | "rst" | "adoc")
}
