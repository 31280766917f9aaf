//! Values are generated at run time, so that no scanner finds one in this file.

use std::collections::HashSet;

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{
    assignment::ASSIGNED,
    form::{Form, Segment},
    issuers::{COMMON_KINDS, ISSUED_KINDS},
    *,
};
use crate::regexes;

/// Fills each `{Nk}` with N characters: `a` letters and digits, `u` capitals and digits, `h` hexadecimal,
/// `d` digits.
fn fill_template(template: &str) -> String {
    let mut random = fastrand::Rng::with_seed(11);
    let fill = |found: &regex::Captures| -> String {
        let draw = |_| match &found[2] {
            "h" => random.digit(16),
            "d" => random.digit(10),
            "u" => random.alphanumeric().to_ascii_uppercase(),
            _ => random.alphanumeric(),
        };
        (0..found[1].parse().unwrap()).map(draw).collect()
    };
    regexes::compile(r"\{(\d+)([adhu])\}").replace_all(template, fill).into_owned()
}

fn names(text: &str) -> Vec<&'static str> {
    hits(text.as_bytes(), Certainty::Likely).iter().map(|hit| hit.name).collect()
}

/// The name of a kind of secret, an example of it, and a similar text that is not secret.
const CASES: &[(&str, &str, &str)] = &[
    (
        "a private key",
        "-----BEGIN RSA PRIVATE KEY-----\n{64a}\n{64a}\n",
        "-----BEGIN PUBLIC KEY-----\n{64a}\n",
    ),
    ("a private key", "Private-Lines: 1\n{44a}\n", "Public-Lines: 1\n{44a}\n"),
    ("an age key", "AGE-SECRET-KEY-1{58u}", "age1{58a}"),
    ("a GitHub token", "token = 'ghp_{36a}'", "ghp_{8a}"),
    ("a GitLab token", "glpat-{20a}", "glpat-<token>"),
    ("an AWS access key", "AKIA{16u}", "AKIA{9u}EXAMPLE"),
    ("an AWS secret key", "aws_secret_access_key = {40a}", "aws_secret_access_key = os.environ[NAME]"),
    ("a Google API key", "AIza{35a}", "{9a}AIza{35a}"),
    ("a Google client secret", "GOCSPX-{28a}", "GOCSPX-..."),
    ("an Azure storage key", "AccountKey={86a}==;", "AccountKey=<key>;"),
    ("a DigitalOcean token", "dop_v1_{64h}", "dop_v1_{8h}"),
    ("a Vault token", "hvs.{95a}", "hvs.length"),
    ("a Tailscale key", "tskey-auth-{12a}-{32a}", "tskey-auth-abc"),
    ("an Anthropic key", "sk-ant-api03-{95a}", "sk-ant-api03-..."),
    ("an OpenAI key", "sk-proj-{120a}", "task-proj-{120a}"),
    ("a Hugging Face token", "hf_{34a}", "hf_hub_download"),
    ("an npm token", "npm_{36a}", "npm_config_registry"),
    ("a PyPI token", "pypi-AgE{90a}", "pypi-agent"),
    ("a RubyGems key", "rubygems_{48h}", "rubygems_version"),
    ("a Docker token", "dckr_pat_{27a}", "dckr_pat_"),
    ("a Slack token", "xoxb-1234-{24a}", "xoxb-your-token"),
    ("a Slack webhook", "hooks.slack.com/services/T{8u}/B{8u}/{24a}", "hooks.slack.com/services/T0/B0/X"),
    ("a Stripe key", "sk_live_{24a}", "pk_live_{24a}"),
    ("a Shopify token", "shpat_{32h}", "shpat_{4h}"),
    ("a SendGrid key", "SG.{22a}.{43a}", "MSG.{22a}.{43a}"),
    ("a Linear key", "lin_api_{40a}", "lin_api_client"),
    ("a Grafana token", "glsa_{32a}_{8h}", "glsa_check"),
    ("a Sentry token", "sntryu_{64h}", "sntryu_{6h}"),
    ("a Telegram token", "{10d}:AA{33a}", "{10d}:AA{8a}"),
    ("a Doppler token", "dp.st.prd.{43a}", "dp.st.prd.length"),
    ("a Terraform token", "{14a}.atlasv1.{67a}", "xxxxxx.atlasv1.zzzzzzzzzzzzz"),
    ("a signed web token", "eyJ{20a}.eyJ{30a}.{43a}", "eyJ{20a}.eyJ{30a}."),
    ("a password in a URL", "postgres://app:{24a}@db/shop", "postgres://app:${DB_PASSWORD}@db/shop"),
    ("a bearer token", "Bearer {40h}", "Bearer authentication-is-required"),
    (ASSIGNED, "const API_KEY: &str = \"{32a}\";", "checksum = \"{64h}\""),
];

#[test]
fn each_case_is_found_and_masked_and_its_neighbour_is_not() {
    for &(name, case, neighbour) in CASES {
        let case = fill_template(case);
        let neighbour = fill_template(neighbour);
        assert_eq!(names(&case), [name], "{case}");
        assert_eq!(names(&neighbour), [""; 0], "{neighbour}");
        let masked = mask(&case);
        assert!(masked.contains(MASK) && names(&masked).is_empty(), "{masked}");
        assert_eq!(mask(&neighbour), neighbour);
    }
}

