//! How each language writes comments, strings, tests, assertions and skips.

use std::sync::LazyLock;

use countersign_model::regexes;
use regex::bytes::Regex;

use crate::scan::names::matches_any;

/// A pattern that matches any of these, by line and in ASCII, which compiles several times faster.
macro_rules! any_of {
    ($first:literal $(, $rest:literal)* $(,)?) => {
        regexes::compile_bytes(concat!("(?m-u)", $first $(, "|", $rest)*))
    };
}

const TEST_FOLDERS: &str = "test/ tests/ __tests__/ spec/ specs/ e2e/ testing/";

pub struct Language {
    extensions: &'static [&'static str],
    /// The names by which test runners find a file.
    test_names: &'static str,
    pub syntax: LazyLock<Syntax>,
}

/// All patterns but the first are matched against code whose comments and strings are blank.
pub struct Syntax {
    pub comment_or_string: Regex,
    /// The start of a test. Its name is the first group, or else its first argument. The group
    /// `uncollected` starts a block in which a runner looks for no tests.
    pub test: Regex,
    pub assertion: Regex,
    /// Ends at the bracket that opens a table of cases.
    pub table: Regex,
    /// Each group is named after a [`MarkKind`](super::suite::MarkKind).
    pub mark: Regex,
}

/// How surely a file's path makes it a test file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestPath {
    No,
    InTestFolder,
    Named,
}

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        let all = [&PYTHON, &JAVASCRIPT, &RUST, &GO, &JAVA, &RUBY];
        all.into_iter().find(|it| it.extensions.iter().any(|known| known.eq_ignore_ascii_case(extension)))
    }

    /// Whether tests may stand in any source file.
    pub fn has_inline_tests(&self) -> bool {
        std::ptr::eq(self, &RUST)
    }
}

/// Returns the prefix of a path up to and including its outermost test folder.
pub fn test_root(path: &str) -> Option<&str> {
    path.match_indices('/').map(|(slash, _)| &path[..=slash]).find(|start| matches_any(TEST_FOLDERS, start))
}

/// Whether a file is a test, or a fixture or a snapshot of one.
pub fn belongs_to_tests(path: &str) -> bool {
    !matches!(TestPath::of(path), TestPath::No)
        || test_root(path).is_some()
        || is_standalone_test(path)
        || matches_any("testdata/ __snapshots__/ __mocks__/ __fixtures__/", path)
}

/// Whether a file is a test that a runner finds by itself. One in a Rust crate's source needs a `mod` line.
pub fn is_standalone_test(path: &str) -> bool {
    let needs_mod_line = Language::of(path).is_some_and(Language::has_inline_tests)
        && path.split('/').any(|folder| folder == "src");
    let is_other_test = Language::of(path).is_none()
        && matches_any(
            "test_*.sh *_test.sh *.bats *_test.exs *_test.dart *_test.cc *test.php *tests.cs",
            path,
        );
    (!matches!(TestPath::of(path), TestPath::No) || is_other_test) && !needs_mod_line
}

impl TestPath {
    pub fn of(path: &str) -> Self {
        let Some(language) = Language::of(path) else { return Self::No };
        // Maven and Gradle go by a capital letter, so `Contest.java` is no test.
        let is_java_test =
            ["Test.java", "Tests.java", "TestCase.java", "IT.java"].map(|end| path.ends_with(end));
        if is_java_test.contains(&true) || matches_any(language.test_names, path) {
            Self::Named
        } else if matches_any(TEST_FOLDERS, path) {
            Self::InTestFolder
        } else {
            Self::No
        }
    }
}

