use super::Version;
use crate::Ecosystem::{self, *};

/// Every pair of a chain such as `1 < 2 = 2.0` is compared.
#[track_caller]
fn check(ecosystem: Ecosystem, chain: &str) {
    let steps = chain.split('<').enumerate();
    let all = steps.flat_map(|(step, equals)| equals.split('=').map(move |it| (step, it.trim())));
    let all = Vec::from_iter(all);
    let parse = |text| Version::parse(ecosystem, text).expect(text);
    for (step, text) in &all {
        for (other_step, other) in &all {
            let found = parse(text).cmp(&parse(other));
            assert_eq!(found, step.cmp(other_step), "{text} against {other}");
        }
    }
}

#[test]
fn semantic_versions() {
    check(
        Npm,
        "0.0.0-0 < 0.0.0 < 0.9.0 < 0.10.0 < 3.0.0-2 < 3.0.0-10 < 3.0.0-Z < 3.0.0-next < 3.0.0-next.4
         < 3.0.0-next.12 < 3.0.0-next.a < 3.0.0 = 3.0 = 3.0.0+exp-1 < 3.0.1-0 < 3.0.99999999999999999999999",
    );
    check(
        Go,
        "v0.0.0-20190101000000-abcdef123456 < 0.0.0-20200101000000-123456abcdef < v0.1.0
         < v0.1.1-0.20210101000000-abcdef123456 < v0.1.1 < v2.0.0+incompatible = 2.0.0",
    );
    check(
        NuGet,
        "4.0.0-alpha < 4.0.0-RC.2 = 4.0-rc.2 < 4.0 = 4.00.0.0 < 4.0.0.7 < 4.0.1",
    );
}

#[test]
fn python_versions() {
    check(
        PyPi,
        "2.0.dev3 < 2.0a1.dev1 < 2.0a1 = 2.0-ALPHA.1 < 2.0a1.post1 < 2.0b = 2.0b0 < 2.0rc1 = 2.0c1 = 2.0pre1
         < 2.0 = v2 = 0!2.0.0 < 2.0+cpu < 2.0+cpu.1 < 2.0+3 < 2.0.post1.dev1 < 2.0.post1 = 2.0-1 = 2.0rev1
         < 2.0.1 < 2024.1 < 1!0.1",
    );
}

#[test]
fn composer_versions() {
    check(
        Packagist,
        "5.4-dev < 5.4.0-alpha2 = 5.4a2 < 5.4.0-BETA1 < 5.4.0-RC1-dev < 5.4.0-RC1 < 5.4.0-rc10
         < v5.4.0 = 5.4 = 5.4.0-stable < 5.4.0-p1 = 5.4-patch1 < 5.4.0.1 < 5.10",
    );
}

#[test]
fn gem_versions() {
    check(
        RubyGems,
        "7.0.a.b < 7.0.a.0.b < 7.0.a = 7.a.0 < 7.0.a.0.1 < 7.0.0.beta2 < 7.0.0.beta10 < 7.0.0-1 = 7.pre.1
         < 7.0.0.rc1 < 7 = 7.0.0 < 7.0.0.1 < 7.0.1.rc1 < 7.0.1",
    );
}

#[test]
fn maven_versions() {
    check(
        Maven,
        "3-alpha-1 = 3.0a1 < 3.0-beta9 < 3.0.0.M2 < 3.0.0.RC1 = 3-cr-1 < 3.0-SNAPSHOT < 3 = 3.0.0.RELEASE = 3.0.Final
         < 3.0.SP1 < 3.0-android < 3.0-jre < 3.0-1 < 3.0.0.1 < 3.0.1.v20200101 < 3.2 < 3.10",
    );
}

#[test]
fn ranges_and_branches_are_no_versions() {
    let cases: [(Ecosystem, &[&str]); 6] = [
        (Npm, &["^1.2.0", "1.x", "latest", "1.0.0-", "1.0.0 - 2.0.0"]),
        (NuGet, &["[1.0, )", "1.*"]),
        (PyPi, &[">=1", "1.*", "1.0-final", "١"]),
        (Packagist, &["dev-main", "2.x-dev", "^1.0"]),
        (RubyGems, &["~> 1.0", "main"]),
        (Maven, &["[1,2)", "1.+", "${version}", "latest.release"]),
    ];
    for (ecosystem, texts) in cases {
        for text in texts.iter().chain(&[""]) {
            assert_eq!(Version::parse(ecosystem, text), None, "{text}");
        }
    }
}

#[test]
fn plain_numbers_have_one_order_everywhere() {
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..500 {
        let [a, b] = [(); 2].map(|()| [(); 3].map(|()| random.u8(..12)));
        for ecosystem in [Go, NuGet, PyPi, Packagist, RubyGems, Maven] {
            let parse = |[x, y, z]: [u8; 3]| Version::parse(ecosystem, &format!("{x}.{y}.{z}"));
            assert_eq!(parse(a).cmp(&parse(b)), a.cmp(&b), "{ecosystem:?}");
            assert!(parse(a) > Some(Version::least()));
        }
    }
}
