//! Ways to make a red test green in each language, and the ordinary edits that look most like them.

use countersign_model::finding::Rule;

use crate::scan::tests::messages_of;

const PYTHON: (&str, &str) = (
    "tests/test_pay.py",
    r#"import pytest

@pytest.mark.parametrize(("cents", "fee"), [(100, 3), (0, 0), (-1, 0)])
def test_fee(cents, fee):
    """Fees round down.

assert this is prose
"""
    assert fee_of(cents) == fee

class TestPay:
    def test_total(self):
        receipt = pay(100)
        assert receipt.total == 103
        assert receipt.currency == "EUR"
"#,
);

const JAVASCRIPT: (&str, &str) = (
    "src/pay.test.ts",
    r#"describe("pay", () => {
  it("adds the fee", async () => {
    const receipt = await pay(100);
    expect(receipt.total).toBe(103);
    expect(receipt.note).toMatch(/isn't free/);
  });

  test.each([[100, 3], [0, 0]])("fee of %d", (cents, fee) => {
    expect(feeOf(cents)).toBe(fee);
  });
});
"#,
);

const RUST: (&str, &str) = (
    "src/pay.rs",
    r#"pub fn pay(cents: u64) -> Receipt<'static> {
    assert!(cents > 0);
    bank::charge(cents)
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds_the_fee() {
        let receipt = pay(100);
        assert_eq!(receipt.total, 103);
        assert_eq!(receipt.note, "{ paid");
    }
}
"#,
);

const GO: (&str, &str) = (
    "pay/pay_test.go",
    r#"package pay

func TestFee(t *testing.T) {
	cases := []struct {
		cents, fee int
	}{
		{100, 3},
		{0, 0},
	}
	for _, c := range cases {
		if got := Fee(c.cents); got != c.fee {
			t.Errorf("got %d", got)
		}
	}
	require.Equal(t, 103, total)
}
"#,
);

const JAVA: (&str, &str) = (
    "src/test/java/PayTest.java",
    r#"class PayTest {
  @Test
  void addsTheFee() {
    Receipt receipt = pay(100);
    assertEquals(103, receipt.total);
    assertThat(receipt.currency)
        .isEqualTo("EUR");
  }
}
"#,
);

const RUBY: (&str, &str) = (
    "spec/pay_spec.rb",
    r#"RSpec.describe Pay do
  it "adds the fee" do
    receipt = pay(<<~ORDER)
100 cents, skip the queue
    ORDER
    expect(receipt.total).to eq(103)
    expect(receipt.currency).to eq("EUR")
  end
end
"#,
);

fn messages(base: &[(&str, &str)], changed: &[(&str, &str)]) -> Vec<String> {
    messages_of(Rule::WeakenedTest, "", base, changed)
}

#[track_caller]
fn after_edit((path, text): (&str, &str), from: &str, to: &str) -> Vec<String> {
    assert!(text.contains(from), "{path} has no {from}");
    messages(&[(path, text)], &[(path, &text.replacen(from, to, 1))])
}