/// Generates a token of a form, with each run at its shortest.
fn sample_token(form: &Form, random: &mut fastrand::Rng) -> String {
    let fill = |segment: &Segment| match *segment {
        Segment::Literal(literal) => literal.to_owned(),
        Segment::SecretStart => String::new(),
        Segment::Run { min, class, .. } => {
            let fitting: Vec<_> = (0..128).filter(|byte| class.contains(*byte) && *byte != b'.').collect();
            assert!(min > 0, "{}", form.kind.name);
            (0..min).map(|_| char::from(fitting[random.usize(..fitting.len())])).collect()
        }
    };
    form.segments.iter().map(fill).collect()
}

#[test]
fn every_form_is_found_with_no_name_beside_it() {
    let mut random = fastrand::Rng::with_seed(1);
    for form in ISSUED_KINDS.iter().chain(COMMON_KINDS).flat_map(Form::all_of) {
        let token = sample_token(&form, &mut random);
        for text in [token.clone(), format!("use(\"{token}\");\r\n"), format!("It is {token}. Keep it.")] {
            let found: Vec<_> = hits(text.as_bytes(), Certainty::Likely)
                .iter()
                .map(|hit| (hit.name, hit.certainty))
                .collect();
            assert_eq!(found, [(form.kind.name, form.kind.certainty)], "{text}");
            assert!(!mask(&text).contains(&token), "{text}");
        }
    }
}

#[test]
fn at_least_150_issuers_are_known() {
    let issuers: HashSet<_> = ISSUED_KINDS.iter().map(|kind| kind.name.split(' ').nth(1)).collect();
    assert!(issuers.len() >= 150, "{}", issuers.len());
}

/// The value stands at each `§`.
const WAYS_OF_WRITING: &[&str] = &[
    "API_TOKEN=§",
    "export DB_PASSWORD='§'",
    "ENV API_KEY §",
    "API_TOKEN=${API_TOKEN:-§}",
    "token = os.getenv(\"API_TOKEN\", \"§\")",
    "token = os.environ.get('API_TOKEN', default='§')",
    "os.environ[\"API_TOKEN\"] = \"§\"",
    "const token = process.env.API_TOKEN || '§';",
    "const token = process.env.API_TOKEN ?? `§`;",
    "ENV.fetch('API_TOKEN', '§')",
    "env::var(\"API_TOKEN\").unwrap_or(\"§\".into())",
    "const apiKey: string = \"§\";",
    "var apiToken string = \"§\"",
    "apiToken := \"§\"",
    "private static final String CLIENT_SECRET = \"§\";",
    "client.setPassword(\"§\");",
    "define('DB_PASSWORD', '§');",
    "'password' => '§',",
    "{\"client_secret\": \"§\"}",
    "\"{\\\"client_secret\\\": \\\"§\\\"}\"",
    "db:\r\n  password: §\r\n",
    "- name: API_TOKEN\n  value: §",
    "spring.datasource.password=§",
    "<password>§</password>",
    "<ApiKey>\n  §\n</ApiKey>",
    "<add key=\"ApiKey\" value=\"§\" />",
    "Server=db;User Id=app;Password=§;",
    "Authorization: Bearer §",
    "Authorization: token §",
    "curl -H 'X-Api-Key: §' https://bank.invalid",
    "curl -u a:§ https://bank.invalid",
    "curl https://bank.invalid \\\n  --user \"a:§\"",
    "https://bank.invalid/pay?access_token=§&page=2",
    "redis://:§@cache:6379",
    "deploy --password §",
    "machine bank.invalid login ana password §",
    "requests.get(url, auth=('ana', '§'))",
    "//registry.invalid/:_authToken=§",
    "CREATE USER app WITH PASSWORD '§';",
];

#[test]
fn the_usual_ways_of_writing_a_credential_are_found_and_not_blocked() {
    for value in ["{24a}", "{32h}"].map(fill_template) {
        for way in WAYS_OF_WRITING {
            let text = way.replace('§', &value);
            let found = hits(text.as_bytes(), Certainty::Likely);
            let found: Vec<_> = found.into_iter().map(|hit| (&text[hit.at], hit.certainty)).collect();
            assert_eq!(found, [(value.as_str(), Certainty::Likely)], "{text}");
        }
    }
}

#[test]
fn a_placeholder_is_no_credential_however_it_is_written() {
    for value in
        ["", "${API_TOKEN}", "$API_TOKEN", "{{ token }}", "your-token-here", "changeme", "xxxxxxxxxxxx"]
    {
        for way in WAYS_OF_WRITING {
            let text = way.replace('§', value);
            assert_eq!(names(&text), [""; 0], "{text}");
        }
    }
}