static PYTHON: Language = Language {
    extensions: &["py"],
    test_names: "test_*.py *_test.py tests.py test.py conftest.py",
    syntax: LazyLock::new(|| Syntax {
        comment_or_string: any_of![
            r"#.*",
            r#"(?s:"""(?:\\.|[^\\])*?""")"#,
            r"(?s:'''(?:\\.|[^\\])*?''')",
            r#""(?:\\.|[^"\\\n])*""#,
            r"'(?:\\.|[^'\\\n])*'",
        ],
        test: any_of![
            r"^[ \t]*(?:async +)?def +(test[^\s(]*)",
            r"(?<uncollected>^class +(?:[^T\s]|T[^e])\w* *:)"
        ],
        assertion: any_of![
            r"\bassert\b",
            r"\bassert\w+\(",
            r"\b(?:pytest|self)\.(?:raises|warns|fail|deprecated_call)\(",
        ],
        table: any_of![
            r#"\bparametrize\(\s*(?:"[^"]*"|'[^']*'|[(\[][^)\]]*[)\]])\s*,\s*[(\[]"#,
            r"\bexpand\(\s*\[",
            r"\bfor [\w, ()]+ in [(\[]",
            r"cases *= *[(\[]",
        ],
        mark: any_of![
            r"(?<skip>\b(?:mark|pytest|unittest)\.(?:skip\w*|importorskip)|@skip\w*|@(?:requires?|needs?)_\w+|\bskipTest\(|\braise +[\w.]*SkipTest|\b__test__ *= *False)",
            r"(?<expected_failure>\bxfail\b|@[\w.]*expectedFailure)",
            r"(?<only>\bmark\.only\b)",
            r"(?<retry>@[\w.]*flaky\b)",
            r"(?<exit>\b(?:sys\.exit|os\._exit)\(0?\)|\bpytest\.exit\()",
            r"(?<catch>\bexcept *(?::|\(?(?:AssertionError|Exception|BaseException)\b)|\b(?:suppress|raises)\((?:AssertionError|BaseException)|\bsuppress\(Exception)",
            r"(?<dead_code>\bif +(?:False|0)\b)",
            r"(?<early_return>\breturn(?: +None| +True)? *$)",
        ],
    }),
};

static JAVASCRIPT: Language = Language {
    extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
    test_names: "*.test.js *.test.jsx *.test.mjs *.test.cjs *.test.ts *.test.tsx *.test.mts *.test.cts *.spec.js \
                 *.spec.jsx *.spec.mjs *.spec.cjs *.spec.ts *.spec.tsx *.spec.mts *.spec.cts *_test.js *_test.ts \
                 *.test-d.ts *-test.js *-spec.ts *.cy.js *.cy.ts test-*.js test.js test.mjs test.cjs test.ts __tests__/",
    syntax: LazyLock::new(|| Syntax {
        comment_or_string: any_of![
            r"//.*",
            r"(?s:/\*.*?\*/)",
            r#""(?:\\.|[^"\\\n])*""#,
            r"'(?:\\.|[^'\\\n])*'",
            r"(?s:`(?:\\.|[^`\\])*`)",
            r"[(,=:] */(?:\\.|[^/*\\\n])(?:\\.|[^/\\\n])*/",
        ],
        test: any_of![
            r"^[ \t]*(?:await +)?(?:Deno\.|t\.)?[xf]?(?:it|test|specify)(?:\.(?:only|skip|todo|each|for|fails|failing|fixme|concurrent|serial|sequential|skipIf|runIf|ignore))* *\("
        ],
        assertion: any_of![
            r"\bexpect\w*(?:\.soft|\.poll)?[(<]",
            r"\bassert\w*(?:\.\w+)*\(",
            r"\.should\b",
            r"\bt\.(?:is|not|ok|true|false|equal|same|match|like|throws|rejects|deep|strict|truthy|falsy|regex|snapshot)\w*\(",
        ],
        table: any_of![r"\.(?:each|for)\(\s*\[", r"\bof +\[", r"[cC]ases *= *\["],
        mark: any_of![
            r"(?<skip>\b(?:it|test|describe|suite|context|specify|this|t|ctx)(?:\.\w+)*\.(?:skip|skipIf|runIf|todo|fixme|ignore)\b|^[ \t]*(?:x(?:it|test|describe|context|specify)\b|pending\()|, *\{ *(?:skip|todo) *: *[^f\s])",
            r"(?<expected_failure>\b(?:it|test)(?:\.\w+)*\.(?:fails|failing|fail)\b)",
            r"(?<only>\b(?:it|test|describe|suite|context|specify)(?:\.\w+)*\.only\b|^[ \t]*f(?:it|describe)\(|, *\{ *only *: *true)",
            r"(?<retry>\bretryTimes\(|\bthis\.retries\(|, *\{ *retry *:)",
            r"(?<exit>\bprocess\.exit\(0?\))",
            r"(?<catch>\bcatch *(?:\([^)]*\))? *\{\s*(?:\}|console\.|return\b)|\.catch\(\(\w*\) *=> *\{\s*\})",
            r"(?<dead_code>\bif *\((?:false|0)\b)",
            r"(?<early_return>\breturn *(?:;|\}|$))",
        ],
    }),
};

