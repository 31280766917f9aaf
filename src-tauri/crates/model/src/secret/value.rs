//! Telling a secret from a placeholder, a name or a word.

/// What documentation puts where a value goes.
const PLACEHOLDERS: [&str; 12] = [
    "example",
    "placeholder",
    "redacted",
    "changeme",
    "your_",
    "your-",
    "xxxxxx",
    "000000000000",
    "dummy",
    "...",
    "123456789",
    "abcdefgh",
];

/// What made-up passwords are built from.
const MADE_UP_PASSWORDS: &str = "pass pwd secret token test fake mock sample demo change your foo invalid wrong \
                                 admin default none null true false todo required optional string boolean 12345 abc1 xxx ***";

/// For each letter, those that often follow it in English.
const FOLLOWERS: [&[u8]; 26] = [
    b"bcdgilmnprstuvy",
    b"aeiloruy",
    b"aehiklortu",
    b"aeiosu",
    b"acdefglmnprstvwxy",
    b"aeiloru",
    b"aehinoru",
    b"aeiot",
    b"acdefglmnoprstvz",
    b"eos",
    b"ei",
    b"adeilostuy",
    b"abeimopu",
    b"acdegiostuv",
    b"bcdfgklmnoprstuvw",
    b"aeiloprtu",
    b"u",
    b"acdeimnorstuvy",
    b"acehiopstu",
    b"aehiorstuy",
    b"abcelmnprst",
    b"aei",
    b"aehio",
    b"pt",
    b"ps",
    b"e",
];

/// Whether the value is a placeholder. Only its start counts, since a long key holds any short word by
/// chance.
pub fn is_placeholder(value: &[u8]) -> bool {
    let start = lower_case_start(value);
    PLACEHOLDERS.iter().any(|word| start.contains(word))
}

fn lower_case_start(value: &[u8]) -> String {
    String::from_utf8_lossy(&value[..value.len().min(64)]).to_ascii_lowercase()
}

/// Whether it could be the variable part of a real token. This errs towards yes.
pub fn could_be_issued(value: &[u8]) -> bool {
    !is_placeholder(value) && !is_repetitive(value) && english_share(value) < 0.62
}

/// Whether it looks generated. This errs towards no.
pub fn is_random(value: &[u8]) -> bool {
    let transitions = value.windows(2).filter(|pair| {
        pair.iter().all(u8::is_ascii_alphanumeric)
            && (pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
                || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()))
    });
    // A name changes between digits, small letters and capitals only where a word ends.
    let is_mixed = transitions.count() * 4
        >= value.iter().filter(|byte| byte.is_ascii_alphanumeric()).count()
        && !reads_as_words(value);
    let has_random_piece = value.split(|byte| !byte.is_ascii_alphanumeric()).any(|piece| {
        piece.len() >= 16 && piece.iter().any(u8::is_ascii_alphabetic) && !reads_as_words(piece)
    });
    (is_mixed || has_random_piece) && could_be_issued(value)
}

/// Whether it looks drawn from an alphabet with punctuation, as Django's `SECRET_KEY` is. Such a value can
/// hold `$(` by chance, and has no long run of letters.
pub fn has_random_symbols(value: &[u8]) -> bool {
    let symbols = b"!@#$%^&*+=".iter().filter(|symbol| value.contains(symbol)).count();
    let is_pattern_or_template = value.iter().any(|byte| b"\\/[{<".contains(byte));
    value.len() >= 40
        && symbols >= 3
        && value.iter().any(u8::is_ascii_digit)
        && !is_pattern_or_template
        && could_be_issued(value)
}

/// Whether it could be a password, where nothing but a password can stand. A plain word could.
pub fn could_be_password(value: &[u8]) -> bool {
    if is_reference(value) {
        return false;
    }
    let start = lower_case_start(value);
    let is_made_up = MADE_UP_PASSWORDS.split(' ').any(|word| start.contains(word));
    (value.len() >= 6 && !is_made_up && !is_placeholder(value) && !is_repetitive(value))
        || (value.len() >= 16 && is_random(value))
}

/// Whether it looks like a password, where a label or a name could stand as well.
pub fn is_password(value: &[u8]) -> bool {
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    could_be_password(value)
        && value.is_ascii()
        && has(u8::is_ascii_alphabetic)
        && (has(u8::is_ascii_digit) || has(|byte| b"!@#$%^&*".contains(byte)))
}

/// Whether it stands for a value that is kept elsewhere: a variable, a template's field or a path.
pub fn is_reference(value: &[u8]) -> bool {
    let is_variable = |name: &[u8]| {
        let has = |test: fn(&u8) -> bool| name.iter().any(test);
        reads_as_words(name) || !has(u8::is_ascii_lowercase) || !has(u8::is_ascii_digit)
    };
    match value {
        [b'<' | b'{' | b'[' | b'(', .., b'>' | b'}' | b']' | b')'] => true,
        [b'.' | b'~', b'/', ..] | [b'.', b'.', b'/', ..] => true,
        [b'$' | b'%' | b'@' | b'/' | b'!' | b'*' | b'&' | b':', name @ ..] if is_variable(name) => true,
        _ => {
            value.windows(2).any(|pair| matches!(pair, b"${" | b"$(" | b"{{" | b"#{" | b"%(" | b"<%" | b"[["))
        }
    }
}

pub fn reads_as_words(value: &[u8]) -> bool {
    english_share(value) >= 0.48
}

/// Returns the share of neighbouring characters that could be part of an English word. It is about 0.75 in a
/// name, 0.3 in random letters, and less with digits or capitals among them.
fn english_share(value: &[u8]) -> f64 {
    let mut pairs = 0_u32;
    let mut english = 0_u32;
    for pair in value.windows(2).filter(|pair| pair.iter().all(u8::is_ascii_alphanumeric)) {
        let in_word =
            pair[0].is_ascii_uppercase() || (pair[0].is_ascii_lowercase() && pair[1].is_ascii_lowercase());
        let followers = || FOLLOWERS[usize::from(pair[0].to_ascii_lowercase() - b'a')];
        pairs += 1;
        english += u32::from(in_word && followers().contains(&pair[1].to_ascii_lowercase()));
    }
    f64::from(english) / f64::from(pairs.max(1))
}

/// Whether it mostly repeats or counts, as `aaaa`, `abab` and `3456` do.
fn is_repetitive(value: &[u8]) -> bool {
    let mut seen = [false; 256];
    value.iter().for_each(|byte| seen[usize::from(*byte)] = true);
    let distinct = seen.iter().filter(|seen| **seen).count();
    let steps = value.windows(2).filter(|pair| pair[1].wrapping_sub(pair[0]) <= 1).count();
    distinct < (value.len() / 3).min(8) || steps * 5 >= value.len() * 3
}
