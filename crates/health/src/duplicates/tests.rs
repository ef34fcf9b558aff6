//! Properties of the lexer and the fingerprint, over seeded random input.

use callweave_facts::Language;
use fastrand::Rng;

use super::fingerprint::Fingerprint;
use super::lexer::lex;
use super::lexicon::{Habit, lexicon_of};
use super::token::Class;

/// `v` is a variable, `f` something called, `m` a member and `1` a constant.
const STATEMENTS: [&str; 6] = [
    "v = f ( v , 1 )",
    "v = v . m + 1 * ( v - 1 )",
    "v = f ( [ 1 , v ] , v . m ( 1 ) )",
    "v = v [ 1 ] / v",
    "return v == 1 && v . m < v",
    "v += f ( f ( v ) , v )",
];
const REMARKS: [&str; 5] = ["it's", "a \"word", "x = f(1) {", "é `", "<<END"];

/// How one program is written down.
struct Style {
    variables: &'static str,
    terms: &'static str,
    constants: &'static str,
    layout: u64,
}

const PLAIN: Style = Style {
    variables: "v",
    terms: "t",
    constants: "1",
    layout: 0,
};

fn program(language: Language, seed: u64, style: &Style) -> Fingerprint {
    let lexicon = lexicon_of(language);
    let (mut words, mut layout) = (Rng::with_seed(seed), Rng::with_seed(style.layout));
    let (indent, ending) = (
        " ".repeat(layout.usize(1..5)),
        ["\n", "\r\n"][layout.usize(..2)],
    );
    let is_shell = lexicon.habits.contains(&Habit::Commands);
    let (mut text, mut level) = (format!(":{ending}"), 1);
    for _ in 0..words.usize(5..20) {
        text += &indent.repeat(level);
        level = words.usize(1..=level + 1);
        let mut depth = 0;
        let statement: Vec<&str> = STATEMENTS[words.usize(..STATEMENTS.len())]
            .split(' ')
            .collect();
        for (at, &word) in statement.iter().enumerate() {
            let number = words.u8(..4);
            text += &match word {
                "v" if is_shell && at > 0 => format!("${}{number}", style.variables),
                "v" => format!("{}{number}", style.variables),
                "f" | "m" if is_shell => format!("'{}{number}'", style.terms),
                "f" | "m" => format!("{}{number}", style.terms),
                "1" if number < 2 => format!("{}{number}", style.constants),
                "1" => format!("\"// # /* \\\" {}\"", style.constants),
                other => other.to_owned(),
            };
            depth += i32::from(["(", "["].contains(&word)) - i32::from([")", "]"].contains(&word));
            let remark = REMARKS[layout.usize(..REMARKS.len())];
            let may_break = at + 1 == statement.len() || depth > 0 && word == "," && !is_shell;
            text += &match (layout.u8(..6), lexicon.block_comment) {
                _ if is_shell && at == 0 && word == "v" => String::new(),
                (0, _) if may_break => format!(" {} {remark}{ending}", lexicon.line_comments[0]),
                (1, _) if may_break => ending.to_owned(),
                (2, Some(("/*", close))) => format!(" /* {remark}{ending} {close} "),
                _ => " ".repeat(layout.usize(1..4)),
            };
        }
        text += &ending.repeat(layout.usize(1..3));
    }
    let mut tokens = Vec::new();
    lex(language, &text, &mut tokens);
    Fingerprint::of(&tokens, 0)
}

#[test]
fn renaming_layout_and_comments_never_change_a_fingerprint() {
    for language in Language::ALL {
        for seed in 0..40 {
            let written = |style: Style| program(language, seed, &style);
            let (plain, layout, case) = (
                written(PLAIN),
                seed + 1,
                format!("{language:?}, seed {seed}"),
            );
            assert_eq!(plain, written(Style { layout, ..PLAIN }), "{case}");

            let renamed = written(Style {
                variables: "naïve_",
                layout,
                ..PLAIN
            });
            assert_ne!(plain.text, renamed.text, "{case}");
            assert_eq!(
                plain,
                Fingerprint {
                    text: plain.text,
                    ..renamed
                },
                "{case}"
            );

            let changed = written(Style {
                variables: "w",
                terms: "other",
                constants: "27",
                layout,
            });
            assert_eq!(plain.shape, changed.shape, "{case}");
            assert_ne!(plain.meaning, changed.meaning, "{case}");
            assert_ne!(
                plain.shape,
                program(language, seed + 1_000, &PLAIN).shape,
                "{case}"
            );
        }
    }
}