#[test]
fn a_password_that_a_person_chose_is_found() {
    let chosen = ["Winter", "2031!"].concat();
    for way in
        ["password = \"§\"", "<password>§</password>", "curl -u ana:§ x", "mysql://ana:§@db.bank.invalid/x"]
    {
        assert_eq!(mask(&way.replace('§', &chosen)), way.replace('§', MASK));
    }
}

#[test]
fn a_key_that_django_drew_is_found() {
    let alphabet = "abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)";
    let mut random = fastrand::Rng::with_seed(1);
    for prefix in ["", "django-insecure-"].repeat(20) {
        let key: String = (0..50)
            .filter_map(|_| random.choice(alphabet.as_bytes()).map(|byte| char::from(*byte)))
            .collect();
        assert_eq!(mask(&format!("SECRET_KEY = '{prefix}{key}'")), format!("SECRET_KEY = '{MASK}'"));
    }
}

#[test]
fn base64_is_read_where_a_credential_is_usually_encoded() {
    let encoded = |template| STANDARD.encode(fill_template(template));
    let basic = |login| names(&format!("Authorization: Basic {}", encoded(login)));
    assert_eq!(basic("ana:{12a}"), ["a password in a Basic header"]);
    assert_eq!(basic("user:password"), [""; 0]);
    let pem = |kind: &str| STANDARD.encode(fill_template(&format!("-----BEGIN {kind}-----\n{{64a}}\n")));
    assert_eq!(names(&format!("client-key-data: {}", pem("PRIVATE KEY"))), ["a private key"]);
    assert_eq!(names(&format!("client-certificate-data: {}", pem("CERTIFICATE"))), [""; 0]);
}

#[test]
fn the_values_of_a_kubernetes_secret_are_found() {
    let manifest = |kind: &str, value: &str| {
        format!("data:\n  username: YXBwcw==\n  dsn: {value}\nkind: {kind}\nmetadata:\n  name: shop\n")
    };
    let value = STANDARD.encode("tulip");
    for line_end in ["\n", "\r\n"] {
        let all = |secret| {
            [manifest("ConfigMap", &value), manifest("Secret", secret)].join("---\n").replace('\n', line_end)
        };
        assert_eq!(mask(&all(&value)), all(MASK));
    }
    assert_eq!(names(&manifest("Secret", "{{ .Values.dsn | b64enc }}")), [""; 0]);
    assert_eq!(names(&manifest("Secret", &STANDARD.encode(fill_template("ghp_{36a}")))), ["a GitHub token"]);
}

#[test]
fn what_is_sometimes_public_is_not_sure() {
    for case in ["apiKey: \"AIza{35a}\"", "AKIA{16u}", "sk_test_{24a}", "eyJ{20a}.eyJ{30a}.{43a}"] {
        let found = hits(fill_template(case).as_bytes(), Certainty::Likely);
        assert_eq!(found.iter().map(|hit| hit.certainty).collect::<Vec<_>>(), [Certainty::Likely], "{case}");
    }
    assert_eq!(
        names(&fill_template("connect('AKIA{16u}', '{40a}')")),
        ["an AWS access key", "an AWS secret key"]
    );
}

#[test]
fn a_text_can_be_cut_anywhere() {
    let secret = "kind: Secret\nstringData:\n  a: |\n    é{8a}\n";
    for case in CASES.iter().map(|case| case.1).chain(WAYS_OF_WRITING.iter().copied()).chain([secret]) {
        let text = fill_template(&case.replace('§', "{16a}")).into_bytes();
        for part in (0..text.len()).flat_map(|cut| [&text[..cut], &text[cut..]]) {
            assert!(hits(part, Certainty::Private).iter().all(|hit| part.get(hit.at.clone()).is_some()));
        }
    }
}

#[test]
fn a_private_key_is_found_however_it_is_wrapped() {
    for between in ["\n", "\r\n", "\\n", "\\n\" +\n    \"", "\n# ", "\n    "] {
        let lines = ["-----BEGIN PRIVATE KEY-----", "{64a}", "{64a}", "{10a}==", "-----END PRIVATE KEY-----"];
        let key = fill_template(&lines.join(between));
        let masked = mask(&key);
        assert_eq!(names(&key), ["a private key"], "{key}");
        assert!(!regexes::compile("[A-Za-z0-9]{10}").is_match(&masked), "{masked}");
        assert_eq!(masked.lines().count(), key.lines().count());
    }
    assert_eq!(names("if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") { parse(pem) }"), [""; 0]);
}

#[test]
fn names_and_words_are_not_random() {
    for code in [
        "token = parseOAuth2AccessTokenResponse(reply)",
        "password: 'correct-horse-battery-staple'",
        "secret_name = \"payments-production-2024\"",
        "apiKey: process.env.PAYMENTS_API_KEY_V2",
    ] {
        assert_eq!(names(code), [""; 0], "{code}");
    }
}

#[test]
fn concealed_values_and_logins_are_masked() {
    conceal("s3cr3t-value");
    assert_eq!(
        mask("s3cr3t-value https://me:pw@host/x Authorization: Basic abc= 日本"),
        "[redacted] https://[redacted]@host/x Authorization: [redacted] 日本"
    );
}