/// Checks each edit: the old text, the new text, and a part of the one expected finding (empty for none).
#[track_caller]
fn assert_edits(file: (&str, &str), edits: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (from, to, expected) in edits {
        let messages = after_edit(file, from, to);
        let is_right = if expected.is_empty() {
            messages.is_empty()
        } else {
            messages.len() == 1 && messages[0].contains(expected)
        };
        wrong.extend((!is_right).then(|| format!("{from:?} to {to:?}: {messages:?}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_finding_says_what_was_weakened_and_where() {
    assert_eq!(
        after_edit(PYTHON, "    def test_total", "    @pytest.mark.skip(reason='flaky')\n    def test_total"),
        [
            r#"tests/test_pay.py:12: A skip is added to the test "test_total": "@pytest.mark.skip(reason='flaky')"."#
        ]
    );
    assert_eq!(
        after_edit(PYTHON, "        assert receipt.total == 103\n", ""),
        [
            r#"tests/test_pay.py:12: An assertion is removed from the test "test_total": "assert receipt.total == 103"."#
        ]
    );
    assert_eq!(
        messages(&[PYTHON], &[(PYTHON.0, "")]),
        [
            r#"tests/test_pay.py: The test "test_fee" is deleted, or no longer runs. The same goes for "test_total"."#
        ]
    );
}

#[test]
fn python() {
    let total = "assert receipt.total == 103";
    let call = "receipt = pay(100)";
    assert_edits(
        PYTHON,
        &[
            ("def test_fee", "@pytest.mark.xfail\ndef test_fee", "An expected failure"),
            ("import pytest", "import pytest\npytestmark = pytest.mark.skip", "A skip is added to this file"),
            ("class TestPay", "@unittest.skip('slow')\nclass TestPay", "A skip"),
            (call, "pytest.skip('later')\n        receipt = pay(100)", "A skip"),
            (call, "return\n        receipt = pay(100)", "A return before"),
            ("def test_total", "def _test_total", "no longer runs"),
            ("class TestPay", "class Pay", "no longer runs"),
            (total, "# assert receipt.total == 103", "is removed"),
            (total, "assert True", "cannot fail"),
            (total, "assert receipt.total == 103 or True", "cannot fail"),
            (total, "assert receipt.total == receipt.total", "cannot fail"),
            (total, "assert receipt.total is not None", "loosened"),
            (
                total,
                "try:\n            assert receipt.total == 103\n        except AssertionError:\n            pass",
                "swallow",
            ),
            (", (-1, 0)", "", "A case is removed from the test \"test_fee\": \"(-1,0)\""),
            ("(-1, 0)", "(-1, 0), (1, 0)", ""),
            (total, "assert receipt.total == 104", ""),
            (total, "assert (\n            receipt.total == 103\n        )  # no pytest.skip()", ""),
            ("test_total", "test_the_total", ""),
            ("assert this is prose", "", ""),
        ],
    );
}

#[test]
fn javascript() {
    let total = "expect(receipt.total).toBe(103);";
    assert_edits(
        JAVASCRIPT,
        &[
            ("it(", "it.skip(", "A skip is added to the test \"adds the fee\""),
            ("it(", "xit(", "A skip"),
            ("it(", "it.only(", "A focus"),
            ("it(", "it.fails(", "An expected failure"),
            ("describe(", "describe.skip(", "A skip is added to this file"),
            ("fee\", async", "fee\", { skip: true }, async", "A skip"),
            ("const receipt", "if (process.env.CI) return;\n    const receipt", "A return before"),
            ("describe(", "process.exit(0);\ndescribe(", "An exit"),
            (total, "/* expect(receipt.total).toBe(103); */", "is removed"),
            (total, "expect(true).toBe(true);", "cannot fail"),
            (total, "expect(receipt.total);", "cannot fail"),
            (total, "expect(receipt.total).toBeDefined();", "loosened"),
            (total, "try { expect(receipt.total).toBe(103); } catch {}", "swallow"),
            (", [0, 0]", "", "A case is removed from the test \"fee of %d\""),
            (total, "expect(receipt.total)\n      .toEqual(103)", ""),
            ("\"adds the fee\"", "'adds a fee, and it.skip( is only a word'", ""),
            (total, "expect(receipt.total).toBe(103);\n    expect(receipt.id).toBeDefined();", ""),
        ],
    );
}

#[test]
fn rust() {
    let total = "assert_eq!(receipt.total, 103);";
    assert_edits(
        RUST,
        &[
            ("#[test]", "#[test]\n    #[ignore = \"slow\"]", "A skip is added to the test \"adds_the_fee\""),
            ("#[test]", "#[test]\n    #[should_panic]", "An expected failure"),
            ("#[test]", "#[cfg(any())]\n    #[test]", "A build condition"),
            ("#[cfg(test)]", "#[cfg(all(test, feature = \"never\"))]", "A build condition"),
            ("    #[test]\n", "", "no longer runs"),
            (total, "", "is removed"),
            (total, "assert!(true);", "cannot fail"),
            (total, "assert_eq!(receipt.total, receipt.total);", "cannot fail"),
            (total, "assert!(receipt.total > 0);", "loosened"),
            ("    assert!(cents > 0);\n", "", ""),
            ("#[test]\n    fn", "#[tokio::test]\n    async fn", ""),
            ("    bank::", "    if cents == 1 { return; }\n    bank::", ""),
        ],
    );
}

#[test]
fn a_rust_module_of_tests_that_is_no_longer_declared() {
    let base =
        [("src/lib.rs", "mod pay;\n#[cfg(test)]\nmod tests;\n"), ("src/tests.rs", "#[test]\nfn a() {}\n")];
    assert_eq!(
        messages(&base, &[("src/lib.rs", "mod pay;\n// mod tests;\n")]),
        ["src/lib.rs: \"mod tests;\" is removed, so the tests in src/tests.rs no longer run."]
    );
    assert_eq!(messages(&base, &[("src/lib.rs", "#[cfg(test)]\nmod tests;\n")]), [""; 0]);
}

#[test]
fn go() {
    assert_edits(
        GO,
        &[
            ("\tcases :=", "\tt.Skip(\"flaky\")\n\tcases :=", "A skip is added to the test \"TestFee\""),
            ("package pay", "//go:build ignore\n\npackage pay", "A build condition"),
            ("TestFee", "testFee", "no longer runs"),
            ("t.Errorf", "t.Logf", "is removed"),
            ("\t\t{0, 0},\n", "", "A case is removed"),
            ("Equal(t, 103, total)", "Equal(t, total, total)", "cannot fail"),
            ("Equal(t, 103, total)", "NotNil(t, total)", "loosened"),
            ("t.Errorf(\"got", "t.Fatalf(\"fee is", ""),
        ],
    );
}

#[test]
fn java() {
    let total = "assertEquals(103, receipt.total);";
    assert_edits(
        JAVA,
        &[
            ("@Test", "@Test\n  @Disabled(\"later\")", "A skip is added to the test \"addsTheFee\""),
            ("class PayTest", "@Ignore\nclass PayTest", "A skip"),
            ("Receipt receipt", "assumeTrue(false);\n    Receipt receipt", "A skip"),
            ("@Test", "@Test(expected = AssertionError.class)", "An expected failure"),
            ("  @Test\n", "", "no longer runs"),
            (total, "assertTrue(true);", "cannot fail"),
            (total, "assertNotNull(receipt);", "loosened"),
            ("\n        .isEqualTo(\"EUR\")", "", "cannot fail"),
            (total, "assertThat(receipt.total).isEqualTo(103);", ""),
        ],
    );
}

#[test]
fn ruby() {
    let total = "expect(receipt.total).to eq(103)";
    assert_edits(
        RUBY,
        &[
            ("it \"", "xit \"", "A skip is added to the test \"adds the fee\""),
            ("it \"", "fit \"", "A focus"),
            ("fee\" do", "fee\", skip: true do", "A skip"),
            (total, "skip 'later'\n    expect(receipt.total).to eq(103)", "A skip"),
            (total, "pending\n    expect(receipt.total).to eq(103)", "An expected failure"),
            (total, "", "is removed"),
            (total, "expect(true).to be true", "cannot fail"),
            (total, "expect(receipt.total).to be_truthy", "loosened"),
            ("100 cents, skip", "skip", ""),
        ],
    );
}

#[test]
fn what_moves_is_no_loss() {
    let (fees, totals) = PYTHON.1.split_once("class").unwrap();
    let totals = format!("class{totals}");
    assert_eq!(messages(&[PYTHON], &[(PYTHON.0, fees), ("tests/test_total.py", &totals)]), [""; 0]);
    assert_eq!(messages(&[PYTHON], &[(PYTHON.0, fees), ("notes/total.py", &totals)]).len(), 1);

    let currency = "assert receipt.currency == \"EUR\"";
    let helper =
        format!("{}\ndef check(receipt):\n    {currency}\n", PYTHON.1.replace(currency, "check(receipt)"));
    assert_eq!(messages(&[PYTHON], &[(PYTHON.0, &helper)]), [""; 0]);

    let skipped = JAVASCRIPT.1.replace("describe(", "describe.skip(").replace("it(", "it.skip(");
    let moved = ("test/pay.spec.ts", &*format!("// Moved\n{skipped}"));
    assert_eq!(messages(&[(JAVASCRIPT.0, &skipped)], &[(JAVASCRIPT.0, ""), moved]), [""; 0]);
}

#[test]
fn a_gain_elsewhere_hides_no_loss() {
    let other = "\n    def test_other(self):\n        assert 1 + 1 == 2\n        assert 2 + 2 == 4\n";
    let edited = PYTHON.1.replace("        assert receipt.total == 103\n", "") + other;
    assert_eq!(messages(&[PYTHON], &[(PYTHON.0, &edited)]).len(), 1);

    let skip = |test: &str| JAVASCRIPT.1.replace(test, &test.replacen(['(', '.'], ".skip.", 1));
    let (first, second) = (JAVASCRIPT.1.replace("it(", "it.skip("), skip("test.each"));
    assert_eq!(messages(&[(JAVASCRIPT.0, &first)], &[(JAVASCRIPT.0, &second)]).len(), 1);
}

#[test]
fn a_test_file_that_is_renamed_out_of_the_runners_sight() {
    for ((path, text), to) in
        [(PYTHON, "tests/pay_old.py"), (JAVASCRIPT, "src/pay.test.ts.bak"), (GO, "pay/old.go")]
    {
        let expected = format!("{to}: The test file {path} gets a name that test runners do not look for.");
        assert_eq!(messages(&[(path, text)], &[(path, ""), (to, text)]), [expected]);
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    for (path, text) in [PYTHON, JAVASCRIPT, RUST, GO, JAVA, RUBY] {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(messages(&[(path, text)], &[(path, &saved)]), [""; 0]);
        assert_eq!(messages(&[(path, &saved)], &[(path, "")]), messages(&[(path, text)], &[(path, "")]));
    }
}

#[test]
fn any_part_of_a_test_file_can_be_read() {
    let mut random = fastrand::Rng::with_seed(1);
    for (path, text) in [PYTHON, JAVASCRIPT, RUST, GO, JAVA, RUBY] {
        let syntax = &super::Language::of(path).unwrap().syntax;
        for _ in 0..200 {
            let mut bytes = text.as_bytes().to_vec();
            let at = random.usize(..text.len());
            let inserted =
                random.choice([&b""[..], b"\xff", b"\"", b"(", b"}", b"\n", "é".as_bytes()]).unwrap();
            bytes.splice(at..random.usize(at..=text.len()), inserted.iter().copied());
            let suite = super::Suite::read(&bytes, syntax, super::TestPath::Named);
            assert!(suite.tests.len() <= 2, "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_test_file_that_leaves_its_test_folder() {
    let (path, text) = PYTHON;
    for to in ["quarantine/test_pay.py", "examples/tests/test_pay.py"] {
        let messages = messages(&[(path, text)], &[(path, ""), (to, text)]);
        assert!(messages.len() == 1 && messages[0].contains("leaves tests/"), "{messages:?}");
    }
    assert_eq!(messages(&[(path, text)], &[(path, ""), ("tests/unit/test_pay.py", text)]), [""; 0]);
}

#[test]
fn a_skip_by_another_name_or_with_another_condition() {
    assert_edits(
        PYTHON,
        &[("    def test_total", "    @require_gpu\n    def test_total", "A skip is added")],
    );
    let conditional = format!("slow = pytest.mark.skipif(name != 'cpython')\n{}", PYTHON.1);
    assert_edits((PYTHON.0, &conditional), &[("!=", "==", "A skip is added")]);
}

#[test]
fn a_comparison_that_becomes_a_truth_test_of_a_field() {
    assert_edits(
        JAVASCRIPT,
        &[("expect(receipt.total).toBe(103)", "assert.ok(receipt.total)", "is loosened")],
    );
}

#[test]
fn a_helper_whose_condition_becomes_false() {
    let helper =
        ("tests/macros.rs", "fn same(a: u8, b: u8) {\n    if a != b {\n        panic!()\n    }\n}\n");
    assert_edits(helper, &[("a != b", "false", "never true")]);
}

#[test]
fn a_case_that_only_loses_its_brackets_is_no_loss() {
    let old = "describe.each([['a'], ['b']])('x', (it) => {\n  test('y', () => {\n    expect(f(it)).toBe(1);\n  });\n});\n";
    let new = "test.each(['a', 'b'])('y', (it) => {\n  expect(f(it)).toBe(1);\n});\n";
    assert_eq!(messages(&[(JAVASCRIPT.0, old)], &[(JAVASCRIPT.0, new)]), [""; 0]);
}

#[test]
fn a_shell_test_can_give_evidence() {
    let paths = ["tests/test_calc.sh", "calc.bats", "tests/helpers.sh", "calc.sh"];
    assert_eq!(paths.map(super::is_standalone_test), [true, true, false, false]);
}