#[test]
fn any_text_gives_tokens_in_order_and_on_whole_characters() {
    let pieces = [
        "\"", "'", "`", "\"\"\"", "\\", "\n", " ", "é", "a", "R", "r", "f", "END", "$", "@", "#",
        "{", "}", "(", ")", "[", "/", "*", "<<", "<", "~", "%", "w", ":", "?>", "1", ".", ",", ";",
        "=begin", "\r",
    ];
    let (mut random, mut tokens) = (Rng::with_seed(7), Vec::new());
    for _ in 0..3_000 {
        let text: String = (0..random.usize(..24))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        for language in Language::ALL {
            lex(language, &text, &mut tokens);
            assert!(
                tokens.iter().all(|it| text.get(it.range()).is_some()),
                "{language:?} {text:?}"
            );
            assert!(
                tokens.windows(2).all(|it| it[0].end <= it[1].start),
                "{language:?} {text:?}"
            );
        }
    }
    lex(Language::JavaScript, &"`${".repeat(100_000), &mut tokens);
    assert!(!tokens.is_empty());
}

#[test]
fn each_kind_of_literal_and_comment_ends_where_its_language_says() {
    use Language::*;
    // Only `a`, `b` and `c` are code, in that order.
    let cases = [
        (
            Python,
            "a = '''x ' # y''' + f'{{x}} {b:>#4}' # x\nc = rb'x\\''",
        ),
        (
            JavaScript,
            "a = /x['/]\\//g + `x ${b + `'`} // x` / 2 // x\nc",
        ),
        (TypeScript, "a = <P>X'X</P> + b / 2 + 'x' + c / 3"),
        (Go, "a := `x\\` + '\"' + b /* x /* x */ + c"),
        (
            Rust,
            "'a: loop { r#\"x\" x\"#; '\"'; b'x'; b; /* x /* x */ x */ r\"x\\\"; c }",
        ),
        (Java, "a = \"\"\"\n x \" x\n\"\"\" + b + '\\'' + c"),
        (Kotlin, "\"x $a ${b + \"x\"}\" + \"\"\"x\\\"\"\"\" + c"),
        (
            CSharp,
            "a = @\"x\\\"\"x\\\" + $\"{{x}} {b}\" + \"\"\"x\"x\"\"\" + c",
        ),
        (Cpp, "a = 1'000 + R\"x(x)\" x)x\" + b + L'\"' + c"),
        (Php, "\"x $a\" . F(<<<X\n x ' x\n X, $b) ?> x's <?= $c # x"),
        (
            Ruby,
            "a = F(<<~X, %w[x ' [x]], :x) # x\n x '\n X\n=begin\nx\n=end\n\"#{b}\" =~ /x'/ ? $' : c",
        ),
        (
            Swift,
            "a = #\"x\" x\"# + \"x \\(b) x\" /* x /* x */ x */ + c",
        ),
        (Dart, "a = r'x\\' + '''x ' $b''' + \"${c}\""),
        (
            Bash,
            "X=\"$(X \"$a\")\" 'x\\' \\' $# <<-'X' # x\n x ' x\n\tX\nX $((1 << b)) $c",
        ),
    ];
    for (language, text) in cases {
        let mut tokens = Vec::new();
        lex(language, text, &mut tokens);
        let names = tokens
            .iter()
            .filter(|it| matches!(it.class, Class::Variable | Class::Term));
        let letters = names
            .flat_map(|it| text[it.range()].chars())
            .filter(|it| it.is_lowercase());
        assert_eq!(letters.collect::<String>(), "abc", "{language:?}");
    }
}