static RUST: Language = Language {
    extensions: &["rs"],
    test_names: "tests/ tests.rs test.rs *_test.rs *_tests.rs",
    syntax: LazyLock::new(|| Syntax {
        comment_or_string: any_of![
            r"//.*",
            r"(?s:/\*.*?\*/)",
            r###"(?s:\bb?r(?:"[^"]*"|#".*?"#|##".*?"##))"###,
            r#"(?s:"(?:\\.|[^"\\])*")"#,
            r"'(?:\\.|[^'\\\n])'",
        ],
        test: any_of![
            r"(?:#\[[\w:]*(?:test|test_case|quickcheck)\b[^;]*?\bfn +|^[ \t]*\w*test\w*!\(\s*)(\w+)"
        ],
        assertion: any_of![r"\b\w*assert\w*[!(]", r"\beq\w*!", r"\bpanic!"],
        table: any_of![r"\bin +&?\[", r"cases *= *(?:&|vec!)?\["],
        mark: any_of![
            r"(?<skip>#\[ignore\b|#\[cfg_attr\([^\]]*\bignore\b)",
            // Any `cfg` but `cfg(test)`, on a file, a module of tests or a test.
            r"(?<condition>#!\[cfg\((?:[^t]|t[^e])|#\[cfg\((?:[^t]|t[^e])[^\]]*\]\s*(?:#\[cfg\(test\)\]\s*)?(?:mod +tests?\b|#\[[\w:]*test\b)|(?:test|\(test\))\]\s*#\[cfg\()",
            r"(?<expected_panic>#\[should_panic\b)",
            r"(?<exit>\bexit\(0\))",
            r"(?<catch>\bcatch_unwind\()",
            r"(?<dead_code>\bif +false\b)",
            r"(?<early_return>\breturn(?: +Ok\(\(\)\))? *[;}])",
        ],
    }),
};

static GO: Language = Language {
    extensions: &["go"],
    test_names: "*_test.go",
    syntax: LazyLock::new(|| Syntax {
        comment_or_string: any_of![
            r"//.*",
            r"(?s:/\*.*?\*/)",
            r#""(?:\\.|[^"\\\n])*""#,
            r"`[^`]*`",
            r"'(?:\\.|[^'\\\n])'",
        ],
        test: any_of![r"^func +(?:\([^)]*\) *)?((?:Test|Example|Fuzz)(?:[^a-z\s(][^\s(]*)?)\("],
        assertion: any_of![
            r"\b(?:t|tb)\.(?:Error|Fatal|Fail)\w*\(",
            r"\b(?:assert|require|Require\(\)|Assert\(\))\.[A-Z]\w*\(",
            r"\b(?:assert|check|expect|require)[A-Z]\w*\(",
            r"\bExpect\(",
        ],
        table: any_of![r"^[ \t]*\}\{", r"\[\]struct *\{[^{}\n]*\}\{", r"(?:[cC]ases|tests) *:= *\[\]\w+\{"],
        mark: any_of![
            r"(?<skip>\b(?:t|tb|f|T\(\))\.Skip(?:f|Now)?\(|^[ \t]*[XP](?:It|Describe|Context)\()",
            r"(?<only>^[ \t]*F(?:It|Describe|Context)\()",
            r"(?<condition>^//go:build\b)",
            r"(?<exit>\bos\.Exit\(0\))",
            r"(?<catch>\brecover\(\))",
            r"(?<dead_code>\bif +false\b|&& *false\b)",
            r"(?<early_return>\breturn *(?:\}|$))",
        ],
    }),
};

