//! What the built-in rules mask, and what they leave.

use callweave_facts::FileRole;
use callweave_secrets::{Origin, filled_in, masked};

fn shown(path: &str, text: &str) -> String {
    masked(text, Origin::File(path, FileRole::Production)).into_owned()
}

/// What is between `«` and `»` must go, and the rest must stay.
#[track_caller]
fn check(path: &str, marked: &str) {
    for ending in ["\n", "\r\n"] {
        let marked = filled_in(marked).replace('\n', ending);
        let parts = marked.split(['«', '»']).enumerate();
        let expected = parts.map(|(place, part)| match (place % 2, part.len()) {
            (0, _) => part.to_owned(),
            (_, length @ ..8) => "x".repeat(length),
            (_, length) => format!("{:x<length$}", "REDACTED"),
        });
        let expected: String = expected.collect();
        assert_eq!(shown(path, &marked.replace(['«', '»'], "")), expected);
        assert_eq!(shown(path, &expected), expected);
    }
}

#[test]
fn a_value_goes_wherever_it_stands() {
    for line in [
        "# é «ghp_{{base62:36}}» é",
        "say(\"a\\n«ghp_{{base62:36}}»\", '«AKIA{{base32:16}}»')",
        "password = '«Tr0ub4dor&3»'",
        "password = '«Tr0ub4d\\'or&3»'",
        "SECRET_KEY = (\n    '«7{{base62:49}}»'\n)",
        "DB_PASSWORD: str = \"«hunter22»\"",
        "const API_KEY: &'static str = \"«{{hex:32}}»\";",
        "config['SECRET_KEY'] = b'«{{base62:20}}$(7!{{base62:20}}»'",
        "{\"clientSecret\": \"«7{{base62:30}}»\", \"next\": 1}",
        "os.getenv('DB_PASSWORD', '«Winter2031!»')",
        "headers = {'Authorization': 'Bearer «7{{base62:30}}»'}",
        "connect('postgres://app:«swordfish»@db.internal/shop')",
        "connect('redis://:«7{{base62:12}}»@cache:6379')",
        "Open(\"Server=db;User Id=sa;Password=«Winter2031!»;Encrypt=true\")",
    ] {
        check("app.py", line);
    }
    check(".env", "A=1\nexport DB_PASSWORD=«hunter22» # old\nB=2\n");
    check(".npmrc", "//host.test/:_authToken=«{{hex:32}}»\n");
    check("a.yml", "db:\n  password: «Winter2031!»\n  port: 1\n");
    check("a.yml", "- name: DB_PASSWORD\n  value: \"«Winter2031!»\"\n");
    check("a.xml", "<password>«Winter2031!»</password>");
}

#[test]
fn a_private_key_goes_and_the_code_around_its_lines_stays() {
    let [begin, end] = ["BEGIN", "END"].map(|it| format!("-----{it} RSA PRIVATE KEY-----"));
    let (line, tail) = ("«M{{base64:63}}»", "«A{{base62:5}}==»");
    for (open, close) in [
        ("", "\n"),
        ("", " "),
        ("", "\\n"),
        ("//", "\n"),
        ("    b\"", "\\n\"\n"),
        ("text.append(\"", "\");\n"),
    ] {
        let lines = [&begin, line, line, line, tail, &end];
        let lines = lines.map(|it| format!("{open}{it}{close}"));
        check("a.py", &lines.concat());
    }
    check("a.py", &format!("{begin}\n{line}\n{line}\n\ncut_short()"));
    check("a.py", &format!("A = '{begin}'\nread(A)\nB = '{end}'"));
}

#[test]
fn what_only_stands_for_a_secret_stays() {
    for line in [
        "token = 'ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'",
        "key = 'AKIA{{base32:9}}EXAMPLE'",
        "password = os.environ['DB_PASSWORD']",
        "password = password2",
        "password = 'DB_PASSWORD_2'",
        "password = '${DB_PASSWORD2}'",
        "password = f'{prefix}-{user.id}1'",
        "password = 'your-password-1'",
        "password = 'pbkdf2_sha256$600000${{base62:40}}'",
        "query = \"password=\"+encode(p1)+\"&next=1\"",
        "query = \"where password='\"+form1.word+\"' limit 1\"",
        "query = \"where password='$userWord1' limit 1\"",
        "labels = {'password': 'Password:', 'secret': 'auth.oauth2.secret'}",
        "\"jsonwebtoken\": \"^9.0.2-beta.20240101\", \"integrity\": \"sha512-{{base64:86}}==\"",
        "url = 'postgres://user:password@localhost/db'",
        "url = f'postgres://{user}:{word}@{host}/db' or 'ftp://%s:%s@%s'",
        "url = 'https://host.test:8080/a@b' or 'ssh://git@host.test:22/a'",
    ] {
        check("app.py", line);
    }
    check(
        "a.yml",
        "secret: shop-tls-v2\npassword: *shared1\ntoken: !vault abc1\n",
    );
    check(".env", "DB_PASSWORD=\nPORT=12345678\nSECRET=$OTHER_1\n");
}

#[test]
fn a_simple_password_is_a_secret_only_in_production() {
    let in_test = |text| masked(text, Origin::File("test_a.py", FileRole::Test)) != text;
    assert!(!in_test("login(password='hunter22')"));
    let random = filled_in("login(password='7{{base62:24}}')");
    assert!(in_test(&random));
}

#[test]
fn tokens_are_masked_whatever_their_random_characters() {
    for seed in 0..300 {
        let forms = "«ghp_{{base62:36}}» «glpat-{{base64url:20}}» «sk-ant-api03-{{base64url:95}}»";
        check("a.md", &format!("{seed} {forms}"));
    }
}