static JAVA: Language = Language {
    extensions: &["java"],
    test_names: "test*.java",
    syntax: LazyLock::new(|| Syntax {
        comment_or_string: any_of![
            r"//.*",
            r"(?s:/\*.*?\*/)",
            r#"(?s:""".*?""")"#,
            r#""(?:\\.|[^"\\\n])*""#,
            r"'(?:\\.|[^'\\\n])'",
        ],
        test: any_of![r"@[\w.]*Test\b[^;]*?\bvoid +([^\s(]+)"],
        assertion: any_of![r"\b(?:assert\w*|verify\w*|fail|andExpect)\(", r"\bassert "],
        table: any_of![r"@\w+Source\([\w\s=]*\{"],
        mark: any_of![
            r"(?<skip>@[\w.]*(?:Disabled\w*|Ignore\b|Enabled(?:If|On|For)\w*)|\bassum(?:e[A-Z]|ing)\w*\(|@Test *\([^)]*enabled *= *false|\bnew +SkipException\b|\bAssumptions\.abort\()",
            r"(?<expected_failure>@ExpectedToFail\b)",
            r"(?<expected_panic>@Test *\( *expected)",
            r"(?<retry>@RetryingTest\b)",
            r"(?<exit>\bSystem\.exit\(0\))",
            r"(?<catch>\bcatch *\((?:final +)?(?:Assertion\w*Error|Throwable|Error)\b)",
            r"(?<dead_code>\bif *\(false\b)",
            r"(?<early_return>\breturn *;)",
        ],
    }),
};

static RUBY: Language = Language {
    extensions: &["rb"],
    test_names: "*_spec.rb *_test.rb test_*.rb spec_*.rb",
    syntax: LazyLock::new(|| Syntax {
        comment_or_string: any_of![
            r"#.*",
            r"(?s:^=begin.*?^=end)",
            r#"<<[~-]['"]?\w+"#,
            r#""(?:\\.|[^"\\\n])*""#,
            r"'(?:\\.|[^'\\\n])*'",
            r"[(,~] */(?:\\.|[^/\\\n])+/",
        ],
        test: any_of![
            r#"^[ \t]*(?:def +(test_\w+)|[xf]?(?:it|specify|test|scenario|example) *(?:\(|["'{]|do\b))"#
        ],
        assertion: any_of![
            r"\b(?:assert|refute|flunk)\w*",
            r"\bexpect *[({]",
            r"\bis_expected\b",
            r"\.(?:must_|wont_|should)\w*",
        ],
        table: any_of![r"cases *= *\[", r"^[ \t]*\["],
        mark: any_of![
            r#"(?<skip>^[ \t]*(?:RSpec\.)?(?:x(?:it|specify|scenario|example|describe|context)\b|(?:skip|omit)(?:_if|_unless)?(?: *$|\(| +["'a-z]))|[{;] *skip\b|["'], *(?::skip\b|skip: *[^f\s]|if: *false))"#,
            r#"(?<expected_failure>^[ \t]*pend(?:ing)?(?: *$|\(| +["'a-z])|["'], *(?::pending\b|pending:))"#,
            r#"(?<only>^[ \t]*(?:RSpec\.)?(?:f(?:it|describe|context)|focus)(?: *$|\(| +["'A-Z])|, *(?::focus\b|focus: *true))"#,
            r#"(?<retry>["'], *retry:)"#,
            r"(?<exit>^[ \t]*exit!?(?:\(0\)| +0)? *$)",
            r"(?<catch>\brescue +(?:Exception|Minitest::Assertion|RSpec::Expectations))",
            r"(?<dead_code>\bif +false\b|\bunless +true\b)",
            r"(?<early_return>^[ \t]*(?:return|next)(?: *$| +if\b| +unless\b))",
        ],
    }),
};
